//! Answers drawn from built objects: checks, plans, pull diagnoses, graphs and explanations.

pub mod checks;
