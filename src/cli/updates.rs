//! `--diff` and `--write`, for the commands that change files.

use std::fmt::Write;

use similar::{ChangeTag, TextDiff};

use super::arguments::shown;
use super::output::{self, ACCENT, BAD, Failure, GOOD, STRONG, WARNING, paint};
use crate::deploy::drop_encrypted;
use crate::host::save;
use crate::manifest::{Secrecy, masked_text};
use crate::model::Snapshot;
use crate::source::{FileUpdate, count};

/// Prints a unified diff, with Secret values masked.
pub fn print_diff(snapshot: &Snapshot, updates: &[FileUpdate]) -> Result<(), Failure> {
    let masker = snapshot.masker();
    output::print(
        &writable(updates).iter().map(|update| diff(update, masker.secrecy(update.file()))).collect::<String>(),
    )
}

pub fn tell_caveats(caveats: &[String]) {
    for caveat in caveats {
        output::tell(&format!("{}: {caveat}\n", paint(WARNING.bold(), "warning")));
    }
}

fn writable(updates: &[FileUpdate]) -> Vec<FileUpdate> {
    let mut updates: Vec<_> = updates.iter().filter(|update| update.changes_something()).cloned().collect();
    tell_caveats(&drop_encrypted(&mut updates, shown));
    updates
}

pub fn write(updates: &[FileUpdate]) -> Result<(), Failure> {
    let updates = writable(updates);
    save(&updates)?;
    let lines: String =
        updates.iter().map(|update| format!("  {}\n", paint(STRONG, shown(update.file().path())))).collect();
    output::tell(&format!("Wrote {}\n{lines}", count(updates.len(), "file")));
    Ok(())
}

fn diff(update: &FileUpdate, secrecy: Secrecy) -> String {
    let (old, new) = (masked_text(update.old_text(), secrecy), masked_text(&update.after.text, secrecy));
    let (old, new): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
    let path = shown(update.file().path());
    let old_name = if update.before.is_some() { format!("a/{path}") } else { "/dev/null".to_owned() };
    let mut text =
        format!("{}\n{}\n", paint(STRONG, format!("--- {old_name}")), paint(STRONG, format!("+++ b/{path}")));
    for hunk in TextDiff::from_lines(update.old_text(), update.after.text.as_str()).unified_diff().iter_hunks() {
        _ = writeln!(text, "{}", paint(ACCENT, hunk.header()));
        for change in hunk.iter_changes() {
            let line =
                change.new_index().map(|index| new.get(index)).or(change.old_index().map(|index| old.get(index)));
            let style = match change.tag() {
                ChangeTag::Delete => BAD,
                ChangeTag::Insert => GOOD,
                ChangeTag::Equal => anstyle::Style::new(),
            };
            _ = writeln!(text, "{}", paint(style, format!("{}{}", change.tag(), line.flatten().unwrap_or(&""))));
            if change.missing_newline() {
                text += "\\ No newline at end of file\n";
            }
        }
    }
    text
}
