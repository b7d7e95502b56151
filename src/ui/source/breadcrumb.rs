//! The bar that spells out the path of the cursor.

use egui::{Align, Button, Color32, CursorIcon, Layout, RichText, Ui, UiBuilder, vec2};

use crate::ide::{document_around, path_at};
use crate::ui::background::Background;
use crate::ui::editor::{Editor, Place};
use crate::ui::theme::{self, font, size, space};
use crate::yaml::{FieldPath, Step};

const SEPARATOR: &str = "›";

#[derive(Default)]
pub struct Breadcrumb {
    /// The cursor and the revision that `path` was last asked for.
    asked: Option<(Place, usize)>,
    finder: Background<FieldPath>,
    path: FieldPath,
}

impl Breadcrumb {
    /// `object` names what the cursor is in. Returns the path of a crumb that was clicked.
    pub fn show(&mut self, ui: &mut Ui, editor: &Editor, object: Option<&str>) -> Option<FieldPath> {
        self.follow(ui, editor);
        let colors = theme::colors(ui.ctx());
        let bar = ui.available_rect_before_wrap().with_max_y(ui.cursor().top() + size::ROW);
        ui.painter().rect_filled(bar, 0, colors.canvas);
        ui.advance_cursor_after_rect(bar);
        let inner = bar.shrink2(vec2(space::LARGE, 0.0));
        let mut ui = ui.new_child(UiBuilder::new().max_rect(inner).layout(Layout::right_to_left(Align::Center)));
        let buffer = editor.buffer_of(editor.cursor().side);
        let position = format!("{}:{}", buffer.line_of(buffer.cursor()) + 1, buffer.column_of(buffer.cursor()) + 1);
        ui.label(RichText::new(position).font(font::small()).weak()).on_hover_text("Line and column");
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| show_crumbs(ui, crumbs(object, &self.path))).inner
    }

    fn follow(&mut self, ui: &Ui, editor: &Editor) {
        let cursor = editor.cursor();
        let now = Some((cursor, editor.buffer().revision()));
        if std::mem::replace(&mut self.asked, now) != now {
            let text = editor.buffer_of(cursor.side).text();
            let document = document_around(text, cursor.offset);
            let offset = cursor.offset.checked_sub(document.start);
            let text = offset.map(|_| text[document].to_owned()).unwrap_or_default();
            self.finder.request(text.len(), move || path_at(&text, offset.unwrap_or(0)));
        }
        if let Some(path) = self.finder.poll(ui.ctx()) {
            self.path = path.unwrap_or_default();
        }
    }
}

/// A list position stays with the key before it.
fn crumbs(object: Option<&str>, path: &FieldPath) -> Vec<(String, FieldPath)> {
    let mut crumbs: Vec<_> = object.iter().map(|&title| (title.to_owned(), FieldPath::ROOT)).collect();
    let mut reached = FieldPath::ROOT;
    for step in path.steps() {
        reached.push(step.clone());
        let label = step.as_key().map_or_else(|| FieldPath::ROOT.child(step.clone()).to_string(), str::to_owned);
        let before = crumbs.pop_if(|_| !matches!(step, Step::Key(_))).map(|(label, _)| label).unwrap_or_default();
        crumbs.push((before + &label, reached.clone()));
    }
    crumbs
}

/// When they do not fit, those after the first give way.
fn show_crumbs(ui: &mut Ui, mut crumbs: Vec<(String, FieldPath)>) -> Option<FieldPath> {
    ui.shrink_clip_rect(ui.max_rect());
    ui.spacing_mut().item_spacing.x = space::SMALL;
    let width = |text: &str| {
        ui.painter().layout_no_wrap(text.into(), font::small(), Color32::PLACEHOLDER).size().x + space::SMALL
    };
    let total =
        |crumbs: &[(String, FieldPath)]| crumbs.iter().map(|(label, _)| width(label) + width(SEPARATOR)).sum::<f32>();
    while crumbs.len() > 3 && total(&crumbs) > ui.available_width() {
        crumbs.remove(1);
        crumbs[1].0 = "…".into();
    }
    let colors = theme::colors(ui.ctx());
    let (last, mut clicked) = (crumbs.len().saturating_sub(1), None);
    for (index, (label, path)) in crumbs.into_iter().enumerate() {
        let text =
            RichText::new(label).font(font::small()).color(if index == last { colors.text } else { colors.text_quiet });
        if ui.add(Button::new(text).frame(false)).on_hover_cursor(CursorIcon::PointingHand).clicked() {
            clicked = Some(path);
        }
        if index < last {
            ui.label(RichText::new(SEPARATOR).font(font::small()).weak());
        }
    }
    clicked
}
