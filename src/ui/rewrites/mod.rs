//! The rewrites panel: the recipe that the user is trying out, a card per rule.
//!
//! A card holds a draft, which may be half typed. The drafts that parse are the recipe, which the session previews;
//! no file changes until it is applied.

mod draft;
mod suggest;

use egui::containers::menu::MenuButton;
use egui::{Align, Button, Frame, Layout, Panel, RichText, ScrollArea, Ui};

use self::draft::{Draft, SECTIONS, form};
use self::suggest::Suggester;
use super::action::Action;
use super::command::Command;
use super::scene::{Model, Scene};
use super::theme::{self, Icon, font, radius, size, space};
use super::widgets::{
    Piece, elided, icon_button, padded, primary_button, prose, section_title, toolbar, wrapping_field,
};
use crate::analysis::plan::selectors_hit;
use crate::manifest::{ImageRef, RuleId};
use crate::rewrite::{Recipe, Rule, RuleKind};
use crate::source::{FileUpdate, count};

/// What an Apply wrote, and for which rules.
#[derive(Clone)]
pub struct Applied {
    pub updates: Vec<FileUpdate>,
    pub recipe: Recipe,
}

#[derive(Default)]
pub struct Rewrites {
    /// The last Apply, until it is undone.
    pub applied: Option<Applied>,
    drafts: Vec<Draft>,
    next_id: usize,
    /// The draft, and which of its fields, that gets the keyboard next.
    focus: Option<(usize, usize)>,
    suggester: Suggester,
    /// For each rule of the model with this revision, the objects that it would recreate.
    recreated: (u64, Vec<Vec<String>>),
}

impl Rewrites {
    /// The rules that are complete and valid.
    pub fn recipe(&self) -> Recipe {
        Recipe { rules: self.drafts.iter().filter_map(|draft| draft.rule()?.ok()).collect() }
    }

    pub fn is_empty(&self) -> bool {
        self.drafts.is_empty()
    }

    pub fn set_recipe(&mut self, recipe: &Recipe) {
        self.drafts.clear();
        recipe.rules.iter().for_each(|rule| self.add_rule(rule));
    }

    /// It takes the place of a rule for the same thing.
    pub fn add_rule(&mut self, rule: &Rule) {
        let draft = Draft::of(self.fresh_id(), rule);
        self.drafts.retain(|other| (other.kind, &other.fields[0]) != (draft.kind, &draft.fields[0]));
        self.drafts.push(draft);
    }

    pub fn start_image_rule(&mut self, image: &str) {
        self.start(RuleKind::Image, ImageRef::split(image).name);
    }

    pub fn start(&mut self, kind: RuleKind, first: &str) {
        let known =
            self.drafts.iter().find(|draft| draft.kind == kind && draft.fields[0] == first).map(|draft| draft.id);
        let id = known.unwrap_or_else(|| {
            let id = self.fresh_id();
            self.drafts.push(Draft { id, kind, fields: [first.to_owned(), String::new()] });
            id
        });
        self.focus = Some((id, usize::from(!first.is_empty())));
    }

    fn fresh_id(&mut self) -> usize {
        self.next_id += 1;
        self.next_id
    }

    pub fn show(&mut self, ui: &mut Ui, scene: &mut Scene<'_>) {
        self.find_recreated_objects(scene.model);
        toolbar(ui, |ui| self.show_header(ui, scene));
        let footer = |name| Panel::bottom(name).frame(Frame::new().inner_margin(space::LARGE)).resizable(false);
        if let Some(applied) = self.applied.as_ref().filter(|_| self.is_empty()) {
            footer("undo apply").show(ui, |ui| {
                ui.horizontal(|ui| {
                    ui.weak(format!("Wrote {}", count(applied.updates.len(), "file")));
                    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                        if ui.button(Action::UndoApply.label()).clicked() {
                            scene.send(Action::UndoApply);
                        }
                    });
                });
            });
        } else if !self.is_empty() {
            footer("apply").show(ui, |ui| {
                ui.add_enabled_ui(!scene.model.snapshot.recipe.is_empty(), |ui| {
                    if ui.vertical_centered_justified(|ui| primary_button(ui, "Apply to files…")).inner.clicked() {
                        scene.send(Action::ApplyRewrites);
                    }
                });
            });
        }
        ScrollArea::vertical().id_salt("rules").auto_shrink(false).show(ui, |ui| {
            padded(ui, |ui| {
                for (title, kinds) in SECTIONS {
                    self.show_section(ui, title, kinds, scene);
                }
                if self.drafts.is_empty() {
                    let hint =
                        "Try a rewrite here. The preview follows as you type, and no file changes until you apply it.";
                    prose(ui, hint, theme::colors(ui.ctx()).text_quiet);
                }
            });
        });
    }

    fn find_recreated_objects(&mut self, model: &Model) {
        if self.recreated.0 != model.revision {
            let names = |(id, rule): (RuleId, &Rule)| match rule.kind() {
                RuleKind::Label | RuleKind::SelectorLabel => (model.snapshot.built.iter())
                    .flat_map(|built| selectors_hit(&built.build.objects, id))
                    .map(|object| format!("{} {}", object.kind(), object.name()))
                    .collect(),
                _ => Vec::new(),
            };
            self.recreated = (model.revision, model.snapshot.recipe.iter().map(names).collect());
        }
    }

    fn show_header(&mut self, ui: &mut Ui, scene: &mut Scene<'_>) {
        ui.add_space(space::SMALL);
        ui.label(RichText::new("Rewrites").font(font::strong()).strong());
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if !self.drafts.is_empty() {
                for (icon, action) in [
                    (Icon::Trash2, Action::ClearRewrites),
                    (Icon::Terminal, Action::CopyCommandLine),
                    (Icon::BookmarkPlus, Action::SaveRecipe),
                ] {
                    if icon_button(ui, icon, action.label()).clicked() {
                        scene.send(action);
                    }
                }
            }
            let config = &scene.model.snapshot.config;
            if config.recipe_names().next().is_some() {
                egui::Popup::menu(&icon_button(ui, Icon::BookOpen, "Saved recipes")).show(|ui| {
                    let chosen = config.recipe_names().filter(|name| ui.button(*name).clicked()).last();
                    chosen
                        .and_then(|name| config.recipe(name))
                        .into_iter()
                        .for_each(|recipe| scene.send(Command::SetRecipe(recipe)));
                });
            }
        });
    }

    fn show_section(&mut self, ui: &mut Ui, title: &str, kinds: &[RuleKind], scene: &mut Scene<'_>) {
        ui.horizontal(|ui| {
            section_title(ui, title);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let (button, _) = MenuButton::from_button(
                    Button::new(theme::icon(Icon::Plus)).frame_when_inactive(false),
                )
                .ui(ui, |ui| {
                    for &kind in kinds {
                        if ui.button(form(kind).title).on_hover_text(kind.purpose()).clicked() {
                            scene.send(Action::AddRule(kind));
                        }
                    }
                });
                button.accessible_name(format!("Add a rule for {}", title.to_lowercase()));
            });
        });
        let mut removed = None;
        for position in 0..self.drafts.len() {
            if kinds.contains(&self.drafts[position].kind)
                && !ui.push_id(self.drafts[position].id, |ui| self.show_card(ui, position, scene.model)).inner
            {
                removed = Some(position);
            }
        }
        if let Some(position) = removed {
            self.drafts.remove(position);
        }
        if kinds.contains(&RuleKind::Image) {
            self.offer_selected_image(ui, scene);
        }
        ui.add_space(space::MEDIUM);
    }

    fn offer_selected_image(&mut self, ui: &mut Ui, scene: &Scene<'_>) {
        let Some(site) = scene.selected_image() else { return };
        let name = ImageRef::split(&site.value).name;
        let is_rewritten = scene
            .selected_object()
            .is_some_and(|object| object.changes_at(&site.path).any(|change| change.cause.rule.is_some()));
        if is_rewritten || self.drafts.iter().any(|draft| draft.kind == RuleKind::Image && draft.fields[0] == name) {
            return;
        }
        let colors = theme::colors(ui.ctx());
        let keys = Piece::small(Action::AddImageRule.shortcut_text(ui.ctx()), colors.text_quiet);
        let keys = elided(ui.painter(), &keys, f32::INFINITY);
        let label = Piece::text(format!("Rewrite {}", name.rsplit('/').next().unwrap_or(name)), colors.text);
        let label = elided(ui.painter(), &label, ui.available_width() - keys.size().x - size::ICON - 2.0 * space::HUGE);
        let button = Button::new((theme::icon(Icon::PencilLine), label)).right_text(keys);
        if ui
            .add_sized([ui.available_width(), size::ROW], button)
            .accessible_name("Rewrite the selected image")
            .on_hover_text(name)
            .clicked()
        {
            self.start_image_rule(name);
        }
    }

    /// Returns false if the rule is to be removed.
    fn show_card(&mut self, ui: &mut Ui, position: usize, model: &Model) -> bool {
        let colors = theme::colors(ui.ctx());
        let rule = self.drafts[position].rule();
        let id = model
            .snapshot
            .recipe
            .rules
            .iter()
            .position(|built| rule.as_ref().is_some_and(|rule| rule.as_ref() == Ok(built)));
        let mut is_kept = true;
        Frame::new().fill(colors.control).corner_radius(radius::POPUP).inner_margin(space::MEDIUM).show(ui, |ui| {
            ui.horizontal(|ui| {
                ui.label(RichText::new(form(self.drafts[position].kind).title).font(font::small_strong()));
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    is_kept = !icon_button(ui, Icon::X, "Remove this rule").clicked();
                    if let Some(id) = id {
                        show_hits(ui, model, RuleId(id));
                    }
                });
            });
            self.show_fields(ui, position, model);
            offer_tag(ui, &mut self.drafts[position]);
            if let Some(Err(cause)) = &rule {
                prose(ui, cause, colors.error);
            }
            if let Some([first, others @ ..]) = id.and_then(|id| self.recreated.1.get(id)).map(Vec::as_slice) {
                let others = if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
                prose(
                    ui,
                    &format!(
                        "This lands in a selector that cannot change, so {first}{others} must be deleted and recreated."
                    ),
                    colors.warning,
                );
            }
        });
        is_kept
    }

    fn show_fields(&mut self, ui: &mut Ui, position: usize, model: &Model) {
        let draft = &mut self.drafts[position];
        let fields = form(draft.kind).fields;
        for (index, (name, hint)) in fields.iter().enumerate() {
            let field = wrapping_field(ui, &mut draft.fields[index], name, hint);
            if self.focus.take_if(|focus| *focus == (draft.id, index)).is_some() {
                field.request_focus();
                field.scroll_to_me(None);
            }
            if index + 1 < fields.len() && self.suggester.show(ui, &field, &mut draft.fields[index], draft.kind, model)
            {
                self.focus = Some((draft.id, index + 1));
            }
        }
    }
}

fn show_hits(ui: &mut Ui, model: &Model, RuleId(rule): RuleId) {
    let colors = theme::colors(ui.ctx());
    let by_target =
        model.snapshot.built.iter().filter_map(|built| built.build.hits.get(rule)).filter(|&&hits| hits > 0);
    let (text, color) = match (by_target.clone().sum(), by_target.count()) {
        (0, _) => ("no hits".to_owned(), colors.warning),
        (hits, 1) => (count(hits, "hit"), colors.success),
        (hits, targets) => (format!("{} in {targets} targets", count(hits, "hit")), colors.success),
    };
    ui.label(RichText::new(text).font(font::small()).color(color));
}

fn offer_tag(ui: &mut Ui, draft: &mut Draft) {
    let Some(tag) = draft.bare_tag().map(|tag| format!(":{tag}")) else { return };
    prose(ui, "Without a colon, this replaces the image's name.", theme::colors(ui.ctx()).warning);
    if ui.add(Button::new(format!("Use the tag {tag}")).truncate()).clicked() {
        draft.fields[1] = tag;
    }
}
