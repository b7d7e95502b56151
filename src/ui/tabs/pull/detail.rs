//! One image: the cause and its fix on top, then the steps.

use egui::{Align, Color32, Frame, Layout, RichText, Ui};

use super::look;
use super::report::Report;
use crate::analysis::pull::{Diagnosis, Remark, Status, Step, Verdict};
use crate::source::{Fix, Span};
use crate::ui::action::Action;
use crate::ui::command::Command;
use crate::ui::scene::Scene;
use crate::ui::theme::{self, Icon, font, radius, size, space};
use crate::ui::widgets::{caption, link, prose, section_title};

const USES_SHOWN: usize = 20;

pub fn show(ui: &mut Ui, scene: &mut Scene<'_>, report: &Report, group: usize, diagnosis: &Diagnosis) {
    let (colors, verdict) = (theme::colors(ui.ctx()), report.verdicts[group]);
    ui.horizontal_wrapped(|ui| {
        ui.label(RichText::new(title(verdict)).font(font::strong()).color(look(ui, verdict).1));
        let value = diagnosis.value.escape_debug().to_string();
        ui.add(egui::Label::new(RichText::new(value).font(font::code()).color(colors.text_strong)).selectable(true));
        fix_buttons(ui, scene, diagnosis);
    });
    if let Some(remark) = diagnosis.cause() {
        cause(ui, remark, |ui| {
            place(ui, scene, report, remark.span.or(diagnosis.origin));
            for related in remark.finding.iter().flat_map(|finding| &finding.related) {
                ui.end_row();
                place(ui, scene, report, related.span);
                caption(ui, &related.label.replace('`', ""), colors.text_quiet);
            }
        });
    } else if verdict == Verdict::Unverified && diagnosis.request.is_some() {
        prose(ui, "The files show nothing wrong. Only its registry can tell that it pulls.", colors.text_quiet);
    }
    for shown in &diagnosis.steps {
        ui.add_space(space::SMALL);
        step(ui, scene, report, diagnosis, shown);
    }
    ui.add_space(space::SMALL);
    uses(ui, scene, report, group);
}

fn fix_buttons(ui: &mut Ui, scene: &mut Scene<'_>, diagnosis: &Diagnosis) {
    let button = |ui: &mut Ui, icon, name: &str| ui.button((theme::icon(icon), name)).accessible_name(name);
    let finding = diagnosis.cause().and_then(|cause| cause.finding.as_ref());
    if let Some(finding) = finding.filter(|finding| finding.fix.is_some())
        && button(ui, Icon::Wrench, "Preview the fix").clicked()
    {
        scene.send(Command::Fix(finding.clone()));
    }
    for tag in diagnosis.cause().iter().flat_map(|cause| &cause.tags) {
        let rule = diagnosis.retag(tag);
        if button(ui, Icon::Tag, &format!("Use {tag}")).on_hover_text(rule.to_string()).clicked() {
            scene.send(Command::AddRule(rule));
        }
    }
    if let Some(rule) = diagnosis.pin()
        && button(ui, Icon::Pin, "Pin to this digest").on_hover_text(rule.to_string()).clicked()
    {
        scene.send(Command::AddRule(rule));
    }
}

fn title(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Fails => "Fails",
        Verdict::Suspect => "Suspect",
        Verdict::Unverified => "Unverified",
        Verdict::Pullable => "Pullable",
    }
}

/// A cause and its fix on a wash, followed by `more`.
pub fn cause(ui: &mut Ui, remark: &Remark, more: impl FnOnce(&mut Ui)) {
    let colors = theme::colors(ui.ctx());
    let wash = if remark.status == Status::Failed { colors.error_wash } else { colors.warning_wash };
    Frame::new().fill(wash).corner_radius(radius::CONTROL).inner_margin(space::MEDIUM).show(ui, |ui| {
        ui.set_width(ui.available_width());
        prose(ui, &sentence(&remark.text), colors.text_strong);
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().interact_size.y = 0.0;
            if let Some(fix) = advice(remark) {
                prose(ui, &fix_sentence(&fix), colors.text);
            }
            more(ui);
        });
    });
}

fn step(ui: &mut Ui, scene: &mut Scene<'_>, report: &Report, diagnosis: &Diagnosis, step: &Step) {
    let colors = theme::colors(ui.ctx());
    let (icon, color) = status_look(ui, step.status());
    ui.with_layout(Layout::left_to_right(Align::Min), |ui| {
        ui.spacing_mut().interact_size.y = size::ICON;
        ui.label(theme::icon(icon).color(color))
            .accessible_name(step.status().name())
            .on_hover_text(step.status().name());
        ui.vertical(|ui| {
            ui.spacing_mut().item_spacing.y = space::TINY;
            ui.label(RichText::new(step.stage.question()).color(colors.text_strong));
            for remark in &step.remarks {
                if diagnosis.cause() == Some(remark) {
                    prose(ui, "See the cause above.", colors.text_quiet);
                    continue;
                }
                let fix = remark.pending_fix().and(advice(remark));
                let text =
                    sentence(&remark.text) + &fix.map_or(String::new(), |fix| format!(" {}", fix_sentence(&fix)));
                ui.horizontal_wrapped(|ui| {
                    prose(ui, &text, colors.text_quiet);
                    place(ui, scene, report, remark.span);
                });
            }
        });
    });
}

fn uses(ui: &mut Ui, scene: &mut Scene<'_>, report: &Report, group: usize) {
    let (colors, positions) = (theme::colors(ui.ctx()), &report.groups[group]);
    section_title(ui, "Used by");
    for &position in positions.iter().take(USES_SHOWN) {
        let diagnosis = &report.diagnoses[position];
        ui.horizontal_wrapped(|ui| {
            prose(
                ui,
                &format!("{} {} `{}`", diagnosis.subject.kind, diagnosis.subject.name, diagnosis.path),
                colors.text,
            );
            if link(ui, &report.model.snapshot.place(diagnosis.span)).clicked() {
                report.reveal(position, scene);
                scene.send(Action::FocusEditor);
            }
            if report.model.snapshot.built.len() > 1 {
                let target = &report.model.snapshot.built[report.targets[position]].target;
                prose(ui, &report.model.target_title(target), colors.text_quiet);
            }
        });
    }
    if positions.len() > USES_SHOWN {
        prose(
            ui,
            &format!("and {} more; group the tree by image to see all", positions.len() - USES_SHOWN),
            colors.text_quiet,
        );
    }
}

fn place(ui: &mut Ui, scene: &mut Scene<'_>, report: &Report, span: Span) {
    if !span.is_none() && link(ui, &report.model.snapshot.place(span)).clicked() {
        scene.send(Command::GoTo(span));
    }
}

fn status_look(ui: &Ui, status: Status) -> (Icon, Color32) {
    let like = match status {
        Status::Failed => Verdict::Fails,
        Status::Suspect => Verdict::Suspect,
        Status::Unknown => Verdict::Unverified,
        Status::Passed => Verdict::Pullable,
    };
    look(ui, like)
}

/// Where the remark names a command, the window has a button.
fn advice(remark: &Remark) -> Option<String> {
    match remark.finding.as_ref().and_then(|finding| finding.fix.as_ref()) {
        Some(Fix::ConfigureTool(tool)) => Some(format!("add this path to {tool}'s configuration")),
        _ => remark.fix.clone(),
    }
}

fn fix_sentence(fix: &str) -> String {
    format!("Fix: {fix}{}", if fix.ends_with('?') { "" } else { "." })
}

/// Adds a full stop, and a capital unless the first word is a name such as `ghcr.io` or `imagePullPolicy`.
pub fn sentence(text: &str) -> String {
    let first_word = text.split(' ').next().unwrap_or_default().trim_end_matches(':');
    let is_plain_word = first_word.bytes().all(|byte| byte.is_ascii_lowercase());
    let (first, rest) = text.split_at(usize::from(is_plain_word).min(first_word.len()));
    format!("{}{rest}.", first.to_uppercase())
}
