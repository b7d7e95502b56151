//! Which targets `--target` and `--environment` show.

use std::path::{Path, PathBuf};

use super::{Coverage, OpenError, Settings, absolute};
use crate::deploy::{Target, TargetKind};
use crate::source::normalize_path;
use crate::tools::kustomize;
use crate::yaml::Documents;

pub(super) enum Scope {
    /// Positions among the listed targets.
    Listed(Vec<usize>),
    /// A base, or a folder that a declared target deploys. It is not listed, but it can be asked for.
    Unlisted(Target),
}

/// `found` are the targets among the files, whether or not they are listed.
pub(super) fn choose(
    settings: &Settings,
    listed: &[&Target],
    found: &[Target],
    root: &Path,
    documents: &dyn Documents,
) -> Result<Scope, OpenError> {
    let is_lenient = settings.coverage == Coverage::Lenient;
    let is_within = |&it: &usize| settings.environment.is_none() || listed[it].environment == settings.environment;
    let mut within: Vec<_> = (0..listed.len()).filter(is_within).collect();
    if let Some(wanted) = settings.environment.as_ref().filter(|_| within.is_empty()) {
        if !is_lenient {
            let known: indexmap::IndexSet<_> = listed.iter().filter_map(|target| target.environment.as_ref()).collect();
            let known = known.into_iter().map(ToString::to_string).collect();
            return Err(OpenError::NoSuchEnvironment { wanted: wanted.to_string(), known });
        }
        within = (0..listed.len()).collect();
    }
    let Some(wanted) = &settings.target else { return Ok(Scope::Listed(within)) };

    let paths = spellings(wanted, root);
    let has_id = |target: &Target| {
        let of_chart =
            wanted.to_str().and_then(|id| id.strip_prefix("helm:")).filter(|_| target.kind == TargetKind::Helm);
        wanted.as_os_str() == target.id.0.as_str()
            || of_chart.is_some_and(|path| is_at(target, &spellings(path.as_ref(), root)))
    };
    let matching = |test: &dyn Fn(&Target) -> bool| {
        let first = within.iter().copied().find(|&position| test(listed[position]))?;
        let is_same = |&position: &usize| listed[position].id == listed[first].id;
        Some(Scope::Listed(within.iter().copied().filter(is_same).collect()))
    };
    let unlisted = || {
        let base = paths.iter().find(|path| kustomize::file_in(path, documents).is_some());
        let base = base.map(|path| Target::found(TargetKind::Kustomize, path, root));
        let covered = || found.iter().find(|target| is_at(target, &paths) || has_id(target)).cloned();
        let loose = || {
            let all = found.iter().flat_map(|target| target.files.iter());
            let folder = paths.iter().find(|folder| all.clone().any(|file| file.starts_with(folder)))?;
            let files = all.filter(|file| file.starts_with(folder)).cloned().collect();
            Some(Target { files, ..Target::found(TargetKind::Files, folder, root) })
        };
        base.or_else(covered).or_else(loose).map(Scope::Unlisted)
    };
    let chosen = matching(&|target| is_at(target, &paths) && !target.id.0.starts_with("helm:"));
    let chosen = chosen.or_else(|| matching(&has_id)).or_else(unlisted);
    chosen.or_else(|| is_lenient.then(|| Scope::Listed(within.clone()))).ok_or_else(|| {
        let known: indexmap::IndexSet<_> = within.iter().map(|&position| listed[position].id.to_string()).collect();
        OpenError::NoSuchTarget { wanted: wanted.display().to_string(), known: known.into_iter().collect() }
    })
}

/// From the working folder, and from the workspace's root.
pub(super) fn spellings(wanted: &Path, root: &Path) -> [PathBuf; 2] {
    [absolute(wanted), normalize_path(&root.join(wanted))]
}

fn is_at(target: &Target, paths: &[PathBuf]) -> bool {
    target.spec.is_none() && paths.contains(&target.path)
}
