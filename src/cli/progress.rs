//! One line on a terminal that says what a slow command is doing.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use super::output;

const CLEAR_LINE: &str = "\r\u{1b}[2K";
/// Most commands end before the first update, and then nothing is shown.
const INTERVAL: Duration = Duration::from_millis(400);

/// Replaces the line; an empty text removes it.
pub fn show(text: &str) {
    if io::stderr().is_terminal() && anstream::AutoStream::choice(&io::stderr()) != anstream::ColorChoice::Never {
        output::tell(&format!("{CLEAR_LINE}{text}"));
    }
}

pub fn during<T>(describe: impl Fn() -> String + Send, work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    std::thread::scope(|scope| {
        let (_running, ended) = mpsc::channel::<()>();
        scope.spawn(move || {
            while ended.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                show(&describe());
            }
            show("");
        });
        work()
    })
}
