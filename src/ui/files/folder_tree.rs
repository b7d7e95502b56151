//! The folder tree, with marks for problems and for changes since the last commit.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use egui::{Align, Event, Key, Layout, Modifiers, Response, Ui};
use rustc_hash::FxHashSet;

use super::nodes::{Node, Nodes};
use super::{FileCommand, ProblemCounts, name_of};
use crate::host::FileStatus;
use crate::source::{EntryKind, FileId, Severity, count, limits};
use crate::ui::background::Background;
use crate::ui::command::Command;
use crate::ui::documents::Documents;
use crate::ui::scene::Scene;
use crate::ui::theme::{self, Colors, Icon};
use crate::ui::widgets::{ListEvent, Piece, Row, RowList, banner, caption, icon_button, remainder, toolbar};

pub const LIST: &str = "Files and folders";
/// Each keystroke gives a new snapshot, and listing walks the disk and asks git.
const SHORTEST_INTERVAL: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct FolderTree {
    lister: Background<Nodes>,
    /// The snapshot's revision, and the time, at the last request.
    listed: Option<(u64, Instant)>,
    nodes: Nodes,
    open_folders: FxHashSet<PathBuf>,
    /// Positions in `nodes` of those that no fold hides.
    visible: Vec<usize>,
    current: Option<PathBuf>,
    /// The editor's file, when it was last revealed.
    followed: Option<FileId>,
    /// Grows whenever the current row is to be brought into view.
    moves: usize,
    problems: ProblemCounts,
}

impl FolderTree {
    /// For when files have changed in a way that may give no new snapshot.
    pub fn list_again(&mut self) {
        self.listed = None;
    }

    /// Opens the way to a file or folder, and makes it the current row.
    pub fn reveal(&mut self, path: &Path) {
        self.open_folders.extend(path.ancestors().skip(1).map(Path::to_owned));
        (self.current, self.moves) = (Some(path.to_owned()), self.moves + 1);
        self.refold();
    }

    /// The current row, while the list has the keyboard.
    pub fn focused_path(&self, ctx: &egui::Context) -> Option<&Path> {
        self.current.as_deref().filter(|_| ctx.memory(|memory| memory.has_focus(RowList::id(LIST))))
    }

    pub fn show(&mut self, ui: &mut Ui, documents: &Documents, scene: &mut Scene<'_>) {
        self.refresh(ui, scene);
        self.problems.follow(scene.model);
        let shown = documents.current().map(|document| document.file());
        if let Some(file) = shown.filter(|_| self.followed != shown) {
            self.reveal(file.path());
        }
        self.followed = shown;
        let current = self.visible.iter().position(|&at| Some(&self.nodes.all[at].path) == self.current.as_ref());
        toolbar(ui, |ui| self.show_toolbar(ui, current, scene));
        if self.nodes.is_truncated {
            banner(
                ui,
                Severity::Warning,
                &format!("Only the first {} are listed.", count(limits::FILES, "file")),
                |_| {},
            );
        }
        let colors = theme::colors(ui.ctx());
        let event = RowList::new(LIST, self.visible.len(), current).scroll_on(self.moves).show(ui, |ui, row| {
            let node = self.node(row);
            let response = self.row(node, documents, colors).selected(current == Some(row)).show(ui);
            respond(&response, node, scene);
            response
        });
        if let Some(path) = self.focused_path(ui.ctx())
            && ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::F2))
        {
            scene.send(FileCommand::AskToRename(path.to_owned()));
        }
        if let Some(event) = event {
            self.handle(event, ui.input(|input| input.key_pressed(Key::Enter)), scene);
        }
    }

    fn node(&self, row: usize) -> &Node {
        &self.nodes.all[self.visible[row]]
    }

    fn refresh(&mut self, ui: &Ui, scene: &mut Scene<'_>) {
        // A commit, or a new file that is no manifest, is most often made in another window.
        if ui.input(|input| input.events.contains(&Event::WindowFocused(true))) {
            self.list_again();
        }
        let revision = scene.model.snapshot_revision;
        match self.listed {
            Some((listed, _)) if listed == revision => {}
            Some((_, at)) if at.elapsed() < SHORTEST_INTERVAL => {
                ui.ctx().request_repaint_after(SHORTEST_INTERVAL.saturating_sub(at.elapsed()));
            }
            _ => {
                let model = scene.model.clone();
                self.listed = Some((revision, Instant::now()));
                self.lister.request(usize::MAX, move || Nodes::of(&model.snapshot));
            }
        }
        match self.lister.poll(ui.ctx()) {
            None => {}
            Some(Err(cause)) => {
                scene.send(Command::Notify(Severity::Error, format!("The files could not be listed: {cause}")))
            }
            Some(Ok(nodes)) => {
                self.open_folders.extend(scene.model.snapshot.root.ancestors().map(Path::to_owned));
                self.nodes = nodes;
                self.refold();
            }
        }
    }

    fn refold(&mut self) {
        self.visible.clear();
        let mut position = 0;
        while let Some(node) = self.nodes.all.get(position) {
            self.visible.push(position);
            position = if self.open_folders.contains(&node.path) { position + 1 } else { node.end };
        }
    }

    fn show_toolbar(&mut self, ui: &mut Ui, current: Option<usize>, scene: &mut Scene<'_>) {
        let folder = current.map_or(&*scene.model.snapshot.root, |row| folder_of(self.node(row))).to_owned();
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            for (icon, name, kind) in
                [(Icon::FolderPlus, "New folder", EntryKind::Folder), (Icon::FilePlus, "New file", EntryKind::File)]
            {
                if icon_button(ui, icon, name).clicked() {
                    scene.send(FileCommand::AskToCreate(folder.clone(), kind));
                }
            }
            remainder(ui, |ui| caption(ui, &name_of(&self.nodes.top), theme::colors(ui.ctx()).text_quiet));
        });
    }

    fn row(&self, node: &Node, documents: &Documents, colors: &Colors) -> Row {
        let is_open = self.open_folders.contains(&node.path);
        let row = Row::new().depth(node.depth).with(Piece::text(name_of(&node.path), colors.text));
        let mut row = if node.kind == EntryKind::Folder { row.fold(is_open) } else { row.leaf() };
        // An open folder leaves the marks to what it holds.
        if node.kind == EntryKind::Folder && is_open {
            return row;
        }
        if documents.dirty().any(|document| document.file().path().starts_with(&node.path)) {
            row = row.with(Piece::small("unsaved", colors.text_quiet));
        }
        if let Some((severity, number)) = self.problems.of(&node.path) {
            let meaning = if severity == Severity::Error { "errors" } else { "warnings" };
            row = row.trailing(Piece::icon(theme::severity_icon(severity), colors.severity(severity), meaning));
            row = row.trailing(Piece::small(number.to_string(), colors.severity(severity)));
        }
        row.trailing(node.status.map(|status| match status {
            FileStatus::New => Piece::small("new", colors.success),
            FileStatus::Modified => Piece::small("changed", colors.accent),
        }))
    }

    fn handle(&mut self, event: ListEvent, by_enter: bool, scene: &mut Scene<'_>) {
        let (ListEvent::Moved(row) | ListEvent::Activated(row) | ListEvent::Folded { row, .. }) = event;
        let (path, kind, depth) = (self.node(row).path.clone(), self.node(row).kind, self.node(row).depth);
        let is_open = kind == EntryKind::Folder && self.open_folders.contains(&path);
        (self.current, self.moves) = (Some(path.clone()), self.moves + 1);
        match (event, kind) {
            (ListEvent::Folded { open: false, .. }, _) if !is_open => {
                if depth > 0 {
                    self.current = path.parent().map(Path::to_owned);
                }
            }
            (ListEvent::Activated(_), EntryKind::File) if by_enter => scene.send(FileCommand::Open(FileId::of(&path))),
            (_, EntryKind::File) => scene.send(FileCommand::Show(FileId::of(&path))),
            (ListEvent::Moved(_), _) => {}
            (ListEvent::Activated(_) | ListEvent::Folded { open: false, .. }, _) if is_open => {
                self.open_folders.remove(&path);
            }
            _ => _ = self.open_folders.insert(path),
        }
        self.refold();
    }
}

fn folder_of(node: &Node) -> &Path {
    node.path.parent().filter(|_| node.kind == EntryKind::File).unwrap_or(&node.path)
}

fn respond(response: &Response, node: &Node, scene: &mut Scene<'_>) {
    if response.double_clicked() && node.kind == EntryKind::File {
        scene.send(FileCommand::Open(FileId::of(&node.path)));
    }
    response.context_menu(|ui| {
        let label = scene.model.snapshot.label(&node.path);
        let items: [(&str, Command); 4] = [
            ("New file…", FileCommand::AskToCreate(folder_of(node).to_owned(), EntryKind::File).into()),
            ("New folder…", FileCommand::AskToCreate(folder_of(node).to_owned(), EntryKind::Folder).into()),
            ("Rename or move…", FileCommand::AskToRename(node.path.clone()).into()),
            ("Copy the path", Command::Copy { what: "the path", text: label }),
        ];
        for (label, command) in items {
            if ui.button(label).clicked() {
                scene.send(command);
            }
        }
    });
}
