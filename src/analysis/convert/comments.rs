//! Puts back the comments of fields that a conversion moved or removed.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::Moved;
use crate::manifest::read_objects;
use crate::source::{TextEdit, apply_edits};
use crate::yaml::{Node, ParsedFile, parse_str};

/// `None` when no comment is missing from `new_text`, or they cannot be put back safely.
pub(super) fn restore(old: &ParsedFile, moves: &[Moved], new_text: &str) -> Option<String> {
    let old_text = old.source.text.as_str();
    old_text.contains('#').then_some(())?;
    let new = parse_str(new_text, old.dialect);
    let (old_comments, new_comments) = (comments(old), comments(&new));
    let texts = |text: &'_ str, ranges: &[Range<usize>]| -> Vec<String> {
        ranges.iter().map(|range| text[range.clone()].to_owned()).collect()
    };
    let operations =
        capture_diff_slices(Algorithm::Myers, &texts(old_text, &old_comments), &texts(new_text, &new_comments));
    let missing =
        operations.iter().filter(|it| it.tag() != DiffTag::Equal).flat_map(|it| &old_comments[it.old_range()]);

    let places = new_places(old, moves, &new);
    let newline = if new_text.contains("\r\n") { "\r\n" } else { "\n" };
    let mut edits = Vec::new();
    for range in missing {
        let comment = &old_text[range.clone()];
        let mut on_its_line = places.range(line_start(old_text, range.start)..range.start);
        let (offset, text) = match on_its_line.next_back() {
            Some((_, value)) => (line_end(new_text, value.start), format!(" {comment}")),
            None => {
                let (_, value) = places.range(range.end..).next().or(places.last_key_value())?;
                let line = &new_text[line_start(new_text, value.start)..];
                let indent = &line[..line.len() - line.trim_start_matches(' ').len()];
                (new_text.len() - line.len(), format!("{indent}{comment}{newline}"))
            }
        };
        edits.push(TextEdit { range: offset..offset, text });
    }
    edits.first()?;
    edits.sort_by_key(|edit| edit.range.start);
    let restored = apply_edits(new_text, &edits);
    let roots = |file: &ParsedFile| file.documents.iter().map(|it| it.root.clone()).collect::<Vec<_>>();
    (roots(&parse_str(&restored, old.dialect)) == roots(&new)).then_some(restored)
}

/// Where each scalar of a moved object now is, by where it started.
fn new_places(old: &ParsedFile, moves: &[Moved], new: &ParsedFile) -> BTreeMap<usize, Range<usize>> {
    let moves: FxHashMap<_, _> = moves.iter().map(|moved| (moved.from.span, &moved.to)).collect();
    let mut places = BTreeMap::new();
    for (before, after) in read_objects(old).objects.iter().zip(read_objects(new).objects) {
        let Some(converted) = moves.get(&before.span()) else { continue };
        converted.walk(&mut |path, value| {
            if let Some(now) = after.root().at(path).filter(|_| value.as_scalar().is_some() && !value.span.is_none()) {
                places.entry(value.span.start as usize).or_insert(now.span.range());
            }
        });
    }
    places
}

fn comments(file: &ParsedFile) -> Vec<Range<usize>> {
    let mut scalars = BTreeMap::new();
    let mut note = |_: &_, node: &Node| {
        let spans = node.entries().iter().map(|entry| entry.key.span).chain(node.as_scalar().map(|_| node.span));
        scalars.extend(spans.map(|span| (span.start as usize, span.end as usize)));
    };
    file.documents.iter().for_each(|document| document.root.walk(&mut note));
    let text = file.source.text.as_str();
    let mut found: Vec<Range<usize>> = Vec::new();
    for (offset, _) in text.match_indices('#') {
        let is_in_scalar = scalars.range(..=offset).next_back().is_some_and(|(_, &end)| offset < end);
        if !is_in_scalar && found.last().is_none_or(|comment| comment.end <= offset) {
            found.push(offset..line_end(text, offset));
        }
    }
    found
}

fn line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind('\n').map_or(0, |newline| newline + 1)
}

fn line_end(text: &str, offset: usize) -> usize {
    text[offset..].find(['\r', '\n']).map_or(text.len(), |length| offset + length)
}
