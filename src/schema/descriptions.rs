//! Descriptions of built-in types and their fields, from the table that the build script makes.

use std::io::Read;
use std::sync::LazyLock;

use flate2::read::DeflateDecoder;
use rustc_hash::FxHashMap;

static TEXT: LazyLock<String> = LazyLock::new(|| {
    let table: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptions.deflate"));
    let mut text = String::new();
    DeflateDecoder::new(table).read_to_string(&mut text).expect("the build script deflates UTF-8");
    text
});

static INDEX: LazyLock<FxHashMap<(&str, &str), &str>> = LazyLock::new(|| {
    let mut cells = TEXT.split('\0');
    std::iter::from_fn(|| Some(((cells.next()?, cells.next()?), cells.next()?))).collect()
});

/// `type_name` is as in [`Schema::type_name`](super::Schema::type_name).
pub fn describe_field(type_name: &str, field: &str) -> Option<&'static str> {
    INDEX.get(&(type_name, field)).copied()
}

pub fn describe_type(type_name: &str) -> Option<&'static str> {
    describe_field(type_name, "")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn types_and_their_fields_are_described() {
        assert!(describe_type("io.k8s.api.apps.v1.Deployment").unwrap().starts_with("Deployment"));
        assert!(describe_field("io.k8s.api.core.v1.Container", "image").unwrap().contains("image"));
        assert_eq!(describe_field("io.k8s.api.core.v1.Container", "picture"), None);
    }
}
