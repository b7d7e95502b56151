//! Which style a string gets, and where its lines fold.

use std::fmt::Write;

use super::rfc3339;
use crate::yaml::{Dialect, ScalarKind};

/// Line breaks to Go's printer, which a reader keeps as they are.
const SEPARATORS: [char; 2] = ['\u{2028}', '\u{2029}'];
const FOLD_AFTER_COLUMN: usize = 80;

#[derive(Clone, Copy)]
pub enum Place {
    /// On one line, however long.
    Key,
    Value {
        indent: usize,
    },
}

/// Whether a YAML 1.1 reader would take the unquoted text for anything but a string.
pub fn is_mistakable(text: &str) -> bool {
    ScalarKind::of_plain(text, Dialect::Kubectl) != ScalarKind::String || is_base_60(text) || rfc3339(text).is_some()
}

/// `text` as a scalar on one line.
pub fn quoted_if_needed(text: &str) -> String {
    let mut out = String::new();
    write_text(&mut out, text, Place::Key);
    out
}

fn is_base_60(text: &str) -> bool {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    if !unsigned.starts_with(|c: char| c.is_ascii_digit()) {
        return false;
    }
    let is_number = |part: &str| part.bytes().all(|b| b.is_ascii_digit() || b == b'_');
    let is_sixtieth = |part: &str| matches!(part.as_bytes(), [b'0'..=b'9'] | [b'0'..=b'5', b'0'..=b'9']);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    whole.split_once(':').is_some_and(|(first, rest)| is_number(first) && rest.split(':').all(is_sixtieth))
        && is_number(fraction)
}

/// Tabs and characters beyond the basic plane are escaped, though YAML allows them.
fn needs_escape(c: char) -> bool {
    !matches!(c, '\n' | ' '..='~' | '\u{a0}'..='\u{fffd}') || matches!(c, '\u{feff}' | '\u{2028}' | '\u{2029}')
}

fn looks_like_syntax(text: &str) -> bool {
    let bytes = text.as_bytes();
    matches!(
        bytes,
        [b'-' | b'?'] | [b'-' | b'?', b' ', ..] | [b'-', b'-', b'-', ..] | [b'.', b'.', b'.', ..] | [.., b':' | b' ']
    ) || bytes.first().is_some_and(|first| b" #,[]{}&*!|>'\"%@`".contains(first))
        || bytes.windows(2).any(|pair| matches!(pair, b": " | b" #"))
}

/// Whether Go's printers keep a text in the block style that it was written in. If not, they put it in quotes.
pub fn fits_block(text: &str) -> bool {
    let fits_line = |line: &str| {
        let is_whole = |part: &str| !part.ends_with(' ') && !part.contains(|c| c != '\t' && needs_escape(c));
        line.split(SEPARATORS).all(is_whole) && !line.starts_with(SEPARATORS) && !line.ends_with(SEPARATORS)
    };
    text.split('\n').all(fits_line)
}

pub fn write_text(out: &mut String, text: &str, place: Place) {
    if text.starts_with('\u{feff}') {
        return write_all_escaped(out, text);
    }
    let is_special = text.contains(needs_escape);
    match (text.contains('\n'), place) {
        (true, Place::Value { indent }) if !text.contains('\t') && fits_block(text) => {
            write_literal(out, text, indent);
        }
        (is_multiline, _) if is_multiline || is_special || is_mistakable(text) => write_folded(out, text, "\"", place),
        _ if looks_like_syntax(text) => write_folded(out, text, "'", place),
        _ if !text.contains(' ') => out.push_str(text),
        _ => write_folded(out, text, "", place),
    }
}

/// For text that starts with a byte order mark, as a file from Windows may.
fn write_all_escaped(out: &mut String, text: &str) {
    out.push('"');
    for character in text.chars() {
        write_escape(out, character);
    }
    out.push('"');
}

fn write_literal(out: &mut String, text: &str, indent: usize) {
    out.push('|');
    if text.starts_with([' ', '\n']) {
        out.push('2');
    }
    match text.strip_suffix('\n') {
        None => out.push('-'),
        Some(rest) if rest.is_empty() || rest.ends_with('\n') => out.push('+'),
        Some(_) => {}
    }
    out.push('\n');
    for line in text.split_inclusive(['\n', SEPARATORS[0], SEPARATORS[1]]) {
        let is_empty = line == "\n" || line.starts_with(SEPARATORS);
        out.extend(std::iter::repeat_n(' ', if is_empty { 0 } else { indent }));
        out.push_str(line);
    }
}

fn write_folded(out: &mut String, text: &str, quote: &str, place: Place) {
    out.push_str(quote);
    let mut column = out.rsplit('\n').next().unwrap_or_default().chars().count();
    let mut after_space = true;
    for (at, character) in text.char_indices() {
        let next = text[at + character.len_utf8()..].chars().next();
        // Only double quotes can keep a space at the start of a line.
        let can_fold = character == ' ' && !after_space && next.is_some_and(|next| next != ' ' || quote == "\"");
        match place {
            Place::Value { indent } if can_fold && column > FOLD_AFTER_COLUMN => {
                super::new_line(out, indent);
                out.extend((next == Some(' ')).then_some('\\'));
                column = indent + usize::from(next == Some(' '));
            }
            _ => {
                let start = out.len();
                write_character(out, character, quote);
                column += out[start..].chars().count();
            }
        }
        after_space = character == ' ';
    }
    out.push_str(quote);
}

fn write_character(out: &mut String, character: char, quote: &str) {
    let is_escaped = quote == "\"" && (needs_escape(character) || matches!(character, '\n' | '"' | '\\'));
    if !is_escaped {
        return out.extend(std::iter::repeat_n(character, if (quote, character) == ("'", '\'') { 2 } else { 1 }));
    }
    write_escape(out, character);
}

fn write_escape(out: &mut String, character: char) {
    const NAMED: &str = "\0\x07\x08\t\n\x0b\x0c\r\x1b\"\\\u{85}\u{a0}\u{2028}\u{2029}";
    const NAMES: &str = "0abtnvfre\"\\N_LP";
    let _ = match (NAMED.chars().zip(NAMES.chars()).find(|&(named, _)| named == character), u32::from(character)) {
        (Some((_, name)), _) => write!(out, "\\{name}"),
        (None, code @ ..=0xFF) => write!(out, "\\x{code:02X}"),
        (None, code @ ..=0xFFFF) => write!(out, "\\u{code:04X}"),
        (None, code) => write!(out, "\\U{code:08X}"),
    };
}
