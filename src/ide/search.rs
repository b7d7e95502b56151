//! Text in all files. What is masked is neither found nor shown.

use std::ops::Range;
use std::sync::Arc;

use regex::RegexBuilder;

use crate::manifest::Secrecy;
use crate::model::Snapshot;
use crate::source::{FileId, SourceText, Span};

const MOST_MATCHES: usize = 2000;
/// The bytes of a line that are kept before a match, and after it.
const CONTEXT: [usize; 2] = [24, 120];

#[derive(Default)]
pub struct SearchResults {
    pub files: Vec<(FileId, Vec<Match>)>,
    /// Whether the search stopped at the limit.
    pub is_truncated: bool,
}

pub struct Match {
    pub span: Span,
    pub line: usize,
    /// What stands before the match on its line, the match, and what follows.
    pub excerpt: [String; 3],
}

/// Case counts once the query has a capital.
pub fn search(snapshot: &Snapshot, texts: impl Iterator<Item = Arc<SourceText>>, query: &str) -> SearchResults {
    let mut results = SearchResults::default();
    let pattern =
        RegexBuilder::new(&regex::escape(query)).case_insensitive(!query.contains(char::is_uppercase)).build();
    let Some(pattern) = pattern.ok().filter(|_| !query.is_empty()) else { return results };
    let (masker, mut room) = (snapshot.masker(), MOST_MATCHES);
    for source in texts.filter(|source| pattern.is_match(&source.text) && masker.secrecy(source.id) != Secrecy::Input) {
        // The masker's offsets are those of the snapshot's text.
        let Some(source) = snapshot.text(source.id) else { continue };
        let hidden = masker.hidden_in(Span::new(source.id, 0..source.text.len()));
        let found = pattern.find_iter(&source.text).map(|found| found.range());
        let mut visible = found.filter(|range| overlapping(&hidden, range).next().is_none());
        let matches: Vec<_> = visible.by_ref().take(room).map(|range| describe(&source, &hidden, range)).collect();
        room -= matches.len();
        if !matches.is_empty() {
            results.files.push((source.id, matches));
        }
        if visible.next().is_some() {
            results.is_truncated = true;
            break;
        }
    }
    results
}

fn overlapping<'a>(
    hidden: &'a [Range<usize>],
    range: &Range<usize>,
) -> impl Iterator<Item = &'a Range<usize>> + use<'a> {
    let end = range.end;
    hidden[hidden.partition_point(|it| it.end <= range.start)..].iter().take_while(move |it| it.start < end)
}

fn describe(source: &SourceText, hidden: &[Range<usize>], range: Range<usize>) -> Match {
    let text = &source.text;
    let earliest = text.ceil_char_boundary(range.start.saturating_sub(CONTEXT[0]));
    let latest = text.floor_char_boundary(range.end + CONTEXT[1]);
    let start = text[earliest..range.start].rfind('\n').map_or(earliest, |at| earliest + at + 1);
    let end = text[range.end..latest].find(['\r', '\n']).map_or(latest, |at| range.end + at);
    let masked = |part: Range<usize>| {
        let mask = |(at, character): (usize, char)| {
            let at = part.start + at;
            if overlapping(hidden, &(at..at + 1)).next().is_some() { '•' } else { character }
        };
        text[part.clone()].char_indices().map(mask).collect::<String>()
    };
    let ellipsis = if start == 0 || text[..start].ends_with('\n') { "" } else { "…" };
    let before = format!("{ellipsis}{}", masked(start..range.start).trim_start());
    Match {
        line: source.position(range.start).line,
        excerpt: [before, text[range.clone()].to_owned(), masked(range.end..end)],
        span: Span::new(source.id, range),
    }
}
