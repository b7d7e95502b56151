//! The listing for people: kind, then images and references, then path, then the objects that use it.

use std::collections::BTreeMap;

use anstyle::Style;
use indexmap::IndexMap;

use super::{contexts, is_listed, locate, place, trace_charts};
use crate::analysis::checks::{Context, dangling_reference::is_dangling};
use crate::cli::arguments::{shown, target_name};
use crate::cli::output::{ACCENT, QUIET, STRONG, WARNING, paint};
use crate::cli::report;
use crate::discover::{Confidence, ObjectIndex, Site};
use crate::manifest::{GroupKind, Object};
use crate::model::{Built, Snapshot};
use crate::source::{Span, count};
use crate::yaml::FieldPath;

/// Longer cells push their row's rest aside rather than widen the column for all.
const WIDEST_COLUMN: usize = 48;

type Paths = IndexMap<FieldPath, Vec<Row>>;

#[derive(Default)]
struct Section {
    objects: usize,
    images: Paths,
    references: Paths,
}

struct Row {
    object: String,
    value: String,
    place: String,
    remarks: Vec<(Style, String)>,
}

pub fn listing(snapshot: &Snapshot) -> String {
    trace_charts(snapshot);
    let mut text = String::new();
    for built in &snapshot.built {
        if snapshot.built.len() > 1 {
            text += &format!("{}\n\n", paint(STRONG.underline(), format!("Target {}", target_name(&built.target))));
        }
        text.extend(sections(snapshot, built).iter().map(|(kind, section)| section.text(kind)));
    }
    text + &report::skipped_text(snapshot) + &summary(snapshot)
}

fn sections(snapshot: &Snapshot, built: &Built) -> BTreeMap<GroupKind, Section> {
    let mut sections = BTreeMap::<_, Section>::new();
    for (context, index) in
        contexts(built).into_iter().flat_map(|it| it.inventory.indexes().map(move |index| (it, index)))
    {
        let section = sections.entry(context.inventory.object(index).group_kind()).or_default();
        section.objects += 1;
        for site in
            context.inventory.sites(index).fields.iter().filter(|site| is_listed(built, context.inventory, site))
        {
            let paths = if site.referent().is_some() { &mut section.references } else { &mut section.images };
            paths.entry(site.path.pattern()).or_default().push(Row::new(snapshot, built, &context, index, site));
        }
        for parts in &context.inventory.sites(index).image_tags {
            let (object, Some(tag)) = (context.inventory.object(index), parts.origin()) else { continue };
            let span = locate(snapshot, tag).or(object.span());
            section.images.entry(tag.place.field().pattern()).or_default().push(Row {
                object: qualified_name(object),
                value: parts.version().to_string(),
                place: format!("{}:{}", shown(span.file.path()), snapshot.position(span).line),
                remarks: vec![(QUIET, "repository set by the chart".to_owned())],
            });
        }
    }
    sections
}

fn qualified_name(object: &Object) -> String {
    object.namespace().map(|namespace| format!("{namespace}/")).unwrap_or_default() + object.display_name()
}

impl Row {
    fn new(snapshot: &Snapshot, built: &Built, context: &Context<'_>, index: ObjectIndex, site: &Site) -> Self {
        let inventory = context.inventory;
        let object = inventory.object(index);
        let name = if site.parts.is_some() { site.value.to_string() } else { site.qualified_value() };
        let origin = snapshot.chart_origin(built, object, site);
        let span = origin.as_ref().map_or(Span::NONE, |origin| origin.span).or(place(snapshot, object, site));
        let key = origin.and_then(|origin| match origin.key {
            Some(key) => Some((QUIET, key.to_string())),
            None => Some((QUIET, format!("while {} is not set", snapshot.unset_tag_key(built, object, site)?))),
        });
        let target = context.resolve(index, site).map(|(holder, target)| holder.object(target).kind().to_owned());
        let absence = match site.referent() {
            Some(_) if is_dangling(context, index, site) => {
                let renamed = inventory.intended(index, site).map(|target| inventory.object(target).name());
                Some((WARNING, renamed.map_or("not found".into(), |name| format!("renamed to {name}"))))
            }
            None if site.lacks_tag() => Some((QUIET, "tag set elsewhere".to_owned())),
            Some(_) if target.is_none() => Some((QUIET, "elsewhere".to_owned())),
            _ => None,
        };
        let doubt = match site.confidence {
            Confidence::Certain => None,
            Confidence::Likely => Some((QUIET, "likely".to_owned())),
            Confidence::Possible => Some((QUIET, format!("possible: {}", site.reason))),
        };
        let denial = (!site.allowed && site.confidence != Confidence::Possible).then(|| (QUIET, "denied".to_owned()));
        Self {
            object: qualified_name(object),
            value: site
                .referent()
                .map_or(name.clone(), |to| format!("{} {name}", target.unwrap_or_else(|| to.label()))),
            place: format!("{}:{}", shown(span.file.path()), snapshot.position(span).line),
            remarks: [key, absence, doubt, denial].into_iter().flatten().collect(),
        }
    }
}

impl Section {
    fn text(&self, kind: &GroupKind) -> String {
        let details = format!("{}  {}", kind.group, count(self.objects, "object"));
        let heading = format!("{}  {}\n", paint(STRONG, &kind.kind), paint(QUIET, details.trim_start()));
        heading + &paths_text("Images", &self.images) + &paths_text("References", &self.references) + "\n"
    }
}

fn paths_text(title: &str, paths: &Paths) -> String {
    let widest = |cell: fn(&Row) -> &str| {
        let widths = paths.values().flatten().map(|row| cell(row).chars().count());
        widths.filter(|&width| width <= WIDEST_COLUMN).max().unwrap_or(0)
    };
    let (object_width, value_width) = (widest(|row| &row.object), widest(|row| &row.value));
    let mut text = if paths.is_empty() { String::new() } else { format!("  {title}\n") };
    for (path, rows) in paths {
        text += &format!("    {}\n", paint(ACCENT, path));
        for Row { object, value, place, remarks } in rows {
            let cells = paint(Style::new(), format!("{object:object_width$}  {value:value_width$}"));
            let remarks: String =
                remarks.iter().map(|(style, remark)| format!("  {}", paint(*style, remark))).collect();
            text += &format!("      {cells}  {}{remarks}\n", paint(QUIET, place));
        }
    }
    text
}

fn summary(snapshot: &Snapshot) -> String {
    let inventories = || snapshot.built.iter().map(|built| built.inventory());
    let all_sites = || inventories().flat_map(|inventory| inventory.indexes().map(|index| inventory.sites(index)));
    let values = snapshot.built.iter().map(|built| built.unrendered_values());
    let in_values = values.flat_map(|values| values.indexes().map(|index| values.sites(index)));
    let images = count(all_sites().chain(in_values).map(|sites| sites.images().count()).sum(), "image");
    let references = count(all_sites().map(|sites| sites.references().count()).sum(), "reference");
    format!("{images} and {references} in {}\n", count(all_sites().count(), "object"))
}
