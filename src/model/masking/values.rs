//! Recognises what the built Secrets hold, wherever it turns up.
//!
//! A value that some file also states in the open, as one does the user name `postgres`, is no secret. Hiding it would
//! spoil other findings, and would itself tell what the Secret holds.

use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};
use std::ops::{Range, RangeInclusive};
use std::sync::{Arc, Mutex, PoisonError};

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Masker, merged};
use crate::manifest::{MASK, Object, address_passwords};
use crate::source::{FileId, TextEdit, apply_edits};
use crate::yaml::{Dialect, Node, parse_str};

/// In bytes. A shorter value is in too many other texts.
const RECOGNISED: RangeInclusive<usize> = 4..=4096;
/// From this length, a value is recognised inside a longer word too.
const DISTINCTIVE: usize = 8;

pub(super) struct Values {
    searcher: Option<AhoCorasick>,
    is_public: RefCell<FxHashMap<String, bool>>,
    /// The files that people wrote, as opposed to a program's output.
    written: OnceCell<Vec<FileId>>,
}

/// The last searcher with the Secrets that it was made from, so that an edit to another object need not make it again.
#[derive(Default)]
pub struct SearcherCache(Mutex<(Vec<Arc<Object>>, Option<AhoCorasick>)>);

impl Masker<'_> {
    /// The text with each value of a built Secret, and each password in an address, as dots.
    pub fn text<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let edits: Vec<_> =
            self.values_in(text).into_iter().map(|range| TextEdit { range, text: MASK.into() }).collect();
        if edits.is_empty() { Cow::Borrowed(text) } else { Cow::Owned(apply_edits(text, &edits)) }
    }

    /// In order, and not overlapping.
    pub(super) fn values_in(&self, text: &str) -> Vec<Range<usize>> {
        let found = self.values().searcher.iter().flat_map(|searcher| searcher.find_overlapping_iter(text));
        let is_secret = |range: &Range<usize>| stands_out(text, range) && !self.is_public(&text[range.clone()]);
        merged(found.map(|found| found.range()).filter(is_secret).chain(address_passwords(text)).collect())
    }

    fn values(&self) -> &Values {
        self.values.get_or_init(|| self.gather_values())
    }

    fn gather_values(&self) -> Values {
        let secrets = self.secrets();
        let mut cached = self.snapshot.reusable.secret_searcher.0.lock().unwrap_or_else(PoisonError::into_inner);
        if !cached.0.iter().map(Arc::as_ptr).eq(secrets.iter().map(Arc::as_ptr)) {
            let searcher = self.searcher_for(secrets);
            *cached = (secrets.to_vec(), searcher);
        }
        Values { searcher: cached.1.clone(), is_public: RefCell::default(), written: OnceCell::new() }
    }

    fn searcher_for(&self, secrets: &[Arc<Object>]) -> Option<AhoCorasick> {
        let mut values = FxHashSet::default();
        for secret in secrets {
            add_data(secret, &mut values);
            self.add_false_keys(secret.root(), &mut values);
        }
        values.retain(|value| RECOGNISED.contains(&value.len()));
        // The crate's own choice for a few long values is a table of many megabytes.
        let build = || AhoCorasick::builder().kind(Some(AhoCorasickKind::ContiguousNFA)).build(&values).ok();
        if values.is_empty() { None } else { build() }
    }

    /// A piece of a value that was read as a key, such as the second line of a certificate in an env file.
    fn add_false_keys(&self, node: &Node, values: &mut FxHashSet<String>) {
        for entry in node.entries() {
            let (key, span) = (entry.key.text.as_str(), entry.key.span);
            if let Some(file) = self.file(span.file)
                && let Some(at) = file.source.text.get(span.range()).and_then(|written| written.find(key))
                && file.hides(span.range().start + at..span.range().start + at + key.len())
            {
                values.insert(key.to_owned());
            }
            self.add_false_keys(&entry.value, values);
        }
    }

    /// Whether some file states it outside of any Secret.
    pub(super) fn is_public(&self, value: &str) -> bool {
        let values = self.values();
        if let Some(&known) = values.is_public.borrow().get(value) {
            return known;
        }
        let files = &self.snapshot.files;
        let is_written = |file: &FileId| *file == FileId::STDIN || !files.is_provided(file.path());
        let written = values.written.get_or_init(|| files.texts_read().into_iter().filter(is_written).collect());
        let is_public = written.iter().any(|&file| {
            let Some(source) = self.snapshot.text(file) else { return false };
            let places = memchr::memmem::find_iter(source.text.as_bytes(), value).map(|at| at..at + value.len());
            let mut places = places.filter(|place| stands_out(&source.text, place));
            places.any(|place| self.file(file).is_some_and(|file| !file.hides(place)))
        });
        values.is_public.borrow_mut().insert(value.to_owned(), is_public);
        is_public
    }
}

fn stands_out(text: &str, range: &Range<usize>) -> bool {
    range.len() >= DISTINCTIVE
        || !(text[..range.start].ends_with(char::is_alphanumeric)
            || text[range.end..].starts_with(char::is_alphanumeric))
}

fn add_data(secret: &Object, values: &mut FxHashSet<String>) {
    let texts = |key| secret.root().get(key).into_iter().flat_map(Node::entries).filter_map(|entry| entry.value.text());
    let decode = |text: &str| {
        let bytes = BASE64_STANDARD.decode(text.replace(['\n', '\r'], "")).ok();
        bytes.map_or_else(|| Some(text.to_owned()), |bytes| String::from_utf8(bytes).ok())
    };
    // A replacement copies `data` as it is written, and base64 hides nothing.
    values.extend(texts("data").map(|text| text.trim().to_owned()));
    for text in texts("data").filter_map(decode).chain(texts("stringData").map(str::to_owned)) {
        add_text(&text, values);
        // A value may be a file of settings, such as a chart's values, each of which goes its own way.
        if text.contains(':') {
            for document in &parse_str(&text, Dialect::Kubectl).documents {
                add_scalars(&document.root, values);
            }
        }
    }
}

fn add_scalars(node: &Node, values: &mut FxHashSet<String>) {
    if node.is_alias {
        return;
    }
    if let Some(text) = node.as_str() {
        add_text(text, values);
    }
    for child in node.items().iter().chain(node.entries().iter().map(|entry| &entry.value)) {
        add_scalars(child, values);
    }
}

/// The whole, and what each line holds: a line of a key is printed apart from the others, and may be indented anew.
fn add_text(text: &str, values: &mut FxHashSet<String>) {
    values.insert(text.trim().to_owned());
    for line in text.lines().map(str::trim) {
        let setting = line.split_once(": ").or_else(|| line.split_once('=')).map(|(_, value)| value);
        // The `=` may be the end of base64 text.
        let setting = setting.or_else(|| line.strip_prefix("- ")).filter(|value| !matches!(*value, "" | "="));
        let bare = (line.len() >= DISTINCTIVE && !line.ends_with(':')).then_some(line);
        values.extend(setting.or(bare).map(|value| value.trim().trim_matches(['"', '\'']).to_owned()));
    }
}
