//! What the rules did to the objects, summed up in batches, so that an edit sums up only its own batch again.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use super::images::chain_of_passes;
use super::overreach::overreaching_image_rules;
use crate::deploy::Build;
use crate::discover::{Inventory, ObjectIndex, Site};
use crate::manifest::{Cause, Change, ImageRef, RuleId};
use crate::rewrite::{ImageEntries, ImagePass, ImageRule};
use crate::source::{Finding, Span};

const OBJECTS_PER_BATCH: usize = if cfg!(test) { 4 } else { 64 };

/// The same for a rule each time that its base is included.
pub(super) type RuleKey = (Span, Option<RuleId>);

pub(super) fn key(cause: &Cause) -> RuleKey {
    (cause.span, cause.rule)
}

#[derive(Clone, Debug)]
pub struct Usage {
    batches: Vec<Arc<Batch>>,
}

#[derive(Debug, Default)]
struct Batch {
    /// kustomize's lists of image rules that ran over it.
    image_rules: Vec<Arc<ImageEntries>>,
    /// The rules that matched, changed something, or were meant for an image.
    used: FxHashSet<RuleKey>,
    /// The names of the images as deployed.
    images: Vec<(SmolStr, Span)>,
    /// Each image that was replaced, with the positions of its object and of that change.
    former_images: Vec<(SmolStr, usize, usize)>,
    /// The positions of the objects that a strategic merge patch changed.
    patched: Vec<usize>,
    overreach: Vec<Finding>,
}

impl Usage {
    pub fn new(build: &Build, inventory: &Inventory) -> Self {
        let batches = (0..build.objects.len().div_ceil(OBJECTS_PER_BATCH)).into_par_iter();
        Self { batches: batches.map(|batch| Arc::new(Batch::new(build, inventory, positions(build, batch)))).collect() }
    }

    /// For a build that differs from this one's only in the `edited` objects.
    pub fn amended(&self, build: &Build, inventory: &Inventory, edited: &[ObjectIndex]) -> Self {
        let stale: FxHashSet<_> = edited.iter().map(|index| index.0 / OBJECTS_PER_BATCH).collect();
        let mut batches = self.batches.clone();
        for batch in stale {
            batches[batch] = Arc::new(Batch::new(build, inventory, positions(build, batch)));
        }
        Self { batches }
    }

    /// In the order of the objects that they first ran over.
    pub(super) fn kustomize_image_rules(&self) -> impl Iterator<Item = &ImageRule> {
        let mut seen = FxHashSet::default();
        let lists = self.batches.iter().flat_map(|batch| &batch.image_rules);
        lists.filter(move |list| seen.insert(Arc::as_ptr(list))).flat_map(|list| list.iter())
    }

    pub(super) fn has_use_for(&self, rule: &ImageRule) -> bool {
        self.batches.iter().any(|batch| batch.used.contains(&key(&rule.cause)))
    }

    pub(super) fn image_names(&self) -> impl Iterator<Item = (&str, Span)> {
        self.batches.iter().flat_map(|batch| &batch.images).map(|(name, span)| (name.as_str(), *span))
    }

    /// The first change that replaced an image which `rule` is meant for.
    pub(super) fn change_ahead_of<'a>(&self, build: &'a Build, rule: &ImageRule) -> Option<&'a Change> {
        let mut former = self.batches.iter().flat_map(|batch| &batch.former_images);
        let &(_, object, change) = former.find(|(image, ..)| rule.is_meant_for(image))?;
        Some(&build.objects[object].changes()[change])
    }

    pub(super) fn patched(&self) -> impl Iterator<Item = usize> {
        self.batches.iter().flat_map(|batch| batch.patched.iter().copied())
    }

    pub(super) fn overreaching_image_rules(&self) -> impl Iterator<Item = &Finding> {
        self.batches.iter().flat_map(|batch| &batch.overreach)
    }
}

fn positions(build: &Build, batch: usize) -> Range<usize> {
    batch * OBJECTS_PER_BATCH..build.objects.len().min((batch + 1) * OBJECTS_PER_BATCH)
}

impl Batch {
    fn new(build: &Build, inventory: &Inventory, positions: Range<usize>) -> Self {
        let mut batch = Self::default();
        for position in positions {
            batch.add_passes(build, position);
            batch.add_changes(build.objects[position].changes(), position);
            for site in inventory.sites(ObjectIndex(position)).images() {
                batch.used.extend(rules_meant_for(build, position, site).map(|rule| key(&rule.cause)));
                batch.images.push((ImageRef::split(&site.value).name.into(), site.span));
            }
        }
        batch
    }

    fn add_passes(&mut self, build: &Build, position: usize) {
        for pass in build.trace.passes_over(position) {
            if !self.image_rules.iter().any(|known| Arc::ptr_eq(known, &pass.rules)) {
                self.image_rules.push(pass.rules.clone());
            }
            self.used.extend(pass.matched.iter().map(|&entry| key(&pass.rules[entry].cause)));
            self.overreach.extend(overreaching_image_rules(&build.objects[position], pass));
        }
    }

    fn add_changes(&mut self, changes: &[Change], position: usize) {
        for (nth, change) in changes.iter().enumerate() {
            self.used.insert(key(&change.cause));
            let former_image = change.old_text().filter(|_| change.path.last_key() == Some("image"));
            self.former_images.extend(former_image.map(|image| (image.into(), position, nth)));
        }
        self.patched.extend(changes.iter().any(|change| change.cause.merge_patch.is_some()).then_some(position));
    }
}

fn rules_meant_for<'a>(build: &'a Build, position: usize, site: &'a Site) -> impl Iterator<Item = &'a ImageRule> {
    let passes = build.trace.passes_over(position);
    // The entries before the one that gave the image its name never saw that name.
    let renames = |change: &&Change| {
        change.path == site.path
            && change.old_text().is_some_and(|old| ImageRef::split(old).name != ImageRef::split(&site.value).name)
    };
    let rename = build.objects[position].changes().iter().rfind(renames);
    let renaming_entry = |(nth, pass): (usize, &ImagePass)| {
        let entry = pass
            .matched
            .iter()
            .find(|&&entry| rename.is_some_and(|by| Arc::ptr_eq(&pass.rules[entry].cause, &by.cause)))?;
        Some((nth, *entry))
    };
    let (pass, entry) = passes.iter().enumerate().find_map(renaming_entry).unwrap_or_default();
    let kustomize = chain_of_passes(&passes[pass..], entry, &site.value).into_iter();
    let skaffold = build.trace.skaffold.iter().flat_map(|rewriter| rewriter.rules_meant_for(&site.value));
    let complete = build.trace.complete_images.iter().filter(|rule| rule.is_meant_for(&site.value));
    kustomize.map(|(rule, _)| rule).chain(skaffold).chain(complete)
}
