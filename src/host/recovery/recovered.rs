//! The unsaved edits that earlier windows left behind.

use std::fs::{self, File};
use std::io;
use std::path::PathBuf;

use super::{FOLDER, Record, UnsavedEdit, VERSION};
use crate::host::{Home, Readers, write_atomically};

pub struct RecoveredEdits {
    /// Latest first.
    records: Vec<(PathBuf, Record)>,
}

impl RecoveredEdits {
    pub fn find(home: &Home) -> Self {
        let mut paths: Vec<_> =
            fs::read_dir(home.path(FOLDER)).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
        paths.sort();
        let mut records = Vec::new();
        for path in paths.into_iter().rev() {
            let is_running = File::open(path.with_extension("lock")).is_ok_and(|lock| lock.try_lock().is_err());
            let record = fs::read(&path).ok().and_then(|bytes| serde_json::from_slice::<Record>(&bytes).ok());
            if let Some(record) = record.filter(|record| !is_running && record.version == VERSION) {
                records.push((path, record));
            }
        }
        Self { records }
    }

    /// Latest first. One file may have several.
    pub fn edits(&self) -> impl Iterator<Item = &UnsavedEdit> {
        self.records.iter().flat_map(|(_, record)| &record.edits)
    }

    /// Removes edits that were restored or declined, and keeps the others.
    pub fn forget(&mut self, is_settled: impl Fn(&UnsavedEdit) -> bool) -> io::Result<()> {
        for (path, record) in self.records.iter_mut().filter(|(_, record)| record.edits.iter().any(&is_settled)) {
            record.edits.retain(|edit| !is_settled(edit));
            if record.edits.is_empty() {
                _ = (fs::remove_file(path.with_extension("lock")), fs::remove_file(path));
            } else {
                write_atomically(path, &serde_json::to_vec_pretty(record)?, Readers::OwnerOnly)?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Byte for byte what the first release stores.
    const VERSION_1: &str = r#"{
  "version": 1,
  "edits": [
    {
      "path": "/shop/a.yaml",
      "base": "a: 1\n",
      "text": "a: 2\n"
    },
    {
      "path": "/games/b.yaml",
      "base": "b: 1\r\n",
      "text": "b: é\r\n"
    }
  ]
}"#;

    #[test]
    fn a_version_1_record_opens_whole_and_is_forgotten_edit_by_edit() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path());
        fs::create_dir(home.path(FOLDER)).unwrap();
        fs::write(home.path("unsaved/1798513342000000000-41.json"), VERSION_1).unwrap();
        fs::write(home.path("unsaved/1798513342000000000-41.lock"), "").unwrap();
        let edit = |path: &str, base: &str, text: &str| UnsavedEdit {
            path: path.into(),
            base: base.into(),
            text: text.into(),
        };
        let (a, b) = (edit("/shop/a.yaml", "a: 1\n", "a: 2\n"), edit("/games/b.yaml", "b: 1\r\n", "b: é\r\n"));

        let mut recovered = RecoveredEdits::find(&home);
        assert_eq!(recovered.edits().collect::<Vec<_>>(), [&a, &b]);
        recovered.forget(|edit| *edit == a).unwrap();
        assert_eq!(RecoveredEdits::find(&home).edits().collect::<Vec<_>>(), [&b]);
        recovered.forget(|edit| *edit == b).unwrap();
        assert_eq!(fs::read_dir(home.path(FOLDER)).unwrap().count(), 0);
    }
}
