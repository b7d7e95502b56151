//! Shorthand for tests.

use super::{Check, Context};
use crate::discover::{Discovery, Inventory};
use crate::manifest::fixture::objects;
use crate::source::Finding;

/// Lends the context of the objects in `text`.
pub fn with_context<T>(text: &str, external: &[String], read: impl FnOnce(&Context<'_>) -> T) -> T {
    let discovery = Discovery::default();
    let inventory = Inventory::new(objects(text), &discovery);
    read(&Context { external, ..Context::alone(&inventory, &discovery.schemas) })
}

pub fn findings(check: Check, text: &str) -> Vec<Finding> {
    let mut findings = Vec::new();
    with_context(text, &[], |context| {
        context.inventory.indexes().for_each(|index| check(context, index, &mut findings))
    });
    findings
}

pub fn messages(check: Check, text: &str) -> Vec<String> {
    findings(check, text).into_iter().map(|finding| finding.message).collect()
}
