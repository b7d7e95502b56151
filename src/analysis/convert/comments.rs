//! Puts back the comments of fields that a conversion moved or removed.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::Moved;
use crate::manifest::read_objects;
use crate::source::{TextEdit, apply_edits};
use crate::yaml::{Node, ParsedFile, parse_str};

struct Comment<'a> {
    range: Range<usize>,
    text: &'a str,
    /// Whether it ends a line that holds a value, and so is about that value.
    follows_value: bool,
}

type Places = BTreeMap<usize, Range<usize>>;

/// `None` when every comment of `new_text` is where it belongs, or they cannot be put there safely.
pub(super) fn restore(old: &ParsedFile, moves: &[Moved], new_text: &str) -> Option<String> {
    if moves.is_empty() || !old.source.text.contains('#') {
        return None;
    }
    let new = parse_str(new_text, old.dialect);
    let (old_comments, new_comments) = (comments(old), comments(&new));
    let [old_keys, new_keys] = [&old_comments, &new_comments]
        .map(|comments| comments.iter().map(|comment| (comment.text, comment.follows_value)).collect::<Vec<_>>());
    let places = new_places(old, moves, &new);
    let mut edits = Vec::new();
    for operation in capture_diff_slices(Algorithm::Myers, &old_keys, &new_keys) {
        if operation.tag() != DiffTag::Equal {
            edits.extend(new_comments[operation.new_range()].iter().map(|stray| removal(stray, new_text)));
            for missing in &old_comments[operation.old_range()] {
                edits.push(insertion(missing, &old.source.text, &places, new_text)?);
            }
        }
    }
    edits.first()?;
    edits.sort_by_key(|edit| (edit.range.start, edit.range.end));
    let restored = apply_edits(new_text, &edits);
    let roots = |file: &ParsedFile| file.documents.iter().map(|it| it.root.clone()).collect::<Vec<_>>();
    (roots(&parse_str(&restored, old.dialect)) == roots(&new)).then_some(restored)
}

fn removal(comment: &Comment<'_>, text: &str) -> TextEdit {
    let (start, end) = (text[..comment.range.start].trim_end_matches([' ', '\t']).len(), comment.range.end);
    let has_own_line = start == line_start(text, start);
    let line_break = text[end..].find('\n').filter(|_| has_own_line).map_or(0, |offset| offset + 1);
    TextEdit { range: start..end + line_break, text: String::new() }
}

/// After the value that it followed, or else above the next value.
fn insertion(comment: &Comment<'_>, old_text: &str, places: &Places, new_text: &str) -> Option<TextEdit> {
    let at = |offset: usize, text: String| Some(TextEdit { range: offset..offset, text });
    let Range { start, end } = comment.range;
    if let Some((_, value)) = places.range(line_start(old_text, start)..start).next_back() {
        return at(line_end(new_text, value.start), format!(" {}", comment.text));
    }
    let (_, value) = places.range(end..).next().or(places.last_key_value())?;
    let line = &new_text[line_start(new_text, value.start)..];
    let indent = &line[..line.len() - line.trim_start_matches(' ').len()];
    let newline = if new_text.contains("\r\n") { "\r\n" } else { "\n" };
    at(new_text.len() - line.len(), format!("{indent}{}{newline}", comment.text))
}

/// Where each scalar of a moved object now is, by where it started.
fn new_places(old: &ParsedFile, moves: &[Moved], new: &ParsedFile) -> Places {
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

fn comments(file: &ParsedFile) -> Vec<Comment<'_>> {
    // By its start, each scalar's end and whether it is a value rather than a key.
    let mut scalars = BTreeMap::new();
    let mut note = |_: &_, node: &Node| {
        let keys = node.entries().iter().map(|entry| (entry.key.span, false));
        let spans = keys.chain(node.as_scalar().map(|_| (node.span, true)));
        scalars.extend(spans.map(|(span, is_value)| (span.start as usize, (span.end as usize, is_value))));
    };
    file.documents.iter().for_each(|document| document.root.walk(&mut note));
    let text = file.source.text.as_str();
    let mut found: Vec<Comment<'_>> = Vec::new();
    for (offset, _) in text.match_indices('#') {
        let (end, is_value) = scalars.range(..=offset).next_back().map_or((0, false), |(_, &scalar)| scalar);
        if end <= offset && found.last().is_none_or(|comment| comment.range.end <= offset) {
            let range = offset..line_end(text, offset);
            let follows_value = is_value && end > line_start(text, offset);
            found.push(Comment { text: &text[range.clone()], range, follows_value });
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
