//! Reading off the text what the tree does not record: columns, dashes, anchors and indentation.

use crate::yaml::write::Writer;
use crate::yaml::{FieldPath, Node, Style};

#[derive(Clone, Copy)]
pub struct Layout<'a> {
    pub text: &'a str,
    /// Where the document starts, which is the start of a line even after a byte order mark.
    pub start: usize,
}

impl<'a> Layout<'a> {
    pub fn line_start(&self, offset: usize) -> usize {
        self.text[self.start..offset].rfind('\n').map_or(self.start, |at| self.start + at + 1)
    }

    /// Before the line end.
    pub fn line_end(&self, offset: usize) -> usize {
        self.text[offset..].find(['\r', '\n']).map_or(self.text.len(), |at| offset + at)
    }

    /// The end of the line before the one that holds `offset`.
    pub fn previous_line_end(&self, offset: usize) -> usize {
        let before = &self.text[..self.line_start(offset)];
        before.strip_suffix("\r\n").or(before.strip_suffix('\n')).unwrap_or(before).len()
    }

    pub fn column(&self, offset: usize) -> usize {
        self.text[self.line_start(offset)..offset].chars().count()
    }

    pub fn skip_whitespace(&self, offset: usize) -> usize {
        self.text.len() - self.text[offset..].trim_start_matches([' ', '\t', '\r', '\n']).len()
    }

    /// The next character that is no whitespace, comment, anchor or tag.
    pub fn next_token(&self, mut offset: usize) -> usize {
        loop {
            offset = self.skip_whitespace(offset);
            let rest = &self.text[offset..];
            offset += match rest.bytes().next() {
                Some(b'#') => self.line_end(offset) - offset,
                Some(b'&' | b'!') => rest.find(char::is_whitespace).unwrap_or(rest.len()),
                _ => return offset,
            };
        }
    }

    /// The end of the commented-out lines after `line_end` that would belong to the piece at `column` if they were live.
    ///
    /// With `takes_items`, the piece is a key whose list may have its dashes in that very column.
    pub fn commented_end(&self, line_end: usize, column: usize, takes_items: bool) -> usize {
        let (mut end, mut at) = (line_end, line_end);
        for line in self.text[line_end..].split_inclusive('\n') {
            let start = at;
            at += line.len();
            let content = line.trim_start_matches(' ');
            if content.trim().is_empty() {
                continue;
            }
            let Some(comment) = content.strip_prefix('#') else { break };
            let live = comment.trim_start_matches(' ');
            let live_column = line.len() - content.len() + (comment.len() - live.len()).saturating_sub(1);
            let (is_item, is_key) =
                (live.starts_with("- "), live.split_whitespace().next().is_some_and(|word| word.ends_with(':')));
            if live_column > column || live_column == column && is_item && takes_items {
                end = self.line_end(start);
            } else if live_column < column || is_item || is_key {
                break;
            }
        }
        end
    }

    /// If a comment ends the line after `offset` in a flow collection, whether a comma stands before it.
    pub fn comma_before_comment(&self, offset: usize) -> Option<bool> {
        let rest = self.text[offset..self.line_end(offset)].trim_start();
        let after_comma = rest.strip_prefix(',');
        after_comma.unwrap_or(rest).trim_start().starts_with('#').then_some(after_comma.is_some())
    }

    pub fn anchor(&self, node: &Node) -> Option<&'a str> {
        // In `&a key: value` the anchor is the key's, though the map starts there too.
        if node.entries().first().is_some_and(|entry| entry.key.span.start == node.span.start) {
            return None;
        }
        let mut properties =
            self.text[node.span.range()].split_whitespace().take_while(|word| word.starts_with(['&', '!']));
        properties.find_map(|word| word.strip_prefix('&')).map(anchor_name)
    }

    /// Takes the indentation from the first nested map and list of the document.
    pub fn learn_habits(&self, root: &Node, writer: &mut Writer) {
        let (mut indent, mut list_indent) = (None, None);
        let mut pending = vec![root];
        while let Some(node) = pending.pop().filter(|_| indent.is_none() || list_indent.is_none()) {
            for entry in
                node.entries().iter().filter(|entry| entry.value.style == Style::Block && !entry.value.is_alias)
            {
                let habit = if entry.value.as_map().is_some() { &mut indent } else { &mut list_indent };
                if habit.is_none() && entry.key.span.start < entry.value.span.start {
                    let first = self.next_token(entry.value.span.start as usize);
                    *habit = self.column(first).checked_sub(self.column(entry.key.span.start as usize));
                }
                pending.push(&entry.value);
            }
        }
        writer.indent = indent.filter(|&indent| indent > 0).unwrap_or(writer.indent);
        writer.list_indent = list_indent.unwrap_or(writer.indent);
    }
}

/// The name at the start of `text`, which follows a `&` or a `*`.
pub fn anchor_name(text: &str) -> &str {
    &text[..text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-').unwrap_or(text.len())]
}

pub fn path_to(root: &Node, target: &Node) -> Option<FieldPath> {
    let mut path = FieldPath::ROOT;
    let mut node = root;
    while node.span != target.span {
        let holds = |child: &Node| child.span.start <= target.span.start && target.span.end <= child.span.end;
        let (step, child) = match node.as_list() {
            Some(items) => {
                let index = items.partition_point(|item| item.span.end < target.span.end);
                (index.into(), items.get(index)?)
            }
            None => node.children().find(|(_, child)| holds(child))?,
        };
        path.push(step);
        node = child;
    }
    Some(path)
}
