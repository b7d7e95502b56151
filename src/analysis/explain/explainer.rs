//! The kinds that a workspace can explain, and one of them explained.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::Arc;

use smol_str::SmolStr;

use super::{Fact, Field, Marks};
use crate::deploy::Reach;
use crate::discover::Discovery;
use crate::manifest::{GroupKind, Gvk, Object};
use crate::schema::{Conversion, KindSchema, Scope, VersionSchema};
use crate::source::count;

#[derive(Clone, Copy)]
pub struct Explainer<'a> {
    pub discovery: &'a Discovery,
    /// A kind without a schema has its fields inferred from these.
    pub objects: &'a [Arc<Object>],
    pub reach: &'a Reach,
}

/// One version of one kind.
#[derive(Clone, Debug)]
pub struct Explanation {
    pub gvk: Gvk,
    /// `None` when the structure is inferred.
    pub kind: Option<Arc<KindSchema>>,
    pub root: Field,
    pub marks: Marks,
    pub object_count: usize,
}

impl Explainer<'_> {
    /// The kinds that have a schema, and those that are known only from objects.
    pub fn kinds(&self) -> BTreeSet<GroupKind> {
        let declared = self.discovery.schemas.outlines().map(|kind| kind.id.clone());
        declared.chain(self.objects.iter().map(|object| object.group_kind())).collect()
    }

    /// The one that a server prefers comes first.
    pub fn versions(&self, id: &GroupKind) -> Vec<SmolStr> {
        let mut versions: Vec<_> = match self.discovery.schemas.kind(id) {
            Some(kind) => kind.versions.iter().map(|version| (version.served, version.name.clone())).collect(),
            None => self.objects_of(id).map(|object| (true, object.gvk().version)).collect(),
        };
        versions.sort_by_cached_key(|(served, name)| (Reverse((*served, maturity(name))), name.clone()));
        versions.dedup();
        versions.into_iter().map(|(_, name)| name).collect()
    }

    pub fn explain(&self, gvk: &Gvk) -> Explanation {
        let objects = self.objects_at(gvk);
        let kind = self.discovery.schemas.kind(&gvk.group_kind());
        Explanation {
            gvk: gvk.clone(),
            kind: kind.filter(|kind| kind.version(&gvk.version).is_some()).cloned(),
            root: self.root(gvk),
            marks: Marks::new(gvk, &objects, self.discovery, self.reach),
            object_count: objects.len(),
        }
    }

    pub fn root(&self, gvk: &Gvk) -> Field {
        let objects: Vec<_> = self.objects_at(gvk).into_iter().map(Object::root).collect();
        Field::root(self.discovery.schemas.schema(gvk), &objects).in_release(self.discovery.schemas.kube_version)
    }

    fn objects_at(&self, gvk: &Gvk) -> Vec<&Object> {
        let api_version = gvk.api_version();
        self.objects_of(&gvk.group_kind()).filter(|object| object.api_version() == api_version).collect()
    }

    fn objects_of(&self, id: &GroupKind) -> impl Iterator<Item = &Object> {
        self.objects.iter().map(Arc::as_ref).filter(|object| object.is(&id.group, &id.kind))
    }
}

/// Orders versions as Kubernetes does: `v2`, `v1`, `v2beta1`, `v1beta2`, `v1alpha1`, and then any other name.
fn maturity(version: &str) -> Option<(u8, u32, u32)> {
    let numbers = version.strip_prefix('v')?;
    let staged = |stage, word| numbers.split_once(word).map(|(major, minor)| (stage, major, minor));
    let (stage, major, minor) = staged(0, "alpha").or(staged(1, "beta")).unwrap_or((2, numbers, "0"));
    Some((stage, major.parse().ok()?, minor.parse().ok()?))
}

impl Explanation {
    /// About the kind as a whole.
    pub fn facts(&self) -> Vec<Fact> {
        let Some(kind) = &self.kind else {
            let text = format!("from {}, as no schema is at hand", count(self.object_count, "object"));
            return vec![Fact { label: "inferred", text }];
        };
        let names = [&kind.plural, &kind.singular].into_iter().chain(&kind.short_names).map(SmolStr::as_str);
        let scope = if kind.scope == Scope::Cluster { "cluster" } else { "namespaced" };
        let conversion = match kind.conversion {
            Conversion::BuiltIn => None,
            Conversion::None => Some("none: only apiVersion changes"),
            Conversion::Webhook => Some("by webhook"),
        };
        let versions = kind.versions.iter().map(|version| version_label(version, kind));
        let facts = [
            ("scope", Some(scope.to_owned())),
            ("names", Some(names.filter(|name| !name.is_empty()).collect::<Vec<_>>().join(", "))),
            ("versions", Some(versions.collect::<Vec<_>>().join(", "))),
            ("conversion", conversion.map(Into::into)),
        ];
        facts.into_iter().filter_map(|(label, text)| Some(Fact { label, text: text? })).collect()
    }
}

fn version_label(version: &VersionSchema, kind: &KindSchema) -> String {
    let notes = [
        Some(if version.served { "served" } else { "not served" }),
        // Only a CRD says which version is stored.
        (version.storage && kind.conversion != Conversion::BuiltIn).then_some("storage"),
        version.deprecated.then_some("deprecated"),
    ];
    format!("{} ({})", version.name, notes.into_iter().flatten().collect::<Vec<_>>().join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_are_ordered_by_maturity() {
        let ordered = ["v10", "v2", "v1", "v2beta1", "v1beta2", "v1beta1", "v3alpha1", "next"];
        assert!(ordered.is_sorted_by(|a, b| maturity(a) > maturity(b)));
    }
}
