use super::*;
use crate::source::Code;
use crate::tools::argocd::Fault;
use crate::yaml::fixture::node;

const GO: Syntax = Syntax::Go { refuses_missing_keys: false };
const PARAMETERS: &str = "{app: Web_UI, size: 3, path: {path: apps/web/prod, segments: [apps, web]}, \
                          metadata: {labels: {ring: a}}, env: {b: 1, a: [x]}}";

fn render(syntax: Syntax, template: &str, parameters: &str) -> Result<SmolStr> {
    let (mut renderer, parameters) = (Renderer::new(syntax), node(parameters));
    let scope = renderer.scope(&parameters, Span::NONE)?;
    renderer.text(template, Span::NONE, &scope)
}

#[test]
fn flat_keys_are_trimmed_and_unknown_ones_stay() {
    let rendered = render(Syntax::Flat, "{{ a.b }}-{{c}}-{{ d }}-{{a.b", "{a.b: x, c: '{{a.b}}'}");
    assert_eq!(rendered.unwrap(), "x-{{a.b}}-{{ d }}-{{a.b");
}

#[test]
fn functions_give_what_sprig_documents() {
    let cases = [
        (".app | normalize", "web-ui"),
        (".app | lower | replace \"_\" \".\" | trunc -4", "b.ui"),
        (".missing", "<no value>"),
        (".missing | default .size", "3"),
        ("add .size \"2\" | mul 2", "10"),
        ("index .path.segments 1 | title", "Web"),
        ("index .metadata.labels \"zone\" | quote", "\"\""),
        ("eq (index .metadata.labels \"ring\") \"a\" | ternary 1 2", "1"),
        (".path.path | dir | base", "web"),
        ("clean \"a/../../b/./c/\"", "../b/c"),
        ("(split \"/\" .path.path)._2", "prod"),
        ("splitList \"/\" .path.path | rest | join \"-\"", "web-prod"),
        ("regexReplaceAll \"^apps/(.*)/.*\" .path.path \"${1}\"", "web"),
        ("dig \"env\" \"c\" \"none\" .", "none"),
        ("hasKey . \"env\"", "true"),
        (".env | toJson", r#"{"a":["x"],"b":1}"#),
        ("omit .env \"a\" | toYaml | nindent 2", "\n  b: 1"),
        ("(fromYaml \"a: {b: c}\").a.b", "c"),
        ("merge (dict \"b\" 2) .env | toJson", r#"{"a":["x"],"b":2}"#),
        ("mergeOverwrite (dict \"b\" 2) .env | values | last", "1"),
        ("list \"b\" \"a\" \"b\" | uniq | sortAlpha", "[a b]"),
        ("printf \"%s-%03d\" .app 7", "Web_UI-007"),
        ("\"Fix/The login page\" | slugify 12", "fix-the"),
        ("\"Fix/The login page\" | slugify 12 false", "fix-the-logi"),
        ("kebabcase \"HTTPServerName\"", "http-server-name"),
        ("\"a\" | b64enc | b64dec | sha256sum | substr 0 6", "ca9781"),
        ("or .missing (and .size \"last\")", "last"),
    ];
    for (action, expected) in cases {
        assert_eq!(render(GO, &format!("{{{{ {action} }}}}"), PARAMETERS).unwrap(), expected, "{action}");
    }
    let blocks = "{{define \"a\"}}<{{.}}>{{end}}{{range $k, $v := .env}}{{template \"a\" $k}}{{end}}";
    assert_eq!(render(GO, blocks, PARAMETERS).unwrap(), "<a><b>");
}

#[test]
fn what_we_lack_is_a_gap_and_what_go_refuses_is_an_error() {
    for (template, named) in [("{{ now }}", "`now`"), ("{{ $_ := merge .env . }}", "merge`")] {
        let fault = render(GO, template, PARAMETERS).unwrap_err();
        assert!(matches!(&fault, Fault::Unknown(gap) if gap.reason.contains(named)), "{fault:?}");
    }
    for template in ["{{ .app", "{{ app }}"] {
        assert!(matches!(render(GO, template, PARAMETERS), Err(Fault::Refused(_))), "{template}");
    }
    let strict = render(Syntax::Go { refuses_missing_keys: true }, "{{ .ap }}", PARAMETERS);
    assert!(matches!(strict, Err(Fault::Refused(finding)) if finding.message.contains("`ap`")));
}

#[test]
fn runaway_templates_are_stopped() {
    let templates = [
        "{{ $x := .app }}{{ range 100 }}{{ $x = print $x $x }}{{ end }}",
        "{{ $x := list }}{{ range 100000 }}{{ $x = list $x }}{{ end }}",
        "{{ repeat 9999999999999 .app }}",
        "{{ until 9999999999999 }}",
        "{{ indent 9999999999999 .app }}",
        "{{ $x := repeat 99999 \"a\" }}{{ replace \"a\" $x $x }}",
        "{{ printf (repeat 99999 \"%65000[1]s\") .app }}",
        "{{ range 9999999 }}{{ range 9999999 }}{{ end }}{{ end }}",
        "{{ define \"a\" }}{{ template \"a\" }}{{ template \"a\" }}{{ end }}{{ template \"a\" }}",
    ];
    for template in templates {
        let fault = render(GO, template, PARAMETERS).unwrap_err();
        assert!(matches!(&fault, Fault::Refused(finding) if finding.code == Code::LimitExceeded), "{template}");
    }
}

#[test]
fn a_string_that_ends_with_a_parameter_points_at_it() {
    let parameters = node("{tag: '1.2', labels: {ring: a}}");
    let template = node(r#"['web:{{ .tag }}', '{{ index .labels "ring" }}', '{{ .tag }}-x', '{{ len .tag }}']"#);
    let mut renderer = Renderer::new(GO);
    let scope = renderer.scope(&parameters, Span::NONE).unwrap();
    let spans: Vec<_> = renderer.tree(&template, &scope).unwrap().items().iter().map(|item| item.span).collect();
    let parameter = |keys| parameters.dig(keys).unwrap().span;
    let written = template.items();
    assert_eq!(spans, [parameter(&["tag"]), parameter(&["labels", "ring"]), written[2].span, written[3].span]);
}
