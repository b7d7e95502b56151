//! One target of a `ValueAddTransformer`.

use std::sync::Arc;

use smol_str::SmolStr;

use super::locator::{Locator, untyped};
use super::{Namespace, Transform};
use crate::manifest::Cause;
use crate::tools::kustomize::api::Api;
use crate::tools::kustomize::resource::Resource;
use crate::tools::kustomize::select::ObjectSelector;
use crate::tools::kustomize::tree::raw_text;
use crate::tools::kustomize::{Result, refusal};
use crate::yaml::Record;

enum Place {
    Namespace(Namespace),
    Field(Locator),
    /// Among the folders of the file path that the field holds.
    InPath(Locator, usize),
}

pub struct ValueAdd {
    value: SmolStr,
    target: Option<ObjectSelector>,
    place: Place,
    cause: Arc<Cause>,
}

impl ValueAdd {
    pub fn read(entry: &Record<'_>, value: SmolStr) -> Result<Self> {
        let (path, span) = (entry.text("fieldPath")?, entry.span("fieldPath"));
        let cause = Cause::written(format!("ValueAddTransformer: {path}"), span);
        let field = Locator::new(&path.replace('.', "\\.").replace('/', "."), span);
        let place = match (path.as_str(), usize::try_from(entry.integer("filePathPosition")?)) {
            ("", _) => return Err(refusal(span, "this target needs a `fieldPath`")),
            (_, Err(_)) => {
                return Err(refusal(entry.span("filePathPosition"), "`filePathPosition` cannot be negative"));
            }
            ("metadata/namespace", _) => Place::Namespace(Namespace::new(value.clone(), Vec::new(), cause.clone())),
            (_, Ok(0)) => Place::Field(field),
            (_, Ok(position)) => Place::InPath(field, position - 1),
        };
        Ok(Self { value, target: ObjectSelector::read_under(entry, "selector")?, place, cause })
    }

    fn inserted(&self, path: &str, position: usize) -> String {
        let mut folders: Vec<&str> = path.split('/').filter(|folder| !folder.is_empty()).collect();
        folders.insert(position.min(folders.len()), &self.value);
        [if path.starts_with('/') { "/" } else { "" }, &folders.join("/")].concat()
    }
}

impl Transform for ValueAdd {
    fn apply(&self, resource: &mut Resource, _: &Api) -> Result<bool> {
        if let Some(target) = &self.target
            && !target.selects(resource)?
        {
            return Ok(false);
        }
        let mut root = resource.root().clone();
        match &self.place {
            Place::Namespace(namespace) => return namespace.place(resource).map(|()| true),
            Place::Field(field) => field.write(&mut root, true, &|_| Ok(untyped(&self.value)))?,
            Place::InPath(field, position) => {
                field.write(&mut root, true, &|old| Ok(untyped(&self.inserted(old.map_or("", raw_text), *position))))?
            }
        };
        resource.object.replace(root, &self.cause);
        Ok(true)
    }
}
