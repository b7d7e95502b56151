//! Everything that is known of a workspace at one moment. Commands and the window only present it.

mod built;
mod config;
mod fixes;
pub mod knowledge;
mod masking;
mod mentions;
mod rendering;
mod settings;
mod snapshot;

pub use built::Built;
pub use config::{CONFIG_FILE, Config, Verdict};
pub use fixes::Remedy;
pub use masking::Masker;
pub use rendering::as_one_stream;
pub use settings::{Coverage, Settings, absolute, relative};
pub use snapshot::Snapshot;
