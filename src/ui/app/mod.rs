//! The whole window: its state, and one frame of it.
//!
//! `App` owns the session, the panels and the one dialog. A frame takes in the engine's reports, draws the panels, and
//! then runs the commands that they sent. Only a command changes the session or writes a file, and one that fails
//! ends in a dialog that says why.

mod actions;
mod apply;
mod bars;
mod centre;
#[cfg(test)]
mod chart_tests;
mod commands;
mod consent;
mod files;
mod layout;
mod opening;
mod quick_fix;
#[cfg(test)]
mod room_tests;
mod scope_picker;
#[cfg(test)]
pub(super) mod scope_tests;
mod teaching;
#[cfg(test)]
mod tests;
mod unsaved;
#[cfg(test)]
mod unsaved_tests;
mod users;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};

use egui::{Context, Ui, ViewportCommand};

use super::action::Action;
use super::cluster_picker::ClusterPicker;
use super::command::Command;
use super::dialogs::{Dialog, FocusKeeper};
use super::editor;
use super::files::FilePanels;
use super::outbox::Outbox;
use super::overview::Overview;
use super::preferences::{Preferences, Recent};
use super::rewrites::Rewrites;
use super::scope::Scope;
use super::session::Session;
use super::source::SourceView;
use super::tabs::Tabs;
use super::tour::Tour;
use super::tree::Tree;
use crate::host::{Home, Journal, RecoveredEdits};
use crate::model::Settings;
use crate::source::{FileId, Severity};

pub struct App {
    home: Home,
    pub(super) preferences: Preferences,
    /// What the stored preferences hold.
    stored: Preferences,
    journal: Arc<Journal>,
    recovered: RecoveredEdits,
    /// From opening a workspace until it has been drawn.
    is_loading: bool,
    pub(super) session: Option<Session>,
    pub(super) panels: Panels,
    are_tabs_maximized: bool,
    class: Option<teaching::ClassLayout>,
    dialog: Option<Dialog>,
    focus: FocusKeeper,
    /// The latest message for the status bar.
    notice: Option<(Severity, String)>,
    /// An action that waits for the build in progress.
    postponed: Option<Action>,
    title: String,
    may_close: bool,
    /// Commands from other threads, such as the answer of a file dialog.
    inbox: Receiver<Command>,
    pub(super) outbox: Outbox,
}

/// What belongs to one workspace, and starts afresh with the next.
#[derive(Default)]
pub struct Panels {
    pub tree: Tree,
    pub files: FilePanels,
    pub overview: Overview,
    pub rewrites: Rewrites,
    pub tabs: Tabs,
    pub tour: Tour,
    pub cluster: ClusterPicker,
    scope: scope_picker::ScopePicker,
    users: users::Users,
    new_example: Option<teaching::NewExample>,
    /// The workspace's files for which an earlier window left unsaved edits.
    recovered_files: Vec<PathBuf>,
}

impl App {
    pub fn new(ctx: &Context, home: Home, preferences: Result<Preferences, String>, settings: Settings) -> Self {
        let (sender, inbox) = mpsc::channel();
        let outbox = Outbox::new(sender, ctx.clone());
        let on_failure = outbox.clone();
        let mut app = Self {
            journal: Arc::new(Journal::start(home.clone(), move |cause| {
                on_failure.send(Command::Notify(Severity::Warning, cause))
            })),
            recovered: RecoveredEdits::find(&home),
            is_loading: false,
            notice: preferences.as_ref().err().map(|cause| (Severity::Warning, cause.clone())),
            stored: preferences.clone().unwrap_or_default(),
            preferences: preferences.unwrap_or_default(),
            session: None,
            panels: Panels::default(),
            are_tabs_maximized: false,
            class: None,
            dialog: None,
            focus: FocusKeeper::default(),
            postponed: None,
            title: String::new(),
            may_close: false,
            home,
            inbox,
            outbox,
        };
        ctx.options_mut(|options| options.zoom_with_keyboard = false);
        ctx.set_theme(app.preferences.theme);
        app.set_zoom(ctx, app.preferences.zoom);
        editor::set_split(ctx, app.preferences.split);
        app.preferences.editor.store(ctx);
        app.open_at_start(ctx, settings);
        app
    }

    pub fn frame(&mut self, ui: &mut Ui) {
        let ctx = ui.ctx().clone();
        if self.session.as_mut().is_some_and(|session| session.receive(&ctx)) {
            self.take_new_model();
            self.match_recovered_edits();
        }
        self.keep_place(&ctx);
        let mut commands: Vec<_> = self.inbox.try_iter().collect();
        commands.extend(self.commands_from_input(&ctx));
        let is_idle = self.session.as_ref().is_some_and(|session| session.busy_since.is_none());
        commands.extend(self.postponed.take_if(|_| is_idle).map(Command::Do));
        if is_idle {
            self.open_new_example(&ctx);
            self.fill_in_remedies();
        }
        self.show_panels(ui, &mut commands);
        if is_idle || self.session.is_none() {
            self.set_loading(false);
        }
        let model = self.session.as_ref().and_then(|session| session.model.as_deref());
        self.focus.keep(&ctx, self.dialog.is_some());
        self.dialog.take_if(|dialog| !dialog.show(&ctx, model, &mut commands));
        if !commands.is_empty() {
            ctx.request_repaint();
        }
        let typed_in = self.current_view().filter(|(_, view)| view.editor.has_keyboard(&ctx)).map(|(file, _)| file);
        for command in commands {
            self.run(&ctx, command);
        }
        // The keyboard follows a jump from one file to another.
        if let Some((_, view)) = self.current_view().filter(|(file, _)| typed_in.is_some_and(|left| left != *file)) {
            view.editor.focus();
        }
        self.send_recipe(&ctx);
        self.update_title(&ctx);
        self.store_preferences(&ctx);
    }

    fn current_view(&mut self) -> Option<(FileId, &mut SourceView)> {
        let document = self.session.as_mut()?.documents.current_mut()?;
        Some((document.file(), &mut document.view))
    }

    fn commands_from_input(&mut self, ctx: &Context) -> Vec<Command> {
        let mut actions = if self.dialog.is_none() { Action::take_pressed(ctx) } else { Vec::new() };
        actions.extend(
            ctx.input(|input| input.pointer.button_pressed(egui::PointerButton::Extra1)).then_some(Action::Back),
        );
        let dropped: Vec<_> =
            ctx.input(|input| input.raw.dropped_files.iter().map(|file| file.path().to_owned()).collect());
        actions.into_iter().map(Command::Do).chain((!dropped.is_empty()).then_some(Command::Open(dropped))).collect()
    }

    fn take_new_model(&mut self) {
        let Some((session, model)) =
            self.session.as_mut().and_then(|session| session.model.clone().map(|model| (session, model)))
        else {
            return;
        };
        // A scope that is gone is not kept, and neither is the only one that there is.
        let scope = if model.snapshot.all.len() > 1 { Scope::of(&model.snapshot) } else { Scope::Everything };
        let mut shown = Settings::default();
        scope.write_into(&mut shown, &model.snapshot);
        let (target, environment) = (shown.target, shown.environment);
        self.preferences.remember(Recent { paths: session.settings.paths.clone(), target, environment });
        // Saved recipes from the command line become rules of the panel, where they can be edited.
        if !session.settings.saved_recipes.is_empty() {
            self.panels.rewrites.set_recipe(&model.snapshot.recipe);
            session.configure(|settings| {
                (settings.saved_recipes, settings.recipe) = (Vec::new(), model.snapshot.recipe.clone())
            });
        }
    }

    fn send_recipe(&mut self, ctx: &Context) {
        let recipe = self.panels.rewrites.recipe();
        if let Some(session) = self.session.as_mut().filter(|session| session.settings.recipe != recipe) {
            self.journal.record_rules(&session.settings.paths, &recipe);
            session.configure(|settings| settings.recipe = recipe);
            ctx.request_repaint();
        }
    }

    fn update_title(&mut self, ctx: &Context) {
        let title = match self.session.as_ref().and_then(|session| Some((session, session.model.as_ref()?))) {
            None => "kubeloupe".to_owned(),
            Some((session, model)) => {
                let unsaved = if session.documents.dirty().next().is_some() { "● " } else { "" };
                format!(
                    "{unsaved}{} – kubeloupe",
                    crate::source::printable(&model.snapshot.label(&model.snapshot.root))
                )
            }
        };
        if title != self.title {
            ctx.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }

    /// Not during a drag, and not for the window's size alone, which is stored on exit.
    fn store_preferences(&mut self, ctx: &Context) {
        self.preferences.window_size = (ctx.content_rect().size() * ctx.zoom_factor()).round().into();
        self.preferences.split = editor::split(ctx);
        if self.class.is_none() {
            self.preferences.editor = editor::Options::of(ctx);
        }
        self.stored.window_size = self.preferences.window_size;
        if self.stored != self.preferences && !ctx.input(|input| input.pointer.any_down()) {
            self.stored = self.preferences.clone();
            if let Err(cause) = self.stored.write(&self.home) {
                self.notice = Some((Severity::Warning, format!("The window's state cannot be stored: {cause}")));
            }
        }
    }
}

impl eframe::App for App {
    fn logic(&mut self, ctx: &Context, _: &mut eframe::Frame) {
        self.answer_close_request(ctx);
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        super::timings::measure("frame", || self.frame(ui));
    }

    /// Cmd+Q on macOS cannot be refused, and ends the program from here without running any destructor.
    fn on_exit(&mut self, _: Option<&eframe::glow::Context>) {
        self.journal.flush();
        self.remember_place();
        self.set_loading(false);
        _ = self.preferences.write(&self.home);
    }
}

/// The error is shown to the user.
pub type Outcome = Result<(), String>;
