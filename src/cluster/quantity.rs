//! Amounts such as `500m` and `1Gi`, compared by value.

use std::ops::Add;

use crate::yaml::{Node, ScalarKind};

const NANOS_IN_ONE: i128 = 1_000_000_000;

/// Rounded up to billionths, as the server rounds it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Quantity {
    nanos: i128,
}

impl Quantity {
    pub const ZERO: Self = Self { nanos: 0 };

    pub fn parse(text: &str) -> Option<Self> {
        let text = Some(text.trim()).filter(|text| !text.is_empty())?;
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
        let (whole, rest) = unsigned.split_at(digits(unsigned));
        let (fraction, suffix) = rest.strip_prefix('.').map_or(("", rest), |rest| rest.split_at(digits(rest)));
        let (factor, exponent) = scale(suffix)?;
        let fraction = &fraction[..fraction.len().min(18)];
        let append = |value: u128, digit: u8| value.saturating_mul(10).saturating_add(u128::from(digit - b'0'));
        let mantissa = whole.bytes().chain(fraction.bytes()).fold(0, append).saturating_mul(factor);
        let shift = exponent.saturating_add(9 - fraction.len() as i32);
        let power = 10_u128.saturating_pow(shift.unsigned_abs());
        let nanos = if shift < 0 { mantissa.div_ceil(power) } else { mantissa.saturating_mul(power) };
        let nanos = i128::try_from(nanos).unwrap_or(i128::MAX);
        Some(Self { nanos: if text.starts_with('-') { -nanos } else { nanos } })
    }

    /// A string, or a number in any YAML spelling.
    pub fn of(node: &Node) -> Option<Self> {
        let scalar = node.as_scalar()?;
        match scalar.kind {
            ScalarKind::String => Self::parse(&scalar.text),
            ScalarKind::Int | ScalarKind::Float if scalar.as_f64()?.is_finite() => {
                Self::parse(&scalar.to_json().to_string())
            }
            _ => None,
        }
    }

    pub fn is_whole(self) -> bool {
        self.nanos % NANOS_IN_ONE == 0
    }

    pub fn is_multiple_of(self, unit: Self) -> bool {
        self.nanos.checked_rem(unit.nanos) == Some(0)
    }

    pub fn rounded_up_to_milli(self) -> Self {
        const MILLI: u128 = 1_000_000;
        let magnitude = i128::try_from(self.nanos.unsigned_abs().next_multiple_of(MILLI)).unwrap_or(i128::MAX);
        Self { nanos: magnitude * self.nanos.signum() }
    }

    pub fn nanos(self) -> i128 {
        self.nanos
    }
}

impl Add for Quantity {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { nanos: self.nanos.saturating_add(other.nanos) }
    }
}

/// What a suffix multiplies by: a factor, and a power of ten.
fn scale(suffix: &str) -> Option<(u128, i32)> {
    let binary = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"].iter().position(|&known| known == suffix);
    let decimal = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"].iter().position(|&known| known == suffix);
    match (binary, decimal) {
        (Some(position), _) => Some((1 << (10 * (position + 1)), 0)),
        (_, Some(position)) => Some((1, 3 * position as i32 - 9)),
        _ => Some((1, suffix.strip_prefix(['e', 'E'])?.parse().ok()?)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_amount_are_equal() {
        for (a, b) in [("1Gi", "1024Mi"), ("0.5", "500m"), ("129e6", "129M"), ("1.5Ki", "1536"), ("0.1n", "1n")] {
            assert_eq!(Quantity::parse(a).unwrap(), Quantity::parse(b).unwrap(), "{a} and {b}");
        }
        assert!(Quantity::parse("1G") < Quantity::parse("1Gi"));
        assert!(Quantity::parse("-1e99") < Quantity::parse("1e2147483647"));
    }

    #[test]
    fn everyday_units_are_not_quantities() {
        assert_eq!(["512MB", "1K", "1gi", "1 Gi", "", "1.2.3"].map(Quantity::parse), [None; 6]);
    }
}
