//! Small copyable ids for file paths.

use std::cmp::Ordering;
use std::ffi::OsStr;
use std::fmt;
use std::path::{Component, Path, PathBuf};
use std::sync::{LazyLock, PoisonError, RwLock};

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

/// Append-only, so an id means the same file in every snapshot and caches can compare spans.
static PATHS: LazyLock<RwLock<IndexSet<&'static OsStr, FxBuildHasher>>> =
    LazyLock::new(|| RwLock::new(["", "<stdin>"].into_iter().map(OsStr::new).collect()));

/// A file, named by its absolute path. Ids order as their paths do.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct FileId(u32);

impl FileId {
    /// The file of values that were made up rather than read.
    pub const NONE: Self = Self(0);
    pub const STDIN: Self = Self(1);

    pub fn of(path: &Path) -> Self {
        let known = PATHS.read().unwrap_or_else(PoisonError::into_inner).get_index_of(path.as_os_str());
        let index = known.unwrap_or_else(|| {
            let path: &'static OsStr = Box::leak(path.as_os_str().into());
            PATHS.write().unwrap_or_else(PoisonError::into_inner).insert_full(path).0
        });
        Self(index as u32)
    }

    pub fn path(self) -> &'static Path {
        Path::new(PATHS.read().unwrap_or_else(PoisonError::into_inner)[self.0 as usize])
    }
}

impl Ord for FileId {
    fn cmp(&self, other: &Self) -> Ordering {
        if self == other { Ordering::Equal } else { self.path().cmp(other.path()) }
    }
}

impl PartialOrd for FileId {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Debug for FileId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path().display().fmt(f)
    }
}

/// Removes `.` and `..` without asking the file system.
pub fn normalize_path(path: &Path) -> PathBuf {
    let mut clean = PathBuf::with_capacity(path.as_os_str().len());
    for component in path.components() {
        match (component, clean.components().next_back()) {
            (Component::CurDir, _) | (Component::ParentDir, Some(Component::RootDir)) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => {
                clean.pop();
            }
            _ => clean.push(component),
        }
    }
    clean
}

/// `path` as seen from `base`, with forward slashes. Both are absolute.
pub fn relative_path(path: &Path, base: &Path) -> String {
    let shared = path.iter().zip(base).take_while(|(a, b)| a == b).count();
    let ups = base.iter().skip(shared).map(|_| "..".into());
    let parts: Vec<_> = ups.chain(path.iter().skip(shared).map(|part| part.to_string_lossy())).collect();
    if parts.is_empty() { ".".to_owned() } else { parts.join("/") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_are_stable_and_order_by_path() {
        let (late, early) = (FileId::of(Path::new("/ids/z.yaml")), FileId::of(Path::new("/ids/a.yaml")));
        assert_eq!(late, FileId::of(Path::new("/ids/z.yaml")));
        assert!(early < late);
    }

    #[test]
    fn dots_are_removed() {
        assert_eq!(normalize_path(Path::new("/a/./b/../../../c")), Path::new("/c"));
        assert_eq!(normalize_path(Path::new("../a/../b")), Path::new("../b"));
    }
}
