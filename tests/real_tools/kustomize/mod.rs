//! The native build against the real kustomize: the same bytes, or a refusal from both.

mod corners;
mod lists;
mod objects;
mod overlays;
mod tables;

use std::process::Command;

use fastrand::Rng;

use crate::project::{Project, Run};

/// Builds the folder `top` with both. Returns the output, or None if both refuse.
fn agreed_output(fixture: &str) -> Result<Option<String>, String> {
    let project = Project::new(fixture);
    let real = Command::new("kustomize").args(["build", "top"]).current_dir(project.root()).output();
    let (real, ours) = (Run::from(real.expect("kustomize on PATH")), project.run("render top"));
    match (real.status, ours.status) {
        (0, 0) if real.stdout == ours.stdout => Ok(Some(real.stdout)),
        (1.., 1) if ours.stdout.is_empty() => Ok(None),
        (0, 0) => {
            let diff = similar::TextDiff::from_lines(&real.stdout, &ours.stdout);
            Err(diff.unified_diff().context_radius(8).header("kustomize", "kubeloupe").to_string())
        }
        _ => Err(format!("kustomize, {}: {}\nkubeloupe, {}: {}", real.status, real.stderr, ours.status, ours.stderr)),
    }
}

/// `KUBELOUPE_SEEDS=START..END` tries other seeds, or more.
fn compare_seeds(count: u64, generate: fn(&mut Rng) -> String) {
    let chosen = std::env::var("KUBELOUPE_SEEDS").ok();
    let bounds = chosen.as_deref().and_then(|range| range.split_once(".."));
    let seeds = bounds.map_or(0..count, |(start, end)| start.parse().unwrap()..end.parse().unwrap());
    let (mut built, mut faults) = (0, Vec::new());
    for seed in seeds.clone() {
        let fixture = generate(&mut Rng::with_seed(seed));
        match agreed_output(&fixture) {
            Ok(output) => built += u64::from(output.is_some()),
            Err(difference) => faults.push(format!("seed {seed}:\n{fixture}\nseed {seed} differs:\n{difference}")),
        }
    }
    assert!(faults.is_empty(), "{} seeds differ\n{}", faults.len(), faults.join("\n"));
    assert!(built * 2 > seeds.end - seeds.start, "only {built} were built, so little was compared");
}

#[test]
#[ignore = "needs kustomize"]
fn random_overlays_build_alike() {
    compare_seeds(150, overlays::project);
}

#[test]
#[ignore = "needs kustomize"]
fn random_merge_patches_apply_alike() {
    compare_seeds(60, overlays::merge_project);
}

#[test]
#[ignore = "needs kustomize"]
fn random_text_prints_alike() {
    compare_seeds(20, objects::text_project);
}

#[test]
#[ignore = "needs kustomize"]
fn random_folded_text_prints_alike() {
    compare_seeds(40, objects::folded_project);
}

#[test]
#[ignore = "needs kustomize"]
fn random_lists_merge_alike() {
    compare_seeds(30, lists::list_project);
}

#[test]
#[ignore = "needs kustomize"]
fn random_keys_sort_alike() {
    compare_seeds(10, lists::key_project);
}
