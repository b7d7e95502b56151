//! The README and docs/ against the product: every command that they show is run.

use std::fs;
use std::path::{Path, PathBuf};

use crate::project::Project;

const COMMANDS: [&str; 12] = [
    "targets",
    "images",
    "fetch",
    "list",
    "render",
    "check",
    "plan",
    "convert",
    "pull",
    "explain",
    "export",
    "completions",
];

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn pages() -> Vec<(PathBuf, String)> {
    let docs = fs::read_dir(repository().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    docs.chain([repository().join("README.md")]).map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

fn with_demo() -> Project {
    let project = Project::new("");
    for entry in ignore::Walk::new(repository().join("assets/demo")).flatten().filter(|entry| entry.path().is_file()) {
        project
            .write(entry.path().strip_prefix(repository()).unwrap().to_str().unwrap(), fs::read(entry.path()).unwrap());
    }
    project
}

/// The arguments of a line that starts a command, unless it is a synopsis.
fn arguments(line: &str) -> Option<String> {
    let line = line.strip_prefix("$ ").unwrap_or(line).strip_prefix("kubeloupe ")?;
    let words: Vec<_> =
        shlex::split(line)?.into_iter().take_while(|word| !["|", ">"].contains(&word.as_str())).collect();
    let is_synopsis =
        words.iter().any(|word| word.starts_with('[') || word.contains("PATH") || word.starts_with("KIND"));
    // No test may contact a registry or a cluster that it did not start, so there the flags are only parsed.
    let help = words
        .iter()
        .any(|word| word == "--online" || word == "fetch" || word.starts_with("--context"))
        .then_some("--help");
    (COMMANDS.contains(&words[0].as_str()) && !is_synopsis)
        .then(|| shlex::try_join(words.iter().map(String::as_str).chain(help)).unwrap())
}

/// A command on the demo must work and print the lines that follow it; any other must at least be understood.
#[test]
fn the_commands_that_the_docs_show_work() {
    let (mut faults, mut count) = (Vec::new(), 0);
    for (page, text) in pages() {
        for block in text.split("```").skip(1).step_by(2) {
            let lines: Vec<_> = block.lines().collect();
            for (position, line) in
                lines.iter().enumerate().filter_map(|(position, line)| Some((position, arguments(line)?)))
            {
                let run = with_demo().run(&line);
                let said = format!("{}{}", run.stdout, run.stderr);
                let is_on_demo = line.contains("assets/demo") && !line.contains("git:") && !line.contains("--help");
                if run.stderr.contains("For more information, try") || (is_on_demo && run.status == 2) {
                    faults.push(format!("{}: `{line}` fails: {}", page.display(), run.stderr));
                }
                let shown = lines[position + 1..]
                    .iter()
                    .take_while(|line| is_on_demo && block.starts_with("console") && !line.starts_with('$'));
                for part in shown.flat_map(|line| line.split('…')).map(str::trim).filter(|part| !said.contains(part))
                {
                    faults.push(format!("{}: `{line}` does not print {part:?}", page.display()));
                }
                count += 1;
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(count > 20, "only {count} commands were found");
}

#[test]
fn every_flag_and_finding_code_is_documented() {
    let commands = fs::read_to_string(repository().join("docs/commands.md")).unwrap();
    let help: String = COMMANDS.iter().map(|command| Project::new("").run(&format!("{command} -h")).stdout).collect();
    let flags = help
        .lines()
        .filter_map(|line| line.trim_start().trim_start_matches("-o, ").strip_prefix("--")?.split(' ').next());
    assert_eq!(flags.filter(|flag| !commands.contains(&format!("--{flag}"))).collect::<Vec<_>>(), [""; 0]);

    let findings = fs::read_to_string(repository().join("docs/findings.md")).unwrap();
    let table = include_str!("../../src/source/code.rs").split("codes! {").nth(1).unwrap().split('}').next().unwrap();
    let codes: Vec<_> = table.lines().filter_map(|line| line.split('"').nth(1)).collect();
    assert!(codes.contains(&"missed-image"));
    assert_eq!(
        codes.into_iter().filter(|code| !findings.contains(&format!("| `{code}` |"))).collect::<Vec<_>>(),
        [""; 0]
    );
}

#[test]
fn every_link_leads_to_a_file() {
    for (page, text) in pages() {
        let links = text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for link in links.filter(|link| !link.is_empty() && !link.contains("://")) {
            assert!(page.with_file_name(link).exists(), "{} links to {link}", page.display());
        }
    }
}
