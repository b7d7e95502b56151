//! Step 3: will the node pull at all?

use super::{ImageUse, Placement, Remark, hosts};
use crate::manifest::ImageRef;
use crate::source::Span;

pub(super) fn remarks(image: &ImageUse<'_>, parsed: ImageRef<'_>) -> Vec<Remark> {
    let registry = (!never_pulls(image)).then(|| registry(parsed)).flatten();
    [policy(image, parsed)].into_iter().chain(pulled_but_not_pushed(image)).chain(registry).collect()
}

/// Needs no tag, so it also applies to an image that Skaffold has yet to build.
pub(super) fn pulled_but_not_pushed(image: &ImageUse<'_>) -> Option<Remark> {
    image.not_pushed()?;
    let (_, span) = written_policy(image).filter(|&(policy, _)| policy == "Always")?;
    let text = "Skaffold does not push this image (`push: false`), yet imagePullPolicy is Always, so the node asks a \
                registry for it";
    Some(Remark::suspect(text).with_fix("use IfNotPresent, or let Skaffold push").at(span))
}

fn written_policy<'a>(image: &ImageUse<'a>) -> Option<(&'a str, Span)> {
    let policy = image.sibling("imagePullPolicy").or_else(|| image.sibling("pullPolicy"))?;
    Some((policy.text().filter(|text| !text.is_empty())?, policy.span))
}

pub(super) fn never_pulls(image: &ImageUse<'_>) -> bool {
    match written_policy(image) {
        Some(("Never", _)) => true,
        Some(("Always", _)) => false,
        // Skaffold loads such an image into the node.
        _ => image.not_pushed().is_some(),
    }
}

fn policy(image: &ImageUse<'_>, parsed: ImageRef<'_>) -> Remark {
    let (policy, why, span) = match (written_policy(image), parsed.tag, parsed.digest) {
        (Some((policy, span)), ..) => (policy, "as written", span),
        _ if image.pod.is_none() => return Remark::unknown("the object's controller chooses the pull policy"),
        (None, Some("latest"), _) => ("Always", "the default for `latest`", Span::NONE),
        (None, None, None) => ("Always", "the default without a tag", Span::NONE),
        (None, Some(_), _) => ("IfNotPresent", "the default for a tag other than `latest`", Span::NONE),
        (None, None, Some(_)) => ("IfNotPresent", "the default for a digest", Span::NONE),
    };
    let says = |meaning| format!("imagePullPolicy is {policy} ({why}): {meaning}");
    let remark = match policy {
        "Always" => Remark::passed(says(
            "the registry is asked at every start, so an image loaded into minikube or kind needs IfNotPresent",
        )),
        "IfNotPresent" => Remark::passed(says("a copy on the node, such as one loaded into minikube or kind, is used")),
        "Never" => Remark::suspect(says("the pod ends in ErrImageNeverPull on any node that lacks the image"))
            .with_fix("load it with `minikube image load` or `kind load docker-image`, or use IfNotPresent"),
        _ => Remark::failed(says("there is no such policy"))
            .with_fix("use Always, IfNotPresent or Never")
            .even_if_served(),
    };
    remark.at(span)
}

fn registry(image: ImageRef<'_>) -> Option<Remark> {
    let registry = image.registry();
    if hosts::is_loopback(registry) {
        let text = format!("to a node, {registry} is the node itself and not your machine");
        Some(Remark::suspect(text).with_fix("use an address that nodes reach, or map this one in their runtime"))
    } else if hosts::is_service(registry) {
        let text = format!("{registry} is a Service's name, and nodes do not use the cluster's DNS to pull");
        Some(Remark::suspect(text).with_fix("expose the registry under a name that nodes resolve").even_if_served())
    } else {
        hosts::moved(image).map(|(what, fix)| Remark::suspect(what).with_fix(fix))
    }
}

pub(super) fn placement(image: &ImageUse<'_>) -> Option<Placement> {
    if image.takes_any_artifact() {
        return None;
    }
    // A custom resource often has a `nodeSelector` and an `affinity` for its pods beside the image.
    let holder = image.pod.cloned().or_else(|| image.site.path.parent());
    Some(holder.and_then(|holder| image.object.root().at(&holder)).map(Placement::of).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use crate::analysis::pull::Verdict;
    use crate::analysis::pull::fixture::{diagnoses, pod, verdicts};

    #[test]
    fn the_default_policy_follows_the_tag() {
        let found = diagnoses(&pod("", &["a", "b:latest", "c:1", &format!("d@sha256:{}", "0".repeat(64))]));
        let always: Vec<_> = found.iter().map(|image| image.steps[2].detail().contains("is Always")).collect();
        assert_eq!(always, [true, true, false, false]);
    }

    #[test]
    fn a_node_that_never_pulls_asks_no_registry() {
        let found = diagnoses(&pod("", &["app:1"]).replace("name: c0", "name: c0, imagePullPolicy: Never"));
        assert_eq!((found[0].verdict(), &found[0].request), (Verdict::Suspect, &None));
    }

    #[test]
    fn registries_that_a_node_cannot_use_are_suspect() {
        let images = ["localhost:5000/a:1", "depot.infra.svc:5000/b:1", "k8s.gcr.io/pause:3.9"];
        assert_eq!(verdicts(&diagnoses(&pod("", &images))), [Verdict::Suspect; 3]);
    }

    #[test]
    fn a_node_selector_names_the_platform() {
        let found = diagnoses(&pod("nodeSelector: {kubernetes.io/arch: arm64},", &["app:1"]));
        let placement = found[0].request.clone().unwrap().placement.unwrap();
        assert_eq!(placement.wanted(&[]).platforms, ["linux/arm64".parse().unwrap()]);
    }
}
