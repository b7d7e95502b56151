//! How each line of the tree looks, and what its tooltip and menu offer.

use egui::{Response, RichText, Ui};

use super::outline::{Content, Grouping, Line, SiteIndex};
use crate::deploy::Mode;
use crate::discover::{Confidence, PathRule, Role, Site};
use crate::manifest::{GroupKind, ImageRef};
use crate::model::Verdict;
use crate::source::{Code, Severity, count, printable};
use crate::ui::command::Command;
use crate::ui::scene::{Model, Scene, Selection};
use crate::ui::theme::{self, Colors, Icon, font};
use crate::ui::widgets::{Piece, Row};
use crate::yaml::FieldPath;

pub fn row(line: &Line, below: usize, model: &Model, grouping: Grouping, colors: &Colors) -> Row {
    let quiet = |text: String| Piece::small(text, colors.text_quiet);
    let row = Row::new().depth(line.depth);
    match &line.content {
        Content::Kind(kind) => {
            let row = row.with(Piece::strong(&kind.kind, colors.text_strong)).with(quiet(kind.group.to_string()));
            row.trailing((model.built.mode == Mode::Skaffold).then(
                || match model.built.build.reach.skaffold_lists(kind) {
                    true => Piece::small("on Skaffold's list", colors.success),
                    false => quiet("off the list".into()),
                },
            ))
        }
        Content::Section(title) => {
            let is_listing = !matches!(*title, "Images" | "References");
            row.with(Piece::new(title, font::small_strong(), colors.text_quiet))
                .trailing(is_listing.then(|| quiet(below.to_string())))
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
        Content::Object(index) => {
            let object = model.inventory().object(*index);
            row.with((grouping != Grouping::Kind).then(|| quiet(object.kind().into())))
                .with(Piece::text(object.display_name(), colors.text))
                .trailing(object.namespace().map(|namespace| quiet(namespace.into())))
        }
        Content::Site(index) => site_row(row, *index, model, grouping, colors),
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
        let words = matches!(line.content, Content::Site(_)).then(|| Piece::small("no pull", colors.error));
        return [words, Some(Piece::icon(Icon::CircleX, colors.error, "does not pull"))];
    }
    let Some((severity, code)) = line.problem else { return [None, None] };
    let is_miss = matches!(line.content, Content::Site(_)) && matches!(code, Code::MissedImage | Code::MissedReference);
    let color = colors.severity(severity);
    [
        is_miss.then(|| Piece::small("missed", color)),
        Some(Piece::icon(theme::severity_icon(severity), color, code.name())),
    ]
}

/// The value as its file has it, if a rewrite has changed it since.
fn former_value(index: SiteIndex, model: &Model) -> Option<smol_str::SmolStr> {
    let (object, site) = (model.inventory().object(index.object), index.site(model));
    if let Some(parts) = &site.parts {
        return parts.former_image(object);
    }
    let first_change = object.changes().iter().find(|change| change.path == site.path)?;
    first_change.old.as_ref()?.text().filter(|&old| old != site.value && site.part.is_none()).map(Into::into)
}

fn site_row(row: Row, index: SiteIndex, model: &Model, grouping: Grouping, colors: &Colors) -> Row {
    let (object, site) = (model.inventory().object(index.object), index.site(model));
    let former = former_value(index, model);
    let former = former.as_deref();
    let name = ImageRef::split(&site.value).name;
    let version = &site.value[name.len()..];
    let keeps_name = former.is_some_and(|old| ImageRef::split(old).name == name);
    let value = match &site.role {
        Role::Image if (keeps_name || grouping == Grouping::Image) && !version.is_empty() => version,
        _ => &site.value,
    };
    let owner = match grouping {
        Grouping::File => Piece::code(site.path.last_key().unwrap_or_default(), colors.text_quiet),
        Grouping::Kind | Grouping::Image => Piece::text(object.display_name(), colors.text),
    };
    row.with_own_tooltip()
        .with((grouping == Grouping::Image).then(|| Piece::small(object.kind(), colors.text_quiet)))
        .with(owner)
        .with(former.map(|_| Piece::icon(Icon::ArrowRight, colors.success, "becomes")))
        .with(Piece::code(value, if former.is_some() { colors.success } else { colors.text_quiet }))
}

pub fn add_details(response: Response, line: &Line, model: &Model, scene: &mut Scene<'_>) -> Response {
    match &line.content {
        Content::Path { kind, pattern, sample, .. } => {
            response.context_menu(|ui| path_menu(ui, kind, pattern, sample, scene));
            response.on_hover_ui(|ui| explain(ui, pattern, sample))
        }
        Content::Site(index) => {
            let site = index.site(model);
            response.context_menu(|ui| {
                site_menu(ui, *index, model, scene);
                path_menu(ui, &model.inventory().object(index.object).group_kind(), &site.path.pattern(), site, scene);
            });
            if response.double_clicked() {
                follow(*index, model, scene);
            }
            response.on_hover_ui(|ui| {
                ui.label(printable(&model.inventory().object(index.object).id().to_string()));
                let change = former_value(*index, model).map(|old| format!("{old} → ")).unwrap_or_default();
                ui.label(RichText::new(format!("{change}{}", site.value)).font(font::small_code()).strong());
                explain(ui, &site.path, site);
            })
        }
        _ => response,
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
fn follow(index: SiteIndex, model: &Model, scene: &mut Scene<'_>) {
    let site = index.site(model);
    if site.role == Role::Image {
        scene.send(Command::RewriteImage(site.value.to_string()));
    } else if let Some(object) = model.inventory().intended(index.object, site) {
        scene.send(Command::Select(Selection { object, path: FieldPath::of_keys(&["metadata", "name"]) }));
    }
}

fn site_menu(ui: &mut Ui, index: SiteIndex, model: &Model, scene: &mut Scene<'_>) {
    let site = index.site(model);
    let label = match site.role {
        Role::Image => Some("Rewrite this image"),
        Role::Reference(_) => model.inventory().intended(index.object, site).map(|_| "Go to the object"),
    };
    if label.is_some_and(|label| ui.button(label).clicked()) {
        follow(index, model, scene);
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
