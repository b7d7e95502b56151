//! An ExternalArtifact that an ArtifactGenerator copies together from this repository.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};

use super::checkout::{Checkout, GitSource};
use super::spec::inside;
use crate::source::{Code, EntryKind, Finding, Sources, Span};
use crate::yaml::Node;

#[derive(Clone, Debug, PartialEq)]
pub struct Artifact {
    /// A folder that does not exist, under which the copies are addressed.
    pub root: PathBuf,
    pub steps: Vec<CopyStep>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CopyStep {
    pub source: GitSource,
    /// An item of `copy`.
    pub fields: Node,
}

/// The alias and the path of `@alias/path`.
pub fn split_address(address: &str) -> (&str, &str) {
    let address = address.trim_start_matches('@');
    address.split_once('/').unwrap_or((address, ""))
}

/// Each file of an artifact, with the files of the repository that it is merged from, later ones winning.
#[derive(Default)]
pub struct Copies(BTreeMap<PathBuf, Vec<PathBuf>>);

impl Copies {
    pub fn of(artifact: &Artifact, sources: &dyn Sources, findings: &mut Vec<Finding>) -> Self {
        let mut copies = Self::default();
        for step in &artifact.steps {
            if let Err(fault) = copies.copy(step, &artifact.root, sources) {
                findings.push(*fault);
            }
        }
        copies
    }

    pub fn originals(&self, path: &Path) -> &[PathBuf] {
        self.0.get(path).map_or(&[], Vec::as_slice)
    }

    pub fn kind(&self, path: &Path) -> Option<EntryKind> {
        self.below(path).next().map(|file| if file == path { EntryKind::File } else { EntryKind::Folder })
    }

    pub fn entries(&self, folder: &Path) -> Vec<PathBuf> {
        let names = self.below(folder).filter_map(|file| file.strip_prefix(folder).ok()?.iter().next());
        let mut entries: Vec<_> = names.map(|name| folder.join(name)).collect();
        entries.dedup();
        entries
    }

    /// The folder of the repository that the files of `folder` are copied from; that of the first if they differ.
    pub fn original_folder(&self, folder: &Path) -> Option<&Path> {
        let file = self.below(folder).min_by_key(|file| file.iter().count())?;
        self.originals(file).last()?.ancestors().nth(file.strip_prefix(folder).ok()?.iter().count())
    }

    fn below<'a>(&'a self, path: &Path) -> impl Iterator<Item = &'a PathBuf> {
        let from_here = self.0.range::<Path, _>((Bound::Included(path), Bound::Unbounded));
        from_here.map(|(file, _)| file).take_while(move |file| file.starts_with(path))
    }

    fn copy(&mut self, step: &CopyStep, root: &Path, sources: &dyn Sources) -> Result<(), Box<Finding>> {
        let address = |key| split_address(step.fields.text_of(key).unwrap_or_default()).1;
        let (from, to) = (address("from").trim_start_matches("./"), address("to"));
        let span = step.fields.get("from").unwrap_or(&step.fields).span;
        let checkout = Checkout::new(&step.source, sources);
        let plain_part = from.find(['*', '?', '[', '{']).map(|glob| &from[..from[..glob].rfind('/').unwrap_or(0)]);
        let start = inside(checkout.root, plain_part.unwrap_or(from));
        let pattern = plain_part.map(|_| matcher(from, span)).transpose()?;
        let files = match checkout.kind(&start) {
            Some(EntryKind::File) => vec![start.clone()],
            _ => checkout.files_below(&start),
        };
        // Like `cp`: a glob brings what it matches, and a name brings the file or folder itself.
        let base = start.parent().filter(|_| pattern.is_none() && start != checkout.root).unwrap_or(&start);
        let destination = inside(root, to);
        let is_renamed = files == [start.clone()]
            && !to.is_empty()
            && !to.ends_with('/')
            && self.kind(&destination) != Some(EntryKind::Folder);
        let excludes = step.fields.get("exclude").map_or(&[][..], Node::items).iter();
        let excludes =
            excludes.map(|glob| matcher(glob.text().unwrap_or_default(), glob.span)).collect::<Result<Vec<_>, _>>()?;
        let mut has_match = false;
        for file in &files {
            let (Ok(in_source), Ok(in_base)) = (file.strip_prefix(checkout.root), file.strip_prefix(base)) else {
                continue;
            };
            if pattern.as_ref().is_some_and(|pattern| !in_source.ancestors().any(|path| pattern.is_match(path))) {
                continue;
            }
            has_match = true;
            let spellings = [in_source, in_base, Path::new(file.file_name().unwrap_or_default())];
            if excludes.iter().any(|exclude| spellings.iter().any(|path| exclude.is_match(path))) {
                continue;
            }
            let originals =
                self.0.entry(if is_renamed { destination.clone() } else { destination.join(in_base) }).or_default();
            if step.fields.text_of("strategy") != Some("Merge") {
                originals.clear();
            }
            originals.push(file.clone());
        }
        if has_match {
            return Ok(());
        }
        let message = format!("`{from}` matches no file of the source, so Flux cannot make this artifact");
        Err(Box::new(Finding::new(Code::BuildFailed, span, message)))
    }
}

fn matcher(pattern: &str, span: Span) -> Result<GlobMatcher, Box<Finding>> {
    match GlobBuilder::new(pattern).literal_separator(true).build() {
        Ok(glob) => Ok(glob.compile_matcher()),
        Err(error) => {
            Err(Box::new(Finding::new(Code::BuildFailed, span, format!("`{pattern}` is no glob: {}", error.kind()))))
        }
    }
}

/// Maps merge, and anything else replaces.
pub fn merge(earlier: &Node, later: &Node) -> Node {
    let mut merged = earlier.clone();
    let (Some(map), Some(_)) = (merged.as_map_mut(), later.as_map()) else { return later.clone() };
    for entry in later.entries() {
        match map.get_mut(&entry.key.text) {
            Some(slot) => *slot = merge(slot, &entry.value),
            None => map.entries.push(entry.clone()),
        }
    }
    merged
}
