//! Shorthand for tests.

use super::{Diagnosis, Verdict, diagnose};
use crate::analysis::checks::{Context, check_object};
use crate::discover::{Discovery, Inventory};
use crate::manifest::fixture::objects;
use crate::source::{Code, Finding};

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

fn with_context<T>(manifests: &str, work: impl FnOnce(&Context<'_>) -> T) -> T {
    let discovery = Discovery::default();
    let inventory = Inventory::new(objects(manifests), &discovery);
    work(&Context { inventory: &inventory, schemas: &discovery.schemas, external: &[] })
}

pub fn diagnoses(manifests: &str) -> Vec<Diagnosis> {
    with_context(manifests, |context| diagnose(context, &[]))
}

pub fn verdicts(diagnoses: &[Diagnosis]) -> Vec<Verdict> {
    diagnoses.iter().map(Diagnosis::verdict).collect()
}

pub fn findings(code: Code, manifests: &str) -> Vec<Finding> {
    with_context(manifests, |context| {
        let all = context.inventory.indexes().flat_map(|index| check_object(context, index));
        all.filter(|finding| finding.code == code).collect()
    })
}
