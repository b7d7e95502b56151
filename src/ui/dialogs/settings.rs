//! The command line's workspace flags, as a form.

use std::path::{Path, PathBuf};

use egui::{Grid, Ui};

use super::{Answer, buttons, cancel, heading, is_entered};
use crate::model::{Settings, relative};
use crate::source::normalize_path;
use crate::ui::command::Command;
use crate::ui::theme::{self, space};
use crate::ui::widgets::{checkbox, primary_button, prose, text_field};

/// Each field's name and hint, in the order of [`SettingsForm::texts`].
const FIELDS: [(&str, &str); 8] = [
    ("Kubernetes version", "1.34"),
    ("CRDs", "files or folders, for their schemas"),
    ("Cluster OpenAPI", "from kubectl get --raw /openapi/v2"),
    ("Transformer configurations", "further paths for kustomize"),
    ("Helm values", "values-prod.yaml"),
    ("Skaffold profiles", "dev, local"),
    ("Skaffold build artifacts", "tags.json"),
    ("Skaffold default repository", "registry.example.com/team"),
];

pub struct SettingsForm {
    settings: Settings,
    root: PathBuf,
    texts: [String; 8],
}

impl SettingsForm {
    pub fn new(settings: &Settings, root: &Path) -> Self {
        let paths = |paths: &[PathBuf]| paths.iter().map(|path| relative(path, root)).collect::<Vec<_>>().join(", ");
        let tools = &settings.tools;
        let texts = [
            settings.kube_version.map(String::from).unwrap_or_default(),
            paths(&settings.crds),
            paths(&settings.openapi),
            paths(&tools.configurations),
            paths(&tools.values_files),
            tools.skaffold.profiles.join(", "),
            paths(tools.skaffold.build_artifacts.as_slice()),
            tools.skaffold.default_repo.clone().unwrap_or_default(),
        ];
        Self { settings: settings.clone(), root: root.to_owned(), texts }
    }

    fn read(&self) -> Result<Settings, String> {
        let words = |text: &'_ str| {
            text.split(',').map(str::trim).filter(|word| !word.is_empty()).map(str::to_owned).collect::<Vec<_>>()
        };
        let existing = |word: String| {
            Some(normalize_path(&self.root.join(&word)))
                .filter(|path| path.exists())
                .ok_or(format!("Nothing is at `{word}`."))
        };
        let paths = |text: &str| words(text).into_iter().map(existing).collect::<Result<Vec<_>, _>>();
        let [version, crds, openapi, configurations, values, profiles, artifacts, repository] = &self.texts;
        let mut settings = self.settings.clone();
        settings.kube_version = words(version).pop().map(|version| version.parse()).transpose()?;
        (settings.crds, settings.openapi) = (paths(crds)?, paths(openapi)?);
        let tools = &mut settings.tools;
        (tools.configurations, tools.values_files, tools.skaffold.profiles) =
            (paths(configurations)?, paths(values)?, words(profiles));
        (tools.skaffold.build_artifacts, tools.skaffold.default_repo) =
            (paths(artifacts)?.pop(), words(repository).pop());
        Ok(settings)
    }

    pub(super) fn show(&mut self, ui: &mut Ui) -> Answer {
        let colors = theme::colors(ui.ctx());
        heading(ui, "Profiles, values and CRDs");
        Grid::new("settings").num_columns(2).spacing([space::LARGE, space::SMALL]).show(ui, |ui| {
            for ((name, hint), text) in FIELDS.iter().zip(&mut self.texts) {
                ui.label(*name);
                text_field(ui, text, name, hint, f32::INFINITY);
                ui.end_row();
            }
        });
        checkbox(ui, &mut self.settings.allow_exec, "Run the installed helm and kustomize where they are needed");
        let settings = self.read();
        match &settings {
            Ok(_) => prose(ui, "Paths start at the opened folder. Separate several with commas.", colors.text_quiet),
            Err(cause) => prose(ui, cause, colors.error),
        };
        buttons(ui, |ui| {
            let is_confirmed =
                ui.add_enabled_ui(settings.is_ok(), |ui| primary_button(ui, "Use these")).inner.clicked()
                    || is_entered(ui);
            cancel(ui).or(settings
                .ok()
                .filter(|_| is_confirmed)
                .map(|settings| Answer::Send(Command::Configure(Box::new(settings)))))
        })
    }
}
