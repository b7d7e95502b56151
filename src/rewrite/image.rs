//! Which images a rule is meant for, and what it makes of them.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smol_str::{SmolStr, ToSmolStr, format_smolstr};

use crate::manifest::{Cause, ImageRef};

/// A new tag drops the old digest, and a new digest the old tag.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ImageEdit {
    pub name: Option<SmolStr>,
    pub tag: Option<SmolStr>,
    pub digest: Option<SmolStr>,
    /// Counts only when there is no new tag or digest.
    pub tag_suffix: Option<SmolStr>,
}

impl ImageEdit {
    /// Reads the NEW of `--image OLD=NEW`.
    pub fn parse(text: &str) -> Self {
        let ImageRef { name, tag, digest } = ImageRef::split(text);
        let name = (!name.is_empty()).then(|| name.into());
        Self { name, tag: tag.map(Into::into), digest: digest.map(Into::into), tag_suffix: None }
    }

    pub fn apply(&self, image: &str) -> SmolStr {
        let old = ImageRef::split(image);
        let name = self.name.as_deref().unwrap_or(old.name);
        match (self.tag.as_deref(), self.digest.as_deref(), &self.tag_suffix) {
            (None, None, None) => ImageRef { name, ..old }.to_smolstr(),
            (None, None, Some(suffix)) => format_smolstr!("{name}:{}{suffix}", old.tag.unwrap_or_default()),
            (tag, digest, _) => ImageRef { name, tag, digest }.to_smolstr(),
        }
    }
}

/// An `--image` flag, an entry of a kustomization's `images`, or a Skaffold artifact.
#[derive(Clone, Debug, PartialEq)]
pub struct ImageRule {
    /// The image to look for, as the user wrote it.
    pub old: SmolStr,
    pub edit: ImageEdit,
    pub cause: Arc<Cause>,
    /// A component's entry, which may be for an image that only some of the component's users have.
    pub is_optional: bool,
    full_name: String,
    /// What every spelling holds, which rules out most images at little cost.
    last_part: SmolStr,
}

impl ImageRule {
    pub fn new(old: &str, edit: ImageEdit, cause: Arc<Cause>) -> Self {
        let wanted = ImageRef::split(old);
        let last_part = wanted.name.rsplit('/').next().unwrap_or_default().into();
        Self { old: old.into(), edit, cause, is_optional: false, full_name: wanted.full_name(), last_part }
    }

    pub fn last_part(&self) -> &str {
        &self.last_part
    }

    pub fn optional_if(self, is_optional: bool) -> Self {
        Self { is_optional, ..self }
    }

    /// Whether `image` is the same image in any spelling, with the tag and digest that the rule asks for, if any.
    pub fn is_meant_for(&self, image: &str) -> bool {
        if !image.contains(self.last_part.as_str()) {
            return false;
        }
        let (wanted, image) = (ImageRef::split(&self.old), ImageRef::split(image));
        // A node takes an image with neither tag nor digest for `latest`.
        let tag = image.tag.or(image.digest.is_none().then_some("latest"));
        (wanted.name == image.name || self.full_name == image.full_name())
            && wanted.tag.is_none_or(|wanted| tag == Some(wanted))
            && wanted.digest.is_none_or(|wanted| image.digest == Some(wanted))
    }
}

/// A list of rules that run in order, indexed so that a long one costs an image no more than a short one.
#[derive(Debug)]
pub struct ImageEntries {
    rules: Vec<ImageRule>,
    by_full_name: FxHashMap<String, Vec<usize>>,
}

impl ImageEntries {
    pub fn new(rules: Vec<ImageRule>) -> Self {
        let mut by_full_name: FxHashMap<String, Vec<usize>> = FxHashMap::default();
        for (position, rule) in rules.iter().enumerate() {
            by_full_name.entry(rule.full_name.clone()).or_default().push(position);
        }
        Self { rules, by_full_name }
    }

    /// The position of the first rule, from `from` on, that is meant for `image`.
    pub fn next_meant_for(&self, image: &str, from: usize) -> Option<usize> {
        const SCAN_UP_TO: usize = 8;
        let is_meant = |&position: &usize| position >= from && self.rules[position].is_meant_for(image);
        if self.rules.len() <= SCAN_UP_TO {
            return (from..self.rules.len()).find(is_meant);
        }
        self.by_full_name.get(&ImageRef::split(image).full_name())?.iter().copied().find(is_meant)
    }
}

impl std::ops::Deref for ImageEntries {
    type Target = [ImageRule];

    fn deref(&self) -> &[ImageRule] {
        &self.rules
    }
}

/// A tool ran a list of image rules over an object. Misses are worked out from these afterwards.
#[derive(Clone, Debug)]
pub struct ImagePass {
    /// Shared by all the objects that the list ran over.
    pub rules: Arc<ImageEntries>,
    /// How many changes the object had before the pass.
    pub changes_before: usize,
    /// The position in `rules` of each match, whether or not it changed anything.
    pub matched: Vec<usize>,
}

/// `image` moved from the registry `old`, which may go on with a path, to `new`. None if it is elsewhere.
pub fn move_registry(image: &str, old: &str, new: &str) -> Option<SmolStr> {
    let (old, new) = (old.trim_end_matches('/'), new.trim_end_matches('/'));
    let written = ImageRef::split(image);
    if written.written_registry().is_none() && ImageRef::parse(image).is_err() {
        // What another tool fills in, such as `$(params.image)`, is not known to be on Docker Hub.
        return None;
    }
    let full_name = written.full_name();
    let rest = [full_name.as_str(), written.name]
        .into_iter()
        .find_map(|name| name.strip_prefix(old).filter(|rest| rest.is_empty() || rest.starts_with('/')))?;
    Some(ImageRef { name: &format!("{new}{rest}"), ..written }.to_smolstr())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Span;

    #[test]
    fn tags_and_digests_replace_each_other() {
        let edited = ["shop", ":2", "@sha256:cd", "shop:2"].map(|new| ImageEdit::parse(new).apply("web:1@sha256:ab"));
        assert_eq!(edited, ["shop:1@sha256:ab", "web:2", "web@sha256:cd", "shop:2"]);
    }

    #[test]
    fn a_rule_is_meant_for_every_spelling_and_nothing_longer() {
        let meant = |old, image| {
            ImageRule::new(old, ImageEdit::default(), Cause::written("test", Span::NONE)).is_meant_for(image)
        };
        assert!(meant("nginx", "docker.io/library/nginx:1") && meant("nginx:latest", "nginx"));
        assert!(!meant("nginx", "nginx-exporter") && !meant("nginx", "quay.io/nginx") && !meant("nginx:1", "nginx:12"));
    }

    #[test]
    fn a_long_list_finds_every_spelling_in_order() {
        let rule = |old: String| ImageRule::new(&old, ImageEdit::default(), Cause::written("test", Span::NONE));
        let names = (0..20).map(|n| format!("app{n}")).chain(["docker.io/library/app3".to_owned()]);
        let entries = ImageEntries::new(names.map(rule).collect());
        assert_eq!([0, 4, 21].map(|from| entries.next_meant_for("library/app3:1", from)), [Some(3), Some(20), None]);
    }

    #[test]
    fn a_registry_matches_whole_parts() {
        assert_eq!(move_registry("redis:7", "docker.io", "hub.test/").unwrap(), "hub.test/library/redis:7");
        assert_eq!(move_registry("gcr.io/shop/cart", "gcr.io/shop", "hub.test").unwrap(), "hub.test/cart");
        assert_eq!(move_registry("$(params.image)", "docker.io", "hub.test"), None);
        assert_eq!(move_registry("gcr.io/shopping/cart", "gcr.io/shop", "hub.test"), None);
    }
}
