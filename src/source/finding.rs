//! One type for every problem, whether it ends in a gutter, a terminal or JSON.

use smol_str::SmolStr;

use super::{Code, Severity, Span};

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub code: Code,
    pub severity: Severity,
    /// What is wrong and why, in one sentence. Never holds a Secret's value.
    pub message: String,
    pub span: Span,
    pub subject: Option<Subject>,
    /// The field of the subject, written as a field path.
    pub path: Option<String>,
    /// What to do about it.
    pub help: Option<String>,
    pub related: Vec<Related>,
    pub fix: Option<Fix>,
    /// The `Kind/name` that was looked for in vain, which the user may mark as external.
    pub missing: Option<Box<str>>,
}

/// The object that a finding is about, as it will be deployed.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Subject {
    pub kind: SmolStr,
    pub namespace: Option<SmolStr>,
    pub name: SmolStr,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Related {
    pub span: Span,
    pub label: String,
}

/// What a quick fix would do. It is turned into file edits on request.
#[derive(Clone, Debug, PartialEq)]
pub enum Fix {
    Replace {
        title: String,
        span: Span,
        text: String,
    },
    /// Move the subject to this `apiVersion`.
    Convert {
        to: SmolStr,
    },
    /// Teach the target's deploy tool, which has this name, the paths that it misses.
    ConfigureTool(&'static str),
    /// Set a name or an image inside a longer text, with a replacement or a patch.
    SetInText,
    /// Record that this `Kind/name` exists elsewhere.
    MarkExternal(String),
}

impl Fix {
    /// For a button.
    pub fn title(&self) -> String {
        match self {
            Self::Replace { title, .. } => {
                let (first, rest) = title.split_at(title.ceil_char_boundary(1));
                first.to_uppercase() + &rest.replace('`', "")
            }
            Self::Convert { to } => format!("Convert to {to}"),
            Self::MarkExternal(_) => "It exists elsewhere".to_owned(),
            Self::SetInText => "Set it with a replacement or a patch".into(),
            Self::ConfigureTool(tool) => format!("Teach {tool} this path"),
        }
    }
}

impl Finding {
    pub fn new(code: Code, span: Span, message: impl Into<String>) -> Self {
        Self {
            code,
            severity: code.severity(),
            message: message.into(),
            span,
            subject: None,
            path: None,
            help: None,
            related: Vec::new(),
            fix: None,
            missing: None,
        }
    }

    pub fn with_severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub fn with_fix(self, fix: Fix) -> Self {
        Self { fix: Some(fix), ..self }
    }

    /// Does nothing for a span that is in no file.
    pub fn with_related(mut self, span: Span, label: impl Into<String>) -> Self {
        if !span.is_none() {
            self.related.push(Related { span, label: label.into() });
        }
        self
    }

    /// Equal for findings of one cause, which differ only in the names that they quote.
    pub fn cause(&self) -> (Severity, Code, String) {
        let wording = self.message.split('`').step_by(2).filter(|_| self.severity != Severity::Note).collect();
        (self.severity, self.code, wording)
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}
