//! The fields of a kind that deploy tools rewrite, or ought to, and which tool reaches each.

use rustc_hash::FxHashMap;
use serde::Serialize;
use smol_str::SmolStr;

use crate::deploy::{Mode, Reach};
use crate::discover::{Confidence, Discovery, SelectorForm, Sites};
use crate::manifest::{Gvk, Object};
use crate::yaml::{FieldPath, Step};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Holds {
    Image,
    Reference,
    Labels,
    Selector,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Mark {
    pub holds: Holds,
    /// The kind that a reference points to, where that is always the same.
    pub target: Option<SmolStr>,
    pub kustomize: bool,
    pub skaffold: bool,
}

/// Keyed by a path's keys alone, since a list of names is marked on the list's own field.
#[derive(Clone, Debug, Default)]
pub struct Marks(FxHashMap<FieldPath, Mark>);

impl Mark {
    /// `image`, `reference to Secret`.
    pub fn label(&self) -> String {
        match (self.holds, &self.target) {
            (Holds::Image, _) => "image".into(),
            (Holds::Reference, Some(target)) => format!("reference to {target}"),
            (Holds::Reference, None) => "reference".into(),
            (Holds::Labels, _) => "labels".into(),
            (Holds::Selector, _) => "selector".into(),
        }
    }

    pub fn reach_label(&self) -> &'static str {
        match (self.kustomize, self.skaffold) {
            (true, true) => "kustomize and Skaffold reach it",
            (true, false) => "kustomize reaches it, Skaffold does not",
            (false, true) => "Skaffold reaches it, kustomize does not",
            (false, false) => "neither kustomize nor Skaffold reaches it",
        }
    }
}

impl Marks {
    /// From what the kind's schema and rules allow for, and from what `objects` hold beyond that.
    pub fn new(gvk: &Gvk, objects: &[&Object], discovery: &Discovery, reach: &Reach) -> Self {
        let all_sites =
            std::iter::once(discovery.possible_sites(gvk)).chain(objects.iter().map(|it| discovery.scan(it)));
        let mut marks = FxHashMap::default();
        for (path, holds, target) in all_sites.flat_map(|sites| places(&sites)) {
            let reaches = |mode| match holds {
                Holds::Image => reach.image(mode, gvk, &path),
                Holds::Reference => reach.reference(mode, gvk, &path),
                Holds::Labels | Holds::Selector => reach.labels(mode, gvk, &path),
            };
            let mark =
                || Mark { holds, target, kustomize: reaches(Mode::Kustomize), skaffold: reaches(Mode::Skaffold) };
            marks.entry(keys_of(&path)).or_insert_with(mark);
        }
        Self(marks)
    }

    pub fn at(&self, path: &FieldPath) -> Option<&Mark> {
        self.0.get(&keys_of(path))
    }
}

fn places(sites: &Sites) -> Vec<(FieldPath, Holds, Option<SmolStr>)> {
    let sure = sites.fields.iter().filter(|site| site.confidence != Confidence::Possible);
    let fields = sure.map(|site| match site.referent() {
        Some(referent) => (site.path.clone(), Holds::Reference, referent.kind.clone()),
        None => (site.path.clone(), Holds::Image, None),
    });
    let labels = sites.labels.iter().map(|site| site.path.clone()).chain([FieldPath::of_keys(&["metadata", "labels"])]);
    let selectors = sites.selectors.iter().map(|site| match site.form {
        SelectorForm::Labels => site.path.clone(),
        SelectorForm::LabelSelector => site.path.child("matchLabels"),
    });
    let maps =
        labels.map(|path| (path, Holds::Labels, None)).chain(selectors.map(|path| (path, Holds::Selector, None)));
    fields.chain(maps).collect()
}

fn keys_of(path: &FieldPath) -> FieldPath {
    path.steps().iter().filter(|step| matches!(step, Step::Key(_))).cloned().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::manifest::fixture::object;
    use crate::yaml::fixture::path;

    fn summary(marks: &Marks, at: &str) -> Option<(String, bool, bool)> {
        marks.at(&path(at)).map(|mark| (mark.label(), mark.kustomize, mark.skaffold))
    }

    #[test]
    fn a_built_in_kind_is_marked_without_any_object() {
        let marks = Marks::new(&Gvk::new("apps/v1", "Deployment"), &[], &Discovery::default(), &Reach::default());
        for (at, label, kustomize, skaffold) in [
            ("spec.template.spec.containers[*].image", "image", true, true),
            ("spec.template.spec.ephemeralContainers[*].image", "image", false, true),
            ("spec.template.spec.volumes[*].secret.secretName", "reference to Secret", true, false),
            ("spec.template.metadata.labels", "labels", true, true),
            ("spec.selector.matchLabels", "selector", true, false),
        ] {
            assert_eq!(summary(&marks, at), Some((label.into(), kustomize, skaffold)), "{at}");
        }
        assert_eq!(summary(&marks, "spec.template.spec.containers[*].name"), None);
    }

    #[test]
    fn an_unknown_kind_is_marked_from_its_objects() {
        let database =
            object("{apiVersion: a.io/v1, kind: Db, spec: {image: 'ghcr.io/a/db:1', imagePullPolicy: Always}}");
        let marks = Marks::new(&database.gvk(), &[&database], &Discovery::default(), &Reach::default());
        assert_eq!(summary(&marks, "spec.image"), Some(("image".into(), false, false)));
    }
}
