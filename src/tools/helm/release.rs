//! Everything that decides what a chart renders.

use std::fmt;
use std::path::{Path, PathBuf};

use smol_str::SmolStr;

use super::Parameter;
use crate::manifest::Gvk;
use crate::source::{FileId, Finding, Span};
use crate::tools::kustomize::parse_inline;
use crate::yaml::{Dialect, Documents, FieldPath, Node};

#[derive(Clone, Debug, PartialEq)]
pub struct Release {
    pub chart: ChartSource,
    /// Where the release is declared.
    pub span: Span,
    /// Where the version of a remote chart is written, if anywhere.
    pub version_span: Span,
    /// Tells its output from that of other releases that are declared in the same folder.
    pub label: SmolStr,
    pub name: Option<SmolStr>,
    pub namespace: Option<SmolStr>,
    pub kube_version: Option<SmolStr>,
    pub api_versions: Vec<SmolStr>,
    /// What the cluster serves, if Helm is to be told. The chart's own `crds/` are then added, as in an install.
    pub cluster_kinds: Option<Vec<Gvk>>,
    /// If there are any, they replace the chart's `values.yaml`.
    pub default_values: Vec<Values>,
    /// The later one wins.
    pub values: Vec<Values>,
    /// Applied after all values.
    pub parameters: Vec<Parameter>,
    pub own_values: Option<OwnValues>,
    pub flags: Flags,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ChartSource {
    /// The user's own folder or archive.
    Local(PathBuf),
    /// Someone else's chart, kept on disk. It is never written to.
    Copy(PathBuf),
    Remote(RemoteChart),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum RemoteChart {
    /// In a Helm repository or, with `oci://`, a registry. With no name, the address is the chart's own.
    /// The version may be a range or a digest; empty is any.
    Repository { url: SmolStr, name: SmolStr, version: SmolStr },
    /// An empty revision is the default branch.
    Git { url: SmolStr, revision: SmolStr, path: SmolStr },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    Tree(Node),
    /// Taken from a Secret, so no message may quote them.
    Secret(Node),
    /// A parameter that later values can override.
    Parameter {
        parameter: Parameter,
        is_secret: bool,
    },
    /// `span` is where the file is named.
    File {
        path: PathBuf,
        span: Span,
        is_optional: bool,
    },
    /// A file of the chart, by its path from the chart's folder.
    ChartFile {
        path: PathBuf,
        span: Span,
        is_optional: bool,
    },
}

/// Where a key is added to override a default of the chart.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OwnValues {
    /// A mapping in a file, or [`Span::start_of`] a file for its top level.
    pub anchor: Span,
    /// From there to the values, which may be absent, a mapping, or YAML in a string.
    pub path: FieldPath,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flags {
    pub skip_crds: bool,
    pub skip_tests: bool,
    pub skip_hooks: bool,
    pub skip_schema_validation: bool,
}

impl Release {
    pub fn new(chart: ChartSource, span: Span) -> Self {
        Self {
            chart,
            span,
            version_span: Span::NONE,
            label: SmolStr::default(),
            name: None,
            namespace: None,
            kube_version: None,
            api_versions: Vec::new(),
            cluster_kinds: None,
            default_values: Vec::new(),
            values: Vec::new(),
            parameters: Vec::new(),
            own_values: None,
            flags: Flags::default(),
        }
    }

    /// The read-only file of Helm's output. It is beside the declaration, which for a bare chart is its `Chart.yaml`.
    pub fn output_file(&self) -> FileId {
        let label = self.label.replace(['/', '\\'], " ");
        let name = format!("<helm output{}{label}>", if label.is_empty() { "" } else { " " });
        FileId::of(&self.span.file.path().with_file_name(name))
    }
}

impl Values {
    /// The YAML that a string holds, with places that point into the string's file.
    pub fn of_text(text: &Node, documents: &dyn Documents) -> Result<Self, Box<Finding>> {
        let roots = parse_inline(text.text().unwrap_or_default(), text.span, Dialect::Kubectl, documents)?;
        super::values::merge_documents(&roots).map(Self::Tree)
    }
}

impl OwnValues {
    pub fn file(path: &Path) -> Self {
        Self { anchor: Span::start_of(FileId::of(path)), path: FieldPath::ROOT }
    }
}

/// Without any login that the address carries.
impl fmt::Display for RemoteChart {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Repository { url, name, version } | Self::Git { url, path: name, revision: version }) = self;
        let (url, name) = match url.rsplit_once('/') {
            Some(parts) if name.is_empty() && matches!(self, Self::Repository { .. }) => parts,
            _ => (url.as_str(), name.as_str()),
        };
        write!(f, "`{name}`")?;
        if !version.is_empty() {
            write!(f, " {version}")?;
        }
        let Some((scheme, rest)) = url.split_once("://") else {
            return if url.is_empty() { Ok(()) } else { write!(f, " from {url}") };
        };
        let host_end = rest.find('/').unwrap_or(rest.len());
        let host_start = rest[..host_end].rfind('@').map_or(0, |at| at + 1);
        write!(f, " from {scheme}://{}", &rest[host_start..])
    }
}
