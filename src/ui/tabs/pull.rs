//! The Pull tab.

use egui::Ui;

use crate::ui::scene::Scene;

#[derive(Default)]
pub struct PullTab {}

impl PullTab {
    pub fn show(&mut self, _ui: &mut Ui, _scene: &mut Scene<'_>) {}
}
