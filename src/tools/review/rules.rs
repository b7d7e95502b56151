//! Rules that reach nothing, or more than they seem to.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::images::chain;
use crate::discover::{Inventory, ObjectIndex, Site};
use crate::manifest::{Cause, ImageRef, RuleId};
use crate::rewrite::{ImageRule, Rule};
use crate::source::{Code, Finding, Span, nearest};
use crate::tools::{Build, Mode};

const NEAR_MISSES_SHOWN: usize = 3;

/// The same for a rule each time that its base is included.
type RuleKey = (Span, Option<RuleId>);

fn key(cause: &Cause) -> RuleKey {
    (cause.span, cause.rule)
}

/// A rule that is meant for an image which its tool does not reach is reported there instead, as a miss.
pub(super) fn unused_image_rules(build: &Build, inventory: &Inventory) -> Vec<Finding> {
    let mut idle = idle_image_rules(build);
    if idle.is_empty() {
        return Vec::new();
    }
    let changes = build.objects.iter().flat_map(|object| object.changes());
    let mut in_use: FxHashSet<_> = changes.map(|change| key(&change.cause)).collect();
    let mut images = Vec::new();
    for index in inventory.indexes() {
        for site in inventory.sites(index).images() {
            in_use.extend(rules_meant_for(build, index, site).map(|rule| key(&rule.cause)));
            images.push(site);
        }
    }
    idle.retain(|key, _| !in_use.contains(key));
    idle.values().map(|rule| report_unused(build, rule, &images)).collect()
}

fn rules_meant_for<'a>(build: &'a Build, index: ObjectIndex, site: &'a Site) -> impl Iterator<Item = &'a ImageRule> {
    let kustomize = build.trail.passes_over(index.0).iter().flat_map(|pass| pass.rules.iter());
    let skaffold = build.trail.skaffold.iter().flat_map(|rewriter| rewriter.rules_meant_for(&site.value));
    let complete = build.trail.complete_images.iter().filter(|rule| rule.is_meant_for(&site.value));
    chain(kustomize, &site.value).map(|(rule, _)| rule).chain(skaffold).chain(complete)
}

/// The rules that are not known to have matched.
fn idle_image_rules(build: &Build) -> IndexMap<RuleKey, &ImageRule, FxBuildHasher> {
    let passes = || build.trail.image_passes.iter().flat_map(|passes| passes.iter());
    let mut lists = FxHashSet::default();
    let kustomize = passes().filter(|pass| lists.insert(Arc::as_ptr(&pass.rules))).flat_map(|pass| pass.rules.iter());
    let skaffold = build.trail.skaffold.iter().flat_map(|rewriter| rewriter.rules_for_manifests());
    let rules = kustomize.chain(skaffold).chain(&build.trail.complete_images);
    let matched: FxHashSet<_> =
        passes().flat_map(|pass| pass.matched.iter().map(|&entry| key(&pass.rules[entry].cause))).collect();
    let has_hits = |cause: &Cause| cause.rule.is_some_and(|RuleId(rule)| build.hits[rule] > 0);
    let idle = rules.filter(|rule| !matched.contains(&key(&rule.cause)) && !has_hits(&rule.cause));
    idle.map(|rule| (key(&rule.cause), rule)).collect()
}

fn report_unused(build: &Build, rule: &ImageRule, images: &[&Site]) -> Finding {
    let mut finding =
        Finding::new(Code::UnusedImageRule, rule.cause.span, format!("`{}` matches no image", rule.cause.label));
    let mut changes = build.objects.iter().flat_map(|object| object.changes());
    let is_image_change = |path: &crate::yaml::FieldPath| path.last_key() == Some("image");
    let earlier = changes
        .find(|change| is_image_change(&change.path) && change.old_text().is_some_and(|old| rule.is_meant_for(old)));
    if let Some((change, new)) = earlier.and_then(|change| Some((change, change.new.as_ref()?.text()?))) {
        let help = format!("by then the image is called `{}`; use that name", ImageRef::split(new).name);
        return finding.with_help(help).with_related(change.cause.span, &change.cause.label);
    }
    let sought = ImageRef::split(&rule.old).name;
    let names = || images.iter().map(|site| ImageRef::split(&site.value).name);
    let same_end = || names().find(|name| name.rsplit('/').next() == sought.rsplit('/').next());
    let near = nearest(sought, names()).or_else(same_end);
    for site in images.iter().filter(|site| Some(ImageRef::split(&site.value).name) == near).take(NEAR_MISSES_SHOWN) {
        finding = finding.with_related(site.span, "a similar image");
    }
    finding.help = near.map(|name| match name == sought {
        true => format!("`{name}` is used, but with another tag or outside this rule's reach"),
        false => format!("did you mean `{name}`?"),
    });
    finding
}

/// The rules that name something. The others apply to whatever there is.
pub(super) fn unused_recipe_rules(build: &Build) -> Vec<Finding> {
    // Skaffold's pass has already said which rules it has no use for.
    let Some((recipe, Mode::Complete | Mode::Kustomize)) = &build.trail.recipe else { return Vec::new() };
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

pub(super) fn overreaching_image_rules(build: &Build) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (position, object) in build.objects.iter().enumerate() {
        for pass in build.trail.passes_over(position) {
            let mut entries = pass.matched.clone();
            entries.sort_unstable();
            entries.dedup();
            for rule in entries.into_iter().map(|entry| &pass.rules[entry]) {
                let own: Vec<_> = object
                    .changes()
                    .iter()
                    .skip(pass.changes_before)
                    .filter(|change| Arc::ptr_eq(&change.cause, &rule.cause))
                    .collect();
                for (nth, change) in own.iter().enumerate() {
                    let is_again = own[..nth].iter().any(|earlier| earlier.path == change.path);
                    let Some(message) = change.old_text().and_then(|old| overreach(rule, old, is_again)) else {
                        continue;
                    };
                    findings.push(Finding {
                        span: rule.cause.span.or(object.span()),
                        ..object.finding(Code::RuleOverreach, &change.path, message)
                    });
                }
            }
        }
    }
    findings
}

fn overreach(rule: &ImageRule, image: &str, is_again: bool) -> Option<String> {
    let is_pattern_on_purpose = rule.old.contains(['*', '+', '?', '[', '(', '|', '\\']);
    let (name, sought) = (ImageRef::split(image).name, ImageRef::split(&rule.old).name);
    if is_again {
        rule.edit.tag_suffix.as_ref().map(|suffix| format!("kustomize adds `{suffix}` to the tag of `{name}` twice"))
    } else if name != sought && name.len() == sought.len() && !is_pattern_on_purpose {
        Some(format!(
            "the entry for `{}` also rewrites `{name}`, because kustomize takes each `.` for any character",
            rule.old
        ))
    } else {
        None
    }
}
