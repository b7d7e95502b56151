//! The record of which objects of an inventory a check looked at.

use std::sync::{Mutex, PoisonError};

use super::ObjectIndex;

#[derive(Clone, Debug, PartialEq)]
pub enum ObjectReads {
    These(Vec<ObjectIndex>),
    All,
}

impl ObjectReads {
    /// A check that reads more is redone after every edit, which keeps the records small.
    const MOST: usize = 64;

    /// `edited` is sorted.
    pub fn include_any(&self, edited: &[ObjectIndex]) -> bool {
        match self {
            Self::These(read) => read.iter().any(|index| edited.binary_search(index).is_ok()),
            Self::All => !edited.is_empty(),
        }
    }
}

#[derive(Debug)]
pub(super) struct Recorder(Mutex<ObjectReads>);

impl Recorder {
    pub fn new() -> Self {
        Self(Mutex::new(ObjectReads::These(Vec::new())))
    }

    /// None stands for all objects.
    pub fn note(&self, index: Option<ObjectIndex>) {
        let mut reads = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        match (&mut *reads, index) {
            (ObjectReads::These(read), Some(index)) if read.contains(&index) => {}
            (ObjectReads::These(read), Some(index)) if read.len() < ObjectReads::MOST => read.push(index),
            _ => *reads = ObjectReads::All,
        }
    }

    pub fn finish(&self) -> ObjectReads {
        std::mem::replace(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner), ObjectReads::All)
    }
}
