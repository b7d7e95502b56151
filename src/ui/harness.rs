//! The whole window without a display, on a temporary project.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use egui::{Key, Modifiers};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;

use super::app::App;
use super::command::Command;
use super::preferences::Preferences;
use super::session::Session;
use super::theme;
use crate::host::Home;
use crate::model::Settings;

/// Only a bound on a hang: no test depends on being quick.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Window {
    pub harness: Harness<'static, Option<App>>,
    folder: tempfile::TempDir,
}

impl Window {
    pub fn first_start() -> Self {
        Self::start(tempfile::tempdir().unwrap(), Vec::new())
    }

    /// At the tour's second step, with the Fleet of the prod overlay selected.
    pub fn demo() -> Self {
        let mut window = Self::first_start();
        window.click("Next");
        window.settle();
        window
    }

    /// Each file starts with a line such as `#- base/app.yaml`.
    pub fn open(fixture: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().join("project");
        for (name, text) in fixture.split("#- ").skip(1).filter_map(|file| file.split_once('\n')) {
            fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
            fs::write(root.join(name), text).unwrap();
        }
        Self::start(folder, vec![root])
    }

    /// Ends without asking, as a crash does, and starts with no path.
    pub fn restart(self) -> Self {
        self.restart_on(Vec::new())
    }

    pub fn restart_on(self, paths: Vec<PathBuf>) -> Self {
        drop(self.harness);
        Self::start(self.folder, paths)
    }

    fn start(folder: tempfile::TempDir, paths: Vec<PathBuf>) -> Self {
        let home = Home::at(&folder.path().join("home"));
        let frame = move |ui: &mut egui::Ui, app: &mut Option<App>| {
            let settings = || Settings { paths: paths.clone(), ..Settings::default() };
            app.get_or_insert_with(|| App::new(ui.ctx(), home.clone(), Preferences::read(&home), settings())).frame(ui);
        };
        let harness = Harness::builder()
            .with_size([1600.0, 940.0])
            .with_context_setup(theme::install)
            .build_ui_state(frame, None);
        let mut window = Self { harness, folder };
        window.settle();
        window
    }

    pub fn app(&self) -> &App {
        self.harness.state().as_ref().unwrap()
    }

    pub fn session(&self) -> &Session {
        self.app().session.as_ref().unwrap()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.session().settings.paths[0].join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The text in the source pane.
    pub fn source(&self) -> &str {
        self.session().documents.current().map_or("", |document| document.text())
    }

    pub fn preview(&self) -> &str {
        self.session()
            .documents
            .current()
            .map_or("", |document| document.view.editor.buffer_of(super::editor::Side::Right).text())
    }

    #[track_caller]
    pub fn wait_until(&mut self, holds: impl Fn(&Self) -> bool) {
        let start = Instant::now();
        while !holds(self) {
            assert!(start.elapsed() < PATIENCE, "the window never got there:\n{:#?}", self.harness.root());
            std::thread::sleep(Duration::from_millis(2));
            self.harness.step();
        }
    }

    /// Runs frames until the engine has answered everything and the answer is drawn.
    pub fn settle(&mut self) {
        for _ in 0..3 {
            self.harness.step();
            self.wait_until(|window| {
                window.app().session.as_ref().is_none_or(|session| session.busy_since.is_none())
                    && !window.app().panels.tree.is_busy()
                    && !(window.app().panels.overview.is_busy() && window.session().shows_overview)
            });
        }
    }

    pub fn shows(&self, text: &str) -> bool {
        self.harness.query_all_by_label_contains(text).next().is_some()
    }

    /// The control with exactly this name, or else the first whose name holds it.
    #[track_caller]
    pub fn find(&self, name: &'static str) -> egui_kittest::Node<'_> {
        let found = self
            .harness
            .query_all_by_label(name)
            .last()
            .or_else(|| self.harness.query_all_by_label_contains(name).next());
        found.unwrap_or_else(|| panic!("nothing is named {name:?}:\n{:#?}", self.harness.root()))
    }

    #[track_caller]
    pub fn click(&mut self, name: &'static str) {
        self.find(name).click();
        self.settle();
    }

    pub fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.settle();
    }

    /// Into whatever has the keyboard.
    pub fn type_text(&mut self, text: &str) {
        self.harness.event(egui::Event::Text(text.into()));
        self.settle();
    }

    /// Takes the palette's first answer.
    pub fn search(&mut self, query: &str) {
        self.press(Modifiers::COMMAND, Key::K);
        self.type_text(query);
        self.press(Modifiers::NONE, Key::Enter);
    }

    pub fn send(&mut self, command: impl Into<Command>) {
        self.app().outbox.send(command.into());
        self.settle();
    }
}
