//! Everything that panels, menus, keys and the palette can ask for.

use std::path::PathBuf;

use super::action::Action;
use super::scene::Selection;
use super::tabs::Tab;
use crate::discover::PathRule;
use crate::rewrite::{Recipe, Rule};
use crate::source::{FileId, FileUpdate, Finding, Severity, Span};
use crate::tools::Mode;
use crate::workspace::Verdict;

#[derive(Clone, Debug)]
pub enum Command {
    Do(Action),
    Open(Vec<PathBuf>),
    SetTarget(PathBuf),
    CompareWithTarget(PathBuf),
    SetMode(Mode),
    /// Selects a field and shows it in the editor.
    Select(Selection),
    /// Selects the field under the editor's cursor, leaving the editor alone.
    FollowCursor(Selection),
    /// Shows a place in the editor. [`Action::Back`] returns.
    GoTo(Span),
    /// This file's buffer was typed in.
    Edited(FileId),
    ShowTab(Tab),
    /// Adds a rule to the rewrites panel.
    AddRule(Rule),
    /// Starts an image rule for this image and puts the cursor in its new value.
    RewriteImage(String),
    SetRecipe(Recipe),
    SetPathRule(Verdict, PathRule),
    /// Previews the finding's quick fix.
    Fix(Box<Finding>),
    /// Shows the diff of these files, and saves them if the user agrees.
    Propose {
        title: String,
        updates: Vec<FileUpdate>,
    },
    /// Asks where to save this.
    Export {
        file_name: String,
        bytes: Vec<u8>,
    },
    /// Copies text, and says that `what` was copied.
    Copy {
        what: &'static str,
        text: String,
    },
    Notify(Severity, String),
}

impl From<Action> for Command {
    fn from(action: Action) -> Self {
        Self::Do(action)
    }
}
