//! An index of a target's images that finds like names without comparing every pair.

use std::collections::BTreeSet;
use std::hash::BuildHasher;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smol_str::SmolStr;

use super::ImageUse;
use crate::manifest::DOCKER_HUB;

/// Shorter words differ by a letter on purpose: `worker-a`, `us`, `eu`.
const SHORTEST_WORD: usize = 4;
const TAGS_SHOWN: usize = 4;

#[derive(Default)]
pub(super) struct SimilarImages {
    by_name: IndexMap<String, Usage, FxBuildHasher>,
    /// Names one slip apart share a variant. Each holds positions in `by_name`.
    by_variant: FxHashMap<u64, Vec<usize>>,
    /// Images outside Docker Hub, by each tail of their path.
    by_tail: FxHashMap<SmolStr, usize>,
}

#[derive(Default)]
struct Usage {
    count: usize,
    tags: BTreeSet<SmolStr>,
}

impl SimilarImages {
    pub fn new(uses: &[ImageUse<'_>]) -> Self {
        let mut index = Self::default();
        for image in uses.iter().filter_map(ImageUse::reference) {
            let usage = index.by_name.entry(image.full_name()).or_default();
            usage.count += 1;
            usage.tags.extend(image.tag.map(SmolStr::from));
        }
        for (position, name) in index.by_name.keys().enumerate() {
            for variant in variants(name) {
                index.by_variant.entry(variant).or_default().push(position);
            }
            for (slash, _) in name.match_indices('/').filter(|_| !name.starts_with(DOCKER_HUB)) {
                index.by_tail.entry(name[slash + 1..].into()).or_insert(position);
            }
        }
        index
    }

    /// A full name, used at least as often as `name`, that differs from it by one slip of the hand.
    pub fn one_slip_from(&self, name: &str) -> Option<&str> {
        let count = self.by_name.get(name)?.count;
        let sharing = variants(name).filter_map(|variant| self.by_variant.get(&variant)).flatten();
        let mut candidates = sharing.filter_map(|&position| self.by_name.get_index(position));
        candidates.find(|(other, usage)| usage.count >= count && is_slip(name, other)).map(|(other, _)| other.as_str())
    }

    /// The full name of an image in another registry whose path ends in `short_name`.
    pub fn with_registry(&self, short_name: &str) -> Option<&str> {
        Some(self.by_name.get_index(*self.by_tail.get(short_name)?)?.0)
    }

    pub fn other_tags(&self, name: &str, own: Option<&str>) -> Option<String> {
        let mut others = self.by_name.get(name)?.tags.iter().filter(|tag| Some(tag.as_str()) != own);
        let shown: Vec<_> = others.by_ref().take(TAGS_SHOWN).map(|tag| format!("`{tag}`")).collect();
        (!shown.is_empty()).then(|| shown.join(", ") + if others.next().is_some() { " and more" } else { "" })
    }
}

/// Hashes of the name, and of the name without each of its letters. Valid names are ASCII.
fn variants(name: &str) -> impl Iterator<Item = u64> {
    let mut shortened = String::new();
    let without_one = name.match_indices(|c: char| c.is_ascii_lowercase()).map(move |(at, _)| {
        shortened.clear();
        shortened.extend([&name[..at], &name[at + 1..]]);
        FxBuildHasher.hash_one(shortened.as_str())
    });
    without_one.chain([FxBuildHasher.hash_one(name)])
}

fn is_slip(name: &str, other: &str) -> bool {
    let is_gap = |c: char| !c.is_ascii_lowercase();
    let differing = name.split(is_gap).zip(other.split(is_gap)).find(|(word, twin)| word != twin);
    differing.is_some_and(|(word, twin)| word.len().min(twin.len()) >= SHORTEST_WORD)
        && strsim::osa_distance(name, other) == 1
}
