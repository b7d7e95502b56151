//! A plan as a pull-request comment. Text from manifests appears only as code, so it cannot link, mention or render.

use std::fmt::Write;

use super::{Entry, EntryKind, GroupedPlan, Section};
use crate::source::{count, printable};

/// GitHub takes 65,536 characters. This leaves room for a line that a job adds, and counts bytes, which are no fewer.
const MOST_BYTES: usize = 65_000;
/// Kept for each later section, so that a long one cannot crowd it out.
const SECTION_BYTES: usize = 4_000;
/// For the end of a section, with the line that says what was left out.
const CLOSING_BYTES: usize = 300;
const LONGEST_CODE: usize = 400;
/// Other changes are folded if there are more than these.
const OPEN_ENTRIES: usize = 3;
const MOST_NOTICES: usize = 10;

/// How much of an entry is shown.
#[derive(Clone, Copy)]
struct Detail {
    lines: usize,
    names: usize,
}

/// Each is tried in turn. If even the last is too long, entries are left out.
const DETAILS: [Detail; 3] =
    [Detail { lines: 100, names: 500 }, Detail { lines: 20, names: 30 }, Detail { lines: 6, names: 8 }];

pub fn markdown(plan: &GroupedPlan) -> String {
    let mut whole = DETAILS.into_iter().map(|detail| comment(plan, detail, usize::MAX));
    whole.find(|text| text.len() <= MOST_BYTES).unwrap_or_else(|| comment(plan, DETAILS[2], MOST_BYTES))
}

fn comment(plan: &GroupedPlan, detail: Detail, most_bytes: usize) -> String {
    let mut out = format!("### Plan: {}\n", plan.summary);
    for notice in plan.notices.iter().take(MOST_NOTICES) {
        _ = writeln!(out, "\n> {}", code(notice));
    }
    if plan.notices.len() > MOST_NOTICES {
        _ = writeln!(out, "\n> and {}", count(plan.notices.len() - MOST_NOTICES, "more warning"));
    }
    let sections: Vec<_> = plan.sections().collect();
    for (position, &(section, entries)) in sections.iter().enumerate() {
        let end = most_bytes - CLOSING_BYTES - (sections.len() - position - 1) * SECTION_BYTES;
        let total: usize = entries.iter().map(|entry| entry.titles.len()).sum();
        let is_folded = section > Section::Changes || section == Section::Changes && total > OPEN_ENTRIES;
        let title = section.title(position == 0);
        _ = match is_folded {
            true => writeln!(out, "\n<details><summary>{title} ({total})</summary>"),
            false => writeln!(out, "\n#### {title}"),
        };
        match section {
            Section::Images if plan.has_several_targets => {
                out += "\n| Image | From | To | In |\n| --- | --- | --- | --- |\n"
            }
            Section::Images => out += "\n| Image | From | To |\n| --- | --- | --- |\n",
            Section::Gaps => out += "\n",
            _ => {}
        }
        let mut left_out = total;
        for entry in entries {
            let text = entry_text(entry, detail, plan.has_several_targets);
            if out.len() + text.len() > end {
                break;
            }
            out += &text;
            left_out -= entry.titles.len();
        }
        if left_out > 0 {
            _ = writeln!(
                out,
                "\n**{left_out} more of these were left out** to fit a comment; `kubeloupe plan` prints all."
            );
        }
        if is_folded {
            out += "\n</details>\n";
        }
    }
    out
}

fn entry_text(entry: &Entry, detail: Detail, names_targets: bool) -> String {
    let places = Some(places(entry, detail)).filter(|places| names_targets && !places.is_empty());
    if let EntryKind::Image(change) = &entry.kind {
        let (name, sides) = change.columns();
        let [old, new] = sides.map(|side| side.map_or("none".to_owned(), |side| code(&side)));
        let cells = [code(name), old, new].into_iter().chain(places).map(|cell| cell.replace('|', "\\|"));
        return format!("| {} |\n", cells.collect::<Vec<_>>().join(" | "));
    }
    let is_sentence = !matches!(entry.kind, EntryKind::Objects { .. });
    let title = |title: &String| if is_sentence { sentence(title) } else { code(title) };
    let titles = listed(entry.titles.iter().map(title), detail.names);
    let places = places.map(|places| format!(" in {places}")).unwrap_or_default();
    if entry.section == Section::Gaps {
        return format!("- {titles}{places}\n");
    }
    let mut out = format!("\n**{}** {titles}{places}\n", entry.label());
    if !entry.remarks.is_empty() {
        out.push('\n');
    }
    for remark in entry.remarks.iter().take(detail.lines) {
        let text = if remark.kind.is_own_text() { remark.to_string() } else { sentence(&remark.to_string()) };
        _ = writeln!(out, "- {}: {text}", remark.kind.label());
    }
    if entry.remarks.len() > detail.lines {
        _ = writeln!(out, "- and {}", count(entry.remarks.len() - detail.lines, "more remark"));
    }
    out + &diff(entry, detail)
}

fn diff(entry: &Entry, detail: Detail) -> String {
    let (mut lines, mut fields) = (Vec::new(), entry.fields.iter());
    while lines.len() < detail.lines
        && let Some(field) = fields.next()
    {
        let path = shortened(&field.path.to_string());
        if let Some(changed) = field.changed_lines() {
            lines.push(format!("  {path}:"));
            lines.extend(changed.iter().take(detail.lines).map(|(sign, line)| format!("{sign}   {line}")));
            lines.extend((changed.len() > detail.lines).then(|| "    … and more lines".to_owned()));
            continue;
        }
        let (old, new) = field.excerpts();
        lines.extend(
            [('-', old), ('+', new)].into_iter().filter_map(|(sign, it)| Some(format!("{sign} {path}: {}", it?))),
        );
    }
    if fields.len() > 0 {
        lines.push(format!("  … and {}", count(fields.len(), "more field")));
    }
    if lines.is_empty() {
        return String::new();
    }
    let text = lines.join("\n");
    let fence = fence(&text, 3);
    format!("\n{fence}diff\n{text}\n{fence}\n")
}

/// `prod (web, mail), staging (web)`
fn places(entry: &Entry, detail: Detail) -> String {
    let names = |names: Vec<&str>| listed(names.into_iter().map(code), detail.names);
    let places = entry.places().into_iter().map(|(environments, ids)| match environments.is_empty() {
        true => names(ids),
        false => format!("{} ({})", names(environments), names(ids)),
    });
    listed(places, detail.names)
}

fn listed(names: impl ExactSizeIterator<Item = String>, most: usize) -> String {
    let rest = names.len().saturating_sub(most);
    let shown = names.take(most).collect::<Vec<_>>().join(", ");
    if rest == 0 { shown } else { format!("{shown} and {rest} more") }
}

/// A message may quote a manifest anywhere, so all of it is code.
fn sentence(text: &str) -> String {
    code(&text.replace('`', ""))
}

fn shortened(text: &str) -> String {
    let text = printable(text).replace('\n', " ");
    if text.len() <= LONGEST_CODE { text } else { format!("{}…", &text[..text.floor_char_boundary(LONGEST_CODE)]) }
}

fn code(text: &str) -> String {
    let text = shortened(text);
    let fence = fence(&text, 1);
    let padding = if fence.len() > 1 || text.is_empty() { " " } else { "" };
    format!("{fence}{padding}{text}{padding}{fence}")
}

/// More backticks than any run in `text`.
fn fence(text: &str, at_least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    "`".repeat(at_least.max(longest + 1))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::plan::tests::grouped;

    #[test]
    fn manifest_text_cannot_leave_its_code_span_or_block() {
        let role = |verb: &str| {
            let name = r#""a` @team\n# <img>""#;
            format!("{{apiVersion: x.io/v1, kind: Thing, metadata: {{name: {name}}}, verb: {verb}}}")
        };
        let text = markdown(&grouped(&role("get"), &role(r#""``` @team""#)));
        assert!(text.contains("** `` Thing a` @team # <img> ``\n"), "{text}");
        assert!(text.ends_with("````diff\n- verb: \"get\"\n+ verb: \"``` @team\"\n````\n"), "{text}");
    }

    #[test]
    fn a_comment_that_is_too_long_keeps_the_risks_and_counts_what_it_leaves_out() {
        let maps = |side: &str| -> String {
            let map = |n| {
                format!("---\n{{apiVersion: v1, kind: ConfigMap, metadata: {{name: m{n}}}, data: {{a: {side}{n}}}}}\n")
            };
            (0..1500).map(map).collect()
        };
        let namespace = "---\n{apiVersion: v1, kind: Namespace, metadata: {name: shop}}";
        let text = markdown(&grouped(&(maps("old") + namespace), &maps("new")));
        assert!(text.len() <= 65_536 && text.contains("**delete** `Namespace shop`") && text.ends_with("</details>\n"));
        let left_out = 1500 - text.matches("**update**").count();
        assert!(left_out > 0 && text.contains(&format!("**{left_out} more of these were left out**")));
    }
}
