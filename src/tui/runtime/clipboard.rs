//! This machine's clipboard, for terminals that ignore a request to copy.

use std::io::{self, Write};
use std::process::Stdio;

use crate::files::program;

/// Each program, after the variable that says its display is there.
const PROGRAMS: [(Option<&str>, &[&str]); 4] = [
    (None, &["pbcopy"]),
    (Some("WAYLAND_DISPLAY"), &["wl-copy"]),
    (Some("DISPLAY"), &["xclip", "-selection", "clipboard"]),
    (Some("DISPLAY"), &["xsel", "--clipboard", "--input"]),
];

fn is_set(variable: &str) -> bool {
    std::env::var_os(variable).is_some_and(|value| !value.is_empty())
}

/// Gives `text` to the first program that takes it. Over SSH this machine's clipboard is not the user's.
pub fn copy(text: &str) {
    if !["SSH_CONNECTION", "SSH_CLIENT", "SSH_TTY"].into_iter().any(is_set) {
        let mut usable = PROGRAMS.into_iter().filter(|(display, _)| display.is_none_or(is_set));
        usable.any(|(_, words)| give(words, text).unwrap_or(false));
    }
}

fn give(words: &[&str], text: &str) -> io::Result<bool> {
    let mut command = program::command(words[0])?;
    // Without a UTF-8 locale, pbcopy reads its input as Mac Roman.
    command.args(&words[1..]).envs(cfg!(target_os = "macos").then_some(("LC_ALL", "en_US.UTF-8")));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    let written = child.stdin.take().map(|mut input| input.write_all(text.as_bytes()));
    Ok(child.wait()?.success() && written.is_some_and(|outcome| outcome.is_ok()))
}
