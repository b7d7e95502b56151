//! Slips in the objects of Flux and Argo CD that need no CRD to be seen. Each would hide all that the object deploys.

use crate::manifest::Object;
use crate::source::{Code, Finding, Fix};
use crate::yaml::FieldPath;

const KINDS: &[(&str, &[&str])] = &[
    ("argoproj.io", &["Application", "ApplicationSet"]),
    ("fluxcd.controlplane.io", &["FluxInstance", "ResourceSet"]),
    ("helm.toolkit.fluxcd.io", &["HelmRelease"]),
    ("kustomize.toolkit.fluxcd.io", &["Kustomization"]),
    ("source.extensions.fluxcd.io", &["ArtifactGenerator"]),
    ("source.toolkit.fluxcd.io", &["Bucket", "GitRepository", "HelmChart", "HelmRepository", "OCIRepository"]),
];

/// For an object whose kind has no CRD at hand.
pub fn slip(object: &Object) -> Option<Finding> {
    let (_, kinds) = KINDS.iter().find(|(group, _)| *group == object.group())?;
    let &meant = kinds.iter().find(|kind| kind.eq_ignore_ascii_case(object.kind()))?;
    if meant != object.kind() {
        let message = format!("`{}` has no kind `{}`", object.group(), object.kind());
        let finding = object.finding(Code::UnknownApi, &FieldPath::of_keys(&["kind"]), message);
        let fix = Fix::Replace { title: format!("Change to `{meant}`"), span: finding.span, text: meant.into() };
        return Some(finding.with_help(format!("did you mean `{meant}`?")).with_fix(fix));
    }
    let is_nameless = object.name().is_empty() && object.root().dig(&["metadata", "generateName"]).is_none();
    is_nameless.then(|| {
        object.finding(Code::InvalidField, &FieldPath::of_keys(&["metadata", "name"]), "`metadata.name` is required")
    })
}
