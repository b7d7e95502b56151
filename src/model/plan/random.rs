//! Values that a chart makes anew in each render, such as passwords and certificates, are no change.
//!
//! They are found by rendering the same inputs again, and count only where both sides have them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Comparison, Match};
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

/// Each object, with the fields in which a second render differs. Objects without any are left out.
fn random_fields<'a>(snapshot: &Snapshot, built: &'a Built) -> FxHashMap<ObjectId, (&'a Object, FxHashSet<FieldPath>)> {
    let (programs, cache) = (SecondRender(&*snapshot.programs), kustomize::Cache::default());
    let again =
        deploy::build(&BuildRequest { programs: &programs, kustomize_cache: &cache, ..snapshot.request_of(built) });
    let by_id: FxHashMap<_, _> = again.objects.iter().map(|object| (object.id(), object)).collect();
    let random = built.build.objects.iter().filter_map(|object| {
        let differing = differences(object.root(), by_id.get(&object.id())?.root());
        let paths: FxHashSet<_> = differing.into_iter().map(|difference| difference.path).collect();
        (!paths.is_empty()).then(|| (object.id(), (&**object, paths)))
    });
    random.collect()
}

impl Comparison<'_> {
    /// The new objects, with the baseline's values in their random fields. None if there are no such fields.
    pub(super) fn without_random_values(&self, both: Match<'_>) -> Option<Vec<Arc<Object>>> {
        let (old, new) = both.old.zip(both.new)?;
        let printed =
            |built: &Built| built.build.charts.rendered.iter().map(|it| it.text().clone()).collect::<Vec<_>>();
        let (before, now) = (printed(old), printed(new));
        if before.is_empty() || now.is_empty() || before.iter().map(|it| &it.text).eq(now.iter().map(|it| &it.text)) {
            return None;
        }
        let in_new = Some(random_fields(self.new, new)).filter(|fields| !fields.is_empty())?;
        let in_old = random_fields(self.old, old);
        let steady = |object: &Arc<Object>| {
            let mut object = object.clone();
            if let Some(((_, paths), (former, former_paths))) = in_new.get(&object.id()).zip(in_old.get(&object.id())) {
                Arc::make_mut(&mut object).restyle(|root| {
                    for path in paths.intersection(former_paths) {
                        if let Some((slot, value)) = root.at_mut(path).zip(former.root().at(path)) {
                            *slot = value.clone();
                        }
                    }
                });
            }
            object
        };
        Some(new.build.objects.iter().map(steady).collect())
    }
}
