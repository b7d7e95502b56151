//! SARIF for what a real program printed.

use crate::project::Project;

#[test]
#[ignore = "needs helm"]
fn a_finding_in_a_chart_s_output_is_placed_in_a_file_of_the_chart() {
    let project = Project::new(
        "#- c/Chart.yaml\n{apiVersion: v2, name: web, version: 1.0.0}\n#- c/templates/pod.yaml\n\
         apiVersion: v1\nkind: Pod\nmetadata: {name: p}\n\
         spec: {containers: [{name: a, image: 'a:1', ports: [{containerPort: 70000}]}]}\n",
    );
    let log = project.run("check c --allow-exec -o sarif").json();
    let uri = &log["runs"][0]["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"];
    assert!(project.root().join(uri.as_str().unwrap()).is_file(), "{uri}");
}
