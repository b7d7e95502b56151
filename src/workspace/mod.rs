//! All input and output: it loads, watches and saves files, and turns each change into a snapshot.

mod baseline;
mod built;
mod changes;
mod command_line;
mod config;
mod engine;
mod external_editor;
mod files;
mod fixes;
mod git;
mod home;
mod knowledge;
mod load;
mod mentions;
mod priority;
mod programs;
mod progress;
mod recovery;
mod registry;
mod rendering;
mod save;
mod settings;
mod snapshot;
mod survey;
mod walk;
mod watch;

pub use baseline::{Baseline, LoadedBaseline, TargetPlan};
pub use built::Built;
pub use config::{CONFIG_FILE, Config, Verdict};
pub use engine::{Engine, Report, Request, Serial, Watching};
pub use external_editor::open_in_editor;
pub use files::Files;
pub use fixes::Remedy;
pub use home::Home;
pub use load::{OpenError, Workspace};
pub use priority::{spawn_behind, start_pool_behind};
pub use progress::Progress;
pub use recovery::{Journal, Rescue, UnsavedEdit};
#[cfg(all(test, feature = "window"))]
pub use registry::stub;
pub use registry::{RegistryCheck, RegistryOptions};
pub use rendering::as_one_stream;
pub use save::{Readers, SaveError, save, write_atomically};
pub use settings::{Coverage, Settings, absolute, relative};
pub use snapshot::Snapshot;
pub use survey::{SkipReason, Skipped};
