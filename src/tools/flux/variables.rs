//! The variables of one Kustomization, and how sure we are of each.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use smol_str::SmolStr;

use crate::manifest::Object;
use crate::source::Span;
use crate::yaml::{Entry, Node};

/// Sources are added in Flux's order, and later ones win.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Variables {
    defined: BTreeMap<SmolStr, Variable>,
    /// The last source that we do not have, which may set any variable.
    absent: Option<Source>,
    sources: usize,
    reveals_secrets: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    value: Setting,
    /// Where the value is written.
    pub span: Span,
    pub source: Source,
}

#[derive(Clone, PartialEq)]
enum Setting {
    Text(SmolStr),
    Secret(SmolStr),
    /// Encrypted, or fetched in the cluster.
    Unreadable,
}

impl std::fmt::Debug for Setting {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(if let Self::Text(text) = self { text } else { "…" })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    /// For messages: `ConfigMap site-facts`.
    pub label: SmolStr,
    /// Where the Kustomization names it.
    pub span: Span,
    position: usize,
}

#[derive(Clone, Copy)]
pub enum Lookup<'a> {
    Known(&'a str),
    /// A source that we do not have may set it. Otherwise it has this value.
    Overridable(Option<&'a str>),
    /// It is set, to a value that we cannot read or must not show.
    Hidden,
    Unset,
}

impl Variables {
    /// A Secret's values are substituted only in manifests that are printed for a cluster.
    pub fn revealing_secrets(self, reveals_secrets: bool) -> Self {
        Self { reveals_secrets, ..self }
    }

    fn next_source(&mut self, label: &str, span: Span) -> Source {
        self.sources += 1;
        Source { label: label.into(), span, position: self.sources }
    }

    fn define(&mut self, entry: &Entry, value: Setting, source: &Source) {
        let span = entry.value.span.or(entry.key.span).or(source.span);
        self.defined.insert(entry.key.text.clone(), Variable { value, span, source: source.clone() });
    }

    /// A mapping of names to values.
    pub fn add_values(&mut self, values: &Node, label: &str, span: Span) {
        let source = self.next_source(label, span);
        for entry in values.entries() {
            let text = entry.value.text().unwrap_or_default();
            let value = if is_encrypted(text) { Setting::Unreadable } else { Setting::Text(on_one_line(text)) };
            self.define(entry, value, &source);
        }
    }

    pub fn add_secret(&mut self, secret: &Object, label: &str, span: Span) {
        let source = self.next_source(label, span);
        for field in ["data", "stringData"] {
            for entry in secret.root().get(field).map_or(&[][..], Node::entries) {
                let written = entry.value.text().unwrap_or_default();
                let text = if field == "data" { decoded(written) } else { Some(written.to_owned()) };
                let readable = text.filter(|text| !is_encrypted(text));
                self.define(
                    entry,
                    readable.map_or(Setting::Unreadable, |text| Setting::Secret(on_one_line(&text))),
                    &source,
                );
            }
        }
    }

    /// A source whose keys are in the files and whose values are not.
    pub fn add_names(&mut self, names: impl IntoIterator<Item = (SmolStr, Span)>, label: &str, span: Span) {
        let source = self.next_source(label, span);
        for (name, span) in names {
            self.defined.insert(name, Variable { value: Setting::Unreadable, span, source: source.clone() });
        }
    }

    pub fn add_absent(&mut self, label: &str, span: Span) {
        self.absent = Some(self.next_source(label, span));
    }

    /// The user's word on a variable. It counts unless the files settle the value.
    pub fn assume(&mut self, name: &str, value: &str, label: &str, span: Span) {
        if self.unseen_source(name).is_some() || !self.defined.contains_key(name) {
            let source = self.next_source(label, span);
            self.defined.insert(name.into(), Variable { value: Setting::Text(on_one_line(value)), span, source });
        }
    }

    /// With no variable at all, Flux does not even apply defaults.
    pub fn is_empty(&self) -> bool {
        self.defined.is_empty() && self.absent.is_none()
    }

    pub fn get(&self, name: &str) -> Option<&Variable> {
        self.defined.get(name)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Variable)> {
        self.defined.iter().map(|(name, variable)| (name.as_str(), variable))
    }

    pub fn lookup(&self, name: &str) -> Lookup<'_> {
        let value = match self.get(name).map(|variable| &variable.value) {
            None => None,
            Some(Setting::Text(text)) => Some(text.as_str()),
            Some(Setting::Secret(text)) if self.reveals_secrets => Some(text.as_str()),
            Some(Setting::Secret(_) | Setting::Unreadable) => return Lookup::Hidden,
        };
        if self.unseen_source(name).is_some() {
            Lookup::Overridable(value)
        } else {
            value.map_or(Lookup::Unset, Lookup::Known)
        }
    }

    /// Whether Flux has, or may have, a value for it that is not shown.
    pub fn is_withheld(&self, name: &str) -> bool {
        matches!(self.lookup(name), Lookup::Hidden | Lookup::Overridable(_))
    }

    /// The variables that a readable Secret sets on both sides, to different values.
    pub fn changed_secrets<'a>(&'a self, former: &'a Self) -> impl Iterator<Item = &'a str> {
        let is_changed = |name: &str, now: &Setting| match (now, former.get(name).map(|variable| &variable.value)) {
            (Setting::Secret(now), Some(Setting::Secret(before))) => now != before,
            _ => false,
        };
        self.iter().filter(move |(name, variable)| is_changed(name, &variable.value)).map(|(name, _)| name)
    }

    /// The source that decides the variable's value, if we cannot see into it.
    pub fn unseen_source(&self, name: &str) -> Option<&Source> {
        let variable = self.get(name);
        if let Some(Variable { value: Setting::Unreadable, source, .. }) = variable {
            return Some(source);
        }
        self.absent.as_ref().filter(|absent| variable.is_none_or(|variable| variable.source.position < absent.position))
    }
}

fn is_encrypted(text: &str) -> bool {
    text.contains("ENC[AES256_GCM,")
}

fn on_one_line(text: &str) -> SmolStr {
    text.replace('\n', "").into()
}

fn decoded(base64: &str) -> Option<String> {
    String::from_utf8(STANDARD.decode(base64.replace(['\n', '\r'], "")).ok()?).ok()
}
