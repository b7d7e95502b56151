//! Takes Secret values out of all that is shown. Findings, excerpts and plans pass through one [`Masker`].
//!
//! It knows a value in two ways. By its place: the text that `manifest::secret_ranges` hides, and the files that a
//! generator reads. That needs no parse and no build. And by its content: what the built Secrets hold is hidden wherever
//! it turns up, as it does through a variable or a chart's values. So a check may quote what it likes, in backticks.

mod findings;
mod plans;
mod values;

use std::cell::{OnceCell, RefCell};
use std::ops::Range;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

pub(super) use self::values::SearcherCache;
use self::values::Values;
use super::Snapshot;
use crate::manifest::{Object, secret_input_ranges, secret_inputs, secret_ranges};
use crate::source::{FileId, SourceText, Span, normalize_path};
use crate::yaml::Node;

/// Works out only what it is asked for, and each thing once, so one should serve a whole report.
pub struct Masker<'a> {
    snapshot: &'a Snapshot,
    inputs: OnceCell<FxHashSet<PathBuf>>,
    files: RefCell<FxHashMap<FileId, Option<Rc<MaskedFile>>>>,
    values: OnceCell<Values>,
}

struct MaskedFile {
    source: Arc<SourceText>,
    hidden: Vec<Range<usize>>,
}

impl MaskedFile {
    /// The parts of `range` that are hidden.
    fn within(&self, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let later = &self.hidden[self.hidden.partition_point(|hidden| hidden.end <= range.start)..];
        let touching = later.iter().take_while(move |hidden| hidden.start < range.end);
        touching.map(move |hidden| hidden.start.max(range.start)..hidden.end.min(range.end))
    }

    fn hides(&self, range: Range<usize>) -> bool {
        self.within(range).next().is_some()
    }
}

impl Snapshot {
    pub fn masker(&self) -> Masker<'_> {
        Masker { snapshot: self, inputs: OnceCell::new(), files: RefCell::default(), values: OnceCell::new() }
    }
}

impl<'a> Masker<'a> {
    /// Whether a generator takes a Secret's values from this file, or would if its build came that far.
    pub fn is_secret_input(&self, file: FileId) -> bool {
        self.inputs.get_or_init(|| self.find_inputs()).contains(file.path())
    }

    /// The parts of a stretch of a file that must not be shown, in order.
    pub fn hidden_in(&self, span: Span) -> Vec<Range<usize>> {
        let Some(file) = self.file(span.file) else { return Vec::new() };
        let by_content = self.values_in(file.source.text.get(span.range()).unwrap_or_default());
        let start = span.start as usize;
        let mut hidden: Vec<_> = by_content.into_iter().map(|found| start + found.start..start + found.end).collect();
        hidden.extend(file.within(span.range()));
        merged(hidden)
    }

    fn secrets(&self) -> impl Iterator<Item = &'a Arc<Object>> + use<'a> {
        let Snapshot { all, built, .. } = self.snapshot;
        // A baseline or an early preview shows builds that are not among `all`.
        let (mut seen_targets, mut seen_objects) = (FxHashSet::default(), FxHashSet::default());
        let targets = all.iter().chain(built).filter(move |built| seen_targets.insert(Arc::as_ptr(built)));
        let objects = targets.flat_map(|built| &built.build.objects);
        let secrets = objects.filter(|object| object.kind() == "Secret" && object.may_be_secret());
        secrets.filter(move |secret| seen_objects.insert(Arc::as_ptr(secret)))
    }

    fn find_inputs(&self) -> FxHashSet<PathBuf> {
        let mut inputs = FxHashSet::default();
        for path in self.snapshot.files.paths() {
            if path.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case("kustomization"))
                && let Some(source) = self.snapshot.text(FileId::of(&path))
                && (source.text.contains("envs") || source.text.contains("env:") || source.text.contains("files"))
            {
                let folder = path.parent().unwrap_or(&path);
                inputs.extend(secret_inputs(&source.text).into_iter().map(|input| normalize_path(&folder.join(input))));
            }
        }
        // A generator may also be a file of its own, or a part of another tool's object.
        let generated = self.secrets().filter(|secret| secret.as_written().is_none());
        let entries = generated.filter_map(|secret| secret.root().get("data")).flat_map(Node::entries);
        let files: FxHashSet<_> = entries.map(|entry| entry.value.span.file).collect();
        let is_yaml = |path: &PathBuf| {
            path.extension().is_some_and(|end| ["yaml", "yml", "json"].iter().any(|known| end == *known))
                || path.ends_with("Kustomization")
        };
        inputs.extend(files.into_iter().map(|file| file.path().to_owned()).filter(|path| !is_yaml(path)));
        inputs
    }

    fn file(&self, file: FileId) -> Option<Rc<MaskedFile>> {
        let read = || {
            let source = self.snapshot.text(file)?;
            let hidden = match self.is_secret_input(file) {
                true => secret_input_ranges(&source.text),
                false => source.secret_ranges(secret_ranges).to_vec(),
            };
            Some(Rc::new(MaskedFile { source, hidden }))
        };
        self.files.borrow_mut().entry(file).or_insert_with(read).clone()
    }
}

fn merged(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let overlaps = next.start <= kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
        }
        overlaps
    });
    ranges
}
