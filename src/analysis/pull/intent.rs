//! Step 2: is it the image that was meant?

use super::misses::Misses;
use super::similar::SimilarImages;
use super::{ImageUse, Remark, Status, hosts};
use crate::manifest::{Change, DOCKER_HUB, ImageRef};
use crate::yaml::Node;

const STAND_INS: [&str; 8] = ["tag", "imagetag", "version", "placeholder", "replaceme", "changeme", "todo", "null"];

/// What the rewrites did to it, and what they failed to do.
pub(super) fn history(image: &ImageUse<'_>, misses: &Misses<'_>) -> Vec<Remark> {
    let changes = image.object.changes_at(&image.site.path);
    let mut remarks: Vec<_> = changes.map(|change| describe(image, change)).collect();
    remarks.extend(misses.at(image.object, &image.site.path).map(Remark::even_if_served));
    remarks.extend(
        misses
            .unused_rules
            .get(&image.site.span)
            .map(|&rule| Remark::from(rule).at_worst(Status::Suspect).even_if_served()),
    );
    if remarks.is_empty() && image.reference().is_some() {
        remarks.push(Remark::passed("deployed as written"));
    }
    remarks
}

fn describe(image: &ImageUse<'_>, change: &Change) -> Remark {
    let (label, is_whole) = (&change.cause.label, image.site.part.is_none());
    let texts = [&change.old, &change.new].map(|node| node.as_ref().and_then(Node::text).filter(|_| is_whole));
    let remark = match texts {
        [Some(old), Some(new)] if keeps_stale_digest(ImageRef::split(old), ImageRef::split(new)) => {
            let text = format!("`{label}` changed the tag and left the digest, which decides: the old image is pulled");
            Remark::suspect(text).with_fix("set the new digest too, or remove it").even_if_served()
        }
        [Some(old), Some(new)] => Remark::passed(format!("`{label}` changed {old} to {new}")),
        _ => Remark::passed(format!("set by `{label}`")),
    };
    remark.at(change.cause.span)
}

fn keeps_stale_digest(old: ImageRef<'_>, new: ImageRef<'_>) -> bool {
    new.digest.is_some() && new.digest == old.digest && new.tag.is_some() && new.tag != old.tag
}

/// What the reference implies without saying, and how it compares with the others of the target.
pub(super) fn doubts(image: ImageRef<'_>, others: &SimilarImages) -> Vec<Remark> {
    let name = image.full_name();
    let typo = others.one_slip_from(&name).map(|other| {
        Remark::suspect(format!("the name is one letter away from {other}, which these files also use"))
            .with_fix("check the spelling of both")
    });
    let tags = others.other_tags(&name, image.tag).map(|tags| Remark::passed(format!("also used here at {tags}")));
    [second_registry(image), implied_registry(image, others), version(image), typo, tags]
        .into_iter()
        .flatten()
        .collect()
}

fn second_registry(image: ImageRef<'_>) -> Option<Remark> {
    let (meant, outer) = (hosts::name_after_second_registry(image)?, image.registry());
    let text = format!("{outer} is put before the full name {meant}, as a chart does with its default registry");
    Some(Remark::suspect(text).with_fix("set the registry in its own value, and only the path in `repository`"))
}

fn implied_registry(image: ImageRef<'_>, others: &SimilarImages) -> Option<Remark> {
    if image.written_registry().is_some() {
        return None;
    }
    Some(match others.with_registry(image.name) {
        Some(other) => {
            Remark::suspect(format!("it names no registry, so Docker Hub is asked, while these files also use {other}"))
                .with_fix(format!("write {other}, if that is the image"))
        }
        None if image.name.contains('/') => Remark::passed(format!("it names no registry, which means {DOCKER_HUB}")),
        None => Remark::passed(
            "a one-word name means one of Docker Hub's official images; an image that you built is not among them",
        ),
    })
}

fn version(image: ImageRef<'_>) -> Option<Remark> {
    match (image.tag, image.digest) {
        (None, None) => Some(Remark::passed("it has no tag, which means `latest`; not every repository has that tag")),
        (Some(tag), Some(_)) => Some(Remark::passed(format!("the digest decides, and the tag `{tag}` is ignored"))),
        (Some(tag), None) if is_stand_in(tag) => Some(
            Remark::suspect(format!("the tag `{tag}` looks like a placeholder that was never filled in"))
                .with_fix("set the tag that was pushed"),
        ),
        _ => None,
    }
}

fn is_stand_in(tag: &str) -> bool {
    let is_variable = tag.contains('_') && tag.bytes().all(|byte| byte == b'_' || byte.is_ascii_uppercase());
    is_variable || STAND_INS.contains(&tag.replace(['_', '-'], "").to_lowercase().as_str())
}

#[cfg(test)]
mod tests {
    use crate::analysis::pull::Verdict;
    use crate::analysis::pull::fixture::{diagnoses, pod, verdicts};

    #[test]
    fn a_name_that_lost_its_registry_is_suspect() {
        let found = diagnoses(&pod("", &["cart:1", "depot.test/shop/cart:1", "redis:7"]));
        assert_eq!(verdicts(&found), [Verdict::Suspect, Verdict::Unverified, Verdict::Unverified]);
        assert_eq!(found[0].cause().unwrap().fix.as_deref(), Some("write depot.test/shop/cart, if that is the image"));
    }

    #[test]
    fn a_registry_before_a_full_name_is_suspect_unless_it_may_be_a_mirror() {
        let doubled = ["docker.io/depot.example.com/a:1", "depot.test/depot.test/b:1"];
        assert_eq!(verdicts(&diagnoses(&pod("", &doubled))), [Verdict::Suspect; 2]);
        let meant = ["mirror.test/docker.io/library/c:1", "gcr.io/example.com/shop/d:1", "ghcr.io/acme/e.io:1"];
        assert_eq!(verdicts(&diagnoses(&pod("", &meant))), [Verdict::Unverified; 3]);
    }

    #[test]
    fn the_rarer_spelling_is_suspect() {
        let images = ["depot.test/ledger:1", "depot.test/ledger:2", "depot.test/legder:1"];
        let found = diagnoses(&pod("", &images));
        assert_eq!(verdicts(&found), [Verdict::Unverified, Verdict::Unverified, Verdict::Suspect]);
        assert!(found[0].steps[1].detail().ends_with("also used here at `2`"));
    }

    #[test]
    fn numbered_and_lettered_siblings_are_no_typos() {
        let images = ["d.test/shard1:1", "d.test/shard2:1", "d.test/worker-a:1", "d.test/worker-b:1"];
        assert_eq!(verdicts(&diagnoses(&pod("", &images))), [Verdict::Unverified; 4]);
    }

    #[test]
    fn a_stand_in_tag_is_suspect() {
        let found = diagnoses(&pod("", &["d.test/a:__TAG__", "d.test/b:BUILD_ID", "d.test/c:RELEASE"]));
        assert_eq!(verdicts(&found), [Verdict::Suspect, Verdict::Suspect, Verdict::Unverified]);
    }
}
