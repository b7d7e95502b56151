//! Rules that reach nothing.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::usage::{Usage, key};
use crate::deploy::{Build, Mode};
use crate::manifest::{Cause, Change, ImageRef, RuleId};
use crate::rewrite::{ImageRule, Rule};
use crate::source::{Code, Finding, Severity, Span, nearest};
use crate::yaml::Node;

const NEAR_MISSES_SHOWN: usize = 3;
/// Looking for the cause of an unused rule takes a pass over all objects, so further ones are only reported.
const UNUSED_RULES_EXPLAINED: usize = 50;

/// A rule that is meant for an image which its tool does not reach is reported there instead, as a miss.
pub(super) fn unused_image_rules(build: &Build, usage: &Usage) -> Vec<Finding> {
    let skaffold = build.trace.skaffold.iter().flat_map(|rewriter| rewriter.rules_for_manifests());
    let rules = usage.kustomize_image_rules().chain(skaffold).chain(&build.trace.complete_images);
    let has_hits = |cause: &Cause| cause.rule.is_some_and(|RuleId(rule)| build.hits[rule] > 0);
    let mut seen = FxHashSet::default();
    let idle = rules.filter(|rule| seen.insert(key(&rule.cause)) && !has_hits(&rule.cause) && !usage.has_use_for(rule));
    let report = |(nth, rule)| if nth < UNUSED_RULES_EXPLAINED { explained(build, rule, usage) } else { unused(rule) };
    idle.enumerate().map(report).collect()
}

fn unused(rule: &ImageRule) -> Finding {
    let finding =
        Finding::new(Code::UnusedImageRule, rule.cause.span, format!("`{}` matches no image", rule.cause.label));
    if rule.is_optional { finding.with_severity(Severity::Warning) } else { finding }
}

fn explained(build: &Build, rule: &ImageRule, usage: &Usage) -> Finding {
    let mut finding = unused(rule);
    if let Some(rename) = later_rename(build, rule) {
        let help =
            format!("it runs before `{}` gives the image that name; move it below that entry", rename.cause.label);
        return finding.with_help(help).with_related(rename.cause.span, &rename.cause.label);
    }
    let earlier = usage.change_ahead_of(build, rule);
    if let Some((change, new)) = earlier.and_then(|change| Some((change, change.new.as_ref()?.text()?))) {
        let help = format!("by then the image is called `{}`; use that name", ImageRef::split(new).name);
        return finding.with_help(help).with_related(change.cause.span, &change.cause.label);
    }
    let sought = ImageRef::split(&rule.old).name;
    let names = || usage.image_names().map(|(name, _)| name);
    let same_end = || names().find(|name| name.rsplit('/').next() == sought.rsplit('/').next());
    let near = nearest(sought, names()).or_else(same_end);
    for (_, span) in usage.image_names().filter(|&(name, _)| Some(name) == near).take(NEAR_MISSES_SHOWN) {
        finding = finding.with_related(span, "a similar image");
    }
    finding.help = near.map(|name| match name == sought {
        true => format!("`{name}` is used, but with another tag or outside this rule's reach"),
        false => format!("did you mean `{name}`?"),
    });
    finding
}

/// The change by which another entry gave an image the name that the idle `rule` asks for.
fn later_rename<'a>(build: &'a Build, rule: &ImageRule) -> Option<&'a Change> {
    let renames = |entry: &ImageRule| entry.edit.name.as_ref().is_some_and(|name| name.contains(rule.last_part()));
    let mut lists: Vec<_> =
        build.trace.image_passes.iter().flat_map(|passes| passes.iter()).map(|pass| &pass.rules).collect();
    lists.dedup_by(|a, b| Arc::ptr_eq(a, b));
    if !lists.iter().any(|list| list.iter().any(renames)) {
        return None;
    }
    build.objects.iter().enumerate().find_map(|(position, object)| {
        let entries = || build.trace.passes_over(position).iter().flat_map(|pass| pass.rules.iter());
        let later = || entries().skip_while(|entry| entry.cause != rule.cause);
        object.changes().iter().find(|change| {
            change.new.as_ref().and_then(Node::text).is_some_and(|image| rule.is_meant_for(image))
                && later().any(|entry| entry.cause == change.cause)
        })
    })
}

/// The rules that name something. The others apply to whatever there is.
pub(super) fn unused_recipe_rules(build: &Build) -> Vec<Finding> {
    // Skaffold's pass has already said which rules it has no use for.
    let Some((recipe, Mode::Complete | Mode::Kustomize)) = &build.trace.recipe else { return Vec::new() };
    let report = |(_, rule): (RuleId, &Rule)| {
        let lack = match rule {
            Rule::Registry { old, .. } => format!("it reaches no image from `{old}`"),
            Rule::Rename { kind, old, .. } => match build.objects.iter().find(|object| object.has_had_name(old)) {
                Some(other) => format!("no {kind} is named `{old}`; did you mean `{}/{old}`?", other.kind()),
                None => format!("no {kind} is named `{old}`"),
            },
            Rule::Replicas { name, .. } => format!("nothing with a replica count is named `{name}`"),
            Rule::Var { name, .. } => format!("no field that takes variables holds `$({name})`"),
            _ => return None,
        };
        Some(Finding::new(Code::UnusedRule, Span::NONE, format!("`{rule}` changes nothing: {lack}")))
    };
    recipe.iter().filter(|&(RuleId(rule), _)| build.hits[rule] == 0).filter_map(report).collect()
}
