//! The dialogs. One is open at a time, and each answers by sending a command.

mod choice;
mod fetch;
mod file_picker;
mod focus;
mod keys;
mod native;
mod palette;
mod path_form;
mod proving;
mod review;
mod settings;

use std::path::{Path, PathBuf};

use egui::{Align, Context, Frame, Id, Key, Layout, Modal, RichText, Ui, UiBuilder, Vec2};

pub use self::choice::{Choice, Evidence};
pub use self::fetch::FetchDialog;
pub use self::file_picker::FilePicker;
pub use self::focus::FocusKeeper;
pub use self::native::{Pick, pick_destination, pick_paths};
use self::palette::Palette;
pub use self::path_form::PathForm;
pub use self::proving::Proving;
pub use self::review::WriteReview;
pub use self::settings::SettingsForm;
use super::command::{Command, Export};
use super::editor::{Comparison, Language};
use super::scene::Model;
use super::tabs::remedies::Remedy;
use super::theme::{self, font, radius, size, space};
use super::widgets::{primary_button, prose};
use crate::manifest::Secrecy;
use crate::source::FileId;

const WIDTH: f32 = 520.0;
/// Of the window's width, for a dialog with a diff.
const LARGE_SHARE: f32 = 0.86;

pub enum Dialog {
    Palette(Palette),
    Files(Box<FilePicker>),
    Path(PathForm),
    Keys,
    Question {
        purpose: Purpose,
        answer: String,
        is_new: bool,
    },
    Choice(Choice),
    Proving(Box<Proving>),
    Review(Box<WriteReview>),
    Compare {
        title: String,
        comparison: Box<Comparison>,
    },
    Settings(Box<SettingsForm>),
    Fetch(Box<FetchDialog>),
    Unsaved {
        files: Vec<FileId>,
        then: Command,
    },
    /// Why something that was asked for did not happen.
    Refusal(String),
}

/// What a line of text is asked for.
pub enum Purpose {
    OpenPath,
    /// A relative path starts at this folder.
    Export(Export, PathBuf),
    RecipeName,
}

/// How a frame of a dialog ends.
enum Answer {
    StayOpen,
    Close,
    Send(Command),
}

impl Dialog {
    pub fn open_path() -> Self {
        Self::Question { purpose: Purpose::OpenPath, answer: String::new(), is_new: true }
    }

    pub fn export(content: Export, folder: &Path) -> Self {
        Self::Question {
            answer: folder.join(content.file_name()).display().to_string(),
            purpose: Purpose::Export(content, folder.into()),
            is_new: true,
        }
    }

    pub fn remedies(remedies: Vec<Remedy>) -> Self {
        Self::Palette(Palette::of_remedies(remedies))
    }

    pub fn save_recipe() -> Self {
        Self::Question { purpose: Purpose::RecipeName, answer: String::new(), is_new: true }
    }

    pub fn compare(title: String, names: [String; 2], texts: [String; 2], secrecy: Secrecy) -> Self {
        Self::Compare { title, comparison: Box::new(Comparison::new(names, texts, Language::Yaml).concealed(secrecy)) }
    }

    /// Returns whether it stays open.
    pub fn show(&mut self, ctx: &Context, model: Option<&Model>, commands: &mut Vec<Command>) -> bool {
        let style = ctx.global_style();
        let id = Id::unique(("dialog", std::mem::discriminant(self)));
        let is_palette = matches!(self, Self::Palette(_) | Self::Files(_));
        let frame = Frame::window(&style).corner_radius(radius::POPUP).inner_margin(if is_palette {
            space::MEDIUM
        } else {
            space::HUGE
        });
        let mut area = Modal::default_area(id).accessible_name("Dialog");
        if is_palette {
            area = area.anchor(egui::Align2::CENTER_TOP, [0.0, 2.0 * size::BAR]);
        }
        let shown = Modal::new(id).area(area).frame(frame).show(ctx, |ui| {
            ui.set_width(WIDTH.min(ctx.content_rect().width() - 4.0 * space::HUGE));
            ui.spacing_mut().item_spacing.y = space::MEDIUM;
            self.show_content(ui, model)
        });
        let is_dismissed = shown.should_close();
        match shown.inner {
            Answer::StayOpen => return !is_dismissed,
            Answer::Close => {}
            Answer::Send(command) => commands.push(command),
        }
        ctx.request_repaint();
        false
    }

    fn show_content(&mut self, ui: &mut Ui, model: Option<&Model>) -> Answer {
        match self {
            Self::Palette(palette) => palette.show(ui, model),
            Self::Question { purpose, answer, is_new } => ask(ui, purpose, answer, is_new),
            Self::Files(picker) => picker.show(ui),
            Self::Path(form) => form.show(ui),
            Self::Keys => keys::show(ui),
            Self::Choice(choice) => choice.show(ui),
            Self::Proving(proving) => proving.show(ui),
            Self::Review(review) => review.show(ui, model),
            Self::Fetch(dialog) => dialog.show(ui),
            Self::Settings(form) => form.show(ui),
            Self::Compare { title, comparison } => {
                heading(ui, title);
                large_area(ui, |ui| comparison.show(ui));
                buttons(ui, |ui| ui.button("Close").clicked().then_some(Answer::Close))
            }
            Self::Unsaved { files, then } => ask_about_unsaved(ui, files, then, model),
            Self::Refusal(cause) => {
                heading(ui, "That was not done");
                let mut letters = cause.chars();
                let sentence: String = letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
                prose(ui, &sentence, theme::colors(ui.ctx()).text);
                buttons(ui, |ui| (primary_button(ui, "OK").clicked() || is_entered(ui)).then_some(Answer::Close))
            }
        }
    }
}

impl Export {
    fn file_name(&self) -> &str {
        match self {
            Self::Bytes { file_name, .. } | Self::Example { file_name, .. } => file_name,
            Self::Kustomization => "kustomization.yaml",
            Self::Edit(text) => text.id.path().file_name().and_then(|name| name.to_str()).unwrap_or("edited.yaml"),
        }
    }
}

fn ask(ui: &mut Ui, purpose: &Purpose, answer: &mut String, is_new: &mut bool) -> Answer {
    let (title, hint, name, verb) = match purpose {
        Purpose::OpenPath => ("Open a path", "A folder, a file, a kustomization or a skaffold.yaml.", "Path", "Open"),
        Purpose::Export(Export::Edit(_), _) => ("Save as", "The file to write.", "Path", "Save"),
        Purpose::Export(Export::Example { .. }, _) => {
            ("Start a new file", "It opens in the editor, and is checked as you type.", "Path", "Create")
        }
        Purpose::Export(..) => ("Export", "The file to write.", "Path", "Export"),
        Purpose::RecipeName => {
            ("Save as a recipe", "It goes into `.kubeloupe.yaml`, and `--recipe NAME` uses it.", "Recipe name", "Save")
        }
    };
    heading(ui, title);
    prose(ui, hint, theme::colors(ui.ctx()).text_quiet);
    path_form::path_field(ui, answer, [name, name], is_new);
    let typed = answer.trim().trim_matches(['"', '\'']);
    let path = typed
        .strip_prefix("~/")
        .zip(dirs::home_dir())
        .map_or_else(|| PathBuf::from(typed), |(rest, home)| home.join(rest));
    let (command, is_valid, replaces) = match purpose {
        Purpose::OpenPath => (Command::Open(vec![path.clone()]), path.exists(), false),
        Purpose::RecipeName => (Command::SaveRecipe(typed.to_owned()), !typed.is_empty(), false),
        Purpose::Export(content, folder) => {
            let path = folder.join(&path);
            (Command::WriteExport { path: path.clone(), content: content.clone() }, !typed.is_empty(), path.is_file())
        }
    };
    buttons(ui, |ui| {
        let button = ui.add_enabled_ui(is_valid, |ui| primary_button(ui, if replaces { "Replace" } else { verb }));
        // Enter comes too soon after the name for the warning to have been read.
        let is_confirmed = button.inner.clicked() || (is_valid && !replaces && is_entered(ui));
        let answer = cancel(ui);
        if replaces {
            ui.weak("This file exists, and its text would be lost.");
        } else if !is_valid && !typed.is_empty() {
            ui.weak("Nothing is at this path.");
        }
        answer.or(is_confirmed.then_some(Answer::Send(command)))
    })
}

fn ask_about_unsaved(ui: &mut Ui, files: &[FileId], then: &Command, model: Option<&Model>) -> Answer {
    heading(ui, "Save your edits first?");
    for name in files.iter().filter_map(|file| Some(model?.snapshot.label(file.path()))) {
        ui.label(RichText::new(name).font(font::small_code()));
    }
    buttons(ui, |ui| {
        let settle = |save| Answer::Send(Command::Settle { save, then: Box::new(then.clone()) });
        let saved = primary_button(ui, "Save and go on").clicked().then(|| settle(true));
        let discarded = ui.button("Discard the edits").clicked().then(|| settle(false));
        cancel(ui).or(saved).or(discarded)
    })
}

fn heading(ui: &mut Ui, title: &str) {
    ui.label(RichText::new(title).font(font::heading()).strong());
}

fn is_entered(ui: &Ui) -> bool {
    ui.input(|input| input.key_pressed(Key::Enter))
}

fn cancel(ui: &mut Ui) -> Option<Answer> {
    ui.button("Cancel").clicked().then_some(Answer::Close)
}

/// The last row of a dialog, laid out from the right.
fn buttons(ui: &mut Ui, content: impl FnOnce(&mut Ui) -> Option<Answer>) -> Answer {
    ui.add_space(space::SMALL);
    let row = Vec2::new(ui.min_rect().width().max(ui.available_width()), size::ROW);
    ui.allocate_ui_with_layout(row, Layout::right_to_left(Align::Center), content).inner.unwrap_or(Answer::StayOpen)
}

/// Most of the window, for a diff.
fn large_area(ui: &mut Ui, content: impl FnOnce(&mut Ui)) {
    let colors = theme::colors(ui.ctx());
    let window = ui.ctx().content_rect().size();
    let used = ui.min_rect().height() + 6.0 * space::HUGE;
    let (_, rect) = ui.allocate_space(Vec2::new(window.x * LARGE_SHARE, (window.y * 0.9 - used).max(3.0 * size::ROW)));
    ui.painter().rect(
        rect.expand(size::HAIRLINE),
        0,
        colors.canvas,
        (size::HAIRLINE, colors.border),
        egui::StrokeKind::Inside,
    );
    let mut inside = ui.new_child(UiBuilder::new().max_rect(rect));
    inside.shrink_clip_rect(rect);
    content(&mut inside);
}
