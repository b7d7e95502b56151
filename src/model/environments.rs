//! Puts the targets that were found among the files into the environments that the configuration names.

use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::format_smolstr;

use crate::deploy::{Layout, Target, TargetId, TargetKind};
use crate::source::{Code, Finding, Span};
use crate::tools::kustomize;
use crate::yaml::Documents;

/// A target under the paths of several environments is listed in each. Faults of the configuration go to `findings`.
pub fn assign(
    found: &[Target],
    layout: &Layout,
    root: &Path,
    documents: &dyn Documents,
    findings: &mut Vec<Finding>,
) -> Vec<Target> {
    let mut targets: Vec<Target> = Vec::new();
    let mut claimed = FxHashSet::default();
    for (environment, config) in &layout.environments {
        let mut listed = FxHashSet::default();
        for (position, written) in config.paths.iter().enumerate() {
            let path = layout.resolve(written);
            if documents.kind(&path).is_none() {
                let paths =
                    layout.written.as_ref().and_then(|root| root.dig(&["environments", &environment.0, "paths"]));
                let span = paths.and_then(|paths| paths.items().get(position)).map_or(Span::NONE, |path| path.span);
                let message = format!("`{}` of the environment `{environment}` does not exist", written.display());
                findings.push(Finding::new(Code::InvalidConfig, span, message));
                continue;
            }
            for target in below(&path, found, root, documents) {
                if listed.insert((target.id.clone(), target.kind)) {
                    targets.push(target.in_environment(Some(environment.clone())));
                }
            }
            claimed.insert(path);
        }
    }
    if claimed.is_empty() {
        return with_distinct_ids(found.to_vec());
    }
    let is_free = |path: &PathBuf| !path.ancestors().any(|folder| claimed.contains(folder));
    for target in found {
        let files: Vec<_> = target.files.iter().filter(|file| is_free(file)).cloned().collect();
        if if target.files.is_empty() { is_free(&target.path) } else { !files.is_empty() } {
            targets.push(Target { files: files.into(), ..target.clone() });
        }
    }
    if targets.is_empty() { found.to_vec() } else { with_distinct_ids(targets) }
}

fn below(path: &Path, found: &[Target], root: &Path, documents: &dyn Documents) -> Vec<Target> {
    // A named kustomization is what is deployed, even if it is also a base, and whatever lies below it.
    if path.starts_with(root) && kustomize::file_in(path, documents).is_some() {
        return vec![Target::found(TargetKind::Kustomize, path, root)];
    }
    let part = |target: &Target| {
        if target.kind != TargetKind::Files {
            return target.path.starts_with(path).then(|| target.clone());
        }
        let files: Vec<_> = target.files.iter().filter(|file| file.starts_with(path)).cloned().collect();
        let folder = if path.starts_with(root) { path } else { root };
        (!files.is_empty()).then(|| Target { files: files.into(), ..Target::found(TargetKind::Files, folder, root) })
    };
    found.iter().filter_map(part).collect()
}

/// Of the targets in one folder, a kustomization keeps the plain path, and then the loose files do.
fn with_distinct_ids(mut targets: Vec<Target>) -> Vec<Target> {
    let mut kinds = FxHashMap::<_, FxHashSet<_>>::default();
    for target in &targets {
        kinds.entry(target.id.clone()).or_default().insert(target.kind);
    }
    for target in &mut targets {
        let beside = &kinds[&target.id];
        match target.kind {
            TargetKind::Helm if beside.len() > 1 => target.id = TargetId(format_smolstr!("helm:{}", target.id)),
            TargetKind::Files if beside.contains(&TargetKind::Kustomize) => {
                target.id = TargetId(format_smolstr!("files:{}", target.id));
            }
            _ => {}
        }
    }
    targets
}
