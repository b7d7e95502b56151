//! A kind's fields as one web page that needs no other file and no network.
//!
//! All that comes from a schema goes through `escape`, so a description is text and never markup. The page reads and
//! folds without its script, which adds only the search.

use std::cell::Cell;

use super::{Explanation, Fact, Field, Filter, Row, reflow, rows};
use crate::source::printable;

/// Past this many, fields are listed without those inside them.
const MOST_OPENED_FIELDS: usize = 10_000;
const STYLE: &str = include_str!("../../../assets/explain/page.css");
const SCRIPT: &str = include_str!("../../../assets/explain/page.js");

/// The fields below `top` that pass `filter`. `example` is YAML.
pub fn page(explanation: &Explanation, top: &Field, filter: &Filter, example: Option<&str>) -> String {
    let opened = Cell::new(0);
    let opens = |_: &Field| opened.replace(opened.get() + 1) < MOST_OPENED_FIELDS;
    let rows = if filter.is_empty() { rows(top, &opens) } else { filter.rows(top, &explanation.marks) };
    let gvk = &explanation.gvk;
    let title = escape(&if top.path.is_root() { gvk.kind.to_string() } else { format!("{}.{}", gvk.kind, top.path) });
    let api_version = escape(&gvk.api_version());
    let (about, description) = (facts(&explanation.facts()), description(top));
    let fields = fields(explanation, &rows, !filter.is_empty());
    let notice = match opened.get() > MOST_OPENED_FIELDS {
        true => format!("<p class=\"quiet\">Only the first {MOST_OPENED_FIELDS} nested fields are shown whole.</p>\n"),
        false => String::new(),
    };
    let example = example.map(|text| format!("<h2>A minimal example</h2>\n<pre>{}</pre>\n", escape(text)));
    let example = example.unwrap_or_default();
    format!(
        r#"<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{title} · {api_version}</title>
<style>
{STYLE}</style>
</head>
<body>
<h1>{title} <span class="type">{api_version}</span></h1>
{description}{about}
<h2>Fields</h2>
<div id="tools" hidden>
<input id="search" type="search" placeholder="Search fields" aria-label="Search fields">
<button id="unfold">Unfold all</button>
<button id="fold">Fold all</button>
</div>
{notice}<div id="fields">
{fields}</div>
<p id="no-match" class="quiet" hidden>No field matches.</p>
{example}<script>
{SCRIPT}</script>
</body>
</html>
"#
    )
}

/// `rows` are siblings, each followed by the rows below it.
fn fields(explanation: &Explanation, rows: &[Row], opens_all: bool) -> String {
    let depth = rows.first().map_or(0, |row| row.depth);
    let mut html = String::new();
    for (Row { field, .. }, below) in rows.chunk_by(|_, next| next.depth > depth).filter_map(<[Row]>::split_first) {
        let (path, summary) = (escape(&field.path.to_string()), summary(explanation, field));
        let body = description(field) + &facts(&field.facts());
        let is_open = opens_all || (depth == 0 && !field.is_folded() && !matches!(field.name(), "metadata" | "status"));
        html += &if below.is_empty() {
            format!("<div class=\"field\" data-path=\"{path}\"><div class=\"head\">{summary}</div>{body}</div>\n")
        } else {
            let (open, inner) = (if is_open { " open" } else { "" }, fields(explanation, below, opens_all));
            format!(
                "<details class=\"field\" data-path=\"{path}\"{open}><summary>{summary}</summary>{body}\n{inner}</details>\n"
            )
        };
    }
    html
}

fn summary(explanation: &Explanation, field: &Field) -> String {
    let span = |class: &str, text: &str| format!("<span class=\"{class}\">{}</span>", escape(text));
    let mark = explanation.marks.at(&field.path);
    let parts = [
        Some(span("name", field.name())),
        Some(span("type", &field.type_label())),
        field.required.then(|| span("tag warning", "required")),
        field.is_immutable().then(|| span("tag warning", "immutable")),
        field.inferred.then(|| span("tag", "inferred")),
        field.shape.map(|shape| span("tag shape", shape.label())),
        mark.map(|mark| span("tag mark", &format!("{}: {}", mark.label(), mark.reach_label()))),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

fn description(field: &Field) -> String {
    field.description().map(|text| format!("<p>{}</p>", escape(&reflow(&text)))).unwrap_or_default()
}

fn facts(facts: &[Fact]) -> String {
    let items: String =
        facts.iter().map(|fact| format!("<dt>{}</dt><dd>{}</dd>", fact.label, escape(&fact.text))).collect();
    if items.is_empty() { items } else { format!("<dl>{items}</dl>") }
}

fn escape(text: &str) -> String {
    printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::explain::fixture::{root_of, widget};

    #[test]
    fn names_descriptions_and_defaults_stay_text() {
        let root =
            root_of(r#"'a"><i>': {type: string, default: <u>, description: '<script>alert(1)</script> & co'}"#, &[]);
        let explanation = Explanation { gvk: widget(), kind: None, root, marks: Default::default(), object_count: 0 };
        let html = page(&explanation, &explanation.root, &Filter::default(), Some("a: <b>"));
        assert!(html.contains("<p>&lt;script&gt;alert(1)&lt;/script&gt; &amp; co</p>"));
        assert!(html.contains(r#"<span class="name">a&quot;&gt;&lt;i&gt;</span>"#));
        assert_eq!(
            ["<script", "<i>", "<u>", "<b>", "src=", "href="].map(|it| html.matches(it).count()),
            [1, 0, 0, 0, 0, 0]
        );
    }
}
