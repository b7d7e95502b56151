//! How a kind is built: one model for the `explain` command, the Schema tab and the editor's help.

mod compare;
mod facts;
mod field;
#[cfg(test)]
pub mod fixture;
mod infer;
mod shape;

pub use compare::{Alteration, FieldChange, compare};
pub use facts::{Fact, inline, one_line};
pub use field::Field;
pub use shape::Shape;
