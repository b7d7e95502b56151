//! Asks once for each workspace whether helm and kustomize may run.

use egui::Ui;

use super::App;
use super::Outcome;
use super::centre::ask;
use crate::deploy::TargetKind;
use crate::host::Consent;
use crate::model::Settings;
use crate::source::Severity;
use crate::tools::GapCause;
use crate::ui::action::Action;
use crate::ui::command::Command;
use crate::ui::scene::Scene;
use crate::ui::session::Session;

impl App {
    /// Applies the earlier answer for these paths, if there is one.
    pub(super) fn recall_consent(&mut self, settings: &mut Settings) -> Option<Consent> {
        let consent = self.home.consent(&settings.paths).unwrap_or_else(|cause| {
            self.notice = Some((Severity::Warning, cause));
            None
        });
        settings.allow_exec |= consent == Some(Consent::Allowed);
        consent
    }

    pub(super) fn answer_consent(&mut self, consent: Consent) -> Outcome {
        let session = self.session()?;
        session.consent = Some(consent);
        session.configure(|settings| settings.allow_exec = consent == Consent::Allowed);
        let paths = session.settings.paths.clone();
        self.home.remember_consent(&paths, consent)
    }

    /// The settings dialog can change the answer too.
    pub(super) fn configure(&mut self, new: Settings) -> Outcome {
        let consent = if new.allow_exec { Consent::Allowed } else { Consent::Refused };
        let is_new_answer = self.session()?.settings.allow_exec != new.allow_exec;
        self.session()?.configure(|settings| *settings = new);
        if is_new_answer { self.answer_consent(consent) } else { Ok(()) }
    }
}

pub fn banner(ui: &mut Ui, session: &Session, scene: &mut Scene<'_>) {
    if session.settings.allow_exec || session.consent.is_some() {
        return;
    }
    let (snapshot, built) = (&scene.model.snapshot, &scene.model.built);
    let message = if snapshot.gaps().any(|(_, gap)| gap.cause == GapCause::HelmNotAllowed) {
        "May your installed helm render the charts of this workspace? This lets kustomize run too, which may use the network."
    } else if !session.shows_overview && built.target.kind == TargetKind::Kustomize && built.gaps().next().is_some() {
        "Your installed kustomize can build the rest, and may use the network for it. May it and helm run in this workspace?"
    } else {
        return;
    };
    let choices = vec![("Allow", Action::AllowPrograms.into()), ("Don't allow", Command::RefusePrograms)];
    ask(ui, Severity::Note, message, choices, scene);
}
