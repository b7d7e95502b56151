//! A release with all its files read, which can be changed in memory and rendered again.

use std::collections::BTreeSet;
use std::sync::Arc;

use smol_str::{SmolStr, format_smolstr};

use super::chart::Chart;
use super::package::ChartFile;
use super::{Flags, Release, parameter, values};
use crate::source::{FileId, SourceText};
use crate::tools::{ProgramError, Programs, TemplateJob};
use crate::yaml::{FieldPath, Node, to_yaml};

#[derive(Clone, Debug)]
pub(super) struct Inputs {
    /// The top chart first.
    pub charts: Vec<Chart>,
    /// The user's values; the later one wins.
    pub layers: Vec<Layer>,
    pub name: SmolStr,
    pub namespace: SmolStr,
    pub kube_version: Option<SmolStr>,
    pub api_versions: Vec<SmolStr>,
    /// Whether the APIs of the chart's own `crds/` are offered too.
    pub offers_own_crds: bool,
    pub flags: Flags,
}

#[derive(Clone, Debug)]
pub(super) struct Layer {
    /// Where a parameter puts its value; the root for a tree, which is merged.
    pub base: FieldPath,
    pub node: Node,
    pub is_secret: bool,
}

/// A tree that holds values. Charts and layers are given by their position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Source {
    Layer(usize),
    Defaults(usize),
    /// A `Chart.yaml`, of which only `appVersion` and `version` count.
    Metadata(usize),
}

/// A scalar in one of the sources.
#[derive(Clone, Debug)]
pub(super) struct Leaf {
    pub source: Source,
    pub path: FieldPath,
    pub node: Node,
}

impl Layer {
    pub fn tree(node: Node) -> Self {
        Self { base: FieldPath::ROOT, node, is_secret: false }
    }
}

/// The layers on top of `values`.
pub(super) fn merged<'a>(mut values: Node, layers: impl IntoIterator<Item = &'a Layer>) -> Node {
    for layer in layers {
        if !layer.base.is_root() {
            parameter::set(&mut values, layer.base.steps(), layer.node.clone());
        } else if !layer.node.is_null() {
            values::merge(&mut values, &layer.node);
        }
    }
    values
}

impl Inputs {
    pub fn new(release: &Release, charts: Vec<Chart>, layers: Vec<Layer>) -> Self {
        let given = |text: &Option<SmolStr>| text.clone().filter(|text| !text.is_empty());
        let mut inputs = Self {
            charts,
            layers,
            name: given(&release.name).unwrap_or("release-name".into()),
            // Left open, Helm would take it from the user's present context.
            namespace: given(&release.namespace).unwrap_or("default".into()),
            kube_version: given(&release.kube_version),
            api_versions: release.api_versions.clone(),
            offers_own_crds: release.cluster_kinds.is_some(),
            flags: release.flags,
        };
        if let Some(kinds) = release.cluster_kinds.as_ref().filter(|_| inputs.asks_for_apis()) {
            let apis = kinds
                .iter()
                .flat_map(|kind| [kind.api_version(), format_smolstr!("{}/{}", kind.api_version(), kind.kind)]);
            inputs.api_versions.extend(apis.collect::<BTreeSet<_>>());
        }
        inputs
    }

    fn asks_for_apis(&self) -> bool {
        self.mentions("APIVersions")
    }

    /// Each name like a domain that stands before a slash or a quote, if the chart asks for APIs at all.
    pub fn api_groups(&self) -> BTreeSet<SmolStr> {
        let mut groups = BTreeSet::new();
        if !self.asks_for_apis() {
            return groups;
        }
        let mut add = |text: &[u8]| {
            for end in memchr::memchr2_iter(b'/', b'"', text).chain([text.len()]) {
                let is_in_name = |byte: &&u8| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'.' | b'-');
                let name = &text[end - text[..end].iter().rev().take_while(is_in_name).count()..end];
                groups.extend(name.contains(&b'.').then(|| SmolStr::from(String::from_utf8_lossy(name))));
            }
        };
        for file in self.charts.iter().flat_map(Chart::templates) {
            add(&file.bytes);
        }
        for source in self.sources() {
            self.tree(source).walk(&mut |_, node| add(node.as_str().unwrap_or_default().as_bytes()));
        }
        groups
    }

    /// The sources, the one that wins first.
    pub fn sources(&self) -> impl Iterator<Item = Source> + use<> {
        let charts = 0..self.charts.len();
        let layers = (0..self.layers.len()).rev().map(Source::Layer);
        layers.chain(charts.clone().map(Source::Defaults)).chain(charts.map(Source::Metadata))
    }

    pub fn tree(&self, source: Source) -> &Node {
        match source {
            Source::Layer(layer) => &self.layers[layer].node,
            Source::Defaults(chart) => &self.charts[chart].values,
            Source::Metadata(chart) => &self.charts[chart].metadata,
        }
    }

    pub fn set_tree(&mut self, source: Source, tree: Node) {
        match source {
            Source::Layer(layer) => self.layers[layer].node = tree,
            Source::Defaults(chart) => self.charts[chart].set_values(tree),
            Source::Metadata(chart) => self.charts[chart].set_metadata(tree),
        }
    }

    /// In the order of [`Inputs::sources`].
    pub fn leaves(&self) -> Vec<Leaf> {
        let mut leaves = Vec::new();
        for source in self.sources() {
            self.tree(source).walk(&mut |path, node| {
                let is_version =
                    || path.steps().len() == 1 && matches!(path.last_key(), Some("appVersion" | "version"));
                if node.as_scalar().is_some() && (!matches!(source, Source::Metadata(_)) || is_version()) {
                    leaves.push(Leaf { source, path: path.clone(), node: node.clone() });
                }
            });
        }
        leaves
    }

    /// The keys by which the user's values set the leaf: one for each alias of its chart, and none for `Chart.yaml`.
    pub fn keys(&self, leaf: &Leaf) -> Vec<FieldPath> {
        match leaf.source {
            Source::Layer(layer) => vec![self.layers[layer].base.join(&leaf.path)],
            Source::Defaults(chart) => self.charts[chart].sections.iter().map(|at| at.join(&leaf.path)).collect(),
            Source::Metadata(_) => Vec::new(),
        }
    }

    /// Whether any template holds `text`, or any value, since templates can be given as values.
    pub fn mentions(&self, text: &str) -> bool {
        let finder = memchr::memmem::Finder::new(text);
        let mut in_values = false;
        for source in self.sources() {
            self.tree(source).walk(&mut |_, node| in_values |= node.as_str().is_some_and(|value| value.contains(text)));
        }
        in_values || self.charts.iter().flat_map(Chart::templates).any(|file| finder.find(&file.bytes).is_some())
    }

    /// Runs Helm. With [`FileId::NONE`], no place can point into the output.
    pub fn run(&self, output: FileId, programs: &dyn Programs) -> Result<Arc<SourceText>, ProgramError> {
        let values = merged(Node::empty_map(), &self.layers);
        let mut flags = vec![format!("--namespace={}", self.namespace)];
        flags.extend(self.kube_version.iter().map(|version| format!("--kube-version={version}")));
        flags.extend(self.api_versions.chunks(100).map(|versions| format!("--api-versions={}", versions.join(","))));
        for (is_on, flag) in [
            (!self.flags.skip_crds, "--include-crds"),
            (self.flags.skip_tests, "--skip-tests"),
            (self.flags.skip_hooks, "--no-hooks"),
        ] {
            flags.extend(is_on.then(|| flag.to_owned()));
        }
        // Other users of the machine can read a command line.
        for layer in self.layers.iter().filter(|layer| !layer.base.is_root() && !layer.is_secret) {
            layer.node.walk(&mut |path, node| {
                let path = layer.base.join(path);
                let argument = parameter::integer_argument(&path, node).filter(|_| values.at(&path) == Some(node));
                flags.extend(argument.map(|argument| format!("--set={argument}")));
            });
        }
        let mut files = Vec::new();
        for chart in &self.charts {
            let needed = chart.files.iter().filter(|file| self.is_needed(file));
            files.extend(needed.map(|file| (format!("{}{}", chart.folder, file.path), file.bytes.clone())));
        }
        programs.helm_template(&TemplateJob {
            release: self.name.clone(),
            files,
            values: to_yaml(&values),
            flags,
            output,
        })
    }

    fn is_needed(&self, file: &ChartFile) -> bool {
        file.path != "values.schema.json" || !(self.flags.skip_schema_validation || refers_to_network(&file.bytes))
    }
}

/// Whether Helm would download a part of this JSON schema.
fn refers_to_network(schema: &[u8]) -> bool {
    fn holds_address(value: &serde_json::Value) -> bool {
        match value {
            serde_json::Value::Array(items) => items.iter().any(holds_address),
            serde_json::Value::Object(entries) => {
                entries.iter().any(|(key, value)| match (key.as_str(), value.as_str()) {
                    ("$ref" | "$dynamicRef", Some(address)) => !address.starts_with('#'),
                    ("$schema", Some(address)) => !address.contains("://json-schema.org/"),
                    _ => holds_address(value),
                })
            }
            _ => false,
        }
    }
    let schema = schema.strip_prefix("\u{feff}".as_bytes()).unwrap_or(schema);
    serde_json::from_slice(schema).is_ok_and(|schema| holds_address(&schema))
}
