//! One call of a template function, with its arguments read by type.

use std::sync::Arc;

use gotmpl::{Result, TemplateError, Value};

use super::budget::Budget;
use super::value::Dictionary;

pub type Function = fn(Call<'_>) -> Result<Value>;

/// The arguments of one call. A function whose result can outgrow them charges the budget first.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub name: &'a str,
    pub arguments: &'a [Value],
    pub budget: &'a Budget,
}

impl<'a> Call<'a> {
    pub fn fault(self, what: impl std::fmt::Display) -> TemplateError {
        TemplateError::Exec(format!("`{}` {what}", self.name))
    }

    fn mistyped(self, position: usize, expected: &str) -> TemplateError {
        self.fault(format_args!("takes {expected} as argument {}", position + 1))
    }

    pub fn value(self, position: usize) -> Result<&'a Value> {
        self.arguments.get(position).ok_or_else(|| self.mistyped(position, "a value"))
    }

    pub fn rest(self, position: usize) -> &'a [Value] {
        self.arguments.get(position..).unwrap_or_default()
    }

    pub fn text(self, position: usize) -> Result<&'a str> {
        self.value(position)?.as_str().ok_or_else(|| self.mistyped(position, "a string"))
    }

    pub fn integer(self, position: usize) -> Result<i64> {
        self.value(position)?.as_int().ok_or_else(|| self.mistyped(position, "a number"))
    }

    pub fn count(self, position: usize) -> Result<usize> {
        usize::try_from(self.integer(position)?).map_err(|_| self.mistyped(position, "no negative number"))
    }

    pub fn list(self, position: usize) -> Result<&'a [Value]> {
        match self.value(position)? {
            Value::List(items) => Ok(items),
            _ => Err(self.mistyped(position, "a list")),
        }
    }

    /// Nil counts as empty, as Go's nil map does.
    pub fn dictionary(self, position: usize) -> Result<&'a Dictionary> {
        static EMPTY: Dictionary = Dictionary::new();
        match self.value(position)? {
            Value::Map(map) => Ok(map),
            Value::Nil => Ok(&EMPTY),
            _ => Err(self.mistyped(position, "a dictionary")),
        }
    }
}

pub fn string(text: impl Into<Arc<str>>) -> Result<Value> {
    Ok(Value::String(text.into()))
}
