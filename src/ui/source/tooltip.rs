//! Draws the tooltip of a field.

use egui::text::{LayoutJob, TextWrapping};
use egui::{Label, RichText, Ui};

use crate::ide::{FieldHelp, Hover, Link, SiteKind, SiteNote};
use crate::ui::command::Command;
use crate::ui::scene::Scene;
use crate::ui::theme::{self, Icon, font, size, space};
use crate::ui::widgets;

const DESCRIPTION_LINES: usize = 9;

pub fn show(ui: &mut Ui, hover: &Hover, scene: &mut Scene) {
    let mut is_first = true;
    let mut section = |ui: &mut Ui| {
        if !std::mem::take(&mut is_first) {
            ui.separator();
        }
    };
    for finding in &hover.fixable {
        section(ui);
        if finding.fix.as_ref().is_some_and(|fix| ui.button(format!("{}…", fix.title())).clicked()) {
            scene.send(Command::Fix(Box::new(finding.clone())));
        }
    }
    if let Some(site) = &hover.site {
        section(ui);
        show_site(ui, site, scene);
    }
    if !hover.setters.is_empty() {
        section(ui);
        show_setters(ui, hover, scene);
    }
    if let Some(help) = &hover.help {
        show_help(ui, help);
    }
}

fn show_setters(ui: &mut Ui, hover: &Hover, scene: &mut Scene) {
    let colors = theme::colors(ui.ctx());
    widgets::section_title(ui, "Who set this");
    for (position, (link, setter)) in hover.setters.iter().enumerate() {
        let is_final = hover.setters[position + 1..].iter().all(|(_, later)| later.value.is_none());
        let color = if is_final { colors.text_strong } else { colors.text_quiet };
        if let Some(value) = &setter.value {
            ui.add(Label::new(RichText::new(value).font(font::code()).color(color)).truncate());
        }
        ui.horizontal(|ui| {
            ui.label(theme::icon(Icon::CornerDownRight).color(colors.text_quiet));
            match link {
                Some(link) => show_link(ui, link, scene),
                None => _ = ui.label(RichText::new("Rewrites").font(font::small_strong())),
            }
            ui.add(Label::new(RichText::new(&setter.label).font(font::small()).weak()).truncate());
        });
        ui.add_space(space::TINY);
    }
}

fn show_site(ui: &mut Ui, site: &SiteNote, scene: &mut Scene) {
    let icon = match site.kind {
        SiteKind::Image => Icon::Box,
        SiteKind::Reference => Icon::Link,
        SiteKind::UnresolvedReference => Icon::Unlink,
    };
    ui.horizontal_wrapped(|ui| {
        ui.label(theme::icon(icon).weak());
        ui.label(RichText::new(&site.title).font(font::strong()));
        if let Some(target) = &site.target {
            show_link(ui, target, scene);
        }
    });
    ui.label(RichText::new(&site.reason).font(font::small()).weak());
}

fn show_link(ui: &mut Ui, link: &Link, scene: &mut Scene) {
    if widgets::link(ui, &link.place).clicked() {
        scene.send(Command::GoTo(link.span));
    }
}

fn show_help(ui: &mut Ui, help: &FieldHelp) {
    let colors = theme::colors(ui.ctx());
    ui.horizontal_wrapped(|ui| {
        ui.label(RichText::new(help.path.last_key().unwrap_or_default()).font(font::code()).color(colors.code_key));
        ui.label(RichText::new(&help.type_label).font(font::small_code()).weak());
        if help.required {
            ui.label(RichText::new("required").font(font::small_strong()).color(colors.warning));
        }
    });
    if let Some(description) = &help.description {
        let mut job = LayoutJob::simple(description.to_string(), font::body(), colors.text, size::TOOLTIP);
        job.wrap = TextWrapping { max_rows: DESCRIPTION_LINES, ..job.wrap };
        ui.add(Label::new(job).wrap().show_tooltip_when_elided(false));
    }
    for fact in &help.facts {
        ui.horizontal_wrapped(|ui| {
            ui.label(RichText::new(fact.label).font(font::small_strong()).weak());
            ui.label(RichText::new(&fact.text).font(font::small_code()));
        });
    }
}
