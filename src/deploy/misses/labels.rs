//! `missed-label`.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::miss::{Miss, MissFix, MissedField, Reason};
use crate::deploy::{Build, Mode};
use crate::discover::{Inventory, ObjectIndex, SelectorRole, SelectorSite};
use crate::manifest::{Cause, Object, Selector};
use crate::source::{Code, Finding, Severity, Span};
use crate::yaml::{FieldPath, Node};

/// A label that a rewrite put into a selector.
#[derive(Clone, Debug)]
struct AddedLabel {
    owner: ObjectIndex,
    selector: FieldPath,
    /// The label's own place in the selector.
    path: FieldPath,
    key: SmolStr,
    value: SmolStr,
    old: Option<Node>,
    cause: Arc<Cause>,
}

enum Outcome {
    /// These pods, with their labels at that path, were selected before and are not now.
    Lost(ObjectIndex, FieldPath),
    /// The selector is for pods that are not in this target.
    Foreign,
    /// The Service was meant to have no selector.
    Unwanted,
    /// The label replaced the one that told its pods from those of this workload.
    Widened(ObjectIndex),
}

/// One label that one pod template lacks, with each selector that asks for it.
#[derive(Debug)]
struct Loss {
    labels: FieldPath,
    first: AddedLabel,
    others: Vec<AddedLabel>,
}

#[derive(Debug, Default)]
pub(super) struct LostLabels {
    by_pod_owner: FxHashMap<ObjectIndex, Vec<Loss>>,
    foreign: Vec<AddedLabel>,
    unwanted: Vec<AddedLabel>,
    widened: Vec<(AddedLabel, ObjectIndex)>,
}

impl LostLabels {
    pub fn new(inventory: &Inventory) -> Self {
        let changed = (0..inventory.objects().len())
            .into_par_iter()
            .map(ObjectIndex)
            .filter(|&index| !inventory.object(index).changes().is_empty());
        let judged = changed.flat_map_iter(|index| {
            inventory.sites(index).selectors.iter().flat_map(move |site| judge(inventory, index, site))
        });
        let mut lost = Self::default();
        for (gain, outcome) in judged.collect::<Vec<_>>() {
            match outcome {
                Outcome::Lost(pod_owner, labels) => {
                    let known = lost.by_pod_owner.entry(pod_owner).or_default();
                    match known.iter_mut().find(|loss| loss.labels == labels && loss.first.key == gain.key) {
                        Some(loss) => loss.others.push(gain),
                        None => known.push(Loss { labels, first: gain, others: Vec::new() }),
                    }
                }
                Outcome::Foreign => lost.foreign.push(gain),
                Outcome::Unwanted => lost.unwanted.push(gain),
                Outcome::Widened(workload) => lost.widened.push((gain, workload)),
            }
        }
        lost
    }

    pub fn misses(&self, build: &Build, index: ObjectIndex) -> Vec<Miss> {
        let miss = |Loss { labels, first: gain, others }: &Loss| {
            let (object, selecting) = (&build.objects[index.0], &build.objects[gain.owner.0]);
            let what = format!(
                "these pods miss the label `{}: {}`, so {} `{}` no longer selects them",
                gain.key,
                gain.value,
                selecting.kind(),
                selecting.name()
            );
            let reason = if has_label(object, gain) && !build.reach.labels(Mode::Kustomize, &object.gvk(), labels) {
                let why = format!(
                    "kustomize does not know that kind {} keeps pod labels at `{}`",
                    object.kind(),
                    labels.pattern()
                );
                Reason::off_kustomize_list(why, MissFix::KustomizeLabels { path: labels.clone() }, &gain.cause)
            } else {
                Reason::new(
                    "the rule that adds it does not cover them",
                    "add the label in a kustomization that includes both, beside any `configurations` it needs",
                )
            };
            let (path, expected) = (&labels.child(gain.key.clone()), gain.value.clone());
            let field = MissedField {
                code: Code::MissedLabel,
                object: index,
                path,
                part: None,
                expected,
                cause: &gain.cause,
                is_sure: true,
            };
            let mut miss = field.explained(build, &what, reason);
            let finding = Finding { span: object.locate(labels), ..Arc::unwrap_or_clone(miss.finding) };
            miss.finding = Arc::new(finding.with_related(written_place(selecting, gain), "the selector"));
            let symptom = |gain: &AddedLabel| (build.objects[gain.owner.0].subject(), gain.selector.to_string());
            Miss { symptoms: others.iter().chain([gain]).map(symptom).collect(), ..miss }
        };
        self.by_pod_owner.get(&index).into_iter().flatten().map(miss).collect()
    }

    pub fn remarks(&self, build: &Build) -> Vec<Finding> {
        let remark = |gain: &AddedLabel, code, consequence: &str| {
            let object = &build.objects[gain.owner.0];
            let message = format!("this selector gains `{}: {}`, {consequence}", gain.key, gain.value);
            Finding { span: written_place(object, gain), ..object.finding(code, &gain.selector, message) }
                .with_severity(Severity::Warning)
                .with_related(gain.cause.span, &gain.cause.label)
                .with_help("use `labels` without `includeSelectors`, or patch the label out of this selector")
        };
        let foreign = "which its pods will not get: they are not in this target";
        let unwanted = "although the Service is written to have no selector";
        let foreign = self.foreign.iter().map(|gain| remark(gain, Code::MissedLabel, foreign));
        let unwanted = self.unwanted.iter().map(|gain| remark(gain, Code::RuleOverreach, unwanted));
        let widened = self.widened.iter().map(|(gain, workload)| {
            let workload = &build.objects[workload.0];
            let consequence = format!("and so also selects the pods of {} `{}`", workload.kind(), workload.name());
            remark(gain, Code::RuleOverreach, &consequence).with_help("use a key that the selectors do not use yet")
        });
        foreign.chain(unwanted).chain(widened).collect()
    }
}

/// The selector in its own file, rather than the rule that added to it.
fn written_place(object: &Object, gain: &AddedLabel) -> Span {
    object.as_written().map_or(object.span(), |root| root.locate(&gain.path))
}

fn has_label(object: &Object, gain: &AddedLabel) -> bool {
    object.labels().and_then(|labels| labels.text_of(&gain.key)) == Some(&gain.value)
}

/// Label rules also label the object itself, which tells them from a patch that aims the selector elsewhere.
fn gains(object: &Object, owner: ObjectIndex, site: &SelectorSite) -> Vec<AddedLabel> {
    let labels = site.labels_path();
    let entries = object
        .changes()
        .iter()
        .filter(|change| change.path.steps().len() == labels.steps().len() + 1 && labels.covers(&change.path));
    let gains = entries.filter_map(|change| {
        let (key, value) = (change.path.last_key()?.into(), change.new.as_ref()?.text()?.into());
        Some(AddedLabel {
            owner,
            selector: site.path.clone(),
            path: change.path.clone(),
            key,
            value,
            old: change.old.clone(),
            cause: change.cause.clone(),
        })
    });
    gains
        .filter(|gain| {
            has_label(object, gain) && object.root().at(&gain.path).and_then(Node::text) == Some(&gain.value)
        })
        .collect()
}

fn without(gains: &[AddedLabel], site: &SelectorSite, object: &Object) -> Option<Selector> {
    let mut root = object.root().clone();
    for gain in gains.iter().rev() {
        match &gain.old {
            Some(old) => *root.make(&gain.path)? = old.clone(),
            None => drop(root.remove(&gain.path)),
        }
    }
    site.read(&root).filter(|selector| !selector.is_empty())
}

fn judge(inventory: &Inventory, owner: ObjectIndex, site: &SelectorSite) -> Vec<(AddedLabel, Outcome)> {
    let object = inventory.object(owner);
    let gains = gains(object, owner, site);
    let Some(first) = gains.first() else { return Vec::new() };
    let Some(before) = without(&gains, site, object) else {
        let has_own_endpoints =
            inventory.namesakes(owner).iter().any(|&other| inventory.object(other).is("", "Endpoints"));
        let is_alias = object.root().dig(&["spec", "externalName"]).is_some();
        return if has_own_endpoints || is_alias { vec![(first.clone(), Outcome::Unwanted)] } else { Vec::new() };
    };
    if let Some(widened) = gains.iter().find_map(|gain| widened(inventory, site, gain)) {
        return vec![widened];
    }
    let selects_nothing = inventory.matching(owner, site).next().is_none();
    let pods = match site.role {
        SelectorRole::OwnPods => {
            let own = inventory.sites(owner).pods.iter().filter(|pod| pod.is_matched_by(&before, object.root()));
            own.map(|pod| (owner, pod)).collect()
        }
        SelectorRole::Pods => inventory.pods_matching(inventory.namespace(owner), &before),
        SelectorRole::PodsElsewhere => inventory.pods_matching(None, &before),
    };
    if pods.is_empty() && selects_nothing && site.role != SelectorRole::OwnPods {
        return vec![(first.clone(), Outcome::Foreign)];
    }
    let mut outcomes = Vec::new();
    for (pod_owner, labels) in
        pods.into_iter().filter_map(|(index, pod)| Some((index, pod.metadata.as_ref()?.child("labels"))))
    {
        let workload = inventory.object(pod_owner);
        let lacking: Vec<_> = gains
            .iter()
            .filter(|gain| workload.root().at(&labels).and_then(|map| map.text_of(&gain.key)) != Some(&gain.value))
            .collect();
        // Losing the pods of a sibling overlay is what such a label is for.
        if selects_nothing && !is_of_sibling(workload, &lacking) || lacking.iter().all(|gain| has_label(workload, gain))
        {
            outcomes.extend(lacking.into_iter().map(|gain| (gain.clone(), Outcome::Lost(pod_owner, labels.clone()))));
        }
    }
    outcomes
}

/// Looks for a selected workload whose pods had another value for the label than the selector had.
fn widened(inventory: &Inventory, site: &SelectorSite, gain: &AddedLabel) -> Option<(AddedLabel, Outcome)> {
    let asked = gain.old.as_ref().filter(|_| site.role == SelectorRole::Pods)?;
    let had_another = |&index: &ObjectIndex| {
        let metadata = inventory.sites(index).pods.iter().filter_map(|pod| pod.metadata.as_ref());
        let mut labels = metadata.map(|metadata| metadata.child("labels").child(gain.key.clone()));
        let changes = inventory.object(index).changes();
        labels.any(|label| {
            changes
                .iter()
                .any(|change| change.path == label && change.cause == gain.cause && change.old.as_ref() != Some(asked))
        })
    };
    inventory.matching(gain.owner, site).find(had_another).map(|workload| (gain.clone(), Outcome::Widened(workload)))
}

/// Whether the workload was given another value for one of these labels.
fn is_of_sibling(workload: &Object, gains: &[&AddedLabel]) -> bool {
    let was_labelled = |gain: &AddedLabel| {
        let path = FieldPath::of_keys(&["metadata", "labels", &gain.key]);
        workload.changes().iter().any(|change| change.path == path)
    };
    gains.iter().any(|gain| !has_label(workload, gain) && was_labelled(gain))
}
