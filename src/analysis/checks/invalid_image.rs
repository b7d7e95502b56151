//! `invalid-image`: an image that no node can parse.

use super::Context;
use crate::analysis::pull::ImageUse;
use crate::discover::ObjectIndex;
use crate::source::Finding;

pub(super) fn check(context: &Context<'_>, index: ObjectIndex, findings: &mut Vec<Finding>) {
    findings.extend(ImageUse::all(context.inventory, index).filter_map(|image| image.fault()));
}

#[cfg(test)]
mod tests {
    use super::super::fixture::{findings, messages};
    use super::*;
    use crate::analysis::pull::fixture::pod;
    use crate::source::Fix;

    #[test]
    fn a_plain_slip_comes_with_its_fix() {
        let manifests = pod("", &["https://depot.test/app:1"]);
        let Some(Fix::Replace { span, text, .. }) = findings(check, &manifests).remove(0).fix else { panic!("no fix") };
        assert_eq!((&manifests[span.range()], text.as_str()), ("'https://depot.test/app:1'", "depot.test/app:1"));
    }

    #[test]
    fn a_leftover_placeholder_is_named() {
        let said = "`app:${TAG}` is not a valid image: the placeholder `${TAG}` was never filled in";
        assert_eq!(messages(check, &pod("", &["app:${TAG}"])), [said]);
    }

    #[test]
    fn what_another_tool_fills_in_is_left_alone() {
        let task = "---\n{apiVersion: tekton.dev/v1, kind: Task, spec: {steps: [{name: a, image: $(params.image)}]}}\n";
        let flux = "---\n{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, \
                    metadata: {name: apps, namespace: flux-system}, spec: {postBuild: {substitute: {TAG: v1}}}}\n";
        assert_eq!(messages(check, &(pod("", &["ko://example.com/cmd/App", "auto", "untagged"]) + task)), [""; 0]);
        assert_eq!(messages(check, &(pod("", &["app:${TAG}"]) + flux)), [""; 0]);
    }

    #[test]
    fn a_tag_in_its_own_field_must_survive_as_a_number() {
        let with_tag = |tag| {
            let image = format!("{{repository: depot.test/app, tag: {tag}}}");
            messages(check, &format!("{{apiVersion: example.com/v1, kind: App, spec: {{image: {image}}}}}"))
        };
        assert_eq!(with_tag("1.10"), ["YAML reads the tag `1.10` of `depot.test/app` as the number 1.1"]);
        assert_eq!([with_tag("'1.10'"), with_tag("1.2")].concat(), [""; 0]);
    }

    #[test]
    fn a_misspelt_image_is_noticed_in_its_parts() {
        let count = |repository| {
            let values = format!("{{image: {{repository: '{repository}', tag: v1}}}}");
            let release =
                format!("{{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, spec: {{values: {values}}}}}");
            messages(check, &release).len()
        };
        assert_eq!(["depot.test/Shop/app", "https://depot.test/app"].map(count), [1, 1]);
        assert_eq!(["depot.test/shop/app", "https://github.com/shop/app", "REPLACE_ME"].map(count), [0; 3]);
    }

    #[test]
    fn a_misspelt_image_is_noticed_in_an_unknown_kind() {
        let count = |image| {
            messages(check, &format!("{{apiVersion: example.com/v1, kind: App, spec: {{image: '{image}'}}}}")).len()
        };
        assert_eq!(["depot.test/Shop/app:1", "https://depot.test/app:1"].map(count), [1, 1]);
        assert_eq!(["https://example.com/logo.png", "Ubuntu-22.04", "Canonical:Server:18"].map(count), [0; 3]);
    }
}
