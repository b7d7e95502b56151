//! Help with charts: the values in a file, and the template and keys behind a rendered field.

use std::sync::{Arc, OnceLock};

use super::provenance::Setter;
use super::{FileAnalysis, Link, path_at};
use crate::discover::ObjectIndex;
use crate::model::{Built, Snapshot};
use crate::schema::Schema;
use crate::source::{FileId, SourceText, Span};
use crate::tools::helm::{FieldOrigin, Release};
use crate::yaml::FieldPath;

/// A mapping in a file that holds the values of a release. It outlasts typing, since it has no offsets.
#[derive(Clone)]
pub struct ValuesMapping {
    /// How many `---` stand before it.
    document: usize,
    path: FieldPath,
    release: Arc<Release>,
    schema: OnceLock<Option<Arc<Schema>>>,
}

/// Those of all targets, since a HelmRelease's file is previewed with the target that deploys it.
pub fn values_in(source: &SourceText, snapshot: &Snapshot) -> Vec<ValuesMapping> {
    let mut mappings = Vec::new();
    for release in snapshot.all.iter().flat_map(|built| &built.build.charts.releases) {
        for place in release.values_places(source.id, &*snapshot.files) {
            let document = separators_before(&source.text, place.offset);
            mappings.push(ValuesMapping {
                document,
                path: place.path,
                release: release.clone(),
                schema: OnceLock::new(),
            });
        }
    }
    mappings
}

fn separators_before(text: &str, offset: usize) -> usize {
    memchr::memmem::find_iter(&text.as_bytes()[..offset.min(text.len())], b"\n---").count()
}

/// The objects that the target's charts print from this file, with the CRDs last since they are long and seldom change.
pub fn printed_from(file: FileId, built: &Built) -> Vec<ObjectIndex> {
    let (objects, is_printed) = (&built.build.objects, built.build.charts.printed_from(file));
    let mut indexes: Vec<_> = (0..objects.len()).filter(|&at| is_printed(&objects[at])).map(ObjectIndex).collect();
    indexes.sort_by_key(|index| objects[index.0].kind() == "CustomResourceDefinition");
    indexes
}

impl FileAnalysis {
    /// Half-typed text can take a release away, just when completion is wanted.
    pub fn keep_values_of(&mut self, last: &Self) {
        if self.values.is_empty() {
            self.values.clone_from(&last.values);
        }
    }

    /// The mappings of values in the document at `offset`, each with the keys of its chart.
    pub(super) fn values_near(&self, text: &str, offset: usize) -> Vec<(FieldPath, Arc<Schema>)> {
        let document = separators_before(text, offset);
        let mut found = Vec::<(FieldPath, Arc<Schema>)>::new();
        for mapping in self.values.iter().filter(|mapping| mapping.path.is_root() || mapping.document == document) {
            if found.iter().all(|(path, _)| *path != mapping.path) {
                let read = || mapping.release.values_schema(&*self.snapshot.files, &*self.snapshot.programs);
                found.extend(mapping.schema.get_or_init(read).clone().map(|schema| (mapping.path.clone(), schema)));
            }
        }
        found
    }

    /// For a place in Helm's output.
    pub(super) fn chart_origin(&self, printed: Span) -> Option<FieldOrigin> {
        self.built.build.charts.holding(printed)?.field_origin(printed, &*self.snapshot.programs)
    }

    fn key_at(&self, span: Span) -> Option<FieldPath> {
        Some(path_at(&self.snapshot.text(span.file)?.text, span.range().start))
    }

    /// The template and the values keys in place of `first`, if Helm printed that.
    pub(super) fn chart_setters(&self, first: &Setter) -> Option<Vec<(Option<Link>, Setter)>> {
        let FieldOrigin { template, values } = self.chart_origin(first.span)?;
        let link = match template == Span::start_of(template.file) {
            true => Some(Link { place: self.snapshot.label(template.file.path()), span: template }),
            false => self.link(template),
        };
        let mut setters =
            vec![(link.clone(), Setter { label: "template".into(), value: first.value.clone(), span: template })];
        for origin in values {
            let key = origin.key.or_else(|| self.key_at(origin.span)).unwrap_or_default().to_string();
            let label = if origin.span.is_none() { format!("{key}, from --set") } else { key };
            setters.push((self.link(origin.span).or(link.clone()), Setter { label, value: None, span: origin.span }));
        }
        Some(setters)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::deploy::FileChanges;
    use crate::host::Files;
    use crate::ide::{Form, Place, Side};
    use crate::model::{Inputs, Lifetime, Settings};
    use crate::tools::helm::fixture::FakeHelm;

    const TEMPLATE: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\ndata:\n  mode: {{ .Values.mode }}\n";

    #[test]
    fn unsaved_values_stand_beside_their_render_and_a_field_names_its_template_and_key() {
        let folder = tempfile::tempdir().unwrap();
        let root = dunce::canonicalize(folder.path()).unwrap();
        std::fs::create_dir(root.join("templates")).unwrap();
        for (name, text) in [("Chart.yaml", "name: c"), ("values.yaml", "mode: saved"), ("templates/a.yaml", TEMPLATE)]
        {
            std::fs::write(root.join(name), text).unwrap();
        }
        let settings = Settings { paths: vec![root.clone()], allow_exec: true, ..Settings::default() };
        let inputs = Inputs {
            settings: Arc::new(settings.clone()),
            files: Arc::new(Files::default()),
            programs: Arc::new(FakeHelm::default()),
            changes: FileChanges::Any,
            lifetime: Lifetime::Single,
        };
        let typed = Arc::new(SourceText::new(FileId::of(&root.join("values.yaml")), "\nmode: typed".to_owned()));
        let snapshot = Snapshot::load(inputs, None).unwrap().derive(settings, std::slice::from_ref(&typed)).unwrap();
        let analysis = FileAnalysis::new(&snapshot, &snapshot.built[0], [].iter(), typed, false);
        assert_eq!(analysis.form, Form::Rendered { total: 1 });

        let text = &analysis.preview.as_ref().unwrap().text;
        let place = Place { side: Side::Right, offset: text.find("typed").unwrap() };
        let setters = analysis.hover(place, text, true).setters.into_iter();
        let setters: Vec<_> =
            setters.map(|(link, setter)| format!("{} {}", link.unwrap().place, setter.label)).collect();
        assert_eq!(setters, ["templates/a.yaml:6 template", "values.yaml:2 mode"]);
        assert_eq!(snapshot.place(analysis.definition_at(place).unwrap().span), "values.yaml:2");
    }
}
