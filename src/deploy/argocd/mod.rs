//! Argo CD Applications as targets, written out or made by an ApplicationSet.
//!
//! Each destination is an environment. `in-cluster` means the cluster that the Application itself is deployed to. Where
//! folders are alternatives, defining the same Application in different ways, each is taken for an Argo CD of its own
//! and names its environments. All that an Application refers to is looked up when it is declared, so that its build
//! reads nothing but files.

mod build;
mod environment;
mod installation;
mod location;

use std::path::PathBuf;
use std::sync::Arc;

pub use build::ApplicationSpec;
use environment::Environments;
use installation::Installation;
use location::locate;
use smol_str::SmolStr;

use super::declare::DeployTool;
use super::{Applier, Declared, Surroundings, Target, TargetKind};
use crate::manifest::Object;
use crate::source::{Finding, Span};
use crate::tools::argocd::{self, Application, Cluster, GROUP, Generated, Inputs, is_unresolved};
use crate::tools::{Gap, GapCause};
use crate::yaml::{Documents, FieldPath, Node};

const APPLICATION: (&str, &str) = (GROUP, "Application");
const APPLICATION_SET: (&str, &str) = (GROUP, "ApplicationSet");

pub(super) const TOOL: DeployTool =
    DeployTool { kinds: &[APPLICATION, APPLICATION_SET], declared, entries: |_, _| Declared::default() };

/// What the Applications of one object have in common.
struct Declarer<'a> {
    object: &'a Object,
    around: &'a Surroundings<'a>,
    environments: Environments,
}

fn declared(object: &Arc<Object>, parent: &Target, around: &Surroundings<'_>) -> Declared {
    let declarer = Declarer { object, around, environments: Environments::new(object, parent, around) };
    let mut declared = Declared::default();
    if object.kind() == APPLICATION.1 {
        declarer.add(object.root(), object.locate(&FieldPath::of_keys(&["metadata", "name"])), &mut declared);
    } else {
        let expansion = argocd::expand(object.root(), &declarer);
        for fault in expansion.faults {
            fault.add_to(&mut declared.findings, &mut declared.gaps);
        }
        for Generated { root, origin } in &expansion.applications {
            declarer.add(root, *origin, &mut declared);
        }
    }
    let about_object = |finding| Finding { subject: Some(object.subject()), ..finding };
    Declared { findings: declared.findings.into_iter().map(about_object).collect(), ..declared }
}

impl Declarer<'_> {
    /// An ApplicationSet adds the finalizer to its Applications, unless it is told to preserve their objects.
    fn applier(&self, application: &Node) -> Applier {
        let finalizers = application.dig(&["metadata", "finalizers"]).map_or(&[][..], Node::items);
        let has_finalizer =
            finalizers.iter().filter_map(Node::text).any(|it| it.starts_with("resources-finalizer.argocd.argoproj.io"));
        let preserves = self.object.root().dig(&["spec", "syncPolicy", "preserveResourcesOnDeletion"]);
        let gains_one = self.object.kind() == APPLICATION_SET.1 && preserves.and_then(Node::as_bool) != Some(true);
        let sync_policy = application.dig(&["spec", "syncPolicy"]).cloned().unwrap_or_else(Node::null);
        Applier::ArgoCd { sync_policy, cascades: has_finalizer || gains_one }
    }

    fn add(&self, root: &Node, declared_at: Span, declared: &mut Declared) {
        let Some(application) = Application::read(root) else { return };
        if let Some(gap) = unresolved(&application, self.object.span()) {
            if declared.gaps.last().is_none_or(|last| last.span != gap.span) {
                declared.gaps.push(gap);
            }
            return;
        }
        let id = format!("argocd:{}", application.name);
        let environment = self.environments.of(&application.destination);
        let is_set = self.object.kind() == APPLICATION_SET.1;
        let locations: Vec<_> = application.sources.iter().map(|it| locate(it, &application, self.around)).collect();
        let copy = locations.iter().flatten().next().and_then(|first| self.around.programs.copy_holding(&first.root));
        let commit = copy.as_ref().map(|copy| &copy.version).or(self.around.repository.git.head.as_ref());
        let spec = ApplicationSpec {
            locations,
            settings: self.around.ask(|installation: &Installation| installation.settings.clone()),
            commit: commit.map(SmolStr::from).unwrap_or_default(),
            declared_by: self.object.span(),
            is_generated: is_set,
            applier: self.applier(root),
            is_uncertain: is_set && self.environments.is_guess(&application.destination),
            application,
        };
        let path = (0..spec.locations.len()).find_map(|position| spec.folder_of(position)).unwrap_or_default();
        let target = Target::declared(TargetKind::ArgoCd, id, path, declared_at.or(self.object.span()), spec);
        declared.targets.push(target.in_environment(Some(environment)));
    }
}

impl Inputs for Declarer<'_> {
    fn documents(&self) -> &dyn Documents {
        self.around.documents
    }

    fn clusters(&self) -> &[Cluster] {
        &self.environments.clusters
    }

    fn unreadable_clusters(&self) -> &[Node] {
        &self.environments.unreadable_clusters
    }

    fn repository(&self, generator: &Node) -> argocd::Result<PathBuf> {
        Ok(location::of_generator(generator, self.around)?.root)
    }
}

/// A template's parameter that had no value, or a blank that some script fills in.
fn unresolved(application: &Application, fallback: Span) -> Option<Gap> {
    let destination = &application.destination;
    let mut fields: Vec<(SmolStr, Span)> = vec![
        (application.name.clone(), fallback),
        (destination.name.clone(), destination.span),
        (destination.server.clone(), destination.span),
    ];
    fields.extend(application.sources.iter().filter_map(|source| Some((source.path()?.into(), source.span("path")))));
    let (text, span) = fields.into_iter().find(|(text, _)| is_unresolved(text) || text.contains(['$', '<']))?;
    let reason = format!("`{text}` is not filled in, so what this Application deploys is unknown");
    let help = "check the parameter's name; a cluster's labels can be given under `clusters` in .kubeloupe.yaml";
    Some(Gap::new(GapCause::UnknownValue, span.or(fallback), reason, help))
}
