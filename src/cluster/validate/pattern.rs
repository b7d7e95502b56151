//! Regular expressions as Go reads them.

use regex::Regex;
use regex_syntax::ast::ErrorKind;
use regex_syntax::ast::parse::Parser;

use super::cache::CompileCache;

static PATTERNS: CompileCache<Option<Regex>> = CompileCache::new(|pattern| Regex::new(&translate(pattern)).ok());

/// `None` if the pattern does not compile here.
pub fn matches(pattern: &str, text: &str) -> Option<bool> {
    PATTERNS.get(pattern).as_ref().as_ref().map(|regex| regex.is_match(text))
}

/// Why Go would refuse the pattern. Being unable to compile it here proves nothing, so only sure causes count.
pub fn refusal(pattern: &str) -> Option<&'static str> {
    let error = Parser::new().parse(&translate(pattern)).err()?;
    // To Go, three digits are a character in octal.
    let has_octal = || matches(r"\\(0|[1-7][0-7])", pattern) == Some(true);
    match error.kind() {
        ErrorKind::UnsupportedLookAround => Some("look-around"),
        ErrorKind::UnsupportedBackreference if !has_octal() => Some("backreferences"),
        ErrorKind::GroupUnclosed => Some("unclosed group"),
        ErrorKind::GroupUnopened => Some("unopened group"),
        ErrorKind::ClassUnclosed => Some("unclosed character class"),
        ErrorKind::ClassRangeInvalid => Some("invalid character class range"),
        ErrorKind::RepetitionMissing => Some("repetition operator missing expression"),
        _ => None,
    }
}

/// Go's classes are ASCII, and it takes as plain text some characters that the regex crate gives a meaning to.
fn translate(pattern: &str) -> String {
    let mut translated = String::with_capacity(pattern.len());
    let mut class_start = None;
    let mut rest = pattern;
    while let Some(c) = rest.chars().next() {
        let at = pattern.len() - rest.len();
        let mut length = c.len_utf8();
        match (c, class_start) {
            ('\\', _) => {
                length += rest[1..].chars().next().map_or(0, char::len_utf8);
                if matches!(&rest[1..length], "p" | "P" | "x") && rest[length..].starts_with('{') {
                    length = rest.find('}').map_or(length, |end| end + 1);
                }
                translated.push_str(escape(&rest[..length]));
            }
            ('[', None) => {
                length += usize::from(rest[1..].starts_with('^'));
                class_start = Some(at + length);
                translated.push_str(&rest[..length]);
            }
            ('[', Some(_)) if rest.starts_with("[:") && rest.contains(":]") => {
                length = rest.find(":]").map_or(length, |end| end + 2);
                translated.push_str(&rest[..length]);
            }
            (']', Some(start)) if start < at => {
                class_start = None;
                translated.push(c);
            }
            ('[' | ']' | '&' | '~', Some(_)) => translated.extend(['\\', c]),
            ('-', Some(_)) if rest.starts_with("--") || translated.ends_with('-') => translated.push_str(r"\x2D"),
            ('{', None) if !starts_with_repetition(rest) => translated.push_str(r"\{"),
            _ => translated.push(c),
        }
        rest = &rest[length..];
    }
    translated
}

fn escape(escape: &str) -> &str {
    match escape {
        r"\d" => "[0-9]",
        r"\D" => "[^0-9]",
        r"\w" => "[0-9A-Za-z_]",
        r"\W" => "[^0-9A-Za-z_]",
        r"\s" => r"[\t\n\f\r ]",
        r"\S" => r"[^\t\n\f\r ]",
        r"\b" => r"(?-u:\b)",
        r"\<" => "<",
        r"\>" => ">",
        other => other,
    }
}

fn starts_with_repetition(text: &str) -> bool {
    text[1..].split_once('}').is_some_and(|(counts, _)| {
        counts.starts_with(|c: char| c.is_ascii_digit()) && counts.bytes().all(|b| b.is_ascii_digit() || b == b',')
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_mean_what_they_mean_in_go() {
        let cases = [
            (r"^\w+$", "é", false),
            (r"^[\w-.]+$", "a-b.c", true),
            (r"^{{.*}}$", "{{x}}", true),
            (r"^[a[]{2}$", "a[", true),
            (r"^[a&&b]$", "&", true),
            (r"^[[:alpha:]]\p{Lu}$", "aÉ", true),
        ];
        for (pattern, text, expected) in cases {
            assert_eq!(matches(pattern, text), Some(expected), "{pattern}");
        }
        assert_eq!(["^(?!kube)", "(a", "^a{1,63}$"].map(refusal), [Some("look-around"), Some("unclosed group"), None]);
        assert_eq!(refusal(r"look-around\p{Unknown}"), None);
    }
}
