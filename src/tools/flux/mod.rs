//! Builds one Flux Kustomization as Flux 2.8 does.
//!
//! Flux takes the files of a source, writes its spec into the kustomization at `path`, runs kustomize, substitutes
//! variables and adds `commonMetadata`, in that order. Values keep their spans throughout, so a cause or a finding
//! points into the Flux object, its parent's patch or a variable's ConfigMap.
//!
//! A value that we lack or must not show is never made up: its `${…}` stays, and its place is marked as uncertain.

mod artifact;
mod checkout;
mod instance;
mod kustomization;
mod source;
mod spec;
mod substitute;
#[cfg(test)]
mod tests;
mod variables;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use artifact::{Artifact, CopyStep, split_address};
pub use checkout::GitSource;
pub use instance::synced_by_instance;
pub use source::Source;
use source::SourceFiles;
pub use spec::{BOOTSTRAP, KUSTOMIZE_GROUP, Kustomization, Reference, inside};
pub use substitute::{Retyped, Substitutions, substitute, variable_at, variables_in};
pub use variables::Variables;

use super::kustomize::{self, DefaultOrder, Input, LoadRestriction, Supplied};
use crate::manifest::{Cause, Change, Object};
use crate::source::{Code, EntryKind, Finding, Sources, limits, nearest, relative_path};
use crate::yaml::{FieldPath, Node, Size, Strictness};

/// All that a build depends on, besides files.
#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    pub kustomization: &'a Kustomization,
    pub source: &'a Source,
    pub variables: &'a Variables,
}

pub struct Outcome {
    /// With variables and `commonMetadata` applied, and with all findings and remarks.
    pub built: kustomize::Outcome,
    pub substitutions: Substitutions,
    /// The files and folders that would be built if no `.sourceignore` or `spec.ignore` matched them.
    pub ignored: BTreeSet<PathBuf>,
}

pub fn build(inputs: Inputs<'_>, context: kustomize::Context<'_>) -> Outcome {
    let Inputs { kustomization: flux, source, variables } = inputs;
    let (mut findings, mut remarks) = (Vec::new(), Vec::new());
    let files = SourceFiles::new(source, context.documents, &mut findings);
    let folder = flux.folder(files.root);
    let edited =
        check_path(flux, &folder, &files).and_then(|()| kustomization::edited(flux, &folder, &files, &mut remarks));
    let context = kustomize::Context { documents: &files, configurations: &[], ..context };
    let mut built = match &edited {
        Ok(kustomization) => {
            let restriction = LoadRestriction::Within(files.root);
            let supplied = Supplied {
                folder: &folder,
                kustomization,
                strictness: Strictness::Lenient,
                restriction,
                order: DefaultOrder::AsLoaded,
            };
            kustomize::build(Input::Supplied(&supplied), None, context)
        }
        Err(_) => kustomize::build(Input::Objects(&[]), None, context),
    };
    if let Some(span) = built.first_chart {
        let finding = Finding::new(crate::source::Code::BuildFailed, span, "Flux does not run Helm for `helmCharts`");
        findings.push(finding.with_help("deploy the chart with a HelmRelease"));
    }
    // Whatever else fails follows from an artifact that cannot be made.
    if findings.is_empty() {
        findings.extend(edited.err().map(|fault| *fault));
        findings.append(&mut built.findings);
    }
    if let (Some(first), Some((path, omission))) = (findings.first_mut(), files.first_omitted()) {
        first.help = Some(format!("`{}` is in the repository, but {omission}", relative_path(&path, files.root)));
    }
    let always = flux.post_build("substituteStrategy").and_then(Node::text) == Some("Always");
    let mut substitutions = Substitutions::default();
    if always || !variables.is_empty() {
        substitutions = substitute(&mut built.objects, variables, flux.post_build_span());
    }
    findings.extend(add_common_metadata(&mut built.objects, &flux.spec).err().map(|fault| *fault));
    findings.append(&mut substitutions.findings);
    built.remarks.extend(remarks.into_iter().chain(substitutions.remarks.drain(..)));
    Outcome { built: kustomize::Outcome { findings, replay: None, ..built }, substitutions, ignored: files.ignored() }
}

fn check_path(flux: &Kustomization, folder: &Path, files: &SourceFiles<'_>) -> Result<(), Box<Finding>> {
    let fault =
        |what| Finding::new(Code::BuildFailed, flux.path_span(), format!("the path `{}` {what}", flux.path_text()));
    match files.kind(folder) {
        Some(EntryKind::Folder) => Ok(()),
        Some(EntryKind::File) => Err(Box::new(fault("is a file, and Flux needs a folder"))),
        None => Err(Box::new(Finding { help: similar_path(folder, files), ..fault("does not exist in the source") })),
    }
}

fn similar_path(folder: &Path, files: &SourceFiles<'_>) -> Option<String> {
    let missing = folder.ancestors().take_while(|path| files.kind(path).is_none()).last()?;
    let siblings = files.entries(missing.parent()?);
    let name = nearest(missing.file_name()?.to_str()?, siblings.iter().filter_map(|path| path.file_name()?.to_str()))?;
    let meant = missing.with_file_name(name).join(folder.strip_prefix(missing).ok()?);
    Some(format!("did you mean `./{}`?", relative_path(&meant, files.root)))
}

/// Only the objects' own metadata, and not that of their pods.
fn add_common_metadata(objects: &mut [Arc<Object>], spec: &Node) -> Result<(), Box<Finding>> {
    let Some(metadata) = spec.get("commonMetadata") else { return Ok(()) };
    let size = Size::of(metadata);
    if objects.len() * (size.values * size_of::<Change>() + size.in_memory()) > limits::BUILT_BYTES {
        let message =
            format!("this build is past the limit of {} MiB of objects and changes", limits::BUILT_BYTES >> 20);
        return Err(Box::new(Finding::new(Code::LimitExceeded, metadata.span, message)));
    }
    for field in ["labels", "annotations"] {
        for entry in metadata.get(field).map_or(&[][..], Node::entries) {
            let cause = Cause::written(format!("commonMetadata: {}", entry.key.text), entry.value.span);
            let path = FieldPath::of_keys(&["metadata", field, &entry.key.text]);
            for object in objects.iter_mut() {
                Arc::make_mut(object).set(&path, Node::string(entry.value.text().unwrap_or_default()), &cause);
            }
        }
    }
    Ok(())
}
