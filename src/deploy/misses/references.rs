//! `missed-reference`.

use std::sync::Arc;

use super::miss::{KUSTOMIZE, Miss, MissFix, MissedField, RECIPE, Reason, ran_as_complete};
use crate::deploy::Build;
use crate::discover::{Inventory, ObjectIndex, Referent, Site};
use crate::manifest::{Cause, Change, Object};
use crate::rewrite::{makes, namespace_field};
use crate::schema::{Schemas, Scope};
use crate::source::Code;
use crate::yaml::{FieldPath, Node};

/// A reference, and the object that it named before the rewrites.
struct StaleReference<'a> {
    build: &'a Build,
    inventory: &'a Inventory,
    from: ObjectIndex,
    site: &'a Site,
    referent: &'a Referent,
    target: ObjectIndex,
}

pub(super) fn misses(
    build: &Build,
    inventory: &Inventory,
    from: ObjectIndex,
    site: &Site,
    referent: &Referent,
) -> Vec<Miss> {
    if inventory.formerly_named(&site.value, None)[0].is_empty() {
        return Vec::new();
    }
    let (referrer, resolved) = (inventory.object(from), inventory.resolve(from, site));
    let in_common = |other: ObjectIndex| shared_renames(referrer, inventory.object(other));
    let was_written = || referrer.changes().iter().any(|change| change.path.covers(&site.path));
    if resolved.is_some_and(|_| was_written()) {
        return Vec::new();
    }
    // Only a reference that spells out a namespace can mean an object that is now in another.
    let is_spelled_out = namespace_field(site, referent).is_some_and(|field| referrer.root().at(field.path).is_some());
    let namespace = inventory.namespace_sought(from, referent).filter(|_| !is_spelled_out);
    let mut candidates = inventory.formerly_named(&site.value, namespace).concat();
    candidates.sort_unstable_by_key(|candidate| candidate.0);
    let is_former_maker = |maker: ObjectIndex| {
        makes(inventory.sites(maker), referent, inventory.object(maker).name()) && !inventory.is_made(from, site)
    };
    let stale = candidates
        .iter()
        .filter(|&&target| inventory.fits(from, referent, target) || is_former_maker(target))
        .map(|&target| StaleReference { build, inventory, from, site, referent, target })
        .filter(|stale| stale.is_in_reach() || stale.left_namespace().is_some())
        .max_by_key(|stale| in_common(stale.target));
    // A name that still resolves is wrong only if it has come to mean an object of another overlay.
    let stale = stale.filter(|stale| resolved.is_none_or(|found| in_common(found) < in_common(stale.target)));
    let misses = stale.into_iter().flat_map(|stale| [stale.namespace_miss(), stale.name_miss()]).flatten();
    misses.map(|miss| Miss { symptoms: vec![(referrer.subject(), site.path.to_string())], ..miss }).collect()
}

/// How many of the same prefixes and suffixes two objects went through.
fn shared_renames(a: &Object, b: &Object) -> usize {
    let is_shared = |own: &&Change| b.metadata_changes("name").any(|other| other.cause == own.cause);
    a.metadata_changes("name").filter(is_shared).count()
}

impl<'a> StaleReference<'a> {
    fn namespaces(&self) -> (Option<&str>, Option<&str>) {
        (self.inventory.namespace_sought(self.from, self.referent), self.inventory.namespace(self.target))
    }

    /// Whether the right name would find the target once deployed.
    fn is_in_reach(&self) -> bool {
        let (sought, actual) = self.namespaces();
        sought.zip(actual).is_none_or(|(sought, actual)| sought == actual)
    }

    /// The change that took the target out of the namespace that the reference spells out.
    fn left_namespace(&self) -> Option<&'a Change> {
        let field = namespace_field(self.site, self.referent)?;
        self.inventory.object(self.from).root().at(field.path).and_then(Node::text)?;
        let sought = self.namespaces().0.filter(|_| !self.is_in_reach())?;
        let mut moves = self.inventory.object(self.target).metadata_changes("namespace");
        moves.find(|change| change.old_text().is_none_or(|old| old == sought))
    }

    fn name_miss(&self) -> Option<Miss> {
        let target = self.inventory.object(self.target);
        let rename = target.metadata_changes("name").find(|change| change.old_text() == Some(&self.site.value))?;
        let (tool, kind) = (self.tool(&rename.cause), target.kind());
        let what = format!("{tool} misses this use of {kind} `{}`, now named `{}`", self.site.value, target.name());
        let field = self.field(&self.site.path, self.site.part.clone(), target.name(), &rename.cause);
        (target.name() != self.site.value).then(|| field.explained(self.build, &what, self.reason(&rename.cause)))
    }

    fn namespace_miss(&self) -> Option<Miss> {
        let (change, field) = (self.left_namespace()?, namespace_field(self.site, self.referent)?);
        let (Some(sought), Some(actual)) = self.namespaces() else { return None };
        let target = self.inventory.object(self.target);
        let what = format!(
            "{} misses this use of {} `{}`, now in the namespace `{actual}` and not `{sought}`",
            self.tool(&change.cause),
            target.kind(),
            target.name()
        );
        let field = self.field(field.path, field.part, actual, &change.cause);
        Some(field.explained(self.build, &what, self.reason(&change.cause)))
    }

    fn tool(&self, cause: &Cause) -> &'static str {
        if ran_as_complete(self.build, cause) { RECIPE } else { KUSTOMIZE }
    }

    fn field<'b>(
        &self,
        path: &'b FieldPath,
        part: Option<std::ops::Range<usize>>,
        expected: &str,
        cause: &'b Arc<Cause>,
    ) -> MissedField<'b> {
        // A target that had no namespace may only share its name with the object that is meant.
        let is_guess =
            self.left_namespace().is_some_and(|change| change.old.is_none()) && self.namespaces().0 != Some("default");
        let (object, expected, is_sure) = (self.from, expected.into(), self.site.allowed && !is_guess);
        MissedField { code: Code::MissedReference, object, path, part, expected, cause, is_sure }
    }

    fn reason(&self, cause: &Cause) -> Reason {
        const BY_HAND: &str = "set it with `replacements`";
        if ran_as_complete(self.build, cause) {
            return Reason::only_possible(self.site);
        }
        if self.site.part.is_some() {
            let help = "set it with `replacements` or a patch; `kubeloupe export kustomize` prints one";
            return Reason::new("it rewrites whole fields, and this name is part of a longer text", help);
        }
        if let Some(why) = self.namespace_barrier() {
            return Reason::new(why, "give both the same namespace, or set `namespace` in the kustomization");
        }
        let (referrer, target) = (self.inventory.object(self.from), self.inventory.object(self.target));
        let (path, kind) = (&self.site.path, target.kind());
        let is_listed =
            self.build.reach.kinds_named_at(&referrer.gvk(), path).any(|known| known.matches(&target.gvk()));
        let why = match is_listed {
            true => format!("it knows this field, but does not match it with this {kind}"),
            false => format!("it does not look for one at `{}` in kind {}", path.pattern(), referrer.kind()),
        };
        match self.path_to_configure().filter(|configured| !is_listed || configured != path) {
            Some(path) => Reason::fixable(why, MissFix::KustomizeReference { target: target.group_kind(), path }),
            None => Reason::new(why, BY_HAND),
        }
    }

    /// kustomize takes every kind but the built-in ones for namespaced.
    fn namespace_barrier(&self) -> Option<String> {
        let pair = [self.from, self.target].map(|index| self.inventory.object(index));
        let is_exempt = |object: &&Arc<Object>| {
            object.kind() == "RoleBinding" || Schemas::default().scope(&object.group_kind()) == Some(Scope::Cluster)
        };
        let [own, other] = pair.map(|object| object.namespace().unwrap_or("default"));
        let [referrer, target] = pair.map(|object| match object.namespace() {
            Some(namespace) => format!("the {} is in `{namespace}`", object.kind()),
            None => format!("the {} has none", object.kind()),
        });
        (own != other && !pair.iter().any(is_exempt))
            .then(|| format!("it matches names only within one namespace, and {referrer} while {target}"))
    }

    /// kustomize carries a namespace along only as the key `namespace` beside the key `name`.
    fn path_to_configure(&self) -> Option<FieldPath> {
        if self.left_namespace().is_none() {
            return Some(self.site.path.clone());
        }
        let holder = self.site.path.parent()?;
        let is_usual =
            self.site.path == holder.child("name") && self.referent.namespace_path == Some(holder.child("namespace"));
        is_usual.then_some(holder)
    }
}
