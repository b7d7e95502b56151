//! Where the paths of Flux and Argo CD start, and which of their sources is the repository that is open.

use std::fmt;
use std::path::{Component, Path, PathBuf};

use crate::manifest::Object;
use crate::source::Sources;
use crate::yaml::Node;

/// What git says of a work tree. All is empty outside one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct GitState {
    pub top: Option<PathBuf>,
    pub remotes: Vec<String>,
    /// The commit that is checked out.
    pub head: Option<String>,
    pub tags_at_head: Vec<String>,
    pub tags_elsewhere: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Repository {
    pub root: PathBuf,
    pub git: GitState,
}

/// A source as Flux or Argo CD names it.
#[derive(Clone, Copy, Debug, Default)]
pub struct SourceClaim<'a> {
    pub url: Option<&'a str>,
    /// Flux's `flux-system`, from which the cluster was set up.
    pub is_bootstrap: bool,
    pub revision: SourceRevision<'a>,
    /// The paths that are taken from this source, by any object.
    pub paths: &'a [&'a str],
}

#[derive(Clone, Copy, Debug, Default)]
pub enum SourceRevision<'a> {
    /// A range or none: what is checked out will get there.
    #[default]
    Moving,
    Branch(&'a str),
    /// A tag or a commit.
    Pinned(&'a str),
    /// Argo CD's `targetRevision`, which may be either.
    Named(&'a str),
}

/// The rule by which a source is this repository.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SourceRule {
    Remote,
    Bootstrap,
    PathExists,
    /// It is another repository or revision, of which there is a copy.
    Fetched,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum OtherSource {
    #[error("its address is not that of a git remote of this repository")]
    OtherAddress,
    #[error("no git remote is known, and none of its paths exists here")]
    NoPathExists,
    #[error("it is pinned to `{0}`, which is not what is checked out")]
    Pinned(String),
    #[error("it follows the branch `{0}`, and its path does not exist in what is checked out")]
    OtherBranch(String),
}

impl fmt::Display for SourceRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Remote => "its address is that of a git remote",
            Self::Bootstrap => "it is Flux's bootstrap source",
            Self::PathExists => "no git remote is known, and its paths exist here",
            Self::Fetched => "`kubeloupe fetch` has made a copy of it",
        })
    }
}

impl Repository {
    /// The root is the folder from `opened` up to git's top in which most declared paths exist; on a tie, the higher.
    pub fn new<'a>(
        opened: &Path,
        git: GitState,
        declaring: impl Iterator<Item = &'a Object>,
        sources: &dyn Sources,
    ) -> Self {
        let top = git.top.as_deref().filter(|top| opened.starts_with(top)).unwrap_or(opened);
        if top == opened {
            return Self { root: opened.to_owned(), git };
        }
        let mut paths = Vec::new();
        for object in declaring {
            add_declared_paths(object.root(), &mut paths);
        }
        paths.sort();
        paths.dedup();
        let existing = |root: &&Path| paths.iter().filter(|path| sources.kind(&below(root, path)).is_some()).count();
        let candidates = opened.ancestors().take_while(|folder| folder.starts_with(top));
        Self { root: candidates.max_by_key(existing).unwrap_or(top).to_owned(), git }
    }

    /// A path of a source. Neither `/` nor `..` leaves the root.
    pub fn resolve(&self, path: &str) -> PathBuf {
        below(&self.root, Path::new(path))
    }

    pub fn recognize(&self, claim: SourceClaim<'_>, sources: &dyn Sources) -> Result<SourceRule, OtherSource> {
        let remotes: Vec<_> = self.git.remotes.iter().filter_map(|remote| address(remote)).collect();
        let exists = |path: &&str| {
            let path = fixed_part(path);
            !path.as_os_str().is_empty() && sources.kind(&below(&self.root, &path)).is_some()
        };
        let rule = if claim.url.and_then(address).is_some_and(|wanted| remotes.contains(&wanted)) {
            SourceRule::Remote
        } else if claim.is_bootstrap {
            SourceRule::Bootstrap
        } else if !remotes.is_empty() {
            return Err(OtherSource::OtherAddress);
        } else if claim.paths.iter().any(exists) {
            SourceRule::PathExists
        } else {
            return Err(OtherSource::NoPathExists);
        };
        // A side branch may hold quite other files, so a path that is missing here is no fault of it.
        let has_no_path = || {
            let named = claim.paths.iter().filter(|path| self.resolve(path) != self.root);
            !claim.is_bootstrap && named.count() > 0 && !claim.paths.iter().any(exists)
        };
        let of_branch = |name: &str| match name.trim_start_matches("refs/heads/") {
            "" | "HEAD" | "main" | "master" => Ok(rule),
            branch if has_no_path() => Err(OtherSource::OtherBranch(branch.to_owned())),
            _ => Ok(rule),
        };
        match claim.revision {
            SourceRevision::Branch(name) => of_branch(name),
            SourceRevision::Named(name) if !self.git.is_tag_or_commit(name) => of_branch(name),
            SourceRevision::Pinned(pin) | SourceRevision::Named(pin) if !self.git.is_checked_out(pin) => {
                Err(OtherSource::Pinned(pin.to_owned()))
            }
            _ => Ok(rule),
        }
    }
}

impl GitState {
    fn is_checked_out(&self, pin: &str) -> bool {
        let tag = pin.strip_prefix("refs/tags/").unwrap_or(pin);
        self.tags_at_head.iter().any(|known| known == tag)
            || is_commit(pin) && self.head.as_ref().is_some_and(|head| head.starts_with(&pin.to_ascii_lowercase()))
    }

    /// A clone may lack the tag, so a version counts as one too.
    fn is_tag_or_commit(&self, name: &str) -> bool {
        is_commit(name)
            || name.starts_with("refs/tags/")
            || self.tags_elsewhere.iter().any(|known| known == name)
            || semver::Version::parse(name.trim_start_matches('v')).is_ok()
    }
}

fn is_commit(name: &str) -> bool {
    name.len() >= 7 && name.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// `host/owner/name`, however the address is spelled. None for a folder on this machine.
fn address(url: &str) -> Option<String> {
    let (authority, path) = match url.trim().split_once("://") {
        Some(("file", _)) => return None,
        Some((_, rest)) => rest.split_once('/')?,
        None => url.trim().split_once(':').filter(|(host, _)| host.len() > 1 && !host.contains('/'))?,
    };
    let host = authority.rsplit('@').next()?.split(':').next()?;
    let path = path.trim_matches('/').to_lowercase();
    Some(format!("{}/{}", host.to_lowercase(), path.strip_suffix(".git").unwrap_or(&path)))
}

fn below(root: &Path, path: &Path) -> PathBuf {
    let mut inside = PathBuf::new();
    for component in path.components() {
        match component {
            Component::Normal(name) => inside.push(name),
            Component::ParentDir => _ = inside.pop(),
            Component::CurDir | Component::RootDir | Component::Prefix(_) => {}
        }
    }
    if inside.as_os_str().is_empty() { root.to_owned() } else { root.join(inside) }
}

/// The folders before the first glob, template or variable.
fn fixed_part(path: &str) -> PathBuf {
    path.split('/').take_while(|name| !name.contains(['*', '?', '[', '{', '$'])).collect()
}

fn add_declared_paths(node: &Node, paths: &mut Vec<PathBuf>) {
    for entry in node.entries() {
        match (entry.key.text.as_str(), entry.value.as_str()) {
            ("path", Some(path)) => paths.push(fixed_part(path)),
            _ => add_declared_paths(&entry.value, paths),
        }
    }
    for item in node.items() {
        add_declared_paths(item, paths);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::manifest::fixture::object;
    use crate::source::MemorySources;

    fn recognize(remotes: &[&str], claim: SourceClaim<'_>) -> Result<SourceRule, OtherSource> {
        let git = GitState {
            remotes: remotes.iter().map(|&remote| remote.into()).collect(),
            head: Some("0123456789abcdef".into()),
            tags_at_head: vec!["v2.0.0".into()],
            tags_elsewhere: vec!["old".into()],
            ..GitState::default()
        };
        Repository { root: "/r".into(), git }.recognize(claim, &MemorySources::new("#- /r/apps/a.yaml\n"))
    }

    #[test]
    fn a_remote_matches_in_any_spelling() {
        let of = |url| recognize(&["git@git.test:Shop/Deploy"], SourceClaim { url: Some(url), ..Default::default() });
        for url in [
            "https://git.test/shop/deploy.git",
            "ssh://git@GIT.test:22/shop/deploy/",
            "https://u:p@git.test/shop/deploy",
        ] {
            assert_eq!(of(url), Ok(SourceRule::Remote), "{url}");
        }
        assert_eq!(of("https://git.test/shop/deploy2"), Err(OtherSource::OtherAddress));
    }

    #[test]
    fn paths_decide_only_where_no_remote_is_known() {
        let claim = |paths| SourceClaim { url: Some("https://git.test/a/b"), paths, ..Default::default() };
        assert_eq!(recognize(&["/a/clone"], claim(&["gone", "./apps/*"])), Ok(SourceRule::PathExists));
        assert_eq!(recognize(&[], claim(&["gone", "{{path}}"])), Err(OtherSource::NoPathExists));
        assert_eq!(recognize(&["https://git.test/c/d"], claim(&["apps"])), Err(OtherSource::OtherAddress));
    }

    #[test]
    fn a_pin_must_be_what_is_checked_out() {
        let is_here = |name| {
            let revision = SourceRevision::Named(name);
            recognize(&[], SourceClaim { is_bootstrap: true, revision, ..Default::default() }).is_ok()
        };
        assert_eq!(["main", "HEAD", "v2.0.0", "0123456"].map(is_here), [true; 4]);
        assert_eq!(["old", "v1.0.0", "abcdef0"].map(is_here), [false; 3]);
    }

    #[test]
    fn a_path_that_only_a_side_branch_may_have_makes_it_another_source() {
        let of = |branch, paths| {
            let (url, revision) = (Some("https://git.test/a/b"), SourceRevision::Branch(branch));
            recognize(&["https://git.test/a/b"], SourceClaim { url, revision, paths, ..Default::default() })
        };
        assert_eq!(of("team", &["gone"]), Err(OtherSource::OtherBranch("team".into())));
        assert_eq!(
            [of("team", &["apps"]), of("team", &["."]), of("main", &["gone"])],
            [const { Ok(SourceRule::Remote) }; 3]
        );
    }

    #[test]
    fn the_root_is_where_most_paths_exist_and_else_the_top() {
        let sources = MemorySources::new("#- /r/k8s/apps/a.yaml\n#- /r/k8s/clusters/prod/a.yaml\n");
        let root = |path: &str| {
            let git = GitState { top: Some("/r".into()), ..GitState::default() };
            let declaring = object(&format!("{{apiVersion: a/v1, kind: A, spec: {{path: {path}}}}}"));
            Repository::new(
                "/r/k8s/clusters".as_ref(),
                git,
                [std::borrow::Borrow::<Object>::borrow(&declaring)].into_iter(),
                &sources,
            )
            .root
        };
        assert_eq!(["./apps", "k8s/apps", "gone"].map(root), ["/r/k8s", "/r", "/r"].map(PathBuf::from));
        assert_eq!(below("/r".as_ref(), "/../a/../../b".as_ref()), Path::new("/r/b"));
    }
}
