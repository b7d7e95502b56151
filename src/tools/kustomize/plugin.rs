//! The built-in generators and transformers, configured as objects under `generators`, `transformers` or `validators`.

use super::generate::{DataKind, Generated, Generator};
use super::load::Folder;
use super::patch::{read_json_entry, read_merge_entries, read_patch_entry};
use super::provenance::Producer;
use super::resource::Resource;
use super::transform::{Affix, End, HashSuffix, Images, Namespace, Replicas, Subjects, ValueAdd};
use super::transform_list::TransformList;
use super::{Result, refusal};
use crate::discover::FieldSpec;
use crate::manifest::Cause;
use crate::source::Finding;
use crate::yaml::{FieldPath, Node, Record, Strictness};

pub fn is_built_in(plugin: &Resource) -> bool {
    plugin.object.api_version() == "builtin" && plugin.id.gvk.kind != "HelmChartInflationGenerator"
}

fn unknown_kind(plugin: &Resource, role: &str) -> Box<Finding> {
    plugin.refusal(
        &FieldPath::of_keys(&["kind"]),
        format!("kustomize has no built-in {role} named {}", plugin.id.gvk.kind),
    )
}

pub fn generate(plugin: &Resource, folder: &Folder<'_>) -> Result<Generated> {
    let entry = Record::new(plugin.root(), "", Strictness::Lenient)?;
    let kind = match plugin.id.gvk.kind.as_str() {
        "ConfigMapGenerator" => DataKind::ConfigMap,
        "SecretGenerator" => DataKind::Secret,
        "IAMPolicyGenerator" => return workload_identity_account(&entry),
        _ => return Err(unknown_kind(plugin, "generator")),
    };
    Generator { kind, entry, shared_options: None, metadata: entry.record("metadata", "")? }.generate(folder)
}

fn workload_identity_account(settings: &Record<'_>) -> Result<Generated> {
    if settings.text("cloud")? != "gke" {
        return Err(refusal(settings.span("cloud"), "`cloud` must be gke"));
    }
    let text = |section, key| settings.record(section, "")?.map_or(Ok("".into()), |section| section.text(key));
    let account =
        format!("{}@{}.iam.gserviceaccount.com", text("serviceAccount", "name")?, text("serviceAccount", "projectId")?);
    let mut metadata = vec![("annotations", Node::map([("iam.gke.io/gcp-service-account", Node::string(account))]))];
    for key in ["name", "namespace"] {
        metadata.extend(
            Some(text("kubernetesService", key)?).filter(|text| !text.is_empty()).map(|text| (key, Node::string(text))),
        );
    }
    let root = Node::map([
        ("apiVersion", Node::string("v1")),
        ("kind", Node::string("ServiceAccount")),
        ("metadata", Node::map(metadata)),
    ]);
    Ok(Generated::plain(root, Cause::written("IAMPolicyGenerator", settings.span("kind"))))
}

impl TransformList<'_> {
    pub fn add_plugin(&mut self, plugin: &Resource) -> Result<()> {
        let settings = &Record::new(plugin.root(), "", Strictness::Lenient)?;
        let specs = FieldSpec::read_all(settings, "fieldSpecs")?;
        let blank = Node::null();
        let section = |key| Record::new(settings.get(key).unwrap_or(&blank), "", Strictness::Lenient);
        match plugin.id.gvk.kind.as_str() {
            "AnnotationsTransformer" => self.add([self.pairs(settings, "annotations", &FieldPath::ROOT, specs)?]),
            "LabelTransformer" => self.add([self.pairs(settings, "labels", &FieldPath::ROOT, specs)?]),
            "HashTransformer" => self.add([HashSuffix]),
            "ImageTagTransformer" => {
                self.add([Images::new(vec![Images::read_rule(&section("imageTag")?, None)?], specs)?])
            }
            "NamespaceTransformer" => self.add([namespace(settings, &section("metadata")?, specs)?]),
            "PatchJson6902Transformer" => {
                let patches =
                    self.counted(vec![read_json_entry(settings, "jsonOp", self.folder)?], plugin.object.span())?;
                self.add(patches);
            }
            "PatchStrategicMergeTransformer" => self.merge_patch_plugin(settings)?,
            "PatchTransformer" => {
                let patches =
                    self.counted(read_patch_entry(settings, None, self.folder, self.api)?, plugin.object.span())?;
                self.add(patches);
            }
            "PrefixTransformer" => self.add([affix(settings, End::Prefix, specs)?]),
            "SuffixTransformer" => self.add([affix(settings, End::Suffix, specs)?]),
            "PrefixSuffixTransformer" => {
                self.add([affix(settings, End::Prefix, specs.clone())?, affix(settings, End::Suffix, specs)?])
            }
            "ReplacementTransformer" => self.add(self.read_replacements(settings)?),
            "ReplicaCountTransformer" => self.add([Replicas::read(&section("replica")?, specs, None)?]),
            "ValueAddTransformer" => self.add(value_adds(settings, self.folder)?),
            _ => return Err(unknown_kind(plugin, "transformer")),
        }
        let stamp = self.credits.as_ref().map(|(_, cause)| Producer::of_plugin(plugin).stamp(cause.clone()));
        self.add(stamp);
        Ok(())
    }

    fn merge_patch_plugin(&mut self, settings: &Record<'_>) -> Result<()> {
        let mut entries = settings.texts("paths")?;
        entries.push((settings.text("patches")?, settings.span("patches")));
        self.add(read_merge_entries(&entries, self.folder, self.api)?);
        Ok(())
    }
}

fn affix(settings: &Record<'_>, end: End, specs: Vec<FieldSpec>) -> Result<Affix> {
    if settings.get("fieldSpecs").is_none() {
        return Err(refusal(settings.span("kind"), "this transformer needs `fieldSpecs`"));
    }
    let (key, field) = if end == End::Prefix { ("prefix", "namePrefix") } else { ("suffix", "nameSuffix") };
    let text = settings.text(key)?;
    Ok(Affix { end, cause: Cause::written(format!("{field}: {text}"), settings.span(key)), text, specs })
}

fn namespace(settings: &Record<'_>, metadata: &Record<'_>, specs: Vec<FieldSpec>) -> Result<Namespace> {
    const MODE: &str = "setRoleBindingSubjects";
    let subjects = match settings.text(MODE)?.as_str() {
        "" | "defaultOnly" => Subjects::NamedDefault,
        "allServiceAccounts" => Subjects::ServiceAccounts,
        "none" => Subjects::None,
        _ => {
            return Err(refusal(
                settings.span(MODE),
                format!("`{MODE}` must be defaultOnly, allServiceAccounts or none"),
            ));
        }
    };
    let namespace = metadata.text("namespace")?;
    let cause = Cause::written(format!("namespace: {namespace}"), metadata.span("namespace"));
    Ok(Namespace { namespace, specs, subjects, only_unset: settings.flag("unsetOnly")?, cause })
}

/// Without a `value`, it is the name of the kustomization's folder.
fn value_adds(settings: &Record<'_>, folder: &Folder<'_>) -> Result<Vec<ValueAdd>> {
    let written = Some(settings.text("value")?).filter(|value| !value.is_empty());
    let value = written.unwrap_or_else(|| folder.path.file_name().unwrap_or_default().to_string_lossy().into());
    let adds = settings.records("targets", "", |target| ValueAdd::read(&target, value.clone()))?;
    if adds.is_empty() { Err(refusal(settings.span("kind"), "this transformer needs `targets`")) } else { Ok(adds) }
}
