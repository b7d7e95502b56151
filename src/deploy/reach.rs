//! Whether a deploy tool gets to a path of a kind.

use std::sync::Arc;

use super::Mode;
use crate::discover::{FieldSpec, GvkPattern, TransformerConfig};
use crate::manifest::{GroupKind, Gvk};
use crate::tools::kustomize;
use crate::tools::skaffold::ResourceSelector;
use crate::yaml::{FieldPath, Step};

/// With one target's configuration. The default is each tool as it comes. Paths may be patterns.
#[derive(Clone, Debug, Default)]
pub struct Reach {
    pub(super) kustomize: Option<Arc<TransformerConfig>>,
    pub(super) skaffold: ResourceSelector,
}

impl Reach {
    pub fn image(&self, tool: Mode, gvk: &Gvk, path: &FieldPath) -> bool {
        match tool {
            Mode::Complete => true,
            Mode::Kustomize => {
                let is_container = matches!(path.steps(), [.., Step::Key(list), Step::Index(_) | Step::Any, Step::Key(key)]
                    if key == "image" && matches!(list.as_str(), "containers" | "initContainers"));
                gvk.kind != "CustomResourceDefinition" && (is_container || any_leads(&self.specs().images, gvk, path))
            }
            Mode::Skaffold => self.skaffold.filter(&gvk.group_kind()).is_some_and(|filter| filter.reaches_image(path)),
        }
    }

    pub fn reference(&self, tool: Mode, gvk: &Gvk, path: &FieldPath) -> bool {
        match tool {
            Mode::Complete => true,
            Mode::Kustomize => self.kinds_named_at(gvk, path).next().is_some(),
            Mode::Skaffold => false,
        }
    }

    /// The kinds whose renames kustomize carries into this field.
    pub(super) fn kinds_named_at(&self, gvk: &Gvk, path: &FieldPath) -> impl Iterator<Item = &GvkPattern> {
        // A spec may also lead to the map that holds `name`.
        let holder = path.parent().filter(|_| path.last_key() == Some("name"));
        let leads = move |specs: &[FieldSpec]| {
            any_leads(specs, gvk, path) || holder.as_ref().is_some_and(|holder| any_leads(specs, gvk, holder))
        };
        self.specs().name_reference.iter().filter(move |entry| leads(&entry.referrers)).map(|entry| &entry.target)
    }

    /// `path` is a map of labels, or a selector's.
    pub fn labels(&self, tool: Mode, gvk: &Gvk, path: &FieldPath) -> bool {
        match tool {
            Mode::Complete => true,
            Mode::Kustomize => any_leads(&self.specs().common_labels, gvk, path),
            Mode::Skaffold => {
                let key = || self.skaffold.filter(&gvk.group_kind())?.labels_key(&path.parent()?);
                key().is_some_and(|key| path.last_key() == Some(key))
            }
        }
    }

    pub fn skaffold_lists(&self, kind: &GroupKind) -> bool {
        self.skaffold.filter(kind).is_some()
    }

    fn specs(&self) -> &TransformerConfig {
        self.kustomize.as_deref().unwrap_or_else(|| kustomize::default_config())
    }
}

fn any_leads(specs: &[FieldSpec], gvk: &Gvk, path: &FieldPath) -> bool {
    specs.iter().any(|spec| spec.gvk.matches(gvk) && spec.leads_to(path))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::fixture::path;

    #[test]
    fn each_tool_has_its_own_blind_spots() {
        let reached = |api_version, kind, at| {
            [Mode::Kustomize, Mode::Skaffold]
                .map(|tool| Reach::default().image(tool, &Gvk::new(api_version, kind), &path(at)))
        };
        assert_eq!(reached("v1", "Pod", "spec.ephemeralContainers[*].image"), [false, true]);
        assert_eq!(reached("a.test/v1", "Farm", "spec.worker.containers[*].image"), [true, false]);
    }
}
