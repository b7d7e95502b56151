//! A minimal object of a kind, tried against the checks that a fresh create must pass.

use std::sync::LazyLock;

use serde::Serialize;

use super::one_line;
use super::sample::{NAME, sample};
use crate::cluster::validate_create;
use crate::manifest::{Gvk, Object};
use crate::schema::{Schema, Schemas};
use crate::source::{Finding, Severity, TextEdit, apply_edits};
use crate::yaml::{Dialect, FieldPath, Node, parse_str, to_yaml};

/// Each round adds one field that a rule asks for.
const ROUNDS: usize = 8;

/// Values for built-in kinds whose validation asks for more than their schemas say.
static SEEDS: LazyLock<Node> = LazyLock::new(|| {
    let parsed = parse_str(include_str!("../../../assets/examples.yaml"), Dialect::Kubectl);
    parsed.documents.first().map_or_else(Node::null, |document| document.root.clone())
});

#[derive(Clone, Debug, Serialize)]
pub struct Example {
    pub object: Node,
    pub placeholders: Vec<Placeholder>,
}

/// A field whose generated value fails validation, for the user to fill in.
#[derive(Clone, Debug, Serialize)]
pub struct Placeholder {
    pub path: FieldPath,
    pub reason: String,
}

impl Example {
    /// `None` for a kind without a schema.
    pub fn new(gvk: &Gvk, schemas: &Schemas) -> Option<Self> {
        let schema = schemas.schema(gvk)?;
        let mut best = Self::checked(draft(gvk, schema), schemas);
        for _ in 0..ROUNDS {
            let mut attempts = best.placeholders.iter().flat_map(|fault| additions(&best.object, schema, &fault.path));
            let is_better = |attempt: &Self| attempt.placeholders.len() < best.placeholders.len();
            let better = attempts.find_map(|object| Some(Self::checked(object, schemas)).filter(is_better));
            drop(attempts);
            let Some(better) = better else { break };
            best = better;
        }
        Some(best)
    }

    fn checked(object: Node, schemas: &Schemas) -> Self {
        let findings = validate_create(&Object::written(object.clone()), schemas);
        let placeholder = |finding: Finding| Placeholder {
            path: finding.path.and_then(|path| path.parse().ok()).unwrap_or_default(),
            reason: one_line(&finding.message),
        };
        let errors = findings.into_iter().filter(|finding| finding.severity == Severity::Error);
        Self { object, placeholders: errors.map(placeholder).collect() }
    }

    /// With a `# TODO` on the line of each placeholder.
    pub fn to_yaml(&self) -> String {
        let text = to_yaml(&self.object);
        let parsed = parse_str(&text, Dialect::Kubectl);
        let comment = |placeholder: &Placeholder| {
            let start = parsed.documents.first()?.root.locate_key(&placeholder.path).start as usize;
            let end = start + text.get(start..)?.find('\n')?;
            Some(TextEdit { range: end..end, text: format!(" # TODO: {}", placeholder.reason) })
        };
        let mut comments: Vec<_> = self.placeholders.iter().filter_map(comment).collect();
        comments.sort_by_key(|comment| comment.range.start);
        apply_edits(&text, &comments)
    }
}

fn draft(gvk: &Gvk, schema: &Schema) -> Node {
    let name = schema.field("metadata").and_then(|metadata| metadata.field("name"));
    let header = [
        ("apiVersion", Node::string(gvk.api_version())),
        ("kind", Node::string(gvk.kind.clone())),
        ("metadata", Node::map([("name", name.map_or_else(|| Node::string(NAME), |name| sample("name", name)))])),
    ];
    let mut object = Node::map(header);
    let spec = schema.properties.get("spec").map(|spec| Node::map([("spec", sample("spec", spec))]));
    for entry in spec.iter().chain([&sample("", schema)]).flat_map(Node::entries) {
        if object.get(&entry.key.text).is_none() {
            put(&mut object, &FieldPath::of_keys(&[&entry.key.text]), &entry.value);
        }
    }
    for seed in SEEDS.get(&gvk.group_kind().to_string()).map_or(&[][..], Node::entries) {
        put(&mut object, &seed.key.text.parse().expect("the seeds' keys are field paths"), &seed.value);
    }
    object
}

/// A null `value` removes the field.
fn put(object: &mut Node, path: &FieldPath, value: &Node) {
    if value.is_null() {
        object.remove(path);
    } else if let Some(slot) = object.make(path) {
        *slot = value.clone();
    }
}

/// Copies of `object`, each with one more of the fields that the CEL rules at or above `fault` mention.
fn additions(object: &Node, root: &Schema, fault: &FieldPath) -> Vec<Node> {
    let mut attempts = Vec::new();
    for holder in std::iter::successors(Some(fault.clone()), FieldPath::parent) {
        let Some(schema) = root.at(&holder) else { continue };
        let mentions = schema.rules().iter().flat_map(|rule| rule.rule.split("self.").skip(1));
        for mention in mentions.filter_map(|after| after.split(|c: char| !c.is_alphanumeric() && c != '.').next()) {
            let Ok(below) = mention.parse::<FieldPath>() else { continue };
            let path = holder.join(&below);
            if let Some(field) = schema.at(&below).filter(|_| object.at(&path).is_none()) {
                let mut attempt = object.clone();
                put(&mut attempt, &path, &sample(path.last_key().unwrap_or_default(), field));
                attempts.push(attempt);
            }
        }
    }
    attempts
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::explain::fixture::{schemas_with, widget};
    use crate::yaml::fixture::node;

    fn example(spec: &str) -> Example {
        Example::new(&widget(), &schemas_with(spec)).unwrap()
    }

    #[test]
    fn required_fields_get_values_within_their_limits() {
        let example = example(
            "type: object
required: [size, mode, code, hosts]
properties:
  size: {type: integer, minimum: 10, exclusiveMinimum: true, multipleOf: 4}
  mode: {type: string, enum: [Fast, Safe]}
  code: {type: string, maxLength: 3}
  hosts: {type: array, items: {type: string, pattern: '^https://'}}
  spare: {type: string}",
        );
        let expected = node("{size: 12, mode: Fast, code: exa, hosts: ['https://example.com']}");
        assert_eq!((example.object.get("spec"), example.placeholders.len()), (Some(&expected), 0));
    }

    #[test]
    fn a_field_that_a_rule_asks_for_is_added() {
        let example = example(
            "{type: object, properties: {a: {type: string}, b: {type: string}},
              x-kubernetes-validations: [{rule: has(self.a) != has(self.b)}]}",
        );
        assert_eq!(example.object.get("spec"), Some(&node("a: example")));
    }

    #[test]
    fn what_needs_a_person_is_marked_on_its_line() {
        let text = example("{type: object, required: [id], properties: {id: {type: string, pattern: '^X-[0-9]+$'}}}")
            .to_yaml();
        let marked: Vec<_> = text.lines().filter(|line| line.contains("# TODO")).collect();
        assert!(matches!(marked[..], [line] if line.starts_with("  id: example #") && line.contains("^X-")), "{text}");
    }

    #[test]
    fn lists_that_multiply_are_cut_short_and_marked() {
        let nested = "{type: array, minItems: 5, items: ".repeat(16) + "{type: string}" + &"}".repeat(16);
        let text = example(&nested).to_yaml();
        assert!(text.lines().count() < 2000 && text.contains("# TODO"), "{} lines", text.lines().count());
    }

    #[test]
    fn no_built_in_kind_needs_a_placeholder() {
        let schemas = Schemas::default();
        let gvks = schemas.kinds().flat_map(|kind| kind.versions.iter().map(|version| kind.id.at(&version.name)));
        let examples = gvks.map(|gvk| Example::new(&gvk, &schemas).unwrap());
        let unfinished: Vec<_> = examples.filter(|it| !it.placeholders.is_empty()).map(|it| it.to_yaml()).collect();
        assert!(unfinished.is_empty(), "{}", unfinished.join("---\n"));
    }
}
