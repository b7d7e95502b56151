//! While a large target is rebuilt for a new recipe, the open file's preview is worked out ahead of the rest.

use std::sync::Arc;

use egui::Context;

use super::background::Background;
use super::scene::Model;
use super::timings;
use crate::deploy::{Mode, TargetKey};
use crate::manifest::Object;
use crate::rewrite::Recipe;
use crate::source::{FileId, SourceText};

#[derive(Default)]
pub struct PartialPreviews {
    /// What `base` is of, or will be once `builder` is done.
    subject: Option<(Arc<SourceText>, TargetKey, Mode)>,
    /// The file's objects and those they point to, without a recipe. A whole build would hold far more memory.
    base: Option<Vec<Arc<Object>>>,
    builder: Background<Vec<Arc<Object>>>,
    latest: Option<(Recipe, Option<Arc<Model>>)>,
}

impl PartialPreviews {
    /// `None` once `model` has caught up with `recipe`, or when the user has to wait for that.
    pub fn of(&mut self, ctx: &Context, model: &Model, file: FileId, recipe: &Recipe) -> Option<Arc<Model>> {
        let Model { snapshot, built, .. } = model;
        if snapshot.recipe == *recipe {
            // The next rule starts from this model, which may have seen edits to other files.
            self.subject.take_if(|_| recipe.is_empty());
            // It keeps a whole former snapshot alive, and freeing that takes longer than a frame.
            if let Some(outdated) = self.latest.take() {
                rayon::spawn(move || drop(outdated));
            }
            return None;
        }
        let text = snapshot.text(file).filter(|text| model.is_small_part(text))?;
        self.follow(model, text);
        if let Some(Ok(base)) = self.builder.poll(ctx) {
            self.base = Some(base);
        }
        let base = self.base.as_ref()?;
        if self.latest.as_ref().is_none_or(|(asked, _)| asked != recipe) {
            let partial_preview =
                timings::measure("partial_preview", || snapshot.partial_preview(built, base.clone(), recipe));
            let findings =
                || model.findings_of(model.position).filter(|finding| finding.span.file == file).cloned().collect();
            let partial_preview =
                partial_preview.and_then(|snapshot| Some((snapshot.built.first()?.clone(), snapshot)));
            self.latest = Some((
                recipe.clone(),
                partial_preview.map(|(built, snapshot)| Model::new(snapshot, built, findings())),
            ));
        }
        self.latest.as_ref()?.1.clone()
    }

    /// Starts afresh for another file or target. If `model` has a recipe in it, that takes a build without.
    fn follow(&mut self, model: &Model, text: Arc<SourceText>) {
        let (file, subject) = (text.id, (text, model.built.target.key(), model.built.mode));
        if self.subject.as_ref() == Some(&subject) {
            return;
        }
        *self = Self { subject: Some(subject), ..Self::default() };
        if model.snapshot.recipe.is_empty() {
            self.base = Some(model.built.around(|other| other == file));
        } else {
            let (snapshot, target, mode) = (model.snapshot.clone(), model.built.target.clone(), model.built.mode);
            self.builder.request(usize::MAX, move || {
                snapshot.build(&target, mode, &Recipe::default()).around(|other| other == file)
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host::Workspace;
    use crate::model::{Settings, absolute};
    use crate::ui::scene::LARGE_TARGET_OBJECTS;

    #[test]
    fn a_new_rule_shows_at_once_whether_or_not_the_model_has_an_older_one() {
        let folder = tempfile::tempdir().unwrap();
        let root = absolute(folder.path());
        let config_map = |name: &str| format!("---\n{{apiVersion: v1, kind: ConfigMap, metadata: {{name: {name}}}}}\n");
        let crowd: String = (0..LARGE_TARGET_OBJECTS).map(|number| config_map(&format!("c{number}"))).collect();
        std::fs::write(root.join("crowd.yaml"), crowd).unwrap();
        std::fs::write(root.join("open.yaml"), config_map("open")).unwrap();
        let (ctx, file) = (Context::default(), FileId::of(&root.join("open.yaml")));

        for older in ["", "--name-prefix old-"] {
            let settings =
                Settings { paths: vec![root.clone()], recipe: Recipe::of_flags(older), ..Settings::default() };
            let snapshot = Workspace::new(settings).snapshot().unwrap();
            let model = Model::new(snapshot.clone(), snapshot.built[0].clone(), Vec::new());
            let (mut partial_previews, newer) = (PartialPreviews::default(), Recipe::of_flags("--name-prefix new-"));
            let mut partial_preview = partial_previews.of(&ctx, &model, file, &newer);
            while partial_previews.builder.is_busy() {
                partial_preview = partial_previews.of(&ctx, &model, file, &newer);
            }
            let names: Vec<_> =
                partial_preview.unwrap().built.build.objects.iter().map(|object| object.name().to_owned()).collect();
            assert_eq!(names, ["new-open"]);
            assert!(partial_previews.of(&ctx, &model, file, &snapshot.recipe).is_none());
            assert!(partial_previews.latest.is_none(), "it would keep the former snapshot alive");
        }
    }
}
