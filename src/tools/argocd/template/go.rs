//! Go templates, run by the gotmpl crate.
//!
//! The crate bounds only loops and recursion. So before a template runs, its tree gains a call after every argument
//! and result that charges the value to the budget.

use std::fmt;

use gotmpl::parse::{CommandNode, Expr, ListNode, Node, Parser, PipeNode, TextNode};
use gotmpl::{MissingKey, Template, TemplateError, Value};
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::budget::{Budget, STEP};
use super::functions;
use crate::source::{Code, Finding, Span, limits};
use crate::tools::argocd::{CLUSTERS_HELP, Fault, Result, refusal, unsupported};
use crate::tools::{Gap, GapCause};

/// Has a space, so that no template can name it.
const CHARGE: &str = "charge budget";

pub struct Templates {
    budget: Budget,
    /// Holds each text that was seen as a named template, so that the functions are registered once.
    all: Option<Template>,
    names: FxHashMap<SmolStr, String>,
    refuses_missing_keys: bool,
}

struct Output<'a> {
    text: String,
    budget: &'a Budget,
}

impl fmt::Write for Output<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.budget.charge(STEP + text.len()).map_err(|_| fmt::Error)?;
        self.text.push_str(text);
        Ok(())
    }
}

impl Templates {
    pub fn new(refuses_missing_keys: bool, budget: &Budget) -> Self {
        Self { budget: budget.clone(), all: None, names: FxHashMap::default(), refuses_missing_keys }
    }

    pub fn render(&mut self, text: &str, span: Span, data: &Value) -> Result<String> {
        if !self.names.contains_key(text) {
            self.add(text, span)?;
        }
        let mut output = Output { text: String::new(), budget: &self.budget };
        let all = self.all.as_ref().expect("adding a template makes the collection");
        match all.execute_template_fmt(&mut output, &self.names[text], data) {
            Ok(()) => Ok(output.text),
            Err(_) if self.budget.is_spent() => Err(Budget::exceeded(span)),
            Err(error) => Err(explain(error, span, data)),
        }
    }

    fn add(&mut self, text: &str, span: Span) -> Result<()> {
        if text.len() > limits::TEMPLATE_TEXT_BYTES {
            let message = format!("this template is longer than {} KiB", limits::TEMPLATE_TEXT_BYTES >> 10);
            return Err(Finding::new(Code::LimitExceeded, span, message).into());
        }
        let parsed = Parser::new(text, "{{", "}}").and_then(Parser::parse);
        let (tree, definitions) = parsed.map_err(|error| explain(error, span, &Value::Nil))?;
        let name = format!("{} ", self.names.len());
        let mut all = self.all.take().unwrap_or_else(|| self.empty());
        let definitions = definitions.into_iter().map(|defined| (format!("{name}{}", defined.name), defined.body));
        for (full_name, mut body) in definitions.chain([(name.clone(), tree)]) {
            instrument(&mut body, &name);
            all = all.add_parse_tree(&full_name, body);
        }
        self.all = Some(all);
        self.names.insert(text.into(), name);
        Ok(())
    }

    fn empty(&self) -> Template {
        let budget = self.budget.clone();
        let functions = functions::all(&self.budget);
        let missing_key = if self.refuses_missing_keys { MissingKey::Error } else { MissingKey::Invalid };
        Template::new("").missing_key(missing_key).funcs(functions).func(CHARGE, move |arguments| {
            let value = arguments.last().cloned().unwrap_or(Value::Nil);
            budget.charge_value(&value, 0).map(|()| value)
        })
    }
}

/// Only what Go is known to refuse too is an error. Anything else may be a difference between the crate and Go.
fn explain(error: TemplateError, span: Span, data: &Value) -> Fault {
    match error {
        TemplateError::Parse { message, .. } | TemplateError::Lex { message, .. } => {
            refusal(span, format!("this is not a valid Go template: {message}"))
        }
        // The cluster's real Secret may hold labels and annotations that the files do not show.
        TemplateError::MissingKey { key } if data.field("server").and(data.field("metadata")).is_some() => {
            let reason = format!("this template reads `{key}`, which is not known for some cluster");
            Gap::new(GapCause::UnknownValue, span, reason, CLUSTERS_HELP).into()
        }
        TemplateError::MissingKey { key } => {
            refusal(span, format!("this template reads `{key}`, which is not set, under `missingkey=error`"))
        }
        TemplateError::UndefinedFunction(name) if data.field(&name).is_some() => {
            let message = format!("Go templates have no function `{name}`, so Argo CD makes no Application");
            let help = format!("with `goTemplate: true`, the parameter is written `.{name}`");
            Finding::new(Code::BuildFailed, span, message).with_help(help).into()
        }
        TemplateError::UndefinedFunction(name) => unsupported(
            span,
            format!("this template calls `{name}`, a function that kubeloupe lacks"),
            "check the spelling, or check the output of `argocd appset generate` instead",
        ),
        TemplateError::RecursionLimit | TemplateError::RangeIterLimit => Budget::exceeded(span),
        error => unsupported(
            span,
            format!("this template could not be evaluated ({error})"),
            "see whether `argocd appset generate` evaluates it",
        ),
    }
}

/// `prefix` keeps the definitions of one text from those of another.
fn instrument(list: &mut ListNode, prefix: &str) {
    for node in &mut list.nodes {
        match node {
            Node::Action(action) => instrument_pipe(&mut action.pipe),
            Node::If(branch) | Node::Range(branch) | Node::With(branch) => {
                instrument_pipe(&mut branch.pipe);
                for body in [Some(&mut branch.body), branch.else_body.as_mut()].into_iter().flatten() {
                    instrument(body, prefix);
                }
            }
            Node::Template(call) => {
                call.name = format!("{prefix}{}", call.name).into();
                if let Some(pipe) = &mut call.pipe {
                    instrument_pipe(pipe);
                }
            }
            Node::List(inner) => instrument(inner, prefix),
            Node::Text(_) | Node::Define(_) | Node::Break(_) | Node::Continue(_) => {}
        }
    }
    // Writing nothing is charged too, which ends loops and calls that have no other effect.
    list.nodes.insert(0, Node::Text(TextNode { pos: list.pos, text: "".into() }));
}

fn instrument_pipe(pipe: &mut PipeNode) {
    let pos = pipe.pos;
    let call = |name: &str| CommandNode { pos, args: vec![Expr::Identifier(pos, name.into())] };
    let drops_result = pipe.decl == ["$_"];
    for mut command in std::mem::take(&mut pipe.commands) {
        let reads_label = reads_label(&command);
        if let Some(Expr::Identifier(_, name)) = command.args.first_mut()
            && drops_result
            && name.to_lowercase().contains("merge")
        {
            // Our dictionaries never change, so a merge for its side effect has to fail as an unknown function.
            *name = format!("$_ := {name}").into();
        }
        for (position, argument) in command.args.iter_mut().enumerate() {
            instrument_inner_pipes(argument);
            if position > 0 && !matches!(argument, Expr::Nil(_) | Expr::Pipe(..)) {
                let value = CommandNode { pos, args: vec![std::mem::replace(argument, Expr::Nil(pos))] };
                let commands = vec![value, call(CHARGE)];
                *argument = Expr::Pipe(pos, PipeNode { pos, decl: Vec::new(), commands, is_assign: false });
            }
        }
        pipe.commands.extend([command, call(CHARGE)]);
        if reads_label {
            let args = vec![Expr::Identifier(pos, "default".into()), Expr::String(pos, "".into())];
            pipe.commands.push(CommandNode { pos, args });
        }
    }
}

fn instrument_inner_pipes(expression: &mut Expr) {
    match expression {
        Expr::Pipe(_, pipe) => instrument_pipe(pipe),
        Expr::Chain(_, inner, _) => instrument_inner_pipes(inner),
        _ => {}
    }
}

/// A cluster's labels and annotations are maps of strings, for which Go's `index` gives "" and not nil.
fn reads_label(command: &CommandNode) -> bool {
    let [Expr::Identifier(_, name), Expr::Field(_, keys) | Expr::Variable(_, _, keys), _] = &command.args[..] else {
        return false;
    };
    name == "index" && (keys == &["metadata", "labels"] || keys == &["metadata", "annotations"])
}
