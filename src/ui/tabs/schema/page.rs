//! All that the tab shows of one kind, read away from the window's thread.

use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use crate::analysis::explain::{Example, Explainer, Explanation, FieldChange, compare};
use crate::manifest::GroupKind;
use crate::schema::Provenance;
use crate::ui::scene::Model;

/// What is left open is chosen for the user.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Topic {
    pub kind: Option<GroupKind>,
    pub version: Option<SmolStr>,
    /// The version to compare with.
    pub since: Option<SmolStr>,
}

pub struct Page {
    /// Custom kinds first, and among equals those that the workspace uses.
    pub kinds: Vec<KindChoice>,
    pub versions: Vec<SmolStr>,
    pub explanation: Explanation,
    pub comparison: Option<Comparison>,
    pub example: Option<String>,
}

pub struct KindChoice {
    pub id: GroupKind,
    /// In lower case: all that a search may find it by.
    pub names: String,
    pub source: KindSource,
    pub is_used: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum KindSource {
    Crd,
    Inferred,
    OpenApi,
    BuiltIn,
}

pub struct Comparison {
    pub since: SmolStr,
    pub changes: Vec<FieldChange>,
}

impl Topic {
    pub fn of(kind: GroupKind) -> Self {
        Self { kind: Some(kind), ..Self::default() }
    }
}

impl KindSource {
    pub fn label(self) -> &'static str {
        match self {
            Self::Crd => "CRD",
            Self::Inferred => "inferred",
            Self::OpenApi => "OpenAPI",
            Self::BuiltIn => "built in",
        }
    }
}

impl Page {
    /// Nothing if the workspace no longer knows the kind.
    pub fn read(topic: &Topic, model: &Model) -> Option<Self> {
        let build = &model.built.build;
        let explainer =
            Explainer { discovery: model.snapshot.discovery(), objects: &build.objects, reach: &build.reach };
        let kinds = kind_choices(explainer);
        let id = topic.kind.as_ref().or(kinds.first().map(|kind| &kind.id))?;
        let versions = explainer.versions(id);
        let version = topic.version.as_ref().or(versions.first())?;
        let explanation = explainer.explain(&id.at(version));
        let comparison = topic.since.as_ref().or(versions.iter().find(|&other| other != version)).map(|since| {
            Comparison { since: since.clone(), changes: compare(&explainer.root(&id.at(since)), &explanation.root) }
        });
        let example = Example::new(&explanation.gvk, model.snapshot.schemas()).as_ref().map(Example::to_yaml);
        Some(Self { kinds, versions, explanation, comparison, example })
    }
}

fn kind_choices(explainer: Explainer<'_>) -> Vec<KindChoice> {
    let mut used: FxHashSet<_> = explainer.objects.iter().map(|object| object.group_kind()).collect();
    let declared = explainer.discovery.schemas.outlines().map(|kind| KindChoice {
        id: kind.id.clone(),
        names: format!("{} {} {}", kind.id, kind.plural, kind.short_names.join(" ")).to_lowercase(),
        source: match kind.provenance {
            Provenance::Crd(_) => KindSource::Crd,
            Provenance::OpenApi(_) => KindSource::OpenApi,
            Provenance::BuiltIn => KindSource::BuiltIn,
        },
        is_used: used.remove(&kind.id),
    });
    let mut kinds: Vec<_> = declared.collect();
    kinds.extend(used.into_iter().map(|id| KindChoice {
        names: id.to_string().to_lowercase(),
        id,
        source: KindSource::Inferred,
        is_used: true,
    }));
    kinds.sort_by_cached_key(|kind| (kind.source, !kind.is_used, kind.id.clone()));
    kinds
}
