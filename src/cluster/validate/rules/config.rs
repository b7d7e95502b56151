//! ConfigMaps and Secrets.

use std::borrow::Cow;

use rustc_hash::FxHashSet;

use crate::cluster::validate::field::Field;
use crate::cluster::validate::formats::base64;
use crate::manifest::syntax::CONFIG_KEY;

const MOST_BYTES: usize = 1 << 20;

pub fn config_map(root: Field<'_>) {
    let (text, binary) = (root.get("data"), root.get("binaryData"));
    keys_and_size(text, binary);
    let binary_keys: FxHashSet<_> = binary.entries().map(|(key, _)| key).collect();
    if !binary_keys.is_empty() {
        text.entries()
            .for_each(|(key, value)| value.fail_if(binary_keys.contains(key), "is a key of `binaryData` too"));
    }
}

pub fn secret(root: Field<'_>) {
    let (text, encoded) = (root.get("stringData"), root.get("data"));
    keys_and_size(text, encoded);
    let r#type = root.get("type").str();
    let entry = |key| Some(text.get(key)).filter(|entry| entry.written.is_some()).unwrap_or_else(|| encoded.get(key));
    let require = |key| {
        entry(key).lacks_if(entry(key).written.is_none(), format_args!("is required in a Secret of type `{}`", r#type));
    };
    match r#type {
        "kubernetes.io/tls" => ["tls.crt", "tls.key"].into_iter().for_each(require),
        "kubernetes.io/ssh-auth" => _ = entry("ssh-privatekey").required_if(true, "in a Secret of this type"),
        "kubernetes.io/basic-auth" if entry("password").written.is_none() => require("username"),
        "kubernetes.io/dockerconfigjson" | "kubernetes.io/dockercfg" => {
            let key = if r#type.ends_with("json") { ".dockerconfigjson" } else { ".dockercfg" };
            require(key);
            let is_plain = text.get(key).written.is_some();
            let content = if is_plain {
                Some(Cow::from(entry(key).str().as_bytes()))
            } else {
                base64(entry(key).str()).map(Cow::from)
            };
            entry(key).must(content.is_none_or(|content| is_json_object(&content)), "hold a JSON object");
        }
        "kubernetes.io/service-account-token" => {
            let account = root.get("metadata").get("annotations").get("kubernetes.io/service-account.name");
            account.required_if(true, "as an annotation of a token Secret");
        }
        _ => {}
    }
}

fn is_json_object(content: &[u8]) -> bool {
    serde_json::from_slice::<serde_json::Value>(content).is_ok_and(|json| json.is_object() || json.is_null())
}

fn keys_and_size(text: Field<'_>, encoded: Field<'_>) {
    let text_bytes: usize = text.entries().map(|(key, value)| value.key_is(key, &CONFIG_KEY).str().len()).sum();
    let digits = |value: Field<'_>| value.str().bytes().filter(|byte| !b"=\r\n".contains(byte)).count();
    let encoded_bytes: usize =
        encoded.entries().map(|(key, value)| digits(value.key_is(key, &CONFIG_KEY)) * 3 / 4).sum();
    let (size, larger) = (text_bytes + encoded_bytes, if text_bytes > encoded_bytes { text } else { encoded });
    larger.fail_if(size > MOST_BYTES, format_args!("brings the object to {size} bytes, and the limit is {MOST_BYTES}"));
}
