//! A line as a row of equal cells, as in a terminal, so that a column is found without laying out the line.

use unicode_width::UnicodeWidthChar;

const TAB_CELLS: usize = 4;
/// Plain ASCII is passed over this many bytes at a time, which keeps a line of a megabyte quick.
const STRIDE: usize = 512;

pub fn width(character: char) -> usize {
    match character {
        '\t' => TAB_CELLS,
        _ if is_invisible(character) => 1,
        _ => character.width().unwrap_or(1),
    }
}

/// Characters that would hide in a manifest or reorder it. They get a cell and a sign.
pub fn is_invisible(character: char) -> bool {
    (character.is_control() && character != '\t')
        || matches!(character, '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
}

/// The column at which the character at `offset` starts.
pub fn column_of(line: &str, offset: usize) -> usize {
    walk(&line[..line.floor_char_boundary(offset)], usize::MAX).1
}

/// The offset of the character that covers a column, or else the end of the line.
pub fn offset_at(line: &str, column: usize) -> usize {
    walk(line, column).0
}

/// The offset and column after the last character that ends at or before the column `limit`.
fn walk(line: &str, limit: usize) -> (usize, usize) {
    let (mut offset, mut column) = (0, 0);
    while offset < line.len() {
        let piece = &line[offset..line.ceil_char_boundary(offset + STRIDE)];
        if piece.is_ascii() && !piece.contains('\t') && piece.len() <= limit - column {
            (offset, column) = (offset + piece.len(), column + piece.len());
            continue;
        }
        for character in piece.chars() {
            if width(character) > limit - column {
                return (offset, column);
            }
            (offset, column) = (offset + character.len_utf8(), column + width(character));
        }
    }
    (offset, column)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_characters_take_two_cells_and_accents_none() {
        let line = "a界e\u{301}\tz";
        assert_eq!([1, 4, 7, 8].map(|offset| column_of(line, offset)), [1, 3, 4, 8]);
        assert_eq!([1, 2, 3, 4, 8, 99].map(|column| offset_at(line, column)), [1, 1, 4, 7, 8, 9]);
    }

    #[test]
    fn a_long_line_counts_the_same() {
        let line = ["x".repeat(STRIDE * 2 - 1), "é".into(), "y".repeat(STRIDE * 2)].concat();
        assert_eq!(column_of(&line, line.len()), STRIDE * 4);
        assert_eq!(offset_at(&line, STRIDE * 3), STRIDE * 3 + 1);
    }
}
