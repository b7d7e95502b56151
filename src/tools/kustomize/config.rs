//! kustomize's default field specs, and how configurations add up.

use std::sync::{Arc, LazyLock};

use super::order::kind_order;
use super::{Result, refusal};
use crate::discover::{FieldSpec, GvkPattern, NameReference, TransformerConfig};
use crate::yaml::{Dialect, Node, parse_str};

static DEFAULTS: LazyLock<Arc<TransformerConfig>> = LazyLock::new(|| {
    let table = parse_str(include_str!("../../../assets/kustomize/fields.yaml"), Dialect::Kustomize);
    Arc::new(read_table(&table.documents[0].root))
});

/// Where kustomize acts when no configuration says more.
pub fn default_config() -> &'static Arc<TransformerConfig> {
    &DEFAULTS
}

fn read_table(table: &Node) -> TransformerConfig {
    let section = |key| table.get(key).map(expand_rows).unwrap_or_default();
    let references = table.get("nameReference").map_or(&[][..], Node::entries).iter();
    let references = references
        .map(|entry| NameReference { target: kind_of(&entry.key.text), referrers: expand_rows(&entry.value) });
    sorted(TransformerConfig {
        name_prefix: section("namePrefix"),
        name_suffix: section("nameSuffix"),
        namespace: section("namespace"),
        common_labels: section("commonLabels"),
        labels: Vec::new(),
        template_labels: section("templateLabels"),
        common_annotations: section("commonAnnotations"),
        name_reference: references.collect(),
        var_reference: section("varReference"),
        images: section("images"),
        replicas: section("replicas"),
    })
}

fn kind_of(text: &str) -> GvkPattern {
    let mut parts = text.rsplitn(3, '/');
    let mut next = || parts.next().unwrap_or_default().into();
    GvkPattern { kind: next(), version: next(), group: next() }
}

fn expand_rows(rows: &Node) -> Vec<FieldSpec> {
    let mut specs = Vec::new();
    for row in rows.items() {
        let texts = |key| row.get(key).map_or(&[][..], Node::items).iter().filter_map(Node::text);
        let under = row.text_of("under").unwrap_or_default();
        for path in texts("paths") {
            let spec = FieldSpec::new(GvkPattern::default(), &[under, path].concat(), row.get("create").is_some());
            specs.extend(texts("of").map(|kind| spec.for_kind(kind_of(kind))));
        }
    }
    specs
}

fn lists(config: &mut TransformerConfig) -> [&mut Vec<FieldSpec>; 10] {
    [
        &mut config.name_prefix,
        &mut config.name_suffix,
        &mut config.namespace,
        &mut config.common_labels,
        &mut config.labels,
        &mut config.template_labels,
        &mut config.common_annotations,
        &mut config.var_reference,
        &mut config.images,
        &mut config.replicas,
    ]
}

/// The order decides which specs survive a merge, and which kind a reference is tried for first.
pub fn sorted(mut config: TransformerConfig) -> TransformerConfig {
    for specs in lists(&mut config) {
        specs.sort_by_cached_key(|spec| kind_order(&spec.gvk));
    }
    config.name_reference.sort_by_cached_key(|reference| kind_order(&reference.target));
    config
}

/// A spec is dropped when one for the same path is there that it covers, even if that one is for fewer kinds.
pub fn add_specs(specs: &mut Vec<FieldSpec>, incoming: &[FieldSpec]) -> Result<()> {
    for new in incoming {
        match specs.iter().find(|old| old.path == new.path && new.gvk.covers(&old.gvk)) {
            None => specs.push(new.clone()),
            Some(old) if old.create == new.create => {}
            Some(old) => {
                let message = format!("two field specs for `{}` disagree on `create`", new.path);
                return Err(refusal(new.span.or(old.span), message));
            }
        }
    }
    Ok(())
}

pub fn merged(mut config: TransformerConfig, mut incoming: TransformerConfig) -> Result<TransformerConfig> {
    for (specs, new) in lists(&mut config).into_iter().zip(lists(&mut incoming)) {
        add_specs(specs, new)?;
    }
    for new in incoming.name_reference {
        match config.name_reference.iter_mut().find(|old| old.target == new.target) {
            Some(old) => add_specs(&mut old.referrers, &new.referrers)?,
            None => config.name_reference.push(new),
        }
    }
    Ok(sorted(config))
}

/// The configuration that a kustomization has gathered so far, from its bases too.
#[derive(Clone, Default)]
pub struct AccumulatedConfig(Option<Arc<TransformerConfig>>);

impl AccumulatedConfig {
    pub fn get(&self) -> &Arc<TransformerConfig> {
        self.0.as_ref().unwrap_or(default_config())
    }

    pub fn add(&mut self, incoming: &Arc<TransformerConfig>) -> Result<()> {
        // Most kustomizations configure nothing, and the defaults add nothing to themselves.
        let is_trivial = Arc::ptr_eq(self.get(), incoming);
        let own = || self.0.as_deref().cloned().unwrap_or_default();
        self.0 = Some(if is_trivial { incoming.clone() } else { Arc::new(merged(own(), (**incoming).clone())?) });
        Ok(())
    }
}
