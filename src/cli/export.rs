//! `kubeloupe export`

use super::arguments::{Input, open, shown, single_target};
use super::output::{self, Outcome, QUIET, Status, paint};
use super::report;
use crate::deploy::{self, MissFix, Mode};
use crate::model::{Built, Settings, Snapshot};
use crate::source::{Finding, Fix, count, printable};
use crate::yaml::to_yaml;

/// Print the configuration that makes kustomize or Skaffold reach what it misses
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  kubeloupe export kustomize overlays/prod > fields.yaml     Then list it under `configurations:`
  kubeloupe export kustomize k8s/ --name-prefix dev-         What a prefix would need
  kubeloupe export skaffold skaffold.yaml                    A resourceSelector to paste in")]
pub struct Arguments {
    /// The tool to configure
    tool: Tool,
    #[command(flatten)]
    input: Input,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Tool {
    /// A transformer configuration
    Kustomize,
    /// A resourceSelector
    Skaffold,
}

pub fn run(Arguments { tool, input }: Arguments) -> Outcome {
    let mode = if tool == Tool::Skaffold { Mode::Skaffold } else { Mode::Kustomize };
    let settings = input.settings().for_one_target();
    if settings.mode.is_some_and(|asked| asked != mode) {
        return Err("`export` follows the tool that it names, so leave out `--as`".to_owned().into());
    }
    // With no recipe for it to run, kustomize matters only where the target already uses it.
    let has_recipe = !settings.recipe.is_empty() || !settings.saved_recipes.is_empty();
    let snapshot = open(Settings { mode: (has_recipe || tool == Tool::Skaffold).then_some(mode), ..settings })?;
    let built = single_target(snapshot)?;
    if report::reading(snapshot) == Status::Faulty {
        return Ok(Status::Faulty);
    }
    let text = match tool {
        Tool::Kustomize => kustomize_text(snapshot, built),
        Tool::Skaffold => deploy::resource_selector(&built.build, built.misses()).as_ref().map(to_yaml),
    };
    output::print_bytes(text.as_deref().unwrap_or_default().as_bytes())?;
    tell_what_is_left(snapshot, built, tool);
    tell_fixes_in_text(snapshot, built);
    Ok(Status::Done)
}

fn kustomize_text(snapshot: &Snapshot, built: &Built) -> Option<String> {
    let configuration = deploy::transformer_configuration(built.misses().iter().map(|miss| &**miss))?;
    let homes = deploy::kustomizations_to_configure(&snapshot.request_of(built), built.misses()).into_keys();
    let hint = |home: Option<std::path::PathBuf>| {
        let home = home.map_or_else(|| "your kustomization".to_owned(), |file| shown(&file));
        format!(
            "# Save this beside {} and list it there under `configurations:`.\n",
            printable(&home).replace('\n', " ")
        )
    };
    Some(homes.map(hint).collect::<String>() + &to_yaml(&configuration))
}

/// They go into the kustomization itself, so they stay out of the configuration on standard output.
fn tell_fixes_in_text(snapshot: &Snapshot, built: &Built) {
    let (request, masker) = (snapshot.request_of(built), snapshot.masker());
    for miss in built.misses().iter().filter(|miss| miss.finding.fix == Some(Fix::SetInText)) {
        let is_secret = built.build.objects[miss.object.0].may_be_secret();
        if let Some(fix) = deploy::fix_in_text(&request, &built.build, miss).ok().filter(|_| !is_secret) {
            let advice = format!("For `{}`, add this to {}:", miss.path, shown(fix.update.file().path()));
            output::tell(&format!("{}\n{}\n", paint(QUIET, advice), printable(&masker.text(&to_yaml(&fix.fields)))));
        }
    }
}

fn tell_what_is_left(snapshot: &Snapshot, built: &Built, tool: Tool) {
    let is_mended = |fix: &MissFix| (*fix == MissFix::SkaffoldImage) == (tool == Tool::Skaffold);
    let left = built.misses().iter().filter(|miss| !miss.fix.as_ref().is_some_and(is_mended));
    let left: Vec<&Finding> = left.map(|miss| &*miss.finding).collect();
    if built.misses().is_empty() {
        let advice = "Nothing is missed, so nothing needs configuring. To try a rewrite, add one such as --image or --name-prefix.";
        output::tell(&(paint(QUIET, advice) + "\n"));
    } else if !left.is_empty() {
        output::tell(&format!("This configuration cannot reach {}:\n\n", count(left.len(), "field")));
        report::findings(snapshot, &left);
    }
}
