//! The Kustomization that Flux Operator makes from a FluxInstance, and that no file holds.

use std::sync::Arc;

use super::spec::{BOOTSTRAP, KUSTOMIZE_GROUP, Kustomization};
use crate::manifest::Object;
use crate::source::SourceText;
use crate::tools::kustomize::{self, DefaultOrder, Input};
use crate::tools::{Invocation, ProgramError, Programs};
use crate::yaml::{Documents, Node};

/// Patches need no program.
pub(super) struct NoPrograms;

impl Programs for NoPrograms {
    fn run(&self, _: &Invocation) -> Result<Arc<SourceText>, ProgramError> {
        Err(ProgramError::NotAllowed)
    }
}

/// `instance` is the spec, whose patches may add decryption or variables.
pub fn synced_by_instance(instance: &Node, documents: &dyn Documents) -> Option<Kustomization> {
    let source_kind = instance.dig(&["sync", "kind"]).and_then(Node::text).unwrap_or("GitRepository");
    let unpatched = Kustomization::bootstrap(source_kind, instance.dig(&["sync", "path"])?.clone());
    let name = instance.dig(&["sync", "name"]).cloned().unwrap_or_else(|| Node::string(BOOTSTRAP));
    let root = Node::map([
        ("apiVersion", Node::string(format!("{KUSTOMIZE_GROUP}/v1"))),
        ("kind", Node::string("Kustomization")),
        ("metadata", Node::map([("name", name), ("namespace", Node::string(BOOTSTRAP))])),
        ("spec", unpatched.spec),
    ]);
    let patches = instance.dig(&["kustomize", "patches"]).map_or(&[][..], Node::items);
    let patches = patches.iter().filter(|patch| patch.get("target").is_some()).cloned();
    let objects = &[Arc::new(Object::generated(root, unpatched.span))];
    let input = Input::Over {
        objects,
        kustomization: &Node::map([("patches", Node::list(patches))]),
        order: DefaultOrder::AsLoaded,
    };
    let outcome = kustomize::build(
        input,
        None,
        kustomize::Context { documents, programs: &NoPrograms, configurations: &[], cache: &Default::default() },
    );
    Kustomization::read(outcome.objects.first().unwrap_or(&objects[0]))
}
