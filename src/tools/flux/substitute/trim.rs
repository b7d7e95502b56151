//! `${V#pattern}` and `${V%pattern}`.

use std::ops::RangeInclusive;

use super::syntax::End;

enum Token {
    AnyRun,
    OneOf { ranges: Vec<RangeInclusive<char>>, is_negated: bool },
}

/// Cuts at least one character, or nothing. A malformed pattern matches nothing.
pub fn trim(value: &str, pattern: &str, end: End, is_longest: bool) -> String {
    // At the back Flux mirrors the pattern character by character, which breaks classes and escapes.
    let oriented = |text: &str| -> Vec<char> {
        if end == End::Front { text.chars().collect() } else { text.chars().rev().collect() }
    };
    let characters = oriented(value);
    let matched = tokens(&oriented(pattern)).map_or_else(Vec::new, |tokens| matching_prefixes(&characters, &tokens));
    let mut lengths = (1..matched.len()).filter(|&length| matched[length]);
    let cut = if is_longest { lengths.next_back() } else { lengths.next() };
    let rest = characters[cut.unwrap_or(0)..].iter();
    if end == End::Front { rest.collect() } else { rest.rev().collect() }
}

/// For each length from 0, whether that much of `text` matches.
fn matching_prefixes(text: &[char], tokens: &[Token]) -> Vec<bool> {
    let mut matched = vec![false; text.len() + 1];
    matched[0] = true;
    for token in tokens {
        match token {
            Token::AnyRun => {
                let first = matched.iter().position(|&is_match| is_match).unwrap_or(matched.len());
                matched[first..].fill(true);
            }
            Token::OneOf { ranges, is_negated } => {
                for (position, character) in text.iter().enumerate().rev() {
                    let fits = ranges.iter().any(|range| range.contains(character)) != *is_negated;
                    matched[position + 1] = matched[position] && fits;
                }
                matched[0] = false;
            }
        }
    }
    matched
}

fn tokens(mut pattern: &[char]) -> Option<Vec<Token>> {
    let mut tokens = Vec::new();
    loop {
        let (token, rest) = match pattern {
            [] => return Some(tokens),
            ['\\'] => return None,
            ['*', rest @ ..] => (Token::AnyRun, rest),
            ['?', rest @ ..] => (Token::OneOf { ranges: Vec::new(), is_negated: true }, rest),
            ['[', '^', rest @ ..] => class(rest, true)?,
            ['[', rest @ ..] => class(rest, false)?,
            ['\\', literal, rest @ ..] | [literal, rest @ ..] => {
                (Token::OneOf { ranges: vec![*literal..=*literal], is_negated: false }, rest)
            }
        };
        tokens.push(token);
        pattern = rest;
    }
}

fn class(mut pattern: &[char], is_negated: bool) -> Option<(Token, &[char])> {
    let mut ranges = Vec::new();
    loop {
        let (low, rest) = class_member(pattern)?;
        let (high, rest) = if let ['-', rest @ ..] = rest { class_member(rest)? } else { (low, rest) };
        ranges.push(low..=high);
        if let [']', rest @ ..] = rest {
            return Some((Token::OneOf { ranges, is_negated }, rest));
        }
        pattern = rest;
    }
}

fn class_member(pattern: &[char]) -> Option<(char, &[char])> {
    match pattern {
        [] | ['-' | ']', ..] => None,
        ['\\', member, rest @ ..] | [member, rest @ ..] => Some((*member, rest)),
    }
}
