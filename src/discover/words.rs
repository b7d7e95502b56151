//! The words of a field's name, and of an API group.

/// `serverTLSSecret`, `server_tls_secret` and `SERVER-TLS-SECRET` are all `server`, `tls`, `secret`.
pub(super) fn words(name: &str) -> Vec<String> {
    let mut words = Vec::new();
    for run in name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|run| !run.is_empty()) {
        let bytes = run.as_bytes();
        let starts_word = |&at: &usize| {
            let ends_acronym = bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase) && &run[at + 1..] != "s";
            bytes[at].is_ascii_uppercase() && (!bytes[at - 1].is_ascii_uppercase() || ends_acronym)
        };
        let mut start = 0;
        for end in (1..run.len()).filter(starts_word).chain([run.len()]) {
            words.push(run[start..end].to_ascii_lowercase());
            start = end;
        }
    }
    words
}

/// The same, with the last word in the singular.
pub(super) fn singular_words(name: &str) -> Vec<String> {
    let mut words = singular(words(name));
    // Some APIs run the words together: `imagepullsecret`, `packageref`, `secretname`.
    let split = |word: &String| {
        let before_name = word.strip_suffix("name").filter(|start| start.ends_with("secret") || *start == "configmap");
        ["secret", "ref"].iter().find_map(|end| word.strip_suffix(end)).or(before_name).map(str::len)
    };
    if let Some(last) = words.last_mut()
        && let Some(at) = split(last).filter(|&at| at > 2)
    {
        let ending = last.split_off(at);
        words.push(ending);
    }
    words
}

pub(super) fn singular(words: impl Into<Vec<String>>) -> Vec<String> {
    let mut words = words.into();
    if let Some(last) = words.last_mut() {
        if last.ends_with("sses") {
            last.truncate(last.len() - 2);
        } else if let Some(stem) = last.strip_suffix("ies") {
            *last = format!("{stem}y");
        } else if last.len() > 3 && last.ends_with('s') && !["ss", "us", "is"].iter().any(|end| last.ends_with(end)) {
            last.pop();
        }
    }
    words
}

pub(super) fn has_any(words: &[String], wanted: &[&str]) -> bool {
    words.iter().any(|word| wanted.contains(&word.as_str()))
}

/// `words` without its last one, if that is among `endings`.
pub(super) fn strip_last<'a>(words: &'a [String], endings: &[&str]) -> Option<&'a [String]> {
    let (last, rest) = words.split_last()?;
    endings.contains(&last.as_str()).then_some(rest)
}

/// As a kind is spelled.
pub(super) fn capitalized(words: &[String]) -> String {
    let capitalize = |word: &String| word[..1].to_ascii_uppercase() + &word[1..];
    words.iter().map(capitalize).collect()
}

/// What the groups of one project share: `fluxcd.io` for `source.toolkit.fluxcd.io`.
pub(super) fn domain(group: &str) -> &str {
    // Many unrelated projects live under these two.
    let labels = if group.ends_with(".k8s.io") || group.ends_with(".x-k8s.io") { 3 } else { 2 };
    group.rmatch_indices('.').nth(labels - 1).map_or(group, |(dot, _)| &group[dot + 1..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_naming_style_splits_alike() {
        for name in ["serverTLSSecret", "server_tls_secret", "--SERVER-TLS-SECRET", "serverTlsSecrets"] {
            assert_eq!(singular_words(name), ["server", "tls", "secret"]);
        }
        assert_eq!(singular_words("additionalIngresses"), ["additional", "ingress"]);
        assert_eq!(singular_words("pullsecrets"), ["pull", "secret"]);
        assert_eq!(singular_words("extraPVCs"), ["extra", "pvc"]);
    }
}
