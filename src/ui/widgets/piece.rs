//! A run of text in one font and colour, and how several of them share a width.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use egui::text::LayoutJob;
use egui::{Color32, FontId, Galley, Painter, RichText, TextFormat};

use super::notices::with_code;
use super::shorten::Cut;
use crate::source::printable;
use crate::ui::theme::{Icon, font, size};
use crate::yaml::FieldPath;

/// More than any row can show, and few enough to lay out at no cost.
const MOST_CHARACTERS: usize = 300;

#[derive(Clone)]
pub struct Piece {
    text: String,
    font: FontId,
    color: Color32,
    cut: Cut,
    /// What an icon means, for a screen reader.
    meaning: Option<&'static str>,
    /// Whether what stands between backticks is set as code.
    is_prose: bool,
    /// Bytes of the text, and the colour behind them.
    highlight: Option<(Range<usize>, Color32)>,
}

impl Piece {
    pub fn new(text: impl AsRef<str>, font: FontId, color: Color32) -> Self {
        let text = text.as_ref();
        let text = printable(&text[..text.floor_char_boundary(MOST_CHARACTERS * 4)]).replace(['\n', '\t'], " ");
        let cut = match font.family == font::code().family {
            true if text.contains(['/', '@']) && !text.contains([' ', '{']) => Cut::Segments,
            true => Cut::Middle,
            false => Cut::End,
        };
        Self { text, font, color, cut, meaning: None, is_prose: false, highlight: None }
    }

    pub fn text(text: impl AsRef<str>, color: Color32) -> Self {
        Self::new(text, font::body(), color)
    }

    /// A message, in which what stands between backticks is set as code.
    pub fn prose(text: impl AsRef<str>, color: Color32) -> Self {
        Self { is_prose: true, ..Self::text(text, color) }
    }

    pub fn strong(text: impl AsRef<str>, color: Color32) -> Self {
        Self::new(text, font::strong(), color)
    }

    pub fn small(text: impl AsRef<str>, color: Color32) -> Self {
        Self::new(text, font::small(), color)
    }

    /// Values, images and files.
    pub fn code(text: impl AsRef<str>, color: Color32) -> Self {
        Self::new(text, font::small_code(), color)
    }

    /// A line of a file in three parts, of which the middle one is highlighted.
    pub fn excerpt(parts: &[String; 3], color: Color32, behind: Color32) -> Self {
        let [start, length] = [&parts[0], &parts[1]].map(|part| Self::code(part, color).text.len());
        Self { highlight: Some((start..start + length, behind)), cut: Cut::End, ..Self::code(parts.concat(), color) }
    }

    /// In the narrower face, so that more of a deep path shows.
    pub fn path(path: &FieldPath, color: Color32) -> Self {
        Self::small(path.to_string(), color).cut(Cut::Steps)
    }

    pub fn icon(icon: Icon, color: Color32, meaning: &'static str) -> Self {
        Self {
            text: icon.unicode().into(),
            font: font::icons(size::ICON),
            color,
            cut: Cut::End,
            meaning: Some(meaning),
            is_prose: false,
            highlight: None,
        }
    }

    pub fn cut(self, cut: Cut) -> Self {
        Self { cut, ..self }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    pub(super) fn spoken(&self) -> Cow<'_, str> {
        self.meaning.map_or_else(|| self.shown_text(), Cow::Borrowed)
    }

    fn shown_text(&self) -> Cow<'_, str> {
        if self.is_prose { self.text.replace('`', "").into() } else { self.text.as_str().into() }
    }

    /// For a tooltip, unless `galley` shows all of it.
    pub(super) fn unless_shown_by(&self, galley: &Galley) -> Option<RichText> {
        let text = self.shown_text();
        (galley.text() != text).then(|| RichText::new(text).font(self.font.clone()))
    }

    fn lay_out(&self, painter: &Painter, text: String) -> Arc<Galley> {
        if self.is_prose {
            return painter.layout_job(with_code(&text, self.color));
        }
        if let Some((range, behind)) = &self.highlight {
            let [start, end] = [range.start, range.end].map(|offset| text.floor_char_boundary(offset));
            let mut job = LayoutJob::default();
            for (part, background) in [(0..start, None), (start..end, Some(*behind)), (end..text.len(), None)] {
                let format = TextFormat::simple(self.font.clone(), self.color);
                job.append(&text[part], 0.0, TextFormat { background: background.unwrap_or_default(), ..format });
            }
            return painter.layout_job(job);
        }
        painter.layout_no_wrap(text, self.font.clone(), self.color)
    }
}

/// Lays the pieces out in `room`, taking from the widest first.
pub(super) fn fit(painter: &Painter, pieces: &[&Piece], room: f32) -> Vec<Arc<Galley>> {
    let whole: Vec<_> = pieces.iter().map(|piece| piece.lay_out(painter, piece.text.clone())).collect();
    let mut widths: Vec<_> = whole.iter().map(|galley| galley.size().x).collect();
    if widths.iter().sum::<f32>() <= room {
        return whole;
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
    let mut galleys: Vec<_> = pieces.iter().map(|piece| elided(painter, piece, cap)).collect();
    // A cut between words leaves room over, which may hold a word of another piece.
    for (index, piece) in pieces.iter().enumerate().filter(|&(index, _)| whole[index].size().x > cap) {
        let spare = room - galleys.iter().map(|galley| galley.size().x).sum::<f32>();
        galleys[index] = elided(painter, piece, galleys[index].size().x + spare.max(0.0));
    }
    galleys
}

/// The piece in at most `width`.
pub fn elided(painter: &Painter, piece: &Piece, width: f32) -> Arc<Galley> {
    let mut galley = piece.lay_out(painter, piece.text.clone());
    if galley.size().x <= width {
        return galley;
    }
    for form in piece.cut.forms(&piece.text) {
        galley = piece.lay_out(painter, form);
        if galley.size().x <= width {
            return galley;
        }
    }
    let characters: Vec<char> = if piece.is_prose { &piece.text } else { galley.text() }.chars().collect();
    let mut kept = characters.len();
    while galley.size().x > width && kept > 1 {
        kept = ((kept as f32 * width / galley.size().x) as usize).clamp(1, kept - 1);
        galley = piece.lay_out(painter, piece.cut.keeping(&characters, kept));
    }
    galley
}
