//! Scans one object, by rules, shapes, schemas and the user's own rules.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::configured::add_configured;
use super::kind_names::KindNames;
use super::walk::walk;
use super::words::domain;
use super::{Made, SelectorForm, SelectorRole, SelectorSite, Sites, TransformerConfig, UserRules, is_built_in};
use crate::manifest::Object;
use crate::schema::Schemas;
use crate::source::Finding;
use crate::yaml::{ByTree, FieldPath, Node, ParsedFile};

#[derive(Debug, Default)]
pub struct Discovery {
    pub schemas: Arc<Schemas>,
    rules: UserRules,
    configurations: Vec<TransformerConfig>,
    /// The custom kinds at hand, by the domain of their group.
    families: OnceLock<FxHashMap<SmolStr, Vec<SmolStr>>>,
    scanned: ByTree<Arc<Sites>>,
}

impl Discovery {
    pub fn new(schemas: Arc<Schemas>, rules: UserRules) -> Self {
        Self { schemas, rules, ..Self::default() }
    }

    /// The same rules with other schemas.
    pub fn with_schemas(&self, schemas: Schemas) -> Self {
        Self { configurations: self.configurations.clone(), ..Self::new(Arc::new(schemas), self.rules.clone()) }
    }

    /// [`Discovery::scan`], done once for an object that many targets share.
    pub fn shared_scan(&self, object: &Object) -> Arc<Sites> {
        self.scanned.get(object.root(), || Arc::new(self.scan(object)))
    }

    pub fn drop_unused_scans(&self) {
        self.scanned.drop_unused();
    }

    /// Takes a kustomize transformer configuration as further rules.
    pub fn add_configuration(&mut self, file: &ParsedFile) -> Result<(), Box<Finding>> {
        if let Some(fault) = file.findings.iter().find(|finding| finding.is_error()) {
            return Err(Box::new(fault.clone()));
        }
        for document in &file.documents {
            self.configurations.push(TransformerConfig::read(&document.root)?);
        }
        Ok(())
    }

    pub fn is_cluster_scoped(&self, object: &Object) -> bool {
        super::scope::is_cluster_scoped(object, &self.schemas)
    }

    /// Depends on nothing but `object`, so results can be cached.
    pub fn scan(&self, object: &Object) -> Sites {
        let (root, group, own_kind) = (object.root(), object.group(), object.kind());
        let mut sites = if is_built_in(group, own_kind) {
            walk(root, group, None, &KindNames { own_kind, family: &[] })
        } else {
            let schema = self.schemas.schema(&object.gvk()).map(Arc::as_ref);
            let mut sites = walk(root, group, schema, &KindNames { own_kind, family: self.family(group) });
            add_workload_shape(root, &mut sites);
            sites
        };
        add_made_by_annotation(root, &mut sites);
        for configuration in &self.configurations {
            add_configured(configuration, object, &mut sites);
        }
        self.rules.apply(object, &mut sites);
        sites.fields.shrink_to_fit();
        sites.candidates.shrink_to_fit();
        sites
    }

    fn family(&self, group: &str) -> &[SmolStr] {
        let families = self.families.get_or_init(|| {
            let mut families = FxHashMap::<_, Vec<_>>::default();
            for kind in self.schemas.outlines().filter(|kind| !is_built_in(&kind.id.group, &kind.id.kind)) {
                families.entry(domain(&kind.id.group).into()).or_default().push(kind.id.kind.clone());
            }
            families
        });
        families.get(domain(group)).map_or(&[], Vec::as_slice)
    }
}

/// A `selector` beside a pod template selects its pods, and `spec.replicas` counts them.
fn add_workload_shape(root: &Node, sites: &mut Sites) {
    for metadata in sites.pods.iter().filter_map(|pod| pod.metadata.as_ref()) {
        let Some(path) = metadata.parent().and_then(|template| Some(template.parent()?.child("selector"))) else {
            continue;
        };
        let is_new = sites.selectors.iter().all(|known| known.path != path);
        let Some(selector) = root.at(&path).filter(|selector| is_new && selector.as_map().is_some()) else { continue };
        let site = SelectorSite { path, form: SelectorForm::of(selector), role: SelectorRole::OwnPods };
        // Some kinds use the same word to pick nodes or other people's pods.
        if site.read(root).is_some_and(|selector| selector.matches(root.at(&metadata.child("labels")))) {
            sites.selectors.push(site);
        }
    }
    if sites.replicas.is_empty() && root.dig(&["spec", "replicas"]).is_some_and(|count| count.as_i64().is_some()) {
        sites.replicas.push(FieldPath::of_keys(&["spec", "replicas"]));
    }
}

/// cert-manager and OpenShift issue a certificate's Secret when an annotation asks for one.
fn add_made_by_annotation(root: &Node, sites: &mut Sites) {
    let secret = |name: &str| Made::Object { kind: "Secret".into(), name: name.into() };
    for annotation in root.dig(&["metadata", "annotations"]).map_or(&[][..], Node::entries) {
        match annotation.key.text.as_str() {
            "cert-manager.io/issuer" | "cert-manager.io/cluster-issuer" | "kubernetes.io/tls-acme" => {
                let references = sites.fields.iter().filter(|site| site.referent().is_some());
                let in_tls = references.filter(|site| site.path.steps().contains(&"tls".into()));
                sites.made.extend(in_tls.map(|site| secret(&site.value)));
            }
            key if key.ends_with(".openshift.io/serving-cert-secret-name") => {
                sites.made.extend(annotation.value.text().map(secret));
            }
            _ => {}
        }
    }
}
