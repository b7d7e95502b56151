//! The system's own file dialogs, with a typed path where the system has none.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use rfd::FileDialog;

use crate::ui::action::Action;
use crate::ui::command::{Command, Export};
use crate::ui::outbox::Outbox;

/// With no portal and no zenity, rfd answers as if cancelled, only faster than any person could.
const FASTER_THAN_A_PERSON: Duration = Duration::from_millis(400);

#[derive(Clone, Copy)]
pub enum Pick {
    Folder,
    Files,
}

pub fn pick_paths(pick: Pick, folder: PathBuf, outbox: &Outbox) {
    outbox.send_when_done(move || {
        let dialog = FileDialog::new().set_directory(folder);
        let show = || match pick {
            Pick::Folder => dialog.set_title("Open a folder of manifests").pick_folder().map(|folder| vec![folder]),
            Pick::Files => {
                dialog.set_title("Open manifests").add_filter("Manifests", &["yaml", "yml", "json"]).pick_files()
            }
        };
        or_typed(|| show().map(Command::Open), Action::OpenPath.into())
    });
}

pub fn pick_destination(content: Export, folder: PathBuf, outbox: &Outbox) {
    outbox.send_when_done(move || {
        let dialog = FileDialog::new().set_directory(folder).set_file_name(content.file_name());
        let typed = Command::AskWhereToExport(content.clone());
        or_typed(|| dialog.save_file().map(|path| Command::WriteExport { path, content }), typed)
    });
}

fn or_typed(show: impl FnOnce() -> Option<Command>, typed: Command) -> Option<Command> {
    let start = Instant::now();
    show().or_else(|| (start.elapsed() < FASTER_THAN_A_PERSON).then_some(typed))
}
