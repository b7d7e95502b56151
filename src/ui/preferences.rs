//! What the window remembers between starts.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::editor::{self, EVEN_SPLIT};
use super::files::{LastPlace, Sidebar};
use super::tabs::Tab;
use super::tree::Grouping;
use crate::deploy::Environment;
use crate::host::Home;

const FILE: &str = "window.json";
const MOST_RECENT: usize = 10;

/// Missing keys take their defaults, so a file from any release opens whole.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Preferences {
    version: u32,
    /// Latest first.
    pub recent: Vec<Recent>,
    pub theme: Theme,
    pub zoom: f32,
    pub window_size: [f32; 2],
    pub tree: PanelState,
    pub rewrites: PanelState,
    pub tabs: PanelState,
    /// The share of the editor's width that the source takes.
    pub split: f32,
    #[serde(skip_serializing_if = "editor::Options::is_default")]
    pub editor: editor::Options,
    pub tab: Tab,
    pub grouping: Grouping,
    #[serde(skip_serializing_if = "Sidebar::is_not_stored")]
    pub sidebar: Sidebar,
    /// At most one for each recent workspace.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    places: Vec<LastPlace>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recent {
    pub paths: Vec<PathBuf>,
    pub target: Option<PathBuf>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub environment: Option<Environment>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Theme {
    System,
    Dark,
    Light,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PanelState {
    pub size: f32,
    pub open: bool,
}

impl Default for Preferences {
    fn default() -> Self {
        let open = |size| PanelState { size, open: true };
        Self {
            version: 1,
            recent: Vec::new(),
            theme: Theme::System,
            zoom: 1.0,
            window_size: [1600.0, 940.0],
            tree: open(380.0),
            rewrites: open(240.0),
            tabs: open(280.0),
            split: EVEN_SPLIT,
            editor: editor::Options::default(),
            tab: Tab::default(),
            grouping: Grouping::default(),
            sidebar: Sidebar::default(),
            places: Vec::new(),
        }
    }
}

impl Preferences {
    pub fn read(home: &Home) -> Result<Self, String> {
        Ok(home.read(FILE)?.unwrap_or_default())
    }

    pub fn write(&self, home: &Home) -> std::io::Result<()> {
        home.write(FILE, self)
    }

    pub fn place_in(&self, paths: &[PathBuf]) -> Option<&LastPlace> {
        self.places.iter().find(|place| place.paths == paths)
    }

    pub fn remember_place(&mut self, latest: LastPlace) {
        self.places.retain(|place| place.paths != latest.paths);
        self.places.push(latest);
        self.places.retain(|place| self.recent.iter().any(|recent| recent.paths == place.paths));
    }

    pub fn remember(&mut self, latest: Recent) {
        if latest.paths.iter().all(|path| path.is_absolute() && path.to_str().is_some()) {
            self.recent.retain(|recent| recent.paths != latest.paths);
            self.recent.insert(0, latest);
            self.recent.truncate(MOST_RECENT);
        }
    }
}

impl Recent {
    pub fn label(&self) -> String {
        let first = self.paths.first().map(|path| path.display().to_string()).unwrap_or_default();
        if self.paths.len() > 1 { format!("{first} and {} more", self.paths.len() - 1) } else { first }
    }
}

impl From<Theme> for egui::ThemePreference {
    fn from(theme: Theme) -> Self {
        match theme {
            Theme::System => Self::System,
            Theme::Dark => Self::Dark,
            Theme::Light => Self::Light,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whatever a release could store must keep opening.
    #[test]
    fn a_version_1_file_opens_whole() {
        let stored = serde_json::json!({
            "version": 1, "recent": [{"paths": ["/k8s"], "target": "/k8s/prod"}], "theme": "light", "zoom": 2.0,
            "windowSize": [1024.0, 640.0], "tree": {"size": 300.0, "open": false}, "rewrites": {"size": 250.0, "open": true},
            "tabs": {"size": 200.0, "open": true}, "split": 0.25, "tab": "schema", "grouping": "image",
        });
        let preferences: Preferences = serde_json::from_value(stored.clone()).unwrap();
        assert_eq!(serde_json::to_value(preferences).unwrap(), stored);
    }
}
