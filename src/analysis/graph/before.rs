//! A target as its files have it.

use std::sync::Arc;

use crate::discover::{Discovery, Inventory};
use crate::manifest::Object;

/// The same objects at the same positions, before any recipe, patch or transformer.
pub fn before_rewrites(inventory: &Inventory, discovery: &Discovery) -> Inventory {
    let restored = |object: &Arc<Object>| match object.changes() {
        [] => object.clone(),
        _ => Arc::new(object.as_written().cloned().map_or_else(|| as_generated(object), Object::written)),
    };
    Inventory::new(inventory.objects().iter().map(restored).collect(), discovery)
}

/// No file holds a generated object, so its changes are undone instead.
fn as_generated(object: &Object) -> Object {
    let mut root = object.root().clone();
    for change in object.changes().iter().rev() {
        match &change.old {
            Some(old) => root.make(&change.path).into_iter().for_each(|slot| *slot = old.clone()),
            None => _ = root.remove(&change.path),
        }
    }
    Object::generated(root, object.span())
}
