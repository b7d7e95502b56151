//! Completion for a rule's first field, from what the workspace holds.

use std::collections::BTreeSet;

use egui::{Key, Modifiers, Popup, Response, Ui};

use crate::manifest::ImageRef;
use crate::rewrite::RuleKind;
use crate::ui::scene::Model;
use crate::ui::theme::{self, size};
use crate::ui::widgets::{Piece, Row};

const MOST_SHOWN: usize = 8;

#[derive(Default)]
pub struct Suggester {
    /// Gathered when a field gains the focus, so that typing does not change what is offered.
    candidates: Vec<String>,
    owner: Option<egui::Id>,
    highlighted: usize,
}

impl Suggester {
    /// Call right after the field is shown. Returns whether a suggestion was taken.
    pub fn show(&mut self, ui: &Ui, field: &Response, text: &mut String, kind: RuleKind, model: &Model) -> bool {
        if field.has_focus() && self.owner != Some(field.id) {
            *self = Self { candidates: candidates(kind, model), owner: Some(field.id), highlighted: 0 };
        }
        if self.owner != Some(field.id) {
            return false;
        }
        let typed = text.trim().to_lowercase();
        let matching = self.candidates.iter().filter(|candidate| candidate.to_lowercase().contains(&typed));
        let offered: Vec<_> = matching.take(MOST_SHOWN).collect();
        let is_complete = offered.iter().any(|&candidate| candidate == text);
        let pressed = |key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        let mut taken = None;
        let mut is_under_pointer = false;
        if !offered.is_empty() && !is_complete {
            let step = usize::from(pressed(Key::ArrowDown)) + usize::from(pressed(Key::ArrowUp)) * (offered.len() - 1);
            self.highlighted = (self.highlighted + step) % offered.len();
            taken = pressed(Key::Enter).then_some(self.highlighted);
            let popup = Popup::from_response(field).accessible_name("Suggestions").show(|ui| {
                ui.set_width(field.rect.width().max(size::TOOLTIP * 0.75));
                ui.spacing_mut().item_spacing.y = 0.0;
                for (index, candidate) in offered.iter().enumerate() {
                    let row = Row::new().with(Piece::code(candidate, theme::colors(ui.ctx()).text));
                    if row.selected(index == self.highlighted).show(ui).clicked() {
                        taken = Some(index);
                    }
                }
            });
            is_under_pointer = popup.is_some_and(|popup| popup.response.contains_pointer());
        }
        if let Some(index) = taken {
            text.clone_from(offered[index]);
        }
        if taken.is_some() || !(field.has_focus() || is_under_pointer) {
            self.owner = None;
        }
        taken.is_some()
    }
}

fn candidates(kind: RuleKind, model: &Model) -> Vec<String> {
    let inventories = model.snapshot.built.iter().flat_map(|built| [built.inventory(), built.unrendered_values()]);
    let all: Vec<_> =
        inventories.flat_map(|it| it.indexes().map(move |index| (it.object(index), it.sites(index)))).collect();
    let images = all.iter().flat_map(|(_, sites)| sites.images()).map(|site| ImageRef::split(&site.value));
    let found: BTreeSet<String> = match kind {
        RuleKind::Image => images.map(|image| image.name.to_owned()).collect(),
        RuleKind::Registry => images.map(|image| image.registry().to_owned()).collect(),
        RuleKind::Rename => {
            let objects = model.snapshot.built.iter().flat_map(|built| &built.build.objects);
            objects.map(|object| format!("{}/{}", object.kind(), object.name())).collect()
        }
        RuleKind::Replicas => all
            .iter()
            .filter(|(_, sites)| !sites.replicas.is_empty())
            .map(|(object, _)| object.name().to_owned())
            .collect(),
        _ => BTreeSet::new(),
    };
    found.into_iter().collect()
}
