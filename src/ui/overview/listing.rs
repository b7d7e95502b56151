//! A page of the overview that is a list: groups that fold, of entries that each lead to a line.

use egui::Ui;
use rustc_hash::FxHashMap;

use super::cards::{Card, Tone};
use super::{LIST, has_all};
use crate::deploy::TargetKey;
use crate::source::Span;
use crate::ui::command::Command;
use crate::ui::scene::Scene;
use crate::ui::theme::{self, Colors, Icon};
use crate::ui::widgets::{ListEvent, Piece, Row, RowList, empty_state};

/// With more entries than this in all, the groups start folded.
const MOST_SHOWN_AT_FIRST: usize = 30;

#[derive(Default)]
pub struct Listing {
    pub card: Card,
    pub groups: Vec<Group>,
}

pub struct Group {
    pub icon: Icon,
    pub tone: Tone,
    pub title: String,
    pub detail: String,
    pub entries: Vec<Entry>,
}

pub struct Entry {
    /// The object or target that it is about.
    pub subject: String,
    /// What stands between backticks is set as code.
    pub text: String,
    /// Who has it: an environment, a target or their number.
    pub holder: String,
    pub span: Span,
    pub target: Option<TargetKey>,
}

#[derive(Default)]
pub struct ListingView {
    /// The groups that the user opened or closed, by position.
    folds: FxHashMap<usize, bool>,
    current: Option<usize>,
}

impl Listing {
    /// For what cannot be said before all targets are built.
    pub fn pending() -> Self {
        Self { card: Card::new(Tone::Quiet, "Building…", ""), groups: Vec::new() }
    }
}

impl ListingView {
    pub fn show(&mut self, ui: &mut Ui, listing: &Listing, words: &[String], scene: &mut Scene<'_>) {
        let total: usize = listing.groups.iter().map(|group| group.entries.len()).sum();
        let starts_open = total <= MOST_SHOWN_AT_FIRST || listing.groups.len() == 1 || !words.is_empty();
        let is_open = |group: usize| self.folds.get(&group).copied().unwrap_or(starts_open);
        let mut rows = Vec::new();
        for (position, group) in listing.groups.iter().enumerate() {
            let matches = |it: &&Entry| {
                words.is_empty()
                    || has_all(
                        words,
                        &format!("{} {} {} {}", group.title, it.subject, it.text, it.holder).to_lowercase(),
                    )
            };
            let mut entries = group.entries.iter().filter(matches).peekable();
            rows.extend(entries.peek().map(|_| (position, None)));
            if is_open(position) {
                rows.extend(entries.map(|entry| (position, Some(entry))));
            }
        }
        if rows.is_empty() {
            return match listing.groups.is_empty() {
                true if listing.card.tone == Tone::Success => show_card(ui, Icon::CircleCheck, &listing.card),
                true => show_card(ui, Icon::Info, &listing.card),
                false => show_no_match(ui),
            };
        }
        let colors = theme::colors(ui.ctx());
        let event = RowList::new(LIST, rows.len(), self.current).show(ui, |ui, index| {
            let row = match rows[index] {
                (group, None) => group_row(&listing.groups[group], colors).fold(is_open(group)),
                (_, Some(entry)) => entry_row(entry, colors),
            };
            row.selected(self.current == Some(index)).show(ui)
        });
        match event {
            Some(ListEvent::Moved(row)) => self.current = Some(row),
            Some(ListEvent::Folded { row, open }) if rows[row].1.is_none() => _ = self.folds.insert(rows[row].0, open),
            Some(ListEvent::Activated(row)) => {
                match rows[row] {
                    (group, None) => {
                        let open = !is_open(group);
                        self.folds.insert(group, open);
                    }
                    (_, Some(entry)) if entry.span.is_none() => {}
                    (_, Some(Entry { span, target: Some(key), .. })) => scene.send(Command::GoToIn(key.clone(), *span)),
                    (_, Some(entry)) => scene.send(Command::GoTo(entry.span)),
                }
                self.current = Some(row);
            }
            _ => {}
        }
    }
}

fn show_card(ui: &mut Ui, icon: Icon, card: &Card) {
    empty_state(ui, icon, &card.headline, &card.detail, |_| ());
}

pub fn show_no_match(ui: &mut Ui) {
    empty_state(ui, Icon::SearchX, "Nothing matches", "Try fewer words.", |_| ());
}

fn group_row(group: &Group, colors: &Colors) -> Row {
    Row::new()
        .with(Piece::icon(group.icon, group.tone.color(colors), ""))
        .with(Piece::strong(&group.title, colors.text_strong))
        .with(Piece::prose(&group.detail, colors.text_quiet))
        .trailing(Piece::small(group.entries.len().to_string(), colors.text_quiet))
}

fn entry_row(entry: &Entry, colors: &Colors) -> Row {
    Row::new()
        .depth(1)
        .leaf()
        .with(Piece::text(&entry.subject, colors.text_strong))
        .with(Piece::prose(&entry.text, colors.text))
        .trailing(Piece::small(&entry.holder, colors.text_quiet))
}
