//! Which fields of a map are the parts of one image.

use super::evidence::Evidence;
use super::guess_image::{Likeness, OTHER_IMAGES, likeness, respelt};
use super::meaning::Trust;
use super::words::{has_any, singular_words, words};
use super::{ImageParts, Part, Place};
use crate::manifest::{ImageRef, Placeholder};
use crate::yaml::{Entry, FieldPath, Node, Step};

const IN_PARTS: Evidence = Evidence::likely("an image in several fields");
/// Beside these, a repository holds sources, charts or backups, or the map is a rule about images.
const OTHER_REPOSITORIES: &[&str] = &["branch", "chart", "commit", "newName", "newTag", "revision", "url"];
/// Words that are too common to mean a part anywhere but in the map of an image.
const OTHER_REGISTRY_KEYS: &[&str] = &["defaultRegistry", "host"];
const NAMESPACE_KEYS: &[&str] = &["namespace", "org", "organization", "project"];
const CODE_HOSTS: &[&str] = &["github.com", "gitlab.com", "bitbucket.org", "codeberg.org"];

#[derive(Clone, Copy, PartialEq)]
enum Holds {
    Registry,
    Repository,
    Image,
    Name,
    Tag,
    Version,
    Digest,
}

/// A key such as `initImageTag`, read as whose part it is (`init`) and which.
struct Key<'a> {
    entry: &'a Entry,
    owner: String,
    holds: Holds,
    says_image: bool,
}

impl<'a> Key<'a> {
    fn read(entry: &'a Entry) -> Option<Self> {
        const ENDINGS: &[&str] =
            &["registry", "hub", "repository", "repo", "image", "name", "tag", "version", "digest", "sha", "sha256"];
        let key = entry.key.text.as_bytes();
        let ends_with = |end: &&str| key[key.len().saturating_sub(end.len())..].eq_ignore_ascii_case(end.as_bytes());
        if entry.value.as_scalar().is_none() || !ENDINGS.iter().any(ends_with) {
            return None;
        }
        let mut words = words(&entry.key.text);
        let holds = match words.pop()?.as_str() {
            "registry" | "hub" => Holds::Registry,
            "repository" | "repo" => Holds::Repository,
            "image" => Holds::Image,
            "name" => Holds::Name,
            "tag" => Holds::Tag,
            "version" => Holds::Version,
            "digest" | "sha" | "sha256" => Holds::Digest,
            _ => return None,
        };
        let says_image = holds == Holds::Image || words.pop_if(|word| word == "image").is_some();
        Some(Self { entry, owner: words.concat(), holds, says_image })
    }

    fn text(&self) -> &'a str {
        text_of(self.entry)
    }
}

fn text_of(entry: &Entry) -> &str {
    entry.value.text().unwrap_or_default()
}

/// The images in parts that the map at `path` holds.
pub(super) fn guess(map: &Node, path: &FieldPath, trust: Trust) -> Vec<(ImageParts, Evidence)> {
    let could_matter = |entry: &Entry| !matches!(entry.key.text.as_str(), "name" | "apiVersion");
    if !map.entries().iter().any(|entry| could_matter(entry) && Key::read(entry).is_some()) {
        return Vec::new();
    }
    let keys: Vec<_> = map.entries().iter().filter_map(Key::read).collect();
    let mut owners: Vec<_> = keys.iter().map(|key| key.owner.as_str()).collect();
    owners.sort_unstable();
    owners.dedup();
    let of_owner = |owner: &str| Group { keys: keys.iter().filter(|key| key.owner == owner).collect(), map, path };
    owners.into_iter().filter_map(|owner| of_owner(owner).read(trust)).collect()
}

/// The keys of one map that have the same owner.
struct Group<'a> {
    keys: Vec<&'a Key<'a>>,
    map: &'a Node,
    path: &'a FieldPath,
}

impl<'a> Group<'a> {
    fn key(&self, holds: Holds) -> Option<&'a Key<'a>> {
        self.keys.iter().copied().filter(|key| key.holds == holds).max_by_key(|key| key.says_image)
    }

    fn filled(&self, holds: Holds) -> Option<&'a Key<'a>> {
        self.key(holds).filter(|key| !key.text().is_empty())
    }

    fn part(&self, entry: &Entry) -> Part {
        let place = Place::Field(self.path.child(entry.key.text.clone()));
        Part { place, text: text_of(entry).into(), span: entry.value.span }
    }

    fn filled_entry(&self, names: &[&str]) -> Option<&'a Entry> {
        self.map.entries().iter().find(|entry| names.contains(&entry.key.text.as_str()) && !text_of(entry).is_empty())
    }

    /// Whether the map is the value of `image` or `initImage`, or an entry of `images`.
    fn is_under_image(&self) -> bool {
        let mut above = self.path.steps().iter().rev().filter_map(Step::as_key);
        let is_image = |key: &str| singular_words(key).last().is_some_and(|word| word == "image" || word == "img");
        self.keys[0].owner.is_empty()
            && (above.next().is_some_and(is_image) || above.next().is_some_and(|key| key == "images" || key == "image"))
    }

    /// The registry, the namespace and the end of the name. Beside an `image`, a `repository` stands before it.
    fn name_keys(&self, is_under_image: bool) -> (Option<&'a Entry>, Option<&'a Entry>, Option<&'a Key<'a>>) {
        let in_image = |names| self.filled_entry(names).filter(|_| is_under_image);
        let repository = self.filled(Holds::Repository);
        let name = self.filled(Holds::Name).filter(|key| key.says_image || is_under_image);
        let last = self.filled(Holds::Image).or(name);
        let is_label = |repository: &Key<'_>, last: &Key<'_>| {
            let is_item = matches!(self.path.steps().last(), Some(Step::Index(_)));
            let is_whole = self.filled(Holds::Registry).is_some() && repository.text().contains('/');
            !last.says_image && (is_item || is_whole || repository.text().rsplit('/').next() == Some(last.text()))
        };
        let has_host = repository.or(last).is_some_and(|key| ImageRef::split(key.text()).written_registry().is_some());
        let registry = self.filled(Holds::Registry).map(|key| key.entry);
        let registry = registry.or(in_image(OTHER_REGISTRY_KEYS).filter(|_| !has_host));
        match (registry, repository, last) {
            (_, Some(repository), Some(last)) if !is_label(repository, last) => match registry {
                Some(_) => (registry, Some(repository.entry), Some(last)),
                None => (Some(repository.entry), None, Some(last)),
            },
            (Some(_), ..) => (registry, in_image(NAMESPACE_KEYS), repository.or(last)),
            (None, ..) => (self.key(Holds::Registry).map(|key| key.entry), None, repository.or(last)),
        }
    }

    fn read(&self, trust: Trust) -> Option<(ImageParts, Evidence)> {
        let is_under_image = self.is_under_image();
        let (registry, namespace, repository) = self.name_keys(is_under_image);
        let registry = registry.filter(|entry| !text_of(entry).contains("://") && entry.value.as_bool().is_none());
        let version = self.key(Holds::Version).filter(|key| key.says_image || is_under_image || registry.is_some());
        let (tag, digest) = (self.key(Holds::Tag).or(version), self.key(Holds::Digest));
        let mut parts = ImageParts {
            tag: tag.map(|key| self.part(key.entry)),
            digest: digest.map(|key| self.part(key.entry)),
            ..ImageParts::default()
        };
        let Some(repository) = repository else {
            let is_of_image = is_under_image || tag.is_some_and(|key| key.says_image);
            let is_alone = self.filled(Holds::Repository).is_none() && parts.origin().is_some();
            return (trust == Trust::Foreign && is_of_image && is_alone).then_some((parts, IN_PARTS));
        };
        let written = ImageRef::split(repository.text());
        // What all the images of a chart share, as `defaultImageRepository: strimzi` is, names none of them.
        if repository.entry.key.text.starts_with("default")
            && repository.holds == Holds::Repository
            && !written.name.contains('/')
        {
            return None;
        }
        let is_final = repository.holds != Holds::Repository;
        // A full image needs no registry, whatever stands beside it.
        let registry = registry.filter(|_| !is_final || written.written_registry().is_none());
        if written.tag.is_some() || written.digest.is_some_and(|digest| digest != "sha256") {
            (parts.tag, parts.digest) = (None, None);
        }
        parts.registry = registry.map(|entry| self.part(entry));
        parts.namespace = registry.and(namespace).map(|entry| self.part(entry));
        parts.repository = Some(self.part(repository.entry));
        if parts.all().count() == 1
            && (is_final || !(is_under_image || repository.says_image && trust == Trust::Foreign))
        {
            return None;
        }
        let name = parts.name()?;
        let host = ImageRef::split(&name).written_registry();
        let has_variable = Placeholder::find(&name).is_some();
        // A slip in the name must not hide the image from the check that would report it.
        let may_be_misspelt = is_under_image && trust != Trust::Cloud && tag.is_some_and(|key| key.holds == Holds::Tag);
        let misspelt = || {
            let name = respelt(&name);
            let is_code = ImageRef::split(&name).written_registry().is_some_and(|host| CODE_HOSTS.contains(&host));
            likeness(&name).filter(|&likeness| likeness == Likeness::Hosted && !is_code)
        };
        let likeness = likeness(&name)
            .or_else(|| likeness(written.name).filter(|_| has_variable))
            .or_else(|| if may_be_misspelt { misspelt() } else { None })?;
        parts.may_gain_registry = trust == Trust::Foreign && host.is_none() && !has_variable;

        let is_named_so = is_under_image || self.keys.iter().any(|key| key.says_image);
        let is_other_repository = OTHER_REPOSITORIES.iter().any(|key| self.map.get(key).is_some());
        if host.is_some_and(|host| CODE_HOSTS.contains(&host)) || is_other_repository && !repository.says_image {
            return None;
        }
        let above = self.path.steps().iter().filter_map(Step::as_key);
        let is_of_machine = above.map(words).any(|words| has_any(&words, OTHER_IMAGES));
        let is_likely = match likeness {
            Likeness::Hosted => is_named_so || tag.is_some(),
            _ if trust == Trust::Cloud || is_of_machine => return None,
            _ => is_named_so || self.map.get("pullPolicy").or(self.map.get("imagePullPolicy")).is_some(),
        };
        if !is_likely && (tag.is_none() || likeness == Likeness::Word) {
            return None;
        }
        Some((parts, if is_likely { IN_PARTS } else { IN_PARTS.only_possible() }))
    }
}
