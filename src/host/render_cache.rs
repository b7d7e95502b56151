//! What Helm printed for each set of inputs, in the user's cache folder. Renders hold Secrets, so it is private.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Once;
use std::time::Duration;

/// The version of the format is in the folder's name.
const FOLDER: &str = "kubeloupe/renders-v1";
const OUTPUT: u8 = b'+';
const FAILURE: u8 = b'-';

const OUTPUT_LIFETIME: Duration = Duration::from_hours(30 * 24);
/// A failure may be the machine's and not the chart's.
const FAILURE_LIFETIME: Duration = Duration::from_hours(1);
const MOST_BYTES: u64 = 512 << 20;

/// A program's output, or what it said on failing.
pub(super) type Outcome = Result<Vec<u8>, String>;

pub(super) struct RenderCache(PathBuf);

impl RenderCache {
    pub fn of_user() -> Option<Self> {
        Some(Self(dirs::cache_dir()?.join(FOLDER)))
    }

    pub fn get(&self, key: &str) -> Option<Outcome> {
        let path = self.0.join(key);
        match fs::read(&path).ok()?.split_first()? {
            (&OUTPUT, output) => Some(Ok(output.to_vec())),
            (&FAILURE, said) if age(&path.metadata().ok()?) < FAILURE_LIFETIME => {
                Some(Err(String::from_utf8_lossy(said).into_owned()))
            }
            _ => None,
        }
    }

    /// A cache that cannot be written only costs time.
    pub fn put(&self, key: &str, outcome: &Outcome) {
        static TRIMMED: Once = Once::new();
        TRIMMED.call_once(|| self.trim(MOST_BYTES));
        if let Err(error) = self.write(key, outcome) {
            tracing::warn!(%error, "a render was not cached");
        }
    }

    fn write(&self, key: &str, outcome: &Outcome) -> io::Result<()> {
        let mut folder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        folder.recursive(true).create(&self.0)?;
        let (kind, content) = match outcome {
            Ok(output) => (OUTPUT, &output[..]),
            Err(said) => (FAILURE, said.as_bytes()),
        };
        let mut file = tempfile::NamedTempFile::new_in(&self.0)?;
        file.write_all(&[kind])?;
        file.write_all(content)?;
        file.as_file().sync_data()?;
        file.persist(self.0.join(key)).map(drop).map_err(|failure| failure.error)
    }

    /// Deletes what is old, and then the oldest of what is too much.
    fn trim(&self, most_bytes: u64) {
        let entries = fs::read_dir(&self.0).into_iter().flatten().flatten();
        let described =
            entries.filter_map(|entry| entry.metadata().ok().map(|facts| (age(&facts), facts.len(), entry.path())));
        let mut files: Vec<_> = described.collect();
        files.sort();
        let mut total = 0;
        for (age, bytes, path) in files {
            total += bytes;
            if total > most_bytes || age > OUTPUT_LIFETIME {
                _ = fs::remove_file(path);
            }
        }
    }
}

fn age(facts: &fs::Metadata) -> Duration {
    facts.modified().ok().and_then(|time| time.elapsed().ok()).unwrap_or_default()
}

pub(super) fn private_temporary_folder() -> io::Result<tempfile::TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("kubeloupe-").tempdir()
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::PermissionsExt;
    use std::time::SystemTime;

    use super::*;

    #[test]
    fn entries_are_private_and_old_ones_go() {
        let home = tempfile::tempdir().unwrap();
        let cache = RenderCache(home.path().join(FOLDER));
        let (output, failure) = (Ok(b"out".to_vec()), Err("why".to_owned()));
        for (key, outcome) in [("old", &output), ("failed", &failure), ("new", &output)] {
            cache.put(key, outcome);
            assert_eq!(cache.get(key).as_ref(), Some(outcome));
        }
        let mode = |name: &str| cache.0.join(name).metadata().unwrap().permissions().mode() & 0o777;
        assert_eq!([mode(""), mode("new")], [0o700, 0o600]);

        for key in ["old", "failed"] {
            fs::File::open(cache.0.join(key)).unwrap().set_modified(SystemTime::now() - 2 * FAILURE_LIFETIME).unwrap();
        }
        assert_eq!([cache.get("old"), cache.get("failed")], [Some(output.clone()), None]);
        cache.trim(5);
        assert_eq!([cache.get("old"), cache.get("new")], [None, Some(output)]);
    }
}
