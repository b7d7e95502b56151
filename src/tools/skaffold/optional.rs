//! Artifacts that only an optional part uses: a profile's manifests, or a component that is switched off.

use std::collections::VecDeque;
use std::path::Path;

use super::{Project, bare_name};
use crate::source::EntryKind;
use crate::yaml::Documents;

/// Bounds the search, which runs only when an artifact has no use.
const MOST_ENTRIES: usize = 20_000;

impl Project {
    /// Counts each of the `idle` artifacts as used if any manifest in or below `folder` has it as an `image`.
    pub fn find_optional_uses(&mut self, mut idle: Vec<String>, folder: &Path, documents: &dyn Documents) {
        let mut pending = VecDeque::from([folder.to_owned()]);
        for _ in 0..MOST_ENTRIES {
            let Some(path) = pending.pop_front().filter(|_| !idle.is_empty()) else { return };
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if documents.kind(&path) == Some(EntryKind::Folder) {
                if path == folder || !name.starts_with('.') && !matches!(&*name, "node_modules" | "vendor" | "target") {
                    pending.extend(documents.entries(&path));
                }
            } else if (name.ends_with(".yaml") || name.ends_with(".yml"))
                && let Ok(source) = documents.text(&path)
                && !source.text.contains("skaffold/v")
            {
                for image in images_in(&source.text).map(bare_name) {
                    self.used_elsewhere.extend(idle.extract_if(.., |name| *name == image).map(Into::into));
                }
            }
        }
    }
}

/// Read as text, since the file may be a template or a patch.
fn images_in(text: &str) -> impl Iterator<Item = &str> {
    let values = text.split("image:").skip(1).map(|rest| rest.trim_start_matches([' ', '"', '\'']));
    values.filter_map(|value| value.split(|c: char| c.is_whitespace() || "\"',}".contains(c)).next())
}
