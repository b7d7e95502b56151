//! The Problems tab. Findings of one cause fold into one row.

use egui::{Frame, Panel, RichText, ScrollArea, Ui};
use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use crate::source::{Code, Finding, Fix, Severity, Span, count};
use crate::ui::command::Command;
use crate::ui::scene::{Model, Scene, Selection};
use crate::ui::theme::{self, Colors, Icon, font, size, space};
use crate::ui::widgets::{ListEvent, Piece, Row, RowList, empty_state, link, padded, primary_button, prose};

const FEWEST_FOLDED: usize = 3;
/// In a narrower list, the message needs the room more than the file of an object that is named anyway.
const WIDTH_FOR_PLACES: f32 = 2.0 * size::TOOLTIP;

/// A message without the names that it quotes.
type Cause = (Severity, Code, String);

#[derive(Clone, Copy, PartialEq)]
enum Entry {
    Cause(usize),
    Finding { index: usize, depth: usize },
}

#[derive(Default)]
pub struct ProblemsTab {
    revision: u64,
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
        self.study(&model);
        self.follow_selection(scene);
        if model.findings.is_empty() {
            let hint = format!(
                "Checked {}. Try a rewrite, or see the Plan for what a deploy would change.",
                count(model.object_count(), "object")
            );
            return empty_state(ui, Icon::CircleCheck, "No problems", &hint, |_| {});
        }
        let finding = &model.findings[self.first_finding(self.current)];
        let width = ui.available_width();
        Panel::right("problem")
            .frame(Frame::NONE)
            .default_size((width * 0.38).max(size::TOOLTIP * 0.7))
            .size_range(width * 0.25..=width * 0.6)
            .show(ui, |ui| {
                ScrollArea::vertical()
                    .id_salt("problem")
                    .auto_shrink(false)
                    .show(ui, |ui| padded(ui, |ui| show_details(ui, finding, scene)));
            });
        let colors = theme::colors(ui.ctx());
        let is_wide = ui.available_width() > WIDTH_FOR_PLACES;
        let list = RowList::new("Problems found", self.entries.len(), Some(self.current));
        match list.show(ui, |ui, row| self.row(row, &model, is_wide, colors).selected(row == self.current).show(ui)) {
            Some(ListEvent::Moved(row)) => self.pick(row, scene),
            Some(ListEvent::Activated(row)) => {
                self.pick(row, scene);
                self.fold(row, None);
            }
            Some(ListEvent::Folded { row, open }) => self.fold(row, Some(open)),
            None => {}
        }
    }

    /// Goes to the next finding, opening its group on the way.
    pub fn next(&mut self, scene: &mut Scene<'_>) {
        self.study(scene.model);
        if !self.entries.is_empty() {
            self.fold(self.current, Some(true));
            self.pick((self.current + usize::from(self.is_visited)) % self.entries.len(), scene);
        }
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
        self.opened.insert(scene.model.findings[wanted].cause());
        self.list_entries();
        let is_wanted = |entry: &Entry| matches!(*entry, Entry::Finding { index, .. } if index == wanted);
        if let Some(row) = self.entries.iter().position(is_wanted) {
            (self.current, self.is_visited) = (row, true);
        }
    }

    fn study(&mut self, model: &Model) {
        if std::mem::replace(&mut self.revision, model.revision) == model.revision {
            return;
        }
        self.causes.clear();
        for (index, finding) in model.findings.iter().enumerate() {
            self.causes.entry(finding.cause()).or_default().push(index);
        }
        self.list_entries();
    }

    fn list_entries(&mut self) {
        self.entries.clear();
        for (position, (cause, findings)) in self.causes.iter().enumerate() {
            let is_group = findings.len() >= FEWEST_FOLDED;
            self.entries.extend(is_group.then_some(Entry::Cause(position)));
            if !is_group || self.opened.contains(cause) {
                self.entries
                    .extend(findings.iter().map(|&index| Entry::Finding { index, depth: usize::from(is_group) }));
            }
        }
        self.current = self.current.min(self.entries.len().saturating_sub(1));
    }

    /// With `None`, the other way from how it is.
    fn fold(&mut self, row: usize, open: Option<bool>) {
        let Entry::Cause(position) = self.entries[row] else { return };
        let Some((cause, _)) = self.causes.get_index(position) else { return };
        let was_open = self.opened.remove(cause);
        if open.unwrap_or(!was_open) {
            self.opened.insert(cause.clone());
        }
        self.list_entries();
    }

    fn first_finding(&self, row: usize) -> usize {
        match self.entries[row] {
            Entry::Cause(position) => self.causes[position][0],
            Entry::Finding { index, .. } => index,
        }
    }

    fn pick(&mut self, row: usize, scene: &mut Scene<'_>) {
        (self.current, self.is_visited, self.is_leading) = (row, true, true);
        scene.send(Command::Track(scene.model.findings[self.first_finding(row)].span));
    }

    fn row(&self, row: usize, model: &Model, is_wide: bool, colors: &Colors) -> Row {
        let finding = &model.findings[self.first_finding(row)];
        let icon =
            Piece::icon(theme::severity_icon(finding.severity), colors.severity(finding.severity), finding.code.name());
        let message = |text: &str| Piece::text(text.replace('`', ""), colors.text);
        match self.entries[row] {
            Entry::Cause(position) => {
                let Some((cause, findings)) = self.causes.get_index(position) else { return Row::new() };
                let text = shared_wording(finding, findings.iter().map(|&index| &*model.findings[index]));
                let row = Row::new()
                    .with(icon)
                    .with(message(&text))
                    .trailing(Piece::small(count(findings.len(), "place"), colors.text_quiet));
                row.trailing(Piece::icon(
                    if self.opened.contains(cause) { Icon::ChevronDown } else { Icon::ChevronRight },
                    colors.text_quiet,
                    "",
                ))
            }
            Entry::Finding { depth, .. } => Row::new()
                .depth(depth)
                .with(icon)
                .with(
                    finding
                        .subject
                        .as_ref()
                        .map(|subject| Piece::strong(format!("{} {}", subject.kind, subject.name), colors.text_strong)),
                )
                .with(message(&finding.message))
                .trailing(
                    (!finding.span.is_none() && (is_wide || finding.subject.is_none()))
                        .then(|| Piece::code(short_place(model, finding.span), colors.text_quiet)),
                ),
        }
    }
}

fn short_place(model: &Model, span: Span) -> String {
    let place = model.snapshot.place(span);
    place.rsplit('/').next().unwrap_or(&place).to_owned()
}

fn show_details(ui: &mut Ui, finding: &Finding, scene: &mut Scene<'_>) {
    let colors = theme::colors(ui.ctx());
    ui.label(RichText::new(finding.code.name()).font(font::small_code()).color(colors.severity(finding.severity)));
    prose(ui, &finding.message, colors.text_strong);
    // That help names the command which does what the button below does.
    if let Some(help) = finding.help.as_ref().filter(|_| !matches!(finding.fix, Some(Fix::ConfigureTool(_)))) {
        prose(ui, help, colors.text);
    }
    ui.add_space(space::SMALL);
    if finding.fix.as_ref().is_some_and(|fix| primary_button(ui, &format!("{}…", fix.title())).clicked()) {
        scene.send(Command::Fix(Box::new(finding.clone())));
    }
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

/// The message of `first`, with a gap for each quoted name that differs among `all`.
fn shared_wording<'a>(first: &Finding, all: impl Iterator<Item = &'a Finding>) -> String {
    let mut parts: Vec<_> = first.message.split('`').collect();
    for other in all.filter(|other| other.message != first.message) {
        // Notes fold by their code alone.
        if first.severity == Severity::Note {
            return first.code.summary().to_owned();
        }
        let differing = parts.iter_mut().zip(other.message.split('`')).filter(|(own, theirs)| *own != theirs);
        differing.for_each(|(own, _)| *own = "…");
    }
    parts.concat()
}

#[cfg(test)]
mod tests {
    use egui::{Key, Modifiers};

    use super::*;
    use crate::ui::harness::Window;

    #[test]
    fn a_folded_row_says_what_its_findings_share() {
        let finding = |name| Finding::new(Code::MissedImage, Span::NONE, format!("`{name}` is missed at `spec.image`"));
        let all = ["a", "b", "a"].map(finding);
        assert_eq!(shared_wording(&all[0], all.iter()), "… is missed at spec.image");
        assert_eq!(shared_wording(&all[0], all.iter().step_by(2)), "a is missed at spec.image");
    }

    #[test]
    fn next_problem_starts_at_the_first() {
        let mut window = Window::demo();
        for kind in ["kind: Rollout", "kind: Tournament"] {
            window.press(Modifiers::NONE, Key::F8);
            assert!(window.source().contains(kind), "{kind}");
        }
    }

    #[test]
    fn selecting_a_faulty_field_shows_its_finding() {
        let mut window = Window::demo();
        assert!(!window.shows("base/tournament.yaml:12"));
        window.click("winter-cup example.com/games/referee");
        assert!(window.shows("base/tournament.yaml:12"));
    }
}
