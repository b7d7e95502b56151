//! `explain` for people.

use crate::analysis::explain::{Alteration, Explanation, Fact, Field, FieldChange, Row};
use crate::cli::output::{ACCENT, BAD, GOOD, QUIET, STRONG, WARNING, paint};
use crate::manifest::Gvk;
use crate::source::{count, printable};

const WIDTH: usize = 100;

pub fn heading(explanation: &Explanation, field: &Field) -> String {
    let line = |label: &str, text: &str| format!("{}{text}\n", paint(STRONG, format!("{:12}", label.to_uppercase())));
    let fact = |fact: Fact| line(fact.label, &printable(&fact.text));
    let mut text = line("kind", &printable(&explanation.gvk.to_string()));
    if field.path.is_root() || explanation.kind.is_none() {
        text.extend(explanation.facts().into_iter().map(fact));
    }
    if !field.path.is_root() {
        text += &line("field", &summary(explanation, field, &field.path.to_string()));
    }
    text.extend(field.facts().into_iter().filter(|_| !field.path.is_root()).map(fact));
    text.extend(field.description().map(|description| format!("\n{}", wrap(&description, 2))));
    text
}

/// Each field with all that is known of it.
pub fn described(explanation: &Explanation, rows: &[Row]) -> String {
    let entry = |Row { field, .. }: &Row| {
        let description = wrap(&field.description().unwrap_or_default(), 4);
        let fact = |fact: Fact| format!("    {} {}\n", paint(QUIET, format!("{}:", fact.label)), printable(&fact.text));
        let facts: String = field.facts().into_iter().map(fact).collect();
        format!("  {}\n{description}{facts}", summary(explanation, field, field.name()))
    };
    section("FIELDS", &rows.iter().map(entry).collect::<Vec<_>>().join("\n"))
}

pub fn tree(explanation: &Explanation, rows: &[Row]) -> String {
    let is_folded = |row: &Row| !row.is_open && row.field.has_children();
    let line = |row: &Row| {
        let fold = if is_folded(row) { paint(QUIET, " ...") } else { String::new() };
        format!("{}{}{fold}\n", "  ".repeat(row.depth + 1), summary(explanation, &row.field, row.field.name()))
    };
    let hint = rows.iter().find(|row| is_folded(row)).map(|row| {
        let query = format!("{}.{}", explanation.gvk.kind, row.field.path).replace("[*]", "");
        format!("\n{}\n", paint(QUIET, format!("To open a field that ends in dots, name it: {query}")))
    });
    section("FIELDS", &rows.iter().map(line).chain(hint).collect::<String>())
}

pub fn matches(explanation: &Explanation, rows: &[Row]) -> String {
    let line = |Row { field, .. }: &Row| format!("  {}\n", summary(explanation, field, &field.path.to_string()));
    let lines: String = rows.iter().filter(|row| row.is_match).map(line).collect();
    if lines.is_empty() { "\nNo field matches.\n".into() } else { section("FIELDS", &lines) }
}

pub fn changes(old: &Gvk, new: &Gvk, changes: &[FieldChange]) -> String {
    let line = |change: &FieldChange| {
        let style = match change.alteration {
            Alteration::Added => GOOD,
            Alteration::Removed => BAD,
            _ => WARNING,
        };
        let mut types: Vec<_> = change.old_type.iter().chain(&change.new_type).map(|it| format!("<{it}>")).collect();
        types.dedup();
        let (what, path) = (format!("{:12}", change.alteration.label()), &change.field.path);
        format!("  {} {} {}\n", paint(style, what), paint(STRONG, path), paint(QUIET, types.join(" -> ")))
    };
    let title = format!("{} from {} to {}: {}", new.kind, old.version, new.version, count(changes.len(), "difference"));
    format!("{}\n{}", printable(&title), changes.iter().map(line).collect::<String>())
}

fn section(title: &str, body: &str) -> String {
    if body.is_empty() { String::new() } else { format!("\n{}\n{body}", paint(STRONG, title)) }
}

/// One line: the name, the type and what stands out.
fn summary(explanation: &Explanation, field: &Field, name: &str) -> String {
    let mark = explanation.marks.at(&field.path);
    let parts = [
        Some(paint(STRONG, name)),
        Some(paint(QUIET, format!("<{}>", field.type_label()))),
        field.required.then(|| paint(WARNING, "required")),
        field.is_immutable().then(|| paint(WARNING, "immutable")),
        (field.inferred && explanation.kind.is_some()).then(|| paint(QUIET, "inferred")),
        field.shape.map(|shape| paint(GOOD, format!("({})", shape.label()))),
        mark.map(|mark| paint(ACCENT, format!("[{}: {}]", mark.label(), mark.reach_label()))),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

/// Breaks long lines and keeps the author's own, which may be a list or an example.
fn wrap(text: &str, indent: usize) -> String {
    let mut wrapped = String::new();
    for line in printable(text.trim()).lines() {
        let margin = " ".repeat(indent + line.len() - line.trim_start().len());
        let mut used = 0;
        for word in line.split_whitespace() {
            let width = word.chars().count();
            if used > 0 && margin.len() + used + width > WIDTH {
                wrapped.push('\n');
                used = 0;
            }
            wrapped.extend([if used == 0 { &margin } else { " " }, word]);
            used += width + 1;
        }
        wrapped.push('\n');
    }
    wrapped
}
