//! Built objects as text: one file's preview, or the whole output.

use std::sync::Arc;

use rayon::prelude::*;

use super::{Built, Snapshot};
use crate::manifest::Object;
use crate::source::{FileId, Finding};
use crate::yaml::{Dialect, ParsedFile, parse_str, splice};

impl Snapshot {
    /// All shown targets as one stream.
    pub fn whole_output(&self) -> Result<Vec<u8>, Box<Finding>> {
        if let [only] = &self.built[..] {
            return self.output(only);
        }
        let objects: Vec<_> = self.built.iter().flat_map(|built| &built.build.objects).cloned().collect();
        Ok(crate::tools::kustomize::print(&objects).into_bytes())
    }

    /// The whole target as its tool would print it.
    pub fn output(&self, built: &Built) -> Result<Vec<u8>, Box<Finding>> {
        if built.build.went_through_kustomize() || built.target.spec.is_some() {
            return Ok(crate::tools::kustomize::print(&built.build.objects).into_bytes());
        }
        let mut by_file: indexmap::IndexMap<FileId, Vec<&Object>, rustc_hash::FxBuildHasher> =
            built.target.files.iter().map(|path| (FileId::of(path), Vec::new())).collect();
        for object in &built.build.objects {
            by_file.entry(object.file()).or_default().push(object);
        }
        let by_file: Vec<_> = by_file.into_iter().collect();
        let spliced = by_file.par_iter().filter_map(|(file, objects)| {
            let parsed = self.files.parsed(file.path(), Dialect::Kubectl).ok()?;
            Some(spliced_text(&parsed, objects).map(|text| (parsed, text)))
        });
        Ok(as_one_stream(&spliced.collect::<Result<Vec<_>, _>>()?))
    }
}

/// Files with their new texts, as kubectl can read them from a pipe. A single file keeps its encoding.
pub fn as_one_stream(files: &[(Arc<ParsedFile>, String)]) -> Vec<u8> {
    match files {
        [(parsed, text)] => parsed.source.with_text(text.clone()).encode(),
        several => join_files(several).into_bytes(),
    }
}

/// The file's own text with the changes to `objects` spliced in.
pub fn spliced_text(file: &ParsedFile, objects: &[&Object]) -> Result<String, Box<Finding>> {
    let changes = objects.iter().filter_map(|object| Some((object.as_written()?, object.root())));
    splice(file, changes).map_err(|error| Box::new(error.into()))
}

fn join_files(files: &[(Arc<ParsedFile>, String)]) -> String {
    let mut stream = String::new();
    let mut add = |text: &str, needs_separator: bool| {
        if needs_separator && !text.starts_with("---") {
            stream += "---\n";
        }
        stream += text;
        if !text.ends_with('\n') {
            stream.push('\n');
        }
    };
    for (position, (file, text)) in files.iter().filter(|(file, _)| !file.documents.is_empty()).enumerate() {
        if file.is_json() {
            // A stream that starts with a brace would be taken for JSON throughout.
            for document in parse_str(text, Dialect::Kubectl).documents {
                add(text[document.range].trim(), true);
            }
        } else {
            add(text, position > 0);
        }
    }
    stream
}
