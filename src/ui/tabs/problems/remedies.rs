//! What can be done about a problem: its quick fix, or an entry in `.kubeloupe.yaml`.

use egui::Ui;
use indexmap::IndexSet;

use crate::source::{Finding, Fix, printable_line, relative_path};
use crate::ui::command::Command;
use crate::ui::scene::{Model, Scene};

/// A file and the nearest folders above it.
const MOST_PATHS: usize = 4;

/// A label, and what choosing it does.
pub type Remedy = (String, Command);

/// The quick fix of a single finding, and then the ways to quiet it. `findings` have one code.
pub fn all(findings: &[&Finding], model: &Model) -> Vec<Remedy> {
    let fix = match findings {
        [only] => only.fix.as_ref().filter(|fix| !matches!(fix, Fix::MarkExternal(_))),
        _ => None,
    };
    let fix = fix.map(|fix| (format!("{}…", fix.title()), Command::Fix(Box::new(findings[0].clone()))));
    fix.into_iter().chain(silencers(findings, model)).collect()
}

/// `findings` have one code. The paths on offer hold them all.
pub fn silencers(findings: &[&Finding], model: &Model) -> Vec<Remedy> {
    let (code, file) = (findings[0].code, findings[0].span.file.path());
    let mut remedies = Vec::from_iter(mark_external(findings));
    if let Some(top) = model.snapshot.config_path.parent() {
        let below_top = file.ancestors().take_while(|path| path.starts_with(top) && *path != top);
        let holding_all = below_top.filter(|path| findings.iter().all(|it| it.span.file.path().starts_with(path)));
        for path in holding_all.take(MOST_PATHS) {
            let shown = relative_path(path, top) + if path == file { "" } else { "/" };
            let label = format!("Silence {code} in {}…", printable_line(&shown));
            remedies.push((label, Command::Silence(code, Some(shown))));
        }
    }
    remedies.push((format!("Silence {code} everywhere…"), Command::Silence(code, None)));
    remedies
}

fn mark_external(findings: &[&Finding]) -> Option<Remedy> {
    let objects: IndexSet<_> = findings.iter().filter_map(|finding| finding.missing.as_deref()).collect();
    let what = match objects.len() {
        0 => return None,
        1 => printable_line(objects[0]).to_string(),
        several => format!("these {several} objects"),
    };
    Some((format!("Mark {what} as external…"), Command::MarkExternal(objects.into_iter().map(Into::into).collect())))
}

pub fn show_menu(ui: &mut Ui, remedies: Vec<Remedy>, scene: &mut Scene<'_>) {
    for (label, command) in remedies {
        if ui.button(label).clicked() {
            scene.send(command);
        }
    }
}
