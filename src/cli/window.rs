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

#[cfg(feature = "window")]
pub fn run(arguments: Arguments) -> Outcome {
    let settings = arguments.workspace.settings(&arguments.paths, &arguments.recipe);
    // Most often a mistyped command, for which a window would be the wrong answer.
    if let Some(missing) = arguments.paths.iter().find(|path| path.as_os_str() != "-" && !path.exists()) {
        let commands = <super::Cli as clap::CommandFactory>::command();
        let slip =
            crate::source::nearest(&missing.to_string_lossy(), commands.get_subcommands().map(clap::Command::get_name));
        if let Some(command) = slip.filter(|&command| missing.as_os_str() == command) {
            return Err(format!("the command comes before its flags: `kubeloupe {command} [OPTIONS] PATH`").into());
        }
        let hint = slip.map(|command| format!("; did you mean `kubeloupe {command}`?")).unwrap_or_default();
        return Err(format!("cannot open {}: no such file or folder{hint}", missing.display()).into());
    }
    crate::ui::run(settings)?;
    Ok(super::output::Status::Done)
}

#[cfg(not(feature = "window"))]
pub fn run(_: Arguments) -> Outcome {
    Err("this kubeloupe was built without its window; `kubeloupe --help` lists the commands".into())
}
