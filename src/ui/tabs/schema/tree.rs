//! The tree of fields, with the selected object's values.

use egui::Ui;
use rustc_hash::FxHashSet;

use super::details::{mark_icon, values};
use crate::analysis::explain::{self, Explanation, Field, Filter, Mark};
use crate::manifest::{Gvk, Object};
use crate::ui::theme::{self, Colors, Icon, size};
use crate::ui::widgets::{self, ListEvent, Piece, Row, RowList};
use crate::yaml::FieldPath;

/// In a narrower tree, which tool reaches a field is left to the details.
const WIDTH_FOR_REACH: f32 = size::TOOLTIP * 1.25;
const MOST_VALUES: usize = 3;

#[derive(Default)]
pub struct Tree {
    filter: Filter,
    /// The kind that `open` and `current` belong to.
    gvk: Option<Gvk>,
    open: FxHashSet<FieldPath>,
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
        self.are_rows_fresh &= !toggle.changed() && !search.changed();
    }

    pub fn refresh(&mut self, explanation: &Explanation) {
        let root = &explanation.root;
        if self.gvk.as_ref() != Some(&explanation.gvk) {
            self.gvk = Some(explanation.gvk.clone());
            self.open = FxHashSet::from_iter([FieldPath::of_keys(&["spec"])]);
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
            false => self.filter.rows(root, &explanation.marks),
        };
    }

    /// Also opens the way to it, so that it stays in view when a search is cleared.
    fn select(&mut self, field: Field) {
        self.open.extend(std::iter::successors(field.path.parent(), FieldPath::parent));
        self.current = Some(field);
    }

    pub fn show(&mut self, ui: &mut Ui, explanation: &Explanation, object: Option<&Object>) {
        if self.rows.is_empty() {
            let hint = "Names are searched first, and then descriptions.";
            if widgets::empty_state(ui, Icon::Search, "No field matches", hint, |ui| ui.button("Show all fields"))
                .clicked()
            {
                self.filter = Filter::default();
                self.invalidate();
            }
            return;
        }
        let current = self.current.as_ref().and_then(|it| self.rows.iter().position(|row| row.field.path == it.path));
        let (colors, is_wide) = (theme::colors(ui.ctx()), ui.available_width() >= WIDTH_FOR_REACH);
        let event = RowList::new("Fields of the kind", self.rows.len(), current).show(ui, |ui, index| {
            let field = &self.rows[index].field;
            let mut row = field_row(&self.rows[index], explanation, &colors).selected(Some(index) == current);
            row = row.with(object.and_then(|object| value_piece(object, field, &colors)));
            if let Some(mark) = explanation.marks.at(&field.path) {
                row = with_mark(row, mark, is_wide, &colors);
            }
            row.show(ui)
        });
        if let Some(event) = event {
            self.handle(event);
            ui.ctx().request_repaint();
        }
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
        if open != is_open && self.filter.is_empty() {
            _ = if open { self.open.insert(field.path.clone()) } else { self.open.remove(&field.path) };
            self.invalidate();
        }
        self.select(field);
    }
}

fn field_row(row: &explain::Row, explanation: &Explanation, colors: &Colors) -> Row {
    let field = &row.field;
    let note = |applies: bool, text, color| applies.then(|| Piece::small(text, color));
    let start = if field.has_children() {
        Row::new().depth(row.depth).fold(row.is_open)
    } else {
        Row::new().depth(row.depth).leaf()
    };
    start
        .with(Piece::strong(field.name(), if row.is_match { colors.text_strong } else { colors.text_quiet }))
        .with(Piece::code(field.type_label(), colors.text_quiet))
        .with(field.shape.map(|shape| Piece::small(shape.label(), colors.code_keyword)))
        .with(note(field.required, "required", colors.warning))
        .with(note(field.is_immutable(), "immutable", colors.warning))
        .with(note(field.inferred && explanation.kind.is_some(), "inferred", colors.text_quiet))
}

fn value_piece(object: &Object, field: &Field, colors: &Colors) -> Option<Piece> {
    let mut texts = values(object, field).map(|(_, text)| text).peekable();
    texts.peek()?;
    if field.has_children() {
        return Some(Piece::icon(Icon::Check, colors.code_string, "set"));
    }
    let shown: Vec<_> = texts.by_ref().take(MOST_VALUES).collect();
    let more = if texts.next().is_some() { ", …" } else { "" };
    Some(Piece::code(format!("= {}{more}", shown.join(", ")), colors.code_string))
}

fn with_mark(row: Row, mark: &Mark, is_wide: bool, colors: &Colors) -> Row {
    let row = row.trailing(Piece::icon(mark_icon(mark), colors.accent, "holds"));
    let tool = |name: &str, reaches: bool| {
        let (sign, color) = if reaches { ("✓", colors.success) } else { ("✕", colors.text_quiet) };
        is_wide.then(|| Piece::small(format!("{sign} {name}"), color))
    };
    row.trailing(Piece::small(mark.target.as_ref().map_or_else(|| mark.label(), ToString::to_string), colors.accent))
        .trailing(tool("kustomize", mark.kustomize))
        .trailing(tool("Skaffold", mark.skaffold))
}
