//! A release to its objects.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashSet;
use smol_str::{SmolStr, format_smolstr};

use super::chart::{Chart, Charts};
use super::inputs::{Inputs, Layer, merged};
use super::output::Output;
use super::trace::Trace;
use super::{ChartSource, OwnValues, Parameter, Release, Values, gaps, lint, values};
use crate::manifest::Object;
use crate::source::{Code, EntryKind, FileId, Finding, ReadError, Severity, SourceText, Span};
use crate::tools::files::Loaded;
use crate::tools::{Gap, ProgramError, Programs};
use crate::yaml::{Dialect, Documents, Node, parse};

#[derive(Debug, Default)]
pub struct Rendering {
    /// In Helm's order: CRDs, then by kind, then hooks. No namespace is filled in.
    pub objects: Vec<Arc<Object>>,
    /// The positions of the objects that are items of a `List`.
    pub in_lists: Vec<usize>,
    pub findings: Vec<Finding>,
    /// Warnings about the values, which Helm does not give.
    pub remarks: Vec<Finding>,
    pub gaps: Vec<Gap>,
    /// The merged values of what was not rendered, without any from a Secret. They may still name images.
    pub unrendered_values: Option<Node>,
    pub chart: Option<Arc<RenderedChart>>,
    /// The API groups that the chart may look for in the cluster.
    pub api_groups: BTreeSet<SmolStr>,
}

/// What it takes to trace a render back to its values, and to change them.
#[derive(Debug)]
pub struct RenderedChart {
    pub(super) inputs: Inputs,
    pub(super) output: Output,
    pub(super) own_values: Option<OwnValues>,
    pub(super) trace: OnceLock<Trace>,
    values_files: OnceLock<FxHashSet<FileId>>,
}

impl RenderedChart {
    /// What Helm printed.
    pub fn text(&self) -> &Arc<SourceText> {
        &self.output.text
    }

    /// Whether this place is in Helm's output.
    pub fn holds(&self, span: Span) -> bool {
        span.file == self.output.text.id
    }

    /// The file of the template that printed this place.
    pub fn template_at(&self, span: Span) -> Option<PathBuf> {
        let (chart, path) = self.output.template_at(span)?.find(&self.inputs.charts)?;
        Some(self.inputs.charts[chart].location.join(path))
    }

    /// Whether the file holds values, or is a part of the chart that any template may use.
    pub(super) fn takes_input_from(&self, file: FileId) -> bool {
        let name = file.path().file_name().unwrap_or_default().to_string_lossy();
        let is_shared = name.starts_with('_') || name == "values.yaml" || name == "Chart.yaml";
        let is_in = |chart: &Chart| {
            let inside = file.path().strip_prefix(&chart.location);
            inside.is_ok_and(|inside| chart.file(&inside.to_string_lossy().replace('\\', "/")).is_some())
        };
        let values_files = self.values_files.get_or_init(|| {
            let mut files: FxHashSet<_> = self.own_values.iter().map(|own| own.anchor.file).collect();
            for source in self.inputs.sources() {
                self.inputs.tree(source).walk(&mut |_, node| _ = files.insert(node.span.file));
            }
            files
        });
        values_files.contains(&file) || is_shared && self.inputs.charts.iter().any(is_in)
    }

    /// Whether this place comes from a `crds/` folder, which Helm installs first and as it is.
    pub fn is_from_crds(&self, span: Span) -> bool {
        self.output.template_at(span).is_some_and(|template| template.split().1.starts_with("crds/"))
    }
}

pub fn render(release: &Release, documents: &dyn Documents, programs: &dyn Programs) -> Rendering {
    try_render(release, documents, programs)
        .unwrap_or_else(|fault| Rendering { findings: vec![*fault], ..Rendering::default() })
}

type Result<T> = std::result::Result<T, Box<Finding>>;

fn try_render(release: &Release, documents: &dyn Documents, programs: &dyn Programs) -> Result<Rendering> {
    let location = match &release.chart {
        ChartSource::Local(path) | ChartSource::Copy(path) => path.clone(),
        ChartSource::Remote(remote) => match remote.locate(programs) {
            Some(location) => location,
            None => {
                let layers = layers(release, None, documents, programs)?;
                let unrendered_values = Some(public_values(Node::empty_map(), &layers));
                let gaps = vec![gaps::not_fetched(release, remote)];
                return Ok(Rendering { gaps, unrendered_values, ..Rendering::default() });
            }
        },
    };
    if documents.kind(&location) != Some(EntryKind::File) && documents.kind(&location.join("Chart.yaml")).is_none() {
        let name = location.file_name().unwrap_or_default().to_string_lossy();
        let message = format!("there is no chart at `{name}`: it holds no Chart.yaml");
        return Err(Box::new(Finding::new(Code::BuildFailed, release.span, message)));
    }
    let is_own = matches!(release.chart, ChartSource::Local(_)) && programs.copy_holding(&location).is_none();
    let Charts { all: mut charts, mut missing, .. } = Charts::load(&location, is_own, documents, programs)?;
    if charts[0].is_library() {
        return Ok(Rendering::default());
    }
    if !release.default_values.is_empty() {
        let defaults = read_all(&release.default_values, Some(&charts[0]), documents, programs)?;
        charts[0].set_values(merged(Node::empty_map(), &defaults));
    }
    let layers = layers(release, Some(&charts[0]), documents, programs)?;
    let mut inputs = Inputs::new(release, charts, layers);
    let all_values = merged(inputs.charts[0].values.clone(), &inputs.layers);
    let mut shown_values = public_values(inputs.charts[0].values.clone(), &inputs.layers);
    for unused in missing.extract_if(.., |dependency| !dependency.is_enabled(&all_values)) {
        shown_values.remove(&unused.section());
    }
    let gaps = missing.iter().map(|dependency| gaps::missing_dependency(release, dependency)).collect();
    let mut rendering = Rendering { gaps, unrendered_values: Some(shown_values.clone()), ..Rendering::default() };
    let is_printed = |path: &str| path.starts_with("templates/") || path.starts_with("crds/");
    let has_objects = inputs.charts.iter().flat_map(|chart| &chart.files).any(|file| is_printed(&file.path));
    if !(has_objects || missing.is_empty() && programs.may_run()) {
        return Ok(rendering);
    }
    if release.cluster_kinds.is_some() {
        rendering.api_groups = inputs.api_groups();
    }
    match run(&mut inputs, release.output_file(), programs) {
        Ok((output, Loaded { objects, mut findings, in_lists, .. })) => {
            // Helm installs an object with a repeated key, and takes the last value.
            let repeated = findings.extract_if(.., |finding| finding.code == Code::DuplicateKey);
            let mut remarks: Vec<_> = repeated.map(|finding| finding.with_severity(Severity::Warning)).collect();
            remarks.extend(lint::check(&inputs, &output, missing.is_empty()));
            let mut of_missing = Node::empty_map();
            for section in missing.iter().map(|dependency| dependency.section()) {
                if let Some((values, slot)) = shown_values.at(&section).zip(of_missing.make(&section)) {
                    *slot = values.clone();
                }
            }
            Ok(Rendering {
                objects,
                in_lists,
                findings,
                remarks,
                gaps: rendering.gaps,
                api_groups: rendering.api_groups,
                unrendered_values: (!missing.is_empty()).then_some(of_missing),
                chart: Some(Arc::new(RenderedChart {
                    own_values: release.own_values.clone(),
                    inputs,
                    output,
                    trace: OnceLock::new(),
                    values_files: OnceLock::new(),
                })),
            })
        }
        // The templates may need those of a missing dependency.
        Err(ProgramError::Failed(_)) if !missing.is_empty() => Ok(rendering),
        Err(error) => {
            match gaps::explain(error, release, &inputs, programs) {
                Ok(gap) => rendering.gaps.push(gap),
                Err(finding) => rendering.findings.push(*finding),
            }
            Ok(rendering)
        }
    }
}

/// An install creates what is in `crds/` before it renders, so templates that ask for those APIs get a second run.
fn run(
    inputs: &mut Inputs,
    file: FileId,
    programs: &dyn Programs,
) -> std::result::Result<(Output, Loaded), ProgramError> {
    let first = inputs.render(file, programs)?;
    let is_from_crds = |object: &&Arc<Object>| {
        first.0.template_at(object.span()).is_some_and(|template| template.split().1.starts_with("crds/"))
    };
    let mut asked = Vec::new();
    for crd in first.0.objects.iter().filter(is_from_crds).filter(|_| inputs.offers_own_crds) {
        let text = |keys: &[&str]| crd.root().dig(keys).and_then(Node::text).unwrap_or_default();
        let (group, kind) = (text(&["spec", "group"]), text(&["spec", "names", "kind"]));
        for version in crd.root().dig(&["spec", "versions"]).map_or(&[][..], Node::items) {
            let version = format_smolstr!("{group}/{}", version.text_of("name").unwrap_or_default());
            let offered = [format_smolstr!("{version}/{kind}"), version];
            let is_new = |api: &SmolStr| !inputs.api_versions.contains(api) && !asked.contains(api);
            let new: Vec<_> =
                offered.into_iter().filter(|api| is_new(api) && inputs.mentions(&format!("Has \"{api}\""))).collect();
            asked.extend(new);
        }
    }
    if asked.is_empty() {
        return Ok(first);
    }
    inputs.api_versions.extend(asked);
    inputs.render(file, programs)
}

impl Inputs {
    pub(super) fn render(
        &self,
        file: FileId,
        programs: &dyn Programs,
    ) -> std::result::Result<(Output, Loaded), ProgramError> {
        let text = self.run(file, programs)?;
        let loaded = Loaded::of(&parse(text.clone(), Dialect::Kubectl));
        Ok((Output::new(text, loaded.objects.clone()), loaded))
    }
}

fn public_values(defaults: Node, layers: &[Layer]) -> Node {
    merged(defaults, layers.iter().filter(|layer| !layer.is_secret))
}

fn layers(
    release: &Release,
    chart: Option<&Chart>,
    documents: &dyn Documents,
    programs: &dyn Programs,
) -> Result<Vec<Layer>> {
    let mut layers = read_all(&release.values, chart, documents, programs)?;
    for parameter in &release.parameters {
        layers.push(parameter_layer(parameter, release.span)?);
    }
    Ok(layers)
}

fn parameter_layer(parameter: &Parameter, declared_at: Span) -> Result<Layer> {
    let span = parameter.value.span.or(declared_at);
    let base = parameter.path().map_err(|why| Box::new(Finding::new(Code::BuildFailed, span, why)))?;
    Ok(Layer { base, node: parameter.typed_value(), is_secret: false })
}

fn read_all(
    all: &[Values],
    chart: Option<&Chart>,
    documents: &dyn Documents,
    programs: &dyn Programs,
) -> Result<Vec<Layer>> {
    let mut layers = Vec::new();
    for values in all {
        let (parsed, path, span, is_optional) = match (values, chart) {
            (Values::Tree(node) | Values::Secret(node), _) => {
                let tree = values::merge_documents(std::slice::from_ref(node))?;
                layers.push(Layer { is_secret: matches!(values, Values::Secret(_)), ..Layer::tree(tree) });
                continue;
            }
            (Values::Parameter { parameter, is_secret }, _) => {
                layers.push(Layer { is_secret: *is_secret, ..parameter_layer(parameter, Span::NONE)? });
                continue;
            }
            (Values::File { path, span, is_optional }, _) => {
                (documents.parsed(path, Dialect::Kubectl), path, *span, *is_optional)
            }
            (Values::ChartFile { path, span, is_optional }, Some(chart)) => {
                let inside = crate::source::normalize_path(path).to_string_lossy().replace('\\', "/");
                (chart.parsed(inside.trim_start_matches('/'), documents, programs), path, *span, *is_optional)
            }
            (Values::ChartFile { .. }, None) => continue,
        };
        match parsed {
            Ok(file) => {
                let is_secret = crate::manifest::is_encrypted(&file.source.text);
                layers.push(Layer { is_secret, ..Layer::tree(values::of_file(&file)?) });
            }
            Err(ReadError::NotFound) if is_optional => {}
            Err(error) => {
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                let span = span.or(Span::start_of(FileId::of(path)));
                let message = format!("cannot read the values file `{name}`: {error}");
                return Err(Box::new(Finding::new(Code::BuildFailed, span, message)));
            }
        }
    }
    Ok(layers)
}
