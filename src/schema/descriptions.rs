//! Descriptions of built-in types and their fields, from `assets/schema/descriptions.gz`.
//!
//! The file is a run of `type NUL field NUL description NUL`. A type's own description has an empty field.

use std::io::Read;
use std::sync::LazyLock;

use flate2::read::GzDecoder;
use rustc_hash::FxHashMap;

static TEXT: LazyLock<String> = LazyLock::new(|| {
    let table: &[u8] = include_bytes!("../../assets/schema/descriptions.gz");
    let mut text = String::new();
    GzDecoder::new(table).read_to_string(&mut text).expect("the table is gzipped UTF-8");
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
        assert!(describe_field("io.k8s.api.core.v1.PodSpec", "schedulingGroup").unwrap().contains("group"));
        assert_eq!(describe_field("io.k8s.api.core.v1.Container", "picture"), None);
    }
}
