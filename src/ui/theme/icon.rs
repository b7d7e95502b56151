//! The one icon family.

use egui::{Align2, Color32, Painter, Pos2, RichText};
pub use lucide_icons::Icon;

use super::{font, size};
use crate::source::Severity;

/// For labels and buttons: `ui.button((icon(Icon::Save), "Save"))`.
pub fn icon(icon: Icon) -> RichText {
    RichText::new(icon.unicode()).font(font::icons(size::ICON))
}

pub fn paint_icon(painter: &Painter, center: Pos2, icon: Icon, color: Color32) {
    painter.text(center, Align2::CENTER_CENTER, icon.unicode(), font::icons(size::ICON), color);
}

/// Each severity has its own shape, so that colour is never the only sign.
pub fn severity_icon(severity: Severity) -> Icon {
    match severity {
        Severity::Error => Icon::CircleX,
        Severity::Warning => Icon::TriangleAlert,
        Severity::Note => Icon::Info,
    }
}
