//! What the deployed objects say about Argo CD itself, gathered once for all Applications.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::{APPLICATION, APPLICATION_SET};
use crate::deploy::summary::Summary;
use crate::deploy::{Environment, Stage, Target, TargetKey, TargetKind};
use crate::manifest::Object;
use crate::tools::argocd::{Application, BuildOptions, Cluster, GROUP, LOCAL_NAME, Settings};
use crate::tools::{GapCause, Remote};
use crate::yaml::Node;

const SECRET_KINDS: [(&str, &str); 3] =
    [("", "Secret"), ("bitnami.com", "SealedSecret"), ("external-secrets.io", "ExternalSecret")];

#[derive(Default)]
pub struct Installation {
    pub settings: Arc<Settings>,
    /// Each with the target that deploys its Secret.
    clusters: Vec<(TargetKey, Cluster)>,
    /// The labels of the cluster Secrets that do not show a name and an address.
    pub unreadable_clusters: Vec<Node>,
    paths_by_url: FxHashMap<SmolStr, Arc<BTreeSet<SmolStr>>>,
    variants: FxHashMap<Holder, Variants>,
}

/// An Application or ApplicationSet: its kind, name and cluster, with each definition of what it deploys.
type Definitions<'a> = BTreeMap<(&'a str, &'a str, SmolStr), Vec<(Holder, &'a Object)>>;

impl Summary for Installation {
    fn new(stages: &[Arc<Stage>]) -> Self {
        let mut installation = Self::default();
        let mut definitions = Definitions::new();
        let mut has_unseen_settings = false;
        for stage in stages {
            installation.read_settings(stage);
            has_unseen_settings |= !stage.build.gaps.is_empty() && installs_argo_cd(stage);
            let clusters = stage.objects_of_kind("", "Secret").filter_map(|secret| Cluster::of_secret(secret));
            installation.clusters.extend(clusters.map(|cluster| (stage.target.key(), cluster)));
            let secrets = SECRET_KINDS.iter().flat_map(|(group, kind)| stage.objects_of_kind(group, kind));
            installation
                .unreadable_clusters
                .extend(secrets.filter_map(|it| Cluster::labels_if_unreadable(it).cloned()));
            for object in
                [APPLICATION, APPLICATION_SET].iter().flat_map(|(group, kind)| stage.objects_of_kind(group, kind))
            {
                let root = object.root().dig(&["spec", "template"]).unwrap_or(object.root());
                let Some(application) = Application::read(root) else { continue };
                installation.add_paths(&application);
                let destination = application.destination;
                let cluster = if destination.is_local() { LOCAL_NAME.into() } else { destination.cluster().into() };
                let holder = Holder::of(object, &stage.target);
                definitions.entry((object.kind(), object.name(), cluster)).or_default().push((holder, object));
            }
        }
        if has_unseen_settings {
            let all = BuildOptions { loads_from_anywhere: true, inflates_charts: true };
            Arc::make_mut(&mut installation.settings).build_options.get_or_insert(all);
        }
        installation.variants = variants(&definitions);
        installation
    }
}

impl Installation {
    /// Of clusters with one address, the one whose Secret is nearest to `parent`.
    pub fn clusters_for(&self, parent: &TargetKey) -> Vec<Cluster> {
        let distance = |key: &TargetKey| (key != parent, key.environment != parent.environment);
        let mut by_server = indexmap::IndexMap::<&str, &(TargetKey, Cluster)>::new();
        for candidate in &self.clusters {
            let known = by_server.entry(&candidate.1.server).or_insert(candidate);
            if distance(&candidate.0) < distance(&known.0) {
                *known = candidate;
            }
        }
        let mut clusters: Vec<_> = by_server.into_values().map(|(_, cluster)| cluster.clone()).collect();
        clusters.sort_by(|a, b| a.name.cmp(&b.name));
        clusters
    }

    pub fn paths_from(&self, url: &str) -> Arc<BTreeSet<SmolStr>> {
        self.paths_by_url.get(url).cloned().unwrap_or_default()
    }

    pub fn variants_of(&self, holder: &Holder) -> Variants {
        self.variants.get(holder).cloned().unwrap_or_default()
    }

    fn add_paths(&mut self, application: &Application) {
        for source in &application.sources {
            let paths = Arc::make_mut(self.paths_by_url.entry(source.url().into()).or_default());
            paths.extend(application.paths_of(source).into_iter().map(SmolStr::from));
        }
    }

    fn read_settings(&mut self, stage: &Stage) {
        let settings = Arc::make_mut(&mut self.settings);
        for object in stage.objects_of_kind("", "ConfigMap").chain(stage.objects_of_kind(GROUP, "ArgoCD")) {
            settings.add_object(object);
        }
        for values in stage.build.charts.unrendered_values.iter().filter_map(|stand_in| stand_in.root().get("values")) {
            settings.add_chart_values(values);
        }
    }
}

/// Goes by the names of the target, of what it would fetch and of its patches, since what it builds is not in sight.
fn installs_argo_cd(stage: &Stage) -> bool {
    let fetches_it = stage.build.gaps.iter().any(|gap| match &gap.cause {
        GapCause::NotFetched(Remote::Base(url) | Remote::File(url)) => url.contains("/argo-cd/"),
        _ => false,
    });
    fetches_it
        || ["argocd", "argo-cd"]
            .iter()
            .any(|name| stage.target.id.0.ends_with(name) || stage.target.path.ends_with(name))
        || stage
            .files_read()
            .any(|file| file.path().file_stem().is_some_and(|stem| stem.to_string_lossy().contains("argocd-cm")))
}

fn variants(definitions: &Definitions<'_>) -> FxHashMap<Holder, Variants> {
    let (mut local, mut remote) = (BTreeSet::new(), BTreeSet::new());
    for ((_, _, cluster), all) in definitions {
        // Within a cluster that is known to be one, two definitions are a conflict and no alternatives.
        let unplaced: Vec<_> = all.iter().filter(|(holder, _)| holder.is_in_unnamed_cluster()).collect();
        if (cluster == LOCAL_NAME || cluster.contains("{{")) && differ(&unplaced) {
            local.extend(unplaced.iter().map(|(holder, _)| holder));
        }
        if cluster != LOCAL_NAME && differ(&Vec::from_iter(all)) {
            remote.extend(all.iter().map(|(holder, _)| holder));
        }
    }
    let names = short_names(local.union(&remote).copied().filter(|holder| holder.is_in_unnamed_cluster()));
    let mut variants = FxHashMap::<_, Variants>::default();
    for &holder in local.union(&remote) {
        let name = names.get(holder).cloned().or_else(|| holder.target.environment.clone());
        let entry = variants.entry(holder.clone()).or_default();
        entry.local = name.clone().filter(|_| local.contains(holder));
        entry.others = name.filter(|_| remote.contains(holder));
    }
    variants
}

/// Whether several holders define the object, and not all as deploying the same.
fn differ(all: &[&(Holder, &Object)]) -> bool {
    const DEPLOYED: [&[&str]; 5] = [
        &["spec", "source"],
        &["spec", "sources"],
        &["spec", "generators"],
        &["spec", "template", "spec", "source"],
        &["spec", "template", "spec", "sources"],
    ];
    let Some((first_holder, first)) = all.first() else { return false };
    all.iter().any(|(holder, _)| holder != first_holder)
        && all.iter().any(|(_, object)| DEPLOYED.iter().any(|keys| object.root().dig(keys) != first.root().dig(keys)))
}

/// The shortest end of each holder's folder that no other has. Holders of one folder go by their targets' names.
fn short_names<'a>(holders: impl Iterator<Item = &'a Holder>) -> FxHashMap<&'a Holder, Environment> {
    let holders: Vec<_> = holders.collect();
    let ends = |folder: &'a Path| {
        let names: Vec<_> = folder.iter().collect();
        (0..names.len()).rev().map(move |start| names[start..].iter().collect::<PathBuf>())
    };
    let mut uses = FxHashMap::<_, usize>::default();
    for end in holders.iter().flat_map(|holder| ends(&holder.folder)) {
        *uses.entry(end).or_default() += 1;
    }
    let name = |holder: &'a Holder| match ends(&holder.folder).find(|end| uses[end] == 1) {
        Some(end) => end.iter().map(|name| name.to_string_lossy()).collect::<Vec<_>>().join("/").into(),
        None => holder.target.id.0.trim_start_matches("argocd:").into(),
    };
    holders.into_iter().map(|holder| (holder, Environment(name(holder)))).collect()
}

/// What is applied together with an Application: its target or, among loose files, its folder.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Holder {
    pub target: TargetKey,
    pub folder: PathBuf,
}

impl Holder {
    pub fn of(object: &Object, target: &Target) -> Self {
        let of_file = object.file().path().parent().filter(|_| target.kind == TargetKind::Files);
        Self { target: target.key(), folder: of_file.unwrap_or(&target.path).to_owned() }
    }

    pub fn is_in_unnamed_cluster(&self) -> bool {
        self.target.environment.as_ref().is_none_or(|environment| environment.0 == LOCAL_NAME)
    }
}

/// The name of a holder that has alternatives, for the destinations at which it has them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Variants {
    pub local: Option<Environment>,
    pub others: Option<Environment>,
}
