//! The CEL rules of a CRD (`x-kubernetes-validations`).

mod program;
mod runtime;
mod typing;
mod value;

use kube_cel::cel::Value;
use kube_cel::cel::objects::OptionalValue;
use program::{Failure, compiled};
use rustc_hash::FxHashMap;
pub use typing::{UNBOUNDED_ITEMS, Usage, refusal};
use value::{Order, to_value};

use super::custom::identity;
use super::faults::{FaultKind, Problem};
use super::field::Field;
use crate::schema::{CelRule, ListType, Schema};
use crate::yaml::{FieldPath, Node};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Operation {
    Create,
    Update,
}

pub fn check_create(root: Field<'_>, schema: &Schema) {
    runtime::refill_budget();
    walk(root, None, schema, Operation::Create);
}

/// Only the rules that name `oldSelf`. The others say the same as they do of a create.
pub fn check_update(root: Field<'_>, old: &Node, schema: &Schema) {
    runtime::refill_budget();
    walk(root, Some(old), schema, Operation::Update);
}

fn walk(field: Field<'_>, old: Option<&Node>, schema: &Schema, operation: Operation) {
    let Some(node) = field.node() else { return };
    let old = old.filter(|old| !old.is_null());
    let mut this = None;
    for rule in schema.rules() {
        let is_transition = rule.rule.contains("oldSelf");
        if is_transition && (old.is_some() || rule.optional_old_self) {
            let before = old.map(|old| to_value(old, schema, Order::Sorted));
            let before = if rule.optional_old_self { Some(optional(before)) } else { before };
            judge(field, rule, &to_value(node, schema, Order::Sorted), before.as_ref());
        } else if !is_transition && operation == Operation::Create {
            let this = this.get_or_insert_with(|| to_value(node, schema, Order::AsWritten));
            let holds = |this: &Value| matches!(compiled(&rule.rule).run(this, None), Ok(Value::Bool(true)));
            let passes = holds(this) || (rule.rule.contains("==") && holds(&to_value(node, schema, Order::Sorted)));
            if !passes {
                judge(field, rule, this, None);
            }
        }
    }
    for (key, child) in field.entries() {
        if let Some(known) = schema.field(key) {
            walk(child, old.and_then(|old| old.get(key)), known, operation);
        }
    }
    if let Some(items) = &schema.items {
        // Only in a keyed list is it known which old item a new one was.
        let keyed = old.filter(|_| matches!(schema.list_type, ListType::Map(_))).map_or(&[][..], Node::items);
        let former: FxHashMap<_, _> = keyed.iter().map(|item| (identity(item, &schema.list_type), item)).collect();
        for item in field.items() {
            let key = item.written.filter(|_| !former.is_empty()).map(|item| identity(item, &schema.list_type));
            walk(item, key.and_then(|key| former.get(&key).copied()), items, operation);
        }
    }
}

fn optional(value: Option<Value>) -> Value {
    Value::Opaque(std::sync::Arc::new(value.map_or_else(OptionalValue::none, OptionalValue::of)))
}

fn judge(field: Field<'_>, rule: &CelRule, this: &Value, old: Option<&Value>) {
    let source = || rule.rule.split_whitespace().collect::<Vec<_>>().join(" ");
    let (field, kind, problem) = match compiled(&rule.rule).run(this, old) {
        Ok(Value::Bool(true)) => return,
        Ok(Value::Bool(false)) => {
            let worded = rule.message_expression.as_ref().and_then(|text| match compiled(text).run(this, old) {
                Ok(Value::String(message)) => Some(message.to_string()),
                _ => None,
            });
            let message = worded.or(rule.message.as_ref().map(ToString::to_string)).unwrap_or_else(source);
            let target = rule.field_path.as_deref().and_then(relative_path).map_or(field, |path| field.at(&path));
            (target, FaultKind::Invalid, format!("breaks a rule of its CRD: {}", message.trim()))
        }
        Err(Failure::Fails(why)) => (field, FaultKind::Invalid, format!("breaks a rule of its CRD: {why}")),
        Err(Failure::Unsupported(why)) => {
            (field, FaultKind::Unchecked, format!("has a rule that was not evaluated: {why}"))
        }
        Ok(_) => (field, FaultKind::Unchecked, "has a rule that was not evaluated: it gives no true or false".into()),
    };
    let mut fault = field.fault(kind, Problem::Text(problem));
    let is_quoted = matches!(&fault.problem, Problem::Text(problem) if problem.ends_with(&source()));
    fault.help = (!is_quoted).then(|| format!("the rule is `{}`", source()));
    field.log.add(fault);
}

/// A rule's `fieldPath`, such as `.limits['example.com/gpu']`.
pub fn relative_path(text: &str) -> Option<FieldPath> {
    text.replace('\'', "\"").trim_start_matches('.').parse().ok()
}
