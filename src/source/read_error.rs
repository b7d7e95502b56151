//! Why a file could not be read.

use super::{Code, limits};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReadError {
    #[error("no such file or folder")]
    NotFound,
    #[error("it is not a regular file")]
    NotAFile,
    #[error("line {line} is not UTF-8 or UTF-16 text; save the file as UTF-8")]
    NotText { line: usize },
    #[error("it is larger than the file size limit of {} MiB", limits::FILE_BYTES >> 20)]
    TooLarge,
    #[error("{0}")]
    Io(String),
}

impl ReadError {
    pub fn code(&self) -> Code {
        match self {
            Self::TooLarge => Code::LimitExceeded,
            Self::NotText { .. } => Code::YamlSyntax,
            Self::NotFound | Self::NotAFile | Self::Io(_) => Code::UnreadableFile,
        }
    }
}
