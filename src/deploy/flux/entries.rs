//! The folders that clusters start from.
//!
//! Where the files say that Flux syncs a folder, it is built as Flux builds it. Where we only infer an entry from
//! Kustomizations that nothing deploys, the targets that were found there join an environment as they are.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::source::{ARTIFACT_GENERATOR, recognize};
use crate::deploy::{Build, Declared, Environment, SourceClaim, SourceRevision, Surroundings, Target, TargetKind};
use crate::manifest::Object;
use crate::source::{FileId, Span, normalize_path, relative_path};
use crate::tools::flux::{self, BOOTSTRAP, Kustomization, split_address};
use crate::tools::{Gap, GapCause, Hides, kustomize};
use crate::yaml::{Dialect, Node};

const INSTANCE: (&str, &str) = ("fluxcd.controlplane.io", "FluxInstance");
const RELEASE: (&str, &str) = ("helm.toolkit.fluxcd.io", "HelmRelease");

/// A Kustomization among the files.
struct Written {
    kustomization: Kustomization,
    /// The folder of its kustomization, or else of its file.
    home: PathBuf,
    /// The folder that it builds, and its components; none if its source is not this repository.
    deploys: Vec<PathBuf>,
    is_in_environment: bool,
}

impl Written {
    fn reaches_out(&self) -> bool {
        self.deploys.first().is_some_and(|folder| !folder.starts_with(&self.home))
    }

    fn deploys_itself(&self) -> bool {
        self.deploys.first().is_some_and(|folder| self.home.starts_with(folder))
    }
}

#[derive(Default)]
struct Folders(BTreeSet<PathBuf>);

impl Folders {
    /// The outermost that is `path` or holds it.
    fn holding<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        path.ancestors().filter(|folder| self.0.contains(*folder)).last()
    }
}

pub fn entries(found: &[(&Target, &Build)], around: &Surroundings<'_>) -> Declared {
    let mut declared = Declared::default();
    let objects = telling_objects(found);
    let written = written_kustomizations(&objects, around);
    let mut synced = synced_folders(found, &objects, &written, around, &mut declared.gaps);
    let mut deployed = Folders(synced.keys().cloned().chain(artifact_inputs(&objects, around)).collect());
    deployed.0.extend(written.iter().filter(|one| !one.deploys_itself()).flat_map(|one| one.deploys.iter().cloned()));
    let mut of_themselves: Vec<_> = written.iter().filter(|one| one.deploys_itself()).collect();
    of_themselves.sort_by_key(|one| &one.deploys[0]);
    for one in of_themselves {
        if deployed.holding(&one.home).is_none() {
            synced.insert(one.deploys[0].clone(), one.kustomization.clone());
        }
        deployed.0.extend(one.deploys.iter().cloned());
    }
    let inferred = inferred_folders(&written, &synced, &deployed, around);
    let names = environment_names(synced.keys().chain(&inferred.0), around);
    for (folder, kustomization) in synced {
        declared.targets.push(super::target(kustomization, &names[&folder], &[], around, &mut Vec::new()));
    }
    // An entry at the root takes in only what lies right there.
    let entry_of = |home: &Path| {
        let entry = home.ancestors().find(|folder| inferred.0.contains(*folder))?;
        let is_deployed =
            home.ancestors().take_while(|&folder| folder != entry).any(|folder| deployed.0.contains(folder));
        (!is_deployed && (entry != around.repository.root || entry == home)).then(|| entry.to_owned())
    };
    let mut loose = BTreeMap::<_, Vec<_>>::new();
    for &(target, _) in found.iter().filter(|(target, _)| target.environment.is_none()) {
        if let Some(entry) = entry_of(&target.path).filter(|_| target.kind == TargetKind::Kustomize) {
            declared.targets.push(target.clone().in_environment(Some(names[&entry].clone())));
        }
        for file in target.files.iter() {
            if let Some(entry) = file.parent().and_then(entry_of) {
                loose.entry(entry).or_default().push(file.clone());
            }
        }
    }
    for (entry, files) in loose {
        let target = Target { files: files.into(), ..Target::found(TargetKind::Files, &entry, around.opened) };
        declared.targets.push(target.in_environment(Some(names[&entry].clone())));
    }
    declared
}

type Placed<'a> = (&'a Target, &'a Arc<Object>);

/// Those that may tell of an entry folder. This runs after every edit, so it is the only pass over all objects.
fn telling_objects<'a>(found: &[(&'a Target, &'a Build)]) -> Vec<Placed<'a>> {
    let all = found.iter().flat_map(|&(target, build)| build.objects.iter().map(move |object| (target, object)));
    let mut telling: Vec<_> =
        all.filter(|(_, object)| object.kind() == "ConfigMap" || object.group().contains("fluxcd.")).collect();
    // A ConfigMap counts only as a release's values.
    if telling.iter().all(|(_, object)| object.kind() == "ConfigMap") {
        telling.clear();
    }
    telling
}

fn written_kustomizations(objects: &[Placed<'_>], around: &Surroundings<'_>) -> Vec<Written> {
    let mut written = Vec::new();
    for &(target, object) in objects {
        let Some(mut kustomization) = Kustomization::read(object) else { continue };
        let home = match target.kind {
            TargetKind::Kustomize => Some(target.path.as_path()),
            TargetKind::Files if object.file() != FileId::STDIN => object.file().path().parent(),
            _ => None,
        };
        let Some(home) = home.map(Path::to_owned) else { continue };
        let as_built = kustomization.clone();
        // Any folder that a variable could choose counts as deployed.
        if let Some(before) = as_built.path_text().find("${").map(|at| &as_built.path_text()[..at]) {
            let fixed = Node::string(&before[..before.rfind('/').unwrap_or(0)]);
            kustomization.spec.as_map_mut().map(|spec| spec.insert("path", fixed));
        }
        let source = recognize(&kustomization, None, around, &mut Vec::new()).ok();
        let folder = source.and_then(|recognized| recognized.source.folder(&kustomization, around.documents));
        let components = kustomization.list("components").iter().filter_map(Node::text);
        let components = components.filter_map(|component| Some(normalize_path(&folder.as_ref()?.join(component))));
        let deploys = folder.iter().cloned().chain(components).collect();
        written.push(Written {
            kustomization: as_built,
            home,
            deploys,
            is_in_environment: target.environment.is_some(),
        });
    }
    written
}

/// The folders that a bootstrap or Flux Operator syncs, each with the Kustomization that does it.
fn synced_folders(
    found: &[(&Target, &Build)],
    objects: &[Placed<'_>],
    written: &[Written],
    around: &Surroundings<'_>,
    gaps: &mut Vec<Gap>,
) -> BTreeMap<PathBuf, Kustomization> {
    let root = &around.repository.root;
    let mut synced = BTreeMap::new();
    let is_bootstrap = |one: &&Written| {
        one.kustomization.name == BOOTSTRAP && one.kustomization.namespace == BOOTSTRAP && one.home.ends_with(BOOTSTRAP)
    };
    for one in written.iter().filter(is_bootstrap).filter(|one| one.deploys_itself()) {
        synced.entry(one.deploys[0].clone()).or_insert_with(|| one.kustomization.clone());
    }
    let in_files = objects.iter().filter_map(|(_, object)| instance_in_values_file(object, around));
    for instance in objects.iter().filter_map(|(_, object)| instance_spec(object).cloned()).chain(in_files) {
        let kustomization = flux::synced_by_instance(&instance, around.documents);
        let Some(kustomization) = kustomization.filter(|one| !one.path_text().contains(['$', '{'])) else { continue };
        let source = recognize(&kustomization, None, around, &mut Vec::new()).ok();
        match source.and_then(|recognized| recognized.source.folder(&kustomization, around.documents)) {
            Some(folder) => {
                gaps.extend(other_revision(&instance, around));
                synced.entry(folder).or_insert(kustomization);
            }
            None => {
                let reason = format!(
                    "Flux Operator syncs `{}`, which was not found in this repository",
                    kustomization.path_text()
                );
                let help = "correct the path, or open the source that has it";
                gaps.push(Gap::new(GapCause::Unsupported, kustomization.path_span(), reason, help));
            }
        }
    }
    // Before the first bootstrap, its files are there but empty.
    for (target, _) in
        found.iter().filter(|(target, _)| target.kind == TargetKind::Kustomize && target.path.ends_with(BOOTSTRAP))
    {
        let file = target.path.join("gotk-sync.yaml");
        let is_empty = around.documents.parsed(&file, Dialect::Kustomize).is_ok_and(|file| file.documents.is_empty());
        if let Some(folder) = target.path.parent().filter(|folder| is_empty && folder.starts_with(root)) {
            let path = Node::string(relative_path(folder, root)).with_span(Span::start_of(FileId::of(&file)));
            synced.entry(folder.to_owned()).or_insert_with(|| Kustomization::bootstrap("GitRepository", path));
        }
    }
    synced
}

/// The folder is built all the same, since the instance that holds the pin is among its objects.
fn other_revision(instance: &Node, around: &Surroundings<'_>) -> Option<Gap> {
    let sync = instance.get("sync").filter(|sync| sync.text_of("kind").is_none_or(|kind| kind == "GitRepository"))?;
    let pin = sync.get("ref")?;
    let claim = SourceClaim { is_bootstrap: true, revision: SourceRevision::Named(pin.text()?), ..Default::default() };
    let why = around.repository.recognize(claim, around.documents).err()?;
    let reason = format!("Flux Operator syncs other files than those that are shown: {why}");
    Some(Gap::new(GapCause::Unsupported, pin.span, reason, "check that revision out").hiding(Hides::Values))
}

/// The spec of a FluxInstance, also where a chart makes it from a HelmRelease's values.
fn instance_spec(object: &Object) -> Option<&Node> {
    if object.is(INSTANCE.0, INSTANCE.1) {
        return object.root().get("spec");
    }
    if object.is(RELEASE.0, RELEASE.1) { object.root().dig(&["spec", "values", "instance"]) } else { None }
}

/// The same, where a ConfigMap holds the release's values.
fn instance_in_values_file(object: &Object, around: &Surroundings<'_>) -> Option<Node> {
    if !object.is("", "ConfigMap") {
        return None;
    }
    let values = object.root().dig(&["data", "values.yaml"])?;
    let text = values.text().filter(|text| text.lines().any(|line| line.starts_with("instance:")))?;
    let roots =
        kustomize::parse_inline(text, values.span.or(object.span()), Dialect::Kubectl, around.documents).ok()?;
    roots.first()?.get("instance").cloned()
}

/// The names that Flux Operator gives its sources in place of `flux-system`.
pub fn instance_source_names(around: &Surroundings<'_>) -> Vec<SmolStr> {
    let holders = [around.all(None, INSTANCE), around.all(None, RELEASE)].concat();
    holders.iter().filter_map(|object| Some(instance_spec(object)?.get("sync")?.text_of("name")?.into())).collect()
}

/// The folders that ArtifactGenerators copy from.
fn artifact_inputs(objects: &[Placed<'_>], around: &Surroundings<'_>) -> Vec<PathBuf> {
    let generators = objects.iter().filter(|(_, object)| object.is(ARTIFACT_GENERATOR.0, ARTIFACT_GENERATOR.1));
    let artifacts =
        generators.filter_map(|(_, object)| object.root().dig(&["spec", "artifacts"])).flat_map(Node::items);
    let steps = artifacts.filter_map(|artifact| artifact.get("copy")).flat_map(Node::items);
    let paths = steps.filter_map(|step| split_address(step.text_of("from")?).1.split(['*', '?', '[', '{']).next());
    paths.map(|path| around.repository.resolve(path)).filter(|folder| *folder != around.repository.root).collect()
}

/// The folders of the Kustomizations that nothing deploys.
fn inferred_folders(
    written: &[Written],
    synced: &BTreeMap<PathBuf, Kustomization>,
    deployed: &Folders,
    around: &Surroundings<'_>,
) -> Folders {
    let root = &around.repository.root;
    let mut homes: Vec<_> =
        written.iter().filter(|one| !one.is_in_environment && deployed.holding(&one.home).is_none()).collect();
    if homes.is_empty() && synced.is_empty() && written.iter().all(|one| !one.is_in_environment) {
        // They deploy each other, so one of them has to be first.
        homes.extend(written.iter().min_by_key(|one| (cluster_folder(&one.home, root).is_none(), &one.home)));
    }
    // Beside real clusters, an app's Kustomization that nothing lists is switched off or archived.
    let is_cluster = |one: &Written| cluster_folder(&one.home, root).is_some();
    if !synced.is_empty() || homes.iter().any(|one| is_cluster(one)) {
        let is_hidden = |home: &Path| {
            home.strip_prefix(around.opened)
                .is_ok_and(|below| below.iter().any(|name| name.to_string_lossy().starts_with('.')))
        };
        homes.retain(|one| !is_hidden(&one.home) && (is_cluster(one) || one.reaches_out()));
    }
    let apps: Vec<_> = homes.iter().copied().filter(|one| !is_cluster(one) && !one.reaches_out()).collect();
    let homes = homes.iter().map(|one| cluster_folder(&one.home, root).unwrap_or(&one.home));
    let homes = Folders(homes.chain(above_dependencies(&apps)).map(Path::to_owned).collect());
    let is_nested = |folder: &Path| folder.ancestors().skip(1).any(|above| above != root && homes.0.contains(above));
    Folders(homes.0.iter().filter(|folder| !is_nested(folder) && !synced.contains_key(*folder)).cloned().collect())
}

/// An app lands in the same cluster as the nearest of those that it `dependsOn`, so the folder above both is the entry.
fn above_dependencies<'a>(apps: &[&'a Written]) -> Vec<&'a Path> {
    let mut homes_by_name = BTreeMap::<_, Vec<_>>::new();
    for app in apps {
        homes_by_name.entry(app.kustomization.name.as_str()).or_default().push(&app.home);
    }
    let mut folders = Vec::new();
    for &app in apps {
        let names = app.kustomization.list("dependsOn").iter().filter_map(|dependency| dependency.text_of("name"));
        for homes in names.filter_map(|name| homes_by_name.get(name)) {
            folders.extend(app.home.ancestors().find(|folder| homes.iter().any(|home| home.starts_with(folder))));
        }
    }
    folders
}

/// Flux's guides keep each cluster in `clusters/NAME`. A level between the two is taken for a group of clusters.
fn cluster_folder<'a>(home: &'a Path, root: &Path) -> Option<&'a Path> {
    let is_cluster =
        |folder: &&Path| folder.parent().is_some_and(|above| above.starts_with(root) && above.ends_with("clusters"));
    let is_part = |folder: &Path| {
        ["apps", "infra", "infrastructure", "tenants", BOOTSTRAP].iter().any(|name| folder.ends_with(name))
    };
    home.ancestors().find(is_cluster)?;
    home.ancestors().find(|folder| is_cluster(folder) || !is_part(folder))
}

/// The configured name, or else the folder's, made longer where names clash.
fn environment_names<'a>(
    folders: impl Iterator<Item = &'a PathBuf>,
    around: &Surroundings<'_>,
) -> BTreeMap<PathBuf, Environment> {
    fn endings(folder: &Path) -> impl Iterator<Item = (&Path, &Path)> {
        folder.ancestors().skip(1).filter_map(|above| Some((above, folder.strip_prefix(above).ok()?)))
    }
    let folders: BTreeSet<_> = folders.collect();
    let mut uses = FxHashMap::<_, usize>::default();
    folders.iter().flat_map(|folder| endings(folder)).for_each(|(_, ending)| *uses.entry(ending).or_default() += 1);
    let name = |folder: &PathBuf| {
        let holds_it = |path: &PathBuf| folder.starts_with(around.layout.resolve(path));
        if let Some((name, _)) = around.layout.environments.iter().find(|(_, config)| config.paths.iter().any(holds_it))
        {
            return name.clone();
        }
        let mut unique = endings(folder).filter(|(_, ending)| uses[ending] == 1);
        Environment(relative_path(folder, unique.next().map_or(Path::new("/"), |(above, _)| above)).into())
    };
    folders.iter().map(|&folder| (folder.clone(), name(folder))).collect()
}
