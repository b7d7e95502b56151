//! One target before and after a change.

use std::sync::Arc;

use crate::model::Built;

/// At least one side is there.
#[derive(Clone, Copy)]
pub(super) struct TargetPair<'a> {
    pub old: Option<&'a Arc<Built>>,
    pub new: Option<&'a Arc<Built>>,
}

impl<'a> TargetPair<'a> {
    pub fn latest(self) -> &'a Arc<Built> {
        self.new.or(self.old).expect("a pair has a side")
    }
}
