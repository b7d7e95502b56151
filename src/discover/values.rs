//! Images in a chart's values: a bare tree, or the three places where an Argo CD source keeps them.

use rustc_hash::FxHashMap;

use super::evidence::Evidence;
use super::walk::walk_values;
use super::{Confidence, ImageParts, Part, Place, Site, Sites};
use crate::yaml::{Dialect, FieldPath, Node, parse_str};

/// Each parameter is looked up among the others, and each of its steps is a level of the tree.
const MOST_PARAMETERS: usize = 1024;
const LONGEST_PARAMETER: usize = 32;
const IN_VALUES: Evidence = Evidence::likely("an image in a chart's values");

/// Every image that `values` sets, in parts or as one string, and then each tag whose repository it leaves to the chart.
pub fn images_in_values(values: &Node) -> Vec<ImageParts> {
    let sites = walk_values(values);
    let sure = sites.images().filter(|site| site.confidence != Confidence::Possible && site.part.is_none());
    sure.map(parts_of).chain(sites.image_tags.iter().cloned()).collect()
}

fn parts_of(site: &Site) -> ImageParts {
    site.parts.as_deref().cloned().unwrap_or_else(|| {
        let whole = Part { place: Place::Field(site.path.clone()), text: site.value.clone(), span: site.span };
        ImageParts { repository: Some(whole), ..ImageParts::default() }
    })
}

/// Replaces what the walk found in `helm`, the map at `path`, with the images of the values as Argo CD merges them.
pub(super) fn read_argo_helm(helm: &Node, path: &FieldPath, sites: &mut Sites) {
    let object = helm.get("valuesObject").filter(|values| values.as_map().is_some());
    let text = helm.get("values").filter(|text| object.is_none() && text.as_str().is_some());
    let parsed = text.and_then(Node::as_str).map(|text| parse_str(text, Dialect::Kubectl));
    let in_text = parsed.as_ref().filter(|file| !file.is_broken()).and_then(|file| file.documents.first());
    let mut values = object.or(in_text.map(|document| &document.root)).cloned().unwrap_or_else(Node::empty_map);

    let mut parameters = FxHashMap::default();
    for (index, parameter) in helm.get("parameters").map_or(&[][..], Node::items).iter().enumerate() {
        let key = parameter.text_of("name").and_then(|name| name.parse::<FieldPath>().ok());
        let (Some(key), Some(value)) = (key, parameter.get("value")) else { continue };
        if key.steps().len() <= LONGEST_PARAMETER
            && index < MOST_PARAMETERS
            && let Some(slot) = values.make(&key)
        {
            *slot = value.clone();
            parameters.insert(key, index);
        }
    }

    let images = images_in_values(&values);
    let object_path = path.child("valuesObject");
    let merged_path = |site: &Site| site.path.steps()[object_path.steps().len()..].iter().cloned().collect();
    let is_merged = |site: &Site| {
        site.confidence != Confidence::Possible && object_path.covers(&site.path) && site.part.is_none()
            || object_path.covers(&site.path) && parameters.contains_key::<FieldPath>(&merged_path(site))
    };
    sites.fields.retain(|site| site.referent().is_some() || !is_merged(site));
    sites.image_tags.retain(|parts| !parts.all().any(|part| path.covers(part.place.key())));
    for mut parts in images {
        for part in parts.all_mut() {
            let key = part.place.key().clone();
            part.place = match (parameters.get(&key), text.zip(parsed.as_ref())) {
                (Some(&index), _) => Place::Parameter { list: path.child("parameters"), index, key },
                (None, Some((text, file))) => {
                    let line = file.source.position(part.span.start as usize).line - 1;
                    part.span = text.span;
                    Place::InText { field: path.child("values"), key, line }
                }
                (None, None) => Place::Field(object_path.join(&key)),
            };
        }
        match parts.site(IN_VALUES) {
            Some(site) => {
                sites.fields.retain(|known| known.path != site.path || known.parts.is_some());
                let position = sites.fields.iter().position(|known| known.span > site.span);
                sites.fields.insert(position.unwrap_or(sites.fields.len()), site);
            }
            None => sites.image_tags.push(parts),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::discover::Discovery;
    use crate::manifest::fixture::object;
    use crate::yaml::fixture::node;

    fn images(values: &str) -> Vec<String> {
        let shown = |parts: &ImageParts| parts.image().unwrap_or_else(|| parts.version()).to_string();
        images_in_values(&node(values)).iter().map(shown).collect()
    }

    #[test]
    fn the_usual_spellings_give_one_image() {
        for (values, image) in [
            ("{image: {registry: quay.io, repository: a/b, tag: 1.10}}", "quay.io/a/b:1.10"),
            ("{image: {repository: ghcr.io/a/b, tag: 'v1.2@sha256:ab'}}", "ghcr.io/a/b:v1.2@sha256:ab"),
            ("{image: {repository: a/b, tag: '', digest: 'sha256:ab'}}", "a/b@sha256:ab"),
            ("{image: {repository: a/b, tag: v1, sha: ab}}", "a/b:v1@sha256:ab"),
            ("{image: {repository: a/b@sha256, tag: ab}}", "a/b@sha256:ab"),
            ("{image: {name: redis, version: '7'}}", "redis:7"),
            ("{image: {repo: a/b}}", "a/b"),
            ("{images: {init: {repository: busybox, tag: '1'}}}", "busybox:1"),
            ("{web: {image: a/b, imageTag: v1, name: web}}", "a/b:v1"),
            ("{initImage: a/b, initImageTag: v1, tag: other}", "a/b:v1"),
            ("{hub: docker.io/istio, image: pilot, tag: '1.2'}", "docker.io/istio/pilot:1.2"),
            ("{driver: {repository: nvcr.io/a, image: driver, version: '5'}}", "nvcr.io/a/driver:5"),
            ("{image: {registry: quay.io, repository: a, name: b, tag: v1}}", "quay.io/a/b:v1"),
            ("{image: {registry: quay.io, repository: a/b, name: label, tag: v1}}", "quay.io/a/b:v1"),
            (
                "{image: {repository: a/b}, defaultImageRegistry: quay.io, defaultImageRepository: a, defaultImageTag: v1}",
                "a/b",
            ),
            ("{image: {registry: quay.io, namespace: a, repository: b, tag: v1}}", "quay.io/a/b:v1"),
            ("{image: {registry: ~, defaultRegistry: reg.io, repository: a/b}}", "reg.io/a/b"),
            ("{image: {registry: own.io, defaultRegistry: reg.io, repository: a/b}}", "own.io/a/b"),
            ("{db: {host: db.test, namespace: a, image: postgres, imageTag: '17'}}", "postgres:17"),
            ("{sidecar: {repository: quay.io/a/b, tag: v1}}", "quay.io/a/b:v1"),
            ("{image: 'quay.io/a/b:1', registry: other.io, tag: v2}", "quay.io/a/b:1"),
            ("{image: {tag: 'v1.2.3@sha256:ab'}}", ":v1.2.3@sha256:ab"),
        ] {
            assert_eq!(images(values), [image], "{values}");
        }
    }

    #[test]
    fn other_repositories_and_tags_are_no_images() {
        for values in [
            "{git: {repository: github.com/a/b, tag: v1}}",
            "{git: {repo: a/b, tag: v1, branch: main}}",
            "{backup: {repository: main}}",
            "{log: {name: web, tag: access}}",
            "{images: [{name: a/b, newTag: '2', digest: 'sha256:ab'}]}",
            "{vm: {image: {name: ubuntu, version: '24'}}}",
            "{version: 'v1.2.3@sha256:ab'}",
        ] {
            assert_eq!(images(values), [""; 0], "{values}");
        }
    }

    #[test]
    fn an_application_s_parameters_override_its_values_text() {
        let text = "apiVersion: argoproj.io/v1alpha1
kind: Application
spec:
  source:
    helm:
      values: |
        image: {repository: ghcr.io/a/web, tag: v1}

        cache:
          image: redis:7
      parameters: [{name: image.tag, value: v2}]
";
        let sites = Discovery::default().scan(&object(text));
        let found: Vec<_> = sites.images().map(|site| site.value.as_str()).collect();
        assert_eq!(found, ["ghcr.io/a/web:v2", "redis:7"]);
        let source = parse_str(text, Dialect::Kubectl).source;
        let origin = |site: &Site| &text[site.parts.as_ref().unwrap().origin().unwrap().locate(&source).range()];
        assert_eq!(sites.images().map(origin).collect::<Vec<_>>(), ["v2", "redis:7"]);
    }
}
