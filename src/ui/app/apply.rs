//! Applying the rewrites to files, and taking that back.

use super::App;
use super::Outcome;
use crate::host::{Request, is_as_written};
use crate::model::RecipeWrite;
use crate::source::{FileUpdate, count};
use crate::ui::dialogs::{Dialog, Proving, WriteReview};
use crate::ui::rewrites::Applied;

impl App {
    pub(super) fn start_apply(&mut self) -> Outcome {
        let mut proving = Proving::new(self.model()?);
        match proving.poll(&self.outbox.ctx) {
            Some(write) => self.review_rewrites(write?)?,
            None => self.dialog = Some(Dialog::Proving(Box::new(proving))),
        }
        Ok(())
    }

    pub(super) fn review_rewrites(&mut self, write: RecipeWrite) -> Outcome {
        let RecipeWrite { updates, left, mut caveats, effects } = write;
        if updates.is_empty() {
            return Err(["No file would change.".to_owned()]
                .into_iter()
                .chain(left)
                .chain(caveats)
                .collect::<Vec<_>>()
                .join("\n\n"));
        }
        let model = self.model()?;
        if model.gap_count > 0 {
            let gaps = count(model.gap_count, "gap");
            caveats.push(format!("{gaps}: what was not seen, such as the defaults of a chart, stays as it is."));
        }
        caveats.extend(self.unsaved_edits_caveat(&updates));
        let rules: Vec<_> = model.snapshot.recipe.rules.iter().map(|rule| format!("`{rule}`")).collect();
        let summary = format!("{}   {}", rules.join(" "), effects.summary());
        self.dialog =
            Some(Dialog::Review(Box::new(WriteReview::of_rewrites(summary, updates, left, caveats, effects.merged()))));
        Ok(())
    }

    pub(super) fn unsaved_edits_caveat(&self, updates: &[FileUpdate]) -> Option<String> {
        let unsaved = self.unsaved_files();
        let has_edits = updates.iter().any(|update| unsaved.contains(&update.file()));
        has_edits.then(|| "Your unsaved edits to these files are saved along with this.".into())
    }

    /// Empties the panel, whose rules are now in the files.
    pub(super) fn finish_apply(&mut self, updates: Vec<FileUpdate>) {
        let rewrites = &mut self.panels.rewrites;
        rewrites.applied = Some(Applied { updates, recipe: rewrites.recipe() });
        rewrites.set_recipe(&Default::default());
    }

    /// Restores all the files or none, and brings the rules back.
    pub(super) fn undo_apply(&mut self) -> Outcome {
        let Applied { updates, recipe } = self.panels.rewrites.applied.clone().ok_or("There is no Apply to undo.")?;
        let unsaved = self.unsaved_files();
        let changed = updates.iter().filter(|update| unsaved.contains(&update.file()) || !is_as_written(update));
        let names: Vec<_> =
            changed.map(|update| crate::model::relative(update.file().path(), &self.folder())).collect();
        if !names.is_empty() {
            return Err(format!(
                "No file is restored, since these have changed after the Apply: {}.",
                names.join(", ")
            ));
        }
        let reverse = |update: &FileUpdate| {
            Some(FileUpdate { before: Some(update.after.clone()), after: update.before.clone()? })
        };
        let session = self.session()?;
        session.save(&updates.iter().filter_map(reverse).collect::<Vec<_>>()).map_err(|error| error.to_string())?;
        for path in updates.iter().filter(|update| update.before.is_none()).map(|update| update.file().path()) {
            std::fs::remove_file(path).map_err(|cause| format!("Cannot remove {}: {cause}", path.display()))?;
            session.send(Request::Refresh(vec![path.to_owned()]));
        }
        let rewrites = self.rewrites();
        rewrites.applied = None;
        if rewrites.is_empty() {
            rewrites.set_recipe(&recipe);
        }
        self.notify(format!("Restored {}", count(updates.len(), "file")));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use crate::rewrite::Recipe;
    use crate::ui::action::Action;
    use crate::ui::command::Command;
    use crate::ui::harness::Window;

    const POD: &str =
        "{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: a, image: quay.io/web}]}}\n";
    const PROD: &str = "resources: [../base]\nimages: [{name: quay.io/web, newTag: v2}]\n";

    fn moved() -> Window {
        let mut window = Window::open(&format!(
            "#- base/kustomization.yaml\nresources: [web.yaml]\n#- base/web.yaml\n{POD}\
             #- dev/kustomization.yaml\nresources: [../base]\n#- prod/kustomization.yaml\n{PROD}"
        ));
        window.send(Command::SetRecipe(Recipe::of_flags("--registry quay.io=m.test")));
        window.wait_until(|window| window.shows("2 hits in 2 targets"));
        window.click("Apply to files…");
        window.wait_until(|window| window.shows("2 of 2 targets change: 2 workloads roll"));
        window.click("Write 2 files");
        window
    }

    fn texts(window: &Window) -> [String; 2] {
        ["base/web.yaml", "prod/kustomization.yaml"].map(|name| window.read(name))
    }

    #[test]
    fn everything_is_rewritten_in_one_step_and_restored_in_one() {
        let mut window = moved();
        assert_eq!(texts(&window), [POD, PROD].map(|text| text.replace("quay.io", "m.test")));
        window.click("Undo Apply");
        assert_eq!(texts(&window), [POD, PROD]);
        assert_eq!(window.session().settings.recipe, Recipe::of_flags("--registry quay.io=m.test"));
    }

    #[test]
    fn nothing_is_restored_once_a_file_has_changed() {
        let mut window = moved();
        std::fs::write(window.path("prod/kustomization.yaml"), "resources: [../base]\n").unwrap();
        window.send(Action::UndoApply);
        assert!(window.shows("changed after the Apply: prod/kustomization.yaml"));
        assert_eq!(window.read("base/web.yaml"), POD.replace("quay.io", "m.test"));
    }
}
