//! While a large target is rebuilt for a new recipe, the open file's preview is worked out ahead of the rest.

use std::sync::Arc;

use super::scene::Model;
use super::timings;
use crate::rewrite::Recipe;
use crate::source::{FileId, SourceText};
use crate::workspace::Built;

/// Smaller targets are rebuilt whole within a few frames.
const FEWEST_OBJECTS: usize = 500;
/// The open file's part is worked out on the window's thread.
const LARGEST_FILE: usize = 64 * 1024;

#[derive(Default)]
pub struct Glimpses {
    /// The latest model that had no recipe.
    base: Option<Arc<Model>>,
    latest: Option<(Arc<SourceText>, Recipe, Option<Arc<Model>>)>,
}

impl Glimpses {
    pub fn note(&mut self, model: &Arc<Model>) {
        if model.snapshot.recipe.is_empty() {
            self.base = (model.built.build.objects.len() >= FEWEST_OBJECTS).then(|| model.clone());
        }
    }

    /// `None` once `model` has caught up with `recipe`, or when the user has to wait for that.
    pub fn of(&mut self, model: &Model, file: FileId, recipe: &Recipe) -> Option<Arc<Model>> {
        let is_same_target =
            |base: &Built| (&base.target.path, base.mode) == (&model.built.target.path, model.built.mode);
        let base = self.base.as_ref().filter(|base| model.snapshot.recipe != *recipe && is_same_target(&base.built))?;
        let text = model.snapshot.text(file).filter(|text| text.text.len() <= LARGEST_FILE)?;
        base.snapshot.text(file).filter(|then| Arc::ptr_eq(then, &text))?;
        if !self.latest.as_ref().is_some_and(|(known, asked, _)| Arc::ptr_eq(known, &text) && asked == recipe) {
            let snapshot = timings::measure("glimpse", || base.snapshot.glimpse(&base.built, file, recipe));
            let findings = || model.findings.iter().filter(|finding| finding.span.file == file).cloned().collect();
            let glimpse = snapshot.and_then(|snapshot| Some((snapshot.built.first()?.clone(), snapshot)));
            self.latest =
                Some((text, recipe.clone(), glimpse.map(|(built, snapshot)| Model::new(snapshot, built, findings()))));
        }
        self.latest.as_ref()?.2.clone()
    }
}
