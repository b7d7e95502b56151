//! The checks behind `check` and the Problems tab, a file each.
//!
//! A check judges one object. Besides that object it may read the identities and pod labels of all others, and
//! the content of those within two references of it. After an edit, that is what says which objects to judge again.

pub mod dangling_reference;
mod duplicate_object;
pub mod empty_selector;
#[cfg(test)]
pub mod fixture;
mod fresh_create;
mod invalid_image;
mod pull_secret;

use crate::discover::{Inventory, ObjectIndex};
use crate::schema::Schemas;
use crate::source::Finding;

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub inventory: &'a Inventory,
    pub schemas: &'a Schemas,
    /// Objects that the user says exist elsewhere, as `Kind/name`.
    pub external: &'a [String],
}

impl Context<'_> {
    pub fn is_external(&self, kind: &str, name: &str) -> bool {
        let mut known = self.external.iter().filter_map(|known| known.split_once('/'));
        known.any(|(known_kind, known_name)| known_kind == kind && (known_name == name || known_name == "*"))
    }
}

pub type Check = fn(&Context<'_>, ObjectIndex, &mut Vec<Finding>);

const CHECKS: &[Check] = &[
    fresh_create::check,
    duplicate_object::check,
    dangling_reference::check,
    empty_selector::check,
    invalid_image::check,
    pull_secret::check,
];

pub fn check_object(context: &Context<'_>, index: ObjectIndex) -> Vec<Finding> {
    let mut findings = Vec::new();
    for check in CHECKS {
        check(context, index, &mut findings);
    }
    findings
}
