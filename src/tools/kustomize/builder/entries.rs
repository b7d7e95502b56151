//! The entries that name files of objects or other kustomizations.

use rayon::prelude::*;

use super::cache::FileObjects;
use super::level::{Entry, Level};
use super::schema::SchemaState;
use super::{Accumulator, Builder};
use crate::source::{EntryKind, FileId, Span, limits};
use crate::tools::kustomize::api::Api;
use crate::tools::kustomize::cost::{Cost, past_limit};
use crate::tools::kustomize::external_entry::ExternalEntry;
use crate::tools::kustomize::load::{Folder, Kind, Kustomization, is_remote, parse_inline, patch_roots};
use crate::tools::kustomize::provenance::{NamedFile, ORIGIN, path_from_top};
use crate::tools::kustomize::replay::FileUse;
use crate::tools::kustomize::resource::{Resource, Source};
use crate::tools::kustomize::tree::annotation;
use crate::tools::kustomize::{Result, plugin, refusal};
use crate::yaml::Dialect;

/// The objects of the file that `entry` names; None if it names no file.
fn read_file(folder: &Folder<'_>, (entry, span): &Entry) -> Option<Result<(FileId, FileObjects)>> {
    let is_file = folder.fetched_file(entry).is_some() || folder.kind_of(entry) == Some(EntryKind::File);
    is_file.then(|| folder.cache.file(folder, entry, *span))
}

impl Builder {
    pub(super) fn add_entries(&mut self, level: &Level<'_>, entries: &[Entry], accumulator: &mut Accumulator) {
        let folder = level.folder;
        let entries: Vec<_> = entries.iter().filter(|(entry, _)| !folder.cache.leaves_out(folder, entry)).collect();
        let files: Vec<_> = entries.par_iter().with_min_len(8).map(|entry| read_file(folder, entry)).collect();
        for ((entry, span), file) in entries.into_iter().zip(files) {
            let outcome = match file {
                Some(file) => file.and_then(|(file, objects)| {
                    self.add_objects(level, (entry, *span), Some(file), objects, accumulator)
                }),
                None => self.add_base(level, (entry, *span), accumulator),
            };
            self.note(outcome);
        }
    }

    fn add_objects(
        &mut self,
        level: &Level<'_>,
        (entry, span): (&str, Span),
        file: Option<FileId>,
        FileObjects { objects, bytes }: FileObjects,
        accumulator: &mut Accumulator,
    ) -> Result<()> {
        self.spend(Cost { objects: objects.len(), bytes, ..Cost::default() }, span)?;
        if let Some(file) = file {
            self.files.entry(file).or_default().add(FileUse { objects: objects.len(), resources: objects.len() });
        }
        for (ordinal, object) in objects.iter().enumerate() {
            let mut resource = Resource::new(object.clone(), file.map(|file| Source { file, ordinal }), &self.api);
            if self.schema == SchemaState::Unloaded && !Api::is_built_in(&resource.id.gvk) {
                self.load_built_in_schema();
            }
            if self.metadata.is_tracking {
                resource.object.set(
                    &annotation(ORIGIN),
                    NamedFile::new(level.folder, level.from_top, entry).origin(),
                    &self.metadata.cause(),
                );
            }
            self.note(accumulator.set.push(resource));
        }
        Ok(())
    }

    fn add_base(
        &mut self,
        level: &Level<'_>,
        (entry, span): (&str, Span),
        accumulator: &mut Accumulator,
    ) -> Result<()> {
        let Some((folder, kustomization)) = self.open(level, (entry, span), Kind::Kustomization)? else {
            return Ok(());
        };
        let base = self.base(&folder, &kustomization, &path_from_top(level.from_top, entry));
        self.spend(Cost { objects: base.set.len(), ..Cost::default() }, span)?;
        if accumulator.set.len() == 0 {
            accumulator.set = base.set;
        } else {
            for resource in base.set.into_resources() {
                self.note(accumulator.set.push(resource));
            }
        }
        accumulator.config.add(base.config.get())?;
        base.vars.into_iter().try_for_each(|var| accumulator.add_var(var))
    }

    pub(super) fn add_component(
        &mut self,
        level: &Level<'_>,
        entry: (&str, Span),
        accumulator: &mut Accumulator,
    ) -> Result<()> {
        if let Some((folder, kustomization)) = self.open(level, entry, Kind::Component)? {
            let from_top = path_from_top(level.from_top, entry.0);
            self.build_level(
                &Level { folder: &folder, kustomization: &kustomization, from_top: &from_top, overlay: None },
                accumulator,
            );
        }
        Ok(())
    }

    /// The kustomization that `entry` names, which must be of `kind`. None if it is remote and not at hand.
    fn open<'a>(
        &mut self,
        level: &Level<'a>,
        (entry, span): (&str, Span),
        kind: Kind,
    ) -> Result<Option<(Folder<'a>, Kustomization)>> {
        let folder = if is_remote(entry) && level.folder.kind_of(entry).is_none() {
            match level.folder.enter_remote(entry, span)? {
                Ok(folder) => folder,
                Err(external) => {
                    self.external.push(external);
                    return Ok(None);
                }
            }
        } else {
            level.folder.enter(entry, span)?
        };
        if self.chain.iter().any(|above| above.starts_with(&folder.path)) {
            self.is_cut_short = true;
            return Err(refusal(
                span,
                format!("`{entry}` is or holds a kustomization that includes this one, which is a cycle"),
            ));
        }
        if self.chain.len() >= limits::OVERLAY_DEPTH {
            self.is_cut_short = true;
            return Err(past_limit(span, limits::OVERLAY_DEPTH, "kustomizations in depth"));
        }
        // Recorded before loading, so that a cached failure is not reused where this entry would be a cycle.
        self.visited.insert(folder.path.clone());
        self.deepest = self.deepest.max(self.chain.len() + 1);
        self.spend(Cost { kustomizations: 1, ..Cost::default() }, span)?;
        let kustomization = Kustomization::load(&folder, span)?;
        match (kustomization.kind, kind) {
            (Kind::Component, Kind::Kustomization) => {
                return Err(refusal(span, format!("`{entry}` is a Component; list it under `components`")));
            }
            (Kind::Kustomization, Kind::Component) => {
                return Err(refusal(span, format!("`{entry}` is not a Component; list it under `resources`")));
            }
            _ => {}
        }
        Ok(Some((folder, kustomization)))
    }

    /// The built-in plugins that the entries configure: first those written in place, then files and kustomizations.
    pub(super) fn plugins(&mut self, level: &Level<'_>, entries: &[Entry]) -> Vec<Resource> {
        let is_inline = |(entry, _): &Entry| entry.is_empty() || entry.contains('\n') || entry.starts_with('{');
        let (inline, named): (Vec<Entry>, Vec<Entry>) = entries.iter().cloned().partition(is_inline);
        let mut accumulator = Accumulator::default();
        for (text, span) in inline {
            let roots = parse_inline(&text, span, Dialect::Kustomize, level.folder.documents).and_then(patch_roots);
            let outcome = roots.and_then(|roots| {
                self.add_objects(
                    level,
                    (level.kustomization.file_name, span),
                    None,
                    FileObjects::new(roots),
                    &mut accumulator,
                )
            });
            self.note(outcome);
        }
        self.add_entries(level, &named, &mut accumulator);
        let (built_in, others): (Vec<_>, Vec<_>) = accumulator.set.into_resources().partition(plugin::is_built_in);
        self.external.extend(others.iter().map(ExternalEntry::plugin));
        built_in
    }
}
