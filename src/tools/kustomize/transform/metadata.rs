//! Labels, annotations, name prefixes and suffixes, and replica counts.

use std::sync::Arc;

use smol_str::SmolStr;

use super::Transform;
use crate::discover::FieldSpec;
use crate::manifest::Cause;
use crate::rewrite::{Existing, Missing, add_affixes, add_entry, set_replicas};
use crate::tools::kustomize::api::Api;
use crate::tools::kustomize::resource::Resource;
use crate::tools::kustomize::set::ResourceSet;
use crate::tools::kustomize::tree::is_quoted;
use crate::tools::kustomize::{Result, refusal};
use crate::yaml::{Dialect, FieldPath, Node, Record, ScalarKind};

/// Labels or annotations.
pub struct Entries {
    pub pairs: Vec<(SmolStr, SmolStr, Arc<Cause>)>,
    pub specs: Vec<FieldSpec>,
}

impl Entries {
    /// Returns the paths that did not have the key before.
    fn add(&self, resource: &mut Resource, pair: (&str, &str), cause: &Arc<Cause>) -> Result<Vec<FieldPath>> {
        let mut added = Vec::new();
        for spec in &self.specs {
            let policy = (if spec.create { Missing::Create } else { Missing::Skip }, Existing::Replace);
            for path in resource.reach(spec, cause)? {
                let map = resource.root().at(&path);
                if map.is_some_and(|map| map.as_map().is_none() && !map.is_null()) {
                    return Err(resource.mistyped(&path, "a mapping", cause));
                }
                let is_new = map.and_then(|map| map.get(pair.0)).is_none();
                if add_entry(&mut resource.object, &path, pair, policy, cause) && is_new {
                    added.push(path.child(pair.0));
                }
            }
        }
        Ok(added)
    }
}

impl Transform for Entries {
    fn apply(&self, resource: &mut Resource, _: &Api) -> Result<bool> {
        for (key, value, cause) in &self.pairs {
            let added = self.add(resource, (key, value), cause)?;
            if !added.is_empty() && ScalarKind::of_plain(key, Dialect::Kustomize) != ScalarKind::String {
                let message = format!("kustomize cannot print the key `{key}`, which it does not take for a string");
                return Err(refusal(cause.span, message));
            }
            resource.aliases.link(added);
        }
        Ok(false)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum End {
    Prefix,
    Suffix,
}

pub struct Affix {
    pub end: End,
    pub text: SmolStr,
    pub specs: Vec<FieldSpec>,
    pub cause: Arc<Cause>,
}

impl Transform for Affix {
    fn apply(&self, resource: &mut Resource, _: &Api) -> Result<bool> {
        let gvk = resource.original_id().gvk.clone();
        let is_exempt = matches!(
            (gvk.group.as_str(), gvk.kind.as_str()),
            (_, "CustomResourceDefinition" | "Namespace") | ("apiregistration.k8s.io", "APIService")
        );
        if is_exempt || self.text.is_empty() {
            return Ok(false);
        }
        let (prefix, suffix) = if self.end == End::Prefix { (&*self.text, "") } else { ("", &*self.text) };
        for spec in self.specs.iter().filter(|spec| spec.gvk.matches(&gvk)) {
            if spec.path == "metadata/name" {
                resource.remember_id();
                let history = &mut resource.history;
                if self.end == End::Prefix { &mut history.prefixes } else { &mut history.suffixes }
                    .push(self.text.clone());
            }
            for path in resource.reach(spec, &self.cause)? {
                resource.scalar_at(&path, &self.cause)?;
                if !add_affixes(&mut resource.object, &path, prefix, suffix, &self.cause) {
                    resource.object.set(&path, Node::string(self.text.clone()), &self.cause);
                }
            }
        }
        Ok(true)
    }
}

pub struct Replicas {
    name: SmolStr,
    count: i64,
    specs: Vec<FieldSpec>,
    cause: Arc<Cause>,
}

impl Replicas {
    pub const KEYS: &str = "name count";

    pub fn read(entry: &Record<'_>, specs: Vec<FieldSpec>, cause: Option<Arc<Cause>>) -> Result<Self> {
        let name = entry.text("name")?;
        let cause = cause.unwrap_or_else(|| Cause::written(format!("replicas: {name}"), entry.span("count")));
        Ok(Self { name, count: entry.integer("count")?, specs, cause })
    }
}

impl Transform for Replicas {
    fn names(&self) -> Option<Vec<&str>> {
        Some(vec![&self.name])
    }

    fn apply(&self, resource: &mut Resource, _: &Api) -> Result<bool> {
        let mut is_selected = false;
        for spec in &self.specs {
            if !resource.ids().any(|id| id.name == self.name && spec.gvk.matches(&id.gvk)) {
                continue;
            }
            is_selected = true;
            for path in resource.reach(spec, &self.cause)? {
                resource.scalar_at(&path, &self.cause)?;
                // The count inherits the quotes of what it replaces.
                match resource.root().at(&path).is_some_and(is_quoted) {
                    true => resource.object.set(&path, Node::string(self.count.to_string()), &self.cause),
                    false => set_replicas(&mut resource.object, &path, self.count, &self.cause),
                };
            }
        }
        Ok(is_selected)
    }

    fn conclude(&self, selected: usize, _: &ResourceSet) -> Result<()> {
        if selected > 0 {
            return Ok(());
        }
        let kinds: Vec<&str> = self.specs.iter().map(|spec| spec.gvk.kind.as_str()).collect();
        let message =
            format!("`{}` names nothing of a kind that kustomize scales ({})", self.cause.label, kinds.join(", "));
        let help = "for another kind, add a `replicas` field spec in a file listed under `configurations`";
        Err(Box::new(refusal(self.cause.span, message).with_help(help)))
    }
}
