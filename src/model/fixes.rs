//! A finding's quick fix, as the files that it would change.

use std::sync::Arc;

use super::{Built, Config, Snapshot};
use crate::analysis::convert::fixed_text;
use crate::deploy::{Miss, configure_tool, fix_in_text};
use crate::source::{FileUpdate, Finding, Fix, TextEdit, apply_edits};
use crate::yaml::Dialect;

#[derive(Debug)]
pub struct FixWrite {
    pub updates: Vec<FileUpdate>,
    /// What the user should know before agreeing, such as a field that is lost.
    pub caveats: Vec<String>,
}

impl Snapshot {
    pub fn fix(&self, built: &Built, finding: &Finding) -> Result<FixWrite, String> {
        match finding.fix.as_ref().ok_or("this problem has no quick fix")? {
            Fix::Replace { span, text, .. } => {
                let source = self.text(span.file).filter(|source| source.text.get(span.range()).is_some());
                let source = source.ok_or("the text to replace is in no file")?;
                let fixed = apply_edits(&source.text, &[TextEdit { range: span.range(), text: text.clone() }]);
                Ok(FixWrite { updates: vec![FileUpdate::edit(&source, fixed)], caveats: Vec::new() })
            }
            Fix::Convert { to } => {
                let object = built.build.objects.iter().find(|object| finding.subject == Some(object.subject()));
                let object = object.ok_or("the object is gone")?;
                let file =
                    self.files.parsed(object.file().path(), Dialect::Kubectl).map_err(|cause| cause.to_string())?;
                let (fixed, losses) = fixed_text(&file, object, to, self.schemas())?;
                let caveats = losses.into_iter().map(|loss| loss.message).collect();
                Ok(FixWrite { updates: vec![FileUpdate::edit(&file.source, fixed)], caveats })
            }
            Fix::MarkExternal(object) => {
                let update = Config::with_external(&self.config_path, &*self.files, std::slice::from_ref(object))
                    .map_err(|fault| fault.message)?;
                Ok(FixWrite { updates: vec![update], caveats: Vec::new() })
            }
            Fix::SetInText => {
                let is_it =
                    |miss: &&Arc<Miss>| (miss.finding.span, &miss.finding.path) == (finding.span, &finding.path);
                let miss = built.misses().iter().find(is_it).ok_or("the text is no longer missed")?;
                let update = fix_in_text(&self.request_of(built), &built.build, miss)?.update;
                Ok(FixWrite { updates: vec![update], caveats: Vec::new() })
            }
            Fix::ConfigureTool(_) => self.fix_misses(built),
        }
    }

    pub fn fix_misses(&self, built: &Built) -> Result<FixWrite, String> {
        if built.misses().is_empty() {
            return Err("nothing is missed in this target".into());
        }
        let updates = configure_tool(&self.request_of(built), &built.build, built.misses())?;
        let beyond = built.misses().iter().filter(|miss| miss.fix.is_none());
        let caveats = beyond.map(|miss| format!("No configuration reaches `{}` of a {}.", miss.path, miss.kind.kind));
        Ok(FixWrite { updates, caveats: caveats.collect::<indexmap::IndexSet<_>>().into_iter().collect() })
    }
}
