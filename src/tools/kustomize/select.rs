//! The `target` of a patch, and the `select` and `reject` of a replacement.

use std::cmp::Ordering;

use smol_str::SmolStr;

use super::pattern::Pattern;
use super::resource::Resource;
use super::{Result, refusal};
use crate::manifest::syntax::{LABEL_VALUE, QUALIFIED_NAME};
use crate::manifest::{Gvk, Selector};
use crate::yaml::{Node, Record};

pub const TARGET_KEYS: &str = "group version kind name namespace labelSelector annotationSelector";

pub struct ObjectSelector {
    group: Pattern,
    version: Pattern,
    kind: Pattern,
    pub name: Pattern,
    namespace: Pattern,
    /// kustomize refuses a malformed selector only when it comes to use it.
    labels: Result<TextSelector>,
    annotations: Result<TextSelector>,
}

/// A selector in the syntax of `kubectl --selector`, which can also compare whole numbers.
#[derive(Default)]
struct TextSelector {
    sets: Selector,
    comparisons: Vec<(SmolStr, Ordering, i64)>,
}

impl TextSelector {
    fn matches(&self, map: Option<&Node>) -> bool {
        let number = |key: &str| map?.text_of(key)?.parse::<i64>().ok();
        self.sets.matches(map)
            && self.comparisons.iter().all(|(key, order, bound)| number(key).is_some_and(|n| n.cmp(bound) == *order))
    }

    fn is_empty(&self) -> bool {
        self.sets.is_empty() && self.comparisons.is_empty()
    }
}

impl ObjectSelector {
    pub fn read(record: &Record<'_>) -> Result<Self> {
        let pattern = |key| Pattern::new(&record.text(key)?, record.span(key));
        let selector = |key| {
            let text = record.text(key)?;
            let malformed = || refusal(record.span(key), format!("`{text}` is not a valid selector"));
            Result::Ok(parse_selector(&text).ok_or_else(malformed))
        };
        Ok(Self {
            group: pattern("group")?,
            version: pattern("version")?,
            kind: pattern("kind")?,
            name: pattern("name")?,
            namespace: pattern("namespace")?,
            labels: selector("labelSelector")?,
            annotations: selector("annotationSelector")?,
        })
    }

    pub fn read_under(record: &Record<'_>, key: &str) -> Result<Option<Self>> {
        record.record(key, TARGET_KEYS)?.as_ref().map(Self::read).transpose()
    }

    /// As a patch selects: by the first or the present name and namespace, and none in between.
    pub fn selects(&self, resource: &Resource) -> Result<bool> {
        let ids = [resource.original_id(), &resource.id];
        Ok(self.has_kind(&resource.id.gvk)
            && ids.iter().any(|id| self.name.matches(&id.name))
            && ids.iter().any(|id| self.namespace.matches(&id.namespace))
            && self.has_metadata(resource)?)
    }

    /// As a replacement selects: by any id, with the present namespace as it is written.
    pub fn has_any_id(&self, resource: &Resource) -> bool {
        let former = resource.history.former.iter().map(|id| (id, id.namespace.as_str()));
        former.chain([(&resource.id, resource.object.namespace().unwrap_or_default())]).any(|(id, namespace)| {
            self.has_kind(&id.gvk) && self.name.matches(&id.name) && self.namespace.matches(namespace)
        })
    }

    pub fn has_metadata(&self, resource: &Resource) -> Result<bool> {
        let annotations = resource.root().dig(&["metadata", "annotations"]);
        Ok(self.labels.as_ref().map_err(Clone::clone)?.matches(resource.object.labels())
            && self.annotations.as_ref().map_err(Clone::clone)?.matches(annotations))
    }

    /// For a replacement, which tries its selectors on every object.
    pub fn with_valid_selectors(self) -> Result<Self> {
        Ok(Self { labels: Ok(self.labels?), annotations: Ok(self.annotations?), ..self })
    }

    /// The id and the selectors of a `reject` entry each reject by themselves.
    pub fn rejects(&self, resource: &Resource) -> bool {
        let parts = [&self.group, &self.version, &self.kind, &self.name, &self.namespace];
        let has_id = !parts.iter().all(|part| part.is_any());
        let has_selector = [&self.labels, &self.annotations].into_iter().flatten().any(|selector| !selector.is_empty());
        (has_id && self.has_any_id(resource)) || (has_selector && self.has_metadata(resource) == Ok(true))
    }

    fn has_kind(&self, gvk: &Gvk) -> bool {
        self.kind.matches(&gvk.kind) && self.group.matches(&gvk.group) && self.version.matches(&gvk.version)
    }
}

fn parse_selector(text: &str) -> Option<TextSelector> {
    if text.trim().is_empty() {
        return Some(TextSelector::default());
    }
    let mut in_set = false;
    let requirements = text.split(|character| {
        in_set = character == '(' || (in_set && character != ')');
        character == ',' && !in_set
    });
    let (comparisons, others): (Vec<_>, Vec<_>) =
        requirements.map(str::trim).partition(|text| text.contains(['<', '>']));
    let expressions = others.into_iter().map(parse_requirement).collect::<Option<Vec<_>>>()?;
    Some(TextSelector {
        sets: Selector::of_label_selector(&Node::map([("matchExpressions", Node::list(expressions))]))?,
        comparisons: comparisons.into_iter().map(parse_comparison).collect::<Option<_>>()?,
    })
}

fn parse_comparison(text: &str) -> Option<(SmolStr, Ordering, i64)> {
    let (key, bound) = text.split_once(['<', '>'])?;
    let (key, bound) = (key.trim(), bound.trim());
    if !(QUALIFIED_NAME.test)(key) || !(LABEL_VALUE.test)(bound) {
        return None;
    }
    Some((key.into(), if text.contains('<') { Ordering::Less } else { Ordering::Greater }, bound.parse().ok()?))
}

fn parse_requirement(text: &str) -> Option<Node> {
    let is_name_part = |c: char| c.is_ascii_alphanumeric() || "-_./".contains(c);
    let (is_negated, text) = text.strip_prefix('!').map_or((false, text), |rest| (true, rest.trim_start()));
    let (key, rest) = text.split_at(text.find(|c| !is_name_part(c)).unwrap_or(text.len()));
    let rest = rest.trim_start();
    let set = |word: &str| rest.strip_prefix(word)?.trim_start().strip_prefix('(')?.strip_suffix(')');
    let (operator, values) = match (is_negated, rest) {
        (true, "") => ("DoesNotExist", ""),
        (false, "") => ("Exists", ""),
        (true, _) => return None,
        (false, _) => {
            let wanted = rest.strip_prefix("==").or(rest.strip_prefix('=')).or(set("in"));
            wanted
                .map(|values| ("In", values))
                .or(rest.strip_prefix("!=").or(set("notin")).map(|values| ("NotIn", values)))?
        }
    };
    let values = values.split(',').map(str::trim);
    ((QUALIFIED_NAME.test)(key) && values.clone().all(|value| value.is_empty() || (LABEL_VALUE.test)(value))).then(
        || {
            let values = Node::list(values.map(Node::string));
            Node::map([("key", Node::string(key)), ("operator", Node::string(operator)), ("values", values)])
        },
    )
}

#[cfg(test)]
mod tests {
    use super::parse_selector;

    #[test]
    fn selectors_read_as_kubectl_reads_them() {
        let selector = parse_selector("a == b, c in (d, e),!f,g!=h, example.com/i").unwrap();
        assert_eq!(selector.sets.to_string(), "a=b,c in (d,e),!f,g notin (h),example.com/i");
        assert!(
            ["a=b c", "a in b", "=b", "a,", "!a=b", "-a=b", "a=-b", "a>b", "a<-1"]
                .iter()
                .all(|text| parse_selector(text).is_none())
        );
    }
}
