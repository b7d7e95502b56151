//! Whether the user lets the window run helm and kustomize for a workspace.
//!
//! The answer is kept in kubeloupe's own folder, so that no repository can give it for the user.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Home;

const FILE: &str = "programs.json";
const VERSION: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Consent {
    Allowed,
    Refused,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    workspaces: Vec<Answer>,
}

#[derive(Serialize, Deserialize)]
struct Answer {
    paths: Vec<PathBuf>,
    programs: Consent,
}

impl Home {
    /// None until the user has answered for exactly these paths.
    pub fn consent(&self, paths: &[PathBuf]) -> Result<Option<Consent>, String> {
        Ok(self.answers()?.into_iter().find(|answer| answer.paths == paths).map(|answer| answer.programs))
    }

    /// Nothing is kept for standard input or a pipe, which is something else each time.
    pub fn remember_consent(&self, paths: &[PathBuf], programs: Consent) -> Result<(), String> {
        if !paths.iter().all(|path| path.is_absolute() && (path.is_dir() || path.is_file())) {
            return Ok(());
        }
        let mut workspaces = self.answers()?;
        workspaces.retain(|answer| answer.paths != paths);
        workspaces.push(Answer { paths: paths.to_vec(), programs });
        let written = self.write(FILE, &Stored { version: VERSION, workspaces });
        written.map_err(|cause| format!("Your answer holds only until this workspace is closed: {cause}"))
    }

    fn answers(&self) -> Result<Vec<Answer>, String> {
        let stored = self.read::<Stored>(FILE)?.filter(|stored| stored.version == VERSION);
        Ok(stored.map(|stored| stored.workspaces).unwrap_or_default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_answer_holds_for_its_own_workspace_alone() {
        let folder = tempfile::tempdir().unwrap();
        let (home, workspace) = (Home::at(&folder.path().join("home")), [folder.path().to_owned()]);
        home.remember_consent(&workspace, Consent::Refused).unwrap();
        home.remember_consent(&workspace, Consent::Allowed).unwrap();
        assert_eq!(home.consent(&workspace), Ok(Some(Consent::Allowed)));
        assert_eq!(home.consent(&[folder.path().join("home")]), Ok(None));
    }
}
