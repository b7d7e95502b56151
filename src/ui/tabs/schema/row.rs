//! One field as a row, saying as much as there is room for.

use egui::Ui;

use super::details::{mark_icon, values};
use crate::analysis::explain::{self, Explanation, Field, Mark};
use crate::manifest::Object;
use crate::ui::theme::{self, Colors, Icon, size};
use crate::ui::widgets::{Piece, Row};

const MOST_VALUES: usize = 3;
/// More than a row has room for.
const MOST_WORDS: usize = 40;

/// What a row leaves out is still in the details.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Room {
    NameOnly,
    ForNotes,
    ForReach,
}

pub fn field_row(ui: &Ui, listed: &explain::Row, explanation: &Explanation, object: Option<&Object>) -> Row {
    let (field, colors) = (&listed.field, theme::colors(ui.ctx()));
    let room = match ui.available_width() - listed.depth as f32 * size::INDENT {
        width if width < size::TOOLTIP / 2.0 => Room::NameOnly,
        width if width < size::TOOLTIP => Room::ForNotes,
        _ => Room::ForReach,
    };
    let row = if field.has_children() { Row::new().fold(listed.is_open) } else { Row::new().leaf() };
    let name = Piece::strong(field.name(), if listed.is_match { colors.text_strong } else { colors.text_quiet });
    let note = |applies: bool, text, color| (applies && room >= Room::ForNotes).then(|| Piece::small(text, color));
    let row = row
        .depth(listed.depth)
        .with(name)
        .with((room >= Room::ForNotes).then(|| Piece::code(field.type_label(), colors.text_quiet)))
        .with(field.shape.map(|shape| Piece::small(shape.label(), colors.code_keyword)))
        .with(note(field.required, "required", colors.warning))
        .with(note(field.is_immutable(), "immutable", colors.warning))
        .with(note(field.inferred && explanation.kind.is_some(), "inferred", colors.text_quiet))
        .with(object.and_then(|object| value_piece(object, field, colors)))
        .aside(field.description().map(|text| Piece::small(first_sentence(&text), colors.text_quiet)));
    let marks = explanation.marks.at(&field.path).map(|mark| mark_pieces(mark, room, colors));
    marks.into_iter().flatten().fold(row, Row::trailing)
}

fn first_sentence(description: &str) -> String {
    let mut sentence = Vec::new();
    for word in description.split_whitespace().take(MOST_WORDS) {
        sentence.push(word);
        if word.ends_with('.') && !matches!(word.trim_start_matches('('), "e.g." | "i.e.") {
            break;
        }
    }
    sentence.join(" ").replace('`', "")
}

fn value_piece(object: &Object, field: &Field, colors: &Colors) -> Option<Piece> {
    let mut texts = values(object, field).map(|(_, text)| text).peekable();
    texts.peek()?;
    if field.has_children() {
        return Some(Piece::icon(Icon::Check, colors.code_string, "set"));
    }
    let shown: Vec<_> = texts.by_ref().take(MOST_VALUES).collect();
    let more = if texts.next().is_some() { ", …" } else { "" };
    Some(Piece::code(format!("= {}{more}", shown.join(", ")), colors.code_string))
}

fn mark_pieces(mark: &Mark, room: Room, colors: &Colors) -> [Option<Piece>; 4] {
    let label = mark.target.as_ref().map_or_else(|| mark.label(), ToString::to_string);
    let tool = |name: &str, reaches: bool| {
        let (sign, color) = if reaches { ("✓", colors.success) } else { ("✕", colors.text_quiet) };
        (room == Room::ForReach).then(|| Piece::small(format!("{sign} {name}"), color))
    };
    [
        Some(Piece::icon(mark_icon(mark), colors.accent, "marked")),
        (room >= Room::ForNotes).then(|| Piece::small(label, colors.accent)),
        tool("kustomize", mark.kustomize),
        tool("Skaffold", mark.skaffold),
    ]
}
