//! All that is known of the current field, and of its kind.

use egui::text::LayoutJob;
use egui::{Align, Label, RichText, ScrollArea, TextFormat, Ui};

use crate::analysis::explain::{Explanation, Fact, Field, Holds, Mark, inline, reflow};
use crate::manifest::Object;
use crate::schema::Provenance;
use crate::source::printable;
use crate::ui::action::Action;
use crate::ui::command::Command;
use crate::ui::scene::{Scene, Selection};
use crate::ui::theme::{self, Icon, font, space};
use crate::ui::widgets;
use crate::yaml::FieldPath;

const MOST_VALUES: usize = 12;
const LONGEST_VALUE: usize = 200;

pub fn show(
    ui: &mut Ui,
    scene: &mut Scene<'_>,
    explanation: &Explanation,
    field: Option<&Field>,
    object: Option<&Object>,
) {
    ScrollArea::vertical().id_salt(field.map(|field| &field.path)).auto_shrink(false).show(ui, |ui| {
        widgets::padded(ui, |ui| {
            if let Some(field) = field {
                show_field(ui, explanation, field);
                if let Some(object) = object.filter(|_| !field.has_children()) {
                    show_values(ui, scene, object, field);
                }
                ui.add_space(space::SMALL);
                ui.separator();
            }
            show_kind(ui, scene, explanation, field.is_none());
        });
    });
}

fn show_field(ui: &mut Ui, explanation: &Explanation, field: &Field) {
    let colors = theme::colors(ui.ctx());
    let notes = [
        Some(field.type_label()),
        field.shape.map(|shape| format!("an embedded {}", shape.label())),
        field.required.then(|| "required".into()),
        field.inferred.then(|| "inferred, not declared".into()),
    ];
    show_title(ui, &field.path.to_string(), &notes.into_iter().flatten().collect::<Vec<_>>().join(" · "));
    if let Some(mark) = explanation.marks.at(&field.path) {
        ui.horizontal_top(|ui| {
            ui.label(theme::icon(mark_icon(mark)).color(colors.accent));
            widgets::prose(ui, &format!("{}: {}", mark.label(), mark.reach_label()), colors.accent);
        });
    }
    show_facts(ui, &field.facts());
    show_description(ui, field);
}

fn show_kind(ui: &mut Ui, scene: &mut Scene<'_>, explanation: &Explanation, is_described: bool) {
    show_title(ui, &explanation.gvk.kind, &explanation.gvk.api_version());
    show_facts(ui, &explanation.facts());
    if is_described {
        show_description(ui, &explanation.root);
    }
    if let Some(Provenance::Crd(span)) = explanation.kind.as_ref().map(|kind| kind.provenance)
        && !span.is_none()
        && widgets::link(ui, &scene.model.snapshot.place(span)).on_hover_text("Go to the CRD").clicked()
    {
        scene.send(Command::GoTo(span));
    }
}

fn show_title(ui: &mut Ui, title: &str, subtitle: &str) {
    let colors = theme::colors(ui.ctx());
    ui.add(
        Label::new(RichText::new(printable(title)).font(font::strong()).color(colors.text_strong))
            .wrap()
            .selectable(true),
    );
    widgets::prose(ui, subtitle, colors.text_quiet);
}

fn show_description(ui: &mut Ui, field: &Field) {
    if let Some(description) = field.description() {
        widgets::prose(ui, &reflow(&description), theme::colors(ui.ctx()).text);
    }
}

fn show_facts(ui: &mut Ui, facts: &[Fact]) {
    let colors = theme::colors(ui.ctx());
    for fact in facts {
        let format = |font, color| TextFormat { valign: Align::Center, ..TextFormat::simple(font, color) };
        let mut line = LayoutJob::single_section(fact.label.into(), format(font::small_strong(), colors.text_quiet));
        line.append(&printable(&fact.text), space::MEDIUM, format(font::body(), colors.text));
        ui.add(Label::new(line).wrap().selectable(true));
    }
}

fn show_values(ui: &mut Ui, scene: &mut Scene<'_>, object: &Object, field: &Field) {
    let Some(index) = scene.selection.map(|selection| selection.object) else { return };
    let values: Vec<_> = values(object, field).take(MOST_VALUES).collect();
    let state = if values.is_empty() { "Not set" } else { "Set" };
    widgets::section_title(ui, &format!("{state} in {}", printable(object.display_name())));
    for (path, text) in values {
        if widgets::link(ui, &printable(&text)).on_hover_text(path.to_string()).clicked() {
            scene.send(Command::Select(Selection { object: index, path }));
            scene.send(Action::FocusEditor);
        }
    }
}

/// What `object` holds in `field`, each with its own path. The text is empty for a field with fields of its own.
pub fn values<'a>(object: &'a Object, field: &'a Field) -> impl Iterator<Item = (FieldPath, String)> + 'a {
    object.root().select(&field.path).into_iter().map(|(path, value)| {
        let text = match () {
            () if field.has_children() => String::new(),
            () if object.is_secret(&path) => "••••••".into(),
            () => inline(value).chars().take(LONGEST_VALUE).collect(),
        };
        (path, text)
    })
}

pub fn mark_icon(mark: &Mark) -> Icon {
    match mark.holds {
        Holds::Image => Icon::Package,
        Holds::Reference => Icon::Link,
        Holds::Labels => Icon::Tag,
        Holds::Selector => Icon::Crosshair,
    }
}
