//! After a keystroke in a workspace of several targets, the previewed one is built again ahead of the rest.

use std::sync::Arc;

use egui::Context;

use crate::host::ahead_of_builds;
use crate::source::{FileId, SourceText};
use crate::ui::background::Background;
use crate::ui::scene::Model;
use crate::ui::timings;

#[derive(Default)]
pub struct EarlyPreview {
    background: Background<Option<Arc<Model>>>,
    latest: Option<Arc<Model>>,
}

impl EarlyPreview {
    /// `texts` are those of the buffers that `model` may not have seen.
    pub fn request(&mut self, ctx: &Context, model: &Arc<Model>, texts: Vec<Arc<SourceText>>) {
        // A chart would be rendered twice.
        if model.snapshot.all.len() < 2 || !model.built.build.charts.rendered.is_empty() {
            return;
        }
        let model = model.clone();
        let work = move || timings::measure("early", || edited(&model, &texts));
        self.background.request(usize::MAX, ahead_of_builds(work));
        self.poll(ctx);
    }

    fn poll(&mut self, ctx: &Context) {
        // After a panic the engine meets the same one, and reports it.
        if let Some(outcome) = self.background.poll(ctx) {
            self.latest = outcome.ok().flatten();
        }
    }

    /// None once `model` has caught up with the file's `text`, and while nothing has.
    pub fn of(&mut self, ctx: &Context, model: &Model, file: FileId, text: &str) -> Option<Arc<Model>> {
        self.poll(ctx);
        let has_text = |model: &Model| model.snapshot.text(file).is_some_and(|known| known.text == text);
        self.latest.take_if(|early| early.built.target.key() != model.built.target.key() || has_text(model));
        self.latest.clone().filter(|early| has_text(early))
    }
}

fn edited(model: &Model, texts: &[Arc<SourceText>]) -> Option<Arc<Model>> {
    let snapshot = model.snapshot.with_edits_in(&model.built, texts)?;
    let (built, findings) = (snapshot.built.first()?.clone(), snapshot.findings());
    Some(Model::new(snapshot, built, findings))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ui::app::scope_tests::SHOP;
    use crate::ui::harness::Window;

    #[test]
    fn the_previewed_target_is_what_the_next_snapshot_makes_of_it() {
        let window = Window::open(SHOP);
        let model = window.session().model.clone().unwrap();
        let edits = [
            ("base/web.yaml", "name: web,", "name: app, imagePolicy: 1,"),
            ("base/web.yaml", "{name: web}", "{name: shop}"),
            ("base/mail.yaml", "mail:3.1", "mail:3.0"),
            ("base/kustomization.yaml", "resources", "namePrefix: a-\nresources"),
        ];
        for (model, (name, old, new)) in
            [0, 1].into_iter().flat_map(|at| edits.map(|edit| (model.previewing(at), edit)))
        {
            let file = FileId::of(&window.path(name));
            let texts = [Arc::new(SourceText::new(file, window.read(name).replace(old, new)))];
            let early = edited(&model, &texts).unwrap();
            let mut settings = (*model.snapshot.settings).clone();
            settings.environment = model.built.target.environment.clone();
            let whole = model.snapshot.derive(settings, &texts).unwrap();
            assert_eq!(early.snapshot.whole_output(), whole.whole_output(), "{new}");
            assert_eq!(early.findings, whole.findings(), "{new}");
        }
    }
}
