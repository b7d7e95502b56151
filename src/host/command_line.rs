//! The command that gives what a snapshot shows.

use std::path::PathBuf;

use clap::ValueEnum;

use crate::model::{Built, Snapshot};
use crate::source::FileId;

impl Snapshot {
    /// Quoted for a POSIX shell. Paths are absolute and flags take their value after `=`, so no value becomes a flag.
    pub fn command_line(&self, built: &Built) -> String {
        let settings = &*self.settings;
        let path_of =
            |path: &PathBuf| if path == FileId::STDIN.path() { "-".to_owned() } else { path.display().to_string() };
        let mut words: Vec<_> =
            ["kubeloupe", "render"].map(str::to_owned).into_iter().chain(settings.paths.iter().map(path_of)).collect();
        let mut flag = |name: &str, value: String| match value.starts_with('-') {
            true => words.push(format!("--{name}={value}")),
            false => words.extend([format!("--{name}"), value]),
        };
        let is_single = self.built.len() == 1;
        if is_single && self.targets().len() > 1 {
            flag("target", path_of(&built.target.selector()));
        }
        let environment = if is_single { &built.target.environment } else { &settings.environment };
        if let Some(environment) = environment {
            flag("environment", environment.to_string());
        }
        if let Some(mode) = built.mode.to_possible_value().filter(|_| built.mode != built.target.kind.default_mode()) {
            flag("as", mode.get_name().to_owned());
        }
        self.recipe.rules.iter().for_each(|rule| flag(rule.kind().flag(), rule.argument()));
        let tools = &settings.tools;
        let paths = [
            ("crd", &settings.crds[..]),
            ("config", &tools.configurations),
            ("values", &tools.values_files),
            ("build-artifacts", tools.skaffold.build_artifacts.as_slice()),
        ];
        paths.iter().for_each(|(name, paths)| paths.iter().for_each(|path| flag(name, path_of(path))));
        tools.helm.parameters.iter().for_each(|parameter| flag("set", parameter.to_string()));
        tools.helm.release.iter().for_each(|name| flag("release", name.to_string()));
        tools.helm.api_versions.iter().for_each(|version| flag("api-versions", version.to_string()));
        tools.skaffold.profiles.iter().for_each(|profile| flag("profile", profile.clone()));
        tools.skaffold.default_repo.iter().for_each(|repository| flag("default-repo", repository.clone()));
        // Targets of different clusters make no one output, but their changes can be shown.
        words.extend((!is_single && environment.is_none()).then(|| "--diff".to_owned()));
        words.extend(settings.allow_exec.then(|| "--allow-exec".to_owned()));
        words.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" ")
    }
}

/// Control characters are spelled out first, since a terminal would act on them even inside quotes.
fn quoted(word: &str) -> String {
    let word = crate::source::printable(word).replace('\n', "\\n").replace('\t', "\\t");
    let is_tame = |c: char| c.is_ascii_alphanumeric() || "-_./:=@".contains(c);
    if word.chars().all(is_tame) && !word.is_empty() && !word.starts_with('=') {
        return word;
    }
    shlex::try_quote(&word).unwrap_or_default().into_owned()
}

#[cfg(test)]
mod tests {
    use crate::host::Workspace;
    use crate::model::Settings;
    use crate::rewrite::{Recipe, RuleKind};

    #[test]
    fn several_targets_give_a_diff_of_them_all() {
        let folder = tempfile::tempdir().unwrap();
        for name in ["a", "b"] {
            std::fs::create_dir(folder.path().join(name)).unwrap();
            let text = "configMapGenerator: [{name: a}]";
            std::fs::write(folder.path().join(name).join("kustomization.yaml"), text).unwrap();
        }
        let (paths, recipe) = (vec![folder.path().into()], Recipe::of_flags("--name-prefix x-"));
        let snapshot = Workspace::new(Settings { paths, recipe, ..Settings::default() }).snapshot().unwrap();
        let words = shlex::split(&snapshot.command_line(&snapshot.built[0])).unwrap();
        assert_eq!(words[3..], ["--name-prefix", "x-", "--diff"]);
    }

    #[test]
    fn values_reach_the_command_unchanged_and_as_values() {
        let folder = tempfile::tempdir().unwrap();
        let rules = [(RuleKind::NameSuffix, "-v2"), (RuleKind::Annotation, "note=it's $(rm x); `y`")];
        let recipe = Recipe { rules: rules.map(|(kind, argument)| kind.parse(argument).unwrap()).into() };
        let snapshot = Workspace::new(Settings { paths: vec![folder.path().into()], recipe, ..Settings::default() })
            .snapshot()
            .unwrap();
        let words = shlex::split(&snapshot.command_line(&snapshot.built[0])).unwrap();
        assert_eq!(words[3..], ["--name-suffix=-v2", "--annotation", "note=it's $(rm x); `y`"]);
    }
}
