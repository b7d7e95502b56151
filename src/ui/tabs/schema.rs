//! The Schema tab.

use egui::Ui;

use crate::ui::scene::Scene;

#[derive(Default)]
pub struct SchemaTab {}

impl SchemaTab {
    pub fn show(&mut self, _ui: &mut Ui, _scene: &mut Scene<'_>) {}
}
