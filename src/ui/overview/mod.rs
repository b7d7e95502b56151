//! The page that a repository opens on: images by environment, problems, gaps, and changes since the last commit.
//!
//! Four cards sum these up, and the chosen one is listed below them. Every entry leads to a line in the files.

mod cards;
mod changes;
mod gaps;
mod image_rows;
mod images;
mod listing;
mod problems;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use egui::{Align, Layout, Ui};

use self::cards::Page;
use self::changes::Changes;
use self::image_rows::ImageRows;
use self::images::ImageTable;
use self::listing::{Listing, ListingView};
use super::background::Background;
use super::command::Command;
use super::scene::{Model, Scene};
use super::tabs::FailingImages;
use super::theme::{self, Icon};
use super::timings;
use super::widgets::{RowList, flat_button, padded, text_field, toolbar};
use crate::source::Severity;

const LIST: &str = "Entries of the overview";
/// What one object costs, in the bytes of text by which [`Background`] judges work.
const BYTES_PER_OBJECT: usize = 200;

/// All that needs no second build.
struct Summary {
    model: Arc<Model>,
    images: ImageTable,
    problems: Listing,
    gaps: Listing,
}

#[derive(Default)]
pub struct Overview {
    page: Page,
    filter: String,
    asked: Option<(u64, FailingImages)>,
    background: Background<Summary>,
    summary: Option<Summary>,
    changes: Changes,
    image_rows: ImageRows,
    listing: ListingView,
    wants_focus: bool,
}

impl Overview {
    #[cfg(test)]
    pub fn is_busy(&self) -> bool {
        self.background.is_busy()
    }

    /// Gives its list the keyboard.
    pub fn focus(&mut self) {
        self.wants_focus = true;
    }

    pub fn show(&mut self, ui: &mut Ui, failing: &FailingImages, scene: &mut Scene<'_>) {
        self.refresh(ui, failing, scene);
        let Some(summary) = self.summary.take() else {
            padded(ui, Ui::spinner);
            return;
        };
        let changes = match summary.model.is_partial() {
            true => Arc::new(Listing::pending()),
            false => self.changes.latest(ui.ctx(), scene.model),
        };
        ui.spacing_mut().item_spacing.y = 0.0;
        let cards = [
            (Page::Images, &summary.images.card),
            (Page::Problems, &summary.problems.card),
            (Page::Gaps, &summary.gaps.card),
            (Page::Changes, &changes.card),
        ];
        if cards::show(ui, &mut self.page, cards) {
            (self.filter, self.listing) = Default::default();
        }
        if matches!(self.page, Page::Images | Page::Gaps) {
            gaps::strip(ui, &summary.gaps, scene);
        }
        toolbar(ui, |ui| self.toolbar(ui, &summary, scene));
        if std::mem::take(&mut self.wants_focus) {
            ui.memory_mut(|memory| memory.request_focus(RowList::id(LIST)));
        }
        let (words, model) = (self.words(), &summary.model);
        match self.page {
            Page::Images => self.image_rows.show(ui, &summary.images, &words, model, scene),
            Page::Problems => self.listing.show(ui, &summary.problems, &words, scene),
            Page::Gaps => self.listing.show(ui, &summary.gaps, &words, scene),
            Page::Changes => self.listing.show(ui, &changes, &words, scene),
        }
        self.summary = Some(summary);
    }

    fn words(&self) -> Vec<String> {
        self.filter.to_lowercase().split_whitespace().map(str::to_owned).collect()
    }

    fn toolbar(&mut self, ui: &mut Ui, summary: &Summary, scene: &mut Scene<'_>) {
        ui.add_space(theme::space::SMALL);
        text_field(ui, &mut self.filter, "Filter the overview", "Filter", theme::size::TOOLTIP * 0.6);
        if self.page != Page::Images {
            return;
        }
        self.image_rows.show_switch(ui, &summary.images);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let button = flat_button(ui, (theme::icon(Icon::Copy), "Copy")).accessible_name("Copy these images");
            if button.on_hover_text("Each listed image in full, one a line").clicked() {
                let words = self.words();
                scene.send(images::copy(self.image_rows.listed(&summary.images, &words)));
            }
        });
    }

    fn refresh(&mut self, ui: &Ui, failing: &FailingImages, scene: &mut Scene<'_>) {
        let wanted = Some((scene.model.snapshot_revision, failing.clone()));
        if self.asked != wanted {
            self.asked = wanted;
            let (model, failing) = (scene.model.clone(), failing.clone());
            // Tracing a chart's images runs helm.
            let bytes =
                if model.snapshot.settings.allow_exec { usize::MAX } else { model.object_count() * BYTES_PER_OBJECT };
            self.background.request_for(scene.model, bytes, move || {
                timings::measure("overview", || Summary {
                    images: ImageTable::new(&model, &failing),
                    problems: if model.is_partial() { Listing::pending() } else { problems::listing(&model) },
                    gaps: if model.is_partial() { Listing::pending() } else { gaps::listing(&model) },
                    model,
                })
            });
        }
        match self.background.poll(ui.ctx()) {
            Some(Ok(summary)) => {
                let former = self.summary.replace(summary);
                rayon::spawn(move || drop(former));
            }
            Some(Err(cause)) => {
                scene.send(Command::Notify(Severity::Error, format!("The overview could not be made: {cause}")))
            }
            None => {}
        }
    }
}

/// Copies what `kubeloupe images` prints for the scope. It may run helm.
pub fn copy_images(model: &Model) -> Command {
    images::copy(ImageTable::new(model, &FailingImages::default()).images.iter())
}

/// `text` is in lower case, like the words.
fn has_all(words: &[String], text: &str) -> bool {
    words.iter().all(|word| text.contains(word))
}
