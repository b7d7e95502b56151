//! The rules in `assets/rules`, as trees of keys that are walked in step with an object.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::meaning::Meaning;
use crate::yaml::{Dialect, Node, parse_str};

const PARTS: &str = include_str!("../../assets/rules/parts.yaml");
const OPERATOR_PARTS: &str = include_str!("../../assets/rules/operator-parts.yaml");
const KUBERNETES: &str = include_str!("../../assets/rules/kubernetes.yaml");
const OPERATORS: &str = include_str!("../../assets/rules/operators.yaml");

/// What is known about one place. Lists are passed through, so a rule holds for each of their items.
#[derive(Debug, Default)]
pub(super) struct Rule {
    pub meaning: Option<Meaning>,
    /// Names of the parts that describe this place too.
    pub parts: Vec<SmolStr>,
    pub fields: FxHashMap<SmolStr, Rule>,
    pub any_field: Option<Box<Rule>>,
    /// The field that counts replicas, which is a site even when it is left out.
    pub replicas: Option<SmolStr>,
    pub is_list: bool,
}

impl Rule {
    /// Reads a map from paths to meanings.
    fn read(table: &Node) -> Self {
        let mut root = Self::default();
        for entry in table.entries() {
            root.declare(&entry.key.text, entry.value.text().unwrap_or_default());
        }
        root
    }

    fn declare(&mut self, path: &str, words: &str) {
        if words == "replicas" {
            let (parent, key) = path.rsplit_once('.').unwrap_or(("", path));
            self.place(parent).replicas = Some(key.into());
        } else if let Some(part) = words.strip_prefix("use ") {
            self.place(path).parts.push(part.into());
        } else {
            let meaning = Meaning::parse(words).unwrap_or_else(|| panic!("the rule `{path}: {words}` means nothing"));
            self.place(path).meaning = Some(meaning);
        }
    }

    fn place(&mut self, path: &str) -> &mut Self {
        path.split('.').filter(|step| !step.is_empty()).fold(self, |rule, step| {
            let child = match step.trim_end_matches("[]") {
                "*" => rule.any_field.get_or_insert_default(),
                key => rule.fields.entry(key.into()).or_default(),
            };
            child.is_list |= step.ends_with("[]");
            child
        })
    }

    pub fn field(&self, key: &str) -> Option<&Self> {
        self.fields.get(key).or(self.any_field.as_deref())
    }
}

/// The rules of one file, by kind and then by group.
struct Kinds {
    rules: Vec<Rule>,
    index: FxHashMap<SmolStr, Vec<(SmolStr, usize)>>,
    /// For each group, the kinds that have no namespace, with spaces between them.
    cluster_scoped: FxHashMap<SmolStr, SmolStr>,
}

impl Kinds {
    fn read(text: &str) -> Self {
        let mut kinds = Self { rules: Vec::new(), index: FxHashMap::default(), cluster_scoped: FxHashMap::default() };
        for groups in embedded(text).entries() {
            for names in groups.value.entries() {
                if names.key.text == "cluster-scoped" {
                    let listed = SmolStr::from(names.value.text().unwrap_or_default());
                    kinds.cluster_scoped.extend(groups.key.text.split(' ').map(|group| (group.into(), listed.clone())));
                    continue;
                }
                let position = kinds.rules.len();
                kinds.rules.push(Rule::read(&names.value));
                for kind in names.key.text.split(' ') {
                    let groups = groups.key.text.split(' ').map(|group| if group == "core" { "" } else { group });
                    kinds.index.entry(kind.into()).or_default().extend(groups.map(|group| (group.into(), position)));
                }
            }
        }
        kinds
    }

    fn get(&self, group: &str, kind: &str) -> Option<&Rule> {
        let covers = |known: &str| known == group || known.strip_prefix('*').is_some_and(|end| group.ends_with(end));
        let find = |kind: &str| self.index.get(kind)?.iter().find(|(known, _)| covers(known));
        find(kind).or_else(|| find("*")).map(|&(_, position)| &self.rules[position])
    }
}

fn embedded(text: &str) -> Node {
    let parsed = parse_str(text, Dialect::Kubectl);
    assert!(parsed.findings.is_empty(), "the embedded rules do not parse: {:?}", parsed.findings);
    parsed.documents[0].root.clone()
}

fn read_parts(text: &str) -> Parts {
    embedded(text).entries().iter().map(|part| (part.key.text.clone(), Rule::read(&part.value))).collect()
}

type Parts = FxHashMap<SmolStr, Rule>;

// Files with only built-in kinds never pay for the operators' rules.
static PART_RULES: LazyLock<Parts> = LazyLock::new(|| read_parts(PARTS));
static OPERATOR_PART_RULES: LazyLock<Parts> = LazyLock::new(|| read_parts(OPERATOR_PARTS));
static BUILT_IN_RULES: LazyLock<Kinds> = LazyLock::new(|| Kinds::read(KUBERNETES));
static OPERATOR_RULES: LazyLock<Kinds> = LazyLock::new(|| Kinds::read(OPERATORS));

pub(super) fn part(name: &str) -> &'static Rule {
    PART_RULES.get(name).unwrap_or_else(|| &OPERATOR_PART_RULES[name])
}

pub(super) fn built_in(group: &str, kind: &str) -> Option<&'static Rule> {
    BUILT_IN_RULES.get(group, kind)
}

pub(super) fn for_kind(group: &str, kind: &str) -> Option<&'static Rule> {
    built_in(group, kind).or_else(|| OPERATOR_RULES.get(group, kind))
}

/// Whether an operator's rule is for this very kind.
pub(super) fn names_kind(group: &str, kind: &str) -> bool {
    OPERATOR_RULES.index.get(kind).is_some_and(|groups| groups.iter().any(|(known, _)| known == group))
}

pub(super) fn lists_as_cluster_scoped(group: &str, kind: &str) -> bool {
    let listed = OPERATOR_RULES.cluster_scoped.get(group);
    listed.is_some_and(|kinds| kinds.split(' ').any(|known| known == "*" || known == kind))
}

/// Whether Kubernetes itself defines the kind.
pub fn is_built_in(group: &str, kind: &str) -> bool {
    built_in(group, kind).is_some()
}

/// Today's group of a built-in kind.
pub(super) fn built_in_group(kind: &str) -> Option<SmolStr> {
    Some(BUILT_IN_RULES.index.get(kind)?.first()?.0.clone())
}

/// The built-in kind that an RBAC rule calls `resource`.
pub(super) fn built_in_resource(resource: &str) -> Option<SmolStr> {
    let resource = resource.split('/').next()?;
    let is_plural_of = |kind: &str| {
        let stem = kind.trim_end_matches('y');
        let Some((start, ending)) = resource.split_at_checked(stem.len()) else { return false };
        start.eq_ignore_ascii_case(stem) && matches!(ending, "" | "s" | "es" | "ies")
    };
    BUILT_IN_RULES.index.keys().find(|kind| is_plural_of(kind)).cloned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parts_used(rule: &Rule) -> Vec<&SmolStr> {
        let below = rule.fields.values().chain(rule.any_field.as_deref()).flat_map(parts_used);
        rule.parts.iter().chain(below).collect()
    }

    #[test]
    fn every_rule_parses_and_every_part_it_uses_exists() {
        let rules = PART_RULES
            .values()
            .chain(OPERATOR_PART_RULES.values())
            .chain(&BUILT_IN_RULES.rules)
            .chain(&OPERATOR_RULES.rules);
        let missing: Vec<_> = rules
            .flat_map(parts_used)
            .filter(|&name| !PART_RULES.contains_key(name) && !OPERATOR_PART_RULES.contains_key(name))
            .collect();
        assert_eq!(missing, Vec::<&SmolStr>::new());
    }

    #[test]
    fn no_kind_is_described_twice() {
        for (kind, groups) in BUILT_IN_RULES.index.iter().chain(&OPERATOR_RULES.index) {
            let distinct: rustc_hash::FxHashSet<_> = groups.iter().map(|(group, _)| group).collect();
            assert_eq!(distinct.len(), groups.len(), "{kind}");
        }
    }

    #[test]
    fn resources_name_their_kinds() {
        let kinds = ["configmaps", "ingresses", "networkpolicies", "endpoints", "pods/log", "widgets"];
        let kinds = kinds.map(|resource| built_in_resource(resource).unwrap_or_default());
        assert_eq!(kinds, ["ConfigMap", "Ingress", "NetworkPolicy", "Endpoints", "Pod", ""]);
    }
}
