//! Inter for words, JetBrains Mono for code, Lucide for icons.

use std::sync::Arc;

use egui::epaint::text::VariationCoords;
use egui::{FontData, FontDefinitions, FontFamily, FontId, FontTweak};

// As Debian ships them, in fonts-inter-variable 4.0~beta7 and fonts-jetbrains-mono 2.242.
const INTER: &[u8] = include_bytes!("../../../assets/fonts/Inter-roman.var.ttf");
const JETBRAINS_MONO: &[u8] = include_bytes!("../../../assets/fonts/JetBrainsMono-Regular.ttf");

const SEMIBOLD: &str = "semibold";
/// A family of its own, because Inter has other glyphs at the icons' code points.
const ICONS: &str = "icons";

pub fn body() -> FontId {
    FontId::proportional(13.0)
}

/// Captions, counts and badges.
pub fn small() -> FontId {
    FontId::proportional(11.5)
}

/// Titles of panels and rows.
pub fn strong() -> FontId {
    semibold(13.0)
}

/// Headers of lists and sections.
pub fn small_strong() -> FontId {
    semibold(11.5)
}

pub fn heading() -> FontId {
    semibold(16.0)
}

pub fn code() -> FontId {
    FontId::monospace(12.5)
}

/// Paths and values in rows.
pub fn small_code() -> FontId {
    FontId::monospace(11.5)
}

/// For text in a drawing that can be zoomed.
pub fn code_at(size: f32) -> FontId {
    FontId::monospace(size)
}

pub fn icons(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name(ICONS.into()))
}

fn semibold(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name(SEMIBOLD.into()))
}

pub(super) fn definitions() -> FontDefinitions {
    let inter = without_ligatures(INTER);
    let weight = FontTweak { coords: VariationCoords::new([(b"wght", 600.0)]), ..FontTweak::default() };
    let faces = [
        ("text", inter.clone()),
        (SEMIBOLD, inter.tweak(weight)),
        ("code", without_ligatures(JETBRAINS_MONO)),
        (ICONS, FontData::from_static(lucide_icons::LUCIDE_FONT_BYTES)),
    ];
    let families = [
        (FontFamily::Proportional, ["text", "code"]),
        (FontFamily::Monospace, ["code", "text"]),
        (FontFamily::Name(SEMIBOLD.into()), [SEMIBOLD, "code"]),
        (FontFamily::Name(ICONS.into()), [ICONS, "text"]),
    ];
    FontDefinitions {
        font_data: faces.into_iter().map(|(name, face)| (name.to_owned(), Arc::new(face))).collect(),
        families: families.into_iter().map(|(family, names)| (family, names.map(String::from).into())).collect(),
    }
}

/// `---`, `!=` and `2x4` must read as typed. egui has no switch for font features, so the table of
/// substitutions gets a name that no shaper looks for, and that keeps the font's directory sorted.
fn without_ligatures(font: &[u8]) -> FontData {
    let mut font = font.to_vec();
    if let Some(entry) = memchr::memmem::find(&font, b"GSUB") {
        font[entry..entry + 4].copy_from_slice(b"GSUX");
    }
    FontData::from_owned(font)
}

#[cfg(test)]
mod tests {
    use egui::{Color32, Context, RawInput};

    use super::*;

    fn lay_out(text: &str, font: &FontId) -> Arc<egui::Galley> {
        let ctx = Context::default();
        ctx.set_fonts(definitions());
        let mut galley = None;
        let mut output = ctx.run_ui(RawInput::default(), |ui| {
            galley = Some(ui.painter().layout_no_wrap(text.into(), font.clone(), Color32::WHITE));
        });
        output.textures_delta.clear();
        galley.unwrap()
    }

    #[test]
    fn an_arrow_stays_two_glyphs() {
        for font in [code(), body()] {
            let galley = lay_out("-> - >", &font);
            let height = |index: usize| galley.rows[0].glyphs[index].uv_rect.size.y;
            assert_eq!((height(0), height(1)), (height(3), height(5)));
        }
    }

    #[test]
    fn semibold_is_wider_than_regular() {
        assert!(lay_out("Deployment", &strong()).size().x > lay_out("Deployment", &body()).size().x);
    }
}
