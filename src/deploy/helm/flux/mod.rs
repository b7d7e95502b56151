//! Flux's HelmRelease.

mod source;
mod values;

use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use sha2::{Digest, Sha256};
use smol_str::{SmolStr, format_smolstr};

use super::{install, render};
use crate::deploy::{Build, BuildRequest, Declared, Environment, Spec, Surroundings, Target, TargetKind};
use crate::manifest::{Cause, Object};
use crate::source::{Code, Finding, Span};
use crate::tools::helm::{ChartSource, OwnValues, Release, Values};
use crate::tools::kustomize::{self, DefaultOrder, Input};
use crate::tools::{Gap, GapCause, Hides};
use crate::yaml::{FieldPath, Node};

pub(super) const HELM_RELEASE: (&str, &str) = ("helm.toolkit.fluxcd.io", "HelmRelease");

/// Helm's limit. Flux shortens a longer name to 40 bytes and a hash.
const LONGEST_NAME: usize = 53;

/// A HelmRelease with the place from which its references are looked up.
struct Declaration<'a> {
    object: &'a Object,
    spec: &'a Node,
    parent: &'a Target,
    around: &'a Surroundings<'a>,
}

#[derive(Debug)]
struct FluxRelease {
    object: Arc<Object>,
    /// None if its chart is not known.
    release: Option<Release>,
    gaps: Vec<Gap>,
    findings: Vec<Finding>,
}

pub(super) fn label(namespace: &str, name: &str, environment: Option<&Environment>) -> SmolStr {
    environment.map_or_else(|| format_smolstr!("{namespace}/{name}"), |own| format_smolstr!("{own} {namespace}/{name}"))
}

pub(super) fn declared(object: &Arc<Object>, parent: &Target, around: &Surroundings<'_>) -> Declared {
    let Some(spec) = object.root().get("spec") else { return Declared::default() };
    // One that names no chart is a patch, or a fault that its schema reports.
    if spec.dig(&["chart", "spec", "sourceRef"]).or(spec.get("chartRef")).is_none() {
        return Declared::default();
    }
    let environment = parent.environment.as_ref();
    let declaration = Declaration { object, spec, parent, around };
    let (namespace, mut name) = (object.namespace().unwrap_or("default"), object.name().to_owned());
    if environment.is_none() && declaration.differs_from_first() {
        name = format!("{name}@{}", parent.id);
    }
    let span = object.locate(&FieldPath::of_keys(&["metadata", "name"]));
    let mut flux = FluxRelease { object: object.clone(), release: None, gaps: Vec::new(), findings: Vec::new() };
    let target_namespace = declaration.text("targetNamespace").or(object.namespace());
    match declaration.chart() {
        Ok((chart, default_values)) => {
            let is_on = |keys: &[&str]| spec.dig(keys).and_then(Node::as_bool) == Some(true);
            let mut release = Release {
                label: label(namespace, &name, environment),
                name: Some(release_name(
                    object.name(),
                    declaration.text("releaseName"),
                    declaration.text("targetNamespace"),
                )),
                namespace: target_namespace.map(Into::into),
                version_span: declaration.version_span().unwrap_or(Span::NONE),
                default_values,
                values: declaration.values(&mut flux.gaps, &mut flux.findings),
                own_values: Some(OwnValues { anchor: object.span(), path: FieldPath::of_keys(&["spec", "values"]) }),
                ..Release::new(chart, span)
            };
            release.flags.skip_tests = !is_on(&["test", "enable"]);
            release.flags.skip_schema_validation = is_on(&["install", "disableSchemaValidation"]);
            release.flags.skip_hooks = is_on(&["install", "disableHooks"]) && is_on(&["upgrade", "disableHooks"]);
            release.flags.skip_crds =
                is_on(&["install", "skipCRDs"]) || spec.dig(&["install", "crds"]).and_then(Node::text) == Some("Skip");
            flux.release = Some(release);
        }
        Err(gap) => {
            flux.gaps.push(gap.hiding(target_namespace.map_or(Hides::Objects, |own| Hides::ObjectsIn(own.into()))))
        }
    }
    let path = match flux.release.as_ref().map(|release| &release.chart) {
        Some(ChartSource::Local(path)) => path.clone(),
        _ => PathBuf::new(),
    };
    let target = Target::declared(TargetKind::Helm, format!("helm:{namespace}/{name}"), path, span, flux);
    Declared { targets: vec![target.in_environment(environment.cloned())], ..Declared::default() }
}

impl Declaration<'_> {
    /// Without environments, overlays that are alternatives each have their own release of one name.
    fn differs_from_first(&self) -> bool {
        let (around, namespace) = (self.around, self.object.namespace());
        let sources = self.spec.get("valuesFrom").map_or(&[][..], Node::items).iter();
        let sources = sources.filter_map(|entry| Some((("", entry.text_of("kind")?), entry.text_of("name")?)));
        sources.chain([(HELM_RELEASE, self.object.name())]).any(|(kind, name)| {
            let both =
                around.find(None, kind, namespace, name).zip(around.find_for(self.parent, kind, namespace, name));
            both.is_some_and(|(first, own)| first.root() != own.root())
        })
    }

    fn text(&self, key: &str) -> Option<&str> {
        self.spec.text_of(key).filter(|text| !text.is_empty())
    }
}

pub(super) fn release_name(name: &str, release_name: Option<&str>, target_namespace: Option<&str>) -> SmolStr {
    let name = match (release_name, target_namespace) {
        (Some(given), _) => given.to_owned(),
        (None, Some(namespace)) => format!("{namespace}-{name}"),
        (None, None) => name.to_owned(),
    };
    if name.len() <= LONGEST_NAME {
        return name.into();
    }
    format_smolstr!("{}-{}", &name[..name.floor_char_boundary(40)], &format!("{:x}", Sha256::digest(&name))[..12])
}

/// With values that we do not have, Helm's refusal is not known to be the user's fault.
pub(super) fn excuse_failure(build: &mut Build, release: &Release) {
    let hides = release.namespace.clone().map_or(Hides::Objects, Hides::ObjectsIn);
    let is_helms = |finding: &mut Finding| finding.code == Code::BuildFailed && finding.span == release.span;
    for failure in build.findings.extract_if(.., is_helms) {
        let reason = format!("not all values of this release are known, and without them {}", failure.message);
        let gap = Gap::new(GapCause::UnknownValue, release.span, reason, "close the other gaps of this release");
        build.gaps.push(gap.hiding(hides.clone()));
    }
}

impl Spec for FluxRelease {
    fn applier(&self) -> Option<crate::deploy::Applier> {
        Some(crate::deploy::Applier::Helm(self.object.root().get("spec").cloned()))
    }

    fn build(&self, request: &BuildRequest<'_>) -> Build {
        let (gaps, findings) = (self.gaps.clone(), self.findings.clone());
        let Some(release) = self.release.as_ref().filter(|_| findings.is_empty()) else {
            return Build { gaps, findings, ..Build::default() };
        };
        let spec = self.object.root().get("spec").unwrap_or(self.object.root());
        let mut build = render(release, request);
        // Inline values are sites of the HelmRelease itself.
        let has_other_values =
            release.values.iter().filter(|values| matches!(values, Values::Tree(_) | Values::File { .. })).count()
                > usize::from(spec.get("values").is_some());
        if matches!(release.chart, ChartSource::Remote(_)) && !has_other_values {
            build.charts.unrendered_values.clear();
        }
        let mut has_variable = false;
        spec.walk(&mut |_, node| has_variable |= node.as_str().is_some_and(|text| text.contains("${")));
        if has_variable || !gaps.is_empty() {
            excuse_failure(&mut build, release);
        }
        build.gaps.extend(gaps);
        install::check(&mut build, request);
        for renderer in spec.get("postRenderers").map_or(&[][..], Node::items) {
            let includes_hooks = spec.text_of("postRenderStrategy") != Some("nohooks");
            if let Some(fields) = renderer.get("kustomize").filter(|_| !build.objects.is_empty()) {
                post_render(&mut build, fields, includes_hooks, request);
            }
        }
        self.add_metadata(&mut build, spec);
        install::fill_namespace(&mut build, release, request);
        build
    }
}

impl FluxRelease {
    /// `commonMetadata`, and then the labels by which Flux knows its objects.
    fn add_metadata(&self, build: &mut Build, spec: &Node) {
        let mut additions = Vec::new();
        for section in ["labels", "annotations"] {
            for entry in spec.dig(&["commonMetadata", section]).map_or(&[][..], Node::entries) {
                let cause = Cause::written(format!("commonMetadata: {}", entry.key.text), entry.value.span);
                additions.push((
                    FieldPath::of_keys(&["metadata", section, &entry.key.text]),
                    entry.value.clone(),
                    cause,
                ));
            }
        }
        let cause = Cause::written("Flux's own labels", self.object.locate(&FieldPath::of_keys(&["metadata", "name"])));
        for (key, value) in [("name", Some(self.object.name())), ("namespace", self.object.namespace())] {
            let path = FieldPath::of_keys(&["metadata", "labels", &format!("{}/{key}", HELM_RELEASE.0)]);
            additions.extend(value.map(|value| (path, Node::string(value), cause.clone())));
        }
        for object in &mut build.objects {
            for (path, value, cause) in &additions {
                Arc::make_mut(object).set(path, value.clone(), cause);
            }
        }
    }
}

/// One kustomization with only `patches` and `images`. What is in `crds/` does not go through it.
fn post_render(build: &mut Build, fields: &Node, includes_hooks: bool, request: &BuildRequest<'_>) {
    let mut kustomization = Node::map([("resources", Node::list([]))]).with_span(fields.span);
    for key in ["patches", "images"] {
        if let Some((map, value)) = kustomization.as_map_mut().zip(fields.get(key)) {
            map.insert(key, value.clone());
        }
    }
    let is_passed = |object: &Arc<Object>| {
        !build.charts.holding(object.span()).is_some_and(|chart| chart.is_from_crds(object.span()))
            && (includes_hooks || !install::is_hook(object))
    };
    let passed: Vec<_> = build.objects.iter().filter(|object| is_passed(object)).cloned().collect();
    let input = Input::Over { objects: &passed, kustomization: &kustomization, order: DefaultOrder::AsLoaded };
    let mut after =
        Build::from(kustomize::build(input, None, kustomize::Context { configurations: &[], ..request.kustomize() }));
    let positions: FxHashMap<_, _> =
        after.objects.iter().enumerate().map(|(position, object)| (object.span(), position)).collect();
    let (mut objects, mut passes) = (Vec::new(), Vec::new());
    for (position, object) in build.objects.iter().enumerate() {
        let earlier = build.trace.passes_over(position);
        let (object, later) = match positions.get(&object.span()) {
            Some(&position) => (&after.objects[position], after.trace.passes_over(position)),
            None if is_passed(object) => continue,
            None => (object, &[][..]),
        };
        objects.push(object.clone());
        passes.push([earlier, later].concat().into());
    }
    (build.objects, build.trace.image_passes, build.trace.in_lists) = (objects, passes, Vec::new());
    build.reach.kustomize = after.reach.kustomize.take();
    build.trace.remarks.append(&mut after.trace.remarks);
    build.findings.append(&mut after.findings);
}
