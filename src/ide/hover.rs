//! What there is to say about a field: what it names, who set it, what it means, and how to mend it.

use std::ops::Range;

use super::provenance::{Setter, setters};
use super::{Field, FieldHelp, FileAnalysis, Link, Place, Side};
use crate::discover::{Confidence, Role, Site};
use crate::source::Finding;

#[derive(Default)]
pub struct Hover {
    /// The word that it is about, if there is anything to say.
    pub range: Option<Range<usize>>,
    pub fixable: Vec<Finding>,
    pub site: Option<SiteNote>,
    /// Oldest first. A rule of the recipe has no link.
    pub setters: Vec<(Option<Link>, Setter)>,
    pub help: Option<FieldHelp>,
}

/// Why a value is taken for an image or a reference.
pub struct SiteNote {
    pub kind: SiteKind,
    pub title: String,
    pub reason: String,
    pub target: Option<Link>,
}

#[derive(Clone, Copy)]
pub enum SiteKind {
    Image,
    Reference,
    UnresolvedReference,
}

impl FileAnalysis {
    /// `text` is what the side in question now holds. Unless `is_current`, it is newer than this analysis, and only
    /// the schema's help is given.
    pub fn hover(&self, place: Place, text: &str, is_current: bool) -> Hover {
        let field = self.field_at(place).filter(|field| is_current && field.is_on_value);
        let mut hover = field.map(|field| self.hover_of_value(&field, place.side)).unwrap_or_default();
        if is_current && place.side == Side::Left {
            let here = self.findings.iter().filter(|finding| finding.span.touches(place.offset));
            hover.fixable = here.filter(|finding| finding.fix.is_some()).cloned().collect();
            hover.range = hover.range.or(hover.fixable.first().map(|finding| finding.span.range()));
        }
        // Show schema help only if there is no provenance or fix.
        if hover.range.is_none() {
            hover.help = self.describe(text, place);
            hover.range = hover.help.as_ref().map(|help| help.range.clone());
        }
        hover
    }

    fn hover_of_value(&self, field: &Field, side: Side) -> Hover {
        let object = self.object(field.object);
        let (subject, path) = (Some(object.subject()), Some(field.path.to_string()));
        let findings = self.findings.iter().filter(|finding| finding.subject == subject && finding.path == path);
        let fixable: Vec<Finding> = findings.filter(|finding| finding.fix.is_some()).cloned().collect();
        // Beside a fix, the setters are shown only if the value was changed.
        let has_fix = !fixable.is_empty();
        let mut chain = setters(object, &field.path);
        let mut linked = chain.first().and_then(|first| self.chart_setters(first)).unwrap_or_default();
        if !linked.is_empty() || chain.len() == 1 && (has_fix || side == Side::Left) {
            chain.remove(0);
        }
        linked.extend(chain.into_iter().map(|setter| (self.link(setter.span), setter)));
        let site = self.site_at(field.object, &field.path).filter(|_| !has_fix);
        Hover {
            range: (has_fix || site.is_some() || !linked.is_empty()).then(|| field.word.clone()),
            fixable,
            site: site.map(|site| self.site_note(field, site)),
            setters: linked,
            help: None,
        }
    }

    fn site_note(&self, field: &Field, site: &Site) -> SiteNote {
        let target = self.target_of(field);
        let (kind, title) = match (&site.role, target) {
            (Role::Image, _) => (SiteKind::Image, "Image".into()),
            (_, Some(target)) => (SiteKind::Reference, self.title_of(target)),
            (Role::Reference(referent), None) => (
                SiteKind::UnresolvedReference,
                format!("{} that is not in this target", referent.kind.as_deref().unwrap_or("An object")),
            ),
        };
        let confidence = match site.confidence {
            Confidence::Certain => "Certain",
            Confidence::Likely => "Likely",
            Confidence::Possible => "Possible",
        };
        let reason =
            format!("{confidence}: {}.{}", site.reason, if site.allowed { "" } else { " Rewrites leave it alone." });
        SiteNote { kind, title, reason, target: target.and_then(|target| self.link(self.definition(target))) }
    }
}
