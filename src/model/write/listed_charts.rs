//! `--charts` for the addresses that no object holds: in `helmCharts`, a chart's dependencies and Skaffold's releases.
//!
//! Nothing is built from a new address, since its chart is not fetched yet.

use indexmap::IndexSet;

use super::obstacle::Obstacle;
use super::scope::{Role, WriteScope, is_broken};
use crate::manifest::RuleId;
use crate::rewrite::{ImageRules, listed_chart_moves};
use crate::source::{FileId, FileUpdate};
use crate::yaml::{Dialect, Node, splice};

/// Each list of dependencies, and the file in which Helm keeps a digest of it.
const LOCKS: [(&str, &str); 2] = [("Chart.yaml", "Chart.lock"), ("requirements.yaml", "requirements.lock")];

#[derive(Default)]
pub(super) struct ListedCharts {
    pub updates: Vec<FileUpdate>,
    pub left: Vec<(FileId, Obstacle)>,
    pub caveats: Vec<String>,
    pub used_rules: Vec<RuleId>,
}

impl ListedCharts {
    pub fn moved(scope: &WriteScope<'_>, rules: &ImageRules) -> Self {
        let mut all = Self::default();
        for file in listing_files(scope) {
            all.move_in(file, scope, rules);
        }
        all
    }

    fn move_in(&mut self, file: FileId, scope: &WriteScope<'_>, rules: &ImageRules) {
        let (snapshot, path) = (scope.snapshot, file.path());
        let Ok(parsed) = snapshot.files.parsed(path, Dialect::Kubectl) else { return };
        let written = || parsed.documents.iter().map(|document| &document.root);
        let mut roots: Vec<_> = written().cloned().collect();
        for root in &mut roots {
            for moved in listed_chart_moves(root, rules) {
                self.used_rules.extend(moved.cause.rule);
                if let Some(address) = root.at_mut(&moved.path) {
                    address.value = Node::string(moved.new).value;
                }
            }
        }
        if written().eq(&roots) {
            return;
        }
        let text = splice(&parsed, written().zip(&roots)).map_err(|_| Obstacle::Layout(file));
        match scope.obstacle_to(path).map_or(text, Err) {
            Ok(text) => self.updates.push(FileUpdate::edit(&parsed.source, text)),
            Err(obstacle) => return self.left.push((file, obstacle)),
        }
        let lock = LOCKS.iter().find(|(list, _)| path.ends_with(list)).map(|(_, lock)| path.with_file_name(lock));
        if let Some(lock) = lock.filter(|lock| snapshot.files.kind(lock).is_some()) {
            self.caveats.push(format!("{} is then out of date; run `helm dependency update`.", snapshot.label(&lock)));
        }
    }
}

/// The files that declare the releases of the chosen targets, or name what they download.
fn listing_files(scope: &WriteScope<'_>) -> IndexSet<FileId> {
    let is_wanted = |&it: &usize| matches!(scope.roles[it], Role::Chosen | Role::Descendant);
    let targets = (0..scope.roles.len()).filter(is_wanted).map(|target| scope.built(target));
    let mut places = Vec::new();
    for release in targets.filter(|built| !is_broken(built)).flat_map(|built| &built.build.charts.releases) {
        let downloads = release.downloads(&*scope.snapshot.files, &*scope.snapshot.programs);
        places.extend(downloads.into_iter().map(|(_, place)| place).chain([release.span]));
    }
    places.into_iter().filter(|place| !place.is_none()).map(|place| place.file).collect()
}
