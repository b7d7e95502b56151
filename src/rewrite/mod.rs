//! Image, name, label and other transforms. Each write records its cause.

mod recipe;

pub use recipe::{Recipe, Rule, RuleKind};
