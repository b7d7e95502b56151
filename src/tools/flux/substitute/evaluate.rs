//! Expressions to text, within a budget.

use super::syntax::{End, Expression, Form, Occurrence, Piece, SyntaxError};
use super::trim::trim;
use crate::source::limits;
use crate::tools::flux::variables::{Lookup, Variables};

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ExpansionError {
    #[error(transparent)]
    Syntax(#[from] SyntaxError),
    #[error("a substring has a negative length, or ends inside a character")]
    BadSlice,
    #[error("it is past the limit of {} MiB for what one Kustomization substitutes", limits::SUBSTITUTED_BYTES >> 20)]
    TooLarge,
}

/// What one piece of a text becomes.
pub struct Expanded<'a> {
    /// None where it depends on a value that we lack or must not show.
    pub text: Option<String>,
    /// The variable whose value, or whose default, it is made of.
    pub variable: Option<&'a str>,
}

pub struct Evaluator<'v> {
    variables: &'v Variables,
    /// Bytes left to produce or to compare.
    budget: usize,
    /// The variables that strict Flux would refuse, even in a default that is not needed.
    pub unset: Vec<String>,
    /// The variables that results depend on and whose values are not certain.
    pub uncertain: Vec<String>,
}

impl<'v> Evaluator<'v> {
    pub fn new(variables: &'v Variables) -> Self {
        Self { variables, budget: limits::SUBSTITUTED_BYTES, unset: Vec::new(), uncertain: Vec::new() }
    }

    /// An expression without a result stays as it is written.
    pub fn text(&mut self, pieces: &[Piece<'_>]) -> Result<String, ExpansionError> {
        let mut text = String::new();
        for piece in pieces {
            match (self.piece(piece)?.text, piece) {
                (Some(expanded), _) => text.push_str(&expanded),
                (None, Piece::Expression(expression)) => text.push_str(expression.written),
                (None, Piece::Text(_)) => {}
            }
        }
        Ok(text)
    }

    pub fn piece<'a>(&mut self, piece: &Piece<'a>) -> Result<Expanded<'a>, ExpansionError> {
        match piece {
            Piece::Text(text) => Ok(Expanded { text: Some(text.clone()), variable: None }),
            Piece::Expression(expression) => self.expression(expression),
        }
    }

    /// After one failure nothing is left, so that the other values fail at once.
    pub fn spend(&mut self, bytes: usize) -> Result<(), ExpansionError> {
        self.budget = std::mem::take(&mut self.budget).checked_sub(bytes).ok_or(ExpansionError::TooLarge)?;
        Ok(())
    }

    fn expression<'a>(&mut self, expression: &Expression<'a>) -> Result<Expanded<'a>, ExpansionError> {
        let Expression { name, form, .. } = expression;
        let lookup = self.variables.lookup(name);
        let value = match lookup {
            Lookup::Known(value) | Lookup::Overridable(Some(value)) => Some(value),
            Lookup::Unset => Some(""),
            Lookup::Overridable(None) if matches!(form, Form::Default(_)) => Some(""),
            Lookup::Overridable(None) | Lookup::Hidden => None,
        };
        match lookup {
            Lookup::Unset if matches!(form, Form::Plain) => self.unset.push((*name).to_owned()),
            // A parent has passed down a placeholder for what it does not know itself.
            Lookup::Known(value) if value.contains("${") => self.uncertain.push((*name).to_owned()),
            Lookup::Overridable(_) | Lookup::Hidden => self.uncertain.push((*name).to_owned()),
            Lookup::Unset | Lookup::Known(_) => {}
        }
        let Some(value) = value else { return Ok(Expanded { text: None, variable: Some(name) }) };
        self.spend(value.len())?;
        if let Form::Default(pieces) = form {
            return self.with_default(name, value, pieces);
        }
        Ok(Expanded { text: self.transform(value, form)?, variable: Some(name) })
    }

    fn with_default<'a>(
        &mut self,
        name: &'a str,
        value: &str,
        default: &[Piece<'a>],
    ) -> Result<Expanded<'a>, ExpansionError> {
        let uncertain_before = self.uncertain.len();
        let pieces = default.iter().map(|piece| self.piece(piece)).collect::<Result<Vec<_>, _>>()?;
        if !value.is_empty() {
            self.uncertain.truncate(uncertain_before);
            return Ok(Expanded { text: Some(value.to_owned()), variable: Some(name) });
        }
        let variable = pieces.iter().find_map(|piece| piece.variable).or(Some(name));
        Ok(Expanded { text: pieces.into_iter().map(|piece| piece.text).collect(), variable })
    }

    fn transform(&mut self, value: &str, form: &Form<'_>) -> Result<Option<String>, ExpansionError> {
        let pieces = match form {
            Form::Plain | Form::Length | Form::Default(_) | Form::Case(_) => [None, None],
            Form::Trim { pattern, .. } => [Some(pattern), None],
            Form::Slice { start: first, length: second } | Form::Replace { old: first, new: second, .. } => {
                [Some(first), second.as_ref()]
            }
        };
        let mut arguments = Vec::new();
        for piece in pieces.into_iter().flatten() {
            let Some(text) = self.piece(piece)?.text else { return Ok(None) };
            arguments.push(text);
        }
        let (first, second) = (arguments.first().map_or("", String::as_str), arguments.get(1).map(String::as_str));
        Ok(Some(match *form {
            Form::Plain | Form::Default(_) => value.to_owned(),
            Form::Length => value.len().to_string(),
            Form::Case(operator) => change_case(value, operator),
            Form::Trim { end, is_longest, .. } => {
                self.spend(value.len().saturating_mul(first.len()))?;
                trim(value, first, end, is_longest)
            }
            Form::Slice { .. } => slice(value, first, second).ok_or(ExpansionError::BadSlice)?.to_owned(),
            Form::Replace { which, .. } => {
                self.spend(value.matches(first).count().saturating_mul(second.map_or(0, str::len)))?;
                replace(value, first, second, which)
            }
        }))
    }
}

fn change_case(value: &str, operator: &str) -> String {
    // Go maps each character to one character, so `ß` stays.
    fn single(mut mapped: impl ExactSizeIterator<Item = char>) -> Option<char> {
        if mapped.len() == 1 { mapped.next() } else { None }
    }
    let changed = |(position, character): (usize, char)| match (operator, position) {
        ("^^", _) | ("^", 0) => single(character.to_uppercase()).unwrap_or(character),
        (",,", _) | (",", 0) => single(character.to_lowercase()).unwrap_or(character),
        _ => character,
    };
    value.char_indices().map(changed).collect()
}

/// Counts bytes. An argument that is no number leaves the value whole.
fn slice<'a>(value: &'a str, start: &str, length: Option<&str>) -> Option<&'a str> {
    let (Ok(start), Ok(length)) = (start.parse::<i64>(), length.map(str::parse::<i64>).transpose()) else {
        return Some(value);
    };
    let size = value.len() as i64;
    let start = if start < 0 { size.saturating_add(start).max(0) } else { start.min(size) };
    let end = length.map_or(size, |length| start.saturating_add(length).min(size));
    value.get(usize::try_from(start).ok()?..usize::try_from(end).ok()?)
}

/// At an end, Flux does nothing unless there is a replacement.
fn replace(value: &str, old: &str, new: Option<&str>, which: Occurrence) -> String {
    let replaced = match which {
        Occurrence::First => Some(value.replacen(old, new.unwrap_or_default(), 1)),
        Occurrence::All => Some(value.replace(old, new.unwrap_or_default())),
        Occurrence::At(End::Front) => new.zip(value.strip_prefix(old)).map(|(new, rest)| [new, rest].concat()),
        Occurrence::At(End::Back) => value.strip_suffix(old).zip(new).map(|(rest, new)| [rest, new].concat()),
    };
    replaced.unwrap_or_else(|| value.to_owned())
}
