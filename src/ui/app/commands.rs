//! Carries out the commands that take an argument.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::Context;

use super::teaching::NewExample;
use super::{App, Outcome};
use crate::deploy::{TargetKey, recipe_as_kustomization};
use crate::host::{Consent, Readers, write_atomically};
use crate::manifest::Secrecy;
use crate::model::{Config, FixWrite, Settings, Snapshot, absolute};
use crate::source::{FileId, FileUpdate, Finding, Severity, count};
use crate::ui::action::Action;
use crate::ui::command::{Command, Export};
use crate::ui::dialogs::{self, Dialog, WriteReview};
use crate::ui::documents::Conflict;
use crate::ui::scene::Model;
use crate::ui::session::Session;
use crate::ui::tabs::Tab;

const NOTHING_OPEN: &str = "Open a folder first.";

impl App {
    pub(super) fn run(&mut self, ctx: &Context, command: Command) {
        let unsaved = self.unsaved_files();
        let leaves_workspace = matches!(
            command,
            Command::Open(_) | Command::OpenDemo { .. } | Command::Do(Action::Quit | Action::OpenDemo | Action::Tour)
        );
        if leaves_workspace && !unsaved.is_empty() {
            self.dialog = Some(Dialog::Unsaved { files: unsaved, then: command });
        } else if let Some(warning) = self.encryption_warning(&command) {
            self.dialog = Some(Dialog::Choice(warning));
        } else if let Err(cause) = self.try_run(ctx, command) {
            self.dialog = Some(Dialog::Refusal(cause));
        }
    }

    pub(super) fn notify(&mut self, text: String) {
        self.notice = Some((Severity::Note, text));
    }

    fn try_run(&mut self, ctx: &Context, command: Command) -> Outcome {
        match command {
            Command::Do(action) => return self.perform(ctx, action),
            Command::File(command) => return self.run_file_command(ctx, command),
            Command::Open(paths) => self.open(
                ctx,
                Settings { paths: paths.iter().map(|path| absolute(path)).collect(), ..Settings::default() },
            ),
            Command::CloseWorkspace => self.session = None,
            Command::ShowTab(Tab::Schema) if self.class.is_some() => {}
            Command::ShowTab(tab) => {
                self.leave_class(ctx);
                (self.preferences.tab, self.preferences.tabs.open) = (tab, true);
            }
            Command::AddRule(rule) => self.rewrites().add_rule(&rule),
            Command::RewriteImage(image) => self.rewrites().start_image_rule(&image),
            Command::SetRecipe(recipe) => self.rewrites().set_recipe(&recipe),
            Command::Export { file_name, bytes } => {
                dialogs::pick_destination(Export::Bytes { file_name, bytes }, self.folder(), &self.outbox)
            }
            Command::AskWhereToExport(content) => self.dialog = Some(Dialog::export(content, &self.folder())),
            Command::Compare { title, names, texts } => {
                self.dialog = Some(Dialog::compare(title, names, texts, Secrecy::ByText))
            }
            Command::Copy { what, text } => {
                ctx.copy_text(text);
                self.notify(format!("Copied {what}"));
            }
            Command::Notify(Severity::Error, text) => return Err(text),
            Command::Notify(severity, text) => self.notice = Some((severity, text)),
            Command::DiscardRecoveredEdits => self.discard_recovered_edits()?,
            Command::SetScope(scope) => self.session()?.set_scope(&scope),
            Command::SetTarget(path) => self.session()?.configure(|settings| {
                (settings.target, settings.environment, settings.mode) = (Some(path), None, None)
            }),
            Command::Preview(key) => self.session()?.preview(&key),
            Command::SetMode(mode) => self.session()?.configure(|settings| settings.mode = Some(mode)),
            Command::Configure(new) => self.configure(*new)?,
            Command::RefusePrograms => self.answer_consent(Consent::Refused)?,
            Command::Select(selection) => self.session()?.select(selection),
            Command::SelectIn(key, selection) => {
                // These tabs show the selection themselves.
                self.are_tabs_maximized &= matches!(self.preferences.tab, Tab::Graph | Tab::Pull | Tab::Schema);
                if self.model()?.position_of(&key).is_some() {
                    self.session()?.preview(&key);
                    self.session()?.select(selection);
                }
            }
            Command::GoToIn(key, span) => {
                self.are_tabs_maximized = false;
                self.session()?.preview(&key);
                self.session()?.go_to(span).unwrap_or_else(|cause| self.notice = Some((Severity::Warning, cause)))
            }
            Command::FollowCursor(selection) => {
                if self.model().is_ok_and(|model| selection.object.0 < model.inventory().objects().len()) {
                    self.session()?.selection = Some(selection);
                }
            }
            Command::GoTo(span) => {
                self.are_tabs_maximized = false;
                return self.try_run(ctx, Command::Track(span));
            }
            Command::Track(span) => self
                .session()?
                .go_to_finding(span)
                .unwrap_or_else(|cause| self.notice = Some((Severity::Warning, cause))),
            Command::ShowFile(file) => self.session()?.open_file(file)?,
            Command::Edited(file) => {
                self.session()?.note_edit(file);
                self.notice = None;
            }
            Command::Revert(file) => self.session()?.revert(file),
            Command::KeepMine(file) => self.session()?.keep_mine(file),
            Command::CompareWithDisk(file) => self.compare_with_disk(file),
            Command::RestoreEdits => self.restore_edits()?,
            Command::SettleRecoveredEdit { edit, restore } => {
                self.settle_recovered_edit(&edit, restore)?;
                self.restore_edits()?;
            }
            Command::DespiteEncryption(command) => return self.try_run(ctx, *command),
            Command::SaveAs(text) => dialogs::pick_destination(Export::Edit(text), self.folder(), &self.outbox),
            Command::OpenDemo { changed, with_tour } => self.open_demo(ctx, Settings::default(), changed, with_tour),
            Command::Settle { save, then } => {
                self.settle_edits(save)?;
                self.run(ctx, *then);
            }
            Command::Fix(finding) => {
                let model = self.model()?;
                let built =
                    &model.snapshot.built[model.target_with(|other| *other == *finding).unwrap_or(model.position)];
                self.propose(format!("Fix {}", finding.code), model.snapshot.fix(built, &finding)?)?
            }
            Command::Write { updates, clears_recipe } => {
                self.write(&updates)?;
                if clears_recipe {
                    self.finish_apply(updates);
                }
            }
            Command::ReviewRewrites(write) => self.review_rewrites(*write)?,
            Command::Silence(code, within) => self.propose_config(format!("Silence {code}"), |snapshot| {
                Config::with_silence(&snapshot.config_path, &*snapshot.files, code, within.as_deref())
            })?,
            Command::MarkExternal(objects) => self.propose_config("Mark as external".into(), |snapshot| {
                Config::with_external(&snapshot.config_path, &*snapshot.files, &objects)
            })?,
            Command::SetPathRule(verdict, rule) => self
                .write_config(|snapshot| Config::with_rule(&snapshot.config_path, &*snapshot.files, verdict, &rule))?,
            Command::SaveRecipe(name) => self.write_config(|snapshot| {
                Config::with_recipe(&snapshot.config_path, &*snapshot.files, &name, &snapshot.recipe)
            })?,
            Command::WriteExport { path, content } => self.write_export(&absolute(&path), content)?,
            Command::CompareWithTarget(key) => {
                let model = self.model()?;
                self.outbox.send_when_done(move || {
                    Some(compare_targets(&model, &key).unwrap_or_else(|cause| Command::Notify(Severity::Error, cause)))
                })
            }
        }
        Ok(())
    }

    pub(super) fn session(&mut self) -> Result<&mut Session, &'static str> {
        self.session.as_mut().ok_or(NOTHING_OPEN)
    }

    pub(super) fn model(&self) -> Result<Arc<Model>, &'static str> {
        self.session.as_ref().and_then(|session| session.model.clone()).ok_or(NOTHING_OPEN)
    }

    pub(super) fn unsaved_files(&self) -> Vec<FileId> {
        self.session.iter().flat_map(|session| session.documents.dirty()).map(|document| document.file()).collect()
    }

    fn settle_edits(&mut self, save: bool) -> Outcome {
        let files = self.unsaved_files();
        if save {
            return self.save_files(&files);
        }
        let session = self.session()?;
        for file in files {
            session.revert(file);
        }
        Ok(())
    }

    /// The rewrites panel, unfolded so that what happens in it is seen.
    pub(super) fn rewrites(&mut self) -> &mut crate::ui::rewrites::Rewrites {
        (self.preferences.rewrites.open, self.are_tabs_maximized) = (true, false);
        self.leave_class(&self.outbox.ctx.clone());
        &mut self.panels.rewrites
    }

    /// Where file dialogs start: the workspace, or what is left of the way to it.
    pub(super) fn folder(&self) -> PathBuf {
        let root = self.model().map_or_else(|_| absolute(".".as_ref()), |model| model.snapshot.root.clone());
        root.ancestors().find(|folder| folder.is_dir()).unwrap_or(&root).to_owned()
    }

    pub(super) fn propose(&mut self, title: String, mut write: FixWrite) -> Outcome {
        write.updates.retain(FileUpdate::changes_something);
        let shown = |path: &Path| crate::model::relative(path, &self.folder());
        write.caveats.extend(crate::deploy::drop_encrypted(&mut write.updates, shown));
        if write.updates.is_empty() {
            write.caveats.insert(0, "No file would change.".into());
            return Err(write.caveats.join(" "));
        }
        write.caveats.extend(self.unsaved_edits_caveat(&write.updates));
        self.dialog = Some(Dialog::Review(Box::new(WriteReview::of_fix(title, write.updates, write.caveats))));
        Ok(())
    }

    pub(super) fn save_files(&mut self, files: &[FileId]) -> Outcome {
        let updates = self.session.as_mut().map(|session| session.updates_of(files)).unwrap_or_default();
        if updates.is_empty() {
            return Ok(());
        }
        self.write(&updates).map_err(|cause| format!("{cause}. File › Save as… writes your text to another file."))
    }

    fn write(&mut self, updates: &[FileUpdate]) -> Outcome {
        self.session.as_mut().map_or(Ok(()), |session| session.save(updates)).map_err(|error| error.to_string())?;
        self.notify(match updates {
            [only] => format!("Saved {}", crate::model::relative(only.file().path(), &self.folder())),
            several => format!("Saved {}", count(several.len(), "file")),
        });
        Ok(())
    }

    fn propose_config(
        &mut self,
        title: String,
        change: impl FnOnce(&Snapshot) -> Result<FileUpdate, Box<Finding>>,
    ) -> Outcome {
        let updates = vec![change(&self.model()?.snapshot).map_err(|fault| fault.message)?];
        self.propose(title, FixWrite { updates, caveats: Vec::new() })
    }

    fn write_config(&mut self, change: impl FnOnce(&Snapshot) -> Result<FileUpdate, Box<Finding>>) -> Outcome {
        let update = change(&self.model()?.snapshot);
        self.write(&[update.map_err(|fault| format!("The configuration cannot be changed: {}", fault.message))?])
    }

    fn write_export(&mut self, path: &Path, content: Export) -> Outcome {
        let write = |bytes: &[u8]| {
            write_atomically(path, bytes, Readers::Anyone)
                .map_err(|cause| format!("Cannot write {}: {cause}", path.display()))
        };
        match content {
            Export::Bytes { bytes, .. } => write(&bytes)?,
            Export::Kustomization => {
                let model = self.model()?;
                let folder = path.parent().unwrap_or(path);
                write(recipe_as_kustomization(&model.snapshot.request_of(&model.built), folder)?.as_bytes())?
            }
            Export::Example { text, crd, .. } => {
                write(text.as_bytes())?;
                return self.start_example(NewExample { path: path.to_owned(), crd });
            }
            Export::Edit(text) => {
                write(&text.encode())?;
                self.notify(format!("Saved as {}", path.display()));
                return self.settle_saved_elsewhere(&text);
            }
        }
        self.notify(format!("Exported {}", path.display()));
        Ok(())
    }

    fn compare_with_disk(&mut self, file: FileId) {
        let secrecy = self.model().map(|model| model.snapshot.masker().secrecy(file)).unwrap_or_default();
        if let Some(document) = self.session.as_mut().and_then(|session| session.documents.get_mut(file))
            && let Some(Conflict::Changed(on_disk)) = &document.conflict
        {
            let texts = [on_disk.text.clone(), document.text().to_owned()];
            self.dialog = Some(Dialog::compare(
                file.path().display().to_string(),
                ["On disk".into(), "Yours".into()],
                texts,
                secrecy,
            ));
        }
    }
}

fn compare_targets(model: &Model, key: &TargetKey) -> Result<Command, String> {
    let snapshot = &model.snapshot;
    let target = &snapshot.find(key).ok_or("That target is gone.")?.target;
    let other = snapshot.build(target, target.kind.default_mode(), &Default::default());
    let names = [target, &model.built.target].map(|target| model.target_title(target));
    let text = |built: &crate::model::Built| match built.build.findings.iter().find(|finding| finding.is_error()) {
        Some(fault) => Err(format!(
            "{} does not build: {}",
            model.target_name(&built.target),
            snapshot.masker().finding(fault).message
        )),
        None => Ok(crate::tools::kustomize::print(&built.build.objects)),
    };
    Ok(Command::Compare {
        title: format!("{} against {}", names[0], names[1]),
        names,
        texts: [text(&other)?, text(&model.built)?],
    })
}
