use std::path::Path;
use std::sync::Mutex;

use super::flux::release_name;
use super::*;
use crate::deploy::fixture::Fixture;
use crate::deploy::surroundings::Deployed;
use crate::deploy::{Layout, ReleaseConfig, Repository, Stage, Surroundings, Target, TargetKind, build};
use crate::tools::files::Loaded;
use crate::tools::helm::fixture::{FakeHelm, chart};
use crate::yaml::fixture::path;

const IMAGE: &str = "{{ .Values.image.name }}:{{ required .Values.image.tag }}";

/// The files start with a chart; the objects of `/app.yaml` are what is deployed.
struct Case {
    fixture: Fixture,
    layout: Layout,
    helm: FakeHelm,
}

impl Case {
    fn new(files: &str, flags: &str) -> Self {
        Self {
            fixture: Fixture::new(files, flags),
            layout: Layout { folder: "/".into(), ..Layout::default() },
            helm: FakeHelm::default(),
        }
    }

    fn of_release(spec: &str, others: &str, flags: &str) -> Self {
        let release = format!(
            "#- /app.yaml\napiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {{name: web, namespace: shop}}\n\
             spec:\n  chart: {{spec: {{chart: ./c, sourceRef: {{kind: GitRepository, name: flux-system}}}}}}\n{spec}\n{others}"
        );
        Self::new(&(chart("image: {name: a.test/web}", &[IMAGE]) + &release), flags)
    }

    fn request(&self) -> BuildRequest<'_> {
        BuildRequest { programs: &self.helm, ..self.fixture.request() }
    }

    fn declared(&self) -> Vec<Target> {
        let documents = self.request().documents;
        let objects = Loaded::read_one("/app.yaml".as_ref(), documents).objects;
        let parent = Target::found(TargetKind::Files, "/".as_ref(), "/".as_ref());
        let stage = Stage::uncached(&parent, Build { objects, ..Build::default() });
        let around = Surroundings {
            documents,
            programs: &self.helm,
            repository: &Repository { root: "/".into(), ..Repository::default() },
            layout: &self.layout,
            opened: Path::new("/"),
            deployed: &Deployed::new(vec![stage.clone()]),
            lookups: &Mutex::default(),
        };
        let declared = TOOL.objects_in(&stage).map(|object| (TOOL.declared)(object, &parent, &around));
        declared.chain([(TOOL.entries)(&[], &around)]).flat_map(|declared| declared.targets).collect()
    }

    fn build_declared(&self) -> Build {
        build(&BuildRequest { target: &self.declared()[0], ..self.request() })
    }

    fn remarks(&self) -> Vec<String> {
        build(&self.request()).trace.remarks.into_iter().map(|remark| remark.message).collect()
    }
}

fn texts(build: &Build, paths: &[&str]) -> Vec<String> {
    assert_eq!(build.findings, []);
    let pod = build.objects.last().unwrap().root();
    paths.iter().map(|at| pod.at(&path(at)).unwrap().text().unwrap().to_owned()).collect()
}

fn image(build: &Build) -> String {
    texts(build, &["spec.containers[0].image"]).remove(0)
}

fn config(kind: &str, name: &str, data: &str) -> String {
    format!("---\n{{apiVersion: v1, kind: {kind}, metadata: {{name: {name}, namespace: shop}}, {data}}}\n")
}

#[test]
fn a_release_is_named_as_flux_names_it() {
    assert_eq!(
        [release_name("a", None, None), release_name("a", None, Some("n")), release_name("a", Some("r"), Some("n"))],
        ["a", "n-a", "r"]
    );
    let long = release_name("with-a-nice-object-name", None, Some("a-very-lengthy-target-namespace"));
    assert_eq!(long, "a-very-lengthy-target-namespace-with-a-n-97af5d7f41f3");
}

#[test]
fn a_helm_release_is_installed_with_its_post_renderers_and_metadata() {
    let spec = "  targetNamespace: live\n  values: {image: {tag: v1}}\n  commonMetadata: {labels: {team: a}}\n  \
                postRenderers: [{kustomize: {images: [{name: a.test/web, newName: b.test/web}]}}, {kustomize: {images: [{name: b.test/web, newTag: v2}]}}]";
    let case = Case::of_release(spec, "", "");
    assert_eq!(case.declared()[0].id.0, "helm:shop/web");
    let paths = [
        "metadata.name",
        "metadata.namespace",
        "metadata.labels.team",
        "metadata.labels[\"helm.toolkit.fluxcd.io/name\"]",
        "spec.containers[0].image",
    ];
    assert_eq!(texts(&case.build_declared(), &paths), ["live-web", "live", "a", "web", "b.test/web:v2"]);
}

#[test]
fn values_are_merged_in_the_order_of_flux() {
    let others = [
        config("ConfigMap", "tree", "data: {values.yaml: 'image: {name: tree.test/web, tag: tree}'}"),
        config("Secret", "one", "data: {tag: b25l}"),
    ];
    let (tree, one) =
        ("{kind: ConfigMap, name: tree}", "{kind: Secret, name: one, valuesKey: tag, targetPath: image.tag}");
    let with = |from: &[&str], values: &str| {
        let spec = format!("  valuesFrom: [{}]\n  values: {{image: {{{values}}}}}", from.join(", "));
        image(&Case::of_release(&spec, &others.concat(), "").build_declared())
    };
    assert_eq!(with(&[tree, "{kind: Secret, name: gone, optional: true}"], "tag: inline"), "tree.test/web:inline");
    assert_eq!(with(&[one], "tag: inline"), "a.test/web:one");
    assert_eq!(with(&[tree, one], "tag: inline"), "tree.test/web:inline");
    assert_eq!(with(&[tree, one], ""), "tree.test/web:one");
}

#[test]
fn unknown_values_are_a_gap_and_so_is_a_failure_without_them() {
    let encrypted = config("Secret", "s", "stringData: {values.yaml: 'ENC[AES256_GCM,data:a]'}");
    for others in ["", &encrypted] {
        let build = Case::of_release("  valuesFrom: [{kind: Secret, name: s}]", others, "").build_declared();
        assert_eq!((build.findings.len(), build.gaps.len()), (0, 2));
    }
    assert!(Case::of_release("", "", "").build_declared().findings[0].is_error());
}

#[test]
fn a_chart_default_is_overridden_in_the_helm_release_where_the_chart_must_not_change() {
    let case = Case::of_release("  values:\n    image: {tag: v1}", "", "--image a.test/web=b.test/web:v2");
    let writes =
        super::write::write_chart_images(&case.build_declared(), &case.request(), &|file| !file.starts_with("/c"));
    assert_eq!((writes.updates.len(), writes.left.len()), (1, 0));
    assert!(writes.updates[0].after.text.trim_end().ends_with("  values:\n    image: {tag: v2, name: b.test/web}"));
}

#[test]
fn a_configured_release_has_its_name_namespace_and_values() {
    let mut case = Case::new(&(chart("image: {name: a.test/web}", &[IMAGE]) + "#- /prod.yaml\nimage: {tag: v9}"), "");
    let (chart, values) = ("c".into(), vec!["prod.yaml".into()]);
    case.layout.releases.push(ReleaseConfig {
        name: "web".into(),
        chart,
        namespace: Some("shop".into()),
        values,
        environment: None,
    });
    let paths = ["metadata.name", "metadata.namespace", "spec.containers[0].image"];
    assert_eq!(texts(&case.build_declared(), &paths), ["web", "shop", "a.test/web:v9"]);
}

#[test]
fn skaffold_hands_its_images_to_a_release() {
    let config = "#- /skaffold.yaml\napiVersion: skaffold/v4beta11\nkind: Config\nbuild: {artifacts: [{image: shop-web}]}\n\
        deploy: {helm: {releases: [{name: web, chartPath: c, setValueTemplates: \
        {image.name: '{{.IMAGE_REPO_shop_web}}', image.tag: '{{ .IMAGE_TAG_shop_web }}', user: '{{.USER}}'}}]}}\n";
    let case = Case::new(&format!("{config}{}", chart("", &[IMAGE])), "--image shop-web=a.test/web:v5");
    let build = build(&case.request());
    assert_eq!((image(&build).as_str(), build.gaps.len()), ("a.test/web:v5", 1));
}

#[test]
fn an_inflated_chart_inherits_a_namespace_and_is_then_built_on() {
    let files = "#- /top/kustomization.yaml\nnamespace: shop\nresources: [../base]\nimages: [{name: a.test/web, newTag: v3}]\n\
                 #- /base/kustomization.yaml\nhelmGlobals: {chartHome: /}\n\
                 helmCharts: [{name: c, releaseName: web, valuesFile: v.yaml, valuesInline: {image: {tag: v2}}}]\n\
                 #- /base/v.yaml\nimage: {name: a.test/web, tag: v1}\n";
    let case = Case::new(
        &format!("{files}{}", chart("", &[IMAGE, "a.test/{{ .Release.namespace }}:{{ .Values.image.tag }}"])),
        "",
    );
    let inflated = build(&case.request());
    assert_eq!(
        texts(&inflated, &["spec.containers[0].image", "spec.containers[1].image"]),
        ["a.test/web:v3", "a.test/shop:v2"]
    );
    assert_eq!(inflated.objects[0].namespace(), None);

    let without_helm = case.fixture.build();
    assert_eq!((without_helm.findings.len(), without_helm.gaps.len()), (0, 1));
    assert_eq!(
        without_helm.charts.unrendered_values[0].root().at(&path("values.image.tag")).unwrap().text(),
        Some("v2")
    );
}

#[test]
fn a_crd_among_the_templates_stops_a_first_install() {
    let remarks = |folder: &str, annotations: &str| {
        let files = format!(
            "#- /c/Chart.yaml\nname: c\n#- /c/{folder}/crd.yaml\napiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\n\
             metadata: {{name: a}}\nspec: {{group: a.test, names: {{kind: Sweep}} }}\n\
             #- /c/templates/a.yaml\napiVersion: a.test/v1\nkind: Sweep\nmetadata: {{name: a, annotations: {{ {annotations} }} }}\n"
        );
        Case::new(&files, "").remarks().len()
    };
    assert_eq!(
        [remarks("templates", ""), remarks("crds", ""), remarks("templates", "helm.sh/hook: post-install")],
        [1, 0, 0]
    );
}

#[test]
fn a_hook_cannot_use_what_is_made_after_it() {
    let remarks = |hook: &str, account: &str| {
        let files = format!(
            "#- /c/Chart.yaml\nname: c\n#- /c/templates/a.yaml\napiVersion: v1\nkind: ServiceAccount\nmetadata: {{name: a, annotations: {{ {account} }} }}\n\
             #- /c/templates/b.yaml\napiVersion: v1\nkind: Pod\nmetadata: {{name: b, annotations: {{helm.sh/hook: '{hook}'}} }}\n\
             spec: {{serviceAccountName: a, containers: []}}\n"
        );
        Case::new(&files, "").remarks()
    };
    let stall = ["a first install stalls: this pre-install hook needs ServiceAccount `a`, which Helm creates after it"];
    assert_eq!(remarks("pre-upgrade, pre-install", ""), stall);
    assert_eq!(remarks("pre-install", "helm.sh/hook: pre-install, helm.sh/hook-weight: '1'"), stall);
    assert_eq!([remarks("pre-install", "helm.sh/hook: pre-install"), remarks("post-install", "")], [[""; 0]; 2]);
}
