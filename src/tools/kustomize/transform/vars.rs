//! `vars`: fields of objects that `$(NAME)` stands for.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::Transform;
use super::locator::Locator;
use crate::discover::{FieldSpec, GvkPattern};
use crate::manifest::{Cause, Gvk};
use crate::rewrite::{Escapes, expand_variables};
use crate::source::{Span, limits};
use crate::tools::kustomize::api::Api;
use crate::tools::kustomize::resource::{Id, Resource};
use crate::tools::kustomize::set::ResourceSet;
use crate::tools::kustomize::tree::{raw_text, string_at, through_json};
use crate::tools::kustomize::{Result, refusal};
use crate::yaml::{FieldPath, Node, Record, Size, Value};

#[derive(Clone)]
pub struct Var {
    pub name: SmolStr,
    pub cause: Arc<Cause>,
    field: Locator,
}

impl Var {
    pub const KEYS: &str = "name objref fieldref";

    /// Reads an entry and marks its object, which may be renamed many times before the value is read.
    pub fn declare(entry: &Record<'_>, set: &mut ResourceSet, api: &Api) -> Result<Self> {
        let name = entry.text("name")?;
        let cause = Cause::written(format!("vars: {name}"), entry.span("name"));
        let written = entry
            .record("fieldref", "fieldPath")?
            .map(|field| field.text("fieldPath"))
            .transpose()?
            .unwrap_or_default();
        let field = Locator::with_subscripts(
            if written.is_empty() { "metadata.name" } else { &written },
            entry.span("fieldref"),
        );
        if let Some(object) = entry.record("objref", "apiVersion group version kind name namespace")? {
            let (GvkPattern { group, version, kind }, api_version) =
                (GvkPattern::read(&object)?, object.text("apiVersion")?);
            let gvk = if api_version.is_empty() { Gvk { group, version, kind } } else { Gvk::new(&api_version, &kind) };
            let namespace = object.text("namespace")?;
            let wanted = Id::new(gvk, &object.text("name")?, &namespace, api);
            match set.find(Some(&wanted.name), |id| {
                id.gvk == wanted.gvk && (namespace.is_empty() || id.namespace == wanted.namespace)
            })[..]
            {
                [] => {}
                [position] => set.get_mut(position).vars.push(name.clone()),
                _ => {
                    return Err(refusal(
                        cause.span,
                        format!("the var `{name}` matches several objects; give its `objref` a namespace"),
                    ));
                }
            }
        }
        Ok(Self { name, cause, field })
    }
}

pub struct Vars {
    declared: Vec<Var>,
    specs: Vec<FieldSpec>,
    values: FxHashMap<SmolStr, (Node, Arc<Cause>)>,
}

impl Vars {
    pub fn new(declared: Vec<Var>, specs: Vec<FieldSpec>) -> Self {
        Self { declared, specs, values: FxHashMap::default() }
    }

    /// `inserted` counts the bytes that vars have put into this object.
    fn expand(
        &self,
        resource: &mut Resource,
        path: &FieldPath,
        any_var: &Arc<Cause>,
        inserted: &mut usize,
    ) -> Result<()> {
        let Some(text) = resource.root().at(path).and_then(Node::as_str).filter(|text| text.contains('$')) else {
            return Ok(());
        };
        let mut cause = any_var;
        let expanded = expand_variables(text, Escapes::Collapse, |name| {
            let (value, declared_by) = self.values.get(name)?;
            cause = declared_by;
            *inserted += raw_text(value).len();
            (*inserted <= limits::TREE_BYTES).then(|| value.clone())
        });
        Size::of_text(*inserted).check(cause.span)?;
        resource.object.set(path, expanded, cause);
        Ok(())
    }
}

impl Transform for Vars {
    fn prepare(&mut self, set: &mut ResourceSet, _: &Api) -> Result<()> {
        let mut holders = FxHashMap::default();
        for resource in set.iter_mut().filter(|resource| !resource.vars.is_empty()) {
            resource.source = None;
            holders.extend(resource.vars.iter().map(|name| (name.clone(), resource.root().clone())));
        }
        for Var { name, cause, field } in &self.declared {
            let holder = holders
                .get(name)
                .ok_or_else(|| refusal(cause.span, format!("the var `{name}` refers to no object of this build")))?;
            let value = field
                .find(holder)?
                .ok_or_else(|| refusal(cause.span, format!("the object of the var `{name}` has no `{field}`")))?;
            // A collection cannot be put into a string, so its uses stay as they are.
            if value.as_scalar().is_some() {
                let is_text = value.is_null() || value.as_str().is_some();
                let value = if is_text { string_at(raw_text(value), value) } else { through_json(value) };
                self.values.insert(name.clone(), (value.with_span(Span::NONE), cause.clone()));
            }
        }
        Ok(())
    }

    fn apply(&self, resource: &mut Resource, _: &Api) -> Result<bool> {
        let Some(Var { cause, .. }) = self.declared.first() else { return Ok(false) };
        let mut inserted = 0;
        for spec in &self.specs {
            if !spec.gvk.matches(&resource.id.gvk) {
                continue;
            }
            for path in resource.follow(spec, false, cause)? {
                let Some(field) = resource.root().at(&path).cloned() else { continue };
                if let Some(index) = field.items().iter().position(|item| item.as_str().is_none()) {
                    return Err(resource.mistyped(&path.child(index), "a string", cause));
                }
                match field.value {
                    Value::Scalar(_) => self.expand(resource, &path, cause, &mut inserted)?,
                    _ => {
                        for (step, _) in field.children() {
                            self.expand(resource, &path.child(step), cause, &mut inserted)?;
                        }
                    }
                }
            }
        }
        Ok(true)
    }
}
