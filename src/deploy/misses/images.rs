//! `missed-image`.

use std::ops::Range;

use smol_str::SmolStr;

use super::miss::{KUSTOMIZE, Miss, MissFix, MissedField, RECIPE, Reason, SKAFFOLD};
use crate::deploy::{Build, Mode};
use crate::discover::{ImageParts, ObjectIndex, Site, Sites};
use crate::manifest::{ImageRef, Object};
use crate::rewrite::{ImagePass, ImageRule, ImageRules, PartsEdit, Recipe, Rule, RuleKind};
use crate::source::Code;
use crate::tools::skaffold::{bare_name, spell};

/// A rule that passed a site by, the image that it would have left there, and why it did not.
type MissedRule<'a> = (&'a ImageRule, SmolStr, Reason);

pub(super) fn miss(build: &Build, index: ObjectIndex, site: &Site) -> Option<Miss> {
    let object = &build.objects[index.0];
    if let Some(parts) = site.parts.as_deref().filter(|_| site.allowed)
        && let Some(miss) = by_recipe(build, index, site, parts)
    {
        return Some(miss);
    }
    let missed = (Some(KUSTOMIZE).zip(by_kustomize(object, build.trace.passes_over(index.0), site)))
        .or_else(|| Some(SKAFFOLD).zip(by_skaffold(build, index, site)))
        .or_else(|| Some(RECIPE).zip(by_complete(build, site)));
    let Some((tool, (rule, expected, reason))) = missed else { return by_registry(build, index, site) };
    let is_in_parts = site.parts.is_some() && tool != RECIPE;
    let reason = if is_in_parts {
        Reason::new("its name and tag are in separate fields", "set those fields with a patch or `replacements`")
    } else {
        reason
    };
    let what = format!("{tool} misses `{}`, which should become `{expected}`", site.value);
    let (path, part) = (&site.path, site.part.clone());
    let is_sure = site.allowed && !is_in_parts;
    let field =
        MissedField { code: Code::MissedImage, object: index, path, part, expected, cause: &rule.cause, is_sure };
    Some(field.explained(build, &what, reason))
}

/// The recipe, if it moves a registry.
fn moving_recipe(build: &Build) -> Option<&Recipe> {
    let (recipe, mode) = build.trace.recipe.as_ref()?;
    (*mode != Mode::Skaffold && recipe.has(RuleKind::Registry)).then_some(recipe)
}

/// A possible image, as in an argument, that `--registry` would have moved.
fn by_registry(build: &Build, index: ObjectIndex, site: &Site) -> Option<Miss> {
    let rules = ImageRules::new(moving_recipe(build).filter(|_| !site.allowed)?.iter());
    // A bare word is not known to be on Docker Hub, or to be an image at all.
    let (expected, cause) = rules.moved(&site.value).filter(|_| site.value.contains([':', '/']))?;
    let what = format!("{RECIPE} misses `{}`, which should become `{expected}`", site.value);
    let (code, path, part) = (Code::MissedImage, &site.path, site.part.clone());
    let field = MissedField { code, object: index, path, part, expected, cause, is_sure: false };
    Some(field.explained(build, &what, Reason::only_possible(site)))
}

/// Arguments and environment values that name a moved registry, though no whole image: `--repo=quay.io/shop`.
pub(super) fn registries_in_text(build: &Build, index: ObjectIndex, sites: &Sites) -> Vec<Miss> {
    let Some(recipe) = moving_recipe(build) else { return Vec::new() };
    let mut misses = Vec::new();
    for pod in &sites.pods {
        let Some(spec) = build.objects[index.0].root().at(&pod.spec) else { continue };
        spec.walk(&mut |below, node| {
            let is_text = matches!(below.last_key(), Some("args" | "command" | "value"));
            let Some(text) = node.as_str().filter(|_| is_text) else { return };
            for (id, rule) in recipe.iter() {
                let Rule::Registry { old, new } = rule else { continue };
                let (Some(part), path) = (find_registry(text, old), &pod.spec.join(below)) else { continue };
                if sites.images().any(|site| site.path == *path) {
                    return;
                }
                let (code, cause, expected) = (Code::MissedImage, &rule.cause(id), new.clone());
                let field =
                    MissedField { code, object: index, path, part: Some(part), expected, cause, is_sure: false };
                let reason = Reason::new("it is no whole image", "if images are pulled from there, change it by hand");
                return misses.push(field.explained(build, &format!("{RECIPE} leaves `{old}` in this text"), reason));
            }
        });
    }
    misses
}

/// Where `registry` starts a word of `text` and ends with a whole step. A web address does not count.
fn find_registry(text: &str, registry: &str) -> Option<Range<usize>> {
    let registry = registry.trim_end_matches('/');
    let continues = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
    let mut found = text.match_indices(registry).map(|(start, _)| start..start + registry.len());
    found.find(|at| !text[..at.start].ends_with(|c| continues(c) || c == '/') && !text[at.end..].starts_with(continues))
}

/// An image in parts that a rule of the recipe is meant for and cannot write.
fn by_recipe(build: &Build, index: ObjectIndex, site: &Site, parts: &ImageParts) -> Option<Miss> {
    let (recipe, _) = build.trace.recipe.as_ref()?;
    let edits = ImageRules::new(recipe.iter()).edits(parts);
    let (fault, PartsEdit { cause, image, .. }) =
        edits.into_iter().find_map(|edit| Some((edit.result.err()?, edit)))?;
    let what = format!("`{}` leaves `{}`", cause.label, site.value);
    let (code, path) = (Code::MissedImage, &site.path);
    let field = MissedField { code, object: index, path, part: None, expected: image, cause: &cause, is_sure: false };
    Some(field.explained(build, &what, Reason::new(fault.to_string(), fault.help())))
}

/// The rules that are meant for `image` when each runs on the result of the one before, with those results.
fn chain<'a, I: Iterator<Item = &'a ImageRule>>(
    rules: I,
    image: &SmolStr,
) -> impl Iterator<Item = (&'a ImageRule, SmolStr)> + use<'a, I> {
    let mut current = image.clone();
    rules.filter_map(move |rule| {
        current = rule.is_meant_for(&current).then(|| rule.edit.apply(&current))?;
        Some((rule, current.clone()))
    })
}

/// [`chain`] over the entries of `passes`, starting at entry `first` of the first pass.
pub(super) fn chain_of_passes<'a>(
    passes: &'a [ImagePass],
    first: usize,
    image: &SmolStr,
) -> Vec<(&'a ImageRule, SmolStr)> {
    let (mut steps, mut current, mut from) = (Vec::new(), image.clone(), first);
    for ImagePass { rules, .. } in passes {
        while let Some(position) = rules.next_meant_for(&current, from) {
            current = rules[position].edit.apply(&current);
            steps.push((&rules[position], current.clone()));
            from = position + 1;
        }
        from = 0;
    }
    steps
}

/// The first step of a chain that changes `image`, and the end result if that differs.
fn outcome<'a>(
    mut steps: impl Iterator<Item = (&'a ImageRule, SmolStr)>,
    image: &SmolStr,
) -> Option<(&'a ImageRule, SmolStr)> {
    let (first, result) = steps.find(|(_, result)| result != image)?;
    Some((first, steps.last().map_or(result, |(_, result)| result))).filter(|(_, result)| result != image)
}

fn by_kustomize<'a>(object: &Object, passes: &'a [ImagePass], site: &Site) -> Option<MissedRule<'a>> {
    // Only the passes since the field was last written have seen this value.
    let last_write = object.changes().iter().rposition(|change| change.path.covers(&site.path));
    let since = &passes[passes.partition_point(|pass| last_write.is_some_and(|last| last >= pass.changes_before))..];
    let (rule, expected) = outcome(chain_of_passes(since, 0, &site.value).into_iter(), &site.value)?;
    let (written, sought) = (ImageRef::split(&site.value), ImageRef::split(&rule.old));
    let reason = if site.part.is_some() {
        Reason::new(
            "it rewrites whole fields, and this image is part of a longer text",
            "set it with `replacements` or a patch",
        )
    } else if written.name != sought.name || (sought.tag.is_some() && written.tag.is_none()) {
        // An entry for this very spelling shows that the user knows of it.
        let has_own_entry = |pass: &ImagePass| pass.matched.iter().any(|&entry| pass.rules[entry].old == written.name);
        if passes.iter().any(has_own_entry) {
            return None;
        }
        Reason::new(
            format!("it compares names as text, and its entry says `{}`", rule.old),
            format!("add an `images` entry named `{}`, or spell the image one way everywhere", written.name),
        )
    } else if written.digest.is_some_and(|digest| !digest.starts_with("sha256:")) {
        Reason::new("it matches only sha256 digests", "drop the digest, or set the image with a patch")
    } else if written.tag.is_some_and(|tag| !tag.chars().all(|c| c.is_ascii_alphanumeric() || "_.{}-".contains(c))) {
        Reason::new("it does not take what follows the name for a tag", "write a plain tag for it to replace, or none")
    } else {
        let why = format!(
            "it looks only in `containers` and `initContainers` lists, not at `{}` in kind {}",
            site.path.pattern(),
            object.kind()
        );
        Reason::off_kustomize_list(why, MissFix::KustomizeImage, &rule.cause)
    };
    Some((rule, expected, reason))
}

fn by_skaffold<'a>(build: &'a Build, index: ObjectIndex, site: &Site) -> Option<MissedRule<'a>> {
    let (object, name) = (&build.objects[index.0], bare_name(&site.value));
    let rule = build.trace.skaffold.as_ref()?.rules_meant_for(&site.value).min_by_key(|rule| rule.old != name)?;
    let expected = rule.edit.apply(&site.value);
    if expected == site.value || object.changes_at(&site.path).any(|change| change.cause == rule.cause) {
        return None;
    }
    let (kind, selector) = (object.group_kind(), &build.reach.skaffold);
    let reason = match selector.denial(&kind) {
        Some(denial) if denial.reaches_image(&site.path) => return None,
        Some(_) => Reason::new(
            format!("a `deny` entry takes all of {kind} off its allow-list, whatever paths it names"),
            "replace it with an `allow` entry that lists the paths to rewrite",
        ),
        None if site.part.is_some() => Reason::new(
            "it rewrites whole fields, and this image is part of a longer text",
            "give the image a field of its own",
        ),
        None if build.trace.is_in_list(index.0) => {
            Reason::new("it does not look inside a List", "write the items as documents of their own")
        }
        None if ImageRef::split(&site.value).digest.is_some() => {
            Reason::new("it skips an image that has a digest", "drop the digest; Skaffold adds the built one")
        }
        None if rule.old != name => Reason::new(
            format!("it compares names as text, and the artifact is `{}`", rule.old),
            format!("write the image as `{}`", rule.old),
        ),
        None if site.path.steps().last().is_some_and(|step| step.as_key().is_none()) => Reason::new(
            "it rewrites only the value of a key, never an item of a list",
            "give the image a field of its own",
        ),
        None if selector.filter(&kind).is_none() => {
            Reason::fixable(format!("{kind} is not on its allow-list"), MissFix::SkaffoldImage)
        }
        None => Reason::fixable(
            format!("its allow-list for {kind} does not reach `{}`", spell(&site.path)),
            MissFix::SkaffoldImage,
        ),
    };
    Some((rule, expected, reason))
}

fn by_complete<'a>(build: &'a Build, site: &Site) -> Option<MissedRule<'a>> {
    let (rule, expected) =
        outcome(chain(build.trace.complete_images.iter().filter(|_| !site.allowed), &site.value), &site.value)?;
    Some((rule, expected, Reason::only_possible(site)))
}
