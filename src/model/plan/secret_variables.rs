//! A Flux variable from a Secret stays `${NAME}` on both sides of a plan, even when its value has changed.

use std::sync::Arc;

use super::target_pair::TargetPair;
use crate::deploy::FluxSpec;
use crate::manifest::Object;
use crate::tools::flux::variables_in;
use crate::yaml::Node;

/// The baseline's objects, with a remark in each field that holds such a variable, so that the field differs. None if
/// no such variable has changed.
pub(super) fn with_former_values_marked(both: TargetPair<'_>) -> Option<Vec<Arc<Object>>> {
    let (old, new) = both.old.zip(both.new)?;
    let (before, now) = old.target.spec_as::<FluxSpec>().zip(new.target.spec_as::<FluxSpec>())?;
    let changed: Vec<_> = now.variables.changed_secrets(&before.variables).collect();
    if changed.is_empty() {
        return None;
    }
    let mark = |object: &Arc<Object>| {
        let mut fields = Vec::new();
        object.root().walk(&mut |path, node| {
            let Some(text) = node.as_str().filter(|_| old.build.is_uncertain(node.span)) else { return };
            if variables_in(text).any(|name| changed.contains(&name)) {
                fields.push((path.clone(), Node::string(format!("{text} (former value)")).with_span(node.span)));
            }
        });
        let mut object = object.clone();
        for (path, marked) in fields {
            Arc::make_mut(&mut object).restyle(|root| {
                if let Some(field) = root.at_mut(&path) {
                    *field = marked;
                }
            });
        }
        object
    };
    Some(old.build.objects.iter().map(mark).collect())
}
