//! The open files of a workspace, as they are kept for the next start.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::source::{FileId, Span};
use crate::ui::editor::Side;
use crate::ui::session::Session;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct LastPlace {
    /// Those of the workspace.
    pub paths: Vec<PathBuf>,
    /// In the order of their tabs.
    files: Vec<OpenFile>,
    /// A position in `files`; none for the overview.
    shown: Option<usize>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct OpenFile {
    path: PathBuf,
    /// In bytes.
    cursor: usize,
    has_own_tab: bool,
}

impl LastPlace {
    pub fn of(session: &Session) -> Self {
        let mut tabs = session.documents.tabs();
        // JSON holds only Unicode, and a program's output is in no file.
        tabs.retain(|tab| tab.file().path().to_str().is_some() && !tab.view.editor.buffer().is_read_only());
        let current = session.documents.current().filter(|_| !session.shows_overview);
        let files = tabs.iter().map(|tab| OpenFile {
            path: tab.file().path().to_owned(),
            cursor: tab.view.editor.buffer().cursor(),
            has_own_tab: tab.has_own_tab(),
        });
        Self {
            paths: session.settings.paths.clone(),
            files: files.collect(),
            shown: current.and_then(|current| tabs.iter().position(|tab| tab.file() == current.file())),
        }
    }

    /// Files that are gone are passed over.
    pub fn restore(&self, session: &mut Session) {
        let was_on_overview = session.shows_overview;
        let mut shown = None;
        for (position, OpenFile { path, cursor, has_own_tab }) in self.files.iter().enumerate() {
            let file = FileId::of(path);
            if session.open_file(file).is_err() {
                continue;
            }
            if *has_own_tab {
                session.documents.keep(file);
            }
            if let Some(document) = session.documents.current_mut() {
                let cursor = document.text().floor_char_boundary(*cursor);
                document.view.editor.go_to(Side::Left, cursor..cursor);
                shown = shown.or((self.shown == Some(position)).then(|| Span::new(file, cursor..cursor)));
            }
        }
        match shown {
            Some(span) => _ = session.go_to(span),
            None => session.shows_overview = was_on_overview,
        }
    }
}
