//! What `images` entries would make of an image in the values of a chart that is not rendered.

use regex::Regex;
use smol_str::SmolStr;

use super::Built;
use crate::deploy::{Applier, halves};
use crate::discover::ObjectIndex;
use crate::manifest::ImageRef;
use crate::rewrite::ImageEdit;
use crate::source::Span;
use crate::yaml::{FieldPath, Node};

/// The entries of each post-renderer, with the path of their list in the HelmRelease.
pub(super) fn post_renderers(spec: &Node) -> impl Iterator<Item = (FieldPath, &[Node])> {
    let renderers = spec.get("postRenderers").map_or(&[][..], Node::items).iter().enumerate();
    renderers.filter_map(|(at, renderer)| {
        let path = FieldPath::of_keys(&["spec", "postRenderers"]).child(at).child("kustomize").child("images");
        Some((path, renderer.dig(&["kustomize", "images"])?.items()))
    })
}

/// Such a field is a rule, though it looks like an image.
pub(super) fn is_of_post_renderer_entry(path: &FieldPath) -> bool {
    path.steps().iter().filter_map(|step| step.as_key()).take(4).eq(["spec", "postRenderers", "kustomize", "images"])
}

pub(super) fn is_pattern(name: &str) -> bool {
    name.contains(['*', '+', '?', '(', '[', '|'])
}

/// Whether an entry matches `image` as it is written, or as a chart may print it.
pub(super) fn matches(entry: &Node, image: &str) -> bool {
    let (Some(name), image) = (entry.text_of("name"), ImageRef::split(image)) else { return false };
    if !is_pattern(name) {
        return ImageRef::split(halves(name).0).full_name() == image.full_name();
    }
    Regex::new(&format!("^(?:{name})$")).is_ok_and(|it| it.is_match(image.name) || it.is_match(&image.full_name()))
}

impl Built {
    /// The image that is deployed for `image`, with the last entry that changes it. None if no entry does.
    ///
    /// `index` is one of [`super::built::Contents::indexes_with_values`].
    pub(super) fn after_entries(&self, index: ObjectIndex, path: &FieldPath, image: &str) -> Option<(SmolStr, Span)> {
        let (inventory, own) = self.holder_of(index);
        let (object, is_values) = (inventory.object(own), self.is_values(index));
        let release = match is_values.then(|| self.target.applier()) {
            Some(Applier::Helm(spec)) => spec,
            None if object.is("helm.toolkit.fluxcd.io", "HelmRelease") && !is_of_post_renderer_entry(path) => {
                object.root().get("spec").cloned()
            }
            Some(_) => None,
            None => return None,
        };
        let of_release = release.iter().flat_map(post_renderers).flat_map(|(_, entries)| entries);
        let of_kustomizations = self.build.charts.entries_over(own.0).filter(|_| is_values);
        let mut changed: Option<(SmolStr, Span)> = None;
        for entry in of_kustomizations.chain(of_release) {
            let current = changed.as_ref().map_or(image, |(image, _)| image);
            if !matches(entry, current) {
                continue;
            }
            let [name, tag, digest, tag_suffix] = ["newName", "newTag", "digest", "tagSuffix"]
                .map(|key| entry.text_of(key).filter(|text| !text.is_empty()).map(SmolStr::from));
            let new = ImageEdit { name, tag, digest, tag_suffix }.apply(current);
            if new != current {
                let field = ["digest", "newTag", "newName"].into_iter().find_map(|key| entry.get(key));
                changed = Some((new, field.unwrap_or(entry).span));
            }
        }
        changed
    }
}
