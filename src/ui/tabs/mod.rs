//! The tabs under the editor.
//!
//! Each is a folder with a state of its own, and draws from the `Scene` alone. A tab works only while it is shown,
//! and keeps what it has worked out until the model's revision changes.

mod graph;
mod plan;
mod problems;
mod pull;
mod schema;

use egui::{Event, Ui};
use serde::{Deserialize, Serialize};

pub use self::problems::remedies;
pub use self::pull::FailingImages;
pub use self::schema::{Placement, SchemaAction};
use super::scene::Scene;
use super::widgets::RowList;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tab {
    #[default]
    Problems,
    Plan,
    Pull,
    Schema,
    Graph,
}

impl Tab {
    pub const ALL: [Self; 5] = [Self::Problems, Self::Plan, Self::Pull, Self::Schema, Self::Graph];

    pub fn title(self) -> &'static str {
        match self {
            Self::Problems => "Problems",
            Self::Plan => "Plan",
            Self::Pull => "Pull",
            Self::Schema => "Schema",
            Self::Graph => "Graph",
        }
    }
}

/// Each tab's own state. A tab works only while it is shown.
#[derive(Default)]
pub struct Tabs {
    pub problems: problems::ProblemsTab,
    pub plan: plan::PlanTab,
    pub pull: pull::PullTab,
    pub schema: schema::SchemaTab,
    graph: graph::GraphTab,
    /// The shown tab's list gets the keyboard once it is there, unless the user does something else first.
    pub wants_focus: bool,
}

impl Tabs {
    pub fn show(&mut self, tab: Tab, placement: Placement, ui: &mut Ui, scene: &mut Scene<'_>) {
        let is_input = |event: &Event| {
            matches!(event, Event::Text(_) | Event::Key { pressed: true, .. } | Event::PointerButton { .. })
        };
        if std::mem::take(&mut self.wants_focus) && !ui.input(|input| input.events.iter().any(is_input)) {
            self.wants_focus = !RowList::focus_first_in(ui, |ui| self.show_content(tab, placement, ui, scene));
        } else {
            self.show_content(tab, placement, ui, scene);
        }
    }

    fn show_content(&mut self, tab: Tab, placement: Placement, ui: &mut Ui, scene: &mut Scene<'_>) {
        match tab {
            Tab::Problems => self.problems.show(ui, scene),
            Tab::Plan => self.plan.show(ui, scene),
            Tab::Pull => self.pull.show(ui, scene),
            Tab::Schema => self.schema.show(ui, scene, placement),
            Tab::Graph => self.graph.show(ui, scene),
        }
    }
}
