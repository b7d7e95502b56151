use std::fs;
use std::time::Duration;

use crate::desktop::Desktop;
use crate::project::{Project, binary};

const QUIET: Duration = Duration::from_secs(1);

fn fleet(replicas: u32, tag: &str) -> String {
    format!(
        "apiVersion: agones.dev/v1\nkind: Fleet\nmetadata: {{name: arena}}\nspec:\n  replicas: {replicas}\n  template:\n    \
         spec:\n      template:\n        spec:\n          containers:\n            - name: server\n              \
         image: gcr.io/games/arena:{tag} # pinned\n"
    )
}

/// Applies what the window previews, which shows from outside what it had read and what was typed.
fn apply(desktop: &Desktop) {
    for keys in ["ctrl+Return", "Return"] {
        desktop.settle(QUIET);
        desktop.xdotool(&["key", keys]);
    }
    desktop.wait_for("built");
}

fn retag(desktop: &Desktop, tag: &str) {
    desktop.wait_for("preview");
    desktop.focus();
    desktop.settle(QUIET);
    desktop.xdotool(&["key", "ctrl+r"]);
    desktop.settle(QUIET);
    desktop.xdotool(&["type", "--delay", "60", tag]);
    desktop.wait_for("built");
    desktop.settle(QUIET);
}

#[test]
#[ignore = "needs Xvfb, xdotool and OpenGL"]
fn the_real_window_takes_a_rewrite_and_follows_a_file_that_is_replaced_twice() {
    let project = Project::new(&format!("#- k8s/fleet.yaml\n{}", fleet(1, "1.0")));
    let desktop = Desktop::open(binary(), &[project.root().join("k8s").as_os_str()]);
    retag(&desktop, ":2.0");
    for replicas in [2, 3] {
        project.write("next.yaml", fleet(replicas, "1.0"));
        fs::rename(project.root().join("next.yaml"), project.root().join("k8s/fleet.yaml")).unwrap();
        desktop.wait_for("built");
        desktop.wait_for("preview");
    }
    apply(&desktop);
    assert_eq!(project.read("k8s/fleet.yaml"), fleet(3, "2.0"));
}

#[test]
#[ignore = "needs Xvfb, xdotool and OpenGL"]
fn a_first_start_opens_the_demo_in_which_the_keys_alone_retag_the_fleet() {
    let desktop = Desktop::open(binary(), &[]);
    desktop.wait_for("built");
    desktop.focus();
    for input in [["key", "ctrl+k"], ["type", "fleet arena"], ["key", "Return"]] {
        desktop.settle(QUIET);
        desktop.xdotool(&input);
    }
    retag(&desktop, ":2.0");
    apply(&desktop);
    let kustomization = fs::read_to_string(desktop.home.path().join("demo/overlays/prod/kustomization.yaml")).unwrap();
    assert!(kustomization.contains("newTag: \"2.0\""), "{kustomization}");
}
