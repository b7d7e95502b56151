//! The text tables in `assets/schema`.

/// The last column takes the rest of its line, and missing columns are empty.
pub(super) fn rows<const COLUMNS: usize>(table: &str) -> impl Iterator<Item = [&str; COLUMNS]> {
    table.lines().filter(|line| !line.starts_with('#')).map(|line| {
        let mut columns = line.splitn(COLUMNS, ' ');
        std::array::from_fn(|_| columns.next().unwrap_or_default())
    })
}
