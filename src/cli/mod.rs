//! The commands, a file each. They give scripts the same answers as the window.
//!
//! A command opens what its arguments name, takes a snapshot and prints a part of it. It works out nothing itself.
//! Results go to standard output and all else to standard error. Flags, exit codes and JSON keys remain from release to
//! release, which `tests/cli/released` holds.

mod arguments;
mod check;
mod cluster;
mod convert;
mod explain;
mod export;
mod fetch;
mod images;
mod list;
mod output;
mod plan;
mod progress;
mod pull;
mod render;
mod report;
mod sarif;
mod targets;
mod updates;
mod window;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use self::output::{Failure, Outcome, Status};

const EXAMPLES: &str = "\
Examples:
  kubeloupe k8s/                              Open a folder in the window
  kubeloupe targets .                         What is deployed, and where
  kubeloupe images .                          Each image once, for a scanner or a mirror
  kubeloupe fetch .                           Remote bases, charts and schemas, for use offline
  kubeloupe list k8s/                         Every image and reference
  kubeloupe render k8s/ --image web=:2.0      Print the manifests with a new tag
  kubeloupe check overlays/prod               What kustomize misses and the cluster refuses
  kubeloupe plan --from git:HEAD k8s/         What will be updated, and what recreated

Exit status: 0 done; 1 an error was found in the input; 2 wrong usage or an I/O failure.";

/// Inspect Kubernetes manifests: every image and reference, and what your deploy tool will miss.
/// Without a command, kubeloupe opens its window.
#[derive(Parser)]
#[command(name = "kubeloupe", version, after_help = EXAMPLES, args_conflicts_with_subcommands = true)]
#[command(styles = output::HELP_STYLES, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    window: window::Arguments,
}

#[derive(Subcommand)]
enum Command {
    Targets(targets::Arguments),
    Images(images::Arguments),
    Fetch(fetch::Arguments),
    List(list::Arguments),
    Render(render::Arguments),
    Check(check::Arguments),
    Plan(plan::Arguments),
    Convert(convert::Arguments),
    Explain(explain::Arguments),
    Pull(pull::Arguments),
    Export(export::Arguments),
    /// Print a completion script for a shell
    Completions {
        shell: clap_complete::Shell,
    },
}

impl Command {
    fn run(self) -> Outcome {
        match self {
            Self::Targets(arguments) => targets::run(arguments),
            Self::Images(arguments) => images::run(arguments),
            Self::Fetch(arguments) => fetch::run(arguments),
            Self::List(arguments) => list::run(arguments),
            Self::Render(arguments) => render::run(arguments),
            Self::Check(arguments) => check::run(arguments),
            Self::Plan(arguments) => plan::run(arguments),
            Self::Convert(arguments) => convert::run(arguments),
            Self::Explain(arguments) => explain::run(arguments),
            Self::Pull(arguments) => pull::run(arguments),
            Self::Export(arguments) => export::run(arguments),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "kubeloupe", &mut script);
                output::print_bytes(&script).map(|()| Status::Done)
            }
        }
    }
}

/// Runs kubeloupe with these arguments, of which the first is the program's name.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    start_logging();
    let cli = match Cli::try_parse_from(with_folder_for_command(arguments.into_iter().collect())) {
        Ok(cli) => cli,
        Err(error) => {
            _ = error.print();
            return ExitCode::from(if error.use_stderr() { 2 } else { 0 });
        }
    };
    cli.command.map_or_else(|| window::run(cli.window), Command::run).map_or_else(Failure::report, ExitCode::from)
}

/// `kubeloupe images` opened a folder of that name before there was such a command, and without a PATH it still does.
fn with_folder_for_command(mut arguments: Vec<OsString>) -> Vec<OsString> {
    let is_folder =
        |word: &OsString| ["targets", "images", "fetch"].iter().any(|name| word == name) && Path::new(word).exists();
    let lacks_path = |error: clap::Error| error.kind() == clap::error::ErrorKind::MissingRequiredArgument;
    if arguments.get(1).is_some_and(is_folder) && Cli::try_parse_from(&arguments).is_err_and(lacks_path) {
        arguments[1] = Path::new(".").join(&arguments[1]).into();
    }
    arguments
}

/// `KUBELOUPE_LOG` is a level, or a list such as `kubeloupe::deploy=debug`. No event holds a value from a file.
fn start_logging() {
    use tracing_subscriber::prelude::*;
    let Ok(wanted) = std::env::var("KUBELOUPE_LOG") else { return };
    match wanted.parse::<tracing_subscriber::filter::Targets>() {
        Ok(filter) => {
            let layer = tracing_subscriber::fmt::layer().with_writer(std::io::stderr);
            let layer = layer.with_span_events(tracing_subscriber::fmt::format::FmtSpan::CLOSE);
            _ = tracing_subscriber::registry().with(layer.with_filter(filter)).try_init();
        }
        Err(error) => output::tell(&format!("KUBELOUPE_LOG is ignored: {error}\n")),
    }
}
