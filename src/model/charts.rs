//! Every chart that the shown targets download, with the line that sets its version.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Snapshot;
use crate::manifest::Object;
use crate::source::Span;
use crate::tools::helm::RemoteChart;
use crate::yaml::FieldPath;

/// The kinds whose objects can hold the version of a chart.
const NAMING_KINDS: [&str; 5] = ["OCIRepository", "HelmChart", "HelmRelease", "Application", "ApplicationSet"];

#[derive(Clone, Debug)]
pub struct ChartUse {
    /// A position in [`Snapshot::built`].
    pub target: usize,
    pub chart: RemoteChart,
    pub origin: Span,
    /// The field at `origin`. None in a file that is no object, such as a `Chart.yaml`.
    pub field: Option<(Arc<Object>, FieldPath)>,
}

impl Snapshot {
    pub fn chart_uses(&self) -> Vec<ChartUse> {
        let mut uses = Vec::new();
        for (target, built) in self.built.iter().enumerate() {
            let releases = built.build.charts.releases.iter();
            let downloads = releases.flat_map(|release| release.downloads(&*self.files, &*self.programs));
            uses.extend(downloads.map(|(chart, origin)| ChartUse { target, chart, origin, field: None }));
        }
        let of_releases: FxHashSet<_> = uses.iter().map(|found| found.origin).collect();
        for (target, built) in self.built.iter().enumerate() {
            let artifacts = built.build.objects.iter().filter_map(|object| chart_artifact(object));
            let unused = artifacts.filter(|(_, origin)| !of_releases.contains(origin));
            uses.extend(unused.map(|(chart, origin)| ChartUse { target, chart, origin, field: None }));
        }
        let mut by_origin = FxHashMap::<Span, Vec<&mut ChartUse>>::default();
        for found in uses.iter_mut().filter(|found| !found.origin.is_none()) {
            by_origin.entry(found.origin).or_default().push(found);
        }
        for built in self.all.iter() {
            for object in built.build.objects.iter().filter(|object| NAMING_KINDS.contains(&object.kind())) {
                object.root().walk(&mut |path, node| {
                    for found in by_origin.get_mut(&node.span).into_iter().flatten() {
                        // Overlays share the line, and each has its own object.
                        let is_parent = self.built[found.target].target.parent == Some(built.target.key());
                        if is_parent || found.field.is_none() {
                            found.field = Some((object.clone(), path.clone()));
                        }
                    }
                });
            }
        }
        uses
    }
}

/// Flux pulls an OCIRepository even if no release uses it. Only its layer's type then says that it is a chart.
fn chart_artifact(object: &Object) -> Option<(RemoteChart, Span)> {
    let spec = object.root().get("spec").filter(|_| object.is("source.toolkit.fluxcd.io", "OCIRepository"))?;
    let layer = spec.get("layerSelector")?.text_of("mediaType")?;
    layer.starts_with("application/vnd.cncf.helm.chart.").then(|| RemoteChart::of_oci_repository(spec))
}
