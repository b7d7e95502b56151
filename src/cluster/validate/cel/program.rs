//! A rule, parsed once and reshaped so that the `cel` crate runs it as Kubernetes would.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use kube_cel::cel::common::ast::{CallExpr, EntryExpr, Expr, LiteralValue, operators};
use kube_cel::cel::parser::Parser;
use kube_cel::cel::{ExecutionError, IdedExpr, Value};

use super::runtime;
use crate::cluster::validate::cache::CompileCache;
use crate::source::catch_panic;

/// Parsing and running both recurse, so a rule must not be able to use up the stack.
const DEEPEST: u16 = 32;
const LONGEST: usize = 8 << 10;
const MOST_LEVELS: usize = 100;
/// Enough for [`DEEPEST`] levels of the parser's large frames, which a worker thread's stack is not.
const PARSER_STACK: usize = 64 << 20;

/// Calls whose result can be far larger than their arguments together.
const GROWING: [&str; 4] = [operators::ADD, "replace", "join", "format"];

pub enum Program {
    Parsed {
        as_written: IdedExpr,
        runnable: IdedExpr,
    },
    /// Not CEL, for the reason given.
    Malformed(String),
    /// Perhaps CEL, but too much for us.
    TooComplex,
}

pub enum Failure {
    /// The server fails the rule too, for this reason.
    Fails(String),
    Unsupported(String),
}

pub fn compiled(rule: &str) -> Arc<Program> {
    static PROGRAMS: CompileCache<Program> = CompileCache::new(|rule| {
        std::thread::scope(|scope| {
            let parser = std::thread::Builder::new().stack_size(PARSER_STACK).spawn_scoped(scope, || parse(rule));
            parser.ok().and_then(|parser| parser.join().ok()).unwrap_or(Program::TooComplex)
        })
    });
    PROGRAMS.get(rule)
}

fn parse(rule: &str) -> Program {
    let parse = || Parser::new().max_recursion_depth(DEEPEST).enable_optional_syntax(true).parse(rule);
    match (rule.len() <= LONGEST).then(|| catch_panic(parse)) {
        Some(Ok(Ok(mut runnable))) => {
            if levels(&mut runnable) > MOST_LEVELS {
                return Program::TooComplex;
            }
            let as_written = runnable.clone();
            reshape(&mut runnable);
            Program::Parsed { as_written, runnable }
        }
        Some(Ok(Err(errors))) => match errors.errors.first().map(|error| &error.msg) {
            Some(message) if message.starts_with("Syntax error") && !format!("{errors:?}").contains("ecursion") => {
                Program::Malformed(message.split(" expecting").next().unwrap_or_default().to_lowercase())
            }
            _ => Program::TooComplex,
        },
        _ => Program::TooComplex,
    }
}

impl Program {
    pub fn run(&self, this: &Value, old: Option<&Value>) -> Result<Value, Failure> {
        let unsupported = |why: &str| Err(Failure::Unsupported(why.into()));
        let fails = |why: &str| Err(Failure::Fails(why.into()));
        let Self::Parsed { runnable, .. } = self else { return unsupported("it could not be parsed") };
        let result = catch_panic(AssertUnwindSafe(|| runtime::evaluate(runnable, this, old)));
        match result {
            _ if runtime::is_spent() => unsupported("the object's rules take too many steps"),
            Ok(Ok(value)) => Ok(value),
            Ok(Err(ExecutionError::NoSuchKey(key))) => fails(&format!("it reads `{key}`, which is not set")),
            Ok(Err(ExecutionError::IndexOutOfBounds(_))) => fails("it reads past the end of a list"),
            Ok(Err(ExecutionError::DivisionByZero(_) | ExecutionError::RemainderByZero(_))) => {
                fails("it divides by zero")
            }
            Ok(Err(ExecutionError::FunctionError { function, message })) if is_bad_input(&function, &message) => {
                fails(&format!("`{function}` cannot read the value"))
            }
            Ok(Err(ExecutionError::UndeclaredReference(name))) => unsupported(&format!("`{name}` is not supported")),
            Ok(Err(ExecutionError::FunctionError { function, .. })) => unsupported(&format!("`{function}` failed")),
            _ => unsupported("it uses an operation that is not supported on these values"),
        }
    }
}

/// Whether a function's error is one that the server's function would give too.
fn is_bad_input(function: &str, message: &str) -> bool {
    match function {
        "int" | "uint" | "double" => message.contains("parse"),
        "duration" => message == runtime::NOT_A_DURATION,
        "ip" | "cidr" | "quantity" => !message.contains("expected") && !message.contains("argument"),
        _ => false,
    }
}

fn children(expr: &mut Expr) -> Vec<&mut IdedExpr> {
    match expr {
        Expr::Call(call) => call.target.as_deref_mut().into_iter().chain(&mut call.args).collect(),
        Expr::Comprehension(each) => vec![&mut each.iter_range, &mut each.loop_step],
        Expr::List(list) => list.elements.iter_mut().collect(),
        Expr::Select(select) => vec![&mut select.operand],
        Expr::Map(map) => (map.entries.iter_mut())
            .flat_map(|entry| match &mut entry.expr {
                EntryExpr::MapEntry(entry) => vec![&mut entry.key, &mut entry.value],
                EntryExpr::StructField(field) => vec![&mut field.value],
            })
            .collect(),
        _ => Vec::new(),
    }
}

fn levels(expr: &mut IdedExpr) -> usize {
    1 + children(&mut expr.expr).into_iter().map(levels).max().unwrap_or_default()
}

fn reshape(node: &mut IdedExpr) {
    children(&mut node.expr).into_iter().for_each(reshape);
    let name = |field: &str| IdedExpr { id: 0, expr: Expr::Literal(LiteralValue::String(unescape(field).into())) };
    let is_accumulator = |argument: &IdedExpr| matches!(&argument.expr, Expr::Ident(name) if name.starts_with('@'));
    node.expr = match std::mem::take(&mut node.expr) {
        Expr::Select(select) if select.test && is_optional(&select.operand) => {
            let field =
                IdedExpr { id: 0, expr: call(operators::OPT_INDEX, vec![*select.operand, name(&select.field)]) };
            Expr::Call(CallExpr { func_name: "hasValue".into(), target: Some(Box::new(field)), args: Vec::new() })
        }
        Expr::Select(mut select) if select.test => {
            select.field = unescape(&select.field);
            Expr::Select(select)
        }
        // The crate's indexing knows optional values and copies nothing. Its selection does neither.
        Expr::Select(select) => call(operators::INDEX, vec![*select.operand, name(&select.field)]),
        Expr::Call(mut select) if select.func_name == operators::OPT_SELECT => {
            if let Some(IdedExpr { expr: Expr::Literal(LiteralValue::String(field)), .. }) = select.args.pop() {
                select.args.push(name(field.inner()));
            }
            call(operators::OPT_INDEX, select.args)
        }
        Expr::Call(growing) if GROWING.contains(&&*growing.func_name) && !growing.args.iter().any(is_accumulator) => {
            call(runtime::CHARGE, vec![IdedExpr { id: 0, expr: Expr::Call(growing) }])
        }
        Expr::Comprehension(mut each) => {
            let condition = std::mem::take(&mut each.loop_cond);
            each.loop_cond.expr = call(runtime::CHARGE, vec![condition]);
            Expr::Comprehension(each)
        }
        other => other,
    };
}

/// Whether a reshaped chain of selections has a `?` in it.
fn is_optional(node: &IdedExpr) -> bool {
    let Expr::Call(call) = &node.expr else { return false };
    call.func_name == operators::OPT_INDEX
        || (call.func_name == operators::INDEX && call.args.first().is_some_and(is_optional))
}

fn call(function: &str, args: Vec<IdedExpr>) -> Expr {
    Expr::Call(CallExpr { func_name: function.into(), target: None, args })
}

/// The field that an identifier stands for: `max__dash__age` for `max-age`, `__namespace__` for `namespace`.
pub fn unescape(identifier: &str) -> String {
    let keyword = identifier.strip_prefix("__").and_then(|rest| rest.strip_suffix("__"));
    match keyword.filter(|word| !word.contains("__")) {
        Some(keyword) => keyword.into(),
        None => [("__dash__", "-"), ("__dot__", "."), ("__slash__", "/"), ("__underscores__", "__")]
            .iter()
            .fold(identifier.into(), |text: String, (escape, meaning)| text.replace(escape, meaning)),
    }
}
