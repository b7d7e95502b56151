//! A registry's `WWW-Authenticate` header.

use url::Url;

#[derive(Debug, PartialEq)]
pub(super) enum Challenge {
    Basic,
    Bearer { realm: Url, service: Option<String> },
}

impl Challenge {
    pub fn parse(header: &str) -> Option<Self> {
        let (scheme, parameters) = header.trim().split_once(' ').unwrap_or((header.trim(), ""));
        if scheme.eq_ignore_ascii_case("basic") {
            return Some(Self::Basic);
        }
        scheme.eq_ignore_ascii_case("bearer").then_some(())?;
        let realm = parameter(parameters, "realm")?.parse().ok()?;
        Some(Self::Bearer { realm, service: parameter(parameters, "service").map(str::to_owned) })
    }
}

fn parameter<'a>(mut parameters: &'a str, wanted: &str) -> Option<&'a str> {
    loop {
        let (name, rest) = parameters.split_once('=')?;
        let (value, rest) = match rest.strip_prefix('"') {
            Some(quoted) => quoted.split_once('"')?,
            None => rest.split_once(',').unwrap_or((rest, "")),
        };
        if name.trim_matches([' ', ',']).eq_ignore_ascii_case(wanted) {
            return Some(value);
        }
        parameters = rest;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quoted_values_may_hold_commas_and_equals_signs() {
        let header = r#"bearer scope="repository:a:pull,push", Service=depot,realm="https://auth.test/t?a=b""#;
        let realm = "https://auth.test/t?a=b".parse().unwrap();
        assert_eq!(Challenge::parse(header), Some(Challenge::Bearer { realm, service: Some("depot".into()) }));
        assert_eq!(Challenge::parse(r#"Basic realm="x""#), Some(Challenge::Basic));
        assert_eq!(Challenge::parse("Bearer realm=\"open"), None);
    }
}
