//! A temporary folder of files, and the product run inside it.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub struct Project(tempfile::TempDir);

#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

/// `KUBELOUPE_BIN` points the tests at another build, such as an installed one.
pub fn binary() -> PathBuf {
    std::env::var_os("KUBELOUPE_BIN").map_or_else(|| env!("CARGO_BIN_EXE_kubeloupe").into(), PathBuf::from)
}

impl Project {
    /// Each file starts with a line such as `#- base/app.yaml`.
    pub fn new(fixture: &str) -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        for file in fixture.split("#- ").skip(1) {
            let (name, text) = file.split_once('\n').unwrap();
            project.write(name, text);
        }
        project
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.root().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.root().join(name)).unwrap()
    }

    /// `line` is split as a shell would split it.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(binary());
        command.args(shlex::split(line).unwrap()).current_dir(self.root()).env_remove("CLICOLOR_FORCE");
        command.env("XDG_CACHE_HOME", concat!(env!("CARGO_TARGET_TMPDIR"), "/cache"));
        command
    }

    pub fn run(&self, line: &str) -> Run {
        self.run_with_input(line, "")
    }

    pub fn run_with_input(&self, line: &str, input: &str) -> Run {
        let mut command = self.command(line);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        child.wait_with_output().unwrap().into()
    }
}

impl From<std::process::Output> for Run {
    fn from(output: std::process::Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let status = output.status.code().unwrap_or_else(|| panic!("killed: {output:?}"));
        Self { status, stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}

impl Run {
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    /// The codes of the errors and warnings in the output of `check -o json`.
    pub fn codes(&self) -> Vec<String> {
        let json = self.json();
        let findings = json["findings"].as_array().unwrap().iter().filter(|finding| finding["severity"] != "note");
        findings.map(|finding| finding["code"].as_str().unwrap().to_owned()).collect()
    }
}
