//! The bound on the work of one ApplicationSet, counted in bytes handled.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use gotmpl::TemplateError;

use crate::source::{Code, Finding, Span, limits};
use crate::tools::argocd::{Fault, Result};
use crate::yaml::Node;

/// What a value or a step costs besides its text.
pub const STEP: usize = 32;

/// Clones share what is spent.
#[derive(Clone, Default)]
pub struct Budget(Arc<AtomicUsize>);

impl Budget {
    pub fn is_spent(&self) -> bool {
        self.0.load(Ordering::Relaxed) > limits::TEMPLATE_BYTES
    }

    /// For use inside a template, whose caller asks [`Budget::is_spent`] about any error.
    pub fn charge(&self, bytes: usize) -> gotmpl::Result<()> {
        let spent = self.0.load(Ordering::Relaxed).saturating_add(bytes);
        self.0.store(spent, Ordering::Relaxed);
        if self.is_spent() { Err(TemplateError::Write) } else { Ok(()) }
    }

    pub fn charge_value(&self, value: &gotmpl::Value, depth: usize) -> gotmpl::Result<()> {
        use gotmpl::Value;
        self.charge(if depth > limits::NESTING { usize::MAX } else { STEP })?;
        match value {
            Value::String(text) => self.charge(text.len()),
            Value::List(items) => items.iter().try_for_each(|item| self.charge_value(item, depth + 1)),
            Value::Map(map) => map.iter().try_for_each(|(key, item)| {
                self.charge(key.len())?;
                self.charge_value(item, depth + 1)
            }),
            _ => Ok(()),
        }
    }

    pub fn spend(&self, bytes: usize, span: Span) -> Result<()> {
        self.charge(bytes).map_err(|_| Self::exceeded(span))
    }

    pub fn spend_on(&self, node: &Node, span: Span) -> Result<()> {
        self.spend(size(node), span)
    }

    pub fn exceeded(span: Span) -> Fault {
        let limit = limits::TEMPLATE_BYTES >> 20;
        let message = format!("the generators and templates of this ApplicationSet handle more than {limit} MiB");
        Finding::new(Code::LimitExceeded, span, message).into()
    }
}

fn size(node: &Node) -> usize {
    let entries = node.entries().iter().map(|entry| entry.key.text.len() + size(&entry.value));
    STEP + node.text().map_or(0, str::len) + entries.chain(node.items().iter().map(size)).sum::<usize>()
}
