//! Findings as a SARIF 2.1.0 log, which code review tools show beside the lines they concern.

use std::collections::BTreeSet;
use std::path::{Component, Path};

use serde_json::{Value, json};

use super::arguments::shown;
use crate::model::Snapshot;
use crate::source::{Code, Finding, Fix, Span};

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
    if !finding.span.is_none() {
        result["locations"] = json!([{"physicalLocation": place(snapshot, finding.span)}]);
    }
    if !finding.related.is_empty() {
        let related = finding.related.iter().enumerate().map(|(id, related)| {
            json!({"id": id, "physicalLocation": place(snapshot, related.span), "message": {"text": related.label}})
        });
        result["relatedLocations"] = related.collect();
    }
    if let Some(Fix::Replace { title, span, text }) = &finding.fix {
        let replacement = json!({"deletedRegion": region(snapshot, *span), "insertedContent": {"text": text}});
        let change = json!({"artifactLocation": artifact(*span), "replacements": [replacement]});
        result["fixes"] = json!([{"description": {"text": title}, "artifactChanges": [change]}]);
    }
    result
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
    let shown = shown(span.file.path());
    let encode = |part: Component<'_>| {
        url::form_urlencoded::byte_serialize(part.as_os_str().as_encoded_bytes())
            .collect::<String>()
            .replace('+', "%20")
    };
    let relative = || Path::new(&shown).components().map(encode).collect::<Vec<_>>().join("/");
    json!({"uri": url::Url::from_file_path(&shown).map_or_else(|()| relative(), String::from)})
}
