//! What is known about one image: remarks in steps, and the verdict that follows from them.

use serde::Serialize;
use smol_str::SmolStr;

use super::{ImageUse, Request};
use crate::discover::ObjectIndex;
use crate::manifest::ImageRef;
use crate::rewrite::Rule;
use crate::source::{Code, Finding, Span, Subject};
use crate::yaml::FieldPath;

/// Ordered from the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Fails,
    Suspect,
    Unverified,
    Pullable,
}

/// Ordered from the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Failed,
    Suspect,
    Unknown,
    Passed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum StepKind {
    Reference,
    Intent,
    Node,
    Credential,
    Registry,
    Event,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Remark {
    pub status: Status,
    pub text: String,
    pub fix: Option<String>,
    /// The place to look at, where that is not the image itself.
    pub span: Span,
    /// What `check` says of it.
    pub finding: Option<Box<Finding>>,
    /// Tags that the registry has, to use in place of the missing one.
    pub tags: Vec<String>,
    /// What is left of the doubt once the registry has served the image.
    once_served: Status,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub stage: StepKind,
    /// The worst first, and never none.
    pub remarks: Vec<Remark>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnosis {
    pub object: ObjectIndex,
    pub subject: Subject,
    pub path: FieldPath,
    /// Where the field is written, before any rewrite.
    pub span: Span,
    /// The line that gives the image its tag: `span`, or the patch or rule that changed it last.
    pub origin: Span,
    pub written: SmolStr,
    /// As it will be deployed.
    pub value: SmolStr,
    /// With what is implied spelled out, or `value` again when that is no valid reference.
    pub resolved: String,
    pub steps: Vec<Step>,
    /// None when no node would ask a registry for it.
    pub request: Option<Request>,
    /// What the registry serves under this name.
    pub digest: Option<String>,
    /// The pod may have a login that is not in the files, so a refusal proves nothing.
    pub(super) may_have_unseen_login: bool,
    /// Only the recipe makes `value` differ from `written`, so no tool would deploy it yet.
    pub(super) is_only_previewed: bool,
    /// Where its pods run, which a release or an Application may name apart from its own namespace.
    pub(super) pod_namespace: Option<SmolStr>,
    /// A chart or an operator adds the tag, so any version is this image.
    pub(super) awaits_tag: bool,
}

impl Verdict {
    pub const ALL: [Self; 4] = [Self::Fails, Self::Suspect, Self::Unverified, Self::Pullable];

    pub fn name(self) -> &'static str {
        match self {
            Self::Fails => "fails",
            Self::Suspect => "suspect",
            Self::Unverified => "unverified",
            Self::Pullable => "pullable",
        }
    }
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Failed => "failed",
            Self::Suspect => "suspect",
            Self::Unknown => "unknown",
            Self::Passed => "passed",
        }
    }
}

impl StepKind {
    pub fn question(self) -> &'static str {
        match self {
            Self::Reference => "Does it parse?",
            Self::Intent => "Is it the image that was meant?",
            Self::Node => "Will the node pull at all?",
            Self::Credential => "Is a credential offered?",
            Self::Registry => "Does the registry serve it?",
            Self::Event => "What did the cluster say?",
        }
    }
}

impl Remark {
    pub fn code(&self) -> Option<Code> {
        self.finding.as_ref().map(|finding| finding.code)
    }

    /// The fix, while there is something to fix.
    pub fn pending_fix(&self) -> Option<&str> {
        self.fix.as_deref().filter(|_| self.status <= Status::Suspect)
    }

    pub(super) fn new(status: Status, text: impl Into<String>) -> Self {
        let (text, tags) = (text.into(), Vec::new());
        Self { status, text, fix: None, span: Span::NONE, finding: None, tags, once_served: Status::Passed }
    }

    pub(super) fn failed(text: impl Into<String>) -> Self {
        Self::new(Status::Failed, text)
    }

    pub(super) fn suspect(text: impl Into<String>) -> Self {
        Self::new(Status::Suspect, text)
    }

    pub(super) fn unknown(text: impl Into<String>) -> Self {
        Self::new(Status::Unknown, text)
    }

    pub(super) fn passed(text: impl Into<String>) -> Self {
        Self::new(Status::Passed, text)
    }

    pub(super) fn with_fix(self, fix: impl Into<String>) -> Self {
        Self { fix: Some(fix.into()), ..self }
    }

    pub(super) fn with_tags(self, tags: &[String]) -> Self {
        Self { tags: tags.to_vec(), ..self }
    }

    pub(super) fn at(self, span: Span) -> Self {
        Self { span, ..self }
    }

    pub(super) fn at_worst(self, worst: Status) -> Self {
        Self { status: self.status.max(worst), ..self }
    }

    /// For a doubt that a registry cannot lift.
    pub(super) fn even_if_served(self) -> Self {
        Self { once_served: Status::Suspect, ..self }
    }
}

impl From<&Finding> for Remark {
    fn from(finding: &Finding) -> Self {
        let status = if finding.is_error() { Status::Failed } else { Status::Suspect };
        let remark = Self::new(status, &finding.message).at(finding.span);
        Self { fix: finding.help.clone(), finding: Some(Box::new(finding.clone())), ..remark }
    }
}

impl Step {
    pub fn status(&self) -> Status {
        self.remarks.first().map_or(Status::Passed, |worst| worst.status)
    }

    pub fn detail(&self) -> String {
        self.remarks.iter().map(|remark| remark.text.as_str()).collect::<Vec<_>>().join("; ")
    }

    /// Lifts the doubts that a registry's answer has overtaken.
    pub(super) fn clear_doubts(&mut self) {
        for remark in &mut self.remarks {
            remark.status = remark.status.max(remark.once_served);
        }
        self.remarks.sort_by_key(|remark| remark.status);
    }
}

impl Diagnosis {
    pub(super) fn new(image: &ImageUse<'_>) -> Self {
        let (written, span) = image.as_written();
        let by_recipe = || image.object.changes_at(&image.site.path).map(|change| change.cause.rule.is_some());
        Self {
            object: image.index,
            subject: image.object.subject(),
            path: image.site.path.clone(),
            span,
            origin: image.origin().or(span),
            written,
            value: image.text.clone(),
            resolved: image.reference().map_or_else(|| image.text.to_string(), resolved),
            steps: Vec::new(),
            request: None,
            digest: None,
            may_have_unseen_login: false,
            is_only_previewed: by_recipe().next().is_some() && by_recipe().all(|is_rule| is_rule),
            pod_namespace: image.pod_namespace().map(Into::into),
            awaits_tag: image.awaits_tag(),
        }
    }

    /// The chart printed its tag otherwise than the values have it.
    pub fn add_misprint(&mut self, finding: &Finding) {
        self.add(StepKind::Intent, vec![Remark::from(finding).even_if_served()]);
    }

    /// For an image in the values of a chart that is not rendered, which the `images` entry at `entry` turns into `new`.
    pub fn change_by_entry(&mut self, new: SmolStr, entry: Span) {
        let parsed = ImageRef::parse(&new).ok();
        let version = parsed.and_then(|image| image.digest.or(image.tag));
        self.request = self.request.take().zip(parsed.zip(version)).map(|(request, (image, version))| Request {
            registry: image.registry().into(),
            repository: image.repository(),
            version: version.into(),
            ..request
        });
        self.resolved = parsed.filter(|_| version.is_some()).map_or_else(|| new.to_string(), resolved);
        self.awaits_tag &= version.is_none();
        let text = format!("an `images` entry changes {} in the chart's values to this", self.value);
        self.add(StepKind::Intent, vec![Remark::passed(text).at(entry)]);
        (self.value, self.origin) = (new, entry.or(self.origin));
    }

    /// Takes the place of an earlier step of that stage.
    pub(super) fn add(&mut self, stage: StepKind, mut remarks: Vec<Remark>) {
        self.steps.retain(|step| step.stage != stage);
        if !remarks.is_empty() {
            remarks.sort_by_key(|remark| remark.status);
            self.steps.push(Step { stage, remarks });
            self.steps.sort_by_key(|step| step.stage);
        }
    }

    /// The pod was refused for want of a login, so a doubt about its secrets is the cause.
    pub(super) fn confirm_credential_doubts(&mut self) {
        let credential = self.steps.iter_mut().filter(|step| step.stage == StepKind::Credential);
        for remark in credential.flat_map(|step| &mut step.remarks) {
            if remark.status == Status::Suspect && remark.once_served == Status::Passed {
                remark.status = Status::Failed;
            }
        }
    }

    pub fn verdict(&self) -> Verdict {
        let served = self.steps.iter().any(|step| step.stage == StepKind::Registry && step.status() == Status::Passed);
        match self.cause().map(|cause| cause.status) {
            Some(Status::Failed) => Verdict::Fails,
            Some(_) => Verdict::Suspect,
            None if served => Verdict::Pullable,
            None => Verdict::Unverified,
        }
    }

    pub fn has_event(&self) -> bool {
        self.steps.iter().any(|step| step.stage == StepKind::Event)
    }

    /// The earliest of the worst remarks, since later failures tend to follow from it. Among doubts, what was observed
    /// outranks a guess.
    pub fn cause(&self) -> Option<&Remark> {
        let remarks = self.steps.iter().flat_map(|step| step.remarks.iter().map(|remark| (step.stage, remark)));
        let is_guess = |stage, remark: &Remark| {
            remark.status == Status::Suspect && remark.once_served == Status::Passed && stage < StepKind::Registry
        };
        let faults = remarks.filter(|(_, remark)| remark.status <= Status::Suspect);
        faults.min_by_key(|&(stage, remark)| (remark.status, is_guess(stage, remark))).map(|(_, remark)| remark)
    }

    /// The rewrite that gives this image another tag.
    pub fn retag(&self, tag: &str) -> Rule {
        Rule::Image { old: self.value.clone(), new: format!(":{tag}").into() }
    }

    /// The rewrite that holds this image to the digest that the registry gave.
    pub fn pin(&self) -> Option<Rule> {
        let image = ImageRef::split(&self.value);
        let pinned = ImageRef { digest: Some(self.digest.as_deref()?), ..image };
        image.digest.is_none().then(|| Rule::Image { old: self.value.clone(), new: pinned.to_string().into() })
    }
}

/// `docker.io/library/nginx:latest` for `nginx`.
pub(super) fn resolved(image: ImageRef<'_>) -> String {
    let tag = image.tag.or(image.digest.is_none().then_some("latest"));
    ImageRef { name: &image.full_name(), tag, ..image }.to_string()
}
