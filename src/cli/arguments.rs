//! The flags that commands share, and opening what they name.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};

use super::output::{self, Failure, WARNING, paint};
use super::progress;
use crate::cluster::ContextName;
use crate::deploy::{Environment, HelmOptions, Mode, Target, TargetKind, ToolOptions};
use crate::host::{Progress, Workspace};
use crate::model::{Built, Coverage, Settings, Snapshot, absolute, relative};
use crate::rewrite::{Recipe, Rule, RuleKind};
use crate::schema::KubeVersion;
use crate::source::count;
use crate::tools::helm::Parameter;
use crate::tools::skaffold;

/// What one `--set` holds. Under a name of its own, clap takes it for one value.
type Parameters = Vec<Parameter>;

// `PATH...` with every shared flag. A doc comment here would replace the help of the command that takes it.
#[derive(Args)]
#[group(skip)]
pub struct Input {
    /// Files, folders, a kustomization or a skaffold.yaml; - is standard input
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub recipe: RecipeFlags,
    #[command(flatten)]
    pub workspace: WorkspaceFlags,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Workspace")]
pub struct WorkspaceFlags {
    /// Show only this target: its path, or an id from `kubeloupe targets`
    #[arg(long, value_name = "PATH|ID")]
    target: Option<PathBuf>,
    /// Show only what is deployed to this environment
    #[arg(long, value_name = "NAME")]
    environment: Option<String>,
    /// Take schemas from these CRDs without deploying them
    #[arg(long, value_name = "PATH")]
    crd: Vec<PathBuf>,
    /// Take schemas from a cluster's own OpenAPI document
    #[arg(long, value_name = "FILE")]
    openapi: Vec<PathBuf>,
    /// A kustomize transformer configuration with further paths
    #[arg(long, value_name = "FILE")]
    config: Vec<PathBuf>,
    /// The cluster's Kubernetes version [default: any of 1.34 to 1.37]
    #[arg(long, value_name = "X.Y")]
    kube_version: Option<KubeVersion>,
    /// Activate a Skaffold profile
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    profile: Vec<String>,
    /// Take Skaffold's tags from the JSON file that `skaffold build` writes
    #[arg(long, value_name = "FILE")]
    build_artifacts: Option<PathBuf>,
    /// Skaffold's default repository
    #[arg(long, value_name = "REPO")]
    default_repo: Option<String>,
    /// A Helm values file
    #[arg(long, value_name = "FILE")]
    values: Vec<PathBuf>,
    /// A Helm value, as `helm --set` takes it
    #[arg(long, value_name = "KEY=VALUE", value_parser = Parameter::parse_all)]
    set: Vec<Parameters>,
    /// The name of a chart's release [default: release-name]
    #[arg(long, value_name = "NAME")]
    release: Option<String>,
    /// An API that charts are to find in the cluster
    #[arg(long, value_name = "GROUP/VERSION", value_delimiter = ',')]
    api_versions: Vec<String>,
    /// Run the installed helm for charts, and kustomize for what only it can build
    #[arg(long)]
    allow_exec: bool,
    /// Read from this cluster through kubectl; nothing is ever written to it
    #[arg(long, value_name = "NAME")]
    context: Option<ContextName>,
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Recipe")]
pub struct RecipeFlags {
    #[command(flatten)]
    rules: Rules,
    /// Start with a recipe that is saved in .kubeloupe.yaml
    #[arg(long, value_name = "SAVED")]
    recipe: Vec<String>,
    /// Whose behaviour to follow [default: the target's own tool]
    #[arg(long = "as", value_name = "TOOL")]
    mode: Option<Mode>,
}

/// A flag per kind of rule, kept in the order in which they were typed.
#[derive(Clone, Default)]
struct Rules(Vec<Rule>);

impl Args for Rules {
    fn augment_args(command: Command) -> Command {
        command.args(RuleKind::ALL.map(|kind| {
            let flag = Arg::new(kind.flag()).long(kind.flag()).value_name(kind.form()).help(kind.purpose());
            let flag = flag.action(ArgAction::Append).allow_hyphen_values(kind == RuleKind::NameSuffix);
            flag.value_parser(move |argument: &str| kind.parse(argument))
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Rules {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let placed =
            |kind: RuleKind| Some(matches.indices_of(kind.flag())?.zip(matches.get_many::<Rule>(kind.flag())?));
        let mut rules: Vec<_> = RuleKind::ALL.into_iter().filter_map(placed).flatten().collect();
        rules.sort_by_key(|&(position, _)| position);
        Ok(Self(rules.into_iter().map(|(_, rule)| rule.clone()).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}

impl Input {
    pub fn settings(&self) -> Settings {
        self.workspace.settings(&self.paths, &self.recipe)
    }

    pub fn open(&self) -> Result<&'static Snapshot, Failure> {
        open(self.settings())
    }
}

impl WorkspaceFlags {
    pub fn settings(&self, paths: &[PathBuf], recipe: &RecipeFlags) -> Settings {
        let all_absolute = |paths: &[PathBuf]| {
            paths.iter().map(|path| absolute(path)).collect::<indexmap::IndexSet<_>>().into_iter().collect()
        };
        Settings {
            paths: all_absolute(paths),
            target: self.target.clone(),
            environment: self.environment.as_deref().map(|name| Environment(name.into())),
            coverage: Coverage::AllTargets,
            mode: recipe.mode,
            saved_recipes: recipe.recipe.clone(),
            recipe: Recipe { rules: recipe.rules.0.clone() },
            tools: ToolOptions {
                skaffold: skaffold::Options {
                    profiles: self.profile.clone(),
                    build_artifacts: self.build_artifacts.as_deref().map(absolute),
                    default_repo: self.default_repo.clone(),
                },
                values_files: all_absolute(&self.values),
                helm: HelmOptions {
                    parameters: self.set.concat(),
                    release: self.release.as_deref().map(Into::into),
                    api_versions: self.api_versions.iter().map(Into::into).collect(),
                    is_fresh: false,
                },
                configurations: all_absolute(&self.config),
                reveals_secrets: false,
                moves_charts: false,
            },
            crds: all_absolute(&self.crd),
            openapi: all_absolute(&self.openapi),
            kube_version: self.kube_version,
            allow_exec: self.allow_exec,
            context: self.context.clone(),
            cluster: None,
        }
    }
}

/// The snapshot is never freed: the process is about to end, and freeing a large one only delays that.
pub fn open(settings: Settings) -> Result<&'static Snapshot, Failure> {
    let read = Arc::new(Progress::default());
    let mut workspace = Workspace::with_progress(settings, read.clone()).for_one_snapshot();
    let snapshot =
        progress::during(|| format!("Building: {} read", count(read.files_read(), "file")), || workspace.snapshot())?;
    let snapshot = super::cluster::add_state(&mut workspace, snapshot)?;
    tell_idle_flags(&snapshot);
    super::fetch::tell_age(&snapshot);
    Ok(Box::leak(Box::new(snapshot)))
}

/// A flag for a tool that no target uses would otherwise seem to have worked.
fn tell_idle_flags(snapshot: &Snapshot) {
    let tools = &snapshot.settings.tools;
    let has = |kind| snapshot.built.iter().any(|built| built.target.kind == kind);
    let has_skaffold = has(TargetKind::Skaffold) || snapshot.settings.mode == Some(Mode::Skaffold);
    let no_skaffold = "no target is a Skaffold config";
    let flags = [
        ("--profile", !tools.skaffold.profiles.is_empty() && !has(TargetKind::Skaffold), no_skaffold),
        ("--build-artifacts", tools.skaffold.build_artifacts.is_some() && !has_skaffold, no_skaffold),
        ("--set", !tools.helm.parameters.is_empty() && !has(TargetKind::Helm), "no target is a chart"),
        ("--release", tools.helm.release.is_some() && !has(TargetKind::Helm), "no target is a chart"),
        ("--default-repo", tools.skaffold.default_repo.is_some() && !has_skaffold, no_skaffold),
        (
            "--values",
            !(tools.values_files.is_empty() || has(TargetKind::Helm) && snapshot.settings.allow_exec),
            "no target is a chart; one needs --allow-exec",
        ),
    ];
    for (flag, _, why) in flags.into_iter().filter(|&(_, is_idle, _)| is_idle) {
        output::tell(&format!("{}: {flag} does nothing: {why}\n", paint(WARNING.bold(), "warning")));
    }
}

/// For commands whose result makes sense for one target only.
pub fn single_target(snapshot: &Snapshot) -> Result<&Built, Failure> {
    if let [built] = &snapshot.built[..] {
        return Ok(built);
    }
    let choice = |built: &Arc<Built>| {
        let environment = built.target.environment.as_ref().map(|name| format!(" --environment {name}"));
        format!("\n  --target {}{}", selector(&built.target), environment.unwrap_or_default())
    };
    let environments = snapshot.environments().into_iter().filter(|_| snapshot.settings.environment.is_none());
    let choices: String =
        environments.map(|name| format!("\n  --environment {name}")).chain(snapshot.built.iter().map(choice)).collect();
    Err(format!("there are {} targets here; choose one:{choices}", snapshot.built.len()).into())
}

/// What `--target` takes for it.
fn selector(target: &Target) -> String {
    let selector = target.selector();
    if selector.is_absolute() { shown(&selector) } else { target.id.to_string() }
}

/// A target as the terminal names it.
pub fn target_name(target: &Target) -> String {
    let environment = target.environment.as_ref().map(|name| format!(" ({name})"));
    selector(target) + &environment.unwrap_or_default()
}

/// A path as the terminal shows it: relative to the working folder.
pub fn shown(path: &Path) -> String {
    static WORKING_FOLDER: LazyLock<PathBuf> = LazyLock::new(|| absolute(".".as_ref()));
    relative(path, &WORKING_FOLDER)
}
