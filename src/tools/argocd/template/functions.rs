//! The functions that Argo CD adds to Go's: the pure part of sprig that repositories use, and its own few.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use gotmpl::{FuncMap, Result, Value};
use sha2::{Digest, Sha256};

use super::budget::Budget;
use super::call::{Call, Function, string};
use super::value;
use super::{collections, text};
use crate::yaml::{Dialect, Node, parse_str, to_yaml};

/// The widest padding that `printf` accepts.
const PRINTF_WIDTH: usize = u16::MAX as usize;

pub fn all(budget: &Budget) -> FuncMap {
    let mut map = FuncMap::new();
    for &(names, function) in [GENERAL, text::FUNCTIONS, collections::FUNCTIONS].into_iter().flatten() {
        for name in names.split(' ') {
            let budget = budget.clone();
            let call = move |arguments: &[Value]| function(Call { name, arguments, budget: &budget });
            map.insert(name.to_owned(), Arc::new(call));
        }
    }
    map
}

const GENERAL: &[(&str, Function)] = &[
    ("default", |call| Ok(call.rest(1).iter().find(|value| value.is_truthy()).unwrap_or(call.value(0)?).clone())),
    ("empty", |call| Ok(Value::Bool(!call.value(0)?.is_truthy()))),
    ("coalesce", |call| Ok(call.arguments.iter().find(|value| value.is_truthy()).cloned().unwrap_or(Value::Nil))),
    ("all", |call| Ok(Value::Bool(call.arguments.iter().all(Value::is_truthy)))),
    ("any", |call| Ok(Value::Bool(call.arguments.iter().any(Value::is_truthy)))),
    ("ternary", |call| call.value(usize::from(!call.value(2)?.is_truthy())).cloned()),
    ("fail", |call| Err(call.fault(format_args!("says: {}", call.text(0)?)))),
    ("deepCopy mustDeepCopy", |call| call.value(0).cloned()),
    ("deepEqual", |call| Ok(Value::Bool(call.value(0)? == call.value(1)?))),
    ("kindOf", |call| string(kind(call.value(0)?))),
    ("kindIs", |call| Ok(Value::Bool(call.text(0)? == kind(call.value(1)?)))),
    ("typeOf", |call| string(go_type(call.value(0)?))),
    ("typeIs", |call| Ok(Value::Bool(call.text(0)? == go_type(call.value(1)?)))),
    ("printf", printf),
    ("toString", |call| string(call.value(0)?.to_string())),
    ("int int64 atoi", |call| Ok(Value::Int(integer(call.value(0)?)))),
    ("float64", |call| {
        let value = call.value(0)?;
        Ok(Value::Float(value.as_float().or_else(|| value.as_str()?.parse().ok()).unwrap_or_default()))
    }),
    ("add", |call| call.fold(i64::checked_add)),
    ("add1", |call| Ok(Value::Int(integer(call.value(0)?).wrapping_add(1)))),
    ("sub", |call| call.fold(i64::checked_sub)),
    ("mul", |call| call.fold(i64::checked_mul)),
    ("div", |call| call.fold(i64::checked_div)),
    ("mod", |call| call.fold(i64::checked_rem)),
    ("max", |call| call.fold(|a, b| Some(a.max(b)))),
    ("min", |call| call.fold(|a, b| Some(a.min(b)))),
    ("toJson mustToJson", |call| string(escape_markup(&value::to_json(call.value(0)?).to_string()))),
    ("toRawJson mustToRawJson", |call| string(value::to_json(call.value(0)?).to_string())),
    ("toPrettyJson mustToPrettyJson", |call| string(escape_markup(&format!("{:#}", value::to_json(call.value(0)?))))),
    ("toYaml", |call| {
        let text = to_yaml(&Node::from_json(&value::to_json(call.value(0)?)));
        string(text.strip_suffix('\n').unwrap_or(&text))
    }),
    ("fromJson", |call| Ok(from_json(call).unwrap_or(Value::Nil))),
    ("mustFromJson", from_json),
    ("fromYaml", |call| from_yaml(call, Node::empty_map())),
    ("fromYamlArray", |call| from_yaml(call, Node::list([]))),
    ("b64enc", |call| string(STANDARD.encode(call.text(0)?))),
    ("b64dec", |call| {
        let bytes = STANDARD.decode(call.text(0)?).map_err(|_| call.fault("was not given base64"))?;
        string(String::from_utf8_lossy(&bytes))
    }),
    ("sha256sum", |call| string(format!("{:x}", Sha256::digest(call.text(0)?)))),
];

/// sprig turns what is no number into zero.
fn integer(value: &Value) -> i64 {
    match value {
        Value::String(text) => text.parse().unwrap_or_default(),
        Value::Bool(flag) => i64::from(*flag),
        _ => value.as_int().unwrap_or_default(),
    }
}

fn kind(value: &Value) -> &'static str {
    match value {
        Value::Nil => "invalid",
        Value::List(_) => "slice",
        _ => value.type_name(),
    }
}

fn go_type(value: &Value) -> &'static str {
    match value {
        Value::Nil => "<nil>",
        Value::List(_) => "[]interface {}",
        Value::Map(_) => "map[string]interface {}",
        _ => value.type_name(),
    }
}

/// The crate's own `printf`, once it is paid for: each verb may repeat an argument or pad widely.
fn printf(call: Call<'_>) -> Result<Value> {
    for verb in call.text(0)?.split('%').skip(1) {
        let flags = &verb[..verb.find(char::is_alphabetic).unwrap_or(verb.len())];
        let is_wide = flags.contains('*') || flags.matches(char::is_numeric).count() > 2;
        call.budget.charge(if is_wide { 2 * PRINTF_WIDTH } else { 0 })?;
        if flags.contains('[') {
            call.rest(1).iter().try_for_each(|argument| call.budget.charge_value(argument, 0))?;
        }
    }
    let arguments: String = (0..call.arguments.len()).map(|position| format!(" (index . {position})")).collect();
    string(gotmpl::execute(&format!("{{{{printf{arguments}}}}}"), &Value::List(call.arguments.into()))?)
}

fn escape_markup(json: &str) -> String {
    json.replace('<', "\\u003c").replace('>', "\\u003e").replace('&', "\\u0026")
}

fn from_json(call: Call<'_>) -> Result<Value> {
    let json = serde_json::from_str(call.text(0)?).map_err(|_| call.fault("was not given JSON"))?;
    Ok(value::of_node(&Node::from_json(&json)))
}

fn from_yaml(call: Call<'_>, empty: Node) -> Result<Value> {
    let parsed = parse_str(call.text(0)?, Dialect::Kubectl);
    let root = parsed.documents.first().map_or(&empty, |document| &document.root);
    if parsed.is_broken() || root.type_name() != empty.type_name() {
        return Err(call.fault(format_args!("was not given {} in YAML", empty.type_name())));
    }
    Ok(value::of_node(root))
}

impl Call<'_> {
    fn fold(self, step: fn(i64, i64) -> Option<i64>) -> Result<Value> {
        let result = self.rest(1).iter().map(integer).try_fold(integer(self.value(0)?), step);
        result.map(Value::Int).ok_or_else(|| self.fault("overflows or divides by zero"))
    }
}
