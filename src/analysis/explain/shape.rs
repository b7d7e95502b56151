//! Recognises the built-in types that custom resources embed, by the names of their fields.

use std::sync::{Arc, LazyLock};

use serde::Serialize;

use crate::schema::{Schema, Type, builtin_type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Shape {
    PodTemplate,
    PodSpec,
    Container,
}

/// The built-in kind that holds every type of interest here.
pub static POD_TEMPLATE_KIND: LazyLock<Arc<Schema>> =
    LazyLock::new(|| builtin_type("io.k8s.api.core.v1.PodTemplate").unwrap_or_default());

impl Shape {
    pub fn of(schema: &Schema) -> Option<Self> {
        [Self::PodTemplate, Self::PodSpec, Self::Container].into_iter().find(|shape| shape.fits(schema))
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::PodTemplate => "pod template",
            Self::PodSpec => "pod spec",
            Self::Container => "container",
        }
    }

    pub fn built_in(self) -> Option<&'static Arc<Schema>> {
        match self {
            Self::PodTemplate => POD_TEMPLATE_KIND.field("template"),
            Self::PodSpec => Self::PodTemplate.built_in()?.field("spec"),
            Self::Container => Self::PodSpec.built_in()?.field("containers")?.items.as_ref(),
        }
    }

    fn fits(self, schema: &Schema) -> bool {
        let field = |name: &str| schema.properties.get(name);
        let has_signature = match self {
            Self::PodTemplate => field("spec").is_some_and(|spec| Self::PodSpec.fits(spec)),
            Self::PodSpec => field("containers").is_some_and(|containers| containers.r#type == Type::Array),
            Self::Container => field("image").is_some() && field("command").is_some(),
        };
        // A CRD may lag behind Kubernetes, leave fields out or add a few of its own.
        let mostly_known = |built_in: &Arc<Schema>| {
            let known = schema.properties.keys().filter(|name| built_in.properties.contains_key(*name)).count();
            known * 4 >= schema.properties.len() * 3
        };
        has_signature && self.built_in().is_some_and(mostly_known)
    }
}
