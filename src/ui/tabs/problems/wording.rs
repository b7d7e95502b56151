//! What the rows of the findings of one cause say, so that no two read alike.

use std::path::Path;

use indexmap::IndexMap;

use crate::source::{Code, Finding, Severity};
use crate::ui::scene::{Model, is_gap};

/// What a row says after the name of its object.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Wording {
    pub text: String,
    /// What tells it from rows of the same object and text.
    pub distinctions: Vec<String>,
}

/// A message without the names that it quotes.
pub type Cause = (Severity, Code, String);

pub fn cause_of(finding: &Finding) -> Cause {
    if folds_by_code(finding) { (finding.severity, finding.code, String::new()) } else { finding.cause() }
}

/// Notes and gaps can be many, and would push the faults out of sight.
fn folds_by_code(finding: &Finding) -> bool {
    finding.severity == Severity::Note || is_gap(finding)
}

/// The message of the first, with `…` for each quoted name that differs among them.
pub fn shared_wording(findings: &[&Finding]) -> String {
    let first = findings[0];
    if folds_by_code(first) && findings.iter().any(|other| other.message != first.message) {
        return first.code.summary().to_owned();
    }
    let parts = first.message.split('`').zip(differing_parts(findings));
    parts.map(|(part, differs)| if differs { "…" } else { part }).collect()
}

/// For each part of the messages between backticks, whether it is not the same in all.
fn differing_parts(findings: &[&Finding]) -> Vec<bool> {
    let first: Vec<_> = findings[0].message.split('`').collect();
    let mut differs = vec![false; first.len()];
    for other in findings.iter().filter(|other| other.message != findings[0].message) {
        for ((differs, own), theirs) in differs.iter_mut().zip(&first).zip(other.message.split('`')) {
            *differs |= *own != theirs;
        }
    }
    differs
}

/// Below a heading, a row has only the names that the heading leaves out, or else its field.
pub fn wordings(model: &Model, indexes: &[usize], has_heading: bool) -> Vec<Wording> {
    let findings: Vec<&Finding> = indexes.iter().map(|&index| &*model.findings[index]).collect();
    let differs = differing_parts(&findings);
    let text = |finding: &Finding| match (has_heading, differs.contains(&true)) {
        (true, false) => finding.path.clone().unwrap_or_default(),
        (true, true) if !folds_by_code(finding) => {
            let own = finding.message.split('`').zip(&differs).filter(|(_, differs)| **differs);
            own.map(|(name, _)| name).collect::<Vec<_>>().join(", ")
        }
        _ => finding.message.replace('`', ""),
    };
    let mut rows: Vec<_> =
        findings.iter().map(|finding| Wording { text: text(finding), ..Wording::default() }).collect();
    let targets = |row: usize| {
        let first = model.targets_of(indexes[row]).first();
        first.map(|&position| model.target_title(&model.snapshot.built[position].target)).unwrap_or_default()
    };
    let attributes: [&dyn Fn(usize) -> String; 5] = [
        &|row| findings[row].subject.as_ref().and_then(|it| it.namespace.as_deref()).unwrap_or_default().to_owned(),
        &|row| model.snapshot.label(findings[row].span.file.path()),
        &|row| findings[row].path.clone().unwrap_or_default(),
        &|row| format!("line {}", model.snapshot.position(findings[row].span).line),
        &targets,
    ];
    for attribute in attributes {
        let mut alike = IndexMap::<_, Vec<usize>>::new();
        for (row, finding) in findings.iter().enumerate() {
            alike
                .entry((finding.subject.as_ref().map(|it| (&it.kind, &it.name)), rows[row].clone()))
                .or_default()
                .push(row);
        }
        for group in alike.values().filter(|group| group.len() > 1) {
            let values: Vec<_> = group.iter().map(|&row| attribute(row)).collect();
            if values.iter().any(|value| *value != values[0]) {
                for (&row, value) in group.iter().zip(without_shared_folders(&values)) {
                    rows[row].distinctions.push(value);
                }
            }
        }
    }
    rows
}

fn without_shared_folders(values: &[String]) -> Vec<String> {
    let is_shared =
        |folder: &&Path| values.iter().all(|value| Path::new(value).starts_with(folder) && Path::new(value) != *folder);
    let shared = Path::new(&values[0]).ancestors().find(is_shared).unwrap_or(Path::new(""));
    let rest =
        |value: &String| Path::new(value).strip_prefix(shared).map_or(value.clone(), |rest| rest.display().to_string());
    values.iter().map(rest).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Span;

    #[test]
    fn a_folded_row_says_what_its_findings_share() {
        let finding = |name| Finding::new(Code::MissedImage, Span::NONE, format!("`{name}` is missed at `spec.image`"));
        let [a, b] = ["a", "b"].map(finding);
        assert_eq!(shared_wording(&[&a, &b, &a]), "… is missed at spec.image");
        assert_eq!(shared_wording(&[&a, &a]), "a is missed at spec.image");
    }
}
