//! Custom resources under the conversion strategy `None`: written at one version, stored, and read at another.

use super::prune::prune;
use super::{ConvertError, Converted, Loss};
use crate::cluster::with_schema_defaults;
use crate::manifest::Gvk;
use crate::schema::{KindSchema, VersionSchema};
use crate::yaml::{FieldPath, differences};

pub(super) fn convert(converted: &mut Converted, kind: &KindSchema, from: &Gvk, to: &Gvk) -> Result<(), ConvertError> {
    if !kind.version(&to.version).is_some_and(|version| version.served) {
        return Err(ConvertError::NotServed(to.clone()));
    }
    let mut meant = converted.clone();
    store_and_read(&mut meant, kind, &from.version, &to.version);
    for version in route(kind, &from.version, &to.version) {
        prune_by(converted, version);
    }
    // Of the defaults, write only those that the object would not get at its new version.
    let mut implied = Converted { root: converted.root.clone(), losses: Vec::new() };
    store_and_read(&mut implied, kind, &to.version, &to.version);
    for difference in differences(&implied.root, &meant.root) {
        let value = difference.new.filter(|_| is_default(converted, &difference.path));
        if let Some((value, slot)) = value.and_then(|value| Some((value, converted.root.make(&difference.path)?))) {
            *slot = value.clone();
        }
    }
    Ok(())
}

fn is_default(converted: &Converted, path: &FieldPath) -> bool {
    converted.root.at(path).is_none_or(|written| written.is_null())
}

/// Each version on the way prunes. Defaults come from the version written and the one stored, not the one read.
pub(super) fn store_and_read(object: &mut Converted, kind: &KindSchema, written: &str, read: &str) {
    for version in route(kind, written, read) {
        prune_by(object, version);
        if version.storage || version.name == written {
            object.root = with_schema_defaults(&object.root, &version.schema);
        }
    }
}

fn route<'a>(kind: &'a KindSchema, written: &str, read: &str) -> Vec<&'a VersionSchema> {
    let storage = kind.versions.iter().find(|version| version.storage);
    let mut route: Vec<_> = [kind.version(written), storage, kind.version(read)].into_iter().flatten().collect();
    route.dedup_by_key(|version| &version.name);
    route
}

fn prune_by(object: &mut Converted, version: &VersionSchema) {
    let role = if version.storage { ", the version that objects are stored at," } else { "" };
    let lose = |path| Loss { path, reason: format!("{}{role} has no such field", version.name) };
    object.losses.extend(prune(&mut object.root, &version.schema).into_iter().map(lose));
}
