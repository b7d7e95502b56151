//! Finding and opening a kustomization file.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use super::{Folder, first_root, is_remote, unreadable};
use crate::source::{EntryKind, FileId, Span, normalize_path};
use crate::tools::is_web_address;
use crate::tools::kustomize::{Result, refusal};
use crate::yaml::{Dialect, Documents, FieldPath, Node, Record, Strictness};

const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

const FIELDS: &str = "apiVersion kind metadata openapi namePrefix nameSuffix namespace commonLabels labels \
    commonAnnotations patchesStrategicMerge patchesJson6902 patches images imageTags replacements replicas vars \
    sortOptions resources components crds bases configMapGenerator secretGenerator helmGlobals helmCharts \
    helmChartInflationGenerator generatorOptions configurations generators transformers validators buildMetadata";

/// The fields whose values name files or folders.
const PATH_FIELDS: &str = "resources[*] bases[*] components[*] crds[*] configurations[*] generators[*] transformers[*] \
    validators[*] patchesStrategicMerge[*] patches[*].path patchesJson6902[*].path replacements[*].path openapi.path \
    configMapGenerator[*].env configMapGenerator[*].envs[*] configMapGenerator[*].files[*] secretGenerator[*].env \
    secretGenerator[*].envs[*] secretGenerator[*].files[*] helmGlobals.chartHome helmCharts[*].valuesFile \
    helmCharts[*].additionalValuesFiles[*]";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Kustomization,
    Component,
}

pub struct Kustomization {
    pub file_name: &'static str,
    pub kind: Kind,
    root: Node,
    strictness: Strictness,
}

fn names_in(folder: &Path, documents: &dyn Documents) -> Vec<&'static str> {
    FILE_NAMES.into_iter().filter(|name| documents.kind(&folder.join(name)) == Some(EntryKind::File)).collect()
}

pub fn is_kustomization_file(path: &Path) -> bool {
    FILE_NAMES.iter().any(|name| path.ends_with(name))
}

/// The kustomization file that `folder` holds.
pub fn file_in(folder: &Path, documents: &dyn Documents) -> Option<PathBuf> {
    names_in(folder, documents).first().map(|name| folder.join(name))
}

/// The files and folders that the kustomization in `folder` names itself, whether or not it builds.
pub fn references(folder: &Path, documents: &dyn Documents) -> Vec<PathBuf> {
    let Some(file) = file_in(folder, documents).and_then(|path| documents.parsed(&path, Dialect::Kubectl).ok()) else {
        return Vec::new();
    };
    let mut paths = Vec::new();
    for pattern in PATH_FIELDS.split_whitespace().filter_map(|field| field.parse::<FieldPath>().ok()) {
        let values = file.documents.iter().take(1).flat_map(|document| document.root.select(&pattern));
        for entry in
            values.filter_map(|(_, value)| value.text()).filter(|text| !text.contains('\n') && !is_remote(text))
        {
            let entry =
                entry.split_once('=').filter(|_| pattern.last_key() == Some("files")).map_or(entry, |(_, path)| path);
            paths.push(normalize_path(&folder.join(entry)));
        }
    }
    paths
}

/// The name of the one kustomization file in `folder`, if it has any.
fn only_name_in(folder: &Path, documents: &dyn Documents) -> Result<Option<&'static str>> {
    match names_in(folder, documents)[..] {
        [] => Ok(None),
        [name] => Ok(Some(name)),
        [first, second, ..] => {
            let span = Span::start_of(FileId::of(&folder.join(second)));
            Err(refusal(span, format!("the folder `{}` holds both {first} and {second}", folder_name(folder))))
        }
    }
}

fn folder_name(folder: &Path) -> Cow<'_, str> {
    folder.file_name().unwrap_or_default().to_string_lossy()
}

/// The kustomization of `folder` as a map, for a tool to edit before the build. Its fields are not checked.
pub fn read_kustomization(folder: &Path, documents: &dyn Documents) -> Result<Option<Node>> {
    let Some(name) = only_name_in(folder, documents)? else { return Ok(None) };
    let path = folder.join(name);
    let start = Span::start_of(FileId::of(&path));
    let root =
        first_root(&*documents.parsed(&path, Dialect::Kubectl).map_err(|error| unreadable(name, start, &error))?)?;
    match root.as_map() {
        Some(_) => Ok(Some(root)),
        None if root.is_null() => Ok(Some(Node::empty_map().with_span(start))),
        None => Err(refusal(root.span, format!("expected a mapping, found {}", root.type_name()))),
    }
}

impl Kustomization {
    /// Opens the kustomization of `folder`, which is named at `span`.
    pub fn load(folder: &Folder<'_>, span: Span) -> Result<Self> {
        let Some(file_name) = only_name_in(&folder.path, folder.documents)? else {
            let name = folder_name(&folder.path);
            return Err(refusal(span, format!("the folder `{name}` holds no kustomization.yaml")));
        };
        let start = Span::start_of(FileId::of(&folder.path.join(file_name)));
        Self::checked(folder.settings(file_name, start)?, file_name, start, Strictness::Exact)
    }

    /// Takes `root` for the kustomization of `folder`.
    pub fn supplied(folder: &Folder<'_>, root: &Node, strictness: Strictness) -> Result<Self> {
        let file_name = names_in(&folder.path, folder.documents).first().copied().unwrap_or(FILE_NAMES[0]);
        Self::checked(root.clone(), file_name, root.locate(&FieldPath::ROOT), strictness)
    }

    fn checked(root: Node, file_name: &'static str, start: Span, strictness: Strictness) -> Result<Self> {
        let record = Record::new(&root, FIELDS, strictness)?;
        if is_empty(&record) {
            return Err(refusal(start, format!("this {file_name} is empty")));
        }
        if let Some(metadata) = record.record("metadata", "name namespace labels annotations")? {
            ["name", "namespace"].iter().try_for_each(|key| metadata.text(key).map(drop))?;
            ["labels", "annotations"].iter().try_for_each(|key| metadata.pairs(key).map(drop))?;
        }
        // These count only at the top, and must be well-formed everywhere.
        record.record("sortOptions", "order legacySortOptions")?;
        record.texts("buildMetadata")?;
        record.record("helmGlobals", "chartHome configHome")?;
        Ok(Self { file_name, kind: kind_of(&record)?, root, strictness })
    }

    pub fn in_memory(root: Node) -> Self {
        Self { file_name: FILE_NAMES[0], kind: Kind::Kustomization, root, strictness: Strictness::Exact }
    }

    pub fn span(&self) -> Span {
        self.root.locate(&FieldPath::ROOT)
    }

    /// The web addresses that stand where only a file can.
    pub fn remote_files(&self) -> Vec<(String, Span)> {
        const MAY_BE_FOLDERS: [&str; 6] =
            ["resources", "bases", "components", "generators", "transformers", "validators"];
        static PATTERNS: LazyLock<Vec<FieldPath>> = LazyLock::new(|| {
            let fields =
                PATH_FIELDS.split_whitespace().filter(|it| !MAY_BE_FOLDERS.iter().any(|key| it.starts_with(key)));
            fields.filter_map(|field| field.parse().ok()).collect()
        });
        let mut addresses = Vec::new();
        for pattern in PATTERNS.iter() {
            for (_, value) in self.root.select(pattern) {
                let text = value.text().unwrap_or_default();
                let after_key =
                    text.split_once('=').filter(|_| pattern.last_key() == Some("files")).map(|(_, path)| path);
                let address = after_key.into_iter().chain([text]).find(|text| is_web_address(text));
                addresses.extend(address.map(|address| (address.to_owned(), value.span)));
            }
        }
        addresses
    }

    pub fn fields(&self) -> Result<Record<'_>> {
        Record::new(&self.root, FIELDS, self.strictness)
    }
}

fn is_empty(record: &Record<'_>) -> bool {
    let is_set = |key: &str| match record.get(key) {
        // These are folded into their successors, where an empty list leaves no trace.
        Some(list) if matches!(key, "bases" | "imageTags") => !list.items().is_empty(),
        value => value.is_some_and(|value| value.as_str() != Some("")),
    };
    !FIELDS.split_whitespace().skip_while(|key| matches!(*key, "apiVersion" | "kind")).any(is_set)
}

fn kind_of(record: &Record<'_>) -> Result<Kind> {
    let (kind, expected) = match record.text("kind")?.as_str() {
        "" | "Kustomization" => (Kind::Kustomization, "kustomize.config.k8s.io/v1beta1"),
        "Component" => (Kind::Component, "kustomize.config.k8s.io/v1alpha1"),
        _ => return Err(refusal(record.span("kind"), "`kind` must be Kustomization or Component")),
    };
    match record.text("apiVersion")? {
        written if written.is_empty() || written == expected => Ok(kind),
        _ => Err(refusal(record.span("apiVersion"), format!("`apiVersion` must be {expected} for this kind"))),
    }
}
