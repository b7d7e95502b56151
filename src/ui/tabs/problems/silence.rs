//! The menu that answers a problem by writing to `.kubeloupe.yaml`.

use egui::Ui;

use crate::source::{Finding, Fix, printable_line, relative_path};
use crate::ui::command::Command;
use crate::ui::scene::Scene;

/// A file and the nearest folders above it.
const MOST_PATHS: usize = 4;

/// `findings` have one code. The paths on offer hold them all.
pub fn show_menu(ui: &mut Ui, findings: &[&Finding], scene: &mut Scene<'_>) {
    let (model, first) = (scene.model, findings[0]);
    if let (Some(Fix::MarkExternal(object)), [_]) = (&first.fix, findings) {
        if ui.button(format!("Mark {} as external…", printable_line(object))).clicked() {
            scene.send(Command::Fix(Box::new(first.clone())));
        }
        ui.separator();
    }
    let code = first.code;
    if let Some(top) = model.snapshot.config_path.parent() {
        let file = first.span.file.path();
        let below_top = file.ancestors().take_while(|path| path.starts_with(top) && *path != top);
        let holding_all = below_top.filter(|path| findings.iter().all(|it| it.span.file.path().starts_with(path)));
        for path in holding_all.take(MOST_PATHS) {
            let shown = relative_path(path, top) + if path == file { "" } else { "/" };
            if ui.button(format!("Silence {code} in {}…", printable_line(&shown))).clicked() {
                scene.send(Command::Silence(code, Some(shown)));
            }
        }
    }
    if ui.button(format!("Silence {code} everywhere…")).clicked() {
        scene.send(Command::Silence(code, None));
    }
}
