//! One entry of a plan: its objects and targets, what to know of it, then its changed fields or its patch.

use egui::{Align, Label, Layout, RichText, Ui};

use super::look;
use crate::analysis::plan::{Action, Entry, EntryKind, FieldChange, Remark, RemarkKind};
use crate::source::{Span, count, printable};
use crate::ui::command::Command;
use crate::ui::scene::Scene;
use crate::ui::theme::{self, Colors, Icon, font};
use crate::ui::widgets::{ListEvent, Piece, Row, RowList, icon_button, padded, prose, remainder, segmented, toolbar};

pub const LIST: &str = "Planned changes";
/// Later fields are shown on one line each, since the lines are worked out in every frame.
const FIELDS_UNFOLDED: usize = 20;

/// A row above the later fields.
enum Line<'a> {
    Title(&'a str),
    Place(String),
    Image {
        is_new: bool,
        reference: &'a str,
    },
    Remark(&'a Remark),
    Field(&'a FieldChange),
    /// A field whose lines follow.
    Path(&'a FieldChange),
    Text(&'a FieldChange, char, String),
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Page {
    #[default]
    Changes,
    Patch,
}

#[derive(Default)]
pub struct Detail {
    page: Page,
    current: Option<usize>,
}

impl Detail {
    /// For when another object is chosen.
    pub fn rewind(&mut self) {
        self.current = None;
    }

    pub fn show(&mut self, ui: &mut Ui, scene: &mut Scene<'_>, entry: &Entry, names_targets: bool) {
        let colors = theme::colors(ui.ctx());
        toolbar(ui, |ui| self.header(ui, scene, entry));
        let page = if has_patch(entry) { self.page } else { Page::Changes };
        let (lines, fields) = match page {
            Page::Changes => (lines_of(entry, names_targets), entry.fields.get(FIELDS_UNFOLDED..).unwrap_or_default()),
            Page::Patch => (Vec::new(), &entry.fields[..]),
        };
        let length = lines.len() + fields.len();
        if length == 0 {
            let is_new = matches!(entry.kind, EntryKind::Objects { action: Action::Create, .. });
            let text = if is_new { "The baseline does not have it." } else { "Only the baseline has it." };
            return drop(padded(ui, |ui| prose(ui, text, colors.text_quiet)));
        }
        let field = |index: usize| &fields[index - lines.len()];
        let event = RowList::new(LIST, length, self.current).show(ui, |ui, index| {
            let row = match (lines.get(index), page) {
                (Some(line), _) => line.row(entry, colors),
                (None, Page::Changes) => field_row(field(index), colors),
                (None, Page::Patch) => Row::new().with(Piece::code(json(&field(index).operation()), colors.text)),
            };
            row.selected(self.current == Some(index)).show(ui)
        });
        if let Some(ListEvent::Moved(index) | ListEvent::Activated(index)) = event {
            self.current = Some(index);
            let span = lines.get(index).map_or_else(|| field(index).span, |line| line.span(entry));
            if !span.is_none() {
                let is_step = event == Some(ListEvent::Moved(index));
                scene.send(if is_step { Command::Track(span) } else { Command::GoTo(span) });
            }
        }
    }

    fn header(&mut self, ui: &mut Ui, scene: &mut Scene<'_>, entry: &Entry) {
        let colors = theme::colors(ui.ctx());
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if has_patch(entry) {
                if icon_button(ui, Icon::Braces, "Copy the JSON patch").clicked() {
                    let patch: Vec<_> = entry.fields.iter().map(FieldChange::operation).collect();
                    scene.send(Command::Copy { what: "the patch", text: json(&patch) });
                }
                if segmented(ui, &mut self.page, &[(Page::Changes, "Changes"), (Page::Patch, "Patch")]) {
                    self.rewind();
                }
            }
            let name = match (&entry.kind, &entry.titles[..]) {
                (EntryKind::Objects { .. }, [only]) => only.clone(),
                (EntryKind::Objects { .. }, all) => count(all.len(), "object"),
                (EntryKind::Image(change), _) => change.columns().0.to_owned(),
                _ => entry.targets.first().map(ToString::to_string).unwrap_or_default(),
            };
            remainder(ui, |ui| {
                let title = |text: &str, color| Label::new(RichText::new(text).font(font::strong()).color(color));
                ui.add(title(entry.label(), look(&entry.kind, colors).1));
                ui.add(title(&printable(&name), colors.text_strong).truncate());
            });
        });
    }
}

fn has_patch(entry: &Entry) -> bool {
    matches!(entry.kind, EntryKind::Objects { has_patch: true, .. })
}

fn lines_of(entry: &Entry, names_targets: bool) -> Vec<Line<'_>> {
    let mut lines = Vec::new();
    match &entry.kind {
        EntryKind::Image(change) => {
            let sides = [(false, &change.old), (true, &change.new)].into_iter();
            lines.extend(sides.filter_map(|(is_new, side)| Some(Line::Image { is_new, reference: side.as_deref()? })));
        }
        EntryKind::Objects { .. } if entry.titles.len() == 1 => {}
        _ => lines.extend(entry.titles.iter().map(|title| Line::Title(title))),
    }
    lines.extend(entry.place_lines().into_iter().filter(|_| names_targets).map(Line::Place));
    lines.extend(entry.remarks.iter().map(Line::Remark));
    for field in entry.fields.iter().take(FIELDS_UNFOLDED) {
        match field.changed_lines() {
            None => lines.push(Line::Field(field)),
            Some(changed) => {
                lines.push(Line::Path(field));
                lines.extend(changed.into_iter().map(|(sign, text)| Line::Text(field, sign, text)));
            }
        }
    }
    lines
}

impl Line<'_> {
    fn span(&self, entry: &Entry) -> Span {
        match self {
            Self::Remark(remark) => remark.span,
            Self::Field(field) | Self::Path(field) | Self::Text(field, ..) => field.span,
            Self::Title(_) if entry.titles.len() > 1 => Span::NONE,
            Self::Title(_) | Self::Place(_) | Self::Image { .. } => entry.span,
        }
    }

    fn row(&self, entry: &Entry, colors: &Colors) -> Row {
        let with_icon = |icon, meaning| Row::new().with(Piece::icon(icon, colors.text_quiet, meaning));
        match self {
            Self::Title(title) => with_icon(look(&entry.kind, colors).0, "").with(Piece::prose(title, colors.text)),
            Self::Place(place) => with_icon(Icon::Layers, "in").with(Piece::text(place, colors.text_quiet)),
            Self::Image { is_new: true, reference } => {
                with_icon(Icon::Plus, "to").with(Piece::code(reference, colors.success))
            }
            Self::Image { reference, .. } => with_icon(Icon::Minus, "from").with(Piece::code(reference, colors.error)),
            Self::Remark(remark) => remark_row(remark, colors),
            Self::Field(field) => field_row(field, colors),
            Self::Path(field) => path_row(field, colors),
            Self::Text(_, sign, text) => {
                let color = match sign {
                    '-' => colors.error,
                    '+' => colors.success,
                    _ => colors.text_quiet,
                };
                Row::new().depth(2).with(Piece::code(format!("{sign} {text}"), color))
            }
        }
    }
}

fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

fn remark_row(remark: &Remark, colors: &Colors) -> Row {
    let (icon, color) = match remark.kind {
        RemarkKind::Error => (Icon::CircleX, colors.error),
        RemarkKind::AppliesOverOld | RemarkKind::Warning => (Icon::TriangleAlert, colors.warning),
        RemarkKind::ForcedBy => (Icon::Lock, colors.warning),
        RemarkKind::Data => (Icon::Database, colors.error),
        RemarkKind::Pods => (Icon::RotateCw, colors.text_quiet),
        RemarkKind::Kept | RemarkKind::Skipped => (Icon::Info, colors.warning),
        RemarkKind::ChangedFile => (Icon::Pencil, colors.text_quiet),
        RemarkKind::NoCrd | RemarkKind::Moved | RemarkKind::Before | RemarkKind::Tool | RemarkKind::Note => {
            (Icon::Info, colors.text_quiet)
        }
    };
    Row::new()
        .with(Piece::icon(icon, color, ""))
        .with(Piece::text(remark.kind.label(), color))
        .with(remark.path.as_ref().map(|path| Piece::path(path, colors.text_strong)))
        .with(Piece::prose(&remark.text, colors.text))
}

fn path_row(field: &FieldChange, colors: &Colors) -> Row {
    let (icon, meaning) = match (&field.old, &field.new) {
        (None, _) => (Icon::Plus, "added"),
        (_, None) => (Icon::Minus, "removed"),
        _ => (Icon::Pencil, "changed"),
    };
    Row::new().with(Piece::icon(icon, colors.text_quiet, meaning)).with(Piece::path(&field.path, colors.text))
}

fn field_row(field: &FieldChange, colors: &Colors) -> Row {
    let (old, new) = field.excerpts();
    let arrow = (old.is_some() && new.is_some()).then(|| Piece::icon(Icon::ArrowRight, colors.text_quiet, "to"));
    path_row(field, colors)
        .with(old.map(|text| Piece::code(text, colors.error)))
        .with(arrow)
        .with(new.map(|text| Piece::code(text, colors.success)))
}
