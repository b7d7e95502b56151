//! The one row of every tree and list: an indent, a fold arrow, an icon, text, and more text at the right.

use std::sync::Arc;

use egui::accesskit::Role;
use egui::{Color32, FontId, Galley, Painter, Response, Sense, Ui, WidgetInfo, pos2, vec2};

use crate::source::printable;
use crate::ui::theme::{self, Icon, font, size, space};

/// More than any row can show, and few enough to lay out at no cost.
const MOST_CHARACTERS: usize = 300;

#[derive(Clone)]
pub struct Piece {
    text: String,
    font: FontId,
    color: Color32,
    /// What an icon means, for a screen reader.
    meaning: Option<&'static str>,
}

impl Piece {
    pub fn new(text: impl AsRef<str>, font: FontId, color: Color32) -> Self {
        let text = text.as_ref();
        let text = printable(&text[..text.floor_char_boundary(MOST_CHARACTERS * 4)]).replace(['\n', '\t'], " ");
        Self { text, font, color, meaning: None }
    }

    pub fn text(text: impl AsRef<str>, color: Color32) -> Self {
        Self::new(text, font::body(), color)
    }

    pub fn strong(text: impl AsRef<str>, color: Color32) -> Self {
        Self::new(text, font::strong(), color)
    }

    pub fn small(text: impl AsRef<str>, color: Color32) -> Self {
        Self::new(text, font::small(), color)
    }

    /// Paths and values, which shorten in the middle.
    pub fn code(text: impl AsRef<str>, color: Color32) -> Self {
        Self::new(text, font::small_code(), color)
    }

    pub fn icon(icon: Icon, color: Color32, meaning: &'static str) -> Self {
        Self { text: icon.unicode().into(), font: font::icons(size::ICON), color, meaning: Some(meaning) }
    }

    fn spoken(&self) -> &str {
        self.meaning.unwrap_or(&self.text)
    }
}

#[derive(Default)]
pub struct Row {
    depth: usize,
    /// Whether it is open, for a row that can fold.
    fold: Option<bool>,
    is_leaf: bool,
    leading: Vec<Piece>,
    trailing: Vec<Piece>,
    is_selected: bool,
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
        self.leading.extend(piece.into().filter(|piece| !piece.text.is_empty()));
        self
    }

    pub fn trailing(mut self, piece: impl Into<Option<Piece>>) -> Self {
        self.trailing.extend(piece.into().filter(|piece| !piece.text.is_empty()));
        self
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
        let (galleys, is_shortened) = fit(painter, &pieces, right - x - gap * pieces.len().saturating_sub(1) as f32);
        let trailing_width: f32 = galleys[self.leading.len()..].iter().map(|galley| galley.size().x + gap).sum();
        for (index, galley) in galleys.into_iter().enumerate() {
            if index == self.leading.len() {
                x = right - trailing_width + gap;
            }
            let position = pos2(x, rect.center().y - galley.size().y / 2.0);
            x += galley.size().x + gap;
            painter.galley(position, galley, colors.text);
        }
        if is_shortened { response.on_hover_text(name()) } else { response }
    }
}

/// Lays the pieces out in `room`, taking from the widest first.
fn fit(painter: &Painter, pieces: &[&Piece], room: f32) -> (Vec<Arc<Galley>>, bool) {
    let whole: Vec<_> = pieces.iter().map(|piece| lay_out(painter, piece, piece.text.clone())).collect();
    let mut widths: Vec<_> = whole.iter().map(|galley| galley.size().x).collect();
    if widths.iter().sum::<f32>() <= room {
        return (whole, false);
    }
    widths.sort_by(f32::total_cmp);
    let (mut left, mut cap) = (room, room);
    for (index, width) in widths.iter().enumerate() {
        cap = left / (widths.len() - index) as f32;
        if *width > cap {
            break;
        }
        left -= width;
    }
    (pieces.iter().map(|piece| elided(painter, piece, cap)).collect(), true)
}

fn lay_out(painter: &Painter, piece: &Piece, text: String) -> Arc<Galley> {
    painter.layout_no_wrap(text, piece.font.clone(), piece.color)
}

/// The piece in at most `width`: code loses its middle, and prose its end.
pub fn elided(painter: &Painter, piece: &Piece, width: f32) -> Arc<Galley> {
    let mut galley = lay_out(painter, piece, piece.text.clone());
    let characters: Vec<char> = piece.text.chars().collect();
    let is_code = piece.font.family == font::code().family;
    let mut kept = characters.len();
    while galley.size().x > width && kept > 1 {
        kept = ((kept as f32 * width / galley.size().x) as usize).clamp(1, kept - 1);
        let head = if is_code { kept / 3 } else { kept };
        let tail = &characters[characters.len() - (kept - head)..];
        galley = lay_out(painter, piece, characters[..head].iter().chain(&['…']).chain(tail).collect());
    }
    galley
}
