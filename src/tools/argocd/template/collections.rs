//! Template functions on lists and dictionaries. None changes its argument, so `set` and `unset` are absent.

use std::sync::Arc;

use gotmpl::{Result, Value};
use rustc_hash::FxHashSet;

use super::budget::STEP;
use super::call::{Call, Function};
use super::value::{Dictionary, to_json};

pub const FUNCTIONS: &[(&str, Function)] = &[
    ("list tuple", |call| list(call.arguments)),
    ("first mustFirst", |call| Ok(call.list(0)?.first().cloned().unwrap_or(Value::Nil))),
    ("last mustLast", |call| Ok(call.list(0)?.last().cloned().unwrap_or(Value::Nil))),
    ("rest mustRest", |call| list(call.list(0)?.iter().skip(1))),
    ("initial mustInitial", |call| list(call.list(0)?.split_last().into_iter().flat_map(|(_, before)| before))),
    ("append mustAppend push", |call| list(call.list(0)?.iter().chain([call.value(1)?]))),
    ("prepend mustPrepend", |call| list([call.value(1)?].into_iter().chain(call.list(0)?))),
    ("concat", |call| list(each(call, 0, Call::list)?.into_iter().flatten())),
    ("reverse mustReverse", |call| list(call.list(0)?.iter().rev())),
    ("compact mustCompact", |call| list(call.list(0)?.iter().filter(|item| item.is_truthy()))),
    ("has mustHas", |call| {
        let item = call.value(0)?;
        Ok(Value::Bool(call.list(1).is_ok_and(|items| items.contains(item))))
    }),
    ("uniq mustUniq", |call| {
        let mut seen = FxHashSet::default();
        list(call.list(0)?.iter().filter(|item| seen.insert(identity(item))))
    }),
    ("without mustWithout", |call| {
        let unwanted: FxHashSet<_> = call.rest(1).iter().map(identity).collect();
        list(call.list(0)?.iter().filter(|item| !unwanted.contains(&identity(item))))
    }),
    ("toStrings", |call| Ok(strings(call.list(0)?.iter().map(Value::to_string).collect()))),
    ("sortAlpha", |call| {
        let mut texts: Vec<_> = call.list(0)?.iter().map(Value::to_string).collect();
        texts.sort();
        Ok(strings(texts))
    }),
    ("until", |call| {
        call.budget.charge(call.count(0)?.saturating_mul(STEP))?;
        Ok(Value::List((0..call.integer(0)?).map(Value::Int).collect()))
    }),
    ("dict", |call| {
        let entry = |pair: &[Value]| (pair[0].to_string().into(), pair.get(1).cloned().unwrap_or_else(blank));
        Ok(Value::Map(Arc::new(call.arguments.chunks(2).map(entry).collect())))
    }),
    ("get", |call| Ok(call.dictionary(0)?.get(call.text(1)?).cloned().unwrap_or_else(blank))),
    ("hasKey", |call| Ok(Value::Bool(call.dictionary(0)?.contains_key(call.text(1)?)))),
    ("keys", |call| {
        let keys = each(call, 0, Call::dictionary)?.into_iter().flat_map(Dictionary::keys);
        Ok(Value::List(keys.cloned().map(Value::String).collect()))
    }),
    ("values", |call| list(call.dictionary(0)?.values())),
    ("pick", |call| filter_keys(call, true)),
    ("omit", |call| filter_keys(call, false)),
    ("pluck", |call| {
        let key = call.text(0)?;
        list(each(call, 1, Call::dictionary)?.into_iter().filter_map(|dictionary| dictionary.get(key)))
    }),
    ("dig", |call| {
        let [keys @ .., fallback, root] = call.arguments else { return Err(call.fault("takes keys and a default")) };
        Ok(keys.iter().try_fold(root, |value, key| value.field(key.as_str()?)).unwrap_or(fallback).clone())
    }),
    ("merge mustMerge", |call| merge_all(call, false)),
    ("mergeOverwrite mustMergeOverwrite", |call| merge_all(call, true)),
];

fn list<'a>(items: impl IntoIterator<Item = &'a Value>) -> Result<Value> {
    Ok(Value::List(items.into_iter().cloned().collect()))
}

fn strings(texts: Vec<String>) -> Value {
    Value::List(texts.into_iter().map(|text| Value::String(text.into())).collect())
}

fn blank() -> Value {
    Value::String("".into())
}

fn identity(value: &Value) -> String {
    to_json(value).to_string()
}

/// The arguments from `start` on, each read as one type.
fn each<'a, T>(call: Call<'a>, start: usize, read: fn(Call<'a>, usize) -> Result<T>) -> Result<Vec<T>> {
    (start..call.arguments.len()).map(|position| read(call, position)).collect()
}

fn filter_keys(call: Call<'_>, keeps_named: bool) -> Result<Value> {
    let named: FxHashSet<_> = each(call, 1, Call::text)?.into_iter().collect();
    let mut dictionary = call.dictionary(0)?.clone();
    dictionary.retain(|key, _| named.contains(&**key) == keeps_named);
    Ok(Value::Map(Arc::new(dictionary)))
}

fn merge_all(call: Call<'_>, overwrites: bool) -> Result<Value> {
    let mut merged = call.dictionary(0)?.clone();
    for other in each(call, 1, Call::dictionary)? {
        merge(&mut merged, other, overwrites);
    }
    Ok(Value::Map(Arc::new(merged)))
}

fn merge(into: &mut Dictionary, other: &Dictionary, overwrites: bool) {
    for (key, new) in other {
        match (into.get_mut(key), new) {
            (Some(Value::Map(old)), Value::Map(new)) => merge(Arc::make_mut(old), new, overwrites),
            (Some(old), _) if old.is_truthy() && !overwrites => {}
            _ => _ = into.insert(key.clone(), new.clone()),
        }
    }
}
