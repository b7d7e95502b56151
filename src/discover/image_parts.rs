//! An image whose registry, repository, tag and digest are kept in fields of their own.

use smol_str::{SmolStr, format_smolstr};

use crate::manifest::{ImageRef, Object};
use crate::source::{SourceText, Span};
use crate::yaml::FieldPath;

/// A part that is written but empty, as `tag: ""`, is there with an empty text.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ImageParts {
    /// A host, perhaps with a path: whatever stands before the repository.
    pub registry: Option<Part>,
    /// Between the registry and the repository, as in `{registry: quay.io, repository: strimzi, name: operator}`.
    pub namespace: Option<Part>,
    /// None where an unseen chart supplies it. It may hold the host, or the whole image.
    pub repository: Option<Part>,
    /// It may carry a digest, as `v1@sha256:…`.
    pub tag: Option<Part>,
    pub digest: Option<Part>,
    /// No part names a host, and a chart may put its own in front.
    pub may_gain_registry: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    pub place: Place,
    pub text: SmolStr,
    /// For a part inside a text, that of the whole text; see [`Part::locate`].
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Place {
    Field(FieldPath),
    /// Under `key` in the YAML that the string at `field` holds, after `line` line breaks.
    InText {
        field: FieldPath,
        key: FieldPath,
        line: usize,
    },
    /// The `value` of an item in a list of Helm parameters.
    Parameter {
        list: FieldPath,
        index: usize,
        key: FieldPath,
    },
}

impl Place {
    /// The field of the object that holds the part.
    pub fn field(&self) -> FieldPath {
        match self {
            Self::Field(field) | Self::InText { field, .. } => field.clone(),
            Self::Parameter { list, index, .. } => list.child(*index).child("value"),
        }
    }

    /// The list of parameters that the part is in.
    pub fn list(&self) -> Option<&FieldPath> {
        match self {
            Self::Parameter { list, .. } => Some(list),
            Self::Field(_) | Self::InText { .. } => None,
        }
    }

    /// The path in the tree of values, or in the object.
    pub fn key(&self) -> &FieldPath {
        match self {
            Self::Field(key) | Self::InText { key, .. } | Self::Parameter { key, .. } => key,
        }
    }
}

impl Part {
    /// Where the part stands in `source`, the file of its span. Inside a text this is exact for a `|` block.
    pub fn locate(&self, source: &SourceText) -> Span {
        let Place::InText { line, .. } = self.place else { return self.span };
        let in_block = || {
            let block = source.text.get(self.span.range())?.strip_prefix('|')?;
            let mut lines = block.split_inclusive('\n');
            let before: usize = lines.by_ref().take(line + 1).map(str::len).sum();
            let start = self.span.start as usize + 1 + before + lines.next()?.find(self.text.as_str())?;
            Some(Span::new(self.span.file, start..start + self.text.len()))
        };
        in_block().unwrap_or(self.span)
    }
}

fn text_of(part: &Option<Part>) -> &str {
    part.as_ref().map_or("", |part| &part.text)
}

impl ImageParts {
    /// What the repository's field holds after the name: `:1.2`, or `@sha256` before a digest in the tag's field.
    pub fn repository_ending(&self) -> &str {
        let text = text_of(&self.repository);
        &text[ImageRef::split(text).name.len()..]
    }

    /// The image without its tag and digest.
    pub fn name(&self) -> Option<SmolStr> {
        let repository = ImageRef::split(&self.repository.as_ref()?.text).name;
        let front = [&self.registry, &self.namespace].map(|part| text_of(part).trim_end_matches('/'));
        Some(
            front
                .into_iter()
                .filter(|text| !text.is_empty())
                .flat_map(|text| [text, "/"])
                .chain([repository])
                .collect(),
        )
    }

    /// `:tag@digest`, as far as either is written.
    pub fn version(&self) -> SmolStr {
        let (tag, ending) = (text_of(&self.tag), self.repository_ending());
        let tag = match tag {
            "" => SmolStr::default(),
            _ if tag.starts_with("sha256:") => format_smolstr!("@{tag}"),
            _ => format_smolstr!(":{tag}"),
        };
        match text_of(&self.digest).trim_start_matches('@') {
            digest if digest.is_empty() || tag.contains('@') => format_smolstr!("{ending}{tag}"),
            digest if digest.contains(':') => format_smolstr!("{ending}{tag}@{digest}"),
            digest => format_smolstr!("{ending}{tag}@sha256:{digest}"),
        }
    }

    /// The whole reference, with no tag if none is written. None if the repository is not known.
    pub fn image(&self) -> Option<SmolStr> {
        Some(format_smolstr!("{}{}", self.name()?, self.version()))
    }

    /// The image as it was before the rewrites of `object`, if they changed any of its fields.
    pub fn former_image(&self, object: &Object) -> Option<SmolStr> {
        let mut former = self.clone();
        for part in former.all_mut().filter(|part| !matches!(part.place, Place::InText { .. })) {
            let field = part.place.field();
            if let Some(change) = object.changes().iter().find(|change| change.path == field) {
                part.text = change.old_text().unwrap_or_default().into();
            }
        }
        former.image().filter(|_| former != *self)
    }

    /// The part that says which version runs: the tag, or else the digest, or else the repository.
    pub fn origin(&self) -> Option<&Part> {
        [&self.tag, &self.digest, &self.repository].into_iter().flatten().find(|part| !part.text.is_empty())
    }

    pub fn all(&self) -> impl Iterator<Item = &Part> {
        [&self.registry, &self.namespace, &self.repository, &self.tag, &self.digest].into_iter().flatten()
    }

    pub(super) fn all_mut(&mut self) -> impl Iterator<Item = &mut Part> {
        [&mut self.registry, &mut self.namespace, &mut self.repository, &mut self.tag, &mut self.digest]
            .into_iter()
            .flatten()
    }
}
