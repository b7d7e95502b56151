//! The two syntaxes of an ApplicationSet's templates, rendered string by string.
//!
//! A rendered string that ends with a parameter takes that parameter's span, because the end is what varies: a tag,
//! or the last folder of a path. Any other keeps the template's. All rendering for one set shares one [`Budget`].

mod budget;
mod call;
mod collections;
mod functions;
mod go;
#[cfg(test)]
mod tests;
mod text;
mod value;

use std::sync::Arc;

pub use budget::Budget;
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;
pub use text::normalize;
pub use value::printed;

use super::{Result, refusal};
use crate::source::{Code, Finding, Span};
use crate::yaml::{Dialect, Entry, Key, Map, Node, Value, parse_str};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// `{{key}}` over dotted keys.
    Flat,
    Go {
        refuses_missing_keys: bool,
    },
}

pub struct Renderer {
    pub syntax: Syntax,
    pub budget: Budget,
    go: go::Templates,
}

/// One set of parameters, ready for use.
pub struct Scope<'a> {
    parameters: &'a Node,
    by_key: FxHashMap<&'a str, &'a Node>,
    data: gotmpl::Value,
}

impl Renderer {
    pub fn new(syntax: Syntax) -> Self {
        let budget = Budget::default();
        let go = go::Templates::new(syntax == Syntax::Go { refuses_missing_keys: true }, &budget);
        Self { syntax, budget, go }
    }

    pub fn scope<'a>(&self, parameters: &'a Node, used_at: Span) -> Result<Scope<'a>> {
        self.budget.spend_on(parameters, used_at)?;
        let by_key = parameters.entries().iter().map(|entry| (entry.key.text.as_str(), &entry.value)).collect();
        let data = if self.syntax == Syntax::Flat { gotmpl::Value::Nil } else { value::of_node(parameters) };
        Ok(Scope { parameters, by_key, data })
    }

    /// Renders every string and key of `template`.
    pub fn tree(&mut self, template: &Node, scope: &Scope<'_>) -> Result<Node> {
        self.budget.spend_on(template, template.span)?;
        self.node(template, scope)
    }

    fn node(&mut self, template: &Node, scope: &Scope<'_>) -> Result<Node> {
        let value = match &template.value {
            Value::Scalar(scalar) if scalar.text.contains("{{") => {
                let text = self.text(&scalar.text, template.span, scope)?;
                let ends_with_it = |parameter: &&Node| parameter.text().is_some_and(|end| text.ends_with(end));
                let parameter = self.last_parameter(&scalar.text, scope).filter(ends_with_it);
                let span = parameter.map_or(Span::NONE, |parameter| parameter.span).or(template.span);
                return Ok(Node::string(text).with_span(span));
            }
            Value::Scalar(_) => return Ok(template.clone()),
            Value::List(items) => {
                Value::List(Arc::new(items.iter().map(|item| self.node(item, scope)).collect::<Result<_>>()?))
            }
            Value::Map(map) => {
                let mut seen = FxHashSet::default();
                let mut entries = Vec::with_capacity(map.entries.len());
                for Entry { key, value } in &map.entries {
                    let text = self.text(&key.text, key.span, scope)?;
                    if seen.insert(text.clone()) {
                        entries.push(Entry { key: Key { text, ..key.clone() }, value: self.node(value, scope)? });
                    }
                }
                Value::Map(Arc::new(Map { entries }))
            }
        };
        Ok(Node { value, ..template.clone() })
    }

    pub fn text(&mut self, template: &str, span: Span, scope: &Scope<'_>) -> Result<SmolStr> {
        if !template.contains("{{") {
            return Ok(template.into());
        }
        if self.syntax != Syntax::Flat {
            return self.go.render(template, span, &scope.data).map(SmolStr::from);
        }
        let (mut output, mut rest) = (String::new(), template);
        while let Some((before, after)) = rest.split_once("{{") {
            let Some((key, after)) = after.split_once("}}") else { break };
            output.push_str(before);
            match scope.by_key.get(key.trim()).and_then(|value| value.as_str()) {
                Some(value) => {
                    self.budget.spend(value.len(), span)?;
                    output.push_str(value);
                }
                None => output.extend(["{{", key, "}}"]),
            }
            rest = after;
        }
        output.push_str(rest);
        Ok(output.into())
    }

    /// The parameter that the last action of a one-line template reads, if nothing follows that action.
    fn last_parameter<'a>(&self, template: &str, scope: &Scope<'a>) -> Option<&'a Node> {
        let (_, action) = template.strip_suffix("}}").filter(|text| !text.contains('\n'))?.rsplit_once("{{")?;
        if self.syntax == Syntax::Flat {
            return scope.by_key.get(action.trim()).copied();
        }
        let words = action.split([' ', '(', ')', '|']).filter(|word| !word.is_empty());
        let mut words = words.map(|word| word.trim_start_matches('$')).skip_while(|word| !word.starts_with('.'));
        let mut node = words.next()?.split('.').skip(1).try_fold(scope.parameters, |node, key| node.get(key))?;
        // The keys that follow a map are those of `index`.
        while node.as_map().is_some() {
            node = node.get(words.next()?.trim_matches('"'))?;
        }
        Some(node)
    }
}

/// Reads the YAML that `template` rendered to. A value that only `parameters` can have supplied points there, and any
/// other at the template.
pub fn parse_rendered(text: &str, template: &Node, parameters: Option<&Node>, field: &str) -> Result<Node> {
    let parsed = parse_str(text, Dialect::Kubectl);
    if let Some(fault) = parsed.findings.iter().find(|fault| fault.code == Code::LimitExceeded) {
        return Err(Finding::new(fault.code, template.span, format!("in `{field}`, {}", fault.message)).into());
    }
    if let Some(fault) = parsed.findings.first().filter(|_| parsed.is_broken()) {
        return Err(refusal(template.span, format!("`{field}` does not give valid YAML: {}", fault.message)));
    }
    let mut root = parsed.documents.first().map_or_else(Node::null, |document| document.root.clone());
    // A text that two parameters hold has no one origin.
    let mut origins = FxHashMap::default();
    if let Some(parameters) = parameters {
        parameters.walk(&mut |_, node| {
            if let Some(text) = node.text() {
                origins.entry(text).and_modify(|span| *span = Span::NONE).or_insert(node.span);
            }
        });
    }
    for word in template.text().unwrap_or_default().split(|c: char| c.is_whitespace() || "\"',[]{}".contains(c)) {
        origins.remove(word);
    }
    relocate(&mut root, template.span, &origins);
    Ok(root)
}

fn relocate(node: &mut Node, template: Span, origins: &FxHashMap<&str, Span>) {
    node.span = node.text().and_then(|text| origins.get(text)).map_or(template, |span| span.or(template));
    for item in node.as_list_mut().into_iter().flatten() {
        relocate(item, template, origins);
    }
    for entry in node.as_map_mut().into_iter().flat_map(|map| &mut map.entries) {
        entry.key.span = template;
        relocate(&mut entry.value, template, origins);
    }
}
