//! An object that builds share until one of them changes it, with what they have worked out from it.

use std::hash::{BuildHasher, Hash};
use std::ops::{Deref, DerefMut};
use std::sync::{Arc, OnceLock};

use rustc_hash::FxBuildHasher;
use smol_str::SmolStr;

use crate::discover::FieldSpec;
use crate::manifest::{Cause, Object};
use crate::yaml::{FieldPath, Node};

/// Borrowing it mutably copies a shared object, so [`SharedObject::set`] first looks whether anything would change.
#[derive(Clone)]
pub struct SharedObject {
    object: Arc<Object>,
    /// Present from when the object enters the cache until it is changed.
    derived: Option<Arc<Derived>>,
}

/// Results of walking the whole object, which spare the next overlay that walk.
#[derive(Default)]
pub struct Derived {
    /// What the image fields hold. None if reaching them fails or changes the object.
    pub images: Slot<Option<Vec<SmolStr>>>,
    /// The names that the reference fields hold. None if reaching them fails or changes the object.
    pub referenced_names: Slot<Option<Vec<SmolStr>>>,
    /// The object as it is printed. None if it is left out or refused.
    pub finished: Slot<Option<Arc<Object>>>,
}

/// A digest of whatever else a result depends on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Settings(u64);

impl Settings {
    pub fn of(settings: impl Hash) -> Self {
        Self(FxBuildHasher.hash_one(settings))
    }

    pub fn of_specs<'a>(specs: impl Iterator<Item = &'a FieldSpec>) -> Self {
        Self::of(specs.map(|spec| (&spec.gvk, &spec.path)).collect::<Vec<_>>())
    }
}

/// Holds the result for the first settings that it is asked for.
#[derive(Default)]
pub struct Slot<T>(OnceLock<(Settings, T)>);

impl<T> Slot<T> {
    /// None if the slot is taken by other settings.
    pub fn get(&self, settings: Settings, compute: impl FnOnce() -> T) -> Option<&T> {
        let (known, result) = self.0.get_or_init(|| (settings, compute()));
        (*known == settings).then_some(result)
    }
}

impl SharedObject {
    /// Starts to keep derived results, which pays once several builds meet the object.
    pub fn share(&mut self) {
        self.derived.get_or_insert_default();
    }

    pub fn derived(&self) -> Option<&Derived> {
        self.derived.as_deref()
    }

    /// Since it was shared.
    pub fn is_unchanged(&self) -> bool {
        self.derived.is_some()
    }

    pub fn into_arc(self) -> Arc<Object> {
        self.object
    }

    pub fn set(&mut self, path: &FieldPath, value: Node, cause: &Arc<Cause>) -> bool {
        let is_shared = Arc::strong_count(&self.object) > 1;
        if is_shared && self.root().at(path) == Some(&value) {
            return false;
        }
        self.deref_mut().set(path, value, cause)
    }
}

impl From<Arc<Object>> for SharedObject {
    fn from(object: Arc<Object>) -> Self {
        Self { object, derived: None }
    }
}

impl From<Object> for SharedObject {
    fn from(object: Object) -> Self {
        Arc::new(object).into()
    }
}

impl Deref for SharedObject {
    type Target = Object;

    fn deref(&self) -> &Object {
        &self.object
    }
}

impl DerefMut for SharedObject {
    fn deref_mut(&mut self) -> &mut Object {
        self.derived = None;
        Arc::make_mut(&mut self.object)
    }
}
