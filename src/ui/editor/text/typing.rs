//! The edits that keys make.

use std::ops::Range;

use super::history::EditKind;
use super::{Buffer, Motion, Selection, indentation};
use crate::source::TextEdit;

const INDENT: &str = "  ";

impl Buffer {
    pub fn type_text(&mut self, text: &str) {
        self.replace(EditKind::Typing, self.selection().range(), text.to_owned());
    }

    /// Replaces the selection, giving the text this file's line ends.
    pub fn paste(&mut self, text: &str) {
        self.paste_over(self.selection().range(), text);
    }

    pub fn paste_over(&mut self, range: Range<usize>, text: &str) {
        let text = text.replace("\r\n", "\n").replace('\n', self.line_end());
        self.replace(EditKind::Other, self.snap(range.start)..self.snap(range.end), text);
    }

    /// Deletes the selection, or else as far as the motion goes. In indentation, a step left is a whole level.
    pub fn delete(&mut self, motion: Motion) {
        let (before, _) = self.line_around(self.cursor());
        let anchor = if !self.selection().is_empty() {
            self.selection().anchor
        } else if motion == Motion::Left && !before.is_empty() && before.bytes().all(|byte| byte == b' ') {
            self.cursor() - (before.len() - 1) % INDENT.len() - 1
        } else {
            self.destination(motion)
        };
        self.replace(EditKind::Deleting, Selection { anchor, cursor: self.cursor() }.range(), String::new());
    }

    /// Starts the next line under this one's key, or a level deeper if this one opens a block.
    pub fn new_line(&mut self) {
        let (before, _) = self.line_around(self.selection().range().start);
        let mut indent = indentation(before).to_owned();
        let content = &before[indent.len()..];
        let entry = content.trim_start_matches("- ");
        let opens_block = !entry.starts_with('#')
            && [":", "{", "[", ": |", ": |-", ": >", ": >-"].iter().any(|opener| entry.trim_end().ends_with(opener));
        if opens_block || entry.contains(": ") {
            indent += &" ".repeat(content.len() - entry.len());
        }
        if opens_block {
            indent += INDENT;
        }
        self.paste(&format!("\n{indent}"));
    }

    /// Indents the selected lines, or with no selection types spaces up to the next level.
    pub fn indent(&mut self) {
        if self.selection().is_empty() {
            return self.type_text(&INDENT[self.column_of(self.cursor()) % INDENT.len()..]);
        }
        self.edit_lines(|line| (!line.is_empty()).then_some((0..0, INDENT)));
    }

    pub fn outdent(&mut self) {
        self.edit_lines(|line| {
            let level = if line.starts_with('\t') { 1 } else { INDENT.len() };
            Some((0..indentation(line).len().min(level), ""))
        });
    }

    /// Comments the selected lines out, or back in if all are comments.
    pub fn toggle_comment(&mut self) {
        let is_blank = |line: &str| indentation(line).len() == line.len();
        let filled = || self.selected_lines().map(|line| self.line(line)).filter(|line| !is_blank(line));
        if filled().all(|line| line[indentation(line).len()..].starts_with('#')) {
            self.edit_lines(|line| {
                let sign = line.find('#')?;
                Some((sign..sign + 1 + usize::from(line[sign..].starts_with("# ")), ""))
            });
        } else {
            let column = filled().map(|line| indentation(line).len()).min().unwrap_or(0);
            self.edit_lines(|line| (!is_blank(line)).then_some((column..column, "# ")));
        }
    }

    fn replace(&mut self, kind: EditKind, range: Range<usize>, text: String) {
        self.edit(kind, vec![TextEdit { range, text }]);
    }

    /// `edit` gives the bytes of a line to replace, and with what.
    fn edit_lines(&mut self, edit: impl Fn(&str) -> Option<(Range<usize>, &'static str)>) {
        let edits = self.selected_lines().filter_map(|line| {
            let ((range, text), start) = (edit(self.line(line))?, self.line_start(line));
            Some(TextEdit { range: start + range.start..start + range.end, text: text.to_owned() })
        });
        self.edit(EditKind::Other, edits.collect());
    }

    /// A selection that ends at the very start of a line leaves that line out.
    pub(super) fn selected_lines(&self) -> Range<usize> {
        let range = self.selection().range();
        self.line_of(range.start)..self.line_of(range.end.saturating_sub(1).max(range.start)) + 1
    }

    pub(super) fn line_end(&self) -> &'static str {
        if self.text()[..self.line_start(1)].ends_with("\r\n") { "\r\n" } else { "\n" }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ui::editor::text::buffer::after;

    #[test]
    fn a_new_line_starts_where_yaml_goes_on() {
        assert_eq!(after("  a: 1‸", Buffer::new_line), "  a: 1\n  ‸");
        assert_eq!(after("spec:‸", Buffer::new_line), "spec:\n  ‸");
        assert_eq!(after("  - name: a‸", Buffer::new_line), "  - name: a\n    ‸");
        assert_eq!(after("- env:‸", Buffer::new_line), "- env:\n    ‸");
        assert_eq!(after("  - item‸", Buffer::new_line), "  - item\n  ‸");
        assert_eq!(after("# note:‸", Buffer::new_line), "# note:\n‸");
    }

    #[test]
    fn new_text_takes_the_line_ends_of_the_file() {
        assert_eq!(after("a\r\nb‸", Buffer::new_line), "a\r\nb\r\n‸");
        assert_eq!(after("a\r\n‸", |buffer| buffer.paste("b\nc\r\n")), "a\r\nb\r\nc\r\n‸");
        assert_eq!(after("a\n‸", |buffer| buffer.paste("b\r\n")), "a\nb\n‸");
    }

    #[test]
    fn backspace_takes_a_line_end_or_a_level_whole() {
        let backspace = |buffer: &mut Buffer| buffer.delete(Motion::Left);
        assert_eq!(after("a\r\n‸b", backspace), "a‸b");
        assert_eq!(after("    ‸a", backspace), "  ‸a");
        assert_eq!(after("   ‸a", backspace), "  ‸a");
    }

    #[test]
    fn tab_moves_the_selected_lines() {
        assert_eq!(after("a⌜a\n\nb\n‸c", Buffer::indent), "  a⌜a\n\n  b\n‸c");
        assert_eq!(after("   a⌜a\n b‸", Buffer::outdent), " a⌜a\nb‸");
        assert_eq!(after("a‸", Buffer::indent), "a ‸");
    }

    #[test]
    fn comments_go_in_one_column_and_come_out_again() {
        let (plain, commented) = ("  a⌜:\n\n    b: 1‸", "  # a⌜:\n\n  #   b: 1‸");
        assert_eq!(after(plain, Buffer::toggle_comment), commented);
        assert_eq!(after(commented, Buffer::toggle_comment), plain);
    }
}
