//! New file texts: the configuration that makes a tool reach what it missed, and a recipe written down.
//!
//! After a write the real tool deploys what the preview showed. Where a tool stands between the files and the objects,
//! that is proved by building the new texts. Whatever a write leaves out is named in its caveats.

mod at_origin;
mod edit;
mod fields;
mod flux_component;
mod history;
mod in_text;
mod kustomization;
mod locator;
mod overrides;
mod own_lines;
mod recipe;
mod selector;
#[cfg(test)]
mod tests;
mod updated;

use std::path::Path;
use std::sync::Arc;

pub use self::at_origin::{FieldChange, OriginEdits, Origins, Renaming, halves};
pub use self::edit::{Edit, EditFault, FieldPlace, Operation, apply_all, changed_lines, common_ends};
pub use self::fields::{kustomizations_to_configure, transformer_configuration};
pub use self::history::{History, ImageHalf};
pub use self::in_text::fix_in_text;
pub use self::kustomization::recipe_as_kustomization;
pub use self::locator::Locator;
pub use self::overrides::Overrides;
pub use self::recipe::{Writes, identity_caveats, require_selected_pods, write_recipe};
pub use self::selector::resource_selector;
pub use self::updated::{follow_with, gives};
use super::{Build, BuildRequest, Miss};
use crate::manifest::is_encrypted;
use crate::source::FileUpdate;
use crate::yaml::{Dialect, Documents, FieldPath, Node, ParsedFile, splice};

/// Why files cannot be changed, as a sentence for the user.
pub type Refusal = String;

/// Takes the encrypted files out of `updates`, and says for each why. All that is not typed by hand passes through here.
pub fn drop_encrypted(updates: &mut Vec<FileUpdate>, shown: impl Fn(&Path) -> String) -> Vec<String> {
    let spared = updates.extract_if(.., |update| update.changes_something() && is_encrypted(update.old_text()));
    let why = "sops encrypted it, and would not decrypt it after any change; use `sops edit`";
    spared.map(|update| format!("{} is left as it is: {why}.", shown(update.file().path()))).collect()
}

/// The quick fix for `misses`: a file of field specs and its `configurations` entry, or a `resourceSelector`.
pub fn configure_tool(
    request: &BuildRequest<'_>,
    build: &Build,
    misses: &[Arc<Miss>],
) -> Result<Vec<FileUpdate>, Refusal> {
    let mut updates = fields::updates(request, misses)?;
    updates.extend(selector::update(request, build, misses)?);
    if updates.is_empty() {
        return Err("no configuration makes the tool reach these fields".to_owned());
    }
    Ok(updates)
}

/// A file that is safe to splice into.
fn read(file: &Path, dialect: Dialect, documents: &dyn Documents) -> Result<Arc<ParsedFile>, Refusal> {
    let parsed = documents.parsed(file, dialect).map_err(|error| format!("cannot read {}: {error}", file.display()))?;
    match parsed.findings.first() {
        Some(finding) => Err(format!("{} is not changed while it has a fault: {}", file.display(), finding.message)),
        None => Ok(parsed),
    }
}

fn spliced<'a>(
    file: &ParsedFile,
    changes: impl IntoIterator<Item = (&'a Node, &'a Node)>,
) -> Result<FileUpdate, Refusal> {
    let text = splice(file, changes).map_err(|error| {
        let line = file.source.position(error.span.start as usize).line;
        format!("{}:{line}: {error}", file.source.id.path().display())
    })?;
    Ok(FileUpdate::edit(&file.source, text))
}

/// Edits the mapping that a file of one document holds.
fn edited(file: &ParsedFile, edit: impl FnOnce(&mut Node)) -> Result<FileUpdate, Refusal> {
    let root = file.documents.iter().map(|document| &document.root).find(|root| root.as_map().is_some());
    let root = root.ok_or_else(|| format!("{} holds no mapping", file.source.id.path().display()))?;
    let mut changed = root.clone();
    edit(&mut changed);
    spliced(file, [(root, &changed)])
}

/// The list under `key`, made if there is none.
fn list_in<'a>(map: &'a mut Node, key: &str) -> Option<&'a mut Vec<Node>> {
    list_at(map, &FieldPath::of_keys(&[key]))
}

fn list_at<'a>(root: &'a mut Node, path: &FieldPath) -> Option<&'a mut Vec<Node>> {
    let slot = root.make(path)?;
    if slot.is_null() {
        *slot = Node::list([]);
    }
    slot.as_list_mut()
}

fn add_once(map: &mut Node, key: &str, item: Node) {
    if let Some(items) = list_in(map, key).filter(|items| !items.contains(&item)) {
        items.push(item);
    }
}
