//! The tree: every image and reference path, per kind, target, image or file.
//!
//! An `Outline` is all the lines for one model and one query. `Tree` keeps only what the user has folded and typed,
//! and knows a line by its key, so both outlast a new outline.

mod line;
mod outline;
mod rows;

use egui::{Align, Layout, Ui};
use rustc_hash::FxHashMap;

use self::line::{Content, Line, ObjectRef, SiteRef};
pub use self::outline::Grouping;
use self::outline::{Outline, Query};
use super::action::Action;
use super::background::Background;
use super::command::Command;
use super::scene::{Scene, Selection};
use super::tabs::FailingImages;
use super::theme::{self, Icon};
use super::widgets::{ListEvent, RowList, empty_state, icon_button, segmented, text_field, toggle_button, toolbar};
use crate::source::Severity;
use crate::yaml::FieldPath;

pub const LIST: &str = "Images and references";
/// What laying out one object costs, in the bytes of text by which [`Background`] judges work.
const BYTES_PER_OBJECT: usize = 100;
const ROOM_FOR_LABELS: f32 = 280.0;
const GROUPINGS: [(Grouping, &str, &str); 4] = [
    (Grouping::Kind, "By kind", "Kind"),
    (Grouping::Target, "By target", "Target"),
    (Grouping::Image, "By image", "Image"),
    (Grouping::File, "By file", "File"),
];

#[derive(Default)]
pub struct Tree {
    filter: String,
    shows_unused: bool,
    asked: Option<(u64, Query)>,
    background: Background<Outline>,
    outline: Option<Outline>,
    /// The groups that the user opened or closed, by key.
    folds: FxHashMap<u64, bool>,
    /// Positions in the outline of the lines that no fold hides.
    visible: Vec<usize>,
    current: Option<usize>,
    /// The outline is new, and the selection has yet to be found in it.
    is_current_lost: bool,
    /// With the position of its target.
    followed: Option<(usize, Selection)>,
    /// Grows whenever the current line is to be brought into view.
    moves: usize,
}

impl Tree {
    #[cfg(test)]
    pub fn is_busy(&self) -> bool {
        self.background.is_busy()
    }

    pub fn show(&mut self, ui: &mut Ui, grouping: &mut Grouping, failing: &FailingImages, scene: &mut Scene<'_>) {
        let is_offered = |grouping| grouping != Grouping::Target || scene.model.snapshot.all.len() > 1;
        let mut shown = if is_offered(*grouping) { *grouping } else { Grouping::Kind };
        toolbar(ui, |ui| {
            let is_roomy = ui.available_width() > ROOM_FOR_LABELS;
            let offered = GROUPINGS.into_iter().filter(|choice| is_offered(choice.0));
            let choices: Vec<_> =
                offered.map(|(value, long, short)| (value, if is_roomy { long } else { short })).collect();
            if segmented(ui, &mut shown, &choices) {
                *grouping = shown;
            }
        });
        toolbar(ui, |ui| {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if shown == Grouping::Image && icon_button(ui, Icon::Copy, Action::CopyImages.label()).clicked() {
                    scene.send(Action::CopyImages);
                }
                if shown == Grouping::Kind {
                    toggle_button(
                        ui,
                        &mut self.shows_unused,
                        Icon::ListPlus,
                        "Also show paths that these files do not use",
                    );
                }
                text_field(ui, &mut self.filter, "Filter the tree", "Filter", f32::INFINITY);
            });
        });
        self.refresh(ui, shown, failing, scene);
        let Some(outline) = self.outline.take() else { return };
        self.follow_selection(&outline, scene);
        if outline.lines.is_empty() {
            self.show_empty(ui, &outline);
        } else {
            self.show_lines(ui, &outline, outline.query.grouping, scene);
        }
        self.outline = Some(outline);
    }

    fn refresh(&mut self, ui: &Ui, grouping: Grouping, failing: &FailingImages, scene: &mut Scene<'_>) {
        let words = self.filter.to_lowercase().split_whitespace().map(str::to_owned).collect();
        let query = Query { grouping, words, shows_unused: self.shows_unused, failing: failing.clone() };
        let wanted = Some((scene.model.snapshot_revision, query.clone()));
        if self.asked != wanted {
            if self.asked.as_ref().is_some_and(|(_, former)| former.words != query.words) {
                self.folds.clear();
            }
            self.asked = wanted;
            let model = scene.model.clone();
            let bytes = model.object_count() * BYTES_PER_OBJECT;
            let work = move || super::timings::measure("tree", || Outline::new(model, &query));
            self.background.request_for(scene.model, bytes, work);
        }
        match self.background.poll(ui.ctx()) {
            None => {}
            Some(Err(cause)) => {
                scene.send(Command::Notify(Severity::Error, format!("The tree could not be made: {cause}")))
            }
            Some(Ok(outline)) => {
                self.find_current_in(&outline);
                self.refold(&outline);
                let former = self.outline.replace(outline);
                rayon::spawn(move || drop(former));
            }
        }
    }

    /// Lines shift from one outline to the next. A group is found again by its key, and a site by the selection.
    fn find_current_in(&mut self, outline: &Outline) {
        let former = self.outline.as_ref();
        self.moves += usize::from(former.is_some_and(|former| former.query != outline.query));
        let line = former.zip(self.current).and_then(|(former, position)| former.lines.get(position));
        let group = line.filter(|line| !matches!(line.content, Content::Site { .. } | Content::Object(_)));
        self.current = group.and_then(|group| outline.lines.iter().position(|line| line.key == group.key));
        self.is_current_lost = self.current.is_none();
    }

    fn is_open(&self, line: &Line) -> bool {
        self.folds.get(&line.key).copied().unwrap_or(line.starts_open || !self.filter.trim().is_empty())
    }

    fn refold(&mut self, outline: &Outline) {
        let next = |&position: &usize| {
            let line = &outline.lines[position];
            Some(if self.is_open(line) { position + 1 } else { line.end }).filter(|&next| next < outline.lines.len())
        };
        self.visible = std::iter::successors((!outline.lines.is_empty()).then_some(0), next).collect();
    }

    /// Opens the way to a site or an object that was selected elsewhere.
    fn follow_selection(&mut self, outline: &Outline, scene: &Scene<'_>) {
        let selected = scene.selection.map(|selection| (scene.model.position, selection.clone()));
        let has_moved = self.followed != selected;
        if !(has_moved || self.is_current_lost) || outline.model.snapshot_revision != scene.model.snapshot_revision {
            return;
        }
        (self.is_current_lost, self.moves) = (false, self.moves + usize::from(has_moved));
        self.followed = selected;
        let Some(selection) = scene.selection else { return };
        let find = |wanted: &dyn Fn(&Content) -> bool| outline.lines.iter().position(|line| wanted(&line.content));
        let selected = ObjectRef { target: scene.model.position, index: selection.object };
        let is_own_site = |content: &Content, path: Option<&FieldPath>| {
            let is_own = |copy: &SiteRef| {
                copy.object == selected && path.is_none_or(|path| copy.site(&outline.model).path == *path)
            };
            matches!(content, Content::Site { copies, .. } if copies.iter().any(is_own))
        };
        let object = || find(&|content| matches!(content, Content::Object(copies) if copies.contains(&selected)));
        // A cursor that only passes over other fields unfolds nothing.
        let revealed = match selection.path.is_root() {
            true => object().or_else(|| find(&|content| is_own_site(content, None))),
            false => find(&|content| is_own_site(content, Some(&selection.path))),
        };
        self.current = revealed.or_else(object);
        if let Some(position) = revealed {
            let ancestors = outline.lines[..position].iter().filter(|line| line.end > position);
            self.folds.extend(ancestors.map(|line| (line.key, true)));
            self.refold(outline);
        }
    }

    fn show_lines(&mut self, ui: &mut Ui, outline: &Outline, grouping: Grouping, scene: &mut Scene<'_>) {
        let colors = theme::colors(ui.ctx());
        let current_row = self.current.and_then(|line| self.visible.binary_search(&line).ok());
        let event =
            RowList::new(LIST, self.visible.len(), current_row).scroll_on(self.moves).show(ui, |ui, row_index| {
                let position = self.visible[row_index];
                let line = &outline.lines[position];
                let below = line.end - position - 1;
                let children =
                    || outline.lines[position..line.end].iter().filter(|it| it.depth == line.depth + 1).count();
                let mut row = rows::row(line, children, &outline.model, grouping, colors)
                    .selected(self.current == Some(position));
                row = if below > 0 { row.fold(self.is_open(line)) } else { row.leaf() };
                if below == 0 || !self.is_open(line) {
                    row = rows::problem(line, colors).into_iter().fold(row, |row, piece| row.trailing(piece));
                }
                rows::add_details(row.show(ui), line, &outline.model, scene)
            });
        self.moves += usize::from(event.is_some());
        match event {
            Some(ListEvent::Moved(row)) => self.pick(self.visible[row], outline, scene),
            Some(ListEvent::Activated(row)) => {
                let position = self.visible[row];
                self.pick(position, outline, scene);
                self.fold(position, !self.is_open(&outline.lines[position]), outline);
            }
            Some(ListEvent::Folded { row, open }) => {
                let position = self.visible[row];
                let line = &outline.lines[position];
                if open || (line.end > position + 1 && self.is_open(line)) {
                    self.fold(position, open, outline);
                } else if let Some(parent) =
                    outline.lines[..position].iter().rposition(|above| above.depth < line.depth)
                {
                    self.current = Some(parent);
                }
            }
            None => {}
        }
    }

    fn fold(&mut self, position: usize, open: bool, outline: &Outline) {
        if outline.lines[position].end > position + 1 {
            self.folds.insert(outline.lines[position].key, open);
            self.refold(outline);
        }
    }

    fn pick(&mut self, position: usize, outline: &Outline, scene: &mut Scene<'_>) {
        self.current = Some(position);
        let (line, model) = (&outline.lines[position], &outline.model);
        let is_previewed = |copy: ObjectRef| copy.target == scene.model.position;
        let (copy, path) = match &line.content {
            Content::Site { copies, .. } => {
                let copy = line.meant(copies, |copy| is_previewed(copy.object));
                (copy.object, copy.site(model).path.clone())
            }
            Content::Object(copies) => (line.meant(copies, is_previewed), FieldPath::ROOT),
            Content::Target { position: target, .. } => {
                let key = model.snapshot.built[*target].target.key();
                return scene.commands.extend(line.content.place(model).map(|span| Command::GoToIn(key, span)));
            }
            content => return scene.commands.extend(content.place(model).map(Command::GoTo)),
        };
        let (built, object) = (copy.built(model), copy.object(model));
        if built.is_values(copy.index) {
            let site = copy.sites(model).iter().find(|site| site.path == path);
            let span = site.map_or(object.span(), |site| model.snapshot.image_origin(built, object, site));
            return scene.send(Command::GoToIn(built.target.key(), span));
        }
        let selection = Selection { object: copy.index, path };
        self.followed = Some((copy.target, selection.clone()));
        scene.send(Command::SelectIn(built.target.key(), selection));
    }

    fn show_empty(&mut self, ui: &mut Ui, outline: &Outline) {
        if !self.filter.trim().is_empty() {
            empty_state(
                ui,
                Icon::SearchX,
                "Nothing matches",
                "The filter looks at kinds, names, paths, values and files.",
                |ui| {
                    if ui.button("Clear the filter").clicked() {
                        self.filter.clear();
                    }
                },
            );
        } else if outline.model.object_count() > 0 {
            empty_state(ui, Icon::Package, "No images", "Group by kind to see what is here.", |_| {});
        } else {
            empty_state(ui, Icon::FolderOpen, "No objects", "Add a manifest to this folder, or open another.", |_| {});
        }
    }
}
