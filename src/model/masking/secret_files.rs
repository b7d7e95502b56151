//! The files that hold a Secret's values and need not say so: what a generator reads, and a patch to a Secret.

use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::Masker;
use crate::manifest::{Secrecy, secret_inputs};
use crate::source::normalize_path;
use crate::yaml::{Dialect, Documents, Memo, Node, parse_str};

type SecretFiles = FxHashMap<PathBuf, Secrecy>;

/// What the kustomizations list, by how many paths were known, so that a keystroke need not search them all again.
pub type ListedSecretFiles = Memo<usize, SecretFiles>;

impl Masker<'_> {
    pub(super) fn find_secret_files(&self) -> SecretFiles {
        let files = &*self.snapshot.files;
        let search = |documents: &dyn Documents| listed_files(files.paths(), documents);
        let mut found = self.snapshot.reusable.secret_files.get(files.path_count(), files, search);
        // A generator may also be a part of another tool's object.
        let generated = self.secrets().iter().filter(|secret| secret.as_written().is_none());
        let entries = generated.filter_map(|secret| secret.root().get("data")).flat_map(Node::entries);
        let files: FxHashSet<_> = entries.map(|entry| entry.value.span.file).collect();
        let paths = files.into_iter().map(|file| file.path().to_owned());
        found.extend(paths.filter(|path| !is_yaml(path)).map(|path| (path, Secrecy::Input)));
        found
    }
}

fn listed_files(paths: Vec<PathBuf>, documents: &dyn Documents) -> SecretFiles {
    let mut found = SecretFiles::default();
    for path in paths {
        if path.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case("kustomization"))
            && let Ok(source) = documents.text(&path)
        {
            let folder = path.parent().unwrap_or(&path);
            add_listed_files(&source.text, folder, documents, &mut found);
            add_inputs(&source.text, folder, &mut found);
        }
    }
    found
}

/// A kustomization's patches to Secrets, the inputs of its generator files, and env files taken for manifests.
fn add_listed_files(kustomization: &str, folder: &Path, documents: &dyn Documents, found: &mut SecretFiles) {
    // A search spares most kustomizations the parse.
    if !["kind: Secret", "\"Secret\"", "'Secret'", "generators", ".env"].iter().any(|sign| kustomization.contains(sign))
    {
        return;
    }
    let path_of = |node: &Node| Some(normalize_path(&folder.join(node.text()?)));
    for document in &parse_str(kustomization, Dialect::Kubectl).documents {
        let items = |key| document.root.get(key).into_iter().flat_map(Node::items);
        let patches = items("patches").chain(items("patchesJson6902"));
        let to_secrets = patches.filter(|patch| patch.dig(&["target", "kind"]).and_then(Node::text) == Some("Secret"));
        for path in to_secrets.filter_map(|patch| path_of(patch.get("path")?)) {
            found.entry(path).or_insert(Secrecy::Patch);
        }
        for generator in items("generators").filter_map(path_of).filter_map(|path| documents.text(&path).ok()) {
            add_inputs(&generator.text, folder, found);
        }
        let misplaced = items("resources").filter(|item| item.text().is_some_and(|path| path.ends_with(".env")));
        found.extend(misplaced.filter_map(path_of).map(|path| (path, Secrecy::Input)));
    }
}

fn add_inputs(text: &str, folder: &Path, found: &mut SecretFiles) {
    if text.contains("envs") || text.contains("env:") || text.contains("files") {
        found
            .extend(secret_inputs(text).into_iter().map(|input| (normalize_path(&folder.join(input)), Secrecy::Input)));
    }
}

fn is_yaml(path: &Path) -> bool {
    path.extension().is_some_and(|end| ["yaml", "yml", "json"].iter().any(|known| end == *known))
        || path.ends_with("Kustomization")
}
