//! The sure reasons for which the server would not compile an expression. This is no full type check.

use kube_cel::cel::IdedExpr;
use kube_cel::cel::common::ast::{CallExpr, ComprehensionExpr, Expr, LiteralValue, operators};

use super::program::{Program, compiled, unescape};
use super::runtime::TYPE_NAMES;
use crate::cluster::validate::pattern;
use crate::cluster::validate::types::type_phrase;
use crate::schema::{Schema, Type};

/// The server's limit on a rule's worst case. We count less than it does, so what is over here is over there.
const COST_LIMIT: f64 = 1e7;
/// Fewer items than the server assumes of a list without `maxItems`, and as many bytes as it assumes of a string.
pub const UNBOUNDED_ITEMS: usize = 10_000;
const UNBOUNDED_LENGTH: usize = 3 << 20;

const ADMISSION_VARIABLES: [&str; 7] =
    ["object", "oldObject", "request", "params", "namespaceObject", "variables", "authorizer"];

#[rustfmt::skip]
const FUNCTIONS: [&str; 22] = [
    "bool", "bytes", "cidr", "double", "duration", "dyn", "int", "ip", "isCIDR", "isIP", "isQuantity", "isSemver",
    "isURL", "matches", "quantity", "semver", "size", "string", "timestamp", "type", "uint", "url",
];
#[rustfmt::skip]
const STRING_METHODS: [&str; 18] = [
    "charAt", "contains", "endsWith", "find", "findAll", "format", "indexOf", "lastIndexOf", "lowerAscii", "matches",
    "replace", "reverse", "size", "split", "startsWith", "substring", "trim", "upperAscii",
];

/// Libraries, and the first parts of the names of types.
const NAMESPACES: [&str; 16] = [
    "base64",
    "cel",
    "dyn",
    "format",
    "google",
    "ip",
    "jsonpatch",
    "kubernetes",
    "lists",
    "math",
    "net",
    "optional",
    "optional_type",
    "sets",
    "strings",
    "type",
];

#[derive(Clone, Copy)]
pub enum Usage<'a> {
    /// A rule of a CRD, on each of so many values of this schema.
    Crd {
        schema: &'a Schema,
        values: f64,
    },
    Admission,
}

/// What is known of an expression's value.
#[derive(Clone, Copy)]
enum Inferred<'a> {
    Nothing,
    Type(Type),
    Schema(&'a Schema),
    /// A string whose length the server does not estimate, so that it assumes the worst.
    UnsizedString,
}

type Checked<'a> = Result<Inferred<'a>, String>;

struct Checker<'a> {
    variables: Vec<(&'a str, Inferred<'a>)>,
    /// How often the expression at hand may run.
    iterations: f64,
    cost: f64,
    adds_unsized_string: bool,
}

/// Why the server refuses `source`, which must give a `wanted` value.
pub fn refusal(source: &str, usage: Usage<'_>, wanted: Type) -> Option<String> {
    let program = compiled(source);
    let expression = match &*program {
        Program::Parsed { as_written, .. } => as_written,
        Program::Malformed(why) => return Some(why.clone()),
        Program::TooComplex => return None,
    };
    let (variables, iterations) = match usage {
        Usage::Crd { schema, values } => {
            // `optionalOldSelf` may wrap the old value, which shows in the calls that unwrap it.
            let is_wrapped = ["value(", "Value(", "?", ".opt", ".or("].iter().any(|sign| source.contains(sign));
            let old = if is_wrapped { Inferred::Nothing } else { Inferred::Schema(schema) };
            (vec![("self", Inferred::Schema(schema)), ("oldSelf", old)], values)
        }
        Usage::Admission => (ADMISSION_VARIABLES.map(|name| (name, Inferred::Nothing)).into(), 1.0),
    };
    let mut checker = Checker { variables, iterations, cost: 0.0, adds_unsized_string: false };
    match checker.check(expression).map(Inferred::r#type) {
        Err(why) => Some(why),
        Ok(Some(given)) if given != wanted && wanted != Type::Any => {
            Some(format!("it gives {}, not {}", type_phrase(given), type_phrase(wanted)))
        }
        // Admission policies have no limit on their estimated cost.
        Ok(_) if checker.adds_unsized_string && matches!(usage, Usage::Crd { .. }) => Some(
            "it may cost too much: `+` is used on the result of `string()` or `format()`, whose length the server does \
             not estimate; write the whole text as one `'…'.format([…])`"
                .into(),
        ),
        Ok(_) => (checker.cost > COST_LIMIT)
            .then(|| "it may cost too much; set `maxItems` and `maxLength` on what it reads".into()),
    }
}

impl Inferred<'_> {
    /// Only for plain scalars. A format may turn a string into a time, a duration or bytes.
    fn r#type(self) -> Option<Type> {
        let r#type = match self {
            Self::Type(r#type) => r#type,
            Self::Schema(schema) if schema.r#type != Type::String || schema.format.is_none() => schema.r#type,
            _ => return None,
        };
        matches!(r#type, Type::String | Type::Integer | Type::Number | Type::Boolean).then_some(r#type)
    }

    /// The most items or characters that it can have, or 1 where that is not known.
    fn largest_size(self) -> f64 {
        let Self::Schema(schema) = self else { return 1.0 };
        let limits = schema.constraints.as_deref();
        let size = match schema.r#type {
            Type::Array => limits.and_then(|limits| limits.max_items).unwrap_or(UNBOUNDED_ITEMS),
            Type::String if schema.allowed_values.is_empty() => {
                limits.and_then(|limits| limits.max_length).unwrap_or(UNBOUNDED_LENGTH)
            }
            _ => 1,
        };
        size as f64
    }

    fn field(self, name: &str) -> Result<Self, String> {
        let Self::Schema(schema) = self else { return Ok(Self::Nothing) };
        match schema.field(name) {
            Some(field) => Ok(Self::Schema(field)),
            None if matches!(schema.r#type, Type::Any | Type::IntOrString) || schema.is_embedded_resource => {
                Ok(Self::Nothing)
            }
            None => Err(format!("the schema has no field `{name}`")),
        }
    }
}

impl<'a> Checker<'a> {
    fn check(&mut self, node: &'a IdedExpr) -> Checked<'a> {
        Ok(match &node.expr {
            Expr::Literal(LiteralValue::String(_)) => Inferred::Type(Type::String),
            Expr::Literal(LiteralValue::Int(_)) => Inferred::Type(Type::Integer),
            Expr::Literal(LiteralValue::Double(_)) => Inferred::Type(Type::Number),
            Expr::Ident(name) => self.variable(name)?,
            Expr::Select(select) => {
                let field = self.check(&select.operand)?.field(&unescape(&select.field))?;
                if select.test { Inferred::Type(Type::Boolean) } else { field }
            }
            Expr::Call(call) => self.call(call)?,
            Expr::Comprehension(each) => self.comprehension(each)?,
            _ => Inferred::Nothing,
        })
    }

    fn variable(&self, name: &str) -> Checked<'a> {
        match self.variables.iter().rfind(|(known, _)| *known == name) {
            Some(&(_, known)) => Ok(known),
            None if NAMESPACES.contains(&name) || TYPE_NAMES.contains(&name) => Ok(Inferred::Nothing),
            None => Err(format!("there is no variable `{name}`")),
        }
    }

    fn comprehension(&mut self, each: &'a ComprehensionExpr) -> Checked<'a> {
        let range = self.check(&each.iter_range)?;
        let item = match range {
            Inferred::Schema(Schema { items: Some(items), .. }) => Inferred::Schema(items),
            _ => Inferred::Nothing,
        };
        let (depth, iterations) = (self.variables.len(), self.iterations);
        self.variables.extend([(&*each.iter_var, item), (&*each.accu_var, Inferred::Nothing)]);
        self.iterations *= range.largest_size();
        self.cost = self.cost.max(self.iterations);
        self.check(&each.loop_step)?;
        self.variables.truncate(depth);
        self.iterations = iterations;
        Ok(Inferred::Nothing)
    }

    fn method(&mut self, call: &CallExpr, target: &'a IdedExpr) -> Checked<'a> {
        let (name, target) = (call.func_name.as_str(), self.check(target)?);
        if target.r#type() == Some(Type::String) && !STRING_METHODS.contains(&name) {
            return Err(format!("a string has no method `{name}`"));
        }
        if matches!(name, "matches" | "contains") {
            self.cost = self.cost.max(self.iterations * target.largest_size() / 10.0);
        }
        if let ("join", Inferred::Schema(Schema { items: Some(items), .. })) = (name, target) {
            let length = target.largest_size() * Inferred::Schema(items).largest_size();
            self.cost = self.cost.max(self.iterations * length / 10.0);
        }
        match (name, call.args.first().map(|argument| &argument.expr)) {
            ("matches", Some(Expr::Literal(LiteralValue::String(text)))) => pattern::refusal(text.inner())
                .map_or(Ok(Inferred::Nothing), |cause| Err(format!("its pattern is refused: {cause}"))),
            ("format", _) if target.r#type() == Some(Type::String) => Ok(Inferred::UnsizedString),
            ("size", _) => Ok(Inferred::Type(Type::Integer)),
            _ => Ok(Inferred::Nothing),
        }
    }

    fn call(&mut self, call: &'a CallExpr) -> Checked<'a> {
        use operators::{EQUALS, GREATER, GREATER_EQUALS, LESS, LESS_EQUALS, NOT_EQUALS};
        let name = call.func_name.as_str();
        match &call.target {
            // A method's arguments are not checked: they may bind names of their own, as in `all(key, value, …)`.
            Some(target) => return self.method(call, target),
            // Operators have names that start with a sign.
            None if name.starts_with(char::is_alphabetic) && !FUNCTIONS.contains(&name) => {
                return Err(format!("there is no function `{name}`"));
            }
            None => {}
        }
        let arguments = call.args.iter().map(|argument| self.check(argument)).collect::<Result<Vec<_>, String>>()?;
        let is_unsized = arguments.iter().any(|argument| matches!(argument, Inferred::UnsizedString));
        self.adds_unsized_string |= is_unsized && name == operators::ADD;
        if name == "string" || (is_unsized && name == operators::CONDITIONAL) {
            return Ok(Inferred::UnsizedString);
        }
        let types: Vec<_> = arguments.into_iter().map(Inferred::r#type).collect();
        let is_number = |r#type| matches!(r#type, Type::Integer | Type::Number);
        match (name, types.as_slice()) {
            (LESS | LESS_EQUALS | GREATER | GREATER_EQUALS, &[Some(a), Some(b)]) if is_number(a) && is_number(b) => {}
            (EQUALS | NOT_EQUALS | LESS | LESS_EQUALS | GREATER | GREATER_EQUALS, &[Some(a), Some(b)]) if a != b => {
                return Err(format!("it compares {} with {}", type_phrase(a), type_phrase(b)));
            }
            (operators::ADD, &[Some(a), Some(b)]) if a != b => {
                return Err(format!("it adds {} to {}", type_phrase(b), type_phrase(a)));
            }
            (operators::ADD, &[Some(a), Some(_)]) => return Ok(Inferred::Type(a)),
            ("size", _) => return Ok(Inferred::Type(Type::Integer)),
            _ => {}
        }
        Ok(Inferred::Nothing)
    }
}
