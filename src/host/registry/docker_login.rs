//! The user's own Docker login, read only on request.

use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::analysis::pull::{Keyring, Login, key_for};

/// Long enough to unlock a keychain.
const HELPER_TIME_LIMIT: Duration = Duration::from_secs(60);

type Found = Result<Option<Login>, String>;

pub(super) struct DockerLogins {
    file: PathBuf,
    /// A helper may prompt, so each registry is looked up once, and one at a time.
    found: Mutex<FxHashMap<String, Found>>,
}

impl DockerLogins {
    pub fn of_user() -> Self {
        let folder = std::env::var_os("DOCKER_CONFIG").map(PathBuf::from);
        let folder = folder.or_else(|| Some(dirs::home_dir()?.join(".docker")));
        Self { file: folder.map(|folder| folder.join("config.json")).unwrap_or_default(), found: Mutex::default() }
    }

    pub fn find(&self, registry: &str) -> Found {
        let mut found = self.found.lock().unwrap_or_else(PoisonError::into_inner);
        found.entry(registry.to_owned()).or_insert_with(|| self.look_up(registry)).clone()
    }

    fn look_up(&self, registry: &str) -> Found {
        let file = self.file.display();
        let config: Value = match std::fs::read(&self.file) {
            Ok(bytes) => serde_json::from_slice(&bytes).map_err(|_| format!("{file} is not JSON"))?,
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            Err(error) => return Err(format!("{file}: {error}")),
        };
        let key = key_for(registry);
        let helper = config["credHelpers"][key].as_str().or(config["credsStore"].as_str());
        if let Some(helper) = helper.filter(|name| !name.is_empty()) {
            return ask_helper(&format!("docker-credential-{helper}"), key);
        }
        let keyring = Keyring::read(&config["auths"]).map_err(|_| format!("{file} has a malformed `auth`"))?;
        Ok(keyring.matching(registry, "").first().map(|key| key.login.clone()))
    }
}

fn ask_helper(program: &str, key: &str) -> Found {
    let printed = run_helper(program, key).map_err(|error| format!("{program}: {error}"))?;
    // A helper that has no login says so in plain words.
    let reply: Value = serde_json::from_slice(&printed).unwrap_or_default();
    match (reply["Username"].as_str(), reply["Secret"].as_str()) {
        (Some("<token>"), _) => Err(format!("{program} gave an identity token, which only Docker can exchange")),
        (Some(user), Some(password)) if !password.is_empty() => Ok(Some(Login::new(user, password))),
        _ => Ok(None),
    }
}

fn run_helper(program: &str, key: &str) -> std::io::Result<Vec<u8>> {
    let mut command = Command::new(program);
    let mut helper = command.arg("get").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    // A helper that ends without reading is judged by what it prints.
    let _ = helper.stdin.take().map(|mut input| input.write_all(key.as_bytes()));
    let deadline = Instant::now() + HELPER_TIME_LIMIT;
    while helper.try_wait()?.is_none() {
        if Instant::now() > deadline {
            helper.kill()?;
            helper.wait()?;
            return Err(ErrorKind::TimedOut.into());
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    Ok(helper.wait_with_output()?.stdout)
}
