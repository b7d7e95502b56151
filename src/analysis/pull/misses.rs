//! What the deploy tool left undone, indexed by the field that it concerns.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Remark;
use crate::manifest::Object;
use crate::source::{Code, Finding, Span, Subject};
use crate::yaml::FieldPath;

pub(super) struct Misses<'a> {
    by_field: FxHashMap<(Subject, &'a str), &'a Finding>,
    /// Under the places of the images that each rule was probably meant for.
    pub unused_rules: FxHashMap<Span, &'a Finding>,
}

impl<'a> Misses<'a> {
    pub fn new(findings: &'a [Arc<Finding>]) -> Self {
        let findings = || findings.iter().map(Arc::as_ref);
        let missed = findings().filter(|found| matches!(found.code, Code::MissedImage | Code::MissedReference));
        let unused = findings().filter(|found| found.code == Code::UnusedImageRule);
        Self {
            by_field: missed.filter_map(|miss| Some(((miss.subject.clone()?, miss.path.as_deref()?), miss))).collect(),
            unused_rules: unused.flat_map(|rule| rule.related.iter().map(move |image| (image.span, rule))).collect(),
        }
    }

    pub fn at(&self, object: &Object, path: &FieldPath) -> Option<Remark> {
        let path = (!self.by_field.is_empty()).then(|| path.to_string())?;
        self.by_field.get(&(object.subject(), path.as_str())).map(|&miss| Remark::from(miss))
    }
}
