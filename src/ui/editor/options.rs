//! How editors show their text. All share one set, so that it holds from file to file.

use egui::{Context, Id};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Options {
    pub wraps: bool,
    pub folds_unchanged: bool,
    pub hides_preview: bool,
}

impl Options {
    pub fn of(ctx: &Context) -> Self {
        ctx.data(|data| data.get_temp(id())).unwrap_or_default()
    }

    pub fn store(self, ctx: &Context) {
        ctx.data_mut(|data| data.insert_temp(id(), self));
    }

    pub fn is_default(&self) -> bool {
        *self == Self::default()
    }
}

fn id() -> Id {
    Id::unique("editor options")
}
