//! One frame of the editor: read the input, settle the scroll, draw.

use egui::{Align, Color32, Layout, Rangef, Rect, Response, Role, Sense, Ui, UiBuilder, WidgetInfo, vec2};

use super::geometry::{Grid, SCROLL_TRACK, columns};
use super::paint::PanePainter;
use super::{Action, Editor, Events, Host, Side, divider};
use crate::source::Severity;
use crate::ui::theme::{self, Icon, font, size, space};
use crate::ui::widgets::{icon_button, prose_line, toggle_button};

/// A screen reader is given this much of the cursor's line.
const SPOKEN_BYTES: usize = 1000;

impl Editor {
    /// A bar with a part above each side, for `contents` to fill from the right.
    pub fn show_headers(&mut self, ui: &mut Ui, mut contents: impl FnMut(&mut Ui, &mut Self, Side)) {
        self.receive_preview(ui.ctx());
        self.sync_options(ui.ctx());
        let colors = theme::colors(ui.ctx());
        let bar = ui.available_rect_before_wrap().with_max_y(ui.cursor().top() + size::BAR);
        ui.painter().rect_filled(bar, 0, colors.panel);
        let areas = self.areas(ui, bar);
        for side in self.sides() {
            let is_last = side == Side::Right || !self.shows_preview;
            let rect = if is_last { areas[side].with_max_x(bar.right()) } else { areas[side] };
            let inner = rect.with_min_x(rect.left() + space::LARGE).with_max_x(rect.right() - space::SMALL);
            let layout = Layout::right_to_left(Align::Center);
            let mut part = ui.new_child(UiBuilder::new().id_salt(side).max_rect(inner).layout(layout));
            part.shrink_clip_rect(rect);
            part.spacing_mut().item_spacing.x = space::SMALL;
            contents(&mut part, self, side);
        }
        let line = (size::HAIRLINE, colors.border);
        if self.shows_preview {
            ui.painter().vline(areas[Side::Right].left(), bar.y_range(), line);
        }
        ui.painter().hline(bar.x_range(), bar.bottom() - size::HAIRLINE / 2.0, line);
        ui.advance_cursor_after_rect(bar.with_max_y(bar.bottom() - ui.spacing().item_spacing.y));
    }

    /// For a header: the switch for wrapping.
    pub fn show_wrap_button(&mut self, ui: &mut Ui) {
        self.action_switch(ui, self.options.wraps, Icon::TextWrap, "Wrap long lines", Action::ToggleWrap);
    }

    /// For a header: the switch for the preview, if there is one to show.
    pub fn show_preview_button(&mut self, ui: &mut Ui) {
        if self.shows_preview {
            self.action_button(ui, Icon::X, "Hide the preview", Action::TogglePreview);
        } else if self.has_preview {
            self.action_button(ui, Icon::Columns2, "Show the preview", Action::TogglePreview);
        }
    }

    /// For a header: the buttons that step through the changes, and that fold what lies between them.
    pub fn show_change_buttons(&mut self, ui: &mut Ui) {
        if self.change_count() > 0 {
            let name = "Fold unchanged lines";
            self.action_switch(ui, self.options.folds_unchanged, Icon::FoldVertical, name, Action::ToggleUnchanged);
            self.action_button(ui, Icon::ChevronDown, "Next change", Action::NextChange);
            self.action_button(ui, Icon::ChevronUp, "Previous change", Action::PreviousChange);
        }
    }

    /// Fills the space that is left.
    pub fn show(&mut self, ui: &mut Ui, host: &mut impl Host) -> Events {
        let whole = ui.available_rect_before_wrap();
        ui.advance_cursor_after_rect(whole);
        ui.painter().rect_filled(whole, 0, theme::colors(ui.ctx()).canvas);
        self.receive_preview(ui.ctx());
        self.sync_options(ui.ctx());
        let (bar_rows, rect) = (self.bar_rows(), self.make_room_for_bars(whole));
        let areas = self.areas(ui, rect);
        self.fit_layout(&self.grids(ui, areas));
        let responses: Vec<Response> = self.grids(ui, areas).iter().map(|grid| self.read_input(ui, grid)).collect();
        self.update_completion(host);
        self.search();
        self.fit_layout(&self.grids(ui, areas));
        self.settle_scroll(ui, rect, &self.grids(ui, areas));

        let grids = self.grids(ui, areas);
        let sides: Vec<(Grid, Response)> = grids.iter().copied().zip(responses).collect();
        for (grid, response) in &sides {
            self.paint_side(ui, grid, response, host);
            response.context_menu(|ui| self.show_menu(ui, host));
        }
        self.show_scroll_bars(ui, rect.with_min_x(rect.right() - SCROLL_TRACK), &grids);
        if self.shows_preview {
            divider::show(ui, self.id.with("divider"), rect, areas[Side::Right].left());
        }
        self.show_stale_label(ui, whole.with_min_y(rect.bottom()));
        // A bar that has just been asked for gets its room, and the keyboard, in the next frame.
        if bar_rows == self.bar_rows() {
            self.show_bar_above(ui, whole.with_max_y(rect.top()), areas);
        }
        self.show_completion(&sides[0].1, &sides[0].0);
        self.show_tip(ui, &sides, host);
        if self.wants_focus || self.events.moved.is_some() || self.new_options.is_some() || bar_rows != self.bar_rows()
        {
            ui.ctx().request_repaint();
        }
        std::mem::take(&mut self.events)
    }

    pub(super) fn action_button(&mut self, ui: &mut Ui, icon: Icon, name: &str, action: Action) {
        if icon_button(ui, icon, name).on_hover_text(action.shortcut_text(ui.ctx())).clicked() {
            self.perform(action);
        }
    }

    fn action_switch(&mut self, ui: &mut Ui, mut is_on: bool, icon: Icon, name: &str, action: Action) {
        if toggle_button(ui, &mut is_on, icon, name).on_hover_text(action.shortcut_text(ui.ctx())).changed() {
            self.perform(action);
        }
    }

    /// Returns what is left for the text. Text that is scrolled down stays in place when the bar above it opens.
    fn make_room_for_bars(&mut self, whole: Rect) -> Rect {
        let rows = self.bar_rows() as f32;
        let above = if rows > 0.0 { rows * (size::ROW + space::SMALL) + space::SMALL } else { 0.0 };
        let growth = above - std::mem::replace(&mut self.bar_height, above);
        if self.scroll.offset.y > 0.0 {
            self.scroll.offset.y = (self.scroll.offset.y + growth).max(0.0);
        }
        let below = if self.has_preview && self.stale.is_some() { size::ROW } else { 0.0 };
        whole.with_min_y(whole.top() + above).with_max_y(whole.bottom() - below)
    }

    pub(super) fn areas(&self, ui: &Ui, rect: Rect) -> [Rect; 2] {
        let split = self.shows_preview.then(|| divider::split(ui.ctx()));
        columns(Rangef::new(rect.left(), rect.right() - SCROLL_TRACK), split)
            .map(|across| Rect::from_x_y_ranges(across, rect.y_range()))
    }

    pub(super) fn grids(&self, ui: &Ui, areas: [Rect; 2]) -> Vec<Grid> {
        // Measured over many cells, because the width of a text is rounded.
        const CELLS: usize = 200;
        let cell_width =
            ui.painter().layout_no_wrap("0".repeat(CELLS), font::code(), Color32::PLACEHOLDER).size().x / CELLS as f32;
        let grid = |side| Grid::new(side, areas[side], self.buffer_of(side).line_count(), cell_width);
        self.sides().map(|side| Grid { scroll: self.scroll.offset, ..grid(side) }).collect()
    }

    fn read_input(&mut self, ui: &Ui, grid: &Grid) -> Response {
        let response = ui.interact(grid.pointer_rect(ui), self.id.with(grid.side), Sense::click_and_drag());
        if grid.side == self.active && std::mem::take(&mut self.wants_focus) {
            response.request_focus();
        }
        self.read_pointer(ui, &response, grid);
        if response.gained_focus() {
            self.active = grid.side;
        }
        if response.has_focus() && grid.side != self.active {
            // The cursor was sent to the other side, and the keyboard goes with it.
            self.focus();
        } else if response.has_focus() {
            self.read_keyboard(&response);
        } else if response.lost_focus() {
            self.composition.clear();
            self.tab_leaves = false;
        }
        self.describe(&response, grid.side);
        response
    }

    fn describe(&self, response: &Response, side: Side) {
        let pane = &self.panes[side];
        response.widget_info(|| {
            let line = pane.buffer.line_range(pane.buffer.line_of(pane.buffer.cursor()));
            let spoken = pane.shown(line.start..pane.buffer.snap(line.end.min(line.start + SPOKEN_BYTES)));
            let info = WidgetInfo::labeled(Role::MultilineTextInput, true, &self.names[side]);
            WidgetInfo { current_text_value: Some(spoken.into_owned()), ..info }
        });
        if pane.buffer.is_read_only() {
            response.ctx.accesskit_node_builder(response.id, |node| node.set_read_only());
        }
    }

    fn paint_side(&mut self, ui: &Ui, grid: &Grid, response: &Response, host: &impl Host) {
        let (side, pane) = (grid.side, &self.panes[grid.side]);
        let segments = grid.visible_rows().filter_map(|row| pane.segment_in(&self.layout, side, row));
        let mut lines: Vec<usize> = segments.map(|segment| segment.line).collect();
        lines.dedup();
        let syntax = self.highlighter.lines(ui.ctx(), &pane.buffer, &lines);
        let painter = PanePainter { link: self.hovered_link(response, grid, host), ..self.painter(ui, grid, response) };
        painter.paint_rows(&syntax);
        if response.has_focus() {
            let cursor = grid.range_rect(pane, &self.layout, pane.buffer.cursor()..pane.buffer.cursor());
            painter.paint_cursor(cursor, &self.composition);
            self.place_input_method(response, cursor);
        }
        let sticky = self.sticky_lines(grid);
        self.show_fold_controls(ui, grid);

        let syntax = self.highlighter.lines(ui.ctx(), &self.panes[side].buffer, &sticky);
        let at_top = Grid { scroll: vec2(grid.scroll.x, 0.0), ..*grid };
        self.painter(ui, &at_top, response).paint_sticky(&sticky, &syntax);
        self.show_sticky_controls(ui, grid, &sticky);
    }

    fn painter<'a>(&'a self, ui: &Ui, grid: &'a Grid, response: &Response) -> PanePainter<'a> {
        let side = grid.side;
        PanePainter {
            painter: ui.painter_at(grid.rect),
            text_painter: ui.painter_at(grid.text),
            colors: theme::colors(ui.ctx()),
            grid,
            pane: &self.panes[side],
            layout: &self.layout,
            current_pair: self.pair_of(self.cursor()),
            is_beside_other: self.shows_preview,
            is_active: side == self.active,
            has_keyboard: response.has_focus(),
            is_stale: side == Side::Right && self.stale.is_some(),
            matches: self.find.as_ref().map_or(&[], |find| find.matches_on(side)),
            link: None,
        }
    }

    fn show_stale_label(&self, ui: &mut Ui, strip: Rect) {
        let Some(reason) = self.stale.as_ref().filter(|_| strip.is_positive()) else { return };
        let colors = theme::colors(ui.ctx());
        ui.painter().rect_filled(strip, 0, colors.warning_wash);
        let inner = strip.shrink2(vec2(space::LARGE, 0.0));
        let mut ui = ui.new_child(UiBuilder::new().max_rect(inner).layout(Layout::left_to_right(Align::Center)));
        ui.label(theme::icon(theme::severity_icon(Severity::Warning)).color(colors.warning));
        prose_line(&mut ui, &format!("Out of date: {reason}"), colors.warning);
    }
}
