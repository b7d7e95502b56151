//! What the checks and the pull diagnoses may read.

use crate::discover::Inventory;
use crate::schema::Schemas;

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
