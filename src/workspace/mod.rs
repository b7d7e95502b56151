//! All input and output: it loads, watches and saves files, and turns each change into a snapshot.

mod baseline;
mod changes;
mod config;
mod engine;
mod external_editor;
mod home;
mod progress;
mod recovery;
mod watch;
mod files;
mod git;
mod knowledge;
mod load;
mod programs;
mod registry;
mod rendering;
mod save;
mod settings;
mod snapshot;
mod survey;
mod walk;

pub use baseline::{Baseline, LoadedBaseline, TargetPlan};
pub use config::{CONFIG_FILE, Config, Verdict};
pub use engine::{Engine, Report, Request, Serial, Watching};
pub use external_editor::open_in_editor;
pub use home::Home;
pub use progress::Progress;
pub use recovery::{Journal, Rescue, UnsavedEdit};
pub use files::Files;
pub use load::{OpenError, Workspace};
pub use registry::{RegistryCheck, RegistryOptions};
pub use rendering::as_one_stream;
pub use save::{Readers, SaveError, save, write_atomically};
pub use settings::{Coverage, Settings, absolute, relative};
pub use snapshot::{Built, Snapshot};
pub use survey::{SkipReason, Skipped};
