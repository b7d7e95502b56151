//! What applying one object over another comes to.
//!
//! [`apply`] reads the old object at the new one's version, merges as the client's [`Method`] does, and fills in
//! defaults. Each change that the server forbids is a [`Refusal`]. All objects are compared in their defaulted form, so
//! a field that only spells out its default is no change.

mod client;
mod job;
mod merge;
mod pod;
mod rules;
mod service;
mod storage;
mod transition;

pub use client::{Method, client_faults, mismerged_lists};
pub use rules::immutable_selector;
pub use transition::Refusal;

use self::transition::Transition;
use super::convert::{ConvertError, convert, read_at, through_storage};
use super::defaults::{LAST_APPLIED, defaulted};
use super::edit::{Edit, gvk_of};
use super::{validate_create, validate_transition};
use crate::discover::is_built_in;
use crate::manifest::Object;
use crate::schema::{Conversion, Schemas, Scope};
use crate::source::Finding;
use crate::yaml::Node;

/// An annotation that must agree with `ingressClassName` in a new Ingress, and need not afterwards.
const JUDGED_ONLY_ON_CREATE: &str = "kubernetes.io/ingress.class";

/// The objects are as the server would return them, less status and bookkeeping.
#[derive(Clone, Debug)]
pub struct Applied {
    pub before: Node,
    /// What the server is asked to store, whether or not it agrees.
    pub after: Node,
    /// What creating the new object from nothing would give.
    pub fresh: Node,
    /// Changes that no update may make.
    pub refusals: Vec<Refusal>,
    /// Why the merged object is not valid, which the new object on its own may well be.
    pub merge_faults: Vec<Refusal>,
    /// Why the old object could not be read at the new one's version, and was compared as it is.
    pub unconverted: Option<ConvertError>,
}

/// Whether the object was read from a cluster, rather than written for one.
pub fn is_export(object: &Object) -> bool {
    ["uid", "resourceVersion", "managedFields"].iter().any(|key| object.root().value(&["metadata", key]).is_some())
}

/// The object as the server would return it after creating it.
pub fn as_created(object: &Object, schemas: &Schemas) -> Node {
    // kubectl leaves out a null, which only a custom resource could have kept.
    let loses_nulls = !is_export(object) && !is_built_in(object.group(), object.kind());
    let sent =
        if loses_nulls { &merge::merge(None, object.root(), None, None, Method::ClientSide) } else { object.root() };
    through_storage(prepare_create(sent, schemas), schemas)
}

fn prepare_create(root: &Node, schemas: &Schemas) -> Node {
    let (gvk, mut root) = (gvk_of(root), root.clone());
    if (gvk.group.as_str(), gvk.kind.as_str()) == ("batch", "Job") {
        // First, because the Job's own labels default to those of its template.
        job::generate_selector(&mut root);
    }
    let mut root = defaulted(&root, schemas);
    if schemas.scope(&gvk.group_kind()) == Some(Scope::Cluster) {
        root.take(&["metadata", "namespace"]);
    }
    match (gvk.group.as_str(), gvk.kind.as_str()) {
        ("", "Pod") => pod::expand_label_keys(&mut root),
        ("", "Service") => root.value_mut(&["spec"]).into_iter().for_each(service::allocate),
        ("", "PersistentVolumeClaim") => root.value_mut(&["spec"]).into_iter().for_each(storage::mirror_data_source),
        _ => {}
    }
    root
}

fn prepare_update(before: &Node, after: &mut Node) {
    after.copy_from(before, &["metadata", "namespace"]);
    let gvk = gvk_of(after);
    match (gvk.group.as_str(), gvk.kind.as_str(), before.get("spec"), after.value_mut(&["spec"])) {
        ("", "Service", Some(old), Some(new)) => service::carry_over(old, new),
        ("", "PersistentVolumeClaim", _, Some(new)) => storage::mirror_data_source(new),
        // The server ignores changes to these.
        ("", "Namespace", ..) | ("certificates.k8s.io", "CertificateSigningRequest", ..) => {
            after.copy_from(before, &["spec"]);
        }
        _ => {}
    }
}

/// `errors` are those of `new` as a fresh create.
pub fn apply(old: &Object, new: &Object, errors: &[Finding], method: Method, schemas: &Schemas) -> Applied {
    let (before, unconverted) = live(old, new.api_version(), schemas);
    let gvk = new.gvk();
    let schema = schemas.schema(&gvk).map(|schema| &**schema);
    let is_built_in = schemas.kind(&gvk.group_kind()).is_some_and(|kind| kind.conversion == Conversion::BuiltIn);
    // kubectl always sends an annotation of its own, so it never removes the others wholesale.
    let mut wanted = new.root().clone();
    wanted.fill(&["metadata", "annotations"], Node::empty_map());
    let merged = match method {
        Method::Put => merge::merge(None, &wanted, None, None, method),
        _ => merge::merge(last_applied(old).as_ref(), &wanted, Some(&before), schema.filter(|_| is_built_in), method),
    };
    let mut sent = defaulted(&merged, schemas);
    prepare_update(&before, &mut sent);

    let null = Node::null();
    let status = old.root().get("status").unwrap_or(&null);
    let after = through_storage(sent.clone(), schemas);
    let mut update = Transition {
        old: &before,
        new: &after,
        status,
        schema,
        release: schemas.oldest_release(),
        refusals: Vec::new(),
    };
    rules::judge(&gvk.group, &gvk.kind, &mut update);
    let mut refusals = update.refusals;
    let sent = Object::written(sent);
    if let Some(schema) = schema.filter(|_| !is_built_in) {
        refusals.extend(validate_transition(&before, &sent, schema).iter().filter(|it| it.is_error()).map(Refusal::of));
    }
    refusals.dedup();

    let mut fresh = as_created(new, schemas);
    fresh.copy_from(&before, &["metadata", "namespace"]);
    let is_known_valid = errors.is_empty() && after == fresh;
    let merge_faults = if is_known_valid { Vec::new() } else { merge_faults(old, &before, &sent, schemas) };
    Applied { before, after, fresh, refusals, merge_faults, unconverted }
}

/// The old object as the server holds it, read at the version `at`.
fn live(old: &Object, at: &str, schemas: &Schemas) -> (Node, Option<ConvertError>) {
    if old.api_version() == at {
        return (as_created(old, schemas), None);
    }
    let is_custom = schemas.kind(&old.group_kind()).is_some_and(|kind| kind.conversion == Conversion::None);
    let read = if is_custom {
        Ok(read_at(defaulted(old.root(), schemas), at, schemas))
    } else {
        convert(old.root(), at, schemas).map(|converted| as_created(&Object::written(converted.root), schemas))
    };
    match read {
        Ok(read) => (read, None),
        Err(error) => {
            let mut root = as_created(old, schemas);
            root.put(&["apiVersion"], Node::string(at));
            (root, Some(error))
        }
    }
}

/// What apply last sent, which is all that it will remove. An export says so in an annotation, or not at all.
fn last_applied(old: &Object) -> Option<Node> {
    if !is_export(old) {
        return Some(old.root().clone());
    }
    let json = serde_json::from_str(old.root().word(&["metadata", "annotations", LAST_APPLIED])).ok()?;
    Some(Node::from_json(&json))
}

/// The rules for a create also object to what the server itself added, so those complaints do not count.
fn merge_faults(old: &Object, before: &Node, sent: &Object, schemas: &Schemas) -> Vec<Refusal> {
    let faults = |object: &Object| -> Vec<Refusal> {
        validate_create(object, schemas).iter().filter(|finding| finding.is_error()).map(Refusal::of).collect()
    };
    let mut found = faults(sent);
    if !found.is_empty() {
        let written = if is_export(old) { Vec::new() } else { faults(old) };
        let mut tolerated = faults(&Object::written(before.clone()));
        tolerated.retain(|fault| !written.contains(fault));
        if let Some(schema) = schemas.schema(&sent.gvk()) {
            // Nor do transition rules that were judged as if there were no old object.
            tolerated.extend(validate_transition(&Node::null(), sent, schema).iter().map(Refusal::of));
        }
        found.retain(|fault| !tolerated.contains(fault) && fault.path.last_key() != Some(JUDGED_ONLY_ON_CREATE));
    }
    found
}
