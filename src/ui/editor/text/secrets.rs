//! Where a text holds the values of Secrets. Found from the text alone, so they are never shown for lack of a build.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::{Buffer, documents_around, indentation};
use crate::manifest::secret_ranges;
use crate::yaml::{Dialect, parse_str};

/// One byte wide, so that a masked line keeps the offsets of the real one.
const MASK: char = '*';

static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"kind["']?[ \t]*:[ \t]*["']?Secret(?-u:\b)|[sS]ecretGenerator"#).expect("a valid pattern")
});

pub struct Secrets {
    /// Sorted, and not overlapping.
    ranges: Vec<Range<usize>>,
    is_everything: bool,
}

impl Secrets {
    pub fn find(text: &str) -> Self {
        Self { ranges: find_within(text, 0..text.len()), is_everything: false }
    }

    /// For a file that a Secret is generated from, which its text does not tell.
    pub fn everything(text: &str) -> Self {
        Self { ranges: without_indentation(text, 0..text.len()).collect(), is_everything: true }
    }

    /// Catches up with the edits since a revision. After a single one, only its document is read again.
    pub fn follow(&mut self, buffer: &Buffer, revision: usize) {
        if self.is_everything {
            return *self = Self::everything(buffer.text());
        }
        let [change] = buffer.changes_since(revision) else { return *self = Self::find(buffer.text()) };
        let edited = documents_around(buffer.text(), change.follow_range(&change.range));
        self.ranges.iter_mut().for_each(|range| *range = change.follow_range(range));
        self.ranges.retain(|range| range.end < edited.start || range.start > edited.end);
        self.ranges.extend(find_within(buffer.text(), edited));
        self.ranges.sort_by_key(|range| range.start);
    }

    pub fn is_empty(&self) -> bool {
        self.ranges.is_empty()
    }

    /// The parts of `range` that are secret.
    pub fn within(&self, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let later = &self.ranges[self.ranges.partition_point(|secret| secret.end <= range.start)..];
        let touching = later.iter().take_while(move |secret| secret.start < range.end);
        touching.map(move |secret| secret.start.max(range.start)..secret.end.min(range.end))
    }

    /// A part of the text, with all that is secret in it masked.
    pub fn mask<'a>(&self, text: &'a str, range: Range<usize>) -> Cow<'a, str> {
        let mut part = Cow::Borrowed(&text[range.clone()]);
        for secret in self.within(range.clone()) {
            let masked: String =
                text[secret.clone()].bytes().map(|byte| if byte == b'\n' { '\n' } else { MASK }).collect();
            part.to_mut().replace_range(secret.start - range.start..secret.end - range.start, &masked);
        }
        part
    }
}

fn find_within(text: &str, range: Range<usize>) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut next = range.start;
    while let Some(declaration) = DECLARATION.find_at(&text[..range.end], next) {
        let document = documents_around(text, declaration.range());
        let mut values = in_document(&text[document.clone()]);
        values.sort_by_key(|value| value.start);
        values.dedup_by(|later, earlier| later.start < earlier.end);
        found.extend(values.into_iter().map(|value| document.start + value.start..document.start + value.end));
        next = document.end.min(range.end);
    }
    found
}

fn in_document(text: &str) -> Vec<Range<usize>> {
    let parsed = parse_str(text, Dialect::Kubectl);
    // `secret_ranges` hides all of a broken document, which would blind whoever is typing in it.
    let mut values = if parsed.is_broken() && !parsed.is_json() { Vec::new() } else { secret_ranges(&parsed) };
    if !parsed.findings.is_empty() {
        values.extend(by_indentation(text));
    }
    values.into_iter().flat_map(|value| without_indentation(text, value)).collect()
}

/// For text that does not parse: all that stands after or under a key that may hold secrets.
fn by_indentation(text: &str) -> Vec<Range<usize>> {
    let mut values = Vec::new();
    let (mut start, mut block_depth) = (0, None);
    for line in text.split_inclusive('\n') {
        let (depth, content) = (indentation(line).len(), line.trim());
        let key = content.split(':').next().unwrap_or_default().trim_start_matches("- ").trim_matches('"');
        let is_inside = |outer| depth > outer || (depth == outer && content.starts_with("- ")) || content.is_empty();
        if block_depth.is_some_and(is_inside) {
            values.push(start..start + line.len());
        } else if matches!(key, "data" | "stringData" | "literals") || key.ends_with("/last-applied-configuration") {
            block_depth = Some(depth);
            values.extend(line.find(':').map(|colon| start + colon + 1..start + line.len()));
        } else {
            block_depth = None;
        }
        start += line.len();
    }
    values
}

/// A value line by line, so that its shape stays visible.
fn without_indentation(text: &str, value: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut start = value.start;
    text.get(value).unwrap_or_default().split_inclusive('\n').filter_map(move |line| {
        let content = start + indentation(line).len()..start + line.trim_end().len();
        start += line.len();
        (!content.is_empty()).then_some(content)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn masked(text: &str) -> String {
        Secrets::find(text).mask(text, 0..text.len()).into_owned()
    }

    #[test]
    fn only_the_values_of_secrets_are_masked() {
        let file = |short: &str, long: &str| {
            format!(
                "kind: ConfigMap\ndata: {{a: b}}\n---\napiVersion: v1\nkind: Secret\nstringData:\n  a: {short}\n  b: {long}\ntype: x\n"
            )
        };
        assert_eq!(masked(&file("pw", "|\n    key")), file("**", "*\n    ***"));
    }

    #[test]
    fn so_they_are_in_json_lists_and_generators() {
        let list =
            |value: &str| format!(r#"{{"items":[{{"apiVersion":"v1","kind":"Secret","data":{{"a":{value}}}}}]}}"#);
        assert_eq!(masked(&list("\"pw\"")), list("****"));
        assert_eq!(masked("secretGenerator:\n- literals: [a=pw]\n"), "secretGenerator:\n- literals: [****]\n");
    }

    #[test]
    fn a_reference_to_a_secret_hides_nothing() {
        let text = "kind: Gateway\nref: {kind: Secret}\ndata: {a: b}\n";
        assert_eq!(masked(text), text);
    }

    #[test]
    fn a_typo_reveals_nothing() {
        let mut buffer = Buffer::marked("a: 1\n---\napiVersion: v1\nkind: Secret\ntype: ‸\ndata:\n  a: pw\n");
        let mut secrets = Secrets::find(buffer.text());
        buffer.type_text("[");
        secrets.follow(&buffer, 0);
        assert!(secrets.mask(buffer.text(), 0..buffer.text().len()).ends_with("type: [\ndata:\n  *****\n"));
    }
}
