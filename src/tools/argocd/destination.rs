//! Where an Application's objects go.

use std::sync::Arc;

use smol_str::SmolStr;

use super::{given, text};
use crate::manifest::{Cause, Object};
use crate::source::Span;
use crate::yaml::{FieldPath, Node};

/// The cluster that Argo CD itself runs in.
pub const LOCAL_NAME: &str = "in-cluster";
pub const LOCAL_SERVER: &str = "https://kubernetes.default.svc";

#[derive(Clone, Debug, Default)]
pub struct Destination {
    /// The cluster, by name or by address. One of the two is empty.
    pub name: SmolStr,
    pub server: SmolStr,
    pub namespace: Option<Node>,
    pub span: Span,
}

impl Destination {
    pub(super) fn read(node: &Node) -> Self {
        Self {
            name: text(node, "name").into(),
            server: text(node, "server").trim_end_matches('/').into(),
            namespace: given(node, "namespace").cloned(),
            span: node.locate(&FieldPath::ROOT),
        }
    }

    /// The address, or else the name.
    pub fn cluster(&self) -> &str {
        if self.server.is_empty() { &self.name } else { &self.server }
    }

    pub fn is_local(&self) -> bool {
        let address = self.cluster().trim_end_matches(":443").trim_end_matches(".cluster.local");
        matches!(address, "" | LOCAL_NAME | LOCAL_SERVER)
    }

    pub fn namespace(&self) -> Option<&str> {
        self.namespace.as_ref()?.text()
    }
}

/// Gives the destination's namespace to objects that lack one, and takes theirs from cluster-scoped objects. References
/// stay as they are.
pub fn into_namespace(
    objects: &mut [Arc<Object>],
    destination: &Destination,
    is_cluster_scoped: impl Fn(&Object) -> bool,
) {
    let path = FieldPath::of_keys(&["metadata", "namespace"]);
    let dropped = Cause::written("Argo CD drops the namespace of a cluster-scoped kind", destination.span);
    let filled = destination.namespace.as_ref().zip(destination.namespace()).map(|(written, name)| {
        let cause = Cause::written(format!("destination.namespace: {name}"), written.span);
        (Node::string(name).with_span(written.span), cause)
    });
    for object in objects {
        match (is_cluster_scoped(object), object.namespace(), &filled) {
            (true, Some(_), _) => {
                let mut root = object.root().clone();
                root.remove(&path);
                Arc::make_mut(object).replace(root, &dropped);
            }
            (false, None, Some((namespace, cause))) => _ = Arc::make_mut(object).set(&path, namespace.clone(), cause),
            _ => {}
        }
    }
}
