//! Answers drawn from built objects: checks, plans, pull diagnoses, graphs and explanations.

pub mod assist;
pub mod checks;
pub mod convert;
pub mod explain;
pub mod graph;
pub mod plan;
pub mod pull;
