//! `configMapGenerator` and `secretGenerator`.

use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use indexmap::IndexMap;
use smol_str::SmolStr;

use super::api::Api;
use super::load::Folder;
use super::provenance::ORIGIN;
use super::resource::Resource;
use super::set::ResourceSet;
use super::tree::{map_scalars, set_entries, string_at, text_entries};
use super::{Result, refusal};
use crate::manifest::{Cause, Object};
use crate::source::{FileId, Span};
use crate::yaml::{Dialect, Entry, FieldPath, Node, Record, ScalarKind};

pub const OPTION_KEYS: &str = "labels annotations disableNameSuffixHash immutable";
const BASE64_LINE: usize = 70;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DataKind {
    ConfigMap,
    Secret,
}

impl DataKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::ConfigMap => "ConfigMap",
            Self::Secret => "Secret",
        }
    }

    /// The kustomization's field, and the keys of its entries.
    pub fn field(self) -> (&'static str, &'static str) {
        match self {
            Self::ConfigMap => ("configMapGenerator", "name namespace behavior literals files envs env options"),
            Self::Secret => ("secretGenerator", "name namespace behavior literals files envs env options type"),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Behavior {
    Create,
    Merge,
    Replace,
}

/// An object that has yet to join the others.
pub struct Generated {
    pub root: Node,
    behavior: Behavior,
    needs_hash: bool,
    cause: Arc<Cause>,
}

/// One generator's settings.
pub struct Generator<'a> {
    pub kind: DataKind,
    pub entry: Record<'a>,
    /// The kustomization's `generatorOptions`.
    pub shared_options: Option<Record<'a>>,
    /// A generator that is given as a file may name the object in its own metadata.
    pub metadata: Option<Record<'a>>,
}

impl Generator<'_> {
    pub fn generate(&self, folder: &Folder<'_>) -> Result<Generated> {
        let entry = &self.entry;
        let options: Vec<Record<'_>> =
            self.shared_options.into_iter().chain(entry.record("options", OPTION_KEYS)?).collect();
        let is_set =
            |key| options.iter().try_fold(false, |is_set, options| options.flag(key).map(|flag| is_set | flag));
        let metadata = self.metadata(&options)?;
        let label = format!("{}: {}", self.kind.field().0, metadata.text_of("name").unwrap_or_default());
        let mut fields =
            vec![("apiVersion", Node::string("v1")), ("kind", Node::string(self.kind.name())), ("metadata", metadata)];
        fields.extend(self.data(read_pairs(entry, folder, self.metadata.is_none())?)?);
        fields.extend(is_set("immutable")?.then(|| ("immutable", Node::bool(true))));
        let behavior = match entry.text("behavior")?.as_str() {
            "merge" => Behavior::Merge,
            "replace" => Behavior::Replace,
            _ => Behavior::Create,
        };
        let cause = Cause::written(label, entry.span("name"));
        let mut root = Node::map(fields);
        unquote_keys(&mut root);
        Ok(Generated { root, behavior, needs_hash: !is_set("disableNameSuffixHash")?, cause })
    }

    fn metadata(&self, options: &[Record<'_>]) -> Result<Node> {
        let mut fields = Vec::new();
        for key in ["name", "namespace"] {
            for record in [Some(self.entry), self.metadata].into_iter().flatten() {
                let text = record.text(key)?;
                if !text.is_empty() {
                    fields.push((key, Node::string(text).with_span(record.span(key))));
                    break;
                }
            }
        }
        if fields.first().is_none_or(|(key, _)| *key != "name") {
            return Err(refusal(self.entry.node.span, format!("a generated {} needs a `name`", self.kind.name())));
        }
        for key in ["labels", "annotations"] {
            let pairs = options.iter().map(|options| options.pairs(key)).collect::<Result<Vec<_>>>()?;
            let pairs: IndexMap<SmolStr, Node> = pairs.into_iter().flatten().collect();
            fields.extend((!pairs.is_empty()).then(|| (key, Node::map(pairs))));
        }
        Ok(Node::map(fields))
    }

    fn data(&self, pairs: Pairs) -> Result<Vec<(&'static str, Node)>> {
        let (mut text, mut binary) = (Vec::new(), Vec::new());
        for (key, (bytes, span)) in pairs {
            match std::str::from_utf8(&bytes) {
                Ok(value) if self.kind == DataKind::ConfigMap => text.push((key, Node::string(value).with_span(span))),
                _ => binary.push((key, Node::string(wrapped_base64(&bytes)).with_span(span))),
            }
        }
        if self.kind == DataKind::Secret {
            let written = self.entry.text("type")?;
            return Ok(vec![
                ("type", Node::string(if written.is_empty() { "Opaque" } else { &written })),
                ("data", Node::map(binary)),
            ]);
        }
        let maps = [("data", text), ("binaryData", binary)].into_iter().filter(|(_, pairs)| !pairs.is_empty());
        Ok(maps.map(|(key, pairs)| (key, Node::map(pairs))).collect())
    }
}

/// kustomize writes a generator's keys without quotes, and so cannot print a key such as `8080`.
fn unquote_keys(root: &mut Node) {
    let fields = root.as_map_mut().into_iter().flat_map(|root| &mut root.entries);
    let maps = fields.filter(|field| matches!(field.key.text.as_str(), "data" | "binaryData"));
    for Entry { key, value } in maps.filter_map(|field| field.value.as_map_mut()).flat_map(|map| &mut map.entries) {
        (key.kind, key.span) = (ScalarKind::of_plain(&key.text, Dialect::Kustomize), key.span.or(value.span));
    }
}

fn wrapped_base64(bytes: &[u8]) -> String {
    let encoded = BASE64_STANDARD.encode(bytes);
    if encoded.len() < BASE64_LINE {
        return encoded;
    }
    encoded.as_bytes().chunks(BASE64_LINE).flat_map(|line| line.iter().copied().map(char::from).chain(['\n'])).collect()
}

type Pairs = IndexMap<SmolStr, (Vec<u8>, Span)>;

/// Only a kustomization's own entries may use the old spelling `env`.
fn read_pairs(entry: &Record<'_>, folder: &Folder<'_>, takes_env: bool) -> Result<Pairs> {
    let mut pairs = Pairs::new();
    let mut add = |key: &str, value: Vec<u8>, span: Span| match pairs.insert(key.into(), (value, span)) {
        None => Ok(()),
        Some((_, first)) => Err(Box::new(
            refusal(span, format!("the generator has the key `{key}` twice")).with_related(first, "first here"),
        )),
    };
    let single = Some((entry.text("env")?, entry.span("env"))).filter(|(path, _)| takes_env && !path.is_empty());
    for (path, span) in entry.texts("envs")?.into_iter().chain(single) {
        let text = String::from_utf8(folder.bytes(&path, span)?)
            .map_err(|_| refusal(span, format!("`{path}` is not UTF-8 text")))?;
        for (key, value, line) in env_lines(&text, FileId::of(&folder.resolve(&path))) {
            add(key, value.into(), line)?;
        }
    }
    for (literal, span) in entry.texts("literals")? {
        let pair = literal.split_once('=').filter(|(key, _)| !key.is_empty());
        let (key, value) = pair.ok_or_else(|| refusal(span, "a literal must have the form KEY=VALUE"))?;
        let unquoted = ['"', '\''].into_iter().find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote));
        add(key, unquoted.unwrap_or(value).into(), span)?;
    }
    for (source, span) in entry.texts("files")? {
        let (key, path) = source.split_once('=').unwrap_or((source.rsplit('/').next().unwrap_or_default(), &source));
        if key.is_empty() || path.is_empty() || path.contains('=') {
            return Err(refusal(span, "a file must be given as PATH or KEY=PATH"));
        }
        add(key, folder.bytes(path, span)?, span)?;
    }
    Ok(pairs)
}

fn env_lines(text: &str, file: FileId) -> impl Iterator<Item = (&str, &str, Span)> {
    let mut end = 0;
    text.strip_prefix('\u{feff}').unwrap_or(text).split('\n').filter_map(move |line| {
        let start = end;
        end += line.len() + 1;
        let line = line.strip_suffix('\r').unwrap_or(line);
        let (key, value) = line.trim_start().split_once('=').unwrap_or((line.trim_start(), ""));
        (!key.is_empty() && !key.starts_with('#')).then(|| (key, value, Span::new(file, start..start + line.len())))
    })
}

impl Generated {
    /// An object that is added as it is.
    pub fn plain(root: Node, cause: Arc<Cause>) -> Self {
        Self { root, behavior: Behavior::Create, needs_hash: false, cause }
    }

    pub fn span(&self) -> Span {
        self.cause.span
    }

    pub fn join(self, set: &mut ResourceSet, api: &Api) -> Result<()> {
        let mut new = Resource::new(Object::generated(self.root.clone(), self.cause.span).into(), None, api);
        (new.history.is_generated, new.history.needs_hash) = (true, self.needs_hash);
        let id = &new.id;
        let message = match (&set.find(Some(&id.name), |known| known == id)[..], self.behavior) {
            ([], Behavior::Create) => return set.push(new),
            ([], _) => format!("there is no {id} to merge into or replace"),
            ([_], Behavior::Create) => format!("{id} exists already; set `behavior` to merge or replace"),
            (&[position], _) => {
                self.take_over(set.get_mut(position));
                return Ok(());
            }
            _ => format!("several objects are or were {id}, so the one to merge into is unclear"),
        };
        Err(refusal(self.cause.span, message))
    }

    /// The old object gives its name, its labels and annotations and, in a merge, its data. All else is lost.
    fn take_over(self, old: &mut Resource) {
        let is_merge = self.behavior == Behavior::Merge;
        let mut root = self.root;
        for key in ["data", "binaryData"].into_iter().filter(|_| is_merge) {
            let blanked = old
                .root()
                .get(key)
                .and_then(|data| map_scalars(data, &|value, _| value.is_null().then(|| string_at("", value))));
            let entries = overlaid(blanked.as_ref().or(old.root().get(key)), root.get(key), None);
            set_entries(&mut root, key, entries);
        }
        let old_field = |key| old.root().dig(&["metadata", key]);
        let mut metadata = Node::map(["name", "namespace"].into_iter().filter_map(|key| {
            old_field(key)
                .filter(|value| value.text().is_some_and(|text| !text.is_empty()))
                .map(|value| (key, value.clone()))
        }));
        for key in ["labels", "annotations"] {
            let entries = overlaid(old_field(key), root.dig(&["metadata", key]), is_merge.then_some(ORIGIN));
            set_entries(&mut metadata, key, entries);
        }
        root.as_map_mut().map(|root| root.insert("metadata", metadata));
        unquote_keys(&mut root);
        old.object.replace(root, &self.cause);
        old.history.needs_hash &= self.needs_hash;
        old.source = None;
        old.aliases.unlink(&FieldPath::ROOT);
    }
}

/// The entries of both maps as text. The new ones win, but for the key that is `kept`.
fn overlaid(old: Option<&Node>, new: Option<&Node>, kept: Option<&str>) -> Vec<Entry> {
    let mut entries: IndexMap<SmolStr, Entry> = IndexMap::new();
    for entry in text_entries(old).into_iter().chain(text_entries(new)) {
        if kept != Some(entry.key.text.as_str()) || !entries.contains_key(&entry.key.text) {
            entries.insert(entry.key.text.clone(), entry);
        }
    }
    entries.into_values().collect()
}
