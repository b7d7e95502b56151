//! All that a survey asks about the content of files. After an edit, only what read the edited file is asked again.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crate::manifest::read_objects;
use crate::source::{FileId, Finding};
use crate::tools::{kustomize, skaffold_inputs};
use crate::yaml::{Dialect, Documents, Reads};

#[derive(Clone, Copy, Debug)]
pub(super) enum Question {
    IsSkaffoldConfig,
    IsComponent,
    /// Flux has an ordinary kind called Kustomization, and people save it under kustomize's file name.
    IsFluxObject,
    /// Folders are full of JSON with comments, and of large JSON, that was never meant for a cluster.
    LacksApiVersion,
    /// Yes also for a file that is empty or cannot be read, so that its fault is reported.
    MayHoldManifests,
    HasErrors,
    /// Yes only if it stops being YAML at a `{%` statement, since a string in a manifest may hold Jinja too.
    IsJinjaTemplate,
    KustomizeInputs,
    SkaffoldInputs,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Answer {
    Verdict(bool),
    Paths(Vec<PathBuf>),
}

#[derive(Debug)]
struct Asked {
    question: Question,
    path: FileId,
    answer: Answer,
    read: Box<[FileId]>,
}

#[derive(Debug, Default)]
pub(super) struct Answers(Mutex<Vec<Asked>>);

impl Answers {
    pub fn ask(&self, question: Question, path: &Path, documents: &dyn Documents) -> Answer {
        let (answer, read) = question.ask(path, documents);
        let asked = Asked { question, path: FileId::of(path), answer: answer.clone(), read };
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(asked);
        answer
    }

    pub fn hold_after(&self, edited: &[FileId], documents: &dyn Documents) -> bool {
        let all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        all.iter().filter(|asked| asked.read.iter().any(|file| edited.contains(file))).all(|asked| {
            let (answer, read) = asked.question.ask(asked.path.path(), documents);
            answer == asked.answer && read.iter().all(|file| asked.read.contains(file))
        })
    }
}

impl Answer {
    pub fn is_yes(&self) -> bool {
        *self == Self::Verdict(true)
    }

    pub fn into_paths(self) -> Vec<PathBuf> {
        match self {
            Self::Paths(paths) => paths,
            Self::Verdict(_) => Vec::new(),
        }
    }
}

impl Question {
    fn ask(self, path: &Path, documents: &dyn Documents) -> (Answer, Box<[FileId]>) {
        let (answer, reads) = Reads::of(documents, |documents| self.answer(path, documents));
        (answer, reads.contents().collect())
    }

    fn answer(self, path: &Path, documents: &dyn Documents) -> Answer {
        let parsed = || documents.parsed(path, Dialect::Kubectl);
        Answer::Verdict(match self {
            Self::KustomizeInputs => return Answer::Paths(kustomize::references(path, documents)),
            Self::SkaffoldInputs => return Answer::Paths(skaffold_inputs(path, documents)),
            Self::IsSkaffoldConfig => has_line(path, documents, "apiVersion:", "skaffold/"),
            Self::IsComponent => has_line(path, documents, "kind:", "Component"),
            Self::IsFluxObject => has_line(path, documents, "apiVersion:", "kustomize.toolkit.fluxcd.io/"),
            Self::LacksApiVersion => documents.text(path).is_ok_and(|source| !source.text.contains("apiVersion")),
            Self::MayHoldManifests => parsed().map_or(true, |parsed| {
                let contents = read_objects(&parsed);
                parsed.is_broken()
                    || !contents.objects.is_empty()
                    || !contents.findings.is_empty()
                    || contents.other_documents == 0
            }),
            Self::IsJinjaTemplate => parsed().is_ok_and(|parsed| {
                let is_at_statement = |fault: &Finding| is_in_jinja_statement(path, fault.span.start, documents);
                parsed.is_broken() && parsed.findings.iter().any(is_at_statement)
            }),
            Self::HasErrors => parsed().map_or(true, |parsed| {
                parsed.findings.iter().chain(&read_objects(&parsed).findings).any(Finding::is_error)
            }),
        })
    }
}

fn is_in_jinja_statement(path: &Path, offset: u32, documents: &dyn Documents) -> bool {
    documents.text(path).is_ok_and(|source| {
        let line_start =
            source.text.get(..offset as usize).and_then(|before| before.rfind('\n')).map_or(0, |at| at + 1);
        source.text[line_start..].trim_start_matches(' ').starts_with("{%")
    })
}

/// By its text, so that a half-typed file stays what it was.
fn has_line(path: &Path, documents: &dyn Documents, key: &str, value_start: &str) -> bool {
    let matches = |line: &str| {
        line.strip_prefix(key).is_some_and(|value| value.trim_start_matches([' ', '"', '\'']).starts_with(value_start))
    };
    documents.text(path).is_ok_and(|source| source.text.contains(value_start) && source.text.lines().any(matches))
}
