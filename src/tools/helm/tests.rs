//! Against a stand-in for Helm. `tests/real_tools/helm.rs` has what only the real one can show.

use std::path::Path;

use super::fixture::{FakeHelm, chart};
use super::*;
use crate::discover::Discovery;
use crate::manifest::Gvk;
use crate::rewrite::ImageEdit;
use crate::source::{Code, FileId, MemorySources, Sources, Span};
use crate::tools::{GapCause, Invocation, ProgramError, Programs, Remote};
use crate::yaml::fixture::{node, path};
use crate::yaml::{Dialect, Documents, FieldPath};

const IN_PARTS: &str =
    "{{ .Values.image.registry }}/{{ .Values.image.repository }}:{{ .Values.image.tag or .Chart.appVersion }}";
const VALUES: &str = "image:\n  registry: quay.io\n  repository: shop/web\n  tag: \"1.9\" # tested";

struct Case {
    files: MemorySources,
    release: Release,
    helm: FakeHelm,
}

impl Case {
    /// `/own.yaml`, if there is one, is the release's values file.
    fn new(files: &str) -> Self {
        let mut release =
            Release::new(ChartSource::Local("/c".into()), Span::start_of(FileId::of("/c/Chart.yaml".as_ref())));
        if files.contains("#- /own.yaml") {
            release.values.push(Values::File { path: "/own.yaml".into(), span: Span::NONE, is_optional: false });
            release.own_values = Some(OwnValues::file("/own.yaml".as_ref()));
        }
        Self { files: MemorySources::new(files), release, helm: FakeHelm::default() }
    }

    fn of_someone_else(mut self) -> Self {
        self.release.chart = ChartSource::Copy("/c".into());
        self
    }

    fn render(&self) -> Rendering {
        render(&self.release, &self.files, &self.helm)
    }

    fn place(&self, span: Span) -> String {
        let line = self.files.text(span.file.path()).unwrap().position(span.start as usize).line;
        format!("{}:{line}", span.file.path().display())
    }

    /// `key file:line` for each image.
    fn origins(&self) -> Vec<String> {
        let (rendering, discovery) = (self.render(), Discovery::default());
        let (chart, pod) = (rendering.chart.unwrap(), &rendering.objects[0]);
        let origin = |site| chart.image_origin(pod, site, &discovery, &self.helm).unwrap();
        let describe = |Origin { span, key }| format!("{} {}", key.unwrap_or_default(), self.place(span));
        discovery.scan(pod).images().map(origin).map(describe).collect()
    }

    /// The new text of each file, or the reasons for which an image is left. `old` is a part of the images to change.
    fn write(&self, old: &str, new: &str) -> Vec<String> {
        let request = WriteRequest {
            new_image: &|image| image.contains(old).then(|| ImageEdit::parse(new).apply(image)),
            may_write: &|_| true,
            discovery: &Discovery::default(),
            documents: &self.files,
            programs: &self.helm,
        };
        let ImageWrites { updates, left } = self.render().chart.unwrap().write_images(&request);
        let texts = updates
            .iter()
            .map(|update| format!("{}\n{}", update.file().path().display(), update.after.text.trim_end()));
        texts.chain(left.into_iter().map(|left| left.reason)).collect()
    }

    fn remarks(&self) -> Vec<String> {
        self.render().remarks.into_iter().map(|remark| remark.message).collect()
    }
}

struct NotAllowed;

impl Programs for NotAllowed {
    fn run(&self, _: &Invocation) -> Result<std::sync::Arc<crate::source::SourceText>, ProgramError> {
        Err(ProgramError::NotAllowed)
    }
}

#[test]
fn parameters_beat_files_and_only_whole_numbers_reach_the_command_line() {
    let mut case = Case::new(&(chart(VALUES, &[IN_PARTS]) + "#- /own.yaml\nimage: {tag: a, registry: own.test}"));
    case.release.parameters = Parameter::parse_all("image.tag=1.10,a\\.b=1000000").unwrap();
    let rendering = case.render();
    assert_eq!(
        rendering.objects[0].root().at(&path("spec.containers[0].image")),
        Some(&node("own.test/shop/web:1.10"))
    );
    assert_eq!(case.helm.last_job().flags, ["--namespace=default", "--include-crds", "--set=a\\.b=1000000"]);
    assert_eq!(
        rendering.chart.unwrap().template_at(rendering.objects[0].span()).unwrap(),
        Path::new("/c/templates/pod.yaml")
    );
}

#[test]
fn apis_are_inputs_only_of_a_chart_that_asks_for_any() {
    let asked = |template: &str| {
        let mut case = Case::new(&format!(
            "#- /c/Chart.yaml\nname: c\n#- /c/values.yaml\napi: b.test/v1\n#- /c/templates/a.yaml\n# {template}"
        ));
        case.release.cluster_kinds = Some(vec![Gvk::new("apps/v1", "Deployment")]);
        let groups = Vec::from_iter(case.render().api_groups).join(" ");
        (groups, case.helm.last_job().flags.contains(&"--api-versions=apps/v1,apps/v1/Deployment".into()))
    };
    assert_eq!(asked("a.test/v1"), (String::new(), false));
    assert_eq!(asked("APIVersions.Has \"a.test/v1\""), ("a.test b.test".into(), true));
}

#[test]
fn a_schema_that_helm_would_download_from_is_left_out() {
    let has_schema = |address: &str| {
        let case = Case::new(&format!(
            "{}#- /c/values.schema.json\n{{\"items\": {{\"$ref\": \"{address}\"}}}}",
            chart("", &[])
        ));
        case.render();
        case.helm.last_job().files.iter().any(|(path, _)| path == "values.schema.json")
    };
    assert_eq!(["#/a", "https://schemas.test/a.json"].map(has_schema), [true, false]);
}

#[test]
fn a_library_is_not_rendered_and_no_fault() {
    let case = Case::new("#- /c/Chart.yaml\n{name: c, type: library}\n#- /c/templates/_a.tpl\n");
    let rendering = case.render();
    assert_eq!((rendering.findings.len(), rendering.gaps.len(), case.helm.runs()), (0, 0, 0));
}

#[test]
fn a_missing_dependency_is_a_gap_unless_it_is_turned_off() {
    let dependencies = "#- /c/Chart.yaml\nname: c\ndependencies:\n\
        - {name: db, alias: store, version: ^1, repository: 'https://u:secret@charts.test'}\n\
        - {name: cache, condition: 'gone, cache.enabled', repository: 'oci://charts.test'}\n\
        - {name: common, repository: 'file://../common'}\n\
        #- /c/Chart.lock\ndependencies: [{name: db, version: 1.4.0, repository: 'https://u:secret@charts.test'}]\n\
        #- /common/Chart.yaml\nname: common\n";
    let case = Case::new(&(chart("{store: {image: db:1}, cache: {enabled: false}, own: 1}", &["a"]) + dependencies));
    let rendering = case.render();
    let [gap] = &rendering.gaps[..] else { panic!("{:?}", rendering.gaps) };
    assert_eq!(gap.reason, "the dependency `db` 1.4.0 from https://charts.test is not at hand");
    assert_eq!(case.place(gap.span), "/c/Chart.yaml:3");
    assert_eq!((rendering.objects.len(), rendering.unrendered_values), (1, Some(node("store: {image: db:1}"))));

    let files = case.helm.last_job().files;
    let text = |name| str::from_utf8(&files.iter().find(|(path, _)| path == name).unwrap().1).unwrap();
    assert_eq!(node(text("Chart.yaml")).get("dependencies").unwrap().items().len(), 1);
    assert_eq!(text("charts/0/Chart.yaml"), "name: common\n");
}

#[test]
fn charts_that_depend_on_each_other_are_refused() {
    let case = Case::new("#- /c/Chart.yaml\n{name: c, dependencies: [{name: c, repository: 'file://.'}]}");
    assert_eq!(case.render().findings[0].code, Code::LimitExceeded);
}

#[test]
fn without_helm_or_the_chart_the_values_are_still_at_hand() {
    let mut case = Case::new(&(chart(VALUES, &[IN_PARTS]) + "#- /own.yaml\nimage: {tag: a}"));
    case.release.values.push(Values::Secret(node("password: hunter2")));
    let rendering = render(&case.release, &case.files, &NotAllowed);
    assert_eq!(rendering.gaps[0].cause, GapCause::HelmNotAllowed);
    assert_eq!(rendering.unrendered_values, Some(node("image: {registry: quay.io, repository: shop/web, tag: a}")));

    case.release.chart = ChartSource::Remote(RemoteChart::Repository {
        url: "oci://a.test/c".into(),
        name: "".into(),
        version: "1".into(),
    });
    let rendering = case.render();
    let remote = Remote::Chart { repository: "oci://a.test/c".into(), name: String::new(), version: Some("1".into()) };
    assert_eq!(rendering.gaps[0].cause, GapCause::NotFetched(remote));
    assert_eq!(rendering.gaps[0].reason, "the chart `c` 1 from oci://a.test is not fetched");
    assert_eq!(rendering.unrendered_values, Some(node("image: {tag: a}")));
    case.helm.fetched = Some("/c".into());
    assert_eq!(case.render().objects.len(), 1);
}

#[test]
fn a_failure_points_at_its_template_and_quotes_no_secret() {
    let mut case = Case::new(&chart("", &["{{ required .Values.image }}"]));
    case.release.values.push(Values::Secret(node("password: hunter2")));
    let failure = case.render().findings.remove(0);
    assert_eq!(case.place(failure.span), "/c/templates/pod.yaml:2");
    assert!(failure.message.ends_with(r#"{"password":"[hidden]"}"#), "{}", failure.message);
}

#[test]
fn an_image_is_traced_to_the_value_that_won() {
    let images = [IN_PARTS, "{{ .Values.sidecar }}", "a.test/b:{{ .Chart.appVersion }}", "busybox"];
    let case = Case::new(
        &(chart(&format!("{VALUES}\nsidecar: a.test/side:1"), &images) + "#- /own.yaml\n\nimage: {tag: 2.5}"),
    );
    let expected =
        ["image.tag /own.yaml:2", "sidecar /c/values.yaml:5", " /c/Chart.yaml:2", " /c/templates/pod.yaml:14"];
    assert_eq!(case.origins(), expected);
    assert_eq!(case.helm.runs(), 2);
}

#[test]
fn each_part_is_written_to_its_own_key() {
    let case = Case::new(&chart(VALUES, &[IN_PARTS]));
    let with = |from: &str, to: &str| [format!("/c/values.yaml\n{}", VALUES.replace(from, to))];
    assert_eq!(case.write("web", ":1.10"), with("1.9", "1.10"));
    assert_eq!(case.write("web", "mirror.test/shop/web"), with("quay.io", "mirror.test"));
    assert_eq!(case.write("web", "quay.io/other"), with("shop/web", "other"));
    let digest = format!("sha256:{}", "a".repeat(64));
    assert_eq!(case.write("web", &format!("@{digest}")), with("1.9", &format!("1.9@{digest}")));
}

#[test]
fn a_tag_from_app_version_is_overridden_by_the_key_for_it() {
    let empty = Case::new(&chart("image:\n  registry: a.test\n  repository: web\n  tag:", &[IN_PARTS]));
    let absent = Case::new(&chart("image:\n  registry: a.test\n  repository: web", &[IN_PARTS]));
    for case in [empty, absent] {
        assert_eq!(
            case.write("web", ":1.10"),
            ["/c/values.yaml\nimage:\n  registry: a.test\n  repository: web\n  tag: \"1.10\""]
        );
    }
    let no_key = Case::new(&chart("", &["a.test/web:{{ .Chart.appVersion }}"]));
    assert_eq!(no_key.write("web", ":v4"), ["/c/Chart.yaml\nname: c\nappVersion: v4"]);
}

#[test]
fn a_default_of_someone_elses_chart_is_overridden_in_the_users_values() {
    let files = chart(
        &format!("{VALUES}\nextra: [{{name: a, image: 'a.test/side:1'}}]"),
        &[IN_PARTS, "{{ .Values.extra[0].image }}", "busybox:1"],
    );
    let case = Case::new(&format!("{files}#- /own.yaml\n# Mine.\r\n")).of_someone_else();
    assert_eq!(case.write("web", ":1.10"), ["/own.yaml\n# Mine.\r\nimage:\r\n  tag: \"1.10\""]);
    assert_eq!(case.write("side", ":2"), ["/own.yaml\n# Mine.\r\nextra:\r\n  - name: a\r\n    image: a.test/side:2"]);
    assert_eq!(case.write("busybox", ":2"), ["no value sets it in c/templates/pod.yaml"]);
    assert!(Case::new(&files).of_someone_else().write("web", ":2")[0].contains("no values file to set it in"));
}

#[test]
fn a_shared_key_is_left_for_one_that_sets_only_this_image() {
    let images = ["a.test/web:{{ .Values.web.tag or .Values.tag }}", "a.test/db:{{ .Values.tag }}"];
    let case = Case::new(&chart("tag: v1\nweb: {tag: ''}", &images));
    assert_eq!(case.write("web", ":v2"), ["/c/values.yaml\ntag: v1\nweb: {tag: 'v2'}"]);
    assert_eq!(case.write("db", ":v2"), ["the same value also sets `a.test/web:v1`, so they can only change together"]);
    assert_eq!(case.write("a.test", ":v2"), ["/c/values.yaml\ntag: v2\nweb: {tag: ''}"]);
}

#[test]
fn text_of_the_template_is_kept_around_a_value_or_changed_itself() {
    let case = Case::new(&chart("tag: '1'", &["a.test/web:v{{ .Values.tag }}-slim", "busybox"]));
    assert_eq!(case.write("web", ":v2-slim"), ["/c/values.yaml\ntag: '2'"]);
    assert_eq!(
        case.write("web", ":2"),
        ["c/templates/pod.yaml makes it from `tag` in a form that the new image does not fit"]
    );
    assert!(case.write("busybox", ":1.37")[0].ends_with("image: \"busybox:1.37\""));
}

#[test]
fn values_inside_a_string_are_changed_and_added_to_there() {
    let app = "#- /app.yaml\nhelm:\n  values: |\n    # Mine.\n    image:\n      tag: v1 # pinned\n";
    let mut case = Case::new(&(chart(VALUES, &[IN_PARTS]) + app)).of_someone_else();
    let root = case.files.parsed("/app.yaml".as_ref(), Dialect::Kubectl).unwrap().documents[0].root.clone();
    case.release.values.push(Values::of_text(root.dig(&["helm", "values"]).unwrap(), &case.files).unwrap());
    case.release.own_values = Some(OwnValues { anchor: root.span, path: FieldPath::of_keys(&["helm", "values"]) });
    assert_eq!(case.origins(), ["image.tag /app.yaml:5"]);
    let expected =
        "/app.yaml\nhelm:\n  values: |\n    # Mine.\n    image:\n      tag: v2 # pinned\n      registry: m.test";
    assert_eq!(case.write("web", "m.test/shop/web:v2"), [expected]);
}

#[test]
fn a_value_that_no_file_holds_as_it_is_is_not_written() {
    let mut case = Case::new(&(chart(VALUES, &[IN_PARTS]) + "#- /app.yaml\ntag: ${TAG}"));
    case.release.parameters = Parameter::parse_all("image.tag=v1").unwrap();
    assert_eq!(case.write("web", ":v2"), ["`image.tag` is set on the command line"]);
    case.release.parameters[0].value.span = Span::new(FileId::of("/app.yaml".as_ref()), 5..11);
    assert!(case.write("web", ":v2")[0].ends_with("a variable or a generator sets it"));
}

#[test]
fn a_tag_that_became_a_number_is_named() {
    let remarks = |own: &str| {
        Case::new(&format!("{}#- /own.yaml\n{own}", chart(&VALUES.replace("\"1.9\"", "1.10"), &[IN_PARTS]))).remarks()
    };
    assert_eq!(remarks(""), ["`image.tag: 1.10` is a number, so the chart prints the tag `1.1`"]);
    assert_eq!(
        remarks("image: {tag: 20240131}"),
        ["`image.tag: 20240131` is a number, so the chart prints the tag `2.0240131e+07`"]
    );
    assert_eq!([remarks("image: {tag: '1.1'}"), remarks("image: {tag: 1.5}")], [[""; 0]; 2]);
}

#[test]
fn a_near_miss_is_named_unless_the_chart_knows_the_key_or_takes_any() {
    let files = chart(&format!("{VALUES}\n  # tags: []\nenv: {{MODE_A: x}}"), &[IN_PARTS]);
    let remarks = |own: &str| Case::new(&format!("{files}#- /own.yaml\n{own}")).remarks();
    assert_eq!(remarks("image: {repostiory: a}"), ["the chart has no value `image.repostiory`, so it changes nothing"]);
    assert_eq!(remarks("imgae: {tag: a}"), ["the chart has no value `imgae`, so it changes nothing"]);
    assert_eq!(remarks("{image: {tags: [a], other: 1}, env: {MODE_B: x}}"), [""; 0]);
}

#[test]
fn a_field_leads_to_its_template_line_and_to_a_key_that_holds_what_it_shows() {
    let template = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: {{ .Values.absent or .Values.name }}-a\nspec:\n  \
                    priority: {{ .Values.rank }}\n  hostname: {{ .Release.name }}\n  {{ .Values.key }}: b\n";
    let case = Case::new(&format!(
        "#- /c/Chart.yaml\nname: c\n#- /c/values.yaml\nname: web\nrank: 1\nkey: subdomain\n#- /own.yaml\n\nrank: 2\n\
         #- /c/templates/a.yaml\n{template}"
    ));
    let rendering = case.render();
    let origin = |field| {
        let span = rendering.objects[0].root().at(&path(field)).unwrap().span;
        let origin = rendering.chart.as_ref().unwrap().field_origin(span, &case.helm).unwrap();
        let values = origin.values.iter().map(|it| format!(" {} {}", it.key.clone().unwrap(), case.place(it.span)));
        case.place(origin.template) + &values.collect::<String>()
    };
    assert_eq!(origin("metadata.name"), "/c/templates/a.yaml:4 name /c/values.yaml:1");
    assert_eq!(origin("spec.priority"), "/c/templates/a.yaml:6 rank /own.yaml:2");
    assert_eq!(origin("spec.hostname"), "/c/templates/a.yaml:7");
    assert_eq!(origin("spec.subdomain"), "/c/templates/a.yaml:1");
    assert_eq!(case.helm.runs(), 1);
}

#[test]
fn the_keys_of_a_chart_come_from_its_schema_its_values_and_its_dependencies() {
    let case = Case::new(
        "#- /c/Chart.yaml\n{name: c, dependencies: [{name: db, alias: store}]}\n#- /c/values.yaml\nstore:\n  half typed\n  a: [\n\
         #- /c/values.schema.json\n{\"properties\": {\"mode\": {\"$ref\": \"#/$defs/m\"}}, \"$defs\": {\"m\": {\"enum\": [\"a\"]}}}\n\
         #- /c/charts/db/Chart.yaml\nname: db\n#- /c/charts/db/values.yaml\n# -- Where it listens\nport: 5432\n",
    );
    let schema = case.release.values_schema(&case.files, &NotAllowed).unwrap();
    let port = schema.at(&path("store.port")).unwrap();
    assert_eq!((port.description.as_deref(), &port.default), (Some("Where it listens"), &Some(node("5432"))));
    assert_eq!(schema.at(&path("mode")).unwrap().allowed_values, [node("a")]);
}

#[test]
fn a_repeated_key_in_the_output_is_a_warning_and_stops_no_write() {
    let case = Case::new(&(chart(VALUES, &[IN_PARTS]) + "  hostname: a\n  hostname: b\n"));
    let rendering = case.render();
    assert_eq!(rendering.findings, []);
    assert_eq!(
        Vec::from_iter(rendering.remarks.iter().map(|it| (it.code, it.is_error()))),
        [(Code::DuplicateKey, false)]
    );
    assert!(case.write("web", ":2")[0].contains("tag: \"2\" # tested"));
}
