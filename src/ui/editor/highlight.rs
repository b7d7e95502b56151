//! Syntax colours, for visible lines only.
//!
//! In YAML and indented JSON, how a line reads depends on the less indented lines above it and on no others.
//! So a line is parsed from the state that its parent left, and remembered by its text and that of its parents.
//! No edit invalidates anything, a jump to the end of a huge file costs one screenful, and an unclosed quote
//! does not recolour the rest.

use std::hash::BuildHasher;
use std::ops::Range;
use std::path::Path;
use std::rc::Rc;
use std::sync::{LazyLock, Once, OnceLock};

use egui::{Color32, Context};
use rustc_hash::{FxBuildHasher, FxHashMap};
use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxSet};

use super::Buffer;
use super::abridge::Abridged;
use super::text::indentation;
use crate::ui::theme::Colors;

/// The rest of a longer line keeps the colour that it has there.
const PARSED_BYTES: usize = 400;
const MOST_REMEMBERED_LINES: usize = 4096;
/// syntect compiles each pattern when first used. Parsing these does so for the usual ones.
const WARM_UP: [(Language, &str); 2] = [
    (Language::Yaml, "--- # c\na: &b [1, \"c\", {d: 'e'}]\nf:\n- g: *b\n  h: |\n    i\n  j: k l\n"),
    (Language::Json, "{\"a\": [1, true, \"b\"], \"c\": {}}\n"),
];

static SYNTAXES: OnceLock<SyntaxSet> = OnceLock::new();

/// The first that any scope of a token falls under decides.
static ROLES: LazyLock<Vec<(Scope, Role)>> = LazyLock::new(|| {
    let roles = [
        ("comment", Role::Quiet),
        ("entity.name.tag", Role::Key),
        ("meta.structure.dictionary.key", Role::Key),
        ("entity.other.document", Role::Quiet),
        ("constant.numeric", Role::Constant),
        ("constant.language", Role::Constant),
        ("meta.property", Role::Keyword),
        ("keyword", Role::Keyword),
        ("variable", Role::Keyword),
        ("storage", Role::Keyword),
        ("string", Role::String),
        ("punctuation", Role::Quiet),
    ];
    roles.into_iter().filter_map(|(name, role)| Some((Scope::new(name).ok()?, role))).collect()
});

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Yaml,
    Json,
    Plain,
}

impl Language {
    pub fn of(path: &Path) -> Self {
        match path.extension().and_then(|extension| extension.to_str()) {
            Some("json") => Self::Json,
            None if path.ends_with(".env") => Self::Plain,
            Some("yaml" | "yml") | None => Self::Yaml,
            Some(_) => Self::Plain,
        }
    }

    fn extension(self) -> Option<&'static str> {
        match self {
            Self::Yaml => Some("yaml"),
            Self::Json => Some("json"),
            Self::Plain => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Key,
    String,
    Constant,
    Keyword,
    Quiet,
}

impl Role {
    pub fn color(self, colors: &Colors) -> Color32 {
        match self {
            Self::Key => colors.code_key,
            Self::String => colors.code_string,
            Self::Constant => colors.code_constant,
            Self::Keyword => colors.code_keyword,
            Self::Quiet => colors.text_quiet,
        }
    }

    fn of(stack: &ScopeStack) -> Self {
        let applies = |(selector, _): &&(Scope, Self)| stack.scopes.iter().any(|&scope| selector.is_prefix_of(scope));
        ROLES.iter().find(applies).map_or(Self::String, |&(_, role)| role)
    }
}

pub struct LineColors {
    abridged: Abridged,
    parsed: Rc<ParsedLine>,
}

impl LineColors {
    pub fn role_at(&self, offset: usize) -> Role {
        let offset = self.abridged.offset_of(offset);
        self.parsed.roles.iter().rfind(|(start, _)| *start <= offset).map_or(Role::String, |&(_, role)| role)
    }
}

struct ParsedLine {
    /// Each role with the offset where it starts.
    roles: Vec<(usize, Role)>,
    /// Stands for the text of this line and its parents.
    key: u64,
    state: ParseState,
    scopes: ScopeStack,
}

impl ParsedLine {
    fn root(syntaxes: &SyntaxSet, language: Language) -> Option<Self> {
        let state = ParseState::new(syntaxes.find_syntax_by_extension(language.extension()?)?);
        Some(Self { roles: Vec::new(), key: 0, state, scopes: ScopeStack::new() })
    }

    fn child(&self, syntaxes: &SyntaxSet, text: &str, key: u64) -> Self {
        let mut line = Self { roles: Vec::new(), key, state: self.state.clone(), scopes: self.scopes.clone() };
        line.roles.push((0, Role::of(&line.scopes)));
        for (offset, operation) in line.state.parse_line(&format!("{text}\n"), syntaxes).unwrap_or_default() {
            if line.scopes.apply(&operation).is_ok() && offset < text.len() {
                let role = Role::of(&line.scopes);
                let is_text = role == Role::Constant && is_in_dotted_version(text, offset);
                line.roles.push((offset, if is_text { Role::String } else { role }));
            }
        }
        line
    }
}

/// The grammar takes `1.2.3` for a number, which would hide that `1.20` is one.
fn is_in_dotted_version(text: &str, offset: usize) -> bool {
    let is_part = |byte: &&u8| byte.is_ascii_digit() || **byte == b'.';
    let (before, after) = text.as_bytes().split_at(offset);
    let word = before.iter().rev().take_while(is_part).chain(after.iter().take_while(is_part));
    word.filter(|&&byte| byte == b'.').count() > 1
}

pub struct Highlighter {
    language: Language,
    remembered: FxHashMap<u64, Rc<ParsedLine>>,
}

impl Highlighter {
    pub fn new(language: Language) -> Self {
        Self { language, remembered: FxHashMap::default() }
    }

    /// `lines` must ascend. The result is empty for plain text, and until the grammars have loaded.
    pub fn lines(&mut self, ctx: &Context, buffer: &Buffer, lines: &[usize]) -> Vec<(usize, LineColors)> {
        static LOADING: Once = Once::new();
        LOADING.call_once(|| {
            let ctx = ctx.clone();
            std::thread::spawn(move || {
                SYNTAXES.get_or_init(load_syntaxes);
                ctx.request_repaint();
            });
        });
        let colors = SYNTAXES.get().map(|syntaxes| self.parse(syntaxes, buffer, lines.iter().copied()));
        lines.iter().copied().zip(colors.unwrap_or_default()).collect()
    }

    fn parse(&mut self, syntaxes: &SyntaxSet, buffer: &Buffer, lines: impl Iterator<Item = usize>) -> Vec<LineColors> {
        let Some(root) = ParsedLine::root(syntaxes, self.language) else { return Vec::new() };
        if self.remembered.len() > MOST_REMEMBERED_LINES {
            self.remembered.clear();
        }
        let mut parents: Vec<(usize, Rc<ParsedLine>)> = Vec::new();
        let mut parsed = Vec::new();
        let mut next = 0;
        let with_parents = lines.flat_map(|line| {
            let skipped = std::mem::replace(&mut next, line + 1)..line;
            parents_among(buffer, skipped).into_iter().rev().map(|parent| (parent, false)).chain([(line, true)])
        });
        for (line, is_wanted) in with_parents {
            let text = buffer.line(line);
            let depth = indentation(text).len();
            let above = parents.iter().rposition(|(parent_depth, _)| *parent_depth < depth);
            let parent = above.map_or(&root, |index| &parents[index].1);
            let abridged = Abridged::new(&text[..text.floor_char_boundary(PARSED_BYTES)]);
            let start = &abridged.text;
            let key = FxBuildHasher.hash_one((parent.key, start));
            let child = self.remembered.entry(key).or_insert_with(|| Rc::new(parent.child(syntaxes, start, key)));
            if let Some(depth) = depth_as_parent(text) {
                parents.truncate(above.map_or(0, |index| index + 1));
                parents.push((depth, child.clone()));
            }
            if is_wanted {
                parsed.push(LineColors { abridged, parsed: child.clone() });
            }
        }
        parsed
    }
}

fn load_syntaxes() -> SyntaxSet {
    let syntaxes = SyntaxSet::load_defaults_newlines();
    for (language, text) in WARM_UP {
        let buffer = Buffer::new(text.to_owned());
        Highlighter::new(language).parse(&syntaxes, &buffer, 0..buffer.line_count());
    }
    syntaxes
}

/// Of `lines`, those that the next line or a later one may be nested under, nearest first.
fn parents_among(buffer: &Buffer, lines: Range<usize>) -> Vec<usize> {
    let mut parents = Vec::new();
    let mut limit = depth_as_parent(buffer.line(lines.end)).unwrap_or(usize::MAX);
    for above in lines.rev() {
        let text = buffer.line(above);
        let is_deep_enough = text.as_bytes().get(..limit).is_some_and(|start| start.trim_ascii_start().is_empty());
        if !is_deep_enough && depth_as_parent(text).is_some() {
            parents.push(above);
            limit = indentation(text).len();
        }
        if limit == 0 {
            break;
        }
    }
    parents
}

/// Lines indented more than this belong to the line. In `- a: b` that is the column of the key.
fn depth_as_parent(line: &str) -> Option<usize> {
    let content = &line[indentation(line).len()..];
    let can_be_parent = !content.is_empty() && !content.starts_with('#') && line.len() <= PARSED_BYTES;
    let entry = if can_be_parent && content.contains(": ") { content.trim_start_matches("- ") } else { content };
    can_be_parent.then_some(line.len() - entry.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The role at the first place where `word` stands, when nothing above its line is visible.
    fn role(language: Language, text: &str, word: &str) -> Role {
        let (buffer, offset) = (Buffer::new(text.to_owned()), text.find(word).unwrap());
        let line = buffer.line_of(offset);
        let parsed = Highlighter::new(language).parse(SYNTAXES.get_or_init(load_syntaxes), &buffer, line..line + 1);
        parsed[0].role_at(offset - buffer.line_start(line))
    }

    #[test]
    fn a_line_takes_its_colours_from_its_parents() {
        let text = "spec:\n  - script: |\n      a\n\n      inner: 1\n    port: 80 # web\n    base: *shared\n";
        let roles = ["spec", "inner", "port", "80", "web", "shared"].map(|word| role(Language::Yaml, text, word));
        assert_eq!(roles, [Role::Key, Role::String, Role::Key, Role::Constant, Role::Quiet, Role::Keyword]);
    }

    #[test]
    fn a_version_is_a_number_only_if_yaml_reads_it_so() {
        let roles = ["4.1.0", ".0", "2.50"].map(|word| role(Language::Yaml, "a: 4.1.0\nb: 2.50\n", word));
        assert_eq!(roles, [Role::String, Role::String, Role::Constant]);
    }

    #[test]
    fn an_unclosed_quote_spares_the_next_key() {
        assert_eq!(role(Language::Yaml, "a: \"open\nnext: 1\n", "next"), Role::Key);
    }

    #[test]
    fn json_keys_differ_from_values() {
        let text = "{\n  \"items\": [\n    {\n      \"name\": \"web\",\n      \"port\": 80\n    }\n  ]\n}\n";
        let roles = ["name", "web", "80"].map(|word| role(Language::Json, text, word));
        assert_eq!(roles, [Role::Key, Role::String, Role::Constant]);
    }
}
