//! The grammar of `${…}`, which looks like a shell's and differs from it in many details.

use crate::source::limits;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SyntaxError {
    #[error("`${{` must be followed by a variable's name")]
    NoName,
    #[error("it has no closing brace where Flux expects one")]
    Unclosed,
    #[error("its operator lacks an argument")]
    NoArgument,
    #[error("it is nested more than {} deep", limits::VARIABLE_NESTING)]
    TooDeep,
}

#[derive(Debug)]
pub enum Piece<'a> {
    Text(String),
    Expression(Box<Expression<'a>>),
}

#[derive(Debug)]
pub struct Expression<'a> {
    /// From `${` to `}`.
    pub written: &'a str,
    pub name: &'a str,
    pub form: Form<'a>,
}

#[derive(Debug)]
pub enum Form<'a> {
    Plain,
    Length,
    /// `=`, `:=`, `:-`, `:+` and `:?`, which all mean the same.
    Default(Vec<Piece<'a>>),
    /// One or two of `^` and `,`.
    Case(&'a str),
    Trim {
        end: End,
        is_longest: bool,
        pattern: Piece<'a>,
    },
    Slice {
        start: Piece<'a>,
        length: Option<Piece<'a>>,
    },
    Replace {
        which: Occurrence,
        old: Piece<'a>,
        new: Option<Piece<'a>>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Front,
    Back,
}

#[derive(Clone, Copy, Debug)]
pub enum Occurrence {
    First,
    All,
    At(End),
}

/// What a doubled or backslashed character means depends on where it stands.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Escapes {
    None,
    Dollar,
    DollarAndSlashes,
}

/// Whether substitution could change or refuse the text.
pub fn is_affected(text: &str) -> bool {
    text.contains("${") || text.contains("$$")
}

pub fn parse(text: &str) -> Result<Vec<Piece<'_>>, SyntaxError> {
    let mut parser = Parser { rest: text, depth: 0 };
    let mut pieces = Vec::new();
    while !parser.rest.is_empty() {
        pieces.push(parser.piece(&[], Escapes::Dollar)?);
    }
    Ok(pieces)
}

struct Parser<'a> {
    rest: &'a str,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn eat(&mut self, prefix: &str) -> bool {
        let rest = self.rest.strip_prefix(prefix);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    fn take_while(&mut self, most: usize, accepts: impl Fn(char) -> bool) -> &'a str {
        let length = self.rest.chars().take(most).take_while(|&c| accepts(c)).map(char::len_utf8).sum();
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    /// One expression, or the text up to the next one or to one of `stops`.
    fn piece(&mut self, stops: &[char], escapes: Escapes) -> Result<Piece<'a>, SyntaxError> {
        if self.rest.starts_with("${") {
            return self.expression().map(|expression| Piece::Expression(Box::new(expression)));
        }
        let mut text = String::new();
        while let Some(next) = self.rest.chars().next() {
            if stops.contains(&next) || self.rest.starts_with("${") {
                break;
            }
            let is_escape = match self.rest.as_bytes() {
                [b'$', b'$', ..] => escapes != Escapes::None,
                [b'\\', b'/' | b'\\', ..] => escapes == Escapes::DollarAndSlashes,
                _ => false,
            };
            self.rest = &self.rest[usize::from(is_escape)..];
            text.push_str(self.take_while(1, |_| true));
        }
        if text.is_empty() { Err(SyntaxError::NoArgument) } else { Ok(Piece::Text(text)) }
    }

    fn expression(&mut self) -> Result<Expression<'a>, SyntaxError> {
        if self.depth >= limits::VARIABLE_NESTING {
            return Err(SyntaxError::TooDeep);
        }
        let start = self.rest;
        self.eat("${");
        let is_length = self.eat("#");
        let name = self.take_while(usize::MAX, |c| c.is_alphanumeric() || c == '_');
        if name.is_empty() {
            return Err(SyntaxError::NoName);
        }
        self.depth += 1;
        let form = if is_length { Form::Length } else { self.form()? };
        self.depth -= 1;
        if !self.eat("}") {
            return Err(SyntaxError::Unclosed);
        }
        Ok(Expression { written: &start[..start.len() - self.rest.len()], name, form })
    }

    fn form(&mut self) -> Result<Form<'a>, SyntaxError> {
        if ["=", ":=", ":-", ":+", ":?"].into_iter().any(|operator| self.eat(operator)) {
            let mut pieces = Vec::new();
            while !self.rest.is_empty() && !self.rest.starts_with('}') {
                pieces.push(self.piece(&['}'], Escapes::None)?);
            }
            return Ok(Form::Default(pieces));
        }
        if self.eat(":") {
            let start = self.piece(&[':', '}'], Escapes::None)?;
            let has_length = !self.take_while(usize::MAX, |c| c == ':').is_empty();
            let length = has_length.then(|| self.piece(&['}'], Escapes::None)).transpose()?;
            return Ok(Form::Slice { start, length });
        }
        if self.eat("/") {
            return self.replacement();
        }
        for (operator, end) in [("#", End::Front), ("%", End::Back)] {
            if self.eat(operator) {
                let is_longest = self.eat(operator);
                return Ok(Form::Trim { end, is_longest, pattern: self.piece(&['}'], Escapes::None)? });
            }
        }
        Ok(match self.take_while(2, |c| matches!(c, '^' | ',')) {
            "" => Form::Plain,
            operator => Form::Case(operator),
        })
    }

    fn replacement(&mut self) -> Result<Form<'a>, SyntaxError> {
        let which = match self.take_while(1, |c| matches!(c, '/' | '#' | '%')) {
            "/" => Occurrence::All,
            "#" => Occurrence::At(End::Front),
            "%" => Occurrence::At(End::Back),
            _ => Occurrence::First,
        };
        let old = self.piece(&['/'], Escapes::DollarAndSlashes)?;
        if self.take_while(usize::MAX, |c| c == '/').is_empty() {
            return Err(SyntaxError::NoArgument);
        }
        let has_new = !self.rest.starts_with('}');
        let new = has_new.then(|| self.piece(&['}'], Escapes::DollarAndSlashes)).transpose()?;
        Ok(Form::Replace { which, old, new })
    }
}
