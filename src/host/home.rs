//! kubeloupe's own folder: the window's state, the demo, and edits recovered from a crash.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Readers, write_atomically};

macro_rules! demo_files {
    ($($path:literal,)*) => { [$(($path, include_str!(concat!("../../assets/demo/", $path))),)*] };
}

const DEMO: &[(&str, &str)] = &demo_files![
    "argocd/games.yaml",
    "base/fleet.yaml",
    "base/job.yaml",
    "base/kustomization.yaml",
    "base/registry.yaml",
    "base/rollout.yaml",
    "base/tournament.yaml",
    "clusters/staging/games.yaml",
    "crds/fleet.yaml",
    "crds/kustomization.yaml",
    "crds/tournament.yaml",
    "legacy/scoreboard.yaml",
    "overlays/prod/capacity.yaml",
    "overlays/prod/chat.yaml",
    "overlays/prod/kustomization.yaml",
    "overlays/staging/kustomization.yaml",
    "skaffold.yaml",
];

const LOADING: &str = "loading";

#[derive(Clone, Debug)]
pub struct Home(PathBuf);

impl Home {
    /// `KUBELOUPE_HOME`, or else `kubeloupe` in the user's configuration folder.
    pub fn find() -> Self {
        let standard = || dirs::config_dir().unwrap_or_else(std::env::temp_dir).join("kubeloupe");
        Self::at(&std::env::var_os("KUBELOUPE_HOME").map_or_else(standard, PathBuf::from))
    }

    pub fn at(folder: &Path) -> Self {
        Self(crate::model::absolute(folder))
    }

    pub(super) fn path(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    /// `Ok(None)` if nothing is stored yet. What cannot be read is set aside, so that it is not overwritten.
    pub fn read<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>, String> {
        let path = self.path(name);
        let Ok(bytes) = fs::read(&path) else { return Ok(None) };
        serde_json::from_slice(&bytes).map(Some).map_err(|cause| {
            let aside = path.with_extension("unread");
            _ = fs::rename(&path, &aside);
            format!("{name} could not be read ({cause}) and is kept as {}", aside.display())
        })
    }

    pub fn write(&self, name: &str, value: &impl Serialize) -> io::Result<()> {
        write_atomically(&self.path(name), &serde_json::to_vec_pretty(value)?, Readers::OwnerOnly)
    }

    /// Stores the manual for a browser to open, and returns where.
    pub fn write_manual(&self, html: &str) -> io::Result<PathBuf> {
        let path = self.path("manual.html");
        write_atomically(&path, html.as_bytes(), Readers::Anyone).map(|()| path)
    }

    pub fn demo_folder(&self) -> PathBuf {
        self.path("demo")
    }

    /// The demo's files on disk that are not as it ships.
    pub fn changed_demo_files(&self) -> Vec<&'static str> {
        let folder = self.demo_folder();
        let is_changed = |name, text: &str| fs::read(folder.join(name)).is_ok_and(|bytes| bytes != text.as_bytes());
        DEMO.iter().filter(|(name, text)| is_changed(*name, text)).map(|(name, _)| *name).collect()
    }

    pub fn remove_changed_demo_files(&self) -> io::Result<()> {
        self.changed_demo_files().into_iter().try_for_each(|name| fs::remove_file(self.demo_folder().join(name)))
    }

    /// Writes those of the demo's files that are missing. It is a real folder so that saving and watching can be tried on it.
    pub fn unpack_demo(&self) -> io::Result<PathBuf> {
        let folder = self.demo_folder();
        for (name, text) in DEMO {
            let path = folder.join(name);
            if !path.exists() {
                fs::create_dir_all(path.parent().unwrap_or(&folder))?;
                fs::write(path, text)?;
            }
        }
        Ok(folder)
    }

    /// A mark that outlasts the program, should a workspace bring it down.
    pub fn mark_loading(&self, is_loading: bool) {
        let mark = self.path(LOADING);
        // Without the mark the last workspace is reopened, which is right nearly always.
        _ = match is_loading {
            true => fs::create_dir_all(&self.0).and_then(|()| fs::write(mark, "")),
            false => fs::remove_file(mark),
        };
    }

    pub fn has_unfinished_load(&self) -> bool {
        self.path(LOADING).exists()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_file_of_the_demo_is_embedded() {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/demo");
        let mut listing = Default::default();
        crate::host::walk::search(&root, &ignore::gitignore::Gitignore::empty(), &Default::default(), &mut listing);
        assert_eq!(listing.files, DEMO.iter().map(|(name, _)| root.join(name)).collect::<Vec<_>>());
    }

    #[test]
    fn unreadable_state_is_set_aside() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("window.json"), "{").unwrap();
        assert!(Home::at(folder.path()).read::<u8>("window.json").is_err());
        assert_eq!(fs::read_to_string(folder.path().join("window.unread")).unwrap(), "{");
    }
}
