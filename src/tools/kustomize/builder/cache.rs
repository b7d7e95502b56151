//! What builds share: the objects of each file, and each base as it is before the final steps.
//!
//! A component is never cached, since it works on its parent's objects.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::level::Level;
use super::schema::{SchemaKey, SchemaState};
use super::{Accumulator, Builder};
use crate::manifest::Object;
use crate::source::{FileId, Sources, Span, limits};
use crate::tools::kustomize::Result;
use crate::tools::kustomize::cost::Cost;
use crate::tools::kustomize::load::{AuxiliaryFiles, Folder, Kustomization, LoadRestriction, object_roots, unreadable};
use crate::tools::kustomize::shared::SharedObject;
use crate::yaml::{Dialect, Documents, Memo, Node, Size};

/// One instance serves all builds, for as long as the files are open.
#[derive(Default)]
pub struct Cache {
    files: Memo<FileId, Option<Result<FileObjects>>>,
    bases: Memo<BaseKey, Arc<Base>>,
    left_out: FxHashSet<FileId>,
}

#[derive(Clone)]
pub struct FileObjects {
    pub objects: Arc<[SharedObject]>,
    pub bytes: usize,
}

/// All that a base depends on besides its files.
#[derive(PartialEq, Eq, Hash)]
struct BaseKey {
    folder: PathBuf,
    source_root: Option<PathBuf>,
    schema: SchemaKey,
    /// The path from the top kustomization, when `buildMetadata` has it written into annotations.
    from_top: Option<PathBuf>,
}

struct Base {
    accumulator: Accumulator,
    /// As the base left it.
    builder: Builder,
    auxiliary: AuxiliaryFiles,
    cost: Cost,
    /// How many levels of kustomizations it has, itself included.
    depth: usize,
}

impl Cache {
    /// For builds that pass over these files of resources, as if no kustomization listed them.
    pub fn leaving_out(files: FxHashSet<FileId>) -> Self {
        Self { left_out: files, ..Self::default() }
    }

    pub(super) fn leaves_out(&self, folder: &Folder<'_>, entry: &str) -> bool {
        !self.left_out.is_empty() && self.left_out.contains(&FileId::of(&folder.resolve(entry)))
    }

    /// Frees what was made from files that have changed since.
    pub fn drop_stale(&self, sources: &dyn Sources) {
        self.files.drop_stale(sources);
        self.bases.drop_stale(sources);
    }

    pub(super) fn file(&self, folder: &Folder<'_>, entry: &str, span: Span) -> Result<(FileId, FileObjects)> {
        let path = folder.permitted(entry, span)?;
        let file =
            folder.documents.parsed(&path, Dialect::Kustomize).map_err(|error| unreadable(entry, span, &error))?;
        let cached = self.files.get(FileId::of(&path), folder.documents, |documents| {
            let file = documents.parsed(&path, Dialect::Kustomize).ok()?;
            Some(object_roots(&file).map(FileObjects::new))
        });
        Ok((file.source.id, cached.unwrap_or_else(|| object_roots(&file).map(FileObjects::new))?))
    }
}

impl std::fmt::Debug for Cache {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Cache").finish_non_exhaustive()
    }
}

impl FileObjects {
    pub fn new(roots: Vec<Node>) -> Self {
        let bytes = roots.iter().map(|root| Size::of(root).in_memory()).sum();
        let share = |root| {
            let mut object = SharedObject::from(Object::written(root));
            object.share();
            object
        };
        Self { objects: roots.into_iter().map(share).collect(), bytes }
    }
}

impl Builder {
    /// What the base in `folder` hands on. The builder is left as if it had built the base itself.
    pub(super) fn base(&mut self, folder: &Folder<'_>, kustomization: &Kustomization, from_top: &Path) -> Accumulator {
        let level = Level { folder, kustomization, from_top, overlay: None };
        // Whether the built-in schema is loaded matters only to a base that brings a schema of its own.
        let unloaded = if self.schema == SchemaState::Loaded { SchemaState::Unloaded } else { self.schema };
        let mut base = self.cached_base(&level, unloaded);
        if unloaded != self.schema && base.builder.schema == SchemaState::Chosen {
            base = self.cached_base(&level, self.schema);
        }
        self.absorb(&base, folder.auxiliary);
        Arc::try_unwrap(base).map_or_else(|shared| shared.accumulator.clone(), |own| own.accumulator)
    }

    fn cached_base(&self, level: &Level<'_>, schema: SchemaState) -> Arc<Base> {
        let Folder { path, restriction, documents, cache, .. } = level.folder;
        let key = BaseKey {
            folder: path.clone(),
            source_root: match restriction {
                LoadRestriction::RootOnly => None,
                LoadRestriction::Within(root) => Some(root.to_path_buf()),
            },
            schema: SchemaKey::new(schema, &self.api),
            from_top: self.metadata.is_tracking.then(|| level.from_top.to_owned()),
        };
        let mut own = None;
        let cached = cache
            .bases
            .get(key, *documents, |documents| own.insert(Arc::new(self.build_base(level, schema, documents))).clone());
        if self.can_reuse(&cached) {
            return cached;
        }
        own.unwrap_or_else(|| Arc::new(self.build_base(level, schema, *documents)))
    }

    fn build_base(&self, level: &Level<'_>, schema: SchemaState, documents: &dyn Documents) -> Base {
        let auxiliary = AuxiliaryFiles::default();
        let folder = Folder { path: level.folder.path.clone(), documents, auxiliary: &auxiliary, ..*level.folder };
        let mut builder = Builder {
            api: self.api.clone(),
            schema,
            metadata: self.metadata.for_bases(),
            chain: self.chain.clone(),
            cost: self.cost,
            chart_namespace: self.chart_namespace.clone(),
            ..Builder::default()
        };
        let mut accumulator = Accumulator::default();
        // Loaded again through `documents`, so that the cache knows of the read.
        if let Some(kustomization) = builder.note(Kustomization::load(&folder, Span::NONE)) {
            builder.build_level(&Level { folder: &folder, kustomization: &kustomization, ..*level }, &mut accumulator);
        }
        accumulator.set.share();
        let (cost, depth) = (builder.cost - self.cost, builder.deepest.saturating_sub(self.chain.len()));
        Base { accumulator, builder, auxiliary, cost, depth }
    }

    /// Cycles and limits depend on who includes the base, and a gap on what may be run or has been fetched.
    fn can_reuse(&self, base: &Base) -> bool {
        let mut above = self.chain.iter().flat_map(|folder| folder.ancestors());
        !base.builder.is_cut_short
            && !base.builder.cost.is_past_limit()
            && base.builder.external.is_empty()
            // A chart inherits a namespace from above.
            && base.builder.inflated.first_entry.is_none()
            && self.chain.len() + base.depth <= limits::OVERLAY_DEPTH
            && !(self.cost + base.cost).is_past_limit()
            && !above.any(|folder| base.builder.visited.contains(folder))
    }

    fn absorb(&mut self, base: &Base, auxiliary: &AuxiliaryFiles) {
        let other = &base.builder;
        // A base is built alone, so no gap beside it can have caused its errors.
        if self.findings.is_empty() {
            self.findings.extend(other.findings.first().cloned());
        }
        for finding in other.findings.iter().chain(&other.remarks) {
            self.note::<()>(Err(Box::new(finding.clone())));
        }
        self.external.extend(other.external.iter().cloned());
        self.inflated.append(&other.inflated);
        self.visited.extend(other.visited.iter().cloned());
        self.files.reserve(other.files.len());
        for (&file, usage) in &other.files {
            self.files.entry(file).or_default().add(*usage);
        }
        auxiliary.add_all(&base.auxiliary);
        (self.api, self.schema) = (other.api.clone(), self.schema.max(other.schema));
        self.cost = self.cost + base.cost;
        self.deepest = self.deepest.max(self.chain.len() + base.depth);
        self.is_cut_short |= other.is_cut_short;
    }
}
