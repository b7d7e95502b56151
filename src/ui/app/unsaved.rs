//! Keeps the user's work from being lost: on closing, after a crash, and when a file cannot be saved where it is.

use std::path::PathBuf;
use std::sync::Arc;

use egui::{Context, ViewportCommand};

use super::App;
use super::Outcome;
use crate::host::{Request, UnsavedEdit};
use crate::manifest::is_encrypted;
use crate::source::{FileId, SourceText};
use crate::ui::action::Action;
use crate::ui::command::Command;
use crate::ui::dialogs::{Choice, Dialog, Evidence};
use crate::ui::editor::{Comparison, Language};

impl App {
    /// Runs even while the window is minimised, when no frame is drawn.
    pub(super) fn answer_close_request(&mut self, ctx: &Context) {
        if ctx.input(|input| input.viewport().close_requested()) && !self.may_close && !self.unsaved_files().is_empty()
        {
            for command in [ViewportCommand::CancelClose, ViewportCommand::Minimized(false), ViewportCommand::Focus] {
                ctx.send_viewport_cmd(command);
            }
            self.outbox.send(Action::Quit.into());
        }
    }

    /// For a command that would save an edit to a file which SOPS encrypted.
    pub(super) fn encryption_warning(&self, command: &Command) -> Option<Choice> {
        let (documents, model) = (&self.session.as_ref()?.documents, self.model().ok()?);
        let saved: Vec<_> = match command {
            Command::Do(Action::Save) => documents.current().filter(|document| document.is_dirty).into_iter().collect(),
            Command::Do(Action::SaveAll) | Command::Settle { save: true, .. } => documents.dirty().collect(),
            _ => return None,
        };
        let encrypted = saved.into_iter().filter(|document| is_encrypted(&document.saved.text));
        let names: Vec<_> = encrypted.map(|document| model.snapshot.label(document.file().path())).collect();
        if names.is_empty() {
            return None;
        }
        Some(Choice {
            title: "Save over what SOPS encrypted?".into(),
            explanation: "SOPS signs the values of the whole file, so after a change to any of them it no longer decrypts. \
                          Make the change with `sops edit` instead.",
            evidence: Evidence::Files(names),
            answers: vec![("Save anyway", Command::DespiteEncryption(Box::new(command.clone())))],
        })
    }

    /// Finds which of the files with recovered edits belong to the open workspace.
    pub(super) fn match_recovered_edits(&mut self) {
        let Ok(model) = self.model() else { return };
        if self.recovered.edits().next().is_none() {
            return;
        }
        // A kustomization's bases may lie outside the folder that was opened.
        let read = model.snapshot.files.paths();
        let belongs = |path: &PathBuf| {
            model.snapshot.settings.paths.iter().any(|opened| path.starts_with(opened)) || read.contains(path)
        };
        self.panels.recovered_files = self.recovered.edits().map(|edit| edit.path.clone()).filter(belongs).collect();
    }

    /// Those of the open workspace. With none open, the latest, whose workspace may be gone.
    pub(super) fn offered_edits(&self) -> Vec<&UnsavedEdit> {
        match &self.session {
            Some(session) if session.model.is_some() || session.failure.is_none() => {
                self.recovered.edits().filter(|edit| self.panels.recovered_files.contains(&edit.path)).collect()
            }
            _ => self.recovered.edits().take(1).collect(),
        }
    }

    /// Restores each edit that replaces no other unsaved text, and asks about the first one that would.
    pub(super) fn restore_edits(&mut self) -> Outcome {
        let mut contested = None;
        for edit in self.offered_edits().into_iter().cloned().collect::<Vec<_>>() {
            let document = self.session()?.documents.dirty().find(|document| document.file().path() == edit.path);
            match document.map(|document| document.text().to_owned()).filter(|text| *text != edit.text) {
                Some(in_editor) => _ = contested.get_or_insert((edit, in_editor)),
                None => self.settle_recovered_edit(&edit, true)?,
            }
        }
        let Some((edit, in_editor)) = contested else { return Ok(()) };
        let names = ["In the editor".to_owned(), "Kept from earlier".to_owned()];
        let secrecy = self.model()?.snapshot.masker().secrecy(FileId::of(&edit.path));
        let comparison =
            Comparison::new(names, [in_editor, edit.text.clone()], Language::of(&edit.path)).concealed(secrecy);
        self.dialog = Some(Dialog::Choice(Choice {
            title: format!("Two unsaved edits to {}", self.model()?.snapshot.label(&edit.path)),
            explanation: "Choose the one to go on with. To keep both, save the earlier one under another name.",
            evidence: Evidence::Difference(Box::new(comparison)),
            answers: vec![
                ("Use the earlier edit", Command::SettleRecoveredEdit { edit: edit.clone(), restore: true }),
                ("Discard the earlier edit", Command::SettleRecoveredEdit { edit: edit.clone(), restore: false }),
                ("Save the earlier edit as…", save_as(&edit)),
            ],
        }));
        Ok(())
    }

    pub(super) fn settle_recovered_edit(&mut self, edit: &UnsavedEdit, restore: bool) -> Outcome {
        if restore {
            self.session()?.restore(edit);
            if !self.journal.flush() {
                // The journal has said why. The old record stays, since it is the only copy on disk.
                return Ok(());
            }
        }
        self.forget_recovered(|other| other == edit)
    }

    pub(super) fn discard_recovered_edits(&mut self) -> Outcome {
        let offered: Vec<_> = self.offered_edits().into_iter().cloned().collect();
        self.forget_recovered(|edit| offered.contains(edit))
    }

    /// This text of a file has been written elsewhere, so it needs no more keeping.
    pub(super) fn settle_saved_elsewhere(&mut self, text: &SourceText) -> Outcome {
        if let Some(session) = &mut self.session {
            if session.documents.dirty().any(|document| document.file() == text.id && document.text() == text.text) {
                session.revert(text.id);
            }
            session.send(Request::Refresh(vec![text.id.path().to_owned()]));
        }
        self.forget_recovered(|edit| edit.path == text.id.path() && edit.text == text.text)
    }

    fn forget_recovered(&mut self, is_settled: impl Fn(&UnsavedEdit) -> bool) -> Outcome {
        self.recovered.forget(is_settled).map_err(|cause| format!("The kept edits cannot be updated: {cause}"))
    }
}

pub(super) fn save_as(edit: &UnsavedEdit) -> Command {
    Command::SaveAs(Arc::new(SourceText::new(FileId::of(&edit.path), edit.text.clone())))
}
