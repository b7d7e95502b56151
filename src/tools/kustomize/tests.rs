//! What the real program cannot vouch for: places, causes, limits, delegation and replay.
//! Equal output is checked in `tests/real_tools/kustomize`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::builder::Job;
use super::external::build_or_delegate;
use super::{Cache, DefaultOrder, Input, LoadRestriction, Outcome, Supplied, print, read_kustomization, references};
use crate::source::{Code, FileId, MemorySources, SourceText, Sources, Span};
use crate::tools::{Invocation, ProgramError, Programs};
use crate::yaml::fixture::path;
use crate::yaml::{Dialect, Documents, Node, Strictness};

/// Prints this text, or is not allowed to run.
struct Installed(Option<&'static str>);

impl Programs for Installed {
    fn run(&self, _: &Invocation) -> Result<Arc<SourceText>, ProgramError> {
        self.0.map(|text| Arc::new(SourceText::new(FileId::STDIN, text.into()))).ok_or(ProgramError::NotAllowed)
    }
}

fn build_with(files: &str, installed: &Installed) -> Outcome {
    let job =
        Job { input: Input::Folder(Path::new("/top")), overlay: None, configurations: &[], cache: &Cache::default() };
    build_or_delegate(job, &MemorySources::new(files), installed)
}

fn build(files: &str) -> Outcome {
    build_with(files, &Installed(None))
}

/// `file:line`.
fn place(files: &str, span: Span) -> String {
    let source = MemorySources::new(files).text(span.file.path()).unwrap();
    format!("{}:{}", span.file.path().display(), source.position(span.start as usize).line)
}

const PROJECT: &str = "\
#- /top/kustomization.yaml
resources: [../base]
namePrefix: prod-
images: [{name: web, newTag: '2'}]
patches:
- target: {labelSelector: tier=front}
  patch: |
    - op: add
      path: /spec/hostname
      value: front
#- /base/kustomization.yaml
resources: [pod.yaml, service.yaml]
commonLabels: {app: shop}
configMapGenerator: [{name: settings, literals: [a=b]}]
replacements:
- source: {kind: Service, fieldPath: spec.ports.0.port}
  targets: [{select: {kind: Pod}, fieldPaths: [spec.containers.0.ports.0.containerPort]}]
#- /base/service.yaml
{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 80}]}}
#- /base/pod.yaml
apiVersion: v1
kind: Pod
metadata: {name: web, labels: {tier: front}}
spec:
  containers:
  - {name: app, image: 'web:1', ports: [{containerPort: 1}], envFrom: [{configMapRef: {name: settings}}]}
";

#[test]
fn an_overlay_renames_hashes_and_repairs_references() {
    let output = print(&build(PROJECT).objects);
    assert!(output.starts_with("apiVersion: v1\ndata:\n  a: b\nkind: ConfigMap\n"), "{output}");
    assert_eq!(output.matches("name: prod-settings-4h2mbtbbt6\n").count(), 2);
    assert!(output.contains("image: web:2\n") && output.contains("containerPort: 80\n"));
}

#[test]
fn every_value_knows_the_line_that_set_it() {
    let outcome = build(PROJECT);
    let pod = &outcome.objects[2];
    let fields = [
        "metadata.name",
        "metadata.labels.app",
        "spec.hostname",
        "spec.containers[0].image",
        "spec.containers[0].name",
    ];
    assert_eq!(
        fields.map(|field| place(PROJECT, pod.locate(&path(field)))),
        [
            "/top/kustomization.yaml:2",
            "/base/kustomization.yaml:2",
            "/top/kustomization.yaml:9",
            "/top/kustomization.yaml:3",
            "/base/pod.yaml:6"
        ]
    );
    let causes: Vec<_> = pod.changes_at(&path("metadata.name")).map(|change| change.cause.label.clone()).collect();
    assert_eq!(causes, ["namePrefix: prod-"]);
}

#[test]
fn a_refusal_names_its_line_and_cause_and_spares_the_rest() {
    for (old, new, at, cause) in [
        ("namePrefix", "namePrefx", "/top/kustomization.yaml:2", "unknown field `namePrefx`"),
        ("'2'", "2", "/top/kustomization.yaml:3", "`newTag` takes a string"),
        ("/spec/hostname", "/spec/a/b", "/top/kustomization.yaml:8", "`add /spec/a/b` leads through a field"),
        ("[../base]", "[../base/pod.yaml]", "/top/kustomization.yaml:1", "outside this kustomization's folder"),
        ("service.yaml]", "service.yaml, gone.yaml]", "/base/kustomization.yaml:1", "cannot read `gone.yaml`"),
        ("service.yaml]", "service.yaml, ../top]", "/base/kustomization.yaml:1", "a cycle"),
        ("kind: Service, fieldPath", "kind: Job, fieldPath", "/base/kustomization.yaml:5", "selects no object"),
        ("a=b", "hunter2", "/base/kustomization.yaml:3", "a literal must have the form KEY=VALUE"),
    ] {
        let files = PROJECT.replace(old, new);
        let Outcome { findings, objects, .. } = build(&files);
        assert_eq!(
            (findings.len(), findings[0].code, place(&files, findings[0].span).as_str()),
            (1, Code::BuildFailed, at)
        );
        assert!(findings[0].message.contains(cause), "{findings:?}");
        assert_eq!(objects.is_empty(), matches!(old, "namePrefix" | "[../base]"));
    }
}

#[test]
fn a_target_that_matches_nothing_is_a_remark() {
    let outcome = build(&PROJECT.replace("tier=front", "tier=back"));
    assert_eq!((outcome.findings.len(), outcome.remarks[0].code), (0, Code::UnusedRule));
}

#[test]
fn growth_without_end_stops_at_a_limit() {
    let chain = (0..70).map(|n| format!("#- /d{n}/kustomization.yaml\nresources: [../d{}]\n", n + 1));
    let deep = chain.fold("#- /top/kustomization.yaml\nresources: [../d0]\n".to_owned(), |all, file| all + &file);
    let copies = (0..40).map(|n| format!("    - {{op: copy, from: /spec, path: /spec/c{n}}}\n")).collect::<String>();
    let doubling = PROJECT.replace("    - op: add\n", &(copies + "    - op: add\n"));
    let long_spec =
        format!("labels: [{{pairs: {{a: b}}, fields: [{{path: a{}, create: true}}]}}]", "/a".repeat(30_000));
    let long_target = format!("spec{}], options: {{create: true}}}}]\n# ", ".b".repeat(30_000));
    let long_pointer = "/a".repeat(30_000);
    let long_paths = [
        PROJECT.replace("namePrefix: prod-", &long_spec),
        PROJECT.replace("spec.containers.0.ports", &long_target),
        PROJECT.replace("/spec/hostname", &long_pointer),
    ];
    for files in [deep, doubling].into_iter().chain(long_paths) {
        assert_eq!(build(&files).findings[0].code, Code::LimitExceeded);
    }
}

#[test]
fn bases_that_double_stop_at_a_limit_and_leave_nothing_to_check() {
    let object = format!("{{kind: A, metadata: {{name: a}}, text: {}}}", "x".repeat(1 << 20));
    let mut files = format!(
        "#- /top/kustomization.yaml\nresources: [../d40]\n#- /d0/kustomization.yaml\nresources: [a.yaml]\n#- /d0/a.yaml\n{object}\n"
    );
    for level in 1..=40 {
        files += &format!("#- /d{level}/kustomization.yaml\nresources: [../a{level}, ../b{level}]\n");
        for side in ["a", "b"] {
            files += &format!(
                "#- /{side}{level}/kustomization.yaml\n{{namePrefix: {side}, resources: [../d{}]}}\n",
                level - 1
            );
        }
    }
    let Outcome { findings, objects, .. } = build(&files);
    assert_eq!((findings.len(), findings[0].code, objects.len()), (1, Code::LimitExceeded, 0));
}

#[test]
fn folded_text_that_kustomize_changes_is_printed_so_and_warned_of() {
    let files = "#- /top/kustomization.yaml\nresources: [a.yaml]\n#- /top/a.yaml\nkind: A\nmetadata: {name: a}\n\
                 plain: >\n  one\n  line\nrule: >-\n  all(\n    ready\n  )\n";
    let Outcome { objects, remarks, .. } = build(files);
    assert_eq!(objects[0].root().text_of("rule"), Some("all(\n\n  ready\n)"));
    let warnings: Vec<_> = remarks.iter().map(|remark| (remark.code, place(files, remark.span))).collect();
    assert_eq!(warnings, [(Code::AlteredText, "/top/a.yaml:6".to_owned())]);
}

fn build_cached(folder: &str, sources: &MemorySources, cache: &Cache) -> Outcome {
    let job = Job { input: Input::Folder(Path::new(folder)), overlay: None, configurations: &[], cache };
    build_or_delegate(job, sources, &Installed(None))
}

#[test]
fn overlays_share_the_objects_that_they_leave_alone() {
    let overlay = |name| {
        format!("#- /{name}/kustomization.yaml\nresources: [../base]\nimages: [{{name: web, newTag: {name}}}]\n")
    };
    let sources = MemorySources::new(&[PROJECT, &overlay("a"), &overlay("b")].concat());
    let cache = Cache::default();
    let [a, b] = ["/a", "/b"].map(|folder| build_cached(folder, &sources, &cache).objects);
    assert_eq!((a[1].kind(), a[2].kind()), ("Service", "Pod"));
    assert!(Arc::ptr_eq(&a[1], &b[1]) && a[2] != b[2]);
    assert!(a[2].labels().unwrap().shares(b[2].labels().unwrap()));
}

/// Folders that include each other at random, cycles too, are built in turn through one cache.
#[test]
fn a_cached_build_equals_a_fresh_one() {
    const FIELDS: [&str; 12] = [
        "namePrefix: p-",
        "namespace: east",
        "images: [{name: web, newTag: '2'}]",
        "configurations: [fields.yaml]",
        "commonLabels: {a: b}",
        "buildMetadata: [originAnnotations]",
        "buildMetadata: [managedByLabel]",
        "openapi: {path: schema.yaml}",
        "patches: [{path: patch.yaml, target: {kind: Pod}}]",
        "patches: [{path: patch.yaml, target: {kind: Job}}]",
        "components: [../component]",
        "misspelt: true",
    ];
    let mut rng = fastrand::Rng::with_seed(11);
    let mut whole = 0;
    for _ in 0..60 {
        let mut files = "#- /component/kustomization.yaml\n{kind: Component, nameSuffix: -c}\n".to_owned();
        for at in 0..5 {
            let base = if rng.u8(..12) == 0 { Some(rng.usize(..5)) } else { (at > 0).then(|| rng.usize(..at.max(1))) };
            let fields = [0..5, 5..10, 0..12]
                .map(|range| FIELDS[rng.usize(range)])
                .map(|field| if rng.bool() { field } else { "" });
            let kind = rng.choice(["Pod", "Pod", "Thing"]).unwrap();
            files += &format!(
                "#- /d{at}/kustomization.yaml\nresources: [own.yaml, {}]\n{}\n\
                 #- /d{at}/own.yaml\n{{apiVersion: v1, kind: {kind}, metadata: {{name: n{at}}}, spec: {{runner: web, \
                 serviceAccountName: s0, containers: [{{name: a, image: db}}]}}}}\n---\n\
                 {{apiVersion: v1, kind: ServiceAccount, metadata: {{name: s{at}, annotations: {{count: 1}}}}}}\n\
                 #- /d{at}/fields.yaml\nimages: [{{path: spec/runner}}]\n#- /d{at}/schema.yaml\ndefinitions: {{}}\n\
                 #- /d{at}/patch.yaml\n{{kind: Pod, metadata: {{name: any}}, spec: {{containers: [{{name: b, image: web}}]}}}}\n",
                base.map(|base| format!("../d{base}")).unwrap_or_default(),
                fields.join("\n"),
            );
        }
        let (sources, cache) = (MemorySources::new(&files), Cache::default());
        for _ in 0..6 {
            let folder = format!("/d{}", rng.usize(..5));
            let (cached, fresh) =
                (build_cached(&folder, &sources, &cache), build_cached(&folder, &sources, &Cache::default()));
            whole += usize::from(fresh.findings.is_empty());
            assert_eq!(
                (cached.objects, cached.findings, cached.remarks),
                (fresh.objects, fresh.findings, fresh.remarks),
                "{folder} of {files}"
            );
        }
    }
    assert!((150..345).contains(&whole), "{whole}");
}

#[test]
fn what_needs_another_program_is_named_or_handed_over() {
    let files = "#- /top/kustomization.yaml\nresources: ['https://token@git.test/shop']\nhelmCharts: [{name: redis, repo: 'oci://hub.test'}]\n\
                 transformers: ['{apiVersion: tools.test/v1, kind: Stamp, metadata: {name: s}}']";
    let messages: Vec<_> = build(files).gaps.into_iter().map(|gap| gap.reason).collect();
    assert_eq!(
        messages,
        [
            "`https://git.test/shop` must be fetched from the network, so it is left out",
            "the chart `redis` from oci://hub.test is not fetched, so it is left out",
            "tools.test/v1 Stamp s is a plugin, which runs a program, so it is left out",
        ]
    );
    let delegated = build_with(files, &Installed(Some("{kind: Pod, metadata: {name: fetched}}")));
    assert_eq!((delegated.findings.len(), delegated.objects[0].name()), (0, "fetched"));
}

#[test]
fn references_are_the_local_paths() {
    let files = "#- /top/kustomization.yaml\nresources: [../base, 'https://git.test/a']\npatches: [{path: p.yaml}]\n\
                 secretGenerator: [{files: [key=tls/key.pem]}]";
    assert_eq!(
        references(Path::new("/top"), &MemorySources::new(files)),
        ["/base", "/top/p.yaml", "/top/tls/key.pem"].map(PathBuf::from)
    );
}

const SOURCE: &str = "\
#- /repo/app/kustomization.yaml
resources: [pod.yaml, ../shared/namespace.yaml]
colour: blue
#- /repo/app/pod.yaml
{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: 'web:1'}]}}
#- /repo/shared/namespace.yaml
{apiVersion: v1, kind: Namespace, metadata: {name: shop}}
#- /repo/spec.yaml
images:
- {name: web, newTag: '2'}
";

fn build_input(input: Input<'_>, files: &str) -> Outcome {
    build_or_delegate(
        Job { input, overlay: None, configurations: &[], cache: &Cache::default() },
        &MemorySources::new(files),
        &Installed(None),
    )
}

fn spec_of_source() -> Node {
    let file = MemorySources::new(SOURCE).parsed(Path::new("/repo/spec.yaml"), Dialect::Kubectl).unwrap();
    file.documents[0].root.clone()
}

#[test]
fn a_supplied_kustomization_keeps_its_places_and_follows_its_options() {
    let folder = Path::new("/repo/app");
    let mut kustomization = read_kustomization(folder, &MemorySources::new(SOURCE)).unwrap().unwrap();
    kustomization.as_map_mut().unwrap().insert("images", spec_of_source().get("images").unwrap().clone());
    let flux = Supplied {
        folder,
        kustomization: &kustomization,
        strictness: Strictness::Lenient,
        restriction: LoadRestriction::Within(Path::new("/repo")),
        order: DefaultOrder::AsLoaded,
    };
    let build = |supplied: Supplied<'_>| build_input(Input::Supplied(&supplied), SOURCE);
    let pod = &build(flux).objects[0];
    assert_eq!(place(SOURCE, pod.locate(&path("spec.containers[0].image"))), "/repo/spec.yaml:2");
    assert_eq!(build(Supplied { order: DefaultOrder::Legacy, ..flux }).objects[0].kind(), "Namespace");
    for (supplied, cause) in [
        (Supplied { strictness: Strictness::Exact, ..flux }, "unknown field `colour`"),
        (Supplied { restriction: LoadRestriction::RootOnly, ..flux }, "outside this kustomization's folder"),
        (Supplied { restriction: LoadRestriction::Within(folder), ..flux }, "outside the source"),
    ] {
        assert!(build(supplied).findings[0].message.contains(cause), "{cause}");
    }
    assert_eq!(read_kustomization(Path::new("/repo"), &MemorySources::new(SOURCE)), Ok(None));
}

#[test]
fn a_kustomization_runs_over_built_objects() {
    let objects = build(PROJECT).objects;
    let kustomization = crate::yaml::fixture::node("images: [{name: web, newTag: '3'}]");
    let over = build_input(
        Input::Over { objects: &objects, kustomization: &kustomization, order: DefaultOrder::AsLoaded },
        "",
    );
    assert_eq!(print(&over.objects), print(&objects).replace("web:2", "web:3"));
}

/// Whether the edits could be replayed. If so, the result is held to a fresh build, places and causes included.
fn replays(before: &Outcome, files: &str, file: &str) -> bool {
    let edited = MemorySources::new(files).parsed(Path::new(file), Dialect::Kustomize).unwrap();
    let Some(rebuilt) = before.replay.as_ref().unwrap().file(&edited) else { return false };
    let mut objects = before.objects.clone();
    for rebuilt in rebuilt {
        objects[rebuilt.position] = rebuilt.object;
    }
    let fresh = build(files);
    assert_eq!((objects, Vec::new(), &before.remarks), (fresh.objects, fresh.findings, &fresh.remarks), "{files}");
    true
}

#[test]
fn a_replay_declines_edits_that_reach_other_objects() {
    let before = build(PROJECT);
    let edit = |old, new, file| replays(&before, &PROJECT.replace(old, new), file);
    assert!(
        edit("'web:1'", "'db:1'", "/base/pod.yaml") && edit("{name: settings}}", "{name: other}}", "/base/pod.yaml")
    );
    assert!(!edit("{name: web, labels", "{name: shop, labels", "/base/pod.yaml"));
    assert!(!edit("{tier: front}", "{tier: back}", "/base/pod.yaml"));
    assert!(!edit("port: 80", "port: 81", "/base/service.yaml"));
}

#[test]
fn a_replay_equals_a_fresh_build_after_any_keystroke() {
    let sides = "#- /top/kustomization.yaml\nresources: [../a, ../b]\n#- /b/kustomization.yaml\nresources: [../base]\nnamespace: b\n";
    let project = PROJECT.replace("#- /top/", &format!("{sides}#- /a/"));
    let (before, start) = (build(&project), project.find("apiVersion: v1\nkind: Pod").unwrap());
    let mut rng = fastrand::Rng::with_seed(7);
    let mut replayed = 0;
    for _ in 0..300 {
        let (mut files, at) = (project.clone(), rng.usize(start..project.len()));
        files.replace_range(at..at + rng.usize(..2), rng.choice(["", "x", "1", " ", "\n", "#"]).unwrap());
        replayed += usize::from(replays(&before, &files, "/base/pod.yaml"));
    }
    assert!((50..250).contains(&replayed), "{replayed}");
}
