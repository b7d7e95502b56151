//! Sends commands to the window from other threads.

use std::sync::mpsc::Sender;

use egui::Context;

use super::command::Command;
use crate::source::Severity;

#[derive(Clone)]
pub struct Outbox {
    sender: Sender<Command>,
    pub ctx: Context,
}

impl Outbox {
    pub fn new(sender: Sender<Command>, ctx: Context) -> Self {
        Self { sender, ctx }
    }

    pub fn send(&self, command: Command) {
        _ = self.sender.send(command);
        self.ctx.request_repaint();
    }

    /// Does slow work on a thread of its own, and then runs the command that it gives.
    pub fn send_when_done(&self, work: impl FnOnce() -> Option<Command> + Send + 'static) {
        let outbox = self.clone();
        std::thread::spawn(move || {
            let failed = |cause| {
                Some(Command::Notify(Severity::Error, format!("kubeloupe failed inside, which is a bug: {cause}")))
            };
            let outcome = crate::source::catch_panic(std::panic::AssertUnwindSafe(work));
            if let Some(command) = outcome.unwrap_or_else(failed) {
                outbox.send(command);
            }
        });
    }
}
