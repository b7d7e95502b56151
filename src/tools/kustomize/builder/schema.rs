//! `openapi`. kustomize has one schema for a whole build, so what comes first decides for all that follows.

use std::sync::Arc;

use super::level::Level;
use super::{Accumulator, Builder};
use crate::tools::kustomize::api::{Api, BUILT_IN_VERSION};
use crate::tools::kustomize::{Result, refusal};
use crate::yaml::Record;

/// In the order in which a build goes through them.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum SchemaState {
    /// An `openapi` document would replace the built-in merge keys.
    #[default]
    Unloaded,
    /// A patch or a custom kind has made kustomize load its built-in schema, to which an `openapi` document then adds.
    Loaded,
    /// Any further `openapi` is passed over.
    Chosen,
}

#[derive(PartialEq, Eq, Hash)]
pub struct SchemaKey(SchemaState, u64);

impl SchemaKey {
    pub fn new(state: SchemaState, api: &Api) -> Self {
        Self(state, api.digest)
    }
}

impl Builder {
    pub(super) fn load_built_in_schema(&mut self) {
        self.schema = self.schema.max(SchemaState::Loaded);
    }

    pub(super) fn choose_schema(&mut self, level: &Level<'_>, fields: &Record<'_>, _: &mut Accumulator) -> Result<()> {
        let settings = fields.pairs("openapi")?;
        let setting = |wanted| {
            settings.iter().find(|(key, _)| key == wanted).and_then(|(_, value)| Some((value.text()?, value.span)))
        };
        let document = setting("path").map(|(path, span)| level.folder.settings(path, span)).transpose()?;
        match (document, setting("version")) {
            _ if self.schema == SchemaState::Chosen => return Ok(()),
            (None, None | Some(("", _))) => return Ok(()),
            (None, Some((BUILT_IN_VERSION, _))) => {}
            (None, Some((_, span))) => {
                return Err(refusal(span, format!("kustomize has only version {BUILT_IN_VERSION} built in")));
            }
            (Some(_), Some((_, span))) => {
                return Err(refusal(span, "`openapi` takes a `path` or a `version`, and not both"));
            }
            (Some(document), None) => {
                self.api = Arc::new(Api::of_document(&document, self.schema == SchemaState::Loaded))
            }
        }
        self.schema = SchemaState::Chosen;
        Ok(())
    }
}
