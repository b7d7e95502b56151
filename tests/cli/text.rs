//! A user's text stays text, and an interrupted write leaves nothing behind.

use crate::project::Project;

fn pod(name: &str) -> String {
    format!(
        "apiVersion: v1\nkind: Pod\nmetadata: {{name: \"{name}\"}}\n\
         spec: {{serviceAccountName: \"{name}\", containers: [{{name: a, image: \"{name}\"}}]}}\n"
    )
}

#[test]
fn a_name_cannot_start_a_line() {
    let project = Project::new(&format!("#- old/a.yaml\n{}#- new/a.yaml\n{}", pod("a"), pod("a\\nFORGED")));
    project.write("kustomized/kustomization.yaml", "resources: [\"a\\nFORGED\"]\n");
    for command in
        ["check new", "list new", "pull new", "plan --from old new", "plan --from new old", "render kustomized"]
    {
        let run = project.run(command);
        let printed = run.stdout + &run.stderr;
        assert!(printed.contains("FORGED"), "{command}: {printed}");
        assert!(!printed.lines().any(|line| line.trim_start().starts_with("FORGED")), "{command}: {printed}");
    }
}

#[test]
fn an_svg_holds_only_what_xml_allows() {
    let svg = Project::new(&format!("#- a.yaml\n{}", pod("a\\uFFFE\\uFFFF\\x01"))).run("list . -o svg").stdout;
    assert!(svg.contains(r"a\u{fffe}\u{ffff}\u{1}") && !svg.contains(['\u{fffe}', '\u{ffff}', '\u{1}']), "{svg}");
}

#[test]
fn every_sarif_result_is_in_a_file() {
    let project = Project::new(&format!("#- k/a.yaml\n{}#- k/kustomization.yaml\nresources: [a.yaml]\n", pod("a")));
    let uri_of_unused_rule = |run: crate::project::Run| {
        let log = run.json();
        let results = log["runs"][0]["results"].as_array().unwrap();
        let unused = results.iter().find(|result| result["ruleId"] == "unused-image-rule").unwrap();
        unused["locations"][0]["physicalLocation"]["artifactLocation"]["uri"].clone()
    };
    assert_eq!(uri_of_unused_rule(project.run("check k --image absent=:2 -o sarif")), "k/kustomization.yaml");
    assert_eq!(uri_of_unused_rule(project.run("check k/a.yaml --image absent=:2 -o sarif")), "k/a.yaml");
    assert_eq!(uri_of_unused_rule(project.run_with_input("check - --image absent=:2 -o sarif", &pod("a"))), "stdin");
}

#[cfg(unix)]
#[test]
fn an_interrupted_write_changes_all_files_or_none_and_leaves_no_other() {
    const FILES: usize = 400;
    let project = Project::new("");
    for number in 0..FILES {
        project.write(&format!("{number}.yaml"), pod(&format!("p{number}")));
    }
    let entries = || std::fs::read_dir(project.root()).unwrap().count();
    let mut child =
        project.command("render . --label a=b --write").stderr(std::process::Stdio::null()).spawn().unwrap();
    while entries() == FILES && child.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    // An ended child that has not been waited for still holds its id.
    if child.try_wait().unwrap().is_none() {
        std::process::Command::new("sh").args(["-c", "kill -INT $0", &child.id().to_string()]).status().unwrap();
    }
    child.wait().unwrap();
    let written = (0..FILES).filter(|number| project.read(&format!("{number}.yaml")).contains("labels")).count();
    assert_eq!(entries(), FILES);
    assert!(written == 0 || written == FILES, "{written}");
}
