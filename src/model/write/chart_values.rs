//! The edits that make a rendered chart print other images.

use std::collections::BTreeMap;
use std::path::Path;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::goals::field_change;
use super::obstacle::Obstacle;
use super::scope::WriteScope;
use crate::deploy::{Edit, Locator, Overrides, TargetKind};
use crate::manifest::Object;
use crate::source::FileUpdate;
use crate::tools::helm::{ImageWrites, WriteRequest};
use crate::yaml::{Dialect, differences, parse};

/// A target, one of its charts, and what some of the chart's images are to become.
pub(super) type ChartJob = (usize, usize, BTreeMap<SmolStr, SmolStr>);

/// The edits, and for each image that they do not change, the reason.
pub(super) type ChartEdits = (Vec<Edit>, FxHashMap<SmolStr, String>);

/// Templates are not edited: an image that one spells out is left.
pub(super) fn edit_values(scope: &WriteScope<'_>, (target, chart, wanted): &ChartJob) -> ChartEdits {
    let (built, files) = (scope.built(*target), &*scope.snapshot.files);
    let is_template = |path: &Path| {
        path.ancestors().any(|it| it.ends_with("templates") && files.kind(&it.with_file_name("Chart.yaml")).is_some())
    };
    let write = |also: Option<&Path>| {
        built.build.charts.rendered[*chart].write_images(&WriteRequest {
            new_image: &|old: &str| wanted.get(old).cloned(),
            may_write: &|path: &Path| Some(path) == also || !is_template(path) && scope.obstacle_to(path).is_none(),
            discovery: built.discovery(),
            documents: files,
            programs: &*scope.snapshot.programs,
        })
    };
    let through_patch = shared_release(scope, *target).and_then(|(parent, release)| {
        let mut writes = write(Some(release.file().path()));
        let position = writes.updates.iter().position(|update| update.file() == release.file())?;
        let patch = as_patch(scope, parent, release, &writes.updates.remove(position))?;
        Some((writes, Some(patch)))
    });
    let (ImageWrites { updates, left, .. }, patch) = through_patch.unwrap_or_else(|| (write(None), None));
    let edits = updates.iter().flat_map(Edit::all_of).chain(patch).map(Edit::of_setting).collect();
    (edits, left.into_iter().map(|left| (left.image, left.reason)).collect())
}

/// The HelmRelease of `target` and the target that deploys it, if its file is not theirs alone.
fn shared_release<'a>(scope: &WriteScope<'a>, target: usize) -> Option<(usize, &'a Object)> {
    let parent = scope.parents[target].filter(|_| scope.built(target).target.kind == TargetKind::Helm)?;
    let mut objects = scope.built(parent).build.objects.iter();
    let release = objects.find(|object| scope.declared_by(parent, object).contains(&target))?;
    let is_shared = matches!(scope.obstacle_to(release.file().path())?, Obstacle::Shared(..) | Obstacle::Outside(_));
    is_shared.then_some((parent, &**release))
}

/// What `update` does to the release, as a patch in the kustomization of `parent` or in its declaration.
fn as_patch(scope: &WriteScope<'_>, parent: usize, release: &Object, update: &FileUpdate) -> Option<Edit> {
    let locator = Locator::new(&*scope.snapshot.files);
    let place = locator.place(release.span())?;
    let (written, edited) = (locator.node(&place)?, parse(update.after.clone(), Dialect::Kubectl));
    let edited = edited.documents.get(place.document)?.root.at(&place.path)?;
    // Scalar by scalar, since a new mapping would replace what other patches have put there.
    let mut changed = release.root().clone();
    for field in differences(&written, edited) {
        field.new?.walk(&mut |below, node| {
            if let Some(slot) = node.as_scalar().and_then(|_| changed.make(&field.path.join(below))) {
                *slot = node.clone();
            }
        });
    }
    let fields = differences(release.root(), &changed).into_iter();
    let changes = fields.map(|field| Some(field_change(release, field.path, field.new?.clone())));
    let changes = changes.collect::<Option<Vec<_>>>()?;
    let parent = &scope.built(parent).target;
    let places = [Overrides::in_kustomization(parent, &locator), Overrides::in_declaration(parent, &locator)];
    let mut patches = places.into_iter().flatten().filter_map(|place| place.patch(release, &changes));
    patches.find(|patch| scope.obstacle_to(patch.file().path()).is_none())
}
