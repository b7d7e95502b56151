//! A rule as it is being typed.

use crate::rewrite::{Rule, RuleKind};

#[derive(Clone, Debug, PartialEq)]
pub struct Draft {
    /// Keeps a field's focus when the rule above it is removed.
    pub id: usize,
    pub kind: RuleKind,
    /// What stands before and after the `=`; a rule without one uses only the first.
    pub fields: [String; 2],
}

/// How the panel presents one kind of rule.
pub struct Form {
    pub title: &'static str,
    /// The name and the hint of each field.
    pub fields: &'static [(&'static str, &'static str)],
}

pub const SECTIONS: [(&str, &[RuleKind]); 4] = [
    ("Images", &[RuleKind::Image, RuleKind::Registry]),
    ("Names", &[RuleKind::NamePrefix, RuleKind::NameSuffix, RuleKind::Rename, RuleKind::Namespace]),
    ("Labels", &[RuleKind::Label, RuleKind::SelectorLabel, RuleKind::Annotation]),
    ("Values", &[RuleKind::Replicas, RuleKind::Var]),
];

pub fn form(kind: RuleKind) -> Form {
    let (title, fields): (_, &'static [_]) = match kind {
        RuleKind::Image => ("Image", &[("Old image", "image"), ("New image", ":tag, or name:tag")]),
        RuleKind::Registry => ("Registry", &[("Old registry", "docker.io"), ("New registry", "mirror.example.com")]),
        RuleKind::NamePrefix => ("Prefix", &[("Name prefix", "dev-")]),
        RuleKind::NameSuffix => ("Suffix", &[("Name suffix", "-v2")]),
        RuleKind::Rename => ("Rename", &[("Object to rename", "Kind/name"), ("New name", "new name")]),
        RuleKind::Namespace => ("Namespace", &[("New namespace", "staging")]),
        RuleKind::Replicas => ("Replicas", &[("Workload", "name"), ("Replica count", "3")]),
        RuleKind::Label => ("Label", &[("Label key", "key"), ("Label value", "value")]),
        RuleKind::SelectorLabel => ("Selector label", &[("Selector key", "key"), ("Selector value", "value")]),
        RuleKind::Annotation => ("Annotation", &[("Annotation key", "key"), ("Annotation value", "value")]),
        RuleKind::Var => ("Variable", &[("Variable name", "NAME"), ("Variable value", "value")]),
    };
    Form { title, fields }
}

impl Draft {
    pub fn of(id: usize, rule: &Rule) -> Self {
        let argument = rule.argument();
        let (first, second) = argument.split_once('=').unwrap_or((&argument, ""));
        Self { id, kind: rule.kind(), fields: [first.to_owned(), second.to_owned()] }
    }

    /// The new image, if it looks like a tag without its colon. As it stands it would replace the image's name.
    pub fn bare_tag(&self) -> Option<&str> {
        let new = self.fields[1].trim();
        let is_version = new.strip_prefix('v').unwrap_or(new).starts_with(|first: char| first.is_ascii_digit());
        (self.kind == RuleKind::Image && (is_version || new == "latest") && !new.contains(['/', ':', '@']))
            .then_some(new)
    }

    /// `None` until there is something to judge.
    pub fn rule(&self) -> Option<Result<Rule, String>> {
        let fields: Vec<_> = self.fields[..form(self.kind).fields.len()].iter().map(|field| field.trim()).collect();
        let rule = self.kind.parse(&fields.join("="));
        let is_begun = |field: &&str| !matches!(*field, "" | ":" | "@");
        (rule.is_ok() || fields.iter().all(is_begun)).then_some(rule)
    }
}
