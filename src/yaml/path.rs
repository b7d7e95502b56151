//! Field paths such as `spec.containers[0].image`, and reading and writing through them.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use smol_str::SmolStr;

use super::{Node, Value};
use crate::source::Span;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Step {
    Key(SmolStr),
    Index(usize),
    /// `[*]`: any item of a list or value of a map. It makes the path a pattern.
    Any,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FieldPath(Vec<Step>);

impl Step {
    pub fn as_key(&self) -> Option<&str> {
        match self {
            Self::Key(key) => Some(key),
            _ => None,
        }
    }
}

impl From<&str> for Step {
    fn from(key: &str) -> Self {
        Self::Key(key.into())
    }
}

impl From<SmolStr> for Step {
    fn from(key: SmolStr) -> Self {
        Self::Key(key)
    }
}

impl From<usize> for Step {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}

impl FieldPath {
    pub const ROOT: Self = Self(Vec::new());

    pub fn of_keys(keys: &[&str]) -> Self {
        keys.iter().copied().map(Step::from).collect()
    }

    pub fn steps(&self) -> &[Step] {
        &self.0
    }

    /// As a JSON patch writes it: `/spec/containers/0/image`.
    pub fn pointer(&self) -> String {
        let step = |step: &Step| match step {
            Step::Key(key) => format!("/{}", key.replace('~', "~0").replace('/', "~1")),
            Step::Index(index) => format!("/{index}"),
            Step::Any => "/*".to_owned(),
        };
        self.0.iter().map(step).collect()
    }

    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    pub fn push(&mut self, step: impl Into<Step>) {
        self.0.push(step.into());
    }

    pub fn pop(&mut self) -> Option<Step> {
        self.0.pop()
    }

    pub fn child(&self, step: impl Into<Step>) -> Self {
        self.0.iter().cloned().chain([step.into()]).collect()
    }

    pub fn join(&self, rest: &Self) -> Self {
        self.0.iter().chain(&rest.0).cloned().collect()
    }

    pub fn parent(&self) -> Option<Self> {
        self.0.split_last().map(|(_, parent)| Self(parent.to_vec()))
    }

    /// The innermost key, passing over list positions.
    pub fn last_key(&self) -> Option<&str> {
        self.0.iter().rev().find_map(Step::as_key)
    }

    /// The path with every index as `[*]`.
    pub fn pattern(&self) -> Self {
        self.0.iter().map(|step| if matches!(step, Step::Index(_)) { Step::Any } else { step.clone() }).collect()
    }

    /// Whether `path` is at or below this path, which may be a pattern.
    pub fn covers(&self, path: &Self) -> bool {
        self.0.len() <= path.0.len() && self.0.iter().zip(&path.0).all(|(own, other)| *own == Step::Any || own == other)
    }
}

impl FromIterator<Step> for FieldPath {
    fn from_iter<I: IntoIterator<Item = Step>>(steps: I) -> Self {
        Self(steps.into_iter().collect())
    }
}

impl fmt::Display for FieldPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let needs_quotes = |c: char| matches!(c, '.' | '[' | ']' | '"') || c.is_whitespace() || c.is_control();
        for (position, step) in self.0.iter().enumerate() {
            match step {
                Step::Key(key) if key.is_empty() || key.contains(needs_quotes) => {
                    write!(f, "[{}]", serde_json::Value::from(key.as_str()))?;
                }
                Step::Key(key) if position == 0 => f.write_str(key)?,
                Step::Key(key) => write!(f, ".{key}")?,
                Step::Index(index) => write!(f, "[{index}]")?,
                Step::Any => f.write_str("[*]")?,
            }
        }
        Ok(())
    }
}

impl FromStr for FieldPath {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut path = Self::ROOT;
        let mut rest = text;
        while !rest.is_empty() {
            let (step, after) = first_step(rest, path.is_root())
                .ok_or_else(|| format!("`{text}` is not a field path such as spec.containers[*].image"))?;
            path.push(step);
            rest = after;
        }
        super::check_path_length(path.0.len(), Span::NONE).map_err(|fault| fault.message)?;
        Ok(path)
    }
}

fn first_step(text: &str, at_start: bool) -> Option<(Step, &str)> {
    let Some(inside) = text.strip_prefix('[') else {
        let text = text.strip_prefix('.').or(at_start.then_some(text))?;
        let (key, rest) = text.split_at(text.find(['.', '[', ']']).unwrap_or(text.len()));
        return (!key.is_empty()).then(|| (key.into(), rest));
    };
    if inside.starts_with('"') {
        let mut strings = serde_json::Deserializer::from_str(inside).into_iter::<SmolStr>();
        let key = strings.next()?.ok()?;
        return Some((key.into(), inside[strings.byte_offset()..].strip_prefix(']')?));
    }
    let (index, rest) = inside.split_once(']')?;
    Some((if index == "*" { Step::Any } else { Step::Index(index.parse().ok()?) }, rest))
}

impl Serialize for FieldPath {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for FieldPath {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

impl Node {
    pub fn step(&self, step: &Step) -> Option<&Node> {
        match step {
            Step::Key(key) => self.get(key),
            Step::Index(index) => self.items().get(*index),
            Step::Any => None,
        }
    }

    pub fn at(&self, path: &FieldPath) -> Option<&Node> {
        path.0.iter().try_fold(self, Node::step)
    }

    pub fn at_mut(&mut self, path: &FieldPath) -> Option<&mut Node> {
        path.0.iter().try_fold(self, |node, step| match step {
            Step::Key(key) => node.get_mut(key),
            Step::Index(index) => node.as_list_mut()?.get_mut(*index),
            Step::Any => None,
        })
    }

    /// The value at `path`, made on the way: missing and null parents become maps, and a missing value null.
    /// `None`, with nothing changed, when something else is in the way.
    pub fn make(&mut self, path: &FieldPath) -> Option<&mut Node> {
        let (deepest, depth) = self.deepest(path);
        let missing = &path.0[depth..];
        let has_room = deepest.is_null() || deepest.as_map().is_some();
        let can_be_made = missing.is_empty() || (has_room && missing.iter().all(|step| step.as_key().is_some()));
        if !can_be_made {
            return None;
        }
        path.0.iter().try_fold(self, |node, step| match step {
            Step::Key(key) => {
                if node.is_null() {
                    *node = Node::empty_map();
                }
                let map = node.as_map_mut()?;
                if map.get(key).is_none() {
                    map.insert(key, Node::null());
                }
                map.get_mut(key)
            }
            Step::Index(index) => node.as_list_mut()?.get_mut(*index),
            Step::Any => None,
        })
    }

    /// Takes the value at `path` out of its map or list.
    pub fn remove(&mut self, path: &FieldPath) -> Option<Node> {
        self.at(path)?;
        let parent = self.at_mut(&path.parent()?)?;
        match path.0.last()? {
            Step::Key(key) => parent.as_map_mut()?.remove(key),
            Step::Index(index) => Some(parent.as_list_mut()?.remove(*index)),
            Step::Any => None,
        }
    }

    fn deepest(&self, path: &FieldPath) -> (&Node, usize) {
        let mut node = self;
        for (depth, step) in path.0.iter().enumerate() {
            match node.step(step) {
                Some(child) => node = child,
                None => return (node, depth),
            }
        }
        (node, path.0.len())
    }

    /// Every value that `pattern` matches, with its own path.
    pub fn select(&self, pattern: &FieldPath) -> Vec<(FieldPath, &Node)> {
        let mut found = Vec::new();
        self.select_into(&pattern.0, &mut FieldPath::default(), &mut found);
        found
    }

    fn select_into<'a>(&'a self, steps: &[Step], here: &mut FieldPath, found: &mut Vec<(FieldPath, &'a Node)>) {
        let Some((first, rest)) = steps.split_first() else {
            return found.push((here.clone(), self));
        };
        let mut descend = |step: Step, child: &'a Node| {
            here.push(step);
            child.select_into(rest, here, found);
            here.pop();
        };
        if *first == Step::Any {
            for (step, child) in self.children() {
                descend(step, child);
            }
        } else if let Some(child) = self.step(first) {
            descend(first.clone(), child);
        }
    }

    pub fn children(&self) -> impl Iterator<Item = (Step, &Node)> {
        let entries = self.entries().iter().map(|entry| (Step::Key(entry.key.text.clone()), &entry.value));
        entries.chain(self.items().iter().enumerate().map(|(index, item)| (Step::Index(index), item)))
    }

    /// Visits this value and all below it, parents first.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&FieldPath, &'a Node)) {
        self.walk_from(&mut FieldPath::default(), visit);
    }

    fn walk_from<'a>(&'a self, here: &mut FieldPath, visit: &mut impl FnMut(&FieldPath, &'a Node)) {
        visit(here, self);
        for (step, child) in self.children() {
            here.push(step);
            child.walk_from(here, visit);
            here.pop();
        }
    }

    /// The place to underline for `path`: a scalar itself, a collection's key, or else the nearest written parent.
    pub fn locate(&self, path: &FieldPath) -> Span {
        let mut node = self;
        let mut best = self.headline();
        for step in &path.0 {
            let Some(child) = node.step(step) else { break };
            let key =
                step.as_key().and_then(|key| node.as_map()?.entry(key)).map_or(Span::NONE, |entry| entry.key.span);
            let is_written_scalar = child.as_scalar().is_some() && child.span.start < child.span.end;
            best = if is_written_scalar { child.span } else { key.or(child.headline()).or(best) };
            node = child;
        }
        best
    }

    /// Like [`Node::locate`], but the key even where the value is a scalar.
    pub fn locate_key(&self, path: &FieldPath) -> Span {
        let entry = || self.at(&path.parent()?)?.as_map()?.entry(path.0.last()?.as_key()?);
        entry().map_or(Span::NONE, |entry| entry.key.span).or(self.locate(path))
    }

    /// A short span that stands for the value.
    fn headline(&self) -> Span {
        match &self.value {
            Value::Map(map) if !self.is_alias => map.entries.first().map_or(Span::NONE, |e| e.key.span).or(self.span),
            _ => self.span,
        }
    }

    /// The path of the innermost field whose text is at `offset`, in a tree as it was parsed.
    pub fn path_at(&self, offset: usize) -> FieldPath {
        let mut path = FieldPath::ROOT;
        let mut node = self;
        while !node.is_alias {
            let in_entry = |key: Span, value: Span| Span { start: key.start, ..value }.touches(offset);
            let entry = node.entries().iter().find(|entry| in_entry(entry.key.span, entry.value.span));
            let entry = entry.map(|entry| (Step::Key(entry.key.text.clone()), &entry.value));
            let item = || node.children().find(|(_, child)| child.span.touches(offset));
            let Some((step, child)) = entry.or_else(item) else { break };
            path.push(step);
            node = child;
        }
        path
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::fixture::{node, path};

    #[test]
    fn paths_read_back_as_they_print() {
        for text in ["spec.containers[0].image", r#"metadata.labels["example.com/ring"]"#, "a[*][2].b/c", r#"["a]\""]"#]
        {
            assert_eq!(path(text).to_string(), text);
        }
        for text in ["a..b", "a[", "a[x]", "a[0]b", "a]", &".a".repeat(201)] {
            assert!(text.parse::<FieldPath>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_pattern_selects_items_and_values() {
        let root = node("a: [{b: {x: 1}}, {c: 2}, {b: {z: 3}}]");
        let found: Vec<_> = root.select(&path("a[*].b[*]")).iter().map(|(path, _)| path.to_string()).collect();
        assert_eq!(found, ["a[0].b.x", "a[2].b.z"]);
    }

    #[test]
    fn making_a_path_never_overwrites_a_value() {
        let mut root = node("a:\nb: text");
        *root.make(&path("a.x.z")).unwrap() = Node::int(1);
        assert!(root.make(&path("b.x")).is_none() && root.make(&path("c[0]")).is_none());
        assert_eq!(root, node("a: {x: {z: 1}}\nb: text"));
    }

    #[test]
    fn places_and_paths_find_each_other() {
        let text = "spec:\n  list:\n  - name: web\n";
        let root = node(text);
        assert_eq!(&text[root.locate(&path("spec.list[0].name")).range()], "web");
        assert_eq!(&text[root.locate(&path("spec.missing")).range()], "spec");
        assert_eq!(root.path_at(text.find("ame").unwrap()), path("spec.list[0].name"));
    }
}
