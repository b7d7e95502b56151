//! Whether a source is the repository that is open.

use std::path::PathBuf;

use smol_str::SmolStr;

use super::installation::Installation;
use crate::deploy::{OtherSource, SourceClaim, SourceRevision, SourceRule, Surroundings};
use crate::source::Span;
use crate::tools::argocd::{Application, Source, searched_paths};
use crate::tools::{Gap, GapCause, Remote, without_login};
use crate::yaml::Node;

#[derive(Clone, Debug)]
pub struct Location {
    pub root: PathBuf,
    pub rule: SourceRule,
}

pub fn locate(source: &Source, application: &Application, around: &Surroundings<'_>) -> Result<Location, Gap> {
    recognize(source.url(), source.revision(), &application.paths_of(source), source.span("repoURL"), around)
}

pub fn of_generator(generator: &Node, around: &Surroundings<'_>) -> Result<Location, Gap> {
    let paths = searched_paths(generator);
    let paths: Vec<_> = paths.iter().map(String::as_str).collect();
    let text = |key| generator.text_of(key).unwrap_or_default();
    let span = generator.get("repoURL").unwrap_or(generator).span;
    recognize(text("repoURL"), text("revision"), &paths, span, around)
}

fn recognize(
    url: &str,
    revision: &str,
    paths: &[&str],
    span: Span,
    around: &Surroundings<'_>,
) -> Result<Location, Gap> {
    let claim = SourceClaim { url: Some(url), is_bootstrap: false, revision: SourceRevision::Named(revision), paths };
    let mut outcome = around.repository.recognize(claim, around.documents);
    if outcome == Err(OtherSource::NoPathExists) && !paths.is_empty() {
        // If other Applications find their paths here, this one's is a mistake and not another repository's.
        let url = SmolStr::from(url);
        let all = around.ask(move |installation: &Installation| installation.paths_from(&url));
        let paths: Vec<_> = all.iter().map(SmolStr::as_str).collect();
        outcome = around.repository.recognize(SourceClaim { paths: &paths, ..claim }, around.documents);
    }
    outcome.map(|rule| Location { root: around.repository.root.clone(), rule }).or_else(|why| {
        let revision = (!matches!(revision, "" | "HEAD")).then(|| revision.to_owned());
        let remote = Remote::Git { url: url.to_owned(), revision };
        if let Some(root) = around.programs.fetched(&remote) {
            return Ok(Location { root, rule: SourceRule::Fetched });
        }
        let reason = format!("the source {} is not the repository that is open: {why}", without_login(url));
        let help = match why {
            OtherSource::Pinned(_) => "check that revision out, or run `kubeloupe fetch`",
            _ => "run `kubeloupe fetch`; or, if it is this repository, add its address as a git remote",
        };
        Err(Gap::new(GapCause::NotFetched(remote), span, reason, help))
    })
}
