//! The scope's errors and warnings, by their code.

use indexmap::{IndexMap, IndexSet};

use super::cards::{Card, Tone};
use super::listing::{Entry, Group, Listing};
use crate::source::{Severity, count};
use crate::ui::scene::{Model, is_gap};
use crate::ui::theme;

pub fn listing(model: &Model) -> Listing {
    let mut groups = IndexMap::new();
    for (index, finding) in model.findings.iter().enumerate() {
        if finding.severity == Severity::Note || is_gap(finding) {
            continue;
        }
        let group = groups.entry((finding.severity, finding.code)).or_insert_with(|| Group {
            icon: theme::severity_icon(finding.severity),
            tone: if finding.is_error() { Tone::Error } else { Tone::Warning },
            title: finding.code.name().into(),
            detail: finding.code.summary().into(),
            entries: Vec::new(),
        });
        let subject = finding.subject.as_ref().map(|subject| format!("{} {}", subject.kind, subject.name));
        group.entries.push(Entry {
            subject: subject.unwrap_or_default(),
            text: finding.message.clone(),
            holder: holder(model, model.targets_of(index)),
            span: finding.span,
            target: model.targets_of(index).first().map(|&position| model.snapshot.built[position].target.key()),
        });
    }
    Listing { card: card(model), groups: groups.into_values().collect() }
}

fn card(model: &Model) -> Card {
    let (errors, warnings) = (model.count_of(Severity::Error), model.warning_count());
    let checked = match model.gap_count {
        0 => format!("in {}", count(model.object_count(), "object")),
        gaps => format!("in {}, outside {}", count(model.object_count(), "object"), count(gaps, "gap")),
    };
    match (errors, warnings) {
        (0, 0) => Card::new(Tone::Success, "None found", checked),
        (0, _) => Card::new(Tone::Warning, count(warnings, "warning"), checked),
        (_, 0) => Card::new(Tone::Error, count(errors, "error"), checked),
        _ => Card::new(Tone::Error, count(errors, "error"), format!("and {}", count(warnings, "warning"))),
    }
}

/// The shortest way to say which of the scope's targets these are: by their environments, by name or by number.
pub fn holder(model: &Model, positions: &[usize]) -> String {
    let targets = || positions.iter().map(|&position| &model.snapshot.built[position].target);
    let environments: Option<IndexSet<_>> = targets().map(|it| Some(it.environment.as_ref()?.0.as_str())).collect();
    let spans_environments =
        model.snapshot.built.iter().any(|it| it.target.environment != model.built.target.environment);
    match (environments.filter(|all| spans_environments && all.len() <= 2), positions) {
        (_, []) => String::new(),
        (Some(environments), _) => environments.into_iter().collect::<Vec<_>>().join(", "),
        (None, &[only]) => model.target_name(&model.snapshot.built[only].target),
        (None, _) => count(positions.len(), "target"),
    }
}
