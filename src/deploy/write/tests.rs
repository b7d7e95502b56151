use super::*;
use crate::deploy::Mode;
use crate::deploy::fixture::{Fixture, farm, pod};
use crate::yaml::fixture::node;

fn fix(fixture: &Fixture) -> Result<Vec<FileUpdate>, Refusal> {
    configure_tool(&fixture.request(), &fixture.build(), &fixture.misses())
}

fn write(fixture: &Fixture) -> Result<Vec<FileUpdate>, Refusal> {
    write_recipe(&fixture.request(), &fixture.build()).map(|writes| writes.updates)
}

fn overlay(fields: &str, manifests: &str, flags: &str) -> Fixture {
    Fixture::new(
        &format!("#- /o/kustomization.yaml\nresources: [a.yaml] # kept\n{fields}#- /o/a.yaml\n{manifests}"),
        flags,
    )
}

#[test]
fn each_configuration_goes_where_its_rule_runs() {
    let manifests = farm("worker: {image: 'hub.test/web:1'}, secretRef: {name: key}")
        + "---\n{apiVersion: v1, kind: Secret, metadata: {name: key}}";
    let text = format!(
        "#- /o/kustomization.yaml\nresources: [../b] # kept\nnamePrefix: a-\n\
         #- /b/kustomization.yaml\nresources: [a.yaml]\nimages: [{{name: hub.test/web, newTag: '2'}}]\n#- /b/a.yaml\n{manifests}"
    );
    let fixture = Fixture::new(&text, "");
    let updates = fix(&fixture).unwrap();
    assert_eq!(updates[0].file().path(), Path::new("/b/kustomize-fields.yaml"));
    assert_eq!(node(&updates[0].after.text), node("images: [{group: ci.test, kind: Farm, path: spec/worker/image}]"));
    assert!(updates[3].after.text.starts_with("resources: [../b] # kept\nnamePrefix: a-\nconfigurations:"));
    fixture.after(&updates).assert_reports(&[]);
}

#[test]
fn a_label_path_is_not_created_in_objects_that_lack_it() {
    let workload = farm("template: {metadata: {labels: {app: web}}, spec: {containers: [{name: a, image: web}]}}");
    let service = "---\n{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}}}\n";
    let fixture =
        overlay("commonLabels: {ring: blue}\n", &[&workload, service, &farm("").replace("farm", "bare")].concat(), "");
    assert_eq!(fixture.after(&fix(&fixture).unwrap()).values("spec.template.metadata.labels.ring"), ["blue"]);
}

#[test]
fn a_selector_entry_repeats_what_it_replaces() {
    let job = "{apiVersion: batch/v1, kind: Job, metadata: {name: j}, spec: {agentImage: 'hub.test/web:1'}}";
    let config = |version| {
        format!(
            "#- /skaffold.yaml\napiVersion: skaffold/{version}\nbuild: {{artifacts: [{{image: hub.test/web}}]}}\n#- /k8s/a.yaml\n"
        )
    };
    let fixture = Fixture::new(&(config("v3") + &farm("worker: {image: 'hub.test/web:1'}")), "");
    let mut misses = fixture.misses();
    fixture.after(&fix(&fixture).unwrap()).assert_reports(&[]);

    let miss = std::sync::Arc::make_mut(&mut misses[0]);
    (miss.kind, miss.path) = (crate::manifest::fixture::object(job).group_kind(), "spec.agentImage".parse().unwrap());
    let expected = "resourceSelector: {allow: [{groupKind: Job.batch, image: ['.*', .spec.agentImage], labels: [.metadata.labels]}]}";
    assert_eq!(resource_selector(&fixture.build(), &misses), Some(node(expected)));

    let old = Fixture::new(&(config("v2beta3") + &farm("worker: {image: 'hub.test/web:1'}")), "");
    assert!(fix(&old).unwrap_err().contains("skaffold fix"));
}

#[test]
fn only_changed_files_are_written() {
    let fixture = Fixture::new(
        &format!("#- /a.yaml\n# kept\n{}#- /b.yaml\n{}", pod("a", "web"), pod("b", "db")),
        "--image web=:2",
    );
    let texts: Vec<_> = write(&fixture).unwrap().iter().map(|update| update.after.text.clone()).collect();
    assert_eq!(texts, [format!("# kept\n{}", pod("a", "web:2"))]);
}

#[test]
fn a_recipe_amends_the_kustomizations_own_fields() {
    let fields = "namePrefix: a-\nimages:\n- name: web\n  newName: shop\n  newTag: old # kept\n";
    let updates = write(&overlay(fields, &pod("a", "web"), "--name-prefix b- --image shop=:new")).unwrap();
    assert_eq!(
        updates[0].after.text,
        format!("resources: [a.yaml] # kept\n{}", fields.replace("a-", "b-a-").replace("old", "new"))
    );
}

#[test]
fn an_entry_is_added_when_amending_would_reach_less() {
    let fixture =
        overlay("images: [{name: web, newName: shop}]\n", &(pod("a", "web") + &pod("b", "shop")), "--image shop=:2");
    assert_eq!(fixture.after(&write(&fixture).unwrap()).values("spec.containers[0].image"), ["shop:2", "shop:2"]);
}

#[test]
fn what_would_differ_from_the_preview_is_refused() {
    assert!(
        write(&overlay("namePrefix: a-\n", &pod("x", "web"), "--rename Pod/x=y"))
            .unwrap_err()
            .contains("overlay of their own")
    );
    assert!(write(&overlay("", &pod("x", "web"), "--var A=b")).unwrap_err().contains("--var"));
    assert!(write(&Fixture::new("#- /c/Chart.yaml\nname: c", "--label a=b")).unwrap_err().contains("Helm"));
}

#[test]
fn an_exported_kustomization_builds_what_was_previewed() {
    let fixture = overlay("", &pod("a", "gcr.io/x/web:1"), "--registry gcr.io=hub.test --rename Pod/a=b --label k=yes");
    let text = recipe_as_kustomization(&fixture.request(), Path::new("/dev")).unwrap();
    let exported = Fixture::new(
        &format!(
            "#- /dev/kustomization.yaml\n{text}#- /o/kustomization.yaml\nresources: [a.yaml]\n#- /o/a.yaml\n{}",
            pod("a", "gcr.io/x/web:1")
        ),
        "",
    );
    assert_eq!(exported.build().objects[0].root(), fixture.build().objects[0].root());
    assert_eq!(exported.values("spec.containers[0].image"), ["hub.test/x/web:1"]);
}

fn caveats(fixture: &Fixture) -> String {
    write_recipe(&fixture.request(), &fixture.build()).unwrap().caveats.join("\n")
}

fn files(updates: &[FileUpdate]) -> Vec<&str> {
    updates.iter().map(|update| update.file().path().to_str().unwrap()).collect()
}

#[test]
fn an_encrypted_file_is_left_and_so_are_the_references_to_it() {
    let text = "#- /a.yaml\n{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {imagePullSecrets: [{name: s}]}}\n\
                #- /s.yaml\napiVersion: v1\nkind: Secret\nmetadata: {name: s}\nsops:\n  mac: ENC[x]\n";
    let mut updates = write(&Fixture::new(text, "--name-prefix x-")).unwrap();
    let told = drop_encrypted(&mut updates, |path| path.display().to_string());
    assert!(told[0].starts_with("/s.yaml is left as it is: sops"));
    assert_eq!(files(&updates), ["/a.yaml"]);
    assert!(updates[0].after.text.contains("{name: x-a}, spec: {imagePullSecrets: [{name: s}]}"));
    assert!(write(&Fixture::new(text, "--namespace other")).unwrap_err().contains("/s.yaml is encrypted"));
}

#[test]
fn no_entry_is_written_that_kustomize_would_pass_over() {
    let (manifests, flags) = (farm("worker: {image: 'hub.test/web:1'}"), "--registry hub.test=m.test");
    assert!(write(&overlay("", &manifests, flags)).unwrap_err().contains("passes over 1 image"));

    let mixed = overlay("", &(manifests.clone() + &pod("a", "hub.test/db")), flags);
    assert!(
        !write(&mixed).unwrap()[0].after.text.contains("hub.test/web") && caveats(&mixed).contains("--as complete")
    );

    let complete = overlay("", &manifests, flags).in_mode(Mode::Complete);
    assert_eq!(complete.after(&write(&complete).unwrap()).values("spec.worker.image"), ["m.test/web:1"]);
}

#[test]
fn an_image_in_parts_is_written_on_its_line_or_patched_over_its_base() {
    let (release, flags) =
        (farm("values: {image: {repository: hub.test/web}}"), "--image hub.test/web=m.test/web:1.10");
    let own = overlay("", &release, flags);
    let base = format!(
        "#- /o/kustomization.yaml\nresources: [../b]\nnamePrefix: x-\n#- /b/kustomization.yaml\nresources: [a.yaml]\n#- /b/a.yaml\n{release}"
    );
    for (fixture, file) in [(own, "/o/a.yaml"), (Fixture::new(&base, flags), "/o/kustomization.yaml")] {
        let updates = write(&fixture).unwrap();
        assert_eq!(files(&updates), [file]);
        assert_eq!(fixture.after(&updates).values("spec.values.image[*]"), ["m.test/web", "1.10"]);
    }
}

#[test]
fn a_registry_move_leaves_the_names_that_skaffold_looks_for() {
    let manifests = format!(
        "{}{}#- /skaffold.yaml\napiVersion: skaffold/v3\nbuild: {{artifacts: [{{image: web}}]}}",
        pod("a", "web"),
        pod("b", "redis")
    );
    let fixture = overlay("", &manifests, "--registry docker.io=m.test");
    assert_eq!(
        fixture.after(&write(&fixture).unwrap()).values("spec.containers[0].image"),
        ["web", "m.test/library/redis"]
    );
    assert!(caveats(&fixture).contains("`web` keeps its name"));
}

#[test]
fn a_sealed_secret_is_bound_as_far_as_its_scope_says() {
    let is_broken = |scope: &str, flags| {
        let metadata = format!("{{name: a, namespace: b, annotations: {{sealedsecrets.bitnami.com/{scope}: 'true'}}}}");
        let text =
            format!("#- /a.yaml\n{{apiVersion: bitnami.com/v1alpha1, kind: SealedSecret, metadata: {metadata}}}");
        caveats(&Fixture::new(&text, flags)).contains("will not be unsealed")
    };
    let scopes = ["managed", "namespace-wide", "cluster-wide"];
    assert_eq!(scopes.map(|scope| is_broken(scope, "--name-prefix x-")), [true, false, false]);
    assert_eq!(scopes.map(|scope| is_broken(scope, "--namespace c")), [true, true, false]);
}

#[test]
fn a_namespace_on_an_unknown_kind_is_called_a_guess() {
    let told = |manifest: String| caveats(&Fixture::new(&format!("#- /a.yaml\n{manifest}"), "--namespace shop"));
    assert!(told(farm("")).contains("takes kind Farm for namespaced, which is a guess"));
    assert_eq!(told(pod("a", "web")), "");
}

#[test]
fn a_label_that_would_part_pods_from_their_selector_is_not_written() {
    let text = "#- /a.yaml\n{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}, spec: {selector: {matchLabels: {team: x}},
        template: {metadata: {labels: {team: x, ring: x}}, spec: {containers: [{name: a, image: a}]}}}}";
    assert!(write(&Fixture::new(text, "--label team=y")).unwrap_err().contains("finds its pods by `team=x`"));
    for flags in ["--label ring=y", "--selector-label team=y"] {
        assert_eq!(files(&write(&Fixture::new(text, flags)).unwrap()), ["/a.yaml"]);
    }
}

#[test]
fn a_name_inside_a_text_gets_a_replacement_or_else_a_patch() {
    for (address, key, expected) in
        [("db:5432", "replacements", "x-db:5432"), ("http://db:80", "patches", "http://x-db:80")]
    {
        let manifests = format!(
            "{{apiVersion: v1, kind: Service, metadata: {{name: db}}}}\n---\n{{apiVersion: v1, kind: Pod, metadata: {{name: a}}, \
             spec: {{containers: [{{name: a, image: a, env: [{{name: DB_HOST, value: '{address}'}}]}}]}}}}\n"
        );
        let fixture = overlay("namePrefix: x-\n", &manifests, "");
        let fix = fix_in_text(&fixture.request(), &fixture.build(), &fixture.misses()[0]).unwrap();
        assert!(fix.fields.get(key).is_some());
        assert_eq!(fixture.after(&[fix.update]).values("spec.containers[0].env[0].value"), [expected]);
    }
}
