//! The content hash at the end of a generated name.

use sha2::{Digest, Sha256};

use super::Transform;
use crate::manifest::Cause;
use crate::rewrite::rename;
use crate::tools::kustomize::Result;
use crate::tools::kustomize::api::Api;
use crate::tools::kustomize::resource::Resource;
use crate::tools::kustomize::tree::{go_json, raw_text, through_json};
use crate::yaml::Node;

/// Hex digits without the vowels and their look-alikes, so that no word comes out.
const DIGITS: &[u8; 16] = b"gh2k456789mbcdtf";

pub struct HashSuffix;

impl Transform for HashSuffix {
    fn apply(&self, resource: &mut Resource, _: &Api) -> Result<bool> {
        if !resource.history.needs_hash {
            return Ok(false);
        }
        resource.remember_id();
        resource.source = None;
        let name = format!("{}-{}", resource.id.name, content_hash(resource.root()));
        let cause = Cause::written("the generator's name hash", resource.object.span());
        rename(&mut resource.object, &name, &cause);
        Ok(true)
    }
}

fn content_hash(root: &Node) -> String {
    let field = |key| match root.get(key) {
        Some(map) if map.as_map().is_some() => through_json(map),
        other => Node::string(other.map_or("", raw_text)),
    };
    let is_secret = root.text_of("kind") == Some("Secret");
    let more = if is_secret { "stringData" } else { "binaryData" };
    let mut fields = vec![("kind", field("kind")), ("name", Node::string("")), ("data", field("data"))];
    fields.extend(is_secret.then(|| ("type", field("type"))));
    fields.extend(root.get(more).and_then(Node::as_map).map(|_| (more, field(more))));
    let digest = Sha256::digest(go_json(&Node::map(fields), false));
    digest[..5]
        .iter()
        .flat_map(|byte| [byte >> 4, byte & 15])
        .map(|digit| char::from(DIGITS[usize::from(digit)]))
        .collect()
}
