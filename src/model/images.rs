//! Every image of the shown targets, with where it is used and the line that sets it.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::{Built, Snapshot};
use crate::deploy::{Miss, TargetKey};
use crate::discover::{Confidence, Site};
use crate::manifest::{ImageRef, Object};
use crate::source::{Span, map_in_turn};
use crate::tools::PLACEHOLDER_TAG;
use crate::yaml::{FieldPath, Step};

#[derive(Clone, Debug)]
pub struct ImageUse {
    /// A position in [`Snapshot::built`].
    pub target: usize,
    pub object: Arc<Object>,
    pub path: FieldPath,
    pub written: SmolStr,
    /// As a node reads it, such as `docker.io/library/redis:7.4`. None if no node could, as with an unfilled variable.
    ///
    /// It has no tag where an unseen chart or Skaffold's build supplies one.
    pub full: Option<String>,
    pub confidence: Confidence,
    /// False for a value that only may be an image.
    pub is_listed: bool,
    /// The line that sets the tag.
    pub origin: Span,
}

/// The declarations whose charts were rendered, by the target that deploys them. The render decides, not their values.
pub(super) struct RenderedReleases {
    rendered: Declarations,
    /// Those of any tool that were built with no gap.
    built_whole: Declarations,
}

#[derive(Default)]
struct Declarations(FxHashMap<TargetKey, Vec<Span>>);

impl Declarations {
    fn of<'a>(targets: impl Iterator<Item = &'a Arc<Built>>) -> Self {
        let mut all = Self::default();
        for built in targets {
            if let Some(parent) = built.target.parent.clone() {
                all.0.entry(parent).or_default().push(built.target.declared_at);
            }
        }
        all
    }

    fn includes(&self, built: &Built, object: &Object) -> bool {
        self.0.get(&built.target.key()).is_some_and(|declarations| {
            let name = object.locate(&FieldPath::of_keys(&["metadata", "name"]));
            let holds = |at: &Span| at.file == object.file() && object.span().range().contains(&at.range().start);
            declarations.iter().any(|at| *at == name || holds(at))
        })
    }
}

impl RenderedReleases {
    pub fn of(snapshot: &Snapshot) -> Self {
        let is_rendered = |built: &&Arc<Built>| {
            !built.build.charts.rendered.is_empty() && built.build.charts.unrendered_values.is_empty()
        };
        Self {
            rendered: Declarations::of(snapshot.built.iter().filter(is_rendered)),
            built_whole: Declarations::of(snapshot.built.iter().filter(|built| built.gaps().next().is_none())),
        }
    }

    pub fn includes(&self, built: &Built, object: &Object) -> bool {
        self.rendered.includes(built, object)
    }

    /// Whether the recipe leaves a field of a declaration whose target shows the image itself: in values that lack a
    /// host, or in an `images` entry.
    pub fn settles(&self, built: &Built, miss: &Miss) -> bool {
        let object = &built.build.objects[miss.object.0];
        let lacks_host =
            |site: &Site| site.path == miss.path && site.parts.as_ref().is_some_and(|parts| parts.may_gain_registry);
        let is_in_entry = matches!(miss.path.steps(), [.., list, Step::Index(_), key]
            if list.as_key() == Some("images") && matches!(key.as_key(), Some("name" | "newName")));
        miss.cause.rule.is_some()
            && (is_in_entry && self.built_whole.includes(built, object)
                || self.includes(built, object) && built.inventory().sites(miss.object).images().any(lacks_host))
    }
}

impl Snapshot {
    /// In the order of the targets and their objects. The first call for a rendered chart runs Helm once more.
    pub fn image_uses(&self) -> Vec<ImageUse> {
        let rendered = RenderedReleases::of(self);
        let positions: Vec<_> = (0..self.built.len()).collect();
        map_in_turn(&positions, |&position| self.uses_in(position, &rendered)).concat()
    }

    fn uses_in(&self, target: usize, rendered: &RenderedReleases) -> Vec<ImageUse> {
        let built = &self.built[target];
        let mut uses = Vec::new();
        for index in built.indexes_with_values() {
            let (inventory, own) = built.holder_of(index);
            let object = inventory.object(own);
            for site in inventory.sites(own).images().filter(|_| !rendered.includes(built, object)) {
                let (image, origin) = built
                    .after_entries(index, &site.path, &site.value)
                    .unwrap_or_else(|| (site.value.clone(), self.image_origin(built, object, site)));
                uses.push(ImageUse {
                    target,
                    object: object.clone(),
                    path: site.path.clone(),
                    written: site.value.clone(),
                    full: full_reference(site, &image),
                    confidence: site.confidence,
                    is_listed: site.is_listed(),
                    origin: origin.or(site.span),
                });
            }
        }
        uses
    }

    /// The values key to set for an image whose tag a chart takes from its `Chart.yaml`.
    pub fn unset_tag_key(&self, built: &Built, object: &Object, site: &Site) -> Option<FieldPath> {
        let chart =
            built.build.charts.holding(object.origin(&site.path)?.span).filter(|_| site.referent().is_none())?;
        chart.unset_tag_key(object, site, built.discovery(), &*self.files, &*self.programs)
    }

    /// The line that sets an image's tag: a manifest, a patch, an `images` entry, a variable or a values key.
    pub fn image_origin(&self, built: &Built, object: &Object, site: &Site) -> Span {
        if let Some(part) = site.parts.as_ref().and_then(|parts| parts.origin()) {
            return self.text(part.span.file).map_or(part.span, |source| part.locate(&source)).or(object.span());
        }
        let span = version_origin(object, site);
        let is_printed = !span.is_none() && self.files.is_provided(span.file.path());
        let of_chart = if is_printed { self.chart_origin(built, object, site) } else { None };
        of_chart.map_or(Span::NONE, |origin| origin.span).or(span).or(object.span())
    }
}

/// Steps back over the rules and variables that changed only the name.
fn version_origin(object: &Object, site: &Site) -> Span {
    let version = |text| {
        let image = ImageRef::split(text);
        (image.tag, image.digest)
    };
    let (mut text, mut span) = (site.value.as_str(), site.span);
    for change in object.changes().iter().rev().filter(|change| change.path == site.path && site.part.is_none()) {
        let wrote_it = change.new.as_ref().is_some_and(|new| new.text() == Some(text));
        match change.old.as_ref().zip(change.old_text()) {
            Some((old, old_text)) if wrote_it && version(old_text) == version(text) => {
                (text, span) = (old_text, old.span)
            }
            // A field keeps its own place when a variable is filled in.
            Some((old, old_text)) if wrote_it && old.span == span && old_text.contains("${") => {
                return change.cause.span.or(span);
            }
            _ => break,
        }
    }
    span
}

fn full_reference(site: &Site, image: &str) -> Option<String> {
    let image = ImageRef::parse(image).ok()?;
    let implied = (image.digest.is_none() && !site.lacks_tag()).then_some("latest");
    let tag =
        image.tag.or(implied).filter(|&tag| tag != PLACEHOLDER_TAG).map(|tag| format!(":{tag}")).unwrap_or_default();
    let digest = image.digest.map(|digest| format!("@{digest}")).unwrap_or_default();
    Some(image.full_name() + &tag + &digest)
}
