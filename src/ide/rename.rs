//! Renaming an object. The result is a rule, which is previewed and applied like any other.

use smol_str::SmolStr;

use super::FileAnalysis;
use crate::discover::ObjectIndex;
use crate::rewrite::Rule;
use crate::yaml::FieldPath;

pub struct Renaming {
    pub kind: SmolStr,
    /// As its file has it, without prefix or hash, since that is how a rule names an object.
    pub old: SmolStr,
    pub references: usize,
}

impl FileAnalysis {
    /// `None` for an object without a name.
    pub fn renaming(&self, index: ObjectIndex) -> Option<Renaming> {
        let object = self.object(index);
        let name = FieldPath::of_keys(&["metadata", "name"]);
        let first =
            object.changes().iter().find(|change| change.path == name).and_then(|change| change.old.as_ref()?.text());
        let old = Some(first.unwrap_or(object.name())).filter(|name| !name.is_empty())?;
        let references = self.built.inventory().referrers(index).len();
        Some(Renaming { kind: object.kind().into(), old: old.into(), references })
    }
}

impl Renaming {
    pub fn rule(&self, new: &str) -> Rule {
        Rule::Rename { kind: self.kind.clone(), old: self.old.clone(), new: new.into() }
    }
}
