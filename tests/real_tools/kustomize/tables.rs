//! The tables in `assets/kustomize` against the real program.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use super::agreed_output;

fn table(text: &str) -> Value {
    serde_yaml::from_str(text).unwrap()
}

fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

fn texts(value: &Value) -> impl Iterator<Item = &str> {
    value.as_array().into_iter().flatten().filter_map(Value::as_str)
}

fn documents(objects: &[Value]) -> String {
    objects.iter().map(|object| format!("---\n{object}\n")).collect()
}

/// Every list that the type merges, with one item that `mark` tells apart, and a list that is not known to merge.
fn sample(types: &Value, name: &str, mark: &str) -> Map<String, Value> {
    let mut fields = Map::from_iter([("unlisted".to_owned(), json!([{"name": mark}]))]);
    for (key, field) in entries(&types[name]) {
        let inner = |mark| sample(types, field["type"].as_str().unwrap_or_default(), mark);
        let item = |key_value: &str| {
            let keys = texts(&field["by"]).map(|key| (key.to_owned(), json!(key_value)));
            Value::Object(inner(mark).into_iter().chain(keys).collect())
        };
        let value = match field["by"].as_array() {
            None => inner(mark).into(),
            Some(keys) if keys.is_empty() => json!([mark]),
            Some(_) => json!([item(mark), item("shared")]),
        };
        fields.insert(key.clone(), value);
    }
    fields
}

#[test]
#[ignore = "needs kustomize"]
fn merge_keys_and_scopes_are_those_of_the_real_program() {
    let table = table(include_str!("../../../assets/kustomize/kubernetes.yaml"));
    let later = json!({
        "Deployment": {"apps/v1beta2": ["Deployment"], "extensions/v1beta1": ["Deployment"]},
        "Object": {"autoscaling/v2": ["HorizontalPodAutoscaler"], "admissionregistration.k8s.io/v1": ["ValidatingAdmissionPolicy"]},
    });
    let scoped = json!({"": table["clusterScoped"]});
    let (mut objects, mut patches) = (Vec::new(), Vec::new());
    for (type_name, versions) in entries(&table["kinds"]).chain(entries(&later)).chain(entries(&scoped)) {
        for (api_version, kind) in
            entries(versions).flat_map(|(version, kinds)| texts(kinds).map(move |kind| (version, kind)))
        {
            let name = format!("n{}", objects.len());
            for (list, mark) in [(&mut objects, "old"), (&mut patches, "new")] {
                let mut object = Value::Object(sample(&table["types"], type_name, mark));
                (object["apiVersion"], object["kind"], object["metadata"]["name"]) =
                    (json!(api_version), json!(kind), json!(name));
                list.push(object);
            }
        }
    }
    // A transformer without field specs, or every Namespace would get the same name.
    let fixture = format!(
        "#- top/kustomization.yaml\nresources: [a.yaml]\npatches: [{{path: b.yaml}}]\ntransformers: [c.yaml]\n#- top/a.yaml\n{}#- top/b.yaml\n{}\
         #- top/c.yaml\n{{apiVersion: builtin, kind: NamespaceTransformer, metadata: {{name: c, namespace: given}}}}\n",
        documents(&objects),
        documents(&patches)
    );
    let output = agreed_output(&fixture).unwrap_or_else(|difference| panic!("{difference}")).unwrap();
    assert!(output.contains("uid: old") && output.contains("namespace: given"));
}

/// `group/version/Kind` as an object, with made-up parts for those that are left open.
fn object_of(kind: &str, name: &str) -> Value {
    let parts: Vec<&str> = kind.rsplitn(3, '/').collect();
    let version = if parts[1].is_empty() { "v1" } else { parts[1] };
    let api_version = [parts[2], version].join("/").trim_start_matches('/').to_owned();
    json!({"apiVersion": api_version, "kind": if parts[0].is_empty() { "Any" } else { parts[0] }, "metadata": {"name": name}})
}

/// One object for each kind of the rows, holding `value` at the paths of all rows, and so at those of other kinds too.
fn crossed(rows: &[&Value], value: impl Fn(&str) -> Value) -> Vec<Value> {
    let kinds: BTreeSet<&str> = rows.iter().flat_map(|row| texts(&row["of"])).collect();
    let paths = rows.iter().flat_map(|row| {
        texts(&row["paths"]).map(|path| format!("{}{path}", row["under"].as_str().unwrap_or_default()))
    });
    let paths: BTreeSet<String> = paths.filter(|path| path != "metadata/name").collect();
    let fill = |(index, kind): (usize, &str)| {
        let mut object = object_of(kind, &format!("n{index}"));
        for path in &paths {
            let keys = path.replace("\\/", "~").replace("[]", "");
            *keys.split('/').fold(&mut object, |node, key| &mut node[key.replace('~', "/")]) = value(path);
        }
        object
    };
    kinds.into_iter().enumerate().map(fill).collect()
}

#[test]
#[ignore = "needs kustomize"]
fn default_field_specs_are_those_of_the_real_program() {
    let table = table(include_str!("../../../assets/kustomize/fields.yaml"));
    let rows = |section: &str| table[section].as_array().unwrap().iter().collect::<Vec<_>>();
    let var = "vars: [{name: V, objref: {apiVersion: v1, kind: Any, name: n0}, fieldref: {fieldPath: metadata.mark}}]";
    let mut with_vars =
        crossed(
            &rows("varReference"),
            |path| if path.contains("metadata") { json!({"a": "$(V)"}) } else { json!("$(V)") },
        );
    with_vars[0]["metadata"]["mark"] = json!("changed");
    let mut cases = vec![
        ("namespace: changed", crossed(&rows("namespace"), |_| json!("old"))),
        ("commonLabels: {a: changed}", crossed(&rows("commonLabels"), |_| json!({}))),
        ("labels: [{pairs: {a: changed}, includeTemplates: true}]", crossed(&rows("commonLabels"), |_| json!({}))),
        ("commonAnnotations: {a: changed}", crossed(&rows("commonAnnotations"), |_| json!({}))),
        ("images: [{name: old, newName: changed}]", crossed(&rows("images"), |_| json!("old"))),
        (var, with_vars),
    ];
    let reference_rows: Vec<&Value> =
        entries(&table["nameReference"]).flat_map(|(_, rows)| rows.as_array().unwrap()).collect();
    for (target, _) in entries(&table["nameReference"]) {
        let mut objects = crossed(&reference_rows, |_| json!("old"));
        objects.push(object_of(&target.replace("v1/v1", "v1"), "old"));
        cases.push(("namePrefix: changed-", objects));
    }
    for (field, objects) in cases {
        let fixture =
            format!("#- top/kustomization.yaml\nresources: [a.yaml]\n{field}\n#- top/a.yaml\n{}", documents(&objects));
        let output = agreed_output(&fixture).unwrap_or_else(|difference| panic!("{field}\n{difference}"));
        assert!(output.is_some_and(|output| output.contains("changed")), "{field}");
    }
}
