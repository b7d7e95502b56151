//! The wait while the edits of Apply are worked out and every affected target is built from them.

use std::sync::Arc;

use egui::{Context, Ui};

use super::{Answer, buttons, cancel, heading};
use crate::model::RecipeWrite;
use crate::source::Severity;
use crate::ui::background::Background;
use crate::ui::command::Command;
use crate::ui::scene::Model;

/// Roughly the text of one object.
const BYTES_PER_OBJECT: usize = 1024;

pub struct Proving(Background<Result<RecipeWrite, String>>);

impl Proving {
    pub fn new(model: Arc<Model>) -> Self {
        let builds = || model.snapshot.all.iter().map(|built| &built.build);
        let runs_helm = builds().any(|build| !build.charts.rendered.is_empty());
        let objects: usize = builds().map(|build| build.objects.len()).sum();
        let mut work = Background::default();
        work.request(if runs_helm { usize::MAX } else { objects * BYTES_PER_OBJECT }, move || {
            model.snapshot.write_recipe()
        });
        Self(work)
    }

    /// For a small workspace, the first call already has the answer.
    pub fn poll(&mut self, ctx: &Context) -> Option<Result<RecipeWrite, String>> {
        self.0.poll(ctx).map(|outcome| outcome.and_then(|write| write))
    }

    pub(super) fn show(&mut self, ui: &mut Ui) -> Answer {
        match self.poll(ui.ctx()) {
            Some(Ok(write)) => return Answer::Send(Command::ReviewRewrites(Box::new(write))),
            Some(Err(cause)) => return Answer::Send(Command::Notify(Severity::Error, cause)),
            None => {}
        }
        heading(ui, "Apply rewrites to files");
        ui.horizontal(|ui| {
            ui.spinner();
            ui.label("Building every affected target from the edited text…");
        });
        buttons(ui, cancel)
    }
}
