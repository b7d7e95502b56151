//! What differs between two versions of a kind.

use serde::Serialize;

use super::Field;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Alteration {
    Added,
    Removed,
    Retyped,
    NowRequired,
    NowOptional,
}

#[derive(Clone, Debug)]
pub struct FieldChange {
    pub alteration: Alteration,
    /// The field in the new version, or in the old one if it was removed.
    pub field: Field,
    pub old_type: Option<String>,
    pub new_type: Option<String>,
}

impl Alteration {
    pub fn label(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Removed => "removed",
            Self::Retyped => "retyped",
            Self::NowRequired => "now required",
            Self::NowOptional => "now optional",
        }
    }
}

/// In the order of the tree. What lies below an added, removed or retyped field is not listed again.
pub fn compare(old: &Field, new: &Field) -> Vec<FieldChange> {
    let mut pairs: Vec<_> = new.children().into_iter().map(|field| (old.child(field.name()), Some(field))).collect();
    let removed = old.children().into_iter().filter(|field| new.child(field.name()).is_none());
    pairs.extend(removed.map(|field| (Some(field), None)));
    pairs.sort_by_cached_key(|(old, new)| new.as_ref().or(old.as_ref()).map(|field| field.name().to_owned()));
    pairs.iter().flat_map(|(old, new)| changes(old.as_ref(), new.as_ref())).collect()
}

fn changes(old: Option<&Field>, new: Option<&Field>) -> Vec<FieldChange> {
    let change = |alteration, field: &Field| FieldChange {
        alteration,
        field: field.clone(),
        old_type: old.map(Field::type_label),
        new_type: new.map(Field::type_label),
    };
    // Not by label: built-in versions give the same structure different type names.
    let form = |field: &Field| (field.schema.r#type, field.levels(), field.element().r#type);
    match (old, new) {
        (None, None) => Vec::new(),
        (None, Some(new)) => vec![change(Alteration::Added, new)],
        (Some(old), None) => vec![change(Alteration::Removed, old)],
        (Some(old), Some(new)) if form(old) != form(new) => vec![change(Alteration::Retyped, new)],
        (Some(old), Some(new)) => {
            let demand = if new.required { Alteration::NowRequired } else { Alteration::NowOptional };
            (old.required != new.required).then(|| change(demand, new)).into_iter().chain(compare(old, new)).collect()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::explain::fixture::root_of;

    #[test]
    fn each_difference_is_listed_once() {
        let old = root_of(
            "{a: {type: string}, b: {type: object, properties: {x: {type: string}}}, c: {type: object, properties: {k: {type: string}}}}",
            &[],
        );
        let new = root_of(
            "{a: {type: integer}, c: {type: object, required: [k], properties: {k: {type: string}}}, d: {type: string}}",
            &[],
        );
        let changes = compare(&old, &new);
        let listed: Vec<_> = changes.iter().map(|it| format!("{} {}", it.field.path, it.alteration.label())).collect();
        assert_eq!(listed, ["spec.a retyped", "spec.b removed", "spec.c.k now required", "spec.d added"]);
    }
}
