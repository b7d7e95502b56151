//! The files that an entry such as `k8s/*.yaml` names.

use std::path::{Path, PathBuf};

use globset::Glob;

use crate::source::{EntryKind, Sources, normalize_path};

/// A wildcard stays within one level, `**` too. A folder that matches gives all the manifests below it.
pub(super) fn expand(folder: &Path, pattern: &str, sources: &dyn Sources) -> Result<Vec<PathBuf>, String> {
    let literal = normalize_path(&folder.join(pattern));
    let matches = match sources.kind(&literal) {
        Some(EntryKind::File) => return Ok(vec![literal]),
        Some(EntryKind::Folder) => vec![literal],
        None => Path::new(pattern).iter().try_fold(vec![folder.to_owned()], |parents, level| {
            descend(&parents, &level.to_string_lossy(), sources).map_err(|error| error.kind().to_string())
        })?,
    };
    let mut files = Vec::new();
    for path in matches {
        collect(path, 0, sources, &mut files);
    }
    Ok(files)
}

fn descend(parents: &[PathBuf], level: &str, sources: &dyn Sources) -> Result<Vec<PathBuf>, globset::Error> {
    if !level.contains(['*', '?', '[']) {
        return Ok(parents.iter().map(|parent| normalize_path(&parent.join(level))).collect());
    }
    let glob = Glob::new(&level.replace("**", "*"))?.compile_matcher();
    let entries = parents.iter().flat_map(|parent| sources.entries(parent));
    Ok(entries.filter(|entry| entry.file_name().is_some_and(|name| glob.is_match(name))).collect())
}

fn collect(path: PathBuf, depth: usize, sources: &dyn Sources, files: &mut Vec<PathBuf>) {
    let is_manifest = path.extension().is_some_and(|end| end == "yaml" || end == "yml" || end == "json");
    match sources.kind(&path) {
        Some(EntryKind::File) if is_manifest => files.push(path),
        Some(EntryKind::Folder) if depth == 0 || !is_link(&path, sources) => {
            for entry in sources.entries(&path) {
                collect(entry, depth + 1, sources, files);
            }
        }
        _ => {}
    }
}

/// Skaffold's walk does not follow links to folders, so it cannot go round in circles.
fn is_link(path: &Path, sources: &dyn Sources) -> bool {
    let beside = path.parent().zip(path.file_name()).map(|(parent, name)| sources.real_path(parent).join(name));
    beside.is_some_and(|beside| beside != sources.real_path(path))
}
