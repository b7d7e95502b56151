//! Why a workspace could not be opened.

use std::path::PathBuf;

use super::{CONFIG_FILE, absolute, relative};
use crate::source::ReadError;

/// Nothing could be opened. Faults inside files are findings instead.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum OpenError {
    #[error("cannot open {}: {cause}", relative(path, &absolute(".".as_ref())))]
    Path { path: PathBuf, cause: ReadError },
    #[error("{wanted} is not a target here; the targets are: {}", known.join(", "))]
    NoSuchTarget { wanted: String, known: Vec<String> },
    #[error("`{wanted}` is not an environment here; {}", match known.is_empty() {
        true => format!("there are none; Flux, Argo CD or `environments` in {CONFIG_FILE} would give some"),
        false => format!("the environments are: {}", known.join(", ")),
    })]
    NoSuchEnvironment { wanted: String, known: Vec<String> },
    #[error("no recipe named `{wanted}` is saved in {CONFIG_FILE}")]
    NoSuchRecipe { wanted: String },
}
