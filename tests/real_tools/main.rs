//! Comparisons with the real tools, which must be on PATH: `cargo test --test real_tools -- --ignored`.

mod apiserver;
mod argocd;
mod cluster;
mod convert;
mod create;
#[cfg(feature = "window")]
#[path = "../support/desktop.rs"]
#[allow(dead_code, reason = "shared with the benchmark, which uses the rest")]
mod desktop;
mod explain;
mod export;
#[cfg(unix)]
mod fetch;
mod flux;
mod helm;
mod kustomize;
mod mutate;
mod plan;
#[path = "../cli/project.rs"]
#[allow(dead_code, reason = "shared with the command tests, which use the rest")]
mod project;
mod registry;
mod sarif;
mod schema_table;
mod update;
#[cfg(feature = "window")]
mod window;
mod writing;

use std::process::Command;

use project::{Project, Run};

/// The output of a tool that must succeed.
fn run_tool(project: &Project, line: &str) -> String {
    let words = shlex::split(line).unwrap();
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).current_dir(project.root()).env("DOCKER_CONFIG", project.root().join("docker"));
    let run = Run::from(command.output().unwrap_or_else(|error| panic!("{} must be on PATH: {error}", words[0])));
    assert_eq!(run.status, 0, "{line}: {run:?}");
    run.stdout.trim().to_owned()
}

/// A number from the environment, for a longer or another run of a seeded test.
fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().unwrap())
}
