//! The servers that `fetch` is tested against, all on loopback, and a user whose home is a temporary folder.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};

use crate::project::{Project, Run};

/// `me:right-password`, which the folder `private` asks for.
const LOGIN: &str = "basic bwu6cmlnahqtcgfzc3dvcmq=";

/// Serves a folder over HTTP. A request below `stalled` is never answered.
pub struct Web {
    pub files: Project,
    pub url: String,
    asked: Arc<Mutex<Vec<String>>>,
}

impl Web {
    fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let web = Self { files: Project::new(""), url, asked: Arc::default() };
        let (root, asked) = (web.files.root().to_owned(), web.asked.clone());
        std::thread::spawn(move || {
            let mut stalled = Vec::new();
            for client in listener.incoming().flatten() {
                stalled.extend(answer(client, &root, &asked));
            }
        });
        web
    }

    /// The paths that were asked for since the last call.
    pub fn take_requests(&self) -> Vec<String> {
        std::mem::take(&mut self.asked.lock().unwrap())
    }
}

/// Returns the connection if it is to stay open.
fn answer(mut client: TcpStream, root: &Path, asked: &Mutex<Vec<String>>) -> Option<TcpStream> {
    let head: Vec<_> = BufReader::new(&client).lines().map_while(Result::ok).take_while(|it| !it.is_empty()).collect();
    let path = head.first()?.split([' ', '?']).nth(1)?.to_owned();
    asked.lock().unwrap().push(path.clone());
    if path.starts_with("/stalled") {
        return Some(client);
    }
    let is_admitted = !path.starts_with("/private") || head.iter().any(|line| line.to_lowercase().ends_with(LOGIN));
    let (status, body) = match fs::read(root.join(&path[1..])) {
        _ if !is_admitted => ("401 Unauthorized\r\nWWW-Authenticate: Basic realm=\"a\"", Vec::new()),
        Ok(body) => ("200 OK", body),
        Err(_) => ("404 Not Found", Vec::new()),
    };
    let head = format!("HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n", body.len());
    _ = client.write_all(&[head.as_bytes(), &body].concat());
    None
}

/// Debian's `docker-registry`.
pub struct Registry {
    server: Child,
    pub address: String,
}

impl Registry {
    pub fn start(folder: &Project) -> Self {
        folder.write("registry.yaml", "{version: '0.1', storage: {inmemory: {}}, http: {addr: '127.0.0.1:0'}}");
        let mut command = Command::new("docker-registry");
        command.args(["serve", "registry.yaml"]).current_dir(folder.root()).env("OTEL_TRACES_EXPORTER", "none");
        let mut server =
            command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().expect("docker-registry must be on PATH");
        let mut log = BufReader::new(server.stderr.take().unwrap()).lines().map_while(Result::ok);
        let address =
            log.find_map(|line| Some(line.split_once("listening on ")?.1.split([',', '"']).next()?.to_owned()));
        // It would block on a full pipe.
        std::thread::spawn(move || log.count());
        Self { server, address: address.expect("the registry did not start") }
    }
}

impl Drop for Registry {
    fn drop(&mut self) {
        self.server.kill().unwrap();
        self.server.wait().unwrap();
    }
}

pub struct World {
    pub web: Web,
    pub home: Project,
    pub project: Project,
}

impl World {
    /// `WEB` in the fixture stands for the web server's address.
    pub fn new(fixture: &str) -> Self {
        let (web, home) = (Web::start(), Project::new("#- .gitconfig\n[user]\nname = a\nemail = a@a.test\n"));
        Self { project: Project::new(&fixture.replace("WEB", &web.url)), web, home }
    }

    fn isolate<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        let home = self.home.root();
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", home);
        command.env("XDG_CACHE_HOME", home.join("cache")).env("GIT_CONFIG_NOSYSTEM", "1");
        command.env("KUBELOUPE_SCHEMA_CATALOG", format!("{}/catalog", self.web.url))
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = self.project.command(line);
        self.isolate(&mut command);
        command
    }

    pub fn run(&self, line: &str) -> Run {
        self.command(line).output().unwrap().into()
    }

    /// The output of a command that must succeed.
    pub fn ok(&self, line: &str) -> String {
        let run = self.run(line);
        assert_eq!(run.status, 0, "{line}: {run:?}");
        run.stdout
    }

    pub fn shell(&self, folder: &Path, script: &str) -> String {
        let mut command = Command::new("sh");
        let run = Run::from(self.isolate(command.args(["-ec", script]).current_dir(folder)).output().unwrap());
        assert_eq!(run.status, 0, "{script}: {run:?}");
        run.stdout
    }

    fn write_all(&self, folder: &str, fixture: &str) -> PathBuf {
        for (name, text) in fixture.split("#- ").skip(1).map(|file| file.split_once('\n').unwrap()) {
            self.home.write(&format!("{folder}/{name}"), text.replace("WEB", &self.web.url));
        }
        self.home.root().join(folder)
    }

    /// Commits the files, runs `then` among them, and serves the repository at `WEB/NAME`. Returns the commit.
    pub fn push(&self, name: &str, fixture: &str, then: &str) -> String {
        let served = self.web.files.root().join(name);
        let script = format!(
            "git init -q -b main; git add -A; git commit -qm a; {then}
            rm -rf '{0}'; git clone -q --bare . '{0}'; git -C '{0}' update-server-info; git rev-parse HEAD",
            served.display()
        );
        self.shell(&self.write_all(&format!("git/{name}"), fixture), &script).trim().to_owned()
    }

    /// Packs a chart whose image has its version for a tag into the Helm repository `WEB/FOLDER`.
    pub fn package(&self, folder: &str, name: &str, version: &str, more: &str) -> PathBuf {
        let chart = format!(
            "#- Chart.yaml\n{{apiVersion: v2, name: {name}, version: {version}}}
#- values.yaml\nimage: {{repository: a.test/{name}, tag: {version}}}
#- templates/pod.yaml\n{}{more}",
            super::pod(name, "'{{ .Values.image.repository }}:{{ .Values.image.tag }}'")
        );
        let served = self.web.files.root().join(folder);
        let script = format!("helm package . -d '{0}'; helm repo index '{0}'", served.display());
        self.shell(&self.write_all(&format!("charts/{name}"), &chart), &script);
        served.join(format!("{name}-{version}.tgz"))
    }

    /// The folders of the fetch cache, finished or not.
    pub fn entries(&self) -> Vec<PathBuf> {
        let base = if cfg!(target_os = "macos") { "Library/Caches" } else { "cache" };
        let cache = self.home.root().join(base).join("kubeloupe/fetched-v1");
        let all = [cache.join(".unfinished"), cache].into_iter().flat_map(fs::read_dir).flatten();
        all.map(|entry| entry.unwrap().path()).filter(|path| !path.ends_with(".unfinished")).collect()
    }
}
