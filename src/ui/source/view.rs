//! Keeps one editor in step with the models, and turns what the user does in it into commands.

use std::sync::Arc;

use egui::{Context, Ui};
use rustc_hash::FxHashSet;

use super::breadcrumb::Breadcrumb;
use super::header;
use super::help::EditorHelp;
use super::references::References;
use super::rename::Rename;
use crate::deploy::Mode;
use crate::host::ahead_of_builds;
use crate::ide::{Field, FileAnalysis, Form, Hover};
use crate::source::{FileId, Severity};
use crate::ui::background::Background;
use crate::ui::command::Command;
use crate::ui::editor::{Action, Buffer, Editor, Language, Place, Side};
use crate::ui::scene::{Model, Scene, Selection};
use crate::ui::timings;

/// An object of the target counts as this much text when judging whether an analysis is quick: little for a file with
/// objects of its own, and more for a patch, whose analysis goes through every object's changes.
const BYTES_PER_OBJECT_PASSED: usize = 2;
const BYTES_PER_OBJECT_SEARCHED: usize = 64;

/// All that an analysis depends on.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Inputs {
    model: u64,
    buffer: usize,
    exact: bool,
    is_excerpt: bool,
}

pub struct SourceView {
    pub editor: Editor,
    /// Previewed instead of the scene's model while a large build catches up with the text or the recipe.
    pub partial_preview: Option<Arc<Model>>,
    file: FileId,
    analyser: Background<(Inputs, FileAnalysis)>,
    tracer: Background<()>,
    asked_for: Option<Inputs>,
    analysis: Option<FileAnalysis>,
    /// What `analysis` was made from.
    analysed: Option<Inputs>,
    exact: bool,
    was_shown: bool,
    breadcrumb: Breadcrumb,
    /// Where the user put the cursor, until the selection has followed it.
    unreported_cursor: Option<Place>,
    /// Of the object that the cursor is in. It stays while typing breaks that object.
    object_title: Option<String>,
    hover: Hover,
    references: Option<References>,
    rename: Option<Rename>,
}

impl SourceView {
    pub fn new(file: FileId, text: String, read_only: bool) -> Self {
        let buffer = if read_only { Buffer::new(text).read_only() } else { Buffer::new(text) };
        Self {
            editor: Editor::new(buffer, Language::of(file.path())),
            partial_preview: None,
            file,
            analyser: Background::default(),
            tracer: Background::default(),
            asked_for: None,
            analysis: None,
            analysed: None,
            exact: false,
            was_shown: false,
            breadcrumb: Breadcrumb::default(),
            unreported_cursor: None,
            object_title: None,
            hover: Hover::default(),
            references: None,
            rename: None,
        }
    }

    /// Fills the space that is left.
    pub fn show(&mut self, ui: &mut Ui, scene: &mut Scene) {
        self.ask_for_analysis(&self.partial_preview.clone().unwrap_or_else(|| scene.model.clone()));
        self.receive_analysis(ui.ctx());
        self.tracer.poll(ui.ctx());
        // A large target's analysis takes some frames, and none of them may show a Secret's file.
        if !std::mem::replace(&mut self.was_shown, true) && self.analysis.is_none() {
            self.editor.conceal(scene.model.snapshot.masker().secrecy(self.file));
        }
        self.references.take_if(|references| !references.show(ui, scene));
        let spacing = std::mem::take(&mut ui.spacing_mut().item_spacing.y);
        self.show_headers(ui, &scene.model.snapshot.label(self.file.path()));
        self.show_breadcrumb(ui);
        ui.spacing_mut().item_spacing.y = spacing;
        self.outline_selected_site(scene);
        self.show_editor(ui, scene);
        if self.rename.take_if(|rename| !rename.show(ui.ctx(), scene)).is_some() {
            self.editor.focus();
        }
    }

    /// Those whose objects the preview shows.
    pub fn previewed_files(&self) -> FxHashSet<FileId> {
        let files = |analysis: &FileAnalysis| {
            analysis.shown[Side::Right].iter().map(|shown| analysis.object(shown.object).file()).collect()
        };
        self.analysis.as_ref().map(files).unwrap_or_default()
    }

    /// For a view that goes out of sight, which would otherwise keep a whole old model alive.
    pub fn release_model(&mut self) {
        (self.analyser, self.asked_for, self.analysis) = (Background::default(), None, None);
        self.unreported_cursor = None;
        self.editor.close_tip();
    }

    /// A model that has not yet seen the latest keystroke is passed over: its offsets fit no text on the screen.
    fn ask_for_analysis(&mut self, model: &Arc<Model>) {
        let inputs = Inputs {
            model: model.revision,
            buffer: self.editor.buffer().revision(),
            exact: self.exact,
            is_excerpt: model.is_excerpt,
        };
        if self.asked_for.replace(inputs) == Some(inputs) {
            return;
        }
        if let Some(source) = model.snapshot.text(self.file).filter(|source| source.text == self.editor.buffer().text())
        {
            let has_objects = self.analysis.as_ref().is_some_and(|last| !last.shown[Side::Left].is_empty());
            let per_object = if has_objects { BYTES_PER_OBJECT_PASSED } else { BYTES_PER_OBJECT_SEARCHED };
            let bytes = source.text.len() + model.built.build.objects.len() * per_object;
            let model = model.clone();
            let work = move || {
                let (Model { snapshot, built, .. }, findings) = (&*model, model.findings_of(model.position));
                let analyse = || FileAnalysis::new(snapshot, built, findings, source, inputs.exact);
                (inputs, timings::measure("preview", analyse))
            };
            match inputs.is_excerpt {
                true => self.analyser.request(usize::MAX, ahead_of_builds(work)),
                false => self.analyser.request(bytes, work),
            }
        }
    }

    /// Lets a tooltip name the keys of a chart's images. That takes a run of Helm, for which no preview waits.
    fn trace_images(&mut self, analysis: &FileAnalysis) {
        let (built, programs) = (analysis.built.clone(), analysis.snapshot.programs.clone());
        if !built.build.charts.rendered.is_empty() {
            self.tracer.request(usize::MAX, move || {
                for chart in &built.build.charts.rendered {
                    chart.prepare_origins(built.discovery(), &*programs);
                }
            });
        }
    }

    fn receive_analysis(&mut self, ctx: &Context) {
        let (inputs, mut analysis) = match self.analyser.poll(ctx) {
            Some(Ok(finished)) => finished,
            Some(Err(panic)) => return self.editor.set_stale(Some(format!("the preview could not be made ({panic})"))),
            None => return,
        };
        self.analysed = Some(inputs);
        if let Some(last) = &self.analysis {
            analysis.keep_values_of(last);
        }
        self.trace_images(&analysis);
        self.editor.close_tip();
        if inputs.is_excerpt {
            analysis.stand_in_for(self.analysis.as_ref());
        } else {
            self.editor.set_marks(inputs.buffer, analysis.marks());
        }
        self.editor.set_stale(analysis.obstacle.clone());
        self.editor.conceal(analysis.secrecy);
        let last_good = self.analysis.as_ref().filter(|_| analysis.obstacle.is_some() && self.editor.has_preview());
        match (last_good, analysis.preview.take()) {
            (Some(last), _) => analysis.keep_preview_of(last),
            (None, Some(preview)) => self.editor.set_preview(analysis.source.text.clone(), inputs.buffer, preview),
            (None, None) => self.editor.remove_preview(),
        }
        // Freeing the trees of a huge file takes longer than a frame.
        let former = self.analysis.replace(analysis);
        rayon::spawn(move || drop(former));
    }

    /// The analysis, if its offsets are those of the text on the screen.
    fn current_analysis(&self) -> Option<&FileAnalysis> {
        let is_current = self.analysed.is_some_and(|inputs| inputs.buffer == self.editor.buffer().revision());
        self.analysis.as_ref().filter(|_| is_current)
    }

    /// The current analysis, if its objects are numbered as the scene's are.
    fn analysis_of(&self, scene: &Scene) -> Option<&FileAnalysis> {
        self.current_analysis().filter(|_| self.analysed.is_some_and(|inputs| inputs.model == scene.model.revision))
    }

    fn field_at_cursor(&self) -> Option<(&FileAnalysis, Field)> {
        let analysis = self.current_analysis()?;
        Some((analysis, analysis.field_at(self.editor.cursor())?))
    }

    fn show_headers(&mut self, ui: &mut Ui, label: &str) {
        self.editor.show_headers(ui, |ui, editor, side| {
            let controls = self.analysis.as_ref().filter(|_| editor.has_preview()).map(|analysis| {
                let built = &analysis.built;
                let is_printed = [built.mode, built.target.kind.default_mode()].contains(&Mode::Kustomize);
                let has_switch = (is_printed || self.exact)
                    && !matches!(analysis.form, Form::Affected { .. } | Form::Rendered { .. });
                header::PreviewControls { analysis, exact: has_switch.then_some(&mut self.exact) }
            });
            match (side, controls) {
                (Side::Right, Some(controls)) => header::show_for_preview(ui, editor, controls),
                (_, controls) => {
                    let collapsed = controls.filter(|_| !editor.shows_preview());
                    header::show_for_source(ui, editor, label, collapsed);
                }
            }
        });
    }

    fn show_breadcrumb(&mut self, ui: &mut Ui) {
        if let Some((analysis, field)) = self.field_at_cursor() {
            self.object_title = Some(analysis.title_of(field.object));
        }
        let clicked = self.breadcrumb.show(ui, &self.editor, self.object_title.as_deref());
        let cursor = self.editor.cursor();
        if let Some(key) = clicked.and_then(|path| self.current_analysis()?.key_in_document(cursor, &path)) {
            self.editor.go_to(cursor.side, key);
            self.editor.focus();
        }
    }

    fn outline_selected_site(&mut self, scene: &Scene) {
        let Some(analysis) = self.analysis_of(scene) else {
            return;
        };
        let site = scene.selection.filter(|selection| analysis.site_at(selection.object, &selection.path).is_some());
        let span = site.map(|site| analysis.written_at(site.object, &site.path)).filter(|span| span.file == self.file);
        self.editor.set_outline(span.map(|span| span.range()));
    }

    fn show_editor(&mut self, ui: &mut Ui, scene: &mut Scene) {
        let is_current = self.current_analysis().is_some();
        let events = match &self.analysis {
            Some(analysis) => {
                self.editor.show(ui, &mut EditorHelp { analysis, is_current, hover: &mut self.hover, scene })
            }
            None => self.editor.show(ui, &mut ()),
        };
        if events.edited {
            scene.send(Command::Edited(self.file));
        } else if events.moved.is_some() {
            self.object_title = None;
        }
        self.unreported_cursor = events.moved.or(self.unreported_cursor);
        self.report_cursor(scene);
        if let Some(action) = events.asked
            && let Err(reason) = self.perform(action, scene)
        {
            scene.send(Command::Notify(Severity::Warning, reason.into()));
        }
    }

    /// After a keystroke, the field at the cursor is known only once the model has caught up with the text.
    fn report_cursor(&mut self, scene: &mut Scene) {
        if self.analysis_of(scene).is_none() {
            return;
        }
        if self.unreported_cursor.take() == Some(self.editor.cursor())
            && let Some((_, Field { object, path, .. })) = self.field_at_cursor()
        {
            scene.send(Command::FollowCursor(Selection { object, path }));
        }
    }

    /// Acts on the object that the cursor points to, or else on the one that it is in.
    fn perform(&mut self, action: Action, scene: &mut Scene) -> Result<(), &'static str> {
        if action == Action::Follow {
            let definition = self.current_analysis().and_then(|analysis| analysis.definition_at(self.editor.cursor()));
            let definition =
                definition.ok_or("The cursor is not on a path that exists, or on the name of an object.")?;
            scene.send(Command::GoTo(definition.span));
            return Ok(());
        }
        let (analysis, field) =
            self.field_at_cursor().ok_or("Put the cursor in an object that this target deploys.")?;
        let subject = analysis.subject_of(&field);
        if action == Action::Rename {
            self.rename = Some(Rename::new(analysis.renaming(subject).ok_or("This object has no name.")?));
        } else {
            self.references = Some(References(analysis.object(subject).id()));
            self.editor.keep_cursor_in_view();
        }
        Ok(())
    }
}
