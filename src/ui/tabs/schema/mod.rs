//! The Schema tab: how the selected object's kind is built, or any other kind.
//!
//! The topic is a kind and a version. It follows the selection until the user picks another, and its `Page` holds
//! all that the three views show.

mod changes;
mod details;
mod example;
mod page;
mod pickers;
mod row;
#[cfg(test)]
mod tests;
mod tree;

use std::cmp::Reverse;

use egui::{Align, Layout, Ui};

use self::page::{Page, Topic};
use self::pickers::KindPicker;
use self::tree::Tree;
use crate::analysis::explain::{Field, html};
use crate::manifest::{GroupKind, Object};
use crate::source::Severity;
use crate::ui::action::Action;
use crate::ui::background::Background;
use crate::ui::command::Command;
use crate::ui::scene::{Scene, Selection};
use crate::ui::theme::{Icon, size};
use crate::ui::widgets::{self, Edge};
use crate::yaml::FieldPath;

/// The share of the tab that the details take at first.
const DETAILS_SHARE: f32 = 0.32;
const WIDTH_FOR_ONE_TOOLBAR: f32 = size::TOOLTIP * 1.5;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Placement {
    AmongTabs,
    /// In the class layout: the details are below the tree, and the editor follows the tree's cursor.
    BesideEditor,
}

/// What a menu asks of the tab, for the kind that it shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SchemaAction {
    StartExample,
    ExportPage,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum View {
    #[default]
    Fields,
    Changes,
    Example,
}

#[derive(Default)]
pub struct SchemaTab {
    topic: Topic,
    view: View,
    /// The selection that the tab last followed. A kind picked by hand stays until the selection changes.
    followed: Option<Selection>,
    /// A selection that the tree asked for. Following it would take the tree off a field that the object does not set.
    sent: Option<Selection>,
    /// The topic and the model's revision that were last sent for reading.
    requested: Option<(Topic, u64)>,
    reader: Background<Option<Page>>,
    page: Option<Result<Option<Page>, String>>,
    kind_picker: KindPicker,
    tree: Tree,
    changes: changes::Changes,
    example: example::ExampleView,
    /// Waits until the page is that of the selection.
    pub requested_action: Option<SchemaAction>,
}

impl SchemaTab {
    pub fn show(&mut self, ui: &mut Ui, scene: &mut Scene<'_>, placement: Placement) {
        self.follow_selection(scene);
        self.refresh(ui, scene);
        let action = self.requested_action.take_if(|_| !self.reader.is_busy());
        let page = match self.page.take() {
            Some(Ok(Some(page))) => page,
            other => return self.show_absence(ui, other),
        };
        match action {
            Some(SchemaAction::StartExample) => {
                self.view = View::Example;
                self.example.start_file(scene, &page);
            }
            Some(SchemaAction::ExportPage) => export_page(scene, &page),
            None => {}
        }
        self.show_toolbars(ui, scene, &page, placement);
        match self.view {
            View::Fields => self.show_fields(ui, scene, &page, placement),
            View::Changes => self.changes.show(ui, &page),
            View::Example => self.example.show(ui, &page),
        }
        self.page = Some(Ok(Some(page)));
        if self.requested.as_ref().is_some_and(|(topic, _)| *topic != self.topic) {
            ui.ctx().request_repaint();
        }
    }

    fn follow_selection(&mut self, scene: &Scene<'_>) {
        if self.followed.as_ref() == scene.selection {
            return;
        }
        self.followed = scene.selection.cloned();
        if self.sent.take().is_some_and(|sent| scene.selection == Some(&sent)) {
            return;
        }
        let Some((selection, object)) = scene.selection.zip(scene.selected_object()) else { return };
        let topic = match defined_kind(object) {
            Some(kind) => Topic::of(kind),
            None => {
                self.tree.reveal(object.gvk(), selection.path.clone());
                Topic { version: Some(object.gvk().version), ..Topic::of(object.group_kind()) }
            }
        };
        // Whoever has started a file from the example wants to see its fields next.
        if std::mem::take(&mut self.example.is_started) {
            self.view = View::Fields;
        }
        if topic.kind != self.topic.kind || (topic.version.is_some() && topic.version != self.topic.version) {
            self.topic = topic;
        }
    }

    fn refresh(&mut self, ui: &Ui, scene: &Scene<'_>) {
        let wanted = (self.topic.clone(), scene.model.revision);
        if self.requested.as_ref() != Some(&wanted) {
            let (topic, model) = (self.topic.clone(), scene.model.clone());
            self.reader.request(usize::MAX, move || Page::read(&topic, &model));
            self.requested = Some(wanted);
        }
        if let Some(page) = self.reader.poll(ui.ctx()) {
            self.page = Some(page);
            self.tree.invalidate();
        }
    }

    fn show_absence(&mut self, ui: &mut Ui, page: Option<Result<Option<Page>, String>>) {
        match &page {
            Some(Err(fault)) => {
                let message = format!("The schema could not be read: {fault}");
                widgets::padded(ui, |ui| widgets::banner(ui, Severity::Error, &message, |_| ()));
            }
            Some(Ok(_)) => {
                let hint = "It is no longer in this workspace. Select an object, or start again.";
                widgets::empty_state(ui, Icon::ListTree, "That kind is gone", hint, |ui| {
                    if ui.button("Show another kind").clicked() {
                        self.topic = Topic::default();
                    }
                });
            }
            None => _ = widgets::padded(ui, |ui| widgets::section_title(ui, "Reading the schema…")),
        }
        self.page = page;
    }

    fn show_toolbars(&mut self, ui: &mut Ui, scene: &mut Scene<'_>, page: &Page, placement: Placement) {
        let fits_one_line = ui.available_width() >= WIDTH_FOR_ONE_TOOLBAR;
        widgets::toolbar(ui, |ui| {
            self.show_pickers(ui, page);
            if fits_one_line {
                self.show_view_switch(ui);
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                show_teaching_buttons(ui, scene, page, placement);
                if fits_one_line {
                    ui.separator();
                    self.show_view_controls(ui, scene, page);
                }
            });
        });
        if !fits_one_line {
            widgets::toolbar(ui, |ui| {
                self.show_view_switch(ui);
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| self.show_view_controls(ui, scene, page));
            });
        }
    }

    fn show_pickers(&mut self, ui: &mut Ui, page: &Page) {
        let gvk = &page.explanation.gvk;
        if let Some(kind) = self.kind_picker.show(ui, page) {
            self.topic = Topic::of(kind);
        }
        if let Some(version) = pickers::version(ui, "Version", &gvk.version, &page.versions) {
            self.topic = Topic { version: Some(version), ..Topic::of(gvk.group_kind()) };
        }
    }

    fn show_view_switch(&mut self, ui: &mut Ui) {
        let views = [(View::Fields, "Fields"), (View::Changes, "Compare"), (View::Example, "New example")];
        widgets::segmented(ui, &mut self.view, &views);
    }

    /// Laid out from the right.
    fn show_view_controls(&mut self, ui: &mut Ui, scene: &mut Scene<'_>, page: &Page) {
        let gvk = &page.explanation.gvk;
        match (self.view, &page.comparison) {
            (View::Fields, _) => self.tree.show_filter(ui),
            (View::Changes, Some(comparison)) => {
                let others: Vec<_> = page.versions.iter().filter(|&other| *other != gvk.version).cloned().collect();
                if let Some(version) = pickers::version(ui, "Version to compare with", &comparison.since, &others) {
                    self.topic.since = Some(version);
                }
                widgets::section_title(ui, "Since");
            }
            (View::Changes, None) => {}
            (View::Example, _) => self.example.show_buttons(ui, scene, page),
        }
    }

    fn show_fields(&mut self, ui: &mut Ui, scene: &mut Scene<'_>, page: &Page, placement: Placement) {
        let explanation = &page.explanation;
        let object = scene.selected_object().filter(|object| object.gvk() == explanation.gvk).map(AsRef::as_ref);
        self.tree.refresh(explanation);
        let (name, edge) = match placement {
            Placement::AmongTabs => ("schema details", Edge::Right),
            Placement::BesideEditor => ("class details", Edge::Bottom),
        };
        widgets::split_panel(ui, name, edge, DETAILS_SHARE, |ui| {
            details::show(ui, scene, explanation, self.tree.current(), object);
        });
        let has_moved = self.tree.show(ui, explanation, object);
        if has_moved
            && placement == Placement::BesideEditor
            && let (Some(field), Some(object), Some(selection)) = (self.tree.current(), object, scene.selection)
        {
            let wanted = Selection { object: selection.object, path: nearest_place(object, field, &selection.path) };
            self.sent = Some(wanted.clone());
            scene.send(Command::Select(wanted));
        }
    }
}

/// Laid out from the right.
fn show_teaching_buttons(ui: &mut Ui, scene: &mut Scene<'_>, page: &Page, placement: Placement) {
    let mut is_class = placement == Placement::BesideEditor;
    let switch = widgets::toggle_button(ui, &mut is_class, Icon::Presentation, "Class layout");
    if switch.on_hover_text(Action::ToggleClass.shortcut_text(ui.ctx())).changed() {
        scene.send(Action::ToggleClass);
    }
    if widgets::icon_button(ui, Icon::FileDown, "Export as a web page…").clicked() {
        export_page(scene, page);
    }
}

fn export_page(scene: &mut Scene<'_>, page: &Page) {
    let explanation = &page.explanation;
    let bytes = html::page(explanation, &explanation.root, &Default::default(), page.example.as_deref()).into_bytes();
    scene.send(Command::Export { file_name: format!("{}.html", file_stem(page)), bytes });
}

/// A kind's name comes from a file, so it may hold anything.
fn file_stem(page: &Page) -> String {
    page.explanation.gvk.kind.to_lowercase().replace(|character: char| !character.is_alphanumeric(), "-")
}

/// Where `object` sets `field`, or else the nearest field above it. In a list, the item that `cursor` is in wins.
fn nearest_place(object: &Object, field: &Field, cursor: &FieldPath) -> FieldPath {
    let shared_steps = |path: &FieldPath| path.steps().iter().zip(cursor.steps()).take_while(|(a, b)| a == b).count();
    let mut patterns = std::iter::successors(Some(field.path.clone()), FieldPath::parent);
    let places = |pattern: FieldPath| object.root().select(&pattern).into_iter().map(|(path, _)| path);
    patterns.find_map(|pattern| places(pattern).min_by_key(|path| Reverse(shared_steps(path)))).unwrap_or_default()
}

/// Whoever selects a CRD wants to read the kind that it defines.
fn defined_kind(object: &Object) -> Option<GroupKind> {
    let spec = object.root().get("spec").filter(|_| object.is("apiextensions.k8s.io", "CustomResourceDefinition"))?;
    Some(GroupKind::new(spec.text_of("group")?, spec.get("names")?.text_of("kind")?))
}
