//! When kustomize adds a label or an annotation in several places of an object, they all hold one and the same value.
//! Whatever later changes one of them in place, a patch or another label, thereby changes the others, selectors included.

use crate::manifest::{Change, Object};
use crate::yaml::FieldPath;

#[derive(Default)]
pub struct Twins(Vec<Vec<FieldPath>>);

impl Twins {
    pub fn add(&mut self, paths: Vec<FieldPath>) {
        if paths.len() > 1 {
            self.0.push(paths);
        }
    }

    /// For fields at or below `path`, which kustomize has built anew.
    pub fn part(&mut self, path: &FieldPath) {
        self.0.iter_mut().for_each(|paths| paths.retain(|twin| !path.covers(twin)));
    }

    /// Carries the object's changes, from the `first` on, over to their twins.
    pub fn follow(&mut self, object: &mut Object, first: usize) {
        let changes = if self.0.is_empty() { Vec::new() } else { object.changes()[first..].to_vec() };
        for Change { path, old, new, cause } in changes {
            match (self.0.iter().find(|paths| paths.contains(&path)), &old, new) {
                (_, None, _) => {}
                (Some(paths), _, Some(new)) => {
                    for twin in paths {
                        if object.root().at(twin) == old.as_ref() {
                            object.set(twin, new.clone(), &cause);
                        }
                    }
                }
                _ => self.part(&path),
            }
        }
    }
}
