//! What a word is, and which words differ between two lines.

use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};

/// Longer lines are marked as changed without saying where.
const LONGEST_COMPARED_LINE: usize = 1000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Space,
    Word,
    Sign,
}

impl Class {
    pub fn of(character: char) -> Self {
        match character {
            _ if character.is_whitespace() => Self::Space,
            _ if character.is_ascii_punctuation() && character != '_' => Self::Sign,
            _ => Self::Word,
        }
    }
}

/// The bytes of each line that the other lacks.
pub fn changed_words(lines: [&str; 2]) -> [Vec<Range<usize>>; 2] {
    let mut changed: [Vec<Range<usize>>; 2] = Default::default();
    if lines.iter().any(|line| line.len() > LONGEST_COMPARED_LINE) {
        return changed;
    }
    let words = lines.map(split);
    let mut offsets = [0, 0];
    for operation in capture_diff_slices(Algorithm::Myers, &words[0], &words[1]) {
        for (side, indices) in [operation.old_range(), operation.new_range()].into_iter().enumerate() {
            let start = offsets[side];
            offsets[side] += words[side][indices].iter().map(|word| word.len()).sum::<usize>();
            if operation.tag() == DiffTag::Equal || start == offsets[side] {
                continue;
            }
            // A lone dot or slash that both lines happen to share would only break up the mark.
            match changed[side].last_mut() {
                Some(last) if start - last.end <= 1 => last.end = offsets[side],
                _ => changed[side].push(start..offsets[side]),
            }
        }
    }
    changed
}

/// Words and runs of space, with each sign by itself.
fn split(mut line: &str) -> Vec<&str> {
    let mut words = Vec::new();
    while let Some(first) = line.chars().next() {
        let length = match Class::of(first) {
            Class::Sign => first.len_utf8(),
            Class::Word => word_length(line),
            Class::Space => line.len() - line.trim_start().len(),
        };
        let (word, rest) = line.split_at(length);
        words.push(word);
        line = rest;
    }
    words
}

/// A version such as `v1.4.0` is one word.
fn word_length(line: &str) -> usize {
    let is_decimal_point =
        |at: usize| matches!(line.as_bytes()[at.saturating_sub(1)..], [b'0'..=b'9', b'.', b'0'..=b'9', ..]);
    let end = line.char_indices().find(|&(at, next)| Class::of(next) != Class::Word && !is_decimal_point(at));
    end.map_or(line.len(), |(at, _)| at)
}

/// The spaces and tabs that a line starts with.
pub fn indentation(line: &str) -> &str {
    &line[..line.bytes().take_while(|byte| matches!(byte, b' ' | b'\t')).count()]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn changed(lines: [&str; 2]) -> [Vec<&str>; 2] {
        let ranges = changed_words(lines);
        [0, 1].map(|side| ranges[side].iter().map(|range| &lines[side][range.clone()]).collect())
    }

    #[test]
    fn only_what_differs_is_marked() {
        assert_eq!(changed(["name: web", "name: dev-web"]), [vec![], vec!["dev-"]]);
        assert_eq!(changed(["image: a/gs:1.2", "image: a/gs:1.4"]), [vec!["1.2"], vec!["1.4"]]);
    }
}
