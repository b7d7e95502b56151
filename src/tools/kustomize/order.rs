//! The order of the output.

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::resource::Resource;
use super::{Result, refusal};
use crate::discover::GvkPattern;
use crate::manifest::Gvk;
use crate::yaml::Record;

const FIRST: [&str; 22] = [
    "Namespace",
    "ResourceQuota",
    "StorageClass",
    "CustomResourceDefinition",
    "ServiceAccount",
    "PodSecurityPolicy",
    "Role",
    "ClusterRole",
    "RoleBinding",
    "ClusterRoleBinding",
    "ConfigMap",
    "Secret",
    "Endpoints",
    "Service",
    "LimitRange",
    "PriorityClass",
    "PersistentVolume",
    "PersistentVolumeClaim",
    "Deployment",
    "StatefulSet",
    "CronJob",
    "PodDisruptionBudget",
];
const LAST: [&str; 2] = ["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"];

/// The order of a build whose kustomization has no `sortOptions`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DefaultOrder {
    /// By kind and name, as `kustomize build` prints.
    Legacy,
    /// As in Flux, which calls kustomize as a library.
    AsLoaded,
}

#[derive(Default)]
pub enum Order {
    #[default]
    Legacy,
    ByKind {
        first: Vec<SmolStr>,
        last: Vec<SmolStr>,
    },
    AsLoaded,
}

fn rank(kind: &str, first: &[impl AsRef<str>], last: &[impl AsRef<str>]) -> usize {
    let late = last.iter().rposition(|listed| listed.as_ref() == kind).map(|at| first.len() + 1 + at);
    late.or_else(|| first.iter().rposition(|listed| listed.as_ref() == kind)).unwrap_or(first.len())
}

fn or<'a>(text: &'a str, placeholder: &'a str) -> &'a str {
    if text.is_empty() { placeholder } else { text }
}

fn kind_text(group: &str, version: &str, kind: &str) -> String {
    [or(group, "~G"), or(version, "~V"), or(kind, "~K")].join("_")
}

/// The sort key of a kind in a configuration.
pub fn kind_order(GvkPattern { group, version, kind }: &GvkPattern) -> (usize, String) {
    (rank(kind, &FIRST, &LAST), kind_text(group, version, kind))
}

impl Order {
    pub fn read(kustomization: &Record<'_>, default: DefaultOrder) -> Result<Self> {
        let Some(options) = kustomization.record("sortOptions", "order legacySortOptions")? else {
            return Ok(match default {
                DefaultOrder::Legacy => Self::Legacy,
                DefaultOrder::AsLoaded => Self::AsLoaded,
            });
        };
        match (options.text("order")?.as_str(), options.record("legacySortOptions", "orderFirst orderLast")?) {
            ("fifo", None) => Ok(Self::AsLoaded),
            ("legacy", None) => Ok(Self::Legacy),
            ("legacy", Some(lists)) => {
                let kinds = |key| lists.texts(key).map(|kinds| kinds.into_iter().map(|(kind, _)| kind).collect());
                Ok(Self::ByKind { first: kinds("orderFirst")?, last: kinds("orderLast")? })
            }
            ("fifo", Some(lists)) => Err(refusal(lists.node.span, "`legacySortOptions` needs `order: legacy`")),
            _ => Err(refusal(options.span("order"), "`sortOptions.order` must be `fifo` or `legacy`")),
        }
    }

    pub fn sort(&self, resources: &mut [Resource]) {
        let places = match self {
            Self::Legacy => kind_places(resources, &FIRST, &LAST),
            Self::ByKind { first, last } => kind_places(resources, first, last),
            Self::AsLoaded => return,
        };
        resources.sort_by_cached_key(|Resource { id, object, .. }| {
            (places[&id.gvk], [object.namespace().unwrap_or("~X"), "|", &id.name].concat())
        });
    }
}

/// The position of each kind among those that occur.
fn kind_places<T: AsRef<str>>(resources: &[Resource], first: &[T], last: &[T]) -> FxHashMap<Gvk, usize> {
    let kinds: FxHashSet<&Gvk> = resources.iter().map(|resource| &resource.id.gvk).collect();
    let mut kinds = Vec::from_iter(kinds);
    kinds.sort_by_cached_key(|gvk| {
        // The core group sorts last, except that a real Namespace comes before other kinds of that name.
        let group = if gvk.kind == "Namespace" { or(&gvk.group, " ") } else { &gvk.group };
        (
            rank(&gvk.kind, first, last),
            kind_text(group, &gvk.version, &gvk.kind),
            gvk.group.clone(),
            gvk.version.clone(),
        )
    });
    kinds.into_iter().cloned().zip(0..).collect()
}
