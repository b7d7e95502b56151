//! `images`.

use std::sync::Arc;

use regex::Regex;

use super::Transform;
use crate::discover::FieldSpec;
use crate::manifest::Cause;
use crate::rewrite::{ImageEdit, ImagePass, ImageRule, edit_image};
use crate::tools::kustomize::api::Api;
use crate::tools::kustomize::resource::Resource;
use crate::tools::kustomize::{Result, pattern};
use crate::yaml::{FieldPath, Node, Record, Value};

pub const IMAGE_KEYS: &str = "name newName newTag tagSuffix digest";

/// A list of entries, each of which sees what those before it wrote.
pub struct Images {
    rules: Arc<[ImageRule]>,
    patterns: Vec<Regex>,
    specs: Vec<FieldSpec>,
}

impl Images {
    pub fn read_rule(entry: &Record<'_>, cause: Option<Arc<Cause>>) -> Result<ImageRule> {
        let given = |key| entry.text(key).map(|text| (!text.is_empty()).then_some(text));
        let edit = ImageEdit {
            name: given("newName")?,
            tag: given("newTag")?,
            digest: given("digest")?,
            tag_suffix: given("tagSuffix")?,
        };
        let name = entry.text("name")?;
        Ok(ImageRule::new(
            &name,
            edit,
            cause.unwrap_or_else(|| Cause::written(format!("images: {name}"), entry.span("name"))),
        ))
    }

    pub fn new(rules: Vec<ImageRule>, specs: Vec<FieldSpec>) -> Result<Self> {
        let compile = |rule: &ImageRule| {
            let whole = format!(r"^{}(:[a-zA-Z0-9_.\{{}}-]*)?(@sha256:[a-zA-Z0-9_.\{{}}-]*)?$", rule.old);
            pattern::compile(&whole, &rule.old, rule.cause.span)
        };
        Ok(Self { patterns: rules.iter().map(compile).collect::<Result<_>>()?, rules: rules.into(), specs })
    }

    /// A field that both the search for containers and a spec reach is listed twice, and so is edited twice.
    fn fields(&self, resource: &mut Resource, cause: &Arc<Cause>) -> Result<Vec<FieldPath>> {
        let mut containers = Vec::new();
        find_containers(resource.root(), &mut FieldPath::default(), &mut containers);
        let mut fields = Vec::new();
        for path in containers {
            match resource.root().at(&path) {
                Some(container) if container.as_map().is_some() || container.is_null() => {
                    fields.push(path.child("image"))
                }
                _ => return Err(resource.mistyped(&path, "a mapping", cause)),
            }
        }
        for spec in &self.specs {
            if spec.gvk.matches(&resource.id.gvk) {
                fields.extend(resource.follow(spec, false, cause)?);
            }
        }
        Ok(fields)
    }
}

fn find_containers(node: &Node, here: &mut FieldPath, found: &mut Vec<FieldPath>) {
    for (step, child) in node.children().filter(|(_, child)| !matches!(child.value, Value::Scalar(_))) {
        let holds_containers = matches!(step.as_key(), Some("containers" | "initContainers"));
        here.push(step);
        find_containers(child, here, found);
        if holds_containers {
            found.extend((0..child.items().len()).map(|index| here.child(index)));
        }
        here.pop();
    }
}

impl Transform for Images {
    fn apply(&self, resource: &mut Resource, _: &Api) -> Result<bool> {
        let Some(first) = self.rules.first() else { return Ok(false) };
        let mut pass = ImagePass {
            rules: self.rules.clone(),
            changes_before: resource.object.changes().len(),
            matched: Vec::new(),
        };
        let is_exempt = resource.id.gvk.kind == "CustomResourceDefinition";
        let fields = if is_exempt { Vec::new() } else { self.fields(resource, &first.cause)? };
        for (position, (rule, pattern)) in self.rules.iter().zip(&self.patterns).enumerate() {
            for (index, path) in fields.iter().enumerate() {
                if !pattern.is_match(resource.scalar_at(path, &rule.cause)?) {
                    continue;
                }
                edit_image(&mut resource.object, path, &rule.edit, &rule.cause);
                if !fields[..index].contains(path) {
                    pass.matched.push(position);
                }
            }
        }
        resource.image_passes.push(pass);
        Ok(false)
    }
}
