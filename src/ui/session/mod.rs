//! One open workspace: the link to its engine, the latest model, the open files and the selection.
//!
//! An edit goes to the engine and to the crash journal, and a new model comes back later. Until then the old model is
//! drawn, so a buffer may be newer than the model, and whatever points into a text must allow for that.

mod early;
mod half_typed;
mod navigation;
mod previewing;
mod saving;

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::Instant;

use egui::Context;

use self::early::{EarlyPreview, Edit};
use self::half_typed::HalfTyped;
use self::navigation::Place;
use super::documents::Documents;
use super::partial_preview::PartialPreviews;
use super::scene::{Model, Selection};
use super::timings;
use crate::deploy::TargetKey;
use crate::host::{Consent, Engine, Journal, Report, Request, Serial, Watching};
use crate::manifest::Object;
use crate::model::{Coverage, Settings, Snapshot};
use crate::source::FileId;

struct Update {
    served: Serial,
    watching: Watching,
    model: Option<Result<Arc<Model>, String>>,
}

pub struct Session {
    pub settings: Settings,
    /// Whether helm and kustomize may run here. None until the user has said.
    pub consent: Option<Consent>,
    pub engine: Engine,
    updates: Receiver<Update>,
    served: Option<Serial>,
    /// When the oldest request that is still unanswered was sent.
    pub busy_since: Option<Instant>,
    pub watching: Watching,
    pub model: Option<Arc<Model>>,
    /// Why the latest attempt gave no model. An earlier one may still be shown.
    pub failure: Option<String>,
    pub documents: Documents,
    pub selection: Option<Selection>,
    /// Whether the overview stands in the editor's place.
    pub shows_overview: bool,
    /// The target to preview, whenever the scope has it.
    previewed: Option<TargetKey>,
    partial_previews: PartialPreviews,
    early: EarlyPreview,
    ctx: Context,
    /// The selection of an object that has dropped out, as one does while its text is half typed.
    lost_selection: Option<(Arc<Object>, Selection)>,
    half_typed: Option<HalfTyped>,
    trail: Vec<Place>,
    journal: Arc<Journal>,
}

impl Session {
    pub fn open(settings: Settings, journal: Arc<Journal>, ctx: &Context) -> Self {
        let settings = Settings { coverage: Coverage::Lenient, ..settings };
        timings::mark("opened");
        let (sender, updates) = mpsc::channel();
        let window = ctx.clone();
        let engine = Engine::start(settings.clone(), move |Report { served, watching, snapshot }| {
            _ = sender.send(Update { served, watching, model: snapshot.map(|snapshot| snapshot.and_then(model_of)) });
            window.request_repaint();
        });
        let (served, watching, model, failure, documents, selection, partial_previews, trail) = Default::default();
        let busy_since = Some(Instant::now());
        Self {
            settings,
            consent: None,
            engine,
            updates,
            served,
            busy_since,
            watching,
            model,
            failure,
            documents,
            selection,
            partial_previews,
            shows_overview: false,
            previewed: None,
            early: EarlyPreview::default(),
            ctx: ctx.clone(),
            lost_selection: None,
            half_typed: None,
            trail,
            journal,
        }
    }

    pub fn send(&mut self, request: Request) -> Serial {
        self.busy_since.get_or_insert_with(Instant::now);
        self.engine.send(request)
    }

    pub fn configure(&mut self, change: impl FnOnce(&mut Settings)) {
        change(&mut self.settings);
        self.send(Request::Configure(Box::new(self.settings.clone())));
    }

    /// Takes in what the engine has published. Returns whether there is a new model.
    pub fn receive(&mut self, ctx: &Context) -> bool {
        match self.half_typed.map(|held| held.due.checked_duration_since(Instant::now())) {
            Some(Some(wait)) => ctx.request_repaint_after(wait),
            Some(None) => self.release_half_typed(),
            None => {}
        }
        let mut latest = None;
        for Update { served, watching, model } in self.updates.try_iter() {
            let is_partial = matches!(&model, Some(Ok(model)) if model.is_partial());
            (self.served, self.watching) = ((!is_partial).then_some(served), watching);
            latest = model.or(latest);
        }
        if self.served == Some(self.engine.sent()) && self.half_typed.is_none() {
            self.busy_since = None;
        }
        match latest {
            None => return false,
            Some(Err(failure)) => self.failure = Some(failure),
            Some(Ok(model)) => self.adopt(model),
        }
        self.failure.is_none()
    }

    fn adopt(&mut self, model: Arc<Model>) {
        let model = model.previewing(self.position_to_preview(&model));
        let former = self.model.replace(model.clone());
        self.failure = None;
        for file in self.documents.follow(&model.snapshot, self.served.unwrap_or_default()) {
            self.note_edit(file);
        }
        self.carry_selection_over(former.as_deref(), &model);
        self.follow_scope(former.as_deref(), &model);
        // Freeing a large model takes longer than a frame.
        rayon::spawn(move || drop(former));
    }

    /// Shows a file in the editor, with the preview of a target that uses it.
    pub fn open_file(&mut self, file: FileId) -> Result<(), String> {
        self.load_file(file)?;
        self.shows_overview = false;
        self.preview_user_of(file);
        self.select_in(file);
        Ok(())
    }

    fn load_file(&mut self, file: FileId) -> Result<(), String> {
        let Some(model) = self.model.clone().filter(|_| !self.documents.bring_forward(file)) else { return Ok(()) };
        let text = model.snapshot.files.on_disk(file.path());
        let text = text.map_err(|cause| format!("Cannot open {}: {cause}", model.snapshot.label(file.path())))?;
        self.documents.add(text, model.snapshot.files.is_provided(file.path()) || crate::host::is_fetched(file.path()));
        self.send(Request::Buffer(file, None));
        Ok(())
    }

    /// Tells the engine and the crash journal what a buffer now holds.
    pub fn note_edit(&mut self, file: FileId) {
        let Some(document) = self.documents.get_mut(file) else { return };
        timings::mark("typed");
        let unsaved = document.unsaved();
        self.journal.record(file, unsaved.clone().map(|now| [document.saved.clone(), now]));
        if unsaved.is_some() {
            self.documents.keep(file);
        }
        self.half_typed.take_if(|held| held.file == file);
        self.release_half_typed();
        self.half_typed =
            unsaved.as_ref().zip(self.model.as_ref()).and_then(|(text, model)| HalfTyped::of(text, model));
        match self.half_typed {
            Some(_) => _ = self.busy_since.get_or_insert_with(Instant::now),
            None => {
                self.ask_for_early_preview(file);
                self.send(Request::Buffer(file, unsaved));
            }
        }
    }

    fn ask_for_early_preview(&mut self, file: FileId) {
        let Some((model, current)) = self.model.as_ref().zip(self.documents.current()) else { return };
        if current.file() == file {
            let others = self.documents.dirty().filter(|document| document.file() != file);
            let texts = others.chain([current]).map(|document| document.contents()).collect();
            self.early.request(&self.ctx, model, Edit { file, texts, previewed: current.view.previewed_files() });
        }
    }

    /// What to preview the open file with, while the model lags behind its text or behind the recipe.
    pub fn model_ahead(&mut self, model: &Model) -> Option<Arc<Model>> {
        let document = self.documents.current()?;
        let early = self.early.of(&self.ctx, model, document.file(), document.text());
        early.or_else(|| self.partial_previews.of(&self.ctx, model, document.file(), &self.settings.recipe))
    }

    fn release_half_typed(&mut self) {
        if let Some(HalfTyped { file, .. }) = self.half_typed.take() {
            let unsaved = self.documents.get_mut(file).and_then(|document| document.unsaved());
            self.send(Request::Buffer(file, unsaved));
        }
    }
}

fn model_of(snapshot: Snapshot) -> Result<Arc<Model>, String> {
    let is_partial = matches!(snapshot.settings.coverage, Coverage::FirstFound(_));
    let reported = if is_partial { Vec::new() } else { snapshot.reported() };
    let model = Model::of_scope(snapshot, reported).ok_or("there is nothing to show here")?;
    timings::mark(if is_partial { "partial" } else { "built" });
    Ok(model)
}
