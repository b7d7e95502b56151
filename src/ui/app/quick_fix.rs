//! Offers the keyboard what can be done about the problem at hand.

use egui::Context;

use super::{App, Outcome};
use crate::source::Finding;
use crate::ui::dialogs::Dialog;
use crate::ui::scene::Model;
use crate::ui::session::Session;
use crate::ui::tabs::remedies;

impl App {
    /// For the current row of Problems if that list has the keyboard, and else for the cursor's line.
    pub(super) fn offer_remedies(&mut self, ctx: &Context) -> Outcome {
        let model = self.model()?;
        let mut offered = match self.panels.tabs.problems.focused_findings(ctx, &model) {
            Some(findings) => remedies::all(&findings, &model),
            None => {
                let findings = findings_on_cursor_line(self.session()?, &model);
                findings.into_iter().flat_map(|finding| remedies::all(&[finding], &model)).collect()
            }
        };
        let mut labels = rustc_hash::FxHashSet::default();
        offered.retain(|(label, _)| labels.insert(label.clone()));
        match offered.is_empty() {
            true => self.notify("This line has no problem".into()),
            false => self.dialog = Some(Dialog::remedies(offered)),
        }
        Ok(())
    }
}

fn findings_on_cursor_line<'a>(session: &Session, model: &'a Model) -> Vec<&'a Finding> {
    let Some(document) = session.documents.current().filter(|_| !session.shows_overview) else { return Vec::new() };
    let buffer = document.view.editor.buffer();
    let line = buffer.line_range(buffer.line_of(buffer.cursor()));
    let is_here = |finding: &&Finding| {
        finding.span.file == document.file() && (line.start..=line.end).contains(&(finding.span.start as usize))
    };
    model.findings.iter().map(|finding| &**finding).filter(is_here).collect()
}
