//! `images`.

use std::collections::BTreeSet;
use std::sync::Arc;

use indexmap::IndexMap;
use smol_str::SmolStr;

use super::Transform;
use super::image_names::ImageNames;
use crate::discover::FieldSpec;
use crate::manifest::Cause;
use crate::rewrite::{ImageEdit, ImageEntries, ImagePass, ImageRule, edit_image};
use crate::tools::kustomize::Result;
use crate::tools::kustomize::api::Api;
use crate::tools::kustomize::resource::Resource;
use crate::tools::kustomize::shared::Settings;
use crate::yaml::{FieldPath, Node, Record, Value};

pub const IMAGE_KEYS: &str = "name newName newTag tagSuffix digest";

/// A list of entries, each of which sees what those before it wrote.
pub struct Images {
    rules: Arc<ImageEntries>,
    names: ImageNames,
    specs: Vec<FieldSpec>,
    settings: Settings,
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
        Ok(Self {
            names: ImageNames::new(&rules)?,
            rules: Arc::new(ImageEntries::new(rules)),
            settings: Settings::of_specs(specs.iter()),
            specs,
        })
    }

    /// Whether an earlier build's look at the same object shows that no entry matches.
    fn is_known_to_miss(&self, resource: &Resource, cause: &Arc<Cause>) -> bool {
        let find_images = || {
            let mut copy = resource.clone();
            let fields = self.fields(&mut copy, cause).ok()?;
            if !copy.object.is_unchanged() {
                return None;
            }
            fields.iter().map(|path| copy.scalar_at(path, cause).ok().map(SmolStr::from)).collect()
        };
        let images =
            resource.object.derived().and_then(|derived| derived.images.get(self.settings, find_images)?.as_ref());
        images.is_some_and(|images| images.iter().all(|image| self.names.first_match(image, 0).is_none()))
    }

    /// Runs the entries in order, each over the fields that it matches by then. Returns the entry of each match.
    fn rewrite(&self, resource: &mut Resource, cause: &Arc<Cause>) -> Result<Vec<usize>> {
        let mut visits: IndexMap<FieldPath, usize> = IndexMap::new();
        for path in self.fields(resource, cause)? {
            *visits.entry(path).or_default() += 1;
        }
        let visits = Vec::from_iter(visits);
        let next_entry = |resource: &Resource, path, from| {
            resource.scalar_at(path, cause).map(|image| self.names.first_match(image, from))
        };
        let mut pending = BTreeSet::new();
        for (field, (path, _)) in visits.iter().enumerate() {
            pending.extend(next_entry(resource, path, 0)?.map(|entry| (entry, field)));
        }
        let mut matched = Vec::new();
        while let Some((entry, field)) = pending.pop_first() {
            let (rule, (path, times)) = (&self.rules[entry], &visits[field]);
            for _ in 0..*times {
                if next_entry(resource, path, entry)? == Some(entry) {
                    edit_image(&mut resource.object, path, &rule.edit, &rule.cause);
                }
            }
            matched.push(entry);
            pending.extend(next_entry(resource, path, entry + 1)?.map(|entry| (entry, field)));
        }
        Ok(matched)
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
        let changes_before = resource.object.changes().len();
        let is_exempt = resource.id.gvk.kind == "CustomResourceDefinition";
        let matched = match is_exempt || self.is_known_to_miss(resource, &first.cause) {
            true => Vec::new(),
            false => self.rewrite(resource, &first.cause)?,
        };
        resource.image_passes.reserve_exact(1);
        resource.image_passes.push(ImagePass { rules: self.rules.clone(), changes_before, matched });
        Ok(false)
    }
}
