//! Why a change is not written, and the way round.

use crate::deploy::TargetKey;
use crate::model::Snapshot;
use crate::source::FileId;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Obstacle {
    Encrypted(FileId),
    Fetched(FileId),
    Outside(FileId),
    Faulty(FileId),
    Shared(FileId, TargetKey),
    ReadByBroken(FileId, TargetKey),
    /// An entry of this target would have to change, and may match images that were not seen.
    Unseen(TargetKey),
    /// The declaration is for targets that were not chosen too.
    SharedDeclaration,
    /// Why the values of a chart cannot set an image.
    Chart(String),
    Printed,
    /// What the writer of a single target says.
    Refused(String),
    NotFound,
    Conflict,
    Layout(FileId),
    NoEffect,
    /// What else would change.
    SideEffect(String),
}

impl Obstacle {
    /// Whether an `images` entry or a patch is added in its place. Someone else's files get one only on request.
    pub fn allows_override(&self, is_narrowed: bool) -> bool {
        match self {
            Self::Encrypted(_) | Self::SharedDeclaration | Self::Refused(_) | Self::ReadByBroken(..) => false,
            Self::Fetched(_) | Self::Chart(_) => is_narrowed,
            _ => true,
        }
    }

    /// The reason and the way round.
    pub fn explanation(&self, snapshot: &Snapshot) -> String {
        let name = |file: &FileId| snapshot.label(file.path());
        match self {
            Self::Encrypted(file) => {
                format!("sops encrypted {}, and would not decrypt it after any change; use `sops edit`", name(file))
            }
            Self::Fetched(file) => format!(
                "{} is fetched from elsewhere; choose the target with --target, and it gets an entry or a patch of its own",
                file.path().file_name().unwrap_or_default().display()
            ),
            Self::Outside(file) => format!("{} is outside the opened path; open a folder that holds it", name(file)),
            Self::Faulty(file) => format!("{} has an error; mend that first", name(file)),
            Self::Shared(file, other) => format!(
                "{other} reads {} too, and no entry or patch sets it for this target alone; give the target a copy of its own",
                name(file)
            ),
            Self::ReadByBroken(file, other) => {
                format!(
                    "{other} reads {} and does not build, so the change cannot be proved; mend that first",
                    name(file)
                )
            }
            Self::Unseen(other) => {
                format!("an `images` entry of {other} may match images that were not seen; close its gaps first")
            }
            Self::SharedDeclaration => {
                "it is set for other targets too, whose charts were not rendered; fetch them and pass --allow-exec"
                    .into()
            }
            Self::Chart(reason) => format!("{reason}; set it with a post-renderer or an `images` entry"),
            Self::Printed => "a chart prints it, and only images are traced to values; set the chart's value".into(),
            Self::Refused(reason) => reason.clone(),
            Self::NotFound => "no line holds it as it is deployed; change what makes it by hand".into(),
            Self::Conflict => "the same line would have to take two values; give each use a line of its own".into(),
            Self::Layout(file) => {
                format!("the layout of {} cannot take the change safely; make it by hand", name(file))
            }
            Self::NoEffect => "a later rule would undo the edit; change it by hand".into(),
            Self::SideEffect(what) => format!("if it were written, {what}; change it by hand"),
        }
    }
}
