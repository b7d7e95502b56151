//! What the tour says and does. Each step sets all that it needs, so going back works too.

use crate::rewrite::{Recipe, Rule};
use crate::ui::action::Action;
use crate::ui::command::Command;
use crate::ui::scene::{Model, Selection};
use crate::ui::scope::Scope;
use crate::ui::tabs::Tab;

pub struct Step {
    pub title: &'static str,
    pub text: &'static str,
    /// The kind of the demo's object whose first image gets selected. Without one, the step shows the overview.
    kind: Option<&'static str>,
    /// The images that have a new tag by now.
    retagged: &'static [&'static str],
    tab: Tab,
}

const ARENA: &str = "example.com/games/arena";
const MIGRATE: &str = "example.com/games/migrate";
const OVERLAY: &str = "overlays/prod";
const NEW_TAG: &str = ":2.0.0";

pub const STEPS: [Step; 7] = [
    Step {
        title: "See the whole repository",
        text: "Flux deploys this demo to staging, and Argo CD to prod. The overview shows each image as each of them \
               gets it. Click a version to go to the line that sets it. The next steps look at the prod overlay alone.",
        kind: None,
        retagged: &[],
        tab: Tab::Problems,
    },
    Step {
        title: "Find the image",
        text: "The tree lists every image and reference, whatever the kind. An Agones Fleet keeps its image two \
               templates deep, where a tool with a fixed list of paths may not look.",
        kind: Some("Fleet"),
        retagged: &[],
        tab: Tab::Problems,
    },
    Step {
        title: "Rewrite it",
        text: "A rule in Rewrites now gives that image the tag `2.0.0`, and the preview shows the change beside \
               the source. No file changes until you apply it.",
        kind: Some("Fleet"),
        retagged: &[ARENA],
        tab: Tab::Problems,
    },
    Step {
        title: "See what kustomize misses",
        text: "The overlay has a new tag for the referee too, but kustomize only looks under `containers`. The \
               Tournament would deploy with its old image, and kustomize would not say so. Problems does.",
        kind: Some("Tournament"),
        retagged: &[ARENA],
        tab: Tab::Problems,
    },
    Step {
        title: "See the Job get replaced",
        text: "A second rule retags the migration. Plan shows what that does to a cluster: the Fleet is updated \
               in place, but a Job's pod cannot change, so the Job must be deleted and made anew.",
        kind: Some("Job"),
        retagged: &[ARENA, MIGRATE],
        tab: Tab::Plan,
    },
    Step {
        title: "Learn why an image will not pull",
        text: "Pull takes each image through the steps that a kubelet takes. The chat server has a login, but its \
               Secret has the wrong type, so it would never be sent. No registry is asked until you say so.",
        kind: Some("Deployment"),
        retagged: &[ARENA, MIGRATE],
        tab: Tab::Pull,
    },
    Step {
        title: "Read the CRD",
        text: "Schema follows your cursor through the kind: where its pod hides, which fields hold images and \
               references, and which tool reaches each. F9 lays it out for a class. Now open a folder of your own.",
        kind: Some("Fleet"),
        retagged: &[ARENA, MIGRATE],
        tab: Tab::Schema,
    },
];

impl Step {
    pub fn recipe(&self) -> Recipe {
        let rules = self.retagged.iter().map(|&image| Rule::Image { old: image.into(), new: NEW_TAG.into() });
        Recipe { rules: rules.collect() }
    }

    pub fn scope(&self, model: &Model) -> Command {
        match self.kind {
            None => Command::SetScope(Scope::Everything),
            Some(_) => Command::SetTarget(model.snapshot.root.join(OVERLAY)),
        }
    }

    /// Nothing until the model has the step's scope and object.
    pub fn commands(&self, model: &Model) -> Option<[Command; 3]> {
        let subject = match (self.kind, &model.snapshot.settings.target) {
            (None, None) => Action::ShowOverview.into(),
            (Some(kind), Some(target)) if target.ends_with(OVERLAY) => {
                let inventory = model.inventory();
                let object = inventory.indexes().find(|&index| inventory.object(index).kind() == kind)?;
                Command::Select(Selection { object, path: inventory.sites(object).images().next()?.path.clone() })
            }
            _ => return None,
        };
        Some([subject, Command::SetRecipe(self.recipe()), Command::ShowTab(self.tab)])
    }
}
