//! The misses and findings of one target. Each object's are kept with what was read to find them.

use std::sync::Arc;

use rayon::prelude::*;

use super::Built;
use super::built::{Contents, Lifetime};
use super::peers::{PeerChange, PeerUse, RecordingPeers};
use super::siblings::SharedChecks;
use crate::analysis::Context;
use crate::analysis::checks::check_object;
use crate::deploy::{self, Miss, MissFinder, Usage};
use crate::discover::{ObjectIndex, ObjectReads};
use crate::source::Finding;

pub(super) struct CheckResults {
    contents: Arc<Contents>,
    finder: Arc<MissFinder>,
    usage: Usage,
    objects: Vec<Arc<ObjectResults>>,
    pub misses: Vec<Arc<Miss>>,
    pub findings: Vec<Arc<Finding>>,
}

struct ObjectResults {
    misses: Vec<Arc<Miss>>,
    findings: Vec<Arc<Finding>>,
    reads: ObjectReads,
    peers: PeerUse,
}

/// The results for an earlier version of the target with the same index, and what has since happened to its peers.
#[derive(Clone)]
pub(super) struct FormerResults {
    pub results: Arc<CheckResults>,
    pub peers: PeerChange,
}

impl CheckResults {
    pub fn of(built: &Built, earlier: Option<FormerResults>) -> Arc<Self> {
        let _span = tracing::info_span!("check", target = %built.target.key()).entered();
        let (context, inventory) = (built.context(), built.inventory());
        let shared = if earlier.is_none() { built.peers.shared_checks(&context) } else { None };
        let check_all = |finder: &MissFinder, indexes: &[ObjectIndex]| -> Vec<_> {
            let each = indexes.par_iter().with_min_len(16);
            each.map(|&index| Arc::new(ObjectResults::new(built, &context, finder, shared, index))).collect()
        };
        let Some(FormerResults { results: former, peers }) = earlier else {
            let finder = Arc::new(MissFinder::new(inventory));
            let objects = check_all(&finder, &inventory.indexes().collect::<Vec<_>>());
            return Self::assemble(built, finder, Usage::new(&built.build, inventory), objects);
        };
        let edited = former.contents.edited_in(&built.build);
        let is_stale = |index: &ObjectIndex| {
            let known = &former.objects[index.0];
            known.reads.include_any(&edited) || peers.outdates(known.peers)
        };
        let stale: Vec<_> = inventory.indexes().filter(is_stale).collect();
        tracing::debug!(edited = edited.len(), stale = stale.len(), "kept the other objects' findings");
        if stale.is_empty() && Arc::ptr_eq(&former.contents, &built.contents) {
            return former;
        }
        let mut objects = former.objects.clone();
        for (index, fresh) in stale.iter().zip(check_all(&former.finder, &stale)) {
            objects[index.0] = fresh;
        }
        Self::assemble(built, former.finder.clone(), former.usage.amended(&built.build, inventory, &edited), objects)
    }

    fn assemble(
        built: &Built,
        finder: Arc<MissFinder>,
        usage: Usage,
        mut objects: Vec<Arc<ObjectResults>>,
    ) -> Arc<Self> {
        let misses: Vec<_> = objects.iter().flat_map(|object| &object.misses).cloned().collect();
        let mut findings = objects.iter().flat_map(|object| &object.findings).cloned().collect();
        let remarks = finder.remarks(&built.build, &usage);
        deploy::drop_symptoms(&mut findings, misses.iter().filter(|miss| miss.shows_in_other_objects()), &remarks);
        findings.extend(misses.iter().map(|miss| miss.finding.clone()));
        findings.extend(remarks.into_iter().chain(built.declaration_findings.iter().cloned()).map(Arc::new));
        let findings = findings.into_iter().filter_map(|finding| built.build.qualify(finding)).collect();
        if built.lifetime == Lifetime::Single {
            objects = Vec::new();
        }
        Arc::new(Self { contents: built.contents.clone(), finder, usage, objects, misses, findings })
    }
}

impl ObjectResults {
    fn new(
        built: &Built,
        context: &Context<'_>,
        finder: &MissFinder,
        shared: Option<&SharedChecks>,
        index: ObjectIndex,
    ) -> Self {
        let check_one = |context: &Context<'_>| {
            let misses = finder.misses(&built.build, context.inventory, index);
            let check = || check_object(context, index).into_iter().map(Arc::new).collect();
            let mut findings: Vec<_> =
                shared.and_then(|shared| shared.findings_in(context, index)).unwrap_or_else(check);
            built.add_client_faults(index, &mut findings);
            if !findings.is_empty() {
                deploy::drop_symptoms(&mut findings, misses.iter(), &[]);
            }
            (misses, findings)
        };
        let peers = RecordingPeers::new(context.peers);
        let ((misses, findings), reads) = match built.lifetime {
            Lifetime::Single => (check_one(context), ObjectReads::All),
            Lifetime::Updated => {
                context.inventory.recording(|inventory| check_one(&Context { inventory, peers: &peers, ..*context }))
            }
        };
        Self { misses, findings, reads, peers: peers.finish() }
    }
}
