//! A forgiving reader that gives each key and value of one document its field path, going by indentation.
//!
//! The real parser refuses a whole document for one unfinished line, which is just when help is wanted.

use std::ops::Range;

use crate::yaml::{FieldPath, Step};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// A key with its colon. The path ends in it.
    Key,
    /// What follows a colon on its line, perhaps nothing yet.
    Value,
    /// A word on its own: a list's item, or a key that has no colon yet. The path is that of what holds it.
    Bare,
    /// A further line of a long scalar.
    Prose,
}

/// A blank line counts only when `cursor` is on it, as an empty [`Slot::Bare`] word.
pub fn read(text: &str, document: Range<usize>, cursor: usize, emit: &mut dyn FnMut(&FieldPath, Slot, Range<usize>)) {
    let mut reader =
        Reader { text, emit, path: FieldPath::ROOT, columns: Vec::new(), brackets: Vec::new(), value_column: None };
    let mut start = document.start;
    for line in text[document].split_inclusive('\n') {
        let end = start + line.trim_end_matches(['\r', '\n']).len();
        let content = reader.skip_spaces(start..end);
        if content < end {
            reader.line(start, content..end);
        } else if (start..=end).contains(&cursor) {
            reader.line(start, cursor..cursor);
        }
        start += line.len();
    }
    if start == cursor && text[..start].ends_with('\n') || text.is_empty() {
        reader.line(start, cursor..cursor);
    }
}

struct Reader<'a> {
    text: &'a str,
    emit: &'a mut dyn FnMut(&FieldPath, Slot, Range<usize>),
    path: FieldPath,
    /// The column of each block step of `path`.
    columns: Vec<usize>,
    /// For each open `{` or `[`, the length that `path` had there.
    brackets: Vec<usize>,
    /// The column of a key or dash whose value has begun, so that deeper lines continue it.
    value_column: Option<usize>,
}

impl Reader<'_> {
    fn line(&mut self, line_start: usize, mut rest: Range<usize>) {
        let indent = rest.start - line_start;
        let is_deeper = self.value_column.is_none_or(|column| indent > column);
        if !self.brackets.is_empty() && is_deeper {
            return self.flow(rest);
        }
        if self.value_column.is_some() && is_deeper {
            return (self.emit)(&self.path, Slot::Prose, rest);
        }
        if self.text[rest.clone()].starts_with('#') {
            return;
        }
        self.brackets.clear();
        self.value_column = None;
        self.truncate(self.columns.len());

        let mut is_item = false;
        while matches!(self.text[rest.clone()].as_bytes(), [b'-'] | [b'-', b' ', ..]) {
            self.begin_item(rest.start - line_start);
            rest.start = self.skip_spaces(rest.start + 1..rest.end);
            is_item = true;
        }
        let column = rest.start - line_start;
        self.close_from(column + usize::from(is_item && rest.is_empty()));
        let Some((key, after)) = self.key(rest.clone(), &[]) else {
            return self.value(Slot::Bare, rest, is_item);
        };
        self.columns.push(column);
        self.begin_entry(key);
        self.value(Slot::Value, after..rest.end, true);
    }

    fn begin_item(&mut self, column: usize) {
        self.close_from(column + 1);
        // A list may sit at the very column of its key, so only an item there is a sibling.
        if self.columns.last() != Some(&column) || !self.next_item() {
            self.columns.push(column);
            self.path.push(0);
        }
    }

    /// Moves on to the next item, if the path ends in one.
    fn next_item(&mut self) -> bool {
        let Some(&Step::Index(index)) = self.path.steps().last() else { return false };
        self.path.pop();
        self.path.push(index + 1);
        true
    }

    fn begin_entry(&mut self, key: Range<usize>) {
        self.path.push(unquote(&self.text[key.clone()]));
        (self.emit)(&self.path, Slot::Key, key);
    }

    fn close_from(&mut self, column: usize) {
        self.columns.truncate(self.columns.partition_point(|&open| open < column));
        self.truncate(self.columns.len());
    }

    fn truncate(&mut self, length: usize) {
        while self.path.steps().len() > length {
            self.path.pop();
        }
    }

    fn value(&mut self, slot: Slot, mut rest: Range<usize>, may_continue: bool) {
        while self.text[rest.clone()].starts_with(['&', '!']) {
            let tag = self.text[rest.clone()].find(' ').unwrap_or(rest.len());
            rest.start = self.skip_spaces(rest.start + tag..rest.end);
        }
        let word = self.word(rest.clone(), &[]);
        if may_continue && !word.is_empty() {
            self.value_column = self.columns.last().copied();
        }
        if self.text[word.clone()].starts_with(['{', '[']) {
            self.flow(rest)
        } else {
            (self.emit)(&self.path, slot, word)
        }
    }

    fn flow(&mut self, mut rest: Range<usize>) {
        const STOPS: &[u8] = b",{}[]";
        let mut slot = Slot::Bare;
        loop {
            rest.start = self.skip_spaces(rest.clone());
            if let Some((key, after)) = self.key(rest.clone(), STOPS) {
                self.begin_entry(key);
                (rest.start, slot) = (after, Slot::Value);
            }
            let word = self.word(rest.clone(), STOPS);
            rest.start = self.skip_spaces(word.end..rest.end);
            let stop = self.text[rest.clone()].bytes().next();
            if !matches!(stop, Some(b'{' | b'[')) {
                (self.emit)(&self.path, slot, word);
            }
            match (stop, self.brackets.last().copied()) {
                (Some(bracket @ (b'{' | b'[')), _) => {
                    self.brackets.push(self.path.steps().len());
                    if bracket == b'[' {
                        self.path.push(0);
                    }
                }
                (Some(b','), Some(depth)) => {
                    self.truncate(depth + 1);
                    if !self.next_item() {
                        self.truncate(depth);
                    }
                }
                (Some(b'}' | b']'), Some(depth)) => {
                    self.truncate(depth);
                    self.brackets.pop();
                }
                _ => return,
            }
            (rest.start, slot) = (rest.start + 1, Slot::Bare);
        }
    }

    /// The key that `rest` starts with, and where its value starts.
    fn key(&self, rest: Range<usize>, stops: &[u8]) -> Option<(Range<usize>, usize)> {
        let key = self.word(rest.clone(), stops);
        let colon = self.skip_spaces(key.end..rest.end);
        let is_key = !self.text[key.clone()].starts_with(['{', '[']) && self.text[colon..rest.end].starts_with(':');
        is_key.then(|| (key, self.skip_spaces(colon + 1..rest.end)))
    }

    /// The scalar that `rest` starts with: up to its closing quote, a key's colon, a comment or one of `stops`.
    fn word(&self, rest: Range<usize>, stops: &[u8]) -> Range<usize> {
        let text = &self.text[rest.clone()];
        let bytes = text.as_bytes();
        let length = if let Some(&quote @ (b'"' | b'\'')) = bytes.first() {
            let closes = |&at: &usize| bytes[at] == quote && (quote == b'\'' || bytes[at - 1] != b'\\');
            (1..bytes.len()).find(closes).map_or(bytes.len(), |at| at + 1)
        } else {
            let ends = |&at: &usize| match bytes[at] {
                b':' => bytes.get(at + 1).is_none_or(|&next| next == b' '),
                b'#' => at == 0 || bytes[at - 1] == b' ',
                byte => stops.contains(&byte),
            };
            text[..(0..bytes.len()).find(ends).unwrap_or(bytes.len())].trim_end().len()
        };
        rest.start..rest.start + length
    }

    fn skip_spaces(&self, rest: Range<usize>) -> usize {
        rest.end - self.text[rest].trim_start_matches([' ', '\t']).len()
    }
}

pub fn unquote(word: &str) -> &str {
    word.trim_matches(['"', '\''])
}
