//! One set of parameters, and its two shapes.

use smol_str::{SmolStr, format_smolstr};

use crate::source::Span;
use crate::tools::argocd::template::printed;
use crate::yaml::{Node, Step};

#[derive(Clone, Debug)]
pub struct Parameters {
    /// A map.
    pub values: Node,
    /// The list element, file, pattern or cluster that they stand for.
    pub origin: Span,
}

/// Every scalar as a string under its dotted path: `{a: [{b: 1}]}` gives `a.0.b`.
pub fn flatten(nested: &Node) -> Node {
    let mut flat = indexmap::IndexMap::<SmolStr, Node>::new();
    nested.walk(&mut |path, node| {
        if node.as_scalar().is_some() {
            let step = |step: &Step| match step {
                Step::Index(index) => format_smolstr!("{index}"),
                _ => step.as_key().unwrap_or_default().into(),
            };
            let key = path.steps().iter().map(step).collect::<Vec<_>>().join(".");
            flat.insert(key.into(), Node::string(printed(node)).with_span(node.span));
        }
    });
    Node::map(flat)
}
