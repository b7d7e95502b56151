//! The layout for a class, and starting an example file.

use std::path::PathBuf;

use egui::{Context, Frame, Panel, Ui};

use super::App;
use super::Outcome;
use crate::host::Request;
use crate::source::{FileId, Severity, Span};
use crate::ui::action::Action;
use crate::ui::command::Command;
use crate::ui::editor;
use crate::ui::scene::Scene;
use crate::ui::session::Session;
use crate::ui::theme::space;
use crate::ui::widgets::{banner, link};

/// The editor and the schema side by side, and no other panel.
pub struct ClassLayout {
    /// Restored when the class is over.
    former_options: editor::Options,
}

/// A file that was just written, until it is open in a target that checks it.
#[derive(Clone)]
pub struct NewExample {
    pub path: PathBuf,
    pub crd: Option<PathBuf>,
}

/// The class layout has no Problems tab, so the open file's gravest finding is spelt out below the editor.
pub fn show_first_problem(ui: &mut Ui, session: &Session, scene: &mut Scene<'_>) {
    let (model, file) = (scene.model, session.documents.current().map(|document| document.file()));
    let mut problems = model.findings.iter().take_while(|finding| finding.severity != Severity::Note);
    let Some(finding) = problems.find(|finding| Some(finding.span.file) == file) else { return };
    Panel::bottom("first problem").frame(Frame::new().inner_margin(space::SMALL)).resizable(false).show(ui, |ui| {
        let place = format!("line {}", model.snapshot.position(finding.span).line);
        if banner(ui, finding.severity, &finding.message, |ui| link(ui, &place)).inner.clicked() {
            scene.send(Command::GoTo(finding.span));
        }
    });
}

impl App {
    pub(super) fn toggle_class(&mut self, ctx: &Context) {
        if self.class.is_some() {
            return self.leave_class(ctx);
        }
        let former_options = editor::Options::of(ctx);
        editor::Options { wraps: true, hides_preview: true, ..former_options }.store(ctx);
        (self.class, self.are_tabs_maximized) = (Some(ClassLayout { former_options }), false);
        self.notify(format!("{} brings the other panels back", Action::ToggleClass.shortcut_text(ctx)));
    }

    pub(super) fn leave_class(&mut self, ctx: &Context) {
        if let Some(class) = self.class.take() {
            class.former_options.store(ctx);
            self.notice.take_if(|(severity, _)| *severity == Severity::Note);
        }
    }

    pub(super) fn start_example(&mut self, example: NewExample) -> Outcome {
        self.session()?.send(Request::Refresh(vec![example.path.clone()]));
        self.panels.new_example = Some(example);
        Ok(())
    }

    /// Takes one step each time the engine is idle: adds the file to the workspace, picks its target, opens it.
    pub(super) fn open_new_example(&mut self, ctx: &Context) {
        let Some(NewExample { path, crd }) = self.panels.new_example.clone() else { return };
        let (Ok(model), Some(session)) = (self.model(), &mut self.session) else { return };
        let file = FileId::of(&path);
        let is_checked = model.inventory().objects().iter().any(|object| object.file() == file);
        match model.snapshot.targets().find(|target| target.files.contains(&path)) {
            _ if is_checked => {}
            None if !session.settings.paths.contains(&path) => {
                return session.configure(|settings| settings.paths.push(path));
            }
            Some(target) if session.settings.target.as_ref() != Some(&target.path) => {
                // The CRD may belong to the target that is being left.
                let crd = crd.filter(|crd| !session.settings.crds.contains(crd) && !target.files.contains(crd));
                session.settings.crds.extend(crd);
                return self.run(ctx, Command::SetTarget(target.path.clone()));
            }
            _ => {}
        }
        self.panels.new_example = None;
        let name = model.snapshot.label(&path);
        self.run(ctx, Command::GoTo(Span::start_of(file)));
        self.run(ctx, Action::FocusEditor.into());
        self.notice = Some(match is_checked {
            true => (Severity::Note, format!("Created {name}")),
            false => (Severity::Warning, format!("Created {name}. It is checked once a kustomization lists it.")),
        });
    }
}
