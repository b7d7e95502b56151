//! How a kind is built: one model for the `explain` command, the Schema tab and the editor's help.
//!
//! An `Explanation` is one version of one kind. Its `Field`s are made on demand, from the schema where there is one
//! and from the objects at hand where there is none; the latter are always marked as inferred. A schema is input like
//! any other, so whatever is generated from it, an example or a page, has a bounded size.

mod compare;
mod example;
mod explainer;
mod facts;
mod field;
#[cfg(test)]
pub mod fixture;
pub mod html;
mod infer;
mod lookup;
mod marks;
mod rows;
mod sample;
mod shape;

pub use compare::{Alteration, FieldChange, compare};
pub use example::Example;
pub use explainer::{Explainer, Explanation};
pub use facts::{Fact, inline, one_line, reflow};
pub use field::Field;
pub use marks::{Holds, Mark, Marks};
pub use rows::{Filter, Row, rows};
pub use shape::Shape;
