//! Container image references.

use std::fmt;

pub const DOCKER_HUB: &str = "docker.io";

/// `name[:tag][@digest]`, cut apart without judging whether it is valid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageRef<'a> {
    pub name: &'a str,
    pub tag: Option<&'a str>,
    pub digest: Option<&'a str>,
}

impl<'a> ImageRef<'a> {
    pub fn split(text: &'a str) -> Self {
        let (rest, digest) = text.split_once('@').map_or((text, None), |(rest, digest)| (rest, Some(digest)));
        // A colon before the last slash belongs to a port.
        let tagged = rest.rsplit_once(':').filter(|(_, tag)| !tag.contains('/'));
        Self { name: tagged.map_or(rest, |(name, _)| name), tag: tagged.map(|(_, tag)| tag), digest }
    }

    /// The host as written, if the name starts with one.
    pub fn written_registry(&self) -> Option<&'a str> {
        let (first, _) = self.name.split_once('/')?;
        (first.contains(['.', ':']) || first == "localhost" || first.contains(char::is_uppercase)).then_some(first)
    }

    /// The host that a node asks.
    pub fn registry(&self) -> &'a str {
        self.written_registry().filter(|&host| host != "index.docker.io").unwrap_or(DOCKER_HUB)
    }

    /// The path on the registry, with Docker Hub's implied `library/`.
    pub fn repository(&self) -> String {
        let path = self.written_registry().map_or(self.name, |host| &self.name[host.len() + 1..]);
        if self.registry() == DOCKER_HUB && !path.contains('/') { format!("library/{path}") } else { path.to_owned() }
    }

    /// Equal for `nginx` and `docker.io/library/nginx`.
    pub fn full_name(&self) -> String {
        format!("{}/{}", self.registry(), self.repository())
    }
}

/// Cuts `host[:port]` apart. The colons of a bracketed IPv6 address stay with the host.
pub fn split_port(address: &str) -> (&str, Option<&str>) {
    match address.rsplit_once(':') {
        Some((host, port)) if !port.ends_with(']') => (host, Some(port)),
        _ => (address, None),
    }
}

impl fmt::Display for ImageRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)?;
        self.tag.map_or(Ok(()), |tag| write!(f, ":{tag}"))?;
        self.digest.map_or(Ok(()), |digest| write!(f, "@{digest}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_port_is_not_a_tag() {
        let image = ImageRef::split("host:5000/shop/cart:1.2@sha256:ab");
        assert_eq!(image, ImageRef { name: "host:5000/shop/cart", tag: Some("1.2"), digest: Some("sha256:ab") });
        assert_eq!(ImageRef::split("host:5000/cart").tag, None);
    }

    #[test]
    fn docker_hub_names_have_one_full_form() {
        for text in ["nginx", "library/nginx:1", "docker.io/nginx", "index.docker.io/library/nginx"] {
            assert_eq!(ImageRef::split(text).full_name(), "docker.io/library/nginx");
        }
    }
}
