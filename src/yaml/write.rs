//! Trees to new YAML text, in the order of their keys. Strings stay strings for every reader.

use std::fmt::Write;

use super::{Dialect, Key, Node, Scalar, ScalarKind, Style, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Quoting {
    WhereNeeded,
    /// Every string on one line and in double quotes, which nothing around it can disturb.
    Values,
    Json,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Context {
    Block,
    Flow,
}

/// The formatting of the text that is being added to.
#[derive(Clone, Copy)]
pub(super) struct Writer {
    pub newline: &'static str,
    pub indent: usize,
    /// How far a list's dashes stand to the right of its key.
    pub list_indent: usize,
    pub quoting: Quoting,
}

impl Default for Writer {
    fn default() -> Self {
        Self { newline: "\n", indent: 2, list_indent: 2, quoting: Quoting::WhereNeeded }
    }
}

/// One block-style document, ending in a line feed.
pub fn to_yaml(node: &Node) -> String {
    Writer::default().block(node, 0) + "\n"
}

impl Writer {
    pub fn line_break(&self, column: usize) -> String {
        format!("{}{:column$}", self.newline, "")
    }

    /// A value whose first character stands at `column`.
    pub fn block(&self, node: &Node, column: usize) -> String {
        let entries = node.entries().iter().map(|entry| self.block_entry(&entry.key, &entry.value, column));
        let lines: Vec<_> = entries.chain(node.items().iter().map(|item| self.block_item(item, column))).collect();
        if lines.is_empty() { self.inline(node, Context::Block) } else { lines.join(&self.line_break(column)) }
    }

    pub fn block_entry(&self, key: &Key, value: &Node, column: usize) -> String {
        format!("{}:{}", self.key(key, Context::Block), self.after_colon(value, column))
    }

    pub fn block_item(&self, item: &Node, column: usize) -> String {
        format!("-{}", self.after_dash(item, column))
    }

    /// What follows the colon of a key that stands at `column`.
    pub fn after_colon(&self, value: &Node, column: usize) -> String {
        let below = |column: usize| self.line_break(column) + &self.block(value, column);
        match &value.value {
            Value::Map(map) if !map.entries.is_empty() => below(column + self.indent),
            Value::List(items) if !items.is_empty() => below(column + self.list_indent),
            _ => self.after_dash(value, column),
        }
    }

    /// What follows a dash that stands at `column`.
    pub fn after_dash(&self, value: &Node, column: usize) -> String {
        let Some(text) = value.as_str().filter(|text| self.takes_literal(text)) else {
            return format!(" {}", self.block(value, column + 2));
        };
        let header = if text.ends_with('\n') { " |" } else { " |-" };
        text.lines().fold(header.to_owned(), |written, line| {
            written + &self.line_break(if line.is_empty() { 0 } else { column + self.indent }) + line
        })
    }

    pub fn takes_literal(&self, text: &str) -> bool {
        self.quoting == Quoting::WhereNeeded
            && text.contains('\n')
            && !text.starts_with(char::is_whitespace)
            && !text.strip_suffix('\n').unwrap_or(text).ends_with(char::is_whitespace)
            && !text.contains(|c| c != '\n' && c != '\t' && needs_escape(c))
    }

    /// A value on one line.
    pub fn inline(&self, node: &Node, context: Context) -> String {
        match &node.value {
            Value::Scalar(scalar) => self.scalar(scalar, node.style, context),
            Value::List(items) => {
                let items: Vec<_> = items.iter().map(|item| self.inline(item, Context::Flow)).collect();
                format!("[{}]", items.join(", "))
            }
            Value::Map(map) => {
                let entries: Vec<_> = map.entries.iter().map(|e| self.flow_entry(&e.key, &e.value)).collect();
                format!("{{{}}}", entries.join(", "))
            }
        }
    }

    pub fn flow_entry(&self, key: &Key, value: &Node) -> String {
        format!("{}: {}", self.key(key, Context::Flow), self.inline(value, Context::Flow))
    }

    fn key(&self, key: &Key, context: Context) -> String {
        let is_bare = key.kind != ScalarKind::String || can_be_plain(&key.text, context);
        if is_bare && self.quoting != Quoting::Json { key.text.to_string() } else { double_quoted(&key.text) }
    }

    /// Uses the quotes of `style` where they can hold the text.
    pub fn scalar(&self, scalar: &Scalar, style: Style, context: Context) -> String {
        let text = scalar.text.as_str();
        match (scalar.kind, self.quoting, style) {
            (ScalarKind::Int | ScalarKind::Float, Quoting::WhereNeeded, _) => text.to_owned(),
            (ScalarKind::Null | ScalarKind::Bool | ScalarKind::Int | ScalarKind::Float, ..) => {
                scalar.to_json().to_string()
            }
            (_, Quoting::Values | Quoting::Json, _) | (_, _, Style::DoubleQuoted) => double_quoted(text),
            (_, _, Style::SingleQuoted) if !text.contains(needs_escape) => format!("'{}'", text.replace('\'', "''")),
            _ if can_be_plain(text, context) => text.to_owned(),
            _ => double_quoted(text),
        }
    }
}

fn needs_escape(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// With only the escapes that JSON and YAML share.
fn double_quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => quoted.extend(['\\', character]),
            '\n' => quoted.push_str("\\n"),
            '\t' => quoted.push_str("\\t"),
            _ if needs_escape(character) => _ = write!(quoted, "\\u{:04x}", character as u32),
            _ => quoted.push(character),
        }
    }
    quoted + "\""
}

fn can_be_plain(text: &str, context: Context) -> bool {
    let starts_safely = match text.as_bytes() {
        [b'-', b'-', b'-', ..] | [b'.', b'.', b'.', ..] | [b'-'] | [b'-', b' ', ..] => false,
        _ => !text.starts_with(|c| " ?:,[]{}#&*!|>'\"%@`".contains(c)),
    };
    starts_safely
        && ScalarKind::of_plain(text, Dialect::Kubectl) == ScalarKind::String
        && !is_typed_elsewhere(text)
        && !text.ends_with([' ', ':'])
        && ![": ", " #"].iter().any(|indicator| text.contains(indicator))
        && !text.contains(needs_escape)
        && (context == Context::Block || !text.contains([',', '[', ']', '{', '}', '?']))
}

/// Dates, base-60 numbers and outsize numbers, which other YAML 1.1 readers do not take for strings.
fn is_typed_elsewhere(text: &str) -> bool {
    let digits = text.trim_start_matches(['+', '-']);
    let is_date =
        matches!(text.as_bytes(), [b'0'..=b'9', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9', b'-', b'0'..=b'9', ..])
            && text.matches('-').count() >= 2;
    let is_number = digits.starts_with(|c: char| c.is_ascii_digit())
        && digits.matches('.').count() <= 1
        && digits.bytes().all(|b| b.is_ascii_digit() || b":._eE+-".contains(&b));
    is_date || is_number || digits.starts_with("0x") || matches!(text, "=" | "<<")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::fixture::node;

    #[test]
    fn strings_that_look_like_something_else_are_quoted() {
        let texts = ["yes", "1e3", "", "1:30", "2024-01-01", "a: b", "nginx:1.27", "1.2.3", "--flag"];
        let written = to_yaml(&Node::list(texts.map(Node::string)));
        let expected = r#""yes" "1e3" "" "1:30" "2024-01-01" "a: b" nginx:1.27 1.2.3 --flag"#;
        assert_eq!(written.lines().map(|line| &line[2..]).collect::<Vec<_>>().join(" "), expected);
    }

    #[test]
    fn nested_values_are_written_in_block_style() {
        let written = to_yaml(&node(r#"{a: [{b: 1, c: "x\ny\n"}, []], d: {e: null}}"#));
        assert_eq!(written, "a:\n  - b: 1\n    c: |\n      x\n      y\n  - []\nd:\n  e: null\n");
    }
}
