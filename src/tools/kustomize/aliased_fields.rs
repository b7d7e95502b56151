//! Fields of one object that kustomize holds as a single value.
//!
//! When it adds a label or an annotation in several places, all of them point to the same value. A later patch or label
//! that changes one of them in place therefore changes the others too, selectors included.

use std::sync::Arc;

use super::shared::SharedObject;
use crate::manifest::Change;
use crate::yaml::FieldPath;

/// Groups of fields, each of which shares one value.
#[derive(Clone, Default)]
pub struct AliasedFields(Vec<Arc<[FieldPath]>>);

impl AliasedFields {
    pub fn link(&mut self, paths: Vec<FieldPath>) {
        if paths.len() > 1 {
            self.0.push(paths.into());
        }
    }

    /// For fields at or below `path`, which kustomize has built anew.
    pub fn unlink(&mut self, path: &FieldPath) {
        for group in &mut self.0 {
            if group.iter().any(|field| path.covers(field)) {
                *group = group.iter().filter(|field| !path.covers(field)).cloned().collect();
            }
        }
    }

    /// Repeats the object's changes, from the `first` on, in the fields that are linked to the changed ones.
    pub fn propagate(&mut self, object: &mut SharedObject, first: usize) {
        if self.0.is_empty() {
            return;
        }
        let overwrites: Vec<Change> =
            object.changes()[first..].iter().filter(|change| change.old.is_some()).cloned().collect();
        for Change { path, old, new, cause } in overwrites {
            let (Some(group), Some(new)) = (self.0.iter().find(|group| group.contains(&path)), new) else {
                self.unlink(&path);
                continue;
            };
            for field in group.iter() {
                if object.root().at(field) == old.as_ref() {
                    object.set(field, new.clone(), &cause);
                }
            }
        }
    }
}
