//! One kustomization: resources, configurations, generators, components, transformers and vars, in that order.

use std::path::Path;
use std::sync::Arc;

use smol_str::SmolStr;

use super::{Accumulator, Builder};
use crate::discover::TransformerConfig;
use crate::rewrite::RecipeOverlay;
use crate::source::Span;
use crate::tools::Remote;
use crate::tools::kustomize::config::{default_config, merged, sorted};
use crate::tools::kustomize::cost::Cost;
use crate::tools::kustomize::crds::config_of_definitions;
use crate::tools::kustomize::external_entry::ExternalEntry;
use crate::tools::kustomize::generate::{DataKind, Generated, Generator, OPTION_KEYS};
use crate::tools::kustomize::load::{Folder, Kustomization};
use crate::tools::kustomize::provenance::{NamedFile, ORIGIN, Producer};
use crate::tools::kustomize::transform::Var;
use crate::tools::kustomize::transform_list::TransformList;
use crate::tools::kustomize::tree::annotation;
use crate::tools::kustomize::{Result, plugin, refusal};
use crate::yaml::{FieldPath, Node, Record, Size};

/// A path or an inline text in a list such as `resources`, with its place.
pub type Entry = (SmolStr, Span);

pub struct Level<'a> {
    pub folder: &'a Folder<'a>,
    pub kustomization: &'a Kustomization,
    /// The path from the top kustomization's folder to this one, as it was written.
    pub from_top: &'a Path,
    pub overlay: Option<&'a RecipeOverlay>,
}

impl Level<'_> {
    pub fn file(&self) -> NamedFile {
        NamedFile::new(self.folder, self.from_top, self.kustomization.file_name)
    }
}

/// The object without the label that a validator may sign it with.
fn without_validator_label(root: &Node) -> Node {
    let mut root = root.clone();
    if let Some(label) = root.make(&FieldPath::of_keys(&["metadata", "labels", "validated-by"])) {
        *label = Node::null();
    }
    root
}

type Stage = fn(&mut Builder, &Level<'_>, &Record<'_>, &mut Accumulator) -> Result<()>;

impl Builder {
    /// A component is given its parent's accumulator, and any other kustomization an empty one.
    pub(super) fn build_level(&mut self, level: &Level<'_>, accumulator: &mut Accumulator) {
        const STAGES: [Stage; 8] = [
            Builder::choose_schema,
            Builder::resources,
            Builder::configurations,
            Builder::generators,
            Builder::components,
            Builder::transformers,
            Builder::validators,
            Builder::vars,
        ];
        let Some(fields) = self.note(level.kustomization.fields()) else { return };
        for (address, span) in level.kustomization.remote_files() {
            if level.folder.fetched_file(&address).is_none() {
                self.external.push(ExternalEntry::remote(Remote::File(address), span));
            }
        }
        self.chain.push(level.folder.path.clone());
        self.visited.insert(level.folder.path.clone());
        let inherited = self.chart_namespace.clone();
        self.chart_namespace = fields.text("namespace").ok().filter(|own| !own.is_empty()).or(inherited.clone());
        for stage in STAGES {
            let outcome = stage(self, level, &fields, accumulator);
            self.note(outcome);
        }
        self.chart_namespace = inherited;
        self.chain.pop();
    }

    fn resources(&mut self, level: &Level<'_>, fields: &Record<'_>, accumulator: &mut Accumulator) -> Result<()> {
        self.add_entries(level, &[fields.texts("resources")?, fields.texts("bases")?].concat(), accumulator);
        Ok(())
    }

    fn configurations(&mut self, level: &Level<'_>, fields: &Record<'_>, accumulator: &mut Accumulator) -> Result<()> {
        let mut own = default_config().clone();
        let files = fields.texts("configurations")?;
        if !files.is_empty() {
            let written = files.iter().try_fold(TransformerConfig::default(), |so_far, (path, span)| {
                merged(so_far, sorted(TransformerConfig::read(&level.folder.settings(path, *span)?)?))
            })?;
            own = Arc::new(merged((*own).clone(), written)?);
        }
        accumulator.config.add(&own)?;
        for (path, span) in fields.texts("crds")? {
            accumulator.config.add(&Arc::new(config_of_definitions(&level.folder.settings(&path, span)?)?))?;
        }
        Ok(())
    }

    fn generators(&mut self, level: &Level<'_>, fields: &Record<'_>, accumulator: &mut Accumulator) -> Result<()> {
        let shared_options = fields.record("generatorOptions", OPTION_KEYS)?;
        for kind in [DataKind::ConfigMap, DataKind::Secret] {
            let (key, keys) = kind.field();
            for entry in fields.records(key, keys, Ok)? {
                self.cost.check(entry.node.span)?;
                let generated = Generator { kind, entry, shared_options, metadata: None }.generate(level.folder);
                self.add_generated(
                    generated,
                    &Producer::of_field(&level.file(), &format!("{}Generator", kind.name())),
                    accumulator,
                );
            }
        }
        self.inflate_charts(level, fields, accumulator)?;
        self.external.extend(fields.list("helmChartInflationGenerator")?.iter().map(ExternalEntry::chart));
        for plugin in self.plugins(level, &fields.texts("generators")?) {
            self.add_generated(plugin::generate(&plugin, level.folder), &Producer::of_plugin(&plugin), accumulator);
        }
        Ok(())
    }

    fn add_generated(&mut self, generated: Result<Generated>, producer: &Producer, accumulator: &mut Accumulator) {
        let outcome = generated.and_then(|mut generated| {
            if self.metadata.is_tracking
                && let Some(origin) = generated.root.make(&annotation(ORIGIN))
            {
                *origin = producer.origin();
            }
            self.spend(
                Cost { objects: 1, bytes: Size::of(&generated.root).in_memory(), ..Cost::default() },
                generated.span(),
            )?;
            generated.join(&mut accumulator.set, &self.api)
        });
        self.note(outcome);
    }

    fn components(&mut self, level: &Level<'_>, fields: &Record<'_>, accumulator: &mut Accumulator) -> Result<()> {
        for (entry, span) in fields.texts("components")? {
            let outcome = self.add_component(level, (&entry, span), accumulator);
            self.note(outcome);
        }
        Ok(())
    }

    fn transformers(&mut self, level: &Level<'_>, fields: &Record<'_>, accumulator: &mut Accumulator) -> Result<()> {
        self.transform(level, Some(fields), &fields.texts("transformers")?, accumulator);
        self.inflated.charts.note_entries(fields.list("images").unwrap_or_default());
        let has_patches = ["patches", "patchesStrategicMerge"].iter().any(|key| fields.get(key).is_some());
        if has_patches {
            self.load_built_in_schema();
        }
        Ok(())
    }

    fn transform(
        &mut self,
        level: &Level<'_>,
        fields: Option<&Record<'_>>,
        plugins: &[Entry],
        accumulator: &mut Accumulator,
    ) {
        let plugins = self.plugins(level, plugins);
        let (api, config) = (self.api.clone(), accumulator.config.get().clone());
        let credits = (self.metadata.is_tracking && fields.is_some()).then(|| (level.file(), self.metadata.cause()));
        let mut list = TransformList {
            folder: level.folder,
            api: &api,
            config: &config,
            overlay: level.overlay,
            credits,
            transforms: Vec::new(),
            cost: self.cost,
        };
        for fault in fields.map(|fields| list.add_fields(fields)).unwrap_or_default() {
            self.note::<()>(Err(Box::new(fault)));
        }
        for plugin in &plugins {
            self.note(list.add_plugin(plugin));
        }
        self.cost = list.cost;
        self.run(list.transforms, &mut accumulator.set, level.kustomization.span());
    }

    /// A validator is a transformer that must change nothing.
    fn validators(&mut self, level: &Level<'_>, fields: &Record<'_>, accumulator: &mut Accumulator) -> Result<()> {
        let validators = fields.texts("validators")?;
        if validators.is_empty() {
            return Ok(());
        }
        let roots = |accumulator: &Accumulator| {
            accumulator.set.iter().map(|resource| without_validator_label(resource.root())).collect::<Vec<_>>()
        };
        let before = roots(accumulator);
        self.transform(level, None, &validators, accumulator);
        for resource in accumulator.set.iter_mut() {
            resource.source = None;
        }
        if roots(accumulator) != before {
            return Err(refusal(fields.span("validators"), "a validator changed an object"));
        }
        Ok(())
    }

    fn vars(&mut self, _: &Level<'_>, fields: &Record<'_>, accumulator: &mut Accumulator) -> Result<()> {
        for entry in fields.records("vars", Var::KEYS, Ok)? {
            let var = Var::declare(&entry, &mut accumulator.set, &self.api)?;
            accumulator.add_var(var)?;
        }
        Ok(())
    }
}
