use super::*;
use crate::manifest::fixture::objects;
use crate::rewrite::Recipe;

/// Each change as `name: path = value`, by the objects' former names.
fn changes(flags: &str, manifests: &[&str]) -> Vec<String> {
    let (recipe, discovery) = (Recipe::of_flags(flags), Discovery::default());
    let inventory = Inventory::new(objects(&manifests.join("\n---\n")), &discovery);
    let rewritten = CompleteRewrite::new(recipe.iter(), &inventory, &discovery).apply_to_all();
    let describe = |(old, new): (&Arc<Object>, &Rewritten)| {
        let differences = crate::yaml::differences(old.root(), new.object.root());
        let line = |found: &crate::yaml::Difference<'_>| {
            format!("{}: {} = {}", old.name(), found.path, found.new.unwrap().to_json())
        };
        differences.iter().map(line).collect::<Vec<_>>()
    };
    inventory.objects().iter().zip(&rewritten).flat_map(describe).collect()
}

fn pod(metadata: &str, spec: &str) -> String {
    format!("{{apiVersion: v1, kind: Pod, metadata: {{{metadata}}}, spec: {{{spec}}}}}")
}

fn named(kind: &str, metadata: &str) -> String {
    format!("{{apiVersion: v1, kind: {kind}, metadata: {{{metadata}}}}}")
}

#[test]
fn image_rules_speak_of_the_images_before_the_recipe() {
    let pod = pod("name: p", "containers: [{name: a, image: 'blue:1'}, {name: b, image: docker.io/library/green}]");
    assert_eq!(
        changes("--registry docker.io=hub.test --image blue=green --image green=blue:2", &[&pod]),
        [
            r#"p: spec.containers[0].image = "hub.test/library/green:1""#,
            r#"p: spec.containers[1].image = "hub.test/library/blue:2""#
        ]
    );
}

#[test]
fn a_rename_carries_only_the_references_to_that_object() {
    let uses =
        "containers: [{name: app, image: app, envFrom: [{secretRef: {name: app}}, {configMapRef: {name: app}}]}]";
    let (near, far) = (pod("name: near, namespace: a", uses), pod("name: far, namespace: b", uses));
    let (config, secret) = (named("ConfigMap", "name: app, namespace: a"), named("Secret", "name: app, namespace: a"));
    assert_eq!(
        changes("--rename ConfigMap/app=settings", &[&config, &secret, &near, &far]),
        [r#"app: metadata.name = "settings""#, r#"near: spec.containers[0].envFrom[1].configMapRef.name = "settings""#]
    );
}

#[test]
fn a_prefix_comes_after_a_rename_and_spares_fixed_names() {
    let all = [named("Namespace", "name: shop"), named("ServiceAccount", "name: default"), named("Secret", "name: a")];
    assert_eq!(
        changes("--name-prefix dev- --rename Secret/a=b", &all.each_ref().map(String::as_str)),
        [r#"a: metadata.name = "dev-b""#]
    );
}

#[test]
fn a_namespace_moves_the_subjects_that_are_ours() {
    let binding = "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: b}, subjects: [\
                   {kind: ServiceAccount, name: bot, namespace: old}, {kind: ServiceAccount, name: bot, namespace: ops}]}";
    let (namespace, account) = (named("Namespace", "name: old"), named("ServiceAccount", "name: bot, namespace: old"));
    assert_eq!(
        changes("--namespace new", &[&namespace, &account, binding]),
        [r#"old: metadata.name = "new""#, r#"bot: metadata.namespace = "new""#, r#"b: subjects[0].namespace = "new""#]
    );
}

#[test]
fn a_selector_label_spares_selectors_of_other_pods_and_of_all_pods() {
    let service = |name: &str, selector: &str| {
        format!(
            "{{apiVersion: v1, kind: Service, metadata: {{name: {name}, labels: {{ring: b}}}}, spec: {{{selector}}}}}"
        )
    };
    let policy = "{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: deny, labels: {ring: b}}, \
                  spec: {podSelector: {}}}";
    let pod = pod("name: web, labels: {app: web}", "containers: [{name: a, image: a}]");
    let (ours, foreign) = (service("ours", "selector: {app: web}"), service("foreign", "selector: {app: db}"));
    assert_eq!(
        changes("--selector-label ring=b", &[&pod, &ours, &foreign, &service("manual", ""), policy]),
        [r#"web: metadata.labels.ring = "b""#, r#"ours: spec.selector.ring = "b""#]
    );
}

#[test]
fn replicas_and_variables_reach_a_rollout() {
    let rollout = "{apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {name: web}, \
                   spec: {template: {spec: {containers: [{name: a, image: a, args: ['$(PORT)', '$$(PORT)']}]}}}}";
    assert_eq!(
        changes("--replicas web=3 --var PORT=80", &[rollout]),
        [r#"web: spec.template.spec.containers[0].args[0] = "80""#, "web: spec.replicas = 3"]
    );
}

#[test]
fn the_default_account_moves_with_its_namespace() {
    let binding =
        "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: b}, subjects: [
        {kind: ServiceAccount, name: default, namespace: a}, {kind: ServiceAccount, name: default, namespace: other}]}";
    assert_eq!(
        changes("--namespace z", &[&named("ConfigMap", "name: c, namespace: a"), binding]),
        [r#"c: metadata.namespace = "z""#, r#"b: subjects[0].namespace = "z""#]
    );
}
