//! A recipe written down for good: what goes into the files, and what is left.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayon::prelude::*;

use super::kustomization::into_kustomization;
use super::{Refusal, read, spliced};
use crate::deploy::{Build, BuildRequest, MissFinder, Mode, TargetKind, broken_seal, guessed_scope};
use crate::discover::{Discovery, Inventory, SelectorRole};
use crate::manifest::{Change, Object, is_encrypted};
use crate::rewrite::{CompleteRewrite, RuleKind};
use crate::source::{Code, FileId, FileUpdate, count};
use crate::tools::skaffold::{artifacts_above, bare_name};
use crate::yaml::{Dialect, Documents};

#[derive(Debug, Default)]
pub struct Writes {
    pub updates: Vec<FileUpdate>,
    /// Sentences on what is left as it is, and on what the change will break.
    pub caveats: Vec<String>,
}

/// The files that change when the request's recipe, previewed as `preview`, is applied for good.
pub fn write_recipe(request: &BuildRequest<'_>, preview: &Build) -> Result<Writes, Refusal> {
    if preview.findings.iter().any(|finding| finding.is_error()) {
        return Err("nothing is written while the target does not build".into());
    }
    require_selected_pods(request, &preview.objects).map_err(|why| format!("nothing is written: {why}"))?;
    let mut caveats = BTreeSet::new();
    let updates = match (request.target.kind, request.mode) {
        (TargetKind::Helm, _) => return crate::deploy::helm::write_recipe_to_values(request, preview),
        (TargetKind::Flux | TargetKind::ArgoCd, _) => return Err("choose the folder that this target deploys".into()),
        (TargetKind::Skaffold, _) | (_, Mode::Skaffold) => {
            return Err(
                "Skaffold rewrites as it deploys, so there is nothing to write; open the manifests themselves".into()
            );
        }
        (TargetKind::Files, _) => into_files(request, preview, &mut caveats)?,
        (TargetKind::Kustomize, _) if request.recipe.is_empty() => Vec::new(),
        (TargetKind::Kustomize, _) => {
            let updates = into_kustomization(request, &with_artifacts_kept(&preview.objects, request, &mut caveats))?;
            let unreached = unreached_images(request, preview);
            if let Some(unreached) = unreached.as_ref().filter(|_| updates.is_empty()) {
                return Err(format!("nothing is written. {unreached}"));
            }
            caveats.extend(unreached);
            updates
        }
    };
    caveats.extend(identity_caveats(preview, request.discovery));
    Ok(Writes { updates, caveats: caveats.into_iter().collect() })
}

/// Sentences on the seals that the recipe breaks, and on the namespaces that it gives by a guess.
pub fn identity_caveats(preview: &Build, discovery: &Discovery) -> Vec<String> {
    let mut caveats = Vec::new();
    for object in &preview.objects {
        let by_recipe = |key| object.metadata_changes(key).any(|change| change.cause.rule.is_some());
        let seal = broken_seal(object).filter(|_| by_recipe("name") || by_recipe("namespace"));
        let findings = seal.into_iter().chain(guessed_scope(object, &discovery.schemas));
        caveats.extend(findings.map(|finding| format!("{}; {}.", finding.message, finding.help.unwrap_or_default())));
    }
    caveats
}

/// `--label` may replace a label by which a selector finds its pods, and no cluster takes or serves the result.
pub fn require_selected_pods(request: &BuildRequest<'_>, preview: &[Arc<Object>]) -> Result<(), Refusal> {
    let mut replaced = BTreeMap::new();
    for change in preview.iter().flat_map(|object| object.changes()) {
        let is_label = change.cause.rule.is_some_and(|rule| request.recipe.rules[rule.0].kind() == RuleKind::Label);
        // An object's own labels are `metadata.labels.KEY`, and those of its pods lie deeper.
        if let Some(pair) =
            change.path.last_key().zip(change.old_text()).filter(|_| is_label && change.path.steps().len() > 3)
        {
            replaced.insert(pair, &change.cause);
        }
    }
    for object in preview.iter().filter(|_| !replaced.is_empty()) {
        let sites = request.discovery.scan(object);
        let near = sites.selectors.iter().filter(|site| site.role != SelectorRole::PodsElsewhere);
        for selector in near.filter_map(|site| site.read(object.root())) {
            for (key, value) in selector.required_pairs() {
                if let Some(cause) = replaced.get(&(key.as_str(), value.as_str())) {
                    return Err(format!(
                        "{} finds its pods by `{key}={value}`, which `{}` replaces; \
                         use another key, or --selector-label",
                        object.id(),
                        cause.label
                    ));
                }
            }
        }
    }
    Ok(())
}

/// A sentence on the images that an `images` entry of the recipe would pass over.
fn unreached_images(request: &BuildRequest<'_>, preview: &Build) -> Option<String> {
    if !request.recipe.has(RuleKind::Image) && !request.recipe.has(RuleKind::Registry) {
        return None;
    }
    let inventory = Inventory::new(preview.objects.clone(), request.discovery);
    let mut misses = MissFinder::new(&inventory).all_misses(preview, &inventory);
    misses.retain(|miss| miss.finding.code == Code::MissedImage && miss.cause.rule.is_some() && miss.is_sure);
    let first = misses.first()?;
    let help = match misses.iter().all(|miss| miss.fix.is_some()) {
        true => "with `--as complete`, the configuration that reaches them is written too",
        false => "`kubeloupe check` says why",
    };
    let images = count(misses.len(), "image");
    Some(format!("kustomize passes over {images}, such as `{}` of a {}; {help}.", first.path, first.kind.kind))
}

/// The objects without the moves of images that are Skaffold's artifacts, which it finds by their names.
fn with_artifacts_kept(
    objects: &[Arc<Object>],
    request: &BuildRequest<'_>,
    caveats: &mut BTreeSet<String>,
) -> Vec<Arc<Object>> {
    let mut objects = objects.to_vec();
    if !request.recipe.has(RuleKind::Registry) {
        return objects;
    }
    let is_move = |change: &Change| {
        change.cause.rule.is_some_and(|rule| request.recipe.rules[rule.0].kind() == RuleKind::Registry)
    };
    let mut artifacts = BTreeMap::new();
    for object in objects.iter_mut().filter(|object| object.changes().iter().any(is_move)) {
        let own_folder = object.file().path().parent().filter(|_| request.target.kind == TargetKind::Files);
        let folder = own_folder.unwrap_or(&request.target.path);
        let artifacts =
            artifacts.entry(folder.to_owned()).or_insert_with(|| artifacts_above(folder, request.documents));
        let artifact = |change: &Change| change.old_text().map(bare_name).filter(|name| artifacts.contains(name));
        for name in object.changes().iter().filter(|change| is_move(change)).filter_map(artifact) {
            caveats.insert(format!(
                "`{name}` keeps its name: it is an artifact of Skaffold, which `--default-repo` moves."
            ));
        }
        Arc::make_mut(object).undo(|change| is_move(change) && artifact(change).is_some());
    }
    objects
}

fn into_files(
    request: &BuildRequest<'_>,
    preview: &Build,
    caveats: &mut BTreeSet<String>,
) -> Result<Vec<FileUpdate>, Refusal> {
    let is_sealed = |file: FileId| request.documents.text(file.path()).is_ok_and(|source| is_encrypted(&source.text));
    let changed = |key| preview.objects.iter().filter(move |object| object.metadata_changes(key).next().is_some());
    let encrypted = |key| -> Vec<_> {
        let files: BTreeSet<_> = changed(key).map(|object| object.file()).collect();
        files.into_iter().filter(|&file| is_sealed(file)).collect()
    };
    let renamed = encrypted("name");
    if let Some(file) = encrypted("namespace").first().or(renamed.first().filter(|_| request.mode != Mode::Complete)) {
        return Err(format!(
            "nothing is written: {} is encrypted with sops and cannot change, so the objects that use it would lose it; \
             change it first with `sops edit`",
            file.path().display()
        ));
    }
    let mut objects = preview.objects.clone();
    if !renamed.is_empty() {
        let written = objects.iter().filter_map(|object| Some(Arc::new(Object::written(object.as_written()?.clone()))));
        let inventory = Inventory::new(written.collect(), request.discovery);
        let completion =
            CompleteRewrite::new(request.recipe.iter(), &inventory, request.discovery).keeping_names_in(&renamed);
        objects = completion.apply_to_all().into_iter().map(|rewritten| rewritten.object).collect();
        objects.retain(|object| !renamed.contains(&object.file()));
        // Their updates are made all the same, so that the user is told which files are left.
        objects.extend(preview.objects.iter().filter(|object| renamed.contains(&object.file())).cloned());
        caveats.insert("The references to encrypted objects keep their names, as those objects do.".into());
    }
    spliced_files(&with_artifacts_kept(&objects, request, caveats), request.documents)
}

fn spliced_files(objects: &[Arc<Object>], documents: &dyn Documents) -> Result<Vec<FileUpdate>, Refusal> {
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
