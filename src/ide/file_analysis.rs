//! What one snapshot says about one file: its marks and its preview.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::charts::{ValuesMapping, printed_from, values_in};
use super::{Fit, Mark, Preview, Side};
use crate::deploy::TargetKind;
use crate::discover::ObjectIndex;
use crate::manifest::{Change, Object, Secrecy, read_objects};
use crate::model::{Built, Snapshot};
use crate::source::{Code, FileId, Finding, SourceText, Span, count};
use crate::tools::kustomize;
use crate::yaml::{Dialect, FieldPath, Node, ParsedFile, parse_str, splice};

/// A kustomization may touch every object of a huge target.
const MOST_AFFECTED_OBJECTS: usize = 300;

/// What the preview shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// The file's own text with the changes spliced in.
    Spliced,
    /// The file's objects as kustomize prints them.
    Exact,
    /// For a file that holds no object, such as a patch: the objects that it changes or makes.
    Affected { total: usize },
    /// For values or a template: the objects that Helm prints from it.
    Rendered { total: usize },
}

/// A built object, and its tree in the text of one side.
pub struct Shown {
    pub root: Node,
    pub object: ObjectIndex,
}

pub struct FileAnalysis {
    pub snapshot: Snapshot,
    /// The target whose output is previewed.
    pub built: Arc<Built>,
    pub source: Arc<SourceText>,
    /// Those that are in this file.
    pub findings: Vec<Finding>,
    /// For each side, in the order of its text.
    pub shown: [Vec<Shown>; 2],
    pub form: Form,
    pub misses: usize,
    /// Taken by the editor. `None` if the target makes no use of the file.
    pub preview: Option<Preview>,
    /// Why the preview cannot be trusted.
    pub obstacle: Option<String>,
    pub secrecy: Secrecy,
    pub(super) values: Vec<ValuesMapping>,
}

impl FileAnalysis {
    /// `findings` are those of `built`, as they are reported.
    pub fn new<'a>(
        snapshot: &Snapshot,
        built: &Arc<Built>,
        findings: impl Iterator<Item = &'a Arc<Finding>>,
        source: Arc<SourceText>,
        exact: bool,
    ) -> Self {
        let findings: Vec<&Finding> = findings.map(Arc::as_ref).collect();
        let mut analysis = Self {
            findings: findings.iter().copied().filter(|finding| finding.span.file == source.id).cloned().collect(),
            shown: [written_in(source.id, built), Vec::new()],
            obstacle: obstacle(snapshot, built, source.id),
            secrecy: snapshot.masker().secrecy(source.id),
            values: values_in(&source, snapshot),
            form: Form::Spliced,
            misses: 0,
            preview: None,
            snapshot: snapshot.clone(),
            built: built.clone(),
            source,
        };
        analysis.preview = analysis.render(exact).map(|text| analysis.annotate(text, &findings));
        analysis.misses =
            analysis.preview.iter().flat_map(|preview| &preview.marks).filter(|mark| mark.note.is_some()).count();
        analysis
    }

    /// For when the editor goes on showing the last good preview, whose objects may be gone.
    pub fn keep_preview_of(&mut self, last: &Self) {
        (self.form, self.misses) = (last.form, last.misses);
        self.shown[Side::Right].clear();
    }

    /// For an analysis of a part of the target, which cannot count the affected objects or place the findings.
    pub fn stand_in_for(&mut self, last: Option<&Self>) {
        self.findings.clear();
        if let (Form::Affected { .. }, Some(whole @ Form::Affected { .. })) = (self.form, last.map(|last| last.form)) {
            self.form = whole;
        }
    }

    pub fn object(&self, index: ObjectIndex) -> &Arc<Object> {
        &self.built.build.objects[index.0]
    }

    pub fn marks(&self) -> Vec<Mark> {
        self.findings.iter().map(|finding| mark(finding, finding.span)).collect()
    }

    pub fn title(&self) -> String {
        match self.form {
            Form::Spliced => "Preview".into(),
            Form::Exact => "Output".into(),
            Form::Affected { total } if total > MOST_AFFECTED_OBJECTS => {
                format!("Affects {total} objects, first {MOST_AFFECTED_OBJECTS} shown")
            }
            Form::Affected { total } => format!("Affects {}", count(total, "object")),
            Form::Rendered { total } if total > MOST_AFFECTED_OBJECTS => {
                format!("Helm renders {total} objects, first {MOST_AFFECTED_OBJECTS} shown")
            }
            Form::Rendered { total } => format!("Helm renders {}", count(total, "object")),
        }
    }

    /// The preview's text. Sets the form and the objects that it shows.
    fn render(&mut self, exact: bool) -> Option<String> {
        let mut indexes: Vec<ObjectIndex> = self.shown[Side::Left].iter().map(|shown| shown.object).collect();
        if indexes.is_empty() {
            let (printed, affected) =
                (printed_from(self.source.id, &self.built), affected_by(self.source.id, &self.built));
            let is_printed: FxHashSet<_> = printed.iter().copied().collect();
            let is_all_printed = affected.iter().all(|index| is_printed.contains(index));
            indexes =
                printed.into_iter().chain(affected.into_iter().filter(|index| !is_printed.contains(index))).collect();
            let total = indexes.len();
            self.form = if is_all_printed && total > 0 { Form::Rendered { total } } else { Form::Affected { total } };
            indexes.truncate(MOST_AFFECTED_OBJECTS);
        } else if let Some(text) = (!exact).then(|| self.spliced()).flatten() {
            return Some(text);
        } else {
            self.form = Form::Exact;
        }
        let objects: Vec<_> = indexes.iter().map(|&index| self.object(index).clone()).collect();
        let text = (!objects.is_empty()).then(|| kustomize::print(&objects))?;
        let documents = parse_str(&text, Dialect::Kustomize).documents.into_iter();
        self.shown[Side::Right] =
            documents.zip(indexes).map(|(document, object)| Shown { root: document.root, object }).collect();
        Some(text)
    }

    fn spliced(&mut self) -> Option<String> {
        // A Skaffold project may read some of its files as kubectl does and others as kustomize does.
        let dialects = match self.built.target.kind {
            TargetKind::Kustomize => [Dialect::Kustomize, Dialect::Kubectl],
            _ => [Dialect::Kubectl, Dialect::Kustomize],
        };
        let (file, text) = dialects.into_iter().find_map(|dialect| {
            let file = self.snapshot.files.parsed(self.source.id.path(), dialect).ok()?;
            let changes = self.shown[Side::Left].iter().map(|shown| (&shown.root, self.object(shown.object).root()));
            splice(&file, changes).ok().map(|text| (file, text))
        })?;
        self.shown[Side::Right] = self.counterparts(&file, &parse_str(&text, file.dialect));
        Some(text)
    }

    /// Splicing keeps the order of a file's objects, those that the target leaves out included.
    fn counterparts(&self, source: &ParsedFile, preview: &ParsedFile) -> Vec<Shown> {
        let built: FxHashMap<Span, ObjectIndex> =
            self.shown[Side::Left].iter().map(|shown| (shown.root.span, shown.object)).collect();
        let pairs = read_objects(source).objects.into_iter().zip(read_objects(preview).objects);
        pairs
            .filter_map(|(written, new)| Some(Shown { root: new.root().clone(), object: *built.get(&written.span())? }))
            .collect()
    }

    fn annotate(&self, text: String, findings: &[&Finding]) -> Preview {
        let by_subject: FxHashMap<_, _> =
            self.shown[Side::Right].iter().map(|shown| (self.object(shown.object).subject(), shown)).collect();
        // The others are underlined on the left, and once is enough.
        let wanted = findings.iter().filter(|finding| is_miss(finding) || finding.span.file != self.source.id);
        let marks = wanted.filter_map(|finding| {
            let shown = by_subject.get(finding.subject.as_ref()?)?;
            let path: FieldPath = finding.path.as_ref()?.parse().ok()?;
            Some(Mark { note: is_miss(finding).then(|| "missed".into()), ..mark(finding, shown.root.locate(&path)) })
        });
        let fit = match self.form {
            Form::Spliced => Fit::Compared,
            Form::Rendered { .. } => Fit::Rendered,
            Form::Exact | Form::Affected { .. } => Fit::Apart(self.new_values()),
        };
        Preview { marks: marks.collect(), text, fit }
    }

    /// Where the output has values that a rule set: any rule, or for a patch or kustomization one of its own.
    fn new_values(&self) -> Vec<Range<usize>> {
        let mut ranges = Vec::new();
        for shown in &self.shown[Side::Right] {
            let object = self.object(shown.object);
            let changes =
                object.changes().iter().filter(|change| self.form == Form::Exact || is_from(self.source.id, change));
            for value in changes.filter_map(|change| shown.root.at(&change.path)) {
                value.walk(&mut |_, node| ranges.extend(node.as_scalar().map(|_| node.span.range())));
            }
        }
        ranges.sort_by_key(|range| range.start);
        ranges.dedup();
        ranges
    }
}

fn is_miss(finding: &Finding) -> bool {
    matches!(finding.code, Code::MissedImage | Code::MissedReference | Code::MissedLabel)
}

fn mark(finding: &Finding, span: Span) -> Mark {
    Mark {
        range: span.range(),
        severity: finding.severity,
        message: finding.message.clone(),
        help: finding.help.clone(),
        note: None,
    }
}

/// Of a base that is included twice, the first copy.
fn written_in(file: FileId, built: &Built) -> Vec<Shown> {
    let mut seen = FxHashSet::default();
    let objects = built
        .build
        .objects
        .iter()
        .enumerate()
        .filter(|(_, object)| object.file() == file && seen.insert(object.span()));
    let shown = objects
        .filter_map(|(index, object)| Some(Shown { root: object.as_written()?.clone(), object: ObjectIndex(index) }));
    let mut shown: Vec<Shown> = shown.collect();
    shown.sort_by_key(|shown| shown.root.span);
    shown
}

fn affected_by(file: FileId, built: &Built) -> Vec<ObjectIndex> {
    let is_affected = |object: &Object| {
        object.file() == file
            || object.changes().iter().any(|change| is_from(file, change))
            || holds(file, object.root())
    };
    built
        .build
        .objects
        .iter()
        .enumerate()
        .filter(|(_, object)| is_affected(object))
        .map(|(index, _)| ObjectIndex(index))
        .collect()
}

fn is_from(file: FileId, change: &Change) -> bool {
    change.cause.span.file == file || change.new.as_ref().is_some_and(|new| holds(file, new))
}

/// Whether any part of a tree was read from the file.
fn holds(file: FileId, node: &Node) -> bool {
    let mut children = node.items().iter().chain(node.entries().iter().map(|entry| &entry.value));
    node.span.file == file || children.any(|child| holds(file, child))
}

/// Loose files stand alone. Any other target is one build, which an error anywhere leaves incomplete.
fn obstacle(snapshot: &Snapshot, built: &Built, file: FileId) -> Option<String> {
    let matters = |error: &&Finding| match built.target.kind {
        TargetKind::Files => error.span.file == file && error.code != Code::DuplicateKey,
        _ => true,
    };
    let error = built.build.findings.iter().filter(|finding| finding.is_error()).find(matters)?;
    let error = snapshot.masker().finding(error);
    Some(match error.span {
        span if span.is_none() => error.message,
        span if span.file == file => format!("line {}: {}", snapshot.position(span).line, error.message),
        span => format!("{}: {}", snapshot.place(span), error.message),
    })
}
