//! Windows gives the program a console, since its commands need one. The window does without.

use std::env;
use std::process::{Command, Stdio};

/// Set for the copy of the program that runs without a console window.
const MARK: &str = "KUBELOUPE_NO_CONSOLE";

pub fn has_left_console() -> bool {
    env::var_os(MARK).is_some()
}

/// On Windows, starts the program again with a hidden console, which git and helm then share. Returns whether it did,
/// in which case this one should end, so that a console that was opened for it closes.
pub fn restart_without_console() -> bool {
    let prints = ["KUBELOUPE_LOG", "KUBELOUPE_TIMINGS"].into_iter().any(|name| env::var_os(name).is_some());
    if !cfg!(windows) || has_left_console() || prints || env::args_os().any(|argument| argument == "-") {
        return false;
    }
    let Ok(program) = env::current_exe() else { return false };
    let mut command = Command::new(program);
    command
        .args(env::args_os().skip(1))
        .env(MARK, "1")
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    #[cfg(windows)]
    {
        const CREATE_NO_WINDOW: u32 = 0x0800_0000;
        std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NO_WINDOW);
    }
    command.spawn().is_ok()
}
