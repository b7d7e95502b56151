//! Makes references follow the objects that were renamed, moved or hashed.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::Transform;
use crate::discover::{FieldSpec, GvkPattern, TransformerConfig};
use crate::manifest::{Cause, Gvk, Object};
use crate::source::Span;
use crate::tools::kustomize::Result;
use crate::tools::kustomize::api::Api;
use crate::tools::kustomize::resource::{History, Id, Resource};
use crate::tools::kustomize::set::ResourceSet;
use crate::tools::kustomize::tree::raw_text;
use crate::yaml::{FieldPath, Node, Value};

/// Where an object is now.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Home {
    /// None for a cluster-scoped object.
    scope: Option<SmolStr>,
    written: SmolStr,
}

/// An object with a former id.
struct Candidate {
    id: Id,
    home: Home,
    history: History,
    span: Span,
    renamed_by: Arc<Cause>,
    moved_by: Arc<Cause>,
}

pub struct NameReferences {
    config: Arc<TransformerConfig>,
    /// For each kind of referrer, its fields and what they refer to.
    fields: FxHashMap<Gvk, Vec<(FieldSpec, GvkPattern)>>,
    by_former_name: FxHashMap<SmolStr, Vec<Arc<Candidate>>>,
    /// By the namespace that objects started in.
    homes: FxHashMap<SmolStr, FxHashSet<Home>>,
    walk: Arc<Cause>,
}

/// The object that holds the references, and so decides which others are in sight.
struct Referrer {
    scope: Option<SmolStr>,
    /// A RoleBinding also sees the namespaces of its service accounts.
    subject_namespaces: Vec<SmolStr>,
}

impl Home {
    fn of(resource: &Resource) -> Self {
        let scope = (!resource.id.is_cluster_scoped()).then(|| resource.id.namespace.clone());
        Self { scope, written: resource.object.namespace().unwrap_or_default().into() }
    }
}

impl Referrer {
    fn of(resource: &Resource) -> Result<Self> {
        let subjects = resource.root().get("subjects").filter(|_| resource.id.gvk.kind == "RoleBinding");
        let mut subject_namespaces = Vec::new();
        for (index, subject) in subjects.map_or(&[][..], Node::items).iter().enumerate() {
            let Some(namespace) =
                subject.get("namespace").filter(|_| subject.text_of("kind") == Some("ServiceAccount"))
            else {
                continue;
            };
            let path = FieldPath::of_keys(&["subjects"]).child(index).child("namespace");
            let blank = || resource.refusal(&path, "a subject's `namespace` must be a string, or be left out");
            subject_namespaces.push(namespace.as_str().ok_or_else(blank)?.into());
        }
        Ok(Self { scope: Home::of(resource).scope, subject_namespaces })
    }

    fn is_beside(&self, home: &Home) -> bool {
        self.scope.is_none() || home.scope.is_none() || self.scope == home.scope
    }

    fn sees(&self, home: &Home) -> bool {
        self.is_beside(home) || self.subject_namespaces.contains(&home.written)
    }
}

/// What one reference asks for.
struct Query<'a> {
    referrer: &'a Referrer,
    kind: &'a GvkPattern,
    /// What a `roleRef` says of the kind.
    role: Option<GvkPattern>,
}

fn last_cause(object: &Object, key: &str, fallback: &Arc<Cause>) -> Arc<Cause> {
    let path = FieldPath::of_keys(&["metadata", key]);
    object.changes().iter().rev().find(|change| change.path == path).map_or(fallback, |change| &change.cause).clone()
}

/// Whether the outermost affixes are the same, which suggests that both came through the same overlays.
fn end_alike(a: &[SmolStr], b: &[SmolStr], empty_matches: bool) -> bool {
    if a.is_empty() || b.is_empty() { empty_matches || a.len() == b.len() } else { a.ends_with(b) || b.ends_with(a) }
}

impl NameReferences {
    pub fn new(config: Arc<TransformerConfig>) -> Self {
        let (fields, by_former_name, homes) = Default::default();
        Self { config, fields, by_former_name, homes, walk: Cause::written("name references", Span::NONE) }
    }

    fn index(&mut self, resource: &Resource) {
        let (original, home) = (resource.original_id(), Home::of(resource));
        self.fields.entry(original.gvk.clone()).or_insert_with(|| {
            let all = self
                .config
                .name_reference
                .iter()
                .flat_map(|entry| entry.referrers.iter().map(|spec| (spec, &entry.target)));
            all.filter(|(spec, _)| spec.gvk.matches(&original.gvk))
                .map(|(spec, kind)| (spec.clone(), kind.clone()))
                .collect()
        });
        if !original.is_cluster_scoped() {
            self.homes.entry(original.namespace.clone()).or_default().insert(home.clone());
        }
        if resource.history.former.is_empty() {
            return;
        }
        let candidate = Arc::new(Candidate {
            id: resource.id.clone(),
            home,
            history: resource.history.clone(),
            span: resource.object.locate(&FieldPath::ROOT),
            renamed_by: last_cause(&resource.object, "name", &self.walk),
            moved_by: last_cause(&resource.object, "namespace", &self.walk),
        });
        for former in &resource.history.former {
            let named = self.by_former_name.entry(former.name.clone()).or_default();
            if !named.last().is_some_and(|last| Arc::ptr_eq(last, &candidate)) {
                named.push(candidate.clone());
            }
        }
    }

    /// Narrows the objects that once had `name` down to those that the reference may mean.
    fn candidates(&self, name: &str, namespace: Option<&str>, query: &Query<'_>, history: &History) -> Vec<&Candidate> {
        let referrer = query.referrer;
        let started_in =
            |namespace| self.homes.get(namespace).is_some_and(|homes| homes.iter().any(|home| referrer.sees(home)));
        let is_original_namespace = namespace.is_some_and(started_in);
        let fits = |candidate: &&Candidate| {
            let former = &candidate.history.former;
            let was = |kind: &GvkPattern| former.iter().any(|id| kind.matches(&id.gvk));
            let id = if is_original_namespace { &former[0] } else { &candidate.id };
            was(query.kind)
                && query.role.as_ref().is_none_or(was)
                && namespace.is_none_or(|namespace| id.namespace == namespace)
                && (referrer.is_beside(&candidate.home)
                    || (candidate.id.gvk.kind == "ServiceAccount" && referrer.sees(&candidate.home)))
        };
        let mut found: Vec<&Candidate> =
            self.by_former_name.get(name).into_iter().flatten().map(Arc::as_ref).filter(fits).collect();
        for empty_matches in [true, false] {
            if found.len() > 1 {
                found.retain(|Candidate { history: other, .. }| {
                    end_alike(&other.prefixes, &history.prefixes, empty_matches)
                        && end_alike(&other.suffixes, &history.suffixes, empty_matches)
                });
            }
        }
        found
    }

    /// The reference at `path` is a name, or a map with a name and perhaps a namespace.
    fn repair(&self, resource: &mut Resource, path: &FieldPath, query: &Query<'_>) -> Result<()> {
        let Some(reference) = resource.root().at(path).filter(|reference| !reference.is_null()) else { return Ok(()) };
        let (name, is_map) = match &reference.value {
            Value::Scalar(_) => (reference, false),
            _ => (reference.get("name").ok_or_else(|| resource.refusal(path, "this reference has no `name`"))?, true),
        };
        let found = self.candidates(raw_text(name), reference.get("namespace").map(raw_text), query, &resource.history);
        let Some(&first) = found.first() else { return Ok(()) };
        if found
            .iter()
            .any(|other| other.id.name != first.id.name || (is_map && other.home.written != first.home.written))
        {
            let fault = *resource.refusal(
                path,
                format!("`{}` could mean {} objects, so kustomize cannot update it", raw_text(name), found.len()),
            );
            return Err(Box::new(
                found.iter().fold(fault, |fault, other| fault.with_related(other.span, other.id.to_string())),
            ));
        }
        if raw_text(name) != first.id.name {
            let name_path = if is_map { path.child("name") } else { path.clone() };
            resource.object.set(&name_path, Node::string(first.id.name.clone()), &first.renamed_by);
        }
        if is_map && !first.home.written.is_empty() {
            resource.object.set(&path.child("namespace"), Node::string(first.home.written.clone()), &first.moved_by);
        }
        Ok(())
    }
}

fn role_kind(root: &Node, spec: &FieldSpec) -> Option<GvkPattern> {
    let role = root.get("roleRef").filter(|_| spec.path.ends_with("roleRef/name"))?;
    Some(GvkPattern {
        group: raw_text(role.get("apiGroup")?).into(),
        kind: raw_text(role.get("kind")?).into(),
        ..GvkPattern::default()
    })
}

impl Transform for NameReferences {
    fn prepare(&mut self, set: &mut ResourceSet, _: &Api) -> Result<()> {
        set.iter().for_each(|resource| self.index(resource));
        Ok(())
    }

    fn apply(&self, resource: &mut Resource, _: &Api) -> Result<bool> {
        let referrer = Referrer::of(resource)?;
        for (spec, kind) in self.fields.get(&resource.original_id().gvk).into_iter().flatten() {
            for path in resource.follow(spec, false, &self.walk)? {
                let query = Query { referrer: &referrer, kind, role: role_kind(resource.root(), spec) };
                match resource.root().at(&path).and_then(Node::as_list).map(<[Node]>::len) {
                    Some(length) => {
                        (0..length).try_for_each(|index| self.repair(resource, &path.child(index), &query))?
                    }
                    None => self.repair(resource, &path, &query)?,
                }
            }
        }
        Ok(false)
    }
}
