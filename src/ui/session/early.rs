//! After a keystroke, what the preview shows is built ahead of the rest: one of several targets, or a part of a large one.

use std::sync::Arc;

use egui::Context;
use rustc_hash::FxHashSet;

use crate::host::ahead_of_builds;
use crate::source::{FileId, SourceText};
use crate::ui::background::Background;
use crate::ui::scene::{LARGE_TARGET_OBJECTS, Model};
use crate::ui::timings;

#[derive(Default)]
pub struct EarlyPreview {
    background: Background<Option<Arc<Model>>>,
    latest: Option<Arc<Model>>,
}

pub struct Edit {
    pub file: FileId,
    /// Those of the buffers that the model may not have seen.
    pub texts: Vec<Arc<SourceText>>,
    /// The files whose objects the preview shows.
    pub previewed: FxHashSet<FileId>,
}

impl EarlyPreview {
    pub fn request(&mut self, ctx: &Context, model: &Arc<Model>, edit: Edit) {
        // A chart would be rendered twice.
        if !(is_large(model) || has_other_targets(model)) || !model.built.build.charts.rendered.is_empty() {
            return;
        }
        let model = model.clone();
        let work = move || ahead(&model, &edit).inspect(|_| timings::mark("early"));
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
        let is_outdated =
            |early: &mut Arc<Model>| early.built.target.key() != model.built.target.key() || has_text(model);
        // It keeps a whole former snapshot alive, and freeing that takes longer than a frame.
        if let Some(outdated) = self.latest.take_if(is_outdated) {
            rayon::spawn(move || drop(outdated));
        }
        self.latest.clone().filter(|early| has_text(early))
    }
}

fn is_large(model: &Model) -> bool {
    model.built.build.objects.len() >= LARGE_TARGET_OBJECTS
}

fn has_other_targets(model: &Model) -> bool {
    model.snapshot.all.len() > 1
}

fn ahead(model: &Model, Edit { file, texts, previewed }: &Edit) -> Option<Arc<Model>> {
    if is_large(model)
        && let Some(snapshot) = model.snapshot.excerpt_with_edits(&model.built, texts, *file, previewed)
    {
        return model.excerpt(snapshot);
    }
    if has_other_targets(model) { edited(model, texts) } else { None }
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

    #[test]
    fn an_excerpt_has_few_objects_and_each_is_what_the_whole_build_makes_of_it() {
        let config_map = |name: &str| format!("---\n{{apiVersion: v1, kind: ConfigMap, metadata: {{name: {name}}}}}\n");
        let crowd: String = (0..LARGE_TARGET_OBJECTS).map(|number| config_map(&format!("c{number}"))).collect();
        let (settings, patched) = (config_map("settings"), config_map("patched"));
        let window = Window::open(&format!(
            "#- kustomization.yaml
resources: [crowd.yaml, pod.yaml, settings.yaml, patched.yaml]
namePrefix: prod-
patches: [{{path: patch.yaml}}]
#- pod.yaml
apiVersion: v1
kind: Pod
metadata: {{name: web}}
spec: {{containers: [{{name: app, image: 'web:1', envFrom: [{{configMapRef: {{name: settings}}}}]}}]}}
#- patch.yaml
{{apiVersion: v1, kind: ConfigMap, metadata: {{name: patched}}, data: {{tier: gold}}}}
#- settings.yaml\n{settings}#- patched.yaml\n{patched}#- crowd.yaml\n{crowd}"
        ));
        let model = window.session().model.clone().unwrap();
        let after = |name: &str, old: &str, new: &str| {
            let file = FileId::of(&window.path(name));
            let texts = vec![Arc::new(SourceText::new(file, window.read(name).replace(old, new)))];
            let edit = Edit { file, texts, previewed: [FileId::of(&window.path("pod.yaml"))].into_iter().collect() };
            let whole = model.snapshot.derive((*model.snapshot.settings).clone(), &edit.texts).unwrap();
            ahead(&model, &edit).map(|early| (early.built.build.objects.clone(), whole.built[0].build.objects.clone()))
        };
        for (name, old, new) in
            [("kustomization.yaml", "prod-", "test-"), ("patch.yaml", "gold", "iron"), ("pod.yaml", "web}", "shop}")]
        {
            let (excerpt, whole) = after(name, old, new).unwrap();
            assert_eq!(excerpt.len(), 3, "{new}");
            assert!(excerpt.iter().all(|object| whole.iter().any(|other| other.root() == object.root())), "{new}");
        }
        assert!(after("pod.yaml", "web:1", "web:2").is_none(), "the whole is as quick");
        assert!(after("patch.yaml", "patched", "absent").is_none(), "the build fails");
    }
}
