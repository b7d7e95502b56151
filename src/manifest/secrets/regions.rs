//! The parts of a text that may be a Secret, a generator of one or a patch to one.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::spelling::{is_data_key, is_like, is_like_secret, is_secret_kind, points_at_data};
use crate::yaml::{Dialect, Node, parse_str};

/// YAML in a string in a string is still parsed. Deeper, any sign of a Secret is enough.
const DEEPEST_EMBEDDING: usize = 2;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

// In a quoted text, a key may follow the escape for a line feed.
static KIND: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?-u:\b|\\n)[kK]ind[\\"' \t:]+[A-Za-z]+"#));
static DATA_KEY: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?i-u)(\b|\\n)data[\\"' \t]*:"#));
static SECRET_KEY: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?i-u)(string_?data|secretgenerators?|\bliterals)[\\"' \t]*:"#));
static CORE_VERSION: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?m-u)^apiVersion: *["']?v1\b"#));
static OPERATION: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?-u)\bop[\\"' \t]*:"#));
static POINTER: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?-u)[ :"']/\w+"#));

/// In order, and not overlapping.
pub(super) fn find(text: &str) -> Vec<Range<usize>> {
    find_at_depth(text, 0)
}

fn find_at_depth(text: &str, depth: usize) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut follows_secret = false;
    for range in documents(text) {
        let document = &text[range.clone()];
        let indicators = Indicators::of(document);
        // A stray `---` cuts a Secret in two, and leaves the second half without a kind.
        let may_be_rest = follows_secret && indicators.first_kind.is_none();
        let regions = match may_be_rest {
            true => std::iter::once(0..document.len()).collect(),
            false => in_document(document, &indicators, depth),
        };
        follows_secret = !may_be_rest && !regions.is_empty();
        found.extend(regions.into_iter().map(|region| range.start + region.start..range.start + region.end));
    }
    found
}

/// Without their separators, but with whatever follows one on its line.
fn documents(text: &str) -> Vec<Range<usize>> {
    let later = memchr::memmem::find_iter(text.as_bytes(), b"\n---").map(|at| at + 1);
    let (mut ranges, mut start) = (Vec::new(), 0);
    for at in text.starts_with("---").then_some(0).into_iter().chain(later) {
        if text[at + 3..].chars().next().is_none_or(char::is_whitespace) {
            ranges.push(start..at);
            start = at + 3;
        }
    }
    ranges.push(start..text.len());
    ranges
}

/// What a search of a document's text tells, without parsing it.
struct Indicators<'a> {
    first_kind: Option<&'a str>,
    /// Which a reference to a Secret does too.
    names_secret_kind: bool,
    has_data: bool,
    /// A key or a patch operation that is there for nothing but secret values.
    has_secret_field: bool,
    /// An object's data, and no kind to say that it is a ConfigMap's.
    has_data_of_no_kind: bool,
    /// Of the kinds of `v1`, only a ConfigMap and a Secret have data, and this is no ConfigMap.
    has_core_data: bool,
}

impl<'a> Indicators<'a> {
    fn of(text: &'a str) -> Self {
        let last_word = |found: regex::Match<'a>| found.as_str().rsplit(|c: char| !c.is_ascii_alphabetic()).next();
        let kinds: Vec<_> = KIND.find_iter(text).filter_map(last_word).collect();
        let data = DATA_KEY.find(text);
        let has_data = data.is_some();
        let starts_with_data = data.is_some_and(|data| !text[..data.start()].contains(':'));
        let is_object = || starts_with_data || text.contains("metadata") || text.contains("apiVersion");
        let has_data_pointer = || POINTER.find_iter(text).any(|found| points_at_data(&found.as_str()[1..]));
        let patches_data = (kinds.is_empty() || OPERATION.is_match(text)) && has_data_pointer();
        Self {
            first_kind: kinds.first().copied(),
            names_secret_kind: kinds.iter().any(|kind| is_secret_kind(kind)),
            has_data,
            has_secret_field: patches_data || SECRET_KEY.is_match(text),
            has_data_of_no_kind: has_data && kinds.is_empty() && is_object(),
            has_core_data: has_data
                && !kinds.iter().any(|kind| is_like(kind, "configmap"))
                && text.contains("\ndata:")
                && CORE_VERSION.is_match(text),
        }
    }

    /// Whether a document that cannot be parsed must be taken for a Secret.
    fn are_enough(&self, depth: usize) -> bool {
        let may_hold_one = |kind| is_secret_kind(kind) || holds_objects(kind);
        self.has_secret_field
            || (self.names_secret_kind && (self.has_data || self.first_kind.is_some_and(may_hold_one)))
            || (self.has_data_of_no_kind && depth == 0)
    }
}

fn holds_objects(kind: &str) -> bool {
    kind.ends_with("List") || matches!(kind, "Kustomization" | "Component")
}

fn in_document(text: &str, indicators: &Indicators<'_>, depth: usize) -> Vec<Range<usize>> {
    if indicators.has_core_data {
        return std::iter::once(0..text.len()).collect();
    }
    if !indicators.has_secret_field && !indicators.names_secret_kind && !indicators.has_data_of_no_kind {
        return Vec::new();
    }
    let parsed = (depth <= DEEPEST_EMBEDDING).then(|| parse_str(text, Dialect::Kubectl));
    let Some(parsed) = parsed.filter(|parsed| parsed.findings.is_empty()) else {
        return indicators.are_enough(depth).then_some(0..text.len()).into_iter().collect();
    };
    let mut regions = commented_secrets(text);
    for document in &parsed.documents {
        let root = &document.root;
        let is_text = root.as_scalar().is_some();
        if is_secret_document(root, indicators) || (is_text && indicators.are_enough(depth)) {
            regions.push(document.range.clone());
            continue;
        }
        let before = regions.len();
        collect(root, depth, &mut regions);
        if regions.len() > before && root.text_of("kind").is_none_or(holds_objects) {
            // A line that lost all its indentation lands at the top level.
            let strays = root.entries().iter().filter(|entry| {
                entry.value.as_scalar().is_some() || is_data_key(&entry.key.text) || entry.key.text == "value"
            });
            regions.extend(strays.map(|entry| entry.key.span.range().start..entry.value.span.range().end));
        }
    }
    merged_with_comments(text, regions)
}

fn is_secret_document(root: &Node, indicators: &Indicators<'_>) -> bool {
    let has_data = root.entries().iter().any(|entry| is_data_key(&entry.key.text));
    let is_custom = root.text_of("apiVersion").is_some_and(|version| version.contains('.'));
    match root.text_of("kind").filter(|kind| kind.chars().all(|c| c.is_ascii_alphanumeric()) && !kind.is_empty()) {
        Some(kind) => is_secret_kind(kind) && (has_data || !is_custom),
        None if has_data => root.get("metadata").or(root.get("apiVersion")).is_some(),
        None => root.get("metadata").is_some() && indicators.names_secret_kind,
    }
}

fn collect(node: &Node, depth: usize, regions: &mut Vec<Range<usize>>) {
    let embeds_secret = |node: &Node| {
        node.as_str().is_some_and(|text| text.contains(':') && !find_at_depth(text, depth + 1).is_empty())
    };
    if node.is_alias || node.text_of("kind") == Some("ConfigMapGenerator") {
        return;
    }
    let patches_secret =
        node.get("patch").is_some_and(|patch| match node.dig(&["target", "kind"]).and_then(Node::text) {
            Some(kind) if is_like_secret(kind) => true,
            Some("ConfigMap") => false,
            _ => embeds_secret(patch),
        });
    if patches_secret || is_nested_secret(node) || is_data_operation(node) || embeds_secret(node) {
        return regions.push(node.span.range());
    }
    for item in node.items() {
        collect(item, depth, regions);
    }
    for entry in node.entries() {
        match entry.key.text.as_str() {
            // The second is a schema's, which describes `stringData` and has no values.
            "configMapGenerator" | "properties" => {}
            "patch" if entry.value.as_scalar().is_some() => {}
            "sourceValue" if replaces_in_secret(node) => {
                regions.push(entry.key.span.range().start..entry.value.span.range().end);
            }
            key if key == "literals" || is_like(key, "stringdata") || is_like(key, "secretgenerator") => {
                regions.push(entry.key.span.range().start..entry.value.span.range().end);
            }
            _ => collect(&entry.value, depth, regions),
        }
    }
}

fn replaces_in_secret(replacement: &Node) -> bool {
    let targets = replacement.get("targets").into_iter().flat_map(Node::items);
    targets.filter_map(|target| target.dig(&["select", "kind"])?.text()).any(is_like_secret)
}

/// A reference has the kind too, but neither metadata nor data.
fn is_nested_secret(node: &Node) -> bool {
    let has = |test: fn(&str) -> bool| node.entries().iter().any(|entry| test(&entry.key.text));
    let (has_metadata, has_data) = (has(|key| key == "metadata"), || has(is_data_key));
    match node.text_of("kind") {
        Some(kind) => is_secret_kind(kind) && (has_metadata || has_data()),
        None => has_metadata && node.text_of("apiVersion") == Some("v1") && has_data(),
    }
}

/// A JSON patch does not say what it is for, so one to a ConfigMap's data counts too.
fn is_data_operation(node: &Node) -> bool {
    node.get("op").or(node.get("value")).is_some()
        && node.get("name").is_none()
        && node
            .entries()
            .iter()
            .any(|entry| entry.key.text != "value" && entry.value.text().is_some_and(points_at_data))
}

/// Runs of comment lines that hold a Secret which was commented out.
fn commented_secrets(text: &str) -> Vec<Range<usize>> {
    let lines: Vec<_> = super::values::lines(text, 0..text.len()).collect();
    let is_comment = |line: &Range<usize>| text[line.clone()].starts_with('#');
    let runs = lines.chunk_by(|a, b| is_comment(a) == is_comment(b)).filter(|run| is_comment(&run[0]));
    let holds_secret = |run: &Range<usize>| {
        let indicators = Indicators::of(&text[run.clone()]);
        (indicators.names_secret_kind && indicators.has_data) || SECRET_KEY.is_match(&text[run.clone()])
    };
    runs.map(|run| run[0].start..run[run.len() - 1].end).filter(holds_secret).collect()
}

/// Each takes in the comments after it, where former values are often kept.
fn merged_with_comments(text: &str, mut regions: Vec<Range<usize>>) -> Vec<Range<usize>> {
    regions.retain(|region| !region.is_empty());
    regions.sort_by_key(|region| region.start);
    let mut merged: Vec<Range<usize>> = Vec::new();
    for mut region in regions {
        if merged.last().is_some_and(|last| region.end <= last.end) {
            continue;
        }
        while let Some(comment) = text.get(region.end..).and_then(|rest| rest.trim_start().strip_prefix('#')) {
            region.end = text.len() - comment.len() + comment.find('\n').unwrap_or(comment.len());
        }
        match merged.last_mut() {
            Some(last) if region.start < last.end => last.end = region.end,
            _ => merged.push(region),
        }
    }
    merged
}
