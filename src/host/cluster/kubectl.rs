//! The few kubectl commands that are ever run. None of them writes.

use std::io::ErrorKind;
use std::process::Command;
use std::time::{Duration, Instant};

use rayon::prelude::*;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::error::{ClusterError, KubectlError, last_line};
use crate::cluster::ContextName;
use crate::host::subprocess::{self, Ending, Limits};
use crate::schema::KubeVersion;

/// For a command that asks little, with room for a login plugin.
const QUICK: Duration = Duration::from_secs(30);
const PER_LIST: Duration = Duration::from_secs(90);
/// For all the commands of one [`Kubectl`].
const IN_ALL: Duration = Duration::from_secs(180);
const OUTPUT_BYTES: usize = 512 << 20;
const AT_ONCE: usize = 4;

/// A cluster that has answered.
pub struct Kubectl {
    pub context: ContextName,
    pub version: Option<KubeVersion>,
    deadline: Instant,
}

#[derive(Clone, Copy)]
pub(super) enum Namespace<'a> {
    All,
    Named(&'a str),
}

/// Which objects of a kind.
#[derive(Clone, Copy)]
pub(super) enum Filter<'a> {
    All,
    Fields(&'a str),
    /// Those that do not exist are left out.
    Names(&'a [&'a str]),
}

/// Reads the kubeconfig and contacts no cluster.
pub fn list_contexts() -> Result<Vec<ContextName>, String> {
    let printed = run(Command::new("kubectl").args(["config", "get-contexts", "--output=name"]), QUICK);
    let printed = printed.map_err(|fault| fault.to_string())?;
    Ok(String::from_utf8_lossy(&printed).lines().filter_map(|name| name.parse().ok()).collect())
}

impl Kubectl {
    /// Asks for the version, so that a login plugin runs once and not for several commands at a time.
    pub fn connect(context: &ContextName) -> Result<Self, ClusterError> {
        let mut kubectl = Self { context: context.clone(), version: None, deadline: Instant::now() + IN_ALL };
        match run(kubectl.command().args(["version", "--output=json"]), QUICK) {
            Ok(printed) => {
                let versions: Value = serde_json::from_slice(&printed).unwrap_or_default();
                kubectl.version = versions["serverVersion"]["gitVersion"].as_str().and_then(|text| text.parse().ok());
            }
            Err(KubectlError::Forbidden) => {}
            Err(fault) => return Err(ClusterError { context: context.clone(), fault }),
        }
        Ok(kubectl)
    }

    /// Where an object goes that names no namespace.
    pub(super) fn default_namespace(&self) -> String {
        let view = ["config", "view", "--minify", "--output=jsonpath={.contexts[0].context.namespace}"];
        let printed = run(self.command().args(view), QUICK).unwrap_or_default();
        let printed = String::from_utf8_lossy(&printed);
        Some(printed.trim()).filter(|name| !name.is_empty()).unwrap_or("default").to_owned()
    }

    /// Of every group but the core one.
    pub(super) fn api_versions(&self) -> Result<Vec<String>, KubectlError> {
        let printed = run(self.command().args(["get", "--raw=/apis"]), QUICK)?;
        let listing: Value = serde_json::from_slice(&printed).map_err(|_| KubectlError::Malformed)?;
        let groups = listing["groups"].as_array().ok_or(KubectlError::Malformed)?;
        let versions = groups.iter().filter_map(|group| group["versions"].as_array()).flatten();
        Ok(versions.filter_map(|version| version["groupVersion"].as_str()).map(str::to_owned).collect())
    }

    pub(super) fn objects<T: DeserializeOwned>(
        &self,
        resource: &str,
        namespace: Namespace<'_>,
        filter: Filter<'_>,
    ) -> Result<Vec<T>, KubectlError> {
        #[derive(serde::Deserialize)]
        struct List<T> {
            items: Vec<T>,
        }
        let printed = self.get(&["--output=json", "--show-managed-fields"], resource, namespace, filter)?;
        let read = match filter {
            _ if printed.trim_ascii().is_empty() => Ok(Vec::new()),
            Filter::Names([_]) => serde_json::from_slice(&printed).map(|only| vec![only]),
            _ => serde_json::from_slice(&printed).map(|List { items }| items),
        };
        read.map_err(|_| KubectlError::Malformed)
    }

    /// The namespace and name of each object. They are read from the server's table, which holds no Secret's data;
    /// for `--output=name`, kubectl would fetch whole objects.
    pub(super) fn names(
        &self,
        resource: &str,
        namespace: Namespace<'_>,
    ) -> Result<Vec<(Option<String>, String)>, KubectlError> {
        let printed = self.get(&["--output=wide", "--no-headers=false"], resource, namespace, Filter::All)?;
        let printed = String::from_utf8_lossy(&printed);
        let mut rows = printed.lines().map(str::split_whitespace);
        let has_namespaces = rows.next().and_then(|mut header| header.next()) == Some("NAMESPACE");
        let names = rows.filter_map(|mut cells| {
            let own = match namespace {
                _ if has_namespaces => cells.next(),
                Namespace::Named(asked) => Some(asked),
                Namespace::All => None,
            };
            Some((own.map(str::to_owned), cells.next()?.to_owned()))
        });
        Ok(names.collect())
    }

    /// Text from files stands only after `=` or after `--`, so none of it can become a flag.
    fn get(
        &self,
        flags: &[&str],
        resource: &str,
        namespace: Namespace<'_>,
        filter: Filter<'_>,
    ) -> Result<Vec<u8>, KubectlError> {
        let mut command = self.command();
        command.arg("get").args(flags).arg(match namespace {
            Namespace::All => "--all-namespaces".to_owned(),
            Namespace::Named(name) => format!("--namespace={name}"),
        });
        match filter {
            Filter::All => command.args(["--", resource]),
            Filter::Fields(selector) => command.arg(format!("--field-selector={selector}")).args(["--", resource]),
            Filter::Names([]) => return Ok(Vec::new()),
            Filter::Names(names) => command.args(["--ignore-not-found", "--", resource]).args(names),
        };
        let left = self.deadline.checked_duration_since(Instant::now()).ok_or(KubectlError::TimedOut(String::new()))?;
        run(&mut command, left.min(PER_LIST))
    }

    fn command(&self) -> Command {
        let mut command = Command::new("kubectl");
        command.arg(format!("--context={}", self.context)).arg("--request-timeout=20s");
        command
    }
}

fn run(command: &mut Command, time: Duration) -> Result<Vec<u8>, KubectlError> {
    let output = subprocess::run(command, "", Limits { time, bytes: OUTPUT_BYTES });
    let output = output.map_err(|error| match error.kind() {
        ErrorKind::NotFound => KubectlError::NotInstalled,
        _ => KubectlError::Other(error.to_string()),
    })?;
    match output.ending {
        Ending::Exited(status) if status.success() => Ok(output.stdout),
        Ending::Exited(_) => Err(KubectlError::of_message(&output.stderr)),
        Ending::TimedOut => Err(KubectlError::TimedOut(last_line(&output.stderr))),
        Ending::TooLarge => Err(KubectlError::TooLarge),
    }
}

/// Runs a few commands at a time, on threads of their own so that no build waits for the network.
pub(super) fn in_parallel<T: Sync, R: Send>(items: &[T], read: impl Fn(&T) -> R + Sync + Send) -> Vec<R> {
    match rayon::ThreadPoolBuilder::new().num_threads(AT_ONCE).build() {
        Ok(pool) => pool.install(|| items.par_iter().with_max_len(1).map(read).collect()),
        Err(_) => items.iter().map(read).collect(),
    }
}

/// Reads all namespaces at once or, where that is forbidden, each of `namespaces`. Failures go to `problems`.
pub(super) fn across_namespaces<T>(
    what: &str,
    namespaces: &[String],
    problems: &mut Vec<String>,
    read: impl Fn(Namespace<'_>) -> Result<Vec<T>, KubectlError>,
) -> Vec<T> {
    match read(Namespace::All) {
        Ok(all) => return all,
        Err(KubectlError::UnknownKind) => return Vec::new(),
        Err(KubectlError::Forbidden) => {}
        Err(fault) => {
            problems.push(fault.about(what));
            return Vec::new();
        }
    }
    let (mut found, mut readable) = (Vec::new(), Vec::new());
    for namespace in namespaces {
        if let Ok(some) = read(Namespace::Named(namespace)) {
            found.extend(some);
            readable.push(namespace.as_str());
        }
    }
    let outside = if readable.is_empty() { String::new() } else { format!(" outside {}", readable.join(", ")) };
    problems.push(KubectlError::Forbidden.about(&format!("{what}{outside}")));
    found
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_command_that_hangs_is_stopped() {
        let stopped = run(Command::new("sh").args(["-c", "exec sleep 60"]), Duration::ZERO);
        assert_eq!(stopped, Err(KubectlError::TimedOut(String::new())));
    }
}
