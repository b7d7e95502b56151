//! What the kubelet can make of a Secret that is offered for pulling.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::Value;

use super::keyring::{Keyring, field};
use crate::manifest::Object;

const CONFIG_JSON: (&str, &str) = ("kubernetes.io/dockerconfigjson", ".dockerconfigjson");
const LEGACY_CONFIG: (&str, &str) = ("kubernetes.io/dockercfg", ".dockercfg");
/// How sops, vault injectors and template engines mark what they replace.
const STAND_IN_MARKS: [&str; 9] = ["ENC[", "${", "$(", "{{", "\"<", "\"$", "vault:", "ref+", "<path:"];
const RECREATE: &str = "make it with `kubectl create secret docker-registry`";

pub enum Content {
    Logins(Keyring),
    /// Encrypted, or still to be filled in.
    Unknown,
    Unusable(SecretFault),
}

pub struct SecretFault {
    /// Follows the Secret's name in a sentence. Never holds its data.
    pub what: String,
    pub fix: String,
    /// The `type` that is all that it lacks.
    pub wanted_type: Option<&'static str>,
}

fn unusable(what: impl Into<String>, fix: impl Into<String>) -> Content {
    Content::Unusable(SecretFault { what: what.into(), fix: fix.into(), wanted_type: None })
}

pub(super) fn read(secret: &Object) -> Content {
    let root = secret.root();
    let entry = |key| ["stringData", "data"].into_iter().find_map(|holder| Some((holder, root.dig(&[holder, key])?)));
    let written_type = root.text_of("type").unwrap_or("Opaque");
    let Some((_, key)) = [CONFIG_JSON, LEGACY_CONFIG].into_iter().find(|&(name, _)| name == written_type) else {
        if is_stand_in(written_type) {
            return Content::Unknown;
        }
        let wanted_type =
            [CONFIG_JSON, LEGACY_CONFIG].into_iter().find(|(_, key)| entry(key).is_some()).map(|(name, _)| name);
        let fix = match wanted_type {
            Some(wanted) => format!("give it `type: {wanted}`"),
            None => format!("give it `type: {}`, with the login under `{}`", CONFIG_JSON.0, CONFIG_JSON.1),
        };
        let what = format!("has the type {written_type}, which the kubelet passes over");
        return Content::Unusable(SecretFault { what, fix, wanted_type });
    };
    let Some((holder, value)) = entry(key) else {
        let fix = format!("keep the login under the key `{key}`, with its leading dot");
        return unusable(format!("has no key `{key}`, which its type calls for"), fix);
    };
    let text = value.text().unwrap_or_default();
    let decoded = if holder == "data" { decode(text) } else { Some(text.to_owned()) };
    let config = decoded.as_deref().unwrap_or(text);
    match read_config(config, key) {
        Ok(keyring) if keyring.keys().iter().any(|key| is_stand_in(&key.to_string())) => Content::Unknown,
        Ok(keyring) if decoded.is_some() => Content::Logins(keyring),
        _ if is_stand_in(text) || is_stand_in(config) => Content::Unknown,
        Err((what, fix)) if decoded.is_some() => unusable(what, fix),
        _ => unusable(format!("has a `{key}` that is not base64"), "encode it, or move it under `stringData`"),
    }
}

fn decode(text: &str) -> Option<String> {
    let bytes = BASE64_STANDARD.decode(text.replace(['\r', '\n'], "")).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

fn read_config(text: &str, key: &str) -> Result<Keyring, (String, &'static str)> {
    let config: Value = serde_json::from_str(text).map_err(|error| {
        if decode(text).is_some_and(|inner| inner.trim_start().starts_with('{')) {
            return (format!("has a `{key}` that is base64-encoded once too often"), "decode it once");
        }
        (format!("has a `{key}` that is not JSON (line {}, column {})", error.line(), error.column()), RECREATE)
    })?;
    let auths = match (key == CONFIG_JSON.1, field(&config, "auths")) {
        (true, Some(auths)) => auths,
        (true, None) => return Err((format!("has no `auths` in its `{key}`"), RECREATE)),
        (false, None) => &config,
        (false, Some(_)) => {
            return Err((format!("has `auths` in a `{key}`, which lists registries directly"), RECREATE));
        }
    };
    match Keyring::read(auths) {
        Ok(keyring) if !keyring.keys().is_empty() => Ok(keyring),
        Ok(_) if field(&config, "credsStore").or(field(&config, "credHelpers")).is_some() => {
            Err(("leaves its passwords to a credential helper, which the kubelet does not run".into(), RECREATE))
        }
        Ok(_) if auths.as_object().is_some_and(|all| all.values().any(|it| field(it, "identitytoken").is_some())) => {
            Err(("holds only an identity token, which the kubelet does not pass on".into(), RECREATE))
        }
        Ok(_) => Err(("holds no user name and password".into(), RECREATE)),
        Err(_) => Err(("has an `auth` that is not the base64 of `user:password`".into(), RECREATE)),
    }
}

fn is_stand_in(text: &str) -> bool {
    let text: String = text.split_whitespace().collect();
    let is_shouted = text.bytes().all(|byte| byte.is_ascii_uppercase() || b"_-%.*@#".contains(&byte));
    is_shouted
        || text.starts_with(['<', '$'])
        || matches!(text.to_lowercase().as_str(), "{}" | r#"{"auths":{}}"# | "changeme" | "placeholder" | "redacted")
        || STAND_IN_MARKS.iter().any(|mark| text.contains(mark))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::manifest::fixture::object;

    fn reading(holder: &str, value: &str) -> String {
        let kind = CONFIG_JSON.0;
        match read(&object(&format!("{{kind: Secret, type: {kind}, {holder}: {{.dockerconfigjson: '{value}'}}}}"))) {
            Content::Logins(keyring) => keyring.keys()[0].to_string(),
            Content::Unknown => "unknown".into(),
            Content::Unusable(fault) => fault.what,
        }
    }

    #[test]
    fn each_mistake_in_the_content_is_named() {
        let good = r#"{"auths":{"depot.test":{"auth":"dTpw"}}}"#;
        let encoded = BASE64_STANDARD.encode(good);
        let cases = [
            ("data", encoded.as_str(), "depot.test"),
            ("stringData", good, "depot.test"),
            ("data", good, "not base64"),
            ("stringData", &encoded, "once too often"),
            ("stringData", &good[..20], "not JSON"),
            ("stringData", r#"{"depot.test":{"auth":"dTpw"}}"#, "no `auths`"),
            ("stringData", r#"{"auths":{"depot.test":{}},"credsStore":"desktop"}"#, "credential helper"),
            ("stringData", r#"{"auths":{"depot.test":{"auth":"dTo=","identitytoken":"t"}}}"#, "identity token"),
            ("stringData", r#"{"auths":{"depot.test":{"auth":"u:p"}}}"#, "not the base64"),
        ];
        for (holder, value, said) in cases {
            assert!(reading(holder, value).contains(said), "{value}: {}", reading(holder, value));
        }
    }

    #[test]
    fn encrypted_and_unfilled_content_is_unknown() {
        let in_json = [r#"{"auths":{"${HOST}":{"auth":"dTpw"}}}"#, r#"{"auths":{"d.test":{"auth":"${AUTH}"}}}"#];
        for value in ["ENC[AES256_GCM,data:x]", "${CONFIG}", "<base64 here>", "REPLACE_ME", "e30K", ""] {
            assert_eq!(reading("data", value), "unknown", "{value}");
        }
        assert_eq!(in_json.map(|value| reading("stringData", value)), ["unknown"; 2]);
    }
}
