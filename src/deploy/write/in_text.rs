//! The fix for a name or an image inside a longer text, which no field spec reaches: a replacement, or else a patch.

use std::sync::Arc;

use super::overrides::patch_entry;
use super::updated::{build_after, gives};
use super::{Refusal, add_once, edited, read};
use crate::deploy::{Build, BuildRequest, Miss};
use crate::manifest::{Change, Object};
use crate::source::FileUpdate;
use crate::tools::kustomize;
use crate::yaml::{Dialect, Node, Step};

/// What may stand around a name in an address or an argument.
const DELIMITERS: [char; 7] = [':', '.', '/', '=', '@', ',', ' '];

pub struct TextFix {
    /// `{replacements: [...]}` or `{patches: [...]}`.
    pub fields: Node,
    /// The target's kustomization with them.
    pub update: FileUpdate,
}

/// A replacement is tried first, since it goes on following the name. Either is proved by a build.
pub fn fix_in_text(request: &BuildRequest<'_>, build: &Build, miss: &Miss) -> Result<TextFix, Refusal> {
    let file = kustomize::file_in(&request.target.path, request.documents).ok_or("the target has no kustomization")?;
    let kustomization = read(&file, Dialect::Kubectl, request.documents)?;
    let mut meant = build.objects.clone();
    miss.repair(Arc::make_mut(&mut meant[miss.object.0]));
    let (object, mended) = (&build.objects[miss.object.0], &meant[miss.object.0]);
    let named = build.objects.iter().find(|other| {
        other.name() == miss.expected && other.metadata_changes("name").any(|change| change.cause == miss.cause)
    });
    if named.is_some_and(|named| named.as_written().is_none()) {
        return Err(
            "a generated name changes with its content, so no patch can keep up; set `disableNameSuffixHash`".into()
        );
    }
    let replacement = named.and_then(|named| replacement(named, object, miss));
    let patch = mended.root().at(&miss.path).map(|value| patch_entry(object, [(&miss.path, value)].into_iter()));
    for (key, entry) in [("replacements", replacement), ("patches", patch)] {
        let Some(entry) = entry else { continue };
        let update = edited(&kustomization, |root| add_once(root, key, entry.clone()))?;
        if gives(&build_after(request, std::slice::from_ref(&update)), &meant) {
            return Ok(TextFix { fields: Node::map([(key, Node::list([entry]))]), update });
        }
    }
    Err("neither a replacement nor a patch in the target's kustomization changes just this text".into())
}

/// None unless one delimiter cuts the name out of its text.
fn replacement(source: &Object, holder: &Object, miss: &Miss) -> Option<Node> {
    let (text, part) = (holder.root().at(&miss.path)?.text()?, miss.part.clone()?);
    let (front, back) = (text.get(..part.start)?, text.get(part.end..)?);
    let delimiter = DELIMITERS.into_iter().find(|&delimiter| {
        (front.is_empty() || front.ends_with(delimiter)) && (back.is_empty() || back.starts_with(delimiter))
    })?;
    let step = |step: &Step| match step {
        Step::Key(key) if key.contains('.') => Some(format!("[{key}]")),
        Step::Key(key) => Some(key.to_string()),
        Step::Index(index) => Some(index.to_string()),
        Step::Any => None,
    };
    let path = miss.path.steps().iter().map(step).collect::<Option<Vec<_>>>()?.join(".");
    let index = Node::int(front.matches(delimiter).count().try_into().ok()?);
    let target = Node::map([
        ("select", selector(holder)),
        ("fieldPaths", Node::list([Node::string(path)])),
        ("options", Node::map([("delimiter", Node::string(delimiter.to_string())), ("index", index)])),
    ]);
    Some(Node::map([("source", selector(source)), ("targets", Node::list([target]))]))
}

/// By the name that the object had first, which outlasts a change of prefix.
fn selector(object: &Object) -> Node {
    let name = object.metadata_changes("name").find_map(Change::old_text).unwrap_or(object.name());
    Node::map([("kind", Node::string(object.kind())), ("name", Node::string(name))])
}
