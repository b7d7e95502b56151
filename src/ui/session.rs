//! One open workspace: the link to its engine, the latest model, the open files and the selection.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::Instant;

use egui::Context;

use super::documents::{Conflict, Documents};
use super::editor::Side;
use super::glimpse::Glimpses;
use super::scene::{Model, Selection};
use super::timings;
use crate::discover::ObjectIndex;
use crate::manifest::Object;
use crate::source::{FileId, FileUpdate, SourceText, Span};
use crate::workspace::{
    Coverage, Engine, Journal, Report, Request, SaveError, Serial, Settings, Snapshot, UnsavedEdit, Watching, save,
};
use crate::yaml::FieldPath;

struct Update {
    served: Serial,
    watching: Watching,
    model: Option<Result<Arc<Model>, String>>,
}

pub struct Session {
    pub settings: Settings,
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
    pub glimpses: Glimpses,
    trail: Vec<Span>,
    journal: Arc<Journal>,
}

impl Session {
    pub fn open(settings: Settings, journal: Arc<Journal>, ctx: &Context) -> Self {
        let settings = Settings { coverage: Coverage::FirstTarget, ..settings };
        timings::mark("opened");
        let (sender, updates) = mpsc::channel();
        let ctx = ctx.clone();
        let engine = Engine::start(settings.clone(), move |Report { served, watching, snapshot }| {
            _ = sender.send(Update { served, watching, model: snapshot.map(|snapshot| snapshot.and_then(model_of)) });
            ctx.request_repaint();
        });
        let (served, watching, model, failure, documents, selection, glimpses, trail) = Default::default();
        let busy_since = Some(Instant::now());
        Self {
            settings,
            engine,
            updates,
            served,
            busy_since,
            watching,
            model,
            failure,
            documents,
            selection,
            glimpses,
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
    pub fn receive(&mut self) -> bool {
        let mut latest = None;
        for Update { served, watching, model } in self.updates.try_iter() {
            (self.served, self.watching) = (Some(served), watching);
            latest = model.or(latest);
        }
        if self.served == Some(self.engine.sent()) {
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
        let former = self.model.replace(model.clone());
        self.failure = None;
        for file in self.documents.follow(&model.snapshot, self.served.unwrap_or_default()) {
            self.note_edit(file);
        }
        self.selection = self.selection.take().zip(former.as_ref()).and_then(|(selection, former)| {
            let object = counterpart(former.inventory().object(selection.object), selection.object, &model)?;
            Some(Selection { object, ..selection })
        });
        let is_new_target = former.as_ref().is_none_or(|former| former.built.target.path != model.built.target.path);
        if self.documents.current().is_none() || (is_new_target && self.selection.is_none()) {
            self.show_something(&model);
        }
        // Freeing a large model takes longer than a frame.
        rayon::spawn(move || drop(former));
    }

    /// A changed image, else any image, else any object, else whatever kept the target from loading.
    fn show_something(&mut self, model: &Model) {
        let inventory = model.inventory();
        let images =
            || inventory.indexes().flat_map(|object| inventory.sites(object).images().map(move |site| (object, site)));
        let changed = images().find(|(object, site)| inventory.object(*object).changes_at(&site.path).next().is_some());
        let image =
            changed.or_else(|| images().next()).map(|(object, site)| Selection { object, path: site.path.clone() });
        match image.or_else(|| Some(Selection { object: inventory.indexes().next()?, path: FieldPath::ROOT })) {
            Some(selection) => self.select(selection),
            None => _ = model.findings.first().map(|finding| self.show(finding.span)),
        }
    }

    pub fn select(&mut self, selection: Selection) {
        let Some(object) = self.model.as_ref().and_then(|model| model.inventory().objects().get(selection.object.0))
        else {
            return;
        };
        let span = object.as_written().map_or(object.span(), |written| written.locate(&selection.path));
        self.selection = Some(selection);
        _ = self.show(span);
    }

    /// Like [`Session::show`], but leaves a trail and selects what is written there.
    pub fn go_to(&mut self, span: Span) -> Result<(), String> {
        let here = self.documents.current().map(|document| {
            let cursor = document.view.editor.buffer().cursor();
            Span::new(document.file(), cursor..cursor)
        });
        self.show(span)?;
        self.trail.extend(here);
        self.select_at(span);
        Ok(())
    }

    pub fn go_back(&mut self) {
        if let Some(span) = self.trail.pop().filter(|&span| self.show(span).is_ok()) {
            self.select_at(span);
        }
    }

    fn select_at(&mut self, span: Span) {
        let Some(model) = &self.model else { return };
        let holds = |object: &Arc<Object>| object.file() == span.file && object.span().touches(span.start as usize);
        if let Some(index) = model.inventory().objects().iter().position(holds) {
            let written = model.inventory().objects()[index].as_written();
            let path = written.map(|written| written.path_at(span.start as usize)).unwrap_or_default();
            self.selection = Some(Selection { object: ObjectIndex(index), path });
        }
    }

    fn show(&mut self, span: Span) -> Result<(), String> {
        if span.is_none() {
            return Ok(());
        }
        self.open_file(span.file)?;
        if let Some(document) = self.documents.current_mut() {
            document.view.editor.go_to(Side::Left, span.range());
        }
        Ok(())
    }

    pub fn open_file(&mut self, file: FileId) -> Result<(), String> {
        let Some(model) = self.model.clone().filter(|_| !self.documents.bring_forward(file)) else { return Ok(()) };
        let text = model.snapshot.files.on_disk(file.path());
        let text = text.map_err(|cause| format!("Cannot open {}: {cause}", model.snapshot.label(file.path())))?;
        self.documents.add(text, model.snapshot.files.is_provided(file.path()));
        self.send(Request::Buffer(file, None));
        Ok(())
    }

    /// Tells the engine and the crash journal what a buffer now holds.
    pub fn note_edit(&mut self, file: FileId) {
        let Some(document) = self.documents.get_mut(file) else { return };
        timings::mark("typed");
        let unsaved = document.unsaved();
        self.journal.record(file, unsaved.clone().map(|now| [document.saved.clone(), now]));
        self.send(Request::Buffer(file, unsaved));
    }

    /// An update that was worked out from a buffer saves that buffer's edits with it.
    pub fn save(&mut self, asked: &[FileUpdate]) -> Result<(), SaveError> {
        let against_disk = |update: &FileUpdate| match self.documents.get_mut(update.file()) {
            Some(document) if document.text() == update.old_text() => document.update(&update.after.text),
            _ => update.clone(),
        };
        let updates: Vec<_> = asked.iter().map(against_disk).collect();
        let outcome = save(&updates);
        let written = &updates[..outcome.as_ref().err().map_or(updates.len(), |error| error.written.len())];
        let serial =
            self.send(Request::Refresh(updates.iter().map(|update| update.file().path().to_owned()).collect()));
        for (update, asked) in written.iter().zip(asked) {
            let is_superseded = |text: &str| text == update.after.text || text == asked.old_text();
            if let Some(document) = self.documents.get_mut(update.file()) {
                if !document.is_dirty || is_superseded(document.text()) {
                    document.take(update.after.clone());
                }
                document.saved_at = serial;
            }
            self.note_edit(update.file());
        }
        outcome
    }

    /// Drops a file's unsaved edits. Undo brings them back.
    pub fn revert(&mut self, file: FileId) {
        let Some(document) = self.documents.get_mut(file) else { return };
        match document.conflict.take() {
            Some(Conflict::Changed(on_disk)) => document.take(on_disk),
            Some(Conflict::Deleted) | None => document.take(document.saved.clone()),
        }
        self.note_edit(file);
    }

    /// Settles a conflict for the buffer: the next save replaces the disk's newer text.
    pub fn keep_mine(&mut self, file: FileId) {
        if let Some(document) = self.documents.get_mut(file)
            && let Some(Conflict::Changed(on_disk)) =
                document.conflict.take_if(|conflict| *conflict != Conflict::Deleted)
        {
            document.saved = on_disk;
            self.note_edit(file);
        }
    }

    pub fn restore(&mut self, edit: &UnsavedEdit) {
        let file = FileId::of(&edit.path);
        if self.open_file(file).is_err() {
            self.documents.add(Arc::new(SourceText::new(file, edit.base.clone())), false);
        }
        if let Some(document) = self.documents.get_mut(file) {
            document.saved = Arc::new(document.saved.with_text(edit.base.clone()));
            document.view.editor.replace_all(&edit.text);
            self.note_edit(file);
        }
    }
}

fn model_of(snapshot: Snapshot) -> Result<Arc<Model>, String> {
    let built = snapshot.built.first().ok_or("there is nothing to show here")?.clone();
    let findings = snapshot.findings();
    timings::mark("built");
    Ok(Model::new(snapshot, built, findings))
}

/// The same object in a newer model. Rewrites change names, so it goes by what is written.
fn counterpart(old: &Object, index: ObjectIndex, model: &Model) -> Option<ObjectIndex> {
    fn written_name(object: &Object) -> Option<&str> {
        object.as_written().unwrap_or(object.root()).get("metadata")?.text_of("name")
    }
    let objects = model.inventory().objects();
    let is_alike = |new: &Arc<Object>| new.file() == old.file() && new.kind() == old.kind();
    let is_same = |new: &Arc<Object>| is_alike(new) && written_name(new) == written_name(old);
    let in_place = |test: &dyn Fn(&Arc<Object>) -> bool| objects.get(index.0).is_some_and(test).then_some(index);
    in_place(&is_same).or_else(|| objects.iter().position(is_same).map(ObjectIndex)).or_else(|| in_place(&is_alike))
}
