//! The part of a pull diagnosis that needs the target's build.

use super::{Built, Snapshot};
use crate::analysis::pull::Diagnosis;

impl Snapshot {
    /// Moves the origin of an image that a chart printed to its values key. That runs Helm once more, so it is done
    /// only for an image with something to fix.
    pub fn trace_origin(&self, built: &Built, diagnosis: &mut Diagnosis) {
        if diagnosis.cause().is_none() {
            return;
        }
        let inventory = built.inventory();
        let Some(site) = inventory.sites(diagnosis.object).images().find(|site| site.path == diagnosis.path) else {
            return;
        };
        if let Some(origin) =
            built.build.chart_origin(inventory.object(diagnosis.object), site, &self.request_of(built))
        {
            diagnosis.origin = origin.span.or(diagnosis.origin);
        }
    }
}
