//! How each line of the tree looks, and what its tooltip and menu offer.

use egui::{Response, RichText, Ui};
use smol_str::SmolStr;

use super::line::{Content, Line, SiteRef};
use super::outline::Grouping;
use crate::deploy::{Mode, TargetKind};
use crate::discover::{Confidence, PathRule, Role, Site};
use crate::manifest::{GroupKind, ImageRef, MASK};
use crate::model::{Built, Verdict};
use crate::source::{Code, Severity, count, printable};
use crate::ui::command::Command;
use crate::ui::scene::{Model, Scene, Selection};
use crate::ui::scope::Scope;
use crate::ui::theme::{self, Colors, Icon, font};
use crate::ui::widgets::{Cut, Piece, Row};
use crate::yaml::FieldPath;

const MOST_TARGETS_IN_TOOLTIP: usize = 8;

pub fn row(line: &Line, children: impl Fn() -> usize, model: &Model, grouping: Grouping, colors: &Colors) -> Row {
    let quiet = |text: String| Piece::small(text, colors.text_quiet);
    let row = Row::new().depth(line.depth);
    match &line.content {
        Content::Kind(kind) => {
            let row = row.with(Piece::strong(&kind.kind, colors.text_strong)).with(quiet(kind.group.to_string()));
            row.trailing((model.built.mode == Mode::Skaffold && model.snapshot.built.len() == 1).then(|| {
                match model.built.build.reach.skaffold_lists(kind) {
                    true => Piece::small("on Skaffold's list", colors.success),
                    false => quiet("off the list".into()),
                }
            }))
        }
        Content::Section(title) => {
            let is_listing = !matches!(*title, "Images" | "References");
            row.with(Piece::new(title, font::small_strong(), colors.text_quiet))
                .trailing(is_listing.then(|| quiet(children().to_string())))
        }
        Content::Path { pattern, sample, count, .. } => {
            let target = sample.referent().and_then(|referent| {
                Some(format!("{}{}", referent.kind.as_ref()?, if referent.is_kind_guessed { "?" } else { "" }))
            });
            row.with_own_tooltip()
                .with(Piece::path(pattern, if *count == 0 { colors.text_quiet } else { colors.accent }))
                .trailing(target.map(quiet))
                .trailing((*count == 0).then(|| quiet("unused".into())))
                .trailing((*count > 1).then(|| quiet(count.to_string())))
                .trailing(standing(sample, colors))
        }
        Content::Image { name, versions } => row
            .with(Piece::code(name, colors.text_strong))
            .trailing((*versions > 1).then(|| Piece::small(count(*versions, "version"), colors.warning))),
        Content::File(file) => row.with(Piece::code(model.snapshot.label(file.path()), colors.text)),
        Content::Environment(environment) => row
            .with(Piece::icon(Icon::Server, colors.text_quiet, ""))
            .with(Piece::strong(&environment.0, colors.text_strong)),
        Content::Folder { name, targets } => row
            .with(Piece::icon(Icon::Folder, colors.text_quiet, ""))
            .with(Piece::text(name, colors.text).cut(Cut::Middle))
            .trailing(quiet(count(*targets, "target"))),
        Content::Target { position, name } => target_row(row, &model.snapshot.built[*position], name, colors),
        Content::Object(copies) => {
            let object = copies[0].object(model);
            let is_everywhere =
                |namespace: &&str| copies.iter().all(|it| it.object(model).namespace() == Some(*namespace));
            row.with((grouping != Grouping::Kind).then(|| quiet(object.kind().into())))
                .with(Piece::text(object.display_name(), colors.text))
                .trailing(object.namespace().filter(is_everywhere).map(|namespace| quiet(namespace.into())))
                .trailing(sharing(copies.len(), colors))
        }
        Content::Site { copies, values } => site_row(row, copies, values, model, grouping, colors),
        Content::Skipped(index) => {
            let skipped = &model.snapshot.skipped()[*index];
            row.with(Piece::code(model.snapshot.label(&skipped.path), colors.text))
                .trailing(quiet(skipped.reason.to_string()))
        }
    }
}

/// Says so when a path is not rewritten.
fn standing(site: &Site, colors: &Colors) -> Option<Piece> {
    match (site.allowed, site.confidence) {
        (true, _) => None,
        (false, Confidence::Possible) => Some(Piece::icon(Icon::CircleDashed, colors.text_quiet, "possible")),
        (false, _) => Some(Piece::icon(Icon::Ban, colors.warning, "denied")),
    }
}

pub fn problem(line: &Line, colors: &Colors) -> [Option<Piece>; 2] {
    if line.fails_to_pull && line.problem.is_none_or(|(severity, _)| severity != Severity::Error) {
        let words = matches!(line.content, Content::Site { .. }).then(|| Piece::small("no pull", colors.error));
        return [words, Some(Piece::icon(Icon::CircleX, colors.error, "does not pull"))];
    }
    let Some((severity, code)) = line.problem else { return [None, None] };
    let is_miss =
        matches!(line.content, Content::Site { .. }) && matches!(code, Code::MissedImage | Code::MissedReference);
    let color = colors.severity(severity);
    [
        is_miss.then(|| Piece::small("missed", color)),
        Some(Piece::icon(theme::severity_icon(severity), color, code.name())),
    ]
}

/// The value as its file has it, if a rewrite has changed it since.
fn former_value(copy: SiteRef, model: &Model) -> Option<SmolStr> {
    let (object, site) = (copy.object.object(model), copy.site(model));
    if let Some(parts) = &site.parts {
        return parts.former_image(object);
    }
    let first_change = object.changes().iter().find(|change| change.path == site.path)?;
    first_change.old.as_ref()?.text().filter(|&old| old != site.value && site.part.is_none()).map(Into::into)
}

fn target_row(row: Row, built: &Built, name: &str, colors: &Colors) -> Row {
    let quiet = |text: &str| Piece::small(text, colors.text_quiet);
    // The tool is named at the right, so an id needs no prefix.
    let (name, namespace) = match name.split_once(':').filter(|_| built.target.spec.is_some()) {
        Some((_, id)) => {
            let (namespace, name) = id.split_once('/').unwrap_or(("", id));
            (Piece::text(name, colors.text_strong), Some(quiet(namespace)))
        }
        None => (Piece::text(name, colors.text_strong).cut(Cut::Middle), None),
    };
    row.with(Piece::icon(Icon::Target, colors.text_quiet, ""))
        .with(name)
        .with(namespace)
        .trailing(built.gaps().next().map(|_| Piece::icon(Icon::EyeOff, colors.text_quiet, "not all seen")))
        .trailing((built.target.kind != TargetKind::Files).then(|| quiet(built.target.kind.title())))
}

fn sharing(targets: usize, colors: &Colors) -> Option<Piece> {
    (targets > 1).then(|| Piece::small(count(targets, "target"), colors.text_quiet))
}

fn site_row(
    row: Row,
    copies: &[SiteRef],
    values: &[SmolStr],
    model: &Model,
    grouping: Grouping,
    colors: &Colors,
) -> Row {
    let (object, site) = (copies[0].object.object(model), copies[0].site(model));
    let former = former_value(copies[0], model).filter(|_| values.len() == 1);
    let name = ImageRef::split(&values[0]).name;
    let has_name = |value: &str| ImageRef::split(value).name == name;
    let is_name_known = former.as_deref().is_some_and(has_name) || grouping == Grouping::Image || values.len() > 1;
    let has_versions =
        site.role == Role::Image && values.iter().all(|value| has_name(value) && value.len() > name.len());
    let start = if is_name_known && has_versions { name.len() } else { 0 };
    let lead: &[char] = if values.len() > 1 { &[':'] } else { &[] };
    let shown: Vec<_> = values.iter().map(|value| value[start..].trim_start_matches(lead)).collect();
    let value = Piece::code(shown.join(", "), if former.is_some() { colors.success } else { colors.text_quiet });
    let owner = match grouping {
        Grouping::File | Grouping::Target => Piece::code(site.path.last_key().unwrap_or_default(), colors.text_quiet),
        Grouping::Kind | Grouping::Image => Piece::text(object.display_name(), colors.text),
    };
    row.with_own_tooltip()
        .with((grouping == Grouping::Image).then(|| Piece::small(object.kind(), colors.text_quiet)))
        .with(owner)
        .with(former.as_ref().map(|_| Piece::icon(Icon::ArrowRight, colors.success, "becomes")))
        .with(if values.len() > 1 { value.cut(Cut::End) } else { value })
        .trailing(sharing(copies.len(), colors))
}

pub fn add_details(response: Response, line: &Line, model: &Model, scene: &mut Scene<'_>) -> Response {
    match &line.content {
        Content::Path { kind, pattern, sample, .. } => {
            response.context_menu(|ui| path_menu(ui, kind, pattern, sample, scene));
            response.on_hover_ui(|ui| explain(ui, pattern, sample))
        }
        Content::Environment(environment) => {
            scope_menu(&response, Scope::Environment(environment.clone()), scene);
            response
        }
        Content::Target { position, .. } => {
            scope_menu(&response, Scope::Target(model.snapshot.built[*position].target.key()), scene);
            response
        }
        Content::Site { copies, values } => {
            let copy = line.meant(copies, |copy| copy.object.target == scene.model.position);
            let site = copy.site(model);
            response.context_menu(|ui| {
                site_menu(ui, copy, model, scene);
                path_menu(ui, &copy.object.object(model).group_kind(), &site.path.pattern(), site, scene);
            });
            if response.double_clicked() {
                follow(copy, model, scene);
            }
            response.on_hover_ui(|ui| {
                ui.label(printable(&copy.object.object(model).id().to_string()));
                show_values(ui, copies, values, model);
                explain(ui, &site.path, site);
            })
        }
        _ => response,
    }
}

fn scope_menu(response: &Response, scope: Scope, scene: &mut Scene<'_>) {
    response.context_menu(|ui| {
        if ui.button("Show only this").clicked() {
            scene.send(Command::SetScope(scope));
        }
    });
}

fn show_values(ui: &mut Ui, copies: &[SiteRef], values: &[SmolStr], model: &Model) {
    for &copy in copies.iter().take(MOST_TARGETS_IN_TOOLTIP) {
        let change = former_value(copy, model).map(|old| format!("{old} → ")).unwrap_or_default();
        // A value that the row does not list has a Secret's in it.
        let value = values.iter().find(|&value| *value == copy.site(model).value).map_or(MASK, SmolStr::as_str);
        ui.horizontal_wrapped(|ui| {
            ui.label(RichText::new(format!("{change}{value}")).font(font::small_code()).strong());
            if model.snapshot.built.len() > 1 {
                ui.weak(printable(&model.target_title(&copy.object.built(model).target)));
            }
        });
    }
    if copies.len() > MOST_TARGETS_IN_TOOLTIP {
        ui.weak(format!("and {}", count(copies.len() - MOST_TARGETS_IN_TOOLTIP, "more target")));
    }
}

fn explain(ui: &mut Ui, path: &FieldPath, site: &Site) {
    ui.label(RichText::new(path.to_string()).font(font::small_code()));
    let confidence = match site.confidence {
        Confidence::Certain => "Certain",
        Confidence::Likely => "Likely",
        Confidence::Possible => "Possible",
    };
    ui.weak(format!("{confidence}: {}.", site.reason));
    if !site.allowed {
        ui.weak("Rewrites leave it alone. Right-click to allow it.");
    }
}

/// Starts a rewrite of an image, or goes to what a reference names.
fn follow(copy: SiteRef, model: &Model, scene: &mut Scene<'_>) {
    let (built, site) = (copy.object.built(model), copy.site(model));
    if site.role == Role::Image {
        scene.send(Command::RewriteImage(site.value.to_string()));
    } else if let Some(object) = built.inventory().intended(copy.object.index, site) {
        let path = FieldPath::of_keys(&["metadata", "name"]);
        scene.send(Command::SelectIn(built.target.key(), Selection { object, path }));
    }
}

fn site_menu(ui: &mut Ui, copy: SiteRef, model: &Model, scene: &mut Scene<'_>) {
    let (built, site) = (copy.object.built(model), copy.site(model));
    let label = match site.role {
        Role::Image => Some("Rewrite this image"),
        Role::Reference(_) => built.inventory().intended(copy.object.index, site).map(|_| "Go to the object"),
    };
    if label.is_some_and(|label| ui.button(label).clicked()) {
        follow(copy, model, scene);
    }
    if ui.button("Copy the value").clicked() {
        scene.send(Command::Copy { what: "the value", text: site.value.to_string() });
    }
    ui.separator();
}

fn path_menu(ui: &mut Ui, kind: &GroupKind, pattern: &FieldPath, site: &Site, scene: &mut Scene<'_>) {
    let (verdict, label) = if site.allowed {
        (Verdict::Deny, "Deny rewrites of this path")
    } else {
        (Verdict::Allow, "Allow rewrites of this path")
    };
    if ui.button(label).clicked() {
        scene.send(Command::SetPathRule(
            verdict,
            PathRule { kind: kind.to_string().into(), path: Some(pattern.clone()), holds: None },
        ));
    }
    if ui.button("Copy the path").clicked() {
        scene.send(Command::Copy { what: "the path", text: pattern.to_string() });
    }
}
