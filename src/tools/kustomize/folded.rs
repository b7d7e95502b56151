//! Folded text (`>`), whose value kustomize can change: it prints each object as YAML and reads it again, and its
//! printer gets the line breaks of this style wrong.

use crate::source::Span;
use crate::yaml::{FieldPath, Node, Style, fits_block};

fn is_indented(line: &str) -> bool {
    line.starts_with([' ', '\t'])
}

/// The value after being printed folded and read again; None if it stays.
///
/// Between two lines that are not indented, reading takes one line break away, so a printer must add one. kustomize's
/// adds one after every line that is not indented, or after none if the text's first line is indented.
pub fn reprinted(text: &str) -> Option<String> {
    if !text.contains('\n') || !fits_block(text) {
        return None;
    }
    let mut rest = text.trim_start_matches('\n');
    let adds_breaks = !is_indented(rest);
    let mut result = text[..text.len() - rest.len()].to_owned();
    while !rest.is_empty() {
        let (line, after) = rest.split_at(rest.find('\n').unwrap_or(rest.len()));
        rest = after.trim_start_matches('\n');
        let breaks = after.len() - rest.len();
        let printed = breaks + usize::from(adds_breaks && !is_indented(line));
        result.push_str(line);
        match (rest.is_empty(), is_indented(line) || is_indented(rest)) {
            (true, _) => result.push_str(&"\n".repeat(if breaks > 1 { printed } else { breaks })),
            (false, true) => result.push_str(&"\n".repeat(printed)),
            (false, false) if printed == 1 => result.push(' '),
            (false, false) => result.push_str(&"\n".repeat(printed - 1)),
        }
    }
    (result != text).then_some(result)
}

/// The texts in `root` that printing is about to change.
pub fn altered_texts(root: &Node) -> Vec<(FieldPath, Span)> {
    let mut found = Vec::new();
    if has_folded_text(root) {
        find_altered(root, &mut FieldPath::default(), &mut found);
    }
    found
}

/// Most objects have none, and this walk makes no paths.
fn has_folded_text(node: &Node) -> bool {
    node.style == Style::Folded
        || node.items().iter().any(has_folded_text)
        || node.entries().iter().any(|entry| has_folded_text(&entry.value))
}

fn find_altered(node: &Node, here: &mut FieldPath, found: &mut Vec<(FieldPath, Span)>) {
    match node.style {
        // Inside `[]` or `{}` every text is printed in quotes.
        Style::Flow => return,
        Style::Folded if node.as_str().and_then(reprinted).is_some() => found.push((here.clone(), node.span)),
        _ => {}
    }
    for (step, child) in node.children() {
        here.push(step);
        find_altered(child, here, found);
        here.pop();
    }
}

#[cfg(test)]
mod tests {
    use super::reprinted;

    #[test]
    fn line_breaks_change_beside_indented_lines() {
        assert_eq!(reprinted("all(\n  ready\n)").unwrap(), "all(\n\n  ready\n)");
        assert_eq!(reprinted(" first\na\nb\n").unwrap(), " first\na b\n");
        assert_eq!(reprinted("kept\n\n").unwrap(), "kept\n\n\n");
        assert_eq!(["a b\n", "a\nb", "a \n b"].map(reprinted), [None, None, None]);
    }
}
