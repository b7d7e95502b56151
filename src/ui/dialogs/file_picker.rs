//! Goes to a file by a few letters of its path.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::{Key, Modifiers, Ui};

use super::{Answer, is_entered};
use crate::host::FolderListing;
use crate::model::Snapshot;
use crate::source::{FileId, Span};
use crate::ui::background::Background;
use crate::ui::files::FileCommand;
use crate::ui::scene::Model;
use crate::ui::theme::{self, Icon};
use crate::ui::widgets::{Piece, Row, text_field};

const MOST_SHOWN: usize = 12;

struct Candidate {
    path: PathBuf,
    label: String,
    lower_case: String,
}

pub struct FilePicker {
    model: Arc<Model>,
    query: String,
    lister: Background<Vec<Candidate>>,
    /// The recently shown files first. Until the folder is listed, only those that the snapshot has read follow.
    candidates: Vec<Candidate>,
    matches: Vec<usize>,
    highlighted: usize,
}

impl FilePicker {
    /// `recent` starts with the file that is shown, which is the least likely to be wanted.
    pub fn new(model: &Arc<Model>, mut recent: Vec<FileId>) -> Self {
        let shown = recent.len().min(1);
        recent.rotate_left(shown);
        let snapshot = &model.snapshot;
        let read = snapshot.files.texts_read().into_iter().map(FileId::path);
        let candidates = candidates(snapshot, &recent, read.filter(|path| path.starts_with(&snapshot.root)));
        let (mut lister, shared) = (Background::default(), model.clone());
        lister.request(usize::MAX, move || {
            self::candidates(&shared.snapshot, &recent, FolderListing::of(&shared.snapshot).files())
        });
        let mut picker = Self {
            model: model.clone(),
            query: String::new(),
            lister,
            candidates,
            matches: Vec::new(),
            highlighted: 0,
        };
        picker.search();
        picker
    }

    pub(super) fn show(&mut self, ui: &mut Ui) -> Answer {
        let pressed = |ui: &Ui, key| isize::from(ui.input_mut(|input| input.consume_key(Modifiers::NONE, key)));
        let step = pressed(ui, Key::ArrowDown) - pressed(ui, Key::ArrowUp);
        let field = text_field(
            ui,
            &mut self.query,
            "Go to a file",
            "A few letters of a path, and :12 for a line",
            f32::INFINITY,
        );
        field.request_focus();
        if let Some(Ok(all)) = self.lister.poll(ui.ctx()) {
            self.candidates = all;
            self.search();
        }
        if field.changed() {
            self.highlighted = 0;
            self.search();
        }
        if self.matches.is_empty() {
            ui.weak("No file matches.");
            return Answer::StayOpen;
        }
        self.highlighted = (self.highlighted as isize + step).rem_euclid(self.matches.len() as isize) as usize;
        let colors = theme::colors(ui.ctx());
        let mut chosen = is_entered(ui).then_some(self.highlighted);
        ui.spacing_mut().item_spacing.y = 0.0;
        for (position, &index) in self.matches.iter().enumerate() {
            let label = &self.candidates[index].label;
            let (folder, name) = label.rsplit_once('/').unwrap_or(("", label));
            let row = Row::new().with(Piece::icon(Icon::FileCode, colors.text_quiet, ""));
            let row = row.with(Piece::text(name, colors.text)).trailing(Piece::code(folder, colors.text_quiet));
            if row.selected(position == self.highlighted).show(ui).clicked() {
                chosen = Some(position);
            }
        }
        chosen.map_or(Answer::StayOpen, |position| Answer::Send(self.command(self.matches[position]).into()))
    }

    /// The words, and the line after a colon.
    fn parts(&self) -> (&str, Option<usize>) {
        let mut parts = self.query.split(':');
        (parts.next().unwrap_or_default(), parts.next().and_then(|line| line.trim().parse().ok()))
    }

    fn search(&mut self) {
        let query = self.parts().0.to_lowercase();
        let total = |path: &str| query.split_whitespace().map(|word| cost(path, word)).sum::<Option<usize>>();
        let all = self.candidates.iter().enumerate();
        let mut scored: Vec<_> = all.filter_map(|(index, it)| Some((total(&it.lower_case)?, index))).collect();
        scored.sort_unstable();
        self.matches = scored.into_iter().take(MOST_SHOWN).map(|(_, index)| index).collect();
    }

    fn command(&self, index: usize) -> FileCommand {
        let file = FileId::of(&self.candidates[index].path);
        match self.parts().1.and_then(|line| self.model.snapshot.text(file)?.line_range(line.max(1))) {
            Some(line) => FileCommand::OpenAt(Span::new(file, line.start..line.start)),
            None => FileCommand::Open(file),
        }
    }
}

fn candidates<'a>(snapshot: &Snapshot, recent: &[FileId], others: impl Iterator<Item = &'a Path>) -> Vec<Candidate> {
    let mut paths: indexmap::IndexSet<&Path> = recent.iter().map(|file| file.path()).collect();
    for path in others {
        paths.insert(path);
    }
    let candidate = |path: &Path| {
        let label = snapshot.label(path);
        Candidate { path: path.to_owned(), lower_case: label.to_lowercase(), label }
    };
    paths.into_iter().map(candidate).collect()
}

/// Best is a word that starts the file's name, then one that starts another part of the path, then one found anywhere.
/// Last come its letters in order with others between.
fn cost(path: &str, word: &str) -> Option<usize> {
    let name_start = path.rfind('/').map_or(0, |slash| slash + 1);
    let cost_at = |(at, _): (usize, &str)| match at {
        _ if at == name_start => 0,
        _ if !path[..at].ends_with(char::is_alphanumeric) => 100,
        _ => 200,
    };
    let scattered = || {
        let mut rest = path;
        for letter in word.chars() {
            rest = rest.split_once(letter)?.1;
        }
        Some(1000)
    };
    // Among equals, the shorter path wins.
    Some(path.match_indices(word).map(cost_at).min().or_else(scattered)? + path.len().min(99))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_beats_a_folder_and_whole_words_beat_scattered_letters() {
        let costs = ["a/b/web.yaml", "web/k.yaml", "cobweb.yaml", "w/e/b.yaml"].map(|path| cost(path, "web").unwrap());
        assert!(costs.is_sorted(), "{costs:?}");
        assert_eq!(cost("bew.yaml", "web"), None);
    }
}
