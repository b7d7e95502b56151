//! One target after an edit, worked out ahead of the whole snapshot.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::built::Contents;
use super::peers::{Group, PeerView};
use super::{Built, Snapshot};
use crate::deploy::{FileChanges, Stage, TreeNode, build_excerpt, rebuild};
use crate::source::{FileId, SourceText};

impl Snapshot {
    /// Shows only `built`, made again from these texts. All other targets and every declaration stay as they were.
    pub fn with_edits_in(&self, built: &Arc<Built>, texts: &[Arc<SourceText>]) -> Option<Self> {
        let position = self.all.iter().position(|other| Arc::ptr_eq(other, built))?;
        let mut edited = Self { files: self.files.with_texts(texts), ..self.clone() };
        let stage = Stage::of(&edited.request_of(built), Some(&built.stage), FileChanges::OnlyTexts);
        let node = TreeNode {
            target: built.target.clone(),
            gaps: built.declaration_gaps.clone(),
            ..TreeNode::of(stage.clone())
        };
        let mut members: Vec<_> = self.all.iter().map(|other| other.contents.clone()).collect();
        members[position] = Contents::new(&node, built.mode, stage, built.view.clone(), Some(&built.contents));
        let (group, changes) = Group::new(members, Some(&built.peers.group));
        let former = Some((&**built, changes[position]));
        edited.built = vec![Arc::new(Built::new(PeerView::new(group, position), &edited, built.lifetime, former))];
        Some(edited)
    }

    /// Shows only the objects of `built` that are in or around the `shown` files, made again from these texts.
    ///
    /// None where the edit to `file` needs no whole build, since the whole then comes as soon.
    pub fn excerpt_with_edits(
        &self,
        built: &Built,
        texts: &[Arc<SourceText>],
        file: FileId,
        shown: &FxHashSet<FileId>,
    ) -> Option<Self> {
        let mut edited = Self { files: self.files.with_texts(texts), ..self.clone() };
        let request = edited.request_of(built);
        if !built.uses(file) || rebuild(&built.build, &request, file.path()).is_some() {
            return None;
        }
        let around = built.around(|other| other == file || shown.contains(&other));
        let excerpt = build_excerpt(&built.build, &request, &around.iter().map(|object| object.file()).collect())?;
        edited.built = vec![Arc::new(edited.alone(Stage::uncached(&built.target, excerpt), built.mode))];
        Some(edited)
    }
}
