//! Where a Flux variable or `path` leads.

use super::{Built, Snapshot};
use crate::deploy::FluxSpec;
use crate::manifest::Object;
use crate::source::{FileId, Span};
use crate::tools::{flux, kustomize};
use crate::yaml::FieldPath;

impl Built {
    /// The line that sets the variable at `offset` in `text`, or else the source that may set it.
    pub fn variable_definition(&self, text: &str, offset: usize) -> Option<Span> {
        let variables = &self.target.spec_as::<FluxSpec>()?.variables;
        let name = flux::variable_at(text, offset)?;
        variables.get(name).map(|variable| variable.span).or_else(|| Some(variables.unseen_source(name)?.span))
    }
}

impl Snapshot {
    /// For the `path` of a Flux Kustomization that `parent` deploys: the folder's kustomization, or its first object.
    pub fn path_definition(&self, parent: &Built, object: &Object, field: &FieldPath) -> Option<Span> {
        if *field != FieldPath::of_keys(&["spec", "path"]) {
            return None;
        }
        let is_declared_by_it = |built: &&std::sync::Arc<Built>| {
            let written_at = built.target.spec_as::<FluxSpec>().map(|spec| spec.kustomization.written_at);
            written_at == Some(object.span()) && !built.target.path.as_os_str().is_empty()
        };
        let declared = self.all.iter().filter(is_declared_by_it);
        let child = declared.min_by_key(|built| built.target.parent != Some(parent.target.key()))?;
        match kustomize::file_in(&child.target.path, &*self.files) {
            Some(file) => Some(Span::start_of(FileId::of(&file))),
            None => child.build.objects.first().map(|first| first.locate(&FieldPath::ROOT)),
        }
    }
}
