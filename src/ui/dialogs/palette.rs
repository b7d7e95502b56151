//! The command palette: every action, target, object and file by a few typed letters.

use egui::{Key, Modifiers, Ui};

use super::{Answer, is_entered};
use crate::source::Span;
use crate::ui::action::{self, Action};
use crate::ui::command::Command;
use crate::ui::scene::{Model, Selection};
use crate::ui::scope::Scope;
use crate::ui::tabs::remedies::Remedy;
use crate::ui::theme::{self, Icon};
use crate::ui::widgets::{Cut, Piece, Row, text_field};
use crate::yaml::FieldPath;

const MOST_SHOWN: usize = 12;

struct Item {
    icon: Icon,
    label: String,
    detail: String,
    command: Command,
}

#[derive(Default)]
pub struct Palette {
    query: String,
    /// With each one's text in lower case. They are gathered again when the model changes.
    items: Vec<(String, Item)>,
    revision: Option<u64>,
    matches: Vec<usize>,
    highlighted: usize,
    /// What is offered instead of everything.
    remedies: Option<Vec<Remedy>>,
}

impl Palette {
    pub(super) fn of_remedies(remedies: Vec<Remedy>) -> Self {
        Self { remedies: Some(remedies), ..Self::default() }
    }

    /// Whether it was opened for remedies that are not known yet.
    pub fn awaits_remedies(&self) -> bool {
        self.remedies.as_ref().is_some_and(Vec::is_empty)
    }

    /// What has been typed stays.
    pub fn offer(&mut self, remedies: Vec<Remedy>) {
        (self.remedies, self.revision) = (Some(remedies), None);
    }

    pub(super) fn show(&mut self, ui: &mut Ui, model: Option<&Model>) -> Answer {
        let pressed = |ui: &Ui, key| isize::from(ui.input_mut(|input| input.consume_key(Modifiers::NONE, key)));
        let step = pressed(ui, Key::ArrowDown) - pressed(ui, Key::ArrowUp);
        let (name, hint) = match self.remedies {
            Some(_) => ("Search the fixes", "Fix or silence this problem"),
            None => ("Search objects and commands", "An object, a file, a target or a command"),
        };
        let field = text_field(ui, &mut self.query, name, hint, f32::INFINITY);
        field.request_focus();
        let revision = Some(model.map_or(0, |model| model.revision));
        let is_new_model = std::mem::replace(&mut self.revision, revision) != revision;
        if is_new_model {
            let with_text = |item: Item| (format!("{} {}", item.label, item.detail).to_lowercase(), item);
            self.items = match &self.remedies {
                Some(remedies) => remedies.iter().cloned().map(remedy_item).map(with_text).collect(),
                None => items(ui, model).map(with_text).collect(),
            };
        }
        if is_new_model || field.changed() {
            self.search();
        }
        if self.matches.is_empty() {
            ui.weak(if self.awaits_remedies() { "Checking this line…" } else { "Nothing matches. Try fewer words." });
            return Answer::StayOpen;
        }
        self.highlighted = (self.highlighted as isize + step).rem_euclid(self.matches.len() as isize) as usize;
        let colors = theme::colors(ui.ctx());
        let mut chosen = is_entered(ui).then_some(self.highlighted);
        ui.spacing_mut().item_spacing.y = 0.0;
        for (position, &index) in self.matches.iter().enumerate() {
            let Item { icon, label, detail, .. } = &self.items[index].1;
            let row = Row::new()
                .with(Piece::icon(*icon, colors.text_quiet, ""))
                .with(Piece::text(label, colors.text).cut(Cut::Middle));
            if row
                .trailing(Piece::small(detail, colors.text_quiet))
                .selected(position == self.highlighted)
                .show(ui)
                .clicked()
            {
                chosen = Some(position);
            }
        }
        chosen.map_or(Answer::StayOpen, |position| Answer::Send(self.items[self.matches[position]].1.command.clone()))
    }

    /// Every word must occur. Words that start a word of the text count most, then those that come early in it.
    fn search(&mut self) {
        let query = self.query.to_lowercase();
        let cost = |text: &str, word: &str| {
            let at = text.find(word)?;
            Some(at + if text[..at].ends_with(char::is_alphanumeric) { 100 } else { 0 })
        };
        let total = |text: &str| query.split_whitespace().map(|word| cost(text, word)).sum::<Option<usize>>();
        let mut scored: Vec<_> =
            self.items.iter().enumerate().filter_map(|(index, (text, _))| Some((total(text)?, index))).collect();
        scored.sort_unstable();
        (self.matches, self.highlighted) = (scored.into_iter().take(MOST_SHOWN).map(|(_, index)| index).collect(), 0);
    }
}

fn remedy_item((label, command): Remedy) -> Item {
    let icon = if matches!(command, Command::Silence(..)) { Icon::BellOff } else { Icon::Wrench };
    Item { icon, label, detail: String::new(), command }
}

fn items<'a>(ui: &'a Ui, model: Option<&'a Model>) -> impl Iterator<Item = Item> + 'a {
    let actions = action::entries().filter(|entry| entry.0 != Action::Palette).map(|&(action, label, _)| Item {
        icon: Icon::ChevronRight,
        label: label.to_owned(),
        detail: action.shortcut_text(ui.ctx()),
        command: action.into(),
    });
    actions.chain(model.into_iter().flat_map(|model| {
        let snapshot = &model.snapshot;
        let scopes = Scope::choices(model).into_iter().map(|choice| Item {
            icon: Icon::Target,
            label: choice.title,
            detail: match choice.scope {
                Scope::Everything => "scope".into(),
                Scope::Environment(_) => "environment".into(),
                Scope::Target(_) => "target".into(),
            },
            command: Command::SetScope(choice.scope),
        });
        // An object that many targets deploy is listed once, for the previewed target if that has it.
        let mut seen = rustc_hash::FxHashSet::default();
        let all = std::iter::once(&model.built).chain(&snapshot.built);
        let all = all.flat_map(|built| built.inventory().indexes().map(move |index| (built, index)));
        let objects = all.filter_map(move |(built, index)| {
            let object = built.inventory().object(index);
            if !seen.insert((object.span(), object.name(), object.namespace())) {
                return None;
            }
            let command = Command::SelectIn(built.target.key(), Selection { object: index, path: FieldPath::ROOT });
            let label = format!("{} {}", object.kind(), object.display_name());
            Some(Item { icon: Icon::Box, label, detail: object.namespace().unwrap_or_default().into(), command })
        });
        let files = snapshot.files.texts_read().into_iter().map(|file| Item {
            icon: Icon::FileCode,
            label: snapshot.label(file.path()),
            detail: "file".into(),
            command: Command::GoTo(Span::start_of(file)),
        });
        scopes.chain(objects).chain(files)
    }))
}
