//! Comparisons with the real tools, which must be on PATH: `cargo test --test real_tools -- --ignored`.

mod apiserver;
mod convert;
mod explain;
#[path = "../cli/project.rs"]
#[allow(dead_code, reason = "shared with the command tests, which use the rest")]
mod project;
mod registry;
mod schema_table;
mod update;
