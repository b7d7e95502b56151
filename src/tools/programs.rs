//! The installed tools, whose output comes in as data.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use crate::source::SourceText;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Program {
    Kustomize,
    Helm,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Invocation {
    pub program: Program,
    pub arguments: Vec<OsString>,
    /// The files and folders that it reads: they are watched, and it runs again when one changes.
    pub inputs: Vec<PathBuf>,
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
}
