//! The schema inside a CRD, which must be structural: every field has a type, and junctors only narrow values.

use std::sync::Arc;

use super::admission::{expression, one_line};
use crate::cluster::validate::decode::{Decoder, Decoding};
use crate::cluster::validate::faults::{FaultKind, FaultLog, Problem};
use crate::cluster::validate::field::{Field, distinct_texts};
use crate::cluster::validate::{cel, custom, pattern};
use crate::cluster::with_schema_defaults;
use crate::schema::{Schema, Type, read_resource};
use crate::yaml::Node;

const PRESERVES: &str = "x-kubernetes-preserve-unknown-fields";
const EMBEDDED: &str = "x-kubernetes-embedded-resource";
const INT_OR_STRING: &str = "x-kubernetes-int-or-string";
const LIST_TYPE: &str = "x-kubernetes-list-type";
const MAP_KEYS: &str = "x-kubernetes-list-map-keys";
const MAP_TYPE: &str = "x-kubernetes-map-type";
const RULES: &str = "x-kubernetes-validations";

const UNSUPPORTED: [&str; 7] =
    ["$ref", "$schema", "id", "definitions", "dependencies", "patternProperties", "additionalItems"];

/// What the lists around a schema mean for its rules.
#[derive(Clone, Copy)]
struct Nesting {
    /// Whether an update can tell which old value a new one was.
    is_traceable: bool,
    /// How many values one object may have here.
    values: f64,
}

pub fn root(written: Field<'_>, has_status_subresource: bool) {
    let Some(node) = written.node() else { return };
    written.get("type").one_of(&["object"]);
    written.get("nullable").fail_if(written.get("nullable").is_true(), "cannot be true at the root");
    written.get("additionalProperties").forbidden_if(true, "at the root");
    if has_status_subresource {
        let unsplittable =
            written.each(&["allOf", "anyOf", "oneOf", "not", "default", "enum", "minProperties", "maxProperties"]);
        unsplittable
            .for_each(|keyword| _ = keyword.forbidden_if(true, "at the root when there is a status subresource"));
    }
    let metadata = written.get("properties").get("metadata");
    let narrowed = metadata.entries().filter(|(key, _)| !matches!(*key, "type" | "properties" | "default"));
    let fields = metadata.get("properties").entries().filter(|(key, _)| !matches!(*key, "name" | "generateName"));
    narrowed
        .chain(fields)
        .for_each(|(_, field)| _ = field.forbidden_if(true, "here: of `metadata`, a CRD may only narrow the name"));
    standard_fields(written);
    metadata
        .get("properties")
        .entries()
        .for_each(|(_, name)| _ = name.get("default").forbidden_if(true, "in `metadata`"));
    for branch in written.each(&["allOf", "anyOf", "oneOf"]).flat_map(Field::items) {
        for (key, field) in branch.get("properties").entries() {
            field.lacks_if(
                !written.get("properties").step(key).is_set(),
                "must be among the schema's own `properties` too",
            );
        }
    }
    structural(written, &visible_to_rules(node), Nesting { is_traceable: true, values: 1.0 });
}

/// Of `metadata`, rules see only the name.
fn visible_to_rules(root: &Node) -> Schema {
    let mut schema = Arc::unwrap_or_clone(read_resource(root));
    if let Some(metadata) = schema.properties.get_mut("metadata") {
        Arc::make_mut(metadata).properties.retain(|key, _| matches!(key.as_str(), "name" | "generateName"));
    }
    schema
}

fn standard_fields(resource: Field<'_>) {
    for (key, r#type) in [("apiVersion", "string"), ("kind", "string"), ("metadata", "object")] {
        resource.get("properties").get(key).get("type").one_of(&[r#type]);
    }
}

fn structural(written: Field<'_>, schema: &Schema, nesting: Nesting) {
    own_type(written);
    keywords(written);
    list_type(written);
    junctors(written);
    default(written.get("default"), schema);
    written.get(RULES).items().for_each(|each| rule(each, schema, nesting));
    for (key, field) in written.get("properties").entries() {
        if let Some(known) = schema.properties.get(key) {
            structural(field, known, nesting);
        }
    }
    if let Some((values, known)) = subschema(written, "additionalProperties").zip(schema.additional_properties.as_ref())
    {
        structural(values, known, nesting);
    }
    if let Some((items, known)) = subschema(written, "items").zip(schema.items.as_ref()) {
        let is_traceable = nesting.is_traceable && written.get(LIST_TYPE).str() == "map";
        // The size of a request bounds the items of all unbounded lists together.
        let values = match written.get("maxItems").int() {
            Some(most) if nesting.values < cel::UNBOUNDED_ITEMS as f64 => nesting.values * most as f64,
            _ => cel::UNBOUNDED_ITEMS as f64,
        };
        structural(items, known, Nesting { is_traceable, values });
    }
}

fn subschema<'a>(written: Field<'a>, key: &'static str) -> Option<Field<'a>> {
    written.find(key).filter(|field| field.node().is_some_and(|node| node.as_map().is_some()))
}

fn own_type(written: Field<'_>) {
    let is_open = written.get(PRESERVES).is_true();
    let r#type = written.get("type").one_of(&["object", "array", "string", "integer", "number", "boolean"]);
    r#type.required_if(!is_open && !written.get(INT_OR_STRING).is_true(), "in every schema of a CRD");
    let lacks_items = r#type.str() == "array" && subschema(written, "items").is_none();
    written.get("items").lacks_if(lacks_items, "must be one schema when `type` is `array`");
    written.get(PRESERVES).fail_if(
        is_open && written.get(INT_OR_STRING).is_true(),
        format_args!("cannot be true with `{INT_OR_STRING}`"),
    );
    written
        .get(MAP_TYPE)
        .one_of(&["atomic", "granular"])
        .forbidden_if(r#type.str() != "object", "unless `type` is `object`");
    if written.get(EMBEDDED).is_true() {
        r#type.required().one_of(&["object"]);
        written.get("properties").required_if(!is_open, format_args!("in an embedded resource without `{PRESERVES}`"));
        standard_fields(written);
    }
}

/// What holds inside junctors too.
fn keywords(written: Field<'_>) {
    for keyword in written.each(&UNSUPPORTED) {
        keyword.forbidden_if(true, "in a CRD");
    }
    let Some(node) = written.node() else { return };
    if node.get("uniqueItems").is_some() {
        written
            .get("uniqueItems")
            .must(!written.get("uniqueItems").is_true(), format_args!("be false; use `{LIST_TYPE}: set`"));
    }
    if let Some(switch) = written.find(PRESERVES) {
        switch.must(switch.is_true(), "be true, or left out");
    }
    if let Some(others) = written.find("additionalProperties").filter(|others| !others.is_true()) {
        others.forbidden_if(written.get("properties").count() > 0, "together with `properties`");
    }
    if let Some((field, why)) = written.find("pattern").and_then(|field| Some((field, pattern::refusal(field.str())?)))
    {
        field.say(FaultKind::Invalid, format_args!("is not a regular expression that Go takes: {why}"));
    }
}

fn list_type(list: Field<'_>) {
    let r#type = list.get(LIST_TYPE).not_empty().one_of(&["atomic", "set", "map"]);
    let keys = list.get(MAP_KEYS).exactly_if(r#type.str() == "map", format_args!("with `{LIST_TYPE}: map`"));
    r#type.forbidden_if(list.get("type").str() != "array", "unless `type` is `array`");
    if !matches!(r#type.str(), "set" | "map") {
        return;
    }
    let items = list.get("items");
    items.get("nullable").fail_if(items.get("nullable").is_true(), "cannot be true in a set or a keyed list");
    if r#type.str() == "set" {
        let is_granular = items.get("type").str() == "object" && items.get(MAP_TYPE).str() != "atomic";
        return items.fail_if(is_granular, format_args!("of a set must be scalars, or have `{MAP_TYPE}: atomic`"));
    }
    items.get("type").one_of(&["object"]);
    distinct_texts(keys.items());
    for key in keys.items() {
        let field = items.get("properties").step(key.str());
        key.must(
            field.is_set() && !matches!(field.get("type").str(), "object" | "array"),
            "name a scalar field of the items",
        );
        let is_optional = field.is_set() && !items.get("required").contains(key.str());
        field.get("default").lacks_if(
            is_optional && !field.get("default").is_set(),
            "is needed, or a place in `required`, for a key of the list",
        );
        field.get("nullable").fail_if(field.get("nullable").is_true(), "cannot be true for a key of the list");
    }
}

fn junctors(written: Field<'_>) {
    let lists = written.each(&["allOf", "anyOf", "oneOf"]).filter(|&list| !spells_int_or_string(list));
    lists.flat_map(Field::items).chain(written.find("not")).for_each(narrowing);
}

/// The one junctor that may name types.
fn spells_int_or_string(list: Field<'_>) -> bool {
    list.items().map(|branch| (branch.count(), branch.get("type").str())).eq([(1, "integer"), (1, "string")])
}

fn narrowing(branch: Field<'_>) {
    keywords(branch);
    let structure =
        branch.each(&["type", "description", "title", "default", "additionalProperties", LIST_TYPE, MAP_TYPE, RULES]);
    let switches = branch.each(&["nullable", PRESERVES, EMBEDDED, INT_OR_STRING]).filter(|switch| switch.is_true());
    structure
        .chain(switches)
        .for_each(|keyword| _ = keyword.forbidden_if(true, "inside `allOf`, `anyOf`, `oneOf` or `not`"));
    junctors(branch);
    branch.get("properties").entries().map(|(_, field)| field).chain(subschema(branch, "items")).for_each(narrowing);
}

fn default(default: Field<'_>, schema: &Schema) {
    let Some(value) = default.node().filter(|_| schema.type_name.is_none()) else { return };
    Decoder { root: schema, decoding: Decoding::Custom, has_status_subresource: false }.decode(default, schema);
    custom::check(default, schema);
    let (trial, filled) = (FaultLog::default(), with_schema_defaults(value, schema));
    cel::check_create(Field::root(&trial, &filled), schema);
    if trial.has(|kind| kind == FaultKind::Invalid) {
        default.log.add(default.fault(FaultKind::Invalid, Problem::Must(format!("pass the schema's `{RULES}`"))));
    }
}

fn rule(rule: Field<'_>, schema: &Schema, nesting: Nesting) {
    let source = rule.get("rule").required();
    expression(source, cel::Usage::Crd { schema, values: nesting.values }, Type::Boolean);
    expression(rule.get("messageExpression"), cel::Usage::Crd { schema, values: 1.0 }, Type::String);
    one_line(rule.get("message"));
    rule.get("message").required_if(source.str().trim().contains('\n'), "when the rule has several lines");
    let looks_back = source.str().contains("oldSelf");
    source.fail_if(
        looks_back && !nesting.is_traceable,
        format_args!("can use `oldSelf` inside a list only with `{LIST_TYPE}: map`"),
    );
    rule.get("optionalOldSelf").forbidden_if(!looks_back, "on a rule that does not use `oldSelf`");
    rule.get("reason").not_empty().one_of(&[
        "FieldValueInvalid",
        "FieldValueForbidden",
        "FieldValueRequired",
        "FieldValueDuplicate",
    ]);
    let path = rule.get("fieldPath");
    let leads_somewhere = || {
        path.str().starts_with(['.', '['])
            && cel::relative_path(path.str()).is_none_or(|path| schema.at(&path).is_some())
    };
    path.must(!path.is_given() || leads_somewhere(), "lead to a field below this schema, as in `.name`");
}
