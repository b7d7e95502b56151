//! A source that is a folder of plain manifests.

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet};
use rayon::prelude::*;

use super::{Result, Source, Tool, flag, given, refusal};
use crate::source::{EntryKind, FileId, Span, relative_path};
use crate::tools::files::Loaded;
use crate::tools::{Gap, GapCause};
use crate::yaml::{Dialect, Documents, Node};

const SKIP_MARKER: &str = "+argocd:skip-file-rendering";

/// What each file gives, in order, and a gap for each that is Jsonnet.
pub fn read_directory(folder: &Path, source: &Source, documents: &dyn Documents) -> Result<(Vec<Loaded>, Vec<Gap>)> {
    let options = source.options(Tool::Directory);
    let filter = |key| options.and_then(|options| given(options, key)).map(|pattern| glob(pattern, false)).transpose();
    let (include, exclude) = (filter("include")?, filter("exclude")?);
    let (mut manifests, mut gaps) = (Vec::new(), Vec::new());
    for file in files_in(folder, options.is_some_and(|options| flag(options, "recurse")), documents) {
        let matches = |glob: &GlobSet| glob.is_match(relative_path(&file, folder));
        if !include.as_ref().is_none_or(matches) || exclude.as_ref().is_some_and(matches) {
            continue;
        }
        match file.extension().and_then(|extension| extension.to_str()) {
            Some("yaml" | "yml" | "json") => manifests.push(file),
            Some("jsonnet") => gaps.push(Gap::new(
                GapCause::Unsupported,
                Span::start_of(FileId::of(&file)),
                "Argo CD evaluates this Jsonnet file, and kubeloupe does not",
                "pipe in what it gives: argocd app manifests NAME | kubeloupe check -",
            )),
            _ => {}
        }
    }
    Ok((manifests.par_iter().map(|file| read_file(file, documents)).collect(), gaps))
}

pub(super) fn glob(pattern: &Node, stops_at_slash: bool) -> Result<GlobSet> {
    let text = pattern.text().unwrap_or_default();
    let glob =
        GlobBuilder::new(text).literal_separator(stops_at_slash).empty_alternates(true).backslash_escape(true).build();
    glob.and_then(|glob| GlobSet::builder().add(glob).build())
        .map_err(|error| refusal(pattern.span, format!("this is not a valid pattern: {}", error.kind())))
}

/// Depth first and by name. Links to folders are not followed.
pub(super) fn files_in(folder: &Path, recurses: bool, documents: &dyn Documents) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in documents.entries(folder) {
        match documents.kind(&entry) {
            Some(EntryKind::File) => files.push(entry),
            Some(EntryKind::Folder) if recurses && !entry.ends_with(".git") && !is_link(&entry, documents) => {
                files.extend(files_in(&entry, recurses, documents));
            }
            _ => {}
        }
    }
    files
}

pub(super) fn is_link(path: &Path, documents: &dyn Documents) -> bool {
    let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else { return false };
    documents.real_path(path) != documents.real_path(parent).join(name)
}

/// Argo CD passes over a file that it cannot decode, unless the file looks meant for it.
fn read_file(file: &Path, documents: &dyn Documents) -> Loaded {
    let Ok(parsed) = documents.parsed(file, Dialect::Kubectl) else { return Loaded::read_one(file, documents) };
    let text = &parsed.source.text;
    let starts_with_object = parsed.documents.first().is_some_and(|first| {
        let is_before = |finding: &crate::source::Finding| (finding.span.start as usize) < first.range.start;
        first.root.text_of("kind").is_some() && !parsed.findings.iter().any(is_before)
    });
    let keys = if file.extension().is_some_and(|extension| extension == "json") {
        ["\"apiVersion\":", "\"kind\":", "\"metadata\":"]
    } else {
        ["apiVersion:", "kind:", "metadata:"]
    };
    let is_meant = starts_with_object || keys.iter().all(|key| text.contains(key));
    if !is_meant || text.contains(SKIP_MARKER) {
        return Loaded::default();
    }
    Loaded::of(&parsed)
}
