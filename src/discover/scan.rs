//! One pass over one object.

use std::sync::Arc;

use super::{Sites, UserRules};
use crate::manifest::Object;
use crate::schema::Schemas;
use crate::source::Finding;
use crate::yaml::ParsedFile;

#[derive(Debug, Default)]
pub struct Discovery {
    pub schemas: Arc<Schemas>,
    rules: UserRules,
}

impl Discovery {
    pub fn new(schemas: Arc<Schemas>, rules: UserRules) -> Self {
        Self { schemas, rules }
    }

    /// Takes a kustomize transformer configuration as further rules.
    pub fn add_configuration(&mut self, _file: &ParsedFile) -> Result<(), Box<Finding>> {
        Ok(())
    }

    /// Depends on nothing but `object`, so results can be cached.
    pub fn scan(&self, _object: &Object) -> Sites {
        Sites::default()
    }
}
