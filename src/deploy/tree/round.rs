//! One breadth-first walk from the found targets through all that is declared.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::TreeNode;
use super::cache::{Declaration, Within, Worker};
use super::coverage::Coverage;
use crate::deploy::declare::TOOLS;
use crate::deploy::surroundings::Deployed;
use crate::deploy::{Declared, Repository, Stage, Target, TargetKey};
use crate::manifest::Object;
use crate::source::{Code, Finding, Span, limits, map_in_turn};
use crate::tools::{Gap, GapCause, Hides};

#[derive(Default)]
pub(super) struct Round {
    /// What is left of each found target.
    found: Vec<Option<TreeNode>>,
    declared: IndexMap<TargetKey, Visited, FxBuildHasher>,
    unattached: Declared,
    coverage: Coverage,
    /// The found objects that declare a target which deploys them, as an app of apps may.
    self_deploying: FxHashSet<Span>,
    pub is_past_limit: bool,
}

struct Visited {
    node: TreeNode,
    parent: Option<Holder>,
    depth: usize,
}

/// A target by its position among the found or the declared ones.
#[derive(Clone, Copy)]
enum Holder {
    Found(usize),
    Declared(usize),
}

/// An object that may declare targets.
struct Declarer {
    tool: usize,
    holder: Holder,
    object: Arc<Object>,
}

type Outcome = (Option<Declarer>, Arc<Declaration>);

struct Walk<'a> {
    found: &'a [Arc<Stage>],
    worker: &'a Worker<'a>,
    repository: &'a Repository,
    last: &'a Round,
    round: Round,
    outcomes: Vec<Outcome>,
    objects: AtomicUsize,
}

impl Round {
    pub fn of_found(found: &[Arc<Stage>]) -> Self {
        Self { found: found.iter().map(|stage| Some(TreeNode::of(stage.clone()))).collect(), ..Self::default() }
    }

    pub fn stages(&self) -> impl Iterator<Item = &Arc<Stage>> {
        self.found.iter().flatten().chain(self.declared.values().map(|visited| &visited.node)).map(|node| &node.stage)
    }

    pub fn ends_like(&self, other: &Self) -> bool {
        self.stages().map(Arc::as_ptr).eq(other.stages().map(Arc::as_ptr))
    }

    pub fn next(&self, found: &[Arc<Stage>], worker: &Worker<'_>, repository: &Repository) -> Self {
        let (coverage, self_deploying) = (Coverage::of_found(found), self.self_deploying.clone());
        let round = Self { coverage, self_deploying, ..Self::default() };
        Walk { found, worker, repository, last: self, round, outcomes: Vec::new(), objects: 0.into() }.run()
    }

    /// Each parent before its children, and the declared trees before the targets that only the files give.
    pub fn into_nodes(self) -> (Vec<TreeNode>, Declared, Coverage) {
        let mut children = FxHashMap::<_, Vec<_>>::default();
        for Visited { node, .. } in self.declared.into_values() {
            children.entry(node.target.parent.clone()).or_default().push(node);
        }
        let mut tops = children.remove(&None).unwrap_or_default();
        tops.extend(self.found.into_iter().flatten());
        let mut nodes = Vec::new();
        let mut pending: Vec<_> = tops.into_iter().rev().collect();
        while let Some(node) = pending.pop() {
            pending.extend(children.remove(&Some(node.target.key())).into_iter().flatten().rev());
            nodes.push(node);
        }
        (nodes, self.unattached, self.coverage)
    }
}

impl Walk<'_> {
    fn run(mut self) -> Round {
        let documents = self.worker.request.template.documents;
        let found = self.found;
        let is_covered = |coverage: &Coverage, declarer: &Declarer| match declarer.holder {
            Holder::Found(position) => coverage.has_object(&found[position].target, &declarer.object, documents),
            Holder::Declared(_) => false,
        };
        let all = found.iter().enumerate().flat_map(|(position, stage)| declarers(Holder::Found(position), stage));
        let (covered, free): (Vec<_>, Vec<_>) = all.partition(|declarer| is_covered(&self.last.coverage, declarer));
        let deployed = self.deployed();
        let within = Within { deployed: &deployed, repository: self.repository };
        let entries = (0..TOOLS.len()).map(|tool| (None, self.worker.entries(tool, found, within))).collect();
        let mut pending = self.adopt(entries);
        let (free, claimed) = self.without_claimed(free, within);
        pending.extend(free);
        self.follow(pending);

        // What the last round deployed and this one has not reached was deployed only through itself.
        let (mut starters, mut others): (Vec<_>, Vec<_>) =
            covered.into_iter().partition(|declarer| self.last.self_deploying.contains(&declarer.object.span()));
        starters.retain(|declarer| !is_covered(&self.round.coverage, declarer));
        self.follow(starters);
        others.extend(claimed);
        others.retain(|declarer| !is_covered(&self.round.coverage, declarer));
        self.follow(others);

        let remainder = |stage: &Arc<Stage>| self.round.coverage.remainder(&stage.target, documents);
        self.round.found = map_in_turn(found, |stage| Some(TreeNode::of(self.worker.stage(&remainder(stage)?))));
        for (declarer, declaration) in std::mem::take(&mut self.outcomes) {
            if !declarer.as_ref().is_some_and(|declarer| is_covered(&self.round.coverage, declarer)) {
                self.report(declarer.map(|declarer| declarer.holder), &declaration.declared);
            }
        }
        self.set_parents();
        self.round
    }

    /// Sets aside the objects of the folders that another found target declares, as an app of apps does. Followed at
    /// once, all that they declare would be built, only to be built again below its real parent.
    fn without_claimed(&self, free: Vec<Declarer>, within: Within<'_>) -> (Vec<Declarer>, Vec<Declarer>) {
        let declarations =
            map_in_turn(&free, |it| self.worker.declared(it.tool, &it.object, self.target_of(it.holder), within));
        let mut claimed = FxHashSet::default();
        for (declarer, declaration) in free.iter().zip(&declarations) {
            let paths = declaration.declared.targets.iter().map(|target| &target.path);
            claimed.extend(paths.filter(|&path| *path != self.target_of(declarer.holder).path));
        }
        free.into_iter().partition(|declarer| !claimed.contains(&self.target_of(declarer.holder).path))
    }

    /// This round's targets, and those of the last that it has not reached yet.
    fn deployed(&self) -> Deployed {
        let unreached = self.last.declared.iter().filter(|(key, _)| !self.round.declared.contains_key(*key));
        let declared = self.round.declared.values().chain(unreached.map(|(_, visited)| visited));
        let nodes = self.last.found.iter().flatten().chain(declared.map(|visited| &visited.node));
        Deployed::new(nodes.map(|node| node.stage.clone()).collect())
    }

    fn target_of(&self, holder: Holder) -> &Target {
        match holder {
            Holder::Found(position) => &self.found[position].target,
            Holder::Declared(position) => &self.round.declared[position].node.target,
        }
    }

    fn follow(&mut self, mut pending: Vec<Declarer>) {
        while let Some(tool) = pending.iter().map(|it| it.tool).min().filter(|_| !self.round.is_past_limit) {
            let now: Vec<_> = pending.extract_if(.., |declarer| declarer.tool == tool).collect();
            let deployed = self.deployed();
            let within = Within { deployed: &deployed, repository: self.repository };
            let declarations =
                map_in_turn(&now, |it| self.worker.declared(tool, &it.object, self.target_of(it.holder), within));
            pending.extend(self.adopt(now.into_iter().map(Some).zip(declarations).collect()));
        }
    }

    /// Builds the targets that are new, and returns those of their objects that may declare more.
    fn adopt(&mut self, outcomes: Vec<Outcome>) -> Vec<Declarer> {
        let mut new = IndexMap::<_, (&Target, Option<&Declarer>), FxBuildHasher>::default();
        for (declarer, declaration) in &outcomes {
            for target in &declaration.declared.targets {
                let key = target.key();
                let known = self.round.declared.get(&key).map(|it| &it.node.target).or(new.get(&key).map(|it| it.0));
                match known {
                    None => _ = new.insert(key, (target, declarer.as_ref())),
                    Some(first) => self.round.unattached.gaps.extend(second_declaration(first, target)),
                }
            }
        }
        let new: Vec<_> = new.into_values().collect();
        let is_too_many = self.round.declared.len() + new.len() > limits::TARGETS;
        let stages = map_in_turn(&new, |&(target, declarer)| {
            let limit = if is_too_many {
                format!("{} targets", limits::TARGETS)
            } else if self.depth_below(declarer) > limits::TARGET_DEPTH {
                format!("{} targets, one below another", limits::TARGET_DEPTH)
            } else if self.objects.load(Ordering::Relaxed) > limits::BUILT_OBJECTS {
                format!("{} objects", limits::BUILT_OBJECTS)
            } else {
                let stage = self.worker.stage(target);
                self.objects.fetch_add(stage.build.objects.len(), Ordering::Relaxed);
                return Ok(stage);
            };
            let message = format!("what is declared here and elsewhere is past the limit of {limit}");
            Err(Box::new(Finding::new(Code::LimitExceeded, target.declared_at, message)))
        });
        let mut pending = Vec::new();
        for (&(_, declarer), stage) in new.iter().zip(stages) {
            match stage {
                Ok(stage) => pending.extend(self.visit(stage, declarer)),
                Err(_) if self.round.is_past_limit => {}
                Err(fault) => {
                    self.round.unattached.findings.push(*fault);
                    self.round.is_past_limit = true;
                }
            }
        }
        self.outcomes.extend(outcomes);
        pending
    }

    fn depth_below(&self, declarer: Option<&Declarer>) -> usize {
        match declarer.map(|declarer| declarer.holder) {
            Some(Holder::Declared(position)) => self.round.declared[position].depth + 1,
            _ => 1,
        }
    }

    fn visit(&mut self, stage: Arc<Stage>, declarer: Option<&Declarer>) -> Vec<Declarer> {
        if let Some(Declarer { holder: Holder::Found(_), object, .. }) = declarer
            && stage.build.objects.iter().any(|deployed| deployed.span() == object.span())
        {
            self.round.self_deploying.insert(object.span());
        }
        self.round.coverage.add(&stage);
        let pending = declarers(Holder::Declared(self.round.declared.len()), &stage).collect();
        let (parent, depth) = (declarer.map(|declarer| declarer.holder), self.depth_below(declarer));
        self.round.declared.insert(stage.target.key(), Visited { node: TreeNode::of(stage), parent, depth });
        pending
    }

    fn report(&mut self, holder: Option<Holder>, declared: &Declared) {
        let node = match holder {
            Some(Holder::Found(position)) => self.round.found[position].as_mut(),
            Some(Holder::Declared(position)) => Some(&mut self.round.declared[position].node),
            None => None,
        };
        let (findings, gaps) = match node {
            Some(node) => (&mut node.findings, &mut node.gaps),
            None => (&mut self.round.unattached.findings, &mut self.round.unattached.gaps),
        };
        findings.extend_from_slice(&declared.findings);
        gaps.extend_from_slice(&declared.gaps);
    }

    fn set_parents(&mut self) {
        for position in 0..self.round.declared.len() {
            let is_listed = |holder: &Holder| !matches!(*holder, Holder::Found(it) if self.round.found[it].is_none());
            let parent = self.round.declared[position].parent.filter(is_listed).map(|it| self.target_of(it).key());
            self.round.declared[position].node.target.parent = parent;
        }
    }
}

fn declarers(holder: Holder, stage: &Stage) -> impl Iterator<Item = Declarer> {
    TOOLS.iter().enumerate().flat_map(move |(tool, entry)| {
        entry.objects_in(stage).map(move |object| Declarer { tool, holder, object: object.clone() })
    })
}

/// None where both mean the same folder, as when a target deploys its own declaration.
fn second_declaration(first: &Target, second: &Target) -> Option<Gap> {
    if first.path == second.path || first.declared_at == second.declared_at {
        return None;
    }
    let reason = format!("`{}` is declared a second time, with another path; only the first is followed", second.id);
    let help = "if the two are for different clusters, list their folders under `environments` in .kubeloupe.yaml";
    Some(Gap::new(GapCause::Unsupported, second.declared_at, reason, help).hiding(Hides::Values))
}
