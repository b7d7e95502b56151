//! The clusters that Argo CD manages, and the `clusters` generator.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use smol_str::SmolStr;

use super::generators::{Generators, selector};
use super::parameters::{Parameters, flatten};
use crate::manifest::Object;
use crate::source::Span;
use crate::tools::argocd::template::normalize;
use crate::tools::argocd::{CLUSTERS_HELP, LOCAL_NAME, LOCAL_SERVER, Result, flag};
use crate::tools::{Gap, GapCause};
use crate::yaml::Node;

const SECRET_TYPE: &str = "argocd.argoproj.io/secret-type";

#[derive(Clone, Debug, PartialEq)]
pub struct Cluster {
    pub name: SmolStr,
    pub server: SmolStr,
    project: SmolStr,
    labels: Node,
    annotations: Node,
    span: Span,
}

impl Cluster {
    /// One whose Secret is elsewhere.
    pub fn new(name: &str, server: &str, mut labels: Node, annotations: Node) -> Self {
        if let Some(labels) = labels.as_map_mut() {
            labels.insert(SECRET_TYPE, Node::string("cluster"));
        }
        Self { name: name.into(), server: server.into(), project: "".into(), labels, annotations, span: Span::NONE }
    }

    /// Reads only the name, the address and the project, never the credentials. None for an encrypted Secret.
    pub fn of_secret(secret: &Object) -> Option<Self> {
        let labels = secret.labels().filter(|labels| labels.text_of(SECRET_TYPE) == Some("cluster"))?;
        let root = secret.root();
        let value = |key| {
            let decoded = || String::from_utf8(STANDARD.decode(root.dig(&["data", key])?.text()?).ok()?).ok();
            let text = root.dig(&["stringData", key]).and_then(Node::text).map(str::to_owned).or_else(decoded)?;
            Some(SmolStr::from(text)).filter(|text| !text.starts_with("ENC["))
        };
        Some(Self {
            name: value("name")?,
            server: value("server")?.trim_end_matches('/').into(),
            project: value("project").unwrap_or_default(),
            labels: labels.clone(),
            annotations: root.dig(&["metadata", "annotations"]).cloned().unwrap_or_else(Node::empty_map),
            span: root.dig(&["metadata", "name"]).map_or(Span::NONE, |name| name.span),
        })
    }

    /// The labels of a cluster Secret that is encrypted, or that a SealedSecret or an ExternalSecret makes.
    pub fn labels_if_unreadable(object: &Object) -> Option<&Node> {
        let labels = match object.kind() {
            "SealedSecret" => object.root().dig(&["spec", "template", "metadata", "labels"]),
            "ExternalSecret" => object.root().dig(&["spec", "target", "template", "metadata", "labels"]),
            _ => object.labels(),
        };
        labels.filter(|labels| labels.text_of(SECRET_TYPE) == Some("cluster") && Self::of_secret(object).is_none())
    }

    fn local() -> Self {
        Self { labels: Node::empty_map(), ..Self::new(LOCAL_NAME, LOCAL_SERVER, Node::null(), Node::empty_map()) }
    }

    fn parameters(&self) -> Node {
        let mut annotations = self.annotations.clone();
        if let Some(annotations) = annotations.as_map_mut() {
            // It repeats the credentials.
            annotations.remove("kubectl.kubernetes.io/last-applied-configuration");
        }
        Node::map([
            ("name", Node::string(self.name.clone())),
            ("nameNormalized", Node::string(normalize(&self.name))),
            ("server", Node::string(self.server.clone())),
            ("project", Node::string(self.project.clone())),
            ("metadata", Node::map([("labels", self.labels.clone()), ("annotations", annotations)])),
        ])
    }
}

impl Generators<'_> {
    pub fn clusters(&mut self, settings: &Node, span: Span, outer: Option<&Node>) -> Result<Vec<Parameters>> {
        let (known, selector, local) = (self.inputs.clusters(), selector(settings)?, Cluster::local());
        if known.is_empty() && self.gaps.is_empty() {
            let reason = "this generator lists the clusters that are registered with Argo CD, and no file names any";
            self.gaps.push(Gap::new(GapCause::NeedsServer, span, reason, CLUSTERS_HELP).into());
        }
        if self.gaps.is_empty() && self.inputs.unreadable_clusters().iter().any(|it| selector.matches(Some(it))) {
            let reason = "this generator also selects a cluster whose name and address cannot be read from its Secret";
            self.gaps.push(Gap::new(GapCause::UnknownValue, span, reason, CLUSTERS_HELP).into());
        }
        let adds_local = selector.is_empty() && !known.iter().any(|cluster| cluster.server == LOCAL_SERVER);
        let chosen = known.iter().filter(|cluster| selector.matches(Some(&cluster.labels)));
        let mut sets = Vec::new();
        for cluster in chosen.chain(adds_local.then_some(&local)) {
            let values = if self.is_flat() { flatten(&cluster.parameters()) } else { cluster.parameters() };
            sets.push(self.with_values(Parameters { values, origin: cluster.span.or(span) }, settings, outer)?);
        }
        if flag(settings, "flatList") {
            let clusters = Node::list(sets.into_iter().map(|set| set.values));
            return Ok(vec![Parameters { values: Node::map([("clusters", clusters)]), origin: span }]);
        }
        Ok(sets)
    }
}
