//! One target's objects. What is derived from them is worked out when first asked for.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::Config;
use super::mentions::Mentions;
use crate::analysis::checks::{Context, check_object};
use crate::deploy::{self, Build, Miss, Mode, Review, Target, Usage};
use crate::discover::{Discovery, Inventory, ObjectIndex};
use crate::manifest::Object;
use crate::source::{FileId, Finding};

/// Findings and misses are shared, since an edit carries nearly all of them over.
type Checked = (ObjectIndex, Arc<Finding>);

#[derive(Debug)]
pub struct Built {
    pub target: Target,
    pub mode: Mode,
    pub build: Build,
    discovery: Arc<Discovery>,
    config: Arc<Config>,
    inventory: OnceLock<Inventory>,
    review: OnceLock<Arc<Review>>,
    usage: OnceLock<Usage>,
    mentions: OnceLock<Mentions>,
    misses: OnceLock<Vec<Arc<Miss>>>,
    /// What the checks found, in the order of the objects.
    checked: OnceLock<Vec<Checked>>,
    findings: OnceLock<Vec<Arc<Finding>>>,
}

impl Built {
    pub fn new(target: Target, mode: Mode, build: Build, discovery: Arc<Discovery>, config: Arc<Config>) -> Self {
        let (inventory, review, usage, mentions, misses, checked, findings) = Default::default();
        Self { target, mode, build, discovery, config, inventory, review, usage, mentions, misses, checked, findings }
    }

    pub fn inventory(&self) -> &Inventory {
        once(&self.inventory, || Inventory::new(self.build.objects.clone(), &self.discovery))
    }

    pub fn context(&self) -> Context<'_> {
        Context { inventory: self.inventory(), schemas: &self.discovery.schemas, external: &self.config.external }
    }

    fn review(&self) -> &Arc<Review> {
        once(&self.review, || Arc::new(Review::new(self.inventory())))
    }

    fn usage(&self) -> &Usage {
        once(&self.usage, || Usage::new(&self.build, self.inventory()))
    }

    fn mentions(&self) -> &Mentions {
        once(&self.mentions, || Mentions::new(self.inventory()))
    }

    /// The fields that a rewrite should have changed and did not, in the order of the objects.
    pub fn misses(&self) -> &[Arc<Miss>] {
        once::<Vec<_>>(&self.misses, || self.review().all_misses(&self.build, self.inventory()))
    }

    /// Rules that reach nothing, or more than they seem to.
    pub fn remarks(&self) -> Vec<Finding> {
        self.review().remarks(&self.build, self.usage())
    }

    /// Misses, remarks and what the checks find, apart from the build's own findings.
    pub fn findings(&self) -> &[Arc<Finding>] {
        once::<Vec<_>>(&self.findings, || {
            let mut findings = self.checked().iter().map(|(_, finding)| finding.clone()).collect();
            let remarks = self.remarks();
            let far_reaching = self.misses().iter().filter(|miss| miss.shows_in_other_objects());
            deploy::drop_symptoms(&mut findings, far_reaching, &remarks);
            findings.extend(self.misses().iter().map(|miss| miss.finding.clone()));
            findings.extend(remarks.into_iter().map(Arc::new));
            findings
        })
    }

    fn checked(&self) -> &[Checked] {
        once::<Vec<_>>(&self.checked, || self.check(&self.inventory().indexes().collect::<Vec<_>>()))
    }

    /// Leaves out what an object's own misses explain, so that later edits need not do that again.
    fn check(&self, objects: &[ObjectIndex]) -> Vec<Checked> {
        let (context, misses) = (self.context(), self.misses());
        let check = |&index: &ObjectIndex| {
            let mut findings = check_object(&context, index).into_iter().map(Arc::new).collect();
            let from = misses.partition_point(|miss| miss.object < index);
            deploy::drop_symptoms(&mut findings, misses[from..].iter().take_while(|miss| miss.object == index), &[]);
            findings.into_iter().map(move |finding| (index, finding))
        };
        objects.par_iter().with_min_len(16).flat_map_iter(check).collect()
    }

    /// For a build that [`deploy::rebuild`] made from this one's: keeps what the edit to `file` cannot have changed.
    pub fn amended(&self, build: Build, file: FileId) -> Self {
        let mut inventory = self.inventory().clone();
        let is_edited = |&index: &ObjectIndex| !Arc::ptr_eq(&self.build.objects[index.0], &build.objects[index.0]);
        let edited: Vec<_> = inventory.indexes().filter(is_edited).collect();
        for &index in &edited {
            inventory.replace(index, build.objects[index.0].clone(), &self.discovery);
        }
        let next = Self::new(self.target.clone(), self.mode, build, self.discovery.clone(), self.config.clone());
        let next = Self { inventory: inventory.into(), ..next };
        let mentions = self.mentions().amended(&edited);
        let Some(stale) = self.stale_after(&edited, file, next.inventory(), &mentions) else { return next };

        let is_kept = |index: &ObjectIndex| stale.binary_search(index).is_err();
        let (review, usage) = (self.review().clone(), self.usage().amended(&next.build, next.inventory(), &edited));
        let mut misses: Vec<_> = self.misses().iter().filter(|miss| is_kept(&miss.object)).cloned().collect();
        misses.extend(stale.iter().flat_map(|&index| review.misses(&next.build, next.inventory(), index)));
        misses.sort_by_key(|miss| miss.object);
        let (review, usage, mentions, misses) = (review.into(), usage.into(), mentions.into(), misses.into());
        let next = Self { review, usage, mentions, misses, ..next };

        let mut checked = next.check(&stale);
        checked.extend(self.checked().iter().filter(|(index, _)| is_kept(index)).cloned());
        checked.sort_by_key(|(index, _)| *index);
        Self { checked: checked.into(), ..next }
    }

    /// The objects to judge again, in order; `None` for all. See `analysis::checks` for what a check may read.
    fn stale_after(
        &self,
        edited: &[ObjectIndex],
        file: FileId,
        now: &Inventory,
        mentions: &Mentions,
    ) -> Option<Vec<ObjectIndex>> {
        let before = self.inventory();
        edited.iter().all(|&index| before.sites(index).made == now.sites(index).made).then_some(())?;
        let mut stale: BTreeSet<_> = edited.iter().copied().collect();
        for _ in 0..2 {
            // Every pod that names no account uses this one.
            let is_default_account = |object: &Object| object.is("", "ServiceAccount") && object.name() == "default";
            (!stale.iter().any(|&index| is_default_account(now.object(index)))).then_some(())?;
            let names: FxHashSet<_> = stale.iter().flat_map(|&index| names_of(now.object(index))).collect();
            stale.extend(mentions.of(&names, now));
        }
        let points_into_file = |finding: &Finding| {
            finding.span.file == file || finding.related.iter().any(|related| related.span.file == file)
        };
        let found = self.checked().iter().map(|(index, finding)| (*index, finding));
        let missed = self.misses().iter().map(|miss| (miss.object, &miss.finding));
        stale.extend(found.chain(missed).filter(|(_, finding)| points_into_file(finding)).map(|(index, _)| index));
        Some(stale.into_iter().collect())
    }

    /// The objects of `file`, with those that they refer to or select.
    pub fn around(&self, file: FileId) -> Vec<Arc<Object>> {
        let inventory = self.inventory();
        let mut near = BTreeSet::new();
        for index in inventory.indexes().filter(|&index| inventory.object(index).file() == file) {
            let sites = inventory.sites(index);
            near.insert(index);
            near.extend(sites.references().filter_map(|site| inventory.resolve(index, site)));
            near.extend(sites.selectors.iter().filter_map(|selector| inventory.matching(index, selector).next()));
        }
        near.into_iter().map(|index| inventory.object(index).clone()).collect()
    }
}

/// As it is deployed and as it is written, since a missed reference still has the old one.
fn names_of(object: &Object) -> impl Iterator<Item = &str> {
    std::iter::once(object.name())
        .chain(object.as_written().and_then(|written| written.get("metadata")?.text_of("name")))
}

/// Not `get_or_init`: a rayon thread that waits inside `make` may pick up a job that needs the same cell.
fn once<T>(cell: &OnceLock<T>, make: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let value = make();
        cell.get_or_init(|| value)
    })
}
