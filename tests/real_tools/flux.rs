//! Flux targets against `flux build`: the same objects, or a refusal from both.

use std::process::Command;

use fastrand::Rng;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::project::{Project, Run};
use crate::setting;

const VARIABLES: &str = r#"{V: abc/Abc.d, E: "", TWO: "2", G: "a*", YES_: "yes", OCTAL: "0644", LIST: "[1, 2]", PAIR: "a: b",
    NOTE: "a #b", QUOTED: '"3"', APOSTROPHE: "it's", LINES: "a\nb", SPACED: " a  b ", SLASHED: 'a\b', WIDE: "é"}"#;

/// Each is accepted as the value of a key, in the middle of a text.
const FORMS: &str = r"${V} ${U} ${E} $$ $${V} $$${V} $V $(V) ${#V} ${#WIDE} ${V=d} ${U=d} ${E:=d} ${U:-d} ${V:+d} ${U:+d} ${U:?d}
    ${U:=} ${U:=a${V}b${TWO}} ${U:=${W:=deep}} ${U:=$$} ${U:={a}} ${U:--a} ${V:1} ${V:1:2} ${V:1::2} ${V:20} ${V:1:20} ${V:x}
    ${V:${TWO}:${TWO}} ${V:${U:=-2}} ${V:${U:=-20}:3} ${V^} ${V^^} ${V,} ${V,,} ${V^,} ${WIDE^} ${V#a} ${V#*c} ${V##*c} ${V#*}
    ${V%b*} ${V%%b*} ${V%?} ${V#[a-c]} ${V#[^x]?} ${V%[a-d]} ${V#[} ${V#\a} ${V##${G}} ${V/b/X} ${V//b/X} ${V/#a/X} ${V/%d/X}
    ${V/b/} ${V/#a/} ${V/\//-} ${V/b/\/} ${V/b/x/y} ${V/b//x} ${V/b/$$} ${V//${E}/x} ${V/b*/x} ${V/b/${TWO}} ${LINES} ${1}";

const REFUSED: &str =
    "${V-d} ${V/a} ${a.b} ${} ${{V}} ${V ${V:} ${V::2} ${V#} ${V^a} ${V#a${TWO}} ${V///x} ${#V:1} ${PAIR} web:${U}";

fn kustomization(spec: &str) -> String {
    format!(
        "#- clusters/prod/app.yaml\napiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\n\
         metadata: {{name: app, namespace: flux-system}}\nspec: {{interval: 1h, prune: true, path: ./apps/top,\n  \
         sourceRef: {{kind: GitRepository, name: flux-system}}, {spec}}}\n"
    )
}

fn documents(text: &str) -> Vec<Value> {
    serde_yaml::Deserializer::from_str(text)
        .map(|document| Value::deserialize(document).unwrap())
        .filter(Value::is_object)
        .collect()
}

fn without_ownership(mut object: Value) -> Value {
    let metadata = object["metadata"].as_object_mut().unwrap();
    let labels = metadata["labels"].as_object_mut().unwrap();
    labels.retain(|key, _| {
        !matches!(key.as_str(), "kustomize.toolkit.fluxcd.io/name" | "kustomize.toolkit.fluxcd.io/namespace")
    });
    if labels.is_empty() {
        metadata.remove("labels");
    }
    object
}

/// Whether both built it. The order does not count, since Flux sorts what it applies.
fn is_built_alike(fixture: &str) -> bool {
    let project = Project::new(fixture);
    let ours = project.run("render . --target flux:flux-system/app");
    let arguments = "build ks app --path apps/top --kustomization-file clusters/prod/app.yaml --dry-run";
    let mut flux = Command::new("flux");
    flux.args(arguments.split(' ')).current_dir(project.root()).env("KUBECONFIG", project.root().join("none"));
    let real = Run::from(flux.output().expect("flux on PATH"));
    assert_eq!(ours.status, real.status.min(1), "{fixture}\nflux: {}\nkubeloupe: {}", real.stderr, ours.stderr);
    let sorted = |mut objects: Vec<Value>| {
        objects.sort_by_key(|object| json!([object["kind"], object["metadata"]["name"]]).to_string());
        objects
    };
    let expected = sorted(documents(&real.stdout).into_iter().map(without_ownership).collect());
    assert_eq!(sorted(documents(&ours.stdout)), expected, "{fixture}");
    real.status == 0
}

fn with_values(spec: &Value) -> String {
    let object =
        json!({"apiVersion": "ci.test/v1", "kind": "Farm", "metadata": {"name": "a", "namespace": "b"}, "spec": spec});
    kustomization(&format!("postBuild: {{substitute: {VARIABLES}}}"))
        + "#- apps/top/farm.yaml\n"
        + &serde_yaml::to_string(&object).unwrap()
}

#[test]
#[ignore = "needs flux"]
fn every_form_of_substitution_agrees() {
    let filler = "word ".repeat(14);
    let in_each_style = |form| json!({"plain": format!("x{form}y"), "single": format!("@{form}"), "block": format!("a\n{form}\n"), "folded": format!("{filler}x{form}y {filler}z")});
    let typed = ["TWO", "YES_", "OCTAL", "LIST", "NOTE", "QUOTED", "APOSTROPHE", "SPACED", "SLASHED", "E"]
        .map(|name| format!("${{{name}}}"));
    let spec = json!({
        "forms": FORMS.split_whitespace().map(in_each_style).collect::<Vec<_>>(),
        "typed": typed.clone().map(|text| json!({"value": text})),
        "items": typed,
        "pair": ["${PAIR}"],
        "keys": {"${V}": 1, "${TWO}": {"a-${V^^}": "${TWO}"}},
        "spaces": format!("{filler}${{U:=a default with several words}}"),
    });
    assert!(is_built_alike(&with_values(&spec)));
    for text in REFUSED.split_whitespace() {
        assert!(!is_built_alike(&with_values(&json!({"value": text}))), "{text}");
    }
}

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

/// Each with a chance of one in three.
fn some(rng: &mut Rng, choices: &[&str]) -> String {
    choices.iter().filter(|_| rng.usize(..3) == 0).map(|choice| format!("{choice}, ")).collect()
}

fn manifest(rng: &mut Rng, name: &str) -> String {
    let switches =
        ["labels: {kustomize.toolkit.fluxcd.io/substitute: disabled}", "annotations: {team: '${V}'}", "namespace: own"];
    let metadata = format!("metadata: {{{}name: {name}}}", some(rng, &switches));
    let image = pick(rng, &["web", "web:1", "db:${TAG:=stable}", "${V,,}/web:${TWO}"]);
    match rng.usize(..4) {
        0 => format!(
            "apiVersion: v1\nkind: ConfigMap\n{metadata}\ndata: {{a: '${{V}}', b: '$${{V}}', c: '${{U:=d}}'}}\n"
        ),
        1 => format!("apiVersion: ci.test/v1\nkind: Farm\n{metadata}\nspec: {{size: '${{TWO}}', image: '{image}'}}\n"),
        _ => format!(
            "apiVersion: apps/v1\nkind: Deployment\n{metadata}\nspec: {{template: {{spec: {{containers: \
             [{{name: a, image: '{image}', envFrom: [{{configMapRef: {{name: made}}}}]}}]}}}}}}\n"
        ),
    }
}

fn random_tree(rng: &mut Rng) -> String {
    let spec = some(
        rng,
        &[
            "targetNamespace: shop",
            "namePrefix: flux-",
            "nameSuffix: -end",
            "images: [{name: web, newName: mirror/web}, {name: db, newTag: '9'}]",
            "patches: [{target: {kind: Deployment}, patch: '- {op: add, path: /spec/replicas, value: \"${TWO}\"}'}]",
            "components: [../extra, ../perhaps]",
            "ignoreMissingComponents: true",
            "commonMetadata: {labels: {ring: blue}, annotations: {team: '${V}'}}",
        ],
    );
    let variables = pick(rng, &["{}", VARIABLES, VARIABLES]);
    let mut tree = kustomization(&format!("{spec}postBuild: {{substitute: {variables}}}"));
    let component = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nresources: [a.yaml]\n";
    for name in ["extra", "perhaps"].into_iter().take(rng.usize(1..3)) {
        tree +=
            &format!("#- apps/{name}/kustomization.yaml\n{component}#- apps/{name}/a.yaml\n{}", manifest(rng, name));
    }
    let files = [
        "a.yaml",
        "b.yml",
        "c.YAML",
        ".hidden/d.yaml",
        "deep/er/e.yaml",
        "base/f.yaml",
        "base/unlisted.yaml",
        "../outside.yaml",
    ];
    for (position, file) in files.iter().enumerate() {
        tree += &format!("#- apps/top/{file}\n{}", manifest(rng, &format!("object-{position}")));
    }
    let own = [
        "namespace: own",
        "namePrefix: own-",
        "images: [{name: web, newTag: '2'}]",
        "configMapGenerator: [{name: made, literals: ['a=${V}']}]",
        "patches: [{target: {kind: Deployment}, patch: '- {op: add, path: /spec/replicas, value: 5}'}]",
    ];
    if rng.bool() {
        tree += &format!("#- apps/top/base/kustomization.yaml\n{{{}resources: [f.yaml]}}\n", some(rng, &own[..3]));
    }
    match rng.usize(..8) {
        0 => tree + "#- apps/top/values.yaml\nreplicas: 2\n",
        1..4 => tree,
        _ => {
            let (own, resources) = (
                some(rng, &own) + &some(rng, &["unknown: 1"]),
                some(rng, &["base", "../outside.yaml", "deep/er/e.yaml"]),
            );
            tree + &format!("#- apps/top/kustomization.yaml\n{{{own}resources: [{resources}a.yaml]}}\n")
        }
    }
}

#[test]
#[ignore = "needs flux"]
fn random_trees_build_alike() {
    let (first, count) = (setting("KUBELOUPE_SEED", 0), setting("KUBELOUPE_CASES", 60));
    let built = (first..first + count).filter(|&seed| is_built_alike(&random_tree(&mut Rng::with_seed(seed)))).count();
    assert!(built as u64 * 2 > count, "only {built} were built, so little was compared");
}
