//! "Find failing pods": asks the chosen cluster, and keeps its answer.

use std::sync::Arc;
use std::time::SystemTime;

use egui::{Context, Ui};

use super::detail;
use super::report::Report;
use crate::analysis::pull::ClusterPulls;
use crate::cluster::ContextName;
use crate::host::cluster::{Kubectl, PullScope, read_failed_pulls};
use crate::source::Severity;
use crate::ui::background::Background;
use crate::ui::cluster_picker::age;
use crate::ui::theme::{self, Icon};
use crate::ui::widgets::{banner, prose, section_title};

const BUTTON: &str = "Find failing pods";

#[derive(Default)]
pub struct FailingPods {
    context: Option<ContextName>,
    reading: Background<Result<ClusterPulls, String>>,
    answer: Option<(SystemTime, Result<Arc<ClusterPulls>, String>)>,
}

impl FailingPods {
    pub fn pulls(&self) -> Option<&Arc<ClusterPulls>> {
        self.answer.as_ref()?.1.as_ref().ok()
    }

    pub fn is_busy(&self) -> bool {
        self.reading.is_busy()
    }

    /// Returns whether the answer has changed. That of another cluster is dropped.
    pub fn poll(&mut self, ctx: &Context, context: Option<&ContextName>) -> bool {
        if self.context.as_ref() != context {
            return std::mem::replace(self, Self { context: context.cloned(), ..Self::default() }).answer.is_some();
        }
        let Some(read) = self.reading.poll(ctx) else { return false };
        self.answer = Some((SystemTime::now(), read.flatten().map(Arc::new)));
        true
    }

    /// Returns whether it was clicked.
    pub fn button(&mut self, ui: &mut Ui, report: &Report) -> bool {
        let can_ask = self.context.is_some() && !self.is_busy();
        let button = ui.add_enabled(can_ask, egui::Button::new((theme::icon(Icon::Server), BUTTON)));
        let button = button.accessible_name(BUTTON);
        let Some(context) = self.context.clone() else {
            button.on_disabled_hover_text("Choose a cluster in the top bar first");
            return false;
        };
        let tip = format!("Reads pods, events and nodes in {context}, and the pull secrets of the pods that fail");
        if !button.on_hover_text(tip).clicked() {
            return false;
        }
        let scope = PullScope::of(&report.diagnoses);
        self.reading.request(usize::MAX, move || {
            Ok(read_failed_pulls(&Kubectl::connect(&context).map_err(|error| error.to_string())?, &scope))
        });
        ui.ctx().request_repaint();
        true
    }

    /// A few words for the toolbar, and whether the page has more to tell.
    pub fn status(&self, ctx: &Context, report: &Report) -> Option<(String, bool)> {
        let context = self.context.as_ref()?;
        if self.is_busy() {
            return Some((format!("Reading {context}…"), false));
        }
        Some(match self.answer.as_ref()? {
            (_, Err(_)) => (format!("{context} was not read"), true),
            (time, Ok(pulls)) => {
                let has_more = !pulls.problems.is_empty() || report.strays.iter().any(|event| event.pod.is_some());
                (format!("{context}, {}: {}", age(ctx, *time), pulls.summary()), has_more)
            }
        })
    }

    /// What could not be read, and the failing pods that are not from these files.
    pub fn page(&self, ui: &mut Ui, report: &Report) {
        let quiet = theme::colors(ui.ctx()).text_quiet;
        match self.answer.as_ref().map(|(_, answer)| answer) {
            _ if self.is_busy() => _ = ui.spinner(),
            None => _ = prose(ui, "No cluster has been asked.", quiet),
            Some(Err(failure)) => _ = banner(ui, Severity::Error, failure, |_| ()),
            Some(Ok(pulls)) => {
                prose(ui, &detail::sentence(&pulls.summary()), quiet);
                for problem in &pulls.problems {
                    banner(ui, Severity::Warning, problem, |_| ());
                }
                for event in report.strays.iter().filter(|event| event.pod.is_some()) {
                    section_title(ui, &event.stray_title());
                    detail::cause(ui, &event.explanation, |_| ());
                }
            }
        }
    }
}
