//! The tree of fields, with the selected object's values.

use std::collections::VecDeque;

use egui::Ui;
use rustc_hash::FxHashSet;

use super::row::field_row;
use crate::analysis::explain::{self, Explanation, Field, Filter};
use crate::manifest::{Gvk, Object};
use crate::ui::theme::{Icon, size};
use crate::ui::widgets::{self, ListEvent, RowList};
use crate::yaml::FieldPath;

const ROWS_AT_FIRST: usize = 30;

#[derive(Default)]
pub struct Tree {
    filter: Filter,
    /// The kind that `open` and `current` belong to.
    gvk: Option<Gvk>,
    open: FxHashSet<FieldPath>,
    /// While a filter is on, rows are open unless they are in here.
    closed: FxHashSet<FieldPath>,
    current: Option<Field>,
    /// A path in an object, to show once its kind has been read.
    wanted: Option<(Gvk, FieldPath)>,
    rows: Vec<explain::Row>,
    are_rows_fresh: bool,
}

impl Tree {
    pub fn reveal(&mut self, gvk: Gvk, path: FieldPath) {
        self.wanted = Some((gvk, path));
    }

    pub fn invalidate(&mut self) {
        self.are_rows_fresh = false;
    }

    pub fn current(&self) -> Option<&Field> {
        self.current.as_ref()
    }

    /// Laid out from the right.
    pub fn show_filter(&mut self, ui: &mut Ui) {
        let name = "Only images, references, labels and selectors";
        let toggle = widgets::toggle_button(ui, &mut self.filter.marked_only, Icon::Funnel, name);
        let search =
            widgets::text_field(ui, &mut self.filter.text, "Search fields", "Search fields", size::TOOLTIP / 2.0);
        if toggle.changed() || search.changed() {
            self.closed.clear();
            self.invalidate();
        }
    }

    pub fn refresh(&mut self, explanation: &Explanation) {
        let root = &explanation.root;
        if self.gvk.as_ref() != Some(&explanation.gvk) {
            self.gvk = Some(explanation.gvk.clone());
            self.open = open_at_first(root);
            self.closed.clear();
            self.current = None;
        }
        if let Some((_, path)) = self.wanted.take_if(|(gvk, _)| *gvk == explanation.gvk) {
            let (field, _) = root.follow(path.steps());
            self.select(field);
            self.invalidate();
        }
        if std::mem::replace(&mut self.are_rows_fresh, true) {
            return;
        }
        // Its CRD may have been edited since.
        self.current = self.current.take().map(|it| root.follow(it.path.steps()).0).filter(|it| !it.path.is_root());
        self.rows = match self.filter.is_empty() {
            true => explain::rows(root, &|field| self.open.contains(&field.path)),
            false => without_closed(self.filter.rows(root, &explanation.marks), &self.closed),
        };
        let is_current = |row: &explain::Row| self.current.as_ref().is_some_and(|it| it.path == row.field.path);
        if !self.filter.is_empty() && !self.rows.iter().any(is_current) {
            self.current = self.rows.iter().find(|row| row.is_match).map(|row| row.field.clone());
        }
    }

    /// Also opens the way to it, so that it stays in view when a search is cleared.
    fn select(&mut self, field: Field) {
        self.open.extend(std::iter::successors(field.path.parent(), FieldPath::parent));
        self.current = Some(field);
    }

    /// Returns whether the user went to a row.
    pub fn show(&mut self, ui: &mut Ui, explanation: &Explanation, object: Option<&Object>) -> bool {
        if self.rows.is_empty() {
            let hint = "Names are searched first, and then descriptions.";
            if widgets::empty_state(ui, Icon::Search, "No field matches", hint, |ui| ui.button("Show all fields"))
                .clicked()
            {
                self.filter = Filter::default();
                self.invalidate();
            }
            return false;
        }
        let current = self.current.as_ref().and_then(|it| self.rows.iter().position(|row| row.field.path == it.path));
        let event = RowList::new("Fields of the kind", self.rows.len(), current).show(ui, |ui, index| {
            field_row(ui, &self.rows[index], explanation, object).selected(Some(index) == current).show(ui)
        });
        if let Some(event) = event {
            self.handle(event);
            ui.ctx().request_repaint();
        }
        event.is_some()
    }

    fn handle(&mut self, event: ListEvent) {
        let (index, open) = match event {
            ListEvent::Moved(index) => (index, self.rows[index].is_open),
            ListEvent::Activated(index) => (index, !self.rows[index].is_open),
            ListEvent::Folded { row, open: false } if !self.rows[row].is_open => {
                let parent = self.rows[..row].iter().rposition(|above| above.depth < self.rows[row].depth);
                (parent.unwrap_or(row), parent.is_some())
            }
            ListEvent::Folded { row, open } => (row, open),
        };
        let explain::Row { field, is_open, .. } = self.rows[index].clone();
        if open != is_open && field.has_children() {
            let exceptions = if self.filter.is_empty() { &mut self.open } else { &mut self.closed };
            if !exceptions.remove(&field.path) {
                exceptions.insert(field.path.clone());
            }
            self.invalidate();
        }
        self.select(field);
    }
}

/// `spec`, and then level by level as much below it as makes a page. Embedded pods stay folded.
fn open_at_first(root: &Field) -> FxHashSet<FieldPath> {
    let (mut open, mut rows) = (FxHashSet::default(), 0);
    let mut waiting: VecDeque<_> = root.child("spec").into_iter().collect();
    while let Some(field) = waiting.pop_front() {
        let children = field.children();
        if open.is_empty() || rows + children.len() <= ROWS_AT_FIRST {
            rows += children.len();
            open.insert(field.path);
            waiting.extend(children.into_iter().filter(|child| child.has_children() && !child.is_folded()));
        }
    }
    open
}

/// Hides what lies below the rows that were closed by hand.
fn without_closed(mut rows: Vec<explain::Row>, closed: &FxHashSet<FieldPath>) -> Vec<explain::Row> {
    rows.retain(|row| !closed.iter().any(|closed| *closed != row.field.path && closed.covers(&row.field.path)));
    rows.iter_mut().for_each(|row| row.is_open &= !closed.contains(&row.field.path));
    rows
}
