//! A real, empty API server on loopback, for the length of a test.
//!
//! It would dial an address named by an APIService or by a CRD's conversion webhook, so never create those.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub struct ApiServer {
    /// Takes care of TLS and the token, so that a request costs a millisecond and not a run of kubectl.
    proxy: Child,
    url: String,
    agent: ureq::Agent,
    processes: Processes,
}

pub struct Reply {
    pub accepted: bool,
    /// The object, or the `Status` that says why not.
    pub body: Value,
}

/// etcd and kube-apiserver, stopped on drop.
struct Processes {
    home: TempDir,
}

pub fn script(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/real_tools").join(name)
}

impl Processes {
    fn run(&self, action: &str, flags: &[String]) -> bool {
        Command::new(script("local-apiserver"))
            .arg(action)
            .arg(self.home.path())
            .args(flags)
            .status()
            .unwrap()
            .success()
    }

    fn kubectl(&self) -> Command {
        let mut command = Command::new("kubectl");
        command.arg("--kubeconfig").arg(self.home.path().join("kubeconfig"));
        command.arg("--cache-dir").arg(self.home.path().join("cache"));
        command
    }
}

impl Drop for Processes {
    fn drop(&mut self) {
        self.run("stop", &[]);
    }
}

impl ApiServer {
    pub fn start() -> Self {
        Self::start_with(&[])
    }

    /// `flags` are kube-apiserver's.
    pub fn start_with(flags: &[String]) -> Self {
        let processes = Processes { home: TempDir::new().unwrap() };
        assert!(processes.run("start", flags), "the API server did not start");
        let mut command = processes.kubectl();
        let mut proxy = command.args(["proxy", "--port=0"]).stdout(Stdio::piped()).spawn().expect("kubectl on PATH");
        let mut greeting = String::new();
        BufReader::new(proxy.stdout.as_mut().unwrap()).read_line(&mut greeting).unwrap();
        let url = format!("http://{}", greeting.split_whitespace().last().expect("the proxy's address"));
        let agent = ureq::Agent::config_builder().proxy(None).http_status_as_error(false).build().into();
        Self { proxy, url, agent, processes }
    }

    /// It has one context, `local`.
    pub fn kubeconfig(&self) -> PathBuf {
        self.processes.home.path().join("kubeconfig")
    }

    /// kubectl, pointed at this server.
    pub fn kubectl(&self) -> Command {
        self.processes.kubectl()
    }

    /// `path` is such as `/api/v1/namespaces/default/pods?dryRun=All`.
    pub fn request(&self, method: &str, path: &str, body: Option<&Value>) -> Reply {
        let request = ureq::http::Request::builder()
            .method(method)
            .uri(format!("{}{path}", self.url))
            .header("Content-Type", "application/json")
            .body(body.map(Value::to_string).unwrap_or_default());
        let mut response = self.agent.run(request.unwrap()).unwrap();
        let text = response.body_mut().read_to_string().unwrap();
        Reply { accepted: response.status().is_success(), body: serde_json::from_str(&text).unwrap_or(text.into()) }
    }
}

impl Drop for ApiServer {
    fn drop(&mut self) {
        let _ = self.proxy.kill();
        let _ = self.proxy.wait();
    }
}
