//! A minimal object of the kind, to copy or to start a file from.

use std::path::Path;

use egui::Ui;

use super::file_stem;
use super::page::Page;
use crate::schema::Provenance;
use crate::ui::command::{Command, Export};
use crate::ui::editor::{Buffer, Editor, Language};
use crate::ui::scene::Scene;
use crate::ui::theme::Icon;
use crate::ui::widgets;

#[derive(Default)]
pub struct ExampleView {
    editor: Option<Editor>,
    /// Whether a file was asked for, which has not been selected yet.
    pub is_started: bool,
}

impl ExampleView {
    pub fn show(&mut self, ui: &mut Ui, page: &Page) {
        let Some(text) = &page.example else {
            let hint = "This kind's structure is only inferred. Open its CRD along with the manifests.";
            return widgets::empty_state(ui, Icon::FilePlus, "An example needs a schema", hint, |_| ());
        };
        self.editor.take_if(|editor| editor.buffer().text() != text);
        let new = || Editor::new(Buffer::new(text.clone()).read_only(), Language::Yaml);
        self.editor.get_or_insert_with(new).show(ui, &mut ());
    }

    pub fn start_file(&mut self, scene: &mut Scene<'_>, page: &Page) {
        let Some(text) = &page.example else { return };
        let file_name = unused_file_name(&scene.model.snapshot.root, &file_stem(page));
        let crd = match page.explanation.kind.as_ref().map(|kind| kind.provenance) {
            Some(Provenance::Crd(span)) if !span.is_none() => Some(span.file.path().to_owned()),
            _ => None,
        };
        scene.send(Command::AskWhereToExport(Export::Example { file_name, text: text.clone(), crd }));
        self.is_started = true;
    }

    /// Laid out from the right.
    pub fn show_buttons(&mut self, ui: &mut Ui, scene: &mut Scene<'_>, page: &Page) {
        let Some(text) = &page.example else { return };
        if widgets::primary_button(ui, "Start a file…").clicked() {
            self.start_file(scene, page);
        }
        if widgets::icon_button(ui, Icon::Copy, "Copy the example").clicked() {
            scene.send(Command::Copy { what: "the example", text: text.clone() });
        }
    }
}

fn unused_file_name(folder: &Path, stem: &str) -> String {
    let numbered = (2..).map(|number| format!("example-{stem}-{number}.yaml"));
    let mut names = std::iter::once(format!("example-{stem}.yaml")).chain(numbered);
    names.find(|name| !folder.join(name).exists()).unwrap_or_default()
}
