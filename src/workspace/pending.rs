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
pub fn skaffold_inputs(_: &Path, _: &dyn Documents) -> Vec<PathBuf> {
    Vec::new()
}
pub struct NoPrograms;
impl crate::tools::Programs for NoPrograms {
    fn run(
        &self,
        _: &crate::tools::Invocation,
    ) -> Result<std::sync::Arc<crate::source::SourceText>, crate::tools::ProgramError> {
        Err(crate::tools::ProgramError::NotAllowed)
    }
}
pub fn print(objects: &[std::sync::Arc<crate::manifest::Object>]) -> String {
    objects.iter().map(|o| crate::yaml::to_yaml(o.root())).collect::<Vec<_>>().join("---\n")
}
