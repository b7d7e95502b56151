//! The flags that the user would pass to Skaffold.

use std::path::PathBuf;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    pub profiles: Vec<String>,
    pub build_artifacts: Option<PathBuf>,
    pub default_repo: Option<String>,
}
