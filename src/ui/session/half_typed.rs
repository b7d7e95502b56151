//! Text that does not parse costs a large target two whole builds: one to break it and one to mend it. Most such text
//! is mended a few keystrokes later, so it is kept from the engine until the typing pauses.

use std::time::{Duration, Instant};

use crate::source::{FileId, Finding, SourceText};
use crate::ui::scene::Model;
use crate::yaml::{Dialect, parse_str};

const PAUSE: Duration = Duration::from_millis(800);

#[derive(Clone, Copy)]
pub struct HalfTyped {
    pub file: FileId,
    pub due: Instant,
}

impl HalfTyped {
    /// `None` for text that the engine should have at once.
    pub fn of(text: &SourceText, model: &Model) -> Option<Self> {
        let is_broken = || parse_str(&text.text, Dialect::Kubectl).findings.iter().any(Finding::is_error);
        let holds_objects = || model.built.build.objects.iter().any(|object| object.file() == text.id);
        (model.is_small_part(text) && is_broken() && holds_objects())
            .then(|| Self { file: text.id, due: Instant::now() + PAUSE })
    }
}
