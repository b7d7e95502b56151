//! Builds a kustomization exactly as kustomize 5.8.1 does, and refuses what it refuses.
//!
//! `load` reads files, `builder` walks the bases and components, and `transform_list` turns each kustomization
//! into transforms, which run over a set of resources. A resource is an object with what kustomize remembers about it,
//! such as its former names. Name hashes, references, vars and the order follow once, at the top.
//!
//! Invariants:
//! - A transform changes one object at a time. That lets it run in parallel, and be replayed after an edit.
//! - A base depends only on its files and its cache key, so it is built once, and a cached build equals a fresh one.
//! - An object or subtree that a build leaves alone is the same `Arc` in every build.
//! - A fault is noted and the build goes on, so that the other objects can be shown. Passing a limit ends it.

mod aliased_fields;
mod api;
mod builder;
mod config;
mod cost;
mod crds;
mod external;
mod external_entry;
mod folded;
mod generate;
mod helm_charts;
mod load;
mod order;
mod patch;
mod pattern;
mod plugin;
mod provenance;
mod replay;
mod resource;
mod select;
mod set;
mod shared;
#[cfg(test)]
mod tests;
mod transform;
mod transform_list;
mod tree;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use builder::Cache;
pub use config::default_config;
pub use load::read_kustomization;
pub use load::{LoadRestriction, file_in, is_kustomization_file, parse_inline, references};
pub use order::DefaultOrder;
pub use patch::JsonPatch;
use rayon::prelude::*;
pub use replay::Replay;

use super::{Gap, Programs};
use crate::discover::TransformerConfig;
use crate::manifest::Object;
use crate::rewrite::{ImagePass, RecipeOverlay};
use crate::source::{Code, Finding, Span};
use crate::yaml::{Documents, Node, Strictness};

type Result<T> = std::result::Result<T, Box<Finding>>;

/// A reason for which kustomize does not build.
fn refusal(span: Span, message: impl Into<String>) -> Box<Finding> {
    Box::new(Finding::new(Code::BuildFailed, span, message))
}

#[derive(Clone, Copy)]
pub enum Input<'a> {
    /// A folder that holds a kustomization.
    Folder(&'a Path),
    /// The resources of a kustomization that exists only in memory.
    Objects(&'a [Arc<Object>]),
    Supplied(&'a Supplied<'a>),
    /// A kustomization whose resources are objects that are already built, as in a Helm post-renderer.
    Over {
        objects: &'a [Arc<Object>],
        kustomization: &'a Node,
        order: DefaultOrder,
    },
}

/// A folder with a kustomization that a deploy tool has edited or made, which takes the place of the folder's own.
#[derive(Clone, Copy)]
pub struct Supplied<'a> {
    pub folder: &'a Path,
    /// Causes and findings point to where its values are written.
    pub kustomization: &'a Node,
    /// How strictly this kustomization is read. Its bases and components are always read exactly.
    pub strictness: Strictness,
    pub restriction: LoadRestriction<'a>,
    pub order: DefaultOrder,
}

/// What a build reads besides its input.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub documents: &'a dyn Documents,
    pub programs: &'a dyn Programs,
    /// Transformer configurations for the overlay.
    pub configurations: &'a [PathBuf],
    pub cache: &'a Cache,
}

pub struct Outcome {
    /// In the order of the output. With any finding they are what could be built around the fault.
    pub objects: Vec<Arc<Object>>,
    /// For each object, the lists of `images` entries that ran over it.
    pub image_passes: Vec<Vec<ImagePass>>,
    /// Why kustomize refuses the build.
    pub findings: Vec<Finding>,
    /// The entries that were left out, since they need the network or a program.
    pub gaps: Vec<Gap>,
    pub charts: super::helm::Charts,
    /// The first entry of `helmCharts` in any of the kustomizations.
    pub first_chart: Option<Span>,
    /// Warnings that do not stop it.
    pub remarks: Vec<Finding>,
    /// The field specs in force at the top, defaults included.
    pub config: Arc<TransformerConfig>,
    pub replay: Option<Arc<Replay>>,
}

/// Builds `input`, and then `overlay` on top of it with the context's transformer configurations.
pub fn build(input: Input<'_>, overlay: Option<&RecipeOverlay>, context: Context<'_>) -> Outcome {
    let job = builder::Job { input, overlay, configurations: context.configurations, cache: context.cache };
    external::build_or_delegate(job, context.documents, context.programs)
}

/// The objects as `kustomize build` prints them.
pub fn print(objects: &[Arc<Object>]) -> String {
    objects.par_iter().map(|object| crate::yaml::emit(object.root())).collect::<Vec<_>>().join("---\n")
}
