//! Stores a window's unsaved work as it changes, away from the window's thread.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant, SystemTime};

use super::{FOLDER, Record, UnsavedEdit, VERSION, rules};
use crate::host::{Home, spawn_low_priority};
use crate::rewrite::Recipe;
use crate::source::{FileId, SourceText};

/// The most typing that a crash can cost.
const DELAY: Duration = Duration::from_millis(500);

/// The text that editing began from, and the text now.
pub type Texts = [Arc<SourceText>; 2];

enum Message {
    Edit(FileId, Option<Texts>),
    Rules(Vec<PathBuf>, Recipe),
    /// Answered with whether all is stored.
    Flush(Sender<bool>),
}

pub struct Journal {
    messages: Option<Sender<Message>>,
    writer: Option<JoinHandle<()>>,
}

impl Journal {
    /// `on_failure` is told when the work cannot be stored.
    pub fn start(home: Home, on_failure: impl Fn(String) + Send + 'static) -> Self {
        let (messages, inbox) = mpsc::channel();
        Self { messages: Some(messages), writer: Some(spawn_low_priority(move || store(home, &inbox, on_failure))) }
    }

    /// `None` once the file is saved, or its edits are discarded.
    pub fn record(&self, file: FileId, texts: Option<Texts>) {
        self.send(Message::Edit(file, texts));
    }

    /// `workspace` is the paths that were opened.
    pub fn record_rules(&self, workspace: &[PathBuf], recipe: &Recipe) {
        self.send(Message::Rules(workspace.to_vec(), recipe.clone()));
    }

    /// Waits for the write of all that was recorded. Returns whether it is on disk.
    pub fn flush(&self) -> bool {
        let (answer, stored) = mpsc::channel();
        self.send(Message::Flush(answer));
        stored.recv().unwrap_or(false)
    }

    fn send(&self, message: Message) {
        if let Some(messages) = &self.messages {
            _ = messages.send(message);
        }
    }
}

/// Waits for the last write, so edits are on disk even when a panic closes the window.
impl Drop for Journal {
    fn drop(&mut self) {
        self.messages = None;
        _ = self.writer.take().map(JoinHandle::join);
    }
}

fn store(home: Home, inbox: &Receiver<Message>, on_failure: impl Fn(String)) {
    let started = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
    let name = format!("{FOLDER}/{started}-{}.json", std::process::id());
    let mut record = RecordFile { home, name, lock: None };
    let mut edits = BTreeMap::new();
    while let Ok(first) = inbox.recv() {
        let deadline = Instant::now() + DELAY;
        let later = std::iter::from_fn(|| inbox.recv_timeout(deadline.checked_duration_since(Instant::now())?).ok());
        let (mut recipes, mut waiting) = (BTreeMap::new(), None);
        for message in std::iter::once(first).chain(later) {
            match message {
                Message::Edit(file, Some(texts)) => _ = edits.insert(file, texts),
                Message::Edit(file, None) => _ = edits.remove(&file),
                Message::Rules(workspace, recipe) => _ = recipes.insert(workspace, recipe),
                Message::Flush(answer) => {
                    waiting = Some(answer);
                    break;
                }
            }
        }
        let outcome = record.write(&edits).and_then(|()| {
            recipes.iter().try_for_each(|(workspace, recipe)| rules::write(&record.home, workspace, recipe))
        });
        if let Err(cause) = &outcome {
            on_failure(format!("Unsaved edits and rewrites would not survive a crash: {cause}"));
        }
        if let Some(answer) = waiting {
            _ = answer.send(outcome.is_ok());
        }
    }
}

/// A lock on a file beside the record tells a running window from one that has ended.
struct RecordFile {
    home: Home,
    name: String,
    lock: Option<File>,
}

impl RecordFile {
    fn write(&mut self, edits: &BTreeMap<FileId, Texts>) -> io::Result<()> {
        let path = self.home.path(&self.name);
        let lock_path = path.with_extension("lock");
        if edits.is_empty() {
            _ = (fs::remove_file(path), self.lock.take(), fs::remove_file(lock_path));
            return Ok(());
        }
        if self.lock.is_none() {
            fs::create_dir_all(self.home.path(FOLDER))?;
            self.lock = File::create(lock_path).ok().filter(|file| file.try_lock().is_ok());
        }
        let edit = |[base, now]: &Texts| UnsavedEdit {
            path: now.id.path().to_owned(),
            base: base.text.clone(),
            text: now.text.clone(),
        };
        self.home.write(&self.name, &Record { version: VERSION, edits: edits.values().map(edit).collect() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host::RecoveredEdits;

    fn journal_with_an_edit(home: &Home) -> (Journal, FileId) {
        let (journal, file) =
            (Journal::start(home.clone(), |cause| panic!("{cause}")), FileId::of("/edited/a.yaml".as_ref()));
        journal.record(file, Some(["old", "new"].map(|text| Arc::new(SourceText::new(file, text.into())))));
        (journal, file)
    }

    #[test]
    fn a_flushed_edit_is_on_disk_and_is_offered_once_its_window_has_ended() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path());
        let (journal, _) = journal_with_an_edit(&home);
        assert!(journal.flush());
        let mut stored = fs::read_dir(home.path(FOLDER)).unwrap().map(|entry| entry.unwrap().path());
        let record = stored.find(|path| path.extension().unwrap() == "json").unwrap();
        assert!(fs::read_to_string(&record).unwrap().contains("\"new\""));
        #[cfg(unix)]
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&fs::metadata(&record).unwrap()) & 0o777, 0o600);
        assert_eq!(RecoveredEdits::find(&home).edits().count(), 0);
        drop(journal);
        let edit = UnsavedEdit { path: "/edited/a.yaml".into(), base: "old".into(), text: "new".into() };
        assert_eq!(RecoveredEdits::find(&home).edits().collect::<Vec<_>>(), [&edit]);
    }

    #[test]
    fn saved_edits_leave_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path());
        let (journal, file) = journal_with_an_edit(&home);
        journal.flush();
        journal.record(file, None);
        drop(journal);
        assert_eq!(fs::read_dir(home.path(FOLDER)).unwrap().count(), 0);
    }
}
