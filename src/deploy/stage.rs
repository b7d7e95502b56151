//! A build together with what it read, so that it is redone only when one of those files changes.

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::{Build, BuildRequest, Target, build, rebuild};
use crate::manifest::Object;
use crate::source::FileId;
use crate::yaml::Reads;

/// What can have happened to the files since the former stages were built.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileChanges {
    OnlyTexts,
    /// Files may also have come, gone or been relinked.
    Any,
}

/// What a target spends on indexing and checking an object, even one that it shares.
const BYTES_PER_OBJECT: usize = 512;
/// The first write to an object copies the maps on the way to it.
const BYTES_PER_COPY: usize = 2048;

type Positions = FxHashMap<SmolStr, Vec<usize>>;

#[derive(Debug)]
pub struct Stage {
    pub target: Target,
    pub build: Arc<Build>,
    pub(super) reads: Reads,
    /// About how much memory it adds to that of its files, as of its last whole build.
    pub(super) added_bytes: usize,
    /// Shared by a run of stages that were patched one from another, in which each object keeps its position and kind.
    by_kind: Arc<OnceLock<Positions>>,
}

impl Stage {
    /// `former` must have been built with the same mode, recipe, options and discovery.
    pub fn of(request: &BuildRequest<'_>, former: Option<&Arc<Self>>, changes: FileChanges) -> Arc<Self> {
        let former = former.filter(|former| former.target.builds_like(request.target));
        match former.and_then(|former| Some((former, former.reads.changed(request.documents)?))) {
            Some((former, changed)) if changed.is_empty() => former.clone(),
            Some((former, changed)) if changes == FileChanges::OnlyTexts => {
                Arc::new(former.patched(request, &changed).unwrap_or_else(|| Self::fresh(request, Some(former))))
            }
            _ => Arc::new(Self::fresh(request, former)),
        }
    }

    /// For a build that no later one will start from.
    pub fn uncached(target: &Target, build: Build) -> Arc<Self> {
        Arc::new(Self {
            target: target.clone(),
            build: Arc::new(build),
            reads: Reads::default(),
            added_bytes: 0,
            by_kind: Arc::default(),
        })
    }

    fn fresh(request: &BuildRequest<'_>, former: Option<&Arc<Self>>) -> Self {
        let _span = tracing::info_span!("build", target = %request.target.key()).entered();
        let (mut build, reads) =
            Reads::of(request.documents, |documents| build(&BuildRequest { documents, ..*request }));
        tracing::debug!(objects = build.objects.len(), gaps = build.gaps.len(), "built");
        if let Some(former) = former {
            keep_trees(&mut build.objects, &former.build.objects);
        }
        let added_bytes = build.objects.iter().map(|object| added_bytes(object)).sum();
        Self { target: request.target.clone(), build: Arc::new(build), reads, added_bytes, by_kind: Arc::default() }
    }

    fn patched(&self, request: &BuildRequest<'_>, edited: &[FileId]) -> Option<Self> {
        let mut build = self.build.clone();
        for file in edited {
            build = Arc::new(rebuild(&build, request, file.path())?);
        }
        tracing::debug!(target_id = %self.target.id, files = edited.len(), "redid only the edited files");
        let reads = self.reads.renewed(request.documents);
        Some(Self {
            target: self.target.clone(),
            build,
            reads,
            added_bytes: self.added_bytes,
            by_kind: self.by_kind.clone(),
        })
    }

    /// Whether both have the same objects in the same positions, but for edits that no other object can notice.
    pub fn is_version_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.by_kind, &other.by_kind)
    }

    pub fn objects_of_kind<'a>(
        &'a self,
        group: &'a str,
        kind: &str,
    ) -> impl Iterator<Item = &'a Arc<Object>> + use<'a> {
        let by_kind = self.by_kind.get_or_init(|| {
            let mut by_kind = Positions::default();
            for (position, object) in self.build.objects.iter().enumerate() {
                by_kind.entry(object.kind().into()).or_default().push(position);
            }
            by_kind
        });
        let objects = by_kind.get(kind).into_iter().flatten().map(|&position| &self.build.objects[position]);
        objects.filter(move |object| object.group() == group)
    }

    /// The files whose content the build asked for, in no order.
    pub fn files_read(&self) -> impl Iterator<Item = FileId> {
        self.reads.contents()
    }

    /// Whether the build read this file's content.
    pub fn uses(&self, file: FileId) -> bool {
        self.reads.has_content_of(file)
    }
}

fn added_bytes(object: &Object) -> usize {
    BYTES_PER_OBJECT + if object.changes().is_empty() { 0 } else { BYTES_PER_COPY } + object.added_bytes()
}

/// Gives each object that came out as before its former tree, so that its scan and its validation are not redone.
fn keep_trees(objects: &mut [Arc<Object>], former: &[Arc<Object>]) {
    let trees: FxHashMap<_, _> = former.iter().map(|it| ((it.span(), it.namespace(), it.name()), it.root())).collect();
    objects.par_iter_mut().with_min_len(256).filter_map(Arc::get_mut).for_each(|object| {
        let tree = trees.get(&(object.span(), object.namespace(), object.name()));
        if let Some(tree) = tree.filter(|tree| tree.is_identical(object.root())).map(|&tree| tree.clone()) {
            object.restyle(|root| *root = tree);
        }
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::manifest::fixture::objects;

    #[test]
    fn only_an_object_that_came_out_as_before_keeps_its_tree() {
        let text =
            "{apiVersion: v1, kind: A, metadata: {name: a}}\n---\n{apiVersion: v1, kind: B, metadata: {name: b}}";
        let (former, mut fresh) = (objects(text), objects(&text.replace("kind: B", "kind: C")));
        keep_trees(&mut fresh, &former);
        assert_eq!([0, 1].map(|at| fresh[at].root().shares(former[at].root())), [true, false]);
    }
}
