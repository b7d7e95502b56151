//! `namespace`.

use std::sync::Arc;

use smol_str::SmolStr;

use super::Transform;
use crate::discover::FieldSpec;
use crate::manifest::Cause;
use crate::tools::kustomize::Result;
use crate::tools::kustomize::api::Api;
use crate::tools::kustomize::resource::Resource;
use crate::tools::kustomize::set::ResourceSet;
use crate::yaml::{FieldPath, Node};

/// Which subjects of a role binding move along.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Subjects {
    NamedDefault,
    ServiceAccounts,
    None,
}

pub struct Namespace {
    pub namespace: SmolStr,
    pub specs: Vec<FieldSpec>,
    pub subjects: Subjects,
    pub only_unset: bool,
    pub cause: Arc<Cause>,
}

fn is_binding(kind: &str) -> bool {
    matches!(kind, "RoleBinding" | "ClusterRoleBinding")
}

impl Namespace {
    pub fn new(namespace: SmolStr, specs: Vec<FieldSpec>, cause: Arc<Cause>) -> Self {
        Self { namespace, specs, subjects: Subjects::NamedDefault, only_unset: false, cause }
    }

    /// Moves the object without remembering where it was.
    pub fn place(&self, resource: &mut Resource) -> Result<()> {
        if !resource.id.is_cluster_scoped() {
            self.set(resource, &FieldPath::of_keys(&["metadata", "namespace"]))?;
        }
        if is_binding(&resource.id.gvk.kind) {
            self.place_subjects(resource)?;
        }
        for spec in &self.specs {
            let is_settled = match spec.path.as_str() {
                "metadata/namespace" => true,
                "metadata/name" => resource.object.api_version() != "v1",
                "subjects" | "subjects/namespace" => is_binding(&spec.gvk.kind),
                _ => false,
            };
            if !is_settled {
                resource.reach(spec, &self.cause)?.iter().try_for_each(|path| self.set(resource, path))?;
            }
        }
        Ok(())
    }

    fn place_subjects(&self, resource: &mut Resource) -> Result<()> {
        let (key, wanted) = match self.subjects {
            Subjects::NamedDefault => ("name", "default"),
            Subjects::ServiceAccounts => ("kind", "ServiceAccount"),
            Subjects::None => return Ok(()),
        };
        let path = FieldPath::of_keys(&["subjects"]);
        let Some(subjects) = resource.root().at(&path).filter(|subjects| !subjects.is_null()).cloned() else {
            return Ok(());
        };
        let is_subject = |item: &Node| item.as_map().is_some() || item.is_null();
        if !subjects.as_list().is_some_and(|items| items.iter().all(is_subject)) {
            return Err(resource.mistyped(&path, "a list of mappings", &self.cause));
        }
        let mut moving =
            subjects.items().iter().enumerate().filter(|(_, subject)| subject.text_of(key) == Some(wanted));
        moving.try_for_each(|(index, _)| self.set(resource, &path.child(index).child("namespace")))
    }

    fn set(&self, resource: &mut Resource, path: &FieldPath) -> Result<()> {
        let is_unset =
            resource.scalar_at(path, &self.cause)?.is_empty() || resource.root().at(path).is_some_and(Node::is_null);
        if is_unset || !self.only_unset {
            resource.object.set(path, Node::string(self.namespace.clone()), &self.cause);
        }
        Ok(())
    }
}

impl Transform for Namespace {
    fn apply(&self, resource: &mut Resource, _: &Api) -> Result<bool> {
        if self.namespace.is_empty() || resource.history.is_from_chart {
            return Ok(false);
        }
        resource.remember_id();
        self.place(resource).map(|()| true)
    }

    fn conclude(&self, _: usize, set: &ResourceSet) -> Result<()> {
        set.check_distinct()
            .map_err(|fault| Box::new(fault.with_related(self.cause.span, "once both are in this namespace")))
    }
}
