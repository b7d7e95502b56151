//! How much a build has taken on, against its limits.

use std::ops::{Add, Sub};

use super::Result;
use crate::source::{Code, Finding, Span, limits};

/// A base counts each time that it is included, whether or not it came from the cache.
#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub kustomizations: usize,
    /// Each counts once for every kustomization that it passes through.
    pub objects: usize,
    /// Of the objects that are loaded or generated, of JSON patches, and of the values that transforms write.
    pub bytes: usize,
}

pub fn past_limit(span: Span, limit: usize, unit: &str) -> Box<Finding> {
    Box::new(Finding::new(Code::LimitExceeded, span, format!("this build is past the limit of {limit} {unit}")))
}

impl Cost {
    pub fn check(self, span: Span) -> Result<()> {
        if self.kustomizations > limits::OVERLAYS {
            Err(past_limit(span, limits::OVERLAYS, "kustomizations"))
        } else if self.objects > limits::BUILT_OBJECTS {
            Err(past_limit(span, limits::BUILT_OBJECTS, "objects, counting each in every kustomization that holds it"))
        } else if self.bytes > limits::BUILT_BYTES {
            Err(past_limit(span, limits::BUILT_BYTES >> 20, "MiB of objects and changes"))
        } else {
            Ok(())
        }
    }

    pub fn is_past_limit(self) -> bool {
        self.check(Span::NONE).is_err()
    }
}

impl Add for Cost {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            kustomizations: self.kustomizations + other.kustomizations,
            objects: self.objects + other.objects,
            bytes: self.bytes + other.bytes,
        }
    }
}

impl Sub for Cost {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self {
            kustomizations: self.kustomizations - other.kustomizations,
            objects: self.objects - other.objects,
            bytes: self.bytes - other.bytes,
        }
    }
}
