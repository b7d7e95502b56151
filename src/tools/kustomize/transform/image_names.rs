//! Which entries of `images` match an image, at a cost that does not grow with the number of entries.
//!
//! kustomize reads an entry's name as a regular expression. Nearly all are plain but for their dots, which match any
//! character. Those are looked up, with the image's characters at the dots masked; only the rest are compiled.

use regex::Regex;
use rustc_hash::FxHashMap;

use crate::rewrite::ImageRule;
use crate::tools::kustomize::{Result, pattern};

#[derive(Default)]
pub struct ImageNames {
    by_length: FxHashMap<usize, Vec<PlainNames>>,
    patterns: Vec<(usize, Regex)>,
}

/// Names of one length with their dots in the same places, and the positions of their entries in rising order.
struct PlainNames {
    dots: Vec<usize>,
    entries: FxHashMap<String, Vec<usize>>,
}

/// `text` without a last `marker` and the tag or digest after it.
fn without_part<'a>(text: &'a str, marker: &str) -> Option<&'a str> {
    text.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || "_.{}-".contains(c)).strip_suffix(marker)
}

impl ImageNames {
    pub fn new(rules: &[ImageRule]) -> Result<Self> {
        let mut names = Self::default();
        for (position, ImageRule { old, cause, .. }) in rules.iter().enumerate() {
            if !old.split('.').all(pattern::is_literal) {
                let whole = format!(r"^{old}(:[a-zA-Z0-9_.\{{}}-]*)?(@sha256:[a-zA-Z0-9_.\{{}}-]*)?$");
                names.patterns.push((position, pattern::compile(&whole, old, cause.span)?));
                continue;
            }
            let dots: Vec<usize> = old.chars().enumerate().filter(|&(_, c)| c == '.').map(|(at, _)| at).collect();
            let groups = names.by_length.entry(old.chars().count()).or_default();
            let group = groups.iter().position(|group| group.dots == dots).unwrap_or_else(|| {
                groups.push(PlainNames { dots, entries: FxHashMap::default() });
                groups.len() - 1
            });
            groups[group].entries.entry(old.to_string()).or_default().push(position);
        }
        Ok(names)
    }

    /// The first entry, from position `from` on, that matches `image`.
    pub fn first_match(&self, image: &str, from: usize) -> Option<usize> {
        let undigested = without_part(image, "@sha256:");
        let names =
            [Some(image), without_part(image, ":"), undigested, undigested.and_then(|rest| without_part(rest, ":"))];
        let plain = names.into_iter().flatten().filter_map(|name| self.first_plain_match(name, from)).min();
        let later = &self.patterns[self.patterns.partition_point(|(position, _)| *position < from)..];
        let mut candidates = later.iter().take_while(|(position, _)| plain.is_none_or(|plain| *position < plain));
        candidates.find(|(_, pattern)| pattern.is_match(image)).map(|(position, _)| *position).or(plain)
    }

    fn first_plain_match(&self, name: &str, from: usize) -> Option<usize> {
        let in_group = |group: &PlainNames| {
            let mask = |(at, c)| if c != '\n' && group.dots.contains(&at) { '.' } else { c };
            let mut masked = String::with_capacity(name.len());
            masked.extend(name.chars().enumerate().map(mask));
            let positions = group.entries.get(&masked)?;
            positions.get(positions.partition_point(|&position| position < from)).copied()
        };
        self.by_length.get(&name.chars().count())?.iter().filter_map(in_group).min()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::manifest::Cause;
    use crate::rewrite::ImageEdit;
    use crate::source::Span;

    #[test]
    fn a_lookup_finds_what_the_regular_expression_finds() {
        let mut rng = fastrand::Rng::with_seed(3);
        let mut text = |most| {
            let pieces = ["a", "a", "b", "é", ".", ":", "/", "@sha256:", "\n"];
            (0..rng.usize(..=most)).map(|_| rng.choice(pieces).unwrap()).collect::<String>()
        };
        let index = |names: &[String]| {
            let rule = |name: &String| ImageRule::new(name, ImageEdit::default(), Cause::written("", Span::NONE));
            ImageNames::new(&names.iter().map(rule).collect::<Vec<_>>()).unwrap()
        };
        let names: Vec<String> = (0..60).map(|_| text(3)).collect();
        let (plain, compiled) =
            (index(&names), index(&names.iter().map(|name| format!("({name})")).collect::<Vec<_>>()));
        let mut matches = 0;
        for from in (0..60).cycle().take(2000) {
            let image = text(5);
            assert_eq!(plain.first_match(&image, from), compiled.first_match(&image, from), "{image:?}");
            matches += usize::from(plain.first_match(&image, from).is_some());
        }
        assert!(matches > 200, "{matches}");
    }
}
