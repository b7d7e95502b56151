//! One field that a rewrite should have changed and did not.

use std::ops::Range;
use std::sync::Arc;

use smol_str::SmolStr;

use crate::deploy::{Build, Mode};
use crate::discover::{Confidence, ObjectIndex, Site};
use crate::manifest::{Cause, GroupKind, Object};
use crate::rewrite::edit_text;
use crate::source::{Code, Finding, Fix, Severity, Subject};
use crate::tools::kustomize;
use crate::yaml::{FieldPath, Node};

#[derive(Clone, Debug, PartialEq)]
pub struct Miss {
    pub object: ObjectIndex,
    pub kind: GroupKind,
    pub path: FieldPath,
    /// The stretch of the field's text, when the value is only a part of it.
    pub part: Option<Range<usize>>,
    /// The value that it should have had.
    pub expected: SmolStr,
    /// The rule that was meant for it.
    pub cause: Arc<Cause>,
    /// False where the field is only possibly what it seems; the finding is then a warning.
    pub is_sure: bool,
    /// None when no configuration makes the tool reach it.
    pub fix: Option<MissFix>,
    pub finding: Arc<Finding>,
    /// The references and selectors that find nothing because of it.
    pub(super) symptoms: Vec<(Subject, String)>,
}

/// What to add to the tool's configuration, for the kind of the missed object.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MissFix {
    KustomizeImage,
    /// `path` leads to the name, or to the map that holds it and its namespace.
    KustomizeReference {
        target: GroupKind,
        path: FieldPath,
    },
    KustomizeLabels {
        path: FieldPath,
    },
    SkaffoldImage,
}

impl MissFix {
    fn tool(&self) -> &'static str {
        if *self == Self::SkaffoldImage { SKAFFOLD } else { KUSTOMIZE }
    }
}

/// Who misses a field, as the subject of a message.
pub(super) const KUSTOMIZE: &str = "kustomize";
pub(super) const SKAFFOLD: &str = "Skaffold";
pub(super) const RECIPE: &str = "the recipe";

/// Why a field is missed, and what can be done.
pub(super) struct Reason {
    why: String,
    help: String,
    fix: Option<MissFix>,
    /// The fix if the rule is not a transformer's own, but one that Flux or Argo CD writes into the kustomization.
    if_supplied: Option<MissFix>,
}

impl Reason {
    pub fn new(why: impl Into<String>, help: impl Into<String>) -> Self {
        Self { why: why.into(), help: help.into(), fix: None, if_supplied: None }
    }

    pub fn fixable(why: impl Into<String>, fix: MissFix) -> Self {
        let help = match fix {
            MissFix::SkaffoldImage => "`kubeloupe export skaffold` prints the resourceSelector that reaches it",
            _ => "`kubeloupe export kustomize` prints the configuration that reaches it",
        };
        Self { fix: Some(fix), ..Self::new(why, help) }
    }

    /// A transformer that is given as a file has field specs of its own, and reads no `configurations`.
    pub fn off_kustomize_list(why: String, fix: MissFix, cause: &Cause) -> Self {
        if cause.span.is_none() || kustomize::is_kustomization_file(cause.span.file.path()) {
            Self::fixable(why, fix)
        } else {
            Self { if_supplied: Some(fix), ..Self::new(why, "add the path to that transformer's `fieldSpecs`") }
        }
    }

    pub fn only_possible(site: &Site) -> Self {
        let why = format!("{} is not rewritten until you allow it", site.reason);
        Self::new(why, "add an `allow` rule for this path to .kubeloupe.yaml")
    }
}

/// The facts of a miss, before its reason.
pub(super) struct MissedField<'a> {
    pub code: Code,
    pub object: ObjectIndex,
    pub path: &'a FieldPath,
    pub part: Option<Range<usize>>,
    pub expected: SmolStr,
    pub cause: &'a Arc<Cause>,
    pub is_sure: bool,
}

impl MissedField<'_> {
    pub fn explained(self, build: &Build, what: &str, reason: Reason) -> Miss {
        let Self { code, object: index, path, part, expected, cause, is_sure } = self;
        let object = &build.objects[index.0];
        let is_supplied = build.trace.flux.as_ref().is_some_and(|flux| flux.has_rule_at(cause.span))
            || build.trace.argocd_rules.contains(&cause.span);
        let reason = match reason.if_supplied {
            Some(fix) if is_supplied => Reason::fixable(reason.why, fix),
            _ => reason,
        };
        // Teaching the tool a path that may hold something else could break more than it mends.
        let help = if is_sure || reason.fix.is_none() { reason.help } else { UNSURE_HELP.to_owned() };
        let fix = reason.fix.filter(|_| is_sure);
        let is_in_text = part.is_some() && cause.rule.is_none() && build.trace.skaffold.is_none();
        let finding = Finding {
            severity: if is_sure { Severity::Error } else { Severity::Warning },
            fix: fix.as_ref().map(|fix| Fix::ConfigureTool(fix.tool())).or(is_in_text.then_some(Fix::SetInText)),
            ..object
                .finding(code, path, format!("{what}: {}", reason.why))
                .with_help(help)
                .with_related(cause.span, &cause.label)
        };
        let (kind, path, cause, finding) = (object.group_kind(), path.clone(), cause.clone(), Arc::new(finding));
        Miss { object: index, kind, path, part, expected, cause, is_sure, fix, finding, symptoms: Vec::new() }
    }
}

const UNSURE_HELP: &str =
    "if it is meant to change, set it with a patch, or allow this path in .kubeloupe.yaml and run `kubeloupe export`";

impl Miss {
    /// Pods that lack a label leave the selectors of others empty.
    pub fn shows_in_other_objects(&self) -> bool {
        self.finding.code == Code::MissedLabel
    }

    pub(in crate::deploy) fn repair(&self, object: &mut Object) {
        match &self.part {
            Some(part) => edit_text(object, &self.path, Some(part.clone()), |_| self.expected.clone(), &self.cause),
            None => object.set(&self.path, Node::string(self.expected.clone()), &self.cause),
        };
    }
}

/// The user has said that this site is not to be rewritten.
pub(super) fn is_denied(site: &Site) -> bool {
    !site.allowed && site.confidence != Confidence::Possible
}

/// Whether `cause` is a rule that ran as `complete`, rather than in a tool.
pub(super) fn ran_as_complete(build: &Build, cause: &Cause) -> bool {
    cause.rule.is_some() && build.trace.recipe.as_ref().is_some_and(|(_, mode)| *mode == Mode::Complete)
}
