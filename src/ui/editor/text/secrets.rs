//! Where a text holds the values of Secrets. Found from the text alone, so they are never shown for lack of a build.

use std::borrow::Cow;
use std::ops::Range;

use super::{Buffer, documents_around, indentation};
use crate::manifest::{Secrecy, secret_ranges};

/// One byte wide, so that a masked line keeps the offsets of the real one.
const MASK: char = '*';

pub struct Secrets {
    /// Sorted, and not overlapping.
    ranges: Vec<Range<usize>>,
    pub secrecy: Secrecy,
}

impl Secrets {
    pub fn find(text: &str) -> Self {
        Self::with_secrecy(text, Secrecy::ByText)
    }

    pub fn with_secrecy(text: &str, secrecy: Secrecy) -> Self {
        let ranges = match secrecy {
            Secrecy::Input => without_indentation(text, 0..text.len()).collect(),
            Secrecy::ByText | Secrecy::Patch => secrecy.ranges(text),
        };
        Self { ranges, secrecy }
    }

    /// Catches up with the edits since a revision. After a single one, only the documents around it are read again.
    pub fn follow(&mut self, buffer: &Buffer, revision: usize) {
        if self.secrecy != Secrecy::ByText {
            return *self = Self::with_secrecy(buffer.text(), self.secrecy);
        }
        let [change] = buffer.changes_since(revision) else { return *self = Self::find(buffer.text()) };
        let text = buffer.text();
        // A document with no kind may be the rest of the Secret before it, so an edit reaches the next one too.
        let edited = documents_around(text, change.follow_range(&change.range));
        let stale = documents_around(text, edited.start..text.ceil_char_boundary(edited.end + 1));
        let read_from = documents_around(text, stale.start.saturating_sub(1)..stale.end).start;
        self.ranges.iter_mut().for_each(|range| *range = change.follow_range(range));
        self.ranges.retain(|range| range.end < stale.start || range.start > stale.end);
        let found = secret_ranges(&text[read_from..stale.end]).into_iter();
        let found = found.map(|range| read_from + range.start..read_from + range.end);
        self.ranges.extend(found.filter(|range| range.start >= stale.start));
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
        assert_eq!(masked("secretGenerator:\n- literals: [a=pw]\n"), "secretGenerator:\n- literals: [a=**]\n");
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
        assert!(secrets.mask(buffer.text(), 0..buffer.text().len()).ends_with("type: [\ndata:\n  a: **\n"));
    }
}
