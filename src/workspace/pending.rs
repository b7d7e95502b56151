use crate::yaml::Documents;
use std::path::{Path, PathBuf};
pub fn file_in(folder: &Path, files: &dyn Documents) -> Option<PathBuf> {
    ["kustomization.yaml", "kustomization.yml", "Kustomization"]
        .iter()
        .map(|name| folder.join(name))
        .find(|path| files.kind(path).is_some())
}
pub fn references(_: &Path, _: &dyn Documents) -> Vec<PathBuf> {
    Vec::new()
}
pub fn print(objects: &[std::sync::Arc<crate::manifest::Object>]) -> String {
    objects.iter().map(|o| crate::yaml::to_yaml(o.root())).collect::<Vec<_>>().join("---\n")
}
