//! Mistakes in values that Helm renders without a word.

use std::sync::LazyLock;

use regex::Regex;

use super::chart::Chart;
use super::inputs::{Inputs, Source};
use super::output::Output;
use super::values::printed;
use crate::source::{Code, Finding, Fix, nearest};
use crate::yaml::{FieldPath, Node, ScalarKind};

/// How Go prints a map. A type such as `map[string]string` has no colon in its brackets.
static PRINTED_MAP: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(^|[^A-Za-z0-9])map\[([A-Za-z0-9_./-]+:.*)?\]").expect("the pattern is valid"));

/// `is_whole` says that no dependency is missing, whose templates could use any key.
pub(super) fn check(inputs: &Inputs, output: &Output, is_whole: bool) -> Vec<Finding> {
    let mut findings = misread_versions(inputs, output);
    findings.extend(printed_maps(inputs, output));
    if is_whole {
        findings.extend(misspelled_keys(inputs));
    }
    findings
}

/// A tag such as `1.10`, which YAML reads as a number and a template prints as `1.1`.
fn misread_versions(inputs: &Inputs, output: &Output) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut decided = rustc_hash::FxHashSet::default();
    for leaf in inputs.leaves() {
        let name = leaf.path.last_key().unwrap_or_default().to_lowercase();
        if !name.ends_with("tag") && !name.ends_with("version") {
            continue;
        }
        let key = inputs.keys(&leaf).into_iter().next();
        let is_overridden = key.as_ref().is_some_and(|key| !decided.insert(key.clone()));
        let is_read_as_float = match leaf.source {
            Source::Layer(layer) => inputs.layers[layer].base.is_root() && !inputs.layers[layer].is_secret,
            Source::Defaults(_) | Source::Metadata(_) => true,
        };
        let Some(number) =
            leaf.node.as_scalar().filter(|scalar| matches!(scalar.kind, ScalarKind::Int | ScalarKind::Float))
        else {
            continue;
        };
        let Some(result) = printed(&leaf.node).filter(|_| is_read_as_float && !is_overridden) else { continue };
        let (written, text) = (&number.text, &output.text.text);
        let ends_tag = |(at, found): (usize, &str)| {
            !text[at + found.len()..].starts_with(|c: char| c.is_ascii_alphanumeric() || c == '.')
        };
        let as_bad_format = format!("%!s(float64={result})");
        let result = if text.contains(&as_bad_format) {
            as_bad_format
        } else if result != *written
            && [":", ":v"].iter().any(|before| text.match_indices(&format!("{before}{result}")).any(ends_tag))
        {
            result
        } else {
            continue;
        };
        let key = key.unwrap_or(leaf.path.clone());
        let message = format!("`{key}: {written}` is a number, so the chart prints the tag `{result}`");
        let fix =
            Fix::Replace { title: "put it in quotes".into(), span: leaf.node.span, text: format!("\"{written}\"") };
        let finding = Finding::new(Code::MisprintedValue, leaf.node.span, message);
        findings.push(finding.with_help(format!("put it in quotes: \"{written}\"")).with_fix(fix));
    }
    findings
}

fn printed_maps(inputs: &Inputs, output: &Output) -> Vec<Finding> {
    let mut findings = Vec::new();
    if !output.text.text.contains("map[") {
        return findings;
    }
    let has_secrets = inputs.layers.iter().any(|layer| layer.is_secret);
    for object in output.objects.iter().filter(|object| object.kind() != "CustomResourceDefinition") {
        object.root().walk(&mut |path, node| {
            let Some(text) = node.as_str().filter(|text| !text.contains('\n')) else { return };
            let Some(found) = PRINTED_MAP.find(text) else { return };
            let map = &text[found.start() + found.as_str().find("map[").unwrap_or(0)..found.end()];
            if inputs.mentions(map) {
                return;
            }
            let shown = if has_secrets || object.is_secret(path) || map.len() > 80 { "map[…]" } else { map };
            let message = format!("the chart printed a mapping as the text `{shown}`");
            let help = "give the value in the form that the template expects, or have the template use toYaml";
            findings.push(object.finding(Code::MisprintedValue, path, message).with_help(help));
        });
    }
    findings
}

/// Keys of the user's that no template reads, beside a key that one does and that is spelled nearly alike.
fn misspelled_keys(inputs: &Inputs) -> Vec<Finding> {
    let mut findings = Vec::new();
    for source in inputs.sources() {
        let (base, defining) = match source {
            Source::Layer(layer) if !inputs.layers[layer].is_secret => (&inputs.layers[layer].base, &inputs.charts[..]),
            Source::Defaults(0) if inputs.charts[0].is_own => (&FieldPath::ROOT, &inputs.charts[1..]),
            _ => continue,
        };
        let mut tree = Node::empty_map();
        super::parameter::set(&mut tree, base.steps(), inputs.tree(source).clone());
        tree.walk(&mut |path, node| {
            let known = if node.entries().is_empty() { Vec::new() } else { known_keys(defining, path) };
            for entry in
                node.entries().iter().filter(|entry| !known.is_empty() && !known.contains(&entry.key.text.as_str()))
            {
                let typed = entry.key.text.as_str();
                let without_digits = |key: &str| key.replace(|c: char| c.is_ascii_digit(), "");
                let Some(meant) = nearest(typed, known.iter().copied()).filter(|meant| node.get(meant).is_none())
                else {
                    continue;
                };
                let is_slip = without_digits(typed) != without_digits(meant) && typed.len().max(meant.len()) >= 3;
                if !is_slip || is_in_chart(inputs, defining, typed) || !is_read(inputs, meant) {
                    continue;
                }
                let span = entry.key.span.or(entry.value.span);
                let message = format!("the chart has no value `{}`, so it changes nothing", path.child(typed));
                let mut finding =
                    Finding::new(Code::UnknownValue, span, message).with_help(format!("did you mean `{meant}`?"));
                if !entry.key.span.is_none() {
                    finding.fix =
                        Some(Fix::Replace { title: format!("change it to `{meant}`"), span, text: meant.into() });
                }
                findings.push(finding);
            }
        });
    }
    findings
}

/// The keys that the charts' defaults have in the mapping at `path`.
fn known_keys<'a>(charts: &'a [Chart], path: &FieldPath) -> Vec<&'a str> {
    let mut keys = Vec::new();
    for chart in charts {
        for section in &chart.sections {
            if section.covers(path) {
                let inside: FieldPath = path.steps()[section.steps().len()..].iter().cloned().collect();
                keys.extend(
                    chart.values.at(&inside).into_iter().flat_map(Node::entries).map(|entry| entry.key.text.as_str()),
                );
            } else if section.parent().as_ref() == Some(path) {
                keys.extend(section.last_key());
            }
        }
    }
    keys
}

fn has_word(text: &[u8], word: &str) -> bool {
    let is_letter = |byte: Option<&u8>| byte.is_some_and(|byte| byte.is_ascii_alphanumeric() || *byte == b'_');
    let starts_word = |at: usize| word.starts_with('.') || !is_letter(text[..at].last());
    memchr::memmem::find_iter(text, word).any(|at| starts_word(at) && !is_letter(text.get(at + word.len())))
}

/// Whether a template reads the key by its name. Otherwise its mapping is passed on whole, with any keys.
fn is_read(inputs: &Inputs, key: &str) -> bool {
    let is_section =
        inputs.charts.iter().flat_map(|chart| &chart.sections).any(|section| section.last_key() == Some(key));
    is_section || inputs.charts.iter().flat_map(Chart::templates).any(|file| has_word(&file.bytes, &format!(".{key}")))
}

/// Optional keys often have no default, and show only in a template, the schema or a comment.
fn is_in_chart(inputs: &Inputs, defining: &[Chart], key: &str) -> bool {
    let spellings = [format!(".{key}"), format!("\"{key}\"")];
    let mut code = inputs
        .charts
        .iter()
        .flat_map(|chart| chart.templates().chain(chart.file("values.schema.json")).chain(chart.file("Chart.yaml")));
    code.any(|file| {
        has_word(&file.bytes, &spellings[0]) || memchr::memmem::find(&file.bytes, spellings[1].as_bytes()).is_some()
    }) || defining
        .iter()
        .filter_map(|chart| chart.file("values.yaml"))
        .any(|file| has_word(&file.bytes, &format!("{key}:")))
}
