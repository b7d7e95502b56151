//! The images whose verdict is `fails`, for other panels to mark.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use crate::analysis::pull::{Diagnosis, Verdict};
use crate::discover::Site;
use crate::manifest::Object;
use crate::source::Subject;

/// Cheap to clone. It is keyed by the image's text, so a mark is gone as soon as the image is changed.
#[derive(Clone, Default, PartialEq)]
pub struct FailingImages(Arc<FxHashMap<(Subject, SmolStr), String>>);

impl FailingImages {
    pub(super) fn of(diagnoses: &[Diagnosis]) -> Self {
        let failing = diagnoses.iter().filter(|diagnosis| diagnosis.verdict() == Verdict::Fails);
        let entries = failing.filter_map(|it| Some(((it.subject.clone(), it.value.clone()), it.cause()?.text.clone())));
        Self(Arc::new(entries.collect()))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Why the image at this site does not pull.
    pub fn cause(&self, object: &Object, site: &Site) -> Option<&str> {
        if self.is_empty() {
            return None;
        }
        self.0.get(&(object.subject(), site.value.clone())).map(String::as_str)
    }
}
