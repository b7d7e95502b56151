//! The template and the values behind any rendered field, found without running Helm.
//!
//! A line of the template counts if it has the field's key in the field's column. A `.Values` key on it counts only if
//! it holds what was printed. Where several lines fit, none is named.

use std::sync::LazyLock;

use regex::Regex;

use super::inputs::{Inputs, merged};
use super::{Origin, RenderedChart, values};
use crate::source::Span;
use crate::tools::Programs;
use crate::yaml::{FieldPath, Node, Step};

static VALUES_KEY: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\.Values\.(\w+(?:\.\w+)*)").expect("the pattern is valid"));

#[derive(Clone, Debug, PartialEq)]
pub struct FieldOrigin {
    /// The line that prints the field, or [`Span::start_of`] the template if that is not known.
    pub template: Span,
    pub values: Vec<Origin>,
}

/// A line of a template that starts with a key.
struct KeyLine<'a> {
    position: usize,
    /// What follows the colon.
    rest: &'a str,
}

impl RenderedChart {
    /// For the value at this place of the output.
    pub fn field_origin(&self, span: Span, programs: &dyn Programs) -> Option<FieldOrigin> {
        let name = self.output.template_at(span)?;
        let (chart, file) = name.find(&self.inputs.charts)?;
        let template = self.inputs.charts[chart].text(file, programs)?;
        let root = self
            .output
            .objects
            .iter()
            .map(|object| object.root())
            .find(|root| root.span.touches(span.range().start))?;
        let (path, section) = (root.path_at(span.range().start), name.split().0);
        let (lines, all_values): (Vec<_>, _) = (template.text.lines().collect(), self.inputs.all_values());
        let line_span = |line: &KeyLine<'_>| Some(Span::new(template.id, template.line_range(line.position + 1)?));
        let mut origin = FieldOrigin { template: Span::start_of(template.id), values: self.traced_origins(span, name) };
        for depth in (1..=path.steps().len()).rev() {
            let (above, below) = path.steps().split_at(depth);
            let (above, below): (FieldPath, FieldPath) =
                (above.iter().cloned().collect(), below.iter().cloned().collect());
            let (Some(key), Some(printed)) = (above.steps().last().and_then(Step::as_key), root.at(&above)) else {
                continue;
            };
            let before = &self.output.text.text[..root.locate_key(&above).range().start];
            let column = before.len() - before.rfind('\n').map_or(0, |at| at + 1);
            let candidates = key_lines(&lines, key, column);
            let suppliers = |line: &KeyLine<'_>| -> Vec<Origin> {
                let supplier = |key: FieldPath| {
                    let (key, value) =
                        look_up(&all_values, &section, key).filter(|(_, value)| supplies(value, printed))?;
                    Some(Origin { span: value.locate(&below), key: Some(key.join(&below)) })
                };
                keys_near(&lines, line).into_iter().filter_map(supplier).collect()
            };
            let fits = |line: &&KeyLine<'_>| {
                !suppliers(line).is_empty() || printed.text() == Some(line.rest.trim_matches(['"', '\'']))
            };
            let mut fitting: Vec<_> = candidates.iter().filter(fits).collect();
            if fitting.is_empty() && below.is_root() {
                fitting.extend(candidates.iter().filter(|line| line.rest.contains("{{")));
            }
            if let [line] = fitting[..] {
                origin.template = line_span(line)?;
                if origin.values.is_empty() {
                    origin.values = suppliers(line);
                }
                break;
            }
        }
        Some(origin)
    }
}

impl Inputs {
    /// Those of all charts, each under its keys, with the user's on top.
    fn all_values(&self) -> Node {
        let mut all = Node::empty_map();
        for chart in self.charts.iter().rev() {
            for section in &chart.sections {
                if let Some(place) = all.make(section) {
                    values::merge(place, &chart.values);
                }
            }
        }
        merged(all, &self.layers)
    }
}

fn key_lines<'a>(lines: &[&'a str], key: &str, column: usize) -> Vec<KeyLine<'a>> {
    let read = |(position, line): (usize, &&'a str)| {
        let (indent, text) = line.split_at_checked(column)?;
        let rest = text.strip_prefix(key)?.strip_prefix(':')?.trim();
        indent.chars().all(|c| c == ' ' || c == '-').then_some(KeyLine { position, rest })
    };
    lines.iter().enumerate().filter_map(read).collect()
}

/// The `.Values` keys on the line, in a `with` just above it, and in a block that starts below it.
fn keys_near(lines: &[&str], line: &KeyLine<'_>) -> Vec<FieldPath> {
    let above = lines[..line.position].last().copied().filter(|above| above.contains("with "));
    let below =
        lines.get(line.position + 1).copied().filter(|below| line.rest.is_empty() && below.trim().starts_with("{{"));
    let found = [above, Some(line.rest), below].into_iter().flatten().flat_map(|text| VALUES_KEY.captures_iter(text));
    let mut keys: Vec<_> = found.map(|found| FieldPath::of_keys(&found[1].split('.').collect::<Vec<_>>())).collect();
    keys.dedup();
    keys
}

/// The value that a template of the chart at `section` gets, with its key from the top chart, whose `global` wins.
fn look_up<'a>(values: &'a Node, section: &FieldPath, key: FieldPath) -> Option<(FieldPath, &'a Node)> {
    let is_global = FieldPath::of_keys(&["global"]).covers(&key) && values.at(&key).is_some();
    let key = if is_global { key } else { section.join(&key) };
    values.at(&key).map(|value| (key, value))
}

/// A string may be only a part of what is printed.
fn supplies(value: &Node, printed: &Node) -> bool {
    let is_part =
        value.as_str().zip(printed.text()).is_some_and(|(part, whole)| !part.is_empty() && whole.contains(part));
    is_part || prints_as(value, printed)
}

fn prints_as(value: &Node, printed: &Node) -> bool {
    match (value.as_map(), value.as_list()) {
        (Some(map), _) => {
            map.entries.len() == printed.entries().len()
                && map.entries.iter().all(|own| printed.get(&own.key.text).is_some_and(|it| prints_as(&own.value, it)))
        }
        (_, Some(items)) => {
            items.len() == printed.items().len()
                && items.iter().zip(printed.items()).all(|(own, it)| prints_as(own, it))
        }
        _ => value == printed || value.text().is_some() && value.text() == printed.text(),
    }
}
