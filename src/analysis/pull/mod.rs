//! Why an image will not pull: each image taken through the steps that the kubelet takes.
//!
//! [`diagnose`] needs only the files. It leaves a [`Request`] for the registry, whose [`Answer`] comes back as data.

mod answer;
mod credential;
mod diagnosis;
mod event;
#[cfg(test)]
pub mod fixture;
mod hosts;
mod intent;
mod keyring;
mod live;
mod lookalikes;
mod node;
mod offer;
mod overview;
mod platform;
mod reference;
mod request;
mod secret;
mod wordings;

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub use diagnosis::{Diagnosis, Remark, Stage, Status, Step, Verdict};
pub use event::{Event, attach_events, read_events};
pub use hosts::is_loopback;
pub use keyring::{Keyring, Login, key_for};
pub use live::{ClusterPulls, LivePod, LiveSecret, SecretSource};
pub use offer::{Offer, pull_secrets};
pub use overview::{group, tally};
pub use platform::{Placement, Platform, Wanted};
pub use reference::ImageUse;
pub use request::{Answer, Answers, Outcome, OwnLogin, Request, TlsFault};

use super::Context;
use crate::manifest::{ImageRef, Object};
use crate::source::{Code, Finding, Span, Subject};
use crate::yaml::FieldPath;
use credential::{SecretsByImage, SecretsByNamespace};
use lookalikes::Lookalikes;

/// One diagnosis per image of a target, in the order of its objects. `findings` are that target's.
pub fn diagnose(context: &Context<'_>, findings: &[Arc<Finding>]) -> Vec<Diagnosis> {
    let inventory = context.inventory;
    let uses: Vec<_> = inventory.indexes().flat_map(|index| ImageUse::all(inventory, index)).collect();
    let offers: Vec<_> = uses.par_iter().map(|image| Offer::new(context, image)).collect();
    let indexes = Indexes {
        lookalikes: Lookalikes::new(&uses),
        misses: Misses::new(findings),
        secrets: SecretsByNamespace::new(inventory),
        secrets_by_image: SecretsByImage::new(context, &uses, &offers),
    };
    uses.par_iter().zip(&offers).map(|(image, offer)| diagnose_image(context, image, offer, &indexes)).collect()
}

/// Indexes over a whole target, which keep the work per image small.
struct Indexes<'a> {
    lookalikes: Lookalikes,
    misses: Misses<'a>,
    secrets: SecretsByNamespace<'a>,
    secrets_by_image: SecretsByImage<'a>,
}

fn diagnose_image<'a>(
    context: &Context<'a>,
    image: &ImageUse<'a>,
    offer: &Offer<'a>,
    indexes: &Indexes<'a>,
) -> Diagnosis {
    let mut diagnosis = Diagnosis::new(image);
    diagnosis.add(Stage::Reference, vec![reference::remark(image)]);
    let mut intent = intent::history(image, &indexes.misses);
    let Some(parsed) = image.reference() else {
        diagnosis.add(Stage::Intent, intent);
        diagnosis.add(Stage::Node, Vec::from_iter(node::pulled_but_not_pushed(image)));
        return diagnosis;
    };
    intent.extend(intent::doubts(parsed, &indexes.lookalikes));
    diagnosis.add(Stage::Intent, intent);
    diagnosis.add(Stage::Node, node::remarks(image, parsed));
    diagnosis.add(Stage::Credential, credential::remarks(context, image, parsed, offer, indexes));
    if !node::never_pulls(image) {
        diagnosis.request = Some(request(image, parsed, offer));
        diagnosis.may_have_unseen_login = offer.has_unknowns();
        diagnosis.add(Stage::Registry, vec![Remark::unknown("the registry has not been asked")]);
    }
    diagnosis
}

fn request(image: &ImageUse<'_>, parsed: ImageRef<'_>, offer: &Offer<'_>) -> Request {
    Request {
        registry: parsed.registry().into(),
        repository: parsed.repository(),
        version: parsed.digest.or(parsed.tag).unwrap_or("latest").into(),
        logins: offer.logins(parsed).map(|(secret, key)| (secret.site.value.clone(), key.login.clone())).collect(),
        placement: node::placement(image),
        nodes: Vec::new(),
    }
}

/// What the deploy tool left undone, indexed by the field that it concerns.
struct Misses<'a> {
    by_field: FxHashMap<(Subject, &'a str), &'a Finding>,
    /// Under the places of the images that each rule was probably meant for.
    unused_rules: FxHashMap<Span, &'a Finding>,
}

impl<'a> Misses<'a> {
    fn new(findings: &'a [Arc<Finding>]) -> Self {
        let findings = || findings.iter().map(Arc::as_ref);
        let missed = findings().filter(|found| matches!(found.code, Code::MissedImage | Code::MissedReference));
        let unused = findings().filter(|found| found.code == Code::UnusedImageRule);
        Self {
            by_field: missed.filter_map(|miss| Some(((miss.subject.clone()?, miss.path.as_deref()?), miss))).collect(),
            unused_rules: unused.flat_map(|rule| rule.related.iter().map(move |image| (image.span, rule))).collect(),
        }
    }

    fn at(&self, object: &Object, path: &FieldPath) -> Option<Remark> {
        let path = (!self.by_field.is_empty()).then(|| path.to_string())?;
        self.by_field.get(&(object.subject(), path.as_str())).map(|&miss| Remark::from(miss))
    }
}
