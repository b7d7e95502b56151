//! Shorthand for tests.

use super::{Diagnosis, Verdict, diagnose};
use crate::analysis::checks::fixture::with_context;

pub const LISTED: &str = "imagePullSecrets: [{name: login}],";
pub const ACCOUNT: &str = "---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: default, namespace: shop}, imagePullSecrets: [{name: login}]}
";

/// A pod in the namespace `shop`. `fields` go into its spec, each followed by a comma.
pub fn pod(fields: &str, images: &[&str]) -> String {
    let container = |(number, image)| format!("{{name: c{number}, image: '{image}'}}");
    let containers = images.iter().enumerate().map(container).collect::<Vec<_>>().join(", ");
    let spec = format!("{{{fields} containers: [{containers}]}}");
    format!("---\n{{apiVersion: v1, kind: Pod, metadata: {{name: web, namespace: shop}}, spec: {spec}}}\n")
}

/// A pull secret named `login`.
pub fn secret(namespace: &str, key: &str) -> String {
    format!(
        r#"---
apiVersion: v1
kind: Secret
metadata: {{name: login, namespace: {namespace}}}
type: kubernetes.io/dockerconfigjson
stringData:
  .dockerconfigjson: '{{"auths": {{"{key}": {{"username": "me", "password": "hunter2"}}}}}}'
"#
    )
}

pub fn diagnoses(manifests: &str) -> Vec<Diagnosis> {
    with_context(manifests, &[], |context| diagnose(context, &[]))
}

pub fn verdicts(diagnoses: &[Diagnosis]) -> Vec<Verdict> {
    diagnoses.iter().map(Diagnosis::verdict).collect()
}
