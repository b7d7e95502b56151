//! Comparisons with the real tools, which must be on PATH: `cargo test --test real_tools -- --ignored`.

mod apiserver;
mod schema_table;
