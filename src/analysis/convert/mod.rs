//! Conversion as the user meets it: which objects move, what to warn of, and the new text of their files.

mod comments;

use smol_str::SmolStr;

use crate::cluster::{ConvertError, Loss, convert, is_meant_for, validate_create};
use crate::manifest::{Gvk, Object};
use crate::schema::{Schemas, lifetime};
use crate::source::{Code, Finding, Severity};
use crate::yaml::{FieldPath, Node, ParsedFile, SpliceError, splice};

/// One object at its new version.
#[derive(Clone, Debug)]
pub struct Moved {
    pub from: Node,
    pub to: Node,
    /// Each lost field, and whatever the API server would refuse in the result.
    pub warnings: Vec<Finding>,
}

/// The version that `object` should move to: `to` if that is meant for it, or else the successor of a removed one.
pub fn destination(object: &Object, to: Option<&str>, schemas: &Schemas) -> Option<SmolStr> {
    match to {
        Some(to) => is_meant_for(&object.gvk(), to).then(|| to.into()),
        None => successor(object, schemas),
    }
}

fn successor(object: &Object, schemas: &Schemas) -> Option<SmolStr> {
    if let Some(life) = lifetime(object.api_version(), object.kind()) {
        return life.successor.filter(|_| life.is_removed_in(schemas.oldest_release())).map(SmolStr::from);
    }
    // For a custom resource, removed means listed and no longer served.
    let (gvk, kind) = (object.gvk(), schemas.kind(&object.group_kind())?);
    kind.version(&gvk.version).filter(|version| !version.served)?;
    let served = kind.versions.iter().filter(|version| version.served).max_by_key(|version| version.storage)?;
    Some(Gvk { version: served.name.clone(), ..gvk }.api_version())
}

/// A warning for an object on a removed version that has nowhere to move to.
pub fn dead_end(object: &Object, schemas: &Schemas) -> Option<Finding> {
    let life = lifetime(object.api_version(), object.kind())?;
    (life.is_removed_in(schemas.oldest_release()) && life.successor.is_none()).then(|| {
        let message = format!("{} was removed and has no successor, so it is left as it is", object.gvk());
        object.finding(Code::RemovedApi, &FieldPath::of_keys(&["apiVersion"]), message).with_severity(Severity::Warning)
    })
}

/// A warning for a patch that is written against the version which its object is about to leave.
pub fn stranded_patch(object: &Object, to: &str) -> Option<Finding> {
    let mut causes = object.changes().iter().map(|change| &change.cause);
    let patch = causes.find(|cause| cause.label.starts_with("patch") && object.api_version() != to)?;
    let message = format!("this patch changes {}, and is not converted with it to {to}", object.id());
    Some(Finding::new(Code::CannotConvert, patch.span.or(object.span()), message).with_severity(Severity::Warning))
}

pub fn move_object(object: &Object, to: &str, schemas: &Schemas) -> Result<Moved, ConvertError> {
    let converted = convert(object.root(), to, schemas)?;
    let lost = |Loss { path, reason }: &Loss| {
        let finding = object.finding(Code::LossyConversion, path, format!("`{path}` is lost: {reason}"));
        Finding { span: object.root().locate_key(path).or(finding.span), ..finding }
    };
    let refused = |finding: Finding| Finding {
        message: format!("once converted, {}", finding.message),
        span: finding.span.or(object.span()),
        fix: None,
        ..finding.with_severity(Severity::Warning)
    };
    let mut warnings: Vec<_> = converted.losses.iter().map(lost).collect();
    if object.api_version() != to {
        let findings = validate_create(&Object::written(converted.root.clone()), schemas);
        warnings.extend(findings.into_iter().filter(Finding::is_error).map(refused));
    }
    Ok(Moved { from: object.root().clone(), to: converted.root, warnings })
}

/// The file's text with these of its objects moved, and every comment kept.
pub fn moved_text(file: &ParsedFile, moves: &[Moved]) -> Result<String, SpliceError> {
    let text = splice(file, moves.iter().map(|moved| (&moved.from, &moved.to)))?;
    Ok(comments::restore(file, moves, &text).unwrap_or(text))
}

/// The quick fix: the new text of `file`, which holds `object`, and the warnings to show beside it.
pub fn fixed_text(
    file: &ParsedFile,
    object: &Object,
    to: &str,
    schemas: &Schemas,
) -> Result<(String, Vec<Finding>), String> {
    let written = object.as_written().ok_or("the object is generated, so no file can be changed")?;
    let moved = move_object(&Object::written(written.clone()), to, schemas).map_err(|error| error.to_string())?;
    Ok((moved_text(file, std::slice::from_ref(&moved)).map_err(|error| error.to_string())?, moved.warnings))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::manifest::read_objects;
    use crate::yaml::{Dialect, parse_str};

    fn fixed(text: &str, to: &str) -> String {
        let file = parse_str(text, Dialect::Kubectl);
        fixed_text(&file, &read_objects(&file).objects[0], to, &Schemas::default()).unwrap().0
    }

    #[test]
    fn a_deployment_gains_its_selector_and_keeps_its_old_default() {
        let old = "\
apiVersion: apps/v1beta1 # old
kind: Deployment
metadata: {name: web, labels: {team: a}}
spec:
  replicas: 2
  template:
    metadata:
      labels:
        app: web
";
        let selector = "  selector:\n    matchLabels:\n      app: web\n  template:";
        let new = old.replace("v1beta1", "v1").replace("  template:", selector) + "  revisionHistoryLimit: 2\n";
        assert_eq!(fixed(old, "apps/v1"), new);
    }

    #[test]
    fn comments_follow_the_values_that_move() {
        let old = "\
apiVersion: extensions/v1beta1
kind: Ingress
metadata: {name: '# no comment'}
spec:
  backend:
    # The fallback.
    serviceName: web
    servicePort: 80 # plain HTTP
";
        let new = "\
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: '# no comment'}
spec:
  defaultBackend:
    service:
      # The fallback.
      name: web
      port:
        number: 80 # plain HTTP
";
        assert_eq!(fixed(old, "networking.k8s.io/v1"), new);
    }
}
