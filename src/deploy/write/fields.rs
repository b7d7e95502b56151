//! The transformer configuration that makes kustomize reach what it missed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Refusal, add_once, edited, flux_component, read};
use crate::deploy::flux::FluxSpec;
use crate::deploy::{BuildRequest, Miss, MissFix, TargetKind};
use crate::discover::FieldSpec;
use crate::manifest::GroupKind;
use crate::source::{FileId, FileUpdate};
use crate::tools::kustomize;
use crate::yaml::{Dialect, FieldPath, Node, to_yaml};

const FILE_NAME: &str = "kustomize-fields.yaml";
const HEADER: &str = "# Fields of custom kinds that kustomize would otherwise pass over.\n";

/// A kind and a path in it, as kustomize spells it.
type Specs = BTreeSet<(GroupKind, String)>;

/// One spec per kind and path. None if no miss has such a fix.
pub fn transformer_configuration<'a>(misses: impl IntoIterator<Item = &'a Miss>) -> Option<Node> {
    let (mut images, mut labels, mut references) = (Specs::new(), Specs::new(), BTreeMap::<_, Specs>::new());
    for miss in misses {
        let spec = |path: &FieldPath| (miss.kind.clone(), FieldSpec::spell(path));
        match &miss.fix {
            Some(MissFix::KustomizeImage) => images.insert(spec(&miss.path)),
            Some(MissFix::KustomizeLabels { path }) => labels.insert(spec(path)),
            Some(MissFix::KustomizeReference { target, path }) => {
                references.entry(target).or_default().insert(spec(path))
            }
            Some(MissFix::SkaffoldImage) | None => continue,
        };
    }
    let references = references.into_iter().map(|(target, specs)| entry(target, [("fieldSpecs", spec_list(specs))]));
    let sections =
        [("images", spec_list(images)), ("nameReference", Node::list(references)), ("commonLabels", spec_list(labels))];
    let configuration = Node::map(sections.into_iter().filter(|(_, list)| !list.items().is_empty()));
    (!configuration.entries().is_empty()).then_some(configuration)
}

/// Never with `create`, which would give a template to an object that must have none, as a Rollout with a `workloadRef`.
fn spec_list(specs: Specs) -> Node {
    Node::list(specs.into_iter().map(|(kind, path)| entry(&kind, [("path", Node::string(path))])))
}

/// With no version, so that the entry outlives an upgrade of the kind.
fn entry(kind: &GroupKind, rest: impl IntoIterator<Item = (&'static str, Node)>) -> Node {
    let group = (!kind.group.is_empty()).then(|| ("group", Node::string(kind.group.clone())));
    Node::map(group.into_iter().chain([("kind", Node::string(kind.kind.clone()))]).chain(rest))
}

/// The kustomization files that must list a configuration, each with the misses that it mends.
///
/// Images and labels are rewritten where their rule is written, and a base knows nothing of its overlay's
/// configuration. References are mended last, at the top.
pub fn kustomizations_to_configure<'a>(
    request: &BuildRequest<'_>,
    misses: &'a [Arc<Miss>],
) -> BTreeMap<Option<PathBuf>, Vec<&'a Miss>> {
    let is_kustomization = matches!(request.target.kind, TargetKind::Kustomize | TargetKind::Flux | TargetKind::ArgoCd);
    let flux_file = request.target.declared_at.file.path();
    let top = is_kustomization.then(|| kustomize::file_in(&request.target.path, request.documents)).flatten();
    let mut homes = BTreeMap::<_, Vec<_>>::new();
    for miss in misses {
        let of_rule = Some(miss.cause.span.file.path())
            .filter(|file| kustomize::is_kustomization_file(file) && *file != flux_file)
            .map(Path::to_owned);
        let home = match miss.fix {
            Some(MissFix::KustomizeReference { .. }) => top.clone().or(of_rule),
            Some(MissFix::KustomizeImage | MissFix::KustomizeLabels { .. }) => of_rule.or_else(|| top.clone()),
            Some(MissFix::SkaffoldImage) | None => continue,
        };
        homes.entry(home).or_default().push(&**miss);
    }
    homes
}

pub(super) fn updates(request: &BuildRequest<'_>, misses: &[Arc<Miss>]) -> Result<Vec<FileUpdate>, Refusal> {
    let mut updates = Vec::new();
    for (home, misses) in kustomizations_to_configure(request, misses) {
        let Some(configuration) = transformer_configuration(misses) else { continue };
        if let (None, Some(spec)) = (&home, request.target.spec_as::<FluxSpec>()) {
            let (folder, component) = flux_component::updates(spec, FILE_NAME, request)?;
            updates.push(configuration_file(&folder.join(FILE_NAME), &configuration, request)?);
            updates.extend(component);
            continue;
        }
        let home = home
            .ok_or("there is no kustomization to add the configuration to; `kubeloupe export kustomize` prints it")?;
        updates.push(configuration_file(&home.with_file_name(FILE_NAME), &configuration, request)?);
        let kustomization = read(&home, Dialect::Kubectl, request.documents)?;
        updates.push(edited(&kustomization, |root| add_once(root, "configurations", Node::string(FILE_NAME)))?);
    }
    updates.retain(FileUpdate::changes_something);
    Ok(updates)
}

/// A file from an earlier fix is added to.
fn configuration_file(file: &Path, configuration: &Node, request: &BuildRequest<'_>) -> Result<FileUpdate, Refusal> {
    if request.documents.kind(file).is_none() {
        return Ok(FileUpdate::create(FileId::of(file), [HEADER, &to_yaml(configuration)].concat()));
    }
    edited(&*read(file, Dialect::Kubectl, request.documents)?, |root| {
        for section in configuration.entries() {
            section.value.items().iter().for_each(|item| add_once(root, &section.key.text, item.clone()));
        }
    })
}
