//! Makes references follow the objects that were renamed, moved or hashed.

use std::collections::BTreeSet;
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
use crate::tools::kustomize::shared::Settings;
use crate::tools::kustomize::tree::raw_text;
use crate::yaml::{FieldPath, Node, Value};

/// The namespace that an object is in now.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Location {
    /// None for a cluster-scoped object.
    scope: Option<SmolStr>,
    written: SmolStr,
}

/// An object with a former id.
struct Candidate {
    id: Id,
    location: Location,
    history: History,
    span: Span,
    renamed_by: Arc<Cause>,
    moved_by: Arc<Cause>,
}

/// The candidates that once had one name, in the order of the build.
#[derive(Default)]
struct Candidates {
    all: Vec<Arc<Candidate>>,
    /// Positions in `all` by [`Location::scope`], so that a base in many namespaces costs each reference only its own.
    /// Filled only where there are several.
    by_scope: FxHashMap<Option<SmolStr>, Vec<usize>>,
}

impl Candidates {
    fn index_scopes(&mut self) {
        if self.all.len() > 1 {
            for (position, candidate) in self.all.iter().enumerate() {
                self.by_scope.entry(candidate.location.scope.clone()).or_default().push(position);
            }
        }
    }

    /// Those in `scopes` and the cluster-scoped ones; all of them for no `scopes`.
    fn in_scopes(&self, scopes: Option<&[Option<SmolStr>]>) -> Vec<&Candidate> {
        let Some(scopes) = scopes.filter(|_| self.all.len() > 1) else {
            return self.all.iter().map(Arc::as_ref).collect();
        };
        let found = scopes.iter().chain([&None]).filter_map(|scope| self.by_scope.get(scope));
        let positions: BTreeSet<usize> = found.flatten().copied().collect();
        positions.into_iter().map(|position| &*self.all[position]).collect()
    }
}

/// The fields of one kind that refer to others, each with the kind that it refers to.
struct ReferenceFields {
    specs: Vec<(FieldSpec, GvkPattern)>,
    settings: Settings,
}

pub struct NameReferences {
    config: Arc<TransformerConfig>,
    /// By the kind of the referrer.
    fields: FxHashMap<Gvk, ReferenceFields>,
    by_former_name: FxHashMap<SmolStr, Candidates>,
    /// By the namespace that objects started in.
    locations: FxHashMap<SmolStr, FxHashSet<Location>>,
    walk: Arc<Cause>,
}

/// The object that holds the references, whose namespace limits what they can mean.
struct Referrer {
    scope: Option<SmolStr>,
    /// A RoleBinding also sees the namespaces of its service accounts.
    subject_namespaces: Vec<SmolStr>,
}

impl Location {
    fn of(resource: &Resource) -> Self {
        let scope = (!resource.id.is_cluster_scoped()).then(|| resource.id.namespace.clone());
        Self { scope, written: resource.object.namespace().unwrap_or_default().into() }
    }
}

impl Referrer {
    fn of(resource: &Resource) -> Result<Self> {
        let subjects = if resource.id.gvk.kind == "RoleBinding" { resource.root().get("subjects") } else { None };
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
        Ok(Self { scope: Location::of(resource).scope, subject_namespaces })
    }

    fn is_beside(&self, location: &Location) -> bool {
        self.scope.is_none() || location.scope.is_none() || self.scope == location.scope
    }

    /// The namespaces in which it can see anything; None for all.
    fn scopes(&self) -> Option<Vec<Option<SmolStr>>> {
        let of_subject = |namespace: &SmolStr| if namespace.is_empty() { "default".into() } else { namespace.clone() };
        let scopes = self.subject_namespaces.iter().map(of_subject).chain([self.scope.clone()?]);
        Some(scopes.map(Some).collect())
    }

    fn sees(&self, location: &Location) -> bool {
        self.is_beside(location) || self.subject_namespaces.contains(&location.written)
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
        let (fields, by_former_name, locations) = Default::default();
        Self { config, fields, by_former_name, locations, walk: Cause::written("name references", Span::NONE) }
    }

    fn index(&mut self, resource: &Resource) {
        let (original, location) = (resource.original_id(), Location::of(resource));
        self.fields.entry(original.gvk.clone()).or_insert_with(|| {
            let all = self
                .config
                .name_reference
                .iter()
                .flat_map(|entry| entry.referrers.iter().map(|spec| (spec, &entry.target)));
            let own = all.filter(|(spec, _)| spec.gvk.matches(&original.gvk));
            let specs: Vec<_> = own.map(|(spec, kind)| (spec.clone(), kind.clone())).collect();
            ReferenceFields { settings: Settings::of_specs(specs.iter().map(|(spec, _)| spec)), specs }
        });
        if !original.is_cluster_scoped() {
            self.locations.entry(original.namespace.clone()).or_default().insert(location.clone());
        }
        if resource.history.former.is_empty() {
            return;
        }
        let candidate = Arc::new(Candidate {
            id: resource.id.clone(),
            location,
            history: resource.history.clone(),
            span: resource.object.locate(&FieldPath::ROOT),
            renamed_by: last_cause(&resource.object, "name", &self.walk),
            moved_by: last_cause(&resource.object, "namespace", &self.walk),
        });
        for former in &resource.history.former {
            let named = self.by_former_name.entry(former.name.clone()).or_default();
            if !named.all.last().is_some_and(|last| Arc::ptr_eq(last, &candidate)) {
                named.all.push(candidate.clone());
            }
        }
    }

    /// Narrows the objects that once had `name` down to those that the reference may mean.
    fn candidates(&self, name: &str, namespace: Option<&str>, query: &Query<'_>, history: &History) -> Vec<&Candidate> {
        let Some(named) = self.by_former_name.get(name) else { return Vec::new() };
        let referrer = query.referrer;
        let own = Location { scope: referrer.scope.clone(), written: referrer.scope.clone().unwrap_or_default() };
        let sees_any = |locations: &FxHashSet<Location>| {
            locations.contains(&own) || locations.iter().any(|location| referrer.sees(location))
        };
        let is_original_namespace = namespace.and_then(|namespace| self.locations.get(namespace)).is_some_and(sees_any);
        let scopes = match namespace {
            Some(namespace) if !is_original_namespace => Some(vec![Some(namespace.into())]),
            _ => referrer.scopes(),
        };
        let fits = |candidate: &&Candidate| {
            let former = &candidate.history.former;
            let was = |kind: &GvkPattern| former.iter().any(|id| kind.matches(&id.gvk));
            let id = if is_original_namespace { &former[0] } else { &candidate.id };
            was(query.kind)
                && query.role.as_ref().is_none_or(was)
                && namespace.is_none_or(|namespace| id.namespace == namespace)
                && (referrer.is_beside(&candidate.location)
                    || (candidate.id.gvk.kind == "ServiceAccount" && referrer.sees(&candidate.location)))
        };
        let mut found = named.in_scopes(scopes.as_deref());
        found.retain(fits);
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

    /// Whether an earlier build's look at the same object shows that it names nothing that has a former id.
    fn is_known_to_need_nothing(&self, resource: &Resource, fields: &ReferenceFields) -> bool {
        let Some(derived) = resource.object.derived() else { return false };
        let names = derived.referenced_names.get(fields.settings, || referenced_names(resource.root(), fields));
        names
            .and_then(Option::as_ref)
            .is_some_and(|names| !names.iter().any(|name| self.by_former_name.contains_key(name)))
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
            .any(|other| other.id.name != first.id.name || (is_map && other.location.written != first.location.written))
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
        if is_map && !first.location.written.is_empty() {
            resource.object.set(
                &path.child("namespace"),
                Node::string(first.location.written.clone()),
                &first.moved_by,
            );
        }
        Ok(())
    }
}

/// None if kustomize's walk to the fields fails or leaves something behind.
fn referenced_names(root: &Node, fields: &ReferenceFields) -> Option<Vec<SmolStr>> {
    let mut names = Vec::new();
    for (spec, _) in &fields.specs {
        let reach = spec.reach(root, false);
        if reach.obstacle.is_some() || !reach.leftovers.is_empty() {
            return None;
        }
        for field in reach.fields.iter().filter_map(|path| root.at(path)) {
            for reference in field.as_list().unwrap_or(std::slice::from_ref(field)) {
                let name = if reference.as_scalar().is_some() { reference } else { reference.get("name")? };
                names.push(raw_text(name).into());
            }
        }
    }
    Some(names)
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
        for resource in set.iter() {
            self.index(resource);
        }
        for named in self.by_former_name.values_mut() {
            named.index_scopes();
        }
        Ok(())
    }

    fn apply(&self, resource: &mut Resource, _: &Api) -> Result<bool> {
        let referrer = Referrer::of(resource)?;
        let Some(fields) = self.fields.get(&resource.original_id().gvk) else { return Ok(false) };
        if self.is_known_to_need_nothing(resource, fields) {
            return Ok(false);
        }
        for (spec, kind) in &fields.specs {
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
