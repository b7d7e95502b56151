//! All input and output: it loads, watches and saves files, and turns each change into a snapshot.
//!
//! A [`Workspace`] makes snapshots from [`Files`], which caches the disk and puts unsaved buffers first. A command asks
//! it for one; the window's [`Engine`] asks after each change. The layers before this one reach the disk and other
//! programs only through traits that are implemented here.
//!
//! Invariants:
//! - No file of a workspace can make a program run or the network be used. That takes a flag or a click.
//! - A file is whole at every moment of a write.
//! - What is read from a file, a program or a server has a limit on its size.

mod baseline;
mod capture;
mod changes;
pub mod cluster;
mod command_line;
mod consent;
mod console;
mod engine;
mod external_editor;
mod fetch;
mod files;
mod folder;
mod git;
mod helm;
mod home;
mod interrupt;
mod load;
mod overlay;
mod priority;
mod programs;
mod progress;
mod read;
mod recovery;
mod registry;
mod render_cache;
mod save;
mod subprocess;
mod walk;
mod watch;

pub use baseline::{Baseline, LoadedBaseline};
pub use consent::Consent;
pub use console::{has_left_console, restart_without_console};
pub use engine::{Engine, Report, Request, Serial, Watching};
pub use external_editor::open_in_editor;
pub use fetch::{Approval, Brought, Fetch, FetchError, FetchEvent, FetchJob, FetchOptions, Survey, Wanted, is_fetched};
pub use files::Files;
pub use folder::{FileStatus, FolderListing, changes_since_commit, move_path};
pub use git::{commit_of, default_branch};
pub use home::Home;
pub use load::Workspace;
pub use priority::{ahead_of_builds, spawn_low_priority, start_low_priority_pool};
pub use progress::Progress;
pub use recovery::{Journal, RecoveredEdits, UnsavedEdit, kept_rules};
#[cfg(all(test, feature = "window"))]
pub use registry::stub;
pub use registry::{RegistryCheck, RegistryOptions};
pub use save::{Readers, SaveError, is_as_written, save, write_atomically};
