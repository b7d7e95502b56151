//! Shorthand for tests.

use std::sync::Arc;

use super::{Object, read_objects};
use crate::yaml::{Dialect, parse_str};

pub fn object(text: &str) -> Object {
    Object::written(crate::yaml::fixture::node(text))
}

pub fn objects(text: &str) -> Vec<Arc<Object>> {
    let parsed = parse_str(text, Dialect::Kubectl);
    assert_eq!(parsed.findings, []);
    read_objects(&parsed).objects
}
