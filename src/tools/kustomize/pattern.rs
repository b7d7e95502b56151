//! The regular expressions that kustomize reads names as.

use regex::{Regex, RegexBuilder};
use smol_str::SmolStr;

use super::{Result, refusal};
use crate::source::{Code, Finding, Span, limits};

/// Matches a whole text. Most are plain names, which need no compiling and can be looked up.
pub enum Pattern {
    Any,
    Exact(SmolStr),
    Regex(Regex),
}

impl Pattern {
    pub fn new(text: &str, span: Span) -> Result<Self> {
        Ok(match text {
            "" => Self::Any,
            _ if is_literal(text) => Self::Exact(text.into()),
            _ => Self::Regex(compile(&format!("^(?:{text})$"), text, span)?),
        })
    }

    pub fn matches(&self, text: &str) -> bool {
        match self {
            Self::Any => true,
            Self::Exact(exact) => exact == text,
            Self::Regex(regex) => regex.is_match(text),
        }
    }

    pub fn is_any(&self) -> bool {
        matches!(self, Self::Any)
    }

    pub fn as_exact(&self) -> Option<&str> {
        if let Self::Exact(exact) = self { Some(exact) } else { None }
    }
}

pub fn is_literal(text: &str) -> bool {
    !text.contains(['\\', '.', '+', '*', '?', '(', ')', '|', '[', ']', '{', '}', '^', '$'])
}

/// Compiles `pattern`, which is built around what the user has `written`.
pub fn compile(pattern: &str, written: &str, span: Span) -> Result<Regex> {
    RegexBuilder::new(&escape_stray_braces(pattern)).size_limit(limits::PATTERN_BYTES).build().map_err(|error| {
        match error {
            regex::Error::CompiledTooBig(_) => {
                let message =
                    format!("this pattern is past the pattern size limit of {} KiB", limits::PATTERN_BYTES >> 10);
                Box::new(Finding::new(Code::LimitExceeded, span, message))
            }
            _ => {
                refusal(span, format!("kustomize reads `{written}` as a regular expression, and it is not a valid one"))
            }
        }
    })
}

/// Go takes a brace that starts no repetition for itself, as in `{{image}}`.
fn escape_stray_braces(pattern: &str) -> String {
    let mut parts = pattern.split('{');
    let mut escaped = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let is_count = |inside: &str| {
            inside.starts_with(|c: char| c.is_ascii_digit()) && inside.chars().all(|c| c.is_ascii_digit() || c == ',')
        };
        let is_syntax = part.split_once('}').is_some_and(|(inside, _)| is_count(inside))
            || ["\\", "\\p", "\\P", "\\x"].iter().any(|escape| escaped.ends_with(escape));
        escaped.extend([if is_syntax { "{" } else { "\\{" }, part]);
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_are_anchored_and_read_as_go_reads_them() {
        let matches = |pattern, text| Pattern::new(pattern, Span::NONE).unwrap().matches(text);
        assert!(matches("web|db", "db") && matches("a{2}", "aa") && matches("{{app}}", "{{app}}"));
        assert!(!matches("we.", "webs"));
        assert_eq!(Pattern::new("(a{999}){999}", Span::NONE).err().unwrap().code, Code::LimitExceeded);
    }
}
