//! The functions that rules can call, and the budget that bounds their work.

use std::cell::Cell;
use std::sync::{Arc, LazyLock};

use kube_cel::KubeCelExt;
use kube_cel::cel::extractors::This;
use kube_cel::cel::{Context, ExecutionError, FunctionContext, IdedExpr, Value};

use crate::cluster::validate::formats::is_go_duration;
use crate::cluster::validate::pattern;

/// Returns its argument, and takes its size from the budget. No rule can spell this name.
pub const CHARGE: &str = "@charge";

pub const NOT_A_DURATION: &str = "not a duration";

/// For all the rules of one object. A step is one turn of a loop, or a few bytes of a value made.
const STEPS: usize = 200_000;
const BYTES_IN_A_STEP: usize = 16;

/// `type(x)` gives one of these, as a string.
pub const TYPE_NAMES: [&str; 9] = ["int", "uint", "double", "bool", "string", "bytes", "list", "map", "null_type"];

thread_local! {
    static STEPS_LEFT: Cell<usize> = const { Cell::new(STEPS) };
}

static LIBRARY: LazyLock<Context<'static>> = LazyLock::new(|| {
    let mut context = Context::default().with_all();
    context.add_function(CHARGE, charge);
    context.add_function("size", size);
    context.add_function("matches", matches);
    context.add_function("duration", duration);
    context.add_function("type", type_name);
    context.add_function("dyn", |value: Value| Ok::<_, ExecutionError>(value));
    context.add_function("lists.range", range);
    for name in TYPE_NAMES {
        context.add_variable_from_value(name, name);
    }
    context
});

pub fn evaluate(expression: &IdedExpr, this: &Value, old: Option<&Value>) -> Result<Value, ExecutionError> {
    let mut scope = LIBRARY.new_inner_scope();
    scope.add_variable_from_value("self", this);
    if let Some(old) = old {
        scope.add_variable_from_value("oldSelf", old);
    }
    scope.resolve(expression)
}

pub fn refill_budget() {
    STEPS_LEFT.set(STEPS);
}

pub fn is_spent() -> bool {
    STEPS_LEFT.get() == 0
}

fn spend(call: &FunctionContext<'_, '_>, steps: usize) -> Result<(), ExecutionError> {
    STEPS_LEFT.set(STEPS_LEFT.get().saturating_sub(steps));
    if is_spent() { Err(call.error("over budget")) } else { Ok(()) }
}

fn charge(call: &FunctionContext<'_, '_>, value: Value) -> Result<Value, ExecutionError> {
    let steps = match &value {
        Value::String(text) => text.len() / BYTES_IN_A_STEP,
        Value::Bytes(bytes) => bytes.len() / BYTES_IN_A_STEP,
        Value::List(items) => items.len(),
        _ => 0,
    };
    spend(call, steps + 1).map(|()| value)
}

fn range(call: &FunctionContext<'_, '_>, end: i64) -> Result<Value, ExecutionError> {
    spend(call, end.try_into().unwrap_or_default()).map(|()| (0..end).collect::<Vec<_>>().into())
}

/// Counts a string's characters, where the crate counts its bytes.
fn size(call: &FunctionContext<'_, '_>, This(value): This<Value>) -> Result<i64, ExecutionError> {
    match value {
        Value::String(text) => Ok(text.chars().count() as i64),
        other => kube_cel::cel::functions::size(call, This(other)),
    }
}

fn matches(
    call: &FunctionContext<'_, '_>,
    This(text): This<Arc<String>>,
    regex: Arc<String>,
) -> Result<bool, ExecutionError> {
    pattern::matches(&regex, &text).ok_or_else(|| call.error("unsupported pattern"))
}

/// The crate's own stops at the first character that it does not know.
fn duration(call: &FunctionContext<'_, '_>, value: Value) -> Result<Value, ExecutionError> {
    match value {
        Value::String(text) if is_go_duration(&text) => kube_cel::cel::functions::duration(text),
        Value::String(_) => Err(call.error(NOT_A_DURATION)),
        already => Ok(already),
    }
}

fn type_name(call: &FunctionContext<'_, '_>, value: Value) -> Result<Value, ExecutionError> {
    let name = match value {
        Value::Float(_) => "double".into(),
        Value::Null => "null_type".into(),
        other => other.type_of().to_string(),
    };
    if TYPE_NAMES.contains(&name.as_str()) { Ok(name.into()) } else { Err(call.error("unsupported type")) }
}
