//! The fields that a deploy tool's configuration is meant to change, and that the tool does not reach.
//!
//! Discovery says where an object's images, references and labels are, and the build's trace says which rules ran over
//! it. A site that a rule was meant for and did not change is a [`Miss`], with a [`MissFix`] where one is known. The
//! reverse, a rule that changes nothing or too much, is a remark, and is withheld while a part of the build is unseen.

mod identity;
mod images;
mod labels;
mod miss;
mod overreach;
mod patches;
mod references;
mod rules;
#[cfg(test)]
mod tests;
mod usage;

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

pub use self::identity::{broken_seal, guessed_scope};
use self::labels::LostLabels;
pub use self::miss::{Miss, MissFix};
pub use self::usage::Usage;
use super::Build;
use crate::discover::{Inventory, ObjectIndex, Role};
use crate::source::{Code, Finding};

/// Made from the inventory of a build's objects. It stays valid across a [`rebuild`](super::rebuild).
#[derive(Debug, Default)]
pub struct MissFinder {
    lost_labels: LostLabels,
}

impl MissFinder {
    pub fn new(inventory: &Inventory) -> Self {
        Self { lost_labels: LostLabels::new(inventory) }
    }

    pub fn misses(&self, build: &Build, inventory: &Inventory, index: ObjectIndex) -> Vec<Arc<Miss>> {
        let mut misses = Vec::new();
        for site in inventory.sites(index).fields.iter().filter(|site| !miss::is_denied(site)) {
            match &site.role {
                Role::Image => misses.extend(images::miss(build, index, site)),
                Role::Reference(referent) => misses.extend(references::misses(build, inventory, index, site, referent)),
            }
        }
        misses.extend(images::registries_in_text(build, index, inventory.sites(index)));
        misses.extend(self.lost_labels.misses(build, index));
        misses.into_iter().map(Arc::new).collect()
    }

    pub fn all_misses(&self, build: &Build, inventory: &Inventory) -> Vec<Arc<Miss>> {
        (0..build.objects.len())
            .into_par_iter()
            .flat_map_iter(|index| self.misses(build, inventory, ObjectIndex(index)))
            .collect()
    }

    /// Rules that reach nothing, or more than they seem to. None of these stops a build.
    pub fn remarks(&self, build: &Build, usage: &Usage) -> Vec<Finding> {
        // What a rule is for may be in the part that did not build.
        if build.findings.iter().any(Finding::is_error) || build.gaps.iter().any(|gap| gap.hides.covers(None)) {
            return Vec::new();
        }
        // Those with no place are about the recipe, which is judged below in its own words.
        let mut remarks: Vec<_> = build.trace.remarks.iter().filter(|remark| !remark.span.is_none()).cloned().collect();
        remarks.extend(rules::unused_image_rules(build, usage));
        remarks.extend(rules::unused_recipe_rules(build));
        remarks.extend(usage.overreaching_image_rules().cloned());
        remarks.extend(patches::overreaching(build, usage));
        remarks.extend(self.lost_labels.remarks(build));
        remarks
    }
}

/// Takes out of `findings` the dangling references and empty selectors that a miss or a remark explains.
pub fn drop_symptoms<'a>(
    findings: &mut Vec<Arc<Finding>>,
    misses: impl Iterator<Item = &'a Arc<Miss>>,
    remarks: &[Finding],
) {
    let of_misses = misses.flat_map(|miss| &miss.symptoms).map(|(subject, path)| (subject, path.as_str()));
    let of_remarks = remarks.iter().filter_map(|remark| remark.subject.as_ref().zip(remark.path.as_deref()));
    let explained: FxHashSet<_> = of_misses.chain(of_remarks).collect();
    findings.retain(|finding| {
        let is_symptom = matches!(finding.code, Code::DanglingReference | Code::EmptySelector);
        !is_symptom
            || finding.subject.as_ref().zip(finding.path.as_deref()).is_none_or(|place| !explained.contains(&place))
    });
}
