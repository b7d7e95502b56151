//! A place in an object, written or not, with the words that rules are made of.
//!
//! A test of a value passes when the value is absent or of another type: that is for `required` and for decoding to say.

use std::fmt::Display;
use std::hash::Hash;
use std::ops::RangeInclusive;

use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use super::faults::{Fault, FaultKind, FaultLog, PathId, Problem};
use crate::cluster::Quantity;
use crate::manifest::syntax::{PORT_NAME, Syntax};
use crate::schema::Gate;
use crate::source::{Fix, nearest};
use crate::yaml::{Dialect, FieldPath, Node, ScalarKind, Step, Style};

#[derive(Clone, Copy)]
pub struct Field<'a> {
    pub log: &'a FaultLog,
    /// Null included.
    pub written: Option<&'a Node>,
    path_id: PathId,
}

/// Moving about, and reading.
impl<'a> Field<'a> {
    pub fn root(log: &'a FaultLog, node: &'a Node) -> Self {
        Self { log, written: Some(node), path_id: PathId::default() }
    }

    pub fn child(self, step: impl Into<Step>, written: Option<&'a Node>) -> Self {
        Self { written, path_id: self.log.extend(self.path_id, step.into()), ..self }
    }

    pub fn get(self, key: &'static str) -> Self {
        self.child(SmolStr::new_static(key), self.written.and_then(|node| node.get(key)))
    }

    pub fn step(self, step: impl Into<Step>) -> Self {
        let step = step.into();
        let written = self.written.and_then(|node| node.step(&step));
        self.child(step, written)
    }

    pub fn at(self, path: &FieldPath) -> Self {
        path.steps().iter().cloned().fold(self, Self::step)
    }

    /// The field under `key`, if it is set.
    pub fn find(self, key: &'static str) -> Option<Self> {
        let node = self.written?.get(key).filter(|node| !node.is_null())?;
        Some(self.child(SmolStr::new_static(key), Some(node)))
    }

    /// Those of the fields under `keys` that are set.
    pub fn each(self, keys: &[&'static str]) -> impl Iterator<Item = Self> {
        keys.iter().filter_map(move |key| self.find(key))
    }

    pub fn items(self) -> impl Iterator<Item = Self> + Clone {
        let items = self.written.map_or(&[][..], Node::items);
        items.iter().enumerate().map(move |(index, item)| self.child(index, Some(item)))
    }

    /// The item of this list whose `name` is `name`.
    pub fn item_named(self, name: &str) -> Option<Self> {
        let items = self.written?.items();
        let index = items.iter().position(|item| item.text_of("name") == Some(name))?;
        Some(self.child(index, items.get(index)))
    }

    pub fn entries(self) -> impl Iterator<Item = (&'a str, Self)> {
        let entries = self.written.map_or(&[][..], Node::entries).iter();
        entries.map(move |entry| (entry.key.text.as_str(), self.child(entry.key.text.clone(), Some(&entry.value))))
    }

    pub fn path(self) -> FieldPath {
        self.log.path(self.path_id)
    }

    pub fn node(self) -> Option<&'a Node> {
        self.written.filter(|node| !node.is_null())
    }

    pub fn is_set(self) -> bool {
        self.node().is_some()
    }

    /// Set to more than an empty string or list, which Go cannot tell from nothing.
    pub fn is_given(self) -> bool {
        self.node().is_some_and(|node| node.as_str() != Some("") && !node.as_list().is_some_and(<[Node]>::is_empty))
    }

    pub fn has(self, key: &'static str) -> bool {
        self.find(key).is_some_and(Self::is_given)
    }

    /// Empty unless it is a string.
    pub fn str(self) -> &'a str {
        self.written.and_then(Node::as_str).unwrap_or_default()
    }

    pub fn str_or(self, default: &'a str) -> &'a str {
        if self.is_given() { self.str() } else { default }
    }

    pub fn int(self) -> Option<i64> {
        self.written?.as_i64()
    }

    pub fn bool(self) -> Option<bool> {
        self.written?.as_bool()
    }

    pub fn is_true(self) -> bool {
        self.bool() == Some(true)
    }

    pub fn quantity(self) -> Option<Quantity> {
        Quantity::of(self.written?)
    }

    /// How many items or entries it has.
    pub fn count(self) -> usize {
        self.written.map_or(0, |node| node.items().len() + node.entries().len())
    }

    pub fn contains(self, text: &str) -> bool {
        self.written.is_some_and(|node| node.items().iter().any(|item| item.as_str() == Some(text)))
    }

    pub fn has_gate(self, gate: Gate) -> bool {
        gate.is_on(self.log.release)
    }

    /// The field under `key`, if it is set and the server does not drop it.
    pub fn find_gated(self, key: &'static str, gate: Gate) -> Option<Self> {
        self.find(key).filter(|_| self.has_gate(gate))
    }

    /// For numbers where zero stands for not set.
    pub fn nonzero(self) -> Self {
        Self { written: self.written.filter(|node| node.as_i64() != Some(0)), ..self }
    }
}

/// Finding fault.
impl Field<'_> {
    pub fn fault(self, kind: FaultKind, problem: Problem) -> Fault {
        Fault { path: self.path(), kind, problem, help: None, fix: None }
    }

    pub fn say(self, kind: FaultKind, problem: impl Display) {
        self.log.add(self.fault(kind, Problem::Text(problem.to_string())));
    }

    /// `problem` follows the field's name: "names no volume".
    pub fn fail_if(self, is_wrong: bool, problem: impl Display) {
        if is_wrong {
            self.say(FaultKind::Invalid, problem);
        }
    }

    pub fn lacks_if(self, is_lacking: bool, problem: impl Display) {
        if is_lacking {
            self.say(FaultKind::Missing, problem);
        }
    }

    /// `expectation` follows "must": "be positive".
    pub fn must(self, holds: bool, expectation: impl Display) -> Self {
        if !holds {
            self.log.add(self.fault(FaultKind::Invalid, Problem::Must(expectation.to_string())));
        }
        self
    }

    /// An edit of the value, if a file holds it right here.
    pub fn replacement(self, title: &str, text: String) -> Option<Fix> {
        let is_one_line = |node: &&Node| matches!(node.style, Style::Plain | Style::SingleQuoted | Style::DoubleQuoted);
        let node = self.written.filter(is_one_line).filter(|node| !node.is_alias && !node.span.is_none())?;
        Some(Fix::Replace { title: title.into(), span: node.span, text })
    }

    pub fn required(self) -> Self {
        self.lacks_if(!self.is_given(), "is required");
        self
    }

    pub fn each_required(self, keys: &[&'static str]) {
        for key in keys {
            self.get(key).required();
        }
    }

    /// `circumstance` is such as "when `type` is Local".
    pub fn required_if(self, applies: bool, circumstance: impl Display) -> Self {
        self.lacks_if(applies && !self.is_given(), format_args!("is required {circumstance}"));
        self
    }

    pub fn forbidden_if(self, applies: bool, circumstance: impl Display) -> Self {
        self.fail_if(applies && self.is_given(), format_args!("is not allowed {circumstance}"));
        self
    }

    /// Required in that circumstance, and not allowed in any other.
    pub fn exactly_if(self, applies: bool, circumstance: impl Display) -> Self {
        self.fail_if(!applies && self.is_given(), format_args!("is allowed only {circumstance}"));
        self.required_if(applies, circumstance)
    }

    /// For strings that may be left out, yet not left empty.
    pub fn not_empty(self) -> Self {
        self.fail_if(self.written.and_then(Node::as_str) == Some(""), "must not be empty");
        self
    }

    pub fn is(self, syntax: &Syntax) -> Self {
        self.must(self.str().is_empty() || (syntax.test)(self.str()), format_args!("be {}", syntax.description))
    }

    /// Each item of this list, where an empty one is at fault too.
    pub fn each_is(self, syntax: &Syntax) -> Self {
        for item in self.items() {
            item.required().is(syntax);
        }
        self
    }

    pub fn each_one_of(self, allowed: &[&str]) -> Self {
        for item in self.items() {
            item.required().one_of(allowed);
        }
        self
    }

    /// A number, or where the type allows it a name.
    pub fn port(self) -> Self {
        self.within(1..=65535).not_empty().is(&PORT_NAME)
    }

    pub fn key_is(self, key: &str, syntax: &Syntax) -> Self {
        if !(syntax.test)(key) {
            self.say(FaultKind::InvalidKey, format_args!("is not {}", syntax.description));
        }
        self
    }

    pub fn within(self, range: RangeInclusive<i64>) -> Self {
        let holds = self.int().is_none_or(|value| range.contains(&value));
        self.must(holds, format_args!("be from {} to {}", range.start(), range.end()))
    }

    pub fn at_least(self, least: i64) -> Self {
        self.must(self.int().is_none_or(|value| value >= least), format_args!("be at least {least}"))
    }

    pub fn at_most_bytes(self, most: usize) -> Self {
        self.fail_if(
            self.str().len() > most,
            format_args!("is {} bytes long, and the limit is {most}", self.str().len()),
        );
        self
    }

    pub fn at_most_items(self, most: usize) -> Self {
        self.fail_if(self.count() > most, format_args!("has {} items, and the limit is {most}", self.count()));
        self
    }

    pub fn one_of(self, allowed: &[&str]) -> Self {
        if !self.str().is_empty() && !allowed.contains(&self.str()) {
            self.log.add(self.not_among(allowed));
        }
        self
    }

    pub fn not_among(self, allowed: &[&str]) -> Fault {
        let mut fault = self.fault(FaultKind::Invalid, Problem::Must(format!("be {}", alternatives(allowed))));
        let is_word = |text: &&str| text.len() > 1 && text.starts_with(char::is_alphabetic);
        if let Some(meant) = nearest(self.str(), allowed.iter().copied()).filter(is_word) {
            fault.help = Some(format!("did you mean `{meant}`?"));
            let is_plain = ScalarKind::of_plain(meant, Dialect::Kubectl) == ScalarKind::String;
            let text = if is_plain { meant.into() } else { format!("{meant:?}") };
            fault.fix = self.replacement(&format!("Change to `{meant}`"), text);
        }
        fault
    }

    pub fn at_most_one(self, keys: &[&'static str]) -> Self {
        let mut given = keys.iter().filter(|key| self.has(key));
        if let (Some(first), Some(second)) = (given.next(), given.next()) {
            self.get(second).say(FaultKind::Invalid, format_args!("is not allowed together with `{first}`"));
        }
        self
    }

    pub fn at_least_one(self, keys: &[&'static str]) -> Self {
        if !keys.iter().any(|key| self.has(key)) {
            self.say(FaultKind::Missing, format_args!("needs {}", alternatives(keys)));
        }
        self
    }

    pub fn exactly_one(self, keys: &[&'static str]) -> Self {
        self.at_most_one(keys).at_least_one(keys)
    }

    /// No two items of this list have the same text under `key`.
    pub fn unique(self, key: &'static str) -> Self {
        if self.count() > 1 {
            distinct_texts(self.items().map(|item| item.get(key)));
        }
        self
    }
}

pub fn distinct_texts<'a>(fields: impl Iterator<Item = Field<'a>>) {
    distinct(fields.filter(|field| !field.str().is_empty()).map(|field| (field.str(), field)), "is used twice");
}

/// Finds fault with each field whose identity came before.
pub fn distinct<'a, K: Eq + Hash>(fields: impl Iterator<Item = (K, Field<'a>)>, problem: impl Display) {
    let mut seen = FxHashSet::default();
    fields.for_each(|(identity, field)| field.fail_if(!seen.insert(identity), &problem));
}

/// "`a`, `b` or `c`", cut short if there are many.
pub fn alternatives(words: &[&str]) -> String {
    const SHOWN: usize = 12;
    let quote = |word: &&str| if word.is_empty() { "empty".into() } else { format!("`{word}`") };
    let mut quoted: Vec<_> = words.iter().take(SHOWN).map(quote).collect();
    if words.len() > SHOWN {
        quoted.push(format!("{} more", words.len() - SHOWN));
    }
    let last = quoted.pop().unwrap_or_default();
    if quoted.is_empty() { last } else { format!("{} or {last}", quoted.join(", ")) }
}
