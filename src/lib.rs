//! kubeloupe inspects Kubernetes manifests: every image and name reference, and what a deploy tool will miss.
//!
//! The product is the `kubeloupe` program. This library only lets another binary start it.
#![cfg_attr(not(feature = "window"), allow(dead_code, unused_imports, reason = "much serves the window alone"))]

mod analysis;
mod cli;
mod cluster;
mod deploy;
mod discover;
#[cfg(fuzzing)]
pub mod fuzz;
#[cfg(all(test, not(fuzzing)))]
mod fuzz;
mod host;
mod ide;
mod manifest;
mod model;
mod rewrite;
mod schema;
mod source;
mod tools;
#[cfg(feature = "window")]
mod ui;
mod yaml;

pub use cli::run;
