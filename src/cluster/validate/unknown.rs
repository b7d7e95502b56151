//! What an unknown field was meant to be: a slip of the keys, or the right field in the wrong place.

use std::collections::VecDeque;

use super::faults::{FaultKind, Problem};
use super::field::{Field, alternatives};
use super::types::has_type;
use crate::schema::Schema;
use crate::source::{Fix, nearest};
use crate::yaml::{FieldPath, Node, Step};

/// How many levels up and down together a field may have strayed.
const FARTHEST: usize = 4;

pub fn report(map: Field<'_>, key: &str, schema: &Schema, root: &Schema) {
    let field = map.step(key);
    let mut fault = field.fault(FaultKind::UnknownField, Problem::Text("is not a field here".into()));
    let unused = schema.properties.keys().filter(|known| map.written.is_some_and(|map| map.get(known).is_none()));
    let slip = nearest(key, unused.map(|known| known.as_str()));
    let is_case_slip = slip.is_some_and(|meant| meant.eq_ignore_ascii_case(key));
    let home = field.written.filter(|_| !is_case_slip).and_then(|value| home(key, value, &map.path(), root));
    match (slip, home) {
        (Some(meant), home) if home.as_ref().is_none_or(|(distance, _)| *distance > 1) => {
            fault.help = Some(format!("did you mean `{meant}`?"));
            let span = map.written.and_then(|map| map.as_map()?.entry(key)).map(|entry| entry.key.span);
            let rename = |span| Fix::Replace { title: format!("Rename to `{meant}`"), span, text: meant.into() };
            fault.fix = span.filter(|span| span.range().len() == key.len()).map(rename);
            map.log.mark_as_meant(map.path().child(meant));
        }
        (_, Some((_, home))) => {
            let place = if home.is_root() { "at the top level".into() } else { format!("under `{home}`") };
            fault.help = Some(format!("it belongs {place}"));
            map.log.mark_as_meant(home.child(key));
        }
        _ => {
            let maps = field.written.map(|value| maps_that_take(value, schema)).unwrap_or_default();
            maps.iter().for_each(|&name| map.log.mark_as_meant(map.path().child(name)));
            fault.help = (!maps.is_empty()).then(|| format!("it may belong under {}", alternatives(&maps)));
        }
    }
    map.log.add(fault);
}

/// Returns whether the release at hand lacks the field.
pub fn report_if_of_another_release(field: Field<'_>, schema: &Schema) -> bool {
    let release = field.log.release;
    let problem = match (schema.introduced, schema.removed) {
        (Some(first), _) if release < first => format!("is not a field before Kubernetes {first}"),
        (_, Some(removed)) if removed <= release => format!("was removed in Kubernetes {removed}"),
        _ => return false,
    };
    field.say(FaultKind::OtherRelease, problem);
    true
}

/// Whether the unknown field at `path` is spelt nearly like one that its mapping takes.
pub fn is_near_miss(path: &FieldPath, root: &Schema) -> bool {
    let (key, holder) = (path.steps().last().and_then(Step::as_key), path.parent().and_then(|parent| root.at(&parent)));
    key.zip(holder).is_some_and(|(key, holder)| nearest(key, holder.properties.keys().map(|it| it.as_str())).is_some())
}

/// A type that is little but a holder of maps, as a selector is of `matchLabels`, often gets their entries itself.
fn maps_that_take<'a>(value: &Node, holder: &'a Schema) -> Vec<&'a str> {
    let takes_it = |map: &Schema| map.additional_properties.as_ref().is_some_and(|entry| has_type(value, entry.r#type));
    let fields = holder.properties.iter().filter(|_| holder.properties.len() <= 3);
    fields.filter(|(_, field)| takes_it(field)).map(|(name, _)| name.as_str()).collect()
}

/// The nearest mapping that takes this field, and how many levels away it is.
fn home(key: &str, value: &Node, from: &FieldPath, root: &Schema) -> Option<(usize, FieldPath)> {
    let takes_it = |schema: &Schema| schema.properties.get(key).is_some_and(|field| has_type(value, field.r#type));
    let ancestors = std::iter::successors(Some(from.clone()), FieldPath::parent);
    let mappings = ancestors.filter_map(|path| Some((root.at(&path).filter(|schema| schema.items.is_none())?, path)));
    let below = |(up, (schema, path)): (usize, (&Schema, FieldPath))| {
        let mut queue = VecDeque::from([(up, schema, path)]);
        while let Some((distance, schema, path)) = queue.pop_front().filter(|next| next.0 <= FARTHEST) {
            if takes_it(schema) {
                return Some((distance, path));
            }
            // Straying far into another branch is a coincidence of names.
            let goes_on = |name: &str| name != "status" && (up == 0 || distance == up);
            for (name, child) in schema.properties.iter().filter(|(name, _)| goes_on(name)) {
                let path = path.child(name.clone());
                queue.push_back(match &child.items {
                    Some(items) => (distance + 1, items, path.child(Step::Any)),
                    None => (distance + 1, child, path),
                });
            }
        }
        None
    };
    mappings.enumerate().filter_map(below).min_by_key(|(distance, _)| *distance)
}
