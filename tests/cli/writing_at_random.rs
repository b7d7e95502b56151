//! On random repositories, a write gives what its preview showed and changes no other environment.

use fastrand::Rng;
use serde_json::Value;

use crate::project::Project;
use crate::writing::{application, flux, pod};

const SITES: [&str; 2] = ["dev", "prod"];
const NAMES: [&str; 5] = ["quay.io/shop/web", "quay.io/shop/web-admin", "quay.io/db", "ghcr.io/shop/web", "redis"];
const TAGS: [&str; 4] = ["v1", "1.10", "2", "stable"];
const PODS: usize = 3;

#[derive(Clone, Copy, PartialEq)]
enum Tool {
    Kustomize,
    Flux,
    ArgoCd,
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

fn image(rng: &mut Rng, tool: Tool) -> String {
    let (name, tag) = (pick(rng, &NAMES), pick(rng, &TAGS));
    match rng.usize(..8) {
        0 => name.to_owned(),
        1 if tool == Tool::Flux => format!("{}:{tag}", name.replace("quay.io", "${HUB}")),
        2 if tool == Tool::Flux => format!("{name}:${{TAG}}"),
        _ => format!("{name}:{tag}"),
    }
}

/// `images` with up to two entries, of which the second may match what the first gives.
fn entries(rng: &mut Rng, indent: &str) -> String {
    let entry = |_| {
        let new_name = rng.bool().then(|| format!(", newName: {}", pick(rng, &NAMES)));
        let new_tag = (new_name.is_none() || rng.bool()).then(|| format!(", newTag: '{}'", pick(rng, &TAGS)));
        format!(
            "{indent}- {{name: {}{}{}}}\n",
            pick(rng, &NAMES),
            new_name.unwrap_or_default(),
            new_tag.unwrap_or_default()
        )
    };
    let all: Vec<_> = (0..2).map(entry).collect();
    match &all[..rng.usize(..3)] {
        [] => String::new(),
        some => format!("{indent}images:\n{}", some.concat()),
    }
}

fn overlay(rng: &mut Rng, site: &str, tool: Tool) -> String {
    let (patched, image) = (format!("pod{}", rng.usize(..PODS)), image(rng, tool));
    let patches = match rng.usize(..4) {
        0 => format!("patches: [{{path: patch.yaml}}]\n#- apps/{site}/patch.yaml\n{}", pod(&patched, &image)),
        1 => format!(
            "patches:\n- target: {{name: {patched}}}\n  patch: |\n    - op: replace\n      \
             path: /spec/containers/0/image\n      value: {image}\n"
        ),
        _ => String::new(),
    };
    let (component, entries) = (pick(rng, &["", "components: [../shared]\n"]), entries(rng, ""));
    let own = pod(site, &self::image(rng, tool));
    format!(
        "#- apps/{site}/own.yaml\n{own}#- apps/{site}/kustomization.yaml\nresources: [../base, own.yaml]\n\
         {component}{entries}{patches}"
    )
}

fn repository(rng: &mut Rng, tool: Tool) -> String {
    let pods: Vec<_> = (0..PODS).map(|number| pod(&format!("pod{number}"), &image(rng, tool))).collect();
    let mut text = format!(
        "#- apps/base/pods.yaml\n{}#- apps/base/kustomization.yaml\nresources: [pods.yaml]\n{}\
         #- apps/shared/kustomization.yaml\nkind: Component\ncommonAnnotations: {{shared: here}}\n{}",
        pods.join("---\n"),
        entries(rng, ""),
        entries(rng, "")
    );
    for site in SITES {
        text += &overlay(rng, site, tool);
        let folder = format!("apps/{site}");
        text += &match tool {
            Tool::Kustomize => String::new(),
            Tool::Flux => {
                let variables =
                    format!("  postBuild:\n    substitute: {{HUB: quay.io, TAG: '{}'}}\n", pick(rng, &TAGS));
                flux(site, &folder, &(variables + &entries(rng, "  ")))
            }
            Tool::ArgoCd => {
                let new_name = pick(rng, &[String::new().as_str(), "=quay.io/next"]).to_owned();
                let images = format!("    kustomize:\n      images: ['{}{new_name}:v7']\n", pick(rng, &NAMES));
                application(site, &folder, pick(rng, &["", images.as_str()]))
            }
        };
    }
    if tool == Tool::Kustomize {
        text +=
            "#- .kubeloupe.yaml\nversion: 1\nenvironments: {dev: {paths: [apps/dev]}, prod: {paths: [apps/prod]}}\n";
    }
    text
}

fn recipe(rng: &mut Rng) -> String {
    let name = pick(rng, &NAMES);
    match rng.usize(..7) {
        0 | 1 => "--registry quay.io=m.test".to_owned(),
        2 => "--registry docker.io=m.test/hub --registry quay.io/shop=quay.io/shop/old".to_owned(),
        3 => format!("--image {name}=:9.10"),
        4 => format!("--image {name}=m.test/new:v9 --annotation moved=yes"),
        5 => format!("--image {name}:{}=m.test/pinned", pick(rng, &TAGS)),
        _ => "--image quay.io/db=redis --image redis=quay.io/db --as complete".to_owned(),
    }
}

fn pods(project: &Project, site: &str, recipe: &str) -> Vec<Value> {
    let list = project.run(&format!("render . --environment {site} -o json {recipe}")).json();
    list["items"].as_array().unwrap().iter().filter(|object| object["kind"] == "Pod").cloned().collect()
}

#[test]
fn a_write_gives_its_preview_and_touches_no_other_environment() {
    let seeds = std::env::var("KUBELOUPE_SEEDS").map_or(45, |number| number.parse().unwrap());
    let (mut with_changes, mut with_images_left) = (0, 0);
    for seed in 0..seeds {
        let rng = &mut Rng::with_seed(seed);
        let tool = pick(rng, &[Tool::Kustomize, Tool::Flux, Tool::ArgoCd]);
        let text = repository(rng, tool);
        let (project, recipe) = (Project::new(&text), recipe(rng));
        let chosen = rng.bool().then(|| pick(rng, &SITES));
        let previews =
            SITES.map(|site| pods(&project, site, if chosen.is_none_or(|it| it == site) { &recipe } else { "" }));
        let before = SITES.map(|site| pods(&project, site, ""));
        let scope = chosen.map(|site| format!("--environment {site}")).unwrap_or_default();
        let run = project.run(&format!("render . {scope} {recipe} --write"));
        let story = format!("seed {seed}: {scope} {recipe}\n{}\n{text}", run.stderr);
        let after = SITES.map(|site| pods(&project, site, ""));
        if run.status == 0 {
            assert_eq!(after, previews, "{story}");
        } else {
            with_images_left += 1;
            let [before, previews, after] = [before, previews, after].map(|sites| sites.concat());
            for ((old, preview), new) in before.iter().zip(&previews).zip(&after) {
                let image = old["spec"]["containers"][0]["image"].as_str().unwrap();
                let is_left = new["spec"] == old["spec"] && run.stderr.contains(&format!("`{image}`"));
                assert!(new == preview || is_left, "{story}");
            }
        }
        if let Some(other) = SITES.into_iter().find(|&site| chosen.is_some_and(|chosen| chosen != site)) {
            let is_of_others =
                |line: &&str| [other, "base", "shared"].iter().any(|name| line.contains(&format!("/{name}")));
            assert_eq!(run.stderr.lines().filter(|line| line.starts_with("  ")).find(is_of_others), None, "{story}");
        }
        with_changes += u64::from(!run.stderr.contains("Wrote 0 files"));
    }
    assert!(with_changes * 2 > seeds, "only {with_changes} recipes changed anything");
    assert!(with_images_left * 10 < seeds, "{with_images_left} recipes were not written in full");
}
