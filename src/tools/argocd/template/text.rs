//! Template functions on strings.

use std::sync::Arc;

use gotmpl::{Result, Value};
use regex::{NoExpand, Regex, RegexBuilder};

use super::budget::STEP;
use super::call::{Call, Function, string};
use crate::source::limits;

/// The longest name of an object.
const NAME_LENGTH: usize = 253;
const SLUG_LENGTH: usize = 50;
/// What compiling a pattern is charged, besides its length.
const PATTERN_COST: usize = 4 << 10;

pub const FUNCTIONS: &[(&str, Function)] = &[
    ("normalize", |call| string(normalize(call.text(0)?))),
    ("slugify", slugify),
    ("lower", |call| string(call.text(0)?.to_lowercase())),
    ("upper", |call| string(call.text(0)?.to_uppercase())),
    ("title", |call| {
        let words = call.text(0)?.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_');
        let capitalized = words.map(|word| word.split_at(word.ceil_char_boundary(1)));
        string(capitalized.map(|(first, rest)| first.to_uppercase() + rest).collect::<String>())
    }),
    ("kebabcase", |call| string(lowercase_words(call.text(0)?, '-'))),
    ("snakecase", |call| string(lowercase_words(call.text(0)?, '_'))),
    ("trim", |call| string(call.text(0)?.trim())),
    ("trimAll", |call| {
        let unwanted: rustc_hash::FxHashSet<_> = call.text(0)?.chars().collect();
        string(call.text(1)?.trim_matches(|c| unwanted.contains(&c)))
    }),
    ("trimPrefix", |call| string(call.text(1)?.strip_prefix(call.text(0)?).unwrap_or(call.text(1)?))),
    ("trimSuffix", |call| string(call.text(1)?.strip_suffix(call.text(0)?).unwrap_or(call.text(1)?))),
    ("nospace", |call| string(call.text(0)?.replace(char::is_whitespace, ""))),
    ("contains", |call| Ok(Value::Bool(call.text(1)?.contains(call.text(0)?)))),
    ("hasPrefix", |call| Ok(Value::Bool(call.text(1)?.starts_with(call.text(0)?)))),
    ("hasSuffix", |call| Ok(Value::Bool(call.text(1)?.ends_with(call.text(0)?)))),
    ("quote", |call| spaced(call, |text| serde_json::Value::from(text).to_string())),
    ("squote", |call| spaced(call, |text| format!("'{text}'"))),
    ("cat", |call| spaced(call, |text| text)),
    ("replace", |call| string(replace(call, call.text(2)?, call.text(0)?, call.text(1)?)?)),
    ("repeat", |call| string(repeat(call, call.text(1)?)?)),
    ("indent", |call| string(indent(call)?)),
    ("nindent", |call| string(format!("\n{}", indent(call)?))),
    ("trunc", |call| {
        let (length, bytes) = (call.integer(0)?, call.text(1)?.as_bytes());
        let kept = bytes.len().min(usize::try_from(length.unsigned_abs()).unwrap_or(usize::MAX));
        string(String::from_utf8_lossy(if length < 0 { &bytes[bytes.len() - kept..] } else { &bytes[..kept] }))
    }),
    ("substr", |call| {
        let bytes = call.text(2)?.as_bytes();
        let start = usize::try_from(call.integer(0)?).unwrap_or(0);
        let end = usize::try_from(call.integer(1)?).map_or(bytes.len(), |end| end.min(bytes.len()));
        string(String::from_utf8_lossy(bytes.get(start..end).ok_or_else(|| call.fault("starts past its end"))?))
    }),
    ("splitList", |call| Ok(Value::List(split(call, call.text(1)?, call.text(0)?, usize::MAX)?.into()))),
    ("split", |call| Ok(numbered(split(call, call.text(1)?, call.text(0)?, usize::MAX)?))),
    ("splitn", |call| Ok(numbered(split(call, call.text(2)?, call.text(0)?, limit(call.integer(1)?))?))),
    ("join", |call| {
        let items = call.list(1).unwrap_or(call.rest(1));
        call.budget.charge(items.len().saturating_mul(call.text(0)?.len()))?;
        string(texts(items).collect::<Vec<_>>().join(call.text(0)?))
    }),
    ("base osBase", |call| string(base(call.text(0)?))),
    ("dir osDir", |call| {
        let path = call.text(0)?;
        string(clean(&path[..path.rfind('/').map_or(0, |slash| slash + 1)]))
    }),
    ("clean osClean", |call| string(clean(call.text(0)?))),
    ("ext osExt", |call| {
        let name = call.text(0)?.rsplit('/').next().unwrap_or_default();
        string(name.rfind('.').map_or("", |dot| &name[dot..]))
    }),
    ("regexQuoteMeta", |call| string(regex::escape(call.text(0)?))),
    ("regexMatch mustRegexMatch", |call| Ok(Value::Bool(pattern(call)?.is_match(call.text(1)?)))),
    ("regexFind mustRegexFind", |call| string(pattern(call)?.find(call.text(1)?).map_or("", |found| found.as_str()))),
    ("regexFindAll mustRegexFindAll", |call| {
        let pattern = pattern(call)?;
        let found = pattern.find_iter(call.text(1)?).take(limit(call.integer(2)?));
        Ok(Value::List(pieces(call, found.map(|found| found.as_str()))?.into()))
    }),
    ("regexSplit mustRegexSplit", |call| {
        Ok(Value::List(pieces(call, pattern(call)?.splitn(call.text(1)?, limit(call.integer(2)?)))?.into()))
    }),
    ("regexReplaceAll mustRegexReplaceAll", |call| {
        string(replacing_pattern(call)?.replace_all(call.text(1)?, call.text(2)?))
    }),
    ("regexReplaceAllLiteral mustRegexReplaceAllLiteral", |call| {
        string(replacing_pattern(call)?.replace_all(call.text(1)?, NoExpand(call.text(2)?)))
    }),
];

/// `text` as a name that Kubernetes accepts.
pub fn normalize(text: &str) -> String {
    let allowed = |c: char| if c.is_ascii_alphanumeric() || c == '.' { c } else { '-' };
    let name: String = text.to_lowercase().chars().map(allowed).take(NAME_LENGTH).collect();
    name.trim_matches(['-', '.']).to_owned()
}

/// `slugify [LENGTH [KEEP_WORDS_WHOLE]] TEXT`.
fn slugify(call: Call<'_>) -> Result<Value> {
    let last = call.arguments.len().saturating_sub(1);
    let length = if last > 0 { call.count(0)? } else { SLUG_LENGTH };
    let keeps_words_whole = last < 2 || call.value(1)?.is_truthy();
    let text = call.text(last)?;
    if !text.is_ascii() {
        return Err(call.fault("is known only for ASCII text"));
    }
    let text = text.to_lowercase().replace('&', "and").replace('@', "at").replace(['"', '\''], "");
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    let joined = words.collect::<Vec<_>>().join("-");
    let slug = joined.trim_matches(['-', '_']);
    if length == 0 || slug.len() <= length {
        return string(slug);
    }
    string(&slug[..slug[..=length].rfind('-').filter(|_| keeps_words_whole).unwrap_or(length)])
}

fn lowercase_words(text: &str, separator: char) -> String {
    let characters: Vec<_> = text.chars().collect();
    let mut result = String::new();
    for (position, &character) in characters.iter().enumerate() {
        let before = position.checked_sub(1).map(|position| characters[position]);
        let ends_acronym = before.is_some_and(char::is_uppercase)
            && characters.get(position + 1).is_some_and(|next| next.is_lowercase());
        if character.is_uppercase() && (before.is_some_and(char::is_lowercase) || ends_acronym) {
            result.push(separator);
        }
        result.extend(if " _-".contains(character) { separator } else { character }.to_lowercase());
    }
    result
}

fn texts(values: &[Value]) -> impl Iterator<Item = String> {
    values.iter().filter(|value| !matches!(value, Value::Nil)).map(Value::to_string)
}

fn spaced(call: Call<'_>, wrap: fn(String) -> String) -> Result<Value> {
    string(texts(call.arguments).map(wrap).collect::<Vec<_>>().join(" "))
}

fn replace(call: Call<'_>, text: &str, old: &str, new: &str) -> Result<String> {
    call.budget.charge(text.matches(old).count().saturating_mul(new.len()))?;
    Ok(text.replace(old, new))
}

fn repeat(call: Call<'_>, text: &str) -> Result<String> {
    call.budget.charge(call.count(0)?.saturating_mul(text.len()))?;
    Ok(text.repeat(call.count(0)?))
}

fn indent(call: Call<'_>) -> Result<String> {
    let padding = repeat(call, " ")?;
    let rest = replace(call, call.text(1)?, "\n", &format!("\n{padding}"))?;
    Ok(padding + &rest)
}

/// A negative count means all.
fn limit(count: i64) -> usize {
    usize::try_from(count).unwrap_or(usize::MAX)
}

fn pieces<'a>(call: Call<'_>, pieces: impl Iterator<Item = &'a str>) -> Result<Vec<Value>> {
    pieces.map(|piece| call.budget.charge(STEP).and_then(|()| string(piece))).collect()
}

fn split(call: Call<'_>, text: &str, separator: &str, count: usize) -> Result<Vec<Value>> {
    if separator.is_empty() {
        return pieces(call, text.split_inclusive(|_| true));
    }
    pieces(call, text.splitn(count, separator))
}

fn numbered(items: Vec<Value>) -> Value {
    let entries = items.into_iter().enumerate().map(|(position, item)| (format!("_{position}").into(), item));
    Value::Map(Arc::new(entries.collect()))
}

fn base(path: &str) -> &str {
    match path.rsplit('/').find(|segment| !segment.is_empty()) {
        Some(name) => name,
        None if path.is_empty() => ".",
        None => "/",
    }
}

fn clean(path: &str) -> String {
    let is_absolute = path.starts_with('/');
    let mut segments = Vec::new();
    for segment in path.split('/') {
        match (segment, segments.last()) {
            ("" | ".", _) => {}
            ("..", None) if is_absolute => {}
            ("..", Some(&last)) if last != ".." => _ = segments.pop(),
            _ => segments.push(segment),
        }
    }
    match (is_absolute, segments.join("/")) {
        (true, rest) => format!("/{rest}"),
        (false, rest) if rest.is_empty() => ".".to_owned(),
        (false, rest) => rest,
    }
}

fn pattern(call: Call<'_>) -> Result<Regex> {
    let text = call.text(0)?;
    call.budget.charge(PATTERN_COST + text.len().saturating_mul(call.text(1)?.len() + STEP))?;
    let built = RegexBuilder::new(text).size_limit(limits::PATTERN_BYTES).build();
    built.map_err(|_| call.fault("was given a pattern that is invalid or too large"))
}

fn replacing_pattern(call: Call<'_>) -> Result<Regex> {
    call.budget.charge((call.text(1)?.len() + 1).saturating_mul(call.text(2)?.len()))?;
    pattern(call)
}
