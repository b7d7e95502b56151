//! Takes Secret values out of all that is shown. Findings, excerpts and plans pass through one [`Masker`].
//!
//! It knows a value in two ways. By its place: the text that `manifest::secret_ranges` hides, and the files that a
//! generator reads or that patch a Secret.
//! That needs no build. And by its content: what the built Secrets hold is hidden wherever it turns up, as it does
//! through a variable or a chart's values. So a check may quote what it likes, in backticks.

mod findings;
mod plans;
mod secret_files;
mod values;

use std::cell::{OnceCell, RefCell};
use std::ops::Range;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

pub(super) use self::secret_files::ListedSecretFiles;
pub(super) use self::values::SearcherCache;
use self::values::Values;
use super::Snapshot;
use crate::manifest::{Object, Secrecy, secret_ranges};
use crate::source::{FileId, SourceText, Span};

/// Works out only what it is asked for, and each thing once, so one should serve a whole report.
pub struct Masker<'a> {
    snapshot: &'a Snapshot,
    secrets: OnceCell<Vec<Arc<Object>>>,
    secret_files: OnceCell<FxHashMap<PathBuf, Secrecy>>,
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
        let (secrets, secret_files, files, values) = Default::default();
        Masker { snapshot: self, secrets, secret_files, files, values }
    }
}

impl<'a> Masker<'a> {
    /// What a Secret takes from this file, or would if its build came that far.
    pub fn secrecy(&self, file: FileId) -> Secrecy {
        self.secret_files.get_or_init(|| self.find_secret_files()).get(file.path()).copied().unwrap_or_default()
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

    fn secrets(&self) -> &[Arc<Object>] {
        self.secrets.get_or_init(|| self.find_secrets().cloned().collect())
    }

    fn find_secrets(&self) -> impl Iterator<Item = &'a Arc<Object>> + use<'a> {
        let Snapshot { all, built, .. } = self.snapshot;
        // A baseline or an early preview shows builds that are not among `all`.
        let (mut seen_targets, mut seen_objects) = (FxHashSet::default(), FxHashSet::default());
        let targets = all.iter().chain(built).filter(move |built| seen_targets.insert(Arc::as_ptr(built)));
        let objects = targets.flat_map(|built| &built.build.objects);
        let secrets = objects.filter(|object| object.kind() == "Secret" && object.may_be_secret());
        secrets.filter(move |secret| seen_objects.insert(Arc::as_ptr(secret)))
    }

    fn file(&self, file: FileId) -> Option<Rc<MaskedFile>> {
        let read = || {
            let source = self.snapshot.text(file)?;
            let hidden = match self.secrecy(file) {
                Secrecy::ByText => source.secret_ranges(secret_ranges).to_vec(),
                secrecy => secrecy.ranges(&source.text),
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
