//! Renders a chart with the installed Helm, and finds the values behind its images.
//!
//! A [`Release`] describes one render. Its chart and values are read through `Documents` and handed to Helm as a
//! copy, so Helm sees unsaved text, and the same inputs can be changed in memory and rendered again. `trace` does
//! that with marked values to learn which key supplies which part of an image, and `rewrite` to prove a change.
//!
//! What is not at hand is a gap and never an error. No message quotes a value that came from a Secret.

mod archive;
mod artifact;
mod chart;
mod charts;
mod edit;
mod field_origin;
#[cfg(test)]
pub mod fixture;
mod gaps;
mod inputs;
mod lint;
mod output;
mod package;
mod parameter;
mod release;
mod render;
mod rewrite;
#[cfg(test)]
mod tests;
mod trace;
mod values;
mod values_schema;

pub use archive::summarize_archive;
pub use charts::Charts;
pub use field_origin::FieldOrigin;
pub use parameter::{Parameter, ParameterKind};
pub use release::{ChartSource, Flags, OwnValues, Release, RemoteChart, Values};
pub use render::{RenderedChart, Rendering, render};
pub use rewrite::{ImageWrites, LeftImage, WriteRequest};
pub use trace::Origin;
pub use values::{merge as merge_values, of_file as values_of_file};
