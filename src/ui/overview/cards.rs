//! The row of cards at the top of the overview. Each sums up a page, and shows it when clicked.

use egui::accesskit::Role;
use egui::{Color32, Rect, Response, Sense, StrokeKind, Ui, WidgetInfo, pos2, vec2};

use crate::ui::theme::{self, Colors, Icon, font, radius, size, space};
use crate::ui::widgets::{Piece, elided};

const HEIGHT: f32 = 78.0;
/// In a lower window, the list needs the room more than the cards' last line.
const ROOM_FOR_DETAILS: f32 = 400.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Page {
    #[default]
    Images,
    Problems,
    Gaps,
    Changes,
}

/// A colour by its meaning, for what is worked out before the theme is known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tone {
    Error,
    Warning,
    Accent,
    Success,
    #[default]
    Quiet,
}

#[derive(Default)]
pub struct Card {
    pub headline: String,
    pub detail: String,
    pub tone: Tone,
}

impl Card {
    pub fn new(tone: Tone, headline: impl Into<String>, detail: impl Into<String>) -> Self {
        Self { headline: headline.into(), detail: detail.into(), tone }
    }
}

impl Tone {
    pub fn color(self, colors: &Colors) -> Color32 {
        match self {
            Self::Error => colors.error,
            Self::Warning => colors.warning,
            Self::Accent => colors.accent,
            Self::Success => colors.success,
            Self::Quiet => colors.text_quiet,
        }
    }
}

impl Page {
    fn title(self) -> &'static str {
        match self {
            Self::Images => "Images",
            Self::Problems => "Problems",
            Self::Gaps => "Not seen",
            Self::Changes => "Since the last commit",
        }
    }

    fn icon(self, tone: Tone) -> Icon {
        match (self, tone) {
            (Self::Images, _) => Icon::Package,
            (Self::Problems, Tone::Error) => Icon::CircleX,
            (Self::Problems, Tone::Warning) => Icon::TriangleAlert,
            (Self::Problems, _) => Icon::CircleCheck,
            (Self::Gaps, Tone::Success) => Icon::Eye,
            (Self::Gaps, _) => Icon::EyeOff,
            (Self::Changes, _) => Icon::GitCompare,
        }
    }
}

/// Returns whether another page was chosen.
pub fn show(ui: &mut Ui, chosen: &mut Page, cards: [(Page, &Card); 4]) -> bool {
    let height = if ui.available_height() > ROOM_FOR_DETAILS { HEIGHT } else { HEIGHT - size::LINE };
    let (_, area) = ui.allocate_space(vec2(ui.available_width(), height + space::LARGE + space::MEDIUM));
    let width = (area.width() - 2.0 * space::LARGE + space::MEDIUM) / cards.len() as f32;
    let before = *chosen;
    for (position, (page, card)) in cards.into_iter().enumerate() {
        let corner = area.min + vec2(space::LARGE + position as f32 * width, space::LARGE);
        let rect = Rect::from_min_size(corner.round(), vec2((width - space::MEDIUM).round(), height));
        if show_card(ui, rect, page, card, page == before).clicked() {
            *chosen = page;
        }
    }
    *chosen != before
}

fn show_card(ui: &Ui, rect: Rect, page: Page, card: &Card, is_chosen: bool) -> Response {
    let (colors, painter) = (theme::colors(ui.ctx()), ui.painter_at(rect));
    let response = ui.interact(rect, egui::Id::unique(("card", page)), Sense::click());
    let name = || format!("{}: {}. {}", page.title(), card.headline, card.detail);
    response.widget_info(|| WidgetInfo::selected(Role::Button, true, is_chosen, name()));
    let is_lit = response.hovered() || response.has_focus();
    let (fill, outline) = match (is_chosen, is_lit) {
        (true, _) => (colors.accent_wash, colors.accent),
        (false, true) => (colors.hover, colors.border_strong),
        (false, false) => (colors.panel, colors.border),
    };
    painter.rect(rect, radius::POPUP, fill, (size::HAIRLINE, outline), StrokeKind::Inside);
    let inside = rect.shrink2(vec2(space::LARGE, space::MEDIUM));
    let line = |piece: Piece, indent: f32, middle: f32| {
        let galley = elided(&painter, &piece, inside.width() - indent);
        painter.galley(
            pos2(inside.left() + indent, inside.top() + middle - galley.size().y / 2.0),
            galley,
            colors.text,
        );
    };
    let icon_centre = inside.min + vec2(size::ICON / 2.0, 9.0);
    theme::paint_icon(&painter, icon_centre, page.icon(card.tone), card.tone.color(colors));
    line(
        Piece::new(page.title(), font::small_strong(), colors.text_quiet),
        size::ICON + space::SMALL + space::TINY,
        9.0,
    );
    line(Piece::new(&card.headline, font::heading(), colors.text_strong), 0.0, 31.0);
    if rect.height() >= HEIGHT {
        line(Piece::small(&card.detail, colors.text_quiet), 0.0, 53.0);
    }
    if card.detail.is_empty() { response } else { response.on_hover_text(&card.detail) }
}
