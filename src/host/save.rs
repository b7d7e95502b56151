//! Writing files so that each is whole at every moment: old or new, never in between.
//!
//! The exception is a file with several hard links, which a rename would part from the others. It is overwritten in
//! place, once a whole copy of its new text is beside it.

use std::fmt;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::interrupt;
use crate::source::FileUpdate;

#[derive(Debug)]
pub struct SaveError {
    pub path: PathBuf,
    pub cause: io::Error,
    /// These hold their new text.
    pub written: Vec<PathBuf>,
    /// These are as they were.
    pub unwritten: Vec<PathBuf>,
}

impl fmt::Display for SaveError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cannot write {}: {}", self.path.display(), self.cause)?;
        if self.written.is_empty() {
            return f.write_str("; no file was changed");
        }
        self.written.iter().try_for_each(|path| write!(f, "\nwritten: {}", path.display()))?;
        self.unwritten.iter().try_for_each(|path| write!(f, "\nnot written: {}", path.display()))
    }
}

/// Writes all new texts beside their files first, so a full disk or a changed file stops it before any is replaced.
pub fn save(updates: &[FileUpdate]) -> Result<(), SaveError> {
    let paths: Vec<_> = updates.iter().map(|update| update.file().path().to_owned()).collect();
    let fail = |index: usize, written: usize, cause| SaveError {
        path: paths[index].clone(),
        cause,
        written: paths[..written].to_vec(),
        unwritten: paths[written..].to_vec(),
    };
    let _guard = interrupt::defer();
    let mut staged = Vec::new();
    for (index, update) in updates.iter().enumerate() {
        if interrupt::is_requested() {
            return Err(fail(index, 0, io::ErrorKind::Interrupted.into()));
        }
        let stage = require_unchanged(update)
            .and_then(|()| Staged::new(&paths[index], &update.after.encode(), Readers::Anyone));
        staged.push(stage.map_err(|cause| fail(index, 0, cause))?);
    }
    staged
        .into_iter()
        .enumerate()
        .try_for_each(|(index, staged)| staged.commit().map_err(|cause| fail(index, index, cause)))
}

/// Whether the file still holds what `update` wrote.
pub fn is_as_written(update: &FileUpdate) -> bool {
    fs::read(update.file().path()).is_ok_and(|bytes| bytes == update.after.encode())
}

/// Who may read a file that did not exist before.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Readers {
    Anyone,
    OwnerOnly,
}

pub fn write_atomically(path: &Path, bytes: &[u8], readers: Readers) -> io::Result<()> {
    let _guard = interrupt::defer();
    let staged = Staged::new(path, bytes, readers)?;
    staged.commit()
}

fn require_unchanged(update: &FileUpdate) -> io::Result<()> {
    let path = update.file().path();
    if !path.is_absolute() || path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return Err(io::Error::other("it is not a file on disk"));
    }
    if super::is_fetched(path) {
        return Err(io::Error::other("it is in a fetched copy, which is never changed"));
    }
    match (fs::read(path), &update.before) {
        (Ok(bytes), Some(before)) if bytes == before.encode() => Ok(()),
        (Ok(_), Some(_)) => Err(io::Error::other("it changed on disk after it was read")),
        (Ok(_), None) => Err(io::Error::other("it already exists")),
        (Err(error), None) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        (Err(error), _) => Err(error),
    }
}

/// New content in a temporary file, which is removed unless it is committed.
struct Staged {
    temporary: tempfile::TempPath,
    destination: PathBuf,
    has_other_links: bool,
}

impl Staged {
    fn new(path: &Path, bytes: &[u8], readers: Readers) -> io::Result<Self> {
        // Writing to where a link leads keeps the link.
        let destination = dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let existing = fs::metadata(&destination).ok();
        if existing.as_ref().is_some_and(|metadata| metadata.permissions().readonly() || !metadata.is_file()) {
            return Err(io::Error::other("it is read-only"));
        }
        let folder = destination.parent().unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        let mut file = temporary_in(folder, if existing.is_some() { Readers::OwnerOnly } else { readers })?;
        file.as_file_mut().write_all(bytes)?;
        if let Some(metadata) = &existing {
            keep_owner(file.as_file(), metadata);
            keep_attributes(file.path(), &destination);
            file.as_file().set_permissions(metadata.permissions())?;
        }
        file.as_file().sync_all()?;
        Ok(Self {
            temporary: file.into_temp_path(),
            destination,
            has_other_links: existing.as_ref().is_some_and(has_other_links),
        })
    }

    fn commit(self) -> io::Result<()> {
        if !self.has_other_links {
            return self.temporary.persist(self.destination).map_err(|failure| failure.error);
        }
        let bytes = fs::read(&self.temporary)?;
        let mut file = fs::OpenOptions::new().write(true).open(&self.destination)?;
        let written =
            file.write_all(&bytes).and_then(|()| file.set_len(bytes.len() as u64)).and_then(|()| file.sync_all());
        written.map_err(|cause| match self.temporary.keep() {
            Ok(copy) => {
                io::Error::other(format!("{cause}; it may be half written, and its new text is in {}", copy.display()))
            }
            Err(_) => cause,
        })
    }
}

fn temporary_in(folder: &Path, readers: Readers) -> io::Result<NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    if let (Readers::Anyone, Some(permissions)) = (readers, open_permissions()) {
        builder.permissions(permissions);
    }
    builder.prefix(".~kubeloupe").tempfile_in(folder)
}

#[cfg(unix)]
fn open_permissions() -> Option<fs::Permissions> {
    Some(std::os::unix::fs::PermissionsExt::from_mode(0o666))
}

#[cfg(not(unix))]
fn open_permissions() -> Option<fs::Permissions> {
    None
}

#[cfg(unix)]
fn keep_owner(file: &fs::File, metadata: &fs::Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    // Only root may give a file away; for others the file becomes theirs, as with any editor.
    _ = fchown(file, Some(metadata.uid()), Some(metadata.gid()));
}

#[cfg(not(unix))]
fn keep_owner(_: &fs::File, _: &fs::Metadata) {}

/// Extended attributes, among them access lists. One that only the system may set stays as the system sets it.
#[cfg(unix)]
fn keep_attributes(new: &Path, old: &Path) {
    for name in xattr::list(old).into_iter().flatten() {
        if let Ok(Some(value)) = xattr::get(old, &name) {
            _ = xattr::set(new, &name, &value);
        }
    }
}

#[cfg(not(unix))]
fn keep_attributes(_: &Path, _: &Path) {}

#[cfg(unix)]
fn has_other_links(metadata: &fs::Metadata) -> bool {
    std::os::unix::fs::MetadataExt::nlink(metadata) > 1
}

#[cfg(not(unix))]
fn has_other_links(_: &fs::Metadata) -> bool {
    false
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::source::{FileId, SourceText};

    fn update(path: &Path, old: &str, new: &str) -> FileUpdate {
        FileUpdate::edit(&Arc::new(SourceText::new(FileId::of(path), old.into())), new.into())
    }

    #[test]
    fn one_changed_file_stops_all_and_leaves_nothing_behind() {
        let folder = tempfile::tempdir().unwrap();
        let (a, b) = (folder.path().join("a"), folder.path().join("b"));
        fs::write(&a, "old").unwrap();
        fs::write(&b, "someone else's").unwrap();
        let error = save(&[update(&a, "old", "new"), update(&b, "old", "new")]).unwrap_err();
        assert!(error.to_string().ends_with("it changed on disk after it was read; no file was changed"));
        assert_eq!(fs::read_to_string(a).unwrap(), "old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    }

    #[test]
    fn a_failure_half_way_says_which_files_are_which() {
        let folder = tempfile::tempdir().unwrap();
        let create = |name: &str| FileUpdate::create(FileId::of(&folder.path().join(name)), "new".into());
        // Staging the third makes a folder of the second's name, so only the second's rename fails.
        let error = save(&[create("first"), create("blocked"), create("blocked/inner")]).unwrap_err();
        assert_eq!((error.written.len(), error.unwritten.len()), (1, 2));
        assert_eq!(fs::read_to_string(&error.written[0]).unwrap(), "new");
    }

    #[cfg(unix)]
    #[test]
    fn hard_links_stay_one_file() {
        let folder = tempfile::tempdir().unwrap();
        let (a, b) = (folder.path().join("a"), folder.path().join("b"));
        fs::write(&a, "old and long").unwrap();
        fs::hard_link(&a, &b).unwrap();
        save(&[update(&a, "old and long", "new")]).unwrap();
        assert_eq!(fs::read_to_string(b).unwrap(), "new");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    }

    #[cfg(unix)]
    #[test]
    fn extended_attributes_are_kept() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("a");
        fs::write(&file, "old").unwrap();
        if xattr::set(&file, "user.origin", b"shop").is_err_and(|cause| cause.kind() == io::ErrorKind::Unsupported) {
            return;
        }
        save(&[update(&file, "old", "new")]).unwrap();
        assert_eq!(xattr::get(&file, "user.origin").unwrap().unwrap(), b"shop");
    }

    #[cfg(unix)]
    #[test]
    fn links_and_permissions_are_kept() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let folder = tempfile::tempdir().unwrap();
        let (real, link) = (folder.path().join("real"), folder.path().join("link"));
        fs::write(&real, "old").unwrap();
        fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
        symlink(&real, &link).unwrap();
        save(&[update(&link, "old", "new")]).unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read_to_string(&real).unwrap(), "new");
        assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o640);
    }
}
