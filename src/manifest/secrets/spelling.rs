//! The words that mark a Secret, also when they are misspelled.

pub fn is_like_secret(kind: &str) -> bool {
    kind == "Secret" || is_like(kind, "secret")
}

/// `meant` is in lower case.
pub(super) fn is_like(word: &str, meant: &str) -> bool {
    word.len().abs_diff(meant.len()) <= 2 && strsim::osa_distance(&word.to_ascii_lowercase(), meant) <= 2
}

pub(super) fn is_secret_kind(kind: &str) -> bool {
    is_like_secret(kind) || is_like(kind, "secretgenerator")
}

/// Whether a JSON pointer leads into a Secret's data, or would but for a slip.
pub(super) fn points_at_data(pointer: &str) -> bool {
    let Some(first) = pointer.strip_prefix('/').and_then(|rest| rest.split('/').next()) else { return false };
    is_data_key(first) || strsim::osa_distance(first, "data") == 1
}

pub(super) fn is_data_key(key: &str) -> bool {
    key.eq_ignore_ascii_case("data") || is_like(key, "stringdata")
}
