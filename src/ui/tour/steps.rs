//! What the tour says and does. Each step sets all that it needs, so going back works too.

use crate::rewrite::{Recipe, Rule};
use crate::ui::command::Command;
use crate::ui::scene::{Model, Selection};
use crate::ui::tabs::Tab;

pub struct Step {
    pub title: &'static str,
    pub text: &'static str,
    /// The kind of the demo's object whose first image gets selected.
    kind: &'static str,
    /// The images that have a new tag by now.
    retagged: &'static [&'static str],
    tab: Tab,
}

const ARENA: &str = "example.com/games/arena";
const MIGRATE: &str = "example.com/games/migrate";
const NEW_TAG: &str = ":2.0.0";

pub const STEPS: [Step; 6] = [
    Step {
        title: "Find the image",
        text: "The tree lists every image and reference, whatever the kind. An Agones Fleet keeps its image two \
               templates deep, where a tool with a fixed list of paths may not look.",
        kind: "Fleet",
        retagged: &[],
        tab: Tab::Problems,
    },
    Step {
        title: "Rewrite it",
        text: "A rule in Rewrites now gives that image the tag `2.0.0`, and the preview shows the change beside \
               the source. No file changes until you apply it.",
        kind: "Fleet",
        retagged: &[ARENA],
        tab: Tab::Problems,
    },
    Step {
        title: "See what kustomize misses",
        text: "The overlay has a new tag for the referee too, but kustomize only looks under `containers`. The \
               Tournament would deploy with its old image, and kustomize would not say so. Problems does.",
        kind: "Tournament",
        retagged: &[ARENA],
        tab: Tab::Problems,
    },
    Step {
        title: "See the Job get replaced",
        text: "A second rule retags the migration. Plan shows what that does to a cluster: the Fleet is updated \
               in place, but a Job's pod cannot change, so the Job must be deleted and made anew.",
        kind: "Job",
        retagged: &[ARENA, MIGRATE],
        tab: Tab::Plan,
    },
    Step {
        title: "Learn why an image will not pull",
        text: "Pull takes each image through the steps that a kubelet takes. The chat server has a login, but its \
               Secret has the wrong type, so it would never be sent. No registry is asked until you say so.",
        kind: "Deployment",
        retagged: &[ARENA, MIGRATE],
        tab: Tab::Pull,
    },
    Step {
        title: "Read the CRD",
        text: "Schema follows your cursor through the kind: where its pod hides, which fields hold images and \
               references, and which tool reaches each. F9 lays it out for a class. Now open a folder of your own.",
        kind: "Fleet",
        retagged: &[ARENA, MIGRATE],
        tab: Tab::Schema,
    },
];

impl Step {
    pub fn recipe(&self) -> Recipe {
        let rules = self.retagged.iter().map(|&image| Rule::Image { old: image.into(), new: NEW_TAG.into() });
        Recipe { rules: rules.collect() }
    }

    /// Nothing while the model lacks the step's object.
    pub fn commands(&self, model: &Model) -> Option<[Command; 3]> {
        let inventory = model.inventory();
        let object = inventory.indexes().find(|&index| inventory.object(index).kind() == self.kind)?;
        let path = inventory.sites(object).images().next()?.path.clone();
        Some([
            Command::Select(Selection { object, path }),
            Command::SetRecipe(self.recipe()),
            Command::ShowTab(self.tab),
        ])
    }
}
