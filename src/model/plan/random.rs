//! Values that a chart makes anew in each render, such as passwords and certificates, are no change.
//!
//! They are found by rendering the same inputs again, and count only where both sides have them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Comparison, TargetPair};
use crate::deploy::{self, BuildRequest};
use crate::manifest::{Object, ObjectId};
use crate::model::{Built, Snapshot};
use crate::source::{FileId, SourceText};
use crate::tools::{FetchedCopy, Invocation, ProgramError, Programs, Remote, TemplateJob, kustomize};
use crate::yaml::{FieldPath, differences};

/// Runs Helm past its cache, and keeps the output to itself.
struct SecondRender<'a>(&'a dyn Programs);

impl Programs for SecondRender<'_> {
    fn run(&self, invocation: &Invocation) -> Result<Arc<SourceText>, ProgramError> {
        self.0.run(invocation)
    }

    fn may_run(&self) -> bool {
        self.0.may_run()
    }

    fn helm_template(&self, job: &TemplateJob) -> Result<Arc<SourceText>, ProgramError> {
        // An empty line changes the key of the cache and nothing else.
        let again = TemplateJob { values: format!("{}\n", job.values), output: FileId::NONE, ..job.clone() };
        Ok(Arc::new(SourceText::new(job.output, self.0.helm_template(&again)?.text.clone())))
    }

    fn fetched(&self, remote: &Remote) -> Option<PathBuf> {
        self.0.fetched(remote)
    }

    fn has_fetched(&self) -> bool {
        self.0.has_fetched()
    }

    fn fetched_copies(&self) -> Vec<Arc<FetchedCopy>> {
        self.0.fetched_copies()
    }

    fn copy_holding(&self, path: &Path) -> Option<Arc<FetchedCopy>> {
        self.0.copy_holding(path)
    }
}

/// What an object is known by on both sides.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    Id(ObjectId),
    /// Its id without the name, and how many such objects come before it.
    RandomName(ObjectId, usize),
}

struct RandomFields {
    /// That of the object in its build.
    position: usize,
    paths: FxHashSet<FieldPath>,
}

/// The objects of one render, where `other` is another render of the same inputs.
fn keys(objects: &[Arc<Object>], other: &[Arc<Object>]) -> Vec<Key> {
    let steady: FxHashSet<_> = other.iter().map(|object| object.id()).collect();
    let mut counts = FxHashMap::<_, usize>::default();
    let key = |object: &Arc<Object>| {
        if steady.contains(&object.id()) {
            return Key::Id(object.id());
        }
        let nameless = ObjectId { name: Default::default(), ..object.id() };
        let count = counts.entry(nameless.clone()).or_default();
        *count += 1;
        Key::RandomName(nameless, *count - 1)
    };
    objects.iter().map(key).collect()
}

/// The fields of each object in which a second render differs. Objects without any are left out.
fn random_fields(snapshot: &Snapshot, built: &Built) -> FxHashMap<Key, RandomFields> {
    let (programs, cache) = (SecondRender(&*snapshot.programs), kustomize::Cache::default());
    let again =
        deploy::build(&BuildRequest { programs: &programs, kustomize_cache: &cache, ..snapshot.request_of(built) });
    let (first, second) = (&built.build.objects, &again.objects);
    let by_key: FxHashMap<_, _> = keys(second, first).into_iter().zip(second).collect();
    let random = keys(first, second).into_iter().enumerate().filter_map(|(position, key)| {
        let differing = differences(first[position].root(), by_key.get(&key)?.root());
        let paths: FxHashSet<_> = differing.into_iter().map(|difference| difference.path).collect();
        (!paths.is_empty()).then_some((key, RandomFields { position, paths }))
    });
    random.collect()
}

impl Comparison<'_> {
    /// The new objects, with the baseline's values in their random fields. None if there are no such fields.
    pub(super) fn without_random_values(&self, both: TargetPair<'_>) -> Option<Vec<Arc<Object>>> {
        let (old, new) = both.old.zip(both.new)?;
        let printed =
            |built: &Built| built.build.charts.rendered.iter().map(|it| it.text().clone()).collect::<Vec<_>>();
        let (before, now) = (printed(old), printed(new));
        if before.is_empty() || now.is_empty() || before.iter().map(|it| &it.text).eq(now.iter().map(|it| &it.text)) {
            return None;
        }
        let in_new = Some(random_fields(self.new, new)).filter(|fields| !fields.is_empty())?;
        let in_old = random_fields(self.old, old);
        let mut steady = new.build.objects.clone();
        for (key, own) in &in_new {
            let Some(former) = in_old.get(key) else { continue };
            Arc::make_mut(&mut steady[own.position]).restyle(|root| {
                for path in own.paths.intersection(&former.paths) {
                    let value = old.build.objects[former.position].root().at(path);
                    if let Some((slot, value)) = root.at_mut(path).zip(value) {
                        *slot = value.clone();
                    }
                }
            });
        }
        Some(steady)
    }
}
