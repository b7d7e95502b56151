//! The installed tools, whose output comes in as data.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use smol_str::SmolStr;

use super::{FetchedCopy, Remote};
use crate::source::{FileId, SourceText};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Program {
    Kustomize,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Invocation {
    pub program: Program,
    pub arguments: Vec<OsString>,
    /// The files and folders that it reads: they are watched, and it runs again when one changes.
    pub inputs: Vec<PathBuf>,
}

/// All that one run of `helm template` depends on. It names no file of this machine.
#[derive(Clone, Debug)]
pub struct TemplateJob {
    pub release: SmolStr,
    /// The chart with its dependencies. Each path is relative, and stays inside the chart's folder.
    pub files: Vec<(String, Arc<[u8]>)>,
    /// The one values file.
    pub values: String,
    /// Each as `--name` or `--name=value`.
    pub flags: Vec<String>,
    /// The read-only file that holds the output; none for a render that is only examined.
    pub output: FileId,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ProgramError {
    /// The user has not passed `--allow-exec`.
    NotAllowed,
    NotInstalled,
    /// With what it printed on stderr.
    Failed(String),
}

pub trait Programs: Sync {
    /// Its standard output, as a read-only file that places can point into.
    fn run(&self, invocation: &Invocation) -> Result<Arc<SourceText>, ProgramError>;

    /// Whether the user lets programs run. If not, their inputs need not be read.
    fn may_run(&self) -> bool {
        false
    }

    fn helm_template(&self, _job: &TemplateJob) -> Result<Arc<SourceText>, ProgramError> {
        Err(ProgramError::NotAllowed)
    }

    /// Where `fetch` has put it: a chart's folder or archive, or the top of a git repository.
    fn fetched(&self, _remote: &Remote) -> Option<PathBuf> {
        None
    }

    /// Whether the fetch cache holds anything, for this workspace or another.
    fn has_fetched(&self) -> bool {
        false
    }

    /// The copies that [`Programs::fetched`] has found so far, in order.
    fn fetched_copies(&self) -> Vec<Arc<FetchedCopy>> {
        Vec::new()
    }

    /// The one of those copies that `path` is in.
    fn copy_holding(&self, _path: &Path) -> Option<Arc<FetchedCopy>> {
        None
    }

    /// Makes a text that is on no disk, such as a file of an archive, one that places can point into.
    fn provide(&self, _text: Arc<SourceText>) {}
}
