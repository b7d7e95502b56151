//! A minimal object of the kind, to copy or to save.

use std::path::Path;

use egui::Ui;

use super::page::Page;
use crate::ui::command::Command;
use crate::ui::editor::{Buffer, Editor, Language};
use crate::ui::scene::Scene;
use crate::ui::theme::Icon;
use crate::ui::widgets;

#[derive(Default)]
pub struct ExampleView {
    editor: Option<Editor>,
}

impl ExampleView {
    pub fn show(&mut self, ui: &mut Ui, page: &Page) {
        let Some(text) = &page.example else {
            let hint = "This kind's structure is only inferred. Open its CRD along with the manifests.";
            return widgets::empty_state(ui, Icon::FilePlus, "An example needs a schema", hint, |_| ());
        };
        self.editor.take_if(|editor| editor.buffer().text() != text);
        let new = || Editor::new(Buffer::new(text.clone()).read_only(), Language::of(Path::new(&file_name(page))));
        self.editor.get_or_insert_with(new).show(ui, &mut ());
    }
}

/// Laid out from the right.
pub fn show_buttons(ui: &mut Ui, scene: &mut Scene<'_>, page: &Page) {
    let Some(text) = &page.example else { return };
    if widgets::icon_button(ui, Icon::Save, "Save the example…").clicked() {
        scene.send(Command::Export { file_name: file_name(page), bytes: text.clone().into_bytes() });
    }
    if widgets::icon_button(ui, Icon::Copy, "Copy the example").clicked() {
        scene.send(Command::Copy { what: "the example", text: text.clone() });
    }
}

fn file_name(page: &Page) -> String {
    format!("{}.yaml", page.explanation.gvk.kind.to_lowercase())
}
