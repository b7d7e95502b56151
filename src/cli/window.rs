//! `kubeloupe` with no command.

use std::path::PathBuf;

use super::arguments::{RecipeFlags, WorkspaceFlags};
use super::output::Outcome;

#[derive(clap::Args)]
pub struct Arguments {
    /// What to open [default: the last workspace, or the demo on first start]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    recipe: RecipeFlags,
    #[command(flatten)]
    workspace: WorkspaceFlags,
}

pub fn run(_: Arguments) -> Outcome {
    Err("this kubeloupe was built without its window; `kubeloupe --help` lists the commands".into())
}
