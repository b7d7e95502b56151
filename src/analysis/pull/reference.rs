//! Step 1: does it parse?

use smol_str::SmolStr;

use super::Remark;
use super::diagnosis::resolved;
use crate::discover::{Confidence, Inventory, ObjectIndex, Site};
use crate::manifest::{ImageFault, ImageRef, Object, Placeholder};
use crate::source::{Code, Finding, Fix, Severity, Span};
use crate::tools::PLACEHOLDER_TAG;
use crate::tools::flux::{Variables, variables_in};
use crate::yaml::{FieldPath, Node, ScalarKind, Style};

/// Custom resources such as Istio's and KubeVirt's name an image by URL.
const IMAGE_SCHEMES: [&str; 2] = ["oci://", "docker://"];
const OPENSHIFT_TRIGGERS: &str = "image.openshift.io/triggers";

/// One field that holds an image.
pub struct ImageUse<'a> {
    inventory: &'a Inventory,
    pub index: ObjectIndex,
    pub object: &'a Object,
    pub site: &'a Site,
    /// The pod spec that it is in, if any.
    pub pod: Option<&'a FieldPath>,
    /// The whole reference, also where a custom resource keeps it in several fields.
    pub text: SmolStr,
    /// It holds a variable whose value Flux has and we lack.
    awaits_variable: bool,
}

impl<'a> ImageUse<'a> {
    /// The images of one object. Those that are only `possible` count when they are split or the user allows them.
    pub fn all(inventory: &'a Inventory, index: ObjectIndex) -> impl Iterator<Item = Self> {
        let (object, sites) = (inventory.object(index), inventory.sites(index));
        sites.images().filter(|site| !site.value.is_empty()).filter_map(move |site| {
            let pod = sites.pods.iter().map(|pod| &pod.spec).find(|spec| spec.covers(&site.path));
            let image = Self { inventory, index, object, site, pod, text: site.value.clone(), awaits_variable: false };
            let counts = site.confidence != Confidence::Possible || site.allowed || site.parts.is_some();
            counts.then(|| if pod.is_some() { image } else { Self { text: image.without_scheme(), ..image } })
        })
    }

    /// For an object of a Flux Kustomization that has these variables.
    pub(super) fn substituted_with(self, variables: Option<&Variables>) -> Self {
        let is_withheld = |name| variables.is_some_and(|variables| variables.is_withheld(name));
        let awaits_variable = variables_in(&self.text).any(is_withheld);
        Self { awaits_variable, ..self }
    }

    fn without_scheme(&self) -> SmolStr {
        let value = self.site.value.as_str();
        IMAGE_SCHEMES.iter().find_map(|url| value.strip_prefix(url)).unwrap_or(value).into()
    }

    pub(super) fn sibling(&self, key: &str) -> Option<&'a Node> {
        self.object.root().at(&self.site.path.parent()?)?.get(key)
    }

    /// The value before any rewrite, and its place.
    pub(super) fn as_written(&self) -> (SmolStr, Span) {
        let is_replaced =
            |old: &&Node| self.site.part.is_none() && self.site.parts.is_none() && old.text() != Some(&self.site.value);
        let old = self.object.origin(&self.site.path).filter(is_replaced);
        let (text, span) = old.map_or((None, self.site.span), |old| (old.text(), old.span));
        (text.map_or_else(|| self.text.clone(), SmolStr::from), span.or(self.object.span()))
    }

    pub(super) fn origin(&self) -> Span {
        self.site.parts.as_ref().and_then(|parts| parts.origin()).map_or(self.site.span, |part| part.span)
    }

    pub(super) fn pod_namespace(&self) -> Option<&str> {
        let text = |keys: &[&str]| self.object.root().dig(keys).and_then(Node::text);
        match (self.object.group(), self.object.kind()) {
            ("helm.toolkit.fluxcd.io", "HelmRelease") => text(&["spec", "targetNamespace"]).or(self.object.namespace()),
            ("argoproj.io", "Application" | "ApplicationSet") => text(&["spec", "destination", "namespace"]),
            _ => self.object.namespace(),
        }
    }

    /// A chart's `global.imageRegistry` usually takes the place of each image's own.
    pub(super) fn other_global_registry(&self, image: ImageRef<'_>) -> Option<&'a Node> {
        let steps = self.site.path.steps();
        let values = steps.iter().position(|step| matches!(step.as_key(), Some("values" | "valuesObject")))?;
        let values = self.object.root().at(&steps[..=values].iter().cloned().collect())?;
        let is_other = |registry: &&Node| {
            registry.as_str().is_some_and(|text| !text.is_empty() && !image.full_name().starts_with(text))
        };
        values.dig(&["global", "imageRegistry"]).filter(is_other)
    }

    /// Image volumes and `oci://` URLs take any artifact.
    pub(super) fn takes_any_artifact(&self) -> bool {
        self.site.value.starts_with("oci://") || (self.pod.is_some() && self.site.path.last_key() == Some("reference"))
    }

    /// The setting by which the tool that builds this image keeps it out of every registry.
    pub(super) fn not_pushed(&self) -> Option<Span> {
        self.object.changes_at(&self.site.path).last()?.cause.not_pushed
    }

    /// What gives the image its real value after these files.
    fn filled_in_by(&self) -> Option<&'static str> {
        let has_trigger = || {
            self.object.is("apps.openshift.io", "DeploymentConfig")
                || self.object.root().dig(&["metadata", "annotations", OPENSHIFT_TRIGGERS]).is_some()
        };
        match self.text.trim() {
            _ if self.awaits_variable => Some("Flux"),
            "auto" => Some("Istio's injector"),
            text if ImageRef::split(text).tag == Some(PLACEHOLDER_TAG) => Some("Skaffold's build"),
            "" if has_trigger() => Some("an OpenShift image trigger"),
            text => {
                let placeholder = Placeholder::find(text)?;
                let by_flux = || (placeholder.text.starts_with("${") && self.flux_substitutes()).then_some("Flux");
                placeholder.filled_in_by(self.object.group()).or_else(by_flux)
            }
        }
    }

    fn flux_substitutes(&self) -> bool {
        let namespaces = [Some("flux-system"), self.object.namespace()];
        let mut syncs = namespaces.into_iter().flat_map(|namespace| self.inventory.of_kind("Kustomization", namespace));
        syncs.any(|&sync| self.inventory.object(sync).root().dig(&["spec", "postBuild"]).is_some())
    }

    /// Outside a pod spec a missing tag need not mean `latest`: operators add versions of their own.
    pub(super) fn awaits_tag(&self) -> bool {
        self.pod.is_none()
            && matches!(ImageRef::parse(&self.text), Ok(ImageRef { tag: None, digest: None, .. }))
            && (self.site.lacks_tag()
                || self.site.path.last_key() != Some("image")
                || self.sibling("version").is_some())
    }

    /// The reference, if it is valid and final.
    pub fn reference(&self) -> Option<ImageRef<'_>> {
        ImageRef::parse(&self.text).ok().filter(|_| self.filled_in_by().is_none() && !self.awaits_tag())
    }

    /// The `invalid-image` finding, if there is one.
    pub fn fault(&self) -> Option<Finding> {
        let finding = match ImageRef::parse(&self.text) {
            Ok(_) => self.retyped_tag()?,
            Err(_) if self.filled_in_by().is_some() => return None,
            Err(fault) => self.grammar_finding(&fault),
        };
        let is_sure = self.site.confidence == Confidence::Certain;
        Some(if is_sure { finding } else { finding.with_severity(Severity::Warning) })
    }

    fn grammar_finding(&self, fault: &ImageFault) -> Finding {
        let message = format!("`{}` is not a valid image: {fault}", self.text.replace('\n', "\\n"));
        let finding = self.object.finding(Code::InvalidImage, &self.site.path, message);
        let Some(text) = fault.correction(&self.text) else { return finding.with_help(fault.advice()) };
        let finding = finding.with_help(format!("write `{text}`"));
        let written = self.object.as_written().and_then(|root| root.at(&self.site.path));
        let is_whole_field = |node: &&Node| {
            let on_one_line = matches!(node.style, Style::Plain | Style::SingleQuoted | Style::DoubleQuoted);
            on_one_line && !node.is_alias && node.text() == Some(&self.text) && !text.starts_with('[')
        };
        match written.filter(is_whole_field) {
            Some(node) => finding.with_fix(Fix::Replace { title: format!("Change to {text}"), span: node.span, text }),
            None => finding,
        }
    }

    /// A tag in a field of its own that loses digits as a number: `1.10`, `007`.
    fn retyped_tag(&self) -> Option<Finding> {
        let parts = self.site.parts.as_ref()?;
        let field = parts.tag.as_ref()?.place.field();
        let tag = self
            .object
            .root()
            .at(&field)?
            .as_scalar()
            .filter(|tag| matches!(tag.kind, ScalarKind::Int | ScalarKind::Float))?;
        let read = tag.as_i64().map(|whole| whole.to_string()).or_else(|| Some(tag.as_f64()?.to_string()))?;
        if read == tag.text {
            return None;
        }
        let message = format!("YAML reads the tag `{}` of `{}` as the number {read}", tag.text, parts.name()?);
        let finding = self.object.finding(Code::InvalidImage, &field, message);
        Some(finding.with_help(format!("put it in quotes: \"{}\"", tag.text)))
    }
}

pub(super) fn remark(image: &ImageUse<'_>) -> Remark {
    if let Some(finding) = image.fault() {
        return Remark::from(&finding).even_if_served();
    }
    match (image.reference().map(resolved), image.filled_in_by()) {
        (Some(full), _) if full == image.text => Remark::passed("a valid reference"),
        (Some(full), _) => Remark::passed(format!("a valid reference, short for {full}")),
        (None, Some(tool)) => Remark::unknown(format!("{tool} fills it in later, so the real image is not known here")),
        (None, None) => Remark::unknown("it has no tag, and the object's controller may add one"),
    }
}
