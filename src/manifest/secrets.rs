//! Where a file holds Secret values, so that excerpts, diffs and the editor can hide them.

use std::ops::Range;

use super::Object;
use crate::yaml::{FieldPath, Node, ParsedFile};

/// Byte ranges, in order. Covers Secrets, Secret generators, and text that could not be read but may be either.
pub fn secret_ranges(file: &ParsedFile) -> Vec<Range<usize>> {
    let text = &file.source.text;
    let mentions_secret = |text: &str| text.contains("Secret") || text.contains("secretGenerator");
    let mut ranges = Vec::new();
    if !mentions_secret(text) {
        return ranges;
    }
    let mut unread_from = 0;
    for document in file.documents.iter().map(Some).chain([None]) {
        let unread = unread_from..document.map_or(text.len(), |document| document.range.start);
        if file.is_broken() && mentions_secret(&text[unread.clone()]) {
            ranges.push(unread);
        }
        if let Some(document) = document {
            collect(&document.root, &mut ranges);
            unread_from = document.range.end;
        }
    }
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| next.start < kept.end);
    ranges
}

fn collect(root: &Node, ranges: &mut Vec<Range<usize>>) {
    let object = Object::written(root.clone());
    let is_generated = |path: &FieldPath| {
        path.last_key() == Some("literals")
            && (object.kind() == "SecretGenerator" || path.steps()[0].as_key() == Some("secretGenerator"))
    };
    let is_inline_patch =
        |path: &FieldPath, text: &str| path.last_key() == Some("patch") && text.contains("kind: Secret");
    root.walk(&mut |path, node| {
        if node.text().is_some_and(|text| object.is_secret(path) || is_generated(path) || is_inline_patch(path, text)) {
            ranges.push(node.span.range());
        }
    });
    root.get("items").map_or(&[][..], Node::items).iter().for_each(|item| collect(item, ranges));
}

/// The file's text with each Secret value as dots. Lines stay where they are.
pub fn masked_text(file: &ParsedFile) -> String {
    let text = &file.source.text;
    let mask = |range: Range<usize>| {
        let hide = |line: &str| format!("{}••••••", &line[..line.len() - line.trim_start().len()]);
        let lines: Vec<_> = text[range.clone()].split('\n').map(hide).collect();
        crate::source::TextEdit { range, text: lines.join("\n") }
    };
    crate::source::apply_edits(text, &secret_ranges(file).into_iter().map(mask).collect::<Vec<_>>())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::{Dialect, parse_str};

    fn masked(text: &str) -> String {
        masked_text(&parse_str(text, Dialect::Kubectl))
    }

    #[test]
    fn values_are_hidden_and_keys_are_not() {
        let text = "apiVersion: v1\nkind: Secret\nstringData:\n  a: hunter2\n  b: |\n    two\n";
        assert_eq!(masked(text), "apiVersion: v1\nkind: Secret\nstringData:\n  a: ••••••\n  b: ••••••\n    ••••••\n");
    }

    #[test]
    fn generators_and_broken_secrets_are_hidden() {
        assert!(!masked("secretGenerator:\n- literals: [a=hunter2]\n").contains("hunter2"));
        let result = masked("a: shown\n---\nkind: Secret\ndata: hunter2: x\n");
        assert!(result.contains("shown") && !result.contains("hunter2"));
    }
}
