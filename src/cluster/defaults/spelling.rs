//! How the server writes a quantity back: in the family of units that it was given in, with the largest that fits.

use crate::cluster::Quantity;
use crate::yaml::Node;

const ONE: i128 = 1_000_000_000;
const BINARY: [&str; 6] = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
const DECIMAL: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::cluster) enum Rounding {
    Exact,
    /// As in every list of resources.
    UpToMilli,
}

/// Leaves what is no quantity as it is.
pub(in crate::cluster) fn respell(node: &mut Node, rounding: Rounding) {
    let Some(quantity) = Quantity::of(node) else { return };
    let nanos = if rounding == Rounding::UpToMilli { quantity.rounded_up_to_milli() } else { quantity }.nanos();
    let written = node.as_str().unwrap_or_default().trim();
    let is_kept = nanos == quantity.nanos() && passes_for_canonical(written);
    *node = Node::string(if is_kept { written.to_owned() } else { spell(nanos, written) }).with_span(node.span);
}

/// The server keeps a text whose digits need no other unit, even with a sign, a point or leading zeros: `1.500`.
fn passes_for_canonical(written: &str) -> bool {
    let unsigned = written.trim_start_matches(['+', '-']);
    let (number, suffix) = unsigned.split_at(unsigned.bytes().take_while(|c| matches!(c, b'0'..=b'9' | b'.')).count());
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let whole = whole.trim_start_matches('0');
    if BINARY.contains(&suffix) {
        return fraction.is_empty() && whole.parse::<u32>().is_ok_and(|amount| amount % 8 != 0);
    }
    let exponent = suffix.get(1..).and_then(|digits| digits.parse::<i16>().ok()).unwrap_or(0);
    let digits = [whole, fraction].concat();
    !whole.is_empty()
        && digits.len() <= 18
        && !digits.ends_with("000")
        && (i32::from(exponent) - fraction.len() as i32) % 3 == 0
}

fn spell(nanos: i128, written: &str) -> String {
    if nanos == 0 {
        return "0".to_owned();
    }
    if written.ends_with('i') && nanos % ONE == 0 && (nanos / ONE).abs() >= 1024 {
        let (amount, steps) = reduce(nanos / ONE, 1024, BINARY.len());
        return format!("{amount}{}", steps.checked_sub(1).map_or("", |step| BINARY[step]));
    }
    let (amount, steps) = reduce(nanos, 1000, DECIMAL.len() - 1);
    let has_exponent = written.contains(['e', 'E']) && written.ends_with(|c: char| c.is_ascii_digit());
    match 3 * steps as i32 - 9 {
        exponent if has_exponent && exponent != 0 => format!("{amount}e{exponent}"),
        _ => format!("{amount}{}", DECIMAL[steps]),
    }
}

fn reduce(mut amount: i128, base: i128, most_steps: usize) -> (i128, usize) {
    let mut steps = 0;
    while amount % base == 0 && steps < most_steps {
        amount /= base;
        steps += 1;
    }
    (amount, steps)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_family_of_units_is_kept() {
        let cases = [("1.5Gi", "1536Mi"), ("0.5Ki", "512"), ("1048576", "1048576"), ("12e5", "1200e3"), ("0Gi", "0")];
        let kept = ["1.500", "+1", "01Gi", "1E3"].map(|written| (written, written));
        for (written, stored) in cases.into_iter().chain(kept).chain([("1.000G", "1G"), ("0.500", "500m")]) {
            let mut node = Node::string(written);
            respell(&mut node, Rounding::Exact);
            assert_eq!(node.as_str(), Some(stored));
        }
    }
}
