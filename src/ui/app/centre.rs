//! The middle of the window: the open file, the banners above it, and what stands there before there is one.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use egui::{Align, Align2, Button, Frame, Layout, ProgressBar, Ui};

use super::unsaved::save_as;
use crate::host::UnsavedEdit;
use crate::source::{Severity, count};
use crate::ui::action::Action;
use crate::ui::command::Command;
use crate::ui::documents::{Conflict, Document};
use crate::ui::scene::{Model, Scene};
use crate::ui::session::Session;
use crate::ui::theme::{self, Icon, font, radius, space};
use crate::ui::widgets::{banner, empty_state, flat_button, primary_button, toolbar};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);
const MOST_FILES_NAMED: usize = 3;

pub fn without_model(ui: &mut Ui, session: Option<&Session>, commands: &mut Vec<Command>) {
    let ways_to_open = |ui: &mut Ui| {
        let folder = primary_button(ui, Action::OpenFolder.label()).clicked().then_some(Action::OpenFolder);
        [Action::OpenPath, Action::OpenDemo]
            .into_iter()
            .filter(|action| flat_button(ui, action.label()).clicked())
            .last()
            .or(folder)
    };
    let hint = if crate::ui::launch::takes_drops() {
        "Drop a folder of manifests here."
    } else {
        "Open a folder of manifests."
    };
    let command = match session {
        None => empty_state(ui, Icon::FolderOpen, "Nothing is open", hint, ways_to_open).map(Command::Do),
        Some(Session { failure: Some(failure), .. }) => {
            empty_state(ui, Icon::CircleX, "This cannot be opened", failure, ways_to_open).map(Command::Do)
        }
        Some(session) => {
            ui.ctx().request_repaint_after(PROGRESS_INTERVAL);
            let read = format!("{} read", count(session.engine.progress.files_read(), "file"));
            empty_state(ui, Icon::Hourglass, "Loading", &read, |ui| {
                ui.button("Cancel").clicked().then_some(Command::CloseWorkspace)
            })
        }
    };
    commands.extend(command);
}

/// A banner that waits to be drawn.
pub struct PendingBanner {
    message: String,
    choices: Vec<(&'static str, Command)>,
}

impl PendingBanner {
    /// For edits that an earlier window left. With no workspace to restore them into, they can be saved elsewhere.
    pub fn of_recovered(edits: &[&UnsavedEdit], model: Option<&Model>) -> Option<Self> {
        let first = edits.first()?;
        let name = |path: &Path| model.map_or_else(|| path.display().to_string(), |model| model.snapshot.label(path));
        let names: BTreeSet<_> = edits.iter().map(|edit| format!("`{}`", name(&edit.path))).collect();
        let mut files = names.iter().take(MOST_FILES_NAMED).cloned().collect::<Vec<_>>().join(", ");
        if names.len() > MOST_FILES_NAMED {
            files += &format!(" and {} more", names.len() - MOST_FILES_NAMED);
        }
        let keep = if model.is_some() { ("Restore", Command::RestoreEdits) } else { ("Save as…", save_as(first)) };
        Some(Self {
            message: format!("Unsaved edits to {files} were kept from an earlier start."),
            choices: vec![keep, ("Discard", Command::DiscardRecoveredEdits)],
        })
    }

    pub fn show(self, ui: &mut Ui, commands: &mut Vec<Command>) {
        commands.extend(choose(ui, Severity::Warning, &self.message, self.choices));
    }
}

/// The buttons are given from left to right.
fn choose(ui: &mut Ui, severity: Severity, message: &str, choices: Vec<(&str, Command)>) -> Option<Command> {
    let mut chosen = None;
    Frame::new().inner_margin(space::SMALL).show(ui, |ui| {
        banner(ui, severity, message, |ui| {
            for (label, command) in choices.into_iter().rev() {
                if ui.button(label).clicked() {
                    chosen = Some(command);
                }
            }
        })
    });
    chosen
}

pub(super) fn ask(
    ui: &mut Ui,
    severity: Severity,
    message: &str,
    choices: Vec<(&str, Command)>,
    scene: &mut Scene<'_>,
) {
    scene.commands.extend(choose(ui, severity, message, choices));
}

pub fn banners(ui: &mut Ui, session: &Session, scene: &mut Scene<'_>) {
    if let Some(failure) = &session.failure {
        let message = format!("What you see is out of date: {failure}");
        ask(ui, Severity::Error, &message, vec![("Try again", Action::Reload.into())], scene);
    }
    super::consent::banner(ui, session, scene);
    for document in session.documents.dirty() {
        conflict_banner(ui, document, scene);
    }
}

fn conflict_banner(ui: &mut Ui, document: &Document, scene: &mut Scene<'_>) {
    let (file, name) = (document.file(), scene.model.snapshot.label(document.file().path()));
    match &document.conflict {
        None => {}
        Some(Conflict::Deleted) => {
            let message = format!("`{name}` was deleted while you were editing it. Saving brings it back.");
            let choices = vec![("Discard my edits", Command::Revert(file))];
            ask(ui, Severity::Warning, &message, choices, scene);
        }
        Some(Conflict::Changed(_)) => {
            let message = format!("`{name}` changed on disk while you were editing it.");
            let choices = vec![
                ("Keep mine", Command::KeepMine(file)),
                ("Reload", Command::Revert(file)),
                ("Compare", Command::CompareWithDisk(file)),
            ];
            ask(ui, Severity::Warning, &message, choices, scene);
        }
    }
}

pub fn documents(ui: &mut Ui, session: &mut Session, scene: &mut Scene<'_>) {
    let Some(document) = session.documents.current_mut() else {
        return match scene.model.inventory().objects().is_empty() {
            true => empty_state(
                ui,
                Icon::FolderOpen,
                "No manifests here",
                "This folder is watched, so any that you add will appear.",
                |ui| {
                    primary_button(ui, Action::OpenFolder.label()).clicked().then(|| scene.send(Action::OpenFolder));
                },
            ),
            false => empty_state(ui, Icon::FileCode, "No file is open", "Open an object to see its YAML.", |ui| {
                if ui.button("Find an object…").on_hover_text(Action::Palette.shortcut_text(ui.ctx())).clicked() {
                    scene.send(Action::Palette);
                }
            }),
        };
    };
    // Below the editor, so that the first keystroke does not move the text.
    let current = document.file();
    if session.documents.dirty().next().is_some() {
        let frame = Frame::new().fill(theme::colors(ui.ctx()).panel);
        egui::Panel::bottom("unsaved")
            .frame(frame)
            .resizable(false)
            .show(ui, |ui| toolbar(ui, |ui| unsaved_strip(ui, session, current, scene)));
    }
    let partial_preview = session.model_ahead(scene.model);
    if let Some(document) = session.documents.current_mut() {
        document.view.partial_preview = partial_preview;
        document.view.show(ui, scene);
    }
}

fn unsaved_strip(ui: &mut Ui, session: &Session, current: crate::source::FileId, scene: &mut Scene<'_>) {
    let mut files: Vec<_> = session.documents.dirty().map(Document::file).collect();
    files.sort();
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        let save = if files == [current] { Action::Save } else { Action::SaveAll };
        if primary_button(ui, save.label()).on_hover_text(save.shortcut_text(ui.ctx())).clicked() {
            scene.send(save);
        }
        if files.contains(&current) && flat_button(ui, Action::SaveAs.label()).clicked() {
            scene.send(Action::SaveAs);
        }
        if files.contains(&current) && flat_button(ui, "Revert").clicked() {
            scene.send(Command::Revert(current));
        }
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            ui.shrink_clip_rect(ui.available_rect_before_wrap());
            ui.weak("Unsaved");
            for &file in &files {
                let name = file.path().file_name().unwrap_or_default().to_string_lossy();
                if ui
                    .add(Button::selectable(file == current, format!("● {name}")))
                    .on_hover_text(scene.model.snapshot.label(file.path()))
                    .clicked()
                {
                    scene.send(Command::ShowFile(file));
                }
            }
        });
    });
}

/// Stands in for the tabs while a large workspace opens, since nothing has been checked yet.
pub fn progress(ui: &mut Ui, session: &Session, model: &Model) {
    ui.ctx().request_repaint_after(PROGRESS_INTERVAL);
    let (built, found) = (model.snapshot.built.len(), model.snapshot.survey.targets.len());
    let read = count(session.engine.progress.files_read(), "file");
    let hint = format!("{built} of {found} folders built, {read} read. The checks follow.");
    empty_state(ui, Icon::Hourglass, "Building", &hint, |ui| {
        let bar = ProgressBar::new(built as f32 / found as f32).fill(theme::colors(ui.ctx()).accent_fill);
        ui.add(bar.desired_height(space::SMALL).desired_width(theme::size::TOOLTIP / 2.0));
    });
}

pub fn drop_hint(ui: &Ui) {
    let colors = theme::colors(ui.ctx());
    let painter = ui.ctx().layer_painter(egui::LayerId::new(egui::Order::Foreground, egui::Id::unique("drop hint")));
    let area = ui.ctx().content_rect().shrink(space::HUGE);
    painter.rect_filled(area, radius::POPUP, colors.selection);
    painter.text(area.center(), Align2::CENTER_CENTER, "Drop to open", font::heading(), colors.text_strong);
}
