//! A deterministic kustomize monorepo: a folder per app in `base`, six objects each, and what deploys them in `overlay`.

use std::fs;
use std::path::{Path, PathBuf};

pub const REGISTRY: &str = "registry.example.com";
const TEAMS: [&str; 5] = ["shop", "billing", "search", "games", "media"];
const KINDS: [&str; 7] = ["Deployment", "Deployment", "Rollout", "Deployment", "Fleet", "Deployment", "CronJob"];
const KUSTOMIZATION: &str = "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n";

fn api_version(kind: &str) -> &str {
    match kind {
        "Deployment" => "apps/v1",
        "Rollout" => "argoproj.io/v1alpha1",
        "Fleet" => "agones.dev/v1",
        "CronJob" => "batch/v1",
        "HorizontalPodAutoscaler" => "autoscaling/v2",
        "FleetAutoscaler" => "autoscaling.agones.dev/v1",
        "NetworkPolicy" => "networking.k8s.io/v1",
        _ => "v1",
    }
}

fn indent(text: &str, by: usize) -> String {
    text.lines().map(|line| format!("{:by$}{line}\n", "")).collect()
}

struct App {
    name: String,
    index: usize,
}

impl App {
    fn manifest(&self, kind: &str, suffix: &str, body: &str) -> String {
        let (name, team, api_version) = (&self.name, TEAMS[self.index % TEAMS.len()], api_version(kind));
        let labels = format!("  labels:\n    app: {name}\n    team: {team}\n");
        format!("apiVersion: {api_version}\nkind: {kind}\nmetadata:\n  name: {name}{suffix}\n{labels}{body}")
    }

    fn with_spec(&self, kind: &str, spec: &str) -> String {
        self.manifest(kind, "", &format!("spec:\n{}", indent(spec, 2)))
    }

    fn pod(&self, restart: &str) -> String {
        let (app, minor, cpu) = (&self.name, self.index % 20, 100 + self.index % 4 * 50);
        format!(
            r#"template:
  metadata:
    labels:
      app: {app}
  spec:
    serviceAccountName: {app}
    restartPolicy: {restart}
    containers:
      - name: app
        image: {REGISTRY}/{app}:1.{minor}.0 # set by the release pipeline
        args: ["--port=8080", "--config=/etc/app/settings.ini"]
        ports:
          - name: http
            containerPort: 8080
        env:
          - name: DB_PASSWORD
            valueFrom:
              secretKeyRef: {{name: {app}-secret, key: password}}
        envFrom:
          - configMapRef:
              name: {app}-config
        readinessProbe:
          httpGet: {{path: /healthz, port: http}}
        resources:
          requests: {{cpu: {cpu}m, memory: 128Mi}}
          limits: {{memory: 256Mi}}
        volumeMounts:
          - name: config
            mountPath: /etc/app
      # Every app shares this sidecar.
      - name: proxy
        image: "{REGISTRY}/proxy:2.3.1"
        resources:
          requests: {{cpu: 10m, memory: 32Mi}}
    volumes:
      - name: config
        configMap:
          name: {app}-config
"#
        )
    }

    fn workload(&self, kind: &str) -> String {
        let selected =
            format!("replicas: 2\nselector:\n  matchLabels:\n    app: {}\n{}", self.name, self.pod("Always"));
        let spec = match kind {
            "CronJob" => {
                let job = indent(&self.pod("OnFailure"), 4);
                format!("schedule: \"{} 3 * * *\" # nightly\njobTemplate:\n  spec:\n{job}", self.index % 60)
            }
            "Fleet" => {
                let server =
                    "container: app\nports:\n  - {name: game, containerPort: 7654}\n".to_owned() + &self.pod("Never");
                format!("replicas: 2\ntemplate:\n  spec:\n{}", indent(&server, 4))
            }
            "Rollout" => {
                selected + "strategy:\n  canary:\n    steps:\n      - setWeight: 20\n      - pause: {duration: 5m}\n"
            }
            _ => selected,
        };
        format!("# The {kind} that runs {}.\n{}", self.name, self.with_spec(kind, &spec))
    }

    fn policy(&self, kind: &str) -> String {
        let app = &self.name;
        let buffer = "{bufferSize: 2, minReplicas: 2, maxReplicas: 10}";
        let target = format!("scaleTargetRef:\n  apiVersion: {}\n  kind: {kind}\n  name: {app}\n", api_version(kind));
        match kind {
            "CronJob" => self.with_spec(
                "NetworkPolicy",
                &format!("podSelector:\n  matchLabels:\n    app: {app}\npolicyTypes: [Ingress]\n"),
            ),
            "Fleet" => self.with_spec(
                "FleetAutoscaler",
                &format!("fleetName: {app}\npolicy:\n  type: Buffer\n  buffer: {buffer}\n"),
            ),
            _ => self.with_spec("HorizontalPodAutoscaler", &(target + "minReplicas: 2\nmaxReplicas: 10\n")),
        }
    }

    fn files(&self) -> [(&'static str, String); 4] {
        let kind = KINDS[self.index % KINDS.len()];
        let service =
            format!("selector:\n  app: {}\nports:\n  - name: http\n    port: 80\n    targetPort: http\n", self.name);
        let data = "data:\n  LOG_LEVEL: info\n  CACHE: \"on\" # quoted, or it is a boolean\n";
        let data = format!("{data}  settings.ini: |\n    [server]\n    workers = {}\n", self.index % 8 + 1);
        let config = [
            self.manifest("ConfigMap", "-config", &data),
            self.manifest("Secret", "-secret", "stringData:\n  password: placeholder\n"),
            self.manifest("ServiceAccount", "", ""),
        ];
        [
            ("workload.yaml", self.workload(kind)),
            ("service.yaml", self.with_spec("Service", &service)),
            ("config.yaml", config.join("---\n")),
            ("policy.yaml", self.policy(kind)),
        ]
    }
}

fn apps(objects: usize) -> Vec<App> {
    (0..(objects + 3) / 6)
        .map(|index| App { name: format!("{}-{index:04}", TEAMS[index % TEAMS.len()]), index })
        .collect()
}

fn overlay(apps: &[App]) -> [(&'static str, String); 2] {
    let retag = |app: &App| format!("  - name: {REGISTRY}/{}\n    newTag: 2.0.{}\n", app.name, app.index);
    let images: String = apps.iter().take(8).map(retag).collect();
    let kustomization = format!(
        "{KUSTOMIZATION}resources:
  - ../base
namePrefix: prod-
namespace: production
labels:
  - pairs: {{env: production}}
    includeSelectors: true
images:
  - name: {REGISTRY}/proxy
    newName: mirror.example.com/proxy
    newTag: 2.4.0
{images}configMapGenerator:
  - name: environment
    literals: [REGION=eu-west-1, TIER=production]
patches:
  - path: environment.yaml
  - target: {{kind: HorizontalPodAutoscaler}}
    patch: |-
      - {{op: replace, path: /spec/maxReplicas, value: 30}}
  - target: {{kind: Deployment, labelSelector: team=shop}}
    patch: |-
      - {{op: replace, path: /spec/replicas, value: 4}}
"
    );
    let patch = "template:
  spec:
    containers:
      - name: app
        env:
          - name: REGION
            valueFrom:
              configMapKeyRef: {name: environment, key: REGION}
";
    [("kustomization.yaml", kustomization), ("environment.yaml", apps[0].with_spec("Deployment", patch))]
}

pub fn put(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

pub fn flux_kustomization(name: &str, path: &str) -> String {
    format!(
        "apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: {name}
  namespace: flux-system
spec:
  interval: 1h
  prune: true
  sourceRef: {{kind: GitRepository, name: flux-system}}
  path: {path}
"
    )
}

/// The files of the base, relative to it.
pub fn manifests(objects: usize) -> Vec<String> {
    apps(objects).iter().flat_map(|app| app.files().map(|(name, _)| format!("{}/{name}", app.name))).collect()
}

/// What deploys the base.
#[derive(Clone, Copy, Debug)]
pub enum Shape {
    /// One overlay that renames, labels, retags and patches it.
    Overlay,
    /// This many, each of which changes one image and one replica count.
    Overlays(usize),
    /// A Flux Kustomization for each app.
    Flux,
}

/// Each is written when it is first asked for.
pub struct Workloads(tempfile::TempDir);

impl Workloads {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn folder(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn get(&self, objects: usize, shape: Shape) -> PathBuf {
        let root = self.folder(&format!("{objects}-{shape:?}"));
        if !root.exists() {
            write(objects, shape, &root);
        }
        root
    }
}

fn write(objects: usize, shape: Shape, root: &Path) {
    let apps = apps(objects);
    for app in &apps {
        for (name, text) in app.files() {
            put(&root.join("base").join(&app.name).join(name), &text);
        }
    }
    let files: Vec<(String, String)> = match shape {
        Shape::Overlay => overlay(&apps).map(|(name, text)| (name.to_owned(), text)).into(),
        Shape::Overlays(count) => (0..count).map(|site| small_overlay(&apps, site)).collect(),
        Shape::Flux => apps.iter().map(deployed_by_flux).collect(),
    };
    for (name, text) in files {
        put(&root.join("overlay").join(name), &text);
    }
    if !matches!(shape, Shape::Flux) {
        let resources: String = manifests(objects).iter().map(|name| format!("  - {name}\n")).collect();
        put(&root.join("base/kustomization.yaml"), &format!("{KUSTOMIZATION}resources:\n{resources}"));
    }
}

fn small_overlay(apps: &[App], site: usize) -> (String, String) {
    let (retagged, scaled, count) = (&apps[site % apps.len()].name, &apps[0].name, site + 1);
    let images = format!("images:\n  - name: {REGISTRY}/{retagged}\n    newTag: 3.0.{site}\n");
    let text = format!(
        "{KUSTOMIZATION}resources:\n  - ../../base\n{images}replicas:\n  - name: {scaled}\n    count: {count}\n"
    );
    (format!("site-{site:03}/kustomization.yaml"), text)
}

fn deployed_by_flux(app: &App) -> (String, String) {
    let (name, team) = (&app.name, TEAMS[app.index % TEAMS.len()]);
    let more = format!(
        "  targetNamespace: {team}
  images:
    - name: {REGISTRY}/proxy
      newTag: ${{PROXY_TAG}}
  postBuild:
    substitute: {{PROXY_TAG: 2.4.0}}
"
    );
    (format!("{name}.yaml"), flux_kustomization(name, &format!("./base/{name}")) + &more)
}

/// The same objects in one file of at least this many lines.
pub fn one_file(lines: usize) -> String {
    let mut texts = apps(lines).into_iter().flat_map(|app| app.files()).map(|(_, text)| text + "---\n");
    let (mut file, mut written) = (String::new(), 0);
    while let Some(text) = texts.next().filter(|_| written < lines) {
        written += text.lines().count();
        file += &text;
    }
    file
}
