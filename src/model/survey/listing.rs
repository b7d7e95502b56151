//! The YAML and JSON files below some folders.

use std::path::{Path, PathBuf};

use super::Skipped;
use crate::source::Finding;

#[derive(Debug, Default, PartialEq)]
pub struct Listing {
    pub files: Vec<PathBuf>,
    /// Those that were searched, in which a new file would matter.
    pub folders: Vec<PathBuf>,
    pub skipped: Vec<Skipped>,
    pub findings: Vec<Finding>,
    pub has_links: bool,
}

pub fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
}
