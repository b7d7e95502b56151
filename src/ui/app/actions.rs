//! Carries out the actions of the menus.

use egui::{Context, ViewportCommand};

use super::Outcome;
use super::{App, Panels};
use crate::host::{Consent, Request, Watching, open_in_editor};
use crate::ui::action::Action;
use crate::ui::command::{Command, Export};
use crate::ui::dialogs::{self, Dialog, Pick};
use crate::ui::editor::Editor;
use crate::ui::preferences::Theme;
use crate::ui::scene::{Model, Scene, Selection};
use crate::ui::tabs::Tab;
use crate::ui::widgets::RowList;

const ZOOM_STEPS: [f32; 10] = [0.7, 0.8, 0.9, 1.0, 1.1, 1.25, 1.5, 1.75, 2.0, 2.5];
const NO_REWRITES: &str = "There are no rewrites yet. Add one in the Rewrites panel.";

impl App {
    pub(super) fn perform(&mut self, ctx: &Context, action: Action) -> Outcome {
        let has_recipe = self.session.as_ref().is_some_and(|session| !session.settings.recipe.is_empty());
        let is_busy = self.session.as_ref().is_some_and(|session| session.busy_since.is_some());
        if matches!(action, Action::ToggleTree | Action::ToggleRewrites | Action::ToggleTabs | Action::MaximizeTabs)
            && self.class.is_some()
        {
            return self.perform(ctx, Action::ToggleClass);
        }
        let preferences = &mut self.preferences;
        let zoom = preferences.zoom;
        match action {
            Action::OpenFolder => dialogs::pick_paths(Pick::Folder, self.folder(), &self.outbox),
            Action::OpenFiles => dialogs::pick_paths(Pick::Files, self.folder(), &self.outbox),
            Action::OpenPath => self.dialog = Some(Dialog::open_path()),
            Action::OpenDemo | Action::Tour => self.ask_for_demo(ctx, action == Action::Tour),
            Action::Quit => {
                self.may_close = true;
                ctx.send_viewport_cmd(ViewportCommand::Close);
            }
            Action::File(action) => self.perform_file_action(ctx, action)?,
            Action::Keys => self.dialog = Some(Dialog::Keys),
            Action::Manual => self.open_manual(ctx)?,
            Action::Palette => self.dialog = Some(Dialog::Palette(Default::default())),
            Action::ShowOverview => {
                self.leave_class(ctx);
                self.are_tabs_maximized = false;
                self.session()?.show_overview();
                self.panels.overview.focus();
            }
            Action::CopyImages => {
                let model = self.model()?;
                self.outbox.send_when_done(move || Some(crate::ui::overview::copy_images(&model)));
            }
            Action::Show(tab) => {
                self.run(ctx, Command::ShowTab(tab));
                self.panels.tabs.wants_focus = true;
            }
            Action::ToggleTree => preferences.tree.open ^= true,
            Action::ToggleRewrites => preferences.rewrites.open ^= true,
            Action::ToggleTabs => {
                preferences.tabs.open = !std::mem::take(&mut self.are_tabs_maximized) && !preferences.tabs.open
            }
            Action::MaximizeTabs => (self.are_tabs_maximized, preferences.tabs.open) = (!self.are_tabs_maximized, true),
            Action::ToggleClass => self.toggle_class(ctx),
            Action::Schema(action) => {
                self.model()?;
                self.run(ctx, Command::ShowTab(Tab::Schema));
                self.panels.tabs.schema.requested_action = Some(action);
            }
            Action::FocusTree => {
                self.show_sidebar(ctx, Default::default());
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
            Action::Save | Action::SaveAll => self.save(ctx, action)?,
            Action::SaveAs => {
                let text = self.session()?.documents.current().ok_or("No file is open.")?.contents();
                self.run(ctx, Command::SaveAs(text));
            }
            Action::OpenInEditor => {
                let document = self.session()?.documents.current().ok_or("No file is open.")?;
                let before_cursor = &document.text()[..document.view.editor.buffer().cursor()];
                open_in_editor(document.file().path(), before_cursor.matches('\n').count() + 1)?;
            }
            Action::Reload => {
                let paths = self.model()?.snapshot.files.paths();
                self.session()?.send(Request::Refresh(paths));
                self.panels.files.folders.list_again();
                self.panels.tabs.plan.reload();
            }
            Action::Fetch => {
                let dialog = dialogs::FetchDialog::new(&self.model()?.snapshot, self.outbox.clone(), ctx.clone())?;
                self.dialog = Some(Dialog::Fetch(Box::new(dialog)));
            }
            Action::TogglePolling => {
                let session = self.session()?;
                session.send(Request::Poll(!matches!(session.watching, Watching::Polling(_))));
            }
            Action::Edit(edit) => self.focused_editor()?.perform(edit),
            Action::FocusEditor => _ = self.focused_editor()?,
            Action::Back => self.session()?.go_back(),
            Action::NextProblem => {
                self.run(ctx, Command::ShowTab(Tab::Problems));
                self.with_scene(ctx, |panels, scene| panels.tabs.problems.next(scene))?;
            }
            Action::AddImageRule => self.with_scene(ctx, |_, scene| {
                let image = scene.selected_image();
                // With only its object selected, the line that will change may be out of sight.
                if let Some((selection, site)) = scene.selection.zip(image).filter(|(it, site)| it.path != site.path) {
                    scene.send(Command::Select(Selection { object: selection.object, path: site.path.clone() }));
                }
                scene.send(Command::RewriteImage(image.map(|site| site.value.to_string()).unwrap_or_default()));
            })?,
            Action::ApplyRewrites | Action::SaveRecipe | Action::ExportKustomization if !has_recipe => {
                return Err(NO_REWRITES.into());
            }
            // What is applied must be what the panel says, so this waits for the build to catch up.
            Action::ApplyRewrites | Action::CopyCommandLine | Action::ExportOutput if is_busy => {
                self.postponed = Some(action);
            }
            Action::QuickFix => self.offer_remedies(ctx)?,
            Action::ApplyRewrites => self.start_apply()?,
            Action::UndoApply => self.undo_apply()?,
            Action::SaveRecipe => self.dialog = Some(Dialog::save_recipe()),
            Action::CopyCommandLine => {
                let Model { snapshot, built, .. } = &*self.model()?;
                self.run(ctx, Command::Copy { what: "the command line", text: snapshot.command_line(built) });
            }
            Action::ExportOutput => {
                let Model { snapshot, built, .. } = &*self.model()?;
                if snapshot.reading_findings().iter().any(|finding| finding.is_error()) {
                    return Err("The target does not build, so its output would be incomplete. See Problems.".into());
                }
                let environment = built.target.environment.as_ref();
                let is_apart =
                    |other: &crate::deploy::Target| environment.is_none() || other.environment.as_ref() != environment;
                if snapshot.built.len() > 1 && snapshot.built.iter().any(|other| is_apart(&other.target)) {
                    return Err("One output is for one cluster. Choose an environment or a target as the scope.".into());
                }
                let bytes = snapshot.whole_output().map_err(|fault| fault.message)?;
                self.run(ctx, Command::Export { file_name: "rendered.yaml".into(), bytes });
            }
            Action::ExportKustomization => {
                dialogs::pick_destination(Export::Kustomization, self.folder(), &self.outbox)
            }
            Action::ConfigureTool => {
                let Model { snapshot, built, .. } = &*self.model()?;
                let built =
                    std::iter::once(built).chain(&snapshot.built).find(|it| !it.misses().is_empty()).unwrap_or(built);
                self.propose("Fix what the deploy tool misses".into(), snapshot.fix_misses(built)?)?;
            }
            Action::ToolSettings => {
                let root = self.model()?.snapshot.root.clone();
                let form = dialogs::SettingsForm::new(&self.session()?.settings, &root);
                self.dialog = Some(Dialog::Settings(Box::new(form)));
            }
            Action::AllowPrograms => self.answer_consent(Consent::Allowed)?,
        }
        Ok(())
    }

    /// With nothing typed, what there is to save is the rewrite in the preview.
    fn save(&mut self, ctx: &Context, action: Action) -> Outcome {
        let mut files = self.unsaved_files();
        let session = self.session()?;
        let current = session.documents.current().map(|document| document.file());
        files.retain(|&file| action == Action::SaveAll || current == Some(file));
        match files.is_empty() && !session.settings.recipe.is_empty() {
            true => self.perform(ctx, Action::ApplyRewrites),
            false => self.save_files(&files),
        }
    }

    /// Brought into view, since maximised tabs hide it.
    fn focused_editor(&mut self) -> Result<&mut Editor, &'static str> {
        self.are_tabs_maximized = false;
        let session = self.session()?;
        let editor = &mut session.documents.current_mut().ok_or("No file is open.")?.view.editor;
        session.shows_overview = false;
        editor.focus();
        Ok(editor)
    }

    /// Lets a panel act between frames, and runs what it sends.
    fn with_scene(&mut self, ctx: &Context, act: impl FnOnce(&mut Panels, &mut Scene<'_>)) -> Outcome {
        let (model, selection, mut commands) = (self.model()?, self.session()?.selection.clone(), Vec::new());
        act(&mut self.panels, &mut Scene { model: &model, selection: selection.as_ref(), commands: &mut commands });
        for command in commands {
            self.run(ctx, command);
        }
        Ok(())
    }

    fn open_manual(&mut self, ctx: &Context) -> Outcome {
        let path = self.home.write_manual(&crate::ui::manual::page());
        let path = path.map_err(|cause| format!("The manual cannot be written: {cause}"))?;
        if let Ok(address) = url::Url::from_file_path(&path) {
            ctx.open_url(egui::OpenUrl::new_tab(address));
        }
        self.notify(format!("The manual is in {}", path.display()));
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
