//! A source's `helm` options as a release, with its values in Argo CD's order.

use std::path::{Path, PathBuf};

use smol_str::SmolStr;

use super::directory::{files_in, glob};
use super::{Result, Tool, Variables, flag, given, items, refusal, text, unsupported};
use crate::source::{EntryKind, Span, normalize_path, relative_path};
use crate::tools::helm::{ChartSource, Flags, OwnValues, Parameter, ParameterKind, Release, Values};
use crate::tools::{Gap, GapCause, Programs, Remote, is_web_address};
use crate::yaml::{Documents, FieldPath, Node};

pub struct ReleaseInputs<'a> {
    pub variables: &'a Variables<'a>,
    /// The repository's root and the chart's folder, unless the chart comes from a chart repository.
    pub folders: Option<(&'a Path, &'a Path)>,
    /// The root of the source that has this `ref`; None if no source has it.
    pub referenced: &'a dyn Fn(&str) -> Option<Result<PathBuf>>,
    pub documents: &'a dyn Documents,
    pub programs: &'a dyn Programs,
}

enum File {
    InRepository { root: PathBuf, path: PathBuf },
    InChart(PathBuf),
}

pub fn release(chart: ChartSource, inputs: &ReleaseInputs<'_>) -> Result<Release> {
    let Variables { application, source, .. } = inputs.variables;
    let none = Node::empty_map();
    let options = source.options(Tool::Helm).unwrap_or(&none);
    let option = |key| given(options, key).and_then(Node::text).map(SmolStr::from);
    let mut release = Release {
        name: option("releaseName").or_else(|| Some(application.name.clone())),
        namespace: option("namespace").or_else(|| application.destination.namespace().map(SmolStr::from)),
        version_span: source.span("targetRevision"),
        kube_version: option("kubeVersion"),
        api_versions: items(options, "apiVersions").iter().filter_map(Node::text).map(SmolStr::from).collect(),
        flags: Flags {
            skip_crds: flag(options, "skipCrds"),
            // Without `skipTests` Argo CD renders them, but it never applies them.
            skip_tests: true,
            skip_hooks: false,
            skip_schema_validation: flag(options, "skipSchemaValidation"),
        },
        ..Release::new(chart, source.span(if source.chart().is_some() { "chart" } else { "path" }))
    };
    for file in items(options, "valueFiles") {
        release.values.extend(inputs.value_files(file, flag(options, "ignoreMissingValueFiles"))?);
    }
    let last_file = release.values.iter().rev().find_map(|values| match values {
        Values::File { path, .. } if inputs.documents.kind(path).is_some() => Some(path),
        _ => None,
    });
    let last_file = last_file.filter(|path| inputs.programs.copy_holding(path).is_none()).map(|it| OwnValues::file(it));
    let mut inline_key = "valuesObject";
    if let Some(tree) = options.get("valuesObject").filter(|tree| !tree.is_null()) {
        release.values.push(Values::Tree(tree.clone()));
    } else if let Some(text) = given(options, "values") {
        release.values.push(Values::of_text(text, inputs.documents)?);
        inline_key = "values";
    }
    let inline = OwnValues { anchor: source.0.span, path: FieldPath::of_keys(&["helm", inline_key]) };
    release.own_values = Some(last_file.unwrap_or(inline));
    for kind in [ParameterKind::Typed, ParameterKind::Text] {
        for parameter in items(options, "parameters") {
            if flag(parameter, "forceString") == (kind == ParameterKind::Text) {
                let value = parameter.get("value").cloned().unwrap_or_else(|| Node::null().with_span(parameter.span));
                let value = inputs.variables.expand_node(&value);
                release.parameters.push(Parameter { key: text(parameter, "name").into(), value, kind });
            }
        }
    }
    for parameter in items(options, "fileParameters") {
        let value = inputs.contents(parameter.get("path").unwrap_or(parameter))?;
        release.parameters.push(Parameter { key: text(parameter, "name").into(), value, kind: ParameterKind::Literal });
    }
    Ok(release)
}

impl ReleaseInputs<'_> {
    fn locate(&self, written: &Node) -> Result<File> {
        let text = written.text().unwrap_or_default();
        if is_web_address(text) {
            let remote = Remote::File(self.variables.expand(text));
            let reason = format!("the values at {remote} are not fetched, so the chart was not rendered");
            return match self.programs.fetched(&remote) {
                Some(path) => Ok(File::InRepository { root: path.clone(), path }),
                None => {
                    Err(Gap::new(GapCause::NotFetched(remote), written.span, reason, "run `kubeloupe fetch`").into())
                }
            };
        }
        if text.contains("://") {
            let reason = "these values come through a Helm plugin, so the chart was not rendered";
            return Err(unsupported(written.span, reason, "keep the file in the repository"));
        }
        let reference = text.strip_prefix('$').and_then(|rest| rest.split_once('/'));
        let (root, start, path) = match reference.and_then(|(name, rest)| Some(((self.referenced)(name)?, rest))) {
            Some((root, rest)) => (root?, None, self.variables.expand(rest)),
            None => {
                if let Some((name, _)) = reference.filter(|(name, _)| !name.contains("ARGOCD_")) {
                    return Err(refusal(written.span, format!("no source of this Application has `ref: {name}`")));
                }
                let path = self.variables.expand(text);
                let Some((root, chart)) = self.folders else {
                    return Ok(File::InChart(path.trim_start_matches('/').into()));
                };
                (root.to_owned(), (!path.starts_with('/')).then_some(chart), path)
            }
        };
        let path = normalize_path(&start.unwrap_or(&root).join(path.trim_start_matches('/')));
        if !path.starts_with(&root) {
            return Err(refusal(written.span, format!("Argo CD refuses `{text}`, which is outside the repository")));
        }
        Ok(File::InRepository { root, path })
    }

    fn value_files(&self, written: &Node, is_optional: bool) -> Result<Vec<Values>> {
        let span = written.span;
        let (root, path) = match self.locate(written)? {
            File::InChart(path) => return Ok(vec![Values::ChartFile { path, span, is_optional }]),
            File::InRepository { root, path } => (root, path),
        };
        let is_pattern = |path: &Path| relative_path(path, &root).contains(['*', '?', '[']);
        let files = match path.ancestors().find(|ancestor| !is_pattern(ancestor)).filter(|&fixed| fixed != path) {
            None => Vec::from_iter((self.documents.kind(&path) == Some(EntryKind::File)).then(|| path.clone())),
            Some(fixed) => {
                let pattern = relative_path(&path, fixed);
                let matcher = glob(&Node::string(&pattern).with_span(span), true)?;
                let mut files = files_in(fixed, pattern.contains('/'), self.documents);
                files.retain(|file| matcher.is_match(relative_path(file, fixed)));
                files
            }
        };
        if files.is_empty() && !is_optional {
            return Err(refusal(span, format!("there is no values file `{}`", relative_path(&path, &root))));
        }
        Ok(files.into_iter().map(|path| Values::File { path, span, is_optional }).collect())
    }

    fn contents(&self, written: &Node) -> Result<Node> {
        let File::InRepository { root, path } = self.locate(written)? else {
            let reason = "this file parameter is inside a remote chart, so the chart was not rendered";
            return Err(unsupported(
                written.span,
                reason,
                "keep the file in the repository, and name it through a `ref`",
            ));
        };
        match self.documents.text(&path) {
            Ok(file) => Ok(Node::string(&*file.text).with_span(Span::new(file.id, 0..file.text.len()))),
            Err(error) => Err(refusal(written.span, format!("cannot read `{}`: {error}", relative_path(&path, &root)))),
        }
    }
}
