//! Getting around the files: the folder tree, the search in all files, and the tabs of the open ones.

mod folder_tree;
mod nodes;
mod place;
mod search;
mod tab_strip;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use egui::{Frame, Panel, Ui};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

pub use self::folder_tree::{FolderTree, LIST as FOLDER_LIST};
pub use self::place::LastPlace;
use self::search::SearchView;
use self::tab_strip::TabStrip;
use super::action::Action;
use super::scene::{Model, Scene};
use super::theme::{self, Icon, size, space};
use super::widgets::toggle_button;
use crate::source::{EntryKind, FileId, Severity, Span};

/// What the left panel shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Sidebar {
    #[default]
    Objects,
    Folders,
    Search,
}

/// The menus' commands for files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileAction {
    GoTo,
    Search,
    ShowFolders,
    New,
    Rename,
    Close,
    Next,
    Previous,
}

#[derive(Clone, Debug)]
pub enum FileCommand {
    /// Shows a file as it was left. Unless it has a tab of its own, the next file takes its place.
    Show(FileId),
    /// Gives a file a tab of its own and the keyboard.
    Open(FileId),
    OpenAt(Span),
    /// Asks first if it has unsaved edits.
    Close(FileId),
    CloseUnsaved {
        file: FileId,
        save: bool,
    },
    /// Leaves those with unsaved edits open.
    CloseOthers(FileId),
    /// Asks for the name of something new in this folder.
    AskToCreate(PathBuf, EntryKind),
    AskToRename(PathBuf),
    Create(PathBuf, EntryKind),
    Rename {
        from: PathBuf,
        to: PathBuf,
    },
}

#[derive(Default)]
pub struct FilePanels {
    pub folders: FolderTree,
    pub search: SearchView,
    pub tabs: TabStrip,
    /// Reopened once the workspace has loaded.
    pub place_to_restore: Option<LastPlace>,
    /// The files that had tabs of their own when the place was last remembered.
    pub remembered_tabs: Vec<FileId>,
}

impl Sidebar {
    /// The search is not returned to at the next start, since its query is not kept.
    pub fn is_not_stored(&self) -> bool {
        *self != Self::Folders
    }

    /// The icons along the window's left edge. `shown` is `None` while the panel is folded.
    pub fn show_switch(ui: &mut Ui, shown: Option<Self>, scene: &mut Scene<'_>) {
        let frame = Frame::new().fill(theme::colors(ui.ctx()).panel).inner_margin(space::SMALL);
        let width = size::ROW + 2.0 * space::SMALL + size::HAIRLINE;
        Panel::left("sidebar switch").frame(frame).resizable(false).exact_size(width).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = space::MEDIUM;
            for (sidebar, icon, name, action) in [
                (Self::Objects, Icon::Boxes, "Objects", Action::FocusTree),
                (Self::Folders, Icon::FolderTree, "Folders", Action::File(FileAction::ShowFolders)),
                (Self::Search, Icon::TextSearch, "Text in all files", Action::File(FileAction::Search)),
            ] {
                let mut is_on = shown == Some(sidebar);
                let name = format!("{name} ({})", action.shortcut_text(ui.ctx()));
                if toggle_button(ui, &mut is_on, icon, &name).clicked() {
                    scene.send(if is_on { action } else { Action::ToggleTree });
                }
            }
        });
    }
}

/// For each file and folder, its most serious kind of problem and how many it has of that kind. Notes do not count.
#[derive(Default)]
struct ProblemCounts {
    revision: u64,
    by_path: FxHashMap<&'static Path, (Severity, usize)>,
}

impl ProblemCounts {
    fn follow(&mut self, model: &Model) {
        if std::mem::replace(&mut self.revision, model.snapshot_revision) == model.snapshot_revision {
            return;
        }
        self.by_path.clear();
        // Findings are sorted by severity and then by file.
        for alike in model.findings.chunk_by(|a, b| (a.severity, a.span.file) == (b.severity, b.span.file)) {
            let (severity, span) = (alike[0].severity, alike[0].span);
            if severity == Severity::Note || span.is_none() {
                continue;
            }
            for path in span.file.path().ancestors() {
                let (worst, number) = self.by_path.entry(path).or_insert((severity, 0));
                *number += if *worst == severity { alike.len() } else { 0 };
            }
        }
    }

    fn of(&self, path: &Path) -> Option<(Severity, usize)> {
        self.by_path.get(path).copied()
    }
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}
