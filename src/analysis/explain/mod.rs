//! How a kind is built: one model for the `explain` command, the Schema tab and the editor's help.

mod compare;
mod example;
mod explainer;
mod facts;
mod field;
#[cfg(test)]
pub mod fixture;
mod infer;
mod lookup;
mod marks;
mod rows;
mod sample;
mod shape;

pub use compare::{Alteration, FieldChange, compare};
pub use example::Example;
pub use explainer::{Explainer, Explanation};
pub use facts::{Fact, inline, one_line};
pub use field::Field;
pub use marks::{Holds, Mark, Marks};
pub use rows::{Filter, Row, rows};
pub use shape::Shape;
