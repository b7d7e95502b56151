//! Single values given by their path, as `helm --set` reads them.

use std::fmt;

use smol_str::SmolStr;

use crate::source::limits;
use crate::yaml::{FieldPath, Node, ScalarKind, Step};

/// Helm's own bound on a list index.
const HIGHEST_INDEX: usize = 65_536;

#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    /// Such as `image.tag`, `hosts[0]` or `labels.a\.b`.
    pub key: SmolStr,
    /// A scalar, of which only the text and the place count.
    pub value: Node,
    pub kind: ParameterKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParameterKind {
    /// As `--set`: whole numbers, `true`, `false` and `null` are no strings, and `{a,b}` is a list.
    Typed,
    /// As `--set-string`.
    Text,
    /// As `--set-literal`: exactly this string.
    Literal,
}

impl Parameter {
    /// Reads the argument of `--set`, which may hold several, with commas between them.
    pub fn parse_all(argument: &str) -> Result<Vec<Self>, String> {
        let mut parameters = Vec::new();
        let mut rest = argument;
        while !rest.is_empty() {
            let (key, after) = split_unescaped(rest, &['=', ',']);
            let value = after.strip_prefix('=').ok_or_else(|| format!("`{key}` has no value; write KEY=VALUE"))?;
            let list_length = if value.starts_with('{') { split_unescaped(value, &['}']).0.len() } else { 0 };
            let length = list_length + split_unescaped(&value[list_length..], &[',']).0.len();
            let parameter = Self { key: key.into(), value: Node::string(&value[..length]), kind: ParameterKind::Typed };
            parameter.path()?;
            parameters.push(parameter);
            rest = value[length..].strip_prefix(',').unwrap_or_default();
        }
        Ok(parameters)
    }

    pub fn path(&self) -> Result<FieldPath, String> {
        let invalid = || format!("`{}` is not a key such as image.tag or hosts[0]", self.key);
        let mut path = FieldPath::ROOT;
        let mut rest = self.key.as_str();
        loop {
            let (key, mut after) = split_unescaped(rest, &['.', '[']);
            if key.is_empty() {
                return Err(invalid());
            }
            path.push(unescape(key).as_str());
            while let Some(inside) = after.strip_prefix('[') {
                let (index, behind) = inside.split_once(']').ok_or_else(invalid)?;
                path.push(index.parse::<usize>().ok().filter(|&index| index <= HIGHEST_INDEX).ok_or_else(invalid)?);
                after = behind;
            }
            if path.steps().len() > limits::NESTING {
                return Err(invalid());
            }
            if after.is_empty() {
                return Ok(path);
            }
            rest = after.strip_prefix('.').ok_or_else(invalid)?;
        }
    }

    /// The value as a template sees it.
    pub fn typed_value(&self) -> Node {
        let text = self.value.text().unwrap_or_default();
        let list = text.strip_prefix('{').and_then(|inner| inner.strip_suffix('}'));
        let value = match (self.kind, list) {
            (ParameterKind::Literal, _) => Node::string(text),
            (_, None) => self.scalar(text),
            (_, Some(mut rest)) => {
                let mut items = Vec::new();
                loop {
                    let (item, after) = split_unescaped(rest, &[',']);
                    items.push(self.scalar(item));
                    let Some(after) = after.strip_prefix(',') else { break Node::list(items) };
                    rest = after;
                }
            }
        };
        value.with_span(self.value.span)
    }

    fn scalar(&self, written: &str) -> Node {
        let text = unescape(written);
        if self.kind != ParameterKind::Typed {
            return Node::string(text);
        }
        match text.to_ascii_lowercase().as_str() {
            "true" => Node::bool(true),
            "false" => Node::bool(false),
            "null" => Node::null(),
            "0" => Node::int(0),
            _ if text.starts_with('0') => Node::string(text),
            _ => text.parse().map_or_else(|_| Node::string(&text), Node::int),
        }
    }
}

impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.key, self.value.text().unwrap_or_default())
    }
}

/// Puts `value` at `path`, in place of whatever is in the way. Lists are padded with nulls.
pub(super) fn set(node: &mut Node, path: &[Step], value: Node) {
    let Some((step, rest)) = path.split_first() else { return *node = value };
    let slot = match step {
        Step::Index(index) => {
            if node.as_list().is_none() {
                *node = Node::list([]);
            }
            node.as_list_mut().map(|items| {
                items.resize(items.len().max(index + 1), Node::null());
                &mut items[*index]
            })
        }
        _ => {
            if node.as_map().is_none() {
                *node = Node::empty_map();
            }
            node.make(&FieldPath::ROOT.child(step.clone()))
        }
    };
    if let Some(slot) = slot {
        set(slot, rest, value);
    }
}

/// The `--set` argument for a whole number. In a values file Helm would read it as a float.
pub(super) fn integer_argument(path: &FieldPath, value: &Node) -> Option<String> {
    let number = value.as_scalar().filter(|scalar| scalar.kind == ScalarKind::Int)?.as_i64()?;
    let mut key = String::new();
    for step in path.steps() {
        match step {
            Step::Index(index) => key += &format!("[{index}]"),
            step => {
                key += if key.is_empty() { "" } else { "." };
                for character in step.as_key()?.chars() {
                    key.extend(matches!(character, '.' | ',' | '=' | '[' | '\\').then_some('\\'));
                    key.push(character);
                }
            }
        }
    }
    Some(format!("{key}={number}"))
}

/// Cuts before the first of `stops` that has no backslash before it.
fn split_unescaped<'a>(text: &'a str, stops: &[char]) -> (&'a str, &'a str) {
    let mut characters = text.char_indices();
    while let Some((at, character)) = characters.next() {
        if character == '\\' {
            characters.next();
        } else if stops.contains(&character) {
            return text.split_at(at);
        }
    }
    (text, "")
}

fn unescape(text: &str) -> String {
    let mut characters = text.chars();
    let mut plain = String::new();
    while let Some(character) = characters.next() {
        plain.extend(if character == '\\' { characters.next() } else { Some(character) });
    }
    plain
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::fixture::node;

    fn values(argument: &str) -> Node {
        let mut root = Node::empty_map();
        for parameter in Parameter::parse_all(argument).unwrap() {
            set(&mut root, parameter.path().unwrap().steps(), parameter.typed_value());
        }
        root
    }

    #[test]
    fn values_are_typed_as_helm_types_them() {
        let expected = node("{a: '1.10', b: '007', c: 7, d: true, e: null, f: [x, 2], g: 'x,y', h: ''}");
        assert_eq!(values(r"a=1.10,b=007,c=7,d=TRUE,e=null,f={x,2},g=x\,y,h="), expected);
    }

    #[test]
    fn keys_have_indexes_and_escapes() {
        assert_eq!(values(r"a.b\.c=x,l[1].k=y"), node("{a: {b.c: x}, l: [null, {k: 'y'}]}"));
        for bad in ["a", "a..b=1", "a[x]=1", "a[99999999]=1", "=1"] {
            assert!(Parameter::parse_all(bad).is_err(), "{bad}");
        }
    }
}
