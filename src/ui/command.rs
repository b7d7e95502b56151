//! Everything that panels, menus, keys and the palette can ask for.

use std::path::PathBuf;
use std::sync::Arc;

use super::action::Action;
use super::files::FileCommand;
use super::scene::Selection;
use super::scope::Scope;
use super::tabs::Tab;
use crate::deploy::{Mode, TargetKey};
use crate::discover::PathRule;
use crate::host::UnsavedEdit;
use crate::model::{Settings, Verdict};
use crate::rewrite::{Recipe, Rule};
use crate::source::{Code, FileId, FileUpdate, Finding, Severity, SourceText, Span};

#[derive(Clone, Debug)]
pub enum Command {
    Do(Action),
    File(FileCommand),
    Open(Vec<PathBuf>),
    SetScope(Scope),
    /// Narrows the scope to what `--target` with this value shows.
    SetTarget(PathBuf),
    /// Makes the editor preview this target, moving the scope to it if need be.
    Preview(TargetKey),
    CompareWithTarget(TargetKey),
    SetMode(Mode),
    /// Selects a field and shows it in the editor.
    Select(Selection),
    /// Like [`Command::Select`], for an object of any target in the scope.
    SelectIn(TargetKey, Selection),
    /// Selects the field under the editor's cursor, leaving the editor alone.
    FollowCursor(Selection),
    /// Shows a place in the editor. [`Action::Back`] returns.
    GoTo(Span),
    /// Like [`Command::GoTo`], with the preview of this target if it uses the file.
    GoToIn(TargetKey, Span),
    /// Like [`Command::GoTo`], for stepping through a list: maximised tabs stay as they are.
    Track(Span),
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
    /// Previews silencing a code, everywhere or in this path from the configuration's folder.
    Silence(Code, Option<String>),
    /// Previews listing each `Kind/name` as existing elsewhere.
    MarkExternal(Vec<String>),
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
    /// A change to the flags that the workspace is opened with.
    Configure(Box<Settings>),
    /// Shows what Apply would write.
    ReviewRewrites(Box<crate::model::RecipeWrite>),
    RefusePrograms,
    /// Writes files that the user has reviewed.
    Write {
        updates: Vec<FileUpdate>,
        clears_recipe: bool,
    },
    WriteExport {
        path: PathBuf,
        content: Export,
    },
    AskWhereToExport(Export),
    SaveRecipe(String),
    Compare {
        title: String,
        names: [String; 2],
        texts: [String; 2],
    },
    /// Settles unsaved edits and then goes on with what they held up.
    Settle {
        save: bool,
        then: Box<Command>,
    },
    ShowFile(FileId),
    Revert(FileId),
    KeepMine(FileId),
    CompareWithDisk(FileId),
    /// Runs a command that saves a file which SOPS encrypted, once the user has been warned.
    DespiteEncryption(Box<Command>),
    /// Asks where to save this text of a file.
    SaveAs(Arc<SourceText>),
    /// The edits that an earlier window left for this workspace.
    RestoreEdits,
    /// The choice between such an edit and other unsaved text of its file.
    SettleRecoveredEdit {
        edit: UnsavedEdit,
        restore: bool,
    },
    DiscardRecoveredEdits,
    OpenDemo {
        changed: ChangedDemo,
        with_tour: bool,
    },
    CloseWorkspace,
}

/// What becomes of the demo's files that the user has changed.
#[derive(Clone, Copy, Debug)]
pub enum ChangedDemo {
    Keep,
    Reset,
}

/// What to write once the user has said where.
#[derive(Clone, Debug)]
pub enum Export {
    Bytes {
        file_name: String,
        bytes: Vec<u8>,
    },
    /// The recipe as an overlay, whose text depends on where it goes.
    Kustomization,
    /// A new object of a kind, which is then opened.
    Example {
        file_name: String,
        text: String,
        /// The file that defines the kind, if it is a custom one.
        crd: Option<PathBuf>,
    },
    /// A file's unsaved text, which then counts as saved.
    Edit(Arc<SourceText>),
}

impl From<Action> for Command {
    fn from(action: Action) -> Self {
        Self::Do(action)
    }
}

impl From<FileCommand> for Command {
    fn from(command: FileCommand) -> Self {
        Self::File(command)
    }
}
