//! What only the installed kustomize can build: remote bases, Helm charts and plugins.

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

use super::builder::{self, Job, NativeBuild};
use super::external_entry::ExternalEntry;
use super::load::object_roots;
use super::{Input, Outcome, Result, refusal};
use crate::manifest::Object;
use crate::source::{EntryKind, limits};
use crate::tools::{Gap, GapCause, Invocation, Program, ProgramError, Programs};
use crate::yaml::{Dialect, Documents, ParsedFile, parse};

pub fn build_or_delegate(job: Job<'_>, documents: &dyn Documents, programs: &dyn Programs) -> Outcome {
    let native = builder::build(job, documents, programs);
    let printed = match job.input {
        _ if native.external.is_empty() => return native.outcome,
        Input::Folder(folder) => Some(programs.run(&invocation(folder, &native))),
        _ => None,
    };
    if printed.as_ref().is_some_and(|printed| printed.as_ref().err() != Some(&ProgramError::NotAllowed)) {
        for folder in native.folders.iter().filter(|folder| folder.is_absolute()) {
            depend_on_all_below(folder, documents, limits::NESTING);
        }
    }
    let NativeBuild { mut outcome, external, .. } = native;
    let mut failure = None;
    let program_help = match printed {
        Some(Ok(text)) => match read_output(&parse(text, Dialect::Kustomize)) {
            Ok(objects) if job.overlay.is_some() => {
                return builder::build(Job { input: Input::Objects(&objects), ..job }, documents, programs).outcome;
            }
            Ok(objects) => {
                return Outcome {
                    image_passes: vec![Vec::new(); objects.len()],
                    objects,
                    findings: Vec::new(),
                    gaps: Vec::new(),
                    charts: Default::default(),
                    ..outcome
                };
            }
            Err(fault) => {
                failure = Some(format!("the installed kustomize printed what cannot be read: {}", fault.message));
                None
            }
        },
        Some(Err(ProgramError::NotAllowed)) => {
            Some("pass --allow-exec to have the installed kustomize build this target")
        }
        Some(Err(ProgramError::NotInstalled)) => Some("put kustomize on the PATH"),
        Some(Err(ProgramError::Failed(stderr))) => {
            failure = Some(format!("the installed kustomize failed: {}", stderr.trim()));
            None
        }
        None => None,
    };
    let is_remote = |cause: &GapCause| matches!(cause, GapCause::NotFetched(_));
    // With a remote entry, the failure may be the network's.
    let is_users_fault = !external.iter().any(|external| is_remote(&external.cause));
    for ExternalEntry { span, what, cause } in external {
        let help = match (is_remote(&cause), program_help) {
            (true, _) => "run `kubeloupe fetch` once; after that it is built offline",
            (false, help) => help.unwrap_or("build it with its own tool, and pipe the output into kubeloupe"),
        };
        match &failure {
            Some(failure) if is_users_fault => outcome.findings.push(*refusal(span, format!("{what}, and {failure}"))),
            Some(failure) => outcome.gaps.push(Gap::new(cause, span, format!("{what}, and {failure}"), help)),
            None => outcome.gaps.push(Gap::new(cause, span, format!("{what}, so it is left out"), help)),
        }
    }
    outcome
}

/// The installed program may have read any of them, so a change to any must build the target again.
fn depend_on_all_below(folder: &Path, documents: &dyn Documents, depth_left: usize) {
    for entry in documents.entries(folder).iter().filter(|entry| !entry.ends_with(".git")) {
        let is_folder = documents.kind(entry) == Some(EntryKind::Folder) && documents.real_path(entry) == *entry;
        if is_folder && depth_left > 0 {
            depend_on_all_below(entry, documents, depth_left - 1);
        }
    }
}

fn invocation(folder: &Path, native: &NativeBuild) -> Invocation {
    let mut arguments = vec!["build", "--enable-helm"];
    if native.external.iter().any(|external| external.cause == GapCause::NeedsProgram) {
        arguments.extend(["--enable-alpha-plugins", "--enable-exec"]);
    }
    let arguments = arguments.into_iter().chain(["--"]).map(OsString::from).chain([folder.into()]).collect();
    let inputs = native.folders.iter().filter(|folder| folder.is_absolute()).cloned().collect();
    Invocation { program: Program::Kustomize, arguments, inputs }
}

fn read_output(output: &ParsedFile) -> Result<Vec<Arc<Object>>> {
    Ok(object_roots(output)?.into_iter().map(|root| Arc::new(Object::written(root))).collect())
}
