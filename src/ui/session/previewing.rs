//! The scope, and which of its targets the editor previews.

use super::Session;
use crate::deploy::TargetKey;
use crate::model::Built;
use crate::source::FileId;
use crate::ui::scene::{Model, is_user_of};
use crate::ui::scope::Scope;

impl Session {
    pub fn set_scope(&mut self, scope: &Scope) {
        if let Some(model) = self.model.clone() {
            self.configure(|settings| scope.write_into(settings, &model.snapshot));
        }
    }

    /// A target outside the scope takes the scope with it: to its environment if the scope is one, or else to itself.
    pub fn preview(&mut self, key: &TargetKey) {
        let Some(model) = self.model.clone() else { return };
        if let Some(position) = model.position_of(key) {
            return self.preview_at(position);
        }
        self.previewed = Some(key.clone());
        self.set_scope(&match (Scope::of(&model.snapshot), &key.environment) {
            (Scope::Environment(_), Some(environment)) => Scope::Environment(environment.clone()),
            _ => Scope::Target(key.clone()),
        });
    }

    pub(super) fn preview_at(&mut self, position: usize) {
        let Some(former) = self.model.clone() else { return };
        let model = former.previewing(position);
        self.previewed = Some(model.built.target.key());
        if model.position != former.position {
            self.model = Some(model.clone());
            self.carry_selection_over(Some(&former), &model);
        }
    }

    pub(super) fn preview_user_of(&mut self, file: FileId) {
        if let Some(position) = self.model.as_ref().and_then(|model| user_of(file, model, model.position)) {
            self.preview_at(position);
        }
    }

    /// In a new model. Typing can take a target away for a moment, and the preview returns to it afterwards.
    pub(super) fn position_to_preview(&self, model: &Model) -> usize {
        let wanted = self.previewed.as_ref().and_then(|key| model.position_of(key));
        let for_open_file = || user_of(self.documents.current()?.file(), model, model.position);
        wanted.or_else(for_open_file).unwrap_or(model.position)
    }

    /// Several targets open on the overview and a single one on an image, unless the open file is theirs.
    pub(super) fn follow_scope(&mut self, former: Option<&Model>, model: &Model) {
        let file = self.documents.current().map(|document| document.file());
        let is_new_scope = former.is_none_or(|former| {
            let [old, new] = [former, model].map(|model| &model.snapshot.settings);
            (&old.target, &old.environment) != (&new.target, &new.environment)
        });
        let has_nothing_to_show =
            file.is_none_or(|file| is_new_scope && user_of(file, model, model.position).is_none());
        if model.snapshot.built.len() > 1 {
            self.shows_overview |= has_nothing_to_show;
            return;
        }
        self.shows_overview &= !is_new_scope;
        if has_nothing_to_show && !self.shows_overview {
            self.show_something(model);
        }
    }
}

/// The position of a target to preview a file with: `preferred` if it can, or else one that deploys the file's objects.
fn user_of(file: FileId, model: &Model, preferred: usize) -> Option<usize> {
    let targets = &model.snapshot.built;
    let deploys = |built: &Built| built.build.objects.iter().any(|object| object.file() == file);
    let renders = |built: &Built| built.build.charts.take_input_from(file);
    // A values file says more beside its render than beside the ConfigMap that carries it.
    let has_better = || !renders(&targets[preferred]) && targets.iter().any(|built| renders(built));
    if deploys(&targets[preferred]) || is_user_of(file, &targets[preferred]) && !has_better() {
        return Some(preferred);
    }
    // The same environment comes first, so that going from file to file stays in one cluster.
    let mut positions: Vec<_> = (0..targets.len()).collect();
    positions.sort_by_key(|&position| targets[position].target.environment != targets[preferred].target.environment);
    let deploying = positions.iter().find(|&&position| deploys(&targets[position]));
    let rendering = || positions.iter().find(|&&position| renders(&targets[position]));
    deploying
        .or_else(rendering)
        .or_else(|| positions.iter().find(|&&position| is_user_of(file, &targets[position])))
        .copied()
}
