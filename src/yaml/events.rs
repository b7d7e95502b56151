//! The one boundary to the YAML parser.

use std::ops::Range;
use std::panic::AssertUnwindSafe;

use base64::Engine;
use libyaml_safer::{Encoding, EventData, MappingStyle, Parser, ScalarStyle, SequenceStyle};

use super::builder::{Builder, Collection, Fault, syntax_fault};
use super::{Dialect, Node, Scalar, ScalarKind, Style, Value};
use crate::source::{SourceText, Span};

/// Feeds `builder` the first document in `range` of the file.
pub fn read(source: &SourceText, range: Range<usize>, builder: &mut Builder) -> Result<(), Fault> {
    let mut reader = Reader { source, range, reached: 0 };
    reader.reject_control_characters()?;
    // The parser panics on a few malformed flow collections.
    crate::source::contained(AssertUnwindSafe(|| reader.feed(builder))).unwrap_or_else(|_| {
        Err(syntax_fault(reader.span(reader.reached, reader.reached), "a `[` or `{` collection is malformed here"))
    })
}

struct Reader<'a> {
    source: &'a SourceText,
    range: Range<usize>,
    reached: u64,
}

impl Reader<'_> {
    fn text(&self) -> &str {
        &self.source.text[self.range.clone()]
    }

    fn span(&self, start: u64, end: u64) -> Span {
        let offset = |index: u64| self.range.start + self.text().floor_char_boundary(index as usize);
        Span::new(self.source.id, offset(start)..offset(end))
    }

    /// The parser gives a collection without brackets the span of whatever token follows it.
    fn only_if(&self, bracket: &str, span: Span) -> Span {
        if &self.source.text[span.range()] == bracket { span } else { Span { end: span.start, ..span } }
    }

    /// The parser refuses these too, but without saying where.
    fn reject_control_characters(&self) -> Result<(), Fault> {
        if self.text().bytes().fold(true, |tame, b| tame & (matches!(b, b' '..=b'~' | b'\n' | b'\r' | b'\t'))) {
            return Ok(());
        }
        let banned = |c: char| (c.is_control() && !"\n\r\t\u{85}".contains(c)) || matches!(c, '\u{fffe}' | '\u{ffff}');
        match self.text().char_indices().find(|&(_, c)| banned(c)) {
            None => Ok(()),
            Some((at, character)) => Err(syntax_fault(
                self.span(at as u64, (at + character.len_utf8()) as u64),
                format!("the control character U+{:04X} is not allowed in YAML", character as u32),
            )),
        }
    }

    fn feed(&mut self, builder: &mut Builder) -> Result<(), Fault> {
        // kubectl adds the final line end too, and the parser needs it.
        let text = &self.source.text[self.range.clone()];
        let padding: &[u8] = if text.ends_with('\n') { b"" } else { b"\n" };
        let mut parser = Parser::new();
        parser.set_input(std::io::Read::chain(text.as_bytes(), padding));
        parser.set_encoding(Encoding::Utf8);
        let mut has_document = false;
        loop {
            let event = parser.parse().map_err(|error| self.explain(&error))?;
            self.reached = event.end_mark.index;
            let span = self.span(event.start_mark.index, event.end_mark.index);
            let style_of = |is_flow: bool| if is_flow { Style::Flow } else { Style::Block };
            match event.data {
                EventData::Scalar { anchor, tag, value, style, .. } => {
                    let node = self.scalar(&value, style, tag.as_deref(), span, builder.dialect)?;
                    builder.scalar(node, anchor);
                }
                EventData::Alias { anchor } => builder.alias(&anchor, span)?,
                EventData::SequenceStart { anchor, style, .. } => {
                    builder.open(Collection::List, style_of(style == SequenceStyle::Flow), span, anchor)?;
                }
                EventData::MappingStart { anchor, style, .. } => {
                    builder.open(Collection::Map, style_of(style == MappingStyle::Flow), span, anchor)?;
                }
                EventData::SequenceEnd => builder.close(self.only_if("]", span))?,
                EventData::MappingEnd => builder.close(self.only_if("}", span))?,
                EventData::DocumentStart { .. } if std::mem::replace(&mut has_document, true) => {
                    let mut fault =
                        syntax_fault(span, "kubectl does not see this `---`, and would drop all that follows it");
                    fault.help =
                        Some("the line before it ends in a lone CR; save the file with LF or CRLF line ends".into());
                    return Err(fault);
                }
                EventData::StreamStart { .. } | EventData::DocumentStart { .. } | EventData::DocumentEnd { .. } => {}
                EventData::StreamEnd => return Ok(()),
            }
        }
    }

    fn scalar(
        &self,
        text: &str,
        style: ScalarStyle,
        tag: Option<&str>,
        span: Span,
        dialect: Dialect,
    ) -> Result<Node, Fault> {
        let (style, span) = match style {
            ScalarStyle::SingleQuoted => (Style::SingleQuoted, span),
            ScalarStyle::DoubleQuoted => (Style::DoubleQuoted, span),
            ScalarStyle::Literal => (Style::Literal, self.without_trailing_lines(span, text)),
            ScalarStyle::Folded => (Style::Folded, self.without_trailing_lines(span, text)),
            _ => (Style::Plain, span),
        };
        let string = |text: &str| Scalar { kind: ScalarKind::String, text: text.into() };
        let scalar = match tag.map(|tag| tag.strip_prefix("tag:yaml.org,2002:").unwrap_or_default()) {
            None if style == Style::Plain => Scalar::plain(text.into(), dialect),
            Some(name @ ("null" | "bool" | "int" | "float")) => {
                let scalar = Scalar::plain(text.into(), Dialect::Kubectl);
                match (name, scalar.kind) {
                    ("null", ScalarKind::Null) | ("bool", ScalarKind::Bool) | ("float", ScalarKind::Float) => scalar,
                    ("int" | "float", ScalarKind::Int) => scalar,
                    _ => return Err(syntax_fault(span, format!("this value does not fit its tag `!!{name}`"))),
                }
            }
            Some("binary") => {
                let bytes = base64::prelude::BASE64_STANDARD.decode(text.replace(['\n', '\r'], ""));
                let bytes = bytes.map_err(|_| syntax_fault(span, "a `!!binary` value must be base64"))?;
                string(&String::from_utf8_lossy(&bytes))
            }
            _ => string(text),
        };
        if scalar.kind == ScalarKind::Float && !scalar.as_f64().is_some_and(f64::is_finite) {
            return Err(syntax_fault(span, format!("`{text}` is a number that JSON cannot hold; quote it")));
        }
        Ok(Node { value: Value::Scalar(scalar), span, style, is_alias: false })
    }

    /// The parser ends a block scalar at the next token; we end it on its own last line.
    fn without_trailing_lines(&self, span: Span, value: &str) -> Span {
        let written = &self.source.text[span.range()];
        let content = value.trim_end_matches('\n');
        // Lines of spaces alone can be content, and `|+` keeps empty ones.
        let blank_lines = value[content.trim_end_matches([' ', '\t', '\n']).len()..].matches('\n').count();
        let unterminated = usize::from(!value.ends_with('\n'));
        let header_only = usize::from(value.trim().is_empty() && !value.is_empty());
        let last_content = written.trim_end_matches([' ', '\t', '\r', '\n']).len();
        let mut line_ends = written[last_content..].match_indices('\n').map(|(at, _)| last_content + at);
        let end = line_ends.nth((blank_lines + unterminated + header_only).saturating_sub(1)).unwrap_or(written.len());
        Span { end: span.start + written[..end].trim_end_matches('\r').len() as u32, ..span }
    }

    fn explain(&self, error: &libyaml_safer::Error) -> Fault {
        let at = error.problem_mark().map_or(self.reached, |mark| mark.index);
        let span = self.span(at, at + 1);
        let context = error.context().filter(|context| !context.is_empty());
        let mut fault = syntax_fault(span, [error.problem()].into_iter().chain(context).collect::<Vec<_>>().join(" "));
        let text = &self.source.text;
        let line_start = text[..span.start as usize].rfind('\n').map_or(0, |at| at + 1);
        fault.help = advice(error.problem(), text[line_start..].lines().next().unwrap_or_default(), self.text())
            .map(str::to_owned);
        match error.context_mark().filter(|mark| context.is_some() && mark.index < at) {
            Some(mark) => Box::new(fault.with_related(self.span(mark.index, mark.index + 1), "which starts here")),
            None => fault,
        }
    }
}

fn advice(problem: &str, line: &str, document: &str) -> Option<&'static str> {
    let indentation = &line[..line.len() - line.trim_start().len()];
    if indentation.contains('\t') {
        Some("YAML is indented with spaces, never tabs")
    } else if document.contains(":\u{a0}") || indentation.contains('\u{a0}') {
        Some("this document holds a no-break space, as text copied from a web page does; YAML needs a plain one")
    } else if line.starts_with("```") {
        Some("this is a Markdown fence; delete the line")
    } else if line.trim_start().starts_with("//") || document.trim_start().starts_with("//") {
        Some("kubectl takes no `//` comments")
    } else if line.contains("{{") {
        Some("`{{ … }}` is template syntax: render the template first, or quote the value")
    } else if problem.contains("mapping values are not allowed") {
        Some("check the indentation, and quote a value that holds `: `")
    } else if problem.contains("did not find expected key") || problem.contains("expected '-' indicator") {
        Some("check that this line is indented like its siblings")
    } else {
        None
    }
}
