//! The dotted paths of replacements and vars, such as `spec.containers.[name=app].env.0.value`.

use std::fmt;
use std::sync::{Arc, OnceLock};

use regex::Regex;
use smol_str::SmolStr;

use crate::discover::split_escaped;
use crate::source::{Finding, Span};
use crate::tools::kustomize::tree::raw_text;
use crate::tools::kustomize::{Result, pattern, refusal};
use crate::yaml::{Dialect, FieldPath, Node, ScalarKind, Step, Value, check_path_length};

#[derive(Clone)]
pub struct Locator {
    written: SmolStr,
    span: Span,
    parts: Vec<Part>,
}

#[derive(Clone)]
enum Part {
    Key(SmolStr),
    Index(usize),
    Every,
    /// The items whose `key` has the value; with no key, those that are the value.
    Where {
        key: SmolStr,
        value: SmolStr,
        as_pattern: OnceLock<Result<Regex>>,
    },
    Malformed,
}

/// Changes a value that a path leads to, or makes the one that it was missing.
pub type Write<'a> = dyn Fn(Option<&Node>) -> Result<Node> + 'a;

impl Part {
    fn parse(text: &str) -> Self {
        match (text.strip_prefix('[').and_then(|inside| inside.strip_suffix(']')), text.parse()) {
            (Some(inside), _) => match inside.split_once('=') {
                Some((key, value)) => Self::Where { key: key.into(), value: value.into(), as_pattern: OnceLock::new() },
                None if inside.contains('.') => Self::Key(inside.into()),
                None => Self::Malformed,
            },
            (None, Ok(index)) => Self::Index(index),
            (None, _) if text == "*" => Self::Every,
            (None, _) => Self::Key(text.into()),
        }
    }

    fn empty_holder(&self) -> Node {
        if matches!(self, Self::Key(_) | Self::Every) { Node::empty_map() } else { Node::list([]) }
    }
}

/// A value with no quotes of its own, typed by its text.
pub fn untyped(text: &str) -> Node {
    Node::scalar(ScalarKind::of_plain(text, Dialect::Kustomize), text)
}

fn tested<'a>(item: &'a Node, key: &str) -> Option<&'a str> {
    if key.is_empty() { Some(item) } else { item.get(key) }.map(raw_text)
}

impl Locator {
    pub fn new(written: &str, span: Span) -> Self {
        let mut texts: Vec<String> = Vec::new();
        for text in split_escaped(written, '.') {
            match texts.last_mut().filter(|open| open.starts_with('[') && !open.ends_with(']')) {
                Some(open) => open.extend([".", &text]),
                None => texts.push(text),
            }
        }
        Self { written: written.into(), span, parts: texts.iter().map(|text| Part::parse(text)).collect() }
    }

    /// A var's path may also say `ports[0]`.
    pub fn with_subscripts(written: &str, span: Span) -> Self {
        let spaced = |part: &str| match part.strip_suffix(']').and_then(|rest| rest.rsplit_once('[')) {
            Some((key, index)) if index.parse::<usize>().is_ok() => format!("{key}.{index}"),
            _ => part.to_owned(),
        };
        Self {
            written: written.into(),
            ..Self::new(&written.split('.').map(spaced).collect::<Vec<_>>().join("."), span)
        }
    }

    fn misfit(&self, node: &Node) -> Box<Finding> {
        let fault = refusal(
            self.span,
            format!("the path `{self}` does not fit the object, where it meets {}", node.type_name()),
        );
        Box::new(fault.with_related(node.span, "here"))
    }

    /// The one value that the path leads to, taking `[key=value]` literally.
    pub fn find<'a>(&self, root: &'a Node) -> Result<Option<&'a Node>> {
        self.parts.iter().try_fold(Some(root), |node, part| node.map_or(Ok(None), |node| self.step(node, part)))
    }

    fn step<'a>(&self, node: &'a Node, part: &Part) -> Result<Option<&'a Node>> {
        Ok(match (part, node.as_list(), node.as_map()) {
            (Part::Key(key), ..) if key.trim().is_empty() => Some(node),
            _ if node.is_null() => None,
            (Part::Key(key), Some(items), _) if key == "-" => items.last(),
            (Part::Key(key), _, Some(map)) => map.get(key.trim()),
            (Part::Index(index), Some(items), _) => items.get(*index),
            (Part::Where { key, value, .. }, Some(items), _) => {
                items.iter().find(|item| tested(item, key) == Some(value))
            }
            _ => return Err(self.misfit(node)),
        })
    }

    /// When the path meets a string and goes on inside it: the ways to that string and on from it, and its text.
    pub fn through_string<'a>(&self, root: &'a Node) -> Option<(Self, Self, &'a str)> {
        let mut node = root;
        for (depth, part) in self.parts.iter().enumerate() {
            if let Some(text) = node.text() {
                let stretch =
                    |parts: &[Part]| Self { written: self.written.clone(), span: self.span, parts: parts.to_vec() };
                return Some((stretch(&self.parts[..depth]), stretch(&self.parts[depth..]), text));
            }
            node = self.step(node, part).ok()??;
        }
        None
    }

    /// Writes at every match, taking `[key=value]` for a search by pattern. Returns how many there were.
    pub fn write(&self, root: &mut Node, create: bool, write: &Write<'_>) -> Result<usize> {
        check_path_length(self.parts.len(), self.span)?;
        self.descend(root, &self.parts, create, write)
    }

    fn descend(&self, node: &mut Node, parts: &[Part], create: bool, write: &Write<'_>) -> Result<usize> {
        let Some((part, rest)) = parts.split_first() else {
            *node = write(Some(node))?;
            return Ok(1);
        };
        let mut count = 0;
        for step in self.matches(node, part)? {
            let child = node.at_mut(&FieldPath::from_iter([step]));
            count += child.map_or(Ok(0), |child| self.descend(child, rest, create, write))?;
        }
        if count > 0 || !create { Ok(count) } else { self.create(node, part, rest, write) }
    }

    fn matches(&self, node: &Node, part: &Part) -> Result<Vec<Step>> {
        Ok(match (part, &node.value) {
            _ if node.is_null() => Vec::new(),
            (Part::Key(key), Value::Map(_)) => vec![key.clone().into()],
            (Part::Index(index), Value::List(items)) if *index <= items.len() => vec![(*index).into()],
            (Part::Every, Value::List(items)) => (0..items.len()).map(Step::Index).collect(),
            (Part::Where { key, value, as_pattern }, Value::List(items)) => {
                let mut steps = Vec::new();
                for (index, text) in
                    items.iter().enumerate().filter_map(|(index, item)| Some((index, tested(item, key)?)))
                {
                    steps.extend(self.is_found(text, value, as_pattern)?.then_some(Step::Index(index)));
                }
                steps
            }
            _ => return Err(self.misfit(node)),
        })
    }

    /// Adds to `node` what `part` did not find, with the `rest` of the path inside it.
    fn create(&self, node: &mut Node, part: &Part, rest: &[Part], write: &Write<'_>) -> Result<usize> {
        let start = match part {
            Part::Key(key) if node.get(key).is_none() => rest.first().map(Part::empty_holder),
            Part::Index(index) if *index == node.items().len() => rest.first().map(Part::empty_holder),
            Part::Where { key, .. } if key.is_empty() => None,
            Part::Where { key, value, .. } => Some(Node::map([(key.clone(), untyped(value))])),
            _ => return Ok(0),
        };
        let (count, child) = match start {
            Some(mut child) => (self.descend(&mut child, rest, true, write)?, child),
            None => (1, write(None)?),
        };
        match (part, &mut node.value) {
            (Part::Key(key), Value::Map(map)) => drop(Arc::make_mut(map).insert(key, child)),
            (_, Value::List(items)) => Arc::make_mut(items).push(child),
            _ => return Err(self.misfit(node)),
        }
        Ok(count)
    }

    fn is_found(&self, text: &str, wanted: &str, compiled: &OnceLock<Result<Regex>>) -> Result<bool> {
        if pattern::is_literal(wanted) {
            return Ok(text.contains(wanted));
        }
        let regex = compiled.get_or_init(|| pattern::compile(wanted, wanted, self.span));
        Ok(regex.as_ref().map_err(Clone::clone)?.is_match(text))
    }
}

impl fmt::Display for Locator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.written)
    }
}
