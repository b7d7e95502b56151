//! The commands, run as a user runs them. A module per topic.

mod argocd;
#[cfg(unix)]
mod charts;
mod cluster;
mod convert;
mod explain;
mod flux;
mod limits;
mod list;
mod manual;
mod plan;
mod project;
mod pull;
mod reading;
mod released;
mod repository;
mod rewriting;
mod secrets;
mod text;
mod untidy;
mod validation;
mod writing;
mod writing_at_random;
