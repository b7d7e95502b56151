//! JSON or YAML held in a string, which a replacement can reach into and kustomize then prints anew.

use crate::source::{FileId, Span};
use crate::tools::kustomize::tree::{go_json, raw_text};
use crate::yaml::{Dialect, Node, ScalarKind, Style, Value, parse_str, quoted_if_needed};

pub fn parse(text: &str) -> Option<Node> {
    parse_str(text, Dialect::Kustomize).documents.into_iter().next().map(|document| document.root)
}

pub fn is_json(text: &str) -> bool {
    text.trim_start().starts_with(['{', '['])
}

/// `value` under the tag of the `old` one, whose type it does not have: `!!int web`.
pub fn mistagged(old: Option<&Node>, value: &Node) -> Node {
    let tag = match old.and_then(Node::as_scalar).map(|old| old.kind) {
        Some(ScalarKind::Int) => "int",
        Some(ScalarKind::Float) => "float",
        Some(ScalarKind::Bool) => "bool",
        Some(ScalarKind::String) => "str",
        Some(ScalarKind::Null) | None => "null",
    };
    Node { style: Style::Plain, ..Node::string(format!("!!{tag} {}", raw_text(value))) }
}

/// `document` in the manner of the `original` that it was parsed from.
pub fn print(document: &Node, original: &str) -> String {
    if is_json(original) {
        return go_json(document, original.contains('\n') && original.contains("  "));
    }
    let mut printer = Printer { original, file: document.span.file, read: 0, out: String::new() };
    printer.block(document, 0, false);
    printer.comments(original.len(), 0);
    printer.out.trim().to_owned()
}

/// Keeps order, quotes and comments, and makes indentation uniform.
struct Printer<'a> {
    original: &'a str,
    file: FileId,
    /// How much of the original has been printed.
    read: usize,
    out: String,
}

impl Printer<'_> {
    fn new_line(&mut self, indent: usize) {
        self.out.push('\n');
        self.out.push_str(&" ".repeat(indent));
    }

    fn pass(&mut self, span: Span) {
        if span.file == self.file {
            self.read = self.read.max(span.end as usize);
        }
    }

    /// Prints the comments before `offset`: one on the present line stays there.
    fn comments(&mut self, offset: usize, indent: usize) {
        let gap = self.original.get(self.read..offset).unwrap_or_default();
        for (index, line) in gap.split('\n').enumerate() {
            let Some(comment) = line.find('#').map(|at| line[at..].trim_end()) else { continue };
            if index == 0 && self.read > 0 {
                self.out.push(' ')
            } else {
                self.new_line(indent)
            }
            self.out.push_str(comment);
        }
        self.read = self.read.max(offset);
    }

    fn start_line(&mut self, span: Span, indent: usize) {
        let line_end = || self.original[self.read..].find('\n').map_or(self.original.len(), |at| self.read + at);
        let offset = if span.file == self.file { span.start as usize } else { line_end() };
        self.comments(offset, indent);
        self.new_line(indent);
    }

    /// `continues_line` when the first entry or item follows a dash.
    fn block(&mut self, node: &Node, indent: usize, continues_line: bool) {
        for (index, item) in node.items().iter().enumerate() {
            if index > 0 || !continues_line {
                self.start_line(item.span, indent);
            }
            self.out.push_str("- ");
            if is_block(item) { self.block(item, indent + 2, true) } else { self.inline(item, indent + 2) }
        }
        for (index, entry) in node.entries().iter().enumerate() {
            if index > 0 || !continues_line {
                self.start_line(entry.key.span, indent);
            }
            let written = self.original.get(entry.key.span.range()).filter(|_| entry.key.span.file == self.file);
            self.out.extend([written.unwrap_or(&entry.key.text), ":"]);
            self.pass(entry.key.span);
            if is_block(&entry.value) {
                self.block(&entry.value, if entry.value.as_list().is_some() { indent } else { indent + 2 }, false);
            } else {
                self.out.extend((!flow_text(&entry.value).is_empty()).then_some(' '));
                self.inline(&entry.value, indent + 2);
            }
        }
    }

    fn inline(&mut self, node: &Node, indent: usize) {
        let text = raw_text(node);
        if node.style == Style::Literal || (text.contains('\n') && node.style != Style::DoubleQuoted) {
            self.out.push_str(if text.ends_with('\n') { "|" } else { "|-" });
            for line in text.lines() {
                self.new_line(if line.is_empty() { 0 } else { indent });
                self.out.push_str(line);
            }
        } else {
            self.out.push_str(&flow_text(node));
        }
        self.pass(node.span);
    }
}

fn is_block(node: &Node) -> bool {
    node.style != Style::Flow && node.children().next().is_some()
}

fn flow_text(node: &Node) -> String {
    match (&node.value, node.style) {
        (Value::List(items), _) => format!("[{}]", items.iter().map(flow_text).collect::<Vec<_>>().join(", ")),
        (Value::Map(map), _) => {
            let entries = map.entries.iter().map(|entry| format!("{}: {}", entry.key.text, flow_text(&entry.value)));
            format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
        }
        (Value::Scalar(scalar), Style::SingleQuoted) => format!("'{}'", scalar.text.replace('\'', "''")),
        (Value::Scalar(scalar), Style::DoubleQuoted) => scalar.to_json().to_string(),
        (Value::Scalar(scalar), Style::Made) if node.as_str().is_some() => quoted_if_needed(&scalar.text),
        (Value::Scalar(scalar), _) => scalar.text.to_string(),
    }
}
