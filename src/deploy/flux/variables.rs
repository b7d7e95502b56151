//! Where a Kustomization's variables come from.

use smol_str::SmolStr;

use crate::deploy::{Environment, Surroundings};
use crate::manifest::Object;
use crate::source::Span;
use crate::tools::flux::{Kustomization, Reference, Variables};
use crate::yaml::Node;

pub fn gather(kustomization: &Kustomization, environment: &Environment, around: &Surroundings<'_>) -> Variables {
    let mut variables = Variables::default();
    if kustomization.spec.get("postBuild").is_none() {
        return variables;
    }
    for entry in kustomization.post_build("substituteFrom").map_or(&[][..], Node::items) {
        let Some(Reference { kind, name, span, .. }) = Reference::read(entry, "ConfigMap", "") else { continue };
        let (label, namespace) = (format!("{kind} {name}"), kustomization.namespace.as_str());
        match around.find(Some(environment), ("", &kind), Some(namespace), &name) {
            Some(secret) if kind == "Secret" => variables.add_secret(&secret, &label, span),
            Some(map) => variables.add_values(map.root().get("data").unwrap_or(&Node::null()), &label, span),
            None => {
                match (kind == "Secret").then(|| keys_of_made_secret(namespace, &name, environment, around)).flatten() {
                    Some(names) => variables.add_names(names, &label, span),
                    None => variables.add_absent(&label, span),
                }
            }
        }
    }
    if let Some(values) = kustomization.post_build("substitute") {
        variables.add_values(values, "postBuild.substitute", kustomization.post_build_span());
    }
    let configured = around.layout.environments.get(environment).into_iter().flat_map(|config| &config.variables);
    for (name, value) in configured {
        let written = around
            .layout
            .written
            .as_ref()
            .and_then(|file| file.dig(&["environments", &environment.0, "variables", name]));
        variables.assume(name, value, ".kubeloupe.yaml", written.map_or(Span::NONE, |value| value.span));
    }
    variables
}

/// The keys of a Secret that a controller makes, where its object lists them all.
fn keys_of_made_secret(
    namespace: &str,
    name: &str,
    environment: &Environment,
    around: &Surroundings<'_>,
) -> Option<Vec<(SmolStr, Span)>> {
    let keys =
        |map: &Node| map.entries().iter().map(|entry| (entry.key.text.clone(), entry.key.span)).collect::<Vec<_>>();
    if let Some(sealed) = around.find(Some(environment), ("bitnami.com", "SealedSecret"), Some(namespace), name) {
        let lists = [&["spec", "encryptedData"][..], &["spec", "template", "data"]];
        return Some(lists.iter().filter_map(|at| sealed.root().dig(at)).flat_map(keys).collect());
    }
    let makes_it = |external: &Object| {
        let target = external.root().dig(&["spec", "target", "name"]).and_then(Node::text);
        external.namespace() == Some(namespace) && target.unwrap_or(external.name()) == name
    };
    let externals = around.all(Some(environment), ("external-secrets.io", "ExternalSecret"));
    let spec = externals.iter().find(|external| makes_it(external))?.root().get("spec")?;
    let template = |key| spec.dig(&["target", "template", key]);
    if template("templateFrom").is_some() || template("mergePolicy").and_then(Node::text) == Some("Merge") {
        return None;
    }
    if let Some(data) = template("data") {
        return Some(keys(data));
    }
    let fetched = spec.get("data").filter(|_| spec.get("dataFrom").is_none())?;
    fetched.items().iter().map(|item| Some((item.text_of("secretKey")?.into(), item.span))).collect()
}
