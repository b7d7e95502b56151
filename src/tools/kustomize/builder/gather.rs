//! The entries that name files of objects or other kustomizations.

use rayon::prelude::*;
use smol_str::SmolStr;

use super::level::Level;
use super::{Builder, Gathering};
use crate::manifest::Object;
use crate::source::{Code, EntryKind, FileId, Finding, Span, limits};
use crate::tools::kustomize::external::Foreign;
use crate::tools::kustomize::load::{Folder, Kind, Kustomization, is_remote, object_roots, parse_inline, patch_roots};
use crate::tools::kustomize::provenance::{ORIGIN, annotation, file_origin, onward};
use crate::tools::kustomize::resource::{Resource, Source};
use crate::tools::kustomize::{Result, plugin, refusal};
use crate::yaml::{Dialect, Node};

pub type Entry = (SmolStr, Span);

/// The objects of the file that `entry` names; None if it names no file.
fn read_file(folder: &Folder<'_>, (entry, span): &Entry) -> Option<Result<(FileId, Vec<Node>)>> {
    let read = || folder.resource_file(entry, *span).and_then(|file| Ok((file.source.id, object_roots(&file)?)));
    (folder.kind_of(entry) == Some(EntryKind::File)).then(read)
}

fn past_limit(span: Span, what: &str, limit: usize) -> Box<Finding> {
    Box::new(Finding::new(Code::LimitExceeded, span, format!("this build is past the limit of {limit} {what}")))
}

impl Builder {
    pub(super) fn gather(&mut self, level: &Level<'_>, entries: &[Entry], gathering: &mut Gathering) {
        let files: Vec<_> = entries.par_iter().with_min_len(8).map(|entry| read_file(level.folder, entry)).collect();
        for ((entry, span), file) in entries.iter().zip(files) {
            let outcome = match file {
                Some(file) => {
                    file.and_then(|(file, roots)| self.add_objects(level, (entry, *span), Some(file), roots, gathering))
                }
                None => self.add_base(level, (entry, *span), gathering),
            };
            self.note(outcome);
        }
    }

    fn add_objects(
        &mut self,
        level: &Level<'_>,
        (entry, span): (&str, Span),
        file: Option<FileId>,
        roots: Vec<Node>,
        gathering: &mut Gathering,
    ) -> Result<()> {
        self.loaded += roots.len();
        if self.loaded > limits::BUILT_OBJECTS {
            return Err(past_limit(span, "objects", limits::BUILT_OBJECTS));
        }
        if let Some(usage) = file.map(|file| self.files.entry(file).or_default()) {
            (usage.objects, usage.resources) = (roots.len(), usage.resources + roots.len());
        }
        for (ordinal, root) in roots.into_iter().enumerate() {
            let mut resource =
                Resource::new(Object::written(root), file.map(|file| Source { file, ordinal }), &self.api);
            if self.metadata.is_tracking {
                resource.object.set(
                    &annotation(ORIGIN),
                    file_origin(&onward(level.way, entry)),
                    &self.metadata.cause(),
                );
            }
            self.note(gathering.set.push(resource));
        }
        Ok(())
    }

    fn add_base(&mut self, level: &Level<'_>, entry: (&str, Span), gathering: &mut Gathering) -> Result<()> {
        let mut base = Gathering::default();
        self.descend(level, entry, Kind::Kustomization, &mut base)?;
        if gathering.set.len() == 0 {
            gathering.set = base.set;
        } else {
            for resource in base.set.into_resources() {
                self.note(gathering.set.push(resource));
            }
        }
        gathering.config.add(base.config.get())?;
        base.vars.into_iter().try_for_each(|var| gathering.add_var(var))
    }

    /// Builds the kustomization that `entry` names, which must be of `kind`.
    pub(super) fn descend(
        &mut self,
        level: &Level<'_>,
        (entry, span): (&str, Span),
        kind: Kind,
        gathering: &mut Gathering,
    ) -> Result<()> {
        if is_remote(entry) && level.folder.kind_of(entry).is_none() {
            self.foreign.push(Foreign::remote(entry, span));
            return Ok(());
        }
        let folder = level.folder.enter(entry, span)?;
        if self.chain.iter().any(|above| above.starts_with(&folder.path)) {
            return Err(refusal(
                span,
                format!("`{entry}` is or holds a kustomization that includes this one, which is a cycle"),
            ));
        }
        if self.chain.len() >= limits::OVERLAY_DEPTH {
            return Err(past_limit(span, "kustomizations in depth", limits::OVERLAY_DEPTH));
        }
        if self.visited.len() >= limits::OVERLAYS {
            return Err(past_limit(span, "kustomizations", limits::OVERLAYS));
        }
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
        self.build_level(
            &Level { folder: &folder, kustomization: &kustomization, way: &onward(level.way, entry), overlay: None },
            gathering,
        );
        Ok(())
    }

    /// The built-in plugins that the entries configure: first those written in place, then files and kustomizations.
    pub(super) fn plugins(&mut self, level: &Level<'_>, entries: &[Entry]) -> Vec<Resource> {
        let is_inline = |(entry, _): &Entry| entry.is_empty() || entry.contains('\n') || entry.starts_with('{');
        let (inline, named): (Vec<Entry>, Vec<Entry>) = entries.iter().cloned().partition(is_inline);
        let mut gathering = Gathering::default();
        for (text, span) in inline {
            let roots = parse_inline(&text, span, Dialect::Kustomize, level.folder.documents).and_then(patch_roots);
            let outcome = roots.and_then(|roots| {
                self.add_objects(level, (level.kustomization.file_name, span), None, roots, &mut gathering)
            });
            self.note(outcome);
        }
        self.gather(level, &named, &mut gathering);
        let (built_in, others): (Vec<_>, Vec<_>) = gathering.set.into_resources().partition(plugin::is_built_in);
        self.foreign.extend(others.iter().map(Foreign::plugin));
        built_in
    }
}
