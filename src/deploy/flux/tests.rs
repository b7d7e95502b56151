use std::path::Path;
use std::sync::Arc;

use crate::host::Workspace;
use crate::model::{Settings, Snapshot, absolute};
use crate::source::{Code, FileId, SourceText};

const FARM: &str = "{apiVersion: ci.test/v1, kind: Farm, metadata: {name: a}, spec: {image: 'depot.test/web:1'}}\n";

fn kustomization(more: &str) -> String {
    format!(
        "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {{name: web, namespace: flux-system}}\n\
         spec:\n  sourceRef: {{kind: GitRepository, name: flux-system}}\n  path: ./apps/web\n  targetNamespace: shop\n  {more}\n"
    )
}

fn write(path: &Path, text: &str) {
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, text).unwrap();
}

fn open(root: &Path) -> Workspace {
    Workspace::new(Settings { paths: vec![root.to_owned()], ..Settings::default() })
}

fn images(snapshot: &Snapshot) -> Vec<&str> {
    let objects = snapshot.built.iter().flat_map(|built| &built.build.objects);
    objects.filter_map(|object| object.root().dig(&["spec", "image"])?.text()).collect()
}

#[test]
fn the_fix_for_a_missed_image_works_with_and_without_a_kustomization() {
    for own in [None, Some("resources: [farm.yaml]\n")] {
        let folder = tempfile::tempdir().unwrap();
        let root = absolute(folder.path());
        write(&root.join("prod/web.yaml"), &kustomization("images: [{name: depot.test/web, newTag: '2'}]"));
        write(&root.join("apps/web/farm.yaml"), FARM);
        if let Some(text) = own {
            write(&root.join("apps/web/kustomization.yaml"), text);
        }
        let before = open(&root).snapshot().unwrap();
        let built = before.built.iter().find(|built| !built.misses().is_empty()).unwrap();
        let finding = &built.misses()[0].finding;
        assert_eq!(finding.code, Code::MissedImage);
        for update in before.fix(built, finding).unwrap().updates {
            write(update.file().path(), &update.after.text);
        }
        let after = open(&root).snapshot().unwrap();
        assert_eq!(images(&after), ["depot.test/web:2"]);
        assert!(!after.findings().iter().any(|finding| finding.is_error()));
        assert_eq!(root.join("apps/kustomize-fields").exists(), own.is_none());
    }
}

#[test]
fn an_edit_to_a_variable_reaches_the_objects_that_use_it() {
    let folder = tempfile::tempdir().unwrap();
    let root = absolute(folder.path());
    let site = |tag| {
        format!(
            "{{apiVersion: v1, kind: ConfigMap, metadata: {{name: site, namespace: flux-system}}, data: {{TAG: {tag}}}}}"
        )
    };
    write(&root.join("prod/web.yaml"), &kustomization("postBuild: {substituteFrom: [{kind: ConfigMap, name: site}]}"));
    write(&root.join("prod/site.yaml"), &site("a"));
    write(&root.join("apps/web/farm.yaml"), &FARM.replace(":1", ":${TAG}"));
    let mut workspace = open(&root);
    assert_eq!(images(&workspace.snapshot().unwrap()), ["depot.test/web:a"]);
    let file = FileId::of(&root.join("prod/site.yaml"));
    workspace.set_buffer(file, Some(Arc::new(SourceText::new(file, site("b")))));
    assert_eq!(images(&workspace.snapshot().unwrap()), ["depot.test/web:b"]);
}
