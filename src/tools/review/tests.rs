use crate::tools::Mode;
use crate::tools::fixture::{Fixture, farm, pod};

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
    fixture.assert_reports(&["error missed-image…should become `shop:2`…not at spec.worker.image in kind Farm"]);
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
        "error missed-reference: ConfigMap `settings` is renamed to `settings-…names kind ConfigMap",
    ]);
    let meant = fixture.in_mode(Mode::Complete);
    assert_eq!(meant.values("spec.containers[0].envFrom[0].configMapRef.name"), meant.values("metadata.name")[..1]);
}

#[test]
fn a_field_known_for_other_kinds_can_still_be_configured() {
    let scaler = "---\n{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: a}, \
                  spec: {scaleTargetRef: {apiVersion: ci.test/v1, kind: Farm, name: farm}}}";
    overlay("namePrefix: a-", &(farm("") + scaler))
        .assert_reports(&["error missed-reference…names kind Farm…export kustomize"]);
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
    Fixture::new(&text, "").assert_reports(&["error missed-reference…renamed to `settings-canary`"]);
}

#[test]
fn a_namespace_left_behind_in_a_reference_is_missed() {
    let manifests = farm("secretRef: {name: key, namespace: old}")
        + "---\n{apiVersion: v1, kind: Secret, metadata: {name: key, namespace: old}}";
    overlay("namespace: new", &manifests)
        .assert_reports(&["error missed-reference…moves to the namespace `new`…still says `old`"]);
}

#[test]
fn pods_that_a_selector_loses_are_missed() {
    let fixture = overlay("commonLabels: {ring: blue}", &(farm(TEMPLATE) + SERVICE));
    fixture.assert_reports(&[
        "error missed-label: Service `web` now selects on `ring: blue`…spec.template.metadata.labels",
    ]);
    assert_eq!(fixture.in_mode(Mode::Complete).values("spec.template.metadata.labels.ring"), ["blue"]);
    overlay("commonLabels: {ring: blue}", SERVICE).assert_reports(&["warning missed-label…no pod of this target"]);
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
