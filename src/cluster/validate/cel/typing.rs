//! The sure reasons for which the server would not compile a rule. This is no full type check.

use kube_cel::cel::IdedExpr;
use kube_cel::cel::common::ast::{CallExpr, Expr, LiteralValue, operators};

use super::program::{Program, compiled, unescape};
use crate::cluster::validate::decode::type_phrase;
use crate::schema::{Schema, Type};

/// What is known of an expression's value.
#[derive(Clone, Copy)]
enum Known<'a> {
    Nothing,
    Type(Type),
    Schema(&'a Schema),
}

type Checked<'a> = Result<Known<'a>, String>;

/// Why the server refuses `rule`, which must give a `wanted` value. `schema` is that of `self`, if known.
pub fn refusal(rule: &str, schema: Option<&Schema>, wanted: Type) -> Option<String> {
    match &*compiled(rule) {
        Program::Malformed(why) => Some(why.clone()),
        Program::Unwieldy => None,
        Program::Parsed { as_written, .. } => match check(as_written, &mut vec![("self", Known::Schema(schema?))]) {
            Ok(known) => (known.r#type().filter(|&given| given != wanted))
                .map(|given| format!("it gives {}, not {}", type_phrase(given), type_phrase(wanted))),
            Err(why) => Some(why),
        },
    }
}

impl Known<'_> {
    /// Only for plain scalars. A format may turn a string into a time, a duration or bytes.
    fn r#type(self) -> Option<Type> {
        let r#type = match self {
            Self::Type(r#type) => r#type,
            Self::Schema(schema) if schema.r#type != Type::String || schema.format.is_none() => schema.r#type,
            _ => return None,
        };
        matches!(r#type, Type::String | Type::Integer | Type::Number | Type::Boolean).then_some(r#type)
    }
}

fn check<'a>(node: &'a IdedExpr, scope: &mut Vec<(&'a str, Known<'a>)>) -> Checked<'a> {
    Ok(match &node.expr {
        Expr::Literal(LiteralValue::String(_)) => Known::Type(Type::String),
        Expr::Literal(LiteralValue::Int(_)) => Known::Type(Type::Integer),
        Expr::Literal(LiteralValue::Double(_)) => Known::Type(Type::Number),
        Expr::Ident(name) => scope.iter().rfind(|(known, _)| known == name).map_or(Known::Nothing, |&(_, known)| known),
        Expr::Select(select) => {
            let field = select_field(check(&select.operand, scope)?, &unescape(&select.field))?;
            if select.test { Known::Type(Type::Boolean) } else { field }
        }
        Expr::Call(call) => check_call(call, scope)?,
        Expr::Comprehension(each) => {
            let item = match check(&each.iter_range, scope)? {
                Known::Schema(Schema { items: Some(items), .. }) => Known::Schema(items),
                _ => Known::Nothing,
            };
            scope.push((&each.iter_var, item));
            check(&each.loop_step, scope)?;
            scope.pop();
            Known::Nothing
        }
        _ => Known::Nothing,
    })
}

fn select_field<'a>(operand: Known<'a>, name: &str) -> Checked<'a> {
    let Known::Schema(schema) = operand else { return Ok(Known::Nothing) };
    match schema.field(name) {
        Some(field) => Ok(Known::Schema(field)),
        None if matches!(schema.r#type, Type::Any | Type::IntOrString) || schema.is_embedded_resource => {
            Ok(Known::Nothing)
        }
        None => Err(format!("the schema has no field `{name}`")),
    }
}

fn check_call<'a>(call: &'a CallExpr, scope: &mut Vec<(&'a str, Known<'a>)>) -> Checked<'a> {
    use operators::{EQUALS, GREATER, GREATER_EQUALS, LESS, LESS_EQUALS, NOT_EQUALS};
    if let Some(target) = &call.target {
        check(target, scope)?;
    }
    // A method's arguments may bind names of their own, as in `all(key, value, …)`.
    let arguments = call.args.iter().filter(|_| call.target.is_none());
    let types = arguments.map(|argument| Ok(check(argument, scope)?.r#type())).collect::<Result<Vec<_>, String>>()?;
    let is_number = |r#type| matches!(r#type, Type::Integer | Type::Number);
    match (call.func_name.as_str(), types.as_slice()) {
        (LESS | LESS_EQUALS | GREATER | GREATER_EQUALS, &[Some(a), Some(b)]) if is_number(a) && is_number(b) => {}
        (EQUALS | NOT_EQUALS | LESS | LESS_EQUALS | GREATER | GREATER_EQUALS, &[Some(a), Some(b)]) if a != b => {
            return Err(format!("it compares {} with {}", type_phrase(a), type_phrase(b)));
        }
        ("size", _) => return Ok(Known::Type(Type::Integer)),
        _ => {}
    }
    Ok(Known::Nothing)
}
