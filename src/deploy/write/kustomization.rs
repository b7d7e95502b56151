//! A recipe written into a kustomization, or as a kustomization of its own.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::overrides::patch_entry;
use super::own_lines::{FieldEdit, OwnLines, field_edits};
use super::updated::{Updated, build_after, follow_with, gives};
use super::{Refusal, edited, fields, list_in, read};
use crate::deploy::build::overlay_for;
use crate::deploy::{Build, BuildRequest, MissFinder, Mode, TargetKind};
use crate::discover::{Inventory, Part, is_built_in};
use crate::manifest::{Change, ImageRef, Object};
use crate::rewrite::{RecipeOverlay, RuleKind};
use crate::source::{FileUpdate, relative_path};
use crate::tools::files::Loaded;
use crate::tools::kustomize::{self, Input};
use crate::yaml::{Dialect, Entry, FieldPath, Node, to_yaml};

/// Whether an `images` entry that gives the rule's image is changed, or a new entry follows it.
#[derive(Clone, Copy, PartialEq)]
enum ImageEntries {
    Amend,
    Append,
}

/// Fields of one kustomization run in a fixed order, unlike an overlay on top, so the result is built and compared.
pub(super) fn into_kustomization(
    request: &BuildRequest<'_>,
    meant: &[Arc<Object>],
) -> Result<Vec<FileUpdate>, Refusal> {
    let file = kustomize::file_in(&request.target.path, request.documents).ok_or("the kustomization is gone")?;
    let mut new_fields = overlay(request)?.fields;
    drop_idle_image_entries(&mut new_fields, request, meant);
    let mut own_lines = OwnLines::default();
    for object in meant.iter().filter(|object| !is_built_in(object.group(), object.kind())) {
        let mut edits = edits_to_parts(object, request);
        edits.retain(|edit| !own_lines.add(edit, &request.target.path, request.documents));
        if !edits.is_empty() {
            // These lines are in a base, which other overlays may share.
            let patch = patch_entry(object, edits.iter().map(|edit| (edit.path, edit.new)));
            list_in(&mut new_fields, "patches").ok_or("`patches` is not a list")?.push(patch);
        }
    }
    let in_place = own_lines.updates(request.documents)?;
    let kustomization = read(&file, Dialect::Kubectl, &Updated { documents: request.documents, updates: &in_place })?;
    for entries in [ImageEntries::Amend, ImageEntries::Append] {
        let mut updates = in_place.clone();
        let merge_all = |root: &mut Node| {
            for field in new_fields.entries() {
                merge(root, field, entries);
            }
        };
        follow_with(&mut updates, edited(&kustomization, merge_all)?);
        let mut result = build_after(request, &updates);
        if request.mode == Mode::Complete && !gives(&result, meant) {
            for update in configuration(request, &result, &updates)? {
                follow_with(&mut updates, update);
            }
            result = build_after(request, &updates);
        }
        if gives(&result, meant) {
            updates.retain(FileUpdate::changes_something);
            return Ok(updates);
        }
    }
    Err(format!(
        "added to {}, these rules would not give what the preview shows, because its own fields run in between; \
         put them in an overlay of their own",
        file.display()
    ))
}

/// What makes kustomize reach the fields that it misses in `result`.
fn configuration(
    request: &BuildRequest<'_>,
    result: &Build,
    updates: &[FileUpdate],
) -> Result<Vec<FileUpdate>, Refusal> {
    let inventory = Inventory::new(result.objects.clone(), request.discovery);
    let mut misses = MissFinder::new(&inventory).all_misses(result, &inventory);
    misses.retain(|miss| miss.cause.span.file.path().parent() == Some(&request.target.path));
    fields::updates(
        &BuildRequest { documents: &Updated { documents: request.documents, updates }, ..*request },
        &misses,
    )
}

/// An entry that changes no image would look like a success, and do nothing.
fn drop_idle_image_entries(new_fields: &mut Node, request: &BuildRequest<'_>, meant: &[Arc<Object>]) {
    let mut changed = FxHashSet::default();
    for object in meant.iter().filter(|object| object.changes().iter().any(|change| is_of_images(change, request))) {
        let parts = fields_of_parts(object, request);
        let whole =
            object.changes().iter().filter(|change| is_of_images(change, request) && !parts.contains(&change.path));
        changed.extend(whole.filter_map(Change::old_text).map(|image| ImageRef::split(image).name));
    }
    if let Some(entries) = new_fields.get_mut("images").and_then(Node::as_list_mut) {
        entries.retain(|entry| entry.text_of("name").is_some_and(|name| changed.contains(ImageRef::split(name).name)));
        if entries.is_empty() {
            new_fields.remove(&FieldPath::of_keys(&["images"]));
        }
    }
}

fn is_of_images(change: &Change, request: &BuildRequest<'_>) -> bool {
    let kind = change.cause.rule.map(|rule| request.recipe.rules[rule.0].kind());
    matches!(kind, Some(RuleKind::Image | RuleKind::Registry))
}

/// The fields that hold the parts of images, and the lists of parameters among them.
fn fields_of_parts(object: &Object, request: &BuildRequest<'_>) -> FxHashSet<FieldPath> {
    let sites = request.discovery.scan(object);
    let parts = sites.images().filter_map(|site| site.parts.as_deref()).flat_map(|parts| parts.all());
    let with_list = |part: &Part| [Some(part.place.field()), part.place.list().cloned()];
    parts.flat_map(with_list).flatten().collect()
}

fn edits_to_parts<'a>(object: &'a Object, request: &BuildRequest<'_>) -> Vec<FieldEdit<'a>> {
    if !object.changes().iter().any(|change| is_of_images(change, request)) {
        return Vec::new();
    }
    let parts = fields_of_parts(object, request);
    field_edits(object, |change| is_of_images(change, request) && parts.contains(&change.path))
}

/// Looks entries up by the name that they result in, since `--registry` makes one for every image.
fn merge_images(list: &mut Vec<Node>, items: &[Node], entries: ImageEntries) {
    let bare = |image: Option<&str>| ImageRef::split(image.unwrap_or_default()).name.to_owned();
    let result = |entry: &Node| bare(entry.text_of("newName").or(entry.text_of("name")));
    let mut by_result: FxHashMap<String, Vec<usize>> = FxHashMap::default();
    for (position, entry) in list.iter().enumerate() {
        by_result.entry(result(entry)).or_default().push(position);
    }
    for item in items {
        let candidates = by_result.get(&bare(item.text_of("name"))).into_iter().flatten().copied();
        let known = candidates.filter(|&at| continues("images", &list[at], item, entries)).max();
        match known {
            Some(at) => amend(&mut list[at], item),
            None => list.push(item.clone()),
        }
        let position = known.unwrap_or(list.len() - 1);
        by_result.entry(result(&list[position])).or_default().push(position);
    }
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
        "images" => {
            if let Some(list) = list_in(root, key) {
                merge_images(list, value.items(), entries);
            }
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
        "images" => entries == ImageEntries::Amend && gives_image(known, item.text_of("name").unwrap_or_default()),
        "replicas" => known.get("name") == item.get("name"),
        "labels" => flags(known) == flags(item),
        _ => known == item,
    }
}

/// Whether an `images` entry results in this name, or in this name and tag.
fn gives_image(entry: &Node, image: &str) -> bool {
    let name = entry.text_of("newName").or(entry.text_of("name")).unwrap_or_default();
    image == name || entry.text_of("newTag").is_some_and(|tag| image == format!("{name}:{tag}"))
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
