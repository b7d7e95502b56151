//! A plan in words, the same in a terminal, a pull request and the window.

use std::fmt;

use super::{Action, FieldChange, Planned, PodEffect};
use crate::source::{Span, printable};
use crate::yaml::{FieldPath, Node};

/// The most characters of a value that a line shows. The patch has all of it.
const VALUE_WIDTH: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RemarkKind {
    Error,
    AppliesOverOld,
    ForcedBy,
    Data,
    Pods,
    Note,
}

/// One thing to know about a planned object, besides its changed fields.
#[derive(Clone, Debug, PartialEq)]
pub struct Remark {
    pub kind: RemarkKind,
    pub path: Option<FieldPath>,
    pub text: String,
    pub span: Span,
}

impl Action {
    const ALL: [Self; 6] = [Self::Invalid, Self::Replace, Self::Delete, Self::Create, Self::Update, Self::None];

    pub fn name(self) -> &'static str {
        match self {
            Self::Invalid => "invalid",
            Self::Replace => "replace",
            Self::Delete => "delete",
            Self::Create => "create",
            Self::Update => "update",
            Self::None => "none",
        }
    }
}

impl RemarkKind {
    pub fn label(self) -> &'static str {
        match self {
            Self::Error => "refused",
            Self::AppliesOverOld => "applies over old",
            Self::ForcedBy => "forced by",
            Self::Data => "data at stake",
            Self::Pods => "pods",
            Self::Note => "note",
        }
    }
}

impl PodEffect {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Roll => "restart, a few at a time",
            Self::Recreate => "all stop, then start again",
            Self::RestartContainers => "the changed containers restart",
            Self::Stop => "stop",
            Self::NewPodsOnly => "those that run stay as they are; only new ones get the change",
            Self::UpToController => "may restart, as the controller decides",
        }
    }
}

impl Planned {
    /// The gravest first.
    pub fn remarks(&self) -> Vec<Remark> {
        let plain = |kind, text: &str| Remark { kind, path: None, text: text.to_owned(), span: self.span };
        let at = |kind, path: &FieldPath, text: &str| {
            let field = self.fields.iter().find(|field| path.covers(&field.path) || field.path.covers(path));
            Remark { path: Some(path.clone()), span: field.map_or(self.span, |field| field.span), ..plain(kind, text) }
        };
        let mut remarks = Vec::new();
        remarks.extend(self.errors.iter().map(|error| Remark {
            path: error.path.as_ref().and_then(|path| path.parse().ok()),
            span: error.span,
            ..plain(RemarkKind::Error, &error.message)
        }));
        if self.applies_over_old {
            let text = "an apply would pass, because the live object fills the gap; a rebuild would fail";
            remarks.push(plain(RemarkKind::AppliesOverOld, text));
        }
        remarks.extend(self.forced_by.iter().map(|refusal| at(RemarkKind::ForcedBy, &refusal.path, &refusal.reason)));
        remarks.extend(self.data_at_stake.map(|loss| plain(RemarkKind::Data, loss)));
        remarks.extend(self.pods.map(|effect| plain(RemarkKind::Pods, effect.describe())));
        remarks.extend(self.predecessor.iter().map(|name| plain(RemarkKind::Note, &format!("takes over from {name}"))));
        let left_over = "apply keeps the old value, which a rebuild would not have";
        remarks.extend(self.left_over.iter().map(|path| at(RemarkKind::Note, path, left_over)));
        remarks.extend(self.notes.iter().map(|note| plain(RemarkKind::Note, note)));
        remarks
    }
}

/// Without its label.
impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(path) = self.path.as_ref().filter(|path| !path.is_root()) {
            write!(f, "{}: ", printable(&path.to_string()))?;
        }
        f.write_str(&printable(&self.text).replace('\n', " "))
    }
}

impl FieldChange {
    pub fn sign(&self) -> char {
        match (&self.old, &self.new) {
            (None, _) => '+',
            (_, None) => '-',
            _ => '~',
        }
    }

    /// The old and the new value, each on one line. Of two long values, the part where they start to differ.
    pub fn excerpts(&self) -> (Option<String>, Option<String>) {
        let [old, new] = [&self.old, &self.new].map(|value| value.as_ref().map(one_line));
        let is_long = [&old, &new].into_iter().flatten().any(|text| text.chars().count() > VALUE_WIDTH);
        let shared = match (&old, &new) {
            (Some(old), Some(new)) if is_long => old.chars().zip(new.chars()).take_while(|(a, b)| a == b).count(),
            _ => 0,
        };
        let cut = |text: String| excerpt(&text, shared.saturating_sub(VALUE_WIDTH / 4));
        (old.map(cut), new.map(cut))
    }
}

fn one_line(value: &Node) -> String {
    printable(&value.to_json().to_string()).into_owned()
}

fn excerpt(text: &str, skipped: usize) -> String {
    let mut rest = text.chars().skip(skipped);
    let shown: String = rest.by_ref().take(VALUE_WIDTH).collect();
    let ellipsis = |is_cut| if is_cut { "…" } else { "" };
    format!("{}{shown}{}", ellipsis(skipped > 0), ellipsis(rest.next().is_some()))
}

/// `path: old → new`, without the sign.
impl fmt::Display for FieldChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (old, new) = self.excerpts();
        let values: Vec<_> = old.into_iter().chain(new).collect();
        write!(f, "{}: {}", printable(&self.path.to_string()), values.join(" → "))
    }
}

/// `1 to replace, 2 to update, 9 unchanged`.
pub fn summary<'a>(plan: impl IntoIterator<Item = &'a Planned>) -> String {
    let actions: Vec<_> = plan.into_iter().map(|planned| planned.action).collect();
    let parts = Action::ALL.into_iter().filter_map(|action| {
        let number = actions.iter().filter(|&&other| other == action).count();
        (number > 0).then(|| match action {
            Action::Invalid => format!("{number} invalid"),
            Action::None => format!("{number} unchanged"),
            _ => format!("{number} to {}", action.name()),
        })
    });
    if actions.is_empty() { "no objects".to_owned() } else { parts.collect::<Vec<_>>().join(", ") }
}
