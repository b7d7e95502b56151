//! The Schema tab: how the selected object's kind is built, or any other kind.

mod changes;
mod details;
mod example;
mod page;
mod pickers;
mod row;
#[cfg(test)]
mod tests;
mod tree;

use egui::{Align, Frame, Layout, Panel, Ui};

use self::page::{Page, Topic};
use self::pickers::KindPicker;
use self::tree::Tree;
use crate::manifest::{GroupKind, Object};
use crate::source::Severity;
use crate::ui::background::Background;
use crate::ui::scene::{Scene, Selection};
use crate::ui::theme::{Icon, size};
use crate::ui::widgets;

/// The share of the tab's width that the details take at first, and at most.
const DETAILS_SHARE: f32 = 0.32;
const WIDEST_DETAILS: f32 = 0.5;
const WIDTH_FOR_ONE_TOOLBAR: f32 = size::TOOLTIP * 1.4;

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
    /// The topic and the model's revision that were last sent for reading.
    requested: Option<(Topic, u64)>,
    reader: Background<Option<Page>>,
    page: Option<Result<Option<Page>, String>>,
    kind_picker: KindPicker,
    tree: Tree,
    changes: changes::Changes,
    example: example::ExampleView,
}

impl SchemaTab {
    pub fn show(&mut self, ui: &mut Ui, scene: &mut Scene<'_>) {
        self.follow_selection(scene);
        self.refresh(ui, scene);
        let page = match self.page.take() {
            Some(Ok(Some(page))) => page,
            other => return self.show_absence(ui, other),
        };
        self.show_toolbars(ui, scene, &page);
        match self.view {
            View::Fields => self.show_fields(ui, scene, &page),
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
        let Some((selection, object)) = scene.selection.zip(scene.selected_object()) else { return };
        let topic = match defined_kind(object) {
            Some(kind) => Topic::of(kind),
            None => {
                self.tree.reveal(object.gvk(), selection.path.clone());
                Topic { version: Some(object.gvk().version), ..Topic::of(object.group_kind()) }
            }
        };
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

    fn show_toolbars(&mut self, ui: &mut Ui, scene: &mut Scene<'_>, page: &Page) {
        let fits_one_line = ui.available_width() >= WIDTH_FOR_ONE_TOOLBAR;
        widgets::toolbar(ui, |ui| {
            self.show_pickers(ui, page);
            if fits_one_line {
                self.show_view_controls(ui, scene, page);
            }
        });
        if !fits_one_line {
            widgets::toolbar(ui, |ui| self.show_view_controls(ui, scene, page));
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

    fn show_view_controls(&mut self, ui: &mut Ui, scene: &mut Scene<'_>, page: &Page) {
        let gvk = &page.explanation.gvk;
        let views = [(View::Fields, "Fields"), (View::Changes, "Compare"), (View::Example, "New example")];
        widgets::segmented(ui, &mut self.view, &views);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| match (self.view, &page.comparison) {
            (View::Fields, _) => self.tree.show_filter(ui),
            (View::Changes, Some(comparison)) => {
                let others: Vec<_> = page.versions.iter().filter(|&other| *other != gvk.version).cloned().collect();
                if let Some(version) = pickers::version(ui, "Version to compare with", &comparison.since, &others) {
                    self.topic.since = Some(version);
                }
                widgets::section_title(ui, "Since");
            }
            (View::Changes, None) => {}
            (View::Example, _) => example::show_buttons(ui, scene, page),
        });
    }

    fn show_fields(&mut self, ui: &mut Ui, scene: &mut Scene<'_>, page: &Page) {
        let explanation = &page.explanation;
        let object = scene.selected_object().filter(|object| object.gvk() == explanation.gvk).map(AsRef::as_ref);
        self.tree.refresh(explanation);
        let width = ui.available_width();
        let details = Panel::right("schema details").frame(Frame::NONE).default_size(width * DETAILS_SHARE);
        details.size_range(size::ROW * 6.0..=(width * WIDEST_DETAILS).max(size::ROW * 6.0)).show(ui, |ui| {
            details::show(ui, scene, explanation, self.tree.current(), object);
        });
        self.tree.show(ui, explanation, object);
    }
}

/// Whoever selects a CRD wants to read the kind that it defines.
fn defined_kind(object: &Object) -> Option<GroupKind> {
    let spec = object.root().get("spec").filter(|_| object.is("apiextensions.k8s.io", "CustomResourceDefinition"))?;
    Some(GroupKind::new(spec.text_of("group")?, spec.get("names")?.text_of("kind")?))
}
