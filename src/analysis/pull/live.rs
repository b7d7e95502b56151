//! What a cluster shows of a failing pod, which outranks what the files suggest.

use super::secret::{self, Content};
use super::{Diagnosis, Keyring, Platform, Remark, Status, StepKind, hosts, key_for};
use crate::manifest::{ImageRef, Object};

/// The first of a workload's pods that wait for one image.
#[derive(Clone, Debug, PartialEq)]
pub struct LivePod {
    pub namespace: String,
    pub name: String,
    pub replicas: usize,
    /// Of the nodes that these pods are on.
    pub platforms: Vec<Platform>,
    pub source: SecretSource,
    pub secrets: Vec<(String, LiveSecret)>,
}

/// Who lists a pod's pull secrets.
#[derive(Clone, Debug, PartialEq)]
pub enum SecretSource {
    Pod,
    /// The pod lists none.
    Account(String),
    Unread,
}

#[derive(Clone, Debug, PartialEq)]
pub enum LiveSecret {
    Missing,
    Unread,
    Unusable { what: String, fix: String },
    Logins(Keyring),
}

impl LiveSecret {
    pub fn of(secret: &Object) -> Self {
        match secret::read(secret) {
            Content::Logins(keyring) => Self::Logins(keyring),
            Content::Unusable(fault) => Self::Unusable { what: fault.what, fix: fault.fix },
            // Nothing fills in a Secret that is already in the cluster.
            Content::Unknown => Self::Unusable {
                what: "is empty, encrypted or holds a placeholder".into(),
                fix: "apply it again with the real login".into(),
            },
        }
    }
}

impl LivePod {
    /// `the pod shop/web-1 and 2 more`
    pub fn title(&self) -> String {
        let more = if self.replicas > 1 { format!(" and {} more", self.replicas - 1) } else { String::new() };
        format!("the pod {}/{}{more}", self.namespace, self.name)
    }

    /// How much of the pod's name is that of the image's object. None if that runs in another namespace.
    pub(super) fn name_shared_with(&self, Diagnosis { subject, pod_namespace, .. }: &Diagnosis) -> Option<usize> {
        if pod_namespace.as_ref().is_some_and(|namespace| *namespace != self.namespace) {
            return None;
        }
        let rest = self.name.strip_prefix(subject.name.trim_end_matches('-'));
        Some(rest.filter(|rest| rest.is_empty() || rest.starts_with('-')).map_or(0, |_| subject.name.len()))
    }

    pub(super) fn remark(&self) -> Remark {
        let on = match &self.platforms[..] {
            [] => String::new(),
            platforms => format!(", on {}", super::platform::list(platforms)),
        };
        Remark::passed(format!("seen at {}{on}", self.title()))
    }

    /// Puts the pod's real nodes and logins in place of those that the files suggest.
    pub(super) fn correct(&self, diagnosis: &mut Diagnosis) {
        let value = diagnosis.value.clone();
        let (Some(request), Ok(image)) = (&mut diagnosis.request, ImageRef::parse(&value)) else { return };
        if !self.platforms.is_empty() {
            request.nodes.clone_from(&self.platforms);
        }
        if self.source == SecretSource::Unread {
            return;
        }
        let mut logins = Vec::new();
        for (name, secret) in &self.secrets {
            if let LiveSecret::Logins(keyring) = secret {
                let keys = keyring.matching(&request.registry, &request.repository);
                logins.extend(keys.into_iter().map(|key| (name.into(), key.login.clone())));
            }
        }
        let has_login = !logins.is_empty();
        diagnosis.may_have_unseen_login = self.secrets.iter().any(|(_, secret)| *secret == LiveSecret::Unread);
        if has_login || !diagnosis.may_have_unseen_login {
            request.logins = logins;
        }
        // A fault in the files has a line and a fix, so it stays, but it decides nothing if the pod has a login.
        let worst = if has_login || hosts::is_public(image) { Status::Passed } else { Status::Suspect };
        let in_files =
            diagnosis.steps.iter().filter(|step| step.stage == StepKind::Credential).flat_map(|it| &it.remarks);
        let mut remarks: Vec<_> =
            in_files.filter(|it| it.status <= Status::Suspect).map(|it| it.clone().at_worst(worst)).collect();
        remarks.extend(self.secrets.iter().map(|(name, secret)| self.describe(name, secret, image).at_worst(worst)));
        match &self.source {
            SecretSource::Account(account) if has_login => {
                let text = format!(
                    "the ServiceAccount `{account}` has a login, but the pod does not list it: a pod is given its \
                     account's secrets only when it is created"
                );
                remarks
                    .push(Remark::suspect(text).with_fix("delete the pod, so that a new one is made").even_if_served());
            }
            SecretSource::Account(account) if self.secrets.is_empty() => {
                let text = format!("in the cluster, neither the pod nor its ServiceAccount `{account}` lists a secret");
                remarks.push(Remark::unknown(text));
            }
            _ => {}
        }
        diagnosis.add(StepKind::Credential, remarks);
    }

    fn describe(&self, name: &str, secret: &LiveSecret, image: ImageRef<'_>) -> Remark {
        let (registry, namespace) = (image.registry(), &self.namespace);
        let the_secret = match &self.source {
            SecretSource::Account(account) => format!("the Secret `{name}` of the ServiceAccount `{account}`"),
            _ => format!("the Secret `{name}`"),
        };
        let said = |what: &str| format!("in the cluster, {the_secret} {what}");
        let keyring = match secret {
            LiveSecret::Logins(keyring) => keyring,
            LiveSecret::Unread => return Remark::unknown(said("could not be read")),
            LiveSecret::Unusable { what, fix } => return Remark::suspect(said(what)).with_fix(fix),
            LiveSecret::Missing => {
                let remark = Remark::suspect(said(&format!("does not exist in `{namespace}`")));
                return remark.with_fix(format!("create it in `{namespace}`, or correct its name"));
            }
        };
        if let Some(key) = keyring.matching(registry, &image.repository()).first() {
            let note = if key.login.ends_in_line_break() { ", whose password ends in a line break" } else { "" };
            return Remark::passed(said(&format!("offers its login for {key}{note}")));
        }
        let near_miss = keyring.keys().iter().find_map(|key| Some((key, key.near_miss(image)?)));
        let why =
            near_miss.map_or(String::new(), |(key, rule)| format!(": the key `{key}` does not match, because {rule}"));
        Remark::suspect(said(&format!("has no login for {registry}{why}")))
            .with_fix(format!("add a login under the key `{}`", key_for(registry)))
    }
}
