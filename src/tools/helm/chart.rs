//! A chart with its dependencies, wherever each is kept.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use smol_str::SmolStr;

use super::package::{ChartFile, Package, Reader, is_archive};
use super::{ChartSource, RemoteChart, values};
use crate::source::{Code, FileId, Finding, ReadError, SourceText, Span, limits, normalize_path};
use crate::tools::Programs;
use crate::yaml::{Dialect, Documents, FieldPath, Node, ParsedFile, parse, to_yaml};

type Result<T> = std::result::Result<T, Box<Finding>>;

#[derive(Clone, Debug)]
pub(super) struct Chart {
    /// The folder or the archive.
    pub location: PathBuf,
    pub is_archived: bool,
    /// Whether the user maintains it, so that its files may be changed.
    pub is_own: bool,
    /// Where Helm finds it, from the top chart's folder: empty, or ending in a slash.
    pub folder: String,
    /// The keys under which the top chart holds its values: one path for each alias.
    pub sections: Vec<FieldPath>,
    /// `Chart.yaml`.
    pub metadata: Node,
    pub values: Node,
    /// Without those of its dependencies.
    pub files: Vec<ChartFile>,
}

/// A dependency that is neither in `charts/` nor fetched.
#[derive(Clone, Debug)]
pub(super) struct MissingDependency {
    pub chart: RemoteChart,
    /// Its entry under `dependencies`.
    pub entry: Node,
    /// Where the values of the chart that lists it are.
    pub parent_section: FieldPath,
}

/// The top chart comes first, and each chart before its dependencies.
#[derive(Default)]
pub(super) struct Charts {
    pub all: Vec<Chart>,
    pub missing: Vec<MissingDependency>,
    /// What `helm dependency build` downloads for the user's own charts, each with the place of its version.
    pub downloads: Vec<(RemoteChart, Span)>,
}

impl Chart {
    pub fn file(&self, path: &str) -> Option<&ChartFile> {
        self.files.iter().find(|file| file.path == path)
    }

    pub fn templates(&self) -> impl Iterator<Item = &ChartFile> {
        self.files.iter().filter(|file| file.path.starts_with("templates/"))
    }

    pub fn is_library(&self) -> bool {
        self.metadata.text_of("type") == Some("library")
    }

    pub fn put_file(&mut self, path: &str, text: &str) {
        self.files.retain(|file| file.path != path);
        self.files.push(ChartFile { path: path.to_owned(), bytes: text.as_bytes().into() });
    }

    pub fn set_values(&mut self, values: Node) {
        self.put_file("values.yaml", &to_yaml(&values));
        self.values = values;
    }

    pub fn set_metadata(&mut self, metadata: Node) {
        self.put_file("Chart.yaml", &to_yaml(&metadata));
        self.metadata = metadata;
    }

    /// The text of one of its files. One from an archive is made known, so that places can point into it.
    pub fn text(&self, path: &str, programs: &dyn Programs) -> Option<Arc<SourceText>> {
        let id = FileId::of(&self.location.join(path));
        let text = Arc::new(SourceText::decode(id, self.file(path)?.bytes.to_vec()).ok()?);
        if self.is_archived {
            programs.provide(text.clone());
        }
        Some(text)
    }

    pub fn parsed(
        &self,
        path: &str,
        documents: &dyn Documents,
        programs: &dyn Programs,
    ) -> std::result::Result<Arc<ParsedFile>, ReadError> {
        if !self.is_archived {
            return documents.parsed(&normalize_path(&self.location.join(path)), Dialect::Kubectl);
        }
        Ok(Arc::new(parse(self.text(path, programs).ok_or(ReadError::NotFound)?, Dialect::Kubectl)))
    }
}

impl MissingDependency {
    pub fn section(&self) -> FieldPath {
        self.parent_section.child(key_of(&self.entry))
    }

    /// The first path of `condition` that holds a boolean decides, and then the tags.
    pub fn is_enabled(&self, values: &Node) -> bool {
        let own = values.at(&self.parent_section);
        let flag = |path: &str| own?.dig(&path.trim().split('.').collect::<Vec<_>>())?.as_bool();
        let by_condition = self.entry.text_of("condition").and_then(|paths| paths.split(',').find_map(flag));
        let tags = self.entry.get("tags").map_or(&[][..], Node::items);
        let by_tags = tags.iter().filter_map(|tag| values.dig(&["tags", tag.text()?])?.as_bool()).reduce(|a, b| a || b);
        by_condition.or(by_tags).unwrap_or(true)
    }
}

fn key_of(dependency: &Node) -> &str {
    let alias = dependency.text_of("alias").filter(|alias| !alias.is_empty());
    alias.or(dependency.text_of("name")).unwrap_or_default()
}

impl Charts {
    pub fn load(location: &Path, is_own: bool, documents: &dyn Documents, programs: &dyn Programs) -> Result<Self> {
        let reader = Reader::new(documents, programs.may_run());
        Loader { reader, programs, needs_values: true, charts: Self::default() }.load(location, is_own)
    }

    /// Without templates, and with no values where a `values.yaml` is broken. None if the chart is not at hand.
    pub fn outline(source: &ChartSource, documents: &dyn Documents, programs: &dyn Programs) -> Option<Self> {
        let location = match source {
            ChartSource::Local(path) | ChartSource::Copy(path) => path.clone(),
            ChartSource::Remote(remote) => remote.locate(programs)?,
        };
        let reader = Reader::new(documents, false);
        let loader = Loader { reader, programs, needs_values: false, charts: Self::default() };
        loader.load(&location, matches!(source, ChartSource::Local(_))).ok()
    }
}

struct Loader<'a> {
    reader: Reader<'a>,
    programs: &'a dyn Programs,
    /// Whether a broken `values.yaml` is an error.
    needs_values: bool,
    charts: Charts,
}

impl Loader<'_> {
    fn load(mut self, location: &Path, is_own: bool) -> Result<Charts> {
        let package = self.reader.read(location)?;
        let mut top = self.open(package)?;
        top.is_own = is_own && !top.is_archived;
        top.sections.push(FieldPath::ROOT);
        self.add(top, 0)?;
        Ok(self.charts)
    }

    fn open(&self, Package { location, is_archived, files }: Package) -> Result<Chart> {
        let mut chart = Chart {
            location,
            is_archived,
            is_own: false,
            folder: String::new(),
            sections: Vec::new(),
            metadata: Node::null(),
            values: Node::null(),
            files,
        };
        chart.metadata = self.mapping(&chart, "Chart.yaml")?;
        chart.values = match self.mapping(&chart, "values.yaml") {
            Err(_) if !self.needs_values => Node::empty_map(),
            values => values?,
        };
        Ok(chart)
    }

    /// Empty if the chart has no such file.
    fn mapping(&self, chart: &Chart, path: &str) -> Result<Node> {
        if chart.file(path).is_none() {
            return Ok(Node::empty_map());
        }
        match chart.parsed(path, self.reader.documents, self.programs) {
            Ok(file) => values::of_file(&file),
            Err(error) => {
                let span = Span::start_of(FileId::of(&chart.location.join(path)));
                Err(Box::new(Finding::new(error.code(), span, format!("cannot read this file: {error}"))))
            }
        }
    }

    fn add(&mut self, mut chart: Chart, depth: usize) -> Result<()> {
        if depth > limits::CHART_DEPTH || chart.sections.len() > limits::CHART_FILES {
            let message = format!("charts depend on each other in a cycle, or more than {} deep", limits::CHART_DEPTH);
            return Err(Box::new(Finding::new(Code::LimitExceeded, chart.metadata.locate(&FieldPath::ROOT), message)));
        }
        let has_requirements = chart.file("requirements.yaml").is_some();
        let mut list =
            if has_requirements { self.mapping(&chart, "requirements.yaml")? } else { chart.metadata.clone() };
        let entries = list.get("dependencies").map_or(&[][..], Node::items).to_vec();
        let mut subcharts = self.take_subcharts(&mut chart)?;
        let name_of = |subchart: &Chart| subchart.metadata.text_of("name").map(SmolStr::from);
        let mut found = Vec::new();
        for entry in &entries {
            if chart.is_own && is_remote(entry.text_of("repository").unwrap_or_default()) {
                let download = (self.remote(&chart, entry), entry.locate(&FieldPath::of_keys(&["version"])));
                self.charts.downloads.push(download);
            }
            let name = entry.text_of("name").map(SmolStr::from);
            if name.is_some() && !subcharts.iter().any(|subchart| name_of(subchart) == name) {
                let Some(subchart) = self.find_elsewhere(&chart, entry)? else { continue };
                subcharts.push(subchart);
            }
            found.push(entry.clone());
        }
        // Helm refuses a chart that lists what it does not have, even if that is turned off.
        if found.len() < entries.len() {
            list.as_map_mut().map(|list| list.insert("dependencies", Node::list(found)));
            if has_requirements {
                chart.put_file("requirements.yaml", &to_yaml(&list))
            } else {
                chart.set_metadata(list)
            }
        }
        for (position, subchart) in subcharts.iter_mut().enumerate() {
            let name = name_of(subchart).unwrap_or_default();
            let listed: Vec<_> = entries.iter().filter(|entry| entry.text_of("name") == Some(&name)).collect();
            let keys =
                if listed.is_empty() { vec![&*name] } else { listed.iter().map(|entry| key_of(entry)).collect() };
            let is_downloaded = listed.iter().any(|entry| is_remote(entry.text_of("repository").unwrap_or_default()));
            subchart.is_own = chart.is_own && !subchart.is_archived && !is_downloaded;
            subchart.folder = format!("{}charts/{position}/", chart.folder);
            subchart.sections =
                chart.sections.iter().flat_map(|section| keys.iter().map(|&key| section.child(key))).collect();
        }
        self.charts.all.push(chart);
        subcharts.into_iter().try_for_each(|subchart| self.add(subchart, depth + 1))
    }

    /// Moves what is under `charts/` out of the chart's files.
    fn take_subcharts(&mut self, chart: &mut Chart) -> Result<Vec<Chart>> {
        let mut folders = BTreeMap::<String, Vec<ChartFile>>::new();
        let mut packages = Vec::new();
        for file in chart.files.extract_if(.., |file| file.path.starts_with("charts/")).collect::<Vec<_>>() {
            let path = &file.path["charts/".len()..];
            match path.split_once('/') {
                _ if path.starts_with(['_', '.']) => {}
                Some((folder, path)) => {
                    let file = ChartFile { path: path.to_owned(), bytes: file.bytes.clone() };
                    folders.entry(folder.to_owned()).or_default().push(file);
                }
                None if is_archive(path) => {
                    packages.push(self.reader.unpack(&chart.location.join(&file.path), &file.bytes)?);
                }
                None => {}
            }
        }
        for (folder, files) in folders {
            let location = chart.location.join("charts").join(folder);
            packages.push(Package { location, is_archived: chart.is_archived, files });
        }
        packages.into_iter().map(|package| self.open(package)).collect()
    }

    /// What `helm dependency build` would put into `charts/`. If it is not at hand, it is noted as missing.
    fn find_elsewhere(&mut self, chart: &Chart, entry: &Node) -> Result<Option<Chart>> {
        let url = entry.text_of("repository").unwrap_or_default();
        let folder = url.strip_prefix("file://").map(|path| normalize_path(&chart.location.join(path)));
        let remote = self.remote(chart, entry);
        let location = match folder {
            Some(folder) => {
                Some(folder).filter(|folder| self.reader.documents.kind(&folder.join("Chart.yaml")).is_some())
            }
            None => remote.locate(self.programs),
        };
        let Some(location) = location else {
            for parent_section in chart.sections.iter().cloned() {
                self.charts.missing.push(MissingDependency {
                    chart: remote.clone(),
                    entry: entry.clone(),
                    parent_section,
                });
            }
            return Ok(None);
        };
        let package = self.reader.read(&location)?;
        self.open(package).map(Some)
    }

    fn remote(&self, chart: &Chart, entry: &Node) -> RemoteChart {
        let text = |key| SmolStr::from(entry.text_of(key).unwrap_or_default());
        let version = self.locked_version(chart, entry).unwrap_or(text("version"));
        RemoteChart::Repository { url: text("repository"), name: text("name"), version }
    }

    /// A lock file settles a range. An exact version that differs from it is the newer of the two.
    fn locked_version(&self, chart: &Chart, entry: &Node) -> Option<SmolStr> {
        if entry
            .text_of("version")
            .is_some_and(|version| semver::Version::parse(version.trim_start_matches('v')).is_ok())
        {
            return None;
        }
        let name = ["Chart.lock", "requirements.lock"].into_iter().find(|name| chart.file(name).is_some())?;
        let lock = self.mapping(chart, name).ok()?;
        let is_same =
            |locked: &&Node| ["name", "repository"].iter().all(|key| locked.text_of(key) == entry.text_of(key));
        lock.get("dependencies")?.items().iter().find(is_same)?.text_of("version").map(Into::into)
    }
}

fn is_remote(repository: &str) -> bool {
    !repository.is_empty() && !repository.starts_with("file://")
}
