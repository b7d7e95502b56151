//! A file's decoded text, and the way back to its bytes.

use std::ops::Range;
use std::sync::OnceLock;

use super::{FileId, ReadError};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Encoding {
    #[default]
    Utf8,
    Utf8WithBom,
    Utf16Le,
    Utf16Be,
}

/// A line and a column in characters, both counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

/// The text has no byte order mark and keeps its own line ends.
#[derive(Debug)]
pub struct SourceText {
    pub id: FileId,
    pub text: String,
    encoding: Encoding,
    line_starts: OnceLock<Vec<u32>>,
    secret_ranges: OnceLock<Vec<Range<usize>>>,
}

impl SourceText {
    pub fn new(id: FileId, text: String) -> Self {
        Self { id, text, encoding: Encoding::Utf8, line_starts: OnceLock::new(), secret_ranges: OnceLock::new() }
    }

    /// Reads UTF-8, or UTF-16 with a byte order mark, as kubectl does.
    pub fn decode(id: FileId, bytes: Vec<u8>) -> Result<Self, ReadError> {
        let (encoding, text) = match bytes.as_slice() {
            [0xEF, 0xBB, 0xBF, rest @ ..] => (Encoding::Utf8WithBom, decode_utf8(rest.to_vec())?),
            [0xFF, 0xFE, rest @ ..] => (Encoding::Utf16Le, decode_utf16(rest, u16::from_le_bytes)?),
            [0xFE, 0xFF, rest @ ..] => (Encoding::Utf16Be, decode_utf16(rest, u16::from_be_bytes)?),
            _ => (Encoding::Utf8, decode_utf8(bytes)?),
        };
        Ok(Self { encoding, ..Self::new(id, text) })
    }

    /// The same file, in the same encoding, with other text.
    pub fn with_text(&self, text: String) -> Self {
        Self { encoding: self.encoding, ..Self::new(self.id, text) }
    }

    /// The bytes to store: the inverse of [`SourceText::decode`].
    pub fn encode(&self) -> Vec<u8> {
        let units = || std::iter::once(0xFEFF).chain(self.text.encode_utf16());
        match self.encoding {
            Encoding::Utf8 => self.text.as_bytes().to_vec(),
            Encoding::Utf8WithBom => ["\u{feff}", &self.text].concat().into_bytes(),
            Encoding::Utf16Le => units().flat_map(u16::to_le_bytes).collect(),
            Encoding::Utf16Be => units().flat_map(u16::to_be_bytes).collect(),
        }
    }

    pub fn position(&self, offset: usize) -> Position {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.line_starts().partition_point(|&start| start as usize <= offset);
        let start = self.line_starts()[line - 1] as usize;
        Position { line, column: self.text[start..offset].chars().count() + 1 }
    }

    /// The bytes of a line (counted from 1), without its line end.
    pub fn line_range(&self, line: usize) -> Option<Range<usize>> {
        let start = *self.line_starts().get(line.checked_sub(1)?)? as usize;
        let end = self.line_starts().get(line).map_or(self.text.len(), |&next| next as usize);
        Some(start..start + self.text[start..end].trim_end_matches(['\n', '\r']).len())
    }

    /// What `find` gives for this text, worked out once.
    pub fn secret_ranges(&self, find: fn(&str) -> Vec<Range<usize>>) -> &[Range<usize>] {
        self.secret_ranges.get_or_init(|| find(&self.text))
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let breaks = memchr::memchr_iter(b'\n', self.text.as_bytes());
            std::iter::once(0).chain(breaks.map(|at| at as u32 + 1)).collect()
        })
    }
}

impl PartialEq for SourceText {
    fn eq(&self, other: &Self) -> bool {
        (self.id, self.encoding, &self.text) == (other.id, other.encoding, &other.text)
    }
}

fn decode_utf8(bytes: Vec<u8>) -> Result<String, ReadError> {
    String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        ReadError::NotText { line: memchr::memchr_iter(b'\n', valid).count() + 1 }
    })
}

fn decode_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, ReadError> {
    let (pairs, odd_byte) = bytes.as_chunks();
    let mut text = String::with_capacity(pairs.len());
    let broken_after = |text: &str| ReadError::NotText { line: text.matches('\n').count() + 1 };
    for character in char::decode_utf16(pairs.iter().copied().map(unit)) {
        text.push(character.map_err(|_| broken_after(&text))?);
    }
    if odd_byte.is_empty() { Ok(text) } else { Err(broken_after(&text)) }
}

/// Replaces a byte range of a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextEdit {
    pub range: Range<usize>,
    pub text: String,
}

/// The edits must be in order and must not overlap.
pub fn apply_edits(text: &str, edits: &[TextEdit]) -> String {
    let mut result = String::with_capacity(text.len());
    let mut copied = 0;
    for edit in edits {
        result.push_str(&text[copied..edit.range.start]);
        result.push_str(&edit.text);
        copied = edit.range.end;
    }
    result + &text[copied..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_comes_back_as_it_was() {
        for bytes in [&b"a\r\n"[..], b"\xEF\xBB\xBFa\r\n", b"\xFF\xFEa\0\r\0\n\0", b"\xFE\xFF\0a\0\r\0\n"] {
            let source = SourceText::decode(FileId::STDIN, bytes.to_vec()).unwrap();
            assert_eq!((source.text.as_str(), source.encode().as_slice()), ("a\r\n", bytes));
        }
    }

    #[test]
    fn a_bad_byte_names_its_line() {
        let error = SourceText::decode(FileId::STDIN, b"a\nb: caf\xE9\n".to_vec()).unwrap_err();
        assert_eq!(error, ReadError::NotText { line: 2 });
    }

    #[test]
    fn columns_count_characters() {
        let source = SourceText::new(FileId::STDIN, "a\r\né: x".into());
        assert_eq!(source.position(7), Position { line: 2, column: 4 });
        assert_eq!(source.line_range(1), Some(0..1));
    }
}
