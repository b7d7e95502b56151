//! Which targets a write is for, and which files it may change for them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::obstacle::Obstacle;
use crate::deploy::{ApplicationSpec, Target, TargetKind};
use crate::manifest::{Object, is_encrypted};
use crate::model::{Built, Snapshot};
use crate::source::{FileId, FileUpdate, Finding, Span};
use crate::tools::Hides;
use crate::yaml::FieldPath;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Chosen,
    /// It leads to a chosen target, whose declaration may change.
    Ancestor,
    /// A chosen target of its environment declares it, and it changes as that declaration does.
    Descendant,
    Other,
}

/// Targets are positions in [`Snapshot::all`].
pub(super) struct WriteScope<'a> {
    pub snapshot: &'a Snapshot,
    pub roles: Vec<Role>,
    pub parents: Vec<Option<usize>>,
    /// Whether the user has named a target or an environment.
    pub is_narrowed: bool,
    /// The declared targets, by the file of their declaration.
    declared: FxHashMap<FileId, Vec<usize>>,
    broken: Vec<usize>,
    opened: Vec<PathBuf>,
    /// The names under which each file on disk was read.
    names: FxHashMap<PathBuf, Vec<FileId>>,
}

impl<'a> WriteScope<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        let all = &snapshot.all;
        let positions: FxHashMap<_, _> = all.iter().enumerate().map(|(at, built)| (built.target.key(), at)).collect();
        let parents: Vec<_> = all.iter().map(|built| positions.get(built.target.parent.as_ref()?).copied()).collect();
        let mut roles = vec![Role::Other; all.len()];
        for built in &snapshot.built {
            roles[positions[&built.target.key()]] = Role::Chosen;
        }
        for child in (0..all.len()).rev() {
            if let Some(parent) = parents[child].filter(|&it| roles[child] != Role::Other && roles[it] == Role::Other) {
                roles[parent] = Role::Ancestor;
            }
        }
        let mut declared = FxHashMap::<_, Vec<_>>::default();
        for (child, built) in all.iter().enumerate() {
            let follows = |parent: usize| {
                matches!(roles[parent], Role::Chosen | Role::Descendant)
                    && all[parent].target.environment == built.target.environment
            };
            if roles[child] == Role::Other && parents[child].is_some_and(follows) {
                roles[child] = Role::Descendant;
            }
            declared.entry(declaration_of(&built.target).file).or_default().push(child);
        }
        let files = &*snapshot.files;
        let mut names = FxHashMap::<_, Vec<_>>::default();
        for file in files.texts_read() {
            names.entry(files.real_path(file.path())).or_default().push(file);
        }
        Self {
            is_narrowed: snapshot.settings.target.is_some() || snapshot.settings.environment.is_some(),
            broken: (0..all.len()).filter(|&target| is_broken(&all[target])).collect(),
            opened: snapshot.settings.paths.iter().map(|path| files.real_path(path)).collect(),
            snapshot,
            roles,
            parents,
            declared,
            names,
        }
    }

    pub fn built(&self, target: usize) -> &'a Built {
        &self.snapshot.all[target]
    }

    pub fn chosen(&self) -> impl Iterator<Item = usize> {
        (0..self.roles.len()).filter(|&target| self.roles[target] == Role::Chosen)
    }

    /// The targets that `object`, one of those of `target`, declares.
    pub fn declared_by(&self, target: usize, object: &Object) -> Vec<usize> {
        if !matches!(object.kind(), "Kustomization" | "HelmRelease" | "Application" | "ApplicationSet") {
            return Vec::new();
        }
        let (whole, name) = (object.span(), object.locate(&FieldPath::of_keys(&["metadata", "name"])));
        let is_child = |&child: &usize| {
            let own = &self.built(child).target;
            let at = declaration_of(own);
            // Flux's first Kustomization is among its own objects.
            self.parents[child].unwrap_or(child) == target
                && (at == name || at.file == whole.file && whole.range().contains(&at.range().start))
        };
        let files = [Some(whole.file), Some(name.file).filter(|&file| file != whole.file)];
        files.iter().flatten().filter_map(|file| self.declared.get(file)).flatten().copied().filter(is_child).collect()
    }

    /// All the names of the file, of which links can give it several.
    pub fn names_of(&self, file: FileId) -> Vec<FileId> {
        self.names.get(&self.snapshot.files.real_path(file.path())).cloned().unwrap_or_else(|| vec![file])
    }

    /// Whether the file can bear on the target, through its own build or those that declare it.
    pub fn may_read(&self, target: usize, file: FileId) -> bool {
        std::iter::successors(Some(target), |&child| self.parents[child]).any(|it| self.built(it).uses(file))
    }

    /// The workspace as it would be after `updates`.
    pub fn after(&self, updates: &[FileUpdate]) -> Result<Snapshot, String> {
        let under_each_name = |update: &FileUpdate| -> Vec<_> {
            let text = |name: FileId| match self.snapshot.text(name) {
                Some(old) if name != update.file() => Arc::new(old.with_text(update.after.text.clone())),
                _ => update.after.clone(),
            };
            self.names_of(update.file()).into_iter().map(text).collect()
        };
        let texts: Vec<_> = updates.iter().flat_map(under_each_name).collect();
        self.snapshot.derive((*self.snapshot.settings).clone(), &texts).map_err(|error| error.to_string())
    }

    pub fn obstacle_to(&self, path: &Path) -> Option<Obstacle> {
        let (files, file) = (&*self.snapshot.files, FileId::of(path));
        if files.is_provided(path) || self.snapshot.programs.copy_holding(path).is_some() {
            return Some(Obstacle::Fetched(file));
        }
        if files.text(path).is_ok_and(|source| is_encrypted(&source.text)) {
            return Some(Obstacle::Encrypted(file));
        }
        let real = files.real_path(path);
        if !self.opened.iter().any(|opened| real.starts_with(opened)) {
            return Some(Obstacle::Outside(file));
        }
        let names = self.names_of(file);
        let reads_it = |target: usize| names.iter().any(|&name| self.built(target).uses(name));
        let is_other = |target: usize| matches!(self.roles[target], Role::Other | Role::Descendant);
        if let Some(other) = (0..self.roles.len()).find(|&target| is_other(target) && reads_it(target)) {
            return Some(Obstacle::Shared(file, self.built(other).target.key()));
        }
        let has_error =
            |built: &Arc<Built>| built.build.findings.iter().any(|it| it.is_error() && it.span.file == file);
        if self.snapshot.all.iter().filter(|built| built.target.kind == TargetKind::Files).any(has_error) {
            return Some(Obstacle::Faulty(file));
        }
        let broken = self.broken.iter().find(|&&target| reads_it(target))?;
        Some(Obstacle::ReadByBroken(file, self.built(*broken).target.key()))
    }
}

fn declaration_of(target: &Target) -> Span {
    target.spec_as::<ApplicationSpec>().map_or(target.declared_at, |spec| spec.declared_by)
}

/// Whether its objects do not show what its files do. Each loose file stands alone, so the others' still do.
pub(super) fn is_broken(built: &Built) -> bool {
    built.target.kind != TargetKind::Files && built.build.findings.iter().any(Finding::is_error)
}

pub(super) fn has_unseen_objects(built: &Built) -> bool {
    built.build.gaps.iter().any(|gap| gap.hides != Hides::Values)
}

/// Whether a change to its declaration would show, in its objects or in the values of its charts.
pub(super) fn is_visible(built: &Built) -> bool {
    !is_broken(built) && (!has_unseen_objects(built) || !built.build.charts.unrendered_values.is_empty())
}
