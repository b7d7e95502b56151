//! The schemas that `fetch` has brought for the kinds whose CRDs are not among the files.

use std::collections::BTreeSet;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::Snapshot;
use crate::deploy::{Stage, TreeNode};
use crate::manifest::{GroupKind, Gvk, Object, read_objects};
use crate::schema::Schemas;
use crate::source::FileId;
use crate::tools::{FetchedCopy, GapCause, Programs, Remote};
use crate::yaml::{Dialect, Documents, Node};

#[derive(Debug, Default)]
pub struct FetchedSchemas {
    /// Each with the archive of the chart that holds it.
    pub of_charts: Vec<(Arc<Object>, FileId)>,
    pub published: IndexMap<Gvk, Node>,
}

impl FetchedSchemas {
    /// A chart that some target uses comes before the catalogue.
    pub fn read<'a>(
        nodes: &[TreeNode],
        crds: impl Iterator<Item = &'a Arc<Object>>,
        given: &Schemas,
        documents: &dyn Documents,
        programs: &dyn Programs,
    ) -> Self {
        let mut fetched = Self::default();
        if !programs.has_fetched() {
            return fetched;
        }
        let defined: FxHashSet<_> = crds.map(|crd| defined_kind(crd)).collect();
        let mut lacking = custom_kinds(nodes.iter().map(|node| &*node.stage), given);
        lacking.retain(|gvk| !defined.contains(&gvk.group_kind()));
        let wanted: FxHashSet<_> = lacking.iter().map(Gvk::group_kind).collect();
        for copy in programs.fetched_copies().iter().filter(|copy| copy.crds.iter().any(|it| wanted.contains(&it.0))) {
            let archive = FileId::of(&copy.path);
            if !nodes.iter().any(|node| node.stage.uses(archive)) {
                continue;
            }
            for (kind, path) in copy.crds.iter().filter(|(kind, _)| wanted.contains(kind)) {
                let Ok(file) = documents.parsed(path, Dialect::Kubectl) else { continue };
                fetched.of_charts.extend(read_objects(&file).objects.into_iter().map(|crd| (crd, archive)));
                lacking.retain(|gvk| gvk.group_kind() != *kind);
            }
        }
        for gvk in lacking {
            let path = programs.fetched(&Remote::Schema(gvk.clone()));
            let file = path.and_then(|path| documents.parsed(&path, Dialect::Kubectl).ok());
            fetched.published.extend(file.and_then(|file| Some((gvk, file.documents.first()?.root.clone()))));
        }
        fetched
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        let places = |it: &Self| it.published.values().map(|schema| schema.span).collect::<Vec<_>>();
        places(self) == places(other)
    }
}

/// The kinds in use that `known` lacks, and that a CRD could define.
fn custom_kinds<'a>(stages: impl Iterator<Item = &'a Stage>, known: &Schemas) -> BTreeSet<Gvk> {
    let objects = stages.flat_map(|stage| &stage.build.objects);
    let written: FxHashSet<_> = objects.map(|object| (object.api_version(), object.kind())).collect();
    let kinds = written.into_iter().map(|(api_version, kind)| Gvk::new(api_version, kind));
    kinds.filter(|gvk| gvk.group.contains('.') && !known.has_kind(&gvk.group_kind())).collect()
}

impl Snapshot {
    /// What the gaps of the shown targets wait for.
    pub fn unfetched(&self) -> BTreeSet<Remote> {
        let remote = |cause: &GapCause| match cause {
            GapCause::NotFetched(remote) => Some(remote.clone()),
            _ => None,
        };
        self.gaps().filter_map(|(_, gap)| remote(&gap.cause)).collect()
    }

    /// The bases, files, charts and repositories that came from the fetch cache.
    pub fn fetched_sources(&self) -> Vec<Arc<FetchedCopy>> {
        let mut copies = self.programs.fetched_copies();
        copies.retain(|copy| !matches!(copy.remote, Remote::Schema(_)));
        copies
    }

    /// The custom kinds of the shown targets for which only the catalogue could have a schema.
    pub fn kinds_without_crd(&self) -> BTreeSet<Gvk> {
        custom_kinds(self.built.iter().map(|built| &*built.stage), &self.schema_set.usual.discovery.schemas)
    }
}

pub(super) fn defined_kind(crd: &Object) -> GroupKind {
    let text = |keys: &[&str]| crd.root().dig(keys).and_then(|node| node.text()).unwrap_or_default();
    GroupKind::new(text(&["spec", "group"]), text(&["spec", "names", "kind"]))
}
