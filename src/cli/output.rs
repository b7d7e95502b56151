//! Standard output, standard error and the exit status.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};

use crate::source::{printable, printable_line};

pub const STRONG: Style = Style::new().bold();
pub const QUIET: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const WARNING: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();
pub const ACCENT: Style = AnsiColor::Cyan.on_default();

pub const HELP_STYLES: clap::builder::Styles =
    clap::builder::Styles::styled().header(GOOD.bold()).usage(GOOD.bold()).literal(ACCENT.bold()).placeholder(ACCENT);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Done,
    /// The input has an error, and it has been reported.
    Faulty,
}

/// Wrong usage or an I/O failure.
#[derive(Debug)]
pub struct Failure(String);

pub type Outcome = Result<Status, Failure>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

impl Status {
    pub fn faulty_if(is_faulty: bool) -> Self {
        if is_faulty { Self::Faulty } else { Self::Done }
    }
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(u8::from(status == Status::Faulty))
    }
}

impl<E: Display> From<E> for Failure {
    fn from(error: E) -> Self {
        Self(error.to_string())
    }
}

impl Failure {
    pub fn report(self) -> ExitCode {
        tell(&format!("{}: {}\n", paint(BAD.bold(), "error"), passage(&self.0)));
        ExitCode::from(2)
    }
}

/// Styles text that may come from a manifest, whose own control characters and line feeds are escaped.
pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{}{style:#}", printable_line(&text.to_string()))
}

/// A message that may have several lines, such as a program's complaint. No part of it can pass for a line of ours:
/// a line feed in a quoted name is escaped, and each later line is marked.
pub fn passage(text: &str) -> String {
    let parts = text.trim_end().split('`').enumerate();
    let parts = parts.map(|(index, part)| if index % 2 == 1 { printable_line(part) } else { printable(part) });
    parts.collect::<Vec<_>>().join("`").replace('\n', "\n  | ")
}

/// Prints text made with [`paint`] and [`printable`]. Styles reach only a terminal that wants them.
pub fn print(text: &str) -> Result<(), Failure> {
    match anstream::AutoStream::choice(&io::stdout()) {
        // Stripped here and not by the stream, which would write piece by piece.
        anstream::ColorChoice::Never => {
            finish(io::stdout().lock(), anstream::adapter::strip_str(text).to_string().as_bytes())
        }
        _ => finish(anstream::stdout().lock(), text.as_bytes()),
    }
}

/// Prints manifests exactly, except to a terminal, which control characters could steer.
pub fn print_bytes(bytes: &[u8]) -> Result<(), Failure> {
    if io::stdout().is_terminal() {
        return print(&printable(&String::from_utf8_lossy(bytes).replace("\r\n", "\n")));
    }
    finish(io::stdout().lock(), bytes)
}

pub fn print_json(value: &impl serde::Serialize) -> Result<(), Failure> {
    let mut json = serde_json::to_vec_pretty(value)?;
    json.push(b'\n');
    print_bytes(&json)
}

/// Like [`print`], on standard error.
pub fn tell(text: &str) {
    _ = anstream::stderr().lock().write_all(text.as_bytes());
}

/// A reader that has seen enough, as `head` does, is no failure.
fn finish(mut stream: impl Write, bytes: &[u8]) -> Result<(), Failure> {
    match stream.write_all(bytes).and_then(|()| stream.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write the output: {error}").into())
        }
        _ => Ok(()),
    }
}
