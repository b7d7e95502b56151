//! Ways to make a text shorter that keep its most telling part readable.

/// As many hex digits as Docker shows of a digest.
const SHORT_DIGEST: usize = 12;

/// What a text gives up when it does not fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cut {
    /// Prose loses its end.
    End,
    /// A value loses its middle.
    Middle,
    /// A field path loses whole steps, after its first.
    Steps,
    /// An image or a file loses most of a digest, and then whole segments from the front.
    Segments,
}

impl Cut {
    /// The shorter forms in which no word is cut, longest first.
    pub fn forms(self, text: &str) -> Vec<String> {
        match self {
            Self::End | Self::Middle => Vec::new(),
            Self::Steps => without_steps(text),
            Self::Segments => without_segments(text),
        }
    }

    /// The last resort: `kept` of the text's characters, and an ellipsis for the others.
    pub fn keeping(self, characters: &[char], kept: usize) -> String {
        let head = match self {
            Self::End => kept,
            Self::Middle => kept / 3,
            Self::Steps | Self::Segments => 0,
        };
        let tail = &characters[characters.len() - (kept - head)..];
        characters[..head].iter().chain(&['…']).chain(tail).collect()
    }
}

fn without_steps(path: &str) -> Vec<String> {
    let mut is_quoted = false;
    let is_separator = |&(_, character): &(usize, char)| {
        is_quoted ^= character == '"';
        character == '.' && !is_quoted
    };
    let dots: Vec<_> = path.char_indices().filter(is_separator).map(|(at, _)| at).collect();
    let tail = |dot: usize| &path[dot + 1..];
    // A last step such as `name` says little alone, so the first step goes before the last but one does.
    let with_first = dots.iter().take(dots.len().saturating_sub(1)).skip(1);
    let with_first = with_first.map(|&dot| format!("{} … {}", &path[..dots[0]], tail(dot)));
    with_first.chain(dots[dots.len().saturating_sub(2)..].iter().map(|&dot| format!("…{}", tail(dot)))).collect()
}

fn without_segments(text: &str) -> Vec<String> {
    let quote = if text.starts_with('"') { "\"" } else { "" };
    let (name, digest) = text.split_once("@sha256:").unwrap_or((text, ""));
    let short = digest.get(..SHORT_DIGEST).map(|digits| format!("{name}@sha256:{digits}…{quote}"));
    let tails = |text: &str| -> Vec<String> {
        text.match_indices('/').map(|(slash, _)| format!("{quote}…{}", &text[slash..])).collect()
    };
    let Some(short) = short else { return tails(text) };
    let mut forms = tails(&short);
    let bare = format!("{name}@…{quote}");
    forms.insert(0, short);
    forms.push(tails(&bare).pop().unwrap_or(bare));
    forms
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_loses_whole_steps() {
        assert_eq!(
            Cut::Steps.forms("spec.template.spec.volumes[*].name"),
            ["spec … spec.volumes[*].name", "spec … volumes[*].name", "…volumes[*].name", "…name"]
        );
        assert_eq!(Cut::Steps.forms(r#"metadata.labels["a.io/b"]"#), [r#"…labels["a.io/b"]"#]);
        assert!(Cut::Steps.forms("kind").is_empty());
    }

    #[test]
    fn an_image_keeps_its_name_and_tag_longest() {
        assert_eq!(Cut::Segments.forms("a.io/games/arena:1"), ["…/games/arena:1", "…/arena:1"]);
        assert_eq!(Cut::Segments.forms(r#""a.io/arena:1""#), [r#""…/arena:1""#]);
        assert_eq!(
            Cut::Segments.forms(&format!("a.io/arena:1@sha256:{}", "0123456789abcdef".repeat(4))),
            ["a.io/arena:1@sha256:0123456789ab…", "…/arena:1@sha256:0123456789ab…", "…/arena:1@…"]
        );
    }
}
