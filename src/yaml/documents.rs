//! Parsed files on top of [`Sources`], so that a cache can sit behind one call.

use std::path::Path;
use std::sync::Arc;

use super::{Dialect, ParsedFile, Reads, parse};
use crate::source::{ReadError, SourceText, Sources};

pub trait Documents: Sources {
    /// A caching implementation returns the same `Arc` for as long as the file is unchanged.
    fn parsed(&self, path: &Path, dialect: Dialect) -> Result<Arc<ParsedFile>, ReadError> {
        Ok(Arc::new(parse(self.text(path)?, dialect)))
    }

    /// A file's text, only to find where in it a value stands that the caller already has. This is no use of the file.
    fn text_for_places(&self, path: &Path) -> Result<Arc<SourceText>, ReadError> {
        self.text(path)
    }

    /// Says that a cached result was used, so that [`Reads::of`] counts the files that it was made from.
    fn depend_on(&self, _reads: &Reads) {}
}

#[cfg(test)]
impl Documents for crate::source::MemorySources {}
