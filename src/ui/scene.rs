//! What every panel is given: the latest answers, the one selection, and a way to send commands.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::command::Command;
use crate::deploy::{Target, TargetKind};
use crate::discover::{Inventory, ObjectIndex, Site};
use crate::manifest::Object;
use crate::model::{Built, Snapshot};
use crate::source::{Finding, Severity, SourceText};
use crate::yaml::FieldPath;

/// Smaller targets are rebuilt whole within a few frames.
pub const LARGE_TARGET_OBJECTS: usize = 500;
/// The window's own thread can read this much within a frame.
const SMALL_FILE_BYTES: usize = 64 * 1024;

/// A snapshot of one target, with all that is derived from it already worked out.
pub struct Model {
    pub snapshot: Snapshot,
    pub built: Arc<Built>,
    /// As `check` reports them.
    pub findings: Vec<Arc<Finding>>,
    /// Differs between any two models, so panels can cache by it.
    pub revision: u64,
}

/// An object of the present model, and one of its fields or else the root.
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

impl Model {
    pub fn new(snapshot: Snapshot, built: Arc<Built>, findings: Vec<Arc<Finding>>) -> Arc<Self> {
        static REVISIONS: AtomicU64 = AtomicU64::new(1);
        Arc::new(Self { snapshot, built, findings, revision: REVISIONS.fetch_add(1, Ordering::Relaxed) })
    }

    pub fn count_of(&self, severity: Severity) -> usize {
        let up_to = |test: fn(&Severity, &Severity) -> bool| {
            self.findings.partition_point(|finding| test(&finding.severity, &severity))
        };
        up_to(Severity::le) - up_to(Severity::lt)
    }

    pub fn target_name(&self, target: &Target) -> String {
        match target.kind {
            TargetKind::Files if self.snapshot.targets().len() > 1 => "Loose files".to_owned(),
            _ => self.snapshot.label(&target.path),
        }
    }

    /// Whether work on this file alone is quick, where a build of the whole target is not.
    pub fn is_small_part(&self, file: &SourceText) -> bool {
        self.built.build.objects.len() >= LARGE_TARGET_OBJECTS && file.text.len() <= SMALL_FILE_BYTES
    }

    pub fn inventory(&self) -> &Inventory {
        self.built.inventory()
    }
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
