//! The controls that say what to compare with.

use std::path::Path;

use egui::{RichText, Ui};

use crate::deploy::TargetKey;
use crate::host::{Baseline, default_branch};
use crate::model::Snapshot;
use crate::source::normalize_path;
use crate::ui::theme::{self, Icon, size};
use crate::ui::widgets::{drop_down, icon_button, text_field};

const FIELD_WIDTH: f32 = size::TOOLTIP / 2.0;

#[derive(Clone, Debug, Default, PartialEq)]
enum Choice {
    #[default]
    BeforeRecipe,
    LastCommit,
    MergeBase,
    Revision,
    Path,
    Cluster,
    Target(TargetKey),
}

#[derive(Default)]
pub struct Chooser {
    choice: Choice,
    typed: String,
    /// What was typed when Enter was last pressed; half a revision is not worth running git for.
    entered: String,
    wants_focus: bool,
}

impl Choice {
    fn label(&self) -> String {
        match self {
            Self::BeforeRecipe => "Files before the rewrites".into(),
            Self::LastCommit => "Last commit".into(),
            Self::MergeBase => "Merge base with…".into(),
            Self::Revision => "A git revision…".into(),
            Self::Path => "A folder or an export…".into(),
            Self::Cluster => "The cluster".into(),
            Self::Target(key) => format!("Target {key}"),
        }
    }
}

impl Chooser {
    pub fn choose_last_commit(&mut self) {
        self.choice = Choice::LastCommit;
    }

    /// `None` while there is still something to type or pick.
    pub fn baseline(&self, snapshot: &Snapshot) -> Option<Baseline> {
        let entered = Some(self.entered.trim()).filter(|text| !text.is_empty());
        match &self.choice {
            Choice::BeforeRecipe => Some(Baseline::BeforeRecipe),
            Choice::LastCommit => Some(Baseline::Revision("HEAD".into())),
            Choice::Cluster => Some(Baseline::Cluster(snapshot.settings.cluster.as_ref()?.context.clone())),
            Choice::MergeBase => entered.map(|branch| Baseline::Revision(format!("{branch}..."))),
            Choice::Revision => entered.map(|revision| Baseline::Revision(revision.into())),
            Choice::Path => entered.map(|path| Baseline::Path(normalize_path(&snapshot.root.join(path)))),
            Choice::Target(key) => snapshot.find(key).map(|built| Baseline::Target(built.target.clone())),
        }
    }

    pub fn hint(&self) -> &'static str {
        match self.choice {
            Choice::MergeBase => "Type the branch that this one will be merged into, and press Enter.",
            Choice::Revision => "Type a branch, a tag or a commit above, such as `origin/main`, and press Enter.",
            Choice::Path => "Type or pick a folder of manifests, or a file saved from `kubectl get -o yaml`.",
            Choice::Cluster => "Choose a cluster in the top bar.",
            _ => "That target is no longer here. Pick another baseline above.",
        }
    }

    pub fn show(&mut self, ui: &mut Ui, snapshot: &Snapshot) {
        let caption = ui.label(RichText::new("Compare with").color(theme::colors(ui.ctx()).text_quiet));
        let before = self.choice.clone();
        let menu = drop_down("baseline").selected_text(before.label()).show_ui(ui, |ui| {
            // One target can be compared only with one.
            let only = if let [only] = &snapshot.built[..] { Some(only.target.key()) } else { None };
            let others =
                snapshot.targets().map(|target| target.key()).filter(|key| only.as_ref().is_some_and(|it| it != key));
            let fixed = [
                Choice::BeforeRecipe,
                Choice::LastCommit,
                Choice::MergeBase,
                Choice::Revision,
                Choice::Path,
                Choice::Cluster,
            ];
            for choice in fixed.into_iter().chain(others.map(Choice::Target)) {
                let label = choice.label();
                ui.selectable_value(&mut self.choice, choice, label);
            }
        });
        menu.response.labelled_by(caption.id);
        if self.choice != before {
            *self = Self { choice: self.choice.clone(), wants_focus: true, ..Self::default() };
            if self.choice == Choice::MergeBase {
                self.typed = default_branch(&snapshot.root).unwrap_or_default().to_owned();
                self.entered.clone_from(&self.typed);
            }
        }
        match self.choice {
            Choice::MergeBase => self.field(ui, "Branch", "origin/main"),
            Choice::Revision => self.field(ui, "Git revision", "origin/main"),
            Choice::Path => {
                self.field(ui, "Baseline path", "../export.yaml");
                self.pickers(ui, &snapshot.root);
            }
            _ => {}
        }
    }

    fn field(&mut self, ui: &mut Ui, name: &str, hint: &str) {
        let field = text_field(ui, &mut self.typed, name, hint, FIELD_WIDTH);
        if std::mem::take(&mut self.wants_focus) {
            field.request_focus();
        }
        if field.lost_focus() {
            self.entered.clone_from(&self.typed);
            ui.ctx().request_repaint();
        }
    }

    fn pickers(&mut self, ui: &mut Ui, start: &Path) {
        let dialog = || rfd::FileDialog::new().set_directory(start);
        let folder = icon_button(ui, Icon::FolderOpen, "Pick a folder").clicked().then(|| dialog().pick_folder());
        let file = icon_button(ui, Icon::FileInput, "Pick an export").clicked().then(|| dialog().pick_file());
        if let Some(path) = folder.or(file).flatten() {
            self.typed = path.display().to_string();
            self.entered.clone_from(&self.typed);
        }
    }
}
