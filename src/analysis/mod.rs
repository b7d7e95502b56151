//! Answers drawn from built objects: checks, plans, pull diagnoses, graphs and explanations.
//!
//! A check or a pull diagnosis reads one target through a [`Context`], and the targets deployed with it through
//! [`Peers`]. Every answer is plain data, which the commands and the window both show. Nothing here changes an object.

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
