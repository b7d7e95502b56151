//! Random stacks of bases, components and overlays.

use std::fmt::Write;

use fastrand::Rng;

use super::objects::{KINDS, NAMES, expand, object};

const TARGET: &str = "{<kind: <Deployment|Pod|ConfigMap|Service|Rollout>|name: <@|web.*|.*db>|labelSelector: '<tier=front|tier notin (front)|!ring>'|\
                      kind: Deployment, namespace: <default|east>|annotationSelector: note|group: apps, version: v1>}";

const OPERATION: &str = "{op: <add, path: /metadata/annotations/added, value: <a|1|yes>|replace, path: /extra, value: <[1, 2]|{a: null}|1.50>|\
                         copy, from: /metadata/name, path: /copied|replace, path: /metadata/labels, value: {tier: back}|\
                         add, path: /extra, value: 'on'}, {op: move, from: /extra, path: /moved>}";

const GENERATOR: &str = "<|, literals: [<a=1|k=\"v\"|b=x y>]><|, files: [<|other=>data.txt]><|, envs: [data.env]>\
                         <||, options: {<disableNameSuffixHash: true|labels: {ring: a}|immutable: true>}>";

/// Fields of a kustomization, each with how many times in ten it is there.
const FIELDS: [(u8, &str); 13] = [
    (4, "namePrefix: <a-|b->"),
    (3, "nameSuffix: <-x|-y>"),
    (4, "namespace: <east|west|default>"),
    (2, "commonLabels: {<ring|tier>: <a|'1'>}"),
    (
        3,
        "labels: [{pairs: {ring: <b|c>}<|, includeSelectors: true|, includeTemplates: true><||, fields: [{path: spec/own, create: true}]>}]",
    ),
    (2, "commonAnnotations: {<note|owner>: <a|'true'|$(NAME)>}"),
    (
        4,
        "images: [{name: <nginx|.*nginx|redis>, <newTag: '2'|newName: redis|digest: 'sha256:ab'|tagSuffix: -s>}<|, {name: redis, newTag: z}>]",
    ),
    (1, "generatorOptions: {<disableNameSuffixHash: true|annotations: {made: here}>}"),
    (2, "configurations: [fields.yaml]"),
    (2, "sortOptions: <{order: fifo}|{order: legacy, legacySortOptions: {orderFirst: [Pod], orderLast: [Secret]}}>"),
    (1, "buildMetadata: [<originAnnotations|transformerAnnotations|managedByLabel>]"),
    (2, "transformers: [transformer.yaml]"),
    (1, "patchesJson6902: [{target: {name: @}, path: operations.yaml}]"),
];

const FIELD_SPECS: &str = "<nameReference: [{kind: <ConfigMap|Secret>, fieldSpecs: [{kind: Rollout, path: spec/template/spec/containers/envFrom/configMapRef/name}]}]|\
                           commonLabels: [{kind: Rollout, path: spec/<selector/matchLabels|template/metadata/labels>, create: true}]|\
                           namePrefix: [{kind: Pod, path: spec/containers/name}]|namespace: [{path: spec/home, create: true}]>";

const TRANSFORMER: &str = "{apiVersion: builtin, <\
    kind: PrefixSuffixTransformer, metadata: {name: t}, <prefix: t-|suffix: -t>, fieldSpecs: [{<|kind: Secret, >path: metadata/name}]|\
    kind: NamespaceTransformer, metadata: {name: t, namespace: north}, unsetOnly: <true|false>, setRoleBindingSubjects: <none|allServiceAccounts>|\
    kind: LabelTransformer, metadata: {name: t}, labels: {by: <plugin|7>}, fieldSpecs: [{path: metadata/labels, create: <true|false>}]|\
    kind: ImageTagTransformer, metadata: {name: t}, imageTag: {name: nginx, newTag: t}>}";

/// An object that has been written, by which later fields can name it.
#[derive(Clone)]
struct Known {
    kind: (&'static str, &'static str, &'static str),
    name: &'static str,
    /// Empty, or the field with a comma before it.
    namespace: String,
}

struct Author<'a> {
    rng: &'a mut Rng,
    files: String,
    known: Vec<Known>,
    has_var: bool,
}

impl Author<'_> {
    fn file(&mut self, path: &str, text: &str) {
        write!(self.files, "#- {path}\n{text}\n").unwrap();
    }

    fn sometimes(&mut self, in_ten: u8) -> bool {
        self.rng.u8(..10) < in_ten
    }

    fn objects(&mut self, count: usize) -> String {
        let mut documents = Vec::new();
        for _ in 0..count {
            let (kind, name) = (self.rng.choice(KINDS).unwrap(), self.rng.choice(NAMES).unwrap());
            if !self.known.iter().any(|known| (known.kind, known.name) == (kind, name)) {
                let namespace = expand(self.rng, "<||||, namespace: east|, namespace: default>");
                documents.push(object(self.rng, kind, &format!("name: {name}{namespace}"), false));
                self.known.push(Known { kind, name, namespace });
            }
        }
        documents.join("\n---\n")
    }

    fn generator(&mut self, kind: (&'static str, &'static str, &'static str)) -> String {
        let name = self.rng.choice(NAMES).unwrap();
        let place = match self.known.iter().find(|known| (known.kind, known.name) == (kind, name)) {
            Some(known) => format!("{}, behavior: <merge|replace>", known.namespace),
            None => String::new(),
        };
        self.known.push(Known { kind, name, namespace: String::new() });
        format!(
            "{}Generator: [{{name: {name}{place}{GENERATOR}}}]",
            if kind.1 == "Secret" { "secret" } else { "configMap" }
        )
    }

    /// The fields that name a known object.
    fn aimed_fields(&mut self, folder: &str) -> Vec<String> {
        let Some(Known { kind, name, namespace }) = self.rng.choice(self.known.clone()) else { return Vec::new() };
        let patch = object(self.rng, kind, &format!("name: {name}{namespace}"), true);
        self.file(&format!("{folder}/patch.yaml"), &patch);
        let id = format!("kind: {}, name: {name}", kind.1);
        let mut fields = vec![
            (
                5,
                format!(
                    "patches: [<{{path: patch.yaml}}|{{path: patch.yaml, target: {{kind: {}}}<||, options: {{allowNameChange: false}}>}}|{{path: operations.yaml, target: {TARGET}}}|\
                 {{target: {{{id}}}, patch: '<- {{op: replace, path: /metadata/name, value: renamed}}|{{kind: Any, metadata: {{name: any}}, $patch: delete}}>'}}>]",
                    kind.1
                ),
            ),
            (1, "patchesStrategicMerge: [patch.yaml]".to_owned()),
            (
                2,
                format!(
                    "replacements: [{{source: {{{id}<|, options: {{delimiter: '-'}}>}}, targets: [{{select: {TARGET}<|, reject: [{TARGET}]>, \
                 fieldPaths: [<metadata.annotations.from|'list.[name=a].b'|list.0.c>], options: {{create: true<|, delimiter: /, index: <-1|0|3>>}}}}]}}]"
                ),
            ),
            (if kind.1 == "Deployment" { 8 } else { 0 }, format!("replicas: [{{name: {name}, count: 4}}]")),
        ];
        if !self.has_var && self.sometimes(2) {
            self.has_var = true;
            fields.push((10, format!("vars: [{{name: NAME, objref: {{apiVersion: {}, {id}}}}}]", kind.0)));
        }
        fields.into_iter().filter(|(in_ten, _)| self.sometimes(*in_ten)).map(|(_, field)| field).collect()
    }

    fn kustomization(&mut self, folder: &str, head: &str, objects: usize) {
        let objects = self.objects(objects);
        let mut fields = vec![head.to_owned()];
        for kind in KINDS.into_iter().filter(|kind| matches!(kind.1, "ConfigMap" | "Secret")) {
            if self.sometimes(3) {
                fields.push(self.generator(kind));
            }
        }
        fields.extend(self.aimed_fields(folder));
        fields
            .extend(FIELDS.iter().filter(|(in_ten, _)| self.sometimes(*in_ten)).map(|(_, field)| (*field).to_owned()));
        let fields = fields.join("\n");
        let operations = format!("# JSON patch\n[{OPERATION}]");
        self.file(&format!("{folder}/objects.yaml"), &objects);
        for (name, template) in [
            ("kustomization.yaml", fields.as_str()),
            ("operations.yaml", &operations),
            ("fields.yaml", FIELD_SPECS),
            ("transformer.yaml", TRANSFORMER),
            (
                "data.txt",
                "<one line|two\n  lines|a line that is long enough to be folded once it is encoded as base64>",
            ),
            ("data.env", "# comment\nE=<1|'q'|>"),
        ] {
            if name == "kustomization.yaml" || fields.contains(name) {
                let text = expand(self.rng, template);
                self.file(&format!("{folder}/{name}"), &text);
            }
        }
    }
}

/// A base, perhaps reached twice or with a component, under the overlay `top`.
pub fn project(rng: &mut Rng) -> String {
    let mut author = Author { rng, files: String::new(), known: Vec::new(), has_var: false };
    let shape = author.rng.u8(..4);
    // A var cannot be declared twice, as it would be through both sides.
    author.has_var = shape == 0;
    author.kustomization("base", "resources: [objects.yaml]", 14);
    let head = match shape {
        0 => {
            for side in ["left", "right"] {
                let difference =
                    expand(author.rng, &format!("<namePrefix: {side}-|nameSuffix: -{side}><|\nnamespace: {side}>"));
                author.file(&format!("{side}/kustomization.yaml"), &format!("resources: [../base]\n{difference}"));
            }
            author.known.clear();
            "resources: [../left, ../right, objects.yaml]"
        }
        1 => {
            author.kustomization("part", "kind: Component\nresources: [objects.yaml]", 2);
            "resources: [../base, objects.yaml]\ncomponents: [../part]"
        }
        _ => "resources: [objects.yaml, ../base]",
    };
    author.kustomization("top", head, 3);
    author.files
}

/// Many workloads, each with two merge patches of its own.
pub fn merge_project(rng: &mut Rng) -> String {
    let (mut objects, mut patches) = (String::new(), String::new());
    for (index, kind) in KINDS.into_iter().take(6).enumerate() {
        let identity = format!("name: n{index}");
        writeln!(objects, "---\n{}", object(rng, kind, &identity, false)).unwrap();
        writeln!(patches, "---\n{}\n---\n{}", object(rng, kind, &identity, true), object(rng, kind, &identity, true))
            .unwrap();
    }
    let field = expand(rng, "<patches: [{path: patches.yaml}]|patchesStrategicMerge: [patches.yaml]>");
    format!(
        "#- top/kustomization.yaml\nresources: [objects.yaml]\n{field}\n#- top/objects.yaml\n{objects}#- top/patches.yaml\n{patches}"
    )
}
