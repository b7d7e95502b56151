//! "Check registries": its options, its progress and its answers.

use egui::{Grid, ProgressBar, Ui};

use super::report::Report;
use crate::analysis::pull::Answers;
use crate::host::{RegistryCheck, RegistryOptions};
use crate::ui::theme::{self, size, space};
use crate::ui::widgets::{checkbox, primary_button, prose, text_field};

const PROGRESS_WIDTH: f32 = 4.0 * size::ROW;

#[derive(Default)]
pub struct Online {
    platform: String,
    docker_login: bool,
    ca_file: String,
    insecure_registries: String,
    running: Option<RegistryCheck>,
    answers: Answers,
    has_news: bool,
}

impl Online {
    pub fn answers(&self) -> &Answers {
        &self.answers
    }

    pub fn is_busy(&self) -> bool {
        self.running.is_some()
    }

    /// Returns whether the answers have changed since the last call.
    pub fn take_answers(&mut self) -> bool {
        if let Some(check) = &self.running {
            let before = self.answers.len();
            self.answers.extend(check.answers().try_iter());
            self.has_news |= self.answers.len() > before;
        }
        self.running.take_if(|check| check.total() == self.answers.len());
        std::mem::take(&mut self.has_news)
    }

    /// The button, or else the progress. An error is about the options.
    pub fn controls(&mut self, ui: &mut Ui, report: &Report) -> Result<(), String> {
        let Some(total) = self.running.as_ref().map(RegistryCheck::total) else {
            let button = ui.add_enabled_ui(!report.registries.is_empty(), |ui| primary_button(ui, "Check registries"));
            let button = button.inner.on_disabled_hover_text("No node would ask a registry for these images");
            let button = button.on_hover_ui(|ui| {
                let registries: Vec<_> = report.registries.iter().map(|registry| registry.as_str()).collect();
                ui.label(format!("Contacts {}, with the login that each pod would use", registries.join(", ")));
            });
            return if button.clicked() { self.start(ui, report) } else { Ok(()) };
        };
        let done = self.answers.len();
        if ui.button("Cancel").clicked() {
            self.running = None;
        }
        let bar =
            ProgressBar::new(done as f32 / total as f32).desired_width(PROGRESS_WIDTH).desired_height(space::SMALL);
        ui.add(bar.fill(theme::colors(ui.ctx()).accent)).accessible_name("Registries asked");
        ui.label(format!("{done} of {total}"));
        Ok(())
    }

    fn start(&mut self, ui: &Ui, report: &Report) -> Result<(), String> {
        let filled = |text: &str| Some(text.trim().to_owned()).filter(|text| !text.is_empty());
        let platform = filled(&self.platform).map(|platform| platform.parse()).transpose();
        let options = RegistryOptions {
            platform: platform.map_err(|expected| format!("Platform: {expected}"))?,
            docker_login: self.docker_login,
            ca_file: filled(&self.ca_file).map(|file| report.model.snapshot.root.join(file)),
            insecure_registries: self.insecure_registries.split([',', ' ']).filter_map(filled).collect(),
        };
        let ctx = ui.ctx().clone();
        self.running = Some(RegistryCheck::start(&report.diagnoses, &options, move || ctx.request_repaint())?);
        (self.answers, self.has_news) = (Answers::default(), true);
        ui.ctx().request_repaint();
        Ok(())
    }

    pub fn options(&mut self, ui: &mut Ui) {
        let fields = [
            (&mut self.platform, "Platform", "linux/amd64; a pod's selector or affinity outranks it"),
            (&mut self.ca_file, "CA file", "A PEM file to trust as well as the system's roots"),
            (
                &mut self.insecure_registries,
                "Insecure registries",
                "host:port, where plain HTTP or any certificate will do",
            ),
        ];
        Grid::new("pull options").num_columns(2).show(ui, |ui| {
            for (text, name, hint) in fields {
                ui.label(name);
                text_field(ui, text, name, hint, size::TOOLTIP);
                ui.end_row();
            }
        });
        checkbox(ui, &mut self.docker_login, "Try my own Docker login where the pod is turned away");
        let note =
            "That reads your Docker configuration and may run its credential helper. Options apply to the next check.";
        prose(ui, note, theme::colors(ui.ctx()).text_quiet);
    }
}
