//! A registry's `WWW-Authenticate` headers.

use std::sync::LazyLock;

use regex::Regex;
use url::Url;

/// A scheme, or a parameter with its quoted or bare value.
static ITEM: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"([\w-]+)(?:\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,]*)))?"#).expect("the pattern is valid")
});

#[derive(Debug, PartialEq)]
pub(super) enum Challenge {
    Basic,
    Bearer(TokenService),
}

#[derive(Debug, PartialEq)]
pub(super) struct TokenService {
    pub realm: Url,
    pub service: Option<String>,
    /// Several are joined by spaces.
    pub scope: Option<String>,
}

impl Challenge {
    /// Bearer wins over Basic, as it does in containerd. One header may hold both.
    pub fn best_of<'a>(headers: impl Iterator<Item = &'a str>) -> Option<Self> {
        let mut offers: Vec<(String, Vec<(String, &str)>)> = Vec::new();
        for item in headers.flat_map(|header| ITEM.captures_iter(header)) {
            let name = item[1].to_lowercase();
            match (item.get(2).or(item.get(3)), offers.last_mut()) {
                (Some(value), Some((_, parameters))) => parameters.push((name, value.as_str())),
                (Some(_), None) => {}
                (None, _) => offers.push((name, Vec::new())),
            }
        }
        let bearer = offers.iter().filter(|(scheme, _)| scheme == "bearer").find_map(|(_, parameters)| {
            let get = |wanted: &str| {
                let found = parameters.iter().find(|(name, value)| name == wanted && !value.is_empty());
                found.map(|&(_, value)| value.to_owned())
            };
            Some(TokenService { realm: get("realm")?.parse().ok()?, service: get("service"), scope: get("scope") })
        });
        bearer.map(Self::Bearer).or_else(|| offers.iter().any(|(scheme, _)| scheme == "basic").then_some(Self::Basic))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn best(headers: &[&str]) -> Option<Challenge> {
        Challenge::best_of(headers.iter().copied())
    }

    #[test]
    fn quoted_values_may_hold_commas_and_equals_signs() {
        let header = r#"bearer scope="repository:a:pull,push", Service=depot,realm="https://auth.test/t?a=b""#;
        let (realm, scope) = ("https://auth.test/t?a=b".parse().unwrap(), Some("repository:a:pull,push".into()));
        let expected = TokenService { realm, service: Some("depot".into()), scope };
        assert_eq!(best(&[header]), Some(Challenge::Bearer(expected)));
        assert_eq!(best(&[r#"Basic realm="x""#]), Some(Challenge::Basic));
        assert_eq!(best(&["Bearer realm=\"open"]), None);
    }

    #[test]
    fn bearer_wins_in_one_header_and_in_two() {
        let (basic, bearer) = (r#"Basic realm="x""#, r#"Bearer realm="https://auth.test/""#);
        assert!(matches!(best(&[bearer]), Some(Challenge::Bearer(_))));
        assert_eq!(best(&[basic, bearer]), best(&[bearer]));
        assert_eq!(best(&[&format!("{basic}, {bearer}")]), best(&[bearer]));
    }
}
