//! An ApplicationSet to its Applications.
//!
//! A generator gives sets of parameters, each a map: of dotted keys for the flat syntax, nested for Go templates. Each
//! set renders the template once. A generator that fails or cannot be evaluated spares the others.

mod clusters;
mod generators;
mod git;
mod parameters;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

pub use clusters::Cluster;
use generators::Generators;
pub use git::searched_paths;
use parameters::Parameters;
use rustc_hash::FxHashSet;

use super::merge::{Merge, merge};
use super::template::{Renderer, Syntax, parse_rendered};
use super::{Fault, Result, flag, items, refusal};
use crate::source::{Code, Finding, Span, limits};
use crate::yaml::{Documents, Node};

/// What generators read.
pub trait Inputs {
    fn documents(&self) -> &dyn Documents;

    /// The clusters that Argo CD is known to manage, besides its own.
    fn clusters(&self) -> &[Cluster];

    /// The labels of each further cluster, whose name and address are unknown.
    fn unreadable_clusters(&self) -> &[Node];

    /// The folder that holds the repository of a `git` generator.
    fn repository(&self, generator: &Node) -> Result<PathBuf>;
}

#[derive(Debug, Default)]
pub struct Expansion {
    pub applications: Vec<Generated>,
    pub faults: Vec<Fault>,
}

#[derive(Debug)]
pub struct Generated {
    /// `metadata` and `spec`.
    pub root: Node,
    /// The list element, file, pattern or cluster that it was made for.
    pub origin: Span,
}

pub fn expand(set: &Node, inputs: &dyn Inputs) -> Expansion {
    let mut expansion = Expansion::default();
    let Some(spec) = set.get("spec") else { return expansion };
    let refuses_missing_keys =
        items(spec, "goTemplateOptions").iter().any(|text| text.text() == Some("missingkey=error"));
    let syntax = if flag(spec, "goTemplate") { Syntax::Go { refuses_missing_keys } } else { Syntax::Flat };
    let mut generators = Generators::new(Renderer::new(syntax), inputs);
    for generator in items(spec, "generators") {
        if let Err(fault) = expansion.add(spec, generator, &mut generators) {
            expansion.faults.push(fault);
        }
        if expansion.faults.last().is_some_and(Fault::is_past_limit) {
            expansion.applications.clear();
            break;
        }
    }
    expansion.faults.append(&mut generators.gaps);
    expansion.refuse_repeated_names();
    expansion
}

impl Expansion {
    fn add(&mut self, spec: &Node, generator: &Node, generators: &mut Generators<'_>) -> Result<()> {
        let sets = generators.run(generator, None, 0)?;
        check_count(self.applications.len() + sets.len(), generator.span)?;
        let mut template = spec.get("template").cloned().unwrap_or_else(Node::empty_map);
        if let Some(own) = generators::kind(generator).and_then(|kind| kind.value.get("template")) {
            merge(&mut template, own, Merge::Fill);
        }
        let mut has_failed = false;
        for set in &sets {
            match render(&template, spec.get("templatePatch"), set, &mut generators.renderer) {
                Ok(root) => self.applications.push(Generated { root, origin: set.origin }),
                Err(fault) if fault.is_past_limit() => return Err(fault),
                // The same template would mostly fail in the same way for every set.
                Err(_) if has_failed => {}
                Err(fault) => {
                    has_failed = true;
                    self.faults.push(fault);
                }
            }
        }
        Ok(())
    }

    fn refuse_repeated_names(&mut self) {
        let (mut names, mut reported) = (FxHashSet::default(), FxHashSet::default());
        self.applications.retain(|Generated { root, origin }| {
            let Some(written) = root.dig(&["metadata", "name"]) else { return true };
            let name = written.text().unwrap_or_default();
            if is_unresolved(name) || names.insert(name.to_owned()) {
                return true;
            }
            if reported.insert(written.span) {
                let message = format!("this ApplicationSet makes two Applications named `{name}`");
                let finding = Finding::new(Code::BuildFailed, written.span, message)
                    .with_related(*origin, "the second is made for this")
                    .with_help("put a parameter that differs between them into the template's name");
                self.faults.push(finding.into());
            }
            false
        });
    }
}

/// Whether a rendered string still shows a parameter that had no value.
pub fn is_unresolved(text: &str) -> bool {
    text.contains("{{") || text.contains("<no value>")
}

fn render(template: &Node, patch: Option<&Node>, set: &Parameters, renderer: &mut Renderer) -> Result<Node> {
    let scope = renderer.scope(&set.values, template.span)?;
    let mut root = renderer.tree(template, &scope)?;
    let Some((written, text)) = patch.and_then(|patch| Some((patch, patch.text()?))) else { return Ok(root) };
    renderer.budget.spend(text.len(), written.span)?;
    let text = renderer.text(text, written.span, &scope)?;
    let mut patch = parse_rendered(&text, written, Some(&set.values), "templatePatch")?;
    renderer.budget.spend_on(&patch, written.span)?;
    if let Some(spec) = patch.get_mut("spec").and_then(Node::as_map_mut) {
        spec.remove("project");
    }
    if patch.as_map().is_some() {
        merge(&mut root, &patch, Merge::Patch);
    } else if !patch.is_null() {
        return Err(refusal(written.span, format!("`templatePatch` gives {}, not a mapping", patch.type_name())));
    }
    Ok(root)
}

fn check_count(count: usize, span: Span) -> Result<()> {
    if count <= limits::APPLICATIONS {
        return Ok(());
    }
    let message = format!("this ApplicationSet makes more than {} Applications", limits::APPLICATIONS);
    Err(Finding::new(Code::LimitExceeded, span, message).into())
}
