//! Where a text may hold a Secret's values, so that excerpts, diffs and the editor can hide them.
//!
//! It takes two steps. `regions` finds the parts of the text that may be a Secret, its generator or a patch to it: from
//! the tree where a document parses cleanly, and otherwise the whole document. `values` then hides all in those parts
//! but the keys and the values that are known to be harmless. A fault in the text can so hide more, and never less.

mod addresses;
mod regions;
mod spelling;
#[cfg(test)]
mod tests;
mod values;

use std::ops::Range;

pub use self::addresses::address_passwords;
pub use self::spelling::is_like_secret;
use crate::source::{TextEdit, apply_edits};

/// Stands for a value of any length.
pub const MASK: &str = "••••••";

/// Whether this annotation is one in which a tool keeps the whole object.
pub fn holds_copy_of_object(key: &str) -> bool {
    key.ends_with("/last-applied-configuration") || key.ends_with("/original")
}

/// Byte ranges, in order, each within one line.
pub fn secret_ranges(text: &str) -> Vec<Range<usize>> {
    values::scan(text, &regions::find(text)).hidden
}

/// The paths, as written, of the files that a text's Secret generators read.
pub fn secret_inputs(text: &str) -> Vec<&str> {
    values::scan(text, &regions::find(text)).inputs
}

/// What other files tell of a file, which its own text may not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Secrecy {
    /// Nothing, so the text decides.
    #[default]
    ByText,
    /// It patches a Secret.
    Patch,
    /// A Secret is generated from it.
    Input,
}

impl Secrecy {
    /// Byte ranges, in order, each within one line.
    pub fn ranges(self, text: &str) -> Vec<Range<usize>> {
        match self {
            Self::ByText => secret_ranges(text),
            Self::Patch => values::scan(text, std::slice::from_ref(&(0..text.len()))).hidden,
            Self::Input => secret_input_ranges(text),
        }
    }
}

/// All but the `KEY=` of each line.
fn secret_input_ranges(text: &str) -> Vec<Range<usize>> {
    let ranges =
        values::lines(text, 0..text.len()).map(|line| line.start + values::key_length(&text[line.clone()])..line.end);
    ranges.filter(|range| !range.is_empty()).collect()
}

/// The text with each Secret value, and each password in an address, as dots. Lines stay where they are.
pub fn masked_text(text: &str, secrecy: Secrecy) -> String {
    let mask = |range: &Range<usize>| TextEdit { range: range.clone(), text: MASK.to_owned() };
    let text = apply_edits(text, &secrecy.ranges(text).iter().map(mask).collect::<Vec<_>>());
    apply_edits(&text, &address_passwords(&text).iter().map(mask).collect::<Vec<_>>())
}
