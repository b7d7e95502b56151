//! `broken-seal` and `guessed-scope`: a name or namespace that a rewrite gave, and that the object may not take.

use super::Context;
use crate::deploy::{broken_seal, guessed_scope};
use crate::discover::ObjectIndex;
use crate::source::Finding;

pub fn check(context: &Context<'_>, index: ObjectIndex, findings: &mut Vec<Finding>) {
    let object = context.inventory.object(index);
    findings.extend(broken_seal(object));
    findings.extend(guessed_scope(object, context.schemas));
}
