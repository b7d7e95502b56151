//! Findings as a SARIF 2.1.0 log, which code review tools show beside the lines they concern.

use std::collections::BTreeSet;
use std::path::{Component, Path};

use serde_json::{Value, json};

use super::arguments::shown;
use crate::deploy::TargetKind;
use crate::model::Snapshot;
use crate::source::{Code, FileId, Finding, Fix, Span};

const ENTRY_FILES: [&str; 4] = ["Chart.yaml", "kustomization.yaml", "kustomization.yml", "Kustomization"];

pub fn log(snapshot: &Snapshot, findings: &[&Finding]) -> Value {
    let codes: BTreeSet<_> = findings.iter().map(|finding| finding.code).collect();
    let driver = json!({
        "name": env!("CARGO_PKG_NAME"),
        "version": env!("CARGO_PKG_VERSION"),
        "rules": codes.into_iter().map(rule).collect::<Value>(),
    });
    let results: Value = findings.iter().map(|finding| result(snapshot, finding)).collect();
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}],
    })
}

fn rule(code: Code) -> Value {
    json!({"id": code, "shortDescription": {"text": code.summary()}, "defaultConfiguration": {"level": code.severity()}})
}

fn result(snapshot: &Snapshot, finding: &Finding) -> Value {
    let subject =
        finding.subject.as_ref().map(|subject| format!("{} {}", subject.kind, subject.name).trim().to_owned());
    let text = subject.into_iter().chain([finding.message.clone()]).collect::<Vec<_>>().join(": ");
    let text = finding.help.iter().fold(text, |text, help| format!("{text}\n{help}"));
    let mut result = json!({"ruleId": finding.code, "level": finding.severity, "message": {"text": text}});
    let mut related: Vec<_> = finding.related.iter().filter(|related| is_on_disk(related.span)).collect();
    // GitHub refuses a whole log for one result that is in no file of the repository.
    let span = match is_on_disk(finding.span) {
        true => finding.span,
        false if !related.is_empty() => related.remove(0).span,
        false => Span::start_of(nearest_file(snapshot, finding.span.file)),
    };
    result["locations"] = json!([{"physicalLocation": place(snapshot, span)}]);
    if !related.is_empty() {
        let related = related.iter().enumerate().map(|(id, related)| {
            json!({"id": id, "physicalLocation": place(snapshot, related.span), "message": {"text": related.label}})
        });
        result["relatedLocations"] = related.collect();
    }
    if let Some(Fix::Replace { title, span, text }) = &finding.fix
        && is_on_disk(*span)
    {
        let replacement = json!({"deletedRegion": region(snapshot, *span), "insertedContent": {"text": text}});
        let change = json!({"artifactLocation": artifact(*span), "replacements": [replacement]});
        result["fixes"] = json!([{"description": {"text": title}, "artifactChanges": [change]}]);
    }
    result
}

/// Standard input counts, for lack of anything better.
fn is_on_disk(span: Span) -> bool {
    span.file == FileId::STDIN || span.file.path().is_file()
}

/// For a program's output, the file that it was made from. For a finding about a flag, the first target's own file.
fn nearest_file(snapshot: &Snapshot, file: FileId) -> FileId {
    let targets = || snapshot.built.iter().map(|built| &built.target);
    let near = file.path().ancestors().take_while(|path| path.starts_with(&snapshot.root));
    let own = targets().map(|target| match target.kind {
        TargetKind::Files => target.files.first().unwrap_or(&target.path).as_path(),
        _ => target.path.as_path(),
    });
    let mut candidates = near
        .chain(own)
        .flat_map(|path| std::iter::once(path.to_owned()).chain(ENTRY_FILES.iter().map(move |name| path.join(name))));
    let found = candidates.find(|path| path.is_file());
    let any_read = || snapshot.files.texts_read().into_iter().find(|file| file.path().is_file());
    found.map(|path| FileId::of(&path)).or_else(any_read).unwrap_or(FileId::STDIN)
}

fn place(snapshot: &Snapshot, span: Span) -> Value {
    json!({"artifactLocation": artifact(span), "region": region(snapshot, span)})
}

fn region(snapshot: &Snapshot, span: Span) -> Value {
    let (start, end) = (snapshot.position(span), snapshot.position(Span { start: span.end, ..span }));
    json!({"startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column})
}

/// Relative to the working directory where the file is below it, so that a host can find it in the repository.
fn artifact(span: Span) -> Value {
    let shown = if span.file == FileId::STDIN { "stdin".to_owned() } else { shown(span.file.path()) };
    let encode = |part: Component<'_>| {
        url::form_urlencoded::byte_serialize(part.as_os_str().as_encoded_bytes())
            .collect::<String>()
            .replace('+', "%20")
    };
    let relative = || Path::new(&shown).components().map(encode).collect::<Vec<_>>().join("/");
    json!({"uri": url::Url::from_file_path(&shown).map_or_else(|()| relative(), String::from)})
}
