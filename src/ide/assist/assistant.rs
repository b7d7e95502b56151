//! Help and completion for the field at a cursor.

use std::ops::Range;
use std::sync::Arc;

use smol_str::SmolStr;

use super::cursor::Cursor;
use super::tokens::{Slot, unquote};
use crate::analysis::explain::{Fact, Field, inline};
use crate::discover::{Discovery, Inventory, Referent};
use crate::manifest::Object;
use crate::schema::{Schema, Type};
use crate::yaml::{FieldPath, Node, to_yaml};

/// Enough to show a kind's structure, and few enough to read between two keystrokes.
const SAMPLE_OBJECTS: usize = 50;

#[derive(Clone, Copy)]
pub struct Assistant<'a> {
    pub discovery: &'a Discovery,
    pub inventory: &'a Inventory,
    /// The mappings of the document that hold a chart's values, with that chart's keys.
    pub values: &'a [(FieldPath, Arc<Schema>)],
}

#[derive(Clone, Debug, PartialEq)]
pub struct FieldHelp {
    /// The word that it is about.
    pub range: Range<usize>,
    pub path: FieldPath,
    pub type_label: String,
    pub required: bool,
    pub description: Option<SmolStr>,
    pub facts: Vec<Fact>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Completions {
    /// The text that an item replaces.
    pub range: Range<usize>,
    pub items: Vec<Completion>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Completion {
    pub label: SmolStr,
    pub insert: String,
    pub kind: CompletionKind,
    pub detail: String,
    pub description: Option<SmolStr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompletionKind {
    Field,
    Value,
    Object,
}

impl Assistant<'_> {
    /// Nothing for a field of which there is nothing to tell.
    pub fn describe(&self, text: &str, offset: usize) -> Option<FieldHelp> {
        let (cursor, root) = self.locate(text, offset).filter(|(cursor, _)| !cursor.word.is_empty())?;
        let (field, rest) = root.follow(cursor.path.steps());
        let is_known = !field.path.is_root() && rest.len() <= field.levels();
        let description = field.description();
        (is_known && (!field.inferred || description.is_some())).then(|| FieldHelp {
            range: cursor.word.clone(),
            type_label: field.type_label(),
            required: field.required,
            facts: field.facts(),
            description,
            path: field.path,
        })
    }

    /// What starts with the typed part of the word comes first, then what contains it.
    pub fn complete(&self, text: &str, offset: usize) -> Completions {
        let Some((cursor, root)) = self.locate(text, offset) else { return Completions::default() };
        let mut items = match cursor.slot {
            Slot::Key => cursor.path.parent().map(|parent| fields(&root, &cursor, &parent, "")).unwrap_or_default(),
            Slot::Bare => [fields(&root, &cursor, &cursor.path, ": "), self.values(&root, &cursor)].concat(),
            Slot::Value => self.values(&root, &cursor),
            Slot::Prose => Vec::new(),
        };
        let typed = unquote(text.get(cursor.word.start..offset).unwrap_or_default()).to_lowercase();
        items.retain(|item| item.label.to_lowercase().contains(&typed));
        items.sort_by_cached_key(|item| !item.label.to_lowercase().starts_with(&typed));
        if cursor.slot != Slot::Key && text[..cursor.word.start].ends_with([':', '-']) {
            items.iter_mut().for_each(|item| item.insert.insert(0, ' '));
        }
        Completions { range: cursor.word, items }
    }

    /// The cursor, and the field that its path starts from. Within a chart's values, that is their top.
    fn locate(&self, text: &str, offset: usize) -> Option<(Cursor, Field)> {
        let cursor = Cursor::at(text, offset)?;
        let is_inside =
            |top: &FieldPath| top.covers(&cursor.path) && (*top != cursor.path || cursor.slot == Slot::Bare);
        let Some((top, schema)) = self.values.iter().find(|(top, _)| is_inside(top)) else {
            let root = self.root(&cursor.object);
            return Some((cursor, root));
        };
        let object = Object::written(cursor.object.root().at(top).cloned().unwrap_or_else(Node::empty_map));
        let path = cursor.path.steps()[top.steps().len()..].iter().cloned().collect();
        Some((Cursor { object, path, ..cursor }, Field::root(Some(schema), &[])))
    }

    fn root(&self, object: &Object) -> Field {
        let is_alike = |other: &&Object| other.kind() == object.kind() && other.api_version() == object.api_version();
        let alike = self.inventory.objects().iter().map(AsRef::as_ref).filter(is_alike);
        let samples: Vec<_> = alike.take(SAMPLE_OBJECTS).map(Object::root).collect();
        Field::root(self.discovery.schemas.schema(&object.gvk()), &samples)
            .in_release(self.discovery.schemas.kube_version)
    }

    fn values(&self, root: &Field, cursor: &Cursor) -> Vec<Completion> {
        let (field, rest) = root.follow(cursor.path.steps());
        let value = |value: &Node| Completion {
            label: inline(value).into(),
            insert: to_yaml(value).trim_end().to_owned(),
            kind: CompletionKind::Value,
            detail: if field.element().default.as_ref() == Some(value) { "default".into() } else { String::new() },
            description: None,
        };
        let known = match field.element() {
            _ if rest.len() != field.levels() => Vec::new(),
            schema if schema.r#type == Type::Boolean => vec![Node::bool(true), Node::bool(false)],
            _ if field.path == FieldPath::of_keys(&["kind"]) => self.kinds(&cursor.object),
            _ if field.path == FieldPath::of_keys(&["apiVersion"]) => self.api_versions(&cursor.object),
            schema => schema.allowed_values.clone(),
        };
        if known.is_empty() { self.names(cursor).unwrap_or_default() } else { known.iter().map(value).collect() }
    }

    fn kinds(&self, object: &Object) -> Vec<Node> {
        let fitting = self.discovery.schemas.outlines().map(|kind| &kind.id);
        sorted(
            fitting
                .filter(|id| object.api_version().is_empty() || id.group == object.group())
                .map(|id| id.kind.clone()),
        )
    }

    fn api_versions(&self, object: &Object) -> Vec<Node> {
        let schemas = &self.discovery.schemas;
        let fitting = schemas.outlines().filter(|kind| object.kind().is_empty() || kind.id.kind == object.kind());
        sorted(fitting.filter_map(|kind| schemas.kind(&kind.id)).flat_map(|kind| {
            let served = kind.versions.iter().filter(|version| version.served);
            served.map(|version| kind.id.at(&version.name).api_version())
        }))
    }

    /// The objects that the field can name, if discovery takes it for a reference once it holds a name.
    fn names(&self, cursor: &Cursor) -> Option<Vec<Completion>> {
        let mut filled = cursor.object.root().clone();
        *filled.at_mut(&cursor.path).filter(|value| value.as_scalar().is_some())? = Node::string("name");
        let sites = self.discovery.scan(&Object::written(filled));
        let referent = sites.references().find(|site| site.path == cursor.path)?.referent()?;
        let objects = self.inventory.objects().iter().filter_map(|object| candidate(object, referent, &cursor.object));
        let mut names: Vec<_> = objects.collect();
        names.sort_by(|a, b| a.label.cmp(&b.label));
        names.dedup();
        Some(names)
    }
}

/// Offers the name as its file has it, which is what a reference must say before any prefix is added.
fn candidate(object: &Object, referent: &Referent, from: &Object) -> Option<Completion> {
    let metadata = object.as_written().unwrap_or(object.root()).get("metadata")?;
    let renamed = object.changes().iter().find(|change| change.path == FieldPath::of_keys(&["metadata", "name"]));
    let name = renamed.and_then(|change| change.old.as_ref()).or(metadata.get("name"))?;
    let named_namespace = referent.namespace_path.as_ref().and_then(|path| from.root().at(path)?.text());
    let is_near = named_namespace.or(from.namespace()).zip(metadata.text_of("namespace")).is_none_or(|(a, b)| a == b);
    let is_of_kind = referent.kind.as_ref().is_none_or(|kind| kind == object.kind())
        && referent.group.as_ref().is_none_or(|group| group == object.group());
    (is_near && is_of_kind).then(|| Completion {
        label: inline(name).into(),
        insert: to_yaml(&Node::string(inline(name))).trim_end().to_owned(),
        kind: CompletionKind::Object,
        detail: object.kind().to_owned(),
        description: None,
    })
}

/// The fields that the map at `path` does not have yet, the required ones first.
fn fields(root: &Field, cursor: &Cursor, path: &FieldPath, colon: &str) -> Vec<Completion> {
    let (parent, rest) = root.follow(path.steps());
    if rest.len() != parent.levels() {
        return Vec::new();
    }
    let is_written = |name: &str| {
        let place = path.child(name);
        place != cursor.path && cursor.object.root().at(&place).is_some()
    };
    let mut missing: Vec<_> = parent.children().into_iter().filter(|field| !is_written(field.name())).collect();
    missing.sort_by_key(|field| !field.required);
    let completion = |field: &Field| {
        let holds_more = matches!(field.schema.r#type, Type::Object | Type::Array);
        Completion {
            label: field.name().into(),
            insert: format!("{}{}", field.name(), if holds_more { colon.trim_end() } else { colon }),
            kind: CompletionKind::Field,
            detail: field.type_label() + if field.required { ", required" } else { "" },
            description: field.description(),
        }
    };
    missing.iter().map(completion).collect()
}

fn sorted(texts: impl Iterator<Item = SmolStr>) -> Vec<Node> {
    texts.collect::<std::collections::BTreeSet<_>>().into_iter().map(Node::string).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::manifest::fixture::objects;

    const POD: &str = "apiVersion: v1\nkind: Pod\nmetadata: {name: web, namespace: shop}\nspec:\n";
    const OTHERS: &str = "
{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: shop}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: elsewhere, namespace: bank}}
---
{apiVersion: v1, kind: Secret, metadata: {name: keys}}
---
{apiVersion: a.io/v1, kind: Note, metadata: {name: one}, spec: {pages: 2, title: x}}";

    /// `^` is the cursor.
    fn ask<T>(text: &str, question: impl Fn(Assistant<'_>, &str, usize) -> T) -> T {
        let discovery = Discovery::default();
        let inventory = Inventory::new(objects(OTHERS), &discovery);
        question(
            Assistant { discovery: &discovery, inventory: &inventory, values: &[] },
            &text.replace('^', ""),
            text.find('^').unwrap(),
        )
    }

    fn inserts(text: &str) -> Vec<String> {
        ask(text, |it, text, at| it.complete(text, at)).items.into_iter().map(|item| item.insert).collect()
    }

    #[test]
    fn a_field_is_described_and_a_misspelt_one_is_not() {
        let describe = |rest: &str| ask(&format!("{POD}{rest}"), |it, text, at| it.describe(text, at));
        let help = describe("  containers:\n  - na^me: web\n    oops").unwrap();
        assert_eq!((help.path.to_string().as_str(), help.required), ("spec.containers[*].name", true));
        assert!(help.description.unwrap().starts_with("Name of the container"));
        assert_eq!(describe("  contai^nrs: []"), None);
    }

    #[test]
    fn field_names_are_completed_but_not_repeated() {
        assert_eq!(inserts(&format!("{POD}  containers:\n  - image: a\n    ima^")), ["imagePullPolicy: "]);
        assert_eq!(inserts(&format!("{POD}  containers:\n  -^"))[0], " name: ");
        assert_eq!(inserts(&format!("{POD}  nodeSel^x: {{}}")), ["nodeSelector"]);
        assert_eq!(inserts(&format!("{POD}  containers: ^")), [""; 0]);
    }

    #[test]
    fn allowed_values_are_completed() {
        assert_eq!(inserts(&format!("{POD}  restartPolicy: n^")), ["Never", "OnFailure"]);
        assert_eq!(inserts(&format!("{POD}  hostNetwork:^")), [" true", " false"]);
        assert_eq!(inserts("kind: CronJob\napiVersion: ^"), ["batch/v1"]);
        assert_eq!(inserts("apiVersion: batch/v1\nkind: ^"), ["CronJob", "Job"]);
    }

    #[test]
    fn a_reference_offers_the_objects_that_it_can_reach() {
        assert_eq!(
            inserts(&format!("{POD}  containers:\n  - envFrom:\n    - configMapRef: {{name: ^}}")),
            ["settings"]
        );
    }

    #[test]
    fn a_kind_without_a_schema_is_completed_from_its_other_objects() {
        assert_eq!(inserts("apiVersion: a.io/v1\nkind: Note\nspec:\n  title: y\n  ^\n"), ["pages: "]);
    }
}
