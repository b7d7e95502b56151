//! What must hold for any input. `tests/fuzz` explores these, and the inputs that once broke one are tested below.

use std::path::{Component, Path};
use std::sync::{Arc, LazyLock};

use crate::host::Workspace;
use crate::manifest::{ImageRef, Object};
use crate::model::Settings;
use crate::source::{FileId, SourceText, Span};
use crate::tools::{GitFolder, flux, helm};
use crate::yaml::{Dialect, FieldPath, Node, parse_str, splice, to_yaml};

/// Any text is read or refused. What is read survives being written, and a splice gives the tree or an error.
pub fn yaml_splice(text: &str) {
    let file = parse_str(text, Dialect::Kubectl);
    let Some(written) = file.documents.first().map(|document| &document.root) else { return };
    let mut paths = Vec::new();
    written.walk(&mut |path, node| {
        assert!(text.get(node.span.range()).is_some(), "{path} is outside the text");
        paths.push(path.clone());
    });
    let has_long_key = paths.iter().any(|path| path.last_key().is_some_and(|key| key.len() > 100));
    if written.as_map().is_some() && !has_long_key {
        assert_eq!(parse_str(&to_yaml(written), Dialect::Kubectl).documents[0].root, *written);
    }
    let path = &paths[text.len() % paths.len()];
    for value in [Some(Node::string("yes")), Some(Node::map([("new", Node::string("a\nb\n"))])), None] {
        let mut changed = written.clone();
        match (value, changed.at_mut(path)) {
            (Some(value), Some(slot)) => *slot = value,
            _ => _ = changed.remove(path),
        }
        if let Ok(result) = splice(&file, [(written, &changed)]) {
            assert_eq!(parse_str(&result, Dialect::Kubectl).documents[0].root, changed);
        }
    }
}

pub fn image_reference(text: &str) {
    assert_eq!(ImageRef::split(text).to_string(), text);
    if let Ok(image) = ImageRef::parse(text) {
        assert_eq!(ImageRef::split(&image.full_name()).full_name(), image.full_name());
    }
}

pub fn field_path(text: &str) {
    if let Ok(path) = text.parse::<FieldPath>() {
        assert_eq!(path.to_string().parse(), Ok(path));
    }
}

/// The text is a resource, a line of `===`, and a patch. Building, checking and printing them never panics.
pub fn patches(text: &str) {
    const KUSTOMIZATION: &str = "resources: [a.yaml]\nnamePrefix: p-\npatches: [{path: b.yaml, target: {name: '.*'}}]";
    static FOLDER: LazyLock<std::path::PathBuf> = LazyLock::new(|| crate::model::absolute(&std::env::temp_dir()));
    let Some((resource, patch)) = text.split_once("===\n") else { return };
    let mut workspace = Workspace::new(Settings { paths: vec![FOLDER.clone()], ..Settings::default() });
    for (name, text) in [("kustomization.yaml", KUSTOMIZATION), ("a.yaml", resource), ("b.yaml", patch)] {
        let file = FileId::of(&FOLDER.join(name));
        workspace.set_buffer(file, Some(Arc::new(SourceText::new(file, text.to_owned()))));
    }
    let snapshot = workspace.snapshot().expect("the folder exists");
    assert!(snapshot.findings().iter().all(|finding| !finding.message.is_empty()));
    assert!(snapshot.output(&snapshot.built[0]).is_ok());
}

/// The first line is the value of `V`, and the rest a string. Substitution leaves a value in place or says why not.
pub fn substitution(text: &str) {
    let Some((value, template)) = text.split_once('\n') else { return };
    let mut variables = flux::Variables::default();
    variables.add_values(&Node::map([("V", Node::string(value))]), "postBuild.substitute", Span::NONE);
    let written = Node::map([("text", Node::string(template)), ("other", Node::int(1))]);
    let mut objects = [Arc::new(Object::written(written.clone()))];
    let outcome = flux::substitute(&mut objects, &variables, Span::NONE);
    let root = objects[0].root();
    assert!(root.get("text").is_some() && root.get("other") == written.get("other"));
    assert_eq!(
        *root == written,
        objects[0].changes().last().is_none_or(|last| last.new.as_ref() == written.get("text"))
    );
    assert!(template.contains('$') || *root == written && outcome.findings.is_empty());
    flux::variable_at(template, value.len());
}

/// The text is a generator, a line of `===`, and a template string. Expanding them ends, and each fault has a place.
pub fn application_set(text: &str) {
    static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().expect("a temporary folder"));
    let Some((generator, template)) = text.split_once("===\n") else { return };
    let Some(generator) = parse_str(generator, Dialect::Kubectl).documents.into_iter().next() else { return };
    let folder = crate::model::absolute(FOLDER.path());
    for is_go in [false, true] {
        let source = serde_json::json!({"repoURL": "https://git.test/a/b", "path": "apps"});
        let application = serde_json::json!({"metadata": {"name": template}, "spec": {"source": source}});
        let set = serde_json::json!({
            "apiVersion": "argoproj.io/v1alpha1", "kind": "ApplicationSet", "metadata": {"name": "a"},
            "spec": {"goTemplate": is_go, "generators": [generator.root.to_json()], "template": application},
        });
        let mut workspace = Workspace::new(Settings { paths: vec![folder.clone()], ..Settings::default() });
        for (name, text) in [("set.json", set.to_string()), ("apps/web/a.yaml", "a: [{b: 1}]".to_owned())] {
            let file = FileId::of(&folder.join(name));
            workspace.set_buffer(file, Some(Arc::new(SourceText::new(file, text))));
        }
        let snapshot = workspace.snapshot().expect("the folder exists");
        assert!(snapshot.all.len() <= crate::source::limits::APPLICATIONS + 1);
        assert!(snapshot.findings().iter().all(|finding| !finding.is_error() || !finding.span.is_none()));
    }
}

/// The text is a repository, each file after a line such as `#- apps/web.yaml`. Checking and listing it never panics.
pub fn repository(text: &str) {
    static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().expect("a temporary folder"));
    let folder = crate::model::absolute(FOLDER.path());
    let mut workspace = Workspace::new(Settings { paths: vec![folder.clone()], ..Settings::default() });
    for (name, text) in text.split("#- ").skip(1).filter_map(|file| file.split_once('\n')) {
        if Path::new(name).components().all(|part| matches!(part, Component::Normal(_))) {
            let file = FileId::of(&folder.join(name));
            workspace.set_buffer(file, Some(Arc::new(SourceText::new(file, text.to_owned()))));
        }
    }
    let Ok(snapshot) = workspace.snapshot() else { return };
    assert!(snapshot.findings().iter().all(|finding| !finding.message.is_empty()));
    assert!(snapshot.image_uses().iter().all(|found| found.target < snapshot.built.len()));
}

/// The text is an argument of `--set`, and the address of a remote base, whose folder never leaves its repository.
pub fn helm_and_git_arguments(text: &str) {
    for parameter in helm::Parameter::parse_all(text).unwrap_or_default() {
        assert!(parameter.path().is_ok());
        parameter.typed_value();
    }
    if let Some(base) = GitFolder::parse(text) {
        assert!(base.folder.components().all(|part| matches!(part, Component::Normal(_))));
        assert!(!base.repository().to_string().is_empty());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_properties_hold_for_known_inputs() {
        ["a: &x [1, {b: c}]\nd: *x\n", "a: >\n  a\n? b\n  \n---\nc: 11\n", "{\"a\": [1]}\n\t"]
            .into_iter()
            .for_each(yaml_splice);
        ["host:5000/a/b:1@sha256:ab"].into_iter().for_each(image_reference);
        [r#"a["b.c"][*].d"#].into_iter().for_each(field_path);
        ["{apiVersion: v1, kind: Pod, metadata: {name: a}}\n===\n- {op: add, path: /spec, value: 1}"]
            .into_iter()
            .for_each(patches);
        ["é\n${V:1}", "a: b\n${V%[} $$ ${U:=${V//a/\\/}}", "1\n${V}"].into_iter().for_each(substitution);
        repository("#- a/kustomization.yaml\nresources: [../a, b.yaml]\n#- a/b.yaml\nkind: Pod\n#- ../c.yaml\n");
        helm_and_git_arguments("a.b[1]={c,d},e=https://git.test/a/b//../c?ref=1");
        helm_and_git_arguments("git@git.test:a/b.git/c");
        application_set("list: {elements: [{a: é}, {a: b}]}\n===\n{{ .a | trunc 1 }}{{a}}");
        application_set("matrix: {generators: [{git: {files: [{path: '*'}]}}, {clusters: {}}]}\n===\n{{ toYaml . }}");
    }
}
