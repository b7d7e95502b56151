//! Redoing a few files instead of the whole target.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Build, BuildRequest, build};
use crate::discover::{Discovery, Inventory, ObjectIndex};
use crate::manifest::{Object, RuleId};
use crate::rewrite::{CompleteRewrite, Rewritten};
use crate::source::FileId;
use crate::tools::files::Loaded;
use crate::tools::kustomize::{Cache, Replay};
use crate::yaml::Dialect;

/// How a build's objects came from their files, with what is needed to do that again.
#[derive(Clone, Debug, Default)]
pub(super) enum Redo {
    #[default]
    Never,
    /// They are as written.
    Reread,
    /// With the objects before the recipe.
    Complete(Inventory),
    /// With the objects before Skaffold's pass.
    Skaffold(Arc<[Arc<Object>]>),
    Replay(Arc<Replay>),
}

/// What `build` would now give, if only `edited` has changed since `old`. Objects keep their positions.
///
/// None unless the edit leaves identities, pod labels and selectors alone, since other objects depend on those.
pub fn rebuild(old: &Build, request: &BuildRequest<'_>, edited: &Path) -> Option<Build> {
    let file = FileId::of(edited);
    let mut places = old
        .findings
        .iter()
        .chain(&old.trace.remarks)
        .flat_map(|finding| finding.related.iter().map(|related| related.span).chain([finding.span]));
    if places.any(|span| span.file == file) {
        return None;
    }
    let mut new = old.clone();
    match &old.redo {
        Redo::Never => return None,
        Redo::Reread => {
            for (position, object) in reread(&old.objects, old, request, edited)? {
                new.objects[position] = object;
            }
        }
        Redo::Complete(before) => redo_complete(&mut new, before, request, edited)?,
        Redo::Skaffold(before) => redo_skaffold(&mut new, before, request, edited)?,
        Redo::Replay(replay) => {
            for rebuilt in replay.file(&*request.documents.parsed(edited, Dialect::Kustomize).ok()?)? {
                new.objects[rebuilt.position] = rebuilt.object;
                new.trace.image_passes[rebuilt.position] = rebuilt.image_passes.into();
            }
            new.hits = new.overlay_hits(request.recipe);
        }
    }
    let mut pairs = old.objects.iter().zip(&new.objects);
    pairs.all(|(old, new)| looks_the_same_to_others(old, new, request.discovery)).then_some(new)
}

/// A new build of the objects in `wanted` and of those that the kustomizations cannot do without, to judge by `old`.
///
/// A reference to any other object stays as it is written. None if it fails, or if `old` is no plain kustomize build.
pub fn build_excerpt(old: &Build, request: &BuildRequest<'_>, wanted: &FxHashSet<FileId>) -> Option<Build> {
    let Redo::Replay(replay) = &old.redo else { return None };
    let cache = Cache::leaving_out(replay.optional_files().filter(|file| !wanted.contains(file)).collect());
    let excerpt = build(&BuildRequest { kustomize_cache: &cache, ..*request });
    (excerpt.findings.is_empty() && excerpt.gaps.is_empty()).then_some(excerpt)
}

/// The file's objects, each with the position of the one in `sources` that it replaces.
fn reread(
    sources: &[Arc<Object>],
    old: &Build,
    request: &BuildRequest<'_>,
    edited: &Path,
) -> Option<Vec<(usize, Arc<Object>)>> {
    let file = FileId::of(edited);
    let positions: Vec<_> = (0..sources.len()).filter(|&position| sources[position].file() == file).collect();
    let Loaded { objects, findings, in_lists } = Loaded::read_one(edited, request.documents);
    let were_in_lists = (0..positions.len()).filter(|&nth| old.trace.is_in_list(positions[nth]));
    let is_alike =
        !objects.is_empty() && objects.len() == positions.len() && findings.is_empty() && were_in_lists.eq(in_lists);
    is_alike.then(|| positions.into_iter().zip(objects).collect())
}

fn redo_complete(build: &mut Build, before: &Inventory, request: &BuildRequest<'_>, edited: &Path) -> Option<()> {
    let edits = reread(before.objects(), build, request, edited)?;
    let mut after = before.clone();
    for (position, object) in &edits {
        if !looks_the_same_to_others(&before.objects()[*position], object, request.discovery) {
            return None;
        }
        after.replace(ObjectIndex(*position), object.clone(), request.discovery);
    }
    let [was, is] =
        [before, &after].map(|inventory| CompleteRewrite::new(request.recipe.iter(), inventory, request.discovery));
    for (position, _) in edits {
        exchange(build, position, was.apply(ObjectIndex(position)), is.apply(ObjectIndex(position)));
    }
    build.redo = Redo::Complete(after);
    Some(())
}

fn redo_skaffold(build: &mut Build, before: &[Arc<Object>], request: &BuildRequest<'_>, edited: &Path) -> Option<()> {
    let rewriter = build.trace.skaffold.clone()?;
    let mut after = before.to_vec();
    for (position, object) in reread(before, build, request, edited)? {
        let is_in_list = build.trace.is_in_list(position);
        let [was, is] =
            [&before[position], &object].map(|object| rewriter.apply(object, is_in_list, request.discovery));
        exchange(build, position, was, is);
        after[position] = object;
    }
    build.redo = Redo::Skaffold(after.into());
    Some(())
}

fn exchange(build: &mut Build, position: usize, was: Rewritten, is: Rewritten) {
    is.hits.iter().for_each(|&RuleId(rule)| build.hits[rule] += 1);
    was.hits.iter().for_each(|&RuleId(rule)| build.hits[rule] -= 1);
    build.objects[position] = is.object;
}

/// Whether an edit leaves the identity, labels and selectors alone, by which other objects find this one.
pub fn looks_the_same_to_others(old: &Arc<Object>, new: &Arc<Object>, discovery: &Discovery) -> bool {
    let outline = |object: &Object| {
        let (root, sites) = (object.root(), discovery.shared_scan(object));
        let selectors = sites.selectors.iter().map(|site| root.at(&site.path));
        let labels: Vec<_> =
            sites.pod_labels(root).chain(selectors).chain([object.labels()]).map(|node| node.cloned()).collect();
        (object.id(), labels, sites.pods.clone(), sites.selectors.clone(), sites.made.clone())
    };
    Arc::ptr_eq(old, new) || old.root() == new.root() || outline(old) == outline(new)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::deploy::Mode;
    use crate::deploy::fixture::{Fixture, pod};

    fn check(head: &str, mode: Mode) {
        let fixture = |edited: String| {
            Fixture::new(&format!("{head}#- /a.yaml\n{edited}#- /b.yaml\n{}", pod("b", "web")), "--image web=:2")
                .in_mode(mode)
        };
        let old = fixture(pod("a", "db")).build();
        let redo = |edited: &Fixture| rebuild(&old, &edited.request(), Path::new("/a.yaml"));

        let retagged = fixture(format!("# moved down\n{}", pod("a", "web:1")));
        let (redone, fresh) = (redo(&retagged).unwrap(), retagged.build());
        assert_eq!((&redone.objects, &redone.hits), (&fresh.objects, &vec![2]));
        assert!(Arc::ptr_eq(&redone.objects[1], &old.objects[1]));

        for text in
            [pod("renamed", "db"), pod("a, labels: {k: v}", "db"), pod("a", "db") + &pod("c", "db"), "a: [\n".into()]
        {
            assert!(redo(&fixture(text)).is_none());
        }
    }

    #[test]
    fn plain_files_are_redone_only_when_that_equals_a_fresh_build() {
        check("", Mode::Complete);
    }

    #[test]
    fn so_is_a_skaffold_project() {
        check("#- /skaffold.yaml\n{apiVersion: skaffold/v3, manifests: {rawYaml: [a.yaml, b.yaml]}}\n", Mode::Skaffold);
    }

    #[test]
    fn so_is_a_kustomization() {
        check("#- /kustomization.yaml\nresources: [a.yaml, b.yaml]\n", Mode::Kustomize);
    }
}
