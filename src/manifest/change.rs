//! Every write to an object, with its cause.

use std::sync::Arc;

use crate::source::Span;
use crate::yaml::{FieldPath, Node, Size};

/// The position of a rule in the recipe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RuleId(pub usize);

/// One rule, patch or transformer, shared by all the changes that it makes.
#[derive(Debug, PartialEq)]
pub struct Cause {
    /// As the user wrote it: `--image nginx=:1.27`, `namePrefix: prod-`, `patch replicas.yaml`.
    pub label: String,
    /// Where the rule is written; none for a recipe.
    pub span: Span,
    pub rule: Option<RuleId>,
    /// The document, if this is a strategic merge patch.
    pub merge_patch: Option<Node>,
    /// The setting that keeps the image that this writes out of every registry.
    pub not_pushed: Option<Span>,
}

impl Cause {
    pub fn written(label: impl Into<String>, span: Span) -> Arc<Self> {
        Arc::new(Self { label: label.into(), span, rule: None, merge_patch: None, not_pushed: None })
    }

    pub fn of_rule(label: impl Into<String>, rule: RuleId) -> Arc<Self> {
        Arc::new(Self { label: label.into(), span: Span::NONE, rule: Some(rule), merge_patch: None, not_pushed: None })
    }

    pub fn with_not_pushed(&self, setting: Option<Span>) -> Arc<Self> {
        Arc::new(Self { label: self.label.clone(), merge_patch: None, not_pushed: setting, ..*self })
    }

    pub fn with_merge_patch(&self, patch: &Node) -> Arc<Self> {
        Arc::new(Self { label: self.label.clone(), merge_patch: Some(patch.clone()), ..*self })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    /// As it was when the change was made; a later patch may have moved list items.
    pub path: FieldPath,
    /// None when the field was added.
    pub old: Option<Node>,
    /// None when the field was removed.
    pub new: Option<Node>,
    pub cause: Arc<Cause>,
}

impl Change {
    pub fn old_text(&self) -> Option<&str> {
        self.old.as_ref()?.text()
    }

    /// Of the new value, with its levels counted from the object's root.
    pub fn size(&self) -> Size {
        self.new.as_ref().map(|new| Size::at_level(new, self.path.steps().len())).unwrap_or_default()
    }

    /// About how many bytes it takes, with its new value.
    pub fn in_memory(&self) -> usize {
        size_of::<Self>() + self.size().in_memory()
    }
}
