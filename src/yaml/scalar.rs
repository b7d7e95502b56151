//! How unquoted text gets its type.

use smol_str::SmolStr;

/// The two readers that manifests meet. They disagree on a few unquoted words and on merge keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dialect {
    /// `yes`, `on` and `y` are booleans, and `<<` overrides the keys before it.
    Kubectl,
    /// Only `true` and `false` are booleans, and `<<` never overrides.
    Kustomize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ScalarKind {
    Null,
    Bool,
    Int,
    Float,
    String,
}

/// Keeps the text as written, so `1.10` and `0644` can be shown and quoted as the user typed them.
#[derive(Clone, Debug)]
pub struct Scalar {
    pub kind: ScalarKind,
    pub text: SmolStr,
}

impl Scalar {
    pub fn plain(text: SmolStr, dialect: Dialect) -> Self {
        Self { kind: ScalarKind::of_plain(&text, dialect), text }
    }

    pub fn as_bool(&self) -> Option<bool> {
        if self.kind == ScalarKind::Bool { boolean(&self.text, Dialect::Kubectl) } else { None }
    }

    /// Whole floats count, as they do once kubectl has turned the document into JSON.
    pub fn as_i64(&self) -> Option<i64> {
        match self.kind {
            ScalarKind::Int => integer(&self.text)?.try_into().ok(),
            ScalarKind::Float => float(&self.text).filter(|f| f.fract() == 0.0 && f.abs() < 9e18).map(|f| f as i64),
            _ => None,
        }
    }

    pub fn as_f64(&self) -> Option<f64> {
        match self.kind {
            ScalarKind::Int => integer(&self.text).map(|whole| whole as f64),
            ScalarKind::Float => float(&self.text),
            _ => None,
        }
    }

    pub fn to_json(&self) -> serde_json::Value {
        match self.kind {
            ScalarKind::Null => serde_json::Value::Null,
            ScalarKind::Bool => self.as_bool().into(),
            ScalarKind::String => self.text.as_str().into(),
            ScalarKind::Int | ScalarKind::Float => match (self.as_i64(), integer(&self.text).map(u64::try_from)) {
                (Some(whole), _) => whole.into(),
                (None, Some(Ok(large))) => large.into(),
                _ => self.as_f64().into(),
            },
        }
    }
}

/// By value: `0x10` equals `16`, and `"16"` does not.
impl PartialEq for Scalar {
    fn eq(&self, other: &Self) -> bool {
        if self.kind == ScalarKind::String || other.kind == ScalarKind::String {
            return self.kind == other.kind && self.text == other.text;
        }
        self.text == other.text || self.to_json() == other.to_json()
    }
}

impl ScalarKind {
    /// Whether the unquoted `text` is one of the words that only kubectl takes for a boolean.
    pub(super) fn depends_on_dialect(text: &str) -> bool {
        text.len() <= "yes".len() && boolean(text, Dialect::Kubectl).is_some()
    }

    pub fn of_plain(text: &str, dialect: Dialect) -> Self {
        match text.as_bytes().first() {
            Some(b'0'..=b'9' | b'+' | b'-' | b'.') if integer(text).is_some() => Self::Int,
            Some(b'0'..=b'9' | b'+' | b'-' | b'.') if float(text).is_some() => Self::Float,
            _ if text.len() > 5 => Self::String,
            _ if matches!(text, "" | "~" | "null" | "Null" | "NULL") => Self::Null,
            _ if boolean(text, dialect).is_some() => Self::Bool,
            _ => Self::String,
        }
    }
}

fn boolean(text: &str, dialect: Dialect) -> Option<bool> {
    match (text, dialect) {
        ("true" | "True" | "TRUE", _) => Some(true),
        ("false" | "False" | "FALSE", _) => Some(false),
        ("y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON", Dialect::Kubectl) => Some(true),
        ("n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF", Dialect::Kubectl) => Some(false),
        _ => None,
    }
}

/// Go's integer syntax, within 64 bits.
fn integer(text: &str) -> Option<i128> {
    if text.contains('_') {
        return integer(&text.replace('_', ""));
    }
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', _, ..] => (8, &unsigned[1..]),
        _ => (10, unsigned),
    };
    if digits.starts_with('+') {
        return None;
    }
    let magnitude = i128::from(u64::from_str_radix(digits, radix).ok()?);
    let value = if text.starts_with('-') { -magnitude } else { magnitude };
    (value >= i128::from(i64::MIN)).then_some(value)
}

fn float(text: &str) -> Option<f64> {
    match text {
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Some(f64::INFINITY),
        "-.inf" | "-.Inf" | "-.INF" => Some(f64::NEG_INFINITY),
        ".nan" | ".NaN" | ".NAN" => Some(f64::NAN),
        _ if text.starts_with("._") => None,
        _ if !text.bytes().all(|b| b.is_ascii_digit() || b"+-.eE_".contains(&b)) => None,
        _ => text.replace('_', "").parse().ok().filter(|value: &f64| value.is_finite()),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn plain_text_is_typed_as_kubectl_types_it() {
        let texts =
            ["yes", "N", "0644", "0x1f", "1_000", "1e3", "1:30", "2024-01-01", "~", "1.10", "089", "1e999", "-"];
        let typed = texts.map(|text| Scalar::plain(text.into(), Dialect::Kubectl).to_json());
        let expected = json!([true, false, 420, 31, 1000, 1000, "1:30", "2024-01-01", null, 1.1, 89, "1e999", "-"]);
        assert_eq!(json!(typed), expected);
    }

    #[test]
    fn kustomize_keeps_yes_as_a_string() {
        assert_eq!(ScalarKind::of_plain("yes", Dialect::Kustomize), ScalarKind::String);
    }
}
