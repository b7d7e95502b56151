//! The look of the window: colours by role, one scale of sizes, fonts and icons.

mod colors;
pub mod font;
mod icon;
mod scale;
mod style;

pub use colors::{Colors, colors};
pub use icon::{Icon, icon, paint_icon, severity_icon};
pub use scale::{radius, size, space};

use egui::{Context, Theme};

/// Call once, before the first frame: egui takes up new fonts only when a frame begins.
pub fn install(ctx: &Context) {
    ctx.set_fonts(font::definitions());
    for theme in [Theme::Dark, Theme::Light] {
        ctx.style_mut_of(theme, |style| style::apply(style, Colors::of(theme)));
    }
}
