//! The strip under a shared file, which says who uses it and switches the preview between them.

use egui::{Button, Frame, Panel, RichText, ScrollArea, Ui};
use rustc_hash::FxHashSet;

use crate::deploy::{Target, TargetKey};
use crate::source::{FileId, count, printable};
use crate::ui::command::Command;
use crate::ui::scene::{Model, Scene, is_user_of};
use crate::ui::theme::{self, Icon, font, size, space};
use crate::ui::widgets::{Cut, Piece, elided, toolbar};

const LONGEST_NAME: f32 = 240.0;
/// Kept free for the menu of those that do not fit.
const MENU_WIDTH: f32 = 90.0;

struct User {
    key: TargetKey,
    /// Just enough to tell it from the others.
    name: String,
    title: String,
}

#[derive(Default)]
pub struct Users {
    /// The snapshot's revision and the file that `all` is of.
    subject: Option<(u64, FileId)>,
    all: Vec<User>,
}

impl Users {
    /// Takes no room unless several targets use the file. They need not be in the scope.
    pub fn show(&mut self, ui: &mut Ui, file: FileId, scene: &mut Scene<'_>) {
        let subject = Some((scene.model.snapshot_revision, file));
        if std::mem::replace(&mut self.subject, subject) != subject {
            self.all = users_of(file, scene.model);
        }
        if self.all.len() > 1 {
            let frame = Frame::new().fill(theme::colors(ui.ctx()).panel);
            Panel::bottom("users").frame(frame).resizable(false).show(ui, |ui| toolbar(ui, |ui| self.strip(ui, scene)));
        }
    }

    fn strip(&self, ui: &mut Ui, scene: &mut Scene<'_>) {
        let colors = theme::colors(ui.ctx());
        let previewed = scene.model.built.target.key();
        ui.spacing_mut().item_spacing.x = space::SMALL;
        ui.add_space(space::SMALL);
        let lead = format!("Used by {}. Preview for", count(self.all.len(), "target"));
        ui.label(RichText::new(lead).font(font::small()).color(colors.text_quiet));
        let label = |ui: &Ui, user: &User| {
            let color = if user.key == previewed { colors.text_strong } else { colors.text };
            elided(ui.painter(), &Piece::small(&user.name, color).cut(Cut::Segments), LONGEST_NAME)
        };
        let (mut room, padding) =
            (ui.available_width() - MENU_WIDTH, 2.0 * ui.spacing().button_padding.x + space::SMALL);
        let fits = |user: &&User| {
            room -= label(ui, user).size().x + padding;
            room >= 0.0
        };
        let mut shown: Vec<_> = self.all.iter().take_while(fits).collect();
        if let Some(current) = self.all.iter().skip(shown.len()).find(|user| user.key == previewed) {
            shown.pop();
            shown.push(current);
        }
        for user in &shown {
            let button = ui.add(Button::selectable(user.key == previewed, label(ui, user)));
            let button = button.accessible_name(format!("Preview for {}", user.name));
            if button.on_hover_text(printable(&user.title)).clicked() {
                scene.send(Command::Preview(user.key.clone()));
            }
        }
        if shown.len() < self.all.len() {
            let more = RichText::new(format!("{} more", self.all.len() - shown.len())).font(font::small());
            ui.menu_button((more, theme::icon(Icon::ChevronUp)), |ui| {
                ScrollArea::vertical().max_height(20.0 * size::ROW).show(ui, |ui| {
                    for user in &self.all {
                        if ui
                            .add(Button::selectable(user.key == previewed, printable(&user.title).into_owned()))
                            .clicked()
                        {
                            scene.send(Command::Preview(user.key.clone()));
                        }
                    }
                });
            });
        }
    }
}

fn users_of(file: FileId, model: &Model) -> Vec<User> {
    let users: Vec<_> =
        model.snapshot.all.iter().filter(|built| is_user_of(file, built)).map(|it| &it.target).collect();
    let names = shortest_names(&users, model);
    let user = |(target, name): (&&Target, String)| User { key: target.key(), name, title: model.target_title(target) };
    users.iter().zip(names).map(user).collect()
}

/// The shortest kind of name that tells all of these targets apart.
fn shortest_names(targets: &[&Target], model: &Model) -> Vec<String> {
    let brief = |target: &Target| {
        let name = model.target_name(target);
        let id = name.split_once(':').filter(|_| target.spec.is_some());
        id.and_then(|(tool, id)| Some(format!("{tool}:{}", id.split_once('/')?.1))).unwrap_or(name)
    };
    let environment = |target: &Target| target.environment.as_ref().map(ToString::to_string);
    let spans_environments = targets.iter().any(|target| target.environment != targets[0].environment);
    let kinds: [&dyn Fn(&Target) -> String; 3] = [
        &|target| environment(target).unwrap_or_else(|| brief(target)),
        &|target| match environment(target) {
            Some(environment) if spans_environments => format!("{environment} › {}", brief(target)),
            _ => brief(target),
        },
        &|target| model.target_title(target),
    ];
    let mut names = Vec::new();
    for name_of in kinds {
        names = targets.iter().map(|target| name_of(target)).collect();
        if names.iter().collect::<FxHashSet<_>>().len() == names.len() {
            break;
        }
    }
    names
}
