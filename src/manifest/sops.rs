//! Files that SOPS encrypted. It signs every value, the readable ones too, so after any change it refuses the file.

/// Whether `text` is a YAML, JSON, dotenv or ini file with the signature of SOPS. It need not parse.
///
/// A file that only quotes an encrypted one, as a ConfigMap may, is not encrypted itself.
pub fn is_encrypted(text: &str) -> bool {
    let is_signature =
        |(at, _): (usize, &str)| text[..at].trim_end_matches([' ', ':', '=', '"', '\'']).ends_with("mac");
    if !text.match_indices("ENC[").any(is_signature) {
        return false;
    }
    let text = text.trim_start_matches('\u{feff}');
    let starts_section =
        |line: &str| ["sops:", "\"sops\":", "'sops':", "[sops]", "sops_mac="].iter().any(|key| line.starts_with(key));
    let is_flow_map = text.lines().any(|line| line.starts_with('{'));
    text.lines().any(starts_section) || is_flow_map && (text.contains("\"sops\":") || text.contains("sops: {"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_format_is_recognised() {
        for text in [
            "a: ENC[x]\r\nsops:\r\n    mac: ENC[AES256_GCM,data:AA]\r\n",
            "{\n\t\"a\": 1,\n\t\"sops\": {\"mac\": \"ENC[AES256_GCM,data:AA]\"}\n}",
            "{a: 1, sops: {mac: 'ENC[AES256_GCM,data:AA]'}}",
            "A=ENC[x]\nsops_mac=ENC[AES256_GCM,data:AA]\n",
            "[db]\na = ENC[x]\n[sops]\nmac     = ENC[AES256_GCM,data:AA]\n",
        ] {
            assert!(is_encrypted(text), "{text}");
        }
    }

    #[test]
    fn a_file_that_only_speaks_of_sops_is_plain() {
        for text in ["sops:\n  enabled: true\n", "data:\n  a.yaml: |\n    sops:\n      mac: ENC[x]\n", "a: ENC[x]\n"] {
            assert!(!is_encrypted(text), "{text}");
        }
    }
}
