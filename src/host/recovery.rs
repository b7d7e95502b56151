//! Keeps unsaved edits on disk, readable by the user alone, so that they survive a crash.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant, SystemTime};

use serde::{Deserialize, Serialize};

use super::Home;
use crate::source::{FileId, SourceText};

const FOLDER: &str = "unsaved";
const VERSION: u32 = 1;
/// The most typing that a crash can cost.
const DELAY: Duration = Duration::from_millis(500);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UnsavedEdit {
    pub path: PathBuf,
    /// The file's text when editing began, to tell whether it has changed since.
    pub base: String,
    pub text: String,
}

#[derive(Serialize, Deserialize)]
struct Record {
    version: u32,
    edits: Vec<UnsavedEdit>,
}

/// The text that editing began from, and the text now.
pub type Texts = [Arc<SourceText>; 2];

/// One per window. A lock on a file beside the record tells a running window from a crashed one.
pub struct Journal {
    updates: Option<Sender<(FileId, Option<Texts>)>>,
    writer: Option<JoinHandle<()>>,
}

/// What crashed windows left behind.
#[derive(Default)]
pub struct Rescue {
    pub edits: Vec<UnsavedEdit>,
    records: Vec<PathBuf>,
}

impl Journal {
    /// `on_failure` is told when the edits cannot be stored.
    pub fn start(home: Home, on_failure: impl Fn(String) + Send + 'static) -> Self {
        let (updates, inbox) = mpsc::channel();
        Self { updates: Some(updates), writer: Some(super::spawn_behind(move || keep(&home, &inbox, on_failure))) }
    }

    /// `None` once the file is saved, or its edits are discarded.
    pub fn record(&self, file: FileId, texts: Option<Texts>) {
        if let Some(updates) = &self.updates {
            _ = updates.send((file, texts));
        }
    }
}

/// Waits for the last write, so edits are on disk even when a panic closes the window.
impl Drop for Journal {
    fn drop(&mut self) {
        self.updates = None;
        _ = self.writer.take().map(JoinHandle::join);
    }
}

fn keep(home: &Home, inbox: &Receiver<(FileId, Option<Texts>)>, on_failure: impl Fn(String)) {
    let started = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
    let name = format!("{FOLDER}/{started}-{}.json", std::process::id());
    let lock_path = home.path(&name).with_extension("lock");
    let mut lock = None;
    let mut unsaved = BTreeMap::new();
    while let Ok(first) = inbox.recv() {
        let deadline = Instant::now() + DELAY;
        let later = std::iter::from_fn(|| inbox.recv_timeout(deadline.checked_duration_since(Instant::now())?).ok());
        unsaved.extend(std::iter::once(first).chain(later));
        unsaved.retain(|_, texts| texts.is_some());
        if unsaved.is_empty() {
            _ = (fs::remove_file(home.path(&name)), lock.take(), fs::remove_file(&lock_path));
            continue;
        }
        if lock.is_none() && fs::create_dir_all(home.path(FOLDER)).is_ok() {
            lock = File::create(&lock_path).ok().filter(|file| file.try_lock().is_ok());
        }
        let edit = |[base, now]: &Texts| UnsavedEdit {
            path: now.id.path().to_owned(),
            base: base.text.clone(),
            text: now.text.clone(),
        };
        if let Err(cause) =
            home.write(&name, &Record { version: VERSION, edits: unsaved.values().flatten().map(edit).collect() })
        {
            on_failure(format!("Unsaved edits would not survive a crash: {cause}"));
        }
    }
}

impl Rescue {
    pub fn find(home: &Home) -> Self {
        let mut rescue = Self::default();
        let mut paths: Vec<_> =
            fs::read_dir(home.path(FOLDER)).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
        paths.sort();
        for path in paths.into_iter().filter(|path| path.extension().is_some_and(|extension| extension == "json")) {
            let is_running = File::open(path.with_extension("lock")).is_ok_and(|lock| lock.try_lock().is_err());
            let record = fs::read(&path).ok().and_then(|bytes| serde_json::from_slice::<Record>(&bytes).ok());
            if let Some(record) = record.filter(|record| !is_running && record.version == VERSION) {
                rescue.edits.extend(record.edits);
                rescue.records.push(path);
            }
        }
        rescue
    }

    /// Once the edits are restored or declined.
    pub fn forget(self) {
        for record in self.records {
            _ = (fs::remove_file(record.with_extension("lock")), fs::remove_file(record));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn journal_with_an_edit(home: &Home) -> (Journal, FileId) {
        let (journal, file) =
            (Journal::start(home.clone(), |cause| panic!("{cause}")), FileId::of("/edited/a.yaml".as_ref()));
        journal.record(file, Some(["old", "new"].map(|text| Arc::new(SourceText::new(file, text.into())))));
        (journal, file)
    }

    #[test]
    fn edits_that_were_never_settled_are_offered_once() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path());
        drop(journal_with_an_edit(&home));
        let rescue = Rescue::find(&home);
        assert_eq!(
            rescue.edits,
            [UnsavedEdit { path: "/edited/a.yaml".into(), base: "old".into(), text: "new".into() }]
        );
        #[cfg(unix)]
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&fs::metadata(&rescue.records[0]).unwrap()) & 0o777, 0o600);
        rescue.forget();
        assert_eq!(Rescue::find(&home).edits, []);
    }

    #[test]
    fn saved_edits_leave_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path());
        let (journal, file) = journal_with_an_edit(&home);
        journal.record(file, None);
        drop(journal);
        assert_eq!(Rescue::find(&home).edits, []);
    }
}
