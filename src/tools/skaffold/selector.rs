//! Which kinds and paths Skaffold rewrites: its own list, and a `resourceSelector` on top.

use std::sync::LazyLock;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use serde::Deserialize;
use smol_str::SmolStr;

use crate::manifest::GroupKind;
use crate::source::Finding;
use crate::yaml::{FieldPath, Record, Step};

/// Stands for every key named `image`, or every `metadata`. It is no pattern: `.spec.*` matches nothing.
const EVERY_PATH: &str = ".*";

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Filter {
    pub image: Vec<SmolStr>,
    pub labels: Vec<SmolStr>,
    /// Only Skaffold's own list has these; a user's entry for the kind drops them.
    pub denied_labels: Vec<SmolStr>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct BuiltIn {
    kinds: Vec<SmolStr>,
    filter: Filter,
}

static BUILT_IN: LazyLock<FxHashMap<GroupKind, Filter>> = LazyLock::new(|| {
    let rows: Vec<BuiltIn> =
        serde_yaml::from_str(include_str!("../../../assets/skaffold-kinds.yaml")).expect("the embedded table is valid");
    rows.iter().flat_map(|row| row.kinds.iter().map(|kind| (GroupKind::parse(kind), row.filter.clone()))).collect()
});

#[derive(Clone, Debug, Default)]
pub struct ResourceSelector {
    pub allowed: IndexMap<GroupKind, Filter>,
    pub denied: IndexMap<GroupKind, Filter>,
}

impl ResourceSelector {
    /// Takes in the `resourceSelector` of one config.
    pub(super) fn add(&mut self, config: &Record<'_>) -> Result<(), Box<Finding>> {
        let Some(selector) = config.record("resourceSelector", "")? else { return Ok(()) };
        let read = |entry: Record<'_>| {
            let paths = |key| {
                entry.texts(key).map(|texts| texts.into_iter().map(|(path, _)| without_list_levels(path)).collect())
            };
            let filter = Filter { image: paths("image")?, labels: paths("labels")?, denied_labels: Vec::new() };
            Ok((GroupKind::parse(&entry.text("groupKind")?), filter))
        };
        self.allowed.extend(selector.records("allow", "", read)?);
        self.denied.extend(selector.records("deny", "", read)?);
        Ok(())
    }

    /// None for a kind that Skaffold leaves alone.
    pub fn filter(&self, kind: &GroupKind) -> Option<&Filter> {
        let config_connector = || {
            let is_member = kind.group.ends_with(".cnrm.cloud.google.com");
            is_member.then(|| BUILT_IN.get(&GroupKind::new("*.cnrm.cloud.google.com", "*")))?
        };
        let listed = self.allowed.get(kind).or_else(|| BUILT_IN.get(kind)).or_else(config_connector);
        listed.filter(|_| !self.denied.contains_key(kind))
    }

    /// The user's `deny` entry, which takes the whole kind off the list whatever paths it names.
    pub fn denial(&self, kind: &GroupKind) -> Option<&Filter> {
        self.denied.get(kind)
    }
}

impl Filter {
    pub fn reaches_image(&self, path: &FieldPath) -> bool {
        let is_named_image = path.steps().last().and_then(Step::as_key) == Some("image");
        self.image.iter().any(|known| known == EVERY_PATH && is_named_image || is_spelling(known, path))
    }

    /// The key under the map at `path` that takes labels, if any does.
    pub fn labels_key(&self, path: &FieldPath) -> Option<&str> {
        let key_below = |known| -> Option<&str> {
            let (parent, key) = str::rsplit_once(known, '.')?;
            is_spelling(parent, path).then_some(key)
        };
        if self.denied_labels.iter().any(|denied| key_below(denied).is_some()) {
            return None;
        }
        self.labels.iter().find_map(|known| match known.as_str() {
            EVERY_PATH => Some((path.last_key() == Some("metadata")).then_some("labels")),
            known => key_below(known).map(Some),
        })?
    }
}

/// A user may write `.*` for a list's level, as in `.spec.containers.*.image`.
fn without_list_levels(path: SmolStr) -> SmolStr {
    if path == EVERY_PATH { path } else { path.replace(EVERY_PATH, "").into() }
}

/// As Skaffold writes a path: a dot before each key, and nothing for lists.
pub fn spell(path: &FieldPath) -> String {
    path.steps().iter().filter_map(Step::as_key).flat_map(|key| [".", key]).collect()
}

fn is_spelling(text: &str, path: &FieldPath) -> bool {
    let mut keys = path.steps().iter().filter_map(Step::as_key);
    keys.try_fold(text, |rest, key| rest.strip_prefix('.')?.strip_prefix(key)) == Some("")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::Strictness;
    use crate::yaml::fixture::{node, path};

    fn selector(text: &str) -> ResourceSelector {
        let mut selector = ResourceSelector::default();
        selector
            .add(&Record::new(&node(&format!("resourceSelector: {text}")), "", Strictness::Lenient).unwrap())
            .unwrap();
        selector
    }

    #[test]
    fn an_allow_entry_drops_the_default_denial() {
        let labels_pods = |selector: ResourceSelector| {
            selector
                .filter(&GroupKind::parse("Job.batch"))
                .unwrap()
                .labels_key(&path("spec.template.metadata"))
                .is_some()
        };
        assert!(!labels_pods(ResourceSelector::default()));
        assert!(labels_pods(selector("{allow: [{groupKind: Job.batch, labels: ['.*']}]}")));
    }

    #[test]
    fn a_deny_entry_drops_the_whole_kind() {
        let selector = selector("{deny: [{groupKind: Pod, labels: [.metadata.labels]}]}");
        assert_eq!(selector.filter(&GroupKind::parse("Pod")), None);
        assert!(selector.filter(&GroupKind::parse("RunService.run.cnrm.cloud.google.com")).is_some());
    }

    #[test]
    fn paths_match_exactly_and_skip_lists() {
        let filter = Filter { image: vec![".spec.steps.ref".into(), ".spec.*".into()], ..Filter::default() };
        assert!(filter.reaches_image(&path("spec.steps[2].ref")));
        assert!(!filter.reaches_image(&path("spec.image")) && !filter.reaches_image(&path("spec.steps")));
    }

    #[test]
    fn a_star_may_stand_for_a_lists_level() {
        let selector = selector("{allow: [{groupKind: Farm.ci.test, image: ['.spec.steps.*.ref']}]}");
        assert!(selector.filter(&GroupKind::parse("Farm.ci.test")).unwrap().reaches_image(&path("spec.steps[2].ref")));
    }
}
