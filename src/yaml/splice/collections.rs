//! Adding and removing the entries of maps and the items of lists.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::values::{Slot, Splicer};
use crate::yaml::builder::MERGE_KEY;
use crate::yaml::diff::align;
use crate::yaml::write::Context;
use crate::yaml::{Dialect, Entry, Map, Node, Style};

/// One entry or item, from its key or dash to the end of its value.
enum Piece {
    Keep(Range<usize>),
    Drop(Range<usize>),
    Add(String),
}

impl Piece {
    fn range(&self) -> Option<&Range<usize>> {
        match self {
            Self::Keep(range) | Self::Drop(range) => Some(range),
            Self::Add(_) => None,
        }
    }
}

/// The values that a map's `<<` provides, by key.
type Inherited = FxHashMap<smol_str::SmolStr, Node>;

/// These return false, having changed nothing, when the collection must be replaced as a whole.
impl Splicer<'_> {
    pub fn update_map(&mut self, old: &Node, new: &Node) -> bool {
        let (Some(first), Some(wanted)) = (old.entries().first(), new.as_map()) else { return old == new };
        let is_flow = old.style == Style::Flow;
        let lacks_braces = first.key.span.start == old.span.start;
        let has_bare_key = old.entries().iter().any(|entry| entry.value.span.start == entry.value.span.end);
        if is_flow && (lacks_braces || has_bare_key) {
            return old == new && !self.layout.text[old.span.range()].contains(['&', '*']);
        }
        let merge = old.entries().iter().position(|entry| self.is_merge(entry));
        let inherited = merge.and_then(|position| self.inherited(old.entries(), position, wanted));
        if inherited.is_none() && !old.entries().iter().any(|entry| wanted.get(&entry.key.text).is_some()) {
            return false;
        }

        let column = self.layout.column(first.key.span.start as usize);
        let mut additions = self.additions(old, wanted, inherited.as_ref(), column);
        let mut pieces = Vec::new();
        for (index, entry) in old.entries().iter().enumerate() {
            let range = entry.key.span.start as usize..entry.value.span.end as usize;
            let colon = self.layout.next_token(entry.key.span.end as usize);
            let slot = if is_flow { Slot::Flow } else { Slot::Value { key_column: column, colon } };
            let kept = match (merge == Some(index), &inherited) {
                (true, Some(_)) => self.resolve_merge(&entry.value),
                (true, None) => None,
                (false, _) => wanted.get_near(&entry.key.text, index).cloned(),
            };
            pieces.push(self.carry(&entry.value, kept.as_ref(), slot, range));
            pieces.extend(additions.remove(&index).unwrap_or_default());
        }
        self.restructure(old, &pieces, column);
        true
    }

    fn is_merge(&self, entry: &Entry) -> bool {
        &self.layout.text[entry.key.span.range()] == MERGE_KEY
    }

    fn resolve_merge(&self, value: &Node) -> Option<Node> {
        match value.as_list().filter(|_| !value.is_alias) {
            Some(sources) => {
                sources.iter().map(|source| self.resolve(source)).collect::<Option<Vec<_>>>().map(Node::list)
            }
            None => self.resolve(value),
        }
    }

    /// `None` when the `<<` at `position` has to go, because it provides what is not wanted and cannot be overridden.
    fn inherited(&self, entries: &[Entry], position: usize, wanted: &Map) -> Option<Inherited> {
        let sources = self.resolve_merge(&entries[position].value)?;
        let sources = sources.as_list().unwrap_or(std::slice::from_ref(&sources));
        if sources.iter().any(|source| source.as_map().is_none()) {
            return None;
        }
        let provided = sources.iter().rev().flat_map(Node::entries);
        let inherited: Inherited = provided.map(|entry| (entry.key.text.clone(), entry.value.clone())).collect();
        let is_overridden = |entry: &Entry| {
            self.dialect == Dialect::Kubectl
                && inherited.get(&entry.key.text).is_some_and(|value| wanted.get(&entry.key.text) != Some(value))
        };
        let fits =
            inherited.keys().all(|key| wanted.get(key).is_some()) && !entries[..position].iter().any(is_overridden);
        fits.then_some(inherited)
    }

    /// The new entries, by the position of the written entry that each follows.
    fn additions(
        &self,
        old: &Node,
        wanted: &Map,
        inherited: Option<&Inherited>,
        column: usize,
    ) -> FxHashMap<usize, Vec<Piece>> {
        let written = old.entries().iter().enumerate().filter(|(_, entry)| !self.is_merge(entry));
        let positions: FxHashMap<&str, usize> =
            written.map(|(index, entry)| (entry.key.text.as_str(), index)).collect();
        let mut additions: FxHashMap<usize, Vec<Piece>> = FxHashMap::default();
        let mut after = old.entries().len() - 1;
        for Entry { key, value } in &wanted.entries {
            match positions.get(key.text.as_str()) {
                // An override must come after the `<<`, so there all additions go last.
                Some(&position) if inherited.is_none() => after = position,
                Some(_) => {}
                None if inherited.is_some_and(|inherited| inherited.get(&key.text) == Some(value)) => {}
                None => additions.entry(after).or_default().push(Piece::Add(match old.style {
                    Style::Flow => self.writer.flow_entry(key, value),
                    _ => self.writer.block_entry(key, value, column),
                })),
            }
        }
        additions
    }

    pub fn update_list(&mut self, old: &Node, new: &Node) -> bool {
        let pairs = align(old.items(), new.items());
        if !pairs.iter().any(|(from, to)| from.is_some() && to.is_some()) {
            return pairs.is_empty();
        }
        let is_flow = old.style == Style::Flow;
        let mut dash = self.layout.next_token(old.span.start as usize);
        let column = self.layout.column(dash);
        let mut pieces = Vec::new();
        for (from, to) in pairs {
            let wanted = to.map(|index| &new.items()[index]);
            match (from.map(|index| &old.items()[index]), wanted) {
                (Some(item), _) if is_flow => pieces.push(self.carry(item, wanted, Slot::Flow, item.span.range())),
                (Some(item), _) => {
                    let end = item.span.end as usize;
                    pieces.push(self.carry(item, wanted, Slot::Item { dash_column: column, dash }, dash..end));
                    dash = self.layout.next_token(end);
                }
                (None, Some(item)) if is_flow => pieces.push(Piece::Add(self.writer.inline(item, Context::Flow))),
                (None, Some(item)) => pieces.push(Piece::Add(self.writer.block_item(item, column))),
                (None, None) => {}
            }
        }
        self.restructure(old, &pieces, column);
        true
    }

    fn carry(&mut self, written: &Node, wanted: Option<&Node>, slot: Slot, range: Range<usize>) -> Piece {
        let Some(wanted) = wanted else {
            self.forget_anchors(range.clone());
            return Piece::Drop(range);
        };
        self.update(written, wanted, slot);
        Piece::Keep(range)
    }

    /// Pieces before the first kept one take the separator that follows them; all others the one before.
    fn restructure(&mut self, old: &Node, pieces: &[Piece], column: usize) {
        let Some(first_kept) = pieces.iter().position(|piece| matches!(piece, Piece::Keep(_))) else { return };
        let Some(kept) = pieces[first_kept].range() else { return };
        let layout = self.layout;
        let is_flow = old.style == Style::Flow;
        let separator = match is_flow {
            false => self.writer.line_break(column),
            true if layout.line_start(kept.start) <= old.span.start as usize => ", ".to_owned(),
            true => format!(",{}{}", self.writer.newline, self.indentation(kept.start)),
        };
        let end_of = |range: &Range<usize>| if is_flow { range.end } else { layout.line_end(range.end) };
        let mut previous_end = 0;
        // Whether the comment after the last written piece of a flow collection has a comma before it.
        let mut comment: Option<bool> = None;
        for (index, piece) in pieces.iter().enumerate() {
            match (piece, index < first_kept) {
                (Piece::Keep(_), _) => {}
                (Piece::Add(text), true) => self.edit(kept.start..kept.start, format!("{text}{separator}")),
                (Piece::Add(text), false) if !is_flow => {
                    let end = layout.commented_end(previous_end, column, old.as_map().is_some());
                    self.edit(end..end, format!("{separator}{text}"));
                }
                (Piece::Add(text), false) => {
                    let Some(has_comma) = comment.filter(|_| separator.contains('\n')) else {
                        self.edit(previous_end..previous_end, format!("{separator}{text}"));
                        continue;
                    };
                    let (end, line) = (layout.line_end(previous_end), format!("{}{text}", &separator[1..]));
                    if !has_comma {
                        let comma = if pieces[index - 1].range().is_some() { previous_end } else { end };
                        self.edit(comma..comma, ",".to_owned());
                    }
                    self.edit(end..end, if has_comma { line + "," } else { line });
                }
                (Piece::Drop(range), false) if is_flow && self.has_commented_line(pieces, index, range) => {
                    self.edit(layout.previous_line_end(range.start)..layout.line_end(range.end), String::new());
                }
                (Piece::Drop(range), true) => {
                    let next = pieces[index + 1..].iter().find_map(Piece::range).map_or(range.end, |next| next.start);
                    let end = if is_flow { next } else { layout.skip_whitespace(end_of(range)) };
                    self.edit(range.start..end, String::new());
                }
                (Piece::Drop(range), false) => {
                    let start = if is_flow { previous_end } else { layout.previous_line_end(range.start) };
                    self.edit(start..end_of(range), String::new());
                }
            }
            previous_end = piece.range().map_or(previous_end, end_of);
            comment = match piece {
                Piece::Keep(range) if is_flow => layout.comma_before_comment(range.end),
                Piece::Add(_) => comment,
                _ => None,
            };
        }
    }

    /// Whether a piece of a flow collection can go with its whole line, which keeps the comments around it in place.
    fn has_commented_line(&self, pieces: &[Piece], index: usize, range: &Range<usize>) -> bool {
        let (layout, Piece::Keep(previous)) = (self.layout, &pieces[index - 1]) else { return false };
        let rest = layout.text[range.end..layout.line_end(range.end)].trim();
        let has_comment = layout.comma_before_comment(range.end).is_some();
        layout.text[layout.line_start(range.start)..range.start].trim().is_empty()
            && (has_comment || matches!(rest, "" | ",") && layout.text[previous.end..range.start].contains('#'))
            && pieces.get(index + 1).is_none_or(|next| matches!(next, Piece::Keep(_)))
    }

    fn indentation(&self, offset: usize) -> &str {
        let line = &self.layout.text[self.layout.line_start(offset)..offset];
        &line[..line.len() - line.trim_start().len()]
    }
}
