//! Everything that is known of a workspace at one moment. Commands and the window only present it.
//!
//! A [`Snapshot`] is a pure function of the settings and the files. Given the former snapshot, it keeps each survey
//! answer, build and check whose recorded reads are unchanged, so it equals a snapshot made from nothing.
//!
//! `load` makes one: `survey` sorts the files into targets, `deploy` builds their tree, and `schemas` gives each its
//! CRDs. A [`Built`] is one target; its index and findings are worked out when first asked for. `peers` looks up
//! objects in the targets that are deployed with it, and `siblings` lets the overlays of one base share their checks.
//!
//! Invariants:
//! - All reads go through the [`FileStore`], and all programs through `Programs`. Nothing here writes.
//! - The scope narrows what is shown, never what is known.
//! - Findings and plans pass through the [`Masker`] before they are shown.

mod argocd_links;
mod built;
mod chart_entries;
mod charts;
mod check_results;
mod client_faults;
mod cluster_kinds;
mod config;
mod edited;
mod environments;
mod fetched;
mod file_store;
mod findings;
mod fixes;
mod flux_links;
mod images;
mod load;
mod masking;
mod new_findings;
mod open_error;
mod peers;
mod plan;
mod pull;
mod rendering;
mod schemas;
mod scope;
mod settings;
mod siblings;
mod snapshot;
pub mod survey;
mod write;

pub use built::{Built, Lifetime};
pub use config::{CONFIG_FILE, Config, Verdict};
pub use file_store::FileStore;
pub use findings::Reported;
pub use fixes::FixWrite;
pub use images::ImageUse;
pub use load::Inputs;
pub use masking::Masker;
pub use open_error::OpenError;
pub use rendering::as_one_stream;
pub use settings::{Coverage, Settings, absolute, relative};
pub use snapshot::Snapshot;
pub use survey::{SkipReason, Skipped};
pub use write::{Effect, EffectKind, Effects, RecipeWrite};
