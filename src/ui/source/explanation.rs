//! The tooltip of a field: what it names, who set it, what it means, and how to mend it.

use std::ops::Range;

use egui::text::{LayoutJob, TextWrapping};
use egui::{Label, RichText, Ui};

use super::lookup::{Field, Link};
use super::provenance::{Setter, setters};
use super::reading::Reading;
use crate::analysis::assist::FieldHelp;
use crate::discover::{Confidence, Role, Site};
use crate::source::Finding;
use crate::ui::command::Command;
use crate::ui::editor::{Place, Side};
use crate::ui::scene::Scene;
use crate::ui::theme::{self, Icon, font, size, space};
use crate::ui::widgets;

const DESCRIPTION_LINES: usize = 9;

#[derive(Default)]
pub struct Explanation {
    /// The word that it is about, if there is anything to say.
    pub range: Option<Range<usize>>,
    fixable: Vec<Finding>,
    site: Option<SiteNote>,
    chain: Vec<(Option<Link>, Setter)>,
    help: Option<FieldHelp>,
}

struct SiteNote {
    icon: Icon,
    title: String,
    reason: String,
    target: Option<Link>,
}

impl Explanation {
    /// Without a reading of the present text there is only the schema's help.
    pub fn new(reading: Option<&Reading>, place: Place, help: Option<FieldHelp>) -> Self {
        let mut explanation = Self::default();
        if let Some((reading, field)) = reading.and_then(|reading| Some((reading, reading.field_at(place)?))) {
            explanation = Self::of_field(reading, &field, place);
        }
        if let Some(reading) = reading.filter(|_| place.side == Side::Left) {
            let here = reading.findings.iter().filter(|finding| finding.span.touches(place.offset));
            explanation.fixable = here.filter(|finding| finding.fix.is_some()).cloned().collect();
            explanation.range = explanation.range.or(explanation.fixable.first().map(|finding| finding.span.range()));
        }
        // A value with a story of its own leaves the description to its key.
        if explanation.range.is_none() {
            explanation.range = help.as_ref().map(|help| help.range.clone());
            explanation.help = help;
        }
        explanation
    }

    fn of_field(reading: &Reading, field: &Field, place: Place) -> Self {
        if !field.is_on_value {
            return Self::default();
        }
        let object = reading.object(field.object);
        let (subject, path) = (Some(object.subject()), Some(field.path.to_string()));
        let findings = reading.findings.iter().filter(|finding| finding.subject == subject && finding.path == path);
        let fixable: Vec<Finding> = findings.filter(|finding| finding.fix.is_some()).cloned().collect();
        // Beside a fault and its fix, only a real history is worth the room.
        let is_brief = !fixable.is_empty();
        let mut chain = setters(object, &field.path);
        if chain.len() == 1 && (is_brief || place.side == Side::Left) {
            chain.clear();
        }
        let site = reading.site_at(field.object, &field.path).filter(|_| !is_brief);
        Self {
            range: (is_brief || site.is_some() || !chain.is_empty()).then(|| field.word.clone()),
            fixable,
            site: site.map(|site| SiteNote::new(reading, field, site)),
            chain: chain.into_iter().map(|setter| (reading.link(setter.span), setter)).collect(),
            help: None,
        }
    }

    pub fn show(&self, ui: &mut Ui, scene: &mut Scene) {
        let mut is_first = true;
        let mut section = |ui: &mut Ui| {
            if !std::mem::take(&mut is_first) {
                ui.separator();
            }
        };
        for finding in &self.fixable {
            section(ui);
            if finding.fix.as_ref().is_some_and(|fix| ui.button(format!("{}…", fix.title())).clicked()) {
                scene.send(Command::Fix(Box::new(finding.clone())));
            }
        }
        if let Some(site) = &self.site {
            section(ui);
            site.show(ui, scene);
        }
        if !self.chain.is_empty() {
            section(ui);
            self.show_chain(ui, scene);
        }
        if let Some(help) = &self.help {
            show_help(ui, help);
        }
    }

    fn show_chain(&self, ui: &mut Ui, scene: &mut Scene) {
        let colors = theme::colors(ui.ctx());
        widgets::section_title(ui, "Who set this");
        for (position, (link, setter)) in self.chain.iter().enumerate() {
            let color = if position + 1 == self.chain.len() { colors.text_strong } else { colors.text_quiet };
            if let Some(value) = &setter.value {
                ui.add(Label::new(RichText::new(value).font(font::code()).color(color)).truncate());
            }
            ui.horizontal(|ui| {
                ui.label(theme::icon(Icon::CornerDownRight).color(colors.text_quiet));
                match link {
                    Some(link) => link.show(ui, scene),
                    None => _ = ui.label(RichText::new("Rewrites").font(font::small_strong())),
                }
                ui.add(Label::new(RichText::new(&setter.label).font(font::small()).weak()).truncate());
            });
            ui.add_space(space::TINY);
        }
    }
}

impl SiteNote {
    fn new(reading: &Reading, field: &Field, site: &Site) -> Self {
        let target = reading.target_of(field);
        let (icon, title) = match (&site.role, target) {
            (Role::Image, _) => (Icon::Box, "Image".into()),
            (_, Some(target)) => (Icon::Link, reading.title_of(target)),
            (Role::Reference(referent), None) => (
                Icon::Unlink,
                format!("{} that is not in this target", referent.kind.as_deref().unwrap_or("An object")),
            ),
        };
        let sureness = match site.confidence {
            Confidence::Certain => "Certain",
            Confidence::Likely => "Likely",
            Confidence::Possible => "Possible",
        };
        let reason =
            format!("{sureness}: {}.{}", site.reason, if site.allowed { "" } else { " Rewrites leave it alone." });
        Self { icon, title, reason, target: target.and_then(|target| reading.link(reading.definition(target))) }
    }

    fn show(&self, ui: &mut Ui, scene: &mut Scene) {
        ui.horizontal_wrapped(|ui| {
            ui.label(theme::icon(self.icon).weak());
            ui.label(RichText::new(&self.title).font(font::strong()));
            if let Some(target) = &self.target {
                target.show(ui, scene);
            }
        });
        ui.label(RichText::new(&self.reason).font(font::small()).weak());
    }
}

impl Link {
    pub fn show(&self, ui: &mut Ui, scene: &mut Scene) {
        if widgets::link(ui, &self.place).clicked() {
            scene.send(Command::GoTo(self.span));
        }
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
