//! Each folder of `src` uses only those above it, and keeps to its own side of the lines in docs/architecture.md.

use std::fs;
use std::path::Path;

const LAYERS: [&str; 15] = [
    "source", "yaml", "manifest", "schema", "discover", "rewrite", "cluster", "tools", "deploy", "analysis", "model",
    "ide", "host", "ui", "cli",
];

/// Each file of a layer with its code, tests left out.
fn code_of(layer: &str) -> Vec<(String, String)> {
    let entries = ignore::Walk::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(layer)).map(Result::unwrap);
    let is_product = |path: &Path| {
        path.is_file() && !["tests.rs", "fixture.rs", "tests"].iter().any(|name| path.iter().any(|part| part == *name))
    };
    let files: Vec<_> = entries.map(|entry| entry.into_path()).filter(|path| is_product(path)).collect();
    assert!(!files.is_empty(), "src/{layer} is gone");
    let read =
        |path: &Path| fs::read_to_string(path).unwrap().split("#[cfg(test)]\nmod tests {").next().unwrap().to_owned();
    files.iter().map(|path| (path.display().to_string(), read(path))).collect()
}

fn uses_of<'a>(layers: &[&str], banned: impl Iterator<Item = &'a str> + Clone) -> Vec<String> {
    let files = layers.iter().flat_map(|layer| code_of(layer));
    let found = |(path, code): (String, String)| {
        banned.clone().filter(move |text| code.contains(text)).map(move |text| format!("{path} uses {text}"))
    };
    files.flat_map(found).collect()
}

#[test]
fn each_folder_uses_only_those_above_it() {
    for (position, layer) in LAYERS.iter().enumerate() {
        let below: Vec<_> = LAYERS[position + 1..].iter().map(|below| format!("crate::{below}")).collect();
        assert_eq!(uses_of(&[layer], below.iter().map(String::as_str).chain(["crate::{"])), [""; 0]);
    }
}

#[test]
fn everything_above_the_host_is_pure() {
    let effects = [
        "std::fs",
        "std::process",
        "std::env",
        "TcpStream",
        "ureq",
        "notify::",
        ".exists()",
        ".is_file()",
        ".is_dir()",
    ];
    assert_eq!(
        uses_of(&LAYERS[..LAYERS.iter().position(|&layer| layer == "host").unwrap()], effects.into_iter()),
        [""; 0]
    );
}

#[test]
fn the_checks_use_the_pull_diagnoses_and_not_the_reverse() {
    assert_eq!(uses_of(&["analysis/pull"], ["checks::"].into_iter()), [""; 0]);
}

#[test]
fn only_the_window_knows_egui() {
    let others: Vec<_> = LAYERS.into_iter().filter(|&layer| layer != "ui").collect();
    assert_eq!(uses_of(&others, ["egui", "eframe"].into_iter()), [""; 0]);
}

#[test]
fn the_library_promises_one_function() {
    let lib = include_str!("../src/lib.rs").replace("#[cfg(fuzzing)]\npub mod fuzz;", "");
    assert_eq!(lib.lines().filter(|line| line.starts_with("pub ")).collect::<Vec<_>>(), ["pub use cli::run;"]);
}
