//! The grammar that a node holds an image reference to, with a cause for each way of breaking it.

use std::net::Ipv6Addr;

use super::{ImageRef, Placeholder};

const LONGEST_NAME: usize = 255;
const LONGEST_TAG: usize = 128;

/// Completes the sentence "this is not a valid image: …".
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ImageFault {
    #[error("it has no name")]
    NoName,
    #[error("the placeholder `{0}` was never filled in")]
    Placeholder(String),
    #[error("it holds a space or a line break")]
    Whitespace,
    #[error("it starts with `{0}://`, and an image has no URL scheme")]
    Scheme(String),
    #[error("it has a user before its host, as a URL might")]
    User,
    #[error("it holds {0:?} (U+{code:04X}), which no image can", code = u32::from(*.0))]
    Character(char),
    #[error("a repository name must be lowercase")]
    Capitals,
    #[error("`{0}` is not a host name")]
    Host(String),
    #[error("`{0}` is not a port")]
    Port(String),
    #[error("a part of its name is empty, as when a variable beside a `/` is not set")]
    EmptyPart,
    #[error("the part `{0}` must be letters and digits, joined by `.`, `_`, `__` or dashes")]
    Part(String),
    #[error("its name is longer than {LONGEST_NAME} characters")]
    LongName,
    #[error("it is an image ID, which only the machine that built it knows")]
    ImageId,
    #[error("nothing follows the `:`, as when the tag's variable is not set")]
    EmptyTag,
    #[error("it has two tags")]
    TwoTags,
    #[error("the tag `{0}` is a number that YAML or a template reformatted")]
    NumericTag(String),
    #[error("the tag `{0}` may hold only letters, digits, `_`, `.` and `-`, and cannot start with `.` or `-`")]
    Tag(String),
    #[error("its tag is longer than {LONGEST_TAG} characters")]
    LongTag,
    #[error("a digest follows `@`, not `:`")]
    DigestAsTag,
    #[error("`@` must be followed by a digest such as `sha256:` and 64 hex digits")]
    Digest,
    #[error("a {algorithm} digest is {wanted} lowercase hex digits")]
    DigestDigits { algorithm: String, wanted: usize },
}

impl<'a> ImageRef<'a> {
    /// [`ImageRef::split`] for a reference that a node accepts.
    pub fn parse(text: &'a str) -> Result<Self, ImageFault> {
        let image = Self::split(text);
        let checked = check_characters(text).and_then(|()| check_name(&image)).and_then(|()| {
            image.tag.map_or(Ok(()), check_tag)?;
            image.digest.map_or(Ok(()), check_digest)
        });
        // A placeholder breaks several rules at once, and is the cause of them all.
        checked.map(|()| image).map_err(|fault| {
            Placeholder::find(text).map_or(fault, |placeholder| ImageFault::Placeholder(placeholder.text.to_owned()))
        })
    }
}

impl ImageFault {
    /// The valid reference that `text` was plainly meant to be.
    pub fn correction(&self, text: &str) -> Option<String> {
        let image = ImageRef::split(text);
        let corrected = match self {
            Self::Whitespace => text.trim().replace(": ", ":"),
            Self::Scheme(_) => text.split_once("://")?.1.to_owned(),
            Self::Capitals if image.name.contains(char::is_lowercase) => {
                ImageRef { name: &image.name.to_lowercase(), ..image }.to_string()
            }
            Self::Character(_) => text.replace(['"', '\'', '\u{200b}', '\u{feff}'], "").replace(['–', '—', '‑'], "-"),
            Self::DigestAsTag => text.replacen(":sha256:", "@sha256:", 1),
            Self::Digest if image.digest.is_some_and(|digest| is_hex(digest, 64)) => text.replacen('@', "@sha256:", 1),
            Self::Digest if image.tag.is_none() => text.replacen('@', ":", 1),
            _ => return None,
        };
        ImageRef::parse(&corrected).is_ok().then_some(corrected)
    }

    /// What to do, where no [`ImageFault::correction`] is known.
    pub fn advice(&self) -> &'static str {
        match self {
            Self::Placeholder(_) => "fill it in before deploying; Kubernetes does not expand variables in an image",
            Self::NumericTag(_) => "put the tag in quotes where it is set, so that it stays text",
            Self::EmptyTag | Self::EmptyPart | Self::NoName => "set the missing part where the image is put together",
            Self::User => "take it out; a login belongs in a pull secret",
            Self::TwoTags => "keep one tag; a rule that adds a tag needs a name without one",
            Self::Tag(_) => "use the tag that was pushed; tools commonly turn `+` and `/` into `_` or `-`",
            Self::ImageId => "push the image and name it by its repository, with a tag or a digest",
            _ => "write it as [HOST[:PORT]/]NAME[:TAG][@sha256:DIGEST]",
        }
    }
}

fn check_characters(text: &str) -> Result<(), ImageFault> {
    if let Some((scheme, _)) = text.split_once("://").filter(|(scheme, _)| scheme.chars().all(char::is_alphanumeric)) {
        return Err(ImageFault::Scheme(scheme.to_owned()));
    }
    if text.split_once('@').is_some_and(|(user, rest)| !user.contains('/') && rest.contains('/')) {
        return Err(ImageFault::User);
    }
    match text.chars().find(|&c| !c.is_ascii_alphanumeric() && !"._-/:@+[]".contains(c)) {
        Some(c) if c.is_whitespace() => Err(ImageFault::Whitespace),
        Some(c) => Err(ImageFault::Character(c)),
        None => Ok(()),
    }
}

fn check_name(image: &ImageRef<'_>) -> Result<(), ImageFault> {
    let (host, path) = match (image.written_registry(), image.name.split_once('/')) {
        (Some(_), Some((host, path))) => (Some(host), path),
        _ => (None, image.name),
    };
    match path.split_once(':') {
        _ if image.name.is_empty() => return Err(ImageFault::NoName),
        _ if is_hex(image.name, 64) && image.tag.is_none() => return Err(ImageFault::ImageId),
        _ if path.len() > LONGEST_NAME => return Err(ImageFault::LongName),
        Some(_) if path.ends_with(":sha256") => return Err(ImageFault::DigestAsTag),
        Some((_, tag)) if tag.contains('/') => return Err(ImageFault::Tag(tag.to_owned())),
        Some(_) => return Err(ImageFault::TwoTags),
        None => {}
    }
    host.map_or(Ok(()), check_host)?;
    path.split('/').try_for_each(check_part)
}

fn check_host(address: &str) -> Result<(), ImageFault> {
    let (host, port) = super::split_port(address);
    if let Some(port) = port.filter(|port| port.starts_with('+') || port.parse::<u16>().is_err()) {
        return Err(ImageFault::Port(port.to_owned()));
    }
    // The grammar takes `Acme/app` for the host `Acme`, but an account on Docker Hub was meant.
    if port.is_none() && !host.contains(['.', ':']) && host != "localhost" {
        return Err(ImageFault::Capitals);
    }
    let is_label = |label: &str| {
        !label.is_empty()
            && label.trim_matches('-') == label
            && label.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
    };
    let valid = match host.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        Some(bracketed) => bracketed.parse::<Ipv6Addr>().is_ok(),
        None => host.split('.').all(is_label) || check_part(address).is_ok(),
    };
    if valid { Ok(()) } else { Err(ImageFault::Host(host.to_owned())) }
}

fn check_part(part: &str) -> Result<(), ImageFault> {
    let is_word = |c: char| c.is_ascii_alphanumeric();
    let is_separator = |run: &str| matches!(run, "." | "_" | "__") || run.chars().all(|c| c == '-');
    if part.is_empty() {
        Err(ImageFault::EmptyPart)
    } else if part.contains(char::is_uppercase) {
        Err(ImageFault::Capitals)
    } else if part.starts_with(is_word) && part.ends_with(is_word) && part.split(is_word).all(is_separator) {
        Ok(())
    } else {
        Err(ImageFault::Part(part.to_owned()))
    }
}

fn check_tag(tag: &str) -> Result<(), ImageFault> {
    if tag.is_empty() {
        Err(ImageFault::EmptyTag)
    } else if tag.contains("e+") && tag.parse::<f64>().is_ok() {
        Err(ImageFault::NumericTag(tag.to_owned()))
    } else if tag.starts_with(['.', '-']) || tag.contains(['+', '[', ']']) {
        Err(ImageFault::Tag(tag.to_owned()))
    } else if tag.len() > LONGEST_TAG {
        Err(ImageFault::LongTag)
    } else {
        Ok(())
    }
}

fn check_digest(digest: &str) -> Result<(), ImageFault> {
    let (algorithm, digits) = digest.split_once(':').ok_or(ImageFault::Digest)?;
    let wanted = match algorithm {
        "sha256" => 64,
        "sha384" => 96,
        "sha512" => 128,
        _ => return Err(ImageFault::Digest),
    };
    is_hex(digits, wanted).then_some(()).ok_or_else(|| ImageFault::DigestDigits { algorithm: algorithm.into(), wanted })
}

fn is_hex(text: &str, length: usize) -> bool {
    text.len() == length && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

#[cfg(test)]
mod tests {
    use super::ImageFault::*;
    use super::*;

    fn with_digest(text: &str) -> String {
        text.replace("HEX", &"0f".repeat(32))
    }

    #[test]
    fn every_form_of_the_grammar_is_accepted() {
        let valid = [
            "nginx",
            "nginx:5000",
            "a/b__c/d---e.f:_V1.2-rc",
            "Depot.Example.com:5000/shop/cart:1.2@sha256:HEX",
            "localhost/app",
            "registry:5000/app",
            "[fd00::1]:5000/app",
            "[::1]/app@sha256:HEX",
        ];
        for text in valid.map(with_digest) {
            assert_eq!(ImageRef::parse(&text).map(|image| image.to_string()), Ok(text.clone()));
        }
    }

    #[test]
    fn each_fault_has_its_own_cause() {
        let cases = [
            (":1.0", NoName),
            ("app:${TAG}", Placeholder("${TAG}".into())),
            ("app:1.0\n", Whitespace),
            ("https://depot.test/app", Scheme("https".into())),
            ("me@depot.test/app", User),
            ("my–app", Character('–')),
            ("depot.test/Shop/app", Capitals),
            ("Acme/app", Capitals),
            ("-depot.test/app", Host("-depot.test".into())),
            (".dkr.ecr.test/app", Host(".dkr.ecr.test".into())),
            ("depot.test:http/app", Port("http".into())),
            ("depot.test//app", EmptyPart),
            ("/app:1", EmptyPart),
            ("app_", Part("app_".into())),
            ("a..b", Part("a..b".into())),
            ("HEX", ImageId),
            ("app:", EmptyTag),
            ("app:1.0:2.0", TwoTags),
            ("app:2.0240101e+07", NumericTag("2.0240101e+07".into())),
            ("app:1.0+build5", Tag("1.0+build5".into())),
            ("depot.test/app:feature/login", Tag("feature/login".into())),
            ("app:HEXHEX0", LongTag),
            ("HEXHEXHEXHEX", LongName),
            ("app:sha256:HEX", DigestAsTag),
            ("app@1.0", Digest),
            ("app@sha256:0f", DigestDigits { algorithm: "sha256".into(), wanted: 64 }),
        ];
        for (text, fault) in cases {
            assert_eq!(ImageRef::parse(&with_digest(text)), Err(fault), "{text}");
        }
    }

    #[test]
    fn only_plain_slips_are_corrected() {
        let corrected = |text: &str| ImageRef::parse(text).unwrap_err().correction(text);
        assert_eq!(corrected("https://depot.test/app:1").as_deref(), Some("depot.test/app:1"));
        assert_eq!(corrected("ghcr.io/Acme/App:RC1").as_deref(), Some("ghcr.io/acme/app:RC1"));
        assert_eq!(corrected("app@1.0").as_deref(), Some("app:1.0"));
        assert_eq!(corrected(&with_digest("app:sha256:HEX")), Some(with_digest("app@sha256:HEX")));
        assert_eq!(corrected("IMAGE"), None);
        assert_eq!(corrected("app:"), None);
    }
}
