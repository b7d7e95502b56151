//! A `skaffold.yaml` and the configs that it requires, read into one project.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use super::{ResourceSelector, glob, profiles, upgrade};
use crate::source::{Code, EntryKind, FileId, Finding, Span, limits, nearest, normalize_path};
use crate::yaml::{Dialect, Documents, Node, Record, Strictness};

type Result<T> = std::result::Result<T, Box<Finding>>;

const DEFAULT_MANIFESTS: &str = "k8s/*.yaml";

/// What a config can deploy that is not previewed, with the code of the warning.
const NOT_PREVIEWED: [(&[&str], Code); 4] = [
    (&["manifests", "kpt"], Code::NotChecked),
    (&["manifests", "transform"], Code::NotChecked),
    (&["manifests", "remoteManifests"], Code::NotChecked),
    (&["deploy", "kubectl", "remoteManifests"], Code::NotChecked),
];

/// With one of these, a config does not fall back on the default manifests.
const WITHOUT_DEFAULT: [&[&str]; 4] =
    [&["manifests", "helm"], &["deploy", "helm"], &["deploy", "docker"], &["deploy", "cloudrun"]];

const KEYS_READ: [(&[&str], &str); 5] = [
    (&[], "build deploy manifests profiles requires resourceSelector"),
    (&["build"], "artifacts"),
    (&["manifests"], "rawYaml kustomize"),
    (&["deploy", "kubectl"], "manifests"),
    (&["resourceSelector"], "allow deny"),
];

#[derive(Clone, Debug, PartialEq)]
pub enum Manifests {
    Files(Vec<PathBuf>),
    Kustomization(PathBuf),
    HelmRelease(HelmRelease),
}

/// An entry of `helm.releases`.
#[derive(Clone, Debug, PartialEq)]
pub struct HelmRelease {
    pub fields: Node,
    /// Where its paths start.
    pub folder: PathBuf,
}

/// The config that deploys some manifests. Skaffold applies each by itself.
#[derive(Clone, Debug, PartialEq)]
pub struct Module {
    pub span: Span,
    pub default_namespace: Option<(SmolStr, Span)>,
}

#[derive(Clone, Debug)]
pub struct Artifact {
    pub name: SmolStr,
    pub span: Span,
    /// Where its config says `push: false`.
    pub not_pushed: Option<Span>,
}

#[derive(Debug, Default)]
pub struct Project {
    /// In the order of deployment.
    pub manifests: Vec<Manifests>,
    /// One for each of `manifests`.
    pub modules: Vec<Module>,
    pub artifacts: Vec<Artifact>,
    /// Images that serve something other than manifests: as another artifact's base, or in a `verify` step.
    pub used_elsewhere: FxHashSet<SmolStr>,
    /// Whether it deploys things that are not previewed.
    pub is_partial: bool,
    pub selector: ResourceSelector,
    pub findings: Vec<Finding>,
    pub(super) required_files: Vec<PathBuf>,
    /// The names of all that its configs have.
    pub(super) profiles: Vec<SmolStr>,
}

pub fn is_config(root: &Node) -> bool {
    root.text_of("apiVersion").is_some_and(|version| version.starts_with("skaffold/"))
}

impl Project {
    pub fn read(file: &Path, profiles: &[String], documents: &dyn Documents) -> Self {
        let mut reader = Reader::new(documents);
        let profiles: Vec<SmolStr> = profiles.iter().flat_map(|names| names.split(',')).map(Into::into).collect();
        // `-NAME` keeps a profile from activating by itself, which none does here.
        let profiles: Vec<_> = profiles.into_iter().filter(|name| !name.starts_with('-')).collect();
        reader.read_root(file, &profiles);
        for unknown in profiles.iter().filter(|&name| !reader.known_profiles.contains(name)) {
            let finding =
                failure(Span::start_of(FileId::of(file)), format!("no config has a profile named `{unknown}`"));
            let known = reader.known_profiles.join(", ");
            reader.project.findings.push(if known.is_empty() {
                *finding
            } else {
                finding.with_help(format!("the profiles are {known}"))
            });
        }
        if reader.project.findings.is_empty() && !reader.project.has_manifests() {
            let default = match reader.seen_configs.len() {
                1 if reader.default_folder.is_none() => String::new(),
                1 => format!(", and `{DEFAULT_MANIFESTS}` matches none"),
                _ => format!(", and `{DEFAULT_MANIFESTS}` is the default only for a single config"),
            };
            let message = format!("this config deploys nothing: it names no manifests{default}");
            reader.project.findings.push(Finding::new(Code::UnusedRule, Span::start_of(FileId::of(file)), message));
        }
        Self { profiles: reader.known_profiles, ..reader.project }
    }

    pub fn has_manifests(&self) -> bool {
        self.manifests.iter().any(|manifests| *manifests != Manifests::Files(Vec::new()))
    }
}

pub(super) fn failure(span: Span, message: String) -> Box<Finding> {
    Box::new(Finding::new(Code::BuildFailed, span, message))
}

/// Skaffold refuses keys that it does not know. They differ by version, so only slips of those read here are named.
fn reject_misspelt_keys(config: &Node) -> Result<()> {
    for (section, known) in KEYS_READ {
        for key in config.dig(section).map_or(&[][..], Node::entries).iter().map(|entry| &entry.key) {
            if let Some(meant) = nearest(&key.text, known.split(' ')).filter(|&meant| meant != key.text) {
                let finding = failure(key.span, format!("Skaffold has no field `{}`", key.text));
                return Err(Box::new(finding.with_help(format!("did you mean `{meant}`?"))));
            }
        }
    }
    Ok(())
}

/// A request for the configs of one file.
struct Requirement<'a> {
    file: &'a Path,
    /// All of them, when empty.
    names: &'a [(SmolStr, Span)],
    profiles: &'a [SmolStr],
    span: Span,
    depth: usize,
}

struct Reader<'a> {
    documents: &'a dyn Documents,
    project: Project,
    seen_configs: FxHashSet<Span>,
    /// Each with the default namespace that it was deployed to.
    seen_files: FxHashSet<(PathBuf, Option<SmolStr>)>,
    module: Module,
    /// The folder of the last config that names nothing to deploy.
    default_folder: Option<PathBuf>,
    known_profiles: Vec<SmolStr>,
}

impl<'a> Reader<'a> {
    fn new(documents: &'a dyn Documents) -> Self {
        let (seen_configs, seen_files) = Default::default();
        let (project, known_profiles, default_folder) = Default::default();
        let module = Module { span: Span::NONE, default_namespace: None };
        Self { documents, project, seen_configs, seen_files, module, default_folder, known_profiles }
    }

    fn read_root(&mut self, file: &Path, profiles: &[SmolStr]) {
        let span = Span::start_of(FileId::of(file));
        if let Err(finding) = self.read_file(&Requirement { file, names: &[], profiles, span, depth: 0 }) {
            self.project.findings.push(*finding);
        }
        // Skaffold has no default among several configs, remote ones included.
        if let Some(folder) = self.default_folder.clone().filter(|_| self.seen_configs.len() == 1) {
            self.add_files(glob::expand(&folder, DEFAULT_MANIFESTS, self.documents).unwrap_or_default());
        }
    }

    fn read_file(&mut self, wanted: &Requirement<'_>) -> Result<()> {
        if wanted.depth > limits::OVERLAY_DEPTH {
            let message = format!("configs require each other more than {} deep", limits::OVERLAY_DEPTH);
            return Err(Box::new(Finding::new(Code::LimitExceeded, wanted.span, message)));
        }
        let unreadable = |error| failure(wanted.span, format!("cannot read {}: {error}", wanted.file.display()));
        let parsed = self.documents.parsed(wanted.file, Dialect::Kustomize).map_err(unreadable)?;
        self.project.findings.extend(parsed.findings.iter().cloned());
        let configs: Vec<_> =
            parsed.documents.iter().map(|document| &document.root).filter(|root| is_config(root)).collect();
        if configs.is_empty() && parsed.findings.is_empty() {
            return Err(failure(wanted.span, format!("{} has no `apiVersion: skaffold/…`", wanted.file.display())));
        }
        let is_named = |root: &Node, name: &str| root.dig(&["metadata", "name"]).and_then(Node::text) == Some(name);
        if let Some((name, span)) =
            wanted.names.iter().find(|(name, _)| !configs.iter().any(|root| is_named(root, name)))
        {
            return Err(failure(*span, format!("{} has no config named `{name}`", wanted.file.display())));
        }
        for root in configs {
            let is_wanted = wanted.names.is_empty() || wanted.names.iter().any(|(name, _)| is_named(root, name));
            if is_wanted && self.seen_configs.insert(root.span) {
                self.read_config(root, wanted)?;
            }
        }
        Ok(())
    }

    fn read_config(&mut self, root: &Node, wanted: &Requirement<'_>) -> Result<()> {
        for name in profiles::names(root) {
            if !self.known_profiles.contains(&name) {
                self.known_profiles.push(name);
            }
        }
        let root = profiles::apply(&upgrade::upgraded(root), wanted.profiles)?;
        reject_misspelt_keys(&root)?;
        let config = Record::new(&root, "", Strictness::Lenient)?;
        config.records("requires", "", |entry| self.read_required(&entry, wanted))?;
        self.read_artifacts(&config)?;
        self.project.selector.add(&config)?;
        let namespace = root.dig(&["deploy", "kubectl", "defaultNamespace"]);
        let namespace = namespace.and_then(|node| Some((SmolStr::from(node.text()?), node.span)));
        let default_namespace = namespace.filter(|(name, _)| !name.is_empty() && !name.contains("{{"));
        self.module = Module { span: root.span, default_namespace };
        self.read_manifests(&config, wanted.file.parent().unwrap_or(wanted.file))
    }

    fn read_required(&mut self, entry: &Record<'_>, by: &Requirement<'_>) -> Result<()> {
        let path = entry.text("path")?;
        let remote =
            ["git", "googleCloudStorage", "googleCloudBuildRepoV2"].into_iter().find(|key| entry.get(key).is_some());
        if let Some(key) = remote.or(path.contains("://").then_some("path")) {
            self.seen_configs.insert(entry.span(key));
            self.skip(Code::NotChecked, entry.span(key), format!("the config required through `{key}` is remote"));
            return Ok(());
        }
        let mut file =
            if path.is_empty() { by.file.to_owned() } else { normalize_path(&by.file.with_file_name(path.as_str())) };
        if self.documents.kind(&file) == Some(EntryKind::Folder) {
            file.push("skaffold.yaml");
        }
        let activated = entry.records("activeProfiles", "", |profile| {
            let triggers = profile.texts("activatedBy")?;
            let is_active = triggers.is_empty() || triggers.iter().any(|(name, _)| by.profiles.contains(name));
            Ok(is_active.then_some(profile.text("name")?))
        })?;
        let profiles: Vec<_> = activated.into_iter().flatten().chain(by.profiles.iter().cloned()).collect();
        self.project.required_files.push(file.clone());
        let (names, span) = (&entry.texts("configs")?, entry.span("path"));
        self.read_file(&Requirement { file: &file, names, profiles: &profiles, span, depth: by.depth + 1 })
    }

    fn read_artifacts(&mut self, config: &Record<'_>) -> Result<()> {
        let Some(build) = config.record("build", "")? else { return Ok(()) };
        let push = build.node.dig(&["local", "push"]);
        let not_pushed = push.filter(|push| push.as_bool() == Some(false)).map(|push| push.span);
        let artifacts = build.records("artifacts", "", |artifact| {
            // The oldest schemas say `imageName`.
            let key = if artifact.get("imageName").is_some() { "imageName" } else { "image" };
            self.project.used_elsewhere.extend(artifact.records("requires", "", |base| base.text("image"))?);
            match (artifact.text(key)?, artifact.span(key)) {
                (name, span) if name.is_empty() => Err(failure(span, "this artifact has no `image`".into())),
                (name, span) => Ok(Artifact { name, span, not_pushed }),
            }
        })?;
        self.project.artifacts.extend(artifacts);
        let steps = [config.get("verify"), config.get("customActions"), config.node.dig(&["deploy", "docker"])];
        for step in steps.into_iter().flatten() {
            step.walk(&mut |_, node| self.project.used_elsewhere.extend(node.as_str().map(SmolStr::from)));
        }
        Ok(())
    }

    fn read_manifests(&mut self, config: &Record<'_>, folder: &Path) -> Result<()> {
        let section = |keys: &[&str]| {
            config
                .node
                .dig(keys)
                .filter(|node| !node.is_null())
                .map(|node| Record::new(node, "", Strictness::Lenient))
                .transpose()
        };
        let texts = |keys: &[&str], key| section(keys)?.map_or(Ok(Vec::new()), |section| section.texts(key));
        let patterns = [texts(&["manifests"], "rawYaml")?, texts(&["deploy", "kubectl"], "manifests")?].concat();
        let kustomize = section(&["manifests", "kustomize"])?.or(section(&["deploy", "kustomize"])?);
        let has_others = self.skip_unknown_renderers(config.node) | self.add_releases(config.node, folder);
        let is_there = |keys: &&[&str]| config.node.dig(keys).is_some_and(|section| !section.is_null());
        if patterns.is_empty() && kustomize.is_none() && !has_others && !WITHOUT_DEFAULT.iter().any(is_there) {
            self.default_folder = Some(folder.to_owned());
        }
        for (pattern, span) in patterns {
            self.add_pattern(folder, &pattern, span)?;
        }
        let Some(kustomize) = kustomize else { return Ok(()) };
        let mut paths = kustomize.texts("paths")?;
        if paths.is_empty() {
            paths.push((kustomize.text("path")?, kustomize.span("path")));
        }
        for (path, span) in paths {
            self.add_kustomization(folder, &path, span)?;
        }
        Ok(())
    }

    /// Returns whether there are any. One that is both rendered and deployed counts once.
    fn add_releases(&mut self, config: &Node, folder: &Path) -> bool {
        let listed = |section| config.dig(&[section, "helm", "releases"]).map_or(&[][..], Node::items);
        let is_rendered =
            |release: &&Node| listed("manifests").iter().any(|other| other.get("name") == release.get("name"));
        let releases: Vec<_> =
            listed("manifests").iter().chain(listed("deploy").iter().filter(|release| !is_rendered(release))).collect();
        for &fields in &releases {
            self.add(Manifests::HelmRelease(HelmRelease { fields: fields.clone(), folder: folder.to_owned() }));
        }
        // Skaffold can hand an image to a chart in parts, so no artifact is known to be unused.
        self.project.is_partial |= !releases.is_empty();
        !releases.is_empty()
    }

    fn add_pattern(&mut self, folder: &Path, pattern: &str, span: Span) -> Result<()> {
        if self.skip_if_not_local(pattern, span) {
            return Ok(());
        }
        let files = glob::expand(folder, pattern, self.documents)
            .map_err(|why| failure(span, format!("`{pattern}` is not a glob: {why}")))?;
        if files.is_empty() {
            self.project.findings.push(Finding::new(
                Code::UnusedRule,
                span,
                format!("`{pattern}` matches no manifest"),
            ));
        }
        self.add_files(files);
        Ok(())
    }

    fn add_files(&mut self, mut files: Vec<PathBuf>) {
        let namespace = self.module.default_namespace.as_ref().map(|(name, _)| name);
        files.retain(|file| self.seen_files.insert((file.clone(), namespace.cloned())));
        self.add(Manifests::Files(files));
    }

    fn add(&mut self, manifests: Manifests) {
        self.project.manifests.push(manifests);
        self.project.modules.push(self.module.clone());
    }

    fn add_kustomization(&mut self, folder: &Path, path: &str, span: Span) -> Result<()> {
        if self.skip_if_not_local(path, span) {
            return Ok(());
        }
        let folder = normalize_path(&folder.join(path));
        if self.documents.kind(&folder) != Some(EntryKind::Folder) {
            return Err(failure(span, format!("`{path}` is not a folder")));
        }
        self.add(Manifests::Kustomization(folder));
        Ok(())
    }

    /// Returns whether there are any.
    fn skip_unknown_renderers(&mut self, config: &Node) -> bool {
        let mut has_any = false;
        for (keys, code) in NOT_PREVIEWED {
            if let Some(entries) = config.dig(keys).filter(|entries| !entries.items().is_empty()) {
                self.skip(code, entries.span, format!("kubeloupe does not run `{}`", keys.join(".")));
                has_any = true;
            }
        }
        has_any
    }

    fn skip_if_not_local(&mut self, path: &str, span: Span) -> bool {
        let why = match path {
            _ if path.contains("://") => "is remote",
            _ if path.contains("{{") => "depends on Skaffold's environment",
            _ => return false,
        };
        self.skip(Code::NotChecked, span, format!("`{path}` {why}"));
        true
    }

    fn skip(&mut self, code: Code, span: Span, why: String) {
        self.project.is_partial = true;
        let finding = Finding::new(code, span, format!("{why}, so what it deploys is left out"));
        self.project
            .findings
            .push(finding.with_help("to see everything, pipe `skaffold render` into `kubeloupe check -`"));
    }
}
