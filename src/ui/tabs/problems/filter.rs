//! Narrows the problems by severity, code, environment and text.

use std::collections::BTreeMap;

use egui::{Button, RichText, Ui};

use crate::deploy::Environment;
use crate::source::{Code, Severity};
use crate::ui::scene::Model;
use crate::ui::theme::{self, font, space};
use crate::ui::widgets::{drop_down, text_field};

#[derive(Clone, Default, PartialEq)]
pub struct Filter {
    /// By severity.
    hidden: [bool; 3],
    code: Option<Code>,
    environment: Option<Environment>,
    text: String,
}

impl Filter {
    /// The positions in `model.findings` of those that pass.
    pub fn apply(&self, model: &Model) -> Vec<usize> {
        let text = self.text.to_lowercase();
        let passes = |&index: &usize| {
            let (finding, targets) = (&model.findings[index], model.targets_of(index));
            let in_environment =
                |&position: &usize| model.snapshot.built[position].target.environment == self.environment;
            !self.hidden[finding.severity as usize]
                && self.code.is_none_or(|code| code == finding.code)
                && (self.environment.is_none() || targets.is_empty() || targets.iter().any(in_environment))
                && (text.is_empty() || has_words(model, index, &text))
        };
        (0..model.findings.len()).filter(passes).collect()
    }

    pub fn show(&mut self, ui: &mut Ui, model: &Model) {
        let colors = theme::colors(ui.ctx());
        ui.spacing_mut().item_spacing.x = space::SMALL;
        for severity in [Severity::Error, Severity::Warning, Severity::Note] {
            let is_hidden = &mut self.hidden[severity as usize];
            let color = if *is_hidden { colors.text_quiet } else { colors.severity(severity) };
            let number = RichText::new(model.count_of(severity).to_string()).font(font::small());
            let number = if *is_hidden { number.strikethrough() } else { number };
            let button = Button::new((theme::icon(theme::severity_icon(severity)).color(color), number));
            let name = format!("{} {severity}s", if *is_hidden { "Show" } else { "Hide" });
            *is_hidden ^=
                ui.add(button.frame_when_inactive(!*is_hidden)).accessible_name(&name).on_hover_text(&name).clicked();
        }
        let codes =
            drop_down("problem code").selected_text(self.code.map_or("All codes", Code::name)).show_ui(ui, |ui| {
                let mut counts = BTreeMap::<&str, (Code, usize)>::new();
                for finding in &model.findings {
                    counts.entry(finding.code.name()).or_insert((finding.code, 0)).1 += 1;
                }
                ui.selectable_value(&mut self.code, None, "All codes");
                for (name, (code, number)) in counts {
                    ui.selectable_value(&mut self.code, Some(code), format!("{name} ({number})"))
                        .on_hover_text(code.summary());
                }
            });
        codes.response.accessible_name("Filter by code");
        let environments = model.environments();
        self.environment.take_if(|chosen| !environments.contains(&*chosen));
        // The scope keeps the field below from changing its id, and so from losing the keyboard.
        ui.scope(|ui| {
            if environments.len() > 1 {
                let chosen = self.environment.as_ref().map_or("All environments".into(), ToString::to_string);
                let list = drop_down("problem environment").selected_text(chosen).show_ui(ui, |ui| {
                    ui.selectable_value(&mut self.environment, None, "All environments");
                    for environment in environments {
                        ui.selectable_value(
                            &mut self.environment,
                            Some(environment.clone()),
                            format!("In {environment}"),
                        );
                    }
                });
                list.response.accessible_name("Filter by environment");
            }
        });
        text_field(ui, &mut self.text, "Filter the problems", "Filter", f32::INFINITY);
    }
}

/// Whether each of the lower-case words is in the finding's message, code, object, field or file.
fn has_words(model: &Model, index: usize, words: &str) -> bool {
    let finding = &model.findings[index];
    let subject =
        finding.subject.as_ref().map(|it| format!("{} {} {}", it.kind, it.name, it.namespace.as_deref().unwrap_or("")));
    let file = (!finding.span.is_none()).then(|| model.snapshot.label(finding.span.file.path()));
    let parts = [
        Some(finding.message.as_str()),
        Some(finding.code.name()),
        subject.as_deref(),
        finding.path.as_deref(),
        file.as_deref(),
    ];
    let text = parts.map(Option::unwrap_or_default).join(" ").to_lowercase();
    words.split_whitespace().all(|word| text.contains(word))
}
