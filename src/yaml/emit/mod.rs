//! YAML as Go programs print it from JSON: sorted keys, no comments, long lines folded.

mod key_order;
mod text;
mod timestamp;

use std::fmt::Write;

use key_order::sorted;
use text::{Place, write_text};
pub use text::{fits_block, is_mistakable, quoted_if_needed};
pub use timestamp::rfc3339;

use super::{Entry, Node, Scalar, ScalarKind, Value};

/// A longer key is written after a `?`.
const SIMPLE_KEY_BYTES: usize = 128;

/// One document, as kustomize prints it.
pub fn emit(root: &Node) -> String {
    let mut out = String::with_capacity(1024);
    write_inline(&mut out, root, 0);
    end_line(&mut out);
    out
}

fn end_line(out: &mut String) {
    if !out.ends_with('\n') {
        out.push('\n');
    }
}

fn new_line(out: &mut String, indent: usize) {
    end_line(out);
    out.extend(std::iter::repeat_n(' ', indent));
}

/// Writes a value that starts where the output stands, with its later lines at `indent`.
fn write_inline(out: &mut String, node: &Node, indent: usize) {
    match &node.value {
        Value::Scalar(scalar) => write_scalar(out, scalar, indent),
        Value::List(items) if items.is_empty() => out.push_str("[]"),
        Value::Map(map) if map.entries.is_empty() => out.push_str("{}"),
        Value::List(items) => {
            for (position, item) in items.iter().enumerate() {
                if position > 0 {
                    new_line(out, indent);
                }
                out.push_str("- ");
                write_inline(out, item, indent + 2);
            }
        }
        Value::Map(map) => {
            for (position, entry) in sorted(&map.entries).into_iter().enumerate() {
                if position > 0 {
                    new_line(out, indent);
                }
                write_entry(out, entry, indent);
            }
        }
    }
}

fn write_entry(out: &mut String, Entry { key, value }: &Entry, indent: usize) {
    if key.text.len() > SIMPLE_KEY_BYTES || key.text.contains(['\n', '\r']) {
        out.push_str("? ");
        write_text(out, &key.text, Place::Value { indent: indent + 2 });
        new_line(out, indent);
        out.push_str(": ");
        return write_inline(out, value, indent + 2);
    }
    write_text(out, &key.text, Place::Key);
    out.push(':');
    let inner = if value.items().is_empty() { indent + 2 } else { indent };
    if value.items().is_empty() && value.entries().is_empty() {
        out.push(' ');
    } else {
        new_line(out, inner);
    }
    write_inline(out, value, inner);
}

fn write_scalar(out: &mut String, scalar: &Scalar, indent: usize) {
    if scalar.kind == ScalarKind::String {
        return write_text(out, &scalar.text, Place::Value { indent });
    }
    let json = scalar.to_json();
    let _ = match json.as_f64().filter(|_| scalar.kind == ScalarKind::Float) {
        Some(number) => out.write_str(&float_text(number)),
        None => write!(out, "{json}"),
    };
}

/// A whole float comes back from JSON as an integer, if it fits one.
fn float_text(number: f64) -> String {
    let decimal = (number + 0.0).to_string();
    let scientific = format!("{number:e}");
    let (digits, exponent) = scientific.split_once('e').unwrap_or_default();
    let exponent: i32 = exponent.parse().unwrap_or_default();
    if (-4..6).contains(&exponent) || decimal.parse::<i64>().is_ok() || decimal.parse::<u64>().is_ok() {
        decimal
    } else {
        format!("{digits}e{exponent:+03}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::fixture::node;

    #[test]
    fn keys_sort_naturally_and_lists_are_not_indented() {
        let text = emit(&node("{a10: [[1], {}], a2: {b: [{d: 1, c: 2}]}, B: [], _x: ~}"));
        assert_eq!(text, "_x: null\nB: []\na2:\n  b:\n  - c: 2\n    d: 1\na10:\n- - 1\n- {}\n");
    }

    #[test]
    fn numbers_take_their_json_form() {
        assert_eq!(
            emit(&node("[0644, 1e3, 1.10, 1234567.5, 1e-5, 1e30]")),
            "- 420\n- 1000\n- 1.1\n- 1.2345675e+06\n- 1e-05\n- 1e+30\n"
        );
    }

    #[test]
    fn strings_get_the_plainest_safe_style() {
        let text = emit(&node(r#"["yes", "1:30", "2001-01-02", "a: b", "it's", "a\tb", " a\nb", "a \nb"]"#));
        assert_eq!(
            text,
            "- \"yes\"\n- \"1:30\"\n- \"2001-01-02\"\n- 'a: b'\n- it's\n- \"a\\tb\"\n- |2-\n   a\n  b\n- \"a \\nb\"\n"
        );
    }

    #[test]
    fn long_text_folds_after_column_eighty() {
        let text = emit(&Node::map([("k", Node::string(["word"; 18].join(" ")))]));
        assert_eq!(text, format!("k: {}\n  word word\n", ["word"; 16].join(" ")));
    }
}
