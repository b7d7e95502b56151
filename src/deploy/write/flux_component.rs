//! The fix for a Flux folder that has no kustomization: a Component that holds the configuration.

use super::{Refusal, add_once, read, spliced};
use crate::deploy::BuildRequest;
use crate::deploy::flux::FluxSpec;
use crate::manifest::Object;
use crate::source::{FileId, FileUpdate};
use crate::tools::flux::Kustomization;
use crate::yaml::{Dialect, Node, to_yaml};
use std::path::PathBuf;

/// It lies beside the folder, since Flux fails on a Component inside a folder that it lists by itself.
const ENTRY: &str = "../kustomize-fields";

/// The Component's folder, and the updates that make it and list it. It names the configuration `file_name`.
pub(super) fn updates(
    spec: &FluxSpec,
    file_name: &str,
    request: &BuildRequest<'_>,
) -> Result<(PathBuf, Vec<FileUpdate>), Refusal> {
    let by_hand = |why| {
        format!("{why}; put what `kubeloupe export kustomize` prints in a Component, and list that under `components`")
    };
    let folder = spec.folder_beside(ENTRY).ok_or_else(|| by_hand("this source has no place for a Component"))?;
    let flux = &spec.kustomization;
    let file = read(flux.written_at.file.path(), Dialect::Kubectl, request.documents)?;
    let has_same_components = |root: &&Node| {
        Kustomization::read(&Object::written((*root).clone()))
            .is_some_and(|written| written.list("components") == flux.list("components"))
    };
    let root = file.documents.iter().map(|document| &document.root).find(|root| root.span == flux.written_at);
    let root =
        root.filter(has_same_components).ok_or_else(|| by_hand("this Kustomization is made or patched elsewhere"))?;
    let mut changed = root.clone();
    if let Some(fields) = changed.get_mut("spec") {
        add_once(fields, "components", Node::string(ENTRY));
    }
    let mut updates = vec![spliced(&file, [(root, &changed)])?];
    let component = folder.join("kustomization.yaml");
    if request.documents.kind(&component).is_none() {
        let fields = [
            ("apiVersion", Node::string("kustomize.config.k8s.io/v1alpha1")),
            ("kind", Node::string("Component")),
            ("configurations", Node::list([Node::string(file_name)])),
        ];
        updates.push(FileUpdate::create(FileId::of(&component), to_yaml(&Node::map(fields))));
    }
    Ok((folder, updates))
}
