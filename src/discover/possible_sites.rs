//! The sites that a kind could hold, found by scanning a made-up object that has every field.

use super::meaning::Meaning;
use super::rules::{self, Rule};
use super::{Confidence, Discovery, Role, Sites};
use crate::manifest::{Gvk, Object};
use crate::schema::{Schema, Type};
use crate::yaml::{FieldPath, Node, Step};

const NAME: &str = "name";
const IMAGE: &str = "library/image";
/// Stands for any key of a map.
const ANY_KEY: &str = "*";
/// Stands for whichever kind the user will write beside a name.
const ANY_KIND: &str = "AnyKind";

impl Discovery {
    /// What rules and the schema say a kind could hold. Paths are patterns, and values are empty.
    pub fn possible_sites(&self, gvk: &Gvk) -> Sites {
        let mut root = Node::map([("apiVersion", Node::string(gvk.api_version())), ("kind", Node::string(&*gvk.kind))]);
        let schema = self.schemas.schema(gvk);
        if let Some(schema) = schema {
            fill_from_schema(&mut root, schema, "");
        }
        if let Some(rule) = rules::for_kind(&gvk.group, &gvk.kind) {
            fill_from_rule(&mut root, rule, schema.map(AsRef::as_ref));
        }
        let mut sites = self.scan(&Object::written(root));
        sites.fields.retain(|site| site.confidence != Confidence::Possible);
        generalize(&mut sites);
        sites
    }
}

fn fill_from_schema(node: &mut Node, schema: &Schema, key: &str) {
    if let Some(items) = &schema.items {
        let mut item = Node::null();
        fill_from_schema(&mut item, items, key);
        *node = Node::list([item]);
    } else if schema.r#type == Type::String && node.is_null() {
        *node = sample_text(schema, key);
    } else if schema.r#type == Type::Integer {
        *node = Node::int(1);
    } else if schema.r#type == Type::Object && node.is_null() {
        *node = Node::empty_map();
    }
    let any = schema.additional_properties.iter().map(|values| (ANY_KEY, values));
    for (key, field) in schema.properties.iter().map(|(key, field)| (key.as_str(), field)).chain(any) {
        // Its presence would make the map that holds it pass for an object of its own.
        let is_misleading = key == "apiVersion" || key == "namespaceSelector";
        if let Some(child) = node.make(&FieldPath::of_keys(&[key])).filter(|_| !is_misleading) {
            fill_from_schema(child, field, key);
        }
    }
}

fn sample_text(schema: &Schema, key: &str) -> Node {
    let fixed = schema.default.as_ref().or(schema.allowed_values.first().filter(|_| key != "kind"));
    fixed.cloned().unwrap_or_else(|| {
        Node::string(match key {
            "kind" => ANY_KIND,
            _ if key.to_ascii_lowercase().contains("image") && !key.contains("Secret") => IMAGE,
            _ => NAME,
        })
    })
}

/// Where a schema lists the fields, it has the last word: a rule covers every version of a kind.
fn fill_from_rule(node: &mut Node, rule: &Rule, schema: Option<&Schema>) {
    if schema.is_some_and(|schema| schema.r#type != Type::Any && !schema.preserves_unknown_fields) {
        let items = schema.and_then(|schema| schema.items.as_deref());
        for item in node.as_list_mut().into_iter().flatten() {
            fill_from_rule(item, rule, items);
        }
        for (key, below) in fields(rule) {
            if let Some(child) = node.get_mut(key) {
                fill_from_rule(child, below, schema.and_then(|schema| schema.field(key)).map(AsRef::as_ref));
            }
        }
        return;
    }
    if rule.is_list && node.is_null() {
        *node = Node::list([Node::null()]);
    }
    let node =
        if node.items().is_empty() { Some(node) } else { node.as_list_mut().and_then(|items| items.first_mut()) };
    let Some(node) = node else { return };
    match rule.meaning {
        Some(Meaning::Image | Meaning::Reference(_)) if node.is_null() => *node = Node::string(NAME),
        Some(Meaning::Selector(..)) if node.is_null() => *node = Node::empty_map(),
        _ => {}
    }
    for (key, below) in fields(rule) {
        if let Some(child) = node.make(&FieldPath::of_keys(&[key])) {
            fill_from_rule(child, below, None);
        }
    }
}

fn fields(rule: &Rule) -> Vec<(&str, &Rule)> {
    let own = rule.fields.iter().map(|(key, below)| (key.as_str(), below));
    let any = rule.any_field.as_deref().map(|below| (ANY_KEY, below));
    let mut fields: Vec<_> =
        own.chain(any).chain(rule.parts.iter().flat_map(|name| fields(rules::part(name)))).collect();
    fields.sort_by_key(|&(key, _)| key);
    fields
}

fn generalize(sites: &mut Sites) {
    for site in &mut sites.fields {
        site.value = "".into();
        if let Role::Reference(referent) = &mut site.role {
            referent.kind.take_if(|kind| kind == ANY_KIND);
        }
    }
    let fields = sites.fields.iter_mut().map(|site| &mut site.path);
    let pods = sites.pods.iter_mut().flat_map(|pod| pod.metadata.iter_mut().chain([&mut pod.spec]));
    let selectors = sites.selectors.iter_mut().map(|site| &mut site.path);
    let metadata = sites.labels.iter_mut().chain(&mut sites.annotations).map(|site| &mut site.path);
    for path in fields.chain(pods).chain(selectors).chain(metadata).chain(&mut sites.replicas) {
        let step = |step: &Step| if step.as_key().is_none_or(|key| key == ANY_KEY) { Step::Any } else { step.clone() };
        *path = path.steps().iter().map(step).collect();
    }
}
