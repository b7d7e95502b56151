//! Where a cursor stands: in which object, at which field, and on a key or a value.

use std::ops::Range;

use super::tokens::{self, Slot, unquote};
use crate::manifest::Object;
use crate::source::limits::NESTING;
use crate::yaml::{FieldPath, Node, Step};

pub struct Cursor {
    /// As much of the object as could be read, with every scalar as a string.
    pub object: Object,
    /// From the object's root, which in a `List` is not the document's.
    pub path: FieldPath,
    pub slot: Slot,
    /// The word under the cursor, which may be empty.
    pub word: Range<usize>,
}

/// The path, from its document's root, of the field at `offset` or else of the nearest one before it.
pub fn path_at(text: &str, offset: usize) -> FieldPath {
    let offset = text.floor_char_boundary(offset);
    let line_end = text[offset..].find('\n').map_or(text.len(), |at| offset + at + 1);
    let line_start = text[..offset].rfind('\n').map_or(0, |at| at + 1);
    let mut found = FieldPath::ROOT;
    let mut is_on_line = false;
    tokens::read(text, document_around(text, offset).start..line_end, offset, &mut |path, _, word| {
        if word.start <= offset || (word.start < line_end && !is_on_line) {
            found.clone_from(path);
            is_on_line = word.start >= line_start;
        }
    });
    found
}

impl Cursor {
    /// Nothing in a comment or between words.
    pub fn at(text: &str, offset: usize) -> Option<Self> {
        let offset = text.floor_char_boundary(offset);
        let mut root = Node::empty_map();
        let mut found = None;
        tokens::read(text, document_around(text, offset), offset, &mut |path, slot, word| {
            if path.steps().len() > NESTING {
                return;
            }
            if (word.start..=word.end).contains(&offset) && found.is_none() {
                found = Some((path.clone(), slot, word.clone()));
            }
            let value = Some(unquote(&text[word])).filter(|value| slot != Slot::Key && !value.is_empty());
            put(&mut root, path.steps(), value);
        });
        let (path, slot, word) = found?;
        let is_list = root.text_of("kind").is_some_and(|kind| kind.ends_with("List"));
        let (root, path) = match path.steps() {
            [Step::Key(key), Step::Index(index), rest @ ..] if is_list && key == "items" => {
                (root.get(key)?.items().get(*index)?.clone(), rest.iter().cloned().collect())
            }
            _ => (root, path),
        };
        Some(Self { object: Object::written(root), path, slot, word })
    }
}

/// Makes the place at `steps`. A collection wins over a stray word, and a first value over later ones.
fn put(node: &mut Node, steps: &[Step], value: Option<&str>) -> Option<()> {
    let Some((step, rest)) = steps.split_first() else {
        *node = Node::string(value.filter(|_| node.is_null())?);
        return Some(());
    };
    if node.as_scalar().is_some() {
        *node = if step.as_key().is_some() { Node::empty_map() } else { Node::list([]) };
    }
    let child = match step {
        Step::Index(index) => {
            let items = node.as_list_mut()?;
            items.resize(items.len().max(index + 1), Node::null());
            items.get_mut(*index)?
        }
        _ => node.make(&FieldPath::ROOT.child(step.clone()))?,
    };
    put(child, rest, value)
}

/// The lines between the `---` before `offset` and the one after it.
pub fn document_around(text: &str, offset: usize) -> Range<usize> {
    let bytes = text.as_bytes();
    let above = memchr::memmem::rfind(&bytes[..bytes.len().min(offset + "---".len())], b"\n---").map(|at| at + 1);
    let start = above.or(text.starts_with("---").then_some(0));
    let start = start.map_or(0, |marker| text[marker..].find('\n').map_or(text.len(), |at| marker + at + 1));
    start..memchr::memmem::find(&bytes[offset..], b"\n---").map_or(text.len(), |at| offset + at + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `^` is the cursor.
    fn path(text: &str) -> String {
        path_at(&text.replace('^', ""), text.find('^').unwrap()).to_string()
    }

    #[test]
    fn indentation_gives_the_path() {
        for (text, expected) in [
            ("a:\n  b:\n  - c: 1\n  - c: 2\n    d^: 3\n", "a.b[1].d"),
            ("a:\n  b:\n    - - x\n      - y^\n", "a.b[0][1]"),
            ("a:\n  b:\n  - c: 1\n  d: ^\n", "a.d"),
            ("a:\n  b: 1\n^  c: 2\n", "a.c"),
            ("a: 1\n---\nb:\r\n  \"x/y.z\": ^1\r\n---\nc: 1", r#"b["x/y.z"]"#),
            ("a: |\n  b: 1\n  - c^\n", "a"),
            ("a: &x\n  # b: 1\n  c: http://h:80^ # d: e\n", "a.c"),
        ] {
            assert_eq!(path(text), expected, "{text}");
        }
    }

    #[test]
    fn unfinished_text_has_a_path_too() {
        for (text, expected) in [
            ("a:\n  broken: [1,\n  oops\n  b:\n    na^\n", "a.b"),
            ("a:\n  b:\n  - c: 1\n    ^\n", "a.b[0]"),
            ("a:\n  b:\n  - c: 1\n  -^", "a.b[1]"),
            ("a:\n  b: 1\n^", ""),
        ] {
            assert_eq!(path(text), expected, "{text}");
        }
    }

    #[test]
    fn brackets_give_the_path() {
        assert_eq!(path("a: {b: [1, {c: 2, d: ^3}], e: 4}"), "a.b[1].d");
        assert_eq!(path("a: {b: [1, {c: 2, d: 3}], e^: 4}"), "a.e");
        assert_eq!(path("{\n  \"a\": [\n    {\"b\":1},\n    {\"c^\": 1}\n  ]\n}"), "a[1].c");
    }

    #[test]
    fn an_item_of_a_list_is_its_own_object() {
        let text = "kind: List\nitems:\n- kind: Pod\n- spec:\n    type: x\n  kind: Service\n";
        let cursor = Cursor::at(text, text.find('x').unwrap()).unwrap();
        assert_eq!((cursor.object.kind(), cursor.path.to_string().as_str()), ("Service", "spec.type"));
    }

    #[test]
    fn any_text_and_offset_give_a_word_at_that_offset_or_none() {
        let pieces =
            ["a", "é", ":", ": ", " ", "  ", "\n", "\r\n", "- ", "-", "---", "{", "}", "[", "]", ",", "\"", "#", "&"];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            let text: String = (0..random.usize(..14)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let offset = text.floor_char_boundary(random.usize(..=text.len()));
            path_at(&text, offset);
            let word = Cursor::at(&text, offset).map_or(offset..offset, |cursor| cursor.word);
            assert!(text.get(word.clone()).is_some() && word.start <= offset && offset <= word.end, "{text:?}");
        }
    }
}
