//! The search for text in all files.

use egui::text::{CCursor, CCursorRange};
use egui::{Key, TextEdit, Ui};
use rustc_hash::FxHashSet;

use super::{FileCommand, name_of};
use crate::host::FolderListing;
use crate::ide::{SearchResults, search};
use crate::source::{FileId, Severity, count};
use crate::ui::background::Background;
use crate::ui::command::Command;
use crate::ui::scene::{Model, Scene};
use crate::ui::theme::{self, Colors, Icon};
use crate::ui::widgets::{ListEvent, Piece, Row, RowList, caption, empty_state, text_field, toolbar};

const LIST: &str = "Matches";

#[derive(Default)]
pub struct SearchView {
    query: String,
    wants_focus: bool,
    searcher: Background<SearchResults>,
    /// The snapshot's revision and the query at the last request.
    asked: Option<(u64, String)>,
    results: SearchResults,
    folded: FxHashSet<FileId>,
    /// A file's position in the results, and that of one of its matches or none for its heading.
    rows: Vec<(usize, Option<usize>)>,
    current: Option<usize>,
}

impl SearchView {
    /// Gives the field the keyboard, with `query` or else the last one selected in it.
    pub fn focus(&mut self, query: Option<String>) {
        if let Some(query) = query {
            (self.query, self.current) = (query, None);
        }
        self.wants_focus = true;
    }

    pub fn show(&mut self, ui: &mut Ui, scene: &mut Scene<'_>) {
        let enters_list = toolbar(ui, |ui| self.show_field(ui));
        self.refresh(ui, scene);
        let colors = theme::colors(ui.ctx());
        if self.rows.is_empty() {
            self.wants_focus |= enters_list;
            let title = if self.query.is_empty() { "Text in all files" } else { "No matches" };
            if self.query.is_empty() || !self.searcher.is_busy() {
                let hint =
                    "Case counts once you type a capital. The values of Secrets, and what git ignores, are left out.";
                empty_state(ui, Icon::TextSearch, title, hint, |_| {});
            }
            return;
        }
        toolbar(ui, |ui| caption(ui, &self.summary(), colors.text_quiet));
        let event = RowList::new(LIST, self.rows.len(), self.current)
            .show(ui, |ui, row| self.row(row, scene.model, colors).selected(self.current == Some(row)).show(ui));
        if enters_list {
            ui.memory_mut(|memory| memory.request_focus(RowList::id(LIST)));
            self.handle(ListEvent::Moved(1.min(self.rows.len() - 1)), false, scene);
        } else if let Some(event) = event {
            self.handle(event, ui.input(|input| input.key_pressed(Key::Enter)), scene);
        }
    }

    /// Returns whether Enter or the down arrow leaves it for the matches.
    fn show_field(&mut self, ui: &mut Ui) -> bool {
        let field = text_field(ui, &mut self.query, "Text to find", "Find in all files", f32::INFINITY);
        if field.changed() {
            self.current = None;
            self.folded.clear();
        }
        if std::mem::take(&mut self.wants_focus) {
            field.request_focus();
            let mut state = TextEdit::load_state(ui.ctx(), field.id).unwrap_or_default();
            let whole = CCursorRange::two(CCursor::new(0), CCursor::new(self.query.chars().count()));
            state.cursor.set_char_range(Some(whole));
            state.store(ui.ctx(), field.id);
        }
        let pressed = |key| ui.input(|input| input.key_pressed(key));
        field.lost_focus() && pressed(Key::Enter) || field.has_focus() && pressed(Key::ArrowDown)
    }

    fn refresh(&mut self, ui: &Ui, scene: &mut Scene<'_>) {
        let wanted = Some((scene.model.snapshot_revision, self.query.clone()));
        if self.asked != wanted {
            self.asked = wanted;
            let (model, query) = (scene.model.clone(), self.query.clone());
            if query.is_empty() {
                self.searcher.request(0, SearchResults::default);
            } else {
                self.searcher.request(usize::MAX, move || {
                    let listing = FolderListing::of(&model.snapshot);
                    let found = search(&model.snapshot, listing.texts(&model.snapshot), &query);
                    SearchResults { is_truncated: found.is_truncated || listing.is_truncated, ..found }
                });
            }
        }
        match self.searcher.poll(ui.ctx()) {
            None => {}
            Some(Err(cause)) => scene.send(Command::Notify(Severity::Error, format!("The search failed: {cause}"))),
            Some(Ok(results)) => {
                self.results = results;
                self.list_rows();
            }
        }
    }

    fn list_rows(&mut self) {
        self.rows.clear();
        for (position, (file, matches)) in self.results.files.iter().enumerate() {
            self.rows.push((position, None));
            if !self.folded.contains(file) {
                self.rows.extend((0..matches.len()).map(|index| (position, Some(index))));
            }
        }
        self.current = self.current.filter(|&row| row < self.rows.len());
    }

    fn summary(&self) -> String {
        let total: usize = self.results.files.iter().map(|(_, matches)| matches.len()).sum();
        let summary = format!("{} in {}", count(total, "result"), count(self.results.files.len(), "file"));
        if self.results.is_truncated { format!("The first {summary}") } else { summary }
    }

    fn row(&self, row: usize, model: &Model, colors: &Colors) -> Row {
        let (position, index) = self.rows[row];
        let (file, matches) = &self.results.files[position];
        let Some(found) = index.map(|index| &matches[index]) else {
            let folder = file.path().parent().filter(|&folder| folder != model.snapshot.root);
            return Row::new()
                .fold(!self.folded.contains(file))
                .with(Piece::strong(name_of(file.path()), colors.text_strong))
                .with(folder.map(|folder| Piece::code(model.snapshot.label(folder), colors.text_quiet)))
                .trailing(Piece::small(matches.len().to_string(), colors.text_quiet));
        };
        Row::new()
            .depth(1)
            .with(Piece::excerpt(&found.excerpt, colors.text, colors.found_word))
            .trailing(Piece::small(found.line.to_string(), colors.text_quiet))
    }

    fn handle(&mut self, event: ListEvent, by_enter: bool, scene: &mut Scene<'_>) {
        let (ListEvent::Moved(row) | ListEvent::Activated(row) | ListEvent::Folded { row, .. }) = event;
        let (position, index) = self.rows[row];
        let (file, matches) = &self.results.files[position];
        self.current = Some(row);
        match (event, index) {
            (ListEvent::Activated(_), Some(index)) if by_enter => scene.send(FileCommand::OpenAt(matches[index].span)),
            (_, Some(index)) => scene.send(Command::GoTo(matches[index].span)),
            (ListEvent::Moved(_), None) => {}
            (ListEvent::Folded { open: true, .. }, None) => _ = self.folded.remove(file),
            (ListEvent::Activated(_), None) if self.folded.contains(file) => _ = self.folded.remove(file),
            (_, None) => _ = self.folded.insert(*file),
        }
        self.list_rows();
    }
}
