//! The images whose verdict is `fails`, for other panels to mark.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use crate::analysis::pull::{Diagnosis, Verdict};
use crate::deploy::{Target, TargetKey};
use crate::manifest::Object;
use crate::source::Subject;

/// Cheap to clone. It is keyed by the image's text, so a mark is gone as soon as the image is changed.
#[derive(Clone, Default, PartialEq)]
pub struct FailingImages(Arc<FxHashMap<(TargetKey, Subject, SmolStr), String>>);

impl FailingImages {
    pub(super) fn of<'a>(diagnoses: impl Iterator<Item = (&'a Target, &'a Diagnosis)>) -> Self {
        let failing = diagnoses.filter(|(_, diagnosis)| diagnosis.verdict() == Verdict::Fails);
        let entries = failing.filter_map(|(target, it)| {
            Some(((target.key(), it.subject.clone(), it.value.clone()), it.cause()?.text.clone()))
        });
        Self(Arc::new(entries.collect()))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Why this image of a target's object does not pull.
    pub fn cause(&self, target: &Target, object: &Object, image: &SmolStr) -> Option<&str> {
        if self.is_empty() {
            return None;
        }
        self.0.get(&(target.key(), object.subject(), image.clone())).map(String::as_str)
    }
}
