//! A plan in words, the same in a terminal, a pull request and the window.

use std::fmt;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::{Action, FieldChange, Planned, PodEffect, ToolEffect};
use crate::source::{Finding, Span, count, printable};
use crate::yaml::{FieldPath, Node, to_yaml};

pub const NO_CRD: &str = "no CRD is at hand, so its defaults and immutable fields are not known";

/// The most characters of a value that a line shows. The patch has all of it.
const VALUE_WIDTH: usize = 100;
/// The most lines that are shown of one value, and the most that are compared.
const LINES_SHOWN: usize = 30;
const LINES_COMPARED: usize = 10_000;
/// A remark looks for the line of its field among this many.
const FIELDS_SEARCHED: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RemarkKind {
    Error,
    AppliesOverOld,
    ForcedBy,
    Data,
    Warning,
    Pods,
    /// In our own words alone.
    Tool,
    Skipped,
    Kept,
    Moved,
    Before,
    ChangedFile,
    NoCrd,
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
            Self::Warning => "warning",
            Self::Skipped => "not applied",
            Self::Kept => "stays in the cluster",
            Self::Moved => "moves from",
            Self::Before => "before",
            Self::ChangedFile => "changed",
            Self::Tool | Self::NoCrd | Self::Note => "note",
        }
    }

    /// Whether its text never quotes a manifest.
    pub fn is_own_text(self) -> bool {
        matches!(
            self,
            Self::AppliesOverOld | Self::Data | Self::Pods | Self::Tool | Self::Skipped | Self::Kept | Self::NoCrd
        )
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
            let field = self
                .fields
                .iter()
                .take(FIELDS_SEARCHED)
                .find(|field| path.covers(&field.path) || field.path.covers(path));
            Remark { path: Some(path.clone()), span: field.map_or(self.span, |field| field.span), ..plain(kind, text) }
        };
        let mut remarks = Vec::new();
        let of_finding = |kind, finding: &Finding| Remark {
            path: finding.path.as_ref().and_then(|path| path.parse().ok()),
            span: finding.span,
            ..plain(kind, &finding.message)
        };
        remarks.extend(self.errors.iter().map(|error| of_finding(RemarkKind::Error, error)));
        if self.applies_over_old {
            let text = "an apply would pass, because the live object fills the gap; a rebuild would fail";
            remarks.push(plain(RemarkKind::AppliesOverOld, text));
        }
        remarks.extend(self.forced_by.iter().map(|refusal| at(RemarkKind::ForcedBy, &refusal.path, &refusal.reason)));
        remarks.extend(self.data_at_stake.map(|loss| plain(RemarkKind::Data, loss)));
        remarks.extend(self.warnings.iter().map(|warning| of_finding(RemarkKind::Warning, warning)));
        remarks.extend(self.by_tool.map(|effect| match effect {
            ToolEffect::Does(text) => plain(RemarkKind::Tool, text),
            ToolEffect::Skips(why) => plain(RemarkKind::Skipped, why),
            ToolEffect::Keeps(why) => plain(RemarkKind::Kept, why),
        }));
        remarks.extend(self.moved_from.iter().map(|target| plain(RemarkKind::Moved, target)));
        remarks.extend(self.pods.map(|effect| plain(RemarkKind::Pods, effect.describe())));
        remarks.extend(self.predecessor.iter().map(|name| plain(RemarkKind::Note, &format!("takes over from {name}"))));
        let left_over = "apply keeps the old value, which a rebuild would not have";
        remarks.extend(self.left_over.iter().map(|path| at(RemarkKind::Note, path, left_over)));
        remarks.extend(self.lacks_crd.then(|| plain(RemarkKind::NoCrd, NO_CRD)));
        remarks.extend(self.notes.iter().map(|note| plain(RemarkKind::Note, note)));
        remarks
    }
}

impl fmt::Display for ToolEffect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Does(text) => f.write_str(text),
            Self::Skips(why) => write!(f, "{}: {why}", RemarkKind::Skipped.label()),
            Self::Keeps(why) => write!(f, "{}: {why}", RemarkKind::Kept.label()),
        }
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

    /// For a value that one line cannot show, such as a file in a ConfigMap: the lines that go and come, each with its
    /// sign. A line that only locates them, or counts those left out, has a space.
    pub fn changed_lines(&self) -> Option<Vec<(char, String)>> {
        let is_long = |value: &Node| match value.text() {
            Some(text) => text.trim_end().contains('\n'),
            None => one_line(value).chars().count() > VALUE_WIDTH,
        };
        if !self.old.iter().chain(&self.new).any(is_long) {
            return None;
        }
        let text = |value: &Node| value.text().map_or_else(|| to_yaml(value), str::to_owned);
        let texts = [&self.old, &self.new].map(|value| value.as_ref().map(text).unwrap_or_default());
        let [old, new] = [&texts[0], &texts[1]].map(|text| text.lines().collect::<Vec<_>>());
        if old.len().min(new.len()) > LINES_COMPARED || old == new {
            return None;
        }
        let mut lines = Vec::new();
        for operation in capture_diff_slices(Algorithm::Myers, &old, &new) {
            match operation.as_tag_tuple() {
                (DiffTag::Equal, from, to) if from.end == old.len() && to.end == new.len() => {}
                (DiffTag::Equal, from, _) => lines.extend(old[from].last().map(|&line| (' ', line, 0))),
                (_, from, to) => {
                    let (gone, come) = (&old[from], &new[to]);
                    let shared = |at: usize| {
                        let both = gone.get(at).zip(come.get(at)).filter(|(a, b)| a.len().max(b.len()) > VALUE_WIDTH);
                        both.map_or(0, |(a, b)| a.chars().zip(b.chars()).take_while(|(a, b)| a == b).count())
                    };
                    for (sign, side) in [('-', gone), ('+', come)] {
                        lines.extend(side.iter().enumerate().map(|(at, &line)| (sign, line, shared(at))));
                    }
                }
            }
        }
        let rest = lines.iter().skip(LINES_SHOWN).filter(|(sign, ..)| *sign != ' ').count();
        let shown = lines.into_iter().take(LINES_SHOWN).map(|(sign, line, shared)| {
            (sign, printable(&excerpt(line, shared.saturating_sub(VALUE_WIDTH / 4))).into_owned())
        });
        Some(shown.chain((rest > 0).then(|| (' ', format!("… and {}", count(rest, "more line"))))).collect())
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

/// `1 to replace, 2 to update, 9 unchanged`. An object that was invalid before is no news, so those come last.
pub(super) fn summary<'a>(plan: impl IntoIterator<Item = &'a Planned>, unchanged: usize) -> String {
    let (known, others): (Vec<&Planned>, Vec<_>) =
        plan.into_iter().partition(|planned| planned.is_untouched && planned.action == Action::Invalid);
    let counts = Action::ALL.into_iter().map(|action| {
        let number = others.iter().filter(|planned| planned.action == action).count();
        match action {
            Action::Invalid => (number, "invalid".to_owned()),
            Action::None => (number + unchanged, "unchanged".to_owned()),
            _ => (number, format!("to {}", action.name())),
        }
    });
    let counts = counts.chain([(known.len(), "invalid as before".to_owned())]).filter(|(number, _)| *number > 0);
    let parts: Vec<_> = counts.map(|(number, words)| format!("{number} {words}")).collect();
    if parts.is_empty() { "no objects".to_owned() } else { parts.join(", ") }
}
