//! Which of the found targets are deployed by declared ones, and so are not listed a second time.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::deploy::{Stage, Target, TargetKind};
use crate::manifest::Object;
use crate::source::FileId;
use crate::tools::kustomize;
use crate::yaml::Documents;

#[derive(Clone, Debug, Default)]
pub(super) struct Coverage {
    files: FxHashSet<FileId>,
    /// For charts, which are not read unless helm may run.
    folders: FxHashSet<PathBuf>,
    /// The `Chart.yaml` files that found targets read, through `helmCharts` or Skaffold's releases.
    inflated_charts: FxHashSet<FileId>,
    /// What Flux is told to leave out of the folders that it deploys.
    ignored: FxHashSet<PathBuf>,
}

impl Coverage {
    pub fn of_found(found: &[Arc<Stage>]) -> Self {
        let of_kind = |kinds: &'static [TargetKind]| found.iter().filter(move |it| kinds.contains(&it.target.kind));
        let is_inflated =
            |&chart: &FileId| of_kind(&[TargetKind::Kustomize, TargetKind::Skaffold]).any(|stage| stage.uses(chart));
        let charts = of_kind(&[TargetKind::Helm]).map(|chart| chart_file(&chart.target.path));
        Self { inflated_charts: charts.filter(is_inflated).collect(), ..Self::default() }
    }

    pub fn add(&mut self, declared: &Stage) {
        self.files.extend(declared.reads.contents());
        self.folders.insert(declared.target.path.clone());
        self.ignored.extend(declared.build.trace.ignored.iter().cloned());
    }

    pub fn ignores(&self, file: &Path) -> bool {
        !self.ignored.is_empty() && file.ancestors().any(|path| self.ignored.contains(path))
    }

    pub fn has_file(&self, file: FileId) -> bool {
        self.files.contains(&file)
    }

    pub fn has_object(&self, found: &Target, object: &Object, documents: &dyn Documents) -> bool {
        match found.kind {
            TargetKind::Files => self.has_source(object.file().path(), documents),
            _ => self.remainder(found, documents).is_none(),
        }
    }

    /// What is left of a found target.
    pub fn remainder(&self, found: &Target, documents: &dyn Documents) -> Option<Target> {
        let is_covered = match found.kind {
            _ if self.files.is_empty() && self.folders.is_empty() && self.inflated_charts.is_empty() => false,
            TargetKind::Kustomize => {
                kustomize::file_in(&found.path, documents).is_some_and(|it| self.has_source(&it, documents))
            }
            TargetKind::Helm => {
                let chart = chart_file(&found.path);
                self.has_file(chart) || self.inflated_charts.contains(&chart) || self.folders.contains(&found.path)
            }
            TargetKind::Files if !found.files.is_empty() => {
                let is_loose = |file: &&PathBuf| !self.has_source(file, documents) && !self.ignores(file);
                let files: Arc<[_]> = found.files.iter().filter(is_loose).cloned().collect();
                return (!files.is_empty()).then(|| Target { files, ..found.clone() });
            }
            _ => false,
        };
        (!is_covered).then(|| found.clone())
    }

    /// kustomize reads a file by its real path.
    fn has_source(&self, path: &Path, documents: &dyn Documents) -> bool {
        self.has_file(FileId::of(path)) || self.has_file(FileId::of(&documents.real_path(path)))
    }
}

fn chart_file(folder: &Path) -> FileId {
    FileId::of(&folder.join("Chart.yaml"))
}
