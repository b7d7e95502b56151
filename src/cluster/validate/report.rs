//! Faults as findings: with the field's name, its value unless that is secret, and its place.

use super::faults::{Fault, FaultKind, Problem};
use crate::manifest::Object;
use crate::source::{Code, Finding};
use crate::yaml::{FieldPath, Node, Step};

const LONGEST_SHOWN: usize = 70;

pub fn finding(object: &Object, fault: Fault) -> Finding {
    let Fault { path, kind, problem, help, fix } = fault;
    let is_secret = object.is_secret(&path);
    let value = object.root().at(&path).and_then(Node::text).filter(|_| !is_secret);
    let name = name(&path).map_or_else(|| format!("this {}", object.kind()), |name| format!("`{name}`"));
    let message = match (problem, value) {
        (Problem::Must(expectation), Some(value)) => format!("{name} is {}, but must {expectation}", shown(value)),
        (Problem::Must(expectation), None) => format!("{name} must {expectation}"),
        (Problem::Text(problem), _) => format!("{name} {problem}"),
    };
    let code = if kind == FaultKind::Unchecked { Code::NotChecked } else { Code::InvalidField };
    let mut finding = Finding {
        help,
        fix: fix.filter(|_| !is_secret || kind == FaultKind::UnknownField),
        ..object.finding(code, &path, message)
    };
    if matches!(kind, FaultKind::UnknownField | FaultKind::OtherRelease | FaultKind::InvalidKey) {
        finding.span = object.root().locate_key(&path).or(finding.span);
    }
    finding
}

/// The last key with any index after it, and the key before it where that says little alone.
fn name(path: &FieldPath) -> Option<String> {
    let steps = path.steps();
    let key_before = |end: usize| steps[..end].iter().rposition(|step| step.as_key().is_some());
    let last = key_before(steps.len())?;
    let is_vague = matches!(steps[last].as_key(), Some("name" | "type" | "kind" | "key" | "value" | "path" | "spec"));
    let first = key_before(last).filter(|_| is_vague).unwrap_or(last);
    let spell = |(position, step): (usize, &Step)| match step {
        Step::Key(key) if position == 0 => key.to_string(),
        Step::Key(key) => format!(".{key}"),
        Step::Index(index) => format!("[{index}]"),
        Step::Any => "[*]".into(),
    };
    Some(steps[first..].iter().enumerate().map(spell).collect())
}

fn shown(value: &str) -> String {
    match value.chars().count() {
        0 => "empty".into(),
        length if length > LONGEST_SHOWN => format!("{length} characters long"),
        _ => format!("`{}`", value.replace('\n', "\\n")),
    }
}
