//! The Problems tab. Findings of one cause fold into one row.

mod filter;
pub mod remedies;
#[cfg(test)]
mod tests;
mod wording;

use egui::{Context, RichText, ScrollArea, Ui};
use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use self::filter::Filter;
use self::wording::{Cause, Wording, cause_of, shared_wording, wordings};
use crate::source::{Finding, Fix, Span, count};
use crate::ui::command::Command;
use crate::ui::scene::{Model, Scene, Selection};
use crate::ui::theme::{self, Colors, Icon, font, size, space};
use crate::ui::widgets::{
    Cut, Edge, ListEvent, Piece, Row, RowList, empty_state, link, padded, primary_button, prose, split_panel, toolbar,
};

const LIST: &str = "Problems found";
const DETAILS_SHARE: f32 = 0.36;
const FEWEST_FOLDED: usize = 3;
/// In a narrower list, the message needs the room more than the file of an object that is named anyway.
const WIDTH_FOR_PLACES: f32 = 2.0 * size::TOOLTIP;

enum Entry {
    Cause { position: usize, heading: String },
    Finding { index: usize, depth: usize, wording: Wording },
}

#[derive(Default)]
pub struct ProblemsTab {
    filter: Filter,
    /// The snapshot's revision and the filter that `causes` is of.
    grouped: (u64, Filter),
    causes: IndexMap<Cause, Vec<usize>>,
    opened: FxHashSet<Cause>,
    entries: Vec<Entry>,
    current: usize,
    /// Whether the user has been taken to the current row, so that "next" means the one after it.
    is_visited: bool,
    followed: Option<Selection>,
    /// The selection is about to change because a row was picked here, and must not pick another.
    is_leading: bool,
}

impl ProblemsTab {
    pub fn show(&mut self, ui: &mut Ui, scene: &mut Scene<'_>) {
        let model = scene.model.clone();
        self.group_findings(&model);
        self.follow_selection(scene);
        if model.findings.is_empty() {
            let hint = format!(
                "Checked {}. Try a rewrite, or see the Plan for what a deploy would change.",
                count(model.object_count(), "object")
            );
            return empty_state(ui, Icon::CircleCheck, "No problems", &hint, |_| {});
        }
        split_panel(ui, "problem", Edge::Right, DETAILS_SHARE, |ui| {
            if !self.entries.is_empty() {
                let findings = self.findings_of(self.current, &model);
                let scroll = ScrollArea::vertical().id_salt("problem").auto_shrink(false);
                scroll.show(ui, |ui| padded(ui, |ui| show_details(ui, &findings, scene)));
            }
        });
        toolbar(ui, |ui| self.filter.show(ui, &model));
        self.group_findings(&model);
        if self.entries.is_empty() {
            let hint = format!("The filters hide {}.", count(model.findings.len(), "problem"));
            if empty_state(ui, Icon::SearchX, "Nothing matches", &hint, |ui| ui.button("Clear the filters")).clicked() {
                self.filter = Filter::default();
            }
            return;
        }
        let colors = theme::colors(ui.ctx());
        let is_wide = ui.available_width() > WIDTH_FOR_PLACES;
        let event = RowList::new(LIST, self.entries.len(), Some(self.current)).show(ui, |ui, row| {
            let response = self.row(row, &model, is_wide, colors).selected(row == self.current).show(ui);
            response.context_menu(|ui| {
                remedies::show_menu(ui, remedies::all(&self.findings_of(row, &model), &model), scene)
            });
            response
        });
        match event {
            Some(ListEvent::Moved(row)) => self.pick(row, scene),
            Some(ListEvent::Activated(row)) => {
                self.pick(row, scene);
                self.fold(row, None, &model);
            }
            Some(ListEvent::Folded { row, open }) => self.fold(row, Some(open), &model),
            None => {}
        }
    }

    /// Goes to the next finding, opening its group on the way.
    pub fn next(&mut self, scene: &mut Scene<'_>) {
        self.group_findings(scene.model);
        if !self.entries.is_empty() {
            self.fold(self.current, Some(true), scene.model);
            self.pick((self.current + usize::from(self.is_visited)) % self.entries.len(), scene);
        }
    }

    /// Those of the current row, if the list has the keyboard.
    pub fn focused_findings<'a>(&mut self, ctx: &Context, model: &'a Model) -> Option<Vec<&'a Finding>> {
        self.group_findings(model);
        let has_keyboard = ctx.memory(|memory| memory.has_focus(RowList::id(LIST)));
        (has_keyboard && !self.entries.is_empty()).then(|| self.findings_of(self.current, model))
    }

    /// Shows the finding on a field that was selected elsewhere, if it has one.
    fn follow_selection(&mut self, scene: &Scene<'_>) {
        let is_leading = std::mem::take(&mut self.is_leading);
        if self.followed.as_ref() == scene.selection {
            return;
        }
        self.followed = scene.selection.cloned();
        let Some((selection, object)) = scene.selection.zip(scene.selected_object()).filter(|_| !is_leading) else {
            return;
        };
        let (subject, path) = (Some(object.subject()), Some(selection.path.to_string()));
        let is_on_field = |finding: &Finding| finding.path == path && finding.subject == subject;
        let Some(wanted) = scene.model.findings.iter().position(|finding| is_on_field(finding)) else { return };
        self.opened.insert(cause_of(&scene.model.findings[wanted]));
        self.list_entries(scene.model);
        let is_wanted = |entry: &Entry| matches!(*entry, Entry::Finding { index, .. } if index == wanted);
        if let Some(row) = self.entries.iter().position(is_wanted) {
            (self.current, self.is_visited) = (row, true);
        }
    }

    fn group_findings(&mut self, model: &Model) {
        if self.grouped.0 == model.snapshot_revision && self.grouped.1 == self.filter {
            return;
        }
        if self.grouped.1 != self.filter {
            (self.current, self.is_visited) = (0, false);
        }
        self.grouped = (model.snapshot_revision, self.filter.clone());
        self.causes.clear();
        for index in self.filter.apply(model) {
            self.causes.entry(cause_of(&model.findings[index])).or_default().push(index);
        }
        self.list_entries(model);
    }

    fn list_entries(&mut self, model: &Model) {
        self.entries.clear();
        for (position, (cause, indexes)) in self.causes.iter().enumerate() {
            let is_group = indexes.len() >= FEWEST_FOLDED;
            if is_group {
                let findings: Vec<&Finding> = indexes.iter().map(|&index| &*model.findings[index]).collect();
                self.entries.push(Entry::Cause { position, heading: shared_wording(&findings) });
            }
            if !is_group || self.opened.contains(cause) {
                for (&index, wording) in indexes.iter().zip(wordings(model, indexes, is_group)) {
                    self.entries.push(Entry::Finding { index, depth: usize::from(is_group), wording });
                }
            }
        }
        self.current = self.current.min(self.entries.len().saturating_sub(1));
    }

    /// With `None`, the other way from how it is.
    fn fold(&mut self, row: usize, open: Option<bool>, model: &Model) {
        let Entry::Cause { position, .. } = self.entries[row] else { return };
        let Some((cause, _)) = self.causes.get_index(position) else { return };
        let was_open = self.opened.remove(cause);
        if open.unwrap_or(!was_open) {
            self.opened.insert(cause.clone());
        }
        self.list_entries(model);
    }

    /// Positions in the model's findings; at least one.
    fn indexes_of(&self, row: usize) -> &[usize] {
        match &self.entries[row] {
            Entry::Cause { position, .. } => &self.causes[*position],
            Entry::Finding { index, .. } => std::slice::from_ref(index),
        }
    }

    fn findings_of<'a>(&self, row: usize, model: &'a Model) -> Vec<&'a Finding> {
        self.indexes_of(row).iter().map(|&index| &*model.findings[index]).collect()
    }

    fn pick(&mut self, row: usize, scene: &mut Scene<'_>) {
        (self.current, self.is_visited, self.is_leading) = (row, true, true);
        scene.send(Command::Track(scene.model.findings[self.indexes_of(row)[0]].span));
    }

    fn row(&self, row: usize, model: &Model, is_wide: bool, colors: &Colors) -> Row {
        let finding = &model.findings[self.indexes_of(row)[0]];
        let icon =
            Piece::icon(theme::severity_icon(finding.severity), colors.severity(finding.severity), finding.code.name());
        let message = |text: &str| Piece::text(text.replace('`', ""), colors.text);
        match &self.entries[row] {
            Entry::Cause { position, heading } => {
                let Some((cause, findings)) = self.causes.get_index(*position) else { return Row::new() };
                let arrow = if self.opened.contains(cause) { Icon::ChevronDown } else { Icon::ChevronRight };
                Row::new()
                    .with(icon)
                    .with(message(heading))
                    .trailing(Piece::small(count(findings.len(), "place"), colors.text_quiet))
                    .trailing(Piece::icon(arrow, colors.text_quiet, ""))
            }
            Entry::Finding { depth, wording, .. } => {
                let subject = finding.subject.as_ref().map(|subject| format!("{} {}", subject.kind, subject.name));
                let has_place = !finding.span.is_none() && (is_wide || subject.is_none());
                Row::new()
                    .depth(*depth)
                    .with(icon)
                    .with(subject.map(|subject| Piece::strong(subject, colors.text_strong)))
                    .with(message(&wording.text))
                    .with(Piece::code(wording.distinctions.join(" "), colors.text_quiet).cut(Cut::End))
                    .trailing(has_place.then(|| Piece::code(short_place(model, finding.span), colors.text_quiet)))
            }
        }
    }
}

/// With the nearest folder, since most files of a repository share a few names.
fn short_place(model: &Model, span: Span) -> String {
    let place = model.snapshot.place(span);
    place.rmatch_indices('/').nth(1).map_or(place.as_str(), |(slash, _)| &place[slash + 1..]).to_owned()
}

/// Of the first of a row's findings.
fn show_details(ui: &mut Ui, findings: &[&Finding], scene: &mut Scene<'_>) {
    let finding = findings[0];
    let colors = theme::colors(ui.ctx());
    ui.label(RichText::new(finding.code.name()).font(font::small_code()).color(colors.severity(finding.severity)));
    prose(ui, &finding.message, colors.text_strong);
    // That help names the command which does what the button below does.
    if let Some(help) = finding.help.as_ref().filter(|_| !matches!(finding.fix, Some(Fix::ConfigureTool(_)))) {
        prose(ui, help, colors.text);
    }
    ui.add_space(space::SMALL);
    ui.horizontal_wrapped(|ui| {
        if finding.fix.as_ref().is_some_and(|fix| primary_button(ui, &format!("{}…", fix.title())).clicked()) {
            scene.send(Command::Fix(Box::new(finding.clone())));
        }
        ui.menu_button(("Silence", theme::icon(Icon::ChevronDown)), |ui| {
            remedies::show_menu(ui, remedies::silencers(findings, scene.model), scene)
        });
    });
    let own = (finding.span, finding.path.as_deref().unwrap_or_default());
    let places =
        std::iter::once(own).chain(finding.related.iter().map(|related| (related.span, related.label.as_str())));
    for (span, label) in places.filter(|(span, _)| !span.is_none()) {
        ui.horizontal_wrapped(|ui| {
            if link(ui, &scene.model.snapshot.place(span)).clicked() {
                scene.send(Command::GoTo(span));
            }
            ui.label(RichText::new(label.replace('`', "")).font(font::small()).color(colors.text_quiet));
        });
    }
}
