//! Text and frames: titles, bars, banners and empty states.

use egui::text::LayoutJob;
use egui::{
    Align, Color32, Frame, InnerResponse, Label, Layout, Margin, Response, RichText, TextFormat, Ui, UiBuilder, vec2,
};

use crate::source::{Severity, printable};
use crate::ui::theme::{self, Icon, font, radius, size, space};

/// A strip of controls across the top of a panel, with a line under it.
pub fn toolbar<R>(ui: &mut Ui, content: impl FnOnce(&mut Ui) -> R) -> R {
    let spacing = std::mem::replace(&mut ui.spacing_mut().item_spacing.y, 0.0);
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), size::BAR));
    ui.spacing_mut().item_spacing.y = spacing;
    ui.painter().hline(
        rect.x_range(),
        rect.bottom() - size::HAIRLINE / 2.0,
        (size::HAIRLINE, theme::colors(ui.ctx()).border),
    );
    let inside =
        UiBuilder::new().max_rect(rect.shrink2(vec2(space::MEDIUM, 0.0))).layout(Layout::left_to_right(Align::Center));
    let mut child = ui.new_child(inside);
    child.shrink_clip_rect(rect);
    content(&mut child)
}

/// In a bar that is filled from the right: the room that is left, filled from the left and cut off at its end.
pub fn remainder<R>(ui: &mut Ui, content: impl FnOnce(&mut Ui) -> R) -> R {
    let room = ui.available_rect_before_wrap();
    let mut child = ui.new_child(UiBuilder::new().max_rect(room).layout(Layout::left_to_right(Align::Center)));
    child.shrink_clip_rect(room.expand2(vec2(0.0, size::BAR)));
    content(&mut child)
}

/// Small text in a bar. It shortens rather than run into its neighbour.
pub fn caption(ui: &mut Ui, text: &str, color: Color32) -> Response {
    ui.add(Label::new(RichText::new(text).font(font::small()).color(color)).truncate())
}

pub fn padded<R>(ui: &mut Ui, content: impl FnOnce(&mut Ui) -> R) -> R {
    Frame::new().inner_margin(space::LARGE).show(ui, content).inner
}

pub fn section_title(ui: &mut Ui, title: &str) -> Response {
    ui.label(RichText::new(title).font(font::small_strong()).color(theme::colors(ui.ctx()).text_quiet))
}

/// A wrapping paragraph in which what stands between backticks is set as code.
pub fn prose(ui: &mut Ui, text: &str, color: Color32) -> Response {
    ui.add(Label::new(with_code(text, color)).wrap().selectable(true))
}

/// Like [`prose`], on one line that is shortened to fit.
pub fn prose_line(ui: &mut Ui, text: &str, color: Color32) -> Response {
    ui.add(Label::new(with_code(text, color)).truncate())
}

pub(super) fn with_code(text: &str, color: Color32) -> LayoutJob {
    let mut job = LayoutJob::default();
    for (index, part) in printable(text).split('`').enumerate() {
        let font = if index % 2 == 0 { font::body() } else { font::small_code() };
        job.append(part, 0.0, TextFormat { valign: Align::Center, ..TextFormat::simple(font, color) });
    }
    job
}

/// A message on a wash, with whatever buttons answer it.
pub fn banner<R>(
    ui: &mut Ui,
    severity: Severity,
    message: &str,
    buttons: impl FnOnce(&mut Ui) -> R,
) -> InnerResponse<R> {
    let colors = theme::colors(ui.ctx());
    let margin = Margin::symmetric(space::MEDIUM as i8, space::SMALL as i8);
    Frame::new().fill(colors.severity_wash(severity)).corner_radius(radius::CONTROL).inner_margin(margin).show(
        ui,
        |ui| {
            let row = |ui: &mut Ui| {
                let answer = buttons(ui);
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    ui.label(theme::icon(theme::severity_icon(severity)).color(colors.severity(severity)));
                    prose(ui, message, colors.text);
                });
                answer
            };
            ui.allocate_ui_with_layout(vec2(ui.available_width(), size::ROW), Layout::right_to_left(Align::Center), row)
                .inner
        },
    )
}

/// Says why there is nothing and what to do next. Buttons that do it go in `actions`.
pub fn empty_state<R>(ui: &mut Ui, icon: Icon, title: &str, hint: &str, actions: impl FnOnce(&mut Ui) -> R) -> R {
    let colors = theme::colors(ui.ctx());
    ui.add_space(((ui.available_height() - 5.0 * size::ROW) / 2.0).max(space::MEDIUM));
    let side = ((ui.available_width() - size::TOOLTIP) / 2.0).max(space::LARGE);
    let column = ui.available_rect_before_wrap().shrink2(vec2(side, 0.0));
    let content = |ui: &mut Ui| {
        ui.label(theme::icon(icon).font(font::icons(size::ROW)).color(colors.text_quiet));
        ui.label(RichText::new(title).font(font::strong()).color(colors.text_strong));
        prose(ui, hint, colors.text_quiet);
        ui.add_space(space::SMALL);
        actions(ui)
    };
    ui.scope_builder(UiBuilder::new().max_rect(column).layout(Layout::top_down(Align::Center)), content).inner
}
