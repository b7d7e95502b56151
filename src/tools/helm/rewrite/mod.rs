//! New images, written into the values that supply the old ones.
//!
//! A chart can put an image together in any way, so no edit is trusted: each is made in memory and rendered, and kept
//! only if its image comes out as wanted and no other image changes in a way that was not asked for.

mod propose;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use smol_str::SmolStr;

use self::propose::{Approach, Proposer};
use super::edit::{Edit, file_updates};
use super::output::TemplateName;
use super::trace::{RenderedImage, fields_of, images_of};
use super::{OwnValues, RenderedChart};
use crate::discover::{Discovery, Site};
use crate::manifest::{ImageRef, Object};
use crate::source::{FileId, FileUpdate};
use crate::tools::Programs;
use crate::yaml::{Documents, FieldPath};

#[derive(Clone, Copy)]
pub struct WriteRequest<'a> {
    /// What an image is to become; None to leave it.
    pub new_image: &'a dyn Fn(&str) -> Option<SmolStr>,
    /// A default of the chart in any other file is overridden in the release's own values.
    pub may_write: &'a dyn Fn(&Path) -> bool,
    pub discovery: &'a Discovery,
    pub documents: &'a dyn Documents,
    pub programs: &'a dyn Programs,
}

#[derive(Debug, Default)]
pub struct ImageWrites {
    pub updates: Vec<FileUpdate>,
    /// The images that the updates do not change.
    pub left: Vec<LeftImage>,
}

#[derive(Debug, PartialEq)]
pub struct LeftImage {
    pub image: SmolStr,
    pub reason: String,
}

impl RenderedChart {
    /// For an image whose tag comes from `Chart.yaml`, the empty key that the chart would prefer. Runs Helm once more.
    pub fn unset_tag_key(
        &self,
        object: &Object,
        site: &Site,
        discovery: &Discovery,
        documents: &dyn Documents,
        programs: &dyn Programs,
    ) -> Option<FieldPath> {
        let fields = fields_of(object, site);
        let offset = fields.first()?.span.range().start;
        let (key, _) = self.output.keyed().find(|(_, printed)| printed.span().touches(offset))?;
        let image = RenderedImage { object: key, text: site.value.clone(), is_allowed: true, fields };
        let request = WriteRequest { new_image: &|_| None, may_write: &|_| true, discovery, documents, programs };
        Proposer::new(self, &request, true).unset_tag_key(&image)
    }

    pub fn write_images(&self, request: &WriteRequest<'_>) -> ImageWrites {
        let images = images_of(&self.output, request.discovery);
        let mut wanted = BTreeMap::new();
        for image in images.iter().filter(|image| image.is_allowed) {
            wanted.extend(
                (request.new_image)(&image.text).filter(|new| *new != image.text).map(|new| (image.text.clone(), new)),
            );
        }
        let mut writes = ImageWrites::default();
        if wanted.is_empty() {
            return writes;
        }
        let top = &self.inputs.charts[0];
        let in_chart = top.is_own.then(|| OwnValues::file(&top.location.join("values.yaml")));
        let own_values = self.own_values.clone().or(in_chart).filter(|own| (request.may_write)(own.anchor.file.path()));
        let proposer = Proposer::new(self, request, own_values.is_some());
        let mut search = Search {
            chart: self,
            request,
            images: &images,
            wanted: &wanted,
            edits: Vec::new(),
            reached: BTreeSet::new(),
        };
        for (old, new) in &wanted {
            let uses: Vec<_> = images.iter().filter(|image| image.is_allowed && image.text == *old).collect();
            let mut first_reason = None;
            let mut tried = Vec::new();
            for approach in Approach::ALL {
                if search.reached.contains(old) {
                    break;
                }
                let outcome = proposer.edits(&uses, new, approach).and_then(|edits| {
                    if edits.is_empty() || tried.contains(&edits) {
                        return Ok(());
                    }
                    tried.push(edits.clone());
                    writes.updates = search.attempt(old, edits, own_values.as_ref())?;
                    Ok(())
                });
                first_reason = first_reason.or(outcome.err());
            }
            if !search.reached.contains(old) {
                let reason = first_reason.unwrap_or_else(|| proposer.why_none(uses[0]));
                writes.left.push(LeftImage { image: old.clone(), reason });
            }
        }
        writes.left.retain(|left| !search.reached.contains(&left.image));
        writes
    }
}

/// The edits that are proved so far.
struct Search<'a> {
    chart: &'a RenderedChart,
    request: &'a WriteRequest<'a>,
    images: &'a [RenderedImage],
    wanted: &'a BTreeMap<SmolStr, SmolStr>,
    edits: Vec<Edit>,
    /// The old images that the edits change everywhere.
    reached: BTreeSet<SmolStr>,
}

impl Search<'_> {
    /// Keeps `more` if that changes `old` too, and gives the files for all edits.
    fn attempt(
        &mut self,
        old: &SmolStr,
        more: Vec<Edit>,
        own_values: Option<&OwnValues>,
    ) -> Result<Vec<FileUpdate>, String> {
        let mut edits = self.edits.clone();
        edits.extend(more.into_iter().filter(|edit| !self.edits.contains(edit)));
        let updates = file_updates(&edits, &self.chart.inputs, own_values, self.request.documents)?;
        let rendered = self.chart.inputs.edited(&edits).render(FileId::NONE, self.request.programs);
        let (output, _) = rendered.map_err(|_| "helm refuses the chart with the new value")?;
        let after = images_of(&output, self.request.discovery);
        let mut by_template = BTreeMap::<&TemplateName, Vec<&str>>::new();
        for image in &after {
            by_template.entry(&image.object.0).or_default().push(&image.text);
        }
        let now = |image: &RenderedImage| by_template.get(&image.object.0).map_or(&[][..], Vec::as_slice);
        let is_changed = |image: &RenderedImage| {
            self.wanted.get(&image.text).is_some_and(|new| now(image).iter().any(|now| is_as_wanted(now, new)))
        };
        let is_kept = |image: &RenderedImage| now(image).contains(&image.text.as_str());
        let is_disturbed =
            |image: &&RenderedImage| image.is_allowed && image.text != *old && !is_changed(image) && !is_kept(image);
        let disturbed: BTreeSet<_> = self.images.iter().filter(is_disturbed).map(|image| &image.text).collect();
        if let Some(other) = disturbed.first() {
            let more = if disturbed.len() > 1 { format!(" and {} more", disturbed.len() - 1) } else { String::new() };
            return Err(format!("the same value also sets `{other}`{more}, so they can only change together"));
        }
        let is_result = |text: &str| self.wanted.values().any(|new| is_as_wanted(text, new));
        let is_known = |text: &str| is_result(text) || self.images.iter().any(|image| image.text == text);
        if let Some(stray) = after.iter().find(|image| image.is_allowed && !is_known(&image.text)) {
            return Err(format!("with the new value the chart renders `{}`", stray.text));
        }
        let remains = |text: &str| !is_result(text) && after.iter().any(|image| image.is_allowed && image.text == text);
        let is_reached = |old: &&SmolStr| {
            !remains(old) && self.images.iter().filter(|image| image.is_allowed && image.text == **old).all(is_changed)
        };
        let reached: BTreeSet<_> = self.wanted.keys().filter(is_reached).cloned().collect();
        if !reached.contains(old) || !reached.is_superset(&self.reached) {
            return Err("with the new value the chart still renders the old image".into());
        }
        (self.edits, self.reached) = (edits, reached);
        Ok(updates)
    }
}

/// A chart may spell out Docker Hub, and keep its tag before a digest, where a node ignores it.
fn is_as_wanted(rendered: &str, wanted: &str) -> bool {
    let (rendered, wanted) = (ImageRef::split(rendered), ImageRef::split(wanted));
    (rendered.name == wanted.name || wanted.written_registry().is_none() && rendered.full_name() == wanted.full_name())
        && rendered.digest == wanted.digest
        && (rendered.tag == wanted.tag || wanted.tag.is_none() && wanted.digest.is_some())
}
