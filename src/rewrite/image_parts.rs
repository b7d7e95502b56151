//! Writing an image into the fields that hold its parts.

use std::sync::Arc;

use smol_str::{SmolStr, format_smolstr};

use super::image::move_registry;
use super::{ImageEdit, ImageRule, Rule};
use crate::discover::{ImageParts, Part, Place};
use crate::manifest::{Cause, DOCKER_HUB, ImageRef, Object, RuleId};
use crate::yaml::{Dialect, FieldPath, Node, parse_str, splice};

/// Why a rule leaves an image in parts as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unwritable {
    #[error("its repository names no host, and the chart may put a registry of its own in front")]
    HostUnknown,
    #[error("it has no tag to carry a digest, and no field for one")]
    NoPlaceForDigest,
    #[error("only the chart knows its repository")]
    RepositoryUnknown,
    #[error("the layout of its values cannot take the change safely")]
    Layout,
}

impl Unwritable {
    pub fn help(self) -> &'static str {
        match self {
            Self::HostUnknown => {
                "write the host into the values; or, if the chart adds none, allow this path in .kubeloupe.yaml"
            }
            Self::NoPlaceForDigest => "give a tag as well, as in `:1.2@sha256:…`",
            Self::RepositoryUnknown | Self::Layout => "change the values by hand",
        }
    }
}

/// What one rule makes of one image in parts.
#[derive(Clone, Debug)]
pub struct PartsEdit {
    pub cause: Arc<Cause>,
    /// The image after this rule and those before it.
    pub image: SmolStr,
    pub result: Result<(), Unwritable>,
}

/// The `--image` and `--registry` rules of a recipe.
#[derive(Clone, Debug, Default)]
pub struct ImageRules {
    pub images: Vec<ImageRule>,
    registries: Vec<(SmolStr, SmolStr, Arc<Cause>)>,
}

impl ImageRules {
    pub fn new<'a>(rules: impl IntoIterator<Item = (RuleId, &'a Rule)>) -> Self {
        let mut all = Self::default();
        for (id, rule) in rules {
            match rule {
                Rule::Image { old, new } => all.images.push(ImageRule::new(old, ImageEdit::parse(new), rule.cause(id))),
                Rule::Registry { old, new } => all.registries.push((old.clone(), new.clone(), rule.cause(id))),
                _ => {}
            }
        }
        all
    }

    /// The first `--registry` that moves `image`, and where to.
    pub fn moved(&self, image: &str) -> Option<(SmolStr, &Arc<Cause>)> {
        self.registries.iter().find_map(|(old, new, cause)| Some((move_registry(image, old, new)?, cause)))
    }

    /// What all the rules make of an image that one field holds.
    pub fn apply(&self, image: &str) -> SmolStr {
        let meant = self.images.iter().filter(|rule| rule.is_meant_for(image));
        let new = meant.fold(SmolStr::from(image), |new, rule| rule.edit.apply(&new));
        self.moved(&new).map_or(new, |(moved, _)| moved)
    }

    /// Each rule that is meant for the image, in the order in which they apply.
    pub fn edits(&self, parts: &ImageParts) -> Vec<PartsEdit> {
        let Some(original) = parts.image() else { return Vec::new() };
        // A tag that the chart supplies is not `latest`.
        let could_match = |rule: &ImageRule| !parts.version().is_empty() || ImageRef::split(&rule.old).tag.is_none();
        let (mut image, mut edits) = (original.clone(), Vec::new());
        for rule in self.images.iter().filter(|rule| could_match(rule) && rule.is_meant_for(&original)) {
            let new = rule.edit.apply(&image);
            let result = part_writes(parts, &new).map(|_| image = new.clone());
            edits.push(PartsEdit { cause: rule.cause.clone(), image: new, result });
        }
        if let Some((new, cause)) = self.moved(&image) {
            let is_unknown = parts.may_gain_registry && ImageRef::split(&image).written_registry().is_none();
            let result = if is_unknown { Err(Unwritable::HostUnknown) } else { part_writes(parts, &new).map(drop) };
            edits.push(PartsEdit { cause: cause.clone(), image: new, result });
        }
        edits
    }
}

/// Makes the fields of `parts` in `root` spell `image`. On an error nothing has changed.
pub fn set_image(root: &mut Node, parts: &ImageParts, image: &str) -> Result<(), Unwritable> {
    let mut changed = root.clone();
    for write in part_writes(parts, image)? {
        let (field, value) = write.field_in(&changed).ok_or(Unwritable::Layout)?;
        *changed.make(&field).ok_or(Unwritable::Layout)? = value;
    }
    *root = changed;
    Ok(())
}

/// [`set_image`] on an object, which records each field that changes.
pub fn set_object_image(
    object: &mut Object,
    parts: &ImageParts,
    image: &str,
    cause: &Arc<Cause>,
) -> Result<(), Unwritable> {
    let mut changed = object.clone();
    for write in part_writes(parts, image)? {
        let (field, value) = write.field_in(changed.root()).ok_or(Unwritable::Layout)?;
        changed.set(&field, value, cause);
    }
    *object = changed;
    Ok(())
}

/// A text for the place of `part`, or for a new key beside it.
struct PartWrite<'a> {
    part: &'a Part,
    new_key: Option<SmolStr>,
    text: SmolStr,
}

impl<'a> PartWrite<'a> {
    fn to(part: &'a Part, text: impl Into<SmolStr>) -> Self {
        Self { part, new_key: None, text: text.into() }
    }

    /// The field of `root` to set, and its value.
    fn field_in(&self, root: &Node) -> Option<(FieldPath, Node)> {
        let (place, value) = (&self.part.place, Node::string(self.text.clone()));
        let key = match &self.new_key {
            Some(key) => place.key().parent()?.child(key.clone()),
            None => place.key().clone(),
        };
        match place {
            Place::Field(_) => Some((key, value)),
            Place::Parameter { .. } if self.new_key.is_none() => Some((place.field(), value)),
            Place::Parameter { list, .. } => {
                let name = Node::string(key.to_string());
                let others = root.at(list)?.items().iter().filter(|item| item.get("name") != Some(&name)).cloned();
                let added = Node::map([("name", name.clone()), ("value", value)]);
                Some((list.clone(), Node::list(others.chain([added]))))
            }
            Place::InText { field, .. } => {
                let file = parse_str(root.at(field)?.as_str()?, Dialect::Kubectl);
                let written = &file.documents.first()?.root;
                let mut changed = written.clone();
                *changed.make(&key)? = value;
                Some((field.clone(), Node::string(splice(&file, [(written, &changed)]).ok()?)))
            }
        }
    }
}

fn part_writes<'a>(parts: &'a ImageParts, image: &str) -> Result<Vec<PartWrite<'a>>, Unwritable> {
    let (Some(repository), Some(old_name)) = (&parts.repository, parts.name()) else {
        return Err(Unwritable::RepositoryUnknown);
    };
    let old_version = parts.version();
    let new_name = match image.strip_suffix(old_version.as_str()) {
        // A tag with a variable in it may hold anything, so it is not cut apart.
        Some(name) if ImageRef::split(name).name == name => name,
        _ => ImageRef::split(image).name,
    };
    let version = &image[new_name.len()..];
    let holds_version = !parts.repository_ending().is_empty() && parts.tag.is_none();
    let is_whole = parts.all().count() == 1 && repository.place.key().last_key().is_some_and(names_whole_image);
    let (ending, mut writes) = match version == old_version {
        true => (parts.repository_ending(), Vec::new()),
        false if holds_version || is_whole => (version, Vec::new()),
        false => ("", version_writes(parts, repository, ImageRef::split(image))?),
    };
    let old_path = ImageRef::split(&repository.text).name;
    let mut path = SmolStr::from(if new_name == old_name { old_path } else { new_name });
    if let Some(registry) = parts.registry.as_ref().filter(|part| !part.text.is_empty() && new_name != old_name) {
        let front;
        (front, path) = split_name(new_name, &old_name[registry.text.trim_end_matches('/').len() + 1..]);
        writes.push(PartWrite::to(registry, front));
        if let Some(namespace) = &parts.namespace {
            let kept = path.strip_suffix(old_path).and_then(|middle| Some((middle.strip_suffix('/')?, old_path)));
            let (middle, last) = kept.or(path.rsplit_once('/')).ok_or(Unwritable::Layout)?;
            writes.extend((middle != namespace.text).then(|| PartWrite::to(namespace, middle)));
            path = last.into();
        }
    }
    let text = format_smolstr!("{path}{ending}");
    if text != repository.text {
        writes.push(PartWrite::to(repository, text));
    }
    Ok(writes)
}

/// Nothing says that a chart reads a tag beside a lone `image`, as it does beside a lone `repository`.
fn names_whole_image(key: &str) -> bool {
    let key = key.to_ascii_lowercase();
    !key.ends_with("repository") && !key.ends_with("repo")
}

/// A name as the texts of a registry and a repository, keeping the repository as it was if that can be.
fn split_name(name: &str, old_path: &str) -> (SmolStr, SmolStr) {
    // Docker Hub's implied `library/` is part of the repository.
    let front =
        name.strip_suffix(old_path).and_then(|front| front.strip_suffix("/library/").or(front.strip_suffix('/')));
    match (front, ImageRef::split(name).written_registry()) {
        (Some(front), Some(_)) => (front.into(), name[front.len() + 1..].into()),
        (_, Some(host)) => (host.into(), name[host.len() + 1..].into()),
        (_, None) => (DOCKER_HUB.into(), name.into()),
    }
}

/// Charts write `repository:tag`, so a digest alone keeps the old tag in front of it. The digest decides what runs.
fn version_writes<'a>(
    parts: &'a ImageParts,
    repository: &'a Part,
    new: ImageRef<'_>,
) -> Result<Vec<PartWrite<'a>>, Unwritable> {
    let old_version = format_smolstr!("name{}", parts.version());
    let tag = new.tag.or(ImageRef::split(&old_version).tag);
    let mut writes = Vec::new();
    let mut carried = new.digest;
    if let Some(part) = &parts.digest {
        // Charts differ on whether an empty `sha` wants `sha256:` in front, so the tag carries the digest there.
        let says_digest = part.place.key().last_key().is_some_and(|key| key.to_ascii_lowercase().ends_with("digest"));
        if !part.text.is_empty() || says_digest && carried.is_some() {
            let digest = carried.take().unwrap_or_default();
            let is_bare = !part.text.is_empty() && !part.text.contains(':');
            writes.push(PartWrite::to(part, if is_bare { digest.trim_start_matches("sha256:") } else { digest }));
        }
    }
    let text = match (tag, carried, &parts.tag) {
        (Some(tag), Some(digest), _) => format_smolstr!("{tag}@{digest}"),
        (Some(tag), None, _) => tag.into(),
        (None, Some(digest), Some(part)) if part.text.starts_with("sha256:") => digest.into(),
        (None, Some(_), _) => return Err(Unwritable::NoPlaceForDigest),
        (None, None, _) => return Ok(writes),
    };
    writes.push(match &parts.tag {
        Some(part) => PartWrite::to(part, text),
        None => PartWrite { part: repository, new_key: Some(tag_key(repository)), text },
    });
    Ok(writes)
}

/// `tag` beside `repository`, and `initImageTag` beside `initImageRepository`.
fn tag_key(repository: &Part) -> SmolStr {
    let key = repository.place.key().last_key().unwrap_or_default();
    let stem = |endings: [&str; 3]| endings.into_iter().find_map(|ending| key.strip_suffix(ending));
    match (stem(["repository", "repo", "name"]), stem(["Repository", "Repo", "Name"])) {
        (Some(stem), _) => format_smolstr!("{stem}tag"),
        _ if key == "image" => "tag".into(),
        (_, stem) => format_smolstr!("{}Tag", stem.unwrap_or(key)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::discover::{Discovery, images_in_values};
    use crate::manifest::fixture::object;
    use crate::rewrite::Recipe;
    use crate::yaml::fixture::node;

    /// Applies a recipe's image rules to a tree of values. Returns each image that a rule was meant for, with the outcome.
    fn rewrite_values(values: &mut Node, recipe: &Recipe) -> Vec<(ImageParts, PartsEdit)> {
        let rules = ImageRules::new(recipe.iter());
        let mut outcomes = Vec::new();
        for parts in images_in_values(values) {
            for mut edit in rules.edits(&parts) {
                edit.result = edit.result.and_then(|()| set_image(values, &parts, &edit.image));
                outcomes.push((parts.clone(), edit));
            }
        }
        outcomes
    }

    #[test]
    fn only_the_parts_that_differ_are_written() {
        for (before, flags, after) in [
            ("{repository: a.io/b, tag: 1.9}", "--image a.io/b=:1.10", "{repository: a.io/b, tag: '1.10'}"),
            ("{repository: a.io/b, tag: 1.10}", "--registry a.io=m.io", "{repository: m.io/b, tag: 1.10}"),
            ("{registry: a.io, repository: b/c}", "--registry a.io=m.io/a", "{registry: m.io/a, repository: b/c}"),
            (
                "{registry: docker.io, repository: redis}",
                "--image redis=:8 --registry docker.io=m.io",
                "{registry: m.io, repository: library/redis, tag: '8'}",
            ),
            (
                "{registry: docker.io, repository: b}",
                "--registry docker.io=m.io/hub",
                "{registry: m.io/hub, repository: library/b}",
            ),
            ("{registry: a.io, repository: b}", "--image a.io/b=c/d", "{registry: docker.io, repository: c/d}"),
            (
                "{registry: a.io, repository: b, name: c}",
                "--registry a.io=m.io/a",
                "{registry: m.io/a, repository: b, name: c}",
            ),
            ("{registry: a.io, org: b, name: c}", "--image a.io/b/c=m.io/d/e/f", "{registry: m.io, org: d/e, name: f}"),
            ("{registry: a.io, org: b, name: c}", "--image a.io/b/c=m.io/c", "{registry: a.io, org: b, name: c}"),
            ("{repository: b/c, tag: 'v1@sha256:a'}", "--image b/c=:v2", "{repository: b/c, tag: v2}"),
            ("{repository: b/c, tag: v1}", "--image b/c=@sha256:#", "{repository: b/c, tag: 'v1@sha256:#'}"),
            ("{repository: b, tag: v1, digest: 'sha256:a'}", "--image b=:v2", "{repository: b, tag: v2, digest: ''}"),
            ("{repository: b, tag: v1, sha: a}", "--image b=@sha256:#", "{repository: b, tag: v1, sha: #}"),
            ("{repository: a.io/b@sha256, tag: ab}", "--registry a.io=m.io", "{repository: m.io/b@sha256, tag: ab}"),
            ("{repository: a.io/b, tag: '${T:=1}'}", "--registry a.io=m.io", "{repository: m.io/b, tag: '${T:=1}'}"),
            ("{repository: a.io/b}", "--image a.io/b:latest=:2", "{repository: a.io/b}"),
            ("'a.io/b:1'", "--image a.io/b=:2", "'a.io/b:2'"),
        ] {
            let mut values = node(&format!("{{image: {before}}}"));
            let with_digest = |text: &str| text.replace('#', &"c".repeat(64));
            rewrite_values(&mut values, &Recipe::of_flags(&with_digest(flags)));
            assert_eq!(values.get("image"), Some(&node(&with_digest(after))), "{before} {flags}");
        }
    }

    #[test]
    fn a_registry_move_leaves_a_repository_without_a_host() {
        let before = node("{image: {repository: bitnami/redis, tag: '7'}}");
        let mut values = before.clone();
        let outcomes = rewrite_values(&mut values, &Recipe::of_flags("--registry docker.io=m.io"));
        assert_eq!((values, outcomes[0].1.result), (before, Err(Unwritable::HostUnknown)));
    }

    #[test]
    fn the_former_image_is_put_together_from_the_changes() {
        let mut release = object("{apiVersion: a.test/v1, kind: A, spec: {image: {repository: a.io/b, tag: v1}}}");
        let parts = |object: &Object| Discovery::default().scan(object).fields.remove(0).parts.unwrap();
        let before = parts(&release);
        assert_eq!(before.former_image(&release), None);
        set_object_image(&mut release, &before, "a.io/b:v2", &Cause::of_rule("test", RuleId(0))).unwrap();
        assert_eq!(parts(&release).former_image(&release).unwrap(), "a.io/b:v1");
    }

    #[test]
    fn an_application_is_written_where_it_keeps_each_part() {
        let rewritten = |helm: &str| {
            let mut application = object(&format!(
                "{{apiVersion: argoproj.io/v1alpha1, kind: Application, spec: {{source: {{helm: {helm}}}}}}}"
            ));
            let site = Discovery::default().scan(&application).fields.remove(0);
            let cause = Cause::of_rule("test", RuleId(0));
            set_object_image(&mut application, &site.parts.unwrap(), "m.io/b:1.10", &cause).unwrap();
            application.root().dig(&["spec", "source", "helm"]).unwrap().clone()
        };
        assert_eq!(
            rewritten(r#"{values: "image:\n  repository: a.io/b # ours\n  tag: v1\n"}"#),
            node(r#"{values: "image:\n  repository: m.io/b # ours\n  tag: \"1.10\"\n"}"#)
        );
        assert_eq!(
            rewritten("{parameters: [{name: image.repository, value: a.io/b}]}"),
            node("{parameters: [{name: image.repository, value: m.io/b}, {name: image.tag, value: '1.10'}]}")
        );
        assert_eq!(
            rewritten("{valuesObject: {image: {repository: a.io/b}}, parameters: [{name: image.tag, value: v1}]}"),
            node("{valuesObject: {image: {repository: m.io/b}}, parameters: [{name: image.tag, value: '1.10'}]}")
        );
    }
}
