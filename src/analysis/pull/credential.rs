//! Step 4: is a credential offered?

use rustc_hash::FxHashMap;

use super::misses::Misses;
use super::pod_logins::{Account, Lookup, PodLogins, PullSecret};
use super::secret::{self, Content};
use super::{ImageUse, Keyring, Remark, Status, hosts, key_for};
use crate::analysis::Context;
use crate::discover::{Inventory, Site};
use crate::manifest::{ImageRef, Object};
use crate::source::{Code, Finding, Fix};
use crate::yaml::{FieldPath, Style};

const KEYS_SHOWN: usize = 3;

/// The pull secrets of a whole target, for an image that may have been meant to get one of them.
pub(super) struct SecretIndex<'a> {
    pub by_namespace: SecretsByNamespace<'a>,
    pub by_image: SecretsByImage<'a>,
}

/// The usable pull secrets of a target by namespace, whether or not a pod lists them.
pub(super) struct SecretsByNamespace<'a>(FxHashMap<Option<&'a str>, Vec<(&'a Object, Keyring)>>);

impl<'a> SecretsByNamespace<'a> {
    pub fn new(inventory: &'a Inventory) -> Self {
        let mut stock = FxHashMap::<_, Vec<_>>::default();
        for object in inventory.objects().iter().filter(|object| object.is("", "Secret")) {
            if let Content::Logins(keyring) = secret::read(object) {
                stock.entry(object.namespace()).or_default().push((&**object, keyring));
            }
        }
        Self(stock)
    }

    /// For an image that is offered no login, though its namespace has one.
    fn unlisted(&self, namespace: Option<&'a str>, image: ImageRef<'_>) -> Option<Remark> {
        let (registry, repository) = (image.registry(), image.repository());
        let (secret, _) =
            self.0.get(&namespace)?.iter().find(|(_, keys)| !keys.matching(registry, &repository).is_empty())?;
        let name = secret.name();
        let remark =
            Remark::suspect(format!("the Secret `{name}` has a login for {registry}, and the pod is not given it"));
        Some(remark.with_fix(format!("list `{name}` under `imagePullSecrets`, beside `containers`")).at(secret.span()))
    }
}

/// For each namespace and image name, an object that lists a pull secret for it, and that secret's name.
pub(super) struct SecretsByImage<'a>(FxHashMap<(Option<&'a str>, String), (&'a Object, &'a Site)>);

impl<'a> SecretsByImage<'a> {
    pub fn new(context: &Context<'a>, uses: &[ImageUse<'a>], offers: &[PodLogins<'a>]) -> Self {
        let mut index = FxHashMap::default();
        for (image, offer) in uses.iter().zip(offers).filter(|(_, offer)| !offer.is_inherited) {
            let Some(parsed) = image.reference().filter(|&parsed| !hosts::is_public(parsed)) else { continue };
            // A secret that cannot be read may be there for another image of that object.
            let is_only_candidate = || {
                let others = ImageUse::all(context.inventory, image.index);
                let mut others = others.filter(|other| other.reference().is_some_and(|it| !hosts::is_public(it)));
                !hosts::is_shared(parsed.registry()) || others.all(|it| ImageRef::split(&it.text).name == parsed.name)
            };
            let unseen = || offer.secrets.iter().find(|secret| secret.is_unseen()).filter(|_| is_only_candidate());
            if let Some(secret) = offer.logins(parsed).next().map(|(secret, _)| secret).or_else(unseen) {
                index.entry((image.object.namespace(), parsed.full_name())).or_insert((image.object, secret.site));
            }
        }
        Self(index)
    }

    /// For a pod with no pull secret, such as a chart's hook Job, whose image another object pulls with one.
    fn listed_elsewhere(&self, image: &ImageUse<'a>, parsed: ImageRef<'_>, offer: &PodLogins<'_>) -> Option<Remark> {
        if image.pod.is_none() || !offer.secrets.is_empty() || offer.has_unknowns() {
            return None;
        }
        let (other, secret) = self.0.get(&(image.object.namespace(), parsed.full_name()))?;
        let (kind, other, name) = (other.kind(), other.display_name(), &secret.value);
        let text = format!("the {kind} `{other}` pulls this image with the secret `{name}`, and this pod lists none");
        Some(Remark::suspect(text).with_fix(format!("list `{name}` under `imagePullSecrets`, beside `containers`")))
    }
}

pub(super) fn remarks<'a>(
    context: &Context<'a>,
    image: &ImageUse<'a>,
    parsed: ImageRef<'_>,
    offer: &PodLogins<'a>,
    secrets: &SecretIndex<'a>,
    misses: &Misses<'_>,
) -> Vec<Remark> {
    let is_public =
        || hosts::is_public(parsed).then(|| Remark::passed("none is needed, as every image there is public"));
    if let Some(enough) = offered(image, parsed, offer).or_else(is_public) {
        let faults = offer.secrets.iter().filter_map(PullSecret::fault);
        return [enough].into_iter().chain(faults.map(|fault| Remark::from(&fault).at_worst(Status::Passed))).collect();
    }
    let mut remarks = match offer.unmatched(context, image) {
        Some(finding) => vec![Remark::from(&finding)],
        None if offer.secrets.is_empty() => vec![none_listed(offer.account.as_ref(), parsed)],
        None => {
            // The image may well be public, or get its login from a secret that cannot be read.
            let has_way_out = serves_a_neighbour(context, image, offer) || offer.has_unknowns();
            let worst = if has_way_out { Status::Suspect } else { Status::Failed };
            let remark = |secret: &PullSecret<'_>| {
                let stale = misses.at(secret.lister, &secret.site.path);
                stale.unwrap_or_else(|| without_login(secret, parsed).at_worst(worst))
            };
            offer.secrets.iter().map(remark).collect()
        }
    };
    let unlisted = secrets.by_namespace.unlisted(image.object.namespace(), parsed);
    remarks.extend(unlisted.or_else(|| secrets.by_image.listed_elsewhere(image, parsed, offer)));
    remarks
}

fn offered(image: &ImageUse<'_>, parsed: ImageRef<'_>, offer: &PodLogins<'_>) -> Option<Remark> {
    let (listed, key) = offer.logins(parsed).next()?;
    let (secret, _) = listed.keyring()?;
    let via = offer.account.as_ref().filter(|_| offer.is_inherited);
    let via = via.map_or(String::new(), |account| format!(", through the ServiceAccount `{}`,", account.name));
    let condition = match (secret.namespace(), image.object.namespace()) {
        (Some(only), None) | (None, Some(only)) => format!(", provided that both it and the pod go to `{only}`"),
        _ => String::new(),
    };
    let text = format!("the Secret `{}`{via} offers its login for {key}{condition}", secret.name());
    let remark = if key.login.ends_in_line_break() {
        Remark::suspect(text + ", but the password ends in a line break").with_fix("encode it with `echo -n`")
    } else {
        Remark::passed(text)
    };
    Some(remark.at(secret.span()))
}

fn none_listed(account: Option<&Account<'_>>, image: ImageRef<'_>) -> Remark {
    let listed = match account {
        Some(Account { name, found: Some(_) }) => {
            format!("neither the pod nor its ServiceAccount `{name}` lists a secret")
        }
        Some(Account { name, found: None }) => {
            format!("the pod lists no pull secret, and its ServiceAccount `{name}` is not in these files")
        }
        None => "the object lists no pull secret".to_owned(),
    };
    let otherwise = if hosts::admits_nodes(image.registry()) {
        "nodes in this registry's cloud often have a login of their own"
    } else {
        "a public image needs none"
    };
    Remark::unknown(format!("{listed}; {otherwise}"))
}

fn without_login(secret: &PullSecret<'_>, image: ImageRef<'_>) -> Remark {
    let name = &secret.site.value;
    secret.fault().as_ref().map(Remark::from).unwrap_or_else(|| {
        let text = match secret.lookup {
            Lookup::Absent => {
                format!("the Secret `{name}` is not in these files; it must exist in the pod's namespace")
            }
            Lookup::Found(..) => {
                format!("the Secret `{name}` has no login for {}; a public image needs none", image.registry())
            }
            _ => format!(
                "the Secret `{name}` is encrypted, filled in later or made elsewhere, so its login cannot be seen"
            ),
        };
        Remark::unknown(text).at(secret.site.span)
    })
}

/// Whether the secrets are there for another image of the same object.
fn serves_a_neighbour(context: &Context<'_>, image: &ImageUse<'_>, offer: &PodLogins<'_>) -> bool {
    ImageUse::all(context.inventory, image.index)
        .any(|other| other.reference().is_some_and(|other| offer.logins(other).next().is_some()))
}

impl PullSecret<'_> {
    /// The `pull-secret-namespace` or `pull-secret-type` finding, if there is one.
    pub fn fault(&self) -> Option<Finding> {
        let name = &self.site.value;
        let finding = |code, message: String| self.lister.finding(code, &self.site.path, message);
        match &self.lookup {
            Lookup::Elsewhere(secret) => {
                let (there, here) = (secret.namespace()?, self.lister.namespace()?);
                let message = format!("the pull secret `{name}` is in `{there}`, and a pod in `{here}` cannot use it");
                let place = secret.locate(&FieldPath::of_keys(&["metadata", "namespace"]));
                let finding = finding(Code::PullSecretNamespace, message).with_related(place, "its namespace");
                Some(finding.with_help(format!("create the Secret in the namespace `{here}` too")))
            }
            Lookup::Unusable(secret, fault) => {
                // The type's line stands for the Secret, since a report may quote the line that it points at.
                let place = secret.locate(&FieldPath::of_keys(&["type"]));
                let finding = finding(Code::PullSecretType, format!("the pull secret `{name}` {}", fault.what));
                let written = secret
                    .as_written()
                    .and(secret.root().get("type"))
                    .filter(|written| !written.is_alias && !written.is_null());
                let fix = written.zip(fault.wanted_type).map(|(written, wanted)| Fix::Replace {
                    title: "correct the Secret's type".into(),
                    span: written.span,
                    // The file may be JSON.
                    text: if written.style == Style::DoubleQuoted { format!("\"{wanted}\"") } else { wanted.into() },
                });
                Some(Finding { fix, ..finding.with_help(&fault.fix).with_related(place, "the Secret") })
            }
            Lookup::Absent | Lookup::Unreadable | Lookup::Found(..) => None,
        }
    }
}

impl<'a> PodLogins<'a> {
    /// The `pull-secret-registry` finding: every secret can be read, none has a key for the image, and one was meant to.
    pub fn unmatched(&self, context: &Context<'a>, image: &ImageUse<'_>) -> Option<Finding> {
        let keyrings: Vec<_> = self.secrets.iter().map(PullSecret::keyring).collect::<Option<_>>()?;
        let &(first, _) = keyrings.first()?;
        let parsed = image.reference().filter(|&parsed| self.logins(parsed).next().is_none())?;
        let mut keys =
            keyrings.iter().flat_map(|&(secret, keyring)| keyring.keys().iter().map(move |key| (secret, key)));
        let near_miss = keys.clone().find_map(|(secret, key)| Some((secret, key, key.near_miss(parsed)?)));
        let registry = parsed.registry();
        let add_key = format!("add a login under the key `{}`", key_for(registry));
        let (secret, reason, help) = if let Some(hidden) = self.hidden_by_own_list(context, parsed) {
            let reason = format!("its ServiceAccount's `{hidden}` has one, but counts only when the pod lists none");
            (first, reason, format!("list `{hidden}` in the pod too"))
        } else if let Some((secret, key, rule)) = near_miss.filter(|_| !hosts::is_public(parsed)) {
            (secret, format!("the key `{key}` of `{}` does not match, because {rule}", secret.name()), add_key)
        } else if self.may_need_no_key(context, image, parsed) {
            return None;
        } else {
            let shown: Vec<_> =
                keys.by_ref().take(KEYS_SHOWN).map(|(secret, key)| format!("`{key}` in `{}`", secret.name())).collect();
            let more = if keys.next().is_some() { " and more" } else { "" };
            (first, format!("there is only {}{more}", shown.join(", ")), add_key + ", unless the image is public")
        };
        let message = format!("no pull secret of the pod has a login for {registry}: {reason}");
        let finding = image.object.finding(Code::PullSecretRegistry, &image.site.path, message);
        Some(finding.with_help(help).with_related(secret.locate(&FieldPath::of_keys(&["type"])), "the Secret"))
    }

    fn may_need_no_key(&self, context: &Context<'_>, image: &ImageUse<'_>, parsed: ImageRef<'_>) -> bool {
        let mut keys = self.secrets.iter().filter_map(PullSecret::keyring).flat_map(|(_, keyring)| keyring.keys());
        hosts::is_public(parsed)
            // A key for another cloud registry shows that these nodes do not log in by themselves.
            || (hosts::admits_nodes(parsed.registry()) && !keys.any(|key| hosts::admits_nodes(&key.to_string())))
            // An account's secrets are there for all its pods, so they say little about this one.
            || (self.is_inherited && hosts::is_shared(parsed.registry()))
            || serves_a_neighbour(context, image, self)
    }

    /// The account's secret that would match, were the pod not listing its own.
    fn hidden_by_own_list(&self, context: &Context<'a>, image: ImageRef<'_>) -> Option<&'a str> {
        let secrets = (!self.is_inherited && !hosts::is_public(image)).then(|| self.account_secrets(context))?;
        secrets.iter().find(|secret| !secret.matching(image).is_empty()).map(|secret| secret.site.value.as_str())
    }
}

#[cfg(test)]
mod tests {
    use crate::analysis::pull::Verdict;
    use crate::analysis::pull::fixture::{ACCOUNT, LISTED, diagnoses, pod, secret, verdicts};

    #[test]
    fn the_accounts_login_is_used_when_the_pod_lists_none() {
        let found = diagnoses(&(pod("", &["depot.test/a:1"]) + ACCOUNT + &secret("shop", "depot.test")));
        assert_eq!(found[0].request.as_ref().unwrap().logins[0].0, "login");
        assert!(found[0].steps[3].detail().contains("through the ServiceAccount `default`"));
    }

    #[test]
    fn a_secret_out_of_reach_fails_only_what_may_need_it() {
        let found = diagnoses(&(pod(LISTED, &["depot.test/a:1", "redis:7"]) + &secret("other", "depot.test")));
        assert_eq!(verdicts(&found), [Verdict::Fails, Verdict::Unverified]);
    }

    #[test]
    fn a_login_that_no_pod_lists_is_pointed_out() {
        let found = diagnoses(&(pod("", &["depot.test/a:1", "elsewhere.test/b:1"]) + &secret("shop", "depot.test")));
        assert_eq!(verdicts(&found), [Verdict::Suspect, Verdict::Unverified]);
        assert!(found[0].cause().unwrap().text.ends_with("the pod is not given it"));
    }

    #[test]
    fn a_pod_without_the_secret_that_another_has_for_the_same_image_is_suspect() {
        let hook = |images| pod("", images).replace("name: web", "name: hook");
        let found = diagnoses(&(pod(LISTED, &["depot.test/a:1", "redis:7"]) + &hook(&["depot.test/a:2", "redis:7"])));
        assert_eq!(verdicts(&found)[2..], [Verdict::Suspect, Verdict::Unverified]);
        let said = "the Pod `web` pulls this image with the secret `login`, and this pod lists none";
        assert_eq!(found[2].cause().unwrap().text, said);
        let found = diagnoses(&(pod(LISTED, &["depot.test/a:1", "quay.io/acme/b:1"]) + &hook(&["quay.io/acme/b:1"])));
        assert_eq!(verdicts(&found), [Verdict::Unverified; 3]);
    }

    #[test]
    fn a_secret_that_is_not_in_the_files_is_unknown() {
        assert_eq!(verdicts(&diagnoses(&pod(LISTED, &["depot.test/a:1"]))), [Verdict::Unverified]);
    }
}
