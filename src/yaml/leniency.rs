//! Text that kubectl reads and our parser refuses.
//!
//! Each such spot is swapped for a stand-in of the same length, so that spans stay true, and put back in the value.

use libyaml_safer::{Encoding, Event, EventData, Parser};

use crate::source::limits;

/// As long as `\'`, and assigned to no character.
const ESCAPED_QUOTE: &str = "\u{5ff}";
/// Each spot costs one more pass over the document, and all passes together may read this much.
const MOST_BYTES: usize = 16 << 20;
/// The parser's complaint, the text that it is about, and its stand-in.
const SPOTS: [(&str, &str, &str); 2] = [
    ("found unknown escape character", "\\'", ESCAPED_QUOTE),
    // As in `[a:]`, where kubectl takes the colon for a part of the word.
    ("found unexpected ':'", ":", "_"),
];

/// A copy of `text` that the parser gets further with than `complaint`, if there is one.
pub(super) fn with_stand_ins(text: &str, complaint: &str) -> Option<String> {
    SPOTS.iter().find(|(problem, ..)| complaint.starts_with(problem))?;
    let mut copy = format!("{text}\n");
    let mut spots = 0;
    while spots * text.len() < MOST_BYTES && replace_first_spot(&mut copy).is_some() {
        spots += 1;
    }
    copy.pop();
    (spots > 0 && !text.contains(ESCAPED_QUOTE)).then_some(copy)
}

/// The value that `written` stands for, given the one that was read from the copy.
pub(super) fn restore(value: &mut String, written: &str) {
    *value = value.replace(ESCAPED_QUOTE, "'");
    if written.ends_with(':') && value.pop().is_some() {
        value.push(':');
    }
}

fn replace_first_spot(text: &mut String) -> Option<()> {
    let error = {
        let mut parser = Parser::new();
        parser.set_input(text.as_bytes());
        parser.set_encoding(Encoding::Utf8);
        let mut depth = 0;
        let is_shallow = |event: &Result<Event, _>| {
            match event.as_ref().map(|event| &event.data) {
                Ok(EventData::MappingStart { .. } | EventData::SequenceStart { .. }) => depth += 1,
                Ok(EventData::MappingEnd | EventData::SequenceEnd) => depth -= 1,
                _ => {}
            }
            depth <= limits::NESTING
        };
        parser.take_while(is_shallow).find_map(Result::err)?
    };
    let at = error.problem_mark()?.index as usize;
    let (_, old, new) = SPOTS.into_iter().find(|&(problem, ..)| problem == error.problem())?;
    text.get(at..)?.starts_with(old).then(|| text.replace_range(at..at + old.len(), new))
}
