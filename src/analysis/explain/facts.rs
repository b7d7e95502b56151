//! What a schema demands of a field, in words.

use serde::Serialize;

use super::Field;
use crate::schema::{CelRule, Constraints, ListType, Schema};
use crate::source::count;
use crate::yaml::Node;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Fact {
    pub label: &'static str,
    pub text: String,
}

impl Field {
    /// Those of the field itself, then those of the items that it holds.
    pub fn facts(&self) -> Vec<Fact> {
        let mut facts = Facts::default();
        facts.add("immutable", self.is_immutable().then(|| "cannot change once it is set".to_owned()));
        // The API server publishes Go's zero values as the defaults of its own fields.
        let is_zero = |value: &Node| matches!(value.text(), Some("" | "0")) || *value == Node::empty_map();
        let default = self.schema.default.as_ref().filter(|value| !(self.is_built_in() && is_zero(value)));
        facts.add("default", default.map(inline));
        facts.add("since", self.schema.introduced.map(|release| format!("Kubernetes {release}")));
        facts.add("removed", self.schema.removed.map(|release| format!("in Kubernetes {release}")));
        facts.of(&self.schema);
        if self.levels() > 0 {
            facts.of(self.element());
        }
        facts.0
    }

    /// Whether a CEL rule pins the field to its old value.
    pub fn is_immutable(&self) -> bool {
        let pins = |rule: &CelRule| matches!(rule.rule.replace(' ', "").trim(), "self==oldSelf" | "oldSelf==self");
        self.schema.rules().iter().any(pins)
    }
}

/// A value on one line: strings bare, anything else as JSON.
pub fn inline(value: &Node) -> String {
    value.as_str().filter(|text| !text.is_empty()).map_or_else(|| value.to_json().to_string(), one_line)
}

pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Descriptions come broken at the width of a Go comment. Paragraphs, lists and indented lines keep their breaks.
pub fn reflow(text: &str) -> String {
    let mut flowed = String::new();
    let mut continues = false;
    for line in text.trim().lines() {
        let is_prose = line.starts_with(|c: char| !c.is_whitespace() && !matches!(c, '-' | '*'));
        flowed.extend([if continues && is_prose { " " } else { "\n" }, line]);
        continues = !line.is_empty();
    }
    flowed.trim_start().to_owned()
}

#[derive(Default)]
struct Facts(Vec<Fact>);

impl Facts {
    fn add(&mut self, label: &'static str, text: Option<String>) {
        self.0.extend(text.filter(|text| !text.is_empty()).map(|text| Fact { label, text }));
    }

    fn of(&mut self, schema: &Schema) {
        self.add("allowed", Some(schema.allowed_values.iter().map(inline).collect::<Vec<_>>().join(", ")));
        self.add("format", schema.format.as_ref().map(ToString::to_string));
        match &schema.list_type {
            ListType::Atomic => {}
            ListType::Set => self.add("unique", Some("no item twice".into())),
            ListType::Map(keys) => self.add("unique", Some(format!("by {}", keys.join(" and ")))),
        }
        self.add("nullable", schema.nullable.then(|| "may be null".into()));
        self.add("open", schema.preserves_unknown_fields.then(|| "unknown fields are kept, unchecked".into()));
        if let Some(constraints) = &schema.constraints {
            self.of_constraints(constraints);
        }
    }

    fn of_constraints(&mut self, limits: &Constraints) {
        let bound = |value: Option<f64>, words: &str| value.map(|value| format!("{words} {value}"));
        let bounds = [
            bound(limits.minimum, if limits.exclusive_minimum { "more than" } else { "at least" }),
            bound(limits.maximum, if limits.exclusive_maximum { "less than" } else { "at most" }),
            bound(limits.multiple_of, "a multiple of"),
            size(limits.min_length, limits.max_length, "character"),
            size(limits.min_items, limits.max_items, "item"),
            size(limits.min_properties, limits.max_properties, "key"),
        ];
        self.add("limits", Some(bounds.into_iter().flatten().collect::<Vec<_>>().join(", ")));
        self.add("pattern", limits.pattern.as_ref().map(ToString::to_string));
        for (label, choices) in [("one of", &limits.one_of), ("any of", &limits.any_of)] {
            let named = choices.iter().filter(|choice| !choice.required.is_empty());
            self.add(label, Some(named.map(|choice| choice.required.join(" with ")).collect::<Vec<_>>().join(", ")));
        }
        for CelRule { rule, message, .. } in &limits.rules {
            let message = message.as_ref().map(|message| format!(" ({})", one_line(message)));
            self.add("rule", Some(one_line(rule) + &message.unwrap_or_default()));
        }
    }
}

fn size(least: Option<usize>, most: Option<usize>, noun: &str) -> Option<String> {
    match (least.filter(|&least| least > 0), most) {
        (Some(least), Some(most)) if least == most => Some(format!("exactly {}", count(most, noun))),
        (Some(least), Some(most)) => Some(format!("{least} to {}", count(most, noun))),
        (Some(least), None) => Some(format!("at least {}", count(least, noun))),
        (None, most) => Some(format!("at most {}", count(most?, noun))),
    }
}

#[cfg(test)]
mod tests {
    use crate::analysis::explain::fixture::{field, root_of};

    fn facts(schema: &str) -> Vec<String> {
        let facts = field(&root_of(&format!("a: {schema}"), &[]), "spec.a").facts();
        facts.iter().map(|fact| format!("{}: {}", fact.label, fact.text)).collect()
    }

    #[test]
    fn only_the_lines_of_a_paragraph_are_joined() {
        assert_eq!(super::reflow("One\ntwo.\n\nThree:\n- a\n  b\n"), "One two.\n\nThree:\n- a\n  b");
    }

    #[test]
    fn limits_are_put_into_words() {
        assert_eq!(
            facts("{type: integer, default: 3, minimum: 0, exclusiveMinimum: true, maximum: 9}"),
            ["default: 3", "limits: more than 0, at most 9"]
        );
        assert_eq!(facts("{type: integer, default: 0}"), ["default: 0"]);
        assert_eq!(
            facts("{type: array, minItems: 1, maxItems: 4, items: {type: string, enum: [TCP, UDP]}}"),
            ["limits: 1 to 4 items", "allowed: TCP, UDP"]
        );
    }

    #[test]
    fn a_rule_against_the_old_value_means_immutable() {
        assert_eq!(
            facts("{type: string, x-kubernetes-validations: [{rule: self == oldSelf, message: fixed}]}"),
            ["immutable: cannot change once it is set", "rule: self == oldSelf (fixed)"]
        );
    }
}
