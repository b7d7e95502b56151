//! Which findings a baseline does not have, however lines have moved or files were renamed.
//!
//! Each old finding excuses one new one, so a copy of a faulty file is still reported. The closest likeness is tried
//! first, which leaves the copy over and not the original.

use rustc_hash::FxHashMap;

use super::{Reported, Snapshot};
use crate::source::{Code, FileId, Finding, Severity, Span, Subject};
use crate::yaml::{Dialect, FieldPath};

#[derive(Clone, Copy)]
enum Likeness {
    /// Only lines have moved.
    SameFile,
    /// The object is in another file, or the field at another position of its list.
    SameObject,
    /// The line is as it was, and its message names a file or a line that has moved.
    SameLine,
    /// The line is as it was, in the same file, and its object has another name.
    Renamed,
    /// The line is as it was, in a document of the same name, and an overlay gives its object another name or namespace.
    SameDocument,
}

#[derive(PartialEq, Eq, Hash)]
struct Fingerprint {
    rule: (Code, Severity),
    file: Option<FileId>,
    subject: Option<Subject>,
    path: Option<String>,
    message: String,
    line: Option<String>,
}

impl Snapshot {
    /// Those of `reported` that are not among `known`, which `old` reported.
    pub fn new_findings(&self, mut reported: Vec<Reported>, old: &Self, mut known: Vec<Reported>) -> Vec<Reported> {
        for likeness in
            [Likeness::SameFile, Likeness::SameObject, Likeness::SameLine, Likeness::Renamed, Likeness::SameDocument]
        {
            let mut unmatched = FxHashMap::<_, Vec<_>>::default();
            for former in known {
                unmatched.entry(old.fingerprint(&former.finding, likeness)).or_default().push(former);
            }
            reported
                .retain(|it| unmatched.get_mut(&self.fingerprint(&it.finding, likeness)).and_then(Vec::pop).is_none());
            known = unmatched.into_values().flatten().collect();
        }
        reported
    }

    fn fingerprint(&self, finding: &Finding, likeness: Likeness) -> Fingerprint {
        let pattern =
            |path: &String| path.parse::<FieldPath>().map_or_else(|_| path.clone(), |it| it.pattern().to_string());
        let line = || {
            let source = self.text(finding.span.file)?;
            Some(source.text.get(source.line_range(self.position(finding.span).line)?)?.trim().to_owned())
        };
        let wording = || finding.cause().2.replace(|c: char| c.is_ascii_digit(), "");
        let (file, subject) = (Some(finding.span.file), finding.subject.clone());
        let (rule, path) = ((finding.code, finding.severity), finding.path.as_ref().map(pattern));
        let message = finding.message.clone();
        match likeness {
            Likeness::SameFile => {
                Fingerprint { rule, file, subject, path: finding.path.clone(), message, line: line() }
            }
            Likeness::SameObject => Fingerprint { rule, file: None, subject, path, message, line: None },
            Likeness::SameLine => Fingerprint { rule, file: None, subject, path, message: wording(), line: line() },
            Likeness::Renamed => Fingerprint { rule, file, subject: None, path, message: wording(), line: line() },
            Likeness::SameDocument => {
                let subject = self.written_subject(finding.span).or(subject);
                Fingerprint { rule, file: None, subject, path, message: wording(), line: line() }
            }
        }
    }

    /// The object at `span` as its file names it.
    fn written_subject(&self, span: Span) -> Option<Subject> {
        if span.is_none() {
            return None;
        }
        let file = self.files.parsed(span.file.path(), Dialect::Kubectl).ok()?;
        let root = &file.documents.iter().find(|document| document.range.contains(&span.range().start))?.root;
        let metadata = root.get("metadata")?;
        let namespace = metadata.text_of("namespace").map(Into::into);
        Some(Subject { kind: root.text_of("kind")?.into(), namespace, name: metadata.text_of("name")?.into() })
    }
}
