//! Objects that are not yet, or no longer, what gets deployed. Each gets one finding, not one per symptom.

use super::faults::Fault;
use crate::manifest::{Object, Placeholder};
use crate::source::{Code, Finding, Severity, count};
use crate::yaml::FieldPath;

/// The values of a file that SOPS has encrypted say nothing of what will be deployed.
pub fn encrypted(object: &Object) -> Option<Finding> {
    object.root().dig(&["sops", "mac"])?;
    let message = "this object is encrypted with SOPS, so its fields were not checked";
    Some(object.finding(Code::NotChecked, &FieldPath::of_keys(&["sops"]), message).with_severity(Severity::Note))
}

pub fn exported(object: &Object) -> Option<Finding> {
    object.root().get("metadata")?.text_of("resourceVersion").filter(|version| !matches!(*version, "" | "0"))?;
    let message =
        "`resourceVersion` is left from a cluster: kubectl drops it on a create, but other clients are refused";
    let finding = object.finding(Code::InvalidField, &FieldPath::of_keys(&["metadata", "resourceVersion"]), message);
    Some(finding.with_severity(Severity::Warning).with_help("remove it, with `uid`, `managedFields` and `status`"))
}

/// Takes out the faults of values such as `${PORT}`, which envsubst or Flux replaces, and says so once.
pub fn set_aside_variables(object: &Object, faults: &mut Vec<Fault>) -> Option<Finding> {
    let variable = |fault: &Fault| placeholder(object, &fault.path).filter(|text| text.starts_with("${"));
    let (path, name) = faults.iter().find_map(|fault| Some((fault.path.clone(), variable(fault)?)))?;
    let fields = count(faults.extract_if(.., |fault| variable(fault).is_some()).count(), "field");
    let name = if object.is_secret(&path) { "${…}" } else { &name };
    let message = format!("{fields} cannot be checked until placeholders such as `{name}` are filled in");
    Some(
        object
            .finding(Code::NotChecked, &path, message)
            .with_help("the API server refuses the object as it is written"),
    )
}

/// A placeholder in the value at `path`, or in its key.
pub fn placeholder(object: &Object, path: &FieldPath) -> Option<String> {
    let texts = object.root().at(path).and_then(|node| node.as_str()).into_iter().chain(path.last_key());
    texts.filter_map(Placeholder::find).map(|placeholder| placeholder.text.to_owned()).next()
}
