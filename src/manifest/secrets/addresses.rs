//! Passwords in addresses, as in `https://bot:PASSWORD@git.example.com`, which is how a private base is often named.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

/// What starts with `$`, `{` or `<` is a placeholder. The second group marks an image, whose tag stands before a digest.
static LOGIN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"://[^\s/:@"'`]*:([^\s/"'`${<][^\s/"'`]*)@(sha[0-9]+:)?"#).expect("a valid pattern"));

/// Byte ranges, in order, each within one line.
pub fn address_passwords(text: &str) -> Vec<Range<usize>> {
    if !text.contains('@') {
        return Vec::new();
    }
    let logins = LOGIN.captures_iter(text).filter(|login| login.get(2).is_none());
    logins.filter_map(|login| login.get(1)).map(|password| password.range()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_password_is_found() {
        let found = |text: &'static str| address_passwords(text).into_iter().map(|at| &text[at]).collect::<Vec<_>>();
        assert_eq!(found("'https://me:p@ss@a.test/b@c' and redis://:word@b.test:6379"), ["p@ss", "word"]);
        for harmless in [
            "ssh://git@a.test:22/b",
            "https://a.test:8443/b@v1",
            "docker://web:1.2@sha256:ab",
            "postgres://me:$(PASSWORD)@db",
        ] {
            assert_eq!(found(harmless), [""; 0], "{harmless}");
        }
    }
}
