//! A recipe written into plain files, into a kustomization, or as a kustomization of its own.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::{Refusal, edited, list_in, read, spliced};
use crate::deploy::build::overlay_for;
use crate::deploy::{Build, BuildRequest, Mode, TargetKind, build};
use crate::manifest::Object;
use crate::rewrite::{Recipe, RecipeOverlay, RuleKind};
use crate::source::{EntryKind, FileId, FileUpdate, ReadError, SourceText, Sources, relative_path};
use crate::tools::files::Loaded;
use crate::tools::kustomize::{self, Input};
use crate::yaml::{Dialect, Documents, Entry, FieldPath, Node, ParsedFile, parse, to_yaml};

/// The files that change when the request's recipe, previewed as `preview`, is applied for good.
pub fn write_recipe(request: &BuildRequest<'_>, preview: &Build) -> Result<Vec<FileUpdate>, Refusal> {
    if preview.findings.iter().any(|finding| finding.is_error()) {
        return Err("nothing is written while the target does not build".into());
    }
    match (request.target.kind, request.mode) {
        (TargetKind::Helm, _) => Err("Helm's output cannot be written; change the chart's values instead".into()),
        (TargetKind::Flux | TargetKind::ArgoCd, _) => Err("choose the folder that this target deploys".into()),
        (TargetKind::Skaffold, _) | (_, Mode::Skaffold) => {
            Err("Skaffold rewrites as it deploys, so there is nothing to write; open the manifests themselves".into())
        }
        (TargetKind::Files, _) => into_files(&preview.objects, request.documents),
        (TargetKind::Kustomize, _) if request.recipe.is_empty() => Ok(Vec::new()),
        (TargetKind::Kustomize, _) => into_kustomization(request, preview).map(Vec::from_iter),
    }
}

fn into_files(objects: &[Arc<Object>], documents: &dyn Documents) -> Result<Vec<FileUpdate>, Refusal> {
    let mut by_file = BTreeMap::<_, Vec<_>>::new();
    for object in objects.iter().filter(|object| !object.changes().is_empty()) {
        by_file.entry(object.file()).or_default().extend(object.as_written().map(|written| (written, object.root())));
    }
    if by_file.contains_key(&FileId::STDIN) {
        return Err("standard input cannot be written; redirect the output to a file instead".into());
    }
    let update =
        |(file, changes): (FileId, Vec<_>)| spliced(&*read(file.path(), Dialect::Kubectl, documents)?, changes);
    let mut updates = by_file.into_par_iter().map(update).collect::<Result<Vec<_>, _>>()?;
    updates.retain(FileUpdate::changes_something);
    Ok(updates)
}

/// Whether an `images` entry that gives the rule's image is changed, or a new entry follows it.
#[derive(Clone, Copy, PartialEq)]
enum ImageEntries {
    Amend,
    Append,
}

/// Fields of one kustomization run in a fixed order, unlike an overlay on top, so the result is built and compared.
fn into_kustomization(request: &BuildRequest<'_>, preview: &Build) -> Result<Option<FileUpdate>, Refusal> {
    let fields = overlay(request)?.fields;
    let file = kustomize::file_in(&request.target.path, request.documents).ok_or("the kustomization is gone")?;
    let kustomization = read(&file, Dialect::Kubectl, request.documents)?;
    for entries in [ImageEntries::Amend, ImageEntries::Append] {
        let update =
            edited(&kustomization, |root| fields.entries().iter().for_each(|field| merge(root, field, entries)))?;
        let documents = &Updated { documents: request.documents, file: &update.after };
        let result = build(&BuildRequest { recipe: &Recipe::default(), documents, ..*request });
        if !result.findings.iter().any(|finding| finding.is_error()) && by_identity(&result) == by_identity(preview) {
            return Ok(Some(update).filter(FileUpdate::changes_something));
        }
    }
    Err(format!(
        "added to {}, these rules would not give what the preview shows, because its own fields run in between; \
         put them in an overlay of their own",
        file.display()
    ))
}

fn by_identity(build: &Build) -> BTreeMap<crate::manifest::ObjectId, &Node> {
    build.objects.iter().map(|object| (object.id(), object.root())).collect()
}

fn merge(root: &mut Node, Entry { key, value }: &Entry, entries: ImageEntries) {
    let (key, new) = (key.text.as_str(), value.text().unwrap_or_default());
    let old = root.text_of(key).unwrap_or_default().to_owned();
    match key {
        "namePrefix" => set(root, &[key], Node::string([new, &old].concat())),
        "nameSuffix" => set(root, &[key], Node::string([&old, new].concat())),
        "namespace" => set(root, &[key], value.clone()),
        "commonAnnotations" => {
            value.entries().iter().for_each(|pair| set(root, &[key, &pair.key.text], pair.value.clone()))
        }
        _ => {
            let Some(list) = list_in(root, key) else { return };
            for item in value.items() {
                match list.iter_mut().rfind(|known| continues(key, known, item, entries)) {
                    Some(known) => amend(known, item),
                    None => list.push(item.clone()),
                }
            }
        }
    }
}

/// Whether `item` is best written as a change to the `known` entry of the list under `key`.
fn continues(key: &str, known: &Node, item: &Node, entries: ImageEntries) -> bool {
    let flags = |entry: &Node| ["includeSelectors", "includeTemplates", "fields"].map(|flag| entry.get(flag).cloned());
    match key {
        "images" => entries == ImageEntries::Amend && known.get("newName").or(known.get("name")) == item.get("name"),
        "replicas" => known.get("name") == item.get("name"),
        "labels" => flags(known) == flags(item),
        _ => known == item,
    }
}

fn amend(known: &mut Node, item: &Node) {
    if item.get("newTag").or(item.get("digest")).is_some() {
        for outdated in ["newTag", "digest", "tagSuffix"].into_iter().filter(|key| item.get(key).is_none()) {
            known.remove(&FieldPath::of_keys(&[outdated]));
        }
    }
    for Entry { key, value } in item.entries() {
        match key.text.as_str() {
            "name" => {}
            "pairs" => {
                value.entries().iter().for_each(|pair| set(known, &["pairs", &pair.key.text], pair.value.clone()))
            }
            key => set(known, &[key], value.clone()),
        }
    }
}

fn set(root: &mut Node, keys: &[&str], value: Node) {
    if let Some(slot) = root.make(&FieldPath::of_keys(keys)) {
        *slot = value;
    }
}

fn overlay(request: &BuildRequest<'_>) -> Result<RecipeOverlay, Refusal> {
    if request.recipe.has(RuleKind::Var) {
        return Err("a kustomization has no field for `--var`; leave that rule out".into());
    }
    Ok(match request.target.kind {
        TargetKind::Kustomize => overlay_for(Input::Folder(&request.target.path), request),
        _ => overlay_for(Input::Objects(&Loaded::read(&request.target.files, request.documents).objects), request),
    })
}

/// The text of a kustomization, to be saved in `folder`, that applies the request's recipe to its target.
pub fn recipe_as_kustomization(request: &BuildRequest<'_>, folder: &Path) -> Result<String, Refusal> {
    let resources = match request.target.kind {
        TargetKind::Kustomize if folder.starts_with(&request.target.path) => {
            return Err("an overlay cannot lie inside its base; choose a folder beside it".into());
        }
        TargetKind::Kustomize => std::slice::from_ref(&request.target.path),
        TargetKind::Files if request.target.files.iter().all(|file| file.starts_with(folder)) => &request.target.files,
        TargetKind::Files => {
            return Err("kustomize reads only files in or below its own folder; choose one that holds them all".into());
        }
        TargetKind::Skaffold | TargetKind::Helm | TargetKind::Flux | TargetKind::ArgoCd => {
            return Err("only plain files and kustomizations can be the base of an overlay".into());
        }
    };
    let head = [
        ("apiVersion", Node::string("kustomize.config.k8s.io/v1beta1")),
        ("kind", Node::string("Kustomization")),
        ("resources", Node::list(resources.iter().map(|path| Node::string(relative_path(path, folder))))),
    ];
    let mut root = Node::map(head);
    overlay(request)?.fields.entries().iter().for_each(|field| merge(&mut root, field, ImageEntries::Append));
    Ok(to_yaml(&root))
}

/// The files as they would be with one of them changed.
struct Updated<'a> {
    documents: &'a dyn Documents,
    file: &'a Arc<SourceText>,
}

impl Sources for Updated<'_> {
    fn text(&self, path: &Path) -> Result<Arc<SourceText>, ReadError> {
        if path == self.file.id.path() { Ok(self.file.clone()) } else { self.documents.text(path) }
    }

    fn bytes(&self, path: &Path) -> Result<Vec<u8>, ReadError> {
        if path == self.file.id.path() { Ok(self.file.encode()) } else { self.documents.bytes(path) }
    }

    fn kind(&self, path: &Path) -> Option<EntryKind> {
        self.documents.kind(path)
    }

    fn real_path(&self, path: &Path) -> PathBuf {
        self.documents.real_path(path)
    }

    fn entries(&self, folder: &Path) -> Vec<PathBuf> {
        self.documents.entries(folder)
    }
}

impl Documents for Updated<'_> {
    fn parsed(&self, path: &Path, dialect: Dialect) -> Result<Arc<ParsedFile>, ReadError> {
        if path == self.file.id.path() {
            Ok(Arc::new(parse(self.file.clone(), dialect)))
        } else {
            self.documents.parsed(path, dialect)
        }
    }
}
