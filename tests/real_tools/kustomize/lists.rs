//! Short random lists that merge by key, and pairs of random keys. Few values are in use, so that they clash.

use fastrand::Rng;

use super::objects::expand;

/// Each item has a field of its own, which shows where it went.
fn list(rng: &mut Rng, side: &str, item: &str) -> String {
    let items: Vec<String> =
        (0..rng.usize(..5)).map(|at| expand(rng, item).replace("MARK", &format!("{side}{at}: <1|1|>"))).collect();
    expand(rng, &format!("[{}]", items.join(", ")))
}

fn pod(rng: &mut Rng, side: &str, directive: &str, keyless: &str) -> String {
    let env = format!("<{{name: <a|b|c>, MARK{directive}}}{keyless}>");
    let port =
        format!("{{containerPort: <1|2|3><||, protocol: TCP|, protocol: TCP|, protocol: UDP>, MARK{directive}}}");
    let mut containers = Vec::new();
    for name in 0..60 {
        let mut fields = vec![format!("name: c{name}")];
        for (field, item) in [("env", &env), ("ports", &port)] {
            if rng.u8(..10) > 0 {
                fields.push(format!("{field}: {}", list(rng, side, item)));
            }
        }
        containers.push(format!("{{{}}}", fields.join(",\n ")));
    }
    let finalizers = list(rng, side, "<a|b|c|1|'1'|null>");
    format!(
        "{{apiVersion: v1, kind: Pod, metadata: {{name: a, finalizers: {finalizers}}}, spec: {{containers: [\n{}]}}}}",
        containers.join(",\n")
    )
}

pub fn list_project(rng: &mut Rng) -> String {
    let object = pod(rng, "old", "", "");
    let patch = pod(rng, "patch", "<||||, $patch: delete|, $patch: replace>", "");
    let keyless = pod(rng, "more", "", "|{name: <a|b>, MARK}|{name: c, MARK}|<{MARK}|null|{}>");
    format!(
        "#- top/kustomization.yaml\nresources: [a.yaml]\npatches: [{{path: patch.yaml}}{}]\n\
         #- top/a.yaml\n{object}\n#- top/patch.yaml\n{patch}\n#- top/keyless.yaml\n{keyless}\n",
        expand(rng, "<|, {path: keyless.yaml}>")
    )
}

/// Maps of two keys, since among three the order can be circular.
pub fn key_project(rng: &mut Rng) -> String {
    const PIECES: [&str; 14] = ["0", "0", "00", "1", "2", "9", "10", "a", "B", "é", "-", "_", ".", "€"];
    let mut text = || (0..rng.usize(..4)).map(|_| rng.choice(PIECES).unwrap()).collect::<String>();
    let mut maps = Vec::new();
    for _ in 0..500 {
        let shared = text();
        maps.push(serde_json::json!({format!("k{shared}{}", text()): 1, format!("k{shared}{}", text()): 2}));
    }
    let object = serde_json::json!({"kind": "Keys", "metadata": {"name": "a"}, "maps": maps});
    format!("#- top/kustomization.yaml\nresources: [a.json]\n#- top/a.json\n{object}\n")
}
