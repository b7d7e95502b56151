//! Shorthand for tests.

use super::{Dialect, FieldPath, Node, parse_str};

pub fn node(text: &str) -> Node {
    let parsed = parse_str(text, Dialect::Kubectl);
    assert_eq!(parsed.findings, [], "in:\n{text}");
    parsed.documents[0].root.clone()
}

pub fn path(text: &str) -> FieldPath {
    text.parse().unwrap()
}
