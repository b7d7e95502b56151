//! The `git` generator: a set of parameters for each matching folder, or for each object in a matching file.

use std::collections::BTreeMap;
use std::path::Path;

use globset::GlobSet;
use smol_str::format_smolstr;

use super::check_count;
use super::generators::Generators;
use super::parameters::{Parameters, flatten};
use crate::source::{EntryKind, FileId, Span, normalize_path, relative_path};
use crate::tools::argocd::directory::{glob, is_link};
use crate::tools::argocd::merge::{Merge, merge};
use crate::tools::argocd::template::normalize;
use crate::tools::argocd::{Result, flag, items, refusal};
use crate::yaml::{Dialect, Documents, Node};

/// What looking at one entry of a folder is charged.
const ENTRY_COST: usize = 256;

/// One entry of `directories` or `files`.
struct Pattern {
    matcher: GlobSet,
    /// The segments before the first wildcard.
    prefix: String,
    /// How many segments a matching folder has. None for files, where `*` crosses `/`.
    depth: Option<usize>,
    excludes: bool,
    span: Span,
}

impl Pattern {
    fn read(entry: &Node, wanted: EntryKind) -> Result<Self> {
        let span = entry.get("path").map_or(entry.span, |path| path.span);
        let written = entry.text_of("path").unwrap_or_default();
        let mut text = if wanted == EntryKind::File { written.trim_start_matches("./") } else { written }.to_owned();
        let segments: Vec<_> = text.split('/').collect();
        let literal = segments.iter().take_while(|segment| !segment.contains(['*', '?', '[', '\\']));
        let prefix = literal.copied().collect::<Vec<_>>().join("/");
        let depth = (wanted == EntryKind::Folder).then_some(segments.len());
        // Neither Go's nor git's patterns know `**` or braces.
        while text.contains("**") {
            text = text.replace("**", "*");
        }
        let text = text.replace('{', "[{]").replace('}', "[}]");
        let matcher = glob(&Node::string(text).with_span(span), depth.is_some())?;
        Ok(Self { matcher, prefix, depth, excludes: flag(entry, "exclude"), span })
    }
}

/// The paths, from the repository's root, below which a `git` generator looks.
pub fn searched_paths(generator: &Node) -> Vec<String> {
    let entries = items(generator, "directories").iter().chain(items(generator, "files"));
    let patterns = entries.filter_map(|entry| Pattern::read(entry, EntryKind::File).ok());
    patterns.filter(|pattern| !pattern.excludes).map(|pattern| format!("./{}", pattern.prefix)).collect()
}

impl Generators<'_> {
    pub fn git(&mut self, settings: &Node, outer: Option<&Node>) -> Result<Vec<Parameters>> {
        let (entries, wanted) = match (items(settings, "directories"), items(settings, "files")) {
            ([], []) => return Err(refusal(settings.span, "a `git` generator needs `directories` or `files`")),
            ([], files) => (files, EntryKind::File),
            (directories, _) => (directories, EntryKind::Folder),
        };
        let root = self.inputs.repository(settings)?;
        let patterns = entries.iter().map(|entry| Pattern::read(entry, wanted)).collect::<Result<Vec<_>>>()?;
        let mut found = BTreeMap::new();
        for pattern in patterns.iter().filter(|pattern| !pattern.excludes) {
            self.search(&root, pattern, wanted, &mut found)?;
        }
        found.retain(|path, _| !patterns.iter().any(|pattern| pattern.excludes && pattern.matcher.is_match(path)));
        let mut sets = Vec::new();
        for (path, span) in found {
            let place = self.path_parameters(&path, wanted, settings.text_of("pathParamPrefix").unwrap_or_default());
            let contents = match wanted {
                EntryKind::Folder => vec![Node::empty_map().with_span(span)],
                EntryKind::File => objects_in(&root.join(&path), self.inputs.documents())?,
            };
            check_count(sets.len() + contents.len(), span)?;
            for content in contents {
                let origin = content.span;
                let mut values = if self.is_flat() { flatten(&content) } else { content };
                merge(&mut values, &place, Merge::Replace);
                sets.push(self.with_values(Parameters { values, origin }, settings, outer)?);
            }
        }
        Ok(sets)
    }

    fn search(
        &self,
        root: &Path,
        pattern: &Pattern,
        wanted: EntryKind,
        found: &mut BTreeMap<String, Span>,
    ) -> Result<()> {
        let documents = self.inputs.documents();
        if pattern.prefix.starts_with('/') || pattern.prefix.split('/').any(|segment| segment == "..") {
            return Ok(());
        }
        let start = normalize_path(&root.join(&pattern.prefix));
        let mut pending = vec![start.clone()];
        while let Some(path) = pending.pop() {
            self.renderer.budget.spend(ENTRY_COST, pattern.span)?;
            let relative = if path == root { String::new() } else { relative_path(&path, root) };
            let name = relative.rsplit('/').next().unwrap_or_default();
            let is_hidden = relative.split('/').any(|segment| segment.starts_with('.'));
            if name == ".git" || (wanted == EntryKind::Folder && is_hidden) {
                continue;
            }
            let Some(kind) = documents.kind(&path) else { continue };
            if kind == EntryKind::Folder && path != start && is_link(&path, documents) {
                continue;
            }
            if kind == wanted && !relative.is_empty() && pattern.matcher.is_match(&relative) {
                found.entry(relative.clone()).or_insert(pattern.span);
            }
            let depth = relative.split('/').filter(|segment| !segment.is_empty()).count();
            if kind == EntryKind::Folder && pattern.depth.is_none_or(|wanted| depth < wanted) {
                pending.extend(documents.entries(&path));
            }
        }
        Ok(())
    }

    fn path_parameters(&self, path: &str, kind: EntryKind, prefix: &str) -> Node {
        let (folder, file) = match (kind, path.rsplit_once('/')) {
            (EntryKind::Folder, _) => (path, None),
            (EntryKind::File, Some((folder, file))) => (folder, Some(file)),
            (EntryKind::File, None) => (".", Some(path)),
        };
        let mut names = Vec::new();
        for (key, name) in [("basename", folder.rsplit('/').next()), ("filename", file)] {
            let Some(name) = name else { continue };
            names.push((key.into(), Node::string(name)));
            names.push((format_smolstr!("{key}Normalized"), Node::string(normalize(name))));
        }
        let segments = folder.split('/').map(Node::string);
        if self.is_flat() {
            let key = if prefix.is_empty() { "path".into() } else { format_smolstr!("{prefix}.path") };
            let names = names.into_iter().map(|(name, value)| (format_smolstr!("{key}.{name}"), value));
            let segments = segments.enumerate().map(|(position, value)| (format_smolstr!("{key}[{position}]"), value));
            return Node::map(names.chain(segments).chain([(key.clone(), Node::string(folder))]));
        }
        names.extend([("path".into(), Node::string(folder)), ("segments".into(), Node::list(segments))]);
        let place = Node::map([("path", Node::map(names))]);
        if prefix.is_empty() { place } else { Node::map([(prefix, place)]) }
    }
}

/// A file is one mapping or a list of them, and an empty file is one empty mapping.
fn objects_in(file: &Path, documents: &dyn Documents) -> Result<Vec<Node>> {
    let start = Span::start_of(FileId::of(file));
    let parsed = documents
        .parsed(file, Dialect::Kubectl)
        .map_err(|error| refusal(start, format!("a `git` generator cannot read this file: {error}")))?;
    if let Some(fault) = parsed.findings.iter().find(|finding| finding.is_error()).filter(|_| parsed.is_broken()) {
        return Err(fault.clone().into());
    }
    let Some(root) = parsed.documents.first().map(|document| &document.root) else {
        return Ok(vec![Node::empty_map().with_span(start)]);
    };
    let objects = root.as_list().unwrap_or(std::slice::from_ref(root));
    match objects.iter().find(|object| object.as_map().is_none()) {
        Some(other) => {
            Err(refusal(other.span, format!("a `git` generator needs a mapping here, not {}", other.type_name())))
        }
        None => Ok(objects.to_vec()),
    }
}
