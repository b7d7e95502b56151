//! Merging values as Helm does, and printing them as a template does.

use rustc_hash::FxHashMap;

use crate::source::{Code, Finding};
use crate::yaml::{Node, ParsedFile, ScalarKind};

/// Mappings merge, and all else is replaced.
pub fn merge(base: &mut Node, over: &Node) {
    let (Some(map), Some(over)) = (base.as_map_mut(), over.as_map()) else { return *base = over.clone() };
    let positions: FxHashMap<_, _> =
        map.entries.iter().enumerate().map(|(position, entry)| (entry.key.text.clone(), position)).collect();
    for entry in &over.entries {
        match positions.get(&entry.key.text) {
            Some(&position) => merge(&mut map.entries[position].value, &entry.value),
            None => map.entries.push(entry.clone()),
        }
    }
}

pub(super) fn merge_documents(roots: &[Node]) -> Result<Node, Box<Finding>> {
    let mut merged: Option<Node> = None;
    for root in roots.iter().filter(|root| !root.is_null()) {
        if root.as_map().is_none() {
            let message = format!("Helm values must be a mapping, and this is {}", root.type_name());
            return Err(Box::new(Finding::new(Code::BuildFailed, root.span, message)));
        }
        match &mut merged {
            Some(merged) => merge(merged, root),
            None => merged = Some(root.clone()),
        }
    }
    Ok(merged.unwrap_or_else(Node::empty_map))
}

/// Helm accepts a repeated key.
pub fn of_file(file: &ParsedFile) -> Result<Node, Box<Finding>> {
    if let Some(fault) = file.findings.iter().find(|finding| finding.is_error() && finding.code != Code::DuplicateKey) {
        return Err(Box::new(fault.clone()));
    }
    merge_documents(&file.documents.iter().map(|document| document.root.clone()).collect::<Vec<_>>())
}

/// A string or a number from a values file, as `{{ . }}` prints it. Helm reads every such number as a float.
pub(super) fn printed(value: &Node) -> Option<String> {
    let scalar = value.as_scalar()?;
    if scalar.kind == ScalarKind::String {
        return Some(scalar.text.to_string());
    }
    let number = scalar.as_f64()?;
    let scientific = format!("{number:e}");
    let (digits, exponent) = scientific.split_once('e')?;
    let exponent: i32 = exponent.parse().ok()?;
    Some(if (-4..6).contains(&exponent) { number.to_string() } else { format!("{digits}e{exponent:+03}") })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::fixture::node;

    #[test]
    fn mappings_merge_and_lists_and_nulls_replace() {
        let mut values = node("{a: {b: 1, c: 2}, l: [1, 2], d: {e: 1}}");
        merge(&mut values, &node("{a: {c: 3}, l: [9], d: null, f: 1}"));
        assert_eq!(values, node("{a: {b: 1, c: 3}, l: [9], d: null, f: 1}"));
    }

    #[test]
    fn numbers_print_as_floats() {
        let texts =
            ["1.10", "2.0", "999999", "1000000", "20240131", "'1.10'"].map(|text| printed(&node(text)).unwrap());
        assert_eq!(texts, ["1.1", "2", "999999", "1e+06", "2.0240131e+07", "1.10"]);
    }
}
