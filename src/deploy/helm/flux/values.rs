//! `valuesFrom` and `values`, in the order in which Flux merges them.

use std::path::PathBuf;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::Declaration;
use crate::manifest::Object;
use crate::source::{Code, Finding, normalize_path};
use crate::tools::helm::{Parameter, ParameterKind, Values};
use crate::tools::kustomize::is_kustomization_file;
use crate::tools::{Gap, GapCause, Hides};
use crate::yaml::{FieldPath, Node};

/// Why an entry of `valuesFrom` gives nothing.
enum Missing {
    Object,
    Key,
    Encrypted,
}

impl Declaration<'_> {
    pub(super) fn values(&self, gaps: &mut Vec<Gap>, findings: &mut Vec<Finding>) -> Vec<Values> {
        let (mut values, mut last, mut trees) = (Vec::new(), Vec::new(), Vec::new());
        for entry in self.spec.get("valuesFrom").map_or(&[][..], Node::items) {
            let (kind, name) = (entry.text_of("kind").unwrap_or_default(), entry.text_of("name").unwrap_or_default());
            let key = entry.text_of("valuesKey").unwrap_or("values.yaml");
            let span = entry.locate(&FieldPath::of_keys(&["name"]));
            let object = self.around.find_for(self.parent, ("", kind), self.object.namespace(), name);
            let is_optional = entry.get("optional").and_then(Node::as_bool) == Some(true);
            let unknown =
                |reason: String, help| Gap::new(GapCause::UnknownValue, span, reason, help).hiding(Hides::Values);
            let text = match object.ok_or(Missing::Object).and_then(|object| data(&object, key)) {
                Ok(text) => text,
                Err(lack) => {
                    match lack {
                        Missing::Encrypted => gaps.push(unknown(
                            format!("the values in {kind} `{name}` are encrypted"),
                            "the chart is rendered without them; keep images out of encrypted values",
                        )),
                        _ if is_optional => {}
                        Missing::Object => gaps.push(unknown(
                            format!("the values in {kind} `{name}` are not in these files"),
                            "the chart is rendered without them; open the folder that holds them too",
                        )),
                        Missing::Key => {
                            let message =
                                format!("{kind} `{name}` has no key `{key}`, so Flux does not install this release");
                            findings.push(
                                Finding::new(Code::BuildFailed, span, message).with_help("name the key in `valuesKey`"),
                            );
                        }
                    }
                    continue;
                }
            };
            let is_secret = kind == "Secret";
            if let Some(path) = entry.text_of("targetPath").filter(|path| !path.is_empty()) {
                let parameter = parameter(path, &text, entry.get("literal").and_then(Node::as_bool) == Some(true));
                let list = if beats_inline_values(&parameter, &trees) { &mut last } else { &mut values };
                list.push(Values::Parameter { parameter, is_secret });
                continue;
            }
            match Values::of_text(&text, self.around.documents) {
                Ok(Values::Tree(tree)) => {
                    trees.push(tree.clone());
                    values.push(match self.generating_file(&text) {
                        _ if is_secret => Values::Secret(tree),
                        Some(path) => Values::File { path, span, is_optional: false },
                        None => Values::Tree(tree),
                    });
                }
                Ok(other) => values.push(other),
                Err(_) if is_secret => {
                    let message = format!("`{key}` of Secret `{name}` is not a YAML mapping");
                    findings.push(Finding::new(Code::BuildFailed, span, message));
                }
                // Read from its own file, the fault has the right line.
                Err(fault) => match self.generating_file(&text) {
                    Some(path) => values.push(Values::File { path, span, is_optional: false }),
                    None => findings.push(*fault),
                },
            }
        }
        values.extend(self.spec.get("values").cloned().map(Values::Tree));
        values.extend(last);
        values
    }

    /// A kustomize generator places a file's text at the entry that names the file, as `PATH` or `KEY=PATH`.
    fn generating_file(&self, text: &Node) -> Option<PathBuf> {
        let (documents, kustomization) = (self.around.documents, text.span.file.path());
        if !is_kustomization_file(kustomization) {
            return None;
        }
        let source = documents.text(kustomization).ok()?;
        let entry = source.text.get(text.span.range())?.trim_matches(['"', '\'']);
        let path = normalize_path(&kustomization.parent()?.join(entry.rsplit('=').next()?));
        let is_unchanged = documents.text(&path).ok()?.text == text.text()?.trim_start_matches('\u{feff}');
        is_unchanged.then_some(path)
    }
}

/// The text under `key` in a ConfigMap or a Secret.
fn data(object: &Object, key: &str) -> Result<Node, Missing> {
    let root = object.root();
    let (plain, encoded) = if object.kind() == "Secret" { ("stringData", "data") } else { ("data", "binaryData") };
    let written = root.dig(&[plain, key]).or(root.dig(&[encoded, key])).ok_or(Missing::Key)?;
    let mut text = written.text().unwrap_or_default().to_owned();
    if root.dig(&[plain, key]).is_none() {
        text.retain(|c| !c.is_whitespace());
        text = STANDARD.decode(&text).ok().and_then(|bytes| String::from_utf8(bytes).ok()).ok_or(Missing::Encrypted)?;
    }
    if text.contains("ENC[") {
        return Err(Missing::Encrypted);
    }
    Ok(Node::string(text).with_span(written.span))
}

/// A value in quotes is a string.
fn parameter(path: &str, value: &Node, is_literal: bool) -> Parameter {
    let text = value.text().unwrap_or_default();
    let unquoted = ['\'', '"'].iter().find_map(|&quote| text.strip_prefix(quote)?.strip_suffix(quote));
    let (text, kind) = match unquoted {
        _ if is_literal => (text, ParameterKind::Literal),
        Some(inner) => (inner, ParameterKind::Text),
        None => (text, ParameterKind::Typed),
    };
    Parameter { key: path.into(), value: Node::string(text).with_span(value.span), kind }
}

/// A `targetPath` beats `values`, unless its mapping is the top level or also came from an earlier entry.
fn beats_inline_values(parameter: &Parameter, earlier: &[Node]) -> bool {
    let Some(parent) = parameter.path().ok().and_then(|path| path.parent()) else { return false };
    !parent.is_root() && earlier.iter().all(|tree| tree.at(&parent).is_none())
}
