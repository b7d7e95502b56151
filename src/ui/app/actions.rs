//! Carries out the actions of the menus.

use egui::{Context, ViewportCommand};

use super::App;
use super::commands::Outcome;
use crate::tools::write_recipe;
use crate::ui::action::Action;
use crate::ui::command::{Command, Export};
use crate::ui::dialogs::{self, Dialog, Pick};
use crate::ui::preferences::Theme;
use crate::ui::scene::Scene;
use crate::ui::tabs::Tab;
use crate::ui::widgets::RowList;
use crate::workspace::{Remedy, Request, Settings, Watching, open_in_editor};

const ZOOM_STEPS: [f32; 10] = [0.7, 0.8, 0.9, 1.0, 1.1, 1.25, 1.5, 1.75, 2.0, 2.5];
const NO_REWRITES: &str = "There are no rewrites yet. Add one in the Rewrites panel.";

impl App {
    pub(super) fn perform(&mut self, ctx: &Context, action: Action) -> Outcome {
        let preferences = &mut self.preferences;
        let zoom = preferences.zoom;
        match action {
            Action::OpenFolder => dialogs::pick_paths(Pick::Folder, self.folder(), &self.outbox),
            Action::OpenFiles => dialogs::pick_paths(Pick::Files, self.folder(), &self.outbox),
            Action::OpenPath => self.dialog = Some(Dialog::open_path()),
            Action::OpenDemo => self.open_demo(ctx, Settings::default()),
            Action::Tour => {
                self.open_demo(ctx, Settings::default());
                self.panels.tour.start();
            }
            Action::Quit => {
                self.may_close = true;
                ctx.send_viewport_cmd(ViewportCommand::Close);
            }
            Action::Palette => self.dialog = Some(Dialog::Palette(Default::default())),
            Action::Show(tab) => self.run(ctx, Command::ShowTab(tab)),
            Action::ToggleTree => preferences.tree.open ^= true,
            Action::ToggleRewrites => preferences.rewrites.open ^= true,
            Action::ToggleTabs => {
                preferences.tabs.open = !std::mem::take(&mut self.are_tabs_maximized) && !preferences.tabs.open
            }
            Action::MaximizeTabs => (self.are_tabs_maximized, preferences.tabs.open) = (!self.are_tabs_maximized, true),
            Action::FocusTree => {
                preferences.tree.open = true;
                ctx.memory_mut(|memory| memory.request_focus(RowList::id(crate::ui::tree::LIST)));
            }
            Action::ToggleTheme => {
                self.set_theme(ctx, if ctx.theme() == egui::Theme::Dark { Theme::Light } else { Theme::Dark })
            }
            Action::SystemTheme => self.set_theme(ctx, Theme::System),
            Action::ZoomIn => self.set_zoom(ctx, ZOOM_STEPS.into_iter().find(|&step| step > zoom).unwrap_or(zoom)),
            Action::ZoomOut => self.set_zoom(ctx, ZOOM_STEPS.into_iter().rfind(|&step| step < zoom).unwrap_or(zoom)),
            Action::ResetZoom => self.set_zoom(ctx, 1.0),
            Action::AddRule(kind) => self.rewrites().start(kind, ""),
            Action::ClearRewrites => self.panels.rewrites.set_recipe(&Default::default()),
            action => return self.perform_in_session(ctx, action),
        }
        Ok(())
    }

    fn perform_in_session(&mut self, ctx: &Context, action: Action) -> Outcome {
        let ready = self.session.as_mut().and_then(|session| Some((session.model.clone()?, session)));
        let (model, session) = ready.ok_or("Open a folder first.")?;
        let (snapshot, built) = (&model.snapshot, &model.built);
        let (selection, mut commands) = (session.selection.clone(), Vec::new());
        let mut scene = Scene { model: &model, selection: selection.as_ref(), commands: &mut commands };
        match action {
            Action::Save | Action::SaveAll => {
                let current = session.documents.current().map(|document| document.file());
                let files = session.documents.dirty().map(|document| document.file());
                let files: Vec<_> = files.filter(|&file| action == Action::SaveAll || current == Some(file)).collect();
                // With nothing typed, what there is to save is the rewrite in the preview.
                let is_rewrite = files.is_empty() && !session.settings.recipe.is_empty();
                if is_rewrite { scene.send(Action::ApplyRewrites) } else { self.save_files(&files)? }
            }
            Action::OpenInEditor => {
                let document = session.documents.current().ok_or("No file is open.")?;
                let before_cursor = &document.text()[..document.view.editor.buffer().cursor()];
                open_in_editor(document.file().path(), before_cursor.matches('\n').count() + 1)?;
            }
            Action::Reload => _ = session.send(Request::Refresh(snapshot.files.paths())),
            Action::TogglePolling => _ = session.send(Request::Poll(!matches!(session.watching, Watching::Polling(_)))),
            Action::Edit(edit) => session.documents.current_mut().into_iter().for_each(|document| {
                document.view.editor.focus();
                document.view.editor.perform(edit);
            }),
            Action::FocusEditor => {
                session.documents.current_mut().into_iter().for_each(|document| document.view.editor.focus())
            }
            Action::Back => session.go_back(),
            Action::NextProblem => {
                scene.send(Command::ShowTab(Tab::Problems));
                self.panels.tabs.problems.next(&mut scene);
            }
            Action::AddImageRule => {
                self.rewrites().start_image_rule(scene.selected_image().map_or("", |site| &site.value))
            }
            Action::ApplyRewrites | Action::SaveRecipe | Action::ExportKustomization
                if session.settings.recipe.is_empty() =>
            {
                return Err(NO_REWRITES.into());
            }
            // What is applied must be what the panel says, so this waits for the build to catch up.
            Action::ApplyRewrites | Action::CopyCommandLine | Action::ExportOutput if session.busy_since.is_some() => {
                self.postponed = Some(action);
            }
            Action::ApplyRewrites => {
                let updates = write_recipe(&snapshot.request_of(built), &built.build)?;
                self.propose("Apply rewrites to files".into(), Remedy { updates, caveats: Vec::new() }, true)?;
            }
            Action::SaveRecipe => self.dialog = Some(Dialog::save_recipe()),
            Action::CopyCommandLine => {
                scene.send(Command::Copy { what: "the command line", text: snapshot.command_line(built) })
            }
            Action::ExportOutput => {
                if snapshot.reading_findings().iter().any(|finding| finding.is_error()) {
                    return Err("The target does not build, so its output would be incomplete. See Problems.".into());
                }
                scene.send(Command::Export {
                    file_name: "rendered.yaml".into(),
                    bytes: snapshot.output(built).map_err(|fault| fault.message)?,
                });
            }
            Action::ExportKustomization => {
                dialogs::pick_destination(Export::Kustomization, self.folder(), &self.outbox)
            }
            Action::ConfigureTool => {
                self.propose("Fix what the deploy tool misses".into(), snapshot.remedy_for_misses(built)?, false)?
            }
            Action::ToolSettings => {
                self.dialog =
                    Some(Dialog::Settings(Box::new(dialogs::SettingsForm::new(&session.settings, &snapshot.root))))
            }
            Action::AllowPrograms => session.configure(|settings| settings.allow_exec = true),
            _ => {}
        }
        commands.into_iter().for_each(|command| self.run(ctx, command));
        Ok(())
    }

    fn set_theme(&mut self, ctx: &Context, theme: Theme) {
        self.preferences.theme = theme;
        ctx.set_theme(theme);
    }

    pub(super) fn set_zoom(&mut self, ctx: &Context, zoom: f32) {
        self.preferences.zoom = zoom.clamp(ZOOM_STEPS[0], ZOOM_STEPS[ZOOM_STEPS.len() - 1]);
        ctx.set_zoom_factor(self.preferences.zoom);
    }
}
