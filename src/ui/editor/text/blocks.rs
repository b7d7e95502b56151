//! Nesting as indentation shows it, so that it is also known for text that does not parse.

use std::ops::Range;

use super::{Buffer, indentation};

/// A line followed by more blank lines and comments than this is not taken for the start of a block.
const MOST_SKIPPED_LINES: usize = 200;

/// `None` for a blank line or a comment. A list item is deeper than a key in the same column.
pub fn depth(line: &str) -> Option<usize> {
    let indent = indentation(line).len();
    match line.as_bytes()[indent..] {
        [] | [b'#', ..] => None,
        [b'-'] | [b'-', b' ', ..] => Some(2 * indent + 1),
        _ => Some(2 * indent),
    }
}

pub fn starts_block(buffer: &Buffer, line: usize) -> bool {
    is_deeper(buffer, line + 1, line)
}

/// A blank line or a comment is as deep as the next line that is neither. Nothing is nested under one.
pub fn is_deeper(buffer: &Buffer, line: usize, than: usize) -> bool {
    depth(buffer.line(than)).is_some_and(|than| depths_from(buffer, line).next() > Some(than))
}

/// The lines nested under `line`, if there are any.
pub fn body(buffer: &Buffer, line: usize) -> Option<Range<usize>> {
    let own = depth(buffer.line(line))?;
    let filled = (line + 1..buffer.line_count()).filter_map(|below| Some((below, depth(buffer.line(below))?)));
    let (last, _) = filled.take_while(|&(_, depth)| depth > own).last()?;
    Some(line + 1..last + 1)
}

/// The lines that `line` is nested under, outermost first.
pub fn parents(buffer: &Buffer, line: usize) -> Vec<usize> {
    let mut limit = depths_from(buffer, line).next().unwrap_or(0);
    let mut parents = Vec::new();
    for above in (0..line).rev() {
        if limit == 0 {
            break;
        }
        if let Some(depth) = depth(buffer.line(above)).filter(|&depth| depth < limit) {
            parents.push(above);
            limit = depth;
        }
    }
    parents.reverse();
    parents
}

fn depths_from(buffer: &Buffer, line: usize) -> impl Iterator<Item = usize> {
    (line..buffer.line_count()).take(MOST_SKIPPED_LINES).filter_map(|line| depth(buffer.line(line)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_belongs_to_its_key_even_in_the_same_column() {
        let buffer =
            Buffer::new("spec:\n  ports:\n  - name: a\n# b\n    port: 1\n  - name: c\n\n  type: d\n---".into());
        let bodies = [0, 1, 2, 5, 7].map(|line| body(&buffer, line));
        assert_eq!(bodies, [Some(1..8), Some(2..6), Some(3..5), None, None]);
        assert_eq!([parents(&buffer, 4), parents(&buffer, 6), parents(&buffer, 8)], [vec![0, 1, 2], vec![0], vec![]]);
    }
}
