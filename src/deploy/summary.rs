//! Facts about all deployed objects, gathered once and shared by every declaration that asks about them.

use std::any::{Any, TypeId};
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::Stage;

pub(super) trait Summary: Any + Send + Sync {
    fn new(stages: &[Arc<Stage>]) -> Self;
}

#[derive(Default)]
pub(super) struct Summaries(Mutex<FxHashMap<TypeId, Arc<dyn Any + Send + Sync>>>);

impl Summaries {
    pub fn get<S: Summary>(&self, stages: &[Arc<Stage>]) -> Arc<S> {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let summary = all.entry(TypeId::of::<S>()).or_insert_with(|| Arc::new(S::new(stages))).clone();
        summary.downcast().expect("each summary is kept under its own type")
    }
}

type Check = dyn Fn(&Summaries, &[Arc<Stage>]) -> bool + Send + Sync;

/// A question to a summary, with the answer that it got. A change elsewhere in the summary does not outdate it.
pub(super) struct Answered(Box<Check>);

impl Answered {
    pub fn new<S: Summary, A: PartialEq + Send + Sync + 'static>(
        question: impl Fn(&S) -> A + Send + Sync + 'static,
        answer: A,
    ) -> Self {
        Self(Box::new(move |summaries, stages| question(&summaries.get(stages)) == answer))
    }

    pub fn holds(&self, summaries: &Summaries, stages: &[Arc<Stage>]) -> bool {
        self.0(summaries, stages)
    }
}

impl fmt::Debug for Answered {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Answered")
    }
}
