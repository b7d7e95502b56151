//! Commands on ten times their input, in the shapes where a careless search would cost a hundred times.

use std::path::Path;

use crate::commands::{at_most_times, ours, time};
use crate::workload::{REGISTRY, Workloads, flux_kustomization, put};

const SMALL: usize = 300;
const LARGE: usize = 3000;
/// Ten times the input, and half as much again for caches that it no longer fits.
const TARGET: f64 = 15.0;

struct Case {
    /// Follows the number.
    what: &'static str,
    /// The one that grows most is reported.
    commands: &'static [&'static str],
    write: fn(usize, &Path),
}

const CASES: [Case; 7] = [
    Case {
        what: "`images` entries",
        commands: &[
            "check .",
            "images .",
            "pull .",
            "render . --registry registry.example.com=mirror.example.com --diff",
        ],
        write: image_entries,
    },
    Case { what: "namespaces of one base", commands: &["check .", "list . -o svg"], write: namespaces },
    Case { what: "monitored Services", commands: &["check .", "list . -o mermaid"], write: monitors },
    Case { what: "kustomize targets", commands: &["check .", "list . -o json"], write: kustomizations },
    Case { what: "Flux Kustomizations", commands: &["check .", "targets ."], write: flux_targets },
    Case { what: "Flux environments", commands: &["check .", "images . -o json"], write: flux_environments },
    Case { what: "times 20 changed keys of one map", commands: &["plan --from old new"], write: wide_map },
];

pub fn measure(workloads: &Workloads) {
    for (number, Case { what, commands, write }) in CASES.into_iter().enumerate() {
        let [small, large] = [SMALL, LARGE].map(|size| {
            let folder = workloads.folder(&format!("growth-{number}-{size}"));
            write(size, &folder);
            folder
        });
        let times = |line: &'static str| (line, time(&mut ours(line, &large), 1).0, time(&mut ours(line, &small), 3).0);
        let worst = commands.iter().copied().map(times).max_by(|a, b| (a.1 / a.2).total_cmp(&(b.1 / b.2)));
        let (line, large, small) = worst.unwrap();
        let verb = line.split(' ').next().unwrap();
        at_most_times(&format!("3,000 {what} against 300; `{verb}` grows most"), TARGET, large, small);
    }
}

fn each(count: usize, text: impl Fn(usize) -> String) -> String {
    (0..count).map(text).collect()
}

/// A Deployment and its Service.
fn app(name: &str) -> String {
    format!(
        "---
apiVersion: apps/v1
kind: Deployment
metadata: {{name: {name}}}
spec:
  selector: {{matchLabels: {{app: {name}}}}}
  template:
    metadata: {{labels: {{app: {name}}}}}
    spec:
      containers: [{{name: app, image: '{REGISTRY}/{name}:1', envFrom: [{{secretRef: {{name: login}}}}]}}]
---
apiVersion: v1
kind: Service
metadata: {{name: {name}, labels: {{app: {name}}}}}
spec: {{selector: {{app: {name}}}, ports: [{{port: 80}}]}}
"
    )
}

fn base(folder: &Path) {
    put(&folder.join("base/app.yaml"), &app("web"));
    put(&folder.join("base/kustomization.yaml"), "resources: [app.yaml]\n");
}

fn image_entries(count: usize, folder: &Path) {
    put(&folder.join("apps.yaml"), &each(count, |at| app(&format!("app{at}"))));
    let entries = each(count, |at| format!("- {{name: {REGISTRY}/app{at}, newTag: v2}}\n"));
    put(&folder.join("kustomization.yaml"), &format!("resources: [apps.yaml]\nimages:\n{entries}"));
}

fn namespaces(count: usize, folder: &Path) {
    base(folder);
    for at in 0..count {
        put(&folder.join(format!("n{at}/kustomization.yaml")), &format!("resources: [../base]\nnamespace: n{at}\n"));
    }
    let resources = each(count, |at| format!("- n{at}\n"));
    put(&folder.join("kustomization.yaml"), &format!("namePrefix: prod-\nresources:\n{resources}"));
}

fn monitors(count: usize, folder: &Path) {
    let monitored = |at| {
        let name = format!("app{at}");
        let head = "---\napiVersion: monitoring.coreos.com/v1\nkind: ServiceMonitor";
        format!(
            "{}{head}\nmetadata: {{name: {name}}}\nspec: {{selector: {{matchLabels: {{app: {name}}}}}}}\n",
            app(&name)
        )
    };
    put(&folder.join("apps.yaml"), &each(count, monitored));
}

fn kustomizations(count: usize, folder: &Path) {
    for at in 0..count {
        put(&folder.join(format!("n{at}/app.yaml")), &app("web"));
        put(&folder.join(format!("n{at}/kustomization.yaml")), &format!("resources: [app.yaml]\nnamespace: n{at}\n"));
    }
}

fn flux_targets(count: usize, folder: &Path) {
    base(folder);
    let target = |at| format!("---\n{}  targetNamespace: n{at}\n", flux_kustomization(&format!("n{at}"), "./base"));
    put(&folder.join("clusters/prod/apps.yaml"), &each(count, target));
}

fn flux_environments(count: usize, folder: &Path) {
    base(folder);
    for at in 0..count {
        let text = flux_kustomization("apps", "./base") + "  targetNamespace: web\n";
        put(&folder.join(format!("clusters/c{at}/apps.yaml")), &text);
    }
}

fn wide_map(count: usize, folder: &Path) {
    for side in ["old", "new"] {
        let data = each(count * 20, |at| format!("  k{at}: {side}\n"));
        put(
            &folder.join(side).join("a.yaml"),
            &format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: a}}\ndata:\n{data}"),
        );
    }
}
