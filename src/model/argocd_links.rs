//! Where the `path` of an Argo CD source leads.

use super::{Built, Snapshot};
use crate::deploy::ApplicationSpec;
use crate::manifest::Object;
use crate::source::{FileId, Span};
use crate::tools::{argocd, kustomize};
use crate::yaml::{FieldPath, Step};

impl Snapshot {
    /// The folder's kustomization or chart, or its first object. An ApplicationSet's leads to its first Application's.
    pub fn source_definition(&self, parent: &Built, object: &Object, field: &FieldPath) -> Option<Span> {
        if object.group() != argocd::GROUP || field.last_key() != Some("path") {
            return None;
        }
        let position = match field.parent()?.steps() {
            [.., Step::Key(key)] if key == "source" || key == "drySource" => 0,
            [.., Step::Key(key), Step::Index(position)] if key == "sources" => *position,
            _ => return None,
        };
        let declared = self.all.iter().filter_map(|built| {
            let spec = built.target.spec_as::<ApplicationSpec>().filter(|spec| spec.declared_by == object.span())?;
            Some((built, spec.folder_of(position)?))
        });
        let (child, folder) = declared.min_by_key(|(built, _)| built.target.parent != Some(parent.target.key()))?;
        let chart = Some(folder.join("Chart.yaml")).filter(|file| self.files.kind(file).is_some());
        match kustomize::file_in(&folder, &*self.files).or(chart) {
            Some(file) => Some(Span::start_of(FileId::of(&file))),
            None => {
                let first = child.build.objects.iter().find(|object| object.file().path().starts_with(&folder))?;
                Some(first.locate(&FieldPath::ROOT))
            }
        }
    }
}
