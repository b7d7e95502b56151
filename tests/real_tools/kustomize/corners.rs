//! Handwritten projects for the behaviour that random ones seldom reach.

use super::agreed_output;

#[test]
#[ignore = "needs kustomize"]
fn corners_build_alike() {
    let mut faults = Vec::new();
    for case in include_str!("corners.txt").split("=== ").skip(1) {
        let (name, files) = case.split_once('\n').unwrap();
        let fixture =
            format!("#- kustomization.yaml\n{files}").replace("#- ", "#- top/").replace("<no line end>\n", "");
        faults.extend(agreed_output(&fixture).err().map(|difference| format!("{name}:\n{difference}")));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
