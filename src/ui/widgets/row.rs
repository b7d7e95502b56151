//! The one row of every tree and list: an indent, a fold arrow, an icon, text, and more text at the right.

use std::sync::Arc;

use egui::accesskit::Role;
use egui::{Color32, Galley, Painter, Rangef, Rect, Response, Sense, Ui, WidgetInfo, pos2, vec2};

use super::piece::{Piece, elided, fit};
use crate::ui::theme::{self, Icon, size, space};

/// Where asides line up, as a share of the row's width.
const ASIDE_COLUMN: f32 = 0.42;
const NARROWEST_ASIDE: f32 = 5.0 * size::ROW;

#[derive(Default)]
pub struct Row {
    depth: usize,
    /// Whether it is open, for a row that can fold.
    fold: Option<bool>,
    is_leaf: bool,
    leading: Vec<Piece>,
    trailing: Vec<Piece>,
    aside: Option<Piece>,
    is_selected: bool,
    has_own_tooltip: bool,
}

impl Row {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn depth(self, depth: usize) -> Self {
        Self { depth, ..self }
    }

    pub fn fold(self, is_open: bool) -> Self {
        Self { fold: Some(is_open), ..self }
    }

    /// Leaves room for a fold arrow, to line up with siblings that have one.
    pub fn leaf(self) -> Self {
        Self { is_leaf: true, ..self }
    }

    pub fn selected(self, is_selected: bool) -> Self {
        Self { is_selected, ..self }
    }

    pub fn with(mut self, piece: impl Into<Option<Piece>>) -> Self {
        self.leading.extend(piece.into().filter(|piece| !piece.is_empty()));
        self
    }

    pub fn trailing(mut self, piece: impl Into<Option<Piece>>) -> Self {
        self.trailing.extend(piece.into().filter(|piece| !piece.is_empty()));
        self
    }

    /// Shown in whatever room the other pieces leave, and not at all if that is too little.
    pub fn aside(self, aside: Option<Piece>) -> Self {
        Self { aside, ..self }
    }

    /// For a caller whose tooltip gives the whole text anyway.
    pub fn with_own_tooltip(self) -> Self {
        Self { has_own_tooltip: true, ..self }
    }

    /// Its accessible name is its pieces, joined by spaces. Shortened text shows whole on hover.
    pub fn show(self, ui: &mut Ui) -> Response {
        let colors = theme::colors(ui.ctx());
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), size::ROW), Sense::CLICK);
        let pieces: Vec<_> = self.leading.iter().chain(&self.trailing).collect();
        let name =
            || pieces.iter().map(|piece| piece.spoken()).filter(|text| !text.is_empty()).collect::<Vec<_>>().join(" ");
        response.widget_info(|| WidgetInfo::selected(Role::Button, true, self.is_selected, name()));
        let painter = ui.painter();
        if self.is_selected || response.hovered() || response.context_menu_opened() {
            painter.rect_filled(rect, 0, if self.is_selected { colors.selection } else { colors.hover });
        }

        let mut x = rect.left() + space::MEDIUM + self.depth as f32 * size::INDENT;
        if let Some(is_open) = self.fold {
            let arrow = if is_open { Icon::ChevronDown } else { Icon::ChevronRight };
            theme::paint_icon(painter, pos2(x + size::ICON / 2.0, rect.center().y), arrow, colors.text_quiet);
        }
        if self.fold.is_some() || self.is_leaf {
            x += size::ICON + space::SMALL;
        }
        let gap = space::SMALL + space::TINY;
        let right = rect.right() - space::LARGE;
        let galleys = fit(painter, &pieces, right - x - gap * pieces.len().saturating_sub(1) as f32);
        let width_of = |galleys: &[Arc<Galley>]| galleys.iter().map(|galley| galley.size().x + gap).sum::<f32>();
        let (leading, trailing) = galleys.split_at(self.leading.len());
        let free = Rangef::new(x + width_of(leading), right - width_of(trailing) + gap);
        for (mut x, galleys) in [(x, leading), (free.max, trailing)] {
            for galley in galleys {
                painter.galley(pos2(x, rect.center().y - galley.size().y / 2.0), galley.clone(), colors.text);
                x += galley.size().x + gap;
            }
        }
        if let Some(aside) = &self.aside {
            paint_aside(painter, aside, rect, free.shrink(space::LARGE));
        }
        let shortened: Vec<_> =
            pieces.iter().zip(&galleys).filter_map(|(piece, galley)| piece.unless_shown_by(galley)).collect();
        if shortened.is_empty() || self.has_own_tooltip {
            return response;
        }
        response.on_hover_ui(|ui| shortened.into_iter().for_each(|text| _ = ui.label(text)))
    }
}

fn paint_aside(painter: &Painter, aside: &Piece, row: Rect, free: Rangef) {
    let left = free.min.max(row.left() + row.width() * ASIDE_COLUMN);
    if free.max - left >= NARROWEST_ASIDE {
        let galley = elided(painter, aside, free.max - left);
        painter.galley(pos2(left, row.center().y - galley.size().y / 2.0), galley, Color32::PLACEHOLDER);
    }
}
