//! What only the installed kustomize can build: remote bases, Helm charts and plugins.

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

use super::builder::{self, Attempt, Job};
use super::load::object_roots;
use super::resource::Resource;
use super::{Input, Outcome, Result, refusal};
use crate::manifest::Object;
use crate::source::{EntryKind, Span, limits};
use crate::tools::{Gap, GapCause, GitFolder, Invocation, Program, ProgramError, Programs, Remote};
use crate::yaml::{Dialect, Documents, FieldPath, Node, ParsedFile, parse};

/// An entry that needs the network or another program.
#[derive(Clone)]
pub struct Foreign {
    span: Span,
    /// What the entry is, as the start of a sentence.
    what: String,
    cause: GapCause,
}

impl Foreign {
    pub fn remote(remote: Remote, span: Span) -> Self {
        Self { span, what: format!("`{remote}` must be fetched from the network"), cause: GapCause::NotFetched(remote) }
    }

    pub fn submodule(named: &GitFolder, span: Span) -> Self {
        let what = format!("`{}` is in a git submodule of {}", named.folder.display(), named.repository());
        Self { span, what, cause: GapCause::Unsupported }
    }

    pub fn chart(entry: &Node) -> Self {
        let name = entry.get("name").or(entry.get("chartName")).unwrap_or(entry);
        Self {
            span: name.span,
            what: format!("the chart `{}` needs the installed kustomize", name.text().unwrap_or_default()),
            cause: GapCause::Unsupported,
        }
    }

    pub fn unfetched_chart(gap: Gap) -> Self {
        Self { span: gap.span, what: gap.reason, cause: gap.cause }
    }

    pub fn plugin(plugin: &Resource) -> Self {
        let is_plugin = plugin.object.api_version() != "builtin";
        let cause = if is_plugin { GapCause::NeedsProgram } else { GapCause::Unsupported };
        let what =
            format!("{} {}", plugin.id, if is_plugin { "is a plugin, which runs a program" } else { "needs Helm" });
        Self { span: plugin.object.locate(&FieldPath::of_keys(&["kind"])), what, cause }
    }
}

pub fn build_or_delegate(job: Job<'_>, documents: &dyn Documents, programs: &dyn Programs) -> Outcome {
    let attempt = builder::build(job, documents, programs);
    let printed = match job.input {
        _ if attempt.foreign.is_empty() => return attempt.outcome,
        Input::Folder(folder) => Some(programs.run(&invocation(folder, &attempt))),
        _ => None,
    };
    if printed.as_ref().is_some_and(|printed| printed.as_ref().err() != Some(&ProgramError::NotAllowed)) {
        for folder in attempt.folders.iter().filter(|folder| folder.is_absolute()) {
            depend_on_all_below(folder, documents, limits::NESTING);
        }
    }
    let Attempt { mut outcome, foreign, .. } = attempt;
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
    let is_users_fault = !foreign.iter().any(|foreign| is_remote(&foreign.cause));
    for Foreign { span, what, cause } in foreign {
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

fn invocation(folder: &Path, attempt: &Attempt) -> Invocation {
    let mut arguments = vec!["build", "--enable-helm"];
    if attempt.foreign.iter().any(|foreign| foreign.cause == GapCause::NeedsProgram) {
        arguments.extend(["--enable-alpha-plugins", "--enable-exec"]);
    }
    let arguments = arguments.into_iter().chain(["--"]).map(OsString::from).chain([folder.into()]).collect();
    let inputs = attempt.folders.iter().filter(|folder| folder.is_absolute()).cloned().collect();
    Invocation { program: Program::Kustomize, arguments, inputs }
}

fn read_output(output: &ParsedFile) -> Result<Vec<Arc<Object>>> {
    Ok(object_roots(output)?.into_iter().map(|root| Arc::new(Object::written(root))).collect())
}
