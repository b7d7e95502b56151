//! A kustomization's fields as the transforms that they stand for, in kustomize's fixed order.

use std::sync::Arc;

use smol_str::SmolStr;

use super::api::Api;
use super::config::add_specs;
use super::cost::Cost;
use super::load::Folder;
use super::patch::{PATCH_KEYS, Patch, read_json_entry, read_merge_entries, read_patch_entry};
use super::provenance::{NamedFile, Producer};
use super::transform::{
    Affix, End, Entries, IMAGE_KEYS, Images, Namespace, REPLACEMENT_KEYS, Replacement, Replicas, Transform,
};
use super::{Result, refusal};
use crate::discover::{FieldSpec, GvkPattern, TransformerConfig};
use crate::manifest::Cause;
use crate::rewrite::RecipeOverlay;
use crate::source::{Finding, Span};
use crate::yaml::{FieldPath, Record, Strictness};

pub struct TransformList<'a> {
    pub folder: &'a Folder<'a>,
    pub api: &'a Api,
    pub config: &'a TransformerConfig,
    /// The recipe that the fields were made from, whose rules are then the causes.
    pub overlay: Option<&'a RecipeOverlay>,
    /// When transformers are to be credited on objects: the kustomization's path from the top, and why.
    pub credits: Option<(NamedFile, Arc<Cause>)>,
    pub transforms: Vec<Box<dyn Transform>>,
    /// Of the whole build so far.
    pub cost: Cost,
}

impl TransformList<'_> {
    /// A faulty field is left out, so that the rest can still be previewed.
    pub fn add_fields(&mut self, fields: &Record<'_>) -> Vec<Finding> {
        let outcomes = [
            self.merge_patches(fields),
            self.patches(fields),
            self.namespace(fields),
            self.affix(fields, End::Prefix),
            self.affix(fields, End::Suffix),
            self.labels(fields),
            self.annotations(fields),
            self.json_patches(fields),
            self.replicas(fields),
            self.images(fields),
            self.replacements(fields),
        ];
        outcomes.into_iter().filter_map(|outcome| outcome.err().map(|fault| *fault)).collect()
    }

    pub fn add<T: Transform + 'static>(&mut self, transforms: impl IntoIterator<Item = T>) {
        self.transforms.extend(transforms.into_iter().map(|transform| Box::new(transform) as Box<dyn Transform>));
    }

    /// Counts the patches that are named at `span` against the build's limits.
    pub fn counted(&mut self, patches: Vec<Patch>, span: Span) -> Result<Vec<Patch>> {
        self.cost.bytes += patches.iter().map(Patch::copied_bytes).sum::<usize>();
        self.cost.check(span).map(|()| patches)
    }

    /// Adds what kustomize runs as one transformer of `kind`.
    fn add_as<T: Transform + 'static>(&mut self, kind: &str, transforms: impl IntoIterator<Item = T>) {
        self.add(transforms);
        let stamp = self.credits.as_ref().map(|(file, cause)| Producer::of_field(file, kind).stamp(cause.clone()));
        self.add(stamp);
    }

    fn recipe_cause(&self, path: &FieldPath) -> Option<Arc<Cause>> {
        self.overlay?.cause_at(path).cloned()
    }

    /// The entries under `key`, each with the rule of the recipe that it came from.
    fn entries<'r>(&self, fields: &Record<'r>, key: &str, keys: &str) -> Result<Vec<(Record<'r>, Option<Arc<Cause>>)>> {
        let causes = (0_usize..).map(|index| self.recipe_cause(&FieldPath::of_keys(&[key]).child(index)));
        Ok(fields.records(key, keys, Ok)?.into_iter().zip(causes).collect())
    }

    fn text_cause(&self, fields: &Record<'_>, key: &str, text: &str) -> Arc<Cause> {
        self.recipe_cause(&FieldPath::of_keys(&[key]))
            .unwrap_or_else(|| Cause::written(format!("{key}: {text}"), fields.span(key)))
    }

    fn merge_patches(&mut self, fields: &Record<'_>) -> Result<()> {
        let patches = read_merge_entries(&fields.texts("patchesStrategicMerge")?, self.folder, self.api)?;
        if !patches.is_empty() {
            self.add_as("PatchStrategicMergeTransformer", patches);
        }
        Ok(())
    }

    fn patches(&mut self, fields: &Record<'_>) -> Result<()> {
        for (entry, cause) in self.entries(fields, "patches", PATCH_KEYS)? {
            let patches = self.counted(read_patch_entry(&entry, cause, self.folder, self.api)?, entry.node.span)?;
            self.add_as("PatchTransformer", patches);
        }
        Ok(())
    }

    fn json_patches(&mut self, fields: &Record<'_>) -> Result<()> {
        for entry in fields.records("patchesJson6902", PATCH_KEYS, Ok)? {
            let patches = self.counted(vec![read_json_entry(&entry, "patch", self.folder)?], entry.node.span)?;
            self.add_as("PatchJson6902Transformer", patches);
        }
        Ok(())
    }

    fn namespace(&mut self, fields: &Record<'_>) -> Result<()> {
        let namespace = fields.text("namespace")?;
        if !namespace.is_empty() {
            let cause = self.text_cause(fields, "namespace", &namespace);
            self.add_as("NamespaceTransformer", [Namespace::new(namespace, self.config.namespace.clone(), cause)]);
        }
        Ok(())
    }

    fn affix(&mut self, fields: &Record<'_>, end: End) -> Result<()> {
        let (key, kind, specs) = match end {
            End::Prefix => ("namePrefix", "PrefixTransformer", &self.config.name_prefix),
            End::Suffix => ("nameSuffix", "SuffixTransformer", &self.config.name_suffix),
        };
        let text = fields.text(key)?;
        if !text.is_empty() {
            self.add_as(kind, [Affix { end, cause: self.text_cause(fields, key, &text), text, specs: specs.clone() }]);
        }
        Ok(())
    }

    /// The pairs under `key` of `owner`, which is the entry at `path`.
    pub fn pairs(&self, owner: &Record<'_>, key: &str, path: &FieldPath, specs: Vec<FieldSpec>) -> Result<Entries> {
        let field = path.last_key().unwrap_or(key);
        let pairs = owner.pairs(key)?.into_iter().map(|(name, value)| {
            let text = SmolStr::from(value.text().unwrap_or_default());
            let written = || Cause::written(format!("{field}: {name}={text}"), value.span);
            let cause = self.recipe_cause(&path.child(key).child(name.clone())).unwrap_or_else(written);
            (name, text, cause)
        });
        Ok(Entries { pairs: pairs.collect(), specs })
    }

    fn label_specs(&self, entry: &Record<'_>) -> Result<Vec<FieldSpec>> {
        let mut specs = FieldSpec::read_all(entry, "fields")?;
        add_specs(&mut specs, &self.config.labels)?;
        let (selectors, templates) = (entry.flag("includeSelectors")?, entry.flag("includeTemplates")?);
        if selectors {
            return add_specs(&mut specs, &self.config.common_labels).map(|()| specs);
        }
        add_specs(&mut specs, if templates { &self.config.template_labels } else { &[] })?;
        add_specs(&mut specs, &[FieldSpec::new(GvkPattern::default(), "metadata/labels", true)]).map(|()| specs)
    }

    fn labels(&mut self, fields: &Record<'_>) -> Result<()> {
        let entries = fields.records("labels", "pairs includeSelectors includeTemplates fields", Ok)?;
        for (index, entry) in entries.iter().enumerate() {
            let path = FieldPath::of_keys(&["labels"]).child(index);
            self.add_as("LabelTransformer", [self.pairs(entry, "pairs", &path, self.label_specs(entry)?)?]);
        }
        if !entries.is_empty() || !fields.pairs("commonLabels")?.is_empty() {
            let common = self.pairs(fields, "commonLabels", &FieldPath::ROOT, self.config.common_labels.clone())?;
            self.add_as("LabelTransformer", [common]);
        }
        Ok(())
    }

    fn annotations(&mut self, fields: &Record<'_>) -> Result<()> {
        if !fields.pairs("commonAnnotations")?.is_empty() {
            let entries =
                self.pairs(fields, "commonAnnotations", &FieldPath::ROOT, self.config.common_annotations.clone())?;
            self.add_as("AnnotationsTransformer", [entries]);
        }
        Ok(())
    }

    fn replicas(&mut self, fields: &Record<'_>) -> Result<()> {
        for (entry, cause) in self.entries(fields, "replicas", Replicas::KEYS)? {
            self.add_as("ReplicaCountTransformer", [Replicas::read(&entry, self.config.replicas.clone(), cause)?]);
        }
        Ok(())
    }

    fn images(&mut self, fields: &Record<'_>) -> Result<()> {
        let entries =
            [self.entries(fields, "images", IMAGE_KEYS)?, self.entries(fields, "imageTags", IMAGE_KEYS)?].concat();
        let is_component = fields.text("kind")? == "Component";
        let rules = entries.iter().map(|(entry, cause)| Images::read_rule(entry, cause.clone()));
        let rules = rules.map(|rule| Ok(rule?.optional_if(is_component))).collect::<Result<_>>()?;
        // The entries run as one pass, though kustomize credits each.
        let mut pass = (!entries.is_empty()).then(|| Images::new(rules, self.config.images.clone())).transpose()?;
        for _ in &entries {
            self.add_as("ImageTagTransformer", pass.take());
        }
        Ok(())
    }

    fn replacements(&mut self, fields: &Record<'_>) -> Result<()> {
        if !fields.list("replacements")?.is_empty() {
            self.add_as("ReplacementTransformer", self.read_replacements(fields)?);
        }
        Ok(())
    }

    /// Each entry is a replacement, or the path of a file with one or a list of them.
    pub fn read_replacements(&self, owner: &Record<'_>) -> Result<Vec<Replacement>> {
        let mut replacements = Vec::new();
        for entry in owner.records("replacements", REPLACEMENT_KEYS, Ok)? {
            let (path, span) = (entry.text("path")?, entry.span("path"));
            if path.is_empty() {
                replacements.push(Replacement::read(&entry)?);
                continue;
            }
            if entry.get("source").is_some() || !entry.list("targets")?.is_empty() {
                return Err(refusal(span, "a replacement cannot have both a `path` and fields of its own"));
            }
            let file = self.folder.settings(&path, span)?;
            for node in file.as_list().unwrap_or(std::slice::from_ref(&file)) {
                let node = node.clone().with_span(node.span.or(span));
                replacements.push(Replacement::read(&Record::new(&node, "", Strictness::Lenient)?)?);
            }
        }
        Ok(replacements)
    }
}
