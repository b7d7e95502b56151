//! The findings of the shown targets, each once however many targets share it.

use std::path::Path;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::images::RenderedReleases;
use super::{Built, Snapshot};
use crate::deploy::TargetKind;
use crate::source::{Code, Finding, map_in_turn};
use crate::tools::{Gap, kustomize};

#[derive(Clone, Debug)]
pub struct Reported {
    pub finding: Arc<Finding>,
    /// Positions in [`Snapshot::built`]; empty for a finding about the workspace.
    pub targets: Vec<usize>,
}

type Attributed = (Option<usize>, Arc<Finding>);

impl Snapshot {
    fn is_settled_by_renders(&self, Reported { finding, targets }: &Reported, rendered: &RenderedReleases) -> bool {
        let is_settled_in = |&position: &usize| {
            let built = &self.built[position];
            let mut misses = built.misses().iter().filter(|miss| miss.finding.span == finding.span);
            misses.any(|miss| miss.finding.message == finding.message && rendered.settles(built, miss))
        };
        finding.code == Code::MissedImage && !targets.is_empty() && targets.iter().all(is_settled_in)
    }

    /// What went wrong in reading and building, and the gaps. After an error here, the objects are incomplete.
    pub fn reading_findings(&self) -> Vec<Arc<Finding>> {
        let all = self.of_reading().filter(|(_, finding)| finding.is_error() || !self.config.silences(finding));
        distinct(&all.collect::<Vec<_>>()).into_iter().map(|reported| reported.finding).collect()
    }

    fn of_reading(&self) -> impl Iterator<Item = Attributed> {
        let own = self.workspace_findings.iter().cloned().chain(self.workspace_gaps().map(Gap::finding));
        let of_targets = self.built.iter().enumerate().flat_map(|(position, built)| {
            // Targets are missing when the object that declares them cannot be read.
            let undeclared = built.declaration_findings.iter().filter(|finding| {
                finding.is_error() && matches!(finding.code, Code::BuildFailed | Code::YamlSyntax | Code::LimitExceeded)
            });
            let findings = built.build.findings.iter().chain(undeclared).cloned().chain(built.gaps().map(Gap::finding));
            findings.map(move |finding| (Some(position), Arc::new(finding)))
        });
        own.map(|finding| (None, Arc::new(finding))).chain(of_targets)
    }

    /// The gaps of what is shown, each with its target.
    pub fn gaps(&self) -> impl Iterator<Item = (Option<&Arc<Built>>, &Gap)> {
        let of_targets = self.built.iter().flat_map(|built| built.gaps().map(move |gap| (Some(built), gap)));
        self.workspace_gaps().map(|gap| (None, gap)).chain(of_targets)
    }

    fn workspace_gaps(&self) -> impl Iterator<Item = &Gap> {
        self.tree.gaps.iter().filter(|_| self.settings.target.is_none())
    }

    /// Works out the findings of the shown targets now, side by side.
    pub fn judge(&self) {
        if let Some(first) = self.built.first() {
            first.peers.prepare();
        }
        map_in_turn(&self.built, |built| _ = built.findings());
    }

    /// What `check` reports: errors first, then by place.
    pub fn reported(&self) -> Vec<Reported> {
        self.judge();
        let of_targets = self.built.iter().enumerate().flat_map(|(position, built)| {
            built.findings().iter().map(move |finding| (Some(position), self.weighed(finding)))
        });
        let mut reported = distinct(&self.of_reading().chain(of_targets).collect::<Vec<_>>());
        reported.retain(|it| !self.config.silences(&it.finding) && !self.is_used_elsewhere(it));
        reported.retain(|it| !self.is_variant_in_chart(it));
        let rendered = RenderedReleases::of(self);
        reported.retain(|it| !self.is_settled_by_renders(it, &rendered));
        let (findings, targets): (Vec<_>, Vec<_>) = reported.into_iter().map(|it| (it.finding, it.targets)).unzip();
        let masked = self.masker().findings(findings).into_iter().zip(targets);
        masked.map(|(finding, targets)| Reported { finding, targets }).collect()
    }

    pub fn findings(&self) -> Vec<Arc<Finding>> {
        self.reported().into_iter().map(|reported| reported.finding).collect()
    }

    /// A CRD that nothing deploys, such as a test's stand-in, cannot say which versions a cluster serves.
    pub(super) fn rests_on_undeployed_crd(&self, finding: &Finding) -> bool {
        let is_undeployed =
            |file: &Path| self.skipped().iter().any(|skipped| skipped.reason.may_hide_crds() && skipped.path == file);
        finding.code == Code::UnknownApi && finding.related.iter().any(|crd| is_undeployed(crd.span.file.path()))
    }

    fn weighed(&self, finding: &Arc<Finding>) -> Arc<Finding> {
        if !self.rests_on_undeployed_crd(finding) {
            return finding.clone();
        }
        Arc::new(Finding {
            code: Code::NoSchema,
            severity: Code::NoSchema.severity(),
            message: "its CRD lacks this version, but nothing deploys that CRD; the fields were not checked".to_owned(),
            ..Finding::clone(finding)
        })
    }

    /// The loose files in a chart's folder are its data or examples, which nothing applies together.
    fn is_variant_in_chart(&self, Reported { finding, targets }: &Reported) -> bool {
        let is_loose = |&position: &usize| self.built[position].target.kind == TargetKind::Files;
        let mut folders = finding.span.file.path().ancestors().skip(1).take_while(|it| it.starts_with(&self.root));
        finding.code == Code::DuplicateObject
            && targets.iter().all(is_loose)
            && finding.related.iter().all(|first| first.span.file != finding.span.file)
            && folders.any(|folder| self.files.kind(&folder.join("Chart.yaml")).is_some())
    }

    /// A rule of the recipe is unused only if it is so in every shown target, and a shared one in every target.
    fn is_used_elsewhere(&self, Reported { finding, targets }: &Reported) -> bool {
        if !matches!(finding.code, Code::UnusedImageRule | Code::UnusedRule) {
            return false;
        }
        if finding.span.is_none() {
            return targets.len() < self.built.len();
        }
        let reporters: FxHashSet<_> = targets.iter().map(|&position| Arc::as_ptr(&self.built[position])).collect();
        let is_reporter = |built: &Arc<Built>| reporters.contains(&Arc::as_ptr(built));
        let mut others = self.all.iter().filter(|built| built.uses(finding.span.file) && !is_reporter(built));
        if !kustomize::is_kustomization_file(finding.span.file.path()) {
            return others.any(|built| built.build.has_use_for(finding.span));
        }
        // Every target that includes the kustomization ran the rule, so one that does not report it had a use for it.
        let is_same = |other: &Arc<Finding>| (other.code, other.span) == (finding.code, finding.span);
        others.any(|built| built.build.went_through_kustomize() && !built.findings().iter().any(is_same))
    }
}

fn distinct(findings: &[Attributed]) -> Vec<Reported> {
    let mut by_content = IndexMap::<_, Reported, FxBuildHasher>::default();
    for (target, finding) in findings {
        let key = (finding.code, finding.span, &finding.message, &finding.path);
        let reported =
            by_content.entry(key).or_insert_with(|| Reported { finding: finding.clone(), targets: Vec::new() });
        reported.targets.extend(target.filter(|target| reported.targets.last() != Some(target)));
    }
    let mut reported: Vec<_> = by_content.into_values().collect();
    reported.sort_by_cached_key(|Reported { finding, .. }| {
        (finding.severity, finding.span.file.path().as_os_str(), finding.span.start)
    });
    reported
}
