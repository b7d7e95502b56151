//! What `helm template` printed, with the template behind each object.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::chart::Chart;
use crate::manifest::Object;
use crate::source::{SourceText, Span};
use crate::yaml::FieldPath;

/// As Helm names it: `shop/templates/web.yaml`, or `shop/charts/ALIAS/templates/db.yaml`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct TemplateName(pub SmolStr);

/// Tells an object from the others in any render of one release, even if its name changes.
pub(super) type ObjectKey = (TemplateName, SmolStr, usize);

#[derive(Debug)]
pub(super) struct Output {
    pub text: Arc<SourceText>,
    pub objects: Vec<Arc<Object>>,
    /// Where each `# Source:` line is, in order.
    headers: Vec<(usize, TemplateName)>,
}

impl TemplateName {
    /// The values section of its chart, and its path in that chart.
    pub fn split(&self) -> (FieldPath, &str) {
        let mut section = FieldPath::ROOT;
        let mut rest = self.0.split_once('/').map_or("", |(_, rest)| rest);
        while let Some((alias, after)) = rest.strip_prefix("charts/").and_then(|rest| rest.split_once('/')) {
            section.push(alias);
            rest = after;
        }
        (section, rest)
    }

    /// The position of its chart, and its path in that chart.
    pub fn find(&self, charts: &[Chart]) -> Option<(usize, &str)> {
        let (section, path) = self.split();
        let chart = charts.iter().position(|chart| chart.sections.contains(&section) && chart.file(path).is_some())?;
        Some((chart, path))
    }
}

impl Output {
    pub fn new(text: Arc<SourceText>, objects: Vec<Arc<Object>>) -> Self {
        const HEADER: &str = "---\n# Source: ";
        let starts = memchr::memmem::find_iter(text.text.as_bytes(), HEADER);
        let starts = starts.filter(|&at| at == 0 || text.text[..at].ends_with('\n'));
        let name = |at: usize| TemplateName(text.text[at + HEADER.len()..].lines().next().unwrap_or_default().into());
        Self { headers: starts.map(|at| (at, name(at))).collect(), text, objects }
    }

    pub fn template_at(&self, span: Span) -> Option<&TemplateName> {
        let following = self.headers.partition_point(|(at, _)| *at <= span.start as usize);
        Some(&self.headers[following.checked_sub(1)?].1).filter(|_| span.file == self.text.id)
    }

    pub fn keyed(&self) -> impl Iterator<Item = (ObjectKey, &Arc<Object>)> {
        let mut counts = FxHashMap::<(TemplateName, SmolStr), usize>::default();
        self.objects.iter().map(move |object| {
            let template = self.template_at(object.span()).cloned().unwrap_or_default();
            let count = counts.entry((template.clone(), object.kind().into())).or_default();
            *count += 1;
            ((template, object.kind().into(), *count), object)
        })
    }
}
