//! Moving an object to another API version with its meaning intact.
//!
//! A built-in kind goes through its newest version. A custom resource is only pruned to its new schema, and one that
//! needs a webhook is not converted. Whatever the new version has no place for is named as a [`Loss`].

pub(super) mod autoscaler;
mod built_in;
mod converted;
mod custom;
mod definition;
#[cfg(test)]
mod properties;
mod prune;
mod shapes;

pub use converted::{ConvertError, Converted, Loss};

use super::edit::{Edit, gvk_of};
use crate::manifest::{GroupKind, Gvk};
use crate::schema::{Conversion, Lifetime, Schemas, lifetime, lifetimes};
use crate::yaml::{FieldPath, Node};

/// The group that a kind has ended up in: `apps` for a Deployment in `extensions`.
pub fn home_group<'a>(api_version: &'a str, kind: &str) -> &'a str {
    let newest = lifetime(api_version, kind).and_then(|life| life.successor).unwrap_or(api_version);
    newest.split_once('/').map_or("", |(group, _)| group)
}

/// Whether the kind has ever been in the group of `to`, so that a conversion to `to` is meant for it.
pub fn is_meant_for(gvk: &Gvk, to: &str) -> bool {
    let group = Gvk::new(to, "").group;
    group == gvk.group
        || group == home_group(&gvk.api_version(), &gvk.kind)
        || history(gvk).any(|life| Gvk::new(life.api_version, "").group == group)
}

fn history(gvk: &Gvk) -> impl Iterator<Item = &'static Lifetime> {
    let api_version = gvk.api_version();
    let is_related =
        move |life: &&Lifetime| home_group(life.api_version, &gvk.kind) == home_group(&api_version, &gvk.kind);
    lifetimes(&gvk.kind).iter().filter(is_related)
}

pub fn convert(root: &Node, to: &str, schemas: &Schemas) -> Result<Converted, ConvertError> {
    let (source, target) = (gvk_of(root), Gvk::new(to, root.word(&["kind"])));
    if target.version == "__internal" {
        return Err(ConvertError::Internal);
    }
    let mut converted = Converted { root: root.clone(), losses: Vec::new() };
    if source == target {
        return Ok(converted);
    }
    let kind = schemas.kind(&GroupKind::new(home_group(&source.api_version(), &source.kind), &source.kind));
    let mut known: Vec<_> = history(&source).map(|life| life.api_version.to_owned()).collect();
    if let Some(kind) = kind {
        let spell = |name: &str| Gvk { version: name.into(), group: kind.id.group.clone(), ..source.clone() };
        known.extend(kind.versions.iter().map(|version| spell(&version.name).api_version().to_string()));
    }
    known.sort();
    known.dedup();
    if known.is_empty() {
        return Err(ConvertError::NoSchema(source.group_kind()));
    }
    if let Some(gvk) = [&source, &target].into_iter().find(|gvk| !known.iter().any(|it| *it == gvk.api_version())) {
        return Err(ConvertError::UnknownVersion { gvk: gvk.clone(), known });
    }
    match kind.map(|kind| (kind, kind.conversion)) {
        Some((kind, Conversion::Webhook)) => return Err(ConvertError::Webhook(kind.id.clone())),
        Some((kind, Conversion::None)) => custom::convert(&mut converted, kind, &source, &target)?,
        _ => built_in::convert(&mut converted, &source.kind, &source.api_version(), to),
    }
    converted.root.put(&["apiVersion"], Node::string(to).with_span(root.locate(&FieldPath::of_keys(&["apiVersion"]))));
    Ok(converted)
}

/// A defaulted object as it reads back once stored: the server keeps each kind at one version.
pub(super) fn through_storage(root: Node, schemas: &Schemas) -> Node {
    let gvk = gvk_of(&root);
    match schemas.kind(&gvk.group_kind()) {
        Some(kind) if kind.conversion == Conversion::None => read_at(root, &gvk.api_version(), schemas),
        _ if gvk == Gvk::new("autoscaling/v1", "HorizontalPodAutoscaler") => {
            let newest = convert(&root, "autoscaling/v2", schemas);
            newest.and_then(|it| convert(&it.root, "autoscaling/v1", schemas)).map_or(root, |back| back.root)
        }
        _ => root,
    }
}

/// A custom resource as it reads at the version `to` once it is stored.
pub(super) fn read_at(root: Node, to: &str, schemas: &Schemas) -> Node {
    let gvk = gvk_of(&root);
    let mut read = Converted { root, losses: Vec::new() };
    if let Some(kind) = schemas.kind(&gvk.group_kind()) {
        custom::store_and_read(&mut read, kind, &gvk.version, &Gvk::new(to, "").version);
    }
    read.root.put(&["apiVersion"], Node::string(to));
    read.root
}
