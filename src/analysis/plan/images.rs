//! Which images a change brings, and which it retires.

use std::fmt;
use std::sync::Arc;

use smol_str::SmolStr;

use crate::discover::{Confidence, Discovery, Inventory, ObjectIndex, Site};
use crate::manifest::{ImageRef, Object};
use crate::source::Span;

/// Enough of a digest to tell two apart, with its `sha256:`.
const DIGEST_SHOWN: usize = 19;

/// At least one side is there.
#[derive(Clone, Debug, PartialEq)]
pub struct ImageChange {
    pub old: Option<SmolStr>,
    pub new: Option<SmolStr>,
    /// Where the new one is written.
    pub span: Span,
}

/// The changes from one version of an object to another.
pub fn image_changes(old: Option<&Arc<Object>>, new: Option<&Arc<Object>>, discovery: &Discovery) -> Vec<ImageChange> {
    let [mut olds, news] = [old, new].map(|object| object.map(|it| images_of(it, discovery)).unwrap_or_default());
    let mut take = |is_match: &dyn Fn(&Site) -> bool| olds.iter().position(is_match).map(|at| olds.remove(at));
    let mut pairs: Vec<_> = news.into_iter().map(|new| (None, new)).collect();
    let likenesses: [fn(&Site, &Site) -> bool; 3] = [
        |old, new| old.value == new.value,
        |old, new| ImageRef::split(&old.value).name == ImageRef::split(&new.value).name,
        |old, new| old.path == new.path,
    ];
    for is_like in likenesses {
        for (old, new) in pairs.iter_mut().filter(|(old, _)| old.is_none()) {
            *old = take(&|old| is_like(old, new));
        }
    }
    let brought = pairs.into_iter().map(|(old, new)| ImageChange {
        old: old.map(|old: Site| old.value),
        new: Some(new.value),
        span: new.span,
    });
    let retired = olds.into_iter().map(|old| ImageChange { old: Some(old.value), new: None, span: Span::NONE });
    brought.filter(|change| change.old != change.new).chain(retired).collect()
}

fn images_of(object: &Arc<Object>, discovery: &Discovery) -> Vec<Site> {
    if object.may_be_secret() {
        return Vec::new();
    }
    let inventory = Inventory::new(vec![object.clone()], discovery);
    inventory.sites(ObjectIndex(0)).images().filter(|site| site.confidence != Confidence::Possible).cloned().collect()
}

impl ImageChange {
    /// The image's name, then what it was and what it becomes. Both are whole references where the name changes.
    pub fn columns(&self) -> (&str, [Option<String>; 2]) {
        let [old, new] = [&self.old, &self.new].map(|side| side.as_deref().map(ImageRef::split));
        let is_renamed = old.as_ref().zip(new.as_ref()).is_some_and(|(old, new)| old.name != new.name);
        let shown = |image: &ImageRef<'_>| {
            let digest = image.digest.map(|it| format!("@{}", &it[..it.floor_char_boundary(DIGEST_SHOWN)]));
            let digest = digest.unwrap_or_default();
            match image.tag {
                Some(tag) if is_renamed => format!("{}:{tag}{digest}", image.name),
                Some(tag) => format!("{tag}{digest}"),
                None if is_renamed => format!("{}{digest}", image.name),
                None if digest.is_empty() => "(no tag)".to_owned(),
                None => digest,
            }
        };
        (
            new.as_ref().or(old.as_ref()).map_or("", |image| image.name),
            [old.as_ref().map(shown), new.as_ref().map(shown)],
        )
    }

    pub fn is_renamed(&self) -> bool {
        let both = self.old.as_ref().zip(self.new.as_ref());
        both.is_some_and(|(old, new)| ImageRef::split(old).name != ImageRef::split(new).name)
    }
}

/// `ghcr.io/acme/web 1.8.2 → 1.9.0`
impl fmt::Display for ImageChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.columns() {
            (_, [Some(old), Some(new)]) if self.is_renamed() => write!(f, "{old} → {new}"),
            (name, [Some(old), Some(new)]) => write!(f, "{name} {old} → {new}"),
            (name, [None, new]) => write!(f, "{name} {} is new", new.unwrap_or_default()),
            (name, [Some(old), None]) => write!(f, "{name} {old} is gone"),
        }
    }
}
