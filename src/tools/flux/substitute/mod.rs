//! `postBuild`: variables in built objects.
//!
//! Flux prints each object, replaces text and parses the result, so a value can change its type or stop being YAML.
//! We do the same to one scalar at a time, printed at its own column, which keeps every span.

mod evaluate;
mod syntax;
#[cfg(test)]
mod tests;
mod trim;

use std::collections::BTreeSet;
use std::sync::Arc;

use evaluate::{Evaluator, ExpansionError};
use syntax::{Piece, SyntaxError, is_affected};

use super::variables::Variables;
use crate::manifest::{Cause, Object};
use crate::source::{Code, Finding, Span, nearest};
use crate::yaml::{Dialect, FieldPath, Node, Size, Step, Style, emit, parse_str};

/// Each of a field's first variables gets a change of its own, which holds a copy of the field.
const TRACED_VARIABLES: usize = 8;

const SWITCH: &str = "kustomize.toolkit.fluxcd.io/substitute";

#[derive(Clone, Debug, Default)]
pub struct Substitutions {
    /// Why Flux refuses the build.
    pub findings: Vec<Finding>,
    /// Warnings that do not stop it.
    pub remarks: Vec<Finding>,
    /// The keys and values that held a variable.
    pub places: BTreeSet<Span>,
    /// Those of them that are not what gets deployed, or may not be.
    pub uncertain: BTreeSet<Span>,
    /// The variables that a source decides which we cannot see into.
    pub unknown: BTreeSet<String>,
    pub retyped: Vec<Retyped>,
}

/// A string that substitution has turned into something else.
#[derive(Clone, Debug)]
pub struct Retyped {
    /// The position of the object.
    pub object: usize,
    pub path: FieldPath,
    pub span: Span,
    /// Whether its author put it in quotes, and so may count on a string.
    pub was_quoted: bool,
    /// Whether it became null, as an empty value does.
    pub is_empty: bool,
}

enum Fault {
    Expansion(ExpansionError),
    NotYaml,
    /// Which limit of the parser the result is past.
    PastLimit(String),
}

impl<E: Into<ExpansionError>> From<E> for Fault {
    fn from(error: E) -> Self {
        Self::Expansion(error.into())
    }
}

/// `span` is that of `postBuild`.
pub fn substitute(objects: &mut [Arc<Object>], variables: &Variables, span: Span) -> Substitutions {
    let mut run = Run { variables, evaluator: Evaluator::new(variables), span, outcome: Substitutions::default() };
    if let Some((name, variable)) = variables.iter().find(|(name, _)| !is_valid_name(name)) {
        let message = format!("Flux refuses the variable name `{name}` in {}", variable.source.label);
        let finding = Finding::new(Code::BuildFailed, variable.source.span, message);
        run.outcome.findings.push(finding.with_help("a name holds letters, digits and `_`, and starts with no digit"));
    }
    for (position, object) in objects.iter_mut().enumerate() {
        let is_exempt =
            |field| object.root().dig(&["metadata", field, SWITCH]).and_then(Node::text) == Some("disabled");
        if !is_exempt("labels") && !is_exempt("annotations") {
            run.object(position, object);
        }
    }
    run.outcome
}

/// The name of the variable whose expression holds `offset`, the innermost if they are nested.
pub fn variable_at(text: &str, offset: usize) -> Option<&str> {
    let end = text.ceil_char_boundary(offset.saturating_add(2));
    let start = text[..end].rfind("${")?;
    if start < offset && text.get(start..offset)?.contains(['}', '\n']) {
        return None;
    }
    let inside = text[start + 2..].trim_start_matches('#');
    inside.split(|c: char| !c.is_alphanumeric() && c != '_').next().filter(|name| !name.is_empty())
}

/// The names of the variables in `text`, nested ones too.
pub fn variables_in(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices("${").filter_map(|(offset, _)| variable_at(text, offset))
}

fn is_valid_name(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

struct Run<'v> {
    variables: &'v Variables,
    evaluator: Evaluator<'v>,
    span: Span,
    outcome: Substitutions,
}

impl Run<'_> {
    fn object(&mut self, position: usize, object: &mut Arc<Object>) {
        let (mut values, mut keys) = (Vec::new(), Vec::new());
        object.root().walk(&mut |path, node| {
            if node.as_str().is_some_and(is_affected) {
                values.push((path.clone(), node.clone()));
            }
            if path.steps().last().and_then(Step::as_key).is_some_and(is_affected) {
                keys.push(path.clone());
            }
        });
        // Findings name the object as it is deployed, so its name comes first.
        values.sort_by_key(|(path, _)| path.steps().first().and_then(Step::as_key) != Some("metadata"));
        let mut reported = BTreeSet::new();
        for (path, old) in values {
            let outcome = self.value(Arc::make_mut(object), &path, &old);
            let span = object.locate(&path);
            if outcome.is_ok() && object.root().at(&path).is_some_and(|new| new.as_str().is_none()) {
                let is_empty = object.root().at(&path).is_some_and(Node::is_null);
                let was_quoted = matches!(old.style, Style::SingleQuoted | Style::DoubleQuoted);
                self.outcome.retyped.push(Retyped { object: position, path: path.clone(), span, was_quoted, is_empty });
            }
            self.conclude(outcome, object, &path, span, &mut reported);
        }
        // Children first, while the paths to them still hold.
        for path in keys.iter().rev() {
            let span = object.root().locate_key(path).or(object.span());
            let outcome = self.key(Arc::make_mut(object), path);
            self.conclude(outcome, object, path, span, &mut reported);
        }
    }

    fn value(&mut self, object: &mut Object, path: &FieldPath, old: &Node) -> Result<(), Fault> {
        let steps = printed_steps(path);
        let document = steps.iter().rev().fold(old.clone(), |inner, step| match step {
            Step::Key(key) => Node::map([(key.clone(), inner)]),
            Step::Index(_) | Step::Any => Node::list([inner]),
        });
        let read = self.through_text(&document)?;
        let mut new = steps.iter().try_fold(&read, Node::step).ok_or(Fault::NotYaml)?.clone();
        if new.as_scalar().is_none() {
            self.evaluator.spend(Size::of(&new).in_memory())?;
        }
        let span = old.span.or(object.span());
        place(&mut new, span);
        if new.as_str().is_some() {
            new.style = old.style;
        }
        let mut stages = self.stages(old.as_str().unwrap_or_default(), span)?;
        let last = stages.pop().map_or_else(|| Cause::written("postBuild", self.span), |(_, cause)| cause);
        for (text, cause) in stages {
            object.set(path, Node { style: old.style, ..Node::string(text).with_span(span) }, &cause);
        }
        // The last stage may change nothing but the type, or nothing at all.
        object.set(path, new, &last);
        Ok(())
    }

    fn key(&mut self, object: &mut Object, path: &FieldPath) -> Result<(), Fault> {
        let (Some(old), Some(parent)) = (path.last_key(), path.parent()) else { return Ok(()) };
        let read = self.through_text(&Node::map([(old, Node::int(0))]))?;
        let [entry] = read.entries() else { return Err(Fault::NotYaml) };
        let span = object.root().locate_key(path);
        let cause =
            self.stages(old, span)?.pop().map_or_else(|| Cause::written("postBuild", self.span), |(_, cause)| cause);
        let mut root = object.root().clone();
        if let Some(map) = root.at_mut(&parent).and_then(Node::as_map_mut).filter(|_| entry.key.text != old) {
            map.remove(&entry.key.text);
            for renamed in map.entries.iter_mut().filter(|renamed| renamed.key.text == old) {
                renamed.key.text = entry.key.text.clone();
            }
            object.replace(root, &cause);
        }
        Ok(())
    }

    fn through_text(&mut self, document: &Node) -> Result<Node, Fault> {
        let text = self.evaluator.text(&syntax::parse(&emit(document))?)?;
        let mut parsed = parse_str(&text, Dialect::Kubectl);
        if let Some(fault) = parsed.findings.iter().find(|fault| fault.code == Code::LimitExceeded) {
            return Err(Fault::PastLimit(fault.message.clone()));
        }
        let is_broken = parsed.is_broken();
        parsed.documents.pop().filter(|_| !is_broken).map(|document| document.root).ok_or(Fault::NotYaml)
    }

    /// The text after each of its variables in turn, with the line that gave the value.
    fn stages(&mut self, text: &str, span: Span) -> Result<Vec<(String, Arc<Cause>)>, Fault> {
        // Printing adds escapes and folds, so the bare text may not parse where the printed one did.
        let Ok(pieces) = syntax::parse(text) else { return Ok(Vec::new()) };
        let expanded = pieces.iter().map(|piece| self.evaluator.piece(piece)).collect::<Result<Vec<_>, _>>()?;
        let mut names = Vec::new();
        for name in expanded.iter().filter(|piece| piece.text.is_some()).filter_map(|piece| piece.variable) {
            if names.len() < TRACED_VARIABLES && !names.contains(&name) {
                names.push(name);
            }
        }
        let text_after = |done: &[&str]| -> String {
            let parts = pieces.iter().zip(&expanded).map(|(piece, result)| match (piece, &result.text) {
                (Piece::Text(text), _) => text.as_str(),
                (_, Some(text)) if result.variable.is_some_and(|name| done.contains(&name)) => text.as_str(),
                (Piece::Expression(expression), _) => expression.written,
            });
            parts.collect()
        };
        Ok((0..names.len()).map(|last| (text_after(&names[..=last]), self.cause(names[last], span))).collect())
    }

    fn cause(&self, name: &str, field: Span) -> Arc<Cause> {
        let doubt = self.variables.unseen_source(name).map(|source| format!(", unless {} sets it", source.label));
        let doubt = doubt.unwrap_or_default();
        match self.variables.get(name) {
            Some(variable) => {
                Cause::written(format!("${{{name}}} from {}{doubt}", variable.source.label), variable.span)
            }
            None => Cause::written(format!("${{{name}}} is not set{doubt}"), field),
        }
    }

    /// Turns what evaluating one key or value has met into findings.
    fn conclude(
        &mut self,
        outcome: Result<(), Fault>,
        object: &Object,
        path: &FieldPath,
        span: Span,
        reported: &mut BTreeSet<String>,
    ) {
        let (unset, uncertain) =
            (std::mem::take(&mut self.evaluator.unset), std::mem::take(&mut self.evaluator.uncertain));
        let finding = |code, message: String| Finding { span, ..object.finding(code, path, message) };
        self.outcome.places.insert(span);
        let is_uncertain = !uncertain.is_empty();
        if is_uncertain || outcome.is_err() {
            self.outcome.uncertain.insert(span);
        }
        self.outcome.unknown.extend(uncertain.into_iter().filter(|name| self.variables.unseen_source(name).is_some()));
        // In a Secret, what looks like a variable's name may be part of a password.
        let shown = |name: &str| if object.is_secret(path) { "a variable".to_owned() } else { format!("`{name}`") };
        match (outcome, unset.first()) {
            (Ok(()), _) => {
                for name in unset.into_iter().filter(|name| reported.insert(name.clone())) {
                    let message = format!(
                        "nothing sets {}, so Flux puts nothing here, and in strict mode refuses the build",
                        shown(&name)
                    );
                    self.outcome
                        .remarks
                        .push(finding(Code::UnsetVariable, message).with_help(self.help_for_unset(&name)));
                }
            }
            (Err(Fault::NotYaml), Some(name)) => {
                let message = format!(
                    "nothing sets {}, and without it this value is not YAML, so Flux refuses the build",
                    shown(name)
                );
                self.outcome.findings.push(finding(Code::BuildFailed, message).with_help(self.help_for_unset(name)));
            }
            (Err(Fault::NotYaml), None) if is_uncertain => {}
            (Err(Fault::NotYaml), None) => {
                let message = "with its variables filled in this value is not YAML, so Flux refuses the build";
                let help = "Flux drops needless quotes before it substitutes; put the quotes in the variable's value";
                self.outcome.findings.push(finding(Code::BuildFailed, message.into()).with_help(help));
            }
            (
                Err(Fault::Expansion(
                    error @ (ExpansionError::TooLarge | ExpansionError::Syntax(SyntaxError::TooDeep)),
                )),
                _,
            ) => self.report_limit(finding(Code::LimitExceeded, format!("cannot substitute this value: {error}"))),
            (Err(Fault::PastLimit(limit)), _) => {
                self.report_limit(finding(Code::LimitExceeded, format!("cannot substitute this value: {limit}")));
            }
            (Err(Fault::Expansion(error)), _) => {
                let help =
                    format!("write `$${{` for a literal `${{`, or annotate the object with `{SWITCH}: disabled`");
                let message = format!("Flux cannot substitute a `${{…}}` in this value: {error}");
                self.outcome.findings.push(finding(Code::BuildFailed, message).with_help(help));
            }
        }
    }

    fn report_limit(&mut self, finding: Finding) {
        if !self.outcome.findings.iter().any(|earlier| earlier.code == Code::LimitExceeded) {
            self.outcome.findings.push(finding);
        }
    }

    fn help_for_unset(&self, name: &str) -> String {
        match nearest(name, self.variables.iter().map(|(name, _)| name)) {
            Some(near) => format!("did you mean `{near}`?"),
            None => {
                "set it under `postBuild`, give it a default with `:=`, or write `$${` for a literal `${`".to_owned()
            }
        }
    }
}

/// A path that prints its value at the same column, since long lines fold there. Only the last key's length matters.
fn printed_steps(path: &FieldPath) -> Vec<Step> {
    let last = path.steps().len().saturating_sub(1);
    let stand_in = |(depth, step): (usize, &Step)| match step {
        Step::Key(key) if depth == last => Step::Key("k".repeat(key.chars().count().clamp(1, 129)).into()),
        Step::Key(_) => Step::from("k"),
        Step::Index(_) | Step::Any => Step::Index(0),
    };
    path.steps().iter().enumerate().map(stand_in).collect()
}

/// Points a value that was parsed from substituted text, and all in it, at the scalar that it came from.
fn place(node: &mut Node, span: Span) {
    (node.span, node.style, node.is_alias) = (span, Style::Made, false);
    for item in node.as_list_mut().into_iter().flatten() {
        place(item, span);
    }
    for entry in node.as_map_mut().into_iter().flat_map(|map| &mut map.entries) {
        entry.key.span = span;
        place(&mut entry.value, span);
    }
}
