//! What could not be seen, by its cause, and the buttons that close those gaps.

use egui::{Align, Frame, Layout, Panel, Ui};
use indexmap::IndexMap;

use super::cards::{Card, Tone};
use super::listing::{Entry, Group, Listing};
use super::problems::holder;
use crate::source::count;
use crate::tools::{Gap, GapCause, Remote};
use crate::ui::action::Action;
use crate::ui::scene::{Model, Scene};
use crate::ui::theme::{self, Icon, space};
use crate::ui::widgets::{caption, remainder, toolbar};

pub fn listing(model: &Model) -> Listing {
    let (snapshot, masker) = (&model.snapshot, model.snapshot.masker());
    let mut distinct = IndexMap::<_, (&Gap, Vec<usize>)>::new();
    for (built, gap) in snapshot.gaps() {
        let position = built.and_then(|built| snapshot.built.iter().position(|it| std::sync::Arc::ptr_eq(it, built)));
        let targets = &mut distinct.entry((gap.span, &gap.reason)).or_insert((gap, Vec::new())).1;
        if targets.last() != position.as_ref() {
            targets.extend(position);
        }
    }
    let mut by_cause = IndexMap::<_, Vec<_>>::new();
    for (gap, targets) in distinct.into_values() {
        by_cause.entry(wording(&gap.cause)).or_default().push((gap, targets));
    }
    by_cause.sort_by_cached_key(|_, gaps| std::cmp::Reverse(gaps.len()));
    let group = |((noun, state), gaps): (_, Vec<(&Gap, Vec<usize>)>)| {
        let help = gaps[0].0.help.as_str();
        let entries = gaps.iter().map(|(gap, targets)| Entry {
            subject: String::new(),
            text: masker.text(&gap.reason).into_owned(),
            holder: holder(model, targets),
            span: gap.span,
            target: targets.first().map(|&position| snapshot.built[position].target.key()),
        });
        Group {
            icon: Icon::EyeOff,
            tone: Tone::Quiet,
            title: format!("{} {state}", count(gaps.len(), noun)),
            detail: if gaps.iter().all(|(gap, _)| gap.help == help) { masker.text(help).into() } else { String::new() },
            entries: entries.collect(),
        }
    };
    let groups: Vec<_> = by_cause.into_iter().map(group).collect();
    let card = match groups.is_empty() {
        true => Card::new(Tone::Success, "No gaps", "every target was built in full"),
        false => {
            let causes: Vec<_> = groups.iter().map(|group| group.title.as_str()).collect();
            Card::new(Tone::Warning, count(model.gap_count, "gap"), causes.join(", "))
        }
    };
    Listing { card, groups }
}

/// What is counted, and what is the matter with it.
fn wording(cause: &GapCause) -> (&'static str, &'static str) {
    match cause {
        GapCause::NotFetched(Remote::Chart { .. }) => ("chart", "not fetched"),
        GapCause::NotFetched(Remote::Base(_)) => ("remote base", "not fetched"),
        GapCause::NotFetched(_) => ("remote source", "not fetched"),
        GapCause::HelmNotAllowed => ("chart", "not rendered"),
        GapCause::NeedsProgram => ("build", "needing a program"),
        GapCause::UnknownValue => ("value", "not known"),
        GapCause::NeedsServer => ("source", "needing a server"),
        GapCause::Unsupported => ("part", "not supported"),
    }
}

/// Under the list, so that no one takes the images for all that there are.
pub fn strip(ui: &mut Ui, gaps: &Listing, scene: &mut Scene<'_>) {
    if gaps.groups.is_empty() {
        return;
    }
    let colors = theme::colors(ui.ctx());
    Panel::bottom("gaps").frame(Frame::new().fill(colors.panel)).resizable(false).show(ui, |ui| {
        toolbar(ui, |ui| {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                fix_buttons(ui, scene);
                remainder(ui, |ui| {
                    ui.add_space(space::SMALL);
                    ui.label(theme::icon(Icon::EyeOff).color(colors.warning));
                    caption(ui, &format!("Not seen: {}", gaps.card.detail), colors.text);
                });
            });
        });
    });
}

/// From the right.
fn fix_buttons(ui: &mut Ui, scene: &mut Scene<'_>) {
    let snapshot = &scene.model.snapshot;
    let needs_helm =
        !snapshot.settings.allow_exec && snapshot.gaps().any(|(_, gap)| gap.cause == GapCause::HelmNotAllowed);
    if needs_helm && ui.button("Allow running helm").clicked() {
        scene.send(Action::AllowPrograms);
    }
    let needs_fetch = snapshot.gaps().any(|(_, gap)| matches!(gap.cause, GapCause::NotFetched(_)));
    if needs_fetch && ui.button("Fetch…").clicked() {
        scene.send(Action::Fetch);
    }
}
