//! Small helpers for messages.

use std::borrow::Cow;

/// `1 image`, `2 images`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The candidate that `typed` is most likely a misspelling of, if any is close.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let allowed = (typed.len() / 4).clamp(1, 3);
    candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(typed.len()) <= allowed)
        .map(|candidate| (distance(&typed, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= allowed)
        .min()
        .map(|(_, candidate)| candidate)
}

/// The edit distance. It takes quadratic time, so the shared start and end, which are most of an image name, are cut first.
fn distance(a: &str, b: &str) -> usize {
    fn shared(a: impl Iterator<Item = char>, b: impl Iterator<Item = char>) -> usize {
        a.zip(b).take_while(|(a, b)| a == b).map(|(same, _)| same.len_utf8()).sum()
    }
    let start = shared(a.chars(), b.chars());
    let end = shared(a[start..].chars().rev(), b[start..].chars().rev());
    strsim::osa_distance(&a[start..a.len() - end], &b[start..b.len() - end])
}

/// Escapes what could control a terminal or reorder text, and what XML cannot hold. Line feeds and tabs stay.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_unsafe = |c: char| {
        (c.is_control() && !matches!(c, '\n' | '\t'))
            || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    if !text.contains(is_unsafe) {
        return Cow::Borrowed(text);
    }
    Cow::Owned(
        text.chars().map(|c| if is_unsafe(c) { c.escape_default().to_string() } else { c.to_string() }).collect(),
    )
}

/// As [`printable`], with line feeds escaped too.
pub fn printable_line(text: &str) -> Cow<'_, str> {
    if text.contains('\n') { Cow::Owned(printable(text).replace('\n', "\\n")) } else { printable(text) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_close_candidates_are_suggested() {
        assert_eq!(nearest("contianers", ["volumes", "containers"]), Some("containers"));
        assert_eq!(nearest("port", ["host", "name"]), None);
        assert_eq!(nearest("é/wbe/é", ["é/db/é", "é/web/é"]), Some("é/web/é"));
    }

    #[test]
    fn escape_sequences_are_shown_not_sent() {
        assert_eq!(printable("a\u{1b}[2J\r\n"), "a\\u{1b}[2J\\r\n");
        assert_eq!(printable_line("a\n\u{2028}\u{fffe}"), "a\\n\\u{2028}\\u{fffe}");
    }
}
