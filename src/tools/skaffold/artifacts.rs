//! The image that each artifact is deployed as.

use std::path::Path;

use indexmap::IndexMap;
use smol_str::SmolStr;

use super::config::failure;
use super::{Options, Project};
use crate::manifest::{Cause, ImageRef};
use crate::rewrite::{ImageEdit, ImageRule, Recipe, Rule};
use crate::source::{FileId, Finding, Span};
use crate::yaml::{Dialect, Documents, Record, Strictness};

/// Stands for the tag that only a real build can tell.
pub const PLACEHOLDER_TAG: &str = "skaffold-tag";
const MAX_NAME_LENGTH: usize = 255;

/// What Skaffold compares: the name without `ko://` or a tag, in lower case.
pub fn bare_name(image: &str) -> String {
    ImageRef::split(image.strip_prefix("ko://").unwrap_or(image)).name.to_lowercase()
}

/// A rule per artifact, by its bare name, whose edit replaces the whole image.
pub(super) fn image_rules(
    project: &Project,
    recipe: &Recipe,
    options: &Options,
    documents: &dyn Documents,
) -> Result<IndexMap<String, ImageRule>, Box<Finding>> {
    let mut built = IndexMap::new();
    for artifact in &project.artifacts {
        let name = bare_name(&artifact.name);
        let cause = Cause::written(format!("artifact {}", artifact.name), artifact.span);
        built.insert(name.clone(), (SmolStr::from(name), cause.with_not_pushed(artifact.not_pushed)));
    }
    if let Some(file) = &options.build_artifacts {
        for (name, image, span) in read_builds(file, documents)? {
            let not_pushed = built.get(&bare_name(&name)).and_then(|(_, cause)| cause.not_pushed);
            let cause = Cause::written(format!("built image {name}"), span).with_not_pushed(not_pushed);
            built.insert(bare_name(&name), (image, cause));
        }
    }
    for (id, rule) in recipe.iter() {
        if let Rule::Image { old, new } = rule {
            let name = bare_name(old);
            let so_far = built.get(&name).map_or(name.as_str(), |(image, _)| image);
            let image = ImageEdit::parse(new).apply(so_far);
            built.insert(name, (image, rule.cause(id)));
        }
    }
    let rule = |(name, (image, cause)): (String, (SmolStr, _))| {
        let rule = ImageRule::new(&name, replacement(&image, options.default_repo.as_deref()), cause);
        (name, rule)
    };
    Ok(built.into_iter().map(rule).collect())
}

/// Reads what `skaffold build --file-output` writes.
fn read_builds(file: &Path, documents: &dyn Documents) -> Result<Vec<(SmolStr, SmolStr, Span)>, Box<Finding>> {
    let fault = |why: String| failure(Span::start_of(FileId::of(file)), format!("cannot read the built images: {why}"));
    let parsed = documents.parsed(file, Dialect::Kubectl).map_err(|error| fault(error.to_string()))?;
    if let Some(finding) = parsed.findings.first() {
        return Err(Box::new(finding.clone()));
    }
    let root = parsed.documents.iter().map(|document| &document.root).find(|root| root.get("builds").is_some());
    let root =
        root.ok_or_else(|| fault("there is no `builds` list, as `skaffold build --file-output` writes".into()))?;
    Record::new(root, "", Strictness::Lenient)?.records("builds", "", |build| {
        match (build.text("imageName")?, build.text("tag")?) {
            (name, image) if name.is_empty() || image.is_empty() => {
                Err(failure(build.node.span, "a built image needs both `imageName` and `tag`".into()))
            }
            (name, image) => Ok((name, image, build.span("tag"))),
        }
    })
}

fn replacement(image: &str, default_repo: Option<&str>) -> ImageEdit {
    let ImageRef { name, tag, digest } = ImageRef::split(image);
    let name =
        default_repo.map_or_else(|| name.to_owned(), |repo| under_default_repo(name, repo.trim_end_matches('/')));
    let tag = tag.or(digest.is_none().then_some(PLACEHOLDER_TAG));
    ImageEdit { name: Some(name.into()), tag: tag.map(Into::into), digest: digest.map(Into::into), tag_suffix: None }
}

/// Google's registries take nested paths. For any other, the old name is flattened into one part.
fn under_default_repo(name: &str, repo: &str) -> String {
    if name.starts_with(repo) {
        return name.to_owned();
    }
    let host = repo.split('/').next().unwrap_or_default();
    let mut moved = if host.ends_with("gcr.io") || host.ends_with("-docker.pkg.dev") {
        let project: String = repo.split('/').take(2).flat_map(|part| [part, "/"]).collect();
        format!("{repo}/{}", name.strip_prefix(&project).unwrap_or(name))
    } else {
        format!("{repo}/{}", name.replace(['/', '.', ':', '@'], "_"))
    };
    moved.truncate(moved.floor_char_boundary(MAX_NAME_LENGTH));
    moved
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_default_repo_nests_or_flattens() {
        let moved = ["hub.test/me", "gcr.io/mine", "gcr.io/shop/dev", "gcr.io/shop"]
            .map(|repo| under_default_repo("gcr.io/shop/cart", repo));
        assert_eq!(
            moved,
            [
                "hub.test/me/gcr_io_shop_cart",
                "gcr.io/mine/gcr.io/shop/cart",
                "gcr.io/shop/dev/cart",
                "gcr.io/shop/cart"
            ]
        );
    }
}
