//! The order in which kustomize prints a map's keys. Two keys compare where they first differ:
//!
//! - A key that ends there comes first.
//! - If either has a letter there, anything else comes before a letter, and letters go by code point.
//! - Otherwise the numbers that this place is part of decide: by value, then the one with fewer digits. No digits count
//!   as 0, so punctuation comes before digits. Two punctuation marks go by code point.
//!
//! That is no total order: `x109` < `x10a` < `x12` < `x109`. For such keys kustomize's own output varies.

use std::cmp::Ordering;

use crate::yaml::Entry;

/// The most digits that always fit into 64 bits.
const SAFE_DIGITS: usize = 18;

/// A merge sort, since the standard one may panic when the order is not total.
pub fn sorted(entries: &[Entry]) -> Vec<&Entry> {
    let is_before = |a: &Entry, b: &Entry| compare(&a.key.text, &b.key.text).is_lt();
    if entries.len() <= 32 {
        let mut sorted = Vec::with_capacity(entries.len());
        for entry in entries {
            sorted.insert(sorted.partition_point(|other: &&Entry| is_before(other, entry)), entry);
        }
        return sorted;
    }
    let (left, right) = entries.split_at(entries.len() / 2);
    let mut right = sorted(right).into_iter().peekable();
    let mut merged = Vec::with_capacity(entries.len());
    for entry in sorted(left) {
        merged.extend(std::iter::from_fn(|| right.next_if(|other| is_before(other, entry))));
        merged.push(entry);
    }
    merged.extend(right);
    merged
}

fn compare(a: &str, b: &str) -> Ordering {
    let Some(((at, x), y)) = a.char_indices().zip(b.chars()).find(|((_, x), y)| x != y) else {
        return a.len().cmp(&b.len());
    };
    if x.is_alphabetic() || y.is_alphabetic() {
        return (x.is_alphabetic(), x).cmp(&(y.is_alphabetic(), y));
    }
    let end = |key: &str| at + key[at..].bytes().take_while(u8::is_ascii_digit).count();
    let start = a[..at].trim_end_matches(|c: char| c.is_ascii_digit()).len();
    let by_value = if end(a).max(end(b)) - at > SAFE_DIGITS {
        overflowed(&a[at..end(a)]).cmp(&overflowed(&b[at..end(b)]))
    } else {
        value(&a[start..end(a)]).cmp(&value(&b[start..end(b)]))
    };
    by_value.then(end(a).cmp(&end(b))).then(x.cmp(&y))
}

/// Compares as the number does.
fn value(digits: &str) -> (usize, &str) {
    let significant = digits.trim_start_matches('0');
    (significant.len(), significant)
}

/// kustomize puts `k9223372036854775808` before `k5`.
fn overflowed(digits: &str) -> i64 {
    digits.bytes().fold(0, |number: i64, digit| number.wrapping_mul(10).wrapping_add(i64::from(digit - b'0')))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::Node;

    /// Each row is as kustomize 5.8.1 prints it.
    #[test]
    fn keys_sort_as_kustomize_prints_them() {
        let numbered: Vec<String> = (0..100).map(|number| format!("n{number}")).collect();
        for row in [
            "- . / : _ ~ € 0 1 9 A Z a z é 日",
            "a a- a_ a0 a00 a1 a1- a1_ a1a a01 a001 a2 a02 a9 a10 a10a a010 aa",
            "x0 x0- x00 x000 x01 x001 x02 x009 x010 x0a",
            "k9223372036854775808 k18446744073709551617 k5 k9223372036854775807",
            &numbered.join(" "),
        ] {
            let map = Node::map(row.rsplit(' ').map(|key| (key, Node::null())));
            let keys: Vec<&str> = sorted(map.entries()).iter().map(|entry| entry.key.text.as_str()).collect();
            assert_eq!(keys.join(" "), row);
        }
    }
}
