//! Reading a file or a pipe, up to the limit on size.

use std::io::{self, Read};

use crate::source::{ReadError, limits};

pub(super) fn read_bounded(reader: impl Read, expected: usize) -> Result<Vec<u8>, ReadError> {
    let mut bytes = Vec::with_capacity(expected + 1);
    reader.take(limits::FILE_BYTES + 1).read_to_end(&mut bytes).map_err(read_error)?;
    if bytes.len() as u64 > limits::FILE_BYTES { Err(ReadError::TooLarge) } else { Ok(bytes) }
}

pub(super) fn read_error(error: io::Error) -> ReadError {
    match error.kind() {
        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => ReadError::NotFound,
        _ => ReadError::Io(error.to_string()),
    }
}
