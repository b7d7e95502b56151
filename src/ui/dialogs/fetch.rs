//! Fetching what is remote: first the hosts, then the progress, then what failed.

use egui::{Align, Label, Layout, ProgressBar, RichText, ScrollArea, Ui};
use indexmap::IndexMap;

use super::{Answer, buttons, cancel, heading};
use crate::host::{Approval, Brought, Fetch, FetchError, FetchEvent, FetchJob, FetchOptions, Survey, Wanted};
use crate::model::{Coverage, Settings, Snapshot};
use crate::source::{count, printable_line};
use crate::tools::Remote;
use crate::ui::action::Action;
use crate::ui::outbox::Outbox;
use crate::ui::theme::{self, Icon, font, size, space};
use crate::ui::widgets::{caption, checkbox, primary_button, prose};

const LIST_HEIGHT: f32 = 12.0 * size::ROW;

pub struct FetchDialog {
    job: FetchJob,
    step: Step,
    wants_schemas: bool,
    total: usize,
    finished: Vec<(Wanted, Result<Brought, FetchError>)>,
}

enum Step {
    Working,
    Asking(Survey),
    Ended(Result<usize, String>),
}

impl FetchDialog {
    /// Covers the whole workspace, whatever is shown. No host is contacted before the user agrees.
    pub fn new(snapshot: &Snapshot, outbox: Outbox, ctx: egui::Context) -> Result<Self, String> {
        let (target, environment, mode, saved_recipes, recipe) = Default::default();
        let coverage = Coverage::AllTargets;
        let settings =
            Settings { target, environment, mode, saved_recipes, recipe, coverage, ..(*snapshot.settings).clone() };
        let fetch = Fetch::new(settings, FetchOptions::default()).map_err(|error| error.to_string())?;
        let announce = move |is_last| if is_last { outbox.send(Action::Reload.into()) } else { ctx.request_repaint() };
        let job = FetchJob::start(fetch.also(snapshot.unfetched()), announce);
        Ok(Self { job, step: Step::Working, wants_schemas: true, total: 0, finished: Vec::new() })
    }

    pub(super) fn show(&mut self, ui: &mut Ui) -> Answer {
        for event in self.job.events.try_iter() {
            match event {
                FetchEvent::Asks(survey) => self.step = Step::Asking(survey),
                FetchEvent::Started(more) => self.total += more,
                FetchEvent::Finished(wanted, outcome) => self.finished.push((wanted, outcome)),
                FetchEvent::Ended(outcome) => self.step = Step::Ended(outcome),
            }
        }
        match &self.step {
            Step::Working => self.show_progress(ui),
            Step::Ended(outcome) => self.show_end(ui, outcome),
            Step::Asking(survey) => {
                let verb = ask(ui, survey, self.total > 0, &mut self.wants_schemas);
                let is_possible = self.wants_schemas || !survey.sources.is_empty();
                let mut is_approved = false;
                let answer = buttons(ui, |ui| {
                    is_approved = ui.add_enabled_ui(is_possible, |ui| primary_button(ui, verb)).inner.clicked();
                    cancel(ui)
                });
                if is_approved {
                    self.job.approve(if self.wants_schemas { Approval::Everything } else { Approval::WithoutSchemas });
                    self.step = Step::Working;
                }
                answer
            }
        }
    }

    fn show_progress(&self, ui: &mut Ui) -> Answer {
        let colors = theme::colors(ui.ctx());
        heading(ui, "Fetch");
        if self.total == 0 {
            prose(ui, "Looking for what is remote…", colors.text_quiet);
            return buttons(ui, cancel);
        }
        let share = self.finished.len() as f32 / self.total as f32;
        ui.add(ProgressBar::new(share).desired_height(space::SMALL).fill(colors.accent_fill));
        let state = match self.finished.len() {
            done if done == self.total => "Looking for what these name in turn…".to_owned(),
            done => format!("{done} of {} done", self.total),
        };
        prose(ui, &state, colors.text_quiet);
        self.show_outcomes(ui);
        buttons(ui, |ui| ui.button("Stop").clicked().then_some(Answer::Close))
    }

    fn show_end(&self, ui: &mut Ui, outcome: &Result<usize, String>) -> Answer {
        let colors = theme::colors(ui.ctx());
        let failed = self.finished.iter().filter(|(_, outcome)| outcome.is_err()).count();
        let (title, text) = match outcome {
            Err(cause) => ("The fetch did not finish", cause.clone()),
            Ok(0) if self.total == 0 => ("Nothing to fetch", "These files name nothing that is remote.".to_owned()),
            Ok(pinned) if self.total == 0 => (
                "Nothing to fetch",
                format!("All that is remote is in your cache: {}.", count(*pinned, "pinned source")),
            ),
            Ok(_) if failed == 0 => ("Fetched", "The workspace is now built from your cache, offline.".to_owned()),
            Ok(_) => ("Not everything was fetched", format!("{failed} of {} failed.", self.total)),
        };
        heading(ui, title);
        prose(ui, &text, colors.text);
        self.show_outcomes(ui);
        buttons(ui, |ui| primary_button(ui, "Close").clicked().then_some(Answer::Close))
    }

    /// Failures come first.
    fn show_outcomes(&self, ui: &mut Ui) {
        let colors = theme::colors(ui.ctx());
        let (failed, others): (Vec<_>, Vec<_>) = self.finished.iter().partition(|(_, outcome)| outcome.is_err());
        list(ui, |ui| {
            for (wanted, outcome) in failed.into_iter().chain(others) {
                let (icon, color, aside) = match outcome {
                    Err(_) => (Icon::CircleX, colors.error, ""),
                    Ok(Brought::NotInCatalog) => (Icon::Minus, colors.text_quiet, "not in the catalogue"),
                    Ok(Brought::Unchanged(_)) => (Icon::Check, colors.text_quiet, "unchanged"),
                    Ok(brought) => (Icon::Check, colors.success, brought.version()),
                };
                row(ui, Some(theme::icon(icon).color(color)), &wanted.label, aside);
                if let Err(error) = outcome {
                    prose(ui, &error.to_string(), colors.error);
                }
            }
        });
    }
}

/// Returns the label of the button that agrees.
fn ask(ui: &mut Ui, survey: &Survey, has_begun: bool, wants_schemas: &mut bool) -> &'static str {
    let colors = theme::colors(ui.ctx());
    let (title, text, verb) = match has_begun {
        false => (
            "Fetch",
            "Your git and helm contact these hosts, with your logins. Nothing is written into the repository.",
            "Fetch",
        ),
        true => ("There is more to fetch", "What has arrived names further hosts.", "Fetch these too"),
    };
    heading(ui, title);
    prose(ui, text, colors.text_quiet);
    let mut by_host = IndexMap::<_, Vec<_>>::new();
    for wanted in &survey.sources {
        by_host.entry(wanted.host.as_deref().unwrap_or("Refused, and not contacted")).or_default().push(wanted);
    }
    list(ui, |ui| {
        for (host, all) in &by_host {
            ui.label(RichText::new(printable_line(host)).font(font::strong()).color(colors.text_strong));
            for wanted in all {
                let age = wanted.copy.as_ref().map(|copy| copy.summary());
                row(ui, None, &wanted.label, &age.unwrap_or_default());
            }
        }
    });
    if let Some(host) = survey.schemas.iter().find_map(|wanted| wanted.host.as_deref()) {
        let kinds = count(survey.schemas.len(), "custom kind");
        let names = survey.schemas.iter().filter_map(|wanted| match &wanted.remote {
            Remote::Schema(kind) => Some(printable_line(&kind.to_string()).into_owned()),
            _ => None,
        });
        checkbox(ui, wants_schemas, format!("Ask {host} for the schemas of {kinds}"))
            .on_hover_text(names.collect::<Vec<_>>().join("\n"));
    }
    verb
}

fn list(ui: &mut Ui, content: impl FnOnce(&mut Ui)) {
    // A dialog offers only the height that it had in the last frame.
    let area = ScrollArea::vertical().max_height(LIST_HEIGHT).min_scrolled_height(LIST_HEIGHT);
    area.auto_shrink([false, true]).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = space::TINY;
        // The scroll bar floats over the right edge.
        ui.set_max_width(ui.available_width() - space::MEDIUM);
        content(ui);
    });
}

fn row(ui: &mut Ui, icon: Option<RichText>, label: &str, aside: &str) {
    let colors = theme::colors(ui.ctx());
    let room = egui::vec2(ui.available_width(), size::LINE);
    ui.allocate_ui_with_layout(room, Layout::right_to_left(Align::Center), |ui| {
        caption(ui, &printable_line(aside), colors.text_quiet);
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            match icon {
                Some(icon) => _ = ui.label(icon),
                None => ui.add_space(size::INDENT),
            }
            ui.add(
                Label::new(RichText::new(printable_line(label)).font(font::small_code()).color(colors.text)).truncate(),
            );
        });
    });
}
