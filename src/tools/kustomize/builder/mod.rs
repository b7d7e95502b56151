//! The walk through bases and components, and the steps that only the top of a build takes.
//!
//! A base starts with an empty [`Accumulator`] and a builder of its own, and its result is cached; a component works on
//! its parent's. Whatever a base reads other than through its folder must be part of the key in `cache`.

mod cache;
mod charts;
mod entries;
mod level;
mod schema;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use cache::Cache;
use charts::Inflated;
use indexmap::IndexSet;
use level::Level;
use rustc_hash::FxHashMap;
use schema::SchemaState;

use super::api::Api;
use super::config::AccumulatedConfig;
use super::cost::Cost;
use super::external_entry::ExternalEntry;
use super::load::{AuxiliaryFiles, Folder, Kustomization, LoadRestriction};
use super::order::{DefaultOrder, Order};
use super::provenance::BuildMetadata;
use super::replay::{FileUse, Replay};
use super::resource::Resource;
use super::set::ResourceSet;
use super::transform::{Finish, HashSuffix, Layer, NameReferences, Transform, Var, Vars};
use super::{Input, Outcome, Result, refusal};
use crate::manifest::Object;
use crate::rewrite::RecipeOverlay;
use crate::source::{Code, FileId, Finding, Span};
use crate::tools::Programs;
use crate::yaml::{Documents, Node};

#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub input: Input<'a>,
    pub overlay: Option<&'a RecipeOverlay>,
    /// Transformer configurations for the overlay.
    pub configurations: &'a [PathBuf],
    pub cache: &'a Cache,
}

/// What a kustomization hands to the one that includes it.
#[derive(Clone, Default)]
struct Accumulator {
    set: ResourceSet,
    config: AccumulatedConfig,
    vars: Vec<Var>,
}

impl Accumulator {
    fn add_var(&mut self, var: Var) -> Result<()> {
        if let Some(first) = self.vars.iter().find(|known| known.name == var.name) {
            let fault = refusal(var.cause.span, format!("the var `{}` is declared twice", var.name));
            return Err(Box::new(fault.with_related(first.cause.span, "first here")));
        }
        self.vars.push(var);
        Ok(())
    }
}

/// Each base has a builder of its own, which its parent's then absorbs.
struct Builder {
    api: Arc<Api>,
    schema: SchemaState,
    metadata: BuildMetadata,
    order: Order,
    /// The folders from the top to the present one.
    chain: Vec<PathBuf>,
    /// The greatest length that `chain` has had.
    deepest: usize,
    /// An entry was refused for a cycle or for its depth.
    is_cut_short: bool,
    visited: IndexSet<PathBuf>,
    files: FxHashMap<FileId, FileUse>,
    /// Of the whole build so far.
    cost: Cost,
    findings: Vec<Finding>,
    remarks: Vec<Finding>,
    external: Vec<ExternalEntry>,
    /// The `namespace` of the nearest kustomization in `chain` that has one, which charts inherit.
    chart_namespace: Option<smol_str::SmolStr>,
    inflated: Inflated,
}

/// A native build, with what the installed kustomize would be needed for.
pub struct NativeBuild {
    pub outcome: Outcome,
    pub external: Vec<ExternalEntry>,
    pub folders: Vec<PathBuf>,
}

pub fn build(job: Job<'_>, documents: &dyn Documents, programs: &dyn Programs) -> NativeBuild {
    let (auxiliary, cache) = (AuxiliaryFiles::default(), job.cache);
    let folder = |path: &Path, restriction| Folder {
        path: documents.real_path(path),
        restriction,
        documents,
        auxiliary: &auxiliary,
        cache,
        programs,
    };
    // A kustomization in memory has no folder, and so may load any file.
    let anywhere = Folder {
        path: PathBuf::new(),
        restriction: LoadRestriction::RootOnly,
        documents,
        auxiliary: &auxiliary,
        cache,
        programs,
    };
    let chart_namespace = job.overlay.and_then(|overlay| overlay.fields.text_of("namespace")).map(Into::into);
    let mut builder = Builder { chart_namespace, ..Builder::default() };
    let mut accumulator = Accumulator::default();
    let outcome = match job.input {
        Input::Folder(path) => {
            let folder = folder(path, LoadRestriction::RootOnly);
            Kustomization::load(&folder, Span::NONE)
                .and_then(|top| builder.build_top(&folder, &top, DefaultOrder::Legacy, &mut accumulator))
        }
        Input::Supplied(supplied) => {
            let folder = folder(supplied.folder, supplied.restriction);
            Kustomization::supplied(&folder, supplied.kustomization, supplied.strictness)
                .and_then(|top| builder.build_top(&folder, &top, supplied.order, &mut accumulator))
        }
        Input::Objects(objects) => builder.add_built(objects, &mut accumulator),
        Input::Over { objects, kustomization, order } => builder.add_built(objects, &mut accumulator).and_then(|()| {
            builder.build_top(&anywhere, &Kustomization::in_memory(kustomization.clone()), order, &mut accumulator)
        }),
    };
    builder.note(outcome);
    if job.overlay.is_some() || !job.configurations.is_empty() {
        let mut fields = job.overlay.map_or_else(Node::empty_map, |overlay| overlay.fields.clone());
        let files = job.configurations.iter().map(|path| Node::string(path.to_string_lossy()));
        fields.as_map_mut().map(|fields| fields.insert("configurations", Node::list(files)));
        let level = Level {
            folder: &anywhere,
            kustomization: &Kustomization::in_memory(fields),
            from_top: Path::new(""),
            overlay: job.overlay,
        };
        builder.build_level(&level, &mut accumulator);
    }
    builder.finish(accumulator, &auxiliary)
}

impl Default for Builder {
    fn default() -> Self {
        Self {
            api: Api::built_in(),
            schema: SchemaState::default(),
            metadata: BuildMetadata::default(),
            order: Order::default(),
            chain: Vec::new(),
            deepest: 0,
            is_cut_short: false,
            visited: IndexSet::new(),
            files: FxHashMap::default(),
            cost: Cost::default(),
            findings: Vec::new(),
            remarks: Vec::new(),
            external: Vec::new(),
            chart_namespace: None,
            inflated: Inflated::default(),
        }
    }
}

impl Builder {
    fn is_complete(&self) -> bool {
        self.findings.is_empty() && self.external.is_empty() && self.inflated.gaps.is_empty()
    }

    fn spend(&mut self, cost: Cost, span: Span) -> Result<()> {
        self.cost = self.cost + cost;
        self.cost.check(span)
    }

    /// Records a fault so that the build can go on. A later error is dropped if the first may have caused it.
    fn note<T>(&mut self, outcome: Result<T>) -> Option<T> {
        let mut fault = match outcome {
            Ok(value) => return Some(value),
            Err(fault) => *fault,
        };
        if fault.code == Code::InvalidConfig {
            fault.code = Code::BuildFailed;
        }
        let is_independent = match fault.code {
            Code::YamlSyntax | Code::DuplicateKey => !self.findings.contains(&fault),
            Code::LimitExceeded => self.findings.is_empty(),
            _ => false,
        };
        if !fault.is_error() {
            self.remarks.extend((!self.remarks.contains(&fault)).then_some(fault));
        } else if is_independent || self.is_complete() {
            self.findings.push(fault);
        }
        None
    }

    fn add_built(&self, objects: &[Arc<Object>], accumulator: &mut Accumulator) -> Result<()> {
        objects
            .iter()
            .try_for_each(|object| accumulator.set.push(Resource::new(object.clone().into(), None, &self.api)))
    }

    fn build_top(
        &mut self,
        folder: &Folder<'_>,
        kustomization: &Kustomization,
        order: DefaultOrder,
        accumulator: &mut Accumulator,
    ) -> Result<()> {
        let fields = kustomization.fields()?;
        self.metadata = BuildMetadata::read(&fields)?;
        self.order = self.note(Order::read(&fields, order)).unwrap_or_default();
        self.build_level(&Level { folder, kustomization, from_top: Path::new(""), overlay: None }, accumulator);
        Ok(())
    }

    /// Runs the transforms of the kustomization at `span`, and keeps them for replays.
    fn run(&mut self, mut transforms: Vec<Box<dyn Transform>>, set: &mut ResourceSet, span: Span) {
        if transforms.is_empty() {
            return;
        }
        let api = self.api.clone();
        for (step, transform) in transforms.iter_mut().enumerate() {
            if self.cost.is_past_limit() {
                return;
            }
            let selected =
                transform.prepare(set, &api).and_then(|()| set.run(transform.as_ref(), step, &api, &mut self.cost));
            self.note(self.cost.check(span));
            self.note(selected.and_then(|selected| transform.conclude(selected, set)));
        }
        set.add_layer(&Arc::new(Layer { transforms, api }));
    }

    fn finish(mut self, Accumulator { mut set, config, vars }: Accumulator, auxiliary: &AuxiliaryFiles) -> NativeBuild {
        let config = config.get().clone();
        let last_steps: Vec<Box<dyn Transform>> = vec![
            Box::new(HashSuffix),
            Box::new(NameReferences::new(config.clone())),
            Box::new(Vars::new(vars, config.var_reference.clone())),
            Box::new(Finish::new(self.metadata.clone())),
        ];
        self.run(last_steps, &mut set, Span::NONE);
        if self.cost.is_past_limit() {
            // Checking so many objects would make the refusal slow.
            set = ResourceSet::default();
        }
        self.note(set.check_distinct());
        let mut resources: Vec<Resource> = set.into_resources().collect();
        self.order.sort(&mut resources);
        let is_complete = self.is_complete();
        let replay = (is_complete && !self.metadata.is_tracking && self.inflated.first_entry.is_none())
            .then(|| Arc::new(Replay::new(&resources, self.files, &auxiliary.to_set())));
        let mut remarks = if is_complete { self.remarks } else { Vec::new() };
        remarks.extend(resources.iter().flat_map(Resource::altered_text_warnings));
        let (objects, image_passes) =
            resources.into_iter().map(|resource| (resource.object.into_arc(), resource.image_passes)).unzip();
        let Inflated { charts, gaps, first_entry: first_chart } = self.inflated;
        let outcome = Outcome {
            objects,
            image_passes,
            findings: self.findings,
            gaps,
            charts,
            first_chart,
            remarks,
            config,
            replay,
        };
        NativeBuild { outcome, external: self.external, folders: self.visited.into_iter().collect() }
    }
}
