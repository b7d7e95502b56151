//! Within a region that may be a Secret, hides all that is not known to be harmless.
//!
//! It reads by lines, indentation and brackets, and so goes on where a YAML parser stops.

use std::ops::Range;

use super::spelling::is_data_key;

/// A region that starts further into its line than this is in a flow collection, where columns do not count.
const FURTHEST_COLUMN: usize = 400;

/// What may be shown under a key.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Scope {
    /// An object's own fields, each judged by its key.
    Fields,
    /// One harmless value.
    Harmless,
    /// A map or list of harmless values.
    Labels,
    /// The keys, and no value.
    Data,
    /// The `KEY=` of each item.
    Literals,
    /// The paths of a generator's files.
    Files,
    Hidden,
}

impl Scope {
    fn under(self, key: &str) -> Self {
        match self {
            Self::Fields => Self::of_field(key),
            Self::Labels if super::holds_copy_of_object(key) => Self::Hidden,
            Self::Labels if is_data_key(key) || key == "value" => Self::Data,
            Self::Labels => Self::Harmless,
            _ => Self::Hidden,
        }
    }

    fn of_field(key: &str) -> Self {
        match key {
            "metadata"
            | "ownerReferences"
            | "items"
            | "secretGenerator"
            | "options"
            | "generatorOptions"
            | "patches"
            | "patchesJson6902"
            | "patchesStrategicMerge"
            | "patch"
            | "target" => Self::Fields,
            "apiVersion"
            | "kind"
            | "type"
            | "immutable"
            | "name"
            | "generateName"
            | "namespace"
            | "uid"
            | "resourceVersion"
            | "creationTimestamp"
            | "behavior"
            | "disableNameSuffixHash"
            | "namePrefix"
            | "nameSuffix"
            | "group"
            | "version"
            | "op"
            | "path"
            | "from"
            | "$patch" => Self::Harmless,
            "labels" | "annotations" | "finalizers" | "commonLabels" | "commonAnnotations" | "resources" | "bases"
            | "components" | "images" | "replicas" => Self::Labels,
            "files" | "envs" | "env" => Self::Files,
            "literals" => Self::Literals,
            "value" => Self::Hidden,
            _ => Self::Data,
        }
    }

    fn shows_keys(self) -> bool {
        !matches!(self, Self::Hidden | Self::Literals | Self::Harmless)
    }
}

pub(super) struct Scan<'a> {
    pub hidden: Vec<Range<usize>>,
    /// The paths under a generator's `files` and `envs`.
    pub inputs: Vec<&'a str>,
    text: &'a str,
    /// The column and the scope of each key that the present line may be under.
    open: Vec<(usize, Scope)>,
    /// The column of the last `data` or `stringData`, where its keys land if they lose their indentation.
    data_column: Option<usize>,
    /// Whether the last line was hidden whole, as those of a value of several lines are.
    is_after_hidden_line: bool,
}

pub(super) fn scan<'a>(text: &'a str, regions: &[Range<usize>]) -> Scan<'a> {
    let mut scan = Scan {
        hidden: Vec::new(),
        inputs: Vec::new(),
        text,
        open: Vec::new(),
        data_column: None,
        is_after_hidden_line: false,
    };
    for region in regions {
        scan.open.clear();
        scan.data_column = None;
        // A heading, such as a licence, is harmless, unless it is a Secret that was commented out.
        let is_heading =
            |line: &Range<usize>| text[line.clone()].starts_with('#') && !text[line.clone()].contains([':', '=']);
        for line in lines(text, region.clone()).skip_while(is_heading) {
            scan.line(line);
        }
    }
    scan
}

/// Without the spaces at either end, and without those that are blank.
pub(super) fn lines(text: &str, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut next = range.start;
    text.get(range).unwrap_or_default().split_inclusive('\n').filter_map(move |line| {
        let content = next + line.len() - line.trim_start().len()..next + line.trim_end().len();
        next += line.len();
        (!content.is_empty()).then_some(content)
    })
}

/// The length of the `KEY=` at the start, or 0. The last line of base64 text also ends in `=`, and is no key.
pub(super) fn key_length(line: &str) -> usize {
    let Some((key, value)) = line.split_once('=') else { return 0 };
    let name = key.trim_start_matches(['"', '\'']);
    let has_value = !value.trim_matches(['=', '"', '\'']).is_empty();
    let is_variable = value.is_empty() && !name.contains(|c: char| c.is_ascii_lowercase());
    let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c));
    if is_name && (has_value || is_variable) { key.len() + 1 } else { 0 }
}

/// A key of the form that Kubernetes allows, and the length of it with its colon and the spaces after that.
fn key_at(text: &str) -> Option<(&str, usize)> {
    let quote = text.chars().next().filter(|first| matches!(first, '"' | '\''));
    let unquoted = &text[quote.map_or(0, char::len_utf8)..];
    let (key, rest) = unquoted.split_at(unquoted.find(|c: char| !c.is_ascii_alphanumeric() && !"_-./$".contains(c))?);
    let rest = quote.map_or(Some(rest), |quote| rest.strip_prefix(quote))?.trim_start().strip_prefix(':')?;
    let is_apart = quote.is_some() || rest.chars().next().is_none_or(char::is_whitespace);
    (is_apart && !key.is_empty()).then(|| (key, text.len() - rest.trim_start().len()))
}

/// Of the value at the start of a flow collection's text. One with no closing quote takes the rest.
fn scalar_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let quote @ (b'"' | b'\'') = bytes[0] else { return text.find([',', '{', '}', '[', ']']).unwrap_or(text.len()) };
    let mut at = 1;
    while at < bytes.len() && bytes[at] != quote {
        at += if bytes[at] == b'\\' && quote == b'"' { 2 } else { 1 };
    }
    bytes.len().min(at + 1)
}

fn is_field_of_secret(key: &str) -> bool {
    matches!(key, "apiVersion" | "kind" | "type" | "immutable")
}

fn is_block_indicator(text: &str) -> bool {
    matches!(text, "|" | "|-" | "|+" | ">" | ">-" | ">+")
}

impl Scan<'_> {
    fn column(&self, at: usize) -> usize {
        self.text.as_bytes()[..at].iter().rev().take(FURTHEST_COLUMN).take_while(|&&byte| byte != b'\n').count()
    }

    fn line(&mut self, Range { mut start, end }: Range<usize>) {
        let text = self.text;
        if text[start..end].starts_with('#') {
            return self.hide(start + 1..end);
        }
        let (column, is_item) = (self.column(start), text[start..end].split(' ').next() == Some("-"));
        // A list's dashes may stand in the column of its key.
        while self.open.pop_if(|(outer, _)| *outer > column || (*outer == column && !is_item)).is_some() {}
        let mut scope = self.open.last().map_or(Scope::Fields, |&(_, scope)| scope);
        // An unknown field right after such a value may be its last line, which has lost its indentation.
        let may_continue_value = self.is_after_hidden_line
            && self.data_column.is_some_and(|data| column <= data)
            && key_at(&text[start..end]).is_some_and(|(key, _)| scope.under(key) == Scope::Data && !is_data_key(key))
            && !text[start..end].ends_with(':');
        self.is_after_hidden_line = scope == Scope::Hidden || may_continue_value;
        if self.is_after_hidden_line {
            return self.hide(start..end);
        }
        while let Some(item) = text[start..end].strip_prefix("- ") {
            start = end - item.trim_start().len();
        }
        let key = key_at(&text[start..end]).filter(|_| scope.shows_keys());
        if let Some((key, length)) = key {
            let column = self.column(start);
            let is_stray = self.data_column == Some(column) && !is_field_of_secret(key);
            scope = match scope.under(key) {
                Scope::Harmless if is_stray => Scope::Data,
                scope => scope,
            };
            if is_data_key(key) {
                self.data_column = Some(column);
            }
            self.open.push((column, scope));
            start += length;
        }
        match &text[start..end] {
            "" => {}
            _ if scope == Scope::Hidden => self.hide(start..end),
            rest if rest == "-" || is_block_indicator(rest) => {}
            rest if rest.starts_with('#') => self.hide(start + 1..end),
            rest if rest.starts_with(['{', '}', '[', ']']) && scope != Scope::Harmless => {
                let innermost = self.flow(start..end, scope);
                self.open.extend(innermost.map(|scope| (column, scope)));
            }
            _ => {
                self.value(start..end, scope);
                // Whatever is indented under a key that has had its value is out of place.
                if let Some((_, scope)) = self.open.last_mut().filter(|_| key.is_some()) {
                    *scope = Scope::Hidden;
                }
            }
        }
    }

    /// Returns the scope of the innermost bracket that the line leaves open.
    fn flow(&mut self, Range { mut start, end }: Range<usize>, outermost: Scope) -> Option<Scope> {
        let text = self.text;
        let (mut brackets, mut scope) = (Vec::new(), outermost);
        while start < end {
            let rest = &text[start..end];
            let mut length = 1;
            match rest.as_bytes()[0] {
                b' ' | b'\t' => {}
                b'{' | b'[' => {
                    scope = if scope == Scope::Harmless { Scope::Hidden } else { scope };
                    brackets.push(scope);
                }
                byte @ (b',' | b'}' | b']') => {
                    brackets.pop_if(|_| byte != b',');
                    scope = brackets.last().copied().unwrap_or(outermost);
                }
                _ => match key_at(rest).filter(|_| scope.shows_keys()) {
                    Some((key, with_colon)) => (scope, length) = (scope.under(key), with_colon),
                    None => {
                        length = scalar_length(rest);
                        self.value(start..start + length, scope);
                        scope = Scope::Hidden;
                    }
                },
            }
            start += length;
        }
        brackets.pop()
    }

    fn value(&mut self, range: Range<usize>, scope: Scope) {
        let text = self.text;
        let whole = &text[range.clone()];
        let value = if whole.starts_with('#') { "" } else { whole.split(" #").next().unwrap_or_default() };
        // Another line has run into this one.
        let holds_pair = value.contains(": ") || value.contains("\":");
        let shown = match scope {
            Scope::Harmless | Scope::Labels if !holds_pair && !value.contains('=') => value.len(),
            Scope::Files if !holds_pair => {
                let path = value[key_length(value)..].trim().trim_matches(['"', '\'']);
                self.inputs.push(path);
                let has_extension = path
                    .rsplit_once('.')
                    .is_some_and(|(_, end)| end.len() <= 10 && end.chars().all(|c| c.is_ascii_lowercase()));
                // `KEY=VALUE` may be a literal that has lost its heading.
                if has_extension || !value.contains('=') { value.len() } else { key_length(value) }
            }
            Scope::Literals => key_length(value),
            _ => 0,
        };
        self.hide(range.start + shown..range.end);
    }

    fn hide(&mut self, range: Range<usize>) {
        self.hidden.extend(lines(self.text, range));
    }
}
