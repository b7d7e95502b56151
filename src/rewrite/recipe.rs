//! The rewrites that the user is trying out.

use std::fmt;
use std::sync::Arc;

use smol_str::SmolStr;

use crate::manifest::{Cause, RuleId};

/// One per RECIPE flag.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RuleKind {
    Image,
    Registry,
    NamePrefix,
    NameSuffix,
    Rename,
    Namespace,
    Replicas,
    Label,
    SelectorLabel,
    Annotation,
    Var,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Rule {
    Image { old: SmolStr, new: SmolStr },
    Registry { old: SmolStr, new: SmolStr },
    NamePrefix(SmolStr),
    NameSuffix(SmolStr),
    Rename { kind: SmolStr, old: SmolStr, new: SmolStr },
    Namespace(SmolStr),
    Replicas { name: SmolStr, count: u32 },
    Label { key: SmolStr, value: SmolStr },
    SelectorLabel { key: SmolStr, value: SmolStr },
    Annotation { key: SmolStr, value: SmolStr },
    Var { name: SmolStr, value: SmolStr },
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Recipe {
    pub rules: Vec<Rule>,
}

impl Recipe {
    pub fn is_empty(&self) -> bool {
        self.rules.is_empty()
    }

    pub fn has(&self, kind: RuleKind) -> bool {
        self.rules.iter().any(|rule| rule.kind() == kind)
    }

    pub fn iter(&self) -> impl Iterator<Item = (RuleId, &Rule)> {
        self.rules.iter().enumerate().map(|(index, rule)| (RuleId(index), rule))
    }

    /// Reads `--flag argument` pairs.
    #[cfg(test)]
    pub fn of_flags(flags: &str) -> Self {
        let rule = |text: &str| {
            let (flag, argument) = text.trim().split_once(' ').unwrap();
            RuleKind::ALL.into_iter().find(|kind| kind.flag() == flag).unwrap().parse(argument).unwrap()
        };
        Self { rules: flags.split("--").skip(1).map(rule).collect() }
    }
}

impl RuleKind {
    pub const ALL: [Self; 11] = [
        Self::Image,
        Self::Registry,
        Self::NamePrefix,
        Self::NameSuffix,
        Self::Rename,
        Self::Namespace,
        Self::Replicas,
        Self::Label,
        Self::SelectorLabel,
        Self::Annotation,
        Self::Var,
    ];

    /// The flag without its dashes, which is also the key in a saved recipe.
    pub fn flag(self) -> &'static str {
        self.spelling().0
    }

    /// The form of the flag's argument, such as `OLD=NEW`.
    pub fn form(self) -> &'static str {
        self.spelling().1
    }

    pub fn purpose(self) -> &'static str {
        match self {
            Self::Image => "Replace an image; NEW is name, name:tag, name@digest or :tag",
            Self::Registry => "Move images to another registry",
            Self::NamePrefix => "Put a prefix before every name, and in the references to it",
            Self::NameSuffix => "Put a suffix after every name, and in the references to it",
            Self::Rename => "Rename one object and the references to it",
            Self::Namespace => "Move the objects to a namespace",
            Self::Replicas => "Set a workload's replica count",
            Self::Label => "Label objects and pod templates",
            Self::SelectorLabel => "Label objects, pod templates and selectors",
            Self::Annotation => "Annotate objects and pod templates",
            Self::Var => "Replace $(NAME) with a value",
        }
    }

    fn spelling(self) -> (&'static str, &'static str) {
        match self {
            Self::Image => ("image", "OLD=NEW"),
            Self::Registry => ("registry", "OLD=NEW"),
            Self::NamePrefix => ("name-prefix", "PREFIX"),
            Self::NameSuffix => ("name-suffix", "SUFFIX"),
            Self::Rename => ("rename", "KIND/OLD=NEW"),
            Self::Namespace => ("namespace", "NAMESPACE"),
            Self::Replicas => ("replicas", "NAME=COUNT"),
            Self::Label => ("label", "KEY=VALUE"),
            Self::SelectorLabel => ("selector-label", "KEY=VALUE"),
            Self::Annotation => ("annotation", "KEY=VALUE"),
            Self::Var => ("var", "NAME=VALUE"),
        }
    }

    /// Reads the flag's argument.
    pub fn parse(self, argument: &str) -> Result<Rule, String> {
        let rule = self.try_parse(argument).ok_or_else(|| format!("expected {}", self.spelling().1))?;
        super::argument::check(&rule)?;
        Ok(rule)
    }

    fn try_parse(self, argument: &str) -> Option<Rule> {
        let filled = |text: &str| (!text.is_empty()).then(|| SmolStr::from(text));
        let (left, right) = argument.split_once('=').map_or((None, ""), |(left, right)| (filled(left), right));
        Some(match self {
            Self::Image => Rule::Image { old: left?, new: filled(right)? },
            Self::Registry => Rule::Registry { old: left?, new: filled(right)? },
            Self::NamePrefix => Rule::NamePrefix(filled(argument)?),
            Self::NameSuffix => Rule::NameSuffix(filled(argument)?),
            Self::Namespace => Rule::Namespace(filled(argument)?),
            Self::Rename => {
                let (kind, old) = left.as_ref()?.split_once('/')?;
                Rule::Rename { kind: filled(kind)?, old: filled(old)?, new: filled(right)? }
            }
            Self::Replicas => Rule::Replicas { name: left?, count: right.parse().ok()? },
            Self::Label => Rule::Label { key: left?, value: right.into() },
            Self::SelectorLabel => Rule::SelectorLabel { key: left?, value: right.into() },
            Self::Annotation => Rule::Annotation { key: left?, value: right.into() },
            Self::Var => Rule::Var { name: left?, value: right.into() },
        })
    }
}

impl Rule {
    pub fn kind(&self) -> RuleKind {
        match self {
            Self::Image { .. } => RuleKind::Image,
            Self::Registry { .. } => RuleKind::Registry,
            Self::NamePrefix(_) => RuleKind::NamePrefix,
            Self::NameSuffix(_) => RuleKind::NameSuffix,
            Self::Rename { .. } => RuleKind::Rename,
            Self::Namespace(_) => RuleKind::Namespace,
            Self::Replicas { .. } => RuleKind::Replicas,
            Self::Label { .. } => RuleKind::Label,
            Self::SelectorLabel { .. } => RuleKind::SelectorLabel,
            Self::Annotation { .. } => RuleKind::Annotation,
            Self::Var { .. } => RuleKind::Var,
        }
    }

    pub fn cause(&self, id: RuleId) -> Arc<Cause> {
        Cause::of_rule(self.to_string(), id)
    }

    /// The inverse of [`RuleKind::parse`].
    pub fn argument(&self) -> String {
        match self {
            Self::NamePrefix(text) | Self::NameSuffix(text) | Self::Namespace(text) => text.to_string(),
            Self::Image { old, new } | Self::Registry { old, new } => format!("{old}={new}"),
            Self::Rename { kind, old, new } => format!("{kind}/{old}={new}"),
            Self::Replicas { name, count } => format!("{name}={count}"),
            Self::Label { key, value } | Self::SelectorLabel { key, value } | Self::Annotation { key, value } => {
                format!("{key}={value}")
            }
            Self::Var { name, value } => format!("{name}={value}"),
        }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "--{} {}", self.kind().flag(), self.argument())
    }
}
