//! What a declaration may look up besides its own object. Each lookup is recorded, like each read of a file.

use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::summary::{Answered, Summaries, Summary};
use super::{Environment, Layout, Repository, Stage, Target, TargetId, TargetKey};
use crate::manifest::{GroupKind, Object};
use crate::tools::Programs;
use crate::yaml::Documents;

pub struct Surroundings<'a> {
    pub documents: &'a dyn Documents,
    /// For what has been fetched. A change to that outdates every declaration, so these lookups are not recorded.
    pub programs: &'a dyn Programs,
    pub repository: &'a Repository,
    pub layout: &'a Layout,
    /// The folder that holds the opened paths, from which the ids of found targets start.
    pub opened: &'a std::path::Path,
    pub(super) deployed: &'a Deployed,
    pub(super) lookups: &'a Mutex<Vec<Lookup>>,
}

/// In each method, no environment means anywhere in the workspace.
impl Surroundings<'_> {
    /// An object with no namespace counts as being in any, if none is in the very one.
    pub fn find(
        &self,
        environment: Option<&Environment>,
        (group, kind): (&str, &str),
        namespace: Option<&str>,
        name: &str,
    ) -> Option<Arc<Object>> {
        let first = |filter| self.objects(environment, GroupKind::new(group, kind), filter).into_iter().next();
        first(Filter::Placed(name.into(), namespace.map(Into::into))).or_else(|| match namespace {
            Some(_) => first(Filter::Placed(name.into(), None)),
            None => first(Filter::Named(name.into())),
        })
    }

    /// Like [`Surroundings::find`] in the target's environment, but an object of the target itself comes first.
    /// Where there is no environment, that keeps an overlay from being served by its alternative.
    pub fn find_for(
        &self,
        target: &Target,
        (group, kind): (&str, &str),
        namespace: Option<&str>,
        name: &str,
    ) -> Option<Arc<Object>> {
        let (environment, holder) = (target.environment.clone(), Some(target.id.clone()));
        let filter = Filter::Placed(name.into(), namespace.map(Into::into));
        let own =
            self.look_up(Query { environment, holder, kind: GroupKind::new(group, kind), filter }).into_iter().next();
        own.or_else(|| self.find(target.environment.as_ref(), (group, kind), namespace, name))
    }

    /// In the order of the tree.
    pub fn all(&self, environment: Option<&Environment>, (group, kind): (&str, &str)) -> Vec<Arc<Object>> {
        self.objects(environment, GroupKind::new(group, kind), Filter::All)
    }

    /// Whether a gap may hold an object that was not found in this namespace.
    pub fn may_be_hidden(&self, environment: Option<&Environment>, namespace: Option<&str>) -> bool {
        let answer = self.deployed.may_hide(environment, namespace);
        self.record(Lookup::Hidden(environment.cloned(), namespace.map(Into::into), answer));
        answer
    }

    /// For what would take a look at every object of a kind. Only a change of the answer outdates the declaration.
    pub(super) fn ask<S: Summary, A: Clone + PartialEq + Send + Sync + 'static>(
        &self,
        question: impl Fn(&S) -> A + Send + Sync + 'static,
    ) -> A {
        let answer = question(&self.deployed.summaries.get(&self.deployed.stages));
        self.record(Lookup::Summary(Answered::new(question, answer.clone())));
        answer
    }

    fn objects(&self, environment: Option<&Environment>, kind: GroupKind, filter: Filter) -> Vec<Arc<Object>> {
        self.look_up(Query { environment: environment.cloned(), holder: None, kind, filter })
    }

    fn look_up(&self, query: Query) -> Vec<Arc<Object>> {
        let answer = self.deployed.answer(&query);
        self.record(Lookup::Objects(query, answer.clone()));
        answer
    }

    fn record(&self, lookup: Lookup) {
        self.lookups.lock().unwrap_or_else(PoisonError::into_inner).push(lookup);
    }
}

#[derive(Debug)]
pub(super) struct Query {
    environment: Option<Environment>,
    /// The only target to look in.
    holder: Option<TargetId>,
    kind: GroupKind,
    filter: Filter,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Filter {
    All,
    Named(SmolStr),
    /// By name and namespace.
    Placed(SmolStr, Option<SmolStr>),
}

/// A question with the answer that it got.
#[derive(Debug)]
pub(super) enum Lookup {
    Objects(Query, Vec<Arc<Object>>),
    Hidden(Option<Environment>, Option<SmolStr>, bool),
    Summary(Answered),
}

impl Lookup {
    pub fn holds_in(&self, deployed: &Deployed) -> bool {
        match self {
            Self::Objects(query, then) => {
                let now = deployed.answer(query);
                now.len() == then.len() && now.iter().zip(then).all(|(a, b)| is_identical(a, b))
            }
            Self::Summary(answered) => answered.holds(&deployed.summaries, &deployed.stages),
            Self::Hidden(environment, namespace, then) => {
                deployed.may_hide(environment.as_ref(), namespace.as_deref()) == *then
            }
        }
    }
}

pub(super) fn is_identical(a: &Arc<Object>, b: &Arc<Object>) -> bool {
    Arc::ptr_eq(a, b) || a.span() == b.span() && a.root().is_identical(b.root())
}

type Placed = (TargetKey, Arc<Object>);

/// The objects of the targets that are known so far.
#[derive(Default)]
pub(super) struct Deployed {
    stages: Vec<Arc<Stage>>,
    by_kind: Mutex<FxHashMap<GroupKind, Arc<OfKind>>>,
    summaries: Summaries,
}

type OfKind = FxHashMap<Filter, Vec<Placed>>;

impl Deployed {
    pub fn new(stages: Vec<Arc<Stage>>) -> Self {
        Self { stages, ..Self::default() }
    }

    fn answer(&self, query: &Query) -> Vec<Arc<Object>> {
        let of_kind = self.of_kind(&query.kind);
        let within = of_kind.get(&query.filter).into_iter().flatten().filter(|(own, _)| {
            (query.environment.is_none() || own.environment == query.environment)
                && query.holder.as_ref().is_none_or(|holder| *holder == own.id)
        });
        within.map(|(_, object)| object.clone()).collect()
    }

    fn of_kind(&self, id: &GroupKind) -> Arc<OfKind> {
        let index = || {
            let mut of_kind = OfKind::default();
            for stage in &self.stages {
                for object in stage.objects_of_kind(&id.group, &id.kind) {
                    let placed = Filter::Placed(object.name().into(), object.namespace().map(Into::into));
                    for filter in [Filter::All, Filter::Named(object.name().into()), placed] {
                        of_kind.entry(filter).or_default().push((stage.target.key(), object.clone()));
                    }
                }
            }
            Arc::new(of_kind)
        };
        self.by_kind.lock().unwrap_or_else(PoisonError::into_inner).entry(id.clone()).or_insert_with(index).clone()
    }

    fn may_hide(&self, environment: Option<&Environment>, namespace: Option<&str>) -> bool {
        let within =
            self.stages.iter().filter(|it| environment.is_none() || it.target.environment.as_ref() == environment);
        within.flat_map(|stage| &stage.build.gaps).any(|gap| gap.hides.covers(namespace))
    }
}
