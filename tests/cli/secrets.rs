//! No Secret value is printed, however the files that hold it are damaged.

use crate::project::Project;

/// Each value has this in it. It is valid base64, so it serves under `data` too.
const VALUE: &str = "Zq7hunter2Xw";
const HEAD: &str = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\n";
const PLAIN: &str = "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData: {password: before}\n";

/// The first file of each is the one to damage; `@` stands for the value.
fn samples() -> Vec<Vec<(&'static str, String)>> {
    let secret = |text: &str| vec![("secret.yaml", text.to_owned())];
    let overlay = |text: &str| {
        vec![("kustomization.yaml", format!("resources:\n- plain.yaml\n{text}")), ("plain.yaml", PLAIN.to_owned())]
    };
    let beside =
        |name, text: &str, kustomization: &str| [vec![(name, text.to_owned())], overlay(kustomization)].concat();
    let operation = "- op: replace\n  path: /stringData/password\n  value: @\n";
    let indented = |text: &str| text.lines().map(|line| format!("    {line}\n")).collect::<String>();
    let env_generator = "secretGenerator:\n- name: db\n  behavior: merge\n  envs:\n  - db.env\n";
    vec![
        secret(&format!("{HEAD}type: Opaque\nstringData:\n  password: @\n  key: |\n    first@\n    @second\n")),
        secret("apiVersion: v1\ndata:\n  password: @\n  token: \"@\"\nkind: Secret\nmetadata:\n  name: db\n"),
        secret(
            "apiVersion: v1\nkind: Secret\nmetadata: {name: db, labels: {a: b}}\nstringData: {password: @, token: '@'}\n",
        ),
        secret(
            "{\"apiVersion\": \"v1\", \"kind\": \"Secret\", \"metadata\": {\"name\": \"db\"},\n  \"data\": {\"password\": \"@\"}}\n",
        ),
        secret(
            "apiVersion: v1\nkind: List\nitems:\n- apiVersion: v1\n  kind: Secret\n  metadata:\n    name: db\n  data:\n    password: @\n",
        ),
        overlay("secretGenerator:\n- name: db\n  behavior: merge\n  literals:\n  - password=@\n  - \"token=@\"\n"),
        overlay("secretGenerator: [{name: other, literals: [password=@]}]\n"),
        overlay(&format!("patches:\n- target:\n    kind: Secret\n  patch: |-\n{}", indented(operation))),
        overlay(&format!("patches:\n- patch: |-\n{}", indented(&format!("{HEAD}stringData:\n  password: @\n")))),
        beside("patch.yaml", operation, "patches:\n- {path: patch.yaml, target: {kind: Secret}}\n"),
        beside("db.env", "PASSWORD=@\nKEY=\"-----BEGIN KEY-----\n@+/A\n@\n-----END KEY-----\"\n", env_generator),
    ]
}

/// One slip of the kind that people make.
fn damage(text: &str, random: &mut fastrand::Rng) -> String {
    let mut lines: Vec<_> = text.lines().map(str::to_owned).collect();
    let at = random.usize(..lines.len());
    let line = lines[at].clone();
    let mut position_of = |test: fn(char) -> bool| {
        let positions: Vec<_> = line.match_indices(test).map(|(position, _)| position).collect();
        random.choice(positions)
    };
    let without = |position: Option<usize>| position.map_or(line.clone(), |at| [&line[..at], &line[at + 1..]].concat());
    let (letter, sign) = (position_of(|c| c.is_ascii_alphabetic()), position_of(|c| ":{}[]\"',-=|".contains(c)));
    lines[at] = match random.usize(..13) {
        0 => format!("{line}\n{line}"),
        1 => String::new(),
        2 => line.trim_start().to_owned(),
        3 => line.replacen("  ", "", 1),
        4 => format!("{}{line}", [" ", "  ", "\t"][random.usize(..3)]),
        5 => without(letter),
        6 | 7 => without(sign),
        8 => line.replacen(": ", ":", 1),
        9 => line.replacen('=', ": ", 1),
        10 => format!("---\n{line}"),
        _ => {
            let start =
                ["*", "&", "!", "!!", "[", "{", "\"", "'", "%", "`", "|", "#", "a: ", "a, ", "- "][random.usize(..15)];
            return text.replacen('@', &format!("{start}@"), 1);
        }
    };
    lines.join("\n") + "\n"
}

const COMMANDS: [&str; 9] = [
    "check new",
    "check new -o json",
    "check new -o sarif",
    "plan --from old new",
    "plan --from new old -o json",
    "plan --from old new -o markdown",
    "list new -o json",
    "pull new",
    "render new --label a=b --diff",
];

/// `KUBELOUPE_ROUNDS` asks for a longer search.
#[test]
fn no_output_holds_the_value_of_a_damaged_secret() {
    let rounds = std::env::var("KUBELOUPE_ROUNDS").map_or(44, |rounds| rounds.parse().unwrap());
    let (samples, mut leaks, mut masked) = (samples(), Vec::new(), 0);
    for round in 0..rounds {
        let mut random = fastrand::Rng::with_seed(round as u64);
        let files = &samples[round % samples.len()];
        let damaged = damage(&files[0].1, &mut random).replace('@', VALUE);
        let project = Project::new(&format!("#- old/secret.yaml\n{PLAIN}"));
        for (name, text) in files {
            project.write(&format!("new/{name}"), text);
        }
        project.write(&format!("new/{}", files[0].0), &damaged);
        for command in COMMANDS {
            let run = project.run(command);
            let printed = run.stdout + &run.stderr;
            assert!(!printed.contains("panicked"), "{command} on\n{damaged}\n{printed}");
            masked += usize::from(printed.contains("••••••"));
            if printed.contains("hunter2") {
                leaks.push(format!("round {round}, `{command}` on\n{damaged}\nprints\n{printed}"));
                break;
            }
        }
    }
    assert!(leaks.is_empty(), "{} leaks:\n{}", leaks.len(), leaks.join("\n"));
    assert!(masked > rounds / 4, "too few runs came near a value");
}

#[test]
fn a_file_is_hidden_for_what_its_kustomization_makes_of_it() {
    let patch = "patches: [{path: x.yaml, target: {kind: Secret}}]\n#- x.yaml\n";
    for rest in [
        format!("resources: [s.yaml]\n{patch}- {{op: replace, path: /dta/password, value: {VALUE}}}\n"),
        format!("resources: [s.yaml]\n{patch}kind: any\nmetadata: {{name: any}}\ndata:\n  a: {VALUE}!\n"),
        format!("resources: [db.env]\n#- db.env\nA={VALUE}\n"),
        format!(
            "generators: [g.yaml]\n#- g.yaml\napiVersion: builtin\nkind: SecretGenerator\nmetadata: {{name: g}}\n\
             envs: [db.env]\n#- db.env\nA={VALUE}\nA={VALUE}\n"
        ),
    ] {
        let run = Project::new(&format!("#- s.yaml\n{PLAIN}#- kustomization.yaml\n{rest}")).run("check .");
        assert!(run.stdout.contains("••••••") && !run.stdout.contains("hunter2"), "{rest}: {run:?}");
    }
}

#[test]
fn an_excerpt_keeps_its_line_and_hides_the_value() {
    let run = Project::new(&format!("#- s.yaml\n{HEAD}stringData:\n  password: *{VALUE}\n")).run("check .");
    assert!(run.stdout.contains("password: ••••••") && run.stdout.contains("the alias `••••••`"), "{run:?}");
}

#[test]
fn a_value_that_is_copied_into_another_object_stays_hidden() {
    let files = |folder: &str, value: &str| {
        format!(
            "#- {folder}/all.yaml\n{HEAD}stringData: {{host: {value}, user: shop}}\n---\n\
             apiVersion: v1\nkind: Service\nmetadata: {{name: shop}}\nspec: {{type: ExternalName, externalName: a.example.com}}\n\
             #- {folder}/kustomization.yaml\nresources: [all.yaml]\nreplacements:\n\
             - source: {{kind: Secret, fieldPath: stringData.host}}\n  \
               targets: [{{select: {{kind: Service}}, fieldPaths: [spec.externalName], options: {{delimiter: ., index: 0}}}}]\n"
        )
    };
    let project = Project::new(&(files("old", "first-hunter2") + &files("new", "Second_hunter2")));
    for command in
        ["check new", "check new -o json", "check new -o sarif", "plan --from old new", "plan --from old new -o json"]
    {
        let run = project.run(command);
        assert!(!run.stdout.contains("hunter2") && run.stdout.contains("••••••"), "{command}: {run:?}");
        assert!(run.stdout.contains("shop"), "a value that is also written in the open is no secret: {run:?}");
    }
}

#[test]
fn a_plan_hides_the_value_in_another_object_s_inline_patch() {
    let files = |folder: &str| {
        format!(
            "#- {folder}/a.yaml\napiVersion: example.com/v1\nkind: Bundle\nmetadata: {{name: a}}\nspec:\n  patches:\n  - patch: |\n      \
             - {{op: add, path: /stringData/a, value: {folder}-hunter2}}\n  objects:\n  - {{kind: Secret, data: {{a: {folder}-hunter2}}}}\n"
        )
    };
    let run = Project::new(&(files("old") + &files("new"))).run("plan --from old new");
    assert!(run.stdout.contains("1 to update") && !run.stdout.contains("hunter2"), "{run:?}");
}

/// A Secret whose `field` a replacement copies into a ConfigMap, in `old` and with another `@` in `new`.
fn copied(data: &str, field: &str) -> Project {
    let files = |folder: &str, value: &str| {
        format!(
            "#- {folder}/all.yaml\n{HEAD}{}\n---\napiVersion: v1\nkind: ConfigMap\nmetadata: {{name: a}}\ndata: {{a: b}}\n\
             #- {folder}/kustomization.yaml\nresources: [all.yaml]\nreplacements:\n\
             - source: {{kind: Secret, fieldPath: {field}}}\n  \
               targets: [{{select: {{kind: ConfigMap}}, fieldPaths: [data.a]}}]\n",
            data.replace('@', value)
        )
    };
    Project::new(&(files("old", VALUE) + &files("new", "Yp6hunter2Wv")))
}

#[test]
fn a_copied_value_stays_hidden_in_any_form() {
    for (data, field) in [
        ("data: {a: @}", "data.a"),
        ("stringData:\n  a: |\n    -----BEGIN KEY-----\n    @==\n    -----END KEY-----", "stringData.a"),
        // One setting of several, as a chart takes it from its values.
        ("stringData: {a: 'auth: { word: @ }'}", "stringData.a, options: {delimiter: ' ', index: 3}"),
        ("stringData: {a: 'word: @ # for now'}", "stringData.a, options: {delimiter: ' ', index: 1}"),
        (r#"stringData: {a: '{"word":"@"}'}"#, r#"stringData.a, options: {delimiter: '"', index: 3}"#),
    ] {
        let run = copied(data, field).run("plan --from old new");
        assert!(run.stdout.contains("update ConfigMap a"), "{data}: {run:?}");
        assert!(!run.stdout.contains("hunter2"), "{data}: {run:?}");
    }
}

#[test]
fn a_password_in_an_address_is_hidden() {
    let files = |folder: &str| {
        format!(
            "#- {folder}/a.yaml\napiVersion: v1\nkind: ConfigMap\nmetadata: {{name: a}}\n\
             data: {{url: 'https://me:{folder}-hunter2@git.test/a'}}\n"
        )
    };
    let base = "#- base/kustomization.yaml\nresources: ['https://me:hunter2@git.test/a/b//c?ref=v1']\n";
    let project = Project::new(&(files("old") + &files("new") + base));
    for command in ["check base", "plan --from old new", "render new --label a=b --diff"] {
        let run = project.run(command);
        assert!(run.stdout.contains("https://me:••••••@git.test"), "{command}: {run:?}");
        assert!(!(run.stdout + &run.stderr).contains("hunter2"), "{command}");
    }
}

#[test]
fn an_image_from_a_secret_is_left_out_of_the_list() {
    let project = Project::new(&format!(
        "#- all.yaml\n{HEAD}stringData: {{image: 'depot.test/hunter2:1'}}\n---\n\
         apiVersion: v1\nkind: Pod\nmetadata: {{name: a}}\nspec: {{containers: [{{name: a, image: a}}, {{name: b, image: 'depot.test/b:1'}}]}}\n\
         #- kustomization.yaml\nresources: [all.yaml]\nreplacements:\n\
         - source: {{kind: Secret, fieldPath: stringData.image}}\n  \
           targets: [{{select: {{kind: Pod}}, fieldPaths: [spec.containers.0.image]}}]\n"
    ));
    let run = project.run("images .");
    assert_eq!(run.stdout, "depot.test/b:1\n");
    assert!(run.stderr.contains("holds a Secret's value") && !run.stderr.contains("hunter2"), "{run:?}");
}
