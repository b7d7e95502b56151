use crate::deploy::Mode;
use crate::deploy::fixture::{Fixture, farm, pod};

const SERVICE: &str = "---\n{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}}}\n";
const TEMPLATE: &str = "template: {metadata: {labels: {app: web}}, spec: {containers: [{name: a, image: web}]}}";
const USES_SETTINGS: &str = "containers: [{name: a, image: web, envFrom: [{configMapRef: {name: settings}}]}]";
const GENERATOR: &str = "configMapGenerator: [{name: settings, literals: [a=b]}]";

fn overlay(fields: &str, manifests: &str) -> Fixture {
    Fixture::new(&format!("#- /o/kustomization.yaml\nresources: [a.yaml]\n{fields}\n#- /o/a.yaml\n{manifests}"), "")
}

#[test]
fn an_image_off_the_paths_is_missed_and_its_rule_is_not_unused() {
    let fixture = overlay(
        "images: [{name: hub.test/web, newName: shop}, {name: shop, newTag: '2'}]",
        &farm("worker: {image: 'hub.test/web:1'}"),
    );
    fixture.assert_reports(&["error missed-image…should become `shop:2`…not at `spec.worker.image` in kind Farm"]);
    assert_eq!(fixture.in_mode(Mode::Complete).values("spec.worker.image"), ["shop:2"]);
}

#[test]
fn another_spelling_is_missed_unless_it_has_its_own_entry() {
    let pods = pod("a", "nginx") + &pod("b", "docker.io/library/nginx");
    overlay("images: [{name: nginx, newTag: '2'}]", &pods)
        .assert_reports(&["error missed-image…compares names as text"]);
    overlay("images: [{name: docker.io/library/nginx, newTag: '3'}, {name: nginx, newTag: '2'}]", &pods)
        .assert_reports(&[]);
}

#[test]
fn an_image_in_an_argument_is_a_warning() {
    let operator = farm("containers: [{name: a, image: 'hub.test/op:1', args: ['--agent-image=hub.test/op:1']}]");
    overlay("images: [{name: hub.test/op, newTag: '2'}]", &operator)
        .assert_reports(&["warning missed-image…part of a longer text"]);
    Fixture::new(&format!("#- /a.yaml\n{operator}"), "--image hub.test/op=:2")
        .assert_reports(&["warning missed-image…until you allow it"]);
}

#[test]
fn a_rule_in_a_base_is_not_meant_for_what_an_overlay_adds_or_sets() {
    let patch =
        "patches: [{target: {name: a}, patch: '- {op: replace, path: /spec/containers/0/image, value: \"web:3\"}'}]";
    let text = format!(
        "#- /o/kustomization.yaml\nresources: [../b, b.yaml]\n{patch}\n#- /o/b.yaml\n{}\
         #- /b/kustomization.yaml\n{{resources: [a.yaml], images: [{{name: web, newTag: '2'}}]}}\n#- /b/a.yaml\n{}",
        pod("b", "web:1"),
        pod("a", "web:1")
    );
    Fixture::new(&text, "").assert_reports(&[]);
}

#[test]
fn an_unused_rule_points_to_the_name_that_the_base_gave() {
    let text = format!(
        "#- /o/kustomization.yaml\n{{resources: [../b], images: [{{name: web, newTag: '2'}}]}}\n\
         #- /b/kustomization.yaml\n{{resources: [a.yaml], images: [{{name: web, newName: shop}}]}}\n#- /b/a.yaml\n{}",
        pod("a", "web")
    );
    Fixture::new(&text, "").assert_reports(&["error unused-image-rule…by then the image is called `shop`"]);
}

#[test]
fn a_match_that_changes_nothing_is_a_use() {
    for mode in [Mode::Complete, Mode::Kustomize] {
        let fixture = Fixture::new(&format!("#- /a.yaml\n{}", pod("a", "web:1")), "--image web=:1 --rename Pod/b=c")
            .in_mode(mode);
        assert_eq!(fixture.build().hits, [1, 0]);
        fixture.assert_reports(&["warning unused-rule…no Pod is named `b`"]);
    }
}

#[test]
fn a_dot_that_matches_another_name_is_overreach() {
    overlay("images: [{name: shop.web, newTag: '2'}]", &(pod("a", "shop.web") + &pod("b", "shop/web")))
        .assert_reports(&["warning rule-overreach…also rewrites `shop/web`"]);
}

#[test]
fn a_hashed_name_is_missed_in_a_custom_kind() {
    let fixture = overlay(GENERATOR, &farm(USES_SETTINGS));
    fixture.assert_reports(&[
        "error missed-reference: kustomize misses this use of ConfigMap `settings`, now named `settings-…in kind Farm",
    ]);
    let meant = fixture.in_mode(Mode::Complete);
    assert_eq!(meant.values("spec.containers[0].envFrom[0].configMapRef.name"), meant.values("metadata.name")[..1]);
}

#[test]
fn a_field_known_for_other_kinds_can_still_be_configured() {
    let scaler = "---\n{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: a}, \
                  spec: {scaleTargetRef: {apiVersion: ci.test/v1, kind: Farm, name: farm}}}";
    overlay("namePrefix: a-", &(farm("") + scaler))
        .assert_reports(&["error missed-reference…use of Farm `farm`…export kustomize"]);
}

#[test]
fn a_generator_in_no_namespace_is_named_as_the_cause() {
    let pod = |namespace| {
        format!(
            "{{apiVersion: v1, kind: Pod, metadata: {{name: a, namespace: {namespace}}}, spec: {{{USES_SETTINGS}}}}}"
        )
    };
    overlay(GENERATOR, &pod("shop")).assert_reports(&["error missed-reference…within one namespace"]);
    overlay("configMapGenerator: [{name: settings, namespace: ops}]", &pod("shop")).assert_reports(&[]);
}

#[test]
fn a_name_that_now_means_another_overlays_object_is_missed() {
    let text = format!(
        "#- /o/kustomization.yaml\nresources: [../b, ../canary]\n#- /canary/kustomization.yaml\n{{resources: [../b], nameSuffix: -canary}}\n\
         #- /b/kustomization.yaml\nresources: [a.yaml]\n#- /b/a.yaml\n{{apiVersion: v1, kind: ConfigMap, metadata: {{name: settings}}}}\n{}",
        farm(USES_SETTINGS)
    );
    Fixture::new(&text, "").assert_reports(&["error missed-reference…now named `settings-canary`"]);
}

#[test]
fn a_namespace_left_behind_in_a_reference_is_missed() {
    let manifests = farm("secretRef: {name: key, namespace: old}")
        + "---\n{apiVersion: v1, kind: Secret, metadata: {name: key, namespace: old}}";
    overlay("namespace: new", &manifests)
        .assert_reports(&["error missed-reference…now in the namespace `new` and not `old`"]);
}

#[test]
fn pods_that_a_selector_loses_are_missed() {
    let fixture = overlay("commonLabels: {ring: blue}", &(farm(TEMPLATE) + SERVICE));
    fixture.assert_reports(&[
        "error missed-label: these pods miss the label `ring: blue`, so Service `web` no longer…spec.template.metadata.labels",
    ]);
    assert_eq!(fixture.in_mode(Mode::Complete).values("spec.template.metadata.labels.ring"), ["blue"]);
    overlay("commonLabels: {ring: blue}", SERVICE).assert_reports(&["warning missed-label…not in this target"]);
}

#[test]
fn sibling_overlays_are_meant_to_lose_each_others_pods() {
    let variant = |ring| {
        format!(
            "#- /{ring}/kustomization.yaml\n{{resources: [../b], namePrefix: {ring}-, commonLabels: {{ring: {ring}}}}}\n"
        )
    };
    let text = format!(
        "#- /o/kustomization.yaml\nresources: [../blue, ../green]\n{}{}#- /b/kustomization.yaml\nresources: [a.yaml]\n\
         #- /b/a.yaml\n{{apiVersion: apps/v1, kind: Deployment, metadata: {{name: web}}, spec: {{{TEMPLATE}}}}}\n{SERVICE}",
        variant("blue"),
        variant("green")
    );
    Fixture::new(&text, "").assert_reports(&[]);
}

#[test]
fn a_service_that_should_have_no_selector_is_overreach() {
    overlay(
        "commonLabels: {ring: blue}",
        "{apiVersion: v1, kind: Service, metadata: {name: db}, spec: {externalName: db.test}}",
    )
    .assert_reports(&["warning rule-overreach…no selector"]);
}

#[test]
fn a_tag_that_kustomize_cannot_see_is_named_as_the_cause() {
    overlay("images: [{name: web, newTag: '2'}]", &pod("a", "web:${TAG}"))
        .assert_reports(&["error missed-image…does not take what follows the name for a tag"]);
    overlay("images: [{name: hub.test/web, newTag: '2'}]", &farm("image: {repository: hub.test/web, tag: '1'}"))
        .assert_reports(&["warning missed-image…in separate fields…with a patch"]);
}

#[test]
fn a_secret_that_is_named_after_its_maker_is_renamed_with_it() {
    let with_maker = |spec: &str| {
        farm("containers: [{name: a, image: web, envFrom: [{secretRef: {name: key}}]}]")
            + &format!(
                "---\n{{apiVersion: external-secrets.io/v1, kind: ExternalSecret, metadata: {{name: key}}, spec: {spec}}}"
            )
    };
    let used = "spec.containers[0].envFrom[0].secretRef.name";
    let complete = |spec| Fixture::new(&format!("#- /a.yaml\n{}", with_maker(spec)), "--name-prefix a-").values(used);
    overlay("namePrefix: a-", &with_maker("{}"))
        .assert_reports(&["error missed-reference…ExternalSecret `key`, now named `a-key`"]);
    assert_eq!(complete("{}"), ["a-key"]);
    overlay("namePrefix: a-", &with_maker("{target: {name: key}}")).assert_reports(&[]);
    assert_eq!(complete("{target: {name: key}}"), ["key"]);
}

#[test]
fn an_address_of_a_renamed_service_is_a_warning() {
    let client =
        |value| farm(&format!("containers: [{{name: a, image: b, env: [{{name: API_URL, value: '{value}'}}]}}]"));
    for address in ["web", "web:80", "http://web/a", "db://me@web.shop.svc.cluster.local:1"] {
        overlay("namePrefix: a-", &(client(address) + SERVICE))
            .assert_reports(&["warning missed-reference…Service `web`, now named `a-web`"]);
    }
    for other in ["https://web.test", "/srv/web", "web:latest"] {
        overlay("namePrefix: a-", &(client(other) + SERVICE)).assert_reports(&[]);
    }
}

#[test]
fn a_patch_that_replaces_a_list_which_it_seems_to_merge_is_overreach() {
    let patched = |containers: &str| {
        let patch = farm(&format!("containers: [{containers}]")).replace("---\n", "");
        let written = farm("containers: [{name: a, image: web, args: [x]}, {name: b, image: log}]");
        overlay(&format!("patches: [{{patch: '{}'}}]", patch.trim()), &written)
    };
    patched("{name: a, args: [z]}").assert_reports(&["warning rule-overreach…drops `image`, the container `b`"]);
    patched("{name: a, image: shop, args: []}, {name: b, image: log}").assert_reports(&[]);
}

#[test]
fn a_container_that_a_patch_only_moves_is_not_dropped() {
    let pod = |containers| {
        format!("{{apiVersion: v1, kind: Pod, metadata: {{name: p}}, spec: {{containers: [{containers}]}}}}")
    };
    let patches = format!("patches: [{{patch: '{}'}}]", pod("{name: b, args: [z]}"));
    overlay(&patches, &pod("{name: a, image: log}, {name: b, image: web}")).assert_reports(&[]);
}

#[test]
fn a_patch_that_names_one_object_and_hits_others_is_overreach() {
    let patched = |name: &str| {
        let patch = format!("{{apiVersion: v1, kind: Pod, metadata: {{name: {name}}}, spec: {{hostname: h}}}}");
        overlay(
            &format!("patches: [{{target: {{kind: Pod}}, patch: '{patch}'}}]"),
            &(pod("a", "web") + &pod("b", "web")),
        )
    };
    patched("a").assert_reports(&["warning rule-overreach…names `a`…also changes Pod `b`"]);
    patched("any").assert_reports(&[]);
}

#[test]
fn a_patch_with_the_wrong_container_name_is_overreach() {
    let patched = |container: &str| {
        let patch =
            format!("{{apiVersion: v1, kind: Pod, metadata: {{name: p}}, spec: {{containers: [{container}]}}}}");
        overlay(&format!("patches: [{{patch: '{patch}'}}]"), &pod("p", "web"))
    };
    for twin in ["{name: web, image: web:2}", "{name: web, tty: true}"] {
        patched(twin).assert_reports(&["warning rule-overreach…adds a container `web`, and does not change `a`"]);
    }
    for meant in ["{name: log, image: log}", "{name: worker, image: web, args: [work]}", "{name: a, $patch: delete}"] {
        patched(meant).assert_reports(&[]);
    }
}

#[test]
fn a_full_host_name_in_a_mesh_rule_names_its_service() {
    let rule = "{apiVersion: networking.istio.io/v1, kind: DestinationRule, metadata: {name: r}, \
                spec: {host: web.shop.svc.cluster.local}}\n";
    overlay("nameSuffix: -b", &format!("---\n{rule}{SERVICE}"))
        .assert_reports(&["warning missed-reference…Service `web`, now named `web-b`"]);
}

#[test]
fn a_label_that_overwrites_what_told_workloads_apart_is_overreach() {
    let deployment = |name: &str| {
        let template = TEMPLATE.replace("app: web", &format!("app: {name}"));
        format!("---\n{{apiVersion: apps/v1, kind: Deployment, metadata: {{name: {name}}}, spec: {{{template}}}}}\n")
    };
    overlay("commonLabels: {app: shop}", &(deployment("web") + SERVICE)).assert_reports(&[]);
    overlay("commonLabels: {app: shop}", &(deployment("web") + &deployment("db") + SERVICE))
        .assert_reports(&["warning rule-overreach…also selects the pods of Deployment `db`"]);
}

#[test]
fn an_entry_before_the_rename_of_its_image_matches_nothing() {
    overlay("images: [{name: hub.test/web, newTag: '2'}, {name: web, newName: hub.test/web}]", &pod("a", "web"))
        .assert_reports(&["error unused-image-rule: `images: hub.test/web`…runs before `images: web`"]);
}

#[test]
fn a_component_s_entry_without_a_use_is_no_error() {
    let component = "#- /c/kustomization.yaml\nkind: Component\nimages: [{name: extra, newTag: '2'}]";
    let text = format!(
        "#- /o/kustomization.yaml\nresources: [a.yaml]\ncomponents: [../c]\n#- /o/a.yaml\n{}{component}",
        pod("a", "web")
    );
    Fixture::new(&text, "").assert_reports(&["warning unused-image-rule"]);
}

#[test]
fn a_registry_move_names_what_it_leaves() {
    let pod = "{apiVersion: v1, kind: Pod, spec: {containers: [{image: old.test/a,
        args: [--sidecar=old.test/b:1, --repo=old.test/team, --docs=https://old.test, --other=bold.test/a]}]}}\n";
    let release = farm("values: {image: {repository: a/b, tag: v1}}");
    Fixture::new(&format!("#- /a.yaml\n{pod}{release}"), "--registry old.test=m.test --registry docker.io=m.test")
        .assert_reports(&[
            "warning missed-image…`old.test/b:1`, which should become `m.test/b:1`",
            "warning missed-image…leaves `old.test` in this text",
            "warning missed-image…leaves `a/b:v1`: its repository names no host",
            "warning unused-rule",
        ]);
}
