//! Findings for people, with an excerpt of their source, and for scripts.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use serde_json::json;

use super::arguments::shown;
use super::output::{self, Status, passage};
use crate::manifest::MASK;
use crate::model::{Masker, Skipped, Snapshot};
use crate::source::{Finding, Severity, Span, count, printable, printable_line};

/// Places named for a finding that repeats, before the rest are only counted.
const REPEATS_NAMED: usize = 5;
const FLOOD: usize = 12;
const LONGEST_EXCERPT: usize = 2000;

/// Prints what went wrong in reading and building, as every command but `check` does before its result.
pub fn reading(snapshot: &Snapshot) -> Status {
    findings(snapshot, &snapshot.reading_findings().iter().map(|finding| &**finding).collect::<Vec<_>>())
}

/// Prints findings on standard error.
pub fn findings(snapshot: &Snapshot, findings: &[&Finding]) -> Status {
    output::tell(&text(snapshot, findings));
    Status::faulty_if(findings.iter().any(|finding| finding.is_error()))
}

/// Findings that say the same are shown once, with their other places. So is a flood that has one cause.
pub fn text(snapshot: &Snapshot, findings: &[&Finding]) -> String {
    let groups = grouped(findings, Finding::cause).into_iter().flat_map(|of_one_cause| match of_one_cause.len() {
        ..FLOOD => grouped(&of_one_cause, |finding| finding.message.clone()),
        _ => vec![of_one_cause],
    });
    let reporter = Reporter { snapshot, masker: snapshot.masker() };
    groups.map(|alike| Renderer::styled().render(&[reporter.group(alike[0], &alike[1..])]) + "\n\n").collect()
}

fn grouped<'a, K: std::hash::Hash + Eq>(
    findings: &[&'a Finding],
    key: impl Fn(&Finding) -> K,
) -> Vec<Vec<&'a Finding>> {
    let mut groups: indexmap::IndexMap<K, Vec<_>> = indexmap::IndexMap::new();
    findings.iter().for_each(|&finding| groups.entry(key(finding)).or_default().push(finding));
    groups.into_values().collect()
}

/// `2 errors, 1 warning`; empty when there is nothing.
pub fn tally(findings: &[&Finding]) -> String {
    let counted = [Severity::Error, Severity::Warning, Severity::Note].into_iter().filter_map(|severity| {
        let number = findings.iter().filter(|finding| finding.severity == severity).count();
        (number > 0).then(|| count(number, &severity.to_string()))
    });
    counted.collect::<Vec<_>>().join(", ")
}

/// For a finding that has passed through the masker, as those of a snapshot and of a plan have.
pub fn json(snapshot: &Snapshot, finding: &Finding) -> serde_json::Value {
    let file = |span: Span| (!span.is_none()).then(|| shown(span.file.path()));
    let related = finding.related.iter().map(|related| {
        let position = snapshot.position(related.span);
        json!({"message": related.label, "file": file(related.span), "line": position.line, "column": position.column})
    });
    let (position, subject) = (snapshot.position(finding.span), finding.subject.as_ref());
    json!({
        "code": finding.code,
        "severity": finding.severity,
        "message": finding.message,
        "file": file(finding.span),
        "line": position.line,
        "column": position.column,
        "kind": subject.map(|subject| &subject.kind),
        "namespace": subject.and_then(|subject| subject.namespace.as_ref()),
        "name": subject.map(|subject| &subject.name),
        "path": finding.path,
        "help": finding.help,
        "related": related.collect::<Vec<_>>(),
    })
}

pub fn skipped_json(snapshot: &Snapshot) -> Vec<serde_json::Value> {
    let describe = |skipped: &Skipped| json!({"file": shown(&skipped.path), "reason": skipped.reason.to_string()});
    snapshot.skipped().iter().map(describe).collect()
}

pub fn skipped_text(snapshot: &Snapshot) -> String {
    let describe = |skipped: &Skipped| format!("skipped {}: {}", shown(&skipped.path), skipped.reason);
    snapshot.skipped().iter().map(|skipped| output::paint(output::QUIET, describe(skipped)) + "\n").collect()
}

struct Reporter<'a> {
    snapshot: &'a Snapshot,
    masker: Masker<'a>,
}

impl Reporter<'_> {
    fn group(&self, finding: &Finding, repeats: &[&Finding]) -> Group<'static> {
        let finding = &self.masker.finding(finding);
        let safe = |text: &str| printable_line(text).into_owned();
        let level = match finding.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        let mut group = Group::with_title(level.primary_title(passage(&finding.message)).id(finding.code.name()));
        group = self.add_place(group, finding.span, AnnotationKind::Primary, safe(&field_of(finding)));
        for related in &finding.related {
            group = self.add_place(group, related.span, AnnotationKind::Context, safe(&related.label));
        }
        let also = |repeat: &&Finding| {
            format!("also at {} {}", self.place(repeat.span), field_of(&self.masker.finding(repeat)))
        };
        let rest = (repeats.len() > REPEATS_NAMED)
            .then(|| format!("and {} more like it; `-o json` lists each", repeats.len() - REPEATS_NAMED));
        let notes = repeats.iter().take(REPEATS_NAMED).map(also).chain(rest);
        group = group.elements(notes.map(|note| Level::NOTE.message(safe(note.trim_end()))).collect::<Vec<_>>());
        group.elements(finding.help.as_deref().map(|help| Level::HELP.message(passage(help))))
    }

    fn place(&self, span: Span) -> String {
        format!("{}:{}", shown(span.file.path()), self.snapshot.position(span).line)
    }

    fn add_place(&self, group: Group<'static>, span: Span, kind: AnnotationKind, label: String) -> Group<'static> {
        let path = printable_line(&shown(span.file.path())).into_owned();
        let position = self.snapshot.position(span);
        let label = (!label.is_empty()).then_some(label);
        let Some((line, marked)) = self.excerpt(span) else {
            let origin = (!span.is_none()).then(|| Origin::path(path).line(position.line).char_column(position.column));
            return group.elements(origin).elements(label.map(|label| Level::NOTE.message(label)));
        };
        group.element(
            Snippet::source(line).path(path).line_start(position.line).annotation(kind.span(marked).label(label)),
        )
    }

    /// The span's first line, with Secret values as dots, and its part of that line.
    fn excerpt(&self, span: Span) -> Option<(String, Range<usize>)> {
        let source = self.snapshot.text(span.file).filter(|_| span.end > 0)?;
        let line = source
            .line_range(source.position(span.start as usize).line)
            .filter(|line| line.len() <= LONGEST_EXCERPT)?;
        let hidden = self.masker.hidden_in(Span::new(span.file, line.clone()));
        // A value counts whole once any of it is before `end`.
        let shown_up_to = |end: usize| {
            let (mut shown, mut from) = (String::new(), line.start);
            for range in hidden.iter().take_while(|range| range.start < end) {
                shown.extend([printable(source.text.get(from..range.start)?).as_ref(), MASK]);
                from = range.end;
            }
            Some(shown + &printable(source.text.get(from..end.min(line.end).max(from))?))
        };
        let start = span.start as usize;
        // The column is counted in the excerpt, so dots before the place would make it wrong.
        if hidden.first().is_some_and(|range| range.start < start) {
            return None;
        }
        Some((shown_up_to(line.end)?, shown_up_to(start)?.len()..shown_up_to(span.end as usize)?.len()))
    }
}

/// `Deployment web, spec.replicas`.
fn field_of(finding: &Finding) -> String {
    let object = finding.subject.as_ref().map(|subject| format!("{} {}", subject.kind, subject.name).trim().to_owned());
    object.into_iter().chain(finding.path.clone()).collect::<Vec<_>>().join(", ")
}
