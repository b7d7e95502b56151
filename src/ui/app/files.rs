//! Opening, closing, making and renaming files, and returning to them at the next start.

use std::path::Path;

use egui::{Context, Event};

use super::App;
use super::Outcome;
use crate::host::{Request, move_path};
use crate::ide::updates_after_move;
use crate::model::FixWrite;
use crate::source::{EntryKind, FileId, FileUpdate, Severity};
use crate::ui::action::Action;
use crate::ui::command::Command;
use crate::ui::dialogs::{Choice, Dialog, Evidence, FilePicker, PathForm};
use crate::ui::documents::Document;
use crate::ui::files::{FOLDER_LIST, FileAction, FileCommand, LastPlace, Sidebar};
use crate::ui::widgets::RowList;

const NO_FILE: &str = "No file is open.";

impl App {
    pub(super) fn perform_file_action(&mut self, ctx: &Context, action: FileAction) -> Outcome {
        let root = self.model()?.snapshot.root.clone();
        let session = self.session()?;
        let current = session.documents.current().filter(|_| !session.shows_overview);
        let (file, selected) = (current.map(Document::file), current.and_then(|it| it.view.editor.selected_words()));
        let in_tree = self.panels.files.folders.focused_path(ctx).map(Path::to_owned);
        let path = in_tree.or(file.map(|file| file.path().to_owned()));
        let command = match action {
            FileAction::GoTo => {
                let recent = self.session()?.documents.latest_first().collect();
                self.dialog = Some(Dialog::Files(Box::new(FilePicker::new(&self.model()?, recent))));
                None
            }
            FileAction::Search => {
                self.show_sidebar(ctx, Sidebar::Search);
                self.panels.files.search.focus(selected);
                None
            }
            FileAction::ShowFolders => {
                self.show_sidebar(ctx, Sidebar::Folders);
                self.panels.files.folders.list_again();
                ctx.memory_mut(|memory| memory.request_focus(RowList::id(FOLDER_LIST)));
                None
            }
            FileAction::New => {
                let folder = path.iter().flat_map(|path| path.ancestors()).find(|folder| folder.is_dir());
                let folder = folder.filter(|folder| folder.starts_with(&root)).unwrap_or(&root);
                Some(FileCommand::AskToCreate(folder.to_owned(), EntryKind::File))
            }
            FileAction::Rename => Some(FileCommand::AskToRename(path.ok_or(NO_FILE)?)),
            FileAction::Close => file.map(FileCommand::Close),
            FileAction::Next | FileAction::Previous => {
                let tabs: Vec<_> = self.session()?.documents.tabs().into_iter().map(Document::file).collect();
                let step = if action == FileAction::Next { 1 } else { tabs.len().saturating_sub(1) };
                let position = tabs.iter().position(|&tab| Some(tab) == file).map_or(0, |at| (at + step) % tabs.len());
                if let Some(&next) = tabs.get(position) {
                    self.run_file_command(ctx, FileCommand::Show(next))?;
                    self.perform(ctx, Action::FocusEditor)?;
                }
                None
            }
        };
        command.map_or(Ok(()), |command| self.run_file_command(ctx, command))
    }

    pub(super) fn show_sidebar(&mut self, ctx: &Context, sidebar: Sidebar) {
        (self.preferences.sidebar, self.preferences.tree.open) = (sidebar, true);
        self.leave_class(ctx);
    }

    pub(super) fn run_file_command(&mut self, ctx: &Context, command: FileCommand) -> Outcome {
        let model = self.model()?;
        let root = &model.snapshot.root;
        match command {
            FileCommand::Show(file) => {
                self.are_tabs_maximized = false;
                self.notice = self.session()?.open_file(file).err().map(|cause| (Severity::Warning, cause));
            }
            FileCommand::Open(file) => {
                let shared = self.session()?.documents.in_shared_tab();
                self.session()?.open_file(file)?;
                self.keep_and_focus(ctx, file, shared)?;
            }
            FileCommand::OpenAt(span) => {
                let shared = self.session()?.documents.in_shared_tab();
                self.session()?.go_to(span)?;
                self.keep_and_focus(ctx, span.file, shared)?;
            }
            FileCommand::Close(file) if self.unsaved_files().contains(&file) => {
                let answer = |label, save| (label, FileCommand::CloseUnsaved { file, save }.into());
                self.dialog = Some(Dialog::Choice(Choice {
                    title: "Save your edits first?".into(),
                    explanation: "This file has edits that are not saved.",
                    evidence: Evidence::Files(vec![model.snapshot.label(file.path())]),
                    answers: vec![answer("Save and close", true), answer("Discard the edits", false)],
                }));
            }
            FileCommand::Close(file) => self.close_file(file)?,
            FileCommand::CloseUnsaved { file, save } => {
                self.session()?.open_file(file)?;
                self.run(ctx, if save { Action::Save.into() } else { Command::Revert(file) });
                // A save may be refused, or wait for an answer.
                if !self.unsaved_files().contains(&file) {
                    self.close_file(file)?;
                }
            }
            FileCommand::CloseOthers(file) => {
                let session = self.session()?;
                session.documents.close(|other| other != file);
                session.open_file(file)?;
            }
            FileCommand::AskToCreate(folder, kind) => {
                self.dialog = Some(Dialog::Path(PathForm::to_create(root, &folder, kind)));
            }
            FileCommand::AskToRename(path) if !path.starts_with(root) || path == *root => {
                return Err("Only what is inside the opened folder can be renamed.".into());
            }
            FileCommand::AskToRename(path) => self.dialog = Some(Dialog::Path(PathForm::to_rename(root, &path))),
            FileCommand::Create(path, kind) => self.create(ctx, &path, kind)?,
            FileCommand::Rename { from, to } => self.rename(&from, &to)?,
        }
        Ok(())
    }

    fn keep_and_focus(&mut self, ctx: &Context, file: FileId, shared: Option<FileId>) -> Outcome {
        self.session()?.documents.keep_beside(file, shared);
        self.perform(ctx, Action::FocusEditor)
    }

    fn close_file(&mut self, file: FileId) -> Outcome {
        let session = self.session()?;
        let was_shown = !session.shows_overview && session.documents.current().is_some_and(|it| it.file() == file);
        session.documents.close(|other| other == file);
        if let Some(next) = session.documents.current_mut().filter(|_| was_shown) {
            next.view.editor.focus();
            let next = next.file();
            session.open_file(next)?;
        }
        Ok(())
    }

    fn create(&mut self, ctx: &Context, path: &Path, kind: EntryKind) -> Outcome {
        if kind == EntryKind::Folder {
            std::fs::create_dir_all(path).map_err(|cause| format!("Cannot make {}: {cause}", path.display()))?;
        } else {
            let (session, update) = (self.session()?, FileUpdate::create(FileId::of(path), String::new()));
            session.save(std::slice::from_ref(&update)).map_err(|error| error.to_string())?;
            let saved_at = session.send(Request::Buffer(update.file(), None));
            session.documents.add_written(update.after.clone(), saved_at);
            self.run_file_command(ctx, FileCommand::Open(update.file()))?;
        }
        self.show_new_path("Created", path)
    }

    /// The paths that name what has moved are then offered for review.
    fn rename(&mut self, from: &Path, to: &Path) -> Outcome {
        let model = self.model()?;
        if let Some(unsaved) = self.unsaved_files().iter().find(|file| file.path().starts_with(from)) {
            return Err(format!("Save `{}` first.", model.snapshot.label(unsaved.path())));
        }
        let updates = updates_after_move(&model.snapshot, from, to);
        move_path(from, to).map_err(|cause| format!("Cannot rename {}: {cause}", model.snapshot.label(from)))?;
        let session = self.session()?;
        let saved_at = session.send(Request::Refresh(vec![from.to_owned(), to.to_owned()]));
        for file in session.documents.follow_move(from, to, saved_at) {
            session.send(Request::Buffer(file, None));
        }
        self.show_new_path("Renamed to", to)?;
        if updates.is_empty() {
            return Ok(());
        }
        self.propose("Update the paths that lead there".into(), FixWrite { updates, caveats: Vec::new() })
    }

    fn show_new_path(&mut self, verb: &str, path: &Path) -> Outcome {
        self.panels.files.folders.list_again();
        self.panels.files.folders.reveal(path);
        self.notify(format!("{verb} {}", self.model()?.snapshot.label(path)));
        Ok(())
    }

    /// Once a frame. A cursor that only moves is not worth a write to disk, so it waits until the window is left.
    pub(super) fn keep_place(&mut self, ctx: &Context) {
        let Some(session) = self.session.as_mut().filter(|session| session.model.is_some()) else { return };
        if let Some(place) = self.panels.files.place_to_restore.take() {
            place.restore(session);
        }
        let tabs = session.documents.tabs().into_iter().filter(|tab| tab.has_own_tab()).map(Document::file).collect();
        let has_other_tabs =
            std::mem::replace(&mut self.panels.files.remembered_tabs, tabs) != self.panels.files.remembered_tabs;
        if has_other_tabs || self.may_close || ctx.input(|input| input.events.contains(&Event::WindowFocused(false))) {
            self.remember_place();
        }
    }

    pub(super) fn remember_place(&mut self) {
        let is_restored = self.panels.files.place_to_restore.is_none();
        if let Some(session) = self.session.as_ref().filter(|session| is_restored && session.model.is_some()) {
            self.preferences.remember_place(LastPlace::of(session));
        }
    }
}
