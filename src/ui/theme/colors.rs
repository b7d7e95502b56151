//! The dark and the light palette. All surfaces and washes are opaque, so their contrast can be tested.

use egui::{Color32, Context, Theme};

use crate::source::Severity;

/// Any text role is readable on any surface or wash, but `on_accent`, which is for `accent_fill` alone.
pub struct Colors {
    // Surfaces.
    /// Behind code and the graph.
    pub canvas: Color32,
    /// Side panels and bars.
    pub panel: Color32,
    /// Menus, tooltips and dialogs.
    pub popup: Color32,
    /// Buttons and badges at rest.
    pub control: Color32,
    pub hover: Color32,
    /// The selected row, and selected text.
    pub selection: Color32,
    pub current_line: Color32,

    // Lines and fills that carry no text.
    pub border: Color32,
    /// Outlines of inputs and popups, scroll handles, arrows.
    pub border_strong: Color32,
    pub shadow: Color32,

    /// The one primary button of a view.
    pub accent_fill: Color32,
    pub on_accent: Color32,

    // Text and icons.
    pub text: Color32,
    pub text_strong: Color32,
    pub text_quiet: Color32,
    /// Links and the focus ring.
    pub accent: Color32,
    pub success: Color32,
    pub warning: Color32,
    pub error: Color32,

    // Washes behind a line or a banner.
    pub accent_wash: Color32,
    pub success_wash: Color32,
    pub warning_wash: Color32,
    pub error_wash: Color32,
    // Stronger washes behind a few words.
    pub added_word: Color32,
    pub removed_word: Color32,
    pub found_word: Color32,

    // Code. Comments and punctuation are `text_quiet`.
    pub code_key: Color32,
    pub code_string: Color32,
    /// Numbers, booleans and null.
    pub code_constant: Color32,
    /// Anchors, aliases, tags and block scalar headers.
    pub code_keyword: Color32,
}

/// The palette of the theme in use.
pub fn colors(ctx: &Context) -> &'static Colors {
    Colors::of(ctx.theme())
}

impl Colors {
    pub fn of(theme: Theme) -> &'static Self {
        match theme {
            Theme::Dark => &DARK,
            Theme::Light => &LIGHT,
        }
    }

    pub fn severity(&self, severity: Severity) -> Color32 {
        match severity {
            Severity::Error => self.error,
            Severity::Warning => self.warning,
            Severity::Note => self.accent,
        }
    }

    pub fn severity_wash(&self, severity: Severity) -> Color32 {
        match severity {
            Severity::Error => self.error_wash,
            Severity::Warning => self.warning_wash,
            Severity::Note => self.accent_wash,
        }
    }
}

const fn rgb(hex: u32) -> Color32 {
    let [_, red, green, blue] = hex.to_be_bytes();
    Color32::from_rgb(red, green, blue)
}

static DARK: Colors = Colors {
    canvas: rgb(0x101216),
    panel: rgb(0x16191e),
    popup: rgb(0x1d2128),
    control: rgb(0x22262e),
    hover: rgb(0x292e38),
    selection: rgb(0x1d3459),
    current_line: rgb(0x181b21),
    border: rgb(0x272b34),
    border_strong: rgb(0x434a58),
    shadow: Color32::from_black_alpha(130),
    accent_fill: rgb(0x2b6be0),
    on_accent: rgb(0xffffff),
    text: rgb(0xd2d7e0),
    text_strong: rgb(0xf5f7fa),
    text_quiet: rgb(0x98a1b0),
    accent: rgb(0x7ab0ff),
    success: rgb(0x62cf92),
    warning: rgb(0xeab85c),
    error: rgb(0xff8a8a),
    accent_wash: rgb(0x16233a),
    success_wash: rgb(0x12241c),
    warning_wash: rgb(0x292213),
    error_wash: rgb(0x2a171b),
    added_word: rgb(0x133e28),
    removed_word: rgb(0x592228),
    found_word: rgb(0x44340b),
    code_key: rgb(0x8fb8ee),
    code_string: rgb(0xd5d9e0),
    code_constant: rgb(0xdfb184),
    code_keyword: rgb(0xc9a6ee),
};

static LIGHT: Colors = Colors {
    canvas: rgb(0xffffff),
    panel: rgb(0xf6f7f9),
    popup: rgb(0xffffff),
    control: rgb(0xeaecf0),
    hover: rgb(0xe1e4ea),
    selection: rgb(0xd2e3fc),
    current_line: rgb(0xf5f7fa),
    border: rgb(0xdfe2e8),
    border_strong: rgb(0xb4bac6),
    shadow: Color32::from_black_alpha(36),
    accent_fill: rgb(0x1f62d6),
    on_accent: rgb(0xffffff),
    text: rgb(0x272c35),
    text_strong: rgb(0x0c0f14),
    text_quiet: rgb(0x586170),
    accent: rgb(0x1656c0),
    success: rgb(0x0c6b3a),
    warning: rgb(0x845200),
    error: rgb(0xb31d2c),
    accent_wash: rgb(0xe9f1fe),
    success_wash: rgb(0xe8f8ee),
    warning_wash: rgb(0xfdf4dc),
    error_wash: rgb(0xfeeeee),
    added_word: rgb(0xb6ecc9),
    removed_word: rgb(0xfed3d3),
    found_word: rgb(0xfbe38e),
    code_key: rgb(0x21569f),
    code_string: rgb(0x272c35),
    code_constant: rgb(0x91480c),
    code_keyword: rgb(0x7440b0),
};

#[cfg(test)]
mod tests {
    use egui::Rgba;

    use super::*;

    /// As WCAG 2 defines it.
    fn contrast(one: Color32, other: Color32) -> f32 {
        let [one, other] =
            [one, other].map(Rgba::from).map(|linear| 0.2126 * linear.r() + 0.7152 * linear.g() + 0.0722 * linear.b());
        (one.max(other) + 0.05) / (one.min(other) + 0.05)
    }

    macro_rules! roles {
        ($colors:ident: $($role:ident)*) => { [$((stringify!($role), $colors.$role)),*] };
    }

    #[test]
    fn black_on_white_is_21_to_1() {
        assert!((contrast(Color32::BLACK, Color32::WHITE) - 21.0).abs() < 0.01);
    }

    #[test]
    fn every_text_role_is_readable_on_every_surface_and_wash() {
        for theme in [Theme::Dark, Theme::Light] {
            let colors = Colors::of(theme);
            let texts = roles!(colors: text text_strong text_quiet accent success warning error
                code_key code_string code_constant code_keyword);
            let grounds = roles!(colors: canvas panel popup control hover selection current_line
                accent_wash success_wash warning_wash error_wash added_word removed_word found_word);
            for (text_role, text) in texts {
                for (ground_role, ground) in grounds {
                    let ratio = contrast(text, ground);
                    assert!(ratio >= 4.5, "{theme:?}: {text_role} on {ground_role} is {ratio:.2}:1");
                }
            }
            assert!(contrast(colors.on_accent, colors.accent_fill) >= 4.5, "{theme:?}: on_accent");
        }
    }
}
