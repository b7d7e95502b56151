//! All the kinds that a workspace knows.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::builtin::KINDS;
use super::lazy::{LazyKind, LazyVersion};
use super::{KindSchema, KubeVersion, Provenance, Schema, Scope, crd, lifetime, lifetimes, openapi};
use crate::manifest::{GroupKind, Gvk, Object};
use crate::source::{Code, Finding, Span};
use crate::yaml::{Node, ParsedFile};

/// The built-in kinds, overlaid with those of CRDs and of a cluster's own OpenAPI.
#[derive(Clone, Debug, Default)]
pub struct Schemas {
    /// `None` if nobody named one. The cluster may then have any of [`KubeVersion::known`].
    pub kube_version: Option<KubeVersion>,
    /// The `apiVersion`s that a live cluster was seen to serve, which count even if they are opt-in.
    pub seen_api_versions: Vec<String>,
    added: FxHashMap<GroupKind, Arc<LazyKind>>,
    /// From the public catalogue. It may be out of date and tells no scope, so these are not among the known kinds.
    published: FxHashMap<Gvk, Arc<KindSchema>>,
}

impl Schemas {
    pub fn new(kube_version: Option<KubeVersion>) -> Self {
        Self { kube_version, ..Self::default() }
    }

    /// The named release, or else the oldest known one.
    pub fn oldest_release(&self) -> KubeVersion {
        self.kube_version.unwrap_or(KubeVersion::OLDEST)
    }

    /// The named release, or else the newest known one.
    pub fn newest_release(&self) -> KubeVersion {
        self.kube_version.unwrap_or(KubeVersion::NEWEST)
    }

    /// Such as `1.35`, or `1.34 to 1.37`.
    pub fn releases(&self) -> String {
        let known = || format!("{} to {}", KubeVersion::OLDEST, KubeVersion::NEWEST);
        self.kube_version.map_or_else(known, String::from)
    }

    /// Does nothing for an object that is no usable CRD.
    pub fn add_crd(&mut self, crd: &Object) {
        if let Some(kind) = crd::read_crd(crd).filter(|kind| !KINDS.contains_key(&kind.outline.id)) {
            self.added.insert(kind.outline.id.clone(), Arc::new(kind));
        }
    }

    /// A CRD wins over the same kind in a cluster's OpenAPI, because it is what will be deployed.
    pub fn add_openapi(&mut self, file: &ParsedFile) -> Result<(), Box<Finding>> {
        let found: Vec<_> = file.documents.iter().flat_map(|document| openapi::read_openapi(&document.root)).collect();
        if found.is_empty() {
            let message = "this is not the OpenAPI document of a cluster: it defines no kind";
            let finding = Finding::new(Code::InvalidConfig, Span::start_of(file.source.id), message)
                .with_help("save one with `kubectl get --raw /openapi/v2 > openapi.json`");
            return Err(Box::new(file.findings.first().cloned().unwrap_or(finding)));
        }
        for (outline, version) in found {
            let known = self.lazy(&outline.id);
            if known.is_some_and(|known| matches!(known.outline.provenance, Provenance::Crd(_))) {
                continue;
            }
            let mut kind = LazyKind::new(outline);
            kind.versions = known.map(|known| known.versions.clone()).unwrap_or_default();
            if let Some(known) = known.filter(|known| known.outline.provenance == Provenance::BuiltIn) {
                // The document says which of the later and opt-in versions this cluster has.
                kind.versions.retain(|version| is_everywhere(&known.outline.id, version));
            }
            kind.add_version(version);
            self.added.insert(kind.outline.id.clone(), Arc::new(kind));
        }
        Ok(())
    }

    /// `schema` is the JSON Schema of a whole object.
    pub fn add_published(&mut self, gvk: &Gvk, schema: &Node) {
        self.published.insert(gvk.clone(), Arc::new(crd::from_json_schema(gvk, schema)));
    }

    /// With that one version. None if the kind is known in any other way.
    pub fn published(&self, gvk: &Gvk) -> Option<&Arc<KindSchema>> {
        self.published.get(gvk).filter(|_| !self.has_kind(&gvk.group_kind()))
    }

    pub fn has_kind(&self, id: &GroupKind) -> bool {
        self.lazy(id).is_some()
    }

    pub fn kind(&self, id: &GroupKind) -> Option<&Arc<KindSchema>> {
        self.lazy(id).map(LazyKind::get)
    }

    #[cfg(test)]
    pub fn kinds(&self) -> impl Iterator<Item = &Arc<KindSchema>> {
        self.all().map(LazyKind::get)
    }

    /// Every kind without its versions, in no order. Built-in kinds that are only opt-in are left out: operators
    /// use their names, such as Workload and PodGroup, far more often.
    pub fn outlines(&self) -> impl Iterator<Item = &KindSchema> {
        let is_listed = |kind: &&LazyKind| {
            kind.outline.provenance != Provenance::BuiltIn || kind.versions.iter().any(|version| version.outline.served)
        };
        self.all().filter(is_listed).map(|kind| &kind.outline)
    }

    /// Each kind and version that a cluster of this release serves, in no order. No schema is read for it.
    pub fn served(&self, release: KubeVersion) -> Vec<(Gvk, Provenance)> {
        let mut served = Vec::new();
        for LazyKind { outline: kind, versions, .. } in self.all() {
            let history = if kind.provenance == Provenance::BuiltIn { lifetimes(&kind.id.kind) } else { &[] };
            let present = versions
                .iter()
                .filter(|version| version.outline.served)
                .map(|version| kind.id.at(&version.outline.name));
            let timeless = present.filter(|gvk| !history.iter().any(|life| life.api_version == gvk.api_version()));
            let alive = history
                .iter()
                .filter(|life| life.introduced <= release && !life.is_removed_in(release) && !life.is_opt_in);
            let all = timeless.chain(alive.map(|life| Gvk::new(life.api_version, &kind.id.kind)));
            served.extend(all.map(|gvk| (gvk, kind.provenance)));
        }
        served
    }

    pub fn schema(&self, gvk: &Gvk) -> Option<&Arc<Schema>> {
        Some(&self.kind(&gvk.group_kind()).or_else(|| self.published(gvk))?.version(&gvk.version)?.schema)
    }

    /// Also for a kind in a group that it has since left.
    pub fn scope(&self, id: &GroupKind) -> Option<Scope> {
        let moved = || {
            let former = lifetimes(&id.kind).iter().find(|life| Gvk::new(life.api_version, "").group == id.group)?;
            self.lazy(&Gvk::new(former.successor?, &id.kind).group_kind())
        };
        self.lazy(id).or_else(moved).map(|kind| kind.outline.scope)
    }

    fn lazy(&self, id: &GroupKind) -> Option<&LazyKind> {
        self.added.get(id).map(Arc::as_ref).or_else(|| KINDS.get(id))
    }

    fn all(&self) -> impl Iterator<Item = &LazyKind> {
        let builtin = KINDS.values().filter(|kind| !self.added.contains_key(&kind.outline.id));
        self.added.values().map(Arc::as_ref).chain(builtin)
    }
}

/// Whether a cluster of any known release serves this built-in version.
fn is_everywhere(id: &GroupKind, version: &LazyVersion) -> bool {
    let life = lifetime(&id.at(&version.outline.name).api_version(), &id.kind);
    life.is_none_or(|life| !life.is_opt_in && life.introduced <= KubeVersion::OLDEST)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::manifest::fixture::object;
    use crate::schema::{ListType, Type};
    use crate::yaml::fixture::path;
    use crate::yaml::{Dialect, parse_str};

    #[test]
    fn built_in_kinds_have_their_types_keys_and_scopes() {
        let schemas = Schemas::default();
        let deployment = schemas.schema(&Gvk::new("apps/v1", "Deployment")).unwrap();
        let pod = deployment.at(&path("spec.template.spec")).unwrap();
        assert_eq!(pod.type_name.as_deref(), Some("io.k8s.api.core.v1.PodSpec"));
        let ports = pod.at(&path("containers[*].ports")).unwrap();
        assert_eq!(ports.merge_key.as_deref(), Some("containerPort"));
        assert_eq!(ports.list_type, ListType::Map(vec!["containerPort".into(), "protocol".into()]));
        assert_eq!(pod.at(&path("overhead.cpu")).unwrap().r#type, Type::Quantity);
        let scopes =
            ["Namespace", "Ingress.extensions", "Pod.example.com"].map(|id| schemas.scope(&GroupKind::parse(id)));
        assert_eq!(scopes, [Some(Scope::Cluster), Some(Scope::Namespaced), None]);
    }

    #[test]
    fn later_kinds_have_their_scopes_and_are_served_from_their_release_on() {
        let schemas = Schemas::default();
        let bundle = Gvk::new("certificates.k8s.io/v1", "ClusterTrustBundle");
        assert_eq!(schemas.scope(&bundle.group_kind()), Some(Scope::Cluster));
        let is_served = |minor| schemas.served(KubeVersion { minor }).contains(&(bundle.clone(), Provenance::BuiltIn));
        assert_eq!([36, 37].map(is_served), [false, true]);
        assert!(schemas.outlines().all(|kind| kind.id.kind != "Workload"));
    }

    #[test]
    fn a_recursive_type_stops_where_it_meets_itself() {
        let schemas = Schemas::default();
        let crd = schemas.schema(&Gvk::new("apiextensions.k8s.io/v1", "CustomResourceDefinition")).unwrap();
        assert!(crd.at(&path("spec.versions[*].schema.openAPIV3Schema.not")).unwrap().is_recursion);
    }

    #[test]
    fn an_old_crd_shares_one_schema_and_keeps_unknown_fields() {
        let mut schemas = Schemas::default();
        schemas.add_crd(&object(
            "{apiVersion: apiextensions.k8s.io/v1beta1, kind: CustomResourceDefinition, spec: {group: a.io, version: v1,
              names: {kind: Note}, validation: {openAPIV3Schema: {properties: {spec: {type: object}}}}}}",
        ));
        let note = schemas.schema(&Gvk::new("a.io/v1", "Note")).unwrap();
        assert!(note.at(&path("spec")).unwrap().preserves_unknown_fields);
        assert_eq!(note.at(&path("metadata.labels.app")).unwrap().r#type, Type::String);
    }

    #[test]
    fn an_openapi_document_adds_its_kinds() {
        let text = "
            paths: {/apis/a.io/v1/notes: {post: {x-kubernetes-group-version-kind: {group: a.io, version: v1, kind: Note}}}}
            components:
              schemas:
                Spec: {type: object, properties: {pages: {type: integer}}}
                Note:
                  x-kubernetes-group-version-kind: [{group: a.io, version: v1, kind: Note}]
                  properties: {spec: {allOf: [{$ref: '#/components/schemas/Spec'}]}}";
        let mut schemas = Schemas::default();
        schemas.add_openapi(&parse_str(text, Dialect::Kubectl)).unwrap();
        let note = schemas.kind(&GroupKind::parse("Note.a.io")).unwrap();
        assert_eq!((note.scope, note.plural.as_str()), (Scope::Cluster, "notes"));
        assert_eq!(note.versions[0].schema.at(&path("spec.pages")).unwrap().r#type, Type::Integer);
        assert!(schemas.add_openapi(&parse_str("a: 1", Dialect::Kubectl)).is_err());
    }
}
