//! The user's own Docker login, read only on request.

use std::io::ErrorKind;
use std::path::PathBuf;
use std::process::Command;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::session::Credential;
use crate::analysis::pull::{Keyring, Login, key_for};
use crate::host::subprocess::{self, Ending, Limits};
use crate::source::printable;

/// Long enough to unlock a keychain.
const HELPER_LIMITS: Limits = Limits { time: Duration::from_secs(60), bytes: 1 << 20 };
/// The reply that the credential helper protocol fixes for a registry with no login.
const NOT_FOUND: &str = "credentials not found in native keychain";

type Found = Result<Option<Credential>, String>;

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
            let program = format!("docker-credential-{helper}");
            return ask_helper(&program, subprocess::file_names(&program, cfg!(windows)).iter().map(Command::new), key);
        }
        if let Some(token) = identity_token(&config["auths"], key) {
            return Ok(Some(Credential::IdentityToken(token.to_owned())));
        }
        let keyring = Keyring::read(&config["auths"]).map_err(|_| format!("{file} has a malformed `auth`"))?;
        Ok(keyring.matching(registry, "").first().map(|key| Credential::Password(key.login.clone())))
    }
}

fn identity_token<'a>(auths: &'a Value, key: &str) -> Option<&'a str> {
    let host = |key: &str| key.rsplit("://").next().and_then(|rest| rest.split('/').next()).map(str::to_owned);
    let mut entries = auths.as_object()?.iter().filter(|(written, _)| host(written) == host(key));
    entries.find_map(|(_, entry)| entry["identitytoken"].as_str().filter(|token| !token.is_empty()))
}

/// Runs the first of `spellings` that is installed.
fn ask_helper(program: &str, spellings: impl Iterator<Item = Command>, key: &str) -> Found {
    let output = spellings
        .map(|mut helper| subprocess::run(helper.arg("get"), key, HELPER_LIMITS))
        .find(|run| !run.as_ref().is_err_and(|error| error.kind() == ErrorKind::NotFound))
        .ok_or_else(|| format!("{program} is not installed"))?
        .map_err(|error| format!("{program}: {error}"))?;
    let Ending::Exited(status) = output.ending else { return Err(format!("{program} did not finish")) };
    let printed = String::from_utf8_lossy(&output.stdout);
    if printed.trim() == NOT_FOUND {
        return Ok(None);
    }
    if !status.success() {
        // Anything that looks like JSON may hold the login.
        let mut said = [&*printed, &output.stderr].into_iter().filter(|text| !text.contains('{')).flat_map(str::lines);
        let said = said.find(|line| !line.trim().is_empty()).map_or_else(|| status.to_string(), str::to_owned);
        return Err(format!("{program} failed: {}", printable(&said)));
    }
    let reply: Value = serde_json::from_str(&printed).map_err(|_| format!("{program} did not answer in JSON"))?;
    Ok(match (reply["Username"].as_str().unwrap_or_default(), reply["Secret"].as_str().unwrap_or_default()) {
        (_, "") => None,
        ("<token>", token) => Some(Credential::IdentityToken(token.to_owned())),
        (user, password) => Some(Credential::Password(Login::new(user, password))),
    })
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn answer(script: &str) -> Result<&'static str, String> {
        let mut helper = Command::new("sh");
        helper.args(["-c", script]);
        let spellings = [Command::new("kubeloupe-no-such-program"), helper];
        Ok(match ask_helper("sh", spellings.into_iter(), "depot.test")? {
            None => "none",
            Some(Credential::Password(_)) => "password",
            Some(Credential::IdentityToken(_)) => "token",
        })
    }

    #[test]
    fn only_not_found_means_no_login() {
        assert_eq!(answer(&format!("echo {NOT_FOUND}; exit 1")), Ok("none"));
        assert_eq!(answer("echo keychain is locked; exit 1"), Err("sh failed: keychain is locked".into()));
        assert_eq!(answer("echo nonsense"), Err("sh did not answer in JSON".into()));
        assert_eq!(answer(r#"echo '{"Username": "me", "Secret": "s"}'"#), Ok("password"));
        assert_eq!(answer(r#"echo '{"Username": "<token>", "Secret": "s"}'"#), Ok("token"));
    }

    #[test]
    fn an_identity_token_is_found_under_a_url() {
        let auths = serde_json::json!({"https://depot.test/v1/": {"identitytoken": "t"}});
        assert_eq!(["depot.test", "other.test"].map(|key| identity_token(&auths, key)), [Some("t"), None]);
    }
}
