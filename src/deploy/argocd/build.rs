//! An Application to the objects that Argo CD applies.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::{SmolStr, format_smolstr};

use super::location::Location;
use crate::deploy::{Applier, Build, BuildRequest, SourceRule, Spec, helm};
use crate::manifest::{GroupKind, Object};
use crate::schema::Scope;
use crate::source::{Code, EntryKind, Finding, Severity, Span, nearest, normalize_path, relative_path};
use crate::tools::argocd::{
    self, Application, BuildOptions, Fault, ReleaseInputs, Settings, Source, Tool, Variables, into_namespace, refusal,
};
use crate::tools::helm::{ChartSource, RemoteChart};
use crate::tools::kustomize::{self, DefaultOrder, Input, LoadRestriction, Supplied};
use crate::tools::{Gap, GapCause, Hides};
use crate::yaml::{FieldPath, Strictness};

#[derive(Debug)]
pub struct ApplicationSpec {
    pub application: Application,
    /// For each source, its repository.
    pub(super) locations: Vec<Result<Location, Gap>>,
    pub(super) settings: Arc<Settings>,
    pub(super) commit: SmolStr,
    /// The Application or the ApplicationSet.
    pub declared_by: Span,
    pub is_generated: bool,
    pub(super) applier: Applier,
    /// Whether it is made for a cluster that its Argo CD may not manage.
    pub(super) is_uncertain: bool,
}

impl Spec for ApplicationSpec {
    fn applier(&self) -> Option<Applier> {
        Some(self.applier.clone())
    }

    fn build(&self, request: &BuildRequest<'_>) -> Build {
        let mut build = Build::default();
        for position in 0..self.application.sources.len() {
            match self.build_source(position, request) {
                Ok(part) if self.application.sources.len() == 1 => build = part,
                Ok(part) => build.append(part),
                Err(fault) => fault.add_to(&mut build.findings, &mut build.gaps),
            }
        }
        let defined_here = scopes_defined_in(&build);
        into_namespace(&mut build.objects, &self.application.destination, |object| {
            let defined = defined_here.get(&object.group_kind());
            defined.map_or_else(|| request.discovery.is_cluster_scoped(object), |&scope| scope == Scope::Cluster)
        });
        keep_last_duplicates(&mut build);
        build
    }
}

impl ApplicationSpec {
    /// None unless that source is a folder of this repository.
    pub fn folder_of(&self, position: usize) -> Option<PathBuf> {
        let root = &self.locations.get(position)?.as_ref().ok()?.root;
        Some(normalize_path(&root.join(self.application.sources[position].path()?))).filter(|it| it.starts_with(root))
    }

    fn build_source(&self, position: usize, request: &BuildRequest<'_>) -> argocd::Result<Build> {
        let written = &self.application.sources[position];
        if let Some(chart) = remote_chart(written) {
            return self.chart(position, written, ChartSource::Remote(chart), None, request);
        }
        let Some(path) = written.path() else { return Ok(Build::default()) };
        let location = self.locations[position].clone()?;
        let folder = self.folder(path, written.span("path"), &location, request)?;
        let source = written.overridden(&folder, &self.application.name, request.documents)?;
        match source.tool(&folder, request.documents)? {
            Tool::Kustomize => {
                self.kustomization(&source, &location.root, &folder, self.settings.build_options, request)
            }
            Tool::Helm => self.chart(
                position,
                &source,
                ChartSource::Local(folder.clone()),
                Some((&location.root, &folder)),
                request,
            ),
            Tool::Directory => {
                let (files, gaps) = argocd::read_directory(&folder, &source, request.documents)?;
                let mut build = Build { gaps, ..Build::default() };
                for loaded in files {
                    build.append(loaded.into());
                }
                Ok(build)
            }
            Tool::Plugin => {
                let name = source.options(Tool::Plugin).and_then(|plugin| plugin.text_of("name"));
                if let Some(options) = name.and_then(|name| self.settings.kustomize_plugin(name)) {
                    return self.kustomization(&source, &location.root, &folder, Some(options), request);
                }
                let span = source.0.locate_key(&FieldPath::of_keys(&["plugin"]));
                let reason = "a plugin of Argo CD builds this source, and kubeloupe runs none";
                let help = "pipe in what it gives: argocd app manifests NAME | kubeloupe check -";
                Err(Gap::new(GapCause::NeedsProgram, span, reason, help).into())
            }
        }
    }

    fn folder(
        &self,
        path: &str,
        span: Span,
        location: &Location,
        request: &BuildRequest<'_>,
    ) -> argocd::Result<PathBuf> {
        let folder = normalize_path(&location.root.join(path));
        let name = &self.application.name;
        if path.starts_with('/') || !folder.starts_with(&location.root) {
            return Err(refusal(span, format!("Argo CD refuses the path `{path}`, which leads out of the repository")));
        }
        match request.documents.kind(&folder) {
            Some(EntryKind::Folder) => return Ok(folder),
            Some(EntryKind::File) => {
                return Err(refusal(span, format!("the path `{path}` is a file, and must be a folder")));
            }
            None => {}
        }
        let message = format!("the path `{path}` of the Application `{name}` does not exist");
        if self.is_uncertain {
            let reason = format!("{message}; its cluster may belong to another of this repository's Argo CDs");
            let help = "`ignore` the folders of the other Argo CDs in .kubeloupe.yaml";
            return Err(Gap::new(GapCause::UnknownValue, span, reason, help).into());
        }
        let siblings = folder.parent().map(|parent| request.documents.entries(parent)).unwrap_or_default();
        let siblings: Vec<_> = siblings.iter().map(|entry| relative_path(entry, &location.root)).collect();
        let near = nearest(&relative_path(&folder, &location.root), siblings.iter().map(String::as_str));
        let rule = match location.rule {
            SourceRule::Fetched => "the source is a fetched copy, which `kubeloupe fetch` renews".to_owned(),
            rule => format!("the source is taken for this repository because {rule}"),
        };
        let help = near.map_or(rule.clone(), |near| format!("did you mean `{near}`? ({rule})"));
        let mut finding = Finding::new(Code::BuildFailed, span, message).with_help(help);
        if self.is_generated {
            finding = finding.with_related(request.target.declared_at, "it is made for this");
        }
        Err(finding.into())
    }

    fn variables<'a>(&'a self, source: &'a Source, kube_version: &'a str) -> Variables<'a> {
        Variables { application: &self.application, source, commit: &self.commit, kube_version }
    }

    fn kustomization(
        &self,
        source: &Source,
        root: &Path,
        folder: &Path,
        flags: Option<BuildOptions>,
        request: &BuildRequest<'_>,
    ) -> argocd::Result<Build> {
        let Some(mut kustomization) = kustomize::read_kustomization(folder, request.documents)? else {
            let message = format!(
                "this source is built by kustomize, and `{}` holds no kustomization",
                relative_path(folder, root)
            );
            return Err(refusal(source.span("path"), message));
        };
        let mut supplied_rules = FxHashSet::default();
        if let Some(options) = source.options(Tool::Kustomize) {
            let version = kube_version(request);
            argocd::edit_kustomization(
                &mut kustomization,
                folder,
                options,
                &self.variables(source, &version),
                request.documents,
            )?;
            options.walk(&mut |_, node| {
                supplied_rules.extend(node.entries().iter().map(|entry| entry.key.span).chain([node.span]))
            });
        }
        let options = flags.unwrap_or_default();
        let restriction =
            if options.loads_from_anywhere { LoadRestriction::Within(root) } else { LoadRestriction::RootOnly };
        let supplied = Supplied {
            folder,
            kustomization: &kustomization,
            strictness: Strictness::Exact,
            restriction,
            order: DefaultOrder::Legacy,
        };
        let mut build = Build::from(kustomize::build(Input::Supplied(&supplied), None, request.kustomize()));
        build.trace.argocd_rules.extend(supplied_rules);
        if flags.is_some_and(|options| !options.inflates_charts)
            && !argocd::items(&kustomization, "helmCharts").is_empty()
        {
            let span = kustomization.locate_key(&FieldPath::of_keys(&["helmCharts"]));
            let finding =
                Finding::new(Code::BuildFailed, span, "Argo CD refuses `helmCharts` unless kustomize may run helm")
                    .with_severity(Severity::Warning)
                    .with_help("add `--enable-helm` to `kustomize.buildOptions` in the ConfigMap `argocd-cm`");
            build.findings.push(finding);
        }
        Ok(build)
    }

    fn chart(
        &self,
        position: usize,
        source: &Source,
        chart: ChartSource,
        folders: Option<(&Path, &Path)>,
        request: &BuildRequest<'_>,
    ) -> argocd::Result<Build> {
        let referenced = |name: &str| {
            let position = self.application.sources.iter().position(|source| source.reference() == Some(name))?;
            let hides =
                self.application.destination.namespace().map_or(Hides::Objects, |it| Hides::ObjectsIn(it.into()));
            Some(
                self.locations[position]
                    .clone()
                    .map(|location| location.root)
                    .map_err(|gap| Fault::from(gap.hiding(hides))),
            )
        };
        let version = kube_version(request);
        let variables = &self.variables(source, &version);
        let inputs = ReleaseInputs {
            variables,
            folders,
            referenced: &referenced,
            documents: request.documents,
            programs: request.programs,
        };
        let mut release = argocd::release(chart, &inputs)?;
        release.label = match position {
            0 => format_smolstr!("{}", request.target.key()),
            _ => format_smolstr!("{} source {}", request.target.key(), position + 1),
        };
        Ok(helm::build_release(&release, request))
    }
}

fn kube_version(request: &BuildRequest<'_>) -> String {
    request.kube_version.map(|version| version.to_string()).unwrap_or_default()
}

/// An address without a scheme is a registry's.
fn remote_chart(source: &Source) -> Option<RemoteChart> {
    let (url, version) = (source.url(), source.revision().into());
    match source.chart() {
        _ if url.starts_with("oci://") && source.chart().is_none_or(|name| url.rsplit('/').next() == Some(name)) => {
            source.path().or(source.chart())?;
            let (registry, name) = url.trim_end_matches('/').rsplit_once('/')?;
            Some(RemoteChart::Repository { url: registry.into(), name: name.into(), version })
        }
        Some(name) if url.contains("://") => {
            Some(RemoteChart::Repository { url: url.into(), name: name.into(), version })
        }
        Some(name) => Some(RemoteChart::Repository { url: format_smolstr!("oci://{url}"), name: name.into(), version }),
        None => None,
    }
}

fn scopes_defined_in(build: &Build) -> FxHashMap<GroupKind, Scope> {
    let definition = |crd: &Object| {
        let spec = crd.root().get("spec")?;
        let kind = GroupKind::new(spec.text_of("group")?, spec.get("names")?.text_of("kind")?);
        Some((kind, if spec.text_of("scope") == Some("Cluster") { Scope::Cluster } else { Scope::Namespaced }))
    };
    let crds = build.objects.iter().filter(|object| object.is("apiextensions.k8s.io", "CustomResourceDefinition"));
    crds.filter_map(|crd| definition(crd)).collect()
}

fn keep_last_duplicates(build: &mut Build) {
    let mut latest = FxHashMap::default();
    let mut is_kept = vec![true; build.objects.len()];
    let name = FieldPath::of_keys(&["metadata", "name"]);
    for (position, object) in build.objects.iter().enumerate().filter(|(_, object)| !object.name().is_empty()) {
        let Some(earlier) = latest.insert(object.id(), position) else { continue };
        is_kept[earlier] = false;
        let message = format!("{} is in this Application twice, and Argo CD applies only this one", object.id());
        let finding = object.finding(Code::DuplicateObject, &name, message).with_severity(Severity::Warning);
        build.findings.push(finding.with_related(build.objects[earlier].locate(&name), "this one is dropped"));
    }
    if is_kept.contains(&false) {
        let trace = &mut build.trace;
        trace.in_lists.clear();
        retain(&mut trace.image_passes, &is_kept);
        retain(&mut build.objects, &is_kept);
    }
}

fn retain<T>(items: &mut Vec<T>, is_kept: &[bool]) {
    let mut is_kept = is_kept.iter();
    items.retain(|_| is_kept.next() == Some(&true));
}
