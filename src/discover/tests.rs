//! Discovery as a whole, on objects of made-up and of known kinds.

use std::sync::Arc;

use super::*;
use crate::manifest::fixture::{object, objects};
use crate::manifest::{Gvk, Object};
use crate::schema::Schemas;
use crate::yaml::fixture::path;
use crate::yaml::{Dialect, FieldPath, parse_str};

fn of_kind(api_version: &str, kind: &str, spec: &str) -> Object {
    object(&format!("{{apiVersion: {api_version}, kind: {kind}, metadata: {{name: x}}, spec: {spec}}}"))
}

fn widget(spec: &str) -> Object {
    of_kind("example.com/v1", "Widget", spec)
}

/// `value:Kind` for each site that a rewrite may touch.
fn allowed(sites: &Sites) -> Vec<String> {
    let role = |site: &Site| site.referent().map_or("image".into(), |to| to.kind.clone().unwrap_or("?".into()));
    sites.fields.iter().filter(|site| site.allowed).map(|site| format!("{}:{}", site.value, role(site))).collect()
}

fn found(spec: &str) -> Vec<String> {
    allowed(&Discovery::default().scan(&widget(spec)))
}

fn printed<'a>(paths: impl IntoIterator<Item = &'a FieldPath>) -> Vec<String> {
    paths.into_iter().map(ToString::to_string).collect()
}

fn with_widget_crd(spec_properties: &str) -> Discovery {
    let mut schemas = Schemas::default();
    schemas.add_crd(&of_kind(
        "apiextensions.k8s.io/v1",
        "CustomResourceDefinition",
        &format!(
            "{{group: example.com, scope: Namespaced, names: {{kind: Widget, plural: widgets}}, versions: [{{name: v1,
              served: true, storage: true, schema: {{openAPIV3Schema: {{type: object, properties: {{spec:
              {{type: object, properties: {spec_properties}}}}}}}}}}}]}}"
        ),
    ));
    Discovery::new(Arc::new(schemas), UserRules::default())
}

#[test]
fn a_pod_spec_is_recognised_at_any_depth_of_any_kind() {
    let sites = Discovery::default().scan(&widget(
        "{replicas: 2, pool: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {
            containers: [{image: web, args: [$(PORT)], envFrom: [{secretRef: {name: db}}]}],
            volumes: [{rbd: {image: disk}}]}}}}",
    ));
    assert_eq!(allowed(&sites), ["web:image", "db:Secret"]);
    assert!(sites.fields.iter().all(|site| site.confidence == Confidence::Certain));
    assert_eq!(printed(sites.labels.iter().map(|site| &site.path)), ["spec.pool.template.metadata.labels"]);
    assert_eq!(
        (&sites.selectors[0].path, sites.selectors[0].role),
        (&path("spec.pool.selector"), SelectorRole::OwnPods)
    );
    assert_eq!(printed(&sites.replicas), ["spec.replicas"]);
    assert_eq!(printed(&sites.variables), ["spec.pool.template.spec.containers[0].args[0]"]);
}

#[test]
fn images_are_told_by_name_and_value() {
    for (spec, image) in [
        ("{image: nginx}", "nginx"),
        ("{sidecarImage: 'envoy:1.30'}", "envoy:1.30"),
        ("{imageName: ghcr.io/a/b}", "ghcr.io/a/b"),
        ("{image: {init: 'a/init:2'}}", "a/init:2"),
        ("{containerDisk: {image: quay.io/a/fedora}}", "quay.io/a/fedora"),
        ("{images: {db: {current: 'a/db:8'}}}", "a/db:8"),
        ("{values: {image: 'a/b:1'}}", "a/b:1"),
        ("{image: {repository: quay.io/a/b, tag: v1}}", "quay.io/a/b:v1"),
    ] {
        assert_eq!(found(spec), [format!("{image}:image")]);
    }
}

#[test]
fn references_are_told_by_name_and_neighbours() {
    for (spec, reference) in [
        ("{tlsSecretRef: {name: a}}", "a:Secret"),
        ("{password: {name: a, key: k}}", "a:Secret"),
        ("{target: {kind: Gadget, name: a}}", "a:Gadget"),
        ("{arguments: {files: [{s3: {keySecret: {name: a, key: k}}}]}}", "a:Secret"),
        ("{storageClass: a}", "a:StorageClass"),
        ("{extraConfigMaps: [a]}", "a:ConfigMap"),
        ("{poolRef: {name: a}}", "a:Pool"),
        ("{dependsOn: [{name: a}]}", "a:Widget"),
        ("{credentials: [a]}", "a:Secret"),
        ("{ldap: {ca: {name: a}}}", "a:Secret"),
        ("{forProvider: {vpcIdRef: {name: a}}}", "a:Vpc"),
        ("{backupName: a}", "a:Backup"),
        ("{mysqlCluster: a}", "a:Cluster"),
        ("{gadgetCRName: a}", "a:Gadget"),
        ("{clusterQueue: a}", "a:ClusterQueue"),
        ("{routes: [{policies: [{name: a}]}]}", "a:Policy"),
        ("{routes: [{services: [{name: a, port: 80, scheme: h2, sticky: true}]}]}", "a:Service"),
        ("{backends: [{service: a, weight: 1}]}", "a:Service"),
        ("{trust: {type: ConfigMap, name: a, key: k}}", "a:ConfigMap"),
        ("{priorityClassNames: {worker: a}}", "a:PriorityClass"),
        ("{logins: [{secretname: a}]}", "a:Secret"),
        ("{sourceDiskRef: {name: a}}", "a:Disk"),
        ("{credentialStoreRef: {name: a}}", "a:CredentialStore"),
        ("{forProvider: {loginSecret: {name: a, namespace: b}}}", "a:Secret"),
        ("{copy: {apiVersion: v1, kind: Pod, spec: {serviceAccountName: a}}}", "a:ServiceAccount"),
    ] {
        assert_eq!(found(spec), [reference]);
    }
}

#[test]
fn lookalikes_are_left_alone() {
    for spec in [
        "{bootDisk: {image: debian-cloud/debian-11}}",
        "{forProvider: {image: ubuntu, serviceAccount: builder}}",
        "{logoImage: icons/cart.svg, server: 'kafka:9092'}",
        "{image: {tag: 'v1.2.3@sha256:ab'}, imageVersion: 'stable@sha256:ab'}",
        "{image: {repo: '', ref: 'main@sha256:ab'}}",
        "{ref: {name: refs/heads/main}, port: {name: http}}",
        "{subjects: [{kind: User, name: ada}]}",
        "{clientSecret: hunter2, service: iam.googleapis.com}",
        "{serviceAccount: {create: true, name: mine}}",
        "{clusterName: a, region: eu}",
        "{externalClusterName: a, databaseName: b, widgetName: c, storage: {poolName: d}}",
        "{clients: [{clientId: a, secret: hunter2}]}",
        "{outputs: [{name: a, url: b}], routes: [{outputRefs: [a]}], extraLabels: {secret: a}}",
        "{labels: {image: web, secretName: db}}",
    ] {
        assert_eq!(found(spec), [""; 0], "{spec}");
    }
}

#[test]
fn mentions_in_text_are_only_possible() {
    let pod = "{containers: [{args: [--sidecar=quay.io/a/b:1, --redis=redis:6379], env: [
        {name: JOB_IMAGE, value: 'busybox:1'}, {name: TLS_SECRET_NAME, value: tls}, {name: API_SECRET, value: abc}]}]}";
    let settings = object("{apiVersion: v1, kind: ConfigMap, data: {a.yaml: \"db: db:5432\\nimage: a/b:2\"}}");
    let sites = [of_kind("v1", "Pod", pod), settings].map(|object| Discovery::default().scan(&object).fields).concat();
    assert!(sites.iter().all(|site| site.confidence == Confidence::Possible && !site.allowed));
    let mentions: Vec<_> = sites.iter().map(|site| (site.value.as_str(), site.part.clone())).collect();
    assert_eq!(
        mentions,
        [
            ("quay.io/a/b:1", Some(10..23)),
            ("redis", Some(8..13)),
            ("busybox:1", None),
            ("tls", None),
            ("a/b:2", Some(19..24))
        ]
    );
}

#[test]
fn a_crd_explains_fields_whose_names_say_nothing() {
    let discovery = with_widget_crd(
        "{login: {type: string, description: The name of an existing Secret with the password.},
          runner: {type: string, description: The container image to run.},
          title: {type: string, description: Shown beside the Secret.}}",
    );
    let sites = discovery.scan(&widget("{login: db, runner: 'a/b:1', title: shop}"));
    assert_eq!(allowed(&sites), ["db:Secret", "a/b:1:image"]);
}

#[test]
fn the_kinds_of_a_project_complete_what_a_field_leaves_out() {
    let family = ["AcmeDataLake", "AcmeFolder", "AcmeUser", "AcmeVault", "BlueZone", "GreenZone"].map(Into::into);
    let object = widget("{dataLake: a, folderRef: {name: b}, vaultName: c, userName: d, zoneRef: {name: e}}");
    let sites =
        walk::walk(object.root(), "example.com", None, &kind_names::KindNames { own_kind: "Widget", family: &family });
    assert_eq!(allowed(&sites), ["a:AcmeDataLake", "b:AcmeFolder", "c:AcmeVault", "e:Zone"]);
}

#[test]
fn the_sites_a_kind_could_hold_come_from_rules_and_schemas() {
    let could_hold =
        |discovery: &Discovery, gvk| printed(discovery.possible_sites(&gvk).fields.iter().map(|s| &s.path));
    let fleet = could_hold(&Discovery::default(), Gvk::new("agones.dev/v1", "Fleet"));
    assert!(fleet.contains(&"spec.template.spec.template.spec.containers[*].image".into()));
    let ingress = could_hold(&Discovery::default(), Gvk::new("networking.k8s.io/v1", "Ingress"));
    assert!(ingress.contains(&"spec.defaultBackend.service.name".into()));
    assert!(!ingress.contains(&"spec.defaultBackend.serviceName".into()));
    let discovery = with_widget_crd("{image: {type: string}, size: {type: string}, secretName: {type: string}}");
    assert_eq!(could_hold(&discovery, Gvk::new("example.com/v1", "Widget")), ["spec.image", "spec.secretName"]);
}

#[test]
fn a_transformer_configuration_declares_sites() {
    let mut discovery = Discovery::default();
    let configuration = "
images: [{kind: Widget, path: spec/run}]
nameReference: [{kind: Secret, fieldSpecs: [{kind: Widget, path: spec/logins}]}]
commonLabels: [{kind: Widget, path: spec/stamps, create: true}, {kind: Gadget, path: spec/other, create: true}]
replicas: [{kind: Widget, path: spec/size, create: true}]";
    discovery.add_configuration(&parse_str(configuration, Dialect::Kubectl)).unwrap();
    let sites = discovery.scan(&widget("{logins: [a, b], run: web}"));
    assert_eq!(allowed(&sites), ["a:Secret", "b:Secret", "web:image"]);
    assert_eq!(sites.labels, [MetadataSite { path: path("spec.stamps"), create: true }]);
    assert_eq!(printed(&sites.replicas), ["spec.size"]);
}

#[test]
fn the_user_has_the_last_word() {
    let under = |strict, allow: &str, deny: &str| {
        let [allow, deny] = [allow, deny].map(|rules| serde_yaml::from_str(rules).unwrap());
        let discovery = Discovery::new(Arc::default(), UserRules { strict, allow, deny });
        allowed(&discovery.scan(&widget("{image: a, secretName: b, args: ['quay.io/c/c:1'], run: d}")))
    };
    assert_eq!(under(false, "[]", "[{kind: Widget.example.com, path: spec.image}]"), ["b:Secret"]);
    assert_eq!(under(false, "[{kind: Widget}]", "[{kind: Widget.other.com}]"), ["a:image", "b:Secret"]);
    assert_eq!(under(true, "[{kind: '*', path: spec.args}]", "[]"), ["quay.io/c/c:1:image"]);
    assert_eq!(under(true, "[{kind: Widget, path: spec.run, holds: image}]", "[]"), ["d:image"]);
}

/// The position of the object that the first object's first reference resolves to.
fn resolved(text: &str) -> Option<usize> {
    let inventory = Inventory::new(objects(text), &Discovery::default());
    inventory.resolve(ObjectIndex(0), &inventory.sites(ObjectIndex(0)).fields[0]).map(|index| index.0)
}

#[test]
fn references_resolve_within_their_namespace() {
    let among = |own: &str, others: &[&str]| {
        let pod = format!("{{apiVersion: v1, kind: Pod, metadata: {{namespace: {own}}}, spec: {{serviceAccount: a}}}}");
        let account =
            |at| format!("\n---\n{{apiVersion: v1, kind: ServiceAccount, metadata: {{name: a, namespace: {at}}}}}");
        resolved(&(pod + &others.iter().map(account).collect::<String>()))
    };
    assert_eq!(among("shop", &["ops", "null", "shop"]), Some(3));
    assert_eq!(among("shop", &["ops", "null"]), Some(2));
    assert_eq!(among("shop", &["ops"]), None);
    assert_eq!(among("null", &["ops"]), Some(1));
    assert_eq!(among("null", &["ops", "shop"]), None);
}

#[test]
fn a_reference_may_name_its_namespace_and_only_the_end_of_a_kind() {
    let route = "{apiVersion: networking.istio.io/v1, kind: VirtualService, spec: {gateways: [mesh, edge/a]}}
---
{apiVersion: gateway.networking.k8s.io/v1, kind: Gateway, metadata: {name: a, namespace: edge}}
---
{apiVersion: networking.istio.io/v1, kind: Gateway, metadata: {name: a, namespace: edge}}";
    assert_eq!(resolved(route), Some(2));
    let guessed = "{apiVersion: example.com/v1, kind: Widget, spec: {poolRef: {name: a}}}
---
{apiVersion: v1, kind: Secret, metadata: {name: a}}
---
{apiVersion: example.com/v1, kind: WorkerPool, metadata: {name: a}}";
    assert_eq!(resolved(guessed), Some(2));
}

#[test]
fn a_replaced_object_refers_anew() {
    let discovery = Discovery::default();
    let secret = Arc::new(object("{apiVersion: v1, kind: Secret, metadata: {name: db}}"));
    let mut inventory = Inventory::new(vec![secret, Arc::new(widget("{secretName: old}"))], &discovery);
    assert_eq!(inventory.referrers(ObjectIndex(0)), []);
    inventory.replace(ObjectIndex(1), Arc::new(widget("{secretName: db}")), &discovery);
    assert_eq!(inventory.referrers(ObjectIndex(0))[0].0, ObjectIndex(1));
}

#[test]
fn a_weak_name_counts_once_the_object_it_names_is_there() {
    let beside = |other: &str| {
        let objects = vec![Arc::new(widget("{queue: a, title: a}")), Arc::new(object(other))];
        allowed(Inventory::new(objects, &Discovery::default()).sites(ObjectIndex(0)))
    };
    assert_eq!(beside("{apiVersion: jobs.example.com/v1, kind: LocalQueue, metadata: {name: a}}"), ["a:Queue"]);
    assert_eq!(beside("{apiVersion: jobs.example.com/v1, kind: LocalQueue, metadata: {name: b}}"), [""; 0]);
    assert_eq!(beside("{apiVersion: other.org/v1, kind: Queue, metadata: {name: a}}"), [""; 0]);
}

#[test]
fn a_local_name_is_not_rewritten_because_an_object_shares_it() {
    let beside = |from: Object, other: &str| {
        let objects = vec![Arc::new(from), Arc::new(object(other))];
        allowed(Inventory::new(objects, &Discovery::default()).sites(ObjectIndex(0)))
    };
    let queue = "{apiVersion: example.com/v1, kind: Queue, metadata: {name: a}}";
    assert_eq!(beside(widget("{queues: [{name: a, queueRef: {name: b}}]}"), queue), ["b:Queue"]);
    assert_eq!(beside(widget("{queues: [{name: a, size: 1, kept: 2}], out: {queue: a}}"), queue), [""; 0]);
    let named = "{apiVersion: example.com/v1, kind: Queue, metadata: {name: a}, spec: {queue: {name: a}}}";
    assert_eq!(beside(widget("{out: {queueName: a}}"), named), [""; 0]);
    let config = "{apiVersion: apps.openshift.io/v1, kind: DeploymentConfig, metadata: {name: a}}";
    let selecting = of_kind("apps.openshift.io/v1", "DeploymentConfig", "{selector: {deploymentconfig: a}}");
    assert_eq!(beside(selecting, config), [""; 0]);
    let task = "{apiVersion: tekton.dev/v1, kind: Task, metadata: {name: a}}";
    let pipeline = of_kind("tekton.dev/v1", "Pipeline", "{tasks: [{name: a, taskRef: {name: b}}]}");
    assert_eq!(beside(pipeline, task), ["b:Task"]);
    let source = "{apiVersion: grafana.integreatly.org/v1beta1, kind: GrafanaDatasource, metadata: {name: a}}";
    let dashboard =
        of_kind("grafana.integreatly.org/v1beta1", "GrafanaDashboard", "{datasources: [{datasourceName: a}]}");
    assert_eq!(beside(dashboard, source), [""; 0]);
}

#[test]
fn no_label_goes_where_the_crd_prunes_it() {
    let labels = |metadata: &str| {
        let discovery = with_widget_crd(&format!(
            "{{template: {{type: object, properties: {{metadata: {metadata},
               spec: {{type: object, x-kubernetes-preserve-unknown-fields: true}}}}}}}}"
        ));
        printed(
            discovery.scan(&widget("{template: {spec: {containers: [{image: a}]}}}")).labels.iter().map(|s| &s.path),
        )
    };
    assert_eq!(labels("{type: object}"), [""; 0]);
    assert_eq!(labels("{type: object, properties: {labels: {type: object}}}"), ["spec.template.metadata.labels"]);
}

#[test]
fn common_kinds_without_a_namespace_are_known() {
    let kinds =
        [("karpenter.sh/v1", "NodePool"), ("cilium.io/v2", "CiliumCIDRGroup"), ("cilium.io/v2", "CiliumNetworkPolicy")];
    let scoped = kinds.map(|(version, kind)| Discovery::default().is_cluster_scoped(&of_kind(version, kind, "{}")));
    assert_eq!(scoped, [true, true, false]);
}

#[test]
fn an_edit_to_the_name_inside_a_spec_reaches_those_who_may_refer_to_it() {
    let discovery = Discovery::default();
    let queue = |spec| Arc::new(of_kind("example.com/v1", "Queue", spec));
    let mut inventory = Inventory::new(vec![queue("{name: y}"), Arc::new(widget("{queue: x}"))], &discovery);
    assert_eq!(allowed(inventory.sites(ObjectIndex(1))), ["x:Queue"]);
    inventory.replace(ObjectIndex(0), queue("{name: x}"), &discovery);
    assert_eq!(allowed(inventory.sites(ObjectIndex(1))), [""; 0]);
}
