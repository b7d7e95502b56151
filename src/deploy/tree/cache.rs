//! Builds and declarations, each kept with what it read, across rounds and across snapshots.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use super::TreeRequest;
use crate::deploy::declare::TOOLS;
use crate::deploy::surroundings::{Deployed, Lookup, is_identical};
use crate::deploy::{Build, BuildRequest, Declared, Repository, Stage, Surroundings, Target, TargetKey};
use crate::manifest::Object;
use crate::source::{Code, Finding, Span, limits};
use crate::yaml::Reads;

/// A key may have several entries, since an early round may know less than the last.
#[derive(Default)]
pub(super) struct Cache {
    stages: FxHashMap<TargetKey, Vec<Arc<Stage>>>,
    declarations: FxHashMap<DeclarationKey, Vec<Arc<Declaration>>>,
    pub repository: Repository,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum DeclarationKey {
    Object {
        parent: TargetKey,
        place: Span,
    },
    /// The position of the tool.
    Entries(usize),
}

pub(super) struct Declaration {
    pub declared: Declared,
    subject: Subject,
    reads: Reads,
    lookups: Vec<Lookup>,
}

/// What a declaration was given.
enum Subject {
    /// A child inherits nothing from its parent's spec but through this object, so the spec is not compared.
    Object(Arc<Object>, Box<Target>),
    Found(Vec<Arc<Stage>>),
}

impl PartialEq for Subject {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Object(a, of_a), Self::Object(b, of_b)) => {
                is_identical(a, b) && (of_a.kind, &of_a.path) == (of_b.kind, &of_b.path)
            }
            (Self::Found(a), Self::Found(b)) => a.iter().map(Arc::as_ptr).eq(b.iter().map(Arc::as_ptr)),
            _ => false,
        }
    }
}

/// Answers from the former cache where it can, and fills a new one with all that was asked for.
pub(super) struct Worker<'a> {
    pub request: &'a TreeRequest<'a>,
    former: Option<&'a Cache>,
    former_declarations: Option<&'a Cache>,
    used: Mutex<Cache>,
    /// Of all stages in `used`.
    added_bytes: AtomicUsize,
}

impl<'a> Worker<'a> {
    pub fn new(request: &'a TreeRequest<'a>, former: Option<&'a Cache>) -> Self {
        Self { request, former, former_declarations: former, used: Mutex::default(), added_bytes: 0.into() }
    }

    pub fn forget_declarations(&mut self) {
        self.former_declarations = None;
    }

    pub fn into_cache(self, repository: Repository) -> Cache {
        Cache { repository, ..self.used.into_inner().unwrap_or_else(PoisonError::into_inner) }
    }

    pub fn is_past_limit(&self) -> bool {
        self.added_bytes.load(Ordering::Relaxed) > limits::WORKSPACE_BYTES
    }

    fn used(&self) -> MutexGuard<'_, Cache> {
        self.used.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn stage(&self, target: &Target) -> Arc<Stage> {
        let key = target.key();
        let among = |cache: &Cache| cache.stages.get(&key)?.iter().find(|it| it.target.builds_like(target)).cloned();
        if let Some(stage) = among(&self.used()) {
            return stage;
        }
        let kube_version = (self.request.kube_version)(target.environment.as_ref());
        let request = BuildRequest { target, mode: target.kind.default_mode(), kube_version, ..self.request.template };
        let stage = if self.is_past_limit() {
            past_limit(target)
        } else {
            Stage::of(&request, self.former.and_then(among).as_ref(), self.request.changes)
        };
        self.added_bytes.fetch_add(stage.added_bytes, Ordering::Relaxed);
        self.used().stages.entry(key).or_default().push(stage.clone());
        stage
    }

    pub fn declared(&self, tool: usize, object: &Arc<Object>, parent: &Target, within: Within<'_>) -> Arc<Declaration> {
        let key = DeclarationKey::Object { parent: parent.key(), place: object.span() };
        let subject = Subject::Object(object.clone(), Box::new(parent.clone()));
        self.declaration(key, subject, within, |around| (TOOLS[tool].declared)(object, parent, around))
    }

    pub fn entries(&self, tool: usize, found: &[Arc<Stage>], within: Within<'_>) -> Arc<Declaration> {
        self.declaration(DeclarationKey::Entries(tool), Subject::Found(found.to_vec()), within, |around| {
            let found: Vec<_> = found.iter().map(|stage| (&stage.target, &*stage.build)).collect();
            (TOOLS[tool].entries)(&found, around)
        })
    }

    fn declaration(
        &self,
        key: DeclarationKey,
        subject: Subject,
        Within { deployed, repository }: Within<'_>,
        declare: impl FnOnce(&Surroundings<'_>) -> Declared,
    ) -> Arc<Declaration> {
        let TreeRequest { layout, opened, template, .. } = self.request;
        let holds = |known: &&Arc<Declaration>| {
            known.subject == subject
                && known.reads.is_current(template.documents)
                && known.lookups.iter().all(|lookup| lookup.holds_in(deployed))
        };
        let of_this_tree = self.used().declarations.get(&key).cloned().unwrap_or_default();
        if let Some(known) = of_this_tree.iter().find(holds) {
            return known.clone();
        }
        let known = self.former_declarations.and_then(|cache| cache.declarations.get(&key)?.iter().find(holds));
        let declaration = known.cloned().unwrap_or_else(|| {
            let lookups = Mutex::default();
            let (declared, reads) = Reads::of(template.documents, |documents| {
                let programs = template.programs;
                declare(&Surroundings { documents, programs, repository, layout, opened, deployed, lookups: &lookups })
            });
            let lookups = lookups.into_inner().unwrap_or_else(PoisonError::into_inner);
            Arc::new(Declaration { declared, subject, reads, lookups })
        });
        self.used().declarations.entry(key).or_default().push(declaration.clone());
        declaration
    }
}

/// Every target is built through [`Worker::stage`], so this one limit holds for all tools together.
pub(super) fn past_limit(target: &Target) -> Arc<Stage> {
    let limit = limits::WORKSPACE_BYTES >> 20;
    let message = format!("the targets together are past the limit of {limit} MiB of objects and changes");
    let finding = Finding::new(Code::LimitExceeded, Span::NONE, message).with_help("open a part of the repository");
    Stage::uncached(target, Build { findings: vec![finding], ..Build::default() })
}

#[derive(Clone, Copy)]
pub(super) struct Within<'a> {
    pub deployed: &'a Deployed,
    pub repository: &'a Repository,
}
