//! What an editor needs to help with a release's values: where they are written, and which keys the chart has.

use std::sync::{Arc, LazyLock};

use regex::Regex;
use smol_str::SmolStr;

use super::chart::{Chart, Charts};
use super::edit::anchor_path;
use super::{ChartSource, Release, Values};
use crate::schema::{Schema, Type, read_json_schema};
use crate::source::{FileId, Span};
use crate::tools::Programs;
use crate::yaml::{Dialect, Documents, FieldPath, Node, ScalarKind, Step};

/// A line of a comment that is YAML, or a directive for a documentation tool.
static NOT_PROSE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(@|- |[a-z][\w./-]*:( \S+)?$|[-=]*$)").expect("the pattern is valid"));

/// A mapping in a file that holds values of a release.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ValuesPlace {
    /// Some offset in its document.
    pub offset: usize,
    /// The root for a values file.
    pub path: FieldPath,
}

impl Release {
    pub fn values_places(&self, file: FileId, documents: &dyn Documents) -> Vec<ValuesPlace> {
        let all = || self.default_values.iter().chain(&self.values);
        let anchor = self.own_values.as_ref().filter(|own| own.anchor.file == file);
        if all().any(|values| matches!(values, Values::File { path, .. } if path == file.path()))
            || matches!(&self.chart, ChartSource::Local(chart) if chart.join("values.yaml") == file.path())
            || anchor.is_some_and(|own| own.anchor == Span::start_of(file) && own.path.is_root())
        {
            return vec![ValuesPlace { offset: 0, path: FieldPath::ROOT }];
        }
        let key_in = |values: &Values| match values {
            Values::Tree(tree) | Values::Secret(tree) => first_key_in(tree, file),
            _ => None,
        };
        let keys: Vec<_> = all().filter_map(key_in).collect();
        let mut places = Vec::new();
        if keys.is_empty() && anchor.is_none() {
            return places;
        }
        let Ok(parsed) = documents.parsed(file.path(), Dialect::Kubectl) else { return places };
        for root in parsed.documents.iter().map(|document| &document.root) {
            let written = keys.iter().filter(|(_, offset)| root.span.touches(*offset)).filter_map(|(key, offset)| {
                Some(root.path_at(*offset).steps().strip_suffix(key.steps())?.iter().cloned().collect::<FieldPath>())
            });
            let empty = anchor.and_then(|own| Some(anchor_path(root, own.anchor)?.join(&own.path)));
            places.extend(written.chain(empty).map(|path| ValuesPlace { offset: root.span.range().start, path }));
        }
        places.dedup();
        places
    }

    /// From `values.schema.json` and `values.yaml` of the chart and its dependencies. None if it is not at hand.
    pub fn values_schema(&self, documents: &dyn Documents, programs: &dyn Programs) -> Option<Arc<Schema>> {
        let mut whole = Schema { r#type: Type::Object, ..Schema::default() };
        for chart in &Charts::outline(&self.chart, documents, programs)?.all {
            let own = schema_of(chart);
            for section in &chart.sections {
                let mut place = &mut whole;
                for key in section.steps().iter().filter_map(Step::as_key) {
                    place = Arc::make_mut(place.properties.entry(key.into()).or_default());
                }
                fill(place, &own);
            }
        }
        Some(Arc::new(whole))
    }
}

/// The path and offset of the first key that was read from the file.
fn first_key_in(tree: &Node, file: FileId) -> Option<(FieldPath, usize)> {
    let mut found = None;
    tree.walk(&mut |path, node| {
        if found.is_none() {
            let entry = node.entries().iter().find(|entry| entry.key.span.file == file);
            found = entry.map(|entry| (path.child(entry.key.text.clone()), entry.key.span.range().start));
        }
    });
    found
}

fn schema_of(chart: &Chart) -> Schema {
    let text = |path| String::from_utf8_lossy(chart.file(path).map_or(&[][..], |file| &file.bytes[..]));
    let declared = serde_json::from_str::<serde_json::Value>(text("values.schema.json").trim_start_matches('\u{feff}'));
    let declared = declared.map(|json| read_json_schema(&Node::from_json(&json))).unwrap_or_default();
    let mut schema = Arc::unwrap_or_clone(declared);
    let values = crate::source::SourceText::decode(FileId::NONE, text("values.yaml").as_bytes().to_vec());
    fill(&mut schema, &of_default(&chart.values, values.as_ref().map_or("", |values| &values.text)));
    schema
}

/// `text` is that of the file, whose comments describe the keys.
fn of_default(value: &Node, text: &str) -> Schema {
    let r#type = match value.as_scalar().map(|scalar| scalar.kind) {
        None if value.as_list().is_some() => Type::Array,
        None => Type::Object,
        Some(ScalarKind::Null) => Type::Any,
        Some(ScalarKind::Bool) => Type::Boolean,
        Some(ScalarKind::Int) => Type::Integer,
        Some(ScalarKind::Float) => Type::Number,
        Some(ScalarKind::String) => Type::String,
    };
    let default = (value.as_scalar().is_some() && !value.is_null()).then(|| value.clone());
    let items = value.items().first().map(|item| Arc::new(of_default(item, text)));
    let mut schema = Schema { r#type, default, items, ..Schema::default() };
    for entry in value.entries() {
        let description = text.get(..entry.key.span.range().start).and_then(comment_ending);
        schema
            .properties
            .insert(entry.key.text.clone(), Arc::new(Schema { description, ..of_default(&entry.value, text) }));
    }
    schema
}

/// The prose of the comment just above the last line of `text`, at that line's indentation.
fn comment_ending(text: &str) -> Option<SmolStr> {
    let (above, indent) = text.rsplit_once('\n')?;
    let mut prose = Vec::new();
    for comment in above.rsplit('\n').map_while(|line| line.strip_prefix(indent)?.strip_prefix('#')) {
        let comment = comment.trim_start_matches('#').trim();
        // helm-docs starts a description with `--`, and Bitnami's generator with `@param KEY`.
        let start = comment.strip_prefix("-- ").or_else(|| Some(comment.strip_prefix("@param ")?.split_once(' ')?.1));
        prose.extend(start.or(Some(comment).filter(|comment| !NOT_PROSE.is_match(comment))));
        if start.is_some() {
            break;
        }
    }
    prose.reverse();
    (!prose.is_empty()).then(|| prose.join(" ").into())
}

/// Adds what `schema` does not say. No key stays required that has a default.
fn fill(schema: &mut Schema, more: &Schema) {
    if schema.r#type == Type::Any {
        schema.r#type = more.r#type;
    }
    schema.description = schema.description.take().or_else(|| more.description.clone());
    schema.default = schema.default.take().or_else(|| more.default.clone());
    schema.items = schema.items.take().or_else(|| more.items.clone());
    if schema.allowed_values.is_empty() {
        schema.allowed_values.clone_from(&more.allowed_values);
    }
    schema.required.retain(|key| !more.properties.contains_key(key));
    for (key, field) in &more.properties {
        match schema.properties.get_mut(key) {
            Some(known) => fill(Arc::make_mut(known), field),
            None => _ = schema.properties.insert(key.clone(), field.clone()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_description_is_the_prose_just_above_a_key() {
        for (above, expected) in [
            ("## Section\n# -- How many\n# pods run.\n# @default -- 1\n", Some("How many pods run.")),
            ("a: 1\n  ## @param a.b The port\n  ##\n  ", Some("The port")),
            ("# Far away\n\n", None),
            ("a: {}\n  # limits: 1\n", None),
            ("a: []\n# - name: x\n#   value: y\n", None),
        ] {
            assert_eq!(comment_ending(above).as_deref(), expected, "{above}");
        }
    }
}
