//! The forms that Kubernetes asks of names, keys and label values.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameSyntax {
    /// One DNS label, as a namespace is.
    Label63,
    Subdomain,
    /// A label's or an annotation's key.
    QualifiedName,
    LabelValue,
}

impl NameSyntax {
    pub fn accepts(self, text: &str) -> bool {
        let is_lower = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
        let is_dns_label = |label: &str| is_made_of(label, is_lower, &['-']);
        match self {
            Self::Label63 => text.len() <= 63 && is_dns_label(text),
            Self::Subdomain => text.len() <= 253 && text.split('.').all(is_dns_label),
            Self::LabelValue => {
                text.is_empty()
                    || (text.len() <= 63 && is_made_of(text, |c| c.is_ascii_alphanumeric(), &['-', '_', '.']))
            }
            Self::QualifiedName => {
                let (prefix, name) = text.split_once('/').map_or((None, text), |(prefix, name)| (Some(prefix), name));
                prefix.is_none_or(|prefix| Self::Subdomain.accepts(prefix))
                    && !name.is_empty()
                    && Self::LabelValue.accepts(name)
            }
        }
    }

    /// For a message.
    pub fn rule(self) -> &'static str {
        match self {
            Self::Label63 => "use up to 63 lower-case letters and digits, with `-` between them",
            Self::Subdomain => "use up to 253 lower-case letters and digits, with `-` or `.` between them",
            Self::LabelValue => "use up to 63 letters and digits, with `-`, `_` or `.` between them",
            Self::QualifiedName => {
                "use up to 63 letters and digits, with `-`, `_` or `.` between them, after an optional `example.com/`"
            }
        }
    }
}

fn is_made_of(text: &str, is_letter: impl Fn(char) -> bool + Copy, joiners: &[char]) -> bool {
    text.starts_with(is_letter)
        && text.ends_with(is_letter)
        && text.chars().all(|c| is_letter(c) || joiners.contains(&c))
}

#[cfg(test)]
mod tests {
    use super::NameSyntax::*;

    #[test]
    fn a_key_may_have_one_domain_before_it() {
        let accepted =
            ["a.test/Ring_1", "ring", "A.test/ring", "a/b/c", "a.test/", "-ring"].map(|key| QualifiedName.accepts(key));
        assert_eq!(accepted, [true, true, false, false, false, false]);
    }
}
