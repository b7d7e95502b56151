//! Telling a workspace what changed since its last snapshot.

use std::path::PathBuf;
use std::sync::Arc;

use super::Workspace;
use super::files::{Compare, Freshness};
use super::survey::survey;
use super::watch::Suspicion;
use crate::deploy::rebuild;
use crate::model::knowledge::CRD_KIND;
use crate::model::{Settings, Snapshot};
use crate::source::{FileId, SourceText, Sources};

/// How much of the last snapshot no longer holds.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Staleness {
    None,
    /// Only the text of these files.
    Texts(Vec<FileId>),
    #[default]
    Everything,
}

impl Workspace {
    pub fn is_stale(&self) -> bool {
        self.staleness != Staleness::None
    }

    pub fn configure(&mut self, settings: Settings) {
        if *self.settings != settings {
            self.settings = Arc::new(settings);
            self.staleness = Staleness::Everything;
        }
    }

    pub fn set_buffer(&mut self, file: FileId, buffer: Option<Arc<SourceText>>) {
        self.has_new_paths |= buffer.is_none() && !self.files.has_buffer(file.path());
        if buffer.is_some() || self.files.has_buffer(file.path()) {
            Arc::make_mut(&mut self.files).set_buffer(file, buffer);
            self.note(file, Freshness::NewContent);
        } else {
            _ = self.files.text(file.path());
        }
    }

    pub(super) fn look_again(&mut self, suspicion: &Suspicion) {
        let compare =
            |path: &PathBuf| if suspicion.named.contains(path) { Compare::Content } else { Compare::SizeAndTime };
        for (file, freshness) in Arc::make_mut(&mut self.files).refresh_all(compare) {
            self.note(file, freshness);
        }
        let is_same = |last: &Snapshot| *last.survey == survey(&self.settings, &last.root, &self.files);
        if suspicion.needs_search
            && self.staleness != Staleness::Everything
            && self.last.as_ref().is_some_and(|last| !is_same(last))
        {
            self.staleness = Staleness::Everything;
        }
        self.has_new_paths |= suspicion.needs_search || self.last.is_none();
    }

    fn note(&mut self, file: FileId, freshness: Freshness) {
        match (&mut self.staleness, freshness) {
            (Staleness::None, Freshness::NewContent) => self.staleness = Staleness::Texts(vec![file]),
            (Staleness::Texts(files), Freshness::NewContent) if files.contains(&file) => {}
            (Staleness::Texts(files), Freshness::NewContent) => files.push(file),
            _ => self.staleness = Staleness::Everything,
        }
    }

    /// The next snapshot from the last, redoing only the objects of these files. `None` if more may have changed.
    pub(super) fn amend(&self, last: &Snapshot, edited: &[FileId]) -> Option<Snapshot> {
        let [built] = &last.built[..] else { return None };
        let mut next = Snapshot { files: self.files.clone(), ..last.clone() };
        let mut built = built.clone();
        for &file in edited {
            let defines_kinds =
                |snapshot: &Snapshot| snapshot.text(file).is_none_or(|source| source.text.contains(CRD_KIND));
            (!defines_kinds(last) && !defines_kinds(&next)).then_some(())?;
            let build = rebuild(&built.build, &next.request_of(&built), file.path())?;
            built = Arc::new(built.amended(build, file));
        }
        next.built = vec![built];
        Some(next)
    }

    pub(super) fn take_new_paths(&mut self) -> bool {
        std::mem::take(&mut self.has_new_paths)
    }

    pub(super) fn searched_folders(&self) -> &[PathBuf] {
        self.last.as_ref().map_or(&[], |last| &last.survey.folders)
    }
}

#[cfg(test)]
mod tests;
