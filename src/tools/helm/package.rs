//! The files of a chart, from a folder or an archive.

use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use globset::{GlobBuilder, GlobMatcher};

use crate::source::{Code, EntryKind, FileId, Finding, Span, limits};
use crate::yaml::Documents;

/// What is read of a chart that will not be rendered.
const DESCRIBING_FILES: [&str; 6] =
    ["Chart.yaml", "Chart.lock", "values.yaml", "values.schema.json", "requirements.yaml", "requirements.lock"];

#[derive(Clone, Debug)]
pub struct ChartFile {
    /// From the chart's folder, with forward slashes. It never leaves that folder.
    pub path: String,
    pub bytes: Arc<[u8]>,
}

pub(super) struct Package {
    /// The folder or the archive.
    pub location: PathBuf,
    pub is_archived: bool,
    pub files: Vec<ChartFile>,
}

/// Reads the packages of one release, within limits that hold for all of them together.
pub(super) struct Reader<'a> {
    pub documents: &'a dyn Documents,
    /// Without it, templates and other files are listed as empty.
    reads_everything: bool,
    entries: usize,
    bytes: u64,
}

type Result<T> = std::result::Result<T, Box<Finding>>;

fn fault(code: Code, path: &Path, message: String) -> Box<Finding> {
    Box::new(Finding::new(code, Span::start_of(FileId::of(path)), message))
}

impl<'a> Reader<'a> {
    pub fn new(documents: &'a dyn Documents, reads_everything: bool) -> Self {
        Self { documents, reads_everything, entries: 0, bytes: 0 }
    }

    pub fn read(&mut self, location: &Path) -> Result<Package> {
        if self.documents.kind(location) == Some(EntryKind::File) {
            let bytes = self.bytes_of(location)?;
            return self.unpack(location, &bytes);
        }
        let rules = self.documents.text(&location.join(".helmignore"));
        let rules = IgnoreRules::parse(rules.as_ref().map_or("", |rules| &rules.text));
        let mut files = Vec::new();
        let mut folders = vec![(location.to_owned(), String::new())];
        while let Some((folder, prefix)) = folders.pop() {
            let mut entries = self.documents.entries(&folder);
            // A write may have made this file in memory, where no listing has it.
            let values = prefix.is_empty().then(|| folder.join("values.yaml"));
            entries.extend(values.filter(|values| !entries.contains(values)));
            for entry in entries {
                let (Some(name), Some(kind)) = (entry.file_name(), self.documents.kind(&entry)) else { continue };
                let name = name.to_string_lossy();
                let path = format!("{prefix}{name}");
                if name == ".git" || rules.ignores(&path, kind) {
                    continue;
                }
                self.count(location, 1, 0)?;
                if kind == EntryKind::Folder {
                    folders.push((entry.clone(), path + "/"));
                    continue;
                }
                let is_needed = self.reads_everything || DESCRIBING_FILES.contains(&&*name) || is_archive(&path);
                let bytes = if is_needed { self.bytes_of(&entry)? } else { Vec::new() };
                self.count(location, 0, bytes.len() as u64)?;
                files.push(ChartFile { path, bytes: bytes.into() });
            }
        }
        files.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(Package { location: location.to_owned(), is_archived: false, files })
    }

    fn bytes_of(&self, path: &Path) -> Result<Vec<u8>> {
        self.documents.bytes(path).map_err(|error| fault(error.code(), path, format!("cannot read this file: {error}")))
    }

    pub fn unpack(&mut self, location: &Path, archive: &[u8]) -> Result<Package> {
        let broken = |why: String| fault(Code::BuildFailed, location, format!("cannot read this chart archive: {why}"));
        // The bound also holds for what is passed over, such as a huge header.
        let mut archive = tar::Archive::new(flate2::read::GzDecoder::new(archive).take(2 * limits::CHART_BYTES));
        let mut files = Vec::new();
        for entry in archive.entries().map_err(|error| broken(error.to_string()))? {
            let mut entry = entry.map_err(|error| broken(error.to_string()))?;
            self.count(location, 1, entry.size())?;
            if entry.header().entry_type() != tar::EntryType::Regular {
                continue;
            }
            let written = String::from_utf8_lossy(&entry.path_bytes()).replace('\\', "/");
            // Everything is in one folder, named after the chart.
            let Some((_, path)) = written.split_once('/') else { continue };
            if !Path::new(path).components().all(|part| matches!(part, Component::Normal(_))) {
                return Err(broken(format!("`{written}` leads out of the chart")));
            }
            let mut bytes = Vec::new();
            entry.read_to_end(&mut bytes).map_err(|error| broken(error.to_string()))?;
            files.push(ChartFile { path: path.to_owned(), bytes: bytes.into() });
        }
        files.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(Package { location: location.to_owned(), is_archived: true, files })
    }

    fn count(&mut self, location: &Path, entries: usize, bytes: u64) -> Result<()> {
        self.entries += entries;
        self.bytes = self.bytes.saturating_add(bytes);
        if self.entries <= limits::CHART_FILES && self.bytes <= limits::CHART_BYTES {
            return Ok(());
        }
        let (files, size) = (limits::CHART_FILES, limits::CHART_BYTES >> 20);
        let message = format!("this chart is past the limit of {files} files or {size} MiB, with its dependencies");
        let place = if is_archive(&location.to_string_lossy()) { location.into() } else { location.join("Chart.yaml") };
        Err(fault(Code::LimitExceeded, &place, message))
    }
}

pub(super) fn is_archive(path: &str) -> bool {
    path.ends_with(".tgz")
}

/// A `.helmignore`, which is not read as git reads its own.
struct IgnoreRules(Vec<IgnoreRule>);

struct IgnoreRule {
    glob: GlobMatcher,
    is_for_whole_path: bool,
    is_for_folders: bool,
    /// Such a rule takes nothing back: it ignores everything that it does not match.
    is_negated: bool,
}

impl IgnoreRules {
    fn parse(text: &str) -> Self {
        let lines = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
        let rule = |line: &str| {
            let pattern = line.strip_prefix('!').unwrap_or(line).trim_end_matches('/');
            let glob = GlobBuilder::new(pattern.trim_start_matches('/')).literal_separator(true).build().ok()?;
            Some(IgnoreRule {
                glob: glob.compile_matcher(),
                is_for_whole_path: pattern.contains('/'),
                is_for_folders: line.ends_with('/'),
                is_negated: line.starts_with('!'),
            })
        };
        Self(lines.filter_map(rule).collect())
    }

    fn ignores(&self, path: &str, kind: EntryKind) -> bool {
        let name = path.rsplit('/').next().unwrap_or(path);
        let matches = |rule: &IgnoreRule| {
            (kind == EntryKind::Folder || !rule.is_for_folders)
                && rule.glob.is_match(if rule.is_for_whole_path { path } else { name })
        };
        // With the rules applied here, Helm must not apply them again to the dependencies that are unpacked for it.
        path == ".helmignore" || self.0.iter().any(|rule| matches(rule) != rule.is_negated)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::MemorySources;

    fn archive(path: &str) -> Vec<u8> {
        let mut header = tar::Header::new_old();
        header.as_old_mut().name[..path.len()].copy_from_slice(path.as_bytes());
        header.set_size(1);
        header.set_cksum();
        let mut builder = tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast()));
        builder.append(&header, &b"x"[..]).unwrap();
        builder.into_inner().unwrap().finish().unwrap()
    }

    #[test]
    fn no_file_of_an_archive_leaves_the_chart() {
        let documents = MemorySources::new("");
        let unpack = |path| Reader::new(&documents, true).unpack(Path::new("/c.tgz"), &archive(path));
        assert_eq!(unpack("c/templates/a.yaml").unwrap().files[0].path, "templates/a.yaml");
        assert!(unpack("c/../../a").is_err() && unpack("c//etc/a").is_err());
    }

    #[test]
    fn ignored_files_are_not_read() {
        let files =
            "#- /c/.helmignore\n*.md\nci/\n/top\n#- /c/a/b.md\n#- /c/ci/a\n#- /c/a/ci\n#- /c/top\n#- /c/a/top\n";
        let package = Reader::new(&MemorySources::new(files), true).read(Path::new("/c")).unwrap();
        assert_eq!(package.files.iter().map(|file| &file.path).collect::<Vec<_>>(), ["a/ci", "a/top"]);
    }
}
