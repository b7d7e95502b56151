//! Whether a Kustomization's source is the repository that is open, and which files it has.

use std::path::{Path, PathBuf};

use super::KUSTOMIZATION;
use super::entries::instance_source_names;
use crate::deploy::{Environment, OtherSource, SourceClaim, SourceRevision, SourceRule, Surroundings};
use crate::source::{Code, Finding, Span};
use crate::tools::flux::{
    Artifact, BOOTSTRAP, CopyStep, GitSource, Kustomization, Reference, Source, inside, split_address,
};
use crate::tools::{Gap, GapCause, Hides, Remote};
use crate::yaml::Node;

const SOURCE_GROUP: &str = "source.toolkit.fluxcd.io";
pub const ARTIFACT_GENERATOR: (&str, &str) = ("source.extensions.fluxcd.io", "ArtifactGenerator");

#[derive(Debug)]
pub struct Recognized {
    pub source: Source,
    pub rule: SourceRule,
    /// Where the source is named.
    pub span: Span,
    /// The source also has files of other repositories, so a failed build may be our limit.
    pub incomplete: Option<Gap>,
}

struct Search<'a> {
    environment: Option<&'a Environment>,
    around: &'a Surroundings<'a>,
    findings: &'a mut Vec<Finding>,
}

/// With no environment, the answer holds for some cluster: pins and `spec.ignore` do not count.
pub fn recognize(
    kustomization: &Kustomization,
    environment: Option<&Environment>,
    around: &Surroundings<'_>,
    findings: &mut Vec<Finding>,
) -> Result<Recognized, Gap> {
    let mut search = Search { environment, around, findings };
    let outcome = match kustomization.source() {
        None => Err(Gap::new(
            GapCause::Unsupported,
            kustomization.span,
            "this Kustomization names no source",
            "add a `sourceRef`",
        )),
        Some(_) if kustomization.path_text().contains("${") => {
            let help = "give its value under `environments.NAME.variables` in .kubeloupe.yaml";
            Err(Gap::new(
                GapCause::UnknownValue,
                kustomization.path_span(),
                "this path holds a variable that is not filled in",
                help,
            ))
        }
        Some(reference) if reference.kind == "ExternalArtifact" => search.artifact(&reference),
        Some(reference) => search.repository(&reference, kustomization.path_text()),
    };
    let hides = kustomization
        .spec
        .text_of("targetNamespace")
        .map_or(Hides::Objects, |namespace| Hides::ObjectsIn(namespace.into()));
    outcome.map_err(|gap| gap.hiding(hides))
}

impl Search<'_> {
    fn repository(&mut self, reference: &Reference, path: &str) -> Result<Recognized, Gap> {
        let Self { environment, around, .. } = *self;
        let find = |environment| {
            around.find(environment, (SOURCE_GROUP, &reference.kind), Some(&reference.namespace), &reference.name)
        };
        let (is_git, is_named_bootstrap) = (reference.kind == "GitRepository", reference.name == BOOTSTRAP);
        // A source may be applied by hand, from a folder that no Kustomization deploys. Each cluster has its own bootstrap.
        let own = environment.and_then(|_| find(environment));
        let object = own.clone().or_else(|| if is_named_bootstrap { None } else { find(None) });
        // What a source leaves out may hold for one cluster alone.
        let ignore =
            own.as_ref().and_then(|own| own.root().dig(&["spec", "ignore"])?.text()).unwrap_or_default().into();
        let spec = object.as_ref().and_then(|object| object.root().get("spec"));
        let is_bootstrap =
            is_named_bootstrap || object.is_none() && instance_source_names(around).contains(&reference.name);
        let url = spec.and_then(|spec| spec.text_of("url"));
        let pin = spec.and_then(|spec| spec.get("ref")).filter(|_| is_git && environment.is_some());
        let claim = SourceClaim { url, is_bootstrap, revision: revision(pin), paths: &[] };
        let (rule, root) = match self.decide(claim, reference, path) {
            Ok(rule) if is_git => (rule, around.repository.root.clone()),
            Ok(rule) => (rule, self.uploaded_folder(reference, path)?),
            Err(_) if object.is_none() => return Err(self.absent(reference)),
            Err(why) => {
                let remote =
                    url.filter(|_| is_git).map(|url| Remote::Git { url: url.into(), revision: git_revision(pin) });
                let copy = remote.as_ref().filter(|_| environment.is_some()).and_then(|it| around.programs.fetched(it));
                (SourceRule::Fetched, copy.ok_or_else(|| other_source(reference, remote, &why))?)
            }
        };
        if object.is_none() && is_named_bootstrap && is_git {
            self.check_implied_bootstrap(reference, path)?;
        }
        let borrowed = ["include", "recurseSubmodules"].into_iter().find(|key| {
            spec.and_then(|spec| spec.get(key))
                .is_some_and(|value| value.as_bool() == Some(true) || !value.items().is_empty())
        });
        let incomplete = borrowed.map(|key| {
            let reason = format!("the build may need files that `{key}` brings into {reference}");
            Gap::new(
                GapCause::Unsupported,
                reference.span,
                reason,
                "copy or check out those files where the source has them",
            )
        });
        let source = Source::Git(GitSource { root, ignore });
        Ok(Recognized { source, rule, span: reference.span, incomplete })
    }

    /// An OCI artifact or a bucket holds some folder of the repository: the highest above the reference that has the path.
    fn uploaded_folder(&self, reference: &Reference, path: &str) -> Result<PathBuf, Gap> {
        let Surroundings { repository, documents, .. } = *self.around;
        let above =
            reference.span.file.path().ancestors().skip(1).filter(|folder| folder.starts_with(&repository.root));
        let has_path =
            |folder: &&Path| inside(folder, path) != *folder && documents.kind(&inside(folder, path)).is_some();
        above.chain([repository.root.as_path()]).filter(has_path).last().map(Path::to_owned).ok_or_else(|| {
            let reason = format!("nothing says which folder {reference} holds, and `{path}` does not show it");
            Gap::new(
                GapCause::Unsupported,
                reference.span,
                reason,
                "correct the path, or check that folder with `--target`",
            )
        })
    }

    /// The other Kustomizations of the source are looked up only if this one's path does not decide.
    fn decide(&self, claim: SourceClaim<'_>, reference: &Reference, path: &str) -> Result<SourceRule, OtherSource> {
        let Surroundings { repository, documents, .. } = *self.around;
        let with_paths = |paths: Vec<&str>| {
            // Every repository has a root, so that path tells nothing.
            let paths: Vec<_> = paths.into_iter().filter(|path| repository.resolve(path) != repository.root).collect();
            repository.recognize(SourceClaim { paths: &paths, ..claim }, documents)
        };
        let alone = with_paths(vec![path]);
        if alone != Err(OtherSource::NoPathExists) {
            return alone;
        }
        let is_same = |other: Reference| Reference { span: reference.span, ..other } == *reference;
        let all = self.around.all(self.environment, KUSTOMIZATION);
        let users: Vec<_> = all
            .iter()
            .filter_map(|object| Kustomization::read(object))
            .filter(|user| user.source().is_some_and(is_same))
            .collect();
        with_paths(users.iter().map(Kustomization::path_text).collect())
    }

    /// `flux-system` need not be in the files, and then only its name speaks for it.
    fn check_implied_bootstrap(&mut self, reference: &Reference, path: &str) -> Result<(), Gap> {
        let Surroundings { repository, documents, .. } = *self.around;
        if reference.namespace != BOOTSTRAP && !self.around.may_be_hidden(self.environment, Some(&reference.namespace))
        {
            let message = format!(
                "this looks for `{BOOTSTRAP}` in namespace `{}`, where Flux does not put it",
                reference.namespace
            );
            let finding = Finding::new(Code::DanglingReference, reference.span, message);
            self.findings.push(finding.with_help(format!("add `namespace: {BOOTSTRAP}`")));
        }
        let folder = repository.resolve(path);
        let top = folder.ancestors().find(|top| top.parent() == Some(&repository.root));
        if repository.git.top.is_some() || top.is_none_or(|top| documents.kind(top).is_some()) {
            return Ok(());
        }
        let reason = format!("`{path}` starts at the root of a repository, and these files are not in one");
        Err(Gap::new(GapCause::Unsupported, reference.span, reason, "open the repository at its root"))
    }

    /// The gap would silence the usual check of this reference.
    fn absent(&mut self, reference: &Reference) -> Gap {
        self.findings.push(Finding::new(
            Code::DanglingReference,
            reference.span,
            format!("{reference} is not in these files"),
        ));
        let reason = format!("what this Kustomization takes from {reference} was not built");
        Gap::new(GapCause::NeedsServer, reference.span, reason, "correct the name, or add the source to the files")
    }

    fn artifact(&mut self, reference: &Reference) -> Result<Recognized, Gap> {
        let generators = self.around.all(self.environment, ARTIFACT_GENERATOR);
        let in_namespace =
            generators.iter().filter(|generator| generator.namespace().is_none_or(|own| own == reference.namespace));
        let mut specs = in_namespace.filter_map(|generator| generator.root().get("spec"));
        let found = specs.find_map(|spec| Some((spec, item_where(spec.get("artifacts")?, "name", &reference.name)?)));
        let Some((spec, artifact)) = found else {
            let reason = format!("no ArtifactGenerator in these files makes {reference}");
            return Err(Gap::new(
                GapCause::NeedsServer,
                reference.span,
                reason,
                "correct the name, or add the generator to the files",
            ));
        };
        let (mut steps, mut rule) = (Vec::new(), SourceRule::Bootstrap);
        for fields in artifact.get("copy").map_or(&[][..], Node::items) {
            let (alias, path) = split_address(fields.text_of("from").unwrap_or_default());
            let named = spec.get("sources").and_then(|sources| item_where(sources, "alias", alias));
            let from = named.and_then(|named| Reference::read(named, "GitRepository", &reference.namespace));
            let is_plain =
                |from: &Reference| from.kind != "ExternalArtifact" && fields.text_of("strategy") != Some("Extract");
            let recognized = from.filter(is_plain).map(|from| self.repository(&from, path)).transpose()?;
            let Some(Recognized { source: Source::Git(source), rule: own_rule, .. }) = recognized else {
                let reason = format!("this step of {reference} unpacks an archive, or copies from no repository");
                return Err(Gap::new(
                    GapCause::Unsupported,
                    fields.span,
                    reason,
                    "check the folders that it is made from with `--target`",
                ));
            };
            rule = own_rule;
            steps.push(CopyStep { source, fields: fields.clone() });
        }
        let source = Source::Artifact(Artifact { root: self.around.repository.root.join("@artifact"), steps });
        Ok(Recognized { source, rule, span: reference.span, incomplete: None })
    }
}

fn item_where<'a>(list: &'a Node, key: &str, value: &str) -> Option<&'a Node> {
    list.items().iter().find(|item| item.text_of(key) == Some(value))
}

/// `commit` beats `name`, that beats `semver`, and that beats `tag`.
fn revision(pin: Option<&Node>) -> SourceRevision<'_> {
    let field = |key| pin?.text_of(key);
    match (field("commit"), field("name"), field("semver"), field("tag")) {
        (Some(commit), ..) => SourceRevision::Pinned(commit),
        (_, Some(name), ..) => SourceRevision::Named(name),
        (_, _, None, Some(tag)) => SourceRevision::Pinned(tag),
        (_, _, None, None) => field("branch").map_or(SourceRevision::Moving, SourceRevision::Branch),
        _ => SourceRevision::Moving,
    }
}

/// What a GitRepository's `ref` asks git for.
pub fn git_revision(pin: Option<&Node>) -> Option<String> {
    let (key, text) =
        ["commit", "name", "semver", "tag", "branch"].into_iter().find_map(|key| Some((key, pin?.text_of(key)?)))?;
    // A range that is a bare version would pass for a tag's name.
    let is_bare = key == "semver" && !text.contains(['*', '^', '~', '<', '>', '=', '|', ' ', 'x', 'X']);
    Some(if is_bare { format!("={text}") } else { text.to_owned() })
}

fn other_source(reference: &Reference, remote: Option<Remote>, why: &OtherSource) -> Gap {
    let help = match (&remote, why) {
        (None, _) => "open the files that it is made from too",
        (Some(_), OtherSource::Pinned(_)) => "check that revision out, or run `kubeloupe fetch`",
        (Some(_), _) => "run `kubeloupe fetch`; or, if it is this repository, add its address as a git remote",
    };
    let cause = remote.map_or(GapCause::Unsupported, GapCause::NotFetched);
    Gap::new(cause, reference.span, format!("{reference} is not taken for this repository: {why}"), help)
}
