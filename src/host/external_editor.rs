//! "Open in my editor".

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};

use super::subprocess::file_names;

/// Editors that open a window of their own, tried in this order when the user has named none.
const WINDOWED: [&str; 8] = ["code", "cursor", "codium", "zed", "subl", "idea", "kate", "gvim"];
/// These need a terminal, which the window does not have to give.
const IN_TERMINAL: [&str; 8] = ["vi", "vim", "nvim", "nano", "hx", "micro", "pico", "ed"];
const SYSTEM_OPENER: &str = if cfg!(windows) {
    "explorer"
} else if cfg!(target_os = "macos") {
    "open"
} else {
    "xdg-open"
};

/// Uses `VISUAL` or `EDITOR`, then a well-known editor, then the system's choice. `path` is absolute.
pub fn open_in_editor(path: &Path, line: usize) -> Result<(), String> {
    let named = ["VISUAL", "EDITOR"].into_iter().filter_map(|name| words_of(&std::env::var(name).ok()?, cfg!(windows)));
    let known = WINDOWED.into_iter().chain([SYSTEM_OPENER]).map(|program| vec![program.to_owned()]);
    for words in named.chain(known) {
        let Some((program, flags)) = words.split_first() else { continue };
        let name = Path::new(program).file_stem().and_then(|name| name.to_str()).unwrap_or_default();
        if IN_TERMINAL.contains(&name) {
            continue;
        }
        let start =
            |file| Command::new(file).args(flags).args(arguments(name, path, line)).stdin(Stdio::null()).spawn().ok();
        if let Some(mut child) = file_names(program, cfg!(windows)).into_iter().find_map(start) {
            std::thread::spawn(move || child.wait());
            return Ok(());
        }
    }
    Err("No editor was found. Set VISUAL to one that opens a window, such as `code`.".into())
}

/// On Windows a backslash parts folders and escapes nothing.
fn words_of(setting: &str, is_windows: bool) -> Option<Vec<String>> {
    shlex::split(&if is_windows { setting.replace('\\', "/") } else { setting.to_owned() })
}

fn arguments(editor: &str, path: &Path, line: usize) -> Vec<OsString> {
    let mut place = path.as_os_str().to_owned();
    place.push(format!(":{line}"));
    match editor {
        "code" | "code-insiders" | "cursor" | "codium" => vec!["--goto".into(), place],
        "zed" | "subl" => vec![place],
        "idea" | "goland" | "kate" => vec!["--line".into(), line.to_string().into(), path.into()],
        "gvim" | "mvim" | "emacs" | "emacsclient" | "gedit" => vec![format!("+{line}").into(), path.into()],
        _ => vec![path.into()],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_has_batch_files_and_backslashes() {
        assert_eq!(file_names("code", true), ["code", "code.cmd", "code.bat"]);
        assert_eq!([file_names("zed.exe", true), file_names("code", false)].concat(), ["zed.exe", "code"]);
        assert_eq!(words_of(r"C:\bin\code --wait", true).unwrap(), ["C:/bin/code", "--wait"]);
    }

    #[test]
    fn each_editor_is_told_the_line_in_its_own_way() {
        let path = Path::new("/k8s/a.yaml");
        assert_eq!(arguments("code", path, 7), ["--goto", "/k8s/a.yaml:7"]);
        assert_eq!(arguments("emacsclient", path, 7), ["+7", "/k8s/a.yaml"]);
        assert_eq!(arguments("xdg-open", path, 7), ["/k8s/a.yaml"]);
    }
}
