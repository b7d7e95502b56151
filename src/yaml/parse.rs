//! A file to its documents. Each is read by itself, so a broken one spares the others.

use std::ops::Range;
use std::sync::Arc;

use super::builder::{Builder, Fault, MergeKeys, syntax_fault};
use super::{Dialect, Node, events, json};
use crate::source::{FileId, Finding, SourceText, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Syntax {
    Yaml,
    Json,
}

#[derive(Debug)]
pub struct ParsedFile {
    pub source: Arc<SourceText>,
    pub dialect: Dialect,
    /// Those that could be read and are not empty.
    pub documents: Vec<Document>,
    pub findings: Vec<Finding>,
    pub(super) syntax: Syntax,
    depends_on_dialect: bool,
}

#[derive(Clone, Debug)]
pub struct Document {
    pub root: Node,
    /// The text between the separators, comments included.
    pub range: Range<usize>,
}

impl ParsedFile {
    pub fn is_json(&self) -> bool {
        self.syntax == Syntax::Json
    }

    /// The same trees for `dialect`, unless it may read the text otherwise. Most files read alike in both.
    pub fn in_dialect(&self, dialect: Dialect) -> Option<Self> {
        if self.depends_on_dialect || !self.findings.is_empty() {
            return None;
        }
        Some(Self {
            dialect,
            source: self.source.clone(),
            documents: self.documents.clone(),
            findings: Vec::new(),
            ..*self
        })
    }

    /// Whether a document was left out because it could not be read.
    pub fn is_broken(&self) -> bool {
        self.findings.iter().any(|finding| finding.is_error() && finding.code != crate::source::Code::DuplicateKey)
    }

    /// The position in `documents` of the one that holds `offset`.
    pub fn document_at(&self, offset: usize) -> Option<usize> {
        let index = self.documents.partition_point(|document| document.range.start <= offset).checked_sub(1)?;
        (offset <= self.documents[index].range.end).then_some(index)
    }
}

pub fn parse(source: Arc<SourceText>, dialect: Dialect) -> ParsedFile {
    let (syntax, ranges) = match json::split(&source.text) {
        Some(ranges) => (Syntax::Json, ranges),
        None => (Syntax::Yaml, split_yaml(&source.text)),
    };
    let mut builder = Builder::new(dialect, MergeKeys::Apply);
    let mut documents = Vec::with_capacity(ranges.len());
    for range in ranges {
        match read_document(&source, range.clone(), syntax, &mut builder) {
            Ok(Some(root)) => {
                let fault = content_on_separator(&source, &range, &root);
                builder.depends_on_dialect |= fault.is_some();
                let is_first_line = range.start == 0 && source.text.starts_with("---");
                match fault.filter(|_| dialect == Dialect::Kubectl || !is_first_line) {
                    Some(fault) => builder.findings.push(*fault),
                    None => documents.push(Document { root, range }),
                }
            }
            Ok(None) => {}
            Err(fault) => builder.findings.push(*conflict_marker(&source, range).unwrap_or(fault)),
        }
    }
    let Builder { findings, depends_on_dialect, .. } = builder;
    ParsedFile { source, dialect, documents, findings, syntax, depends_on_dialect }
}

/// For text that is no file of its own, such as YAML inside a string. Spans are offsets into `text`.
pub fn parse_str(text: &str, dialect: Dialect) -> ParsedFile {
    parse(Arc::new(SourceText::new(FileId::of("<text>".as_ref()), text.to_owned())), dialect)
}

pub(super) fn read_document(
    source: &SourceText,
    range: Range<usize>,
    syntax: Syntax,
    builder: &mut Builder,
) -> Result<Option<Node>, Fault> {
    builder.start_document();
    match syntax {
        Syntax::Json => json::read(source, range, builder)?,
        Syntax::Yaml => events::read(source, range, builder)?,
    }
    Ok(builder.finish_document().filter(|root| !root.is_null()))
}

/// Cuts at lines that start with `---`, as kubectl does before it parses.
fn split_yaml(text: &str) -> Vec<Range<usize>> {
    let later_lines = memchr::memmem::find_iter(text.as_bytes(), b"\n---").map(|at| at + 1);
    let separators = text.starts_with("---").then_some(0).into_iter().chain(later_lines);
    let mut ranges = Vec::new();
    let mut start = 0;
    for separator in separators {
        let line = text[separator..].split_inclusive('\n').next().unwrap_or_default();
        let rest = line[3..].trim_start();
        let is_bare = rest.is_empty() || rest.starts_with('#');
        let before = &text[start..separator];
        let follows_directive = before.starts_with("%YAML") || before.contains("\n%YAML");
        if (is_bare || line[3..].starts_with([' ', '\t'])) && !follows_directive {
            ranges.push(start..separator);
            start = if is_bare { separator + line.len() } else { separator };
        }
    }
    ranges.push(start..text.len());
    // Files joined with `cat` keep their byte order marks.
    let without_bom =
        |range: Range<usize>| range.end - text[range.clone()].trim_start_matches('\u{feff}').len()..range.end;
    ranges.into_iter().map(without_bom).filter(|range| !range.is_empty()).collect()
}

/// Valid YAML that kubectl refuses. Only a manifest will ever meet kubectl.
fn content_on_separator(source: &SourceText, range: &Range<usize>, root: &Node) -> Option<Fault> {
    let preamble = &source.text[range.start..root.span.start as usize];
    let message = if preamble.starts_with("---") {
        "kubectl allows only a comment after `---`; start the document on the next line"
    } else if preamble.lines().any(|line| line.starts_with("%YAML")) {
        "kubectl does not take a `%YAML` directive; remove it"
    } else {
        return None;
    };
    root.get("kind").map(|_| syntax_fault(Span::new(source.id, range.start..range.start + 1), message))
}

fn conflict_marker(source: &SourceText, range: Range<usize>) -> Option<Fault> {
    let text = &source.text[range.clone()];
    let at_line_start = |&at: &usize| at == 0 || text[..at].ends_with('\n');
    let markers = ["<<<<<<< ", ">>>>>>> "].into_iter().flat_map(|marker| text.match_indices(marker));
    let start = range.start + markers.map(|(at, _)| at).find(at_line_start)?;
    let mut fault = syntax_fault(Span::new(source.id, start..start + 7), "the file has an unresolved merge conflict");
    fault.help = Some("keep one side and delete the `<<<<<<<`, `=======` and `>>>>>>>` lines".into());
    Some(fault)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::source::Code;
    use crate::yaml::fixture::node;

    fn faults(text: &str) -> Vec<(Code, usize, String)> {
        let parsed = parse_str(text, Dialect::Kubectl);
        let describe = |f: &Finding| (f.code, parsed.source.position(f.span.start as usize).line, f.message.clone());
        parsed.findings.iter().map(describe).collect()
    }

    #[test]
    fn a_broken_document_spares_the_others() {
        let text = "a: 1\n--- # next\nb: x: y\n---  \r\n\u{feff}c: 3";
        let roots: Vec<_> = parse_str(text, Dialect::Kubectl).documents.iter().map(|d| d.root.to_json()).collect();
        assert_eq!(roots, [json!({"a": 1}), json!({"c": 3})]);
        assert!(matches!(faults(text)[..], [(Code::YamlSyntax, 3, _)]));
    }

    #[test]
    fn a_repeated_key_is_reported_and_the_last_wins() {
        assert!(matches!(faults("a: 1\na: 2\n")[..], [(Code::DuplicateKey, 2, _)]));
        assert_eq!(parse_str("a: 1\na: 2\n", Dialect::Kubectl).documents[0].root, node("a: 2"));
    }

    #[test]
    fn the_dialects_differ_on_a_late_merge_key() {
        let text = "base: &b {p: 1, q: 1}\nuse: {p: 2, <<: *b, q: 2}";
        let read = |dialect| parse_str(text, dialect).documents[0].root.get("use").unwrap().to_json();
        assert_eq!(read(Dialect::Kubectl), json!({"p": 1, "q": 2}));
        assert_eq!(read(Dialect::Kustomize), json!({"p": 2, "q": 2}));
    }

    #[test]
    fn one_parse_serves_both_dialects_only_where_they_agree() {
        for dialect in [Dialect::Kubectl, Dialect::Kustomize] {
            let is_shared = |text| parse_str(text, dialect).in_dialect(Dialect::Kubectl).is_some();
            assert!(is_shared("---\na: [true, 'yes', 1, &n null, *n]\n"));
            for text in ["a: yes", "on: 1", "{<<: {a: 1}}", "a: 1\na: 2", "a: !!str 2001-01-01", "--- {kind: A}"] {
                assert!(!is_shared(text), "{text}");
            }
        }
    }

    #[test]
    fn aliases_may_expand_only_in_proportion_to_the_text() {
        let list = |item: &str, times| format!("[{}]", vec![item; times].join(","));
        let nested = format!("a: &a {}\nb: &b {}\nc: {}", list("x", 30), list("*a", 30), list("*b", 30));
        assert!(matches!(faults(&nested)[..], [(Code::LimitExceeded, 3, _)]));
        assert_eq!(faults(&format!("a: &a {}\nb: {}", list("x", 90), list("*a", 1000))), []);
    }

    #[test]
    fn json_streams_and_surrogate_pairs_are_read() {
        let parsed = parse_str("{\"a\":\"\\ud83d\\ude00\"}\n{\n\t\"b\": [1e3, null]}\n", Dialect::Kubectl);
        let roots: Vec<_> = parsed.documents.iter().map(|d| d.root.to_json()).collect();
        assert_eq!(roots, [json!({"a": "😀"}), json!({"b": [1000, null]})]);
    }

    #[test]
    fn alias_bombs_and_deep_nesting_stop_at_a_limit() {
        let layer = |n: usize| format!("l{n}: &l{n} [{}]\n", format!("*l{}, ", n - 1).repeat(9));
        let bomb = "l0: &l0 x\n".to_owned() + &(1..30).map(layer).collect::<String>();
        assert!(matches!(faults(&bomb)[..], [(Code::LimitExceeded, ..)]));
        assert!(matches!(faults(&"[".repeat(300))[..], [(Code::LimitExceeded, ..)]));
    }

    #[test]
    fn documents_between_lone_carriage_returns_are_not_lost_in_silence() {
        assert!(faults("a: 1\r---\rb: 2\r")[0].2.contains("would drop"));
    }

    #[test]
    fn causes_are_named() {
        let help = |text| parse_str(text, Dialect::Kubectl).findings[0].help.clone().unwrap();
        assert!(help("a:\u{a0}1\nb: 2\n").contains("no-break space") && help("```yaml\na: 1\n").contains("Markdown"));
        assert!(faults("a: 1\n<<<<<<< HEAD\nb: 1\n=======\nb: 2\n>>>>>>> main\n")[0].2.contains("merge conflict"));
        assert!(faults("a: &x [*x]")[0].2.contains("inside the value"));
        assert_eq!(faults("a: 1\nb: x\u{1b}\n")[0].1, 2);
    }

    #[test]
    fn what_kubectl_reads_and_newer_parsers_refuse_is_read() {
        let text = "a: \"it\\'s \\'so\\'\"\nb: [c:, 'd\\', e:]\nf: {g:}\n";
        let parsed = parse_str(text, Dialect::Kubectl);
        let expected = json!({"a": "it's 'so'", "b": ["c:", "d\\", "e:"], "f": {"g:": null}});
        assert_eq!((parsed.documents[0].root.to_json(), parsed.findings), (expected, Vec::new()));
    }

    #[test]
    fn what_only_newer_parsers_read_is_refused() {
        for text in ["a: [http://b/?c=d]", "a: \"b\\/c\"", "a: &l [{b: 1}]\nc: {<<: *l}"] {
            assert!(matches!(faults(text)[..], [(Code::YamlSyntax, ..)]), "{text}");
        }
        assert_eq!(faults("a: http://b/?c=d\ne: \"\\\\/\"\nf: ['?']\n"), []);
    }

    #[test]
    fn what_follows_a_document_end_is_dropped_with_a_warning() {
        let parsed = parse_str("a: 1\n...\nb: 2\n---\nc: 3\n... # done\n", Dialect::Kubectl);
        let roots: Vec<_> = parsed.documents.iter().map(|d| d.root.to_json()).collect();
        assert_eq!(
            (roots, parsed.findings.len(), parsed.is_broken()),
            (vec![json!({"a": 1}), json!({"c": 3})], 1, false)
        );
    }
}
