//! What only the installed kustomize can build: remote bases, Helm charts and plugins.

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

use super::builder::{self, Attempt, Job};
use super::load::object_roots;
use super::resource::Resource;
use super::{Input, Outcome, Result, refusal};
use crate::manifest::Object;
use crate::source::Span;
use crate::tools::{Invocation, Program, ProgramError, Programs};
use crate::yaml::{Dialect, Documents, FieldPath, Node, ParsedFile, parse};

/// An entry that needs the network or another program.
pub struct Foreign {
    span: Span,
    /// What the entry is, as the start of a sentence.
    what: String,
    is_plugin: bool,
}

impl Foreign {
    pub fn remote(entry: &str, span: Span) -> Self {
        // An address may carry a token before its host.
        let shown =
            entry.split_once("://").and_then(|(scheme, rest)| Some(format!("{scheme}://{}", rest.split_once('@')?.1)));
        Self {
            span,
            what: format!("`{}` must be fetched from the network", shown.as_deref().unwrap_or(entry)),
            is_plugin: false,
        }
    }

    pub fn chart(entry: &Node) -> Self {
        let name = entry.get("name").or(entry.get("chartName")).unwrap_or(entry);
        Self {
            span: name.span,
            what: format!("the chart `{}` needs Helm", name.text().unwrap_or_default()),
            is_plugin: false,
        }
    }

    pub fn plugin(plugin: &Resource) -> Self {
        let is_plugin = plugin.object.api_version() != "builtin";
        let what =
            format!("{} {}", plugin.id, if is_plugin { "is a plugin, which runs a program" } else { "needs Helm" });
        Self { span: plugin.object.locate(&FieldPath::of_keys(&["kind"])), what, is_plugin }
    }
}

pub fn build_or_delegate(job: Job<'_>, documents: &dyn Documents, programs: &dyn Programs) -> Outcome {
    let attempt = builder::build(job, documents);
    let (Input::Folder(folder), false) = (job.input, attempt.foreign.is_empty()) else { return attempt.outcome };
    let printed = programs.run(&invocation(folder, &attempt));
    let Attempt { mut outcome, foreign, .. } = attempt;
    let (consequence, help) = match printed {
        Ok(text) => match read_output(&parse(text, Dialect::Kustomize)) {
            Ok(objects) if job.overlay.is_some() => {
                return builder::build(Job { input: Input::Objects(&objects), ..job }, documents).outcome;
            }
            Ok(objects) => {
                return Outcome {
                    image_passes: vec![Vec::new(); objects.len()],
                    objects,
                    findings: Vec::new(),
                    ..outcome
                };
            }
            Err(fault) => (format!("the installed kustomize printed what cannot be read: {}", fault.message), None),
        },
        Err(ProgramError::NotAllowed) => {
            ("so it is left out".into(), Some("pass --allow-exec to have the installed kustomize build this target"))
        }
        Err(ProgramError::NotInstalled) => ("and kustomize is not installed".into(), Some("put kustomize on the PATH")),
        Err(ProgramError::Failed(stderr)) => (format!("and the installed kustomize failed: {}", stderr.trim()), None),
    };
    for Foreign { span, what, .. } in foreign {
        let mut fault = refusal(span, format!("{what}, {consequence}"));
        fault.help = help.map(str::to_owned);
        outcome.findings.push(*fault);
    }
    outcome
}

fn invocation(folder: &Path, attempt: &Attempt) -> Invocation {
    let mut arguments = vec!["build", "--enable-helm"];
    if attempt.foreign.iter().any(|foreign| foreign.is_plugin) {
        arguments.extend(["--enable-alpha-plugins", "--enable-exec"]);
    }
    let arguments = arguments.into_iter().chain(["--"]).map(OsString::from).chain([folder.into()]).collect();
    let inputs = attempt.folders.iter().filter(|folder| folder.is_absolute()).cloned().collect();
    Invocation { program: Program::Kustomize, arguments, inputs }
}

fn read_output(output: &ParsedFile) -> Result<Vec<Arc<Object>>> {
    Ok(object_roots(output)?.into_iter().map(|root| Arc::new(Object::written(root))).collect())
}
