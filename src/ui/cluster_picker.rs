//! The choice of a cluster, in the top bar. kubectl runs on other threads, and only after a click or `--context`.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use egui::containers::menu::MenuButton;
use egui::{Button, Context, RichText, ScrollArea, Ui};

use super::background::Background;
use super::command::Command;
use super::scene::Model;
use super::theme::{self, Icon, size};
use super::widgets::{Piece, elided, prose};
use crate::cluster::{ClusterState, ContextName};
use crate::host::cluster::{Kubectl, list_contexts, read_state};
use crate::model::Settings;
use crate::source::{Severity, printable};

const LONGEST_NAME: f32 = 160.0;
const MINUTE: u64 = 60;

#[derive(Default)]
pub struct ClusterPicker {
    contexts: Option<Result<Vec<ContextName>, String>>,
    listing: Background<Result<Vec<ContextName>, String>>,
    /// The context that is being read, or that could not be read.
    pending: Option<ContextName>,
    reading: Background<Result<ClusterState, String>>,
    failure: Option<String>,
    has_followed_flag: bool,
}

impl ClusterPicker {
    pub fn show(&mut self, ui: &mut Ui, settings: &Settings, model: &Arc<Model>, commands: &mut Vec<Command>) {
        self.poll(ui.ctx(), settings, model, commands);
        let colors = theme::colors(ui.ctx());
        let (context, note, color) = match (&self.pending, &settings.cluster) {
            (Some(context), _) if self.failure.is_some() => (Some(context), "not read".to_owned(), colors.error),
            (Some(context), _) => (Some(context), "reading…".to_owned(), colors.text_quiet),
            (None, Some(state)) if !state.problems.is_empty() => {
                (Some(&state.context), format!("partly read {}", age(ui.ctx(), state.read_at)), colors.warning)
            }
            (None, Some(state)) => {
                (Some(&state.context), format!("read {}", age(ui.ctx(), state.read_at)), colors.text_quiet)
            }
            (None, None) => (None, String::new(), colors.text_quiet),
        };
        let name = context.map_or("No cluster".to_owned(), ToString::to_string);
        let piece = match context {
            Some(_) => Piece::strong(&name, colors.text_strong),
            None => Piece::text(&name, colors.text_quiet),
        };
        let content = (
            theme::icon(Icon::Server).color(colors.text_quiet),
            elided(ui.painter(), &piece, LONGEST_NAME),
            RichText::new(&note).color(color),
            theme::icon(Icon::ChevronDown),
        );
        let (button, _) = MenuButton::new(content).ui(ui, |ui| self.menu(ui, settings, model, commands));
        if button.accessible_name(format!("Cluster: {name} {note}").trim_end()).clicked() {
            self.listing.request(usize::MAX, list_contexts);
            ui.ctx().request_repaint();
        }
    }

    fn poll(&mut self, ctx: &Context, settings: &Settings, model: &Arc<Model>, commands: &mut Vec<Command>) {
        if !std::mem::replace(&mut self.has_followed_flag, true)
            && let Some(context) = &settings.context
        {
            self.read(context.clone(), model);
        }
        if let Some(listed) = self.listing.poll(ctx) {
            self.contexts = Some(listed.flatten());
        }
        match self.reading.poll(ctx).map(Result::flatten) {
            None => {}
            Some(Ok(state)) => {
                self.pending = None;
                commands.extend(state.problems.first().map(|first| Command::Notify(Severity::Warning, first.clone())));
                commands.push(with_cluster(settings, Some(state)));
            }
            Some(Err(failure)) => {
                commands.extend([with_cluster(settings, None), Command::Notify(Severity::Error, failure.clone())]);
                self.failure = Some(failure);
            }
        }
    }

    /// An earlier reading that still runs is left to end by itself.
    fn read(&mut self, context: ContextName, model: &Arc<Model>) {
        (self.pending, self.failure, self.reading) = (Some(context.clone()), None, Background::default());
        let model = model.clone();
        self.reading.request(usize::MAX, move || {
            let kubectl = Kubectl::connect(&context).map_err(|error| error.to_string())?;
            Ok(read_state(&kubectl, model.snapshot.built.iter().map(|built| built.inventory())))
        });
    }

    fn menu(&mut self, ui: &mut Ui, settings: &Settings, model: &Arc<Model>, commands: &mut Vec<Command>) {
        let colors = theme::colors(ui.ctx());
        ui.set_max_width(size::TOOLTIP);
        let current = self.pending.clone().or_else(|| Some(settings.cluster.as_ref()?.context.clone()));
        if ui.add(Button::selectable(current.is_none(), "No cluster")).clicked() {
            (self.pending, self.failure, self.reading) = (None, None, Background::default());
            commands.push(with_cluster(settings, None));
        }
        let mut chosen = None;
        match &self.contexts {
            None => _ = ui.spinner(),
            Some(Err(failure)) => _ = prose(ui, failure, colors.error),
            Some(Ok(contexts)) if contexts.is_empty() => _ = ui.weak("Your kubeconfig has no context"),
            Some(Ok(contexts)) => {
                ScrollArea::vertical().max_height(20.0 * size::ROW).show(ui, |ui| {
                    for context in contexts {
                        let name = printable(&context.to_string()).into_owned();
                        if ui.add(Button::selectable(current.as_ref() == Some(context), name)).clicked() {
                            chosen = Some(context.clone());
                        }
                    }
                });
            }
        }
        ui.separator();
        if current.is_some() && ui.button("Read again").clicked() {
            chosen = current;
        }
        for problem in self.failure.iter().chain(settings.cluster.iter().flat_map(|state| &state.problems)) {
            prose(ui, problem, colors.warning);
        }
        prose(ui, "Reads its version, CRDs and names through kubectl. Nothing is written.", colors.text_quiet);
        if let Some(context) = chosen {
            self.read(context, model);
            ui.ctx().request_repaint();
        }
    }
}

fn with_cluster(settings: &Settings, state: Option<ClusterState>) -> Command {
    Command::Configure(Box::new(Settings { context: None, cluster: state.map(Arc::new), ..settings.clone() }))
}

/// `3 min ago`. Asks for a frame when that changes.
pub fn age(ctx: &Context, time: SystemTime) -> String {
    let seconds = time.elapsed().unwrap_or_default().as_secs();
    ctx.request_repaint_after(Duration::from_secs(MINUTE - seconds % MINUTE));
    match seconds / MINUTE {
        0 => "just now".to_owned(),
        minutes @ ..120 => format!("{minutes} min ago"),
        minutes => format!("{} h ago", minutes / 60),
    }
}
