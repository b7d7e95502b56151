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
    ///
    /// During a build the list opens empty, so that what is typed for it does not land in the file.
    pub(super) fn offer_remedies(&mut self, ctx: &Context) -> Outcome {
        let model = self.model()?;
        let of_row = self.panels.tabs.problems.focused_findings(ctx, &model).map(|all| remedies::all(&all, &model));
        self.dialog = Some(Dialog::remedies(of_row.unwrap_or_default()));
        self.fill_in_remedies();
        Ok(())
    }

    /// Gives an empty list the remedies for the cursor's line, once the findings are those of the present text.
    pub(super) fn fill_in_remedies(&mut self) {
        let Some(Dialog::Palette(palette)) = &mut self.dialog else { return };
        let session = self.session.as_ref().filter(|it| palette.awaits_remedies() && it.busy_since.is_none());
        let Some((session, model)) = session.and_then(|session| Some((session, session.model.as_ref()?))) else {
            return;
        };
        let findings = findings_on_cursor_line(session, model);
        let mut offered: Vec<_> = findings.into_iter().flat_map(|finding| remedies::all(&[finding], model)).collect();
        let mut labels = rustc_hash::FxHashSet::default();
        offered.retain(|(label, _)| labels.insert(label.clone()));
        if offered.is_empty() {
            self.dialog = None;
            return self.notify("This line has no problem".into());
        }
        palette.offer(offered);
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
