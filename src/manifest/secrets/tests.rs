use super::*;

/// What stands between `‹` and `›` is hidden, and nothing else.
#[track_caller]
fn hides(marked: &str) {
    for marked in [marked.to_owned(), marked.replace('\n', "\r\n")] {
        let text = marked.replace(['‹', '›'], "");
        let mark = |range: Range<usize>| TextEdit { text: format!("‹{}›", &text[range.clone()]), range };
        assert_eq!(apply_edits(&text, &secret_ranges(&text).into_iter().map(mark).collect::<Vec<_>>()), marked);
    }
}

const HEAD: &str = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\n  labels: {app: shop}\n";

#[test]
fn values_are_hidden_and_keys_are_not() {
    hides(&format!(
        "# Licence\n{HEAD}type: Opaque\nstringData:\n  name: ‹pw›\n  b: ‹|›\n    ‹kind: two›\n  # ‹old: pw›\n"
    ));
    hides(
        r#"{"items":[{"apiVersion":"v1","kind":"Secret","data":{"a":‹"p\"w"›}},{"kind":"ConfigMap","data":{"a":"b"}}]}"#,
    );
    hides("{\n  \"data\": {\n    \"name\": ‹\"pw\"›\n  },\n  \"kind\": \"Secret\"\n}\n");
    hides(
        "kind: Secret\nmetadata:\n  annotations:\n    a: b\n    kubectl.kubernetes.io/last-applied-configuration: ‹|›\n      ‹{\"data\":1}›\n",
    );
    assert_eq!(masked_text("kind: Secret\ndata:\n  a: pw\n", Secrecy::ByText), "kind: Secret\ndata:\n  a: ••••••\n");
}

#[test]
fn a_fault_hides_no_less() {
    for rest in [
        "stringData:\n  a: ‹one›\n  a: ‹two›\n",
        "stringdata:\n  name: ‹pw›\n",
        "stringData:\npassword: ‹pw›\n",
        "stringData:\nname: ‹pw›\npath: ‹pw›\ntype: Opaque\n",
        "stringData: {a: ‹pw›\ntype: Opaque\n",
        "stringData:\n  a: ‹*pw›\n",
        "stringData:\n  ‹a:pw›\n",
        "stringData:\n---\n  a: ‹pw›\n",
    ] {
        hides(&format!("{HEAD}{rest}"));
    }
    hides("  \"data\": {\"a\": ‹\"pw\"›}}\n");
    for kind in ["kind: Secrte", "kind: secret", "kind: Opaque", "knd: ‹Secret›"] {
        hides(&format!("apiVersion: v1\n{kind}\nmetadata: {{name: db}}\ndata: {{a: ‹pw›}}\n"));
    }
}

#[test]
fn generators_and_patches_are_hidden() {
    let text = "resources: [a.yaml]\nconfigMapGenerator:\n- literals: [a=b]\nsecretGenerator:\n- name: db\n  envs: [db.env]\n  \
                files: [key=tls.key]\n  literals:\n  - a=‹pw›\n  - ‹b: pw›\n  # ‹- c=old›\nimages: [{name: web, newTag: '2'}]\n";
    hides(text);
    assert_eq!(secret_inputs(&text.replace(['‹', '›'], "")), ["db.env", "tls.key"]);
    hides("- op: add\n  path: /stringData/a\n  value: ‹pw›\n- {op: add, path: /spec/path, value: /data}\n");
    hides("kind: Secret\nstringData:\n  a: ‹|›\n    ‹one›\n‹pw: x›\ntype: Opaque\n");
    hides("- {op: add, path: /dta/a, value: ‹pw›}\n");
    hides("patches:\n- target: {kind: Secret}\n  patch: |-\n    data:\n      a: ‹pw›\n");
    hides("patchesStrategicMerge:\n- |-\n  kind: Secret\n  data:\n    a: ‹pw›\n");
    hides(r#"patches: [{patch: ‹"apiVersion: v1\nkind: Secret\ndata:\n  a: pw"›}]"#);
    hides("replacements:\n- sourceValue: ‹pw›\n  targets: [{select: {kind: Secret}}]\n");
    hides("# ‹kind: Secret›\n# ‹data:›\n#   ‹a: pw›\nkind: Namespace\n");
}

#[test]
fn what_only_mentions_a_secret_hides_nothing() {
    hides("kind: Gateway\nref: {kind: Secret, name: a}\ndata: {a: b}\n");
    hides("kind: Gateway\nref: {kind: Secret, name: a}\nport: [80\n");
    hides("kind: ConfigMap\nmetadata: {name: a}\ndata:\n  a: b\n  a: c\n");
    hides("apiVersion: v1\nkind: Configmap\ndata:\n  a: b\n");
    hides("kind: Pod\nenv: [{name: A, value: /data}]\nhostPath: {path: /data\n");
    hides("patches:\n- target: {kind: ConfigMap}\n  patch: |-\n    - {op: add, path: /data/a, value: b}\n");
    hides("kind: CustomResourceDefinition\nproperties:\n  stringData: {description: text}\n");
}

#[test]
fn of_an_env_file_only_the_names_of_variables_are_shown() {
    let text = "A=pw\nEMPTY=\nKEY=\"-----BEGIN\nc2VjcmV0\nc2VjcmU=\nB: pw\n";
    let hidden: Vec<_> = secret_input_ranges(text).into_iter().map(|range| &text[range]).collect();
    assert_eq!(hidden, ["pw", "\"-----BEGIN", "c2VjcmV0", "c2VjcmU=", "B: pw"]);
}

#[test]
fn any_text_gives_ranges_in_order_on_character_boundaries() {
    let pieces: Vec<_> = "kind: Secret|stringData:|literals:|files:|patch: |labels:|name: |\n|\n  |\n---\n|- |{|}|[|]|,|\"|'|\\|#| |é|\u{a0}|a=|:"
        .split('|')
        .collect();
    let mut random = fastrand::Rng::with_seed(11);
    for _ in 0..3000 {
        let text: String = (0..random.usize(..20)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let ranges = secret_ranges(&text);
        assert!(ranges.iter().all(|range| !range.is_empty() && !text[range.clone()].contains('\n')), "{text:?}");
        assert!(ranges.windows(2).all(|pair| pair[0].end <= pair[1].start), "{text:?}");
    }
}
