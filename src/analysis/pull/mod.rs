//! Why an image will not pull: each image taken through the steps that the kubelet takes.
//!
//! [`diagnose`] needs only the files. It leaves a [`Request`] for the registry, whose [`Answer`] comes back as data.

mod answer;
mod cluster_pulls;
mod credential;
mod diagnosis;
mod event;
#[cfg(test)]
pub mod fixture;
mod hosts;
mod intent;
mod keyring;
mod live;
mod misses;
mod node;
mod overview;
mod platform;
mod pod_logins;
mod reference;
mod request;
mod secret;
mod similar;
mod wordings;

use std::sync::Arc;

use rayon::prelude::*;

pub use cluster_pulls::ClusterPulls;
pub use diagnosis::{Diagnosis, Remark, Status, Step, StepKind, Verdict};
pub use event::{Event, attach_events, read_events};
pub use hosts::is_loopback;
pub use keyring::{Keyring, Login, key_for};
pub use live::{LivePod, LiveSecret, SecretSource};
pub use overview::{group, tally};
pub use platform::{Placement, Platform, WantedPlatforms};
pub use pod_logins::{PodLogins, pull_secrets};
pub use reference::ImageUse;
pub use request::{Answer, Answers, Outcome, OwnLogin, Request, TlsFault};

use super::Context;
use crate::deploy::FluxSpec;
use crate::manifest::ImageRef;
use crate::source::Finding;
use credential::{SecretIndex, SecretsByImage, SecretsByNamespace};
use misses::Misses;
use similar::SimilarImages;

/// One diagnosis per image of a target, in the order of its objects. `findings` are that target's.
pub fn diagnose(context: &Context<'_>, findings: &[Arc<Finding>]) -> Vec<Diagnosis> {
    let inventory = context.inventory;
    let variables = context.peers.own().and_then(|target| target.spec_as::<FluxSpec>()).map(|spec| &spec.variables);
    let uses = inventory.indexes().flat_map(|index| ImageUse::all(inventory, index));
    let uses: Vec<_> = uses.map(|image| image.substituted_with(variables)).collect();
    let offers: Vec<_> = uses.par_iter().map(|image| PodLogins::new(context, image)).collect();
    let secrets = SecretIndex {
        by_namespace: SecretsByNamespace::new(inventory),
        by_image: SecretsByImage::new(context, &uses, &offers),
    };
    let indexes = Indexes { similar: SimilarImages::new(&uses), misses: Misses::new(findings), secrets };
    uses.par_iter().zip(&offers).map(|(image, offer)| diagnose_image(context, image, offer, &indexes)).collect()
}

/// The same for the values of charts that were not rendered. Such a chart may give its pods any login.
pub fn diagnose_values(context: &Context<'_>) -> Vec<Diagnosis> {
    let unsure = |diagnosis| Diagnosis { may_have_unseen_login: true, ..diagnosis };
    diagnose(context, &[]).into_iter().map(unsure).collect()
}

/// Indexes over a whole target, which keep the work per image small.
struct Indexes<'a> {
    similar: SimilarImages,
    misses: Misses<'a>,
    secrets: SecretIndex<'a>,
}

fn diagnose_image<'a>(
    context: &Context<'a>,
    image: &ImageUse<'a>,
    offer: &PodLogins<'a>,
    indexes: &Indexes<'a>,
) -> Diagnosis {
    let mut diagnosis = Diagnosis::new(image);
    diagnosis.add(StepKind::Reference, vec![reference::remark(image)]);
    let mut intent = intent::history(image, &indexes.misses);
    let Some(parsed) = image.reference() else {
        diagnosis.add(StepKind::Intent, intent);
        diagnosis.add(StepKind::Node, Vec::from_iter(node::pulled_but_not_pushed(image)));
        return diagnosis;
    };
    intent.extend(intent::doubts(parsed, &indexes.similar));
    intent.extend(image.other_global_registry(parsed).map(|registry| {
        Remark::suspect("the chart may take this image from `global.imageRegistry` instead")
            .with_fix("render the chart, with `kubeloupe fetch` and --allow-exec, to see which image it prints")
            .at(registry.span)
            .even_if_served()
    }));
    diagnosis.add(StepKind::Intent, intent);
    diagnosis.add(StepKind::Node, node::remarks(image, parsed));
    diagnosis.add(
        StepKind::Credential,
        credential::remarks(context, image, parsed, offer, &indexes.secrets, &indexes.misses),
    );
    if !node::never_pulls(image) {
        diagnosis.request = Some(request(image, parsed, offer));
        diagnosis.may_have_unseen_login = offer.has_unknowns();
        diagnosis.add(StepKind::Registry, vec![Remark::unknown("the registry has not been asked")]);
    }
    diagnosis
}

fn request(image: &ImageUse<'_>, parsed: ImageRef<'_>, offer: &PodLogins<'_>) -> Request {
    Request {
        registry: parsed.registry().into(),
        repository: parsed.repository(),
        version: parsed.digest.or(parsed.tag).unwrap_or("latest").into(),
        logins: offer.logins(parsed).map(|(secret, key)| (secret.site.value.clone(), key.login.clone())).collect(),
        placement: node::placement(image),
        nodes: Vec::new(),
    }
}
