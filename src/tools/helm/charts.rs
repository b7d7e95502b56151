//! What a build keeps of the charts in it.

use std::collections::BTreeSet;
use std::sync::Arc;

use smol_str::SmolStr;

use super::{ChartSource, Release, RemoteChart, RenderedChart, Rendering};
use crate::manifest::Object;
use crate::source::{FileId, Span};
use crate::yaml::Node;

/// The `apiVersion` and `kind` of the stand-in for values that were not rendered.
const VALUES_TYPE: [&str; 2] = ["kubeloupe/v1", "HelmValues"];

#[derive(Clone, Debug, Default)]
pub struct Charts {
    /// Rendered or not.
    pub releases: Vec<Arc<Release>>,
    pub rendered: Vec<Arc<RenderedChart>>,
    /// For each release that was not rendered in full, a stand-in object with its merged `values`.
    /// Discovery finds the images in it. It is never deployed, checked or printed.
    pub unrendered_values: Vec<Arc<Object>>,
    /// The `images` entries that would run over a chart, in order, each with the position of its stand-in.
    image_entries: Vec<(usize, Node)>,
    /// The API groups that any of the charts may look for in the cluster.
    pub api_groups: BTreeSet<SmolStr>,
}

impl Charts {
    pub fn add(&mut self, release: &Release, rendering: &Rendering) {
        self.releases.push(Arc::new(release.clone()));
        self.rendered.extend(rendering.chart.clone());
        self.api_groups.extend(rendering.api_groups.iter().cloned());
        let Some(values) = rendering.unrendered_values.as_ref().filter(|values| !values.entries().is_empty()) else {
            return;
        };
        let name = release.name.clone().unwrap_or_else(|| match &release.chart {
            ChartSource::Local(path) | ChartSource::Copy(path) => {
                path.file_name().unwrap_or_default().to_string_lossy().into()
            }
            ChartSource::Remote(RemoteChart::Repository { name, .. } | RemoteChart::Git { path: name, .. }) => {
                name.clone()
            }
        });
        let namespace = release.namespace.clone().map(|namespace| ("namespace", Node::string(namespace)));
        let root = Node::map([
            ("apiVersion", Node::string(VALUES_TYPE[0])),
            ("kind", Node::string(VALUES_TYPE[1])),
            ("metadata", Node::map([("name", Node::string(name))].into_iter().chain(namespace))),
            ("values", values.clone()),
        ]);
        self.unrendered_values.push(Arc::new(Object::generated(root, release.span)));
    }

    pub fn append(&mut self, other: Self) {
        self.releases.extend(other.releases);
        self.rendered.extend(other.rendered);
        self.api_groups.extend(other.api_groups);
        let offset = self.unrendered_values.len();
        self.image_entries.extend(other.image_entries.into_iter().map(|(at, entry)| (at + offset, entry)));
        self.unrendered_values.extend(other.unrendered_values);
    }

    /// Notes that a kustomization's `images` run over all the charts so far.
    pub fn note_entries(&mut self, entries: &[Node]) {
        let each = |position| entries.iter().map(move |entry| (position, entry.clone()));
        self.image_entries.extend((0..self.unrendered_values.len()).flat_map(each));
    }

    pub fn entries_over(&self, stand_in: usize) -> impl Iterator<Item = &Node> {
        self.image_entries.iter().filter(move |(position, _)| *position == stand_in).map(|(_, entry)| entry)
    }

    /// Whether a rendered chart has values or shared templates in this file.
    pub fn take_input_from(&self, file: FileId) -> bool {
        self.rendered.iter().any(|chart| chart.takes_input_from(file))
    }

    /// Tells whether an object comes from this file: from the template that it is, or a chart that takes values from it.
    pub fn printed_from(&self, file: FileId) -> impl Fn(&Object) -> bool + '_ {
        let readers: Vec<_> = self.rendered.iter().filter(|chart| chart.takes_input_from(file)).collect();
        move |object: &Object| {
            let span = object.span();
            readers.iter().any(|chart| chart.holds(span))
                || self.holding(span).and_then(|chart| chart.template_at(span)).is_some_and(|path| path == file.path())
        }
    }

    /// The chart in whose output this place is.
    pub fn holding(&self, span: Span) -> Option<&RenderedChart> {
        self.rendered.iter().map(Arc::as_ref).find(|chart| chart.holds(span))
    }
}
