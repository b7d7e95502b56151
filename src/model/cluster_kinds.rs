//! Tells charts of the CRDs in their environment, which are known only once every target is built.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::schemas::crds_of;
use crate::deploy::{BuildRequest, Stage, Target, TargetKey, TreeNode, TreeRequest};
use crate::manifest::{Gvk, Object};
use crate::schema::Provenance;
use crate::source::map_in_turn;
use crate::yaml::Node;

/// The second builds, which the next snapshot may reuse.
pub(super) type Rebuilt = FxHashMap<TargetKey, Arc<Stage>>;

/// Builds again each target whose charts may ask for such a kind. A first install does not find the target's own.
pub(super) fn offer_crds(nodes: &mut [TreeNode], request: &TreeRequest<'_>, former: Option<&Rebuilt>) -> Rebuilt {
    let asking: Vec<_> = (0..nodes.len()).filter(|&at| !nodes[at].stage.build.charts.api_groups.is_empty()).collect();
    if asking.is_empty() {
        return Rebuilt::default();
    }
    let schemas = &request.template.discovery.schemas;
    let given = schemas.served(schemas.oldest_release()).into_iter();
    let given: Vec<_> = given.filter(|(_, from)| matches!(from, Provenance::Crd(_))).map(|(kind, _)| kind).collect();
    let defined: Vec<Vec<_>> =
        nodes.iter().map(|node| crds_of(&node.stage).flat_map(|crd| served_by(crd)).collect()).collect();
    let stages = map_in_turn(&asking, |&position| {
        let TreeNode { target, stage, .. } = &nodes[position];
        let peers = (0..nodes.len()).filter(|&at| at != position && nodes[at].target.environment == target.environment);
        let kinds = peers.flat_map(|at| &defined[at]).chain(&given);
        let kinds: BTreeSet<_> = kinds.filter(|kind| stage.build.charts.api_groups.contains(&kind.group)).collect();
        if kinds.is_empty() {
            return None;
        }
        let target = Target { custom_kinds: kinds.into_iter().cloned().collect(), ..target.clone() };
        let kube_version = (request.kube_version)(target.environment.as_ref());
        let again =
            BuildRequest { target: &target, mode: target.kind.default_mode(), kube_version, ..request.template };
        Some(Stage::of(&again, former.and_then(|former| former.get(&target.key())), request.changes))
    });
    let mut rebuilt = Rebuilt::default();
    for (position, stage) in asking.into_iter().zip(stages) {
        let (node, Some(stage)) = (&mut nodes[position], stage) else { continue };
        node.target.custom_kinds = stage.target.custom_kinds.clone();
        node.stage = stage.clone();
        rebuilt.insert(node.target.key(), stage);
    }
    rebuilt
}

fn served_by(crd: &Object) -> impl Iterator<Item = Gvk> {
    let text = |keys: &[&str]| crd.root().dig(keys).and_then(Node::text).unwrap_or_default();
    let (group, kind) = (text(&["spec", "group"]), text(&["spec", "names", "kind"]));
    let versions = crd.root().dig(&["spec", "versions"]).map_or(&[][..], Node::items).iter();
    let served = versions.filter(|version| version.get("served").and_then(Node::as_bool) != Some(false));
    served.filter_map(move |version| {
        Some(Gvk { group: group.into(), version: version.text_of("name")?.into(), kind: kind.into() })
    })
}
