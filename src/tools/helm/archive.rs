//! What a chart's archive says of itself without being rendered.

use std::path::Path;
use std::sync::Arc;

use super::package::{ChartFile, Reader, is_archive};
use crate::manifest::{GroupKind, read_objects};
use crate::source::{FileId, Finding, SourceText, limits};
use crate::yaml::{Dialect, Documents, Node, ParsedFile, parse};

const CRD: (&str, &str) = ("apiextensions.k8s.io", "CustomResourceDefinition");

#[derive(Default)]
pub struct ArchiveSummary {
    /// None if it holds no Chart.yaml that gives one.
    pub version: Option<String>,
    /// Those of its subcharts too. One that takes a template to make is not among them.
    pub crds: Vec<(GroupKind, Node)>,
}

/// Fails for an archive that could not be rendered: one past the limits, or with a path that leads out of it.
pub fn summarize_archive(archive: &[u8], documents: &dyn Documents) -> Result<ArchiveSummary, Box<Finding>> {
    let mut reader = Reader::new(documents, true);
    let mut summary = ArchiveSummary::default();
    let mut waiting = vec![(0, Arc::<[u8]>::from(archive))];
    while let Some((depth, archive)) = waiting.pop() {
        for file in reader.unpack(Path::new("chart.tgz"), &archive)?.files {
            let is_in = |name: &str| file.path.split('/').any(|folder| folder == name);
            if file.path == "Chart.yaml" && depth == 0 {
                let version = |parsed: ParsedFile| Some(parsed.documents.first()?.root.text_of("version")?.to_owned());
                summary.version = parsed(&file, |_| true).and_then(version);
            } else if is_archive(&file.path) && is_in("charts") && depth < limits::CHART_DEPTH {
                waiting.push((depth + 1, file.bytes.clone()));
            } else if is_in("crds") || is_in("templates") {
                let is_plain = |text: &str| text.contains(CRD.1) && !(is_in("templates") && text.contains("{{"));
                let objects = parsed(&file, is_plain).into_iter().flat_map(|parsed| read_objects(&parsed).objects);
                for crd in objects.filter(|object| object.is(CRD.0, CRD.1)) {
                    let text = |keys: &[&str]| crd.root().dig(keys).and_then(Node::text).unwrap_or_default();
                    let kind = GroupKind::new(text(&["spec", "group"]), text(&["spec", "names", "kind"]));
                    summary.crds.push((kind, crd.root().clone()));
                }
            }
        }
    }
    Ok(summary)
}

fn parsed(file: &ChartFile, is_wanted: impl Fn(&str) -> bool) -> Option<ParsedFile> {
    let source = SourceText::decode(FileId::NONE, file.bytes.to_vec()).ok().filter(|source| is_wanted(&source.text))?;
    Some(parse(Arc::new(source), Dialect::Kubectl))
}
