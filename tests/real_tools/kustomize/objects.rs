//! Random objects as YAML in flow style. Few names are in use, so that references and patches meet.

use fastrand::Rng;

pub const NAMES: [&str; 3] = ["web", "db", "web-2"];

/// Expands each `<a|b|c>` to one of its choices, innermost first, and `@` to a name.
pub fn expand(rng: &mut Rng, template: &str) -> String {
    let mut text = template.to_owned();
    while let Some(start) = text.rfind('<') {
        let end = start + text[start..].find('>').unwrap();
        let choice = rng.choice(text[start + 1..end].split('|').collect::<Vec<_>>()).unwrap().to_owned();
        text.replace_range(start..=end, &choice);
    }
    let mut parts = text.split('@');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, part| text + rng.choice(NAMES).unwrap() + part)
}

const PORT: &str = "<80|80|53><||, protocol: TCP|, protocol: UDP><|, name: @>";
const VALUE: &str = "<a|'1'|\"yes\"|on|$(NAME)|x-$(NAME)|$$(NAME)>";

/// A pod spec. As a `patch` it may also hold directives and nulls.
pub fn pod_spec(rng: &mut Rng, patch: bool) -> String {
    let (directive, gone) = if patch { ("<|||||, $patch: delete|, $patch: replace>", "|null") } else { ("", "") };
    let list_directive = if patch { "<||||||{$patch: replace}, >" } else { "" };
    let env = format!(
        "{{name: <A|B|C>, <value: <{VALUE}{gone}>|valueFrom: {{<secretKeyRef|configMapKeyRef>: {{name: @, key: k}}}}>{directive}}}"
    );
    let port = format!("{{containerPort: {PORT}{directive}}}");
    let container = |name: &str| {
        format!(
            "{{name: {name}<|, image: '<nginx|nginx:1|host:5000/nginx|redis:7>'><|, args: <[{VALUE}]|[]{gone}>>\
             <|, env: [{list_directive}{env}<|, {env}><|, {env}>]><|, ports: [{port}<|, {port}>]>\
             <|, envFrom: [{{<secretRef|configMapRef>: {{name: @}}}}]>\
             <|, resources: <{{limits: {{cpu: <1|'2'|500m{gone}>{directive}}}}}|{{}}|null|>>{directive}}}"
        )
    };
    let volume = format!(
        "{{name: <v|w>, <configMap: {{name: @}}|secret: {{secretName: @}}|emptyDir: <{{}}{gone}>>{directive}}}"
    );
    let template = format!(
        "{{containers: [{list_directive}{}<|, {}>]<||, initContainers: <[{}]|null|[]>><|, serviceAccountName: @>\
         <|, volumes: [{list_directive}{volume}<|, {volume}>]><|, imagePullSecrets: <[{{name: @}}]|[]{gone}>>}}",
        container("<app|app|side>"),
        container("proxy"),
        container("init"),
    );
    expand(rng, &template)
}

/// The `apiVersion`, the kind and the rest of an object, in which `POD` stands for a pod spec.
pub const KINDS: [(&str, &str, &str); 14] = [
    ("apps/v1", "Deployment", "spec: {<|replicas: 1, >template: {<|metadata: {labels: {app: @}}, >spec: POD}}"),
    (
        "apps/v1",
        "StatefulSet",
        "spec: {serviceName: @, template: {spec: POD}<|, volumeClaimTemplates: <[{spec: {}}]|null>>}",
    ),
    ("batch/v1", "CronJob", "spec: {jobTemplate: {spec: {template: {spec: POD}}}}"),
    ("v1", "Pod", "spec: POD"),
    ("argoproj.io/v1alpha1", "Rollout", "spec: {<|selector: {matchLabels: {a: b}}, >template: {spec: POD}}"),
    ("v1", "Service", "spec: {ports: [{port: <80|53><|, protocol: TCP>}]<|, selector: {app: @}>}"),
    ("v1", "ConfigMap", "data: {k: <v|'1'|2001-01-02>}"),
    ("v1", "Secret", "stringData: {k: v}"),
    ("v1", "ServiceAccount", "imagePullSecrets: [{name: @}]"),
    ("rbac.authorization.k8s.io/v1", "Role", "rules: [{resourceNames: [@, @]}]"),
    ("rbac.authorization.k8s.io/v1", "ClusterRole", "rules: [{resourceNames: [@]}]"),
    (
        "rbac.authorization.k8s.io/v1",
        "RoleBinding",
        "roleRef: {<|apiGroup: rbac.authorization.k8s.io, >kind: <Role|ClusterRole>, name: @}, \
         subjects: [{kind: <ServiceAccount|User>, name: <@|default><|, namespace: <default|east|west>>}]",
    ),
    ("autoscaling/v2", "HorizontalPodAutoscaler", "spec: {scaleTargetRef: {kind: Deployment, name: @}}"),
    (
        "admissionregistration.k8s.io/v1",
        "ValidatingWebhookConfiguration",
        "webhooks: [{name: a, clientConfig: {service: {name: @<|, namespace: <default|east>>}}}]",
    ),
];

/// `identity` is what its metadata starts with.
pub fn object(rng: &mut Rng, (api_version, kind, body): (&str, &str, &str), identity: &str, patch: bool) -> String {
    let more = "<|, labels: {tier: <front|back>}><||, annotations: <{note: <a|1|true|$(NAME)>}|{}>><|||, finalizers: [<a|b>, c]>";
    let text = format!("{{apiVersion: {api_version}, kind: {kind}, metadata: {{{identity}{more}}}, {body}}}");
    expand(rng, &text).replace("POD", &pod_spec(rng, patch))
}

/// One object full of awkward keys and strings.
pub fn text_project(rng: &mut Rng) -> String {
    const PIECES: [&str; 40] = [
        " ",
        " ",
        " ",
        " ",
        "  ",
        "\n",
        "\n\n",
        "\t",
        "\r",
        "word",
        "longer-word",
        "a",
        "B",
        "é",
        "日本",
        "😀",
        ":",
        "#",
        "-",
        "?",
        "'",
        "\"",
        "\\",
        "[",
        "{",
        ",",
        "*",
        "|",
        "0",
        "1",
        "10",
        "07",
        ".",
        "_",
        "e3",
        "no",
        "null",
        "~",
        "2001-01-02",
        "---",
    ];
    let mut text = |lengths: [usize; 3]| {
        let (length, range) = (rng.choice(lengths).unwrap(), rng.choice([3..12, 0..40, 9..40]).unwrap());
        let pieces = (0..length).map(|_| PIECES[rng.usize(range.clone())]);
        let is_prose = length > 20 && range.start == 3;
        pieces.filter(|piece| !is_prose || !piece.contains(['\n', '\t', '\r'])).collect::<String>()
    };
    let mut entries = Vec::new();
    for _ in 0..100 {
        entries.push(serde_json::json!({text([1, 3, 60]): text([2, 4, 90]), text([1, 2, 2]): [text([1, 3, 60])]}));
    }
    let object = serde_json::json!({"kind": "Text", "metadata": {"name": "a"}, "entries": entries});
    // The fixture's own file marker must not occur.
    format!(
        "#- top/kustomization.yaml\nresources: [a.json]\n#- top/a.json\n{}\n",
        object.to_string().replace("#-", "#\\u002d")
    )
}

/// Folded texts in the places where kustomize treats them differently, under transforms that print them or not.
pub fn folded_project(rng: &mut Rng) -> String {
    const LINES: [&str; 10] =
        ["word", "word", "two words", "  indented", " one", "", "", "\ttab", "é # x", "<end |😀|a|b>"];
    let mut entries = |indent: usize, keys: &[&str]| {
        let margin = " ".repeat(indent);
        let mut text = String::new();
        for key in keys {
            text += &format!("{margin}{key}: >2{}\n", rng.choice(["", "-", "+"]).unwrap());
            for _ in 0..rng.usize(1..6) {
                // kustomize cannot read back a text that starts with a tab.
                let is_first = text.ends_with(">2\n") || text.ends_with("2-\n") || text.ends_with("2+\n");
                let line = rng.choice(LINES).filter(|line| !(is_first && line.starts_with('\t'))).unwrap_or("word");
                text += &if line.is_empty() { "\n".to_owned() } else { format!("{margin}  {}\n", expand(rng, line)) };
            }
        }
        text
    };
    let mut object = |keys: &[&str]| {
        let (annotations, labels, data) = (entries(4, &["note"]), entries(4, &["label"]), entries(2, keys));
        format!("kind: ConfigMap\nmetadata:\n  annotations:\n{annotations}  labels:\n{labels}  name: a\ndata:\n{data}")
    };
    let own = object(&["a", "b", "c", "d", "e", "f", "g", "h"]) + "  plain: x\n  quoted: 'x'\napiVersion: v1\n";
    let patch = object(&["a", "new", "plain", "quoted"]) + "apiVersion: v1\n";
    let json_patch = "{target: {name: a}, patch: '- {op: add, path: /extra, value: 1}'}";
    let fields = format!(
        "<|namespace: east>\n<|commonLabels: {{k: v}}>\n\
         <|patches: [<{{path: patch.yaml}}|{{path: patch.yaml, target: {{name: a}}}}|{json_patch}><|, {json_patch}>]>\n\
         <||replacements: [{{source: {{name: a, fieldPath: data.b}}, targets: [{{select: {{name: a}}, fieldPaths: [data.<c|plain|quoted>]}}]}}]>\n\
         <|||configMapGenerator: [{{name: a, behavior: merge, literals: [z=1]}}]>"
    );
    let fields = expand(rng, &fields);
    format!("#- top/kustomization.yaml\nresources: [a.yaml]\n{fields}\n#- top/a.yaml\n{own}#- top/patch.yaml\n{patch}")
}
