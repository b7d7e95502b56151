use super::*;
use crate::manifest::fixture::object;
use crate::source::{MemorySources, Sources};

struct Fixture(MemorySources, Vec<Cluster>);

impl Inputs for Fixture {
    fn documents(&self) -> &dyn Documents {
        &self.0
    }

    fn clusters(&self) -> &[Cluster] {
        &self.1
    }

    fn unreadable_clusters(&self) -> &[Node] {
        &[]
    }

    fn repository(&self, _: &Node) -> Result<PathBuf> {
        Ok("/r".into())
    }
}

const FILES: &str = "#- /r/apps/My_Web/a.yaml\n#- /r/apps/mail/deep/a.yaml\n#- /r/apps/old/a.yaml\n#- /r/apps/.git/a\n\
    #- /r/apps/.hidden/a.yaml\n#- /r/apps/file.yaml\n\
    #- /r/sites/eu/paris/site.yaml\ncity: {name: paris, size: 2}\nparts: [{part: a}, {part: b}]\n\
    #- /r/sites/us/site.yaml\n- city: {name: boston}\n- city: {name: austin}\n";

fn fixture(spec: &str) -> Fixture {
    let secret = |name: &str, ring: &str| {
        let labels = format!("{{argocd.argoproj.io/secret-type: cluster, ring: {ring}}}");
        let data = format!("data: {{server: aHR0cHM6Ly9h}}, stringData: {{name: {name}}}");
        let text = format!("{{apiVersion: v1, kind: Secret, metadata: {{name: s, labels: {labels}}}, {data}}}");
        Cluster::of_secret(&object(&text)).unwrap()
    };
    let files = MemorySources::new(&format!("{FILES}#- /r/set.yaml\nspec: {spec}\n"));
    Fixture(files, vec![secret("East_1", "prod"), secret("west", "test")])
}

fn run(fixture: &Fixture) -> Expansion {
    expand(&fixture.0.parsed("/r/set.yaml".as_ref(), crate::yaml::Dialect::Kubectl).unwrap().documents[0].root, fixture)
}

/// The names of the Applications, then each fault.
fn names(is_go: bool, generators: &str, name: &str) -> String {
    let spec =
        format!("{{goTemplate: {is_go}, generators: [{generators}], template: {{metadata: {{name: '{name}'}}}}}}");
    let Expansion { applications, faults } = run(&fixture(&spec));
    let names =
        applications.iter().map(|made| made.root.dig(&["metadata", "name"]).unwrap().text().unwrap().to_owned());
    let faults = faults.into_iter().map(|fault| match fault {
        Fault::Refused(finding) => format!("{}: {}", finding.code, finding.message),
        Fault::Unknown(gap) => format!("gap: {}", gap.reason),
    });
    names.chain(faults).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_flat_list_takes_only_strings_and_values() {
    assert_eq!(names(false, "{list: {elements: [{a: x, values: {b: z}}]}}", "{{a}}-{{values.b}}"), "x-z");
    assert!(names(false, "{list: {elements: [{a: 1}]}}", "{{a}}").starts_with("build-failed: without `goTemplate"));
    assert_eq!(names(true, "{list: {elements: [{a: 1}], elementsYaml: '[{a: 2}]'}}", "a{{.a}}"), "a1 a2");
}

#[test]
fn directories_match_one_level_and_no_hidden_folder() {
    let git = "{git: {directories: [{path: apps/old, exclude: true}, {path: 'apps/**'}]}}";
    assert_eq!(names(false, git, "{{path[0]}}.{{path.basenameNormalized}}"), "apps.my-web apps.mail");
    let prefixed = "{git: {pathParamPrefix: p, directories: [{path: '*/*/deep'}], values: {v: '{{.p.path.path}}'}}}";
    assert_eq!(names(true, prefixed, "{{.values.v}}"), "apps/mail/deep");
}

#[test]
fn file_patterns_cross_folders_and_a_file_may_be_a_list() {
    let git = "{git: {files: [{path: 'sites/*/site.yaml'}]}}";
    assert_eq!(names(false, git, "{{city.name}}-{{path.basename}}"), "paris-paris boston-us austin-us");
    assert_eq!(names(false, "{git: {files: [{path: '*paris*'}]}}", "{{parts.1.part}}{{city.size}}"), "b2");
}

#[test]
fn only_an_empty_selector_adds_the_local_cluster() {
    assert_eq!(names(false, "{clusters: {}}", "{{nameNormalized}}"), "east-1 west in-cluster");
    let prod = "{clusters: {selector: {matchLabels: {ring: prod}}, values: {v: '{{metadata.labels.ring}}'}}}";
    assert_eq!(names(false, prod, "{{values.v}}@{{server}}"), "prod@https://a");
    let mut unknown = fixture("{generators: [{clusters: {selector: {matchLabels: {a: b}}}}]}");
    unknown.1.clear();
    assert!(matches!(run(&unknown).faults[..], [Fault::Unknown(_)]));
}

#[test]
fn a_matrix_fills_its_second_generator_from_the_first() {
    let matrix = "{matrix: {generators: [{git: {files: [{path: sites/eu/*}]}}, \
                  {list: {elements: [], elementsYaml: '{{ .parts | toJson }}'}}]}}";
    assert_eq!(names(true, matrix, "{{.city.name}}-{{.part}}"), "paris-a paris-b");
    let clash = "{matrix: {generators: [{list: {elements: [{a: x}]}}, {list: {elements: [{a: z}]}}]}}";
    assert_eq!(names(true, clash, "{{.a}}"), "x");
    assert!(names(false, clash, "{{a}}").starts_with("build-failed: both generators"));
}

#[test]
fn a_merge_overrides_by_key_and_a_selector_filters() {
    let merge = "merge: {mergeKeys: [name], generators: [{clusters: {values: {dir: base}}}, \
                 {list: {elements: [{name: west, values.dir: own}, {name: gone, values.dir: x}]}}]}";
    let name = "{{nameNormalized}}/{{values.dir}}";
    assert_eq!(names(false, &format!("{{{merge}}}"), name), "east-1/base west/own in-cluster/base");
    assert_eq!(names(false, &format!("{{{merge}, selector: {{matchLabels: {{values.dir: own}}}}}}"), name), "west/own");
}

#[test]
fn a_generator_that_fails_spares_the_others() {
    let generators = "{scmProvider: {}}, {list: {elements: [{a: x}, {a: x}]}}";
    assert_eq!(
        names(false, generators, "{{a}}"),
        "x gap: the `scmProvider` generator needs a server, so its Applications are unknown \
         build-failed: this ApplicationSet makes two Applications named `x`"
    );
}

#[test]
fn the_generators_template_and_the_patch_lie_over_the_template() {
    let fixture = fixture(
        "\n  goTemplate: true\n  generators:\n  - list:\n      elements: [{tag: 'web:2'}]\n      \
         template: {metadata: {name: own}, spec: {project: ''}}\n  \
         template: {metadata: {name: a}, spec: {project: p, source: {path: x, directory: {recurse: true}}}}\n  \
         templatePatch: 'spec: {project: q, source: {directory: null, kustomize: {images: [{{ .tag | quote }}]}}}'",
    );
    let root = &run(&fixture).applications[0].root;
    let expected = "{metadata: {name: own}, spec: {project: p, source: {path: x, kustomize: {images: ['web:2']}}}}";
    assert_eq!(*root, crate::yaml::fixture::node(expected));
    let image = &root.dig(&["spec", "source", "kustomize", "images"]).unwrap().items()[0];
    assert_eq!(&fixture.0.text(image.span.file.path()).unwrap().text[image.span.range()], "'web:2'");
}

#[test]
fn too_many_applications_are_refused() {
    let list = |key: &str| {
        let elements: Vec<_> = (0..150).map(|number| format!("{{{key}: x{number}}}")).collect();
        format!("{{list: {{elements: [{}]}}}}", elements.join(", "))
    };
    let matrix = format!("{{matrix: {{generators: [{}, {}]}}}}", list("a"), list("b"));
    assert!(names(false, &matrix, "{{a}}{{b}}").starts_with("limit-exceeded"));
}
