//! Answers drawn from built objects: checks, plans, pull diagnoses, graphs and explanations.

pub mod checks;
mod context;
pub mod convert;
pub mod explain;
pub mod graph;
mod peers;
pub mod plan;
pub mod pull;

pub use context::{Context, Validated};
pub use peers::{Peer, Peers, Placement};
