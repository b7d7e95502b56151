//! Whether the cluster serves an object's kind at the version that it asks for.

use super::deploy_kinds;
use super::field::alternatives;
use crate::manifest::Object;
use crate::schema::{Conversion, KindSchema, KubeVersion, Lifetime, Provenance, Schemas, VersionSchema, lifetime};
use crate::source::{Code, Finding, Fix, Severity, nearest};
use crate::yaml::FieldPath;

pub const OPENAPI_HINT: &str = "pass the cluster's own schema with `--openapi FILE`";

/// The schemas to judge the object by, if there are any.
pub fn resolve<'a>(
    object: &Object,
    schemas: &'a Schemas,
    release: KubeVersion,
    findings: &mut Vec<Finding>,
) -> Option<(&'a KindSchema, &'a VersionSchema)> {
    let gvk = object.gvk();
    let kind = schemas.kind(&gvk.group_kind()).map(AsRef::as_ref);
    let served = kind.and_then(|kind| {
        // Whether an opt-in version counts is decided below, by its lifetime.
        let is_built_in = kind.provenance == Provenance::BuiltIn;
        Some((kind, kind.version(&gvk.version).filter(|version| version.served || is_built_in)?))
    });
    let is_from_cluster = served.is_some_and(|(kind, _)| kind.provenance != Provenance::BuiltIn);
    let life = lifetime(object.api_version(), object.kind());
    if let Some(refusal) =
        life.filter(|_| !is_from_cluster).and_then(|life| unavailable(object, life, release, schemas))
    {
        findings.push(refusal);
        return None;
    }
    findings.extend(life.and_then(|life| deprecation(object, life, release)));
    match (served, kind) {
        (Some((kind, version)), _) if version.deprecated => findings.push(deprecated_by_crd(object, kind)),
        (Some(_), _) => {}
        (None, _) if life.is_some() => {
            let message = format!("the built-in schemas have no {gvk}, so its fields were not checked");
            findings.push(at(object, "apiVersion", Code::NoSchema, message).with_help(OPENAPI_HINT));
        }
        (None, Some(kind)) => findings.push(unknown_version(object, kind, release)),
        (None, None) => {
            findings.push(deploy_kinds::slip(object).unwrap_or_else(|| unknown_kind(object, schemas, release)))
        }
    }
    served
}

fn at(object: &Object, key: &str, code: Code, message: String) -> Finding {
    object.finding(code, &FieldPath::of_keys(&[key]), message)
}

fn unavailable(object: &Object, life: &Lifetime, release: KubeVersion, schemas: &Schemas) -> Option<Finding> {
    let gvk = object.gvk();
    let unknown = |message| at(object, "apiVersion", Code::UnknownApi, message);
    if let Some(removed) = life.removed.filter(|_| life.is_removed_in(release)) {
        let finding = at(object, "apiVersion", Code::RemovedApi, format!("{gvk} was removed in Kubernetes {removed}"));
        return Some(match life.successor {
            Some(_) => with_successor(finding, object, life, release),
            None if life.is_opt_in && schemas.kind(&gvk.group_kind()).is_some() => finding,
            None => finding.with_help("nothing took its place under this name"),
        });
    }
    let is_named = schemas.kube_version.is_some();
    let is_seen = schemas.seen_api_versions.iter().any(|seen| seen == life.api_version);
    // A cluster that we know nothing about may well have a beta API turned on.
    let is_off = life.is_opt_in && !is_seen && (is_named || !life.is_beta());
    if release < life.introduced && (is_named || !is_off) {
        return Some(unknown(format!("{gvk} came with Kubernetes {}, and the cluster is {release}", life.introduced)));
    }
    is_off.then(|| {
        unknown(format!("{gvk} is not served unless the cluster turns it on"))
            .with_help(format!("if yours does, name it with `--context`, or {OPENAPI_HINT}"))
    })
}

fn deprecation(object: &Object, life: &Lifetime, release: KubeVersion) -> Option<Finding> {
    life.deprecated.filter(|&deprecated| deprecated <= release)?;
    let message = format!("{} is deprecated, and is removed in Kubernetes {}", object.gvk(), life.removed?);
    Some(with_successor(at(object, "apiVersion", Code::DeprecatedApi, message), object, life, release))
}

fn with_successor(finding: Finding, object: &Object, life: &Lifetime, release: KubeVersion) -> Finding {
    let has_arrived =
        |successor: &&str| lifetime(successor, object.kind()).is_none_or(|next| next.introduced <= release);
    match life.successor.filter(has_arrived) {
        Some(to) => {
            finding.with_help(format!("`kubeloupe convert` moves it to {to}")).with_fix(Fix::Convert { to: to.into() })
        }
        None => finding,
    }
}

fn deprecated_by_crd(object: &Object, kind: &KindSchema) -> Finding {
    let finding =
        at(object, "apiVersion", Code::DeprecatedApi, format!("its CRD marks {} as deprecated", object.gvk()));
    let current = kind.versions.iter().filter(|version| version.served && !version.deprecated);
    match current.max_by_key(|version| version.storage) {
        Some(version) if kind.conversion == Conversion::None => {
            let to = format!("{}/{}", kind.id.group, version.name);
            finding
                .with_help(format!("`kubeloupe convert --to {to}` moves it"))
                .with_fix(Fix::Convert { to: to.into() })
        }
        _ => finding,
    }
}

fn unknown_version(object: &Object, kind: &KindSchema, release: KubeVersion) -> Finding {
    let served: Vec<_> = kind.versions.iter().filter(|version| version.served).map(|version| &*version.name).collect();
    let message = format!("{} is not served at version `{}`", kind.id, object.gvk().version);
    let mut finding = at(object, "apiVersion", Code::UnknownApi, message);
    finding.help = (!served.is_empty()).then(|| format!("it is served at {}", alternatives(&served)));
    match kind.provenance {
        Provenance::Crd(span) => finding.with_related(span, "its CRD"),
        Provenance::BuiltIn => in_doubt_if_newer(finding, release),
        Provenance::OpenApi(_) => finding,
    }
}

fn unknown_kind(object: &Object, schemas: &Schemas, release: KubeVersion) -> Finding {
    let (group, name) = (object.group(), object.kind());
    let in_group = || schemas.outlines().filter(|kind| kind.id.group == group);
    // A CRD's group has a dot. Those of Kubernetes' own groups that have one hold no CRD of anyone else's.
    if group.contains('.') && !in_group().any(|kind| kind.conversion == Conversion::BuiltIn) {
        let message = format!("no CRD for {} is at hand, so its fields were not checked", object.group_kind());
        let slip = nearest(name, in_group().map(|kind| kind.id.kind.as_str()));
        let help = slip.map_or("run `kubeloupe fetch`, or pass one with `--crd PATH`".into(), |meant| {
            format!("did you mean `{meant}`?")
        });
        return at(object, "kind", Code::NoSchema, message).with_help(help);
    }
    let message = format!("Kubernetes has no kind `{name}` at `{}`", object.api_version());
    let elsewhere = schemas.outlines().filter(|kind| kind.id.kind == name).min_by_key(|kind| &kind.id.group);
    let elsewhere = elsewhere.and_then(|outline| schemas.kind(&outline.id)).and_then(|kind| {
        let version = kind.versions.iter().find(|version| version.storage)?;
        Some(format!("{}/{}", kind.id.group, version.name).trim_start_matches('/').to_owned())
    });
    let slip = || nearest(name, in_group().map(|kind| kind.id.kind.as_str())).map(str::to_owned);
    let finding = match elsewhere.map(|meant| ("apiVersion", meant)).or_else(|| Some(("kind", slip()?))) {
        Some((key, meant)) => {
            let finding = at(object, key, Code::UnknownApi, message).with_help(format!("did you mean `{meant}`?"));
            let fix = Fix::Replace { title: format!("Change to `{meant}`"), span: finding.span, text: meant };
            return finding.with_fix(fix);
        }
        None => at(object, "kind", Code::UnknownApi, message),
    };
    in_doubt_if_newer(finding, release)
}

/// What our table lacks may well exist in a later release.
pub fn in_doubt_if_newer(finding: Finding, release: KubeVersion) -> Finding {
    let table = KubeVersion::NEWEST;
    let severity = if release > table { Severity::Warning } else { finding.severity };
    let help =
        finding.help.clone().unwrap_or_else(|| format!("if it is newer than Kubernetes {table}, {OPENAPI_HINT}"));
    finding.with_severity(severity).with_help(help)
}
