//! What every panel is given: the latest answers, the one selection, and a way to send commands.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::command::Command;
use crate::deploy::{Environment, Target, TargetKey, TargetKind};
use crate::discover::{Inventory, ObjectIndex, Site};
use crate::manifest::Object;
use crate::model::{Built, Coverage, Reported, Snapshot};
use crate::source::{Code, FileId, Finding, Severity, SourceText};
use crate::yaml::FieldPath;

/// Smaller targets are rebuilt whole within a few frames.
pub const LARGE_TARGET_OBJECTS: usize = 500;
/// The window's own thread can read this much within a frame.
const SMALL_FILE_BYTES: usize = 64 * 1024;

/// A snapshot of the scope, and the one target of it that is previewed.
pub struct Model {
    pub snapshot: Snapshot,
    /// The previewed target. Selections, the editor and the Schema tab speak of its objects.
    pub built: Arc<Built>,
    /// That of `built` in `snapshot.built`.
    pub position: usize,
    /// Those of the whole scope, as `check` reports them.
    pub findings: Vec<Arc<Finding>>,
    /// For each finding, the positions of its targets.
    finding_targets: Arc<[Vec<usize>]>,
    /// A gap that several targets share counts once.
    pub gap_count: usize,
    /// Differs between any two models, so panels can cache by it.
    pub revision: u64,
    /// Stays the same when only the previewed target changes.
    pub snapshot_revision: u64,
    /// It has only the objects that the open file's preview needs, and the findings from before the last edit.
    pub is_excerpt: bool,
}

/// An object of the previewed target, and one of its fields or else the root.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Selection {
    pub object: ObjectIndex,
    pub path: FieldPath,
}

pub struct Scene<'a> {
    pub model: &'a Arc<Model>,
    pub selection: Option<&'a Selection>,
    pub(super) commands: &'a mut Vec<Command>,
}

fn next_revision() -> u64 {
    static REVISIONS: AtomicU64 = AtomicU64::new(1);
    REVISIONS.fetch_add(1, Ordering::Relaxed)
}

impl Model {
    /// For a snapshot that shows `built` alone.
    pub fn new(snapshot: Snapshot, built: Arc<Built>, findings: Vec<Arc<Finding>>) -> Arc<Self> {
        let reported = findings.into_iter().map(|finding| Reported { finding, targets: vec![0] });
        Self::assemble(snapshot, built, 0, reported.collect())
    }

    /// Previews the first target that has objects. None if the snapshot shows no target.
    pub fn of_scope(snapshot: Snapshot, reported: Vec<Reported>) -> Option<Arc<Self>> {
        let position = snapshot.built.iter().position(|built| !built.build.objects.is_empty()).unwrap_or(0);
        let built = snapshot.built.get(position)?.clone();
        Some(Self::assemble(snapshot, built, position, reported))
    }

    fn assemble(snapshot: Snapshot, built: Arc<Built>, position: usize, reported: Vec<Reported>) -> Arc<Self> {
        let (findings, targets): (Vec<_>, Vec<_>) = reported.into_iter().map(|it| (it.finding, it.targets)).unzip();
        let gap_count = snapshot.gaps().map(|(_, gap)| (gap.span, &gap.reason)).collect::<FxHashSet<_>>().len();
        let (revision, finding_targets) = (next_revision(), targets.into());
        let (snapshot_revision, is_excerpt) = (revision, false);
        Arc::new(Self {
            snapshot,
            built,
            position,
            findings,
            finding_targets,
            gap_count,
            revision,
            snapshot_revision,
            is_excerpt,
        })
    }

    /// For a snapshot that shows a part of the previewed target.
    pub fn excerpt(&self, snapshot: Snapshot) -> Option<Arc<Self>> {
        Some(Arc::new(Self {
            built: snapshot.built.first()?.clone(),
            snapshot,
            findings: self.findings.clone(),
            finding_targets: self.finding_targets.clone(),
            revision: next_revision(),
            is_excerpt: true,
            ..*self
        }))
    }

    /// The same snapshot, with the target at this position previewed.
    pub fn previewing(self: &Arc<Self>, position: usize) -> Arc<Self> {
        let Some(built) = self.snapshot.built.get(position).filter(|_| position != self.position) else {
            return self.clone();
        };
        Arc::new(Self {
            snapshot: self.snapshot.clone(),
            built: built.clone(),
            position,
            findings: self.findings.clone(),
            finding_targets: self.finding_targets.clone(),
            revision: next_revision(),
            ..**self
        })
    }

    /// None for a target outside the scope.
    pub fn position_of(&self, key: &TargetKey) -> Option<usize> {
        let is_wanted = |built: &Arc<Built>| built.target.id == key.id && built.target.environment == key.environment;
        self.snapshot.built.iter().position(is_wanted)
    }

    /// The positions of the targets that have `findings[index]`; none for a finding about the workspace.
    pub fn targets_of(&self, index: usize) -> &[usize] {
        &self.finding_targets[index]
    }

    /// Those of the target at this position, and those about the workspace.
    pub fn findings_of(&self, position: usize) -> impl Iterator<Item = &Arc<Finding>> {
        let all = self.findings.iter().zip(self.finding_targets.iter());
        all.filter(move |(_, targets)| targets.is_empty() || targets.binary_search(&position).is_ok()).map(|it| it.0)
    }

    /// The position of a target that has such a finding: the previewed one if it does.
    pub fn target_with(&self, is_wanted: impl Fn(&Finding) -> bool) -> Option<usize> {
        let all = self.findings.iter().zip(self.finding_targets.iter());
        let targets = all.filter(|(finding, _)| is_wanted(finding)).flat_map(|(_, targets)| targets.iter().copied());
        targets.min_by_key(|&position| position != self.position)
    }

    /// Whether it has only the first targets of a workspace that is still opening, and no findings.
    pub fn is_partial(&self) -> bool {
        matches!(self.snapshot.settings.coverage, Coverage::FirstFound(_))
    }

    pub fn object_count(&self) -> usize {
        self.snapshot.built.iter().map(|built| built.build.objects.len()).sum()
    }

    /// Those of the scope, in the order of the tree.
    pub fn environments(&self) -> IndexSet<&Environment> {
        self.snapshot.built.iter().filter_map(|built| built.target.environment.as_ref()).collect()
    }

    /// Gaps are reported as warnings too, but they are counted apart.
    pub fn warning_count(&self) -> usize {
        self.findings.iter().filter(|finding| finding.severity == Severity::Warning && !is_gap(finding)).count()
    }

    pub fn count_of(&self, severity: Severity) -> usize {
        let up_to = |test: fn(&Severity, &Severity) -> bool| {
            self.findings.partition_point(|finding| test(&finding.severity, &severity))
        };
        up_to(Severity::le) - up_to(Severity::lt)
    }

    pub fn target_name(&self, target: &Target) -> String {
        match target.kind {
            _ if target.spec.is_some() => target.id.to_string(),
            TargetKind::Files if self.snapshot.all.len() > 1 && target.path == self.snapshot.root => {
                "Loose files".to_owned()
            }
            _ => self.snapshot.label(&target.path),
        }
    }

    /// With its environment, if it has one.
    pub fn target_title(&self, target: &Target) -> String {
        match &target.environment {
            Some(environment) => format!("{environment} › {}", self.target_name(target)),
            None => self.target_name(target),
        }
    }

    /// Whether work on this file alone is quick, where a build of the whole scope is not.
    pub fn is_small_part(&self, file: &SourceText) -> bool {
        self.object_count() >= LARGE_TARGET_OBJECTS && file.text.len() <= SMALL_FILE_BYTES
    }

    pub fn inventory(&self) -> &Inventory {
        self.built.inventory()
    }
}

pub fn is_gap(finding: &Finding) -> bool {
    matches!(finding.code, Code::NotBuilt | Code::TemplateSkipped)
}

/// Whether the target can preview this file. A release's values stand in the object that declares it.
pub fn is_user_of(file: FileId, built: &Built) -> bool {
    built.uses(file)
        || built.target.kind == TargetKind::Helm && built.target.declared_at.file == file
        || built.build.charts.take_input_from(file)
}

impl<'a> Scene<'a> {
    /// It runs once the frame is drawn.
    pub fn send(&mut self, command: impl Into<Command>) {
        self.commands.push(command.into());
    }

    /// The selected image, or else the selected object's first.
    pub fn selected_image(&self) -> Option<&'a Site> {
        let selection = self.selection?;
        let images = || self.model.inventory().sites(selection.object).images();
        images().find(|site| site.path == selection.path).or_else(|| images().find(|site| site.allowed))
    }

    pub fn selected_object(&self) -> Option<&'a Arc<Object>> {
        Some(self.model.inventory().object(self.selection?.object))
    }
}
