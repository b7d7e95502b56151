//! Runs `helm template` on a private copy of a chart, unless the same inputs were rendered before.

use std::fs;
use std::io;
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;
use sha2::{Digest, Sha256};

use super::capture::{TIME_LIMIT, capture, finish, unreadable};
use super::render_cache::{Outcome, RenderCache};
use crate::source::{FileId, SourceText};
use crate::tools::{ProgramError, TemplateJob};

type Rendered = Result<Arc<SourceText>, ProgramError>;

/// The last render into one output, with the key of its inputs.
type Slot = Arc<Mutex<Option<(String, Rendered)>>>;

#[derive(Default)]
pub(super) struct Helm {
    /// What `helm version` printed, once it has worked.
    version: Mutex<Option<Vec<u8>>>,
    outputs: Mutex<FxHashMap<FileId, Slot>>,
}

impl Helm {
    /// A fresh render is neither taken from the disk nor stored there, since it may hold passwords that get deployed.
    pub fn template(&self, job: &TemplateJob, is_fresh: bool) -> Rendered {
        let version = self.version()?;
        let key = key_of(job, version.as_deref().unwrap_or_default());
        let is_shown = job.output != FileId::NONE;
        let cache = RenderCache::of_user().filter(|_| version.is_some() && !(is_fresh && is_shown));
        let slot = match is_shown {
            true => self.outputs.lock().unwrap_or_else(PoisonError::into_inner).entry(job.output).or_default().clone(),
            false => Slot::default(),
        };
        // Targets that share an output wait here, so that all of them get the same random values.
        let mut slot = slot.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, rendered)) = slot.as_ref().filter(|(known, _)| *known == key) {
            return rendered.clone();
        }
        let outcome = match cache.as_ref().and_then(|cache| cache.get(&key)) {
            Some(outcome) => outcome,
            None => {
                let outcome = run(job)?;
                if let Some(cache) = &cache {
                    cache.put(&key, &outcome);
                }
                outcome
            }
        };
        let rendered = match outcome {
            Ok(bytes) => SourceText::decode(job.output, bytes).map(Arc::new).map_err(unreadable),
            Err(said) => Err(ProgramError::Failed(said)),
        };
        *slot = Some((key, rendered.clone()));
        rendered
    }

    /// None if it does not say.
    fn version(&self) -> Result<Option<Vec<u8>>, ProgramError> {
        let mut version = self.version.lock().unwrap_or_else(PoisonError::into_inner);
        if version.is_none() {
            *version = match capture(Command::new("helm").args(["version", "--short"]), TIME_LIMIT) {
                Err(ProgramError::NotInstalled) => return Err(ProgramError::NotInstalled),
                printed => printed.ok(),
            };
        }
        Ok(version.clone())
    }
}

/// It holds no path of this machine, so a second checkout of the same chart has the same key.
fn key_of(job: &TemplateJob, version: &[u8]) -> String {
    let mut hash = Sha256::new();
    let counts = format!("{} {}", job.flags.len(), job.files.len());
    let texts = [version, counts.as_bytes(), job.release.as_bytes(), job.values.as_bytes()];
    let files = job.files.iter().flat_map(|(path, bytes)| [path.as_bytes(), bytes]);
    for part in texts.into_iter().chain(job.flags.iter().map(String::as_bytes)).chain(files) {
        hash.update((part.len() as u64).to_le_bytes());
        hash.update(part);
    }
    format!("{:x}", hash.finalize())
}

/// The outer error is one that may pass, such as the time limit.
fn run(job: &TemplateJob) -> Result<Outcome, ProgramError> {
    let failed = |error: io::Error| ProgramError::Failed(format!("the chart cannot be copied for it: {error}"));
    let folder = super::render_cache::private_temporary_folder().map_err(failed)?;
    let (chart, values) = (folder.path().join("chart"), folder.path().join("values.yaml"));
    copy(job, &chart, &values).map_err(failed)?;
    let mut command = Command::new("helm");
    // After `--`, the release's name cannot be taken for a flag.
    command.arg("template").args(&job.flags).arg(values_flag(&values)).args(["--", &job.release]).arg(&chart);
    let outcome = finish(&mut command, TIME_LIMIT)?;
    Ok(outcome.map_err(|said| said.replace(&format!("{}/", folder.path().display()), "")))
}

fn copy(job: &TemplateJob, chart: &Path, values: &Path) -> io::Result<()> {
    fs::write(values, &job.values)?;
    for (path, bytes) in &job.files {
        let file = chart.join(path);
        fs::create_dir_all(file.parent().unwrap_or(chart))?;
        fs::write(file, bytes)?;
    }
    Ok(())
}

/// Helm reads the flag as a line of CSV, so a comma in a path would split it.
fn values_flag(file: &Path) -> String {
    format!("--values=\"{}\"", file.to_string_lossy().replace('"', "\"\""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_input_but_the_outputs_name_is_in_the_key() {
        let job = TemplateJob {
            release: "a".into(),
            files: vec![("b".into(), b"c"[..].into())],
            values: "d".into(),
            flags: vec!["e".into()],
            output: FileId::NONE,
        };
        let others = [
            TemplateJob { release: "x".into(), ..job.clone() },
            TemplateJob { files: vec![("bc".into(), b""[..].into())], ..job.clone() },
            TemplateJob { values: "x".into(), ..job.clone() },
            TemplateJob { flags: Vec::new(), ..job.clone() },
        ];
        let key = key_of(&job, b"4");
        assert!(others.iter().all(|other| key_of(other, b"4") != key) && key_of(&job, b"3") != key);
        assert_eq!(key_of(&TemplateJob { output: FileId::STDIN, ..job }, b"4"), key);
    }
}
