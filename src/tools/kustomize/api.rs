//! What kustomize knows of kinds: which lists merge by which keys, and what has no namespace.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;
use smol_str::{SmolStr, format_smolstr};

use crate::manifest::Gvk;
use crate::yaml::{Dialect, Entry, Node, parse_str};

/// The only version that `openapi.version` accepts.
pub const BUILT_IN_VERSION: &str = "v1.21.2";

static BUILT_IN: LazyLock<Arc<Api>> = LazyLock::new(|| {
    let table = parse_str(include_str!("../../../assets/kustomize/kubernetes.yaml"), Dialect::Kustomize);
    Arc::new(Api::of_table(&table.documents[0].root))
});

#[derive(Clone, Default)]
pub struct Api {
    types: FxHashMap<SmolStr, Type>,
    kinds: FxHashMap<Gvk, SmolStr>,
    is_cluster_scoped: FxHashMap<Gvk, bool>,
    /// Tells the schemas of different `openapi` documents apart; 0 for the built-in one.
    pub digest: u64,
}

#[derive(Clone, Default)]
pub struct Type {
    fields: FxHashMap<SmolStr, Field>,
    other_fields: Option<Field>,
}

#[derive(Clone, Default)]
pub struct Field {
    /// The type of the value or, for a list, of its items.
    type_name: SmolStr,
    /// Present for a list that merges; empty when its items are scalars.
    pub merge_keys: Option<Vec<SmolStr>>,
}

impl Type {
    pub fn field(&self, key: &str) -> Option<&Field> {
        self.fields.get(key).or(self.other_fields.as_ref())
    }
}

fn entries_of<'a>(node: &'a Node, key: &str) -> &'a [Entry] {
    node.get(key).map_or(&[], Node::entries)
}

fn texts(list: &Node) -> Vec<SmolStr> {
    list.items().iter().filter_map(Node::text).map(SmolStr::from).collect()
}

/// Reads `{apps/v1: [Deployment]}`.
fn listed_kinds(versions: &[Entry]) -> impl Iterator<Item = Gvk> {
    versions.iter().flat_map(|entry| texts(&entry.value).into_iter().map(|kind| Gvk::new(&entry.key.text, &kind)))
}

fn declared_kind(declaration: &Node) -> Gvk {
    let part = |key| declaration.text_of(key).unwrap_or_default().into();
    Gvk { group: part("group"), version: part("version"), kind: part("kind") }
}

impl Api {
    pub fn built_in() -> Arc<Self> {
        BUILT_IN.clone()
    }

    fn of_table(table: &Node) -> Self {
        let field = |Entry { key, value }: &Entry| {
            let type_name = value.text_of("type").unwrap_or_default().into();
            (key.text.clone(), Field { type_name, merge_keys: value.get("by").map(texts) })
        };
        let mut api = Self::default();
        for Entry { key, value } in entries_of(table, "types") {
            let fields = value.entries().iter().map(field).collect();
            api.types.insert(key.text.clone(), Type { fields, other_fields: None });
        }
        for Entry { key, value } in entries_of(table, "kinds") {
            api.kinds.extend(listed_kinds(value.entries()).map(|gvk| (gvk, key.text.clone())));
        }
        api.is_cluster_scoped.extend(listed_kinds(entries_of(table, "clusterScoped")).map(|gvk| (gvk, true)));
        api
    }

    /// An OpenAPI v2 document takes the place of the built-in merge keys, unless those are loaded already.
    pub fn of_document(document: &Node, keeps_built_in: bool) -> Self {
        let mut api = Self::clone(&BUILT_IN);
        let mut hasher = DefaultHasher::new();
        (document.to_json().to_string(), keeps_built_in).hash(&mut hasher);
        api.digest = hasher.finish();
        if !keeps_built_in {
            api.kinds.clear();
        }
        let definitions = entries_of(document, "definitions");
        let by_name = definitions.iter().map(|entry| (entry.key.text.as_str(), &entry.value)).collect();
        for Entry { key, value } in definitions {
            let name = format_smolstr!("#/definitions/{}", key.text);
            let kinds = value.get("x-kubernetes-group-version-kind").map_or(&[][..], Node::items);
            api.kinds.extend(kinds.iter().map(|kind| (declared_kind(kind), name.clone())));
            api.add_type(name, value, &by_name);
        }
        for Entry { key: url, value } in entries_of(document, "paths") {
            let Some(gvk) = value.dig(&["get", "x-kubernetes-group-version-kind"]).map(declared_kind) else { continue };
            if !Self::is_built_in(&gvk) {
                *api.is_cluster_scoped.entry(gvk).or_insert(true) &= !url.text.contains("namespaces/{namespace}");
            }
        }
        api
    }

    fn add_type(&mut self, name: SmolStr, schema: &Node, definitions: &FxHashMap<&str, &Node>) {
        let mut new = Type::default();
        for Entry { key, value } in entries_of(schema, "properties") {
            let field = self.read_field(format_smolstr!("{name}/{}", key.text), value, definitions);
            new.fields.insert(key.text.clone(), field);
        }
        let others = schema.get("additionalProperties").filter(|others| others.as_map().is_some());
        new.other_fields = others.map(|others| self.read_field(format_smolstr!("{name}/*"), others, definitions));
        self.types.insert(name, new);
    }

    /// A schema that is written in place becomes the type `own_name`.
    fn read_field(&mut self, own_name: SmolStr, schema: &Node, definitions: &FxHashMap<&str, &Node>) -> Field {
        let reference = schema.text_of("$ref");
        let referred = reference.and_then(|name| definitions.get(name.strip_prefix("#/definitions/")?).copied());
        let resolved = referred.unwrap_or(schema);
        let strategy = resolved.text_of("x-kubernetes-patch-strategy").unwrap_or_default();
        let merge_keys = strategy.split(',').any(|strategy| strategy == "merge").then(|| {
            let single = resolved.text_of("x-kubernetes-patch-merge-key").map(SmolStr::from);
            resolved.get("x-kubernetes-list-map-keys").map_or_else(|| single.into_iter().collect(), texts)
        });
        let element = resolved.get("items").filter(|_| resolved.text_of("type") == Some("array")).unwrap_or(schema);
        let type_name = match (element.text_of("$ref"), reference) {
            (Some(name), _) | (None, Some(name)) => name.into(),
            (None, None) => {
                self.add_type(own_name.clone(), element, definitions);
                own_name
            }
        };
        Field { type_name, merge_keys }
    }

    pub fn is_built_in(gvk: &Gvk) -> bool {
        BUILT_IN.kinds.contains_key(gvk)
    }

    pub fn is_cluster_scoped(&self, gvk: &Gvk) -> bool {
        self.is_cluster_scoped.get(gvk) == Some(&true)
    }

    pub fn type_of_field(&self, field: &Field) -> Option<&Type> {
        self.types.get(&field.type_name)
    }

    /// The type of a map that says what kind it is.
    pub fn type_of_object(&self, object: &Node) -> Option<&Type> {
        self.types.get(self.kinds.get(&Gvk::new(object.text_of("apiVersion")?, object.text_of("kind")?))?)
    }
}
