//! An entry of `helmCharts`, as the release that kustomize has Helm render.

use smol_str::{SmolStr, format_smolstr};

use super::load::Folder;
use super::{Result, refusal};
use crate::source::{EntryKind, Span};
use crate::tools::helm::{self, ChartSource, Flags, OwnValues, Release, RemoteChart, Values};
use crate::yaml::{Dialect, FieldPath, Node, Record};

pub const CHART_KEYS: &str = "name version repo releaseName namespace additionalValuesFiles valuesFile valuesInline \
    valuesMerge includeCRDs skipHooks apiVersions kubeVersion nameTemplate skipTests debug devel";

pub struct ChartEntry<'a> {
    pub entry: Record<'a>,
    /// Its position in the list.
    pub position: usize,
    /// `helmGlobals`.
    pub globals: Option<Record<'a>>,
    /// That of its kustomization, or else of the nearest one above that has any.
    pub namespace: Option<SmolStr>,
}

impl ChartEntry<'_> {
    /// None if it takes the installed kustomize: a template makes the release's name.
    pub fn release(&self, folder: &Folder<'_>) -> Result<Option<Release>> {
        let entry = &self.entry;
        let given = |key| entry.text(key).map(|text| Some(text).filter(|text| !text.is_empty()));
        let chart_name = given("name")?.ok_or_else(|| refusal(entry.node.span, "this chart has no `name`"))?;
        let name = given("releaseName")?.or(given("nameTemplate")?);
        if name.as_ref().is_some_and(|name| name.contains("{{")) {
            return Ok(None);
        }
        let namespace = given("namespace")?.or(self.namespace.clone());
        let (values, own_values) = self.values(folder)?;
        Ok(Some(Release {
            label: format_smolstr!("{} {}/{chart_name}", self.position + 1, namespace.as_deref().unwrap_or("default")),
            name,
            namespace,
            version_span: entry.get("version").map_or(Span::NONE, |version| version.span),
            kube_version: given("kubeVersion")?,
            api_versions: entry.texts("apiVersions")?.into_iter().map(|(version, _)| version).collect(),
            values,
            own_values: Some(own_values),
            flags: Flags {
                skip_crds: !entry.flag("includeCRDs")?,
                skip_tests: entry.flag("skipTests")?,
                skip_hooks: entry.flag("skipHooks")?,
                skip_schema_validation: false,
            },
            ..Release::new(self.source(chart_name, folder)?, entry.span("name"))
        }))
    }

    /// kustomize downloads a chart only if it is not yet in `chartHome`.
    fn source(&self, name: SmolStr, folder: &Folder<'_>) -> Result<ChartSource> {
        let home = self.globals.map(|globals| globals.text("chartHome")).transpose()?.filter(|home| !home.is_empty());
        let (home, url, version) =
            (home.unwrap_or("charts".into()), self.entry.text("repo")?, self.entry.text("version")?);
        let path = match url.is_empty() || version.is_empty() {
            true => format!("{home}/{name}"),
            false => format!("{home}/{name}-{version}/{name}"),
        };
        match (folder.kind_of(&path) == Some(EntryKind::Folder), url.is_empty()) {
            (true, true) => Ok(ChartSource::Local(folder.resolve(&path))),
            (true, false) => Ok(ChartSource::Copy(folder.resolve(&path))),
            (false, false) => Ok(ChartSource::Remote(RemoteChart::Repository { url, name, version })),
            (false, true) => {
                Err(refusal(self.entry.span("name"), format!("there is no chart in `{path}`, and no `repo`")))
            }
        }
    }

    fn values(&self, folder: &Folder<'_>) -> Result<(Vec<Values>, OwnValues)> {
        let entry = &self.entry;
        let read = |path: &str, span: Span| helm::values_of_file(&*folder.parsed(path, span, Dialect::Kubectl)?);
        let (path, span) = (entry.text("valuesFile")?, entry.span("valuesFile"));
        let inline =
            entry.get("valuesInline").filter(|inline| inline.as_map().is_none_or(|map| !map.entries.is_empty()));
        let mut own = OwnValues { anchor: entry.node.span, path: FieldPath::of_keys(&["valuesInline"]) };
        let policy = entry.text("valuesMerge")?;
        let is_replaced = policy == "replace" && inline.is_some();
        let mut file = None;
        if !path.is_empty() && !is_replaced {
            if !crate::tools::is_web_address(&path) {
                own = OwnValues::file(&folder.resolve(&path));
            }
            file = Some(read(&path, span)?);
        }
        let mut values = match (policy.as_str(), file, inline) {
            ("" | "override" | "merge" | "replace", file, None) => Vec::from_iter(file.map(Values::Tree)),
            ("replace", _, Some(inline)) => vec![Values::Tree(inline.clone())],
            ("merge", file, Some(inline)) => {
                let defaults = Values::ChartFile { path: "values.yaml".into(), span, is_optional: true };
                vec![Values::Tree(inline.clone()), file.map_or(defaults, Values::Tree)]
            }
            ("" | "override", file, Some(inline)) => vec![Values::Tree(overridden(file, inline))],
            _ => return Err(refusal(entry.span("valuesMerge"), "`valuesMerge` must be override, merge or replace")),
        };
        for (path, span) in entry.texts("additionalValuesFiles")? {
            values.push(Values::Tree(read(&path, span)?));
            own = OwnValues::file(&folder.resolve(&path));
        }
        Ok((values, own))
    }
}

/// kustomize merges the two itself. A null takes the key out, so that the chart's default applies again.
fn overridden(file: Option<Node>, inline: &Node) -> Node {
    let mut values = file.unwrap_or_else(Node::empty_map);
    helm::merge_values(&mut values, inline);
    inline.walk(&mut |path, node| {
        if node.is_null() && path.steps().iter().all(|step| step.as_key().is_some()) {
            values.remove(path);
        }
    });
    values
}
