//! The Plan tab.

use egui::Ui;

use crate::ui::scene::Scene;

#[derive(Default)]
pub struct PlanTab {}

impl PlanTab {
    pub fn show(&mut self, _ui: &mut Ui, _scene: &mut Scene<'_>) {}
}
