//! Pod specs inside custom resources. The server takes them, and the pods that a controller makes of them fail later.

use super::decode::Decoder;
use super::faults::{Fault, FaultKind, FaultLog};
use super::field::Field;
use super::releases::{Objections, most_lenient};
use super::{declared, report, rules, unfinished};
use crate::discover::PodSite;
use crate::manifest::Object;
use crate::schema::{KubeVersion, Schemas, builtin_type};
use crate::source::{Finding, Severity};
use crate::yaml::Node;

/// Warnings only, since a controller may change a template before it uses it.
pub fn validate_hosted_pod(object: &Object, pod: &PodSite, schemas: &Schemas) -> Vec<Finding> {
    most_lenient(schemas, |release| validate_in(release, object, pod))
}

fn validate_in(release: KubeVersion, object: &Object, pod: &PodSite) -> (Vec<Finding>, Objections) {
    let schema = builtin_type("io.k8s.api.core.v1.PodSpec").expect("the table has PodSpec");
    let log = FaultLog::new(release);
    let root = Field::root(&log, object.root());
    let spec = root.at(&pod.spec);
    Decoder::native(&schema).decode(spec, &schema);
    declared::check(spec, &schema);
    rules::pod_spec(spec);
    if let Some(metadata) = &pod.metadata {
        rules::labels_and_annotations(root.at(metadata));
    }
    let is_whole = is_whole(object, pod);
    let is_sure = |fault: &Fault| {
        let value = object.root().at(&fault.path);
        let is_telling = match fault.kind {
            FaultKind::Invalid | FaultKind::InvalidKey => value.is_some_and(|value| value.text() != Some("")),
            // A mapping in the place of a list is a controller's own dialect; a number for a string is a slip.
            FaultKind::WrongType => is_whole || value.is_some_and(|value| value.as_scalar().is_some()),
            FaultKind::UnknownField => is_whole && fault.fix.is_some(),
            FaultKind::OtherRelease => is_whole,
            FaultKind::Missing => {
                is_whole && value.is_some_and(|value| !value.text().is_some_and(|name| object.has_claim_template(name)))
            }
            FaultKind::Unchecked => false,
        };
        is_telling && unfinished::placeholder(object, &fault.path).is_none()
    };
    let warn = |fault| {
        let mut finding = report::finding(object, fault).with_severity(Severity::Warning);
        finding
            .help
            .get_or_insert_with(|| format!("the {} may be accepted, but not a pod made from it", object.kind()));
        finding
    };
    let faults: Vec<_> = log.into_faults().into_iter().filter(is_sure).collect();
    let lacks_api = faults.iter().any(|fault| fault.kind == FaultKind::OtherRelease);
    let objections = Objections { lacks_api, faults: faults.len() };
    (faults.into_iter().map(warn).collect(), objections)
}

/// Whether the template looks like a Deployment's, and not like a part that a controller completes.
fn is_whole(object: &Object, pod: &PodSite) -> bool {
    let containers = object.root().at(&pod.spec).and_then(|spec| spec.get("containers")).map_or(&[][..], Node::items);
    let spec = object.root().get("spec").map_or(&[][..], Node::entries);
    pod.spec.to_string().ends_with("template.spec")
        && containers.iter().all(|container| container.get("name").is_some() && container.get("image").is_some())
        && !spec.iter().any(|entry| entry.key.text.starts_with("volume"))
}
