//! The way from a pod to its logins: its own pull secrets, or else those of its ServiceAccount.

use super::ImageUse;
use super::keyring::{Key, Keyring};
use super::secret::{self, Content, Fault};
use crate::analysis::Context;
use crate::discover::{Confidence, Inventory, ObjectIndex, Site};
use crate::manifest::{ImageRef, Object};
use crate::yaml::{FieldPath, Node, Step};

/// Annotations by which a controller copies a Secret into other namespaces.
const COPIERS: [&str; 4] =
    ["reflector.v1.k8s.emberstack.com/", "replicator.v1.mittwald.de/", "kubed.appscode.com/", "secretgen.carvel.dev/"];

/// One name in a list of pull secrets, and what is behind it.
pub struct PullSecret<'a> {
    /// The object that lists it.
    pub lister: &'a Object,
    pub site: &'a Site,
    pub lookup: Lookup<'a>,
}

pub enum Lookup<'a> {
    /// Not in the files, which is no fault.
    Absent,
    /// Encrypted, made by a controller, or still to be filled in.
    Unreadable,
    /// In the files, but only in other namespaces.
    Elsewhere(&'a Object),
    Unusable(&'a Object, Fault),
    Found(&'a Object, Keyring),
}

/// The ServiceAccount that a pod runs as.
pub(super) struct Account<'a> {
    pub name: &'a str,
    pub index: Option<ObjectIndex>,
}

/// What the kubelet has at hand when it pulls one image.
pub struct Offer<'a> {
    pub(super) secrets: Vec<PullSecret<'a>>,
    pub(super) account: Option<Account<'a>>,
    /// Whether `secrets` are the account's.
    pub(super) is_inherited: bool,
}

impl<'a> Offer<'a> {
    pub fn new(context: &Context<'a>, image: &ImageUse<'a>) -> Self {
        let account = account(context.inventory, image);
        let own = listed_for(context.inventory, image).map(|site| PullSecret::new(context, image.index, site));
        let mut offer = Self { secrets: own.collect(), account, is_inherited: false };
        if offer.secrets.is_empty() {
            (offer.secrets, offer.is_inherited) = (offer.account_secrets(context), true);
        }
        offer
    }

    pub(super) fn account_secrets(&self, context: &Context<'a>) -> Vec<PullSecret<'a>> {
        let index = self.account.as_ref().and_then(|account| account.index);
        index.into_iter().flat_map(|index| pull_secrets(context, index)).collect()
    }

    /// The keys that match the image, in the order in which they are tried.
    pub(super) fn logins(&self, image: ImageRef<'_>) -> impl Iterator<Item = (&PullSecret<'a>, &Key)> {
        self.secrets.iter().flat_map(move |secret| secret.matching(image).into_iter().map(move |key| (secret, key)))
    }

    /// Whether the pod may get a login that the files do not show.
    pub(super) fn has_unknowns(&self) -> bool {
        let is_unseen = |account: &Account<'_>| account.index.is_none() && account.name != "default";
        self.secrets.iter().any(PullSecret::is_unseen)
            || (self.is_inherited && self.account.as_ref().is_some_and(is_unseen))
    }
}

impl<'a> PullSecret<'a> {
    fn new(context: &Context<'a>, from: ObjectIndex, site: &'a Site) -> Self {
        Self { lister: context.inventory.object(from), site, lookup: look_up(context, from, site) }
    }

    pub(super) fn is_unseen(&self) -> bool {
        matches!(self.lookup, Lookup::Absent | Lookup::Unreadable)
    }

    pub(super) fn keyring(&self) -> Option<(&'a Object, &Keyring)> {
        match &self.lookup {
            Lookup::Found(secret, keyring) => Some((secret, keyring)),
            _ => None,
        }
    }

    pub(super) fn matching(&self, image: ImageRef<'_>) -> Vec<&Key> {
        self.keyring().map(|(_, keyring)| keyring.matching(image.registry(), &image.repository())).unwrap_or_default()
    }
}

/// Every pull secret that one object lists.
pub fn pull_secrets<'a>(context: &Context<'a>, index: ObjectIndex) -> impl Iterator<Item = PullSecret<'a>> {
    listings(context.inventory, index).map(move |(_, site)| PullSecret::new(context, index, site))
}

/// Each pull secret's site, with the path of the map that lists it.
fn listings(inventory: &Inventory, index: ObjectIndex) -> impl Iterator<Item = (&[Step], &Site)> {
    let sure = inventory.sites(index).references().filter(|site| site.confidence != Confidence::Possible);
    sure.filter_map(|site| {
        let steps = site.path.steps();
        let list = steps.iter().rposition(|step| step.as_key().is_some_and(lists_pull_secrets))?;
        Some((&steps[..list], site))
    })
}

fn lists_pull_secrets(key: &str) -> bool {
    key.starts_with("imagePullSecret") || matches!(key, "pullSecrets" | "packagePullSecrets")
}

/// The nearest list around the image. A custom resource with none around it may keep one for all its pods.
fn listed_for<'a>(inventory: &'a Inventory, image: &ImageUse<'a>) -> impl Iterator<Item = &'a Site> {
    let (index, path) = (image.index, image.site.path.steps());
    let around = listings(inventory, index).map(|(holder, _)| holder).filter(|holder| path.starts_with(holder));
    let nearest = around.max_by_key(|holder| holder.len());
    let any_counts = nearest.is_none() && image.pod.is_none();
    listings(inventory, index).filter(move |&(holder, _)| any_counts || Some(holder) == nearest).map(|(_, site)| site)
}

fn account<'a>(inventory: &'a Inventory, image: &ImageUse<'a>) -> Option<Account<'a>> {
    let named_in = |holder: &'a Node| holder.text_of("serviceAccountName").or_else(|| holder.text_of("serviceAccount"));
    let mut holders = std::iter::successors(image.site.path.parent(), FieldPath::parent);
    let written = holders.find_map(|holder| named_in(image.object.root().at(&holder)?)).filter(|name| !name.is_empty());
    let name = written.or(image.pod.map(|_| "default"))?;
    let in_namespace = |namespace| {
        let mut namesakes = inventory.placed(name, namespace).iter().copied();
        namesakes.find(|&index| inventory.object(index).is("", "ServiceAccount"))
    };
    Some(Account { name, index: in_namespace(image.object.namespace()).or_else(|| in_namespace(None)) })
}

fn look_up<'a>(context: &Context<'a>, from: ObjectIndex, site: &Site) -> Lookup<'a> {
    let inventory = context.inventory;
    let resolved = inventory.resolve(from, site).map(|index| inventory.object(index));
    if let Some(secret) = resolved.filter(|object| object.is("", "Secret")) {
        return match secret::read(secret) {
            Content::Logins(keyring) => Lookup::Found(secret, keyring),
            Content::Unusable(fault) if !is_copied(secret) => Lookup::Unusable(secret, fault),
            Content::Unusable(_) | Content::Unknown => Lookup::Unreadable,
        };
    }
    let is_external = context.is_external("Secret", &site.value);
    // SealedSecret, VaultSecret and their like make a Secret of their own name, also where no rule says so.
    let beside = inventory.placed(&site.value, inventory.namespace(from));
    let has_maker = beside.iter().any(|&index| inventory.object(index).kind().contains("Secret"));
    if is_external || has_maker || inventory.is_made(from, site) {
        return Lookup::Unreadable;
    }
    let mut namesakes = inventory.named(&site.value).iter().map(|&index| inventory.object(index));
    match namesakes.find(|object| object.is("", "Secret")) {
        Some(secret) if is_copied(secret) => Lookup::Unreadable,
        Some(secret) if inventory.namespace(from).is_some() => Lookup::Elsewhere(secret),
        _ => Lookup::Absent,
    }
}

fn is_copied(secret: &Object) -> bool {
    let annotations = secret.root().dig(&["metadata", "annotations"]).map_or(&[][..], Node::entries);
    annotations.iter().any(|entry| COPIERS.iter().any(|prefix| entry.key.text.starts_with(prefix)))
}
