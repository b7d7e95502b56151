//! Opening a workspace, the last one or the demo.

use egui::Context;

use super::{App, Panels};
use crate::host::kept_rules;
use crate::model::Settings;
use crate::source::{Severity, count};
use crate::ui::command::{ChangedDemo, Command};
use crate::ui::dialogs::{Choice, Dialog, Evidence};
use crate::ui::session::Session;

impl App {
    /// With no path in `settings`, opens the last workspace, or the demo on first start.
    pub(super) fn open_at_start(&mut self, ctx: &Context, settings: Settings) {
        if !settings.paths.is_empty() {
            return self.open(ctx, settings);
        }
        if self.home.has_unfinished_load() {
            let text = "kubeloupe ended while it was loading a workspace, so nothing was reopened.";
            self.notice = Some((Severity::Warning, text.into()));
        } else if let Some(last) = self.preferences.recent.first() {
            let paths = last.paths.clone();
            self.open(ctx, Settings { paths, ..settings });
        } else {
            self.open_demo(ctx, settings, ChangedDemo::Keep, true);
        }
    }

    pub(super) fn open(&mut self, ctx: &Context, settings: Settings) {
        let recent = self.preferences.recent.iter().find(|recent| recent.paths == settings.paths);
        let is_scoped = settings.target.is_some() || settings.environment.is_some();
        let mut settings = match recent.filter(|_| !is_scoped).cloned() {
            Some(last) => Settings { target: last.target, environment: last.environment, ..settings },
            None => settings,
        };
        self.remember_place();
        self.panels = Panels::default();
        self.panels.files.place_to_restore = self.preferences.place_in(&settings.paths).filter(|_| !is_scoped).cloned();
        self.notice.take_if(|(severity, _)| *severity == Severity::Note);
        self.restore_rules(&settings);
        self.set_loading(true);
        let consent = self.recall_consent(&mut settings);
        self.session.insert(Session::open(settings, self.journal.clone(), ctx)).consent = consent;
    }

    /// A rule from the command line takes the place of a kept one for the same thing.
    fn restore_rules(&mut self, settings: &Settings) {
        if self.session.is_some() {
            self.journal.flush();
        }
        match kept_rules(&self.home, &settings.paths) {
            Ok(kept) if kept.is_empty() => {}
            Ok(kept) => {
                self.panels.rewrites.set_recipe(&kept);
                self.notify(format!("Restored {} that you had not applied", count(kept.rules.len(), "rewrite")));
            }
            Err(cause) => self.notice = Some((Severity::Warning, cause)),
        }
        for rule in &settings.recipe.rules {
            self.panels.rewrites.add_rule(rule);
        }
    }

    pub(super) fn set_loading(&mut self, is_loading: bool) {
        if std::mem::replace(&mut self.is_loading, is_loading) != is_loading {
            self.home.mark_loading(is_loading);
        }
    }

    /// Asks first if the user has saved changes to the demo.
    pub(super) fn ask_for_demo(&mut self, ctx: &Context, with_tour: bool) {
        let changed = self.home.changed_demo_files();
        if changed.is_empty() {
            return self.open_demo(ctx, Settings::default(), ChangedDemo::Keep, with_tour);
        }
        self.dialog = Some(Dialog::Choice(Choice {
            title: "The demo has been changed".into(),
            explanation: "These files differ from the demo as it ships, which the tour describes. Resetting overwrites them.",
            evidence: Evidence::Files(changed.into_iter().map(str::to_owned).collect()),
            answers: vec![
                ("Keep my changes", Command::OpenDemo { changed: ChangedDemo::Keep, with_tour }),
                ("Reset the demo", Command::OpenDemo { changed: ChangedDemo::Reset, with_tour }),
            ],
        }));
    }

    pub(super) fn open_demo(&mut self, ctx: &Context, settings: Settings, changed: ChangedDemo, with_tour: bool) {
        let cleared = match changed {
            ChangedDemo::Keep => Ok(()),
            ChangedDemo::Reset => self.home.remove_changed_demo_files(),
        };
        match cleared.and_then(|()| self.home.unpack_demo()) {
            Ok(folder) => {
                self.open(ctx, Settings { paths: vec![folder], ..settings });
                if with_tour {
                    (self.panels.files.place_to_restore, self.preferences.sidebar) = Default::default();
                    self.panels.tour.start();
                }
            }
            Err(cause) => {
                let folder = self.home.demo_folder();
                let text = format!("The demo cannot be unpacked into {}: {cause}", folder.display());
                self.dialog = Some(Dialog::Refusal(text));
            }
        }
    }
}
