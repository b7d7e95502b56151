//! `images` entries that run over a chart which is not rendered.

use crate::project::Project;
use crate::writing::{MOVE, application, assert_writes, flux, overlays, pod, release, write};

/// A release that is not rendered, whose post-renderer pins the image of its values and renames another.
fn post_rendered() -> String {
    release(
        "  values:\n    image: {repository: quay.io/shop/web, tag: v1}\n  postRenderers:\n  - kustomize:\n      \
         images:\n      - name: quay.io/shop/web\n        newTag: pinned # why\n      - name: side\n        \
         newName: quay.io/shop/side\n",
    )
}

/// What the `images` at `pointer` in the last document of a file make of each image.
fn through_entries(project: &Project, file: &str, pointer: &str, images: &[&str]) -> Vec<String> {
    let text = project.read(file).replace("kind: HelmRelease", "kind: Holder");
    let last = text.rsplit("---\n").next().unwrap();
    let header =
        if last.contains("kind: Holder") { "" } else { "apiVersion: x.test/v1\nkind: Holder\nmetadata: {name: h}\n" };
    let holder = Project::new(&format!("#- a.yaml\n{header}{last}")).run("render a.yaml -o json").json();
    let entries = holder["items"][0].pointer(pointer).unwrap();
    let built = |image: &&str| {
        let fixture =
            format!("#- kustomization.yaml\nresources: [p.yaml]\nimages: {entries}\n#- p.yaml\n{}", pod("p", image));
        Project::new(&fixture).run("images .").stdout.trim().to_owned()
    };
    images.iter().map(built).collect()
}

#[test]
fn a_post_renderer_goes_on_matching_though_its_chart_is_not_rendered() {
    let by_flux = flux("prod", "apps", "");
    let alone = "#- apps/kustomization.yaml\nresources: [web.yaml]\n".to_owned();
    for (around, scope) in [(&by_flux, ""), (&by_flux, "--target flux:flux-system/apps"), (&alone, "")] {
        let project = Project::new(&format!("{around}#- apps/web.yaml\n{}", post_rendered()));
        let (status, _, said) = write(&project, &format!(". {MOVE} {scope}"));
        assert!(status == 0 && !said.contains("misses"), "{said}");
        let text = project.read("apps/web.yaml");
        assert!(text.contains("repository: m.test/shop/web,") && text.contains("pinned # why"), "{text}");
        let printed = ["m.test/shop/web:v1", "quay.io/shop/web:default", "side:2"];
        assert_eq!(
            through_entries(&project, "apps/web.yaml", "/spec/postRenderers/0/kustomize/images", &printed),
            ["m.test/shop/web:pinned", "m.test/shop/web:pinned", "m.test/shop/side:2"]
        );
        assert_eq!(write(&project, &format!(". {MOVE} {scope}")).1, [""; 0]);
    }
}

#[test]
fn a_tag_that_a_post_renderer_pins_is_written_there_too() {
    assert_writes(
        &format!("{}#- apps/web.yaml\n{}", flux("prod", "apps", ""), post_rendered()),
        ". --image quay.io/shop/web=:v2",
        &["apps/web.yaml: image: {repository: quay.io/shop/web, tag: v2}", "apps/web.yaml: newTag: v2 # why"],
    );
}

const INFLATED: &str = "helmCharts:\n- name: db\n  repo: https://charts.test\n  version: 1.0.0\n  \
                        valuesInline: {image: {repository: quay.io/shop/db, tag: v1}}\n";

#[test]
fn an_entry_over_an_inflated_chart_goes_on_matching_though_it_is_not_rendered() {
    let project =
        Project::new(&overlays("", &format!("{INFLATED}images:\n- name: quay.io/shop/db\n  newTag: pinned\n")));
    let (status, _, said) = write(&project, &format!(". {MOVE}"));
    assert_eq!(status, 0, "{said}");
    let deployed = through_entries(&project, "prod/kustomization.yaml", "/images", &["m.test/shop/db:v1"]);
    assert_eq!(deployed, ["m.test/shop/db:pinned"]);
}

#[test]
fn values_are_left_if_an_application_has_an_entry_for_them_that_was_not_seen_to_match() {
    let application = application("prod", "db", "    kustomize: {images: ['quay.io/shop/db:pinned']}\n");
    let project = Project::new(&format!("{application}#- db/kustomization.yaml\n{INFLATED}"));
    let (status, lines, said) = write(&project, &format!(". {MOVE}"));
    assert!(status == 1 && lines.is_empty() && said.contains("may match images that were not seen"), "{said}");
}

#[test]
fn an_applications_entry_keeps_its_name_over_a_base_that_is_not_fetched() {
    let application = application("prod", "db", "    kustomize: {images: ['quay.io/shop/db:pinned']}\n");
    let project =
        Project::new(&format!("{application}#- db/kustomization.yaml\nresources: ['https://git.test/a//b']\n"));
    let (status, lines, said) = write(&project, &format!(". {MOVE} --allow-gaps"));
    assert!(status == 1 && lines.is_empty() && said.contains("may match images that were not seen"), "{said}");
    let (status, _, said) = write(&project, ". --image quay.io/shop/db=:2 --allow-gaps");
    assert!(status == 0 && project.read("argo/prod.yaml").contains("['quay.io/shop/db:2']"), "{said}");
}

fn with_post_renderer(entries: &str) -> Project {
    let spec = format!(
        "  values:\n    image: {{repository: quay.io/shop/db, tag: v1}}\n  postRenderers:\n  - kustomize:\n      images: [{entries}]\n"
    );
    Project::new(&format!("{}#- apps/web.yaml\n{}", flux("prod", "apps", ""), release(&spec)))
}

fn inflating(entries: &str) -> Project {
    Project::new(&format!("#- kustomization.yaml\n{INFLATED}images: [{entries}]\n"))
}

#[test]
fn a_pattern_or_a_chain_of_entries_leaves_the_image_as_it_is() {
    let chain = "{name: quay.io/shop/db, newName: other.io/db}, {name: other.io/db, newTag: pinned}";
    for entries in ["{name: 'quay.io/shop/.*', newTag: pinned}", chain] {
        let sharing = Project::new(&overlays("", &format!("images: [{entries}]\n")));
        sharing.write("base/kustomization.yaml", INFLATED);
        for project in [inflating(entries), with_post_renderer(entries), sharing] {
            let (status, lines, said) = write(&project, &format!(". {MOVE}"));
            assert!(status == 1 && lines.is_empty() && said.contains("close its gaps first"), "{lines:?} {said}");
        }
    }
}

#[test]
fn an_entry_of_a_base_is_left_if_an_overlay_builds_on_it_or_another_environment_has_it() {
    let base = format!(
        "{}images: [{{name: up.io/db, newName: quay.io/shop/db}}]\n",
        INFLATED.replace("quay.io/shop", "up.io")
    );
    for (prod, scope) in [("images: [{name: quay.io/shop/db, newTag: pinned}]\n", ""), ("", "--environment prod")] {
        let project = Project::new(&overlays("", prod));
        project.write("base/kustomization.yaml", &base);
        let (status, lines, said) = write(&project, &format!(". {MOVE} {scope}"));
        assert!(status == 1 && lines.is_empty(), "{lines:?} {said}");
    }
}

#[test]
fn an_entry_with_a_digest_is_edited_in_place() {
    let project = with_post_renderer(&format!("{{name: quay.io/shop/db, digest: 'sha256:{}'}}", "a".repeat(64)));
    let (status, lines, said) = write(&project, &format!(". {MOVE}"));
    assert!(status == 0 && lines.iter().all(|line| line.starts_with("apps/web.yaml")), "{lines:?} {said}");
}

#[test]
fn the_values_of_the_only_target_are_written() {
    assert_writes(
        &format!("#- kustomization.yaml\n{INFLATED}"),
        ". --image quay.io/shop/db=:v2",
        &["kustomization.yaml: valuesInline: {image: {repository: quay.io/shop/db, tag: v2}}"],
    );
}

#[test]
fn images_and_pull_show_what_the_entries_make_of_the_values() {
    let entries = "{name: quay.io/shop/db, newName: other.io/db}, {name: 'other.io/.*', newTag: pinned}";
    for project in [inflating(entries), with_post_renderer(entries)] {
        assert_eq!(project.run("images .").stdout, "other.io/db:pinned\n");
        assert_eq!(project.run("pull . -o json").json()["images"][0]["resolved"], "other.io/db:pinned");
    }
}

#[test]
fn a_named_target_does_not_write_the_values_that_another_reads() {
    for more in ["", "--charts"] {
        let project = Project::new(&overlays("", ""));
        project.write("base/kustomization.yaml", INFLATED);
        let (status, lines, said) = write(&project, &format!(". {MOVE} --target dev {more}"));
        assert!(
            status == 1 && lines.is_empty() && said.contains("reads base/kustomization.yaml too"),
            "{lines:?} {said}"
        );
    }
}
