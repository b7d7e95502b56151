//! Work that a view needs done away from the window's thread.

use std::panic::AssertUnwindSafe;
use std::sync::mpsc::{self, Receiver, TryRecvError};

use egui::Context;

use super::scene::Model;
use crate::host::{ahead_of_builds, spawn_low_priority};
use crate::source::catch_panic;

/// Work on this little text takes well under a frame, and waiting a frame for it would flicker.
const MOST_BYTES_DONE_AT_ONCE: usize = 32 * 1024;

struct Job<T> {
    bytes: usize,
    work: Box<dyn FnOnce() -> T + Send>,
}

/// Runs one job at a time, and of those that arrive meanwhile keeps the last.
pub struct Background<T> {
    waiting: Option<Job<T>>,
    running: Option<Receiver<Result<T, String>>>,
}

impl<T> Default for Background<T> {
    fn default() -> Self {
        Self { waiting: None, running: None }
    }
}

impl<T: Send + 'static> Background<T> {
    /// `bytes` is about how much text the work goes through.
    pub fn request(&mut self, bytes: usize, work: impl FnOnce() -> T + Send + 'static) {
        self.waiting = Some(Job { bytes, work: Box::new(work) });
    }

    /// Like [`Background::request`]. Work on a partial model does not wait for the build that is still running.
    pub fn request_for(&mut self, model: &Model, bytes: usize, work: impl FnOnce() -> T + Send + 'static) {
        match model.is_partial() {
            true => self.request(usize::MAX, ahead_of_builds(work)),
            false => self.request(bytes, work),
        }
    }

    pub fn is_busy(&self) -> bool {
        self.waiting.is_some() || self.running.is_some()
    }

    /// Call every frame. The error is the message of a panic.
    pub fn poll(&mut self, ctx: &Context) -> Option<Result<T, String>> {
        let finished = match self.running.as_ref().map(Receiver::try_recv) {
            Some(Err(TryRecvError::Empty)) => return None,
            outcome => outcome.and_then(Result::ok),
        };
        self.running = None;
        let Some(Job { bytes, work }) = self.waiting.take() else { return finished };
        let run = || catch_panic(AssertUnwindSafe(work));
        if bytes <= MOST_BYTES_DONE_AT_ONCE {
            return Some(run());
        }
        let (sender, receiver) = mpsc::channel();
        let ctx = ctx.clone();
        spawn_low_priority(move || {
            if sender.send(run()).is_ok() {
                ctx.request_repaint();
            }
        });
        self.running = Some(receiver);
        finished
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn of_the_jobs_that_wait_only_the_last_runs() {
        let (ctx, mut background) = (Context::default(), Background::default());
        let (release, gate) = mpsc::channel();
        background.request(usize::MAX, move || gate.recv().unwrap());
        assert!(background.poll(&ctx).is_none());
        background.request(usize::MAX, || 2);
        background.request(usize::MAX, || 3);
        release.send(1).unwrap();
        let mut results = Vec::new();
        while background.is_busy() {
            results.extend(background.poll(&ctx));
        }
        assert_eq!(results, [Ok(1), Ok(3)]);
    }

    #[test]
    fn a_panic_becomes_a_message() {
        let mut background = Background::<()>::default();
        background.request(0, || panic!("broken"));
        assert_eq!(background.poll(&Context::default()), Some(Err("broken".into())));
    }
}
