//! The commands, run as a user runs them. A module per topic.

mod argocd;
mod baseline;
#[cfg(unix)]
mod charts;
mod cluster;
mod convert;
mod explain;
mod flux;
mod gate;
mod limits;
mod list;
mod manual;
mod plan;
mod plan_targets;
mod project;
mod pull;
mod reading;
mod released;
mod repository;
mod rewriting;
mod secrets;
mod text;
mod unseen_entries;
mod untidy;
mod validation;
mod writing;
mod writing_at_random;
