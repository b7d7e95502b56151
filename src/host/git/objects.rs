//! Reads git's objects as they are stored.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Stdio};

use super::{GitError, git, launch_error};
use crate::source::limits;

pub(super) struct GitObject {
    pub id: String,
    pub kind: String,
    /// None past the file size limit.
    pub content: Option<Vec<u8>>,
}

/// A running `git cat-file --batch`.
pub(super) struct Objects {
    process: Child,
    requests: ChildStdin,
    replies: BufReader<ChildStdout>,
}

impl Objects {
    pub fn open(folder: &Path) -> Result<Self, GitError> {
        let mut command = git(folder);
        command.args(["cat-file", "--batch"]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut process = command.spawn().map_err(launch_error)?;
        let (requests, replies) = process.stdin.take().zip(process.stdout.take()).ok_or(io::Error::other("no pipe"))?;
        Ok(Self { process, requests, replies: BufReader::new(replies) })
    }

    pub fn read(&mut self, name: &str) -> io::Result<Option<GitObject>> {
        self.requests.write_all(format!("{name}\n").as_bytes())?;
        let mut header = String::new();
        self.replies.read_line(&mut header)?;
        let words: Vec<_> = header.split_whitespace().collect();
        let [id, kind, size] = words[..] else { return Ok(None) };
        let Ok(size) = size.parse::<u64>() else { return Ok(None) };
        let mut content = (size <= limits::FILE_BYTES).then(Vec::new);
        let mut body = self.replies.by_ref().take(size);
        match &mut content {
            Some(bytes) => drop(body.read_to_end(bytes)?),
            None => drop(io::copy(&mut body, &mut io::sink())?),
        }
        self.replies.skip_until(b'\n')?;
        Ok(Some(GitObject { id: id.into(), kind: kind.into(), content }))
    }
}

impl Drop for Objects {
    fn drop(&mut self) {
        // It only reads, so there is nothing for it to finish.
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
