//! Reads a mapping as a Go tool reads its configuration into a struct, but keeps the places.

use smol_str::{SmolStr, ToSmolStr};

use super::{Entry, Node, ScalarKind};
use crate::source::{Code, Finding, Span, nearest};

type Result<T> = std::result::Result<T, Box<Finding>>;

/// How much the tool forgives. Keys match whatever their case, and null counts as absent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strictness {
    /// Unknown keys are refused, and so is a number where text belongs.
    Exact,
    /// Unknown keys are refused; numbers and booleans pass as text.
    KnownKeys,
    /// Unknown keys are passed over; numbers and booleans pass as text.
    Lenient,
}

#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub node: &'a Node,
    strictness: Strictness,
}

fn invalid(span: Span, message: String) -> Box<Finding> {
    Box::new(Finding::new(Code::InvalidConfig, span, message))
}

impl<'a> Record<'a> {
    /// `keys` lists the known keys, with spaces between them.
    pub fn new(node: &'a Node, keys: &str, strictness: Strictness) -> Result<Self> {
        if node.as_map().is_none() && !node.is_null() {
            return Err(invalid(node.span, format!("expected a mapping, found {}", node.type_name())));
        }
        let is_unknown = |entry: &&Entry| !keys.split_whitespace().any(|key| key.eq_ignore_ascii_case(&entry.key.text));
        match node.entries().iter().find(|entry| strictness != Strictness::Lenient && is_unknown(entry)) {
            None => Ok(Self { node, strictness }),
            Some(Entry { key, .. }) => {
                let mut fault = invalid(key.span, format!("unknown field `{}`", key.text));
                fault.help =
                    nearest(&key.text, keys.split_whitespace()).map(|known| format!("did you mean `{known}`?"));
                Err(fault)
            }
        }
    }

    pub fn get(&self, key: &str) -> Option<&'a Node> {
        let spellings = self.node.entries().iter().filter(|entry| entry.key.text.eq_ignore_ascii_case(key));
        spellings.max_by_key(|entry| &entry.key.text).map(|entry| &entry.value).filter(|value| !value.is_null())
    }

    /// The place of the value under `key`, or else of the record.
    pub fn span(&self, key: &str) -> Span {
        self.get(key).map_or(Span::NONE, |value| value.span).or(self.node.span)
    }

    /// Empty when absent.
    pub fn text(&self, key: &str) -> Result<SmolStr> {
        self.get(key).map_or(Ok(SmolStr::default()), |value| self.as_text(key, value))
    }

    pub fn flag(&self, key: &str) -> Result<bool> {
        self.get(key).map_or(Ok(false), |value| value.as_bool().ok_or_else(|| mistyped(key, value, "true or false")))
    }

    pub fn integer(&self, key: &str) -> Result<i64> {
        self.get(key).map_or(Ok(0), |value| value.as_i64().ok_or_else(|| mistyped(key, value, "a whole number")))
    }

    pub fn list(&self, key: &str) -> Result<&'a [Node]> {
        self.get(key).map_or(Ok(&[]), |value| value.as_list().ok_or_else(|| mistyped(key, value, "a list")))
    }

    pub fn texts(&self, key: &str) -> Result<Vec<(SmolStr, Span)>> {
        self.list(key)?.iter().map(|item| Ok((self.as_text(key, item)?, item.span))).collect()
    }

    /// A mapping of texts, sorted by key, with each value as a string in its place.
    pub fn pairs(&self, key: &str) -> Result<Vec<(SmolStr, Node)>> {
        let Some(value) = self.get(key) else { return Ok(Vec::new()) };
        let map = value.as_map().ok_or_else(|| mistyped(key, value, "a mapping"))?;
        let pair = |Entry { key, value }: &Entry| {
            Ok((key.text.clone(), Node::string(self.as_text(&key.text, value)?).with_span(value.span)))
        };
        let mut pairs = map.entries.iter().map(pair).collect::<Result<Vec<_>>>()?;
        pairs.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(pairs)
    }

    pub fn record(&self, key: &str, keys: &str) -> Result<Option<Self>> {
        self.get(key).map(|value| Self::new(value, keys, self.strictness)).transpose()
    }

    /// Reads each item of the list under `key` as a record with the known `keys`.
    pub fn records<T>(&self, key: &str, keys: &str, mut read: impl FnMut(Self) -> Result<T>) -> Result<Vec<T>> {
        self.list(key)?.iter().map(|item| read(Self::new(item, keys, self.strictness)?)).collect()
    }

    fn as_text(&self, key: &str, value: &Node) -> Result<SmolStr> {
        let scalar = value.as_scalar().ok_or_else(|| mistyped(key, value, "a string"))?;
        match scalar.kind {
            ScalarKind::String => Ok(scalar.text.clone()),
            ScalarKind::Null => Ok(SmolStr::default()),
            _ if self.strictness == Strictness::Exact => {
                Err(Box::new(mistyped(key, value, "a string").with_help("put it in quotes")))
            }
            _ => Ok(scalar.to_json().to_smolstr()),
        }
    }
}

fn mistyped(key: &str, value: &Node, expected: &str) -> Box<Finding> {
    invalid(value.span, format!("`{key}` takes {expected}, not {}", value.type_name()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::fixture::node;

    #[test]
    fn strictness_decides_on_numbers_and_unknown_keys() {
        let tag = |text, strictness| Record::new(&node(text), "newTag", strictness)?.text("newTag");
        assert_eq!(tag("{NEWTAG: 1.10}", Strictness::KnownKeys).unwrap(), "1.1");
        assert_eq!(
            tag("{newTag: 1.10}", Strictness::Exact).unwrap_err().message,
            "`newTag` takes a string, not a number"
        );
        assert_eq!(tag("{newTga: a}", Strictness::KnownKeys).unwrap_err().help.unwrap(), "did you mean `newTag`?");
        assert_eq!(tag("{newTga: a}", Strictness::Lenient).unwrap(), "");
    }
}
