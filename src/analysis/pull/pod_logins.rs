//! The way from a pod to its logins: its own pull secrets, or else those of its ServiceAccount.

use super::ImageUse;
use super::keyring::{Key, Keyring};
use super::secret::{self, Content, SecretFault};
use crate::analysis::{Context, Placement};
use crate::discover::{Confidence, IndexKey, Inventory, ObjectIndex, Site};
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
    Unusable(&'a Object, SecretFault),
    Found(&'a Object, Keyring),
}

/// The ServiceAccount that a pod runs as.
pub(super) struct Account<'a> {
    pub name: &'a str,
    /// In this target, or in another of its environment.
    pub found: Option<(&'a Inventory, ObjectIndex)>,
}

/// What the kubelet has at hand when it pulls one image.
pub struct PodLogins<'a> {
    pub(super) secrets: Vec<PullSecret<'a>>,
    pub(super) account: Option<Account<'a>>,
    /// Whether `secrets` are the account's.
    pub(super) is_inherited: bool,
}

impl<'a> PodLogins<'a> {
    pub fn new(context: &Context<'a>, image: &ImageUse<'a>) -> Self {
        let account = account(context, image);
        let own = listed_for(context.inventory, image)
            .map(|site| PullSecret::new(context, context.inventory, image.index, site));
        let mut offer = Self { secrets: own.collect(), account, is_inherited: false };
        if offer.secrets.is_empty() {
            (offer.secrets, offer.is_inherited) = (offer.account_secrets(context), true);
        }
        offer
    }

    pub(super) fn account_secrets(&self, context: &Context<'a>) -> Vec<PullSecret<'a>> {
        let Some((inventory, index)) = self.account.as_ref().and_then(|account| account.found) else {
            return Vec::new();
        };
        listings(inventory, index).map(|(_, site)| PullSecret::new(context, inventory, index, site)).collect()
    }

    /// The keys that match the image, in the order in which they are tried.
    pub(super) fn logins(&self, image: ImageRef<'_>) -> impl Iterator<Item = (&PullSecret<'a>, &Key)> {
        self.secrets.iter().flat_map(move |secret| secret.matching(image).into_iter().map(move |key| (secret, key)))
    }

    /// Whether the pod may get a login that the files do not show.
    pub(super) fn has_unknowns(&self) -> bool {
        let is_unseen = |account: &Account<'_>| account.found.is_none() && account.name != "default";
        self.secrets.iter().any(PullSecret::is_unseen)
            || (self.is_inherited && self.account.as_ref().is_some_and(is_unseen))
    }
}

impl<'a> PullSecret<'a> {
    fn new(context: &Context<'a>, inventory: &'a Inventory, from: ObjectIndex, site: &'a Site) -> Self {
        Self { lister: inventory.object(from), site, lookup: look_up(context, inventory, from, site) }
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
    listings(context.inventory, index).map(move |(_, site)| PullSecret::new(context, context.inventory, index, site))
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

fn account<'a>(context: &Context<'a>, image: &ImageUse<'a>) -> Option<Account<'a>> {
    let named_in = |holder: &'a Node| holder.text_of("serviceAccountName").or_else(|| holder.text_of("serviceAccount"));
    let mut holders = std::iter::successors(image.site.path.parent(), FieldPath::parent);
    let written = holders.find_map(|holder| named_in(image.object.root().at(&holder)?)).filter(|name| !name.is_empty());
    let name = written.or(image.pod.map(|_| "default"))?;
    let in_namespace = |namespace| {
        deployed_together(context, name).find_map(|inventory| {
            let mut namesakes = inventory.placed(name, namespace).iter().copied();
            Some((inventory, namesakes.find(|&index| inventory.object(index).is("", "ServiceAccount"))?))
        })
    };
    Some(Account { name, found: in_namespace(image.object.namespace()).or_else(|| in_namespace(None)) })
}

/// The inventories that may hold this name and are known to land in the same cluster, this target's first.
fn deployed_together<'a>(context: &Context<'a>, name: &str) -> impl Iterator<Item = &'a Inventory> + use<'a> {
    let has_environment = context.peers.placement() != Placement::NoEnvironment;
    context.inventories(IndexKey::name(name)).take(if has_environment { usize::MAX } else { 1 })
}

/// `from` is an object of `inventory`, which is a peer's for a ServiceAccount in another target.
fn look_up<'a>(context: &Context<'a>, inventory: &'a Inventory, from: ObjectIndex, site: &Site) -> Lookup<'a> {
    let (name, namespace) = (site.value.as_str(), inventory.namespace(from));
    let resolve = |holder: &'a Inventory| {
        let is_own = std::ptr::eq(holder, inventory);
        let index = if is_own { holder.resolve(from, site) } else { holder.resolve_for(inventory, from, site) };
        Some(holder.object(index?)).filter(|object| object.is("", "Secret"))
    };
    if let Some(secret) = deployed_together(context, name).find_map(resolve) {
        return match secret::read(secret) {
            Content::Logins(keyring) => Lookup::Found(secret, keyring),
            Content::Unusable(fault) if !is_copied(secret) => Lookup::Unusable(secret, fault),
            Content::Unusable(_) | Content::Unknown => Lookup::Unreadable,
        };
    }
    // SealedSecret, VaultSecret and their like make a Secret of their own name, also where no rule says so.
    let has_maker = |holder: &'a Inventory| {
        holder.placed(name, namespace).iter().any(|&index| holder.object(index).kind().contains("Secret"))
    };
    if context.is_external("Secret", name)
        || context.is_in_cluster("Secret", name, namespace)
        || inventory.is_made(from, site)
        || context.is_made("Secret", name, namespace)
        || context.inventories(IndexKey::name(name)).any(|holder| has_maker(holder) || resolve(holder).is_some())
    {
        return Lookup::Unreadable;
    }
    let mut namesakes = inventory.named(&site.value).iter().map(|&index| inventory.object(index));
    match namesakes.find(|object| object.is("", "Secret")) {
        Some(secret) if is_copied(secret) => Lookup::Unreadable,
        Some(secret) if namespace.is_some() && !context.peers.may_hide(namespace) => Lookup::Elsewhere(secret),
        _ => Lookup::Absent,
    }
}

fn is_copied(secret: &Object) -> bool {
    let annotations = secret.root().dig(&["metadata", "annotations"]).map_or(&[][..], Node::entries);
    annotations.iter().any(|entry| COPIERS.iter().any(|prefix| entry.key.text.starts_with(prefix)))
}
