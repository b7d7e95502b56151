//! YAML that a kustomization holds in a string, with places that point into the kustomization.

use crate::source::{Finding, Span};
use crate::tools::kustomize::Result;
use crate::yaml::{Dialect, Documents, Node, parse_str};

/// Parses `text`, the value of the string at `span`.
pub fn parse_inline(text: &str, span: Span, dialect: Dialect, documents: &dyn Documents) -> Result<Vec<Node>> {
    let host = (!span.is_none()).then(|| documents.text_for_places(span.file.path()).ok()).flatten();
    let places =
        Places::new(text, span, host.as_ref().and_then(|host| host.text.get(span.range())).unwrap_or_default());
    let mut roots = super::roots(&parse_str(text, dialect))
        .map_err(|fault| Box::new(Finding { span: places.translate(fault.span), related: Vec::new(), ..*fault }))?;
    for root in &mut roots {
        places.relocate(root);
    }
    Ok(roots)
}

struct Places {
    whole: Span,
    /// Where each line starts in the text and in the file. Empty if escapes or folding hide a line.
    lines: Vec<(u32, u32)>,
}

impl Places {
    fn new(text: &str, whole: Span, written: &str) -> Self {
        let (mut inner, mut outer) = (0, 0);
        let locate = |line: &str| {
            outer += written[outer..].find(line)?;
            let starts = (inner as u32, whole.start + outer as u32);
            inner += line.len() + 1;
            outer += line.len();
            Some(starts)
        };
        Self { whole, lines: text.split('\n').map(locate).collect::<Option<_>>().unwrap_or_default() }
    }

    fn translate(&self, span: Span) -> Span {
        let offset = |inner: u32| {
            let (line, written) =
                self.lines[self.lines.partition_point(|&(start, _)| start <= inner).checked_sub(1)?];
            Some((written + inner - line).min(self.whole.end))
        };
        offset(span.start).zip(offset(span.end)).map_or(self.whole, |(start, end)| Span { start, end, ..self.whole })
    }

    fn relocate(&self, node: &mut Node) {
        node.span = self.translate(node.span);
        for item in node.as_list_mut().into_iter().flatten() {
            self.relocate(item);
        }
        for entry in node.as_map_mut().into_iter().flat_map(|map| &mut map.entries) {
            entry.key.span = self.translate(entry.key.span);
            self.relocate(&mut entry.value);
        }
    }
}
