//! The part of a workspace that the window shows.

use std::fmt;

use indexmap::IndexMap;

use super::scene::Model;
use crate::deploy::{Environment, TargetKey, TargetKind};
use crate::model::{Settings, Snapshot};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Scope {
    Everything,
    Environment(Environment),
    /// Without an environment, each target of this id.
    Target(TargetKey),
}

/// A scope as a list offers it.
pub struct Choice {
    pub scope: Scope,
    /// Without the environment, for a list that nests.
    pub name: String,
    pub title: String,
    pub tool: Option<TargetKind>,
    pub target_count: usize,
}

impl Scope {
    /// Everything, then each environment followed by its targets, then the targets without one.
    pub fn choices(model: &Model) -> Vec<Choice> {
        let group = |scope: Self, name: String, target_count| Choice {
            scope,
            title: name.clone(),
            name,
            tool: None,
            target_count,
        };
        let mut by_environment = IndexMap::<_, Vec<_>>::new();
        for target in model.snapshot.targets() {
            by_environment.entry(&target.environment).or_default().push(target);
        }
        by_environment.sort_by_cached_key(|environment, _| environment.is_none());
        let mut choices = vec![group(Self::Everything, "Everything".into(), model.snapshot.all.len())];
        for (environment, targets) in by_environment {
            choices.extend(
                environment.clone().map(|it| group(Self::Environment(it.clone()), it.to_string(), targets.len())),
            );
            choices.extend(targets.into_iter().map(|target| Choice {
                scope: Self::Target(target.key()),
                name: model.target_name(target),
                title: model.target_title(target),
                tool: Some(target.kind),
                target_count: 1,
            }));
        }
        choices
    }

    /// What a snapshot shows, which is more than its settings ask for if they name something that is gone.
    pub fn of(snapshot: &Snapshot) -> Self {
        let Settings { target, environment, .. } = &*snapshot.settings;
        let shown = || snapshot.built.iter().map(|built| &built.target);
        let environment =
            environment.clone().filter(|wanted| shown().all(|it| it.environment.as_ref() == Some(wanted)));
        match shown().next() {
            Some(first) if target.is_some() && shown().all(|it| it.id == first.id) => {
                let environment = first.environment.clone().filter(|_| snapshot.built.len() == 1);
                Self::Target(TargetKey { environment, id: first.id.clone() })
            }
            _ => environment.map_or(Self::Everything, Self::Environment),
        }
    }

    /// Each scope starts with its targets' own modes.
    pub fn write_into(&self, settings: &mut Settings, snapshot: &Snapshot) {
        settings.mode = None;
        (settings.environment, settings.target) = match self {
            Self::Everything => (None, None),
            Self::Environment(environment) => (Some(environment.clone()), None),
            Self::Target(key) => {
                let selector = snapshot.find(key).map_or_else(|| key.id.0.as_str().into(), |it| it.target.selector());
                (key.environment.clone(), Some(selector))
            }
        };
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Everything => f.write_str("everything"),
            Self::Environment(environment) => environment.fmt(f),
            Self::Target(key) => key.fmt(f),
        }
    }
}
