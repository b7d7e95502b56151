use serde_json::{Value, json};

use super::*;
use crate::manifest::fixture::object;
use crate::yaml::fixture::{node, path};

fn variables(values: &str) -> Variables {
    let mut variables = Variables::default();
    variables.add_values(&node(values), "postBuild.substitute", Span::NONE);
    variables
}

fn expand(text: &str) -> Result<String, ExpansionError> {
    Evaluator::new(&variables("{V: abc/Abc.é, E: '', 'N': '2', G: 'a*'}")).text(&syntax::parse(text)?)
}

fn run(spec: &str, variables: &Variables) -> (Arc<Object>, Substitutions) {
    let mut objects =
        [Arc::new(object(&format!("{{apiVersion: ci.test/v1, kind: Farm, metadata: {{name: a}}, spec: {spec}}}")))];
    let outcome = substitute(&mut objects, variables, Span::NONE);
    (objects[0].clone(), outcome)
}

fn spec_of(object: &Object) -> Value {
    object.root().get("spec").unwrap().to_json()
}

#[test]
fn every_form_gives_what_flux_gives() {
    let forms = [
        ("$$ $${V} $V $(V) $$${N}", "$ ${V} $V $(V) $2"),
        ("${U=a}${U:=b}${U:-c}${U:+d}${U:?e}${E:=f}${N:+g}${U:=$$${N}}", "abcdef2$$2"),
        ("${#V} ${V:1:2} ${V:${N}} ${V:20} ${V: -2} ${V:${U:=-2}}", "10 bc c/Abc.é  abc/Abc.é é"),
        ("${V^} ${V^^} ${V,,} ${V^,}", "Abc/Abc.é ABC/ABC.É abc/abc.é abc/Abc.é"),
        (
            "${V#*c} ${V##*c} ${V%b*} ${V%%b*} ${V#[^x]?} ${V#${G}} ${V#[}",
            "/Abc.é .é abc/A a c/Abc.é bc/Abc.é abc/Abc.é",
        ),
        (
            r"${V/b/X} ${V//b/} ${V/\//-} ${V/#a/X} ${V/%é/X} ${V/#a/}",
            "aXc/Abc.é ac/Ac.é abc-Abc.é Xbc/Abc.é abc/Abc.X abc/Abc.é",
        ),
    ];
    for (text, expected) in forms {
        assert_eq!(expand(text).as_deref(), Ok(expected), "{text}");
    }
    for text in
        ["${V-d}", "${V/a}", "${a.b}", "${}", "${{", "${V", "${V:}", "${V^a}", "${V#a${N}}", "${V:1:-1}", "${V:0:9}"]
    {
        assert!(expand(text).is_err(), "{text}");
    }
}

#[test]
fn a_value_takes_the_type_of_its_text() {
    let variables = variables("{'N': '3', B: 'yes', O: '0644', L: '[1, 2]', E: '', C: 'a #b', P: 'a: b', K: key}");
    let spec = r#"{m: "${N}", b: '${B}', o: '${O}', l: '${L}', e: '${E}', c: '${C}', q: '${U:="3"}', i: ['${P}'], '${K}': "x\n${N}"}"#;
    let (object, outcome) = run(spec, &variables);
    let expected = json!({"m": 3, "b": true, "o": 420, "l": [1, 2], "e": null, "c": "a", "q": "3", "i": [{"a": "b"}], "key": "x\n3"});
    assert_eq!((spec_of(&object), outcome.findings, outcome.retyped.len()), (expected, Vec::new(), 6));
}

#[test]
fn each_variable_is_a_change_with_its_own_line() {
    let variables = variables("{HOST: depot.example.com, TAG: v1}");
    let (object, _) = run("{image: '${HOST}/web:${TAG}'}", &variables);
    let changes: Vec<_> = object
        .changes()
        .iter()
        .map(|change| (change.new.as_ref().unwrap().text().unwrap(), change.cause.span))
        .collect();
    let line = |name| variables.get(name).unwrap().span;
    assert_eq!(changes, [("depot.example.com/web:${TAG}", line("HOST")), ("depot.example.com/web:v1", line("TAG"))]);
    assert_eq!(object.locate(&path("spec.image")), object.as_written().unwrap().locate(&path("spec.image")));
}

#[test]
fn an_unset_variable_is_a_warning_until_it_breaks_the_yaml() {
    let (_, outcome) = run("{a: 'x${TGA}', b: 'web:${V}', c: '${W:=fine}'}", &variables("{TAG: v1}"));
    assert_eq!(
        outcome.remarks.iter().map(|remark| remark.help.as_deref()).collect::<Vec<_>>(),
        [Some("did you mean `TAG`?")]
    );
    assert_eq!(outcome.findings.iter().map(|finding| finding.path.as_deref()).collect::<Vec<_>>(), [Some("spec.b")]);
}

#[test]
fn what_an_absent_source_may_set_is_unknown() {
    let mut variables = variables("{EARLY: a}");
    variables.add_absent("Secret site", Span::NONE);
    variables.add_values(&node("{LATE: b}"), "postBuild.substitute", Span::NONE);
    variables.assume("TOLD", "c", ".kubeloupe.yaml", Span::NONE);
    variables.assume("LATE", "ignored", ".kubeloupe.yaml", Span::NONE);
    let (object, outcome) = run("['${EARLY}', '${LATE}${TOLD}', 'web:${X^^}', '${Y:=d}']", &variables);
    assert_eq!(spec_of(&object), json!(["a", "bc", "web:${X^^}", "d"]));
    assert_eq!(
        (Vec::from_iter(outcome.unknown), outcome.uncertain.len(), outcome.remarks),
        (vec!["EARLY".into(), "X".into(), "Y".into()], 3, Vec::new())
    );
}

#[test]
fn a_secret_is_substituted_only_on_request() {
    let mut variables = Variables::default();
    let secret =
        object("{apiVersion: v1, kind: Secret, data: {A: aHVudGVyMg==}, stringData: {B: 'ENC[AES256_GCM,data:x]'}}");
    variables.add_secret(&secret, "Secret site", Span::NONE);
    let (masked, outcome) = run("['${A}', '${#A}', '${B:=x}']", &variables);
    assert_eq!(
        (spec_of(&masked), Vec::from_iter(outcome.unknown)),
        (json!(["${A}", "${#A}", "${B:=x}"]), vec!["B".into()])
    );
    assert!(!format!("{variables:?}").contains("hunter2"));
    let variables = variables.revealing_secrets(true);
    assert_eq!(spec_of(&run("['${A}']", &variables).0), json!(["hunter2"]));
}

#[test]
fn growth_and_nesting_stop_at_a_limit() {
    let variables = variables(&format!("{{V: {}}}", "a".repeat(1000)));
    for text in ["${V//a/${V//a/${V//a/${V}}}}".to_owned(), "${U:=".repeat(10_000)] {
        let (_, outcome) = run(&format!("['{text}']"), &variables);
        assert_eq!(outcome.findings.iter().map(|finding| finding.code).collect::<Vec<_>>(), [Code::LimitExceeded]);
    }
}

#[test]
fn the_variable_under_the_cursor_is_found() {
    let names = [0, 2, 6, 9, 14, 16].map(|offset| variable_at("a ${B:=${CD}} e é", offset));
    assert_eq!(names, [None, Some("B"), Some("B"), Some("CD"), None, None]);
}
