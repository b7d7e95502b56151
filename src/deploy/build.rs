//! A target and a recipe to the objects that get deployed.

use std::path::PathBuf;
use std::sync::Arc;

use super::rebuild::Redo;
use super::{MissFinder, Mode, Reach, Target, TargetKind, helm};
use crate::discover::{Discovery, Inventory};
use crate::manifest::{Object, RuleId};
use crate::rewrite::{
    CompleteRewrite, ImagePass, ImageRule, ImageRules, Recipe, RecipeOverlay, Rewritten, RuleKind, chart_moves,
};
use crate::schema::KubeVersion;
use crate::source::{Finding, Span};
use crate::tools::files::Loaded;
use crate::tools::helm::Charts;
use crate::tools::kustomize::{self, Input};
use crate::tools::skaffold::{self, Manifests, Project, Rewriter};
use crate::tools::{Gap, Programs};
use crate::yaml::{Documents, Node};

/// Settings that the user would pass to the tool itself.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ToolOptions {
    pub skaffold: skaffold::Options,
    pub values_files: Vec<PathBuf>,
    pub helm: helm::HelmOptions,
    /// Transformer configurations given with `--config`.
    pub configurations: Vec<PathBuf>,
    /// Whether Flux's variables take the values of Secrets, which only manifests for a cluster may hold.
    pub reveals_secrets: bool,
    /// Whether `--registry` moves the addresses of charts too.
    pub moves_charts: bool,
}

#[derive(Clone, Copy)]
pub struct BuildRequest<'a> {
    pub target: &'a Target,
    pub mode: Mode,
    pub recipe: &'a Recipe,
    pub options: &'a ToolOptions,
    pub discovery: &'a Discovery,
    /// The version of the target's cluster, if the user has named one.
    pub kube_version: Option<KubeVersion>,
    pub documents: &'a dyn Documents,
    pub programs: &'a dyn Programs,
    pub kustomize_cache: &'a kustomize::Cache,
}

impl<'a> BuildRequest<'a> {
    pub fn kustomize(&self) -> kustomize::Context<'a> {
        let configurations = &self.options.configurations;
        kustomize::Context {
            documents: self.documents,
            programs: self.programs,
            configurations,
            cache: self.kustomize_cache,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Build {
    /// In the order in which the tool prints them. Partial when an error is among the findings.
    pub objects: Vec<Arc<Object>>,
    /// What went wrong in reading and building. An error here means that nothing may be printed.
    pub findings: Vec<Finding>,
    /// What could not be seen. With any, the objects are not all that is deployed.
    pub gaps: Vec<Gap>,
    pub charts: Charts,
    /// For each rule of the recipe, how many places it matched.
    pub hits: Vec<usize>,
    pub reach: Reach,
    pub(super) trace: BuildTrace,
    pub(super) redo: Redo,
}

/// What ran over the objects, from which a [`MissFinder`] works out what was missed.
#[derive(Clone, Debug, Default)]
pub(super) struct BuildTrace {
    /// The recipe, and whose behaviour it followed.
    pub recipe: Option<(Recipe, Mode)>,
    /// kustomize's passes over each object. Those past the end had none.
    pub image_passes: Vec<Arc<[ImagePass]>>,
    pub skaffold: Option<Arc<Rewriter>>,
    /// The image rules of a recipe that ran as `complete`.
    pub complete_images: Vec<ImageRule>,
    /// The positions, in order, of the objects that are items of a `List`.
    pub in_lists: Vec<usize>,
    /// What kustomize itself noticed, short of failing.
    pub remarks: Vec<Finding>,
    /// The places of the options that Argo CD wrote into a kustomization.
    pub argocd_rules: Vec<Span>,
    pub flux: Option<Arc<super::flux::Applied>>,
    /// The files and folders within its folder that Flux is told to leave out.
    pub ignored: Vec<PathBuf>,
}

impl BuildTrace {
    pub fn passes_over(&self, position: usize) -> &[ImagePass] {
        self.image_passes.get(position).map_or(&[], |passes| passes)
    }

    pub fn is_in_list(&self, position: usize) -> bool {
        self.in_lists.binary_search(&position).is_ok()
    }
}

/// A target's own tool takes the recipe into its one run. Any other mode works on what that tool gives.
pub fn build(request: &BuildRequest<'_>) -> Build {
    let mut build = match (request.target.kind, request.mode) {
        (TargetKind::Kustomize, Mode::Kustomize) => with_overlay(Input::Folder(&request.target.path), request),
        (TargetKind::Skaffold, Mode::Skaffold) => skaffold_project(request.recipe, request),
        (_, Mode::Complete) => without_recipe(request).complete(request),
        (_, Mode::Skaffold) => without_recipe(request).skaffold(&Project::default(), request.recipe, request),
        (_, Mode::Kustomize) => {
            let base = without_recipe(request);
            let mut build = with_overlay(Input::Objects(&base.objects), request);
            build.findings.splice(..0, base.findings);
            (build.gaps, build.charts) = (base.gaps, base.charts);
            Build { redo: Redo::Never, ..build }
        }
    };
    build.hits.resize(request.recipe.rules.len(), 0);
    if request.options.moves_charts && request.recipe.has(RuleKind::Registry) {
        build.move_charts(request.recipe);
    }
    build.trace.recipe = Some((request.recipe.clone(), request.mode));
    build
}

/// The request's recipe on a few objects that are already built without it. Skaffold's rules need the whole project.
pub fn build_part(objects: Vec<Arc<Object>>, request: &BuildRequest<'_>) -> Option<Build> {
    let as_files = Target { kind: TargetKind::Files, ..request.target.clone() };
    match request.mode {
        Mode::Kustomize => Some(with_overlay(Input::Objects(&objects), request)),
        Mode::Complete => {
            Some(Build { objects, ..Build::default() }.complete(&BuildRequest { target: &as_files, ..*request }))
        }
        Mode::Skaffold => None,
    }
}

fn without_recipe(request: &BuildRequest<'_>) -> Build {
    if let Some(spec) = &request.target.spec {
        return Build { redo: Redo::Never, ..spec.build(request) };
    }
    match request.target.kind {
        TargetKind::Files | TargetKind::Flux | TargetKind::ArgoCd => {
            Build { redo: Redo::Reread, ..Loaded::read(&request.target.files, request.documents).into() }
        }
        TargetKind::Helm => helm::build_chart(request),
        TargetKind::Kustomize => {
            kustomize::build(Input::Folder(&request.target.path), None, request.kustomize()).into()
        }
        TargetKind::Skaffold => skaffold_project(&Recipe::default(), request),
    }
}

fn with_overlay(input: Input<'_>, request: &BuildRequest<'_>) -> Build {
    let recipe = request.recipe;
    if recipe.is_empty() {
        return kustomize::build(input, None, request.kustomize()).into();
    }
    let overlay = overlay_for(input, request);
    let mut build = Build::from(kustomize::build(input, Some(&overlay), request.kustomize()));
    build.hits = build.overlay_hits(recipe);
    // kustomize has no rule for an image in parts, so a write changes those fields themselves.
    if let Some(rewritten) = crate::rewrite::rewrite_parts(&build.objects, recipe, request.discovery) {
        build.take(rewritten);
        build.redo = Redo::Never;
    }
    if recipe.has(RuleKind::Var) {
        // kustomize's own variables come from objects, so these are filled in afterwards.
        let inventory = Inventory::new(build.objects.clone(), request.discovery);
        let variables = recipe.iter().filter(|(_, rule)| rule.kind() == RuleKind::Var);
        build.take(CompleteRewrite::new(variables, &inventory, request.discovery).apply_to_all());
    }
    if recipe.has(RuleKind::Var) || recipe.has(RuleKind::Registry) {
        build.redo = Redo::Never;
    }
    build
}

/// `--registry` becomes an entry per image, and finding those takes a build of its own.
pub(super) fn overlay_for(input: Input<'_>, request: &BuildRequest<'_>) -> RecipeOverlay {
    if !request.recipe.has(RuleKind::Registry) {
        return RecipeOverlay::new(request.recipe, &[]);
    }
    let inventory = Inventory::new(kustomize::build(input, None, request.kustomize()).objects, request.discovery);
    let sites = inventory.indexes().flat_map(|index| inventory.sites(index).images());
    let images: Vec<_> =
        sites.filter(|site| site.allowed && site.parts.is_none()).map(|site| site.value.clone()).collect();
    RecipeOverlay::new(request.recipe, &images)
}

fn skaffold_project(recipe: &Recipe, request: &BuildRequest<'_>) -> Build {
    let mut project = Project::read(&request.target.path, &request.options.skaffold.profiles, request.documents);
    let mut build = Build { findings: project.findings.clone(), redo: Redo::Reread, ..Build::default() };
    let mut applied = super::skaffold::Applied::default();
    for (manifests, module) in project.manifests.iter().zip(&project.modules) {
        let part = match manifests {
            Manifests::Files(files) => Loaded::read(files, request.documents).into(),
            Manifests::HelmRelease(release) => {
                build.redo = Redo::Never;
                helm::build_skaffold_release(release, &project, request)
            }
            Manifests::Kustomization(folder) => {
                build.redo = Redo::Never;
                kustomize::build(Input::Folder(folder), None, request.kustomize()).into()
            }
        };
        build.append(applied.add(part, module, recipe, request));
    }
    if applied.is_adjusted {
        build.redo = Redo::Never;
    }
    super::skaffold::find_optional_uses(&mut project, &build, request);
    build.skaffold(&project, recipe, request)
}

impl Build {
    /// Whether kustomize made any of the objects, so that their files no longer hold them one for one.
    pub fn went_through_kustomize(&self) -> bool {
        self.reach.kustomize.is_some()
    }

    /// Whether the kustomization's entry at `place` matched or changed anything.
    pub fn has_use_for(&self, place: Span) -> bool {
        let changes = self.objects.iter().flat_map(|object| object.changes());
        self.matched_image_entries().chain(changes.map(|change| change.cause.span)).any(|span| span == place)
    }

    /// The places of the `images` entries that matched an image.
    pub fn matched_image_entries(&self) -> impl Iterator<Item = Span> {
        let passes = self.trace.image_passes.iter().flat_map(|passes| passes.iter());
        passes.flat_map(|pass| pass.matched.iter().map(|&entry| pass.rules[entry].cause.span))
    }

    /// Whether the value at `place` holds a Flux variable that was not substituted here.
    pub fn is_uncertain(&self, place: Span) -> bool {
        self.trace.flux.as_ref().is_some_and(|applied| applied.is_uncertain(place))
    }

    fn skaffold(mut self, project: &Project, recipe: &Recipe, request: &BuildRequest<'_>) -> Self {
        let rewriter =
            Arc::new(Rewriter::new(project, recipe, &request.options.skaffold, request.documents, &mut self.findings));
        let rewritten = rewriter.apply_to_all(&self.objects, &self.trace.in_lists, request.discovery);
        self.redo = if matches!(self.redo, Redo::Reread) {
            Redo::Skaffold(self.objects.as_slice().into())
        } else {
            Redo::Never
        };
        self.take(rewritten);
        self.reach.skaffold = project.selector.clone();
        self.trace.skaffold = Some(rewriter);
        self
    }

    fn complete(mut self, request: &BuildRequest<'_>) -> Self {
        if matches!(request.target.kind, TargetKind::Kustomize | TargetKind::Skaffold) {
            self.repair(request.discovery);
            self.redo = Redo::Never;
        }
        if request.recipe.is_empty() {
            return self;
        }
        let inventory = Inventory::new(self.objects.clone(), request.discovery);
        let completion = CompleteRewrite::new(request.recipe.iter(), &inventory, request.discovery);
        self.take(completion.apply_to_all());
        self.trace.complete_images = completion.image_rules().to_vec();
        self.redo = if matches!(self.redo, Redo::Reread) { Redo::Complete(inventory) } else { Redo::Never };
        self
    }

    fn move_charts(&mut self, recipe: &Recipe) {
        let (rules, objects) = (ImageRules::new(recipe.iter()), self.objects.clone());
        for (slot, object) in self.objects.iter_mut().zip(&objects) {
            for moved in chart_moves(object, &objects, &rules) {
                Arc::make_mut(slot).set(&moved.path, Node::string(moved.new), moved.cause);
                if let Some(RuleId(rule)) = moved.cause.rule {
                    self.hits[rule] += 1;
                }
            }
        }
        self.redo = Redo::Never;
    }

    /// Writes what the tool missed, which leaves what its configuration meant.
    fn repair(&mut self, discovery: &Discovery) {
        let inventory = Inventory::new(self.objects.clone(), discovery);
        // Backwards, so that no edit moves a part of a text that is still to come.
        for miss in MissFinder::new(&inventory).all_misses(self, &inventory).iter().rev().filter(|miss| miss.is_sure) {
            miss.repair(Arc::make_mut(&mut self.objects[miss.object.0]));
        }
    }

    fn take(&mut self, rewritten: Vec<Rewritten>) {
        for (slot, Rewritten { object, hits }) in self.objects.iter_mut().zip(rewritten) {
            *slot = object;
            for RuleId(rule) in hits {
                self.hits.resize(self.hits.len().max(rule + 1), 0);
                self.hits[rule] += 1;
            }
        }
    }

    /// Image rules count their matches, and the others their changes.
    pub(super) fn overlay_hits(&self, recipe: &Recipe) -> Vec<usize> {
        if recipe.is_empty() {
            return Vec::new();
        }
        let mut hits = vec![0; recipe.rules.len()];
        let is_about_images =
            |&RuleId(rule): &RuleId| matches!(recipe.rules[rule].kind(), RuleKind::Image | RuleKind::Registry);
        let changes = self.objects.iter().flat_map(|object| object.changes()).filter_map(|change| change.cause.rule);
        let passes = self.trace.image_passes.iter().flat_map(|passes| passes.iter());
        let matches = passes.flat_map(|pass| pass.matched.iter().filter_map(|&entry| pass.rules[entry].cause.rule));
        for RuleId(rule) in changes.filter(|rule| !is_about_images(rule)).chain(matches) {
            hits[rule] += 1;
        }
        hits
    }

    pub(super) fn append(&mut self, other: Self) {
        let offset = self.objects.len();
        self.trace.image_passes.resize(offset, Arc::default());
        self.trace.image_passes.extend(other.trace.image_passes);
        self.trace.in_lists.extend(other.trace.in_lists.iter().map(|position| position + offset));
        self.trace.remarks.extend(other.trace.remarks);
        self.trace.argocd_rules.extend(other.trace.argocd_rules);
        self.reach.kustomize = other.reach.kustomize.or(self.reach.kustomize.take());
        self.objects.extend(other.objects);
        self.findings.extend(other.findings);
        self.gaps.extend(other.gaps);
        self.charts.append(other.charts);
    }
}

impl From<Loaded> for Build {
    fn from(Loaded { objects, findings, in_lists }: Loaded) -> Self {
        Self { objects, findings, trace: BuildTrace { in_lists, ..BuildTrace::default() }, ..Self::default() }
    }
}

impl From<kustomize::Outcome> for Build {
    fn from(outcome: kustomize::Outcome) -> Self {
        let image_passes = outcome.image_passes.into_iter().map(Arc::from).collect();
        Self {
            objects: outcome.objects,
            findings: outcome.findings,
            gaps: outcome.gaps,
            charts: outcome.charts,
            hits: Vec::new(),
            reach: Reach { kustomize: Some(outcome.config), ..Reach::default() },
            trace: BuildTrace { image_passes, remarks: outcome.remarks, ..BuildTrace::default() },
            redo: outcome.replay.map_or(Redo::Never, Redo::Replay),
        }
    }
}
