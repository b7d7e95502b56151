//! The settings of Argo CD itself that change what it builds.

use std::collections::BTreeMap;

use smol_str::{SmolStr, format_smolstr};

use super::{GROUP, given, items};
use crate::manifest::Object;
use crate::yaml::{Dialect, Node, parse_str};

const BUILD_OPTIONS: &str = "kustomize.buildOptions";
const PLUGIN_KIND: &str = "ConfigManagementPlugin";

/// With several Argo CDs in sight, what any of them allows counts.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    /// None if `argocd-cm` is not in sight.
    pub build_options: Option<BuildOptions>,
    /// For each plugin that does nothing but run `kustomize build`, its flags; None for any other.
    plugins: BTreeMap<SmolStr, Option<BuildOptions>>,
}

/// The flags of `kustomize build`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BuildOptions {
    pub loads_from_anywhere: bool,
    pub inflates_charts: bool,
}

impl BuildOptions {
    /// Returns whether the flags are all that `words` holds.
    fn add<'a>(&mut self, words: impl Iterator<Item = &'a str>) -> bool {
        let mut is_known = true;
        for word in words.flat_map(|word| word.split('=')) {
            match word {
                "--enable-helm" => self.inflates_charts = true,
                "LoadRestrictionsNone" => self.loads_from_anywhere = true,
                "--load-restrictor" | "LoadRestrictionsRootOnly" | "." | "./" => {}
                _ => is_known = false,
            }
        }
        is_known
    }
}

impl Settings {
    pub fn kustomize_plugin(&self, name: &str) -> Option<BuildOptions> {
        *self.plugins.get(name)?
    }

    /// Reads `argocd-cm`, a ConfigMap that holds plugins, or the operator's ArgoCD object.
    pub fn add_object(&mut self, object: &Object) {
        let root = object.root();
        if object.is(GROUP, "ArgoCD") {
            // The operator is often given its options by a script, so their absence proves nothing.
            for keys in [&["spec", "kustomizeBuildOptions"][..], &["spec", "extraConfig", BUILD_OPTIONS]] {
                if let Some(flags) = root.dig(keys).and_then(Node::text) {
                    self.build_options.get_or_insert_default().add(flags.split_whitespace());
                }
            }
        } else if object.name() == "argocd-cm" {
            self.add_data(root.get("data"));
        } else if ["plugin", "cmp"].iter().any(|word| object.name().contains(word)) {
            let texts = root.get("data").map_or(&[][..], Node::entries).iter().filter_map(|entry| entry.value.text());
            for document in texts
                .filter(|text| text.contains(PLUGIN_KIND))
                .flat_map(|text| parse_str(text, Dialect::Kubectl).documents)
            {
                let name = document.root.dig(&["metadata", "name"]).and_then(Node::text);
                if let Some((name, spec)) = name.zip(document.root.get("spec")) {
                    self.add_plugin(name, spec);
                }
            }
        }
    }

    /// Reads the values of Argo CD's chart, or of a chart that wraps it. Other values hold none of these keys.
    pub fn add_chart_values(&mut self, values: &Node) {
        let own = ["argo-cd", "argocd"].iter().filter_map(|key| values.get(key)).chain([values]);
        for configs in own.filter_map(|values| values.get("configs")) {
            if let Some(data) = configs.get("cm") {
                self.add_data(Some(data));
            }
            for plugin in configs.dig(&["cmp", "plugins"]).map_or(&[][..], Node::entries) {
                self.add_plugin(&plugin.key.text, &plugin.value);
            }
        }
    }

    fn add_data(&mut self, data: Option<&Node>) {
        let options = self.build_options.get_or_insert_default();
        for entry in data.map_or(&[][..], Node::entries).iter().filter(|it| it.key.text.starts_with(BUILD_OPTIONS)) {
            options.add(entry.value.text().unwrap_or_default().split_whitespace());
        }
    }

    fn add_plugin(&mut self, name: &str, spec: &Node) {
        let name = match given(spec, "version").and_then(Node::text) {
            Some(version) => format_smolstr!("{name}-{version}"),
            None => name.into(),
        };
        let options = kustomize_flags(spec);
        // Two plugins of one name that differ cannot be told apart.
        self.plugins.entry(name).and_modify(|known| *known = known.filter(|_| *known == options)).or_insert(options);
    }
}

fn kustomize_flags(plugin: &Node) -> Option<BuildOptions> {
    let generate = plugin.get("generate").filter(|_| plugin.get("init").is_none())?;
    let line = items(generate, "command").iter().chain(items(generate, "args")).filter_map(Node::text);
    let words: Vec<_> = line.flat_map(str::split_whitespace).collect();
    let (["sh" | "bash" | "/bin/sh" | "/bin/bash", "-c", "kustomize", "build", flags @ ..]
    | ["kustomize", "build", flags @ ..]) = &words[..]
    else {
        return None;
    };
    let mut options = BuildOptions::default();
    options.add(flags.iter().copied()).then_some(options)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::fixture::node;

    #[test]
    fn only_a_plugin_that_just_runs_kustomize_is_known() {
        let mut settings = Settings::default();
        settings.add_chart_values(&node(
            "argo-cd: {configs: {cmp: {plugins: {\
             plain: {generate: {command: [sh, -c], args: [kustomize build --enable-helm]}},\
             piped: {generate: {command: [sh, -c, kustomize build . | envsubst]}},\
             prepared: {init: {command: [make]}, generate: {command: [kustomize, build]}}}}}}",
        ));
        let options = ["plain", "piped", "prepared", "other"].map(|name| settings.kustomize_plugin(name));
        assert_eq!(
            options,
            [Some(BuildOptions { inflates_charts: true, loads_from_anywhere: false }), None, None, None]
        );
    }
}
