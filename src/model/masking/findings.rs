//! Takes Secret values out of every text of a finding.

use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::Masker;
use crate::manifest::MASK;
use crate::source::{Code, FileId, Finding, Fix, Span};
use crate::yaml::{FieldPath, Step};

/// How far from a finding's start, in bytes, what it quotes is looked for.
const REACH: usize = 16 * 1024;
/// A shorter word that a message shares with a hidden text may be chance.
const TELLING_WORD: usize = 6;

/// What helm's parsers quote or print bare. An apostrophe follows no space.
static FOREIGN_QUOTE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#" '.*'| ?".*"|(!!\w+|iterate over) .*"#).expect("a valid pattern"));

/// The lines that a finding points at, which its message may quote.
struct QuotedLines<'a> {
    masker: &'a Masker<'a>,
    /// What is hidden in them.
    hidden: String,
}

impl QuotedLines<'_> {
    fn is_secret(&self, quoted: &str) -> bool {
        let is_hidden = |text: &str| self.hidden.contains(text) && !self.masker.is_public(text);
        let mut words = quoted.split(|c: char| !c.is_alphanumeric());
        quoted.contains(char::is_alphanumeric)
            && (is_hidden(quoted) || words.any(|word| word.len() >= TELLING_WORD && is_hidden(word)))
    }

    fn mask_quotes(&self, text: &str) -> String {
        // A backtick in the value leaves no telling where its quotation ends.
        if let Some((before, rest)) = text.split_once('`').filter(|_| self.hidden.contains('`')) {
            return format!("{before}`{MASK}`{}", rest.rsplit_once('`').map_or("", |(_, after)| after));
        }
        let parts = text.split('`').enumerate();
        parts
            .map(|(index, part)| if index % 2 == 1 && self.is_secret(part) { MASK } else { part })
            .collect::<Vec<_>>()
            .join("`")
    }
}

impl Masker<'_> {
    pub fn findings(&self, mut findings: Vec<Arc<Finding>>) -> Vec<Arc<Finding>> {
        for finding in &mut findings {
            if let Some(masked) = self.changed_finding(finding) {
                *finding = Arc::new(masked);
            }
        }
        findings
    }

    pub fn finding(&self, finding: &Finding) -> Finding {
        self.changed_finding(finding).unwrap_or_else(|| finding.clone())
    }

    /// `None` if it has nothing to hide.
    fn changed_finding(&self, finding: &Finding) -> Option<Finding> {
        // These name the registries of a Docker login, which stand in its hidden text and are not secret.
        let hidden = match finding.code {
            Code::PullSecretType | Code::PullSecretRegistry => String::new(),
            _ => self.hidden_around(finding.span),
        };
        let near = QuotedLines { masker: self, hidden };
        let is_of_secret_template = finding.code == Code::BuildFailed && self.is_secret_template(finding.span.file);
        if near.hidden.is_empty()
            && !is_of_secret_template
            && texts_of(finding).all(|text| self.values_in(text).is_empty())
        {
            return None;
        }
        let sentence = |text: &str| self.text(&near.mask_quotes(text)).into_owned();
        let name = |text: &str| if near.is_secret(text) { MASK.to_owned() } else { self.text(text).into_owned() };
        let mut masked = finding.clone();
        masked.message = sentence(&finding.message);
        if is_of_secret_template {
            masked.message = FOREIGN_QUOTE.replace_all(&masked.message, format!("$1 {MASK}")).into_owned();
        }
        masked.help = finding.help.as_deref().map(sentence);
        masked.path = finding.path.as_deref().map(|path| match path.parse() {
            Ok(path) => masked_path(&path, name).to_string(),
            Err(_) => name(path),
        });
        for related in &mut masked.related {
            related.label = sentence(&related.label);
        }
        if let Some(subject) = &mut masked.subject {
            subject.name = name(&subject.name).into();
            subject.namespace = subject.namespace.as_deref().map(|namespace| name(namespace).into());
        }
        masked.missing.take_if(|object| object.split_once('/').is_none_or(|(_, own)| name(own) != own));
        masked.fix.take_if(|fix| match fix {
            Fix::Replace { title, span, text } => {
                !self.hidden_in(*span).is_empty() || name(text) != *text || sentence(title) != *title
            }
            Fix::MarkExternal(object) => name(object) != *object,
            _ => false,
        });
        Some(masked)
    }

    /// A chart's template that makes a Secret. What it would have held is in no file and no built object.
    fn is_secret_template(&self, file: FileId) -> bool {
        // One with no `kind` of its own includes its object from a helper, so it may be a Secret too.
        let may_be_secret =
            |text: &str, has_hidden: bool| text.contains("{{") && (has_hidden || !text.contains("kind:"));
        file.path().iter().any(|folder| folder == "templates")
            && self.file(file).is_some_and(|file| may_be_secret(&file.source.text, !file.hidden.is_empty()))
    }

    fn hidden_around(&self, span: Span) -> String {
        let Some(file) = self.file(span.file).filter(|file| !file.hidden.is_empty()) else { return String::new() };
        let text = &file.source.text;
        let at = text.floor_char_boundary(span.start as usize);
        let (first, last) = (text.floor_char_boundary(at.saturating_sub(REACH)), text.floor_char_boundary(at + REACH));
        let span_end = text.floor_char_boundary(span.end as usize).clamp(at, last);
        let start = text[first..at].rfind('\n').map_or(first, |newline| first + newline + 1);
        let end = text[span_end..last].find('\n').map_or(last, |newline| span_end + newline);
        file.within(start..end).flat_map(|hidden| [&text[hidden], "\n"]).collect()
    }
}

fn texts_of(finding: &Finding) -> impl Iterator<Item = &str> {
    let subject = finding.subject.iter().flat_map(|subject| subject.namespace.iter().chain([&subject.name]));
    let fix = match &finding.fix {
        Some(Fix::Replace { text, .. } | Fix::MarkExternal(text)) => Some(text),
        _ => None,
    };
    let labels = finding.related.iter().map(|related| &related.label);
    let own = [&finding.message].into_iter().chain(&finding.help).chain(&finding.path).chain(labels).chain(fix);
    own.map(String::as_str).chain(subject.map(|name| name.as_str()))
}

pub(super) fn masked_path(path: &FieldPath, mask: impl Fn(&str) -> String) -> FieldPath {
    path.steps()
        .iter()
        .map(|step| step.as_key().map_or_else(|| step.clone(), |key| Step::from(mask(key).as_str())))
        .collect()
}
