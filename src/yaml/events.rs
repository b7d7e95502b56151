//! Turns the YAML parser's events into calls to the tree builder.

use std::ops::Range;
use std::panic::AssertUnwindSafe;

use base64::Engine;
use libyaml_safer::{Encoding, EventData, MappingStyle, Parser, ScalarStyle, SequenceStyle};

use super::builder::{Builder, Collection, Fault, syntax_fault};
use super::{Dialect, Node, Scalar, ScalarKind, Style, Value, leniency};
use crate::source::{Finding, Severity, SourceText, Span};

/// Feeds `builder` the first document in `range` of the file.
pub fn read(source: &SourceText, range: Range<usize>, builder: &mut Builder) -> Result<(), Fault> {
    let mut reader = Reader { source, range, reached: 0 };
    reader.reject_control_characters()?;
    let known_findings = builder.findings.len();
    let attempts = || {
        reader.feed(builder, None).or_else(|fault| {
            let copy = leniency::with_stand_ins(reader.text(), &fault.message).ok_or(fault)?;
            builder.findings.truncate(known_findings);
            builder.start_document();
            reader.feed(builder, Some(&copy))
        })
    };
    // The parser panics on a few malformed flow collections.
    crate::source::catch_panic(AssertUnwindSafe(attempts)).unwrap_or_else(|_| {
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
        if self.text().bytes().fold(true, |is_ascii, b| is_ascii & (matches!(b, b' '..=b'~' | b'\n' | b'\r' | b'\t'))) {
            return Ok(());
        }
        let banned = |c: char| (c.is_control() && !"\n\r\t\u{85}".contains(c)) || matches!(c, '\u{fffe}' | '\u{ffff}');
        let Some((at, character)) = self.text().char_indices().find(|&(_, c)| banned(c)) else { return Ok(()) };
        let mut fault = syntax_fault(
            self.span(at as u64, (at + character.len_utf8()) as u64),
            format!("the control character U+{:04X} is not allowed in YAML", character as u32),
        );
        let is_wide = character == '\0' && self.text().contains("\0\n");
        fault.help = is_wide.then(|| "this looks like UTF-16 without a byte order mark; save it as UTF-8".into());
        Err(fault)
    }

    /// `copy` is the text with stand-ins.
    fn feed(&mut self, builder: &mut Builder, copy: Option<&str>) -> Result<(), Fault> {
        let text = copy.unwrap_or(&self.source.text[self.range.clone()]);
        // kubectl adds the final line end too, and the parser needs it.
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
                EventData::Scalar { anchor, tag, mut value, style, .. } => {
                    if copy.is_some() && matches!(style, ScalarStyle::Plain | ScalarStyle::DoubleQuoted) {
                        leniency::restore(&mut value, &self.source.text[span.range()]);
                    }
                    self.reject_newer_syntax(&value, style, span, builder)?;
                    builder.depends_on_dialect |= tag.is_some();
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
                EventData::DocumentEnd { implicit: false } => {
                    builder.findings.extend(self.dropped_after(span));
                    return Ok(());
                }
                EventData::StreamStart { .. } | EventData::DocumentStart { .. } | EventData::DocumentEnd { .. } => {}
                EventData::StreamEnd => return Ok(()),
            }
        }
    }

    /// What our parser reads and the older one of kubectl and kustomize does not.
    fn reject_newer_syntax(&self, value: &str, style: ScalarStyle, span: Span, builder: &Builder) -> Result<(), Fault> {
        let written = || &self.source.text[span.range()];
        let (found, message, help) = match style {
            ScalarStyle::Plain if builder.is_in_flow() && value.contains('?') => (
                written().find('?'),
                "kubectl takes no `?` in an unquoted value inside `[ ]` or `{ }`",
                "put the value in quotes",
            ),
            // What opens with a bracket may be taken for JSON, which has that escape.
            ScalarStyle::DoubleQuoted if written().contains("\\/") && !self.text().starts_with(['[', '{']) => {
                (written().replace("\\\\", "  ").find("\\/"), "kubectl does not know the escape `\\/`", "write `/`")
            }
            _ => return Ok(()),
        };
        let Some(at) = found.map(|at| span.start as usize + at) else { return Ok(()) };
        Err(Box::new(syntax_fault(Span::new(span.file, at..at + 1), message).with_help(help)))
    }

    /// A warning if anything but comments follows the `...` at `end`.
    fn dropped_after(&self, end: Span) -> Option<Finding> {
        let is_content = |line: &str| !matches!(line, "" | "...") && !line.starts_with(['#', '%']) && line != "---";
        self.source.text[end.end as usize..self.range.end].lines().map(str::trim).any(is_content).then(|| {
            syntax_fault(end, "kubectl stops at this `...`, and drops what follows up to the next `---`")
                .with_severity(Severity::Warning)
                .with_help("write `---` between documents")
        })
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
            Some("timestamp") if !text.starts_with(|c: char| c.is_ascii_digit()) => {
                return Err(syntax_fault(span, "this value does not fit its tag `!!timestamp`"));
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
        // kustomize turns a plain date into a time, unless it is tagged as a string.
        let is_tagged_date = dialect == Dialect::Kustomize
            && (style, tag) == (Style::Plain, Some("tag:yaml.org,2002:str"))
            && super::rfc3339(text).is_some();
        let style = if is_tagged_date { Style::Made } else { style };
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
    } else if problem.contains("unknown escape character") {
        Some("inside double quotes a backslash starts an escape; write `\\\\`, or use single quotes")
    } else if problem.contains("alphabetic or numeric") || problem.contains("cannot start any token") {
        Some("quote a value that starts with `*`, `&`, `@` or `%`")
    } else if problem.contains("mapping values are not allowed") {
        Some("check the indentation, and quote a value that holds `: `")
    } else if problem.contains("did not find expected key") || problem.contains("expected '-' indicator") {
        Some("check that this line is indented like its siblings")
    } else {
        None
    }
}
