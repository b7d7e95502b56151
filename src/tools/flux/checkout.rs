//! The files of a Git source: the repository without symbolic links and without what Flux ignores.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use crate::source::{EntryKind, Sources, limits};

const NEVER_INCLUDED: [&str; 4] = [".git", ".gitignore", ".gitmodules", ".gitattributes"];

/// They apply only where the user has no pattern.
const DEFAULT_PATTERNS: &str = "*.jpg *.jpeg *.gif *.png *.wmv *.flv *.tar.gz *.zip .github/ .circleci/ .travis.yml \
    .gitlab-ci.yml appveyor.yml .drone.yml cloudbuild.yaml codeship-services.yml codeship-steps.yml .goreleaser.yml \
    .sops.yaml .flux.yaml";

#[derive(Clone, Debug, PartialEq)]
pub struct GitSource {
    pub root: PathBuf,
    /// The source's `spec.ignore`.
    pub ignore: SmolStr,
}

/// Why something that is in the repository is not in the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Omission {
    #[error("Flux leaves symbolic links out of a source")]
    Link,
    #[error("a `.sourceignore` file or the source's `spec.ignore` leaves it out")]
    Ignored,
    #[error("Flux leaves such files out of a source that has no `.sourceignore`")]
    ByDefault,
}

/// One file of patterns. Unlike git, Flux lets a later pattern bring back a file whose folder is excluded.
struct Patterns(Vec<Gitignore>);

impl Patterns {
    fn new<'a>(lines: impl Iterator<Item = &'a str>) -> Self {
        let compile = |line: &str| GitignoreBuilder::new("").add_line(None, line).ok()?.build().ok();
        Self(lines.filter_map(compile).filter(|pattern| !pattern.is_empty()).collect())
    }

    /// For lines among which none brings a file back, so that one search can try them all.
    fn joined<'a>(lines: impl Iterator<Item = &'a str>) -> Self {
        let mut builder = GitignoreBuilder::new("");
        for line in lines {
            _ = builder.add_line(None, line);
        }
        Self(builder.build().into_iter().collect())
    }

    /// None if no pattern matches the relative `path` or a folder above it.
    fn excludes(&self, path: &Path, kind: EntryKind) -> Option<bool> {
        let matches = |pattern: &Gitignore| {
            let own_and_above = path.ancestors().take_while(|above| !above.as_os_str().is_empty());
            own_and_above.into_iter().any(|at| !pattern.matched(at, at != path || kind == EntryKind::Folder).is_none())
        };
        self.0.iter().rfind(|pattern| matches(pattern)).map(|pattern| pattern.num_ignores() > 0)
    }
}

pub struct Checkout<'a> {
    pub root: &'a Path,
    sources: &'a dyn Sources,
    from_spec: Arc<Patterns>,
    by_folder: Mutex<FxHashMap<PathBuf, Arc<Patterns>>>,
}

impl<'a> Checkout<'a> {
    pub fn new(source: &'a GitSource, sources: &'a dyn Sources) -> Self {
        let from_spec = Arc::new(Patterns::new(source.ignore.lines()));
        Self { root: &source.root, sources, from_spec, by_folder: Mutex::default() }
    }

    /// Paths outside the repository, such as those of fetched bases, are as they are on disk.
    pub fn kind(&self, path: &Path) -> Option<EntryKind> {
        self.sources.kind(path).filter(|_| self.omission(path).is_none())
    }

    pub fn entries(&self, folder: &Path) -> Vec<PathBuf> {
        self.kept_and_ignored(folder).0
    }

    /// The entries of `folder` that are in the source, and those that the user's patterns leave out.
    pub fn kept_and_ignored(&self, folder: &Path) -> (Vec<PathBuf>, Vec<PathBuf>) {
        let (mut kept, mut ignored) = (Vec::new(), Vec::new());
        for path in self.sources.entries(folder).into_iter().filter(|path| self.sources.kind(path).is_some()) {
            match self.omission(&path) {
                None => kept.push(path),
                Some(Omission::Ignored) => ignored.push(path),
                Some(Omission::Link | Omission::ByDefault) => {}
            }
        }
        (kept, ignored)
    }

    /// In no particular order.
    pub fn files_below(&self, folder: &Path) -> Vec<PathBuf> {
        let (mut files, mut waiting) = (Vec::new(), self.entries(folder));
        while let Some(path) = waiting.pop().filter(|_| files.len() <= limits::FILES) {
            match self.sources.kind(&path) {
                Some(EntryKind::Folder) => waiting.extend(self.entries(&path)),
                _ => files.push(path),
            }
        }
        files
    }

    pub fn omission(&self, path: &Path) -> Option<Omission> {
        static DEFAULTS: LazyLock<Patterns> = LazyLock::new(|| Patterns::joined(DEFAULT_PATTERNS.split_whitespace()));
        let relative = path.strip_prefix(self.root).ok().filter(|relative| !relative.as_os_str().is_empty())?;
        let kind = self.sources.kind(path)?;
        if self.sources.real_path(path) != self.sources.real_path(self.root).join(relative) {
            return Some(Omission::Link);
        }
        if relative.iter().any(|part| NEVER_INCLUDED.iter().any(|name| part == *name)) {
            return Some(Omission::ByDefault);
        }
        let folders = path.ancestors().skip(1).take_while(|folder| folder.starts_with(self.root));
        let mut strongest_first = vec![(self.root, self.from_spec.clone())];
        strongest_first.extend(folders.map(|folder| (folder, self.patterns_in(folder))));
        if strongest_first.iter().all(|(_, patterns)| patterns.0.is_empty()) {
            return DEFAULTS.excludes(relative, kind).map(|_| Omission::ByDefault);
        }
        let verdict =
            |(folder, patterns): &(&Path, Arc<Patterns>)| patterns.excludes(path.strip_prefix(folder).ok()?, kind);
        let is_excluded = strongest_first.iter().find_map(verdict)?;
        let has_exceptions =
            strongest_first.iter().flat_map(|(_, patterns)| &patterns.0).any(|pattern| pattern.num_whitelists() > 0);
        let keeps_something = || self.sources.entries(path).iter().any(|entry| self.kind(entry).is_some());
        (is_excluded && !(kind == EntryKind::Folder && has_exceptions && keeps_something()))
            .then_some(Omission::Ignored)
    }

    fn patterns_in(&self, folder: &Path) -> Arc<Patterns> {
        let read = || {
            let file = self.sources.text(&folder.join(".sourceignore"));
            Arc::new(Patterns::new(file.iter().flat_map(|file| file.text.lines())))
        };
        let mut by_folder = self.by_folder.lock().unwrap_or_else(PoisonError::into_inner);
        by_folder.entry(folder.to_owned()).or_insert_with(read).clone()
    }
}
