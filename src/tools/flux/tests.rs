use super::instance::NoPrograms;
use super::*;
use crate::manifest::fixture::object;
use crate::source::MemorySources;
use crate::yaml::fixture::{node, path};

fn git(ignore: &str) -> GitSource {
    GitSource { root: "/r".into(), ignore: ignore.into() }
}

fn pod(file: &str, name: &str) -> String {
    format!(
        "#- /r/{file}\n{{apiVersion: v1, kind: Pod, metadata: {{name: {name}}}, spec: {{containers: [{{name: a, image: web}}]}}}}\n"
    )
}

fn built(files: &[String], spec: &str, source: Source) -> kustomize::Outcome {
    let flux = object(&format!(
        "{{apiVersion: {KUSTOMIZE_GROUP}/v1, kind: Kustomization, metadata: {{name: a}}, spec: {spec}}}"
    ));
    let kustomization = &Kustomization::read(&flux).unwrap();
    let inputs = Inputs { kustomization, source: &source, variables: &Variables::default() };
    let documents = MemorySources::new(&files.concat());
    build(
        inputs,
        kustomize::Context {
            documents: &documents,
            programs: &NoPrograms,
            configurations: &[],
            cache: &Default::default(),
        },
    )
    .built
}

fn values(outcome: &kustomize::Outcome, at: &str) -> Vec<String> {
    assert_eq!(outcome.findings, []);
    outcome.objects.iter().filter_map(|object| Some(object.root().at(&path(at))?.text()?.to_owned())).collect()
}

#[test]
fn a_folder_without_a_kustomization_is_walked_by_name() {
    let files = [
        pod("z.yml", "z"),
        pod("a/b/p.yaml", "deep"),
        pod(".hidden/p.yaml", "hidden"),
        pod("p.json", "json"),
        pod(".github/p.yaml", "workflow"),
        pod("k/listed.yaml", "listed"),
        pod("k/unlisted.yaml", "unlisted"),
        "#- /r/k/kustomization.yaml\nresources: [listed.yaml]\n".into(),
    ];
    let outcome = built(&files, "{path: /../.}", Source::Git(git("")));
    assert_eq!(values(&outcome, "metadata.name"), ["hidden", "deep", "listed", "z"]);
}

#[test]
fn the_spec_is_written_into_the_kustomization() {
    let files = [
        pod("shared/p.yaml", "web"),
        "#- /r/app/kustomization.yaml\nresources: [../shared/p.yaml]\nnamePrefix: own-\nunknown: 1\nimages: [{name: web, newTag: '2'}]\n".into(),
    ];
    let spec = "{path: app, namePrefix: flux-, targetNamespace: shop, images: [{name: web, newName: mirror/web}], \
                components: [absent], ignoreMissingComponents: true, commonMetadata: {labels: {team: '${A}'}}}";
    let outcome = built(&files, spec, Source::Git(git("")));
    let found = ["metadata.name", "metadata.namespace", "spec.containers[0].image", "metadata.labels.team"];
    assert_eq!(found.map(|at| values(&outcome, at).concat()), ["flux-web", "shop", "mirror/web", "${A}"]);
    assert_eq!(outcome.remarks.iter().map(|remark| remark.code).collect::<Vec<_>>(), [Code::RuleOverreach]);
}

#[test]
fn the_last_pattern_decides_even_below_an_excluded_folder() {
    let files = [
        "#- /r/.sourceignore\n# all\r\n/*\r\n!/deploy/prod/\r\n".into(),
        "#- /r/deploy/prod/.sourceignore\ndraft-*\n".into(),
        pod("deploy/dev/p.yaml", "dev"),
        pod("deploy/prod/p.yaml", "prod"),
        pod("deploy/prod/draft-1.yaml", "draft"),
        pod("deploy/prod/draft-2.yaml", "wanted"),
    ];
    assert_eq!(values(&built(&files, "{}", Source::Git(git("!draft-2.yaml"))), "metadata.name"), ["wanted", "prod"]);
    let missing = built(&files, "{path: deploy/dev}", Source::Git(git(""))).findings;
    assert!(missing[0].help.as_ref().unwrap().contains("`deploy/dev` is in the repository, but a `.sourceignore`"));
}

#[test]
fn a_path_with_a_slip_gets_a_suggestion() {
    let findings = built(&[pod("apps/mail/app/p.yaml", "a")], "{path: ./apps/mial/app}", Source::Git(git(""))).findings;
    assert_eq!(findings[0].help.as_deref(), Some("did you mean `./apps/mail/app`?"));
}

#[test]
fn an_artifact_is_copied_together_step_by_step() {
    let files = [
        pod("apps/base/p.yaml", "base"),
        pod("apps/base/test/p.yaml", "excluded"),
        pod("extra/p.yaml", "extra"),
        pod("one.yaml", "one"),
        "#- /r/rename.yaml\nmetadata: {name: merged}\n".into(),
    ];
    let artifact = |steps: &str| {
        let steps =
            node(steps).items().iter().map(|fields| CopyStep { source: git(""), fields: fields.clone() }).collect();
        Source::Artifact(Artifact { root: "/r/@artifact".into(), steps })
    };
    let steps = "[{from: '@r/apps/base/**', to: '@artifact/out/', exclude: ['**/test/**']}, {from: '@r/extra/', to: '@artifact/out/'}, \
                 {from: '@r/one.yaml', to: '@artifact/out/z.yaml'}, {from: '@r/rename.yaml', to: '@artifact/out/z.yaml', strategy: Merge}]";
    let outcome = built(&files, "{path: out}", artifact(steps));
    assert_eq!(values(&outcome, "metadata.name"), ["extra", "base", "merged"]);
    assert_eq!(outcome.objects[1].file().path(), Path::new("/r/apps/base/p.yaml"));
    let findings = built(&files, "{path: out}", artifact("[{from: '@r/nothing/**', to: '@artifact/'}]")).findings;
    assert!(findings.len() == 1 && findings[0].message.contains("`nothing/**` matches no file"));
}
