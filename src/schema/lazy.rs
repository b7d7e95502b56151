//! A kind whose schemas are read when first asked for, since a command meets few of the kinds it knows.

use std::sync::{Arc, OnceLock};

use smol_str::SmolStr;

use super::read::Definitions;
use super::{KindSchema, VersionSchema};
use crate::yaml::Node;

#[derive(Debug)]
pub(super) struct LazyKind {
    /// Has no versions.
    pub outline: KindSchema,
    pub versions: Vec<LazyVersion>,
    read: OnceLock<Arc<KindSchema>>,
}

#[derive(Clone, Debug)]
pub(super) struct LazyVersion {
    /// Has an empty schema.
    pub outline: VersionSchema,
    pub source: Source,
}

#[derive(Clone, Debug)]
pub(super) enum Source {
    Defined(SmolStr, Arc<Definitions>),
    /// A CRD's `openAPIV3Schema`.
    Inline(Node),
}

impl LazyVersion {
    pub fn defined(name: &str, type_name: &str, definitions: &Arc<Definitions>, has_status_subresource: bool) -> Self {
        let outline = VersionSchema {
            name: name.into(),
            served: true,
            storage: false,
            deprecated: false,
            has_status_subresource,
            schema: Arc::default(),
        };
        Self { outline, source: Source::Defined(type_name.into(), definitions.clone()) }
    }

    fn read(&self) -> VersionSchema {
        let schema = match &self.source {
            Source::Defined(name, definitions) => definitions.schema(name).unwrap_or_default(),
            Source::Inline(node) => super::read::read_resource(node),
        };
        VersionSchema { schema, ..self.outline.clone() }
    }
}

impl LazyKind {
    pub fn new(outline: KindSchema) -> Self {
        Self { outline, versions: Vec::new(), read: OnceLock::new() }
    }

    /// Takes the place of a version of the same name.
    pub fn add_version(&mut self, version: LazyVersion) {
        self.versions.retain(|known| known.outline.name != version.outline.name);
        self.versions.push(version);
    }

    pub fn get(&self) -> &Arc<KindSchema> {
        self.read.get_or_init(|| {
            let mut versions: Vec<_> = self.versions.iter().map(LazyVersion::read).collect();
            // Only CRDs say which version is stored. For the rest, the last one that is served is the fullest.
            if !versions.iter().any(|version| version.storage)
                && let Some(last) = versions.iter_mut().max_by_key(|version| version.served)
            {
                last.storage = true;
            }
            Arc::new(KindSchema { versions, ..self.outline.clone() })
        })
    }
}
