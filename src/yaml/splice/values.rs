//! Walks the written and the changed tree together, and rewrites the values that differ.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::layout::{Layout, anchor_name};
use crate::source::{TextEdit, apply_edits};
use crate::yaml::write::{Context, Quoting, Writer};
use crate::yaml::{Dialect, Document, Node, ParsedFile, Style, Value};

/// What a value is attached to.
#[derive(Clone, Copy)]
pub enum Slot {
    Root,
    Flow,
    Value { key_column: usize, colon: usize },
    Item { dash_column: usize, dash: usize },
}

pub struct Splicer<'a> {
    pub layout: Layout<'a>,
    pub writer: Writer,
    pub dialect: Dialect,
    has_anchors: bool,
    /// What each anchor passed so far now stands for; `None` once its text is gone.
    anchors: FxHashMap<&'a str, Option<Node>>,
    edits: Vec<TextEdit>,
}

impl<'a> Splicer<'a> {
    pub fn new(file: &'a ParsedFile, document: &Document, quoting: Quoting) -> Self {
        let layout = Layout { text: &file.source.text[..document.range.end], start: document.range.start };
        let text = &layout.text[layout.start..];
        let is_crlf = text.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r'));
        let writer = Writer { newline: if is_crlf { "\r\n" } else { "\n" }, quoting, ..Writer::default() };
        let (anchors, edits) = Default::default();
        Self { layout, writer, dialect: file.dialect, has_anchors: text.contains('&'), anchors, edits }
    }

    /// The document's new text, still to be proved.
    pub fn run(mut self, written: &Node, changed: &Node) -> Option<String> {
        self.layout.learn_habits(written, &mut self.writer);
        self.update(written, changed, Slot::Root);
        self.edits.sort_by_key(|edit| (edit.range.start, edit.range.end));
        let is_orderly = self.edits.iter().all(|edit| edit.range.start <= edit.range.end)
            && self.edits.is_sorted_by(|first, second| first.range.end <= second.range.start);
        is_orderly.then(|| apply_edits(&self.layout.text[self.layout.start..], &self.edits))
    }

    pub fn edit(&mut self, range: Range<usize>, text: String) {
        let start = self.layout.start;
        self.edits.push(TextEdit { range: range.start.saturating_sub(start)..range.end.saturating_sub(start), text });
    }

    /// Aliases to anchors in text that goes away must be spelled out.
    pub fn forget_anchors(&mut self, range: Range<usize>) {
        for after_ampersand in self.layout.text.get(range).unwrap_or_default().split('&').skip(1) {
            self.anchors.insert(anchor_name(after_ampersand), None);
        }
    }

    /// What a written value will read as if it is left alone; `None` for an alias that lost its anchor.
    pub fn resolve(&self, written: &Node) -> Option<Node> {
        let name = written.is_alias.then(|| anchor_name(&self.layout.text[written.span.range()][1..]));
        name.and_then(|name| self.anchors.get(name).cloned()).unwrap_or_else(|| Some(written.clone()))
    }

    pub fn update(&mut self, old: &Node, new: &Node, slot: Slot) {
        if old.is_alias {
            if self.resolve(old).as_ref() != Some(new) {
                self.replace(old, new, slot);
            }
            return;
        }
        if !self.has_anchors && old == new {
            return;
        }
        let keeps_anchor = match (&old.value, &new.value) {
            (Value::Map(_), Value::Map(_)) => self.update_map(old, new),
            (Value::List(_), Value::List(_)) => self.update_list(old, new),
            (Value::Scalar(_), Value::Scalar(_)) => old == new || self.update_scalar(old, new, slot),
            _ => false,
        };
        if !keeps_anchor {
            self.replace(old, new, slot);
        } else if let Some(name) = self.layout.anchor(old) {
            self.anchors.insert(name, Some(new.clone()));
        }
    }

    /// Changes a scalar where it stands, keeping its quotes and anchor. False if it has to be laid out anew.
    fn update_scalar(&mut self, old: &Node, new: &Node, slot: Slot) -> bool {
        let written = &self.layout.text[old.span.range()];
        if written.contains('\n') && self.update_words(old, new).is_some() {
            return true;
        }
        let context = if matches!(slot, Slot::Flow) { Context::Flow } else { Context::Block };
        let becomes_literal =
            context == Context::Block && new.as_str().is_some_and(|text| self.writer.takes_literal(text));
        if written.is_empty() || becomes_literal || matches!(old.style, Style::Literal | Style::Folded) {
            return false;
        }
        let anchor = self.layout.anchor(old).map(|name| format!("&{name} ")).unwrap_or_default();
        let text = self.writer.inline(&Node { style: old.style, ..new.clone() }, context);
        self.edit(old.span.range(), anchor + &text);
        true
    }

    /// Keeps the line breaks of a long text in which only words changed.
    fn update_words(&mut self, old: &Node, new: &Node) -> Option<()> {
        let words = |text: &'_ str| text.split_inclusive(char::is_whitespace).map(str::to_owned).collect::<Vec<_>>();
        let (before, after) = (words(old.as_str()?), words(new.as_str()?));
        if self.writer.quoting != Quoting::WhereNeeded || before.len() != after.len() {
            return None;
        }
        let mut searched = self.layout.next_token(old.span.start as usize);
        let mut edits = Vec::new();
        for (before, after) in before.iter().zip(&after) {
            let (word, replacement) = (before.trim_end(), after.trim_end());
            if before[word.len()..] != after[replacement.len()..] {
                return None;
            }
            let start = searched + self.layout.text.get(searched..old.span.end as usize)?.find(word)?;
            searched = start + word.len();
            if word != replacement {
                edits.push((start..searched, replacement.to_owned()));
            }
        }
        for (range, text) in edits {
            self.edit(range, text);
        }
        Some(())
    }

    fn replace(&mut self, old: &Node, new: &Node, slot: Slot) {
        let range = old.span.range();
        self.forget_anchors(range.clone());
        let stays_flow = old.style == Style::Flow && old.children().next().is_some() && !old.is_alias;
        let (indicator, tail) = match slot {
            Slot::Flow => return self.edit(range, self.writer.inline(new, Context::Flow)),
            _ if stays_flow || self.writer.quoting == Quoting::Json => {
                return self.edit(range, self.writer.inline(new, Context::Block));
            }
            Slot::Root => return self.edit(range.clone(), self.writer.block(new, self.layout.column(range.start))),
            Slot::Value { key_column, colon } => (colon, self.writer.after_colon(new, key_column)),
            Slot::Item { dash_column, dash } => (dash, self.writer.after_dash(new, dash_column)),
        };
        // A comment after the old value stays on the first line of the new one.
        let line_end = self.layout.line_end(range.end);
        let comment = self.layout.text[range.end..line_end].trim_end();
        let gap = if comment.starts_with('#') { " " } else { "" };
        let (first_line, rest) = tail.split_at(tail.find(self.writer.newline).unwrap_or(tail.len()));
        self.edit(indicator + 1..line_end, format!("{first_line}{gap}{comment}{rest}"));
    }
}
