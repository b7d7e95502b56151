//! `crds:` files, which are not CRDs but Go's OpenAPI definitions with marks on the fields to act on.

use super::config::add_specs;
use super::{Result, refusal};
use crate::discover::{FieldSpec, GvkPattern, NameReference, TransformerConfig};
use crate::source::{Code, Finding, limits};
use crate::yaml::{Entry, Node, Record, Strictness};

/// Fields that one file's definitions may expand to.
const FIELD_LIMIT: usize = 1_000_000;

pub fn config_of_definitions(definitions: &Node) -> Result<TransformerConfig> {
    let mut walk = Walk { definitions, config: TransformerConfig::default(), path: Vec::new(), visited: 0 };
    for Entry { key, value } in Record::new(definitions, "", Strictness::Lenient)?.node.entries() {
        if value.as_map().is_none() && !value.is_null() {
            let fault = refusal(key.span, "`crds` takes OpenAPI definitions by type name, and this is not one");
            return Err(Box::new(fault.with_help("list a CustomResourceDefinition under `resources`")));
        }
        let has = |name: &&str| properties(value).iter().any(|property| property.key.text == *name);
        if ["apiVersion", "kind", "metadata"].iter().all(has) {
            let kind = key.text.rsplit('.').next().unwrap_or_default().into();
            walk.visit(&GvkPattern { kind, ..GvkPattern::default() }, value)?;
        }
    }
    Ok(walk.config)
}

fn properties(definition: &Node) -> &[Entry] {
    let schema = definition.get("Schema").or(definition.get("schema"));
    schema.and_then(|schema| schema.get("properties")).map_or(&[], Node::entries)
}

struct Walk<'a> {
    definitions: &'a Node,
    config: TransformerConfig,
    path: Vec<&'a str>,
    visited: usize,
}

impl<'a> Walk<'a> {
    fn visit(&mut self, kind: &GvkPattern, definition: &'a Node) -> Result<()> {
        for Entry { key, value: property } in properties(definition) {
            self.visited += 1;
            if self.path.len() > limits::NESTING || self.visited > FIELD_LIMIT {
                let message =
                    format!("these definitions refer to themselves, or pass the limit of {FIELD_LIMIT} fields");
                return Err(Box::new(Finding::new(Code::LimitExceeded, key.span, message)));
            }
            self.path.push(&key.text);
            self.read_marks(kind, property)?;
            if let Some(inner) = property.text_of("$ref").and_then(|name| self.definitions.get(name)) {
                self.visit(kind, inner)?;
            }
            self.path.pop();
        }
        Ok(())
    }

    fn read_marks(&mut self, kind: &GvkPattern, property: &Node) -> Result<()> {
        let mark = |name: &str| property.get(&format!("x-kubernetes-{name}")).and_then(Node::as_str);
        let spec = |last: Option<&str>| {
            let keys: Vec<&str> = self.path.iter().copied().chain(last).collect();
            FieldSpec::new(kind.clone(), &keys.join("/"), false)
        };
        let config = &mut self.config;
        for (name, specs) in [
            ("annotation", &mut config.common_annotations),
            ("label-selector", &mut config.common_labels),
            ("identity", &mut config.name_prefix),
        ] {
            if mark(name).is_some() {
                add_specs(specs, &[spec(None)])?;
            }
        }
        if let (Some(version), Some(kind)) = (mark("object-ref-api-version"), mark("object-ref-kind")) {
            let target = GvkPattern { version: version.into(), kind: kind.into(), ..GvkPattern::default() };
            let referrers = vec![spec(Some(mark("object-ref-name-key").unwrap_or("name")))];
            config.name_reference.push(NameReference { target, referrers });
        }
        Ok(())
    }
}
