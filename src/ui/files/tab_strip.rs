//! The tabs of the open files.

use std::path::Path;

use egui::accesskit::Role;
use egui::scroll_area::ScrollBarVisibility;
use egui::{Align, Layout, Rect, Response, ScrollArea, Sense, Ui, UiBuilder, Vec2, WidgetInfo, pos2, vec2};

use super::{FileCommand, ProblemCounts, name_of};
use crate::source::FileId;
use crate::ui::command::Command;
use crate::ui::documents::{Document, Documents};
use crate::ui::scene::Scene;
use crate::ui::theme::{self, Icon, font, radius, size, space};
use crate::ui::widgets::{Piece, elided};

const HEIGHT: f32 = size::ROW + space::SMALL;
const WIDEST_TEXT: f32 = 200.0;

#[derive(Default)]
pub struct TabStrip {
    problems: ProblemCounts,
    /// The file whose tab was last scrolled into view.
    revealed: Option<FileId>,
}

impl TabStrip {
    /// `is_covered` while something else stands in the editor's place.
    pub fn show(&mut self, ui: &mut Ui, documents: &Documents, is_covered: bool, scene: &mut Scene<'_>) {
        let tabs = documents.tabs();
        if tabs.is_empty() {
            return;
        }
        self.problems.follow(scene.model);
        let colors = theme::colors(ui.ctx());
        let spacing = std::mem::take(&mut ui.spacing_mut().item_spacing.y);
        let (_, strip) = ui.allocate_space(vec2(ui.available_width(), HEIGHT));
        ui.spacing_mut().item_spacing.y = spacing;
        ui.painter().rect_filled(strip, 0, colors.panel);
        ui.painter().hline(strip.x_range(), strip.bottom() - size::HAIRLINE / 2.0, (size::HAIRLINE, colors.border));
        let mut ui = ui.new_child(UiBuilder::new().max_rect(strip).layout(Layout::left_to_right(Align::Min)));
        ui.style_mut().always_scroll_the_only_direction = true;
        ui.spacing_mut().item_spacing.x = 0.0;
        let current = documents.current().map(Document::file).filter(|_| !is_covered);
        let paths: Vec<_> = tabs.iter().map(|document| document.file().path()).collect();
        let scroll =
            ScrollArea::horizontal().id_salt("open files").scroll_bar_visibility(ScrollBarVisibility::AlwaysHidden);
        scroll.animated(false).show(&mut ui, |ui| {
            for document in tabs {
                let file = document.file();
                let response =
                    self.show_tab(ui, document, &telling_folder(file.path(), &paths), current == Some(file), scene);
                if current == Some(file) && self.revealed != current {
                    response.scroll_to_me(None);
                }
                respond(response, file, scene);
            }
        });
        self.revealed = current;
    }

    fn show_tab(
        &self,
        ui: &mut Ui,
        document: &Document,
        folder: &str,
        is_current: bool,
        scene: &mut Scene<'_>,
    ) -> Response {
        let (colors, file) = (theme::colors(ui.ctx()), document.file());
        let name = name_of(file.path());
        let problem = self.problems.of(file.path()).map(|(severity, _)| severity);
        let color = if is_current { colors.text_strong } else { colors.text_quiet };
        let face = if document.has_own_tab() { font::strong() } else { font::body() };
        let mut pieces =
            Vec::from_iter(problem.map(|it| Piece::icon(theme::severity_icon(it), colors.severity(it), "")));
        pieces.push(Piece::new(&name, face, color));
        pieces.extend((!folder.is_empty()).then(|| Piece::small(folder, colors.text_quiet)));
        let galleys: Vec<_> = pieces.iter().map(|piece| elided(ui.painter(), piece, WIDEST_TEXT)).collect();
        let text_width: f32 = galleys.iter().map(|galley| galley.size().x + space::SMALL).sum();
        let (rect, response) =
            ui.allocate_exact_size(vec2(space::LARGE + text_width + size::ROW, HEIGHT), Sense::CLICK);
        let label = scene.model.snapshot.label(file.path());
        response.widget_info(|| WidgetInfo::selected(Role::Tab, true, is_current, format!("Tab {label}")));

        let button = Rect::from_center_size(rect.right_center() - vec2(size::ICON, 0.0), Vec2::splat(size::LINE));
        let close = ui.interact(button, egui::Id::unique(("close tab", file)), Sense::CLICK);
        close.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Close {label}")));
        if close.clicked() {
            scene.send(FileCommand::Close(file));
        }
        let (painter, is_hovered) = (ui.painter(), response.contains_pointer());
        if is_current {
            painter.rect_filled(rect, 0, colors.canvas);
            painter.hline(rect.x_range(), rect.top() + size::HAIRLINE, (2.0 * size::HAIRLINE, colors.accent));
        }
        painter.vline(rect.right() - size::HAIRLINE / 2.0, rect.y_range(), (size::HAIRLINE, colors.border));
        let mut x = rect.left() + space::LARGE;
        for galley in galleys {
            let extent = galley.size();
            painter.galley(pos2(x, rect.center().y - extent.y / 2.0), galley, color);
            x += extent.x + space::SMALL;
        }
        if close.hovered() {
            painter.rect_filled(button, radius::CONTROL, colors.hover);
        }
        if document.is_dirty && !close.hovered() {
            painter.circle_filled(button.center(), space::SMALL, colors.text);
        } else if is_current || is_hovered {
            theme::paint_icon(painter, button.center(), Icon::X, colors.text_quiet);
        }
        let hint = if document.has_own_tab() { "" } else { "\nThe next file takes this tab. Double-click to keep it." };
        response.on_hover_text(format!("{}{hint}", crate::source::printable_line(&label)))
    }
}

fn respond(response: Response, file: FileId, scene: &mut Scene<'_>) {
    if response.double_clicked() {
        scene.send(FileCommand::Open(file));
    } else if response.clicked() {
        scene.send(FileCommand::Show(file));
    } else if response.middle_clicked() {
        scene.send(FileCommand::Close(file));
    }
    response.context_menu(|ui| {
        let items: [(&str, Command); 4] = [
            ("Close", FileCommand::Close(file).into()),
            ("Close the others", FileCommand::CloseOthers(file).into()),
            ("Rename or move…", FileCommand::AskToRename(file.path().to_owned()).into()),
            ("Copy the path", Command::Copy { what: "the path", text: scene.model.snapshot.label(file.path()) }),
        ];
        for (label, command) in items {
            if ui.button(label).clicked() {
                scene.send(command);
            }
        }
    });
}

/// As many of a file's last folders as tell it from the other open files of its name.
fn telling_folder(path: &Path, all: &[&Path]) -> String {
    let shared = |other: &&&Path| path.iter().rev().zip(other.iter().rev()).take_while(|(a, b)| a == b).count();
    let needed = all.iter().filter(|other| **other != path).map(|other| shared(&other)).max().unwrap_or(0);
    let mut folders: Vec<_> = path.iter().rev().skip(1).take(needed).map(|name| name.to_string_lossy()).collect();
    folders.reverse();
    folders.join("/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_of_one_name_show_the_folders_that_differ() {
        let all = ["/k/prod/web/k.yaml", "/k/dev/web/k.yaml", "/k/base/k.yaml", "/k/base/pod.yaml"].map(Path::new);
        assert_eq!(all.map(|path| telling_folder(path, &all)), ["prod/web", "dev/web", "base", ""]);
    }
}
