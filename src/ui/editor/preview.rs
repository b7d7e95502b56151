//! Making a preview ready to show, away from the window's thread.

use std::sync::mpsc::{self, Receiver, TryRecvError};

use egui::Context;

use super::pane::Pane;
use super::text::Difference;
use super::{Buffer, Mark, Side};

/// Texts this small are aligned in well under a millisecond, and waiting a frame for them would flicker.
const LARGEST_ALIGNED_AT_ONCE: usize = 32 * 1024;

/// What stands to the right of the editor's text.
pub struct Preview {
    pub text: String,
    pub marks: Vec<Mark>,
    /// Off for a text that is written afresh, where every line would count as changed.
    pub marks_changes: bool,
}

impl Preview {
    pub fn new(text: String) -> Self {
        Self { text, marks: Vec::new(), marks_changes: true }
    }
}

pub struct Request {
    pub source: String,
    /// Of the editor's buffer when it held `source`.
    pub revision: usize,
    pub preview: Preview,
}

pub struct Prepared {
    pub revision: usize,
    pub pane: Pane,
    pub difference: Difference,
}

impl Request {
    fn prepare(self) -> Prepared {
        let Preview { text, marks, marks_changes } = self.preview;
        let mut difference = Difference::between([&self.source, &text]);
        if !marks_changes {
            difference = difference.unmarked();
        }
        let mut pane = Pane::new(Buffer::new(text).read_only());
        pane.set_marks(marks);
        pane.changed_words = std::mem::take(&mut difference.words[Side::Right]);
        Prepared { revision: self.revision, pane, difference }
    }
}

/// Works on one request at a time, and of those that arrive meanwhile keeps the last.
#[derive(Default)]
pub struct Aligner {
    waiting: Option<Request>,
    running: Option<Receiver<Prepared>>,
}

impl Aligner {
    pub fn request(&mut self, request: Request) {
        self.waiting = Some(request);
    }

    pub fn is_busy(&self) -> bool {
        self.waiting.is_some() || self.running.is_some()
    }

    pub fn poll(&mut self, ctx: &Context) -> Option<Prepared> {
        let finished = match self.running.as_ref().map(Receiver::try_recv) {
            Some(Err(TryRecvError::Empty)) => return None,
            outcome => outcome.and_then(Result::ok),
        };
        self.running = None;
        let Some(request) = self.waiting.take() else { return finished };
        if request.source.len() + request.preview.text.len() <= LARGEST_ALIGNED_AT_ONCE {
            return Some(request.prepare());
        }
        let (sender, receiver) = mpsc::channel();
        let ctx = ctx.clone();
        std::thread::spawn(move || {
            if sender.send(request.prepare()).is_ok() {
                ctx.request_repaint();
            }
        });
        self.running = Some(receiver);
        finished
    }
}
