//! The part of a pull diagnosis that needs the target's build.

use std::sync::Arc;

use super::images::RenderedReleases;
use super::{Built, Snapshot};
use crate::analysis::Context;
use crate::analysis::pull::{Diagnosis, diagnose, diagnose_values};
use crate::source::{Code, Finding, Span};

impl Snapshot {
    /// Each image of the shown targets, with the position of its target. A chart that is rendered speaks through its
    /// objects, and any other through its values.
    pub fn diagnoses(&self, findings_of: impl Fn(usize) -> Vec<Arc<Finding>>) -> Vec<(Diagnosis, usize)> {
        let (rendered, mut all) = (RenderedReleases::of(self), Vec::new());
        for (position, built) in self.built.iter().enumerate() {
            let findings = findings_of(position);
            let mut own = diagnose(&built.context(), &findings);
            for misprint in findings.iter().filter(|finding| finding.code == Code::MisprintedValue) {
                let is_misprinted =
                    |diagnosis: &&mut Diagnosis| self.values_line(built, diagnosis) == Some(misprint.span);
                own.iter_mut().filter(is_misprinted).for_each(|diagnosis| diagnosis.add_misprint(misprint));
            }
            own.retain(|diagnosis| !rendered.includes(built, built.inventory().object(diagnosis.object)));
            for mut diagnosis in diagnose_values(&Context { inventory: built.unrendered_values(), ..built.context() }) {
                diagnosis.object = built.index_of_values(diagnosis.object);
                own.push(diagnosis);
            }
            for diagnosis in &mut own {
                if let Some((image, entry)) = built.after_entries(diagnosis.object, &diagnosis.path, &diagnosis.value) {
                    diagnosis.change_by_entry(image, entry);
                }
            }
            all.extend(own.into_iter().map(|diagnosis| (diagnosis, position)));
        }
        all
    }

    /// Moves the origin of an image that a chart printed to its values key. That runs Helm once more, so it is done
    /// only for an image with something to fix.
    pub fn trace_origin(&self, built: &Built, diagnosis: &mut Diagnosis) {
        if diagnosis.cause().is_some() && !built.is_values(diagnosis.object) {
            diagnosis.origin = self.values_line(built, diagnosis).unwrap_or_default().or(diagnosis.origin);
        }
    }

    fn values_line(&self, built: &Built, diagnosis: &Diagnosis) -> Option<Span> {
        let inventory = built.inventory();
        let site = inventory.sites(diagnosis.object).images().find(|site| site.path == diagnosis.path)?;
        Some(self.chart_origin(built, inventory.object(diagnosis.object), site)?.span)
    }
}
