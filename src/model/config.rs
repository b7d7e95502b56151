//! `.kubeloupe.yaml`. It comes with a repository, so nothing in it can run a program or reach the network.

use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use indexmap::IndexMap;
use serde::Deserialize;

use super::FileStore;
use crate::deploy::{ClusterConfig, Environment, EnvironmentConfig, Layout, ReleaseConfig};
use crate::discover::{PathRule, UserRules};
use crate::rewrite::{Recipe, Rule, RuleKind};
use crate::schema::KubeVersion;
use crate::source::{Code, EntryKind, FileId, FileUpdate, Finding, ReadError, Span};
use crate::yaml::{Dialect, Documents, FieldPath, Node, splice, to_yaml};

pub const CONFIG_FILE: &str = ".kubeloupe.yaml";
const VERSION: i64 = 1;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Config {
    version: i64,
    pub kube_version: Option<KubeVersion>,
    /// Relative to the file's folder.
    pub crds: Vec<PathBuf>,
    strict_allow_list: bool,
    allow: Vec<PathRule>,
    deny: Vec<PathRule>,
    /// Objects that exist elsewhere, as `Kind/name`.
    pub external: Vec<String>,
    silence: Vec<Silence>,
    ignore: Patterns,
    recipes: IndexMap<String, Vec<SavedRule>>,
    environments: IndexMap<Environment, EnvironmentConfig>,
    clusters: Vec<ClusterConfig>,
    releases: Vec<ReleaseConfig>,
    #[serde(skip)]
    folder: PathBuf,
    #[serde(skip)]
    written: Option<Node>,
}

/// A code, everywhere or in the files that `path` matches.
#[derive(Clone, Debug)]
struct Silence {
    code: Code,
    path: Option<Patterns>,
}

/// Lines of a `.gitignore`, matched against paths from the configuration's folder.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Vec<String>")]
struct Patterns {
    lines: Vec<String>,
    matcher: Gitignore,
}

impl Default for Patterns {
    fn default() -> Self {
        Self { lines: Vec::new(), matcher: Gitignore::empty() }
    }
}

impl TryFrom<Vec<String>> for Patterns {
    type Error = ignore::Error;

    fn try_from(lines: Vec<String>) -> Result<Self, ignore::Error> {
        Ok(Self { matcher: matcher(Path::new(""), &lines)?, lines })
    }
}

fn matcher(folder: &Path, lines: &[String]) -> Result<Gitignore, ignore::Error> {
    let mut builder = GitignoreBuilder::new(folder);
    for line in lines {
        // git takes `./hack` literally, which is never what was meant.
        builder.add_line(None, if line.starts_with("./") { &line[1..] } else { line })?;
    }
    builder.build()
}

impl<'de> Deserialize<'de> for Silence {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        use serde::de::Error;
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct InPath {
            code: Code,
            path: Option<String>,
        }
        // Not an untagged enum, whose error would not name the misspelt code.
        let InPath { code, path } = match serde_yaml::Value::deserialize(deserializer)? {
            serde_yaml::Value::String(name) => InPath { code: name.parse().map_err(Error::custom)?, path: None },
            other => InPath::deserialize(other).map_err(Error::custom)?,
        };
        let path = path.map(|path| Patterns::try_from(vec![path])).transpose().map_err(Error::custom)?;
        Ok(Self { code, path })
    }
}

/// A flag and its argument: `image: nginx=:1.27`.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "IndexMap<String, String>")]
struct SavedRule(Rule);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Allow,
    Deny,
}

impl TryFrom<IndexMap<String, String>> for SavedRule {
    type Error = String;

    fn try_from(entries: IndexMap<String, String>) -> Result<Self, String> {
        let Some((flag, argument)) = entries.first().filter(|_| entries.len() == 1) else {
            return Err("a rule is one flag with its argument, such as `image: nginx=:1.27`".into());
        };
        let kind = RuleKind::ALL.into_iter().find(|kind| kind.flag() == flag);
        let known = || RuleKind::ALL.map(RuleKind::flag).join(", ");
        let kind = kind.ok_or_else(|| format!("unknown rule `{flag}`, expected one of {}", known()))?;
        kind.parse(argument).map(Self).map_err(|cause| format!("`{flag}: {argument}`: {cause}"))
    }
}

impl Config {
    /// The nearest one from `root` up to the top of its repository, or else where a new one would go.
    pub fn locate(root: &Path, files: &dyn FileStore) -> PathBuf {
        let repository = files.git_top(root).and_then(|top| root.ancestors().position(|folder| folder == top));
        let mut candidates = root.ancestors().take(repository.unwrap_or(0) + 1).map(|folder| folder.join(CONFIG_FILE));
        candidates.find(|path| files.kind(path) == Some(EntryKind::File)).unwrap_or_else(|| root.join(CONFIG_FILE))
    }

    pub fn read(path: &Path, files: &dyn Documents) -> Result<Self, Box<Finding>> {
        let invalid = |span, message: String| Box::new(Finding::new(Code::InvalidConfig, span, message));
        // Our own reader goes first: it bounds aliases and nesting, which serde_yaml does not.
        let parsed = match files.parsed(path, Dialect::Kustomize) {
            Err(ReadError::NotFound) => return Ok(Self::default()),
            parsed => parsed.map_err(|error| invalid(Span::start_of(FileId::of(path)), error.to_string()))?,
        };
        if let Some(fault) = parsed.findings.first() {
            return Err(Box::new(fault.clone()));
        }
        let document = match &parsed.documents[..] {
            [] => return Ok(Self::default()),
            [document] => document,
            [_, second, ..] => return Err(invalid(second.root.span, format!("{CONFIG_FILE} holds one document"))),
        };
        let version_span = document.root.locate(&FieldPath::of_keys(&["version"]));
        match document.root.get("version").and_then(Node::as_i64) {
            Some(VERSION) => {}
            Some(newer) if newer > VERSION => {
                return Err(invalid(version_span, format!("version {newer} needs a newer kubeloupe")));
            }
            _ => return Err(invalid(version_span, format!("{CONFIG_FILE} must say `version: {VERSION}`"))),
        }
        let config: Self = serde_yaml::from_str(&parsed.source.text[document.range.clone()]).map_err(|error| {
            let offset = document.range.start + error.location().map_or(0, |location| location.index());
            let message = error.to_string();
            let cause = message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause);
            invalid(Span::new(parsed.source.id, offset..offset), cause.to_owned())
        })?;
        Ok(Self { folder: path.parent().unwrap_or(path).to_owned(), written: Some(document.root.clone()), ..config })
    }

    pub fn silences(&self, finding: &Finding) -> bool {
        let is_in = |patterns: &Patterns| {
            let file = finding.span.file.path().strip_prefix(&self.folder);
            file.is_ok_and(|file| patterns.matcher.matched_path_or_any_parents(file, false).is_ignore())
        };
        self.silence.iter().any(|silence| silence.code == finding.code && silence.path.as_ref().is_none_or(is_in))
    }

    /// For absolute paths.
    pub fn ignored(&self) -> Gitignore {
        matcher(&self.folder, &self.ignore.lines).unwrap_or_else(|_| Gitignore::empty())
    }

    pub fn layout(&self) -> Layout {
        let Self { environments, clusters, releases, folder, written, .. } = self.clone();
        Layout { environments, clusters, releases, folder, written }
    }

    /// The version that is named for an environment's cluster.
    pub fn kube_version_in(&self, environment: Option<&Environment>) -> Option<KubeVersion> {
        environment.and_then(|name| self.environments.get(name)?.kube_version).or(self.kube_version)
    }

    pub fn user_rules(&self) -> UserRules {
        UserRules { strict: self.strict_allow_list, allow: self.allow.clone(), deny: self.deny.clone() }
    }

    pub fn recipe_names(&self) -> impl Iterator<Item = &str> {
        self.recipes.keys().map(String::as_str)
    }

    pub fn recipe(&self, name: &str) -> Option<Recipe> {
        Some(Recipe { rules: self.recipes.get(name)?.iter().map(|saved| saved.0.clone()).collect() })
    }

    /// Puts `rule` on one list and takes it off the other.
    pub fn with_rule(
        path: &Path,
        files: &dyn Documents,
        verdict: Verdict,
        rule: &PathRule,
    ) -> Result<FileUpdate, Box<Finding>> {
        let (list, opposite) = if verdict == Verdict::Allow { ("allow", "deny") } else { ("deny", "allow") };
        let rule = Node::from_json(&serde_json::json!(rule));
        edit(path, files, |root| {
            if let Some(rules) = root.get_mut(opposite).and_then(Node::as_list_mut) {
                rules.retain(|other| *other != rule);
            }
            append(root, list, rule);
        })
    }

    pub fn with_external(path: &Path, files: &dyn Documents, objects: &[String]) -> Result<FileUpdate, Box<Finding>> {
        edit(path, files, |root| {
            for object in objects {
                append(root, "external", Node::string(object));
            }
        })
    }

    /// `within` is a file or folder, from the configuration's folder.
    pub fn with_silence(
        path: &Path,
        files: &dyn Documents,
        code: Code,
        within: Option<&str>,
    ) -> Result<FileUpdate, Box<Finding>> {
        let name = Node::string(code.name());
        let entry = match within {
            Some(within) => Node::map([("code", name), ("path", Node::string(pattern_for(within)))]),
            None => name,
        };
        edit(path, files, |root| append(root, "silence", entry))
    }

    pub fn with_recipe(
        path: &Path,
        files: &dyn Documents,
        name: &str,
        recipe: &Recipe,
    ) -> Result<FileUpdate, Box<Finding>> {
        let saved = |rule: &Rule| Node::map([(rule.kind().flag(), Node::string(rule.argument()))]);
        edit(path, files, |root| {
            if let Some(slot) = root.make(&FieldPath::of_keys(&["recipes", name])) {
                *slot = Node::list(recipe.rules.iter().map(saved));
            }
        })
    }
}

/// The gitignore pattern that matches this path and no other.
fn pattern_for(path: &str) -> String {
    let is_anchored = path.trim_end_matches('/').contains('/');
    let mut pattern = String::from(if is_anchored { "" } else { "/" });
    for character in path.chars() {
        if "\\*?[]{}!#".contains(character) {
            pattern.push('\\');
        }
        pattern.push(character);
    }
    pattern
}

fn append(root: &mut Node, key: &str, item: Node) {
    if let Some(list) = root.make(&FieldPath::of_keys(&[key])).filter(|list| !list.items().contains(&item)) {
        *list = Node::list(list.items().iter().cloned().chain([item]));
    }
}

/// Keeps the user's comments, and starts the file if there is none.
fn edit(path: &Path, files: &dyn Documents, change: impl FnOnce(&mut Node)) -> Result<FileUpdate, Box<Finding>> {
    Config::read(path, files)?;
    let parsed = files.parsed(path, Dialect::Kustomize).ok();
    let written = parsed.as_ref().and_then(|parsed| Some(&parsed.documents.first()?.root));
    let mut root = written.cloned().unwrap_or_else(|| Node::map([("version", Node::int(VERSION))]));
    change(&mut root);
    Ok(match (&parsed, written) {
        (Some(parsed), Some(written)) => {
            FileUpdate::edit(&parsed.source, splice(parsed, [(written, &root)]).map_err(Finding::from)?)
        }
        (Some(parsed), None) => FileUpdate::edit(&parsed.source, to_yaml(&root) + &parsed.source.text),
        (None, _) => FileUpdate::create(FileId::of(path), to_yaml(&root)),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::MemorySources;

    const PATH: &str = "/config-test/.kubeloupe.yaml";

    fn files(text: &str) -> MemorySources {
        MemorySources::new(&format!("#- {PATH}\n{text}"))
    }

    #[test]
    fn a_code_is_silenced_everywhere_or_below_a_path() {
        let text = "version: 1\nsilence: [no-schema, {code: invalid-field, path: ./old/}]\n";
        let config = Config::read(PATH.as_ref(), &files(text)).unwrap();
        let silences = |(code, file): (Code, &str)| {
            config.silences(&Finding::new(code, Span::start_of(FileId::of(&Path::new("/config-test").join(file))), ""))
        };
        let asked =
            [(Code::NoSchema, "a.yaml"), (Code::InvalidField, "old/x/a.yaml"), (Code::InvalidField, "x/old/a.yaml")];
        assert_eq!(asked.map(silences), [true, true, false]);
        let fault = Config::read(PATH.as_ref(), &files("version: 1\nsilence: [no-shema]\n")).unwrap_err();
        assert!(fault.message.contains("no code is named `no-shema`"), "{}", fault.message);
    }

    /// Whatever a release could store must keep opening.
    #[test]
    fn a_version_1_file_opens_whole() {
        let text = "version: 1\nkubeVersion: 1.30\ncrds: [crds]\nstrictAllowList: true\n\
                    allow: [{kind: Farm.example.com, path: spec.worker, holds: image}]\ndeny: [{kind: Job}]\n\
                    external: [Secret/tls]\nsilence: [no-schema]\nrecipes:\n  dev:\n    - name-prefix: dev-\n";
        let config = Config::read(PATH.as_ref(), &files(text)).unwrap();
        assert_eq!(config.kube_version, Some(KubeVersion { minor: 30 }));
        assert_eq!(config.recipe("dev").unwrap().rules, [Rule::NamePrefix("dev-".into())]);
        let rules = config.user_rules();
        assert_eq!((rules.strict, rules.allow[0].holds.as_deref(), rules.deny.len()), (true, Some("image"), 1));
        assert_eq!(
            (config.crds, config.external, config.silence.iter().map(|it| it.code).collect::<Vec<_>>()),
            (vec!["crds".into()], vec!["Secret/tls".into()], vec![Code::NoSchema])
        );
    }

    #[test]
    fn it_cannot_grant_programs_or_the_network() {
        for key in ["allowExec", "online"] {
            let text = format!("version: 1\n{key}: true\n");
            let fault = Config::read(PATH.as_ref(), &files(&text)).unwrap_err();
            assert!(fault.message.starts_with(&format!("unknown field `{key}`")), "{}", fault.message);
            assert_eq!(fault.span.start, 11);
        }
    }

    #[test]
    fn a_rule_moves_between_the_lists_and_comments_stay() {
        let files = files("version: 1 # ours\nallow:\n  - kind: Job\n  - kind: Pod\n");
        let rule = PathRule { kind: "Job".into(), path: None, holds: None };
        let update = Config::with_rule(PATH.as_ref(), &files, Verdict::Deny, &rule).unwrap();
        assert_eq!(update.after.text, "version: 1 # ours\nallow:\n  - kind: Pod\ndeny:\n  - kind: Job\n");
    }
}
