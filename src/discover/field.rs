//! One string of an object with its surroundings, which is all that rules and guesses look at.

use smol_str::SmolStr;

use super::evidence::Evidence;
use super::meaning::{Presence, ReferenceRule, ReferentKind};
use super::{Confidence, Referent, Role, Site, Sites, rules};
use crate::schema::Schema;
use crate::yaml::{FieldPath, Node, Step};

#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    pub root: &'a Node,
    pub path: &'a FieldPath,
    pub node: &'a Node,
    pub text: &'a str,
    /// The nearest map that holds the string, perhaps by way of a list.
    pub parent: &'a Node,
    pub schema: Option<&'a Schema>,
    pub parent_schema: Option<&'a Schema>,
}

impl<'a> Field<'a> {
    /// The field at `path`, if it holds a string.
    pub fn at(root: &'a Node, path: &'a FieldPath) -> Option<Self> {
        let node = root.at(path)?;
        let parent = root.at(&holder(path))?;
        let text = node.as_str().filter(|text| !text.is_empty())?;
        Some(Self { root, path, node, text, parent, schema: None, parent_schema: None })
    }

    /// The keys that lead here, innermost first.
    pub fn keys(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.path.steps().iter().rev().filter_map(Step::as_key)
    }

    pub fn key(&self) -> &'a str {
        self.keys().next().unwrap_or_default()
    }

    pub fn parent_key(&self) -> &'a str {
        self.keys().nth(1).unwrap_or_default()
    }

    pub fn has_sibling(&self, keys: &[&str]) -> bool {
        self.parent.entries().iter().any(|entry| keys.contains(&entry.key.text.as_str()))
    }

    /// Whether the map that holds this field is an item of a list.
    pub fn is_in_list_item(&self) -> bool {
        matches!(self.path.steps(), [.., Step::Index(_), Step::Key(_)])
    }

    /// The `kind` written beside a `name`, or the one that the schema gives it by default.
    pub fn stated_kind(&self) -> Option<&'a str> {
        // At the root, `kind` is the object's own.
        if self.key() != "name" || self.path.steps().len() <= 1 {
            return None;
        }
        let by_default = || self.parent_schema?.properties.get("kind")?.default.as_ref()?.as_str();
        let by_type = || self.parent.text_of("type").filter(|kind| matches!(*kind, "ConfigMap" | "Secret"));
        self.parent.text_of("kind").or_else(by_type).or_else(by_default).filter(|kind| is_kind(kind))
    }

    pub fn site(&self, role: Role, evidence: Evidence) -> Site {
        Site {
            path: self.path.clone(),
            value: self.text.into(),
            part: None,
            parts: None,
            span: self.node.span,
            role,
            confidence: evidence.confidence,
            reason: SmolStr::new_static(evidence.reason),
            allowed: evidence.confidence != Confidence::Possible,
            is_plainly_image: false,
        }
    }

    /// A site for a stretch of the text.
    pub fn partial_site(&self, part: std::ops::Range<usize>, role: Role, evidence: Evidence) -> Site {
        let value = self.text[part.clone()].into();
        Site { value, part: (part.len() < self.text.len()).then_some(part), ..self.site(role, evidence) }
    }

    /// `None` where the text names no object: a keyword, or an RBAC user or group.
    pub fn reference(&self, rule: &ReferenceRule, evidence: Evidence) -> Option<Site> {
        let is_subject = matches!(self.stated_kind(), Some("User" | "Group"))
            && self.stated_group().is_none_or(|group| group.is_empty() || group.starts_with("rbac.authorization."));
        if is_subject || rule.except.as_deref() == Some(self.text) {
            return None;
        }
        // OpenShift writes an image as a reference to this made-up kind.
        if self.stated_kind() == Some("DockerImage") {
            return Some(self.site(Role::Image, evidence));
        }
        let mut referent = self.referent(&rule.target);
        referent.may_be_absent |= rule.presence != Presence::Needed;
        let evidence = if rule.is_only_possible { evidence.only_possible() } else { evidence };
        let is_host = rule.is_only_possible && referent.kind.as_deref() == Some("Service");
        if let Some(site) = is_host.then(|| super::address::service_in(self, "", self.text, evidence)).flatten() {
            return Some(site);
        }
        let qualified = self.text.split_once('/').filter(|(namespace, name)| is_label(namespace) && is_name(name));
        let start = qualified.map_or(0, |(namespace, _)| namespace.len() + 1);
        referent.namespace = qualified.map(|(namespace, _)| namespace.into());
        Some(self.partial_site(start..self.text.len(), Role::Reference(referent), evidence))
    }

    fn referent(&self, target: &ReferentKind) -> Referent {
        let (kind, group) = match (self.stated_kind(), target) {
            (Some(stated), ReferentKind::Kind { kind, group }) if stated == kind => (Some(kind.clone()), group.clone()),
            (Some(stated), _) => (Some(stated.into()), None),
            (None, ReferentKind::Kind { kind, group }) => (Some(self.scoped(kind)), group.clone()),
            (None, ReferentKind::Guess(kind)) => (Some(self.scoped(kind)), None),
            (None, ReferentKind::Resource) => (self.resource_kind(), None),
            (None, ReferentKind::Stated) => (self.kind_further_out(), None),
        };
        let is_kind_guessed = self.stated_kind().is_none() && matches!(target, ReferentKind::Guess(_));
        let usual_group = || rules::built_in_group(kind.as_deref().filter(|_| !is_kind_guessed)?);
        Referent {
            group: self.stated_group().map(SmolStr::from).or(group).or_else(usual_group),
            kind,
            is_kind_guessed,
            namespace: None,
            namespace_path: self.namespace_path(),
            may_be_absent: self.parent.get("optional").and_then(Node::as_bool) == Some(true),
        }
    }

    /// As in `{kind: Bucket, resourceRef: {name: logs}}`.
    fn kind_further_out(&self) -> Option<SmolStr> {
        let outer = self.root.at(&holder(&holder(self.path)))?;
        let is_an_object = outer.get("metadata").is_some() || outer.get("spec").is_some();
        outer.text_of("kind").filter(|kind| !is_an_object && is_kind(kind)).map(SmolStr::from)
    }

    /// Argo's way to ask for the cluster-wide form of a kind.
    fn scoped(&self, kind: &SmolStr) -> SmolStr {
        let is_cluster_wide = self.parent.get("clusterScope").and_then(Node::as_bool) == Some(true);
        if is_cluster_wide { smol_str::format_smolstr!("Cluster{kind}") } else { kind.clone() }
    }

    fn stated_group(&self) -> Option<&'a str> {
        self.stated_kind()?;
        let of_version = || Some(self.parent.text_of("apiVersion")?.split_once('/').map_or("", |(group, _)| group));
        let group = self.parent.text_of("apiGroup").or(self.parent.text_of("group")).or_else(of_version)?;
        // An empty group is often a placeholder for "the usual one".
        Some(if group == "core" { "" } else { group }).filter(|group| !group.is_empty())
    }

    fn resource_kind(&self) -> Option<SmolStr> {
        self.parent.get("resources")?.items().iter().find_map(|resource| rules::built_in_resource(resource.text()?))
    }

    fn namespace_path(&self) -> Option<FieldPath> {
        let key = self.key();
        let own_key = smol_str::format_smolstr!("{}Namespace", key.strip_suffix("Name").unwrap_or(key));
        let is_written = |key: &str| self.parent.get(key).is_some();
        let is_reference_map = key == "name" || self.parent.entries().len() <= 3 && self.path.steps().len() > 2;
        let has_room = key == "name"
            && (self.stated_kind() == Some("ServiceAccount")
                || self.parent_schema.is_some_and(|schema| schema.properties.contains_key("namespace")));
        if is_written(&own_key) {
            Some(holder(self.path).child(own_key))
        } else {
            (has_room || is_reference_map && is_written("namespace")).then(|| holder(self.path).child("namespace"))
        }
    }
}

/// The path of the nearest map above `path`.
fn holder(path: &FieldPath) -> FieldPath {
    let last_key = path.steps().iter().rposition(|step| step.as_key().is_some()).unwrap_or(0);
    path.steps()[..last_key].iter().cloned().collect()
}

fn is_kind(text: &str) -> bool {
    text.starts_with(char::is_uppercase) && text.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

/// Whether an object of most kinds could be called this.
pub(super) fn is_name(text: &str) -> bool {
    text.len() <= 253 && text.split('.').all(is_label) && text.bytes().any(|byte| byte.is_ascii_lowercase())
}

pub(super) fn is_label(text: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    !text.is_empty() && text.bytes().all(is_allowed) && !text.starts_with('-') && !text.ends_with('-')
}

impl Sites {
    /// Puts what the user says about the string at `path`, or each string in the list there, in place of any guess.
    pub(super) fn declare(&mut self, root: &Node, path: &FieldPath, read: impl Fn(&Field<'_>) -> Option<Site>) {
        let items = (0..root.at(path).map_or(0, |node| node.items().len())).map(|index| path.child(index));
        for path in items.chain([path.clone()]) {
            let Some(site) = Field::at(root, &path).as_ref().and_then(&read) else { continue };
            // A whole image written into the field of a repository would have two tags.
            let stays = |known: &Site| known.confidence == Confidence::Certain || known.parts.is_some();
            if !self.fields.iter().any(|known| known.path == path && stays(known)) {
                self.candidates.retain(|candidate| candidate.path != path);
                self.put(site);
            }
        }
    }
}
