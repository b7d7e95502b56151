//! A line with its long words cut short. The grammars spend their time on each character, and no colour changes
//! inside a long word that starts with a letter.

/// More than any keyword or escape has.
const KEPT_BYTES: usize = 10;

pub struct Abridged {
    pub text: String,
    /// Each offset in `text` at which something was left out, and how many bytes.
    cuts: Vec<(usize, usize)>,
}

impl Abridged {
    pub fn new(line: &str) -> Self {
        let is_in_word = |c: char| c.is_ascii_alphanumeric() || matches!(c, '.' | '_' | '-' | '/');
        let (mut text, mut cuts) = (String::with_capacity(line.len()), Vec::new());
        for piece in line.split_inclusive(|c| !is_in_word(c)) {
            let (word, end) = piece.split_at(piece.find(|c| !is_in_word(c)).unwrap_or(piece.len()));
            let is_cut = word.len() > KEPT_BYTES && word.starts_with(char::is_alphabetic);
            text += if is_cut { &word[..KEPT_BYTES] } else { word };
            cuts.extend(is_cut.then(|| (text.len(), word.len() - KEPT_BYTES)));
            text += end;
        }
        Self { text, cuts }
    }

    /// From an offset in the whole line. What was left out counts as the last character that was kept.
    pub fn offset_of(&self, mut offset: usize) -> usize {
        for &(at, length) in &self.cuts {
            if offset >= at {
                offset = offset.checked_sub(length).filter(|&after| after >= at).unwrap_or(at - 1);
            }
        }
        offset
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_words_are_cut_and_offsets_follow() {
        let line = "imagePullPolicy: é example.com/shop:123456789012x # a";
        let abridged = Abridged::new(line);
        assert_eq!(abridged.text, "imagePullP: é example.co:123456789012x # a");
        let from = |word| &abridged.text[abridged.offset_of(line.find(word).unwrap())..];
        assert_eq!([from("#"), &from("icy")[..2], &from(": ")[..2], &from("shop")[..2]], ["# a", "P:", ": ", "o:"]);
    }
}
