//! What the rules of a container or a volume need to know of their pod.

use crate::cluster::validate::field::Field;

#[derive(Clone, Copy)]
pub struct Pod<'a> {
    pub spec: Field<'a>,
    /// A StatefulSet's `volumeClaimTemplates`, which its pods get as volumes.
    pub claim_templates: Option<Field<'a>>,
}

impl<'a> Pod<'a> {
    pub fn containers(self) -> impl Iterator<Item = Field<'a>> {
        self.spec.each(&["containers", "initContainers"]).flat_map(Field::items)
    }

    pub fn volume(self, name: &str) -> Option<Field<'a>> {
        self.spec.get("volumes").item_named(name)
    }

    pub fn has_claim_template(self, name: &str) -> bool {
        self.claim_templates.is_some_and(|all| all.items().any(|claim| claim.get("metadata").get("name").str() == name))
    }

    pub fn grace_period(self) -> i64 {
        self.spec.get("terminationGracePeriodSeconds").int().map_or(30, |seconds| if seconds < 0 { 1 } else { seconds })
    }
}
