//! Asks for the path of a new or renamed file or folder.

use std::path::{Path, PathBuf};

use egui::text::{CCursor, CCursorRange};
use egui::{TextEdit, Ui};

use super::{Answer, buttons, cancel, heading, is_entered};
use crate::source::{EntryKind, normalize_path, relative_path};
use crate::ui::files::FileCommand;
use crate::ui::theme;
use crate::ui::widgets::{primary_button, prose, text_field};

enum Purpose {
    Create(EntryKind),
    Rename(PathBuf),
}

pub struct PathForm {
    purpose: Purpose,
    root: PathBuf,
    /// From `root`.
    typed: String,
    is_new: bool,
}

impl PathForm {
    pub fn to_create(root: &Path, folder: &Path, kind: EntryKind) -> Self {
        let is_below = folder.starts_with(root) && folder != root;
        let typed = if is_below { format!("{}/", relative_path(folder, root)) } else { String::new() };
        Self { purpose: Purpose::Create(kind), root: root.into(), typed, is_new: true }
    }

    pub fn to_rename(root: &Path, path: &Path) -> Self {
        Self {
            purpose: Purpose::Rename(path.into()),
            root: root.into(),
            typed: relative_path(path, root),
            is_new: true,
        }
    }

    pub(super) fn show(&mut self, ui: &mut Ui) -> Answer {
        let (title, hint, verb) = match self.purpose {
            Purpose::Create(EntryKind::File) => ("New file", "Folders on the way are made too.", "Create"),
            Purpose::Create(EntryKind::Folder) => ("New folder", "Folders on the way are made too.", "Create"),
            Purpose::Rename(_) => {
                ("Rename or move", "If other files name this path, you are shown the edits that follow it.", "Rename")
            }
        };
        heading(ui, title);
        prose(ui, hint, theme::colors(ui.ctx()).text_quiet);
        path_field(ui, &mut self.typed, ["Path", "A path from the opened folder"], &mut self.is_new);
        let command = self.command();
        buttons(ui, |ui| {
            let button = ui.add_enabled_ui(command.is_ok(), |ui| primary_button(ui, verb)).inner;
            let cancelled = cancel(ui);
            match command {
                Ok(command) if button.clicked() || is_entered(ui) && cancelled.is_none() => {
                    Some(Answer::Send(command.into()))
                }
                Ok(_) => cancelled,
                Err(obstacle) => {
                    ui.weak(obstacle);
                    cancelled
                }
            }
        })
    }

    /// The error says what stands in the way, and is empty while there is nothing to object to yet.
    fn command(&self) -> Result<FileCommand, &'static str> {
        let typed = self.typed.trim();
        let path = normalize_path(&self.root.join(typed));
        match &self.purpose {
            _ if typed.is_empty() => Err(""),
            Purpose::Create(EntryKind::File) | Purpose::Rename(_) if typed.ends_with('/') => Err(""),
            Purpose::Create(_) if typed.ends_with('/') && path.is_dir() => Err(""),
            Purpose::Rename(from) if *from == path => Err(""),
            _ if !path.starts_with(&self.root) => Err("That is outside the opened folder."),
            _ if path.symlink_metadata().is_ok() => Err("That exists already."),
            Purpose::Rename(from) if path.starts_with(from) => Err("Nothing can move into itself."),
            Purpose::Rename(from) => Ok(FileCommand::Rename { from: from.clone(), to: path }),
            Purpose::Create(kind) => Ok(FileCommand::Create(path, *kind)),
        }
    }
}

/// Takes the keyboard. At first the name is selected, without its folder and its extension.
pub(super) fn path_field(ui: &mut Ui, typed: &mut String, [name, hint]: [&str; 2], is_new: &mut bool) {
    let field = text_field(ui, typed, name, hint, f32::INFINITY);
    if !ui.is_sizing_pass() && std::mem::take(is_new) {
        let start = typed.rfind(std::path::is_separator).map_or(0, |slash| slash + 1);
        let end = typed.rfind('.').filter(|&dot| dot > start).unwrap_or(typed.len());
        let [start, end] = [start, end].map(|offset| CCursor::new(typed[..offset].chars().count()));
        let mut state = TextEdit::load_state(ui.ctx(), field.id).unwrap_or_default();
        state.cursor.set_char_range(Some(CCursorRange::two(start, end)));
        state.store(ui.ctx(), field.id);
        field.request_focus();
    } else if ui.memory(|memory| memory.focused().is_none()) {
        field.request_focus();
    }
}
