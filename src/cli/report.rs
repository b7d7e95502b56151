//! Findings for people, with an excerpt of their source, and for scripts.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use rustc_hash::FxHashMap;
use serde_json::json;

use super::arguments::shown;
use super::output::{self, Status};
use crate::host::Skipped;
use crate::manifest::secret_ranges;
use crate::model::Snapshot;
use crate::source::{FileId, Finding, Severity, Span, count, printable};
use crate::yaml::{Dialect, Documents};

/// Places named for a finding that repeats, before the rest are only counted.
const REPEATS_NAMED: usize = 5;
const FLOOD: usize = 12;
const LONGEST_EXCERPT: usize = 2000;

/// Prints what went wrong in reading and building, as every command but `check` does before its result.
pub fn reading(snapshot: &Snapshot) -> Status {
    findings(snapshot, &snapshot.reading_findings())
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
    let mut reporter = Reporter { snapshot, secrets: FxHashMap::default() };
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
    /// `None` for a file that may be secret throughout, such as a generator's env file.
    secrets: FxHashMap<FileId, Option<Vec<Range<usize>>>>,
}

impl Reporter<'_> {
    fn group(&mut self, finding: &Finding, repeats: &[&Finding]) -> Group<'static> {
        let safe = |text: &str| printable(text).into_owned();
        let level = match finding.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        let mut group = Group::with_title(level.primary_title(safe(&finding.message)).id(finding.code.name()));
        group = self.add_place(group, finding.span, AnnotationKind::Primary, safe(&field_of(finding)));
        for related in &finding.related {
            group = self.add_place(group, related.span, AnnotationKind::Context, safe(&related.label));
        }
        let also = |repeat: &&Finding| format!("also at {} {}", self.place(repeat.span), field_of(repeat));
        let rest = (repeats.len() > REPEATS_NAMED)
            .then(|| format!("and {} more like it; `-o json` lists each", repeats.len() - REPEATS_NAMED));
        let notes = repeats.iter().take(REPEATS_NAMED).map(also).chain(rest);
        group = group.elements(notes.map(|note| Level::NOTE.message(safe(note.trim_end()))).collect::<Vec<_>>());
        group.elements(finding.help.as_deref().map(|help| Level::HELP.message(safe(help))))
    }

    fn place(&self, span: Span) -> String {
        format!("{}:{}", shown(span.file.path()), self.snapshot.position(span).line)
    }

    fn add_place(&mut self, group: Group<'static>, span: Span, kind: AnnotationKind, label: String) -> Group<'static> {
        let path = printable(&shown(span.file.path())).into_owned();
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

    /// The span's first line and its part of that line, unless the line may hold a Secret's value.
    fn excerpt(&mut self, span: Span) -> Option<(String, Range<usize>)> {
        let source = self.snapshot.text(span.file).filter(|_| span.end > 0)?;
        let line = source
            .line_range(source.position(span.start as usize).line)
            .filter(|line| line.len() <= LONGEST_EXCERPT)?;
        let secrets = self.secrets.entry(span.file).or_insert_with(|| {
            let parsed = self.snapshot.files.parsed(span.file.path(), Dialect::Kubectl).ok()?;
            let is_text = parsed.documents.iter().any(|document| document.root.as_scalar().is_some());
            (!is_text && !self.snapshot.is_secret_input(span.file)).then(|| secret_ranges(&parsed))
        });
        let is_secret = secrets.as_ref()?.iter().any(|secret| secret.start <= line.end && line.start < secret.end);
        let shown_up_to =
            |offset: u32| Some(printable(source.text.get(line.start..line.end.min(offset as usize))?).len());
        let marked = shown_up_to(span.start)?..shown_up_to(span.end)?;
        (!is_secret).then(|| (printable(&source.text[line.clone()]).into_owned(), marked))
    }
}

/// `Deployment web, spec.replicas`.
fn field_of(finding: &Finding) -> String {
    let object = finding.subject.as_ref().map(|subject| format!("{} {}", subject.kind, subject.name).trim().to_owned());
    object.into_iter().chain(finding.path.clone()).collect::<Vec<_>>().join(", ")
}
