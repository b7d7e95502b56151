//! `$(NAME)` in strings.

use crate::yaml::Node;

/// What becomes of `$$`, which shields the text after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Escapes {
    /// Left for the kubelet, which reads the same syntax.
    Keep,
    /// Written as `$`, as kustomize does.
    Collapse,
}

/// `text` with the variables that `value_of` knows. A text that is one variable takes that value's type.
pub fn expand_variables(text: &str, escapes: Escapes, mut value_of: impl FnMut(&str) -> Option<Node>) -> Node {
    let mut expanded = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('$') {
        expanded.push_str(before);
        if let Some(shielded) = after.strip_prefix('$') {
            expanded.push_str(if escapes == Escapes::Keep { "$$" } else { "$" });
            rest = shielded;
        } else if let Some((name, tail)) = after.strip_prefix('(').and_then(|inside| inside.split_once(')')) {
            match value_of(name) {
                Some(value) if text.len() == name.len() + "$()".len() => return value,
                Some(value) => expanded.push_str(value.text().unwrap_or_default()),
                None => expanded.extend(["$(", name, ")"]),
            }
            rest = tail;
        } else {
            expanded.push('$');
            rest = after;
        }
    }
    Node::string(expanded + rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_known_and_unshielded_variables_are_replaced() {
        let expand = |text, escapes| expand_variables(text, escapes, |name| (name == "N").then(|| Node::int(3)));
        assert_eq!(expand("$(N) $$(N) $(M) $N $(", Escapes::Keep), Node::string("3 $$(N) $(M) $N $("));
        assert_eq!(expand("$$(N)", Escapes::Collapse), Node::string("$(N)"));
        assert_eq!(expand("$(N)", Escapes::Keep), Node::int(3));
    }
}
