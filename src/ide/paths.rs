//! The paths that a file names: a kustomization's resources, a Skaffold config's manifests, a release's values.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::model::survey::has_extension;
use crate::model::{CONFIG_FILE, Snapshot};
use crate::source::{EntryKind, FileId, FileUpdate, SourceText, TextEdit, apply_edits, normalize_path, relative_path};
use crate::tools::kustomize;
use crate::yaml::{Dialect, FieldPath, Node, ParsedFile};

// Each field is written as its keys, without list positions.
const KUSTOMIZATION: &[&str] = &[
    "resources",
    "bases",
    "components",
    "crds",
    "configurations",
    "generators",
    "transformers",
    "validators",
    "patches",
    "patches.path",
    "patchesStrategicMerge",
    "patchesJson6902.path",
    "replacements.path",
    "openapi.path",
    "configMapGenerator.files",
    "configMapGenerator.envs",
    "configMapGenerator.env",
    "secretGenerator.files",
    "secretGenerator.envs",
    "secretGenerator.env",
    "helmCharts.valuesFile",
    "helmCharts.additionalValuesFiles",
    "helmGlobals.chartHome",
];
const KUSTOMIZE_PLUGIN: &[&str] = &["path", "paths", "files", "envs", "replacements.path", "valuesFile"];
/// The ends of fields, since a profile repeats them and older versions have them under `deploy`.
const SKAFFOLD: &[&str] = &[
    "requires.path",
    "rawYaml",
    "kubectl.manifests",
    "kustomize.paths",
    "kustomize.path",
    "releases.chartPath",
    "releases.valuesFiles",
];
const CONFIGURATION: &[&str] = &["crds", "paths", "releases.chart", "releases.values"];

struct NamedPath {
    /// The whole scalar.
    word: Range<usize>,
    /// The end of the scalar's value that is a path: `a.env` of `key=a.env`.
    written: String,
    /// The folder that `written` starts from.
    base: PathBuf,
    /// Whether `base` is the folder of the file that names the path, and so moves with that file.
    is_from_file: bool,
}

impl NamedPath {
    fn resolved(&self) -> PathBuf {
        normalize_path(&self.base.join(&self.written))
    }
}

/// The word at `offset` and the file to open for it, if it is a path that exists.
pub fn file_named_at(snapshot: &Snapshot, file: FileId, offset: usize) -> Option<(Range<usize>, FileId)> {
    let parsed = snapshot.files.parsed(file.path(), Dialect::Kustomize).ok()?;
    let root = &parsed.documents.iter().find(|document| document.root.span.touches(offset))?.root;
    let field = root.path_at(offset);
    let value = root.at(&field).filter(|value| value.span.touches(offset))?;
    let named = named_path(snapshot, file.path(), root, &field, value)?;
    Some((named.word.clone(), FileId::of(&entry_point(snapshot, named.resolved())?)))
}

/// A file itself; of a folder, the file that says what it holds, or else its first manifest.
fn entry_point(snapshot: &Snapshot, path: PathBuf) -> Option<PathBuf> {
    let files = &*snapshot.files;
    if files.kind(&path)? == EntryKind::File {
        return Some(path);
    }
    let manifests = || files.entries(&path).into_iter().filter(|entry| has_extension(entry, &["yaml", "yml", "json"]));
    kustomize::file_in(&path, files)
        .or_else(|| manifests().find(|entry| entry.ends_with("Chart.yaml") || entry.ends_with("skaffold.yaml")))
        .or_else(|| manifests().next())
}

fn named_path(snapshot: &Snapshot, file: &Path, root: &Node, field: &FieldPath, value: &Node) -> Option<NamedPath> {
    let text = value.as_str().filter(|text| !text.is_empty() && !text.contains('\n'))?;
    let keys = field.steps().iter().filter_map(|step| step.as_key()).collect::<Vec<_>>().join(".");
    let ends_with = |end: &&str| keys.strip_suffix(*end).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'));
    let named = |written: &str, base: &Path| {
        let is_local = !written.contains("://") && !Path::new(written).has_root();
        is_local.then(|| NamedPath {
            word: value.span.range(),
            written: written.into(),
            base: base.into(),
            is_from_file: false,
        })
    };
    let folder = file.parent()?;
    let from_file = |written: &str| named(written, folder).map(|named| NamedPath { is_from_file: true, ..named });
    // The same path in another repository's source is no target's here.
    let is_deployed = |named: &NamedPath| {
        let path = named.resolved();
        snapshot.targets().any(|target| target.spec.is_some() && target.path == path)
    };
    let top = snapshot.repository().map_or(&snapshot.root, |repository| &repository.root);
    let in_kustomize = |fields: &[&str]| {
        let written = text.split_once('=').filter(|_| ends_with(&"files")).map_or(text, |(_key, path)| path);
        from_file(written).filter(|_| fields.contains(&keys.as_str()))
    };
    match root.text_of("apiVersion").unwrap_or_default().split('/').next()? {
        "builtin" => in_kustomize(KUSTOMIZE_PLUGIN),
        "" | "kustomize.config.k8s.io" if kustomize::is_kustomization_file(file) => in_kustomize(KUSTOMIZATION),
        "skaffold" if SKAFFOLD.iter().any(ends_with) => from_file(text),
        "kustomize.toolkit.fluxcd.io" if keys == "spec.path" => named(text, top).filter(is_deployed),
        "argoproj.io" if ["source.path", "sources.path"].iter().any(ends_with) => named(text, top).filter(is_deployed),
        "argoproj.io" if ends_with(&"helm.valueFiles") => match text.strip_prefix('$') {
            Some(in_other_source) => named(in_other_source.split_once('/')?.1, top),
            None => named(text, &top.join(root.at(&field.parent()?.parent()?.parent()?)?.text_of("path")?)),
        },
        "helm.toolkit.fluxcd.io" if ["spec.chart.spec.chart", "spec.chart.spec.valuesFiles"].contains(&&*keys) => {
            let source = root.dig(&["spec", "chart", "spec", "sourceRef"])?;
            named(text, top).filter(|_| source.text_of("kind") == Some("GitRepository"))
        }
        "kustomize.toolkit.fluxcd.io" if keys == "spec.components" => {
            named(text, &top.join(root.get("spec")?.text_of("path").unwrap_or_default().trim_start_matches('/')))
        }
        _ if file.ends_with("Chart.yaml") && keys == "dependencies.repository" => {
            from_file(text.strip_prefix("file://")?)
        }
        _ if file.ends_with(CONFIG_FILE) && CONFIGURATION.iter().any(ends_with) => from_file(text),
        _ => None,
    }
}

fn named_paths(snapshot: &Snapshot, parsed: &ParsedFile) -> Vec<NamedPath> {
    let mut found = Vec::new();
    for root in parsed.documents.iter().map(|document| &document.root) {
        root.walk(&mut |field, value| found.extend(named_path(snapshot, parsed.source.id.path(), root, field, value)));
    }
    // An alias has the span of its anchor.
    found.sort_by_key(|named| named.word.start);
    found.dedup_by_key(|named| named.word.start);
    found
}

/// The edits that keep every named path right once a file or folder has moved. `snapshot` is from before the move,
/// and the updates name files as they are after it.
pub fn updates_after_move(snapshot: &Snapshot, from: &Path, to: &Path) -> Vec<FileUpdate> {
    let moved = |path: &Path| path.strip_prefix(from).map_or(path.to_owned(), |rest| normalize_path(&to.join(rest)));
    let mut updates = Vec::new();
    for file in snapshot.files.texts_read() {
        let path = file.path();
        let is_yaml = has_extension(path, &["yaml", "yml"]) || kustomize::is_kustomization_file(path);
        if !is_yaml || !(path.starts_with(&snapshot.root) || path == snapshot.config_path) {
            continue;
        }
        let Ok(parsed) = snapshot.files.parsed(path, Dialect::Kustomize) else { continue };
        let text = &parsed.source.text;
        let edit = |named: NamedPath| {
            let base = if named.is_from_file { moved(path).parent()?.into() } else { moved(&named.base) };
            let wanted = moved(&named.resolved());
            if normalize_path(&base.join(&named.written)) == wanted || snapshot.files.kind(&named.resolved()).is_none()
            {
                return None;
            }
            let start = named.word.start + text.get(named.word.clone())?.rfind(&named.written)?;
            let new = relative_path(&wanted, &base);
            let dot = if named.written.starts_with("./") && !new.starts_with('.') { "./" } else { "" };
            Some(TextEdit { range: start..start + named.written.len(), text: format!("{dot}{new}") })
        };
        let edits: Vec<_> = named_paths(snapshot, &parsed).into_iter().filter_map(edit).collect();
        if !edits.is_empty() {
            let mut before: SourceText = parsed.source.with_text(text.clone());
            before.id = FileId::of(&moved(path));
            updates.push(FileUpdate::edit(&Arc::new(before), apply_edits(text, &edits)));
        }
    }
    updates
}
