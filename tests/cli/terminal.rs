//! What only a real terminal shows: its modes, the bytes sent, signals and hang-up.

use std::time::{Duration, Instant};

use portable_pty::{PtySize, native_pty_system};
use rustix::process::{Pid, Signal, kill_process};

use crate::pty::{self, PATIENCE, Pty};
use crate::sandbox::{CONFIG, LEARNINGS, PROGRAM, Sandbox, TRAIL, correction, files_under, user};

const TO_FINDING: &str = "\ta2\t\t\t";

fn open(sandbox: &Sandbox, variables: &[(&str, &str)]) -> Pty {
    let mut command = pty::command(&[PROGRAM], &sandbox.root, &sandbox.environment());
    variables.iter().for_each(|(name, value)| command.env(name, value));
    let mut pty = Pty::start(command);
    pty.shows("L2 report").shows("live");
    pty
}

fn with_plan() -> Sandbox {
    let sandbox = Sandbox::with_trail(correction("First rule"));
    sandbox.add_plan();
    sandbox
}

fn has_draft(sandbox: &Sandbox, words: &str) -> bool {
    files_under(&sandbox.home)
        .iter()
        .any(|path| path.ends_with("drafts.json") && std::fs::read_to_string(path).unwrap().contains(words))
}

impl Pty {
    fn signal(&mut self, signal: Signal) -> &mut Self {
        kill_process(Pid::from_raw(self.child.process_id().unwrap() as i32).unwrap(), signal).unwrap();
        self
    }

    fn is_restored(&mut self) -> bool {
        let (screen, modes) = (self.terminal.screen(), format!("{:?}", self.master.get_termios().unwrap().local_flags));
        !screen.alternate_screen()
            && !screen.hide_cursor()
            && !screen.bracketed_paste()
            && modes.contains("ICANON")
            && modes.contains("ECHO ")
    }

    fn has_sent(&self, part: &str) -> bool {
        String::from_utf8_lossy(&self.sent).contains(part)
    }
}

#[test]
fn every_exit_restores_the_terminal_and_keeps_the_draft() {
    for (signal, code) in [(None, 0), (Some(Signal::TERM), 143), (Some(Signal::INT), 130), (Some(Signal::HUP), 129)] {
        let sandbox = with_plan();
        let mut pty = open(&sandbox, &[]);
        assert!(!pty.press(TO_FINDING).press("last words").shows("last words").is_restored());
        match signal {
            Some(signal) => pty.signal(signal),
            None => pty.press("\x03"),
        };
        assert_eq!(pty.until("restored", Pty::is_restored).child.wait().unwrap().exit_code(), code);
        assert!(has_draft(&sandbox, "last words"));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_draft_that_cannot_be_kept_is_printed_at_the_end() {
    let sandbox = with_plan();
    let not_a_folder = sandbox.write("file", "");
    let mut pty = open(&sandbox, &[("XDG_DATA_HOME", not_a_folder.to_str().unwrap())]);
    pty.press(TO_FINDING).press("last words\x03").shows("this draft could not be kept").shows("last words");
    assert!(pty.is_restored());
}

#[test]
fn a_draft_survives_a_kill() {
    let sandbox = with_plan();
    open(&sandbox, &[])
        .press(TO_FINDING)
        .press("half a thought")
        .until("on disk", |_| has_draft(&sandbox, "half a thought"))
        .signal(Signal::KILL);
    open(&sandbox, &[]).press("\ta").shows("half a thought");
}

#[test]
fn it_stops_for_the_shell_keeps_off_in_the_background_and_redraws() {
    let sandbox = with_plan();
    let mut pty = Pty::start(pty::command(&["sh", "-i"], &sandbox.root, &sandbox.environment()));
    pty.press(&format!("sh -c '\"{PROGRAM}\"; true'\n")).shows("First rule").press("\x1a").shows("Stopped");
    // Keeping off gives no sign to wait for, so the app gets a second in which to do wrong.
    pty.press("bg; sleep 1; echo the$((1+1))shell\n").shows("the2shell");
    assert!(!pty.terminal.screen().alternate_screen());
    pty.press("fg\n")
        .shows("First rule")
        .press("q")
        .until("the shell", |pty| !pty.terminal.screen().alternate_screen());
}

#[test]
fn it_ends_when_the_terminal_goes_even_without_a_signal() {
    let sandbox = with_plan();
    let pair = native_pty_system().openpty(PtySize { rows: 24, cols: 80, ..PtySize::default() }).unwrap();
    let mut command = pty::command(&[PROGRAM], &sandbox.root, &sandbox.environment());
    command.set_controlling_tty(false);
    let mut child = pair.slave.spawn_command(command).unwrap();
    std::io::Read::read_exact(&mut pair.master.try_clone_reader().unwrap(), &mut [0; 500]).unwrap();
    drop(pair);
    let start = Instant::now();
    while child.try_wait().unwrap().is_none() {
        assert!(start.elapsed() < PATIENCE || child.kill().is_err(), "it outlived its terminal");
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[test]
fn changes_appear_by_themselves_and_idle_draws_nothing() {
    for sessions in [0, 200] {
        let sandbox = Sandbox::with_trail(correction("First rule"));
        (0..sessions).for_each(|n| sandbox.session(&format!("auto_20260101_{n:04}"), serde_json::json!({}), ""));
        let mut pty = open(&sandbox, &[]);
        let record = correction("Second rule");
        sandbox.append(TRAIL, &record[..30]);
        pty.until("silence", |pty| !pty.listen(Duration::from_millis(900)));
        sandbox.append(TRAIL, &record[30..]);
        pty.shows("Second rule").shows("2 of 2");
        sandbox.conversation("new", &sandbox.root, [user("Begin"), user("No, never do that")]);
        sandbox.add_plan();
        pty.shows("new was active more recently").shows("Triage 2");
        pty.until("silence", |pty| !pty.listen(Duration::from_millis(2700)));
    }
}

#[test]
fn a_bracketed_paste_is_text_and_the_editor_gets_the_terminal() {
    let sandbox = with_plan();
    let editor = sandbox.write("editor.sh", "stty -a | grep -q ' icanon' && printf 'From the editor\\n' >> \"$1\"\n");
    let mut pty = open(&sandbox, &[("EDITOR", &format!("sh '{}'", editor.display()))]);
    pty.press(TO_FINDING)
        .press("\x1b[200~one\rquit\x1b[201~\t\x0f")
        .shows("From the editor")
        .press("\x13")
        .shows("Saved LRN-001");
    assert!(sandbox.read(LEARNINGS).contains(r#""finding": "one quit""#));
}

#[test]
fn saved_text_comes_back_from_an_editor_that_fails_and_before_keys_typed_ahead() {
    let sandbox = with_plan();
    let editor = sandbox.write("editor.sh", "printf 'Saved all the same' > \"$1\"; exit 1\n");
    let mut pty = open(&sandbox, &[("EDITOR", &format!("sh '{}'", editor.display()))]);
    pty.press(TO_FINDING).press("\x0f\tMend it\x13").shows("Saved LRN-001");
    assert!(sandbox.read(LEARNINGS).contains(r#""finding": "Saved all the same""#));
}

#[test]
fn only_our_own_controls_reach_the_terminal() {
    let sandbox = Sandbox::with_trail(correction("red \x1b[41m \x1b]0;title\x07 \x1b]52;c;eA==\x07 \u{202e}end"));
    // Over SSH the copy goes only to the terminal, and leaves this machine's clipboard alone.
    let mut pty = open(&sandbox, &[("SSH_TTY", "/dev/pts/9")]);
    pty.press("3\r").shows("Around it");
    assert!(!["\x1b[41m", "\x1b]", "\u{202e}", "\x1b[?1000h"].iter().any(|part| pty.has_sent(part)));
    pty.press("qy")
        .shows("sent to the clipboard")
        .until("the copy", |pty| pty.has_sent("\x1b]52;c;IyBSZWNvdmVyeSByZXBvcn"));
}

#[test]
fn colours_come_from_the_palette_and_no_color_asks_for_none() {
    for (no_color, ink) in [("", vt100::Color::Idx(4)), ("1", vt100::Color::Default)] {
        let sandbox = with_plan();
        let pty = open(&sandbox, &[("NO_COLOR", no_color)]);
        let selected = pty.terminal.screen().cell(3, 1).unwrap();
        assert_eq!(
            (selected.contents(), selected.inverse(), selected.bold(), selected.fgcolor()),
            ("▸", true, true, ink)
        );
        assert!(!pty.has_sent("38;2;") && !pty.has_sent("48;") && pty.has_sent("38;5;") == no_color.is_empty());
    }
}

#[test]
fn a_window_that_shrinks_and_grows_keeps_the_form() {
    let sandbox = with_plan();
    let mut pty = open(&sandbox, &[]);
    pty.press(TO_FINDING).press("still here").shows("still here");
    for (rows, cols, words) in [(3, 30, "Too small"), (36, 120, "still here")] {
        pty.master.resize(PtySize { rows, cols, ..PtySize::default() }).unwrap();
        pty.shows(words);
    }
}

#[test]
fn a_closed_pipe_is_quiet() {
    let sandbox = Sandbox::with_trail(
        (0..3000).map(|n| correction(&format!("Rule {n} {}", "word ".repeat(20)))).collect::<String>(),
    );
    let output = sandbox.command("sh").args(["-c", "{ \"$0\"; echo $? >&2; } | head -1", PROGRAM]).output().unwrap();
    assert!(output.stdout.starts_with(b"# Recovery report"));
    assert_eq!(output.stderr, b"0\n");
}

#[test]
fn a_mistake_in_keys_stops_only_the_app_and_is_named_by_line() {
    let sandbox = with_plan();
    let mistakes = [
        ("[keys]\nfly = 'f'", "2: `fly` is not an action"),
        ("[keys]\nquit = 'hyper-q'", "2: `hyper-q` is not a key"),
        ("[keys]\nquit = 'Q'\nundo = 'Q'", "3: Q is also your key for `quit`"),
        ("[keys]\nsave = 's'", "2: s types text"),
        ("[keys]\nclose = []", "2: `close` needs a key"),
        ("[keys]\n\nlevel = ['a', 'b']", "3: `level` takes 5 keys"),
        ("[keys]\nquit = 'ctrl-z'", "2: ctrl-z cannot be rebound"),
        ("[keys]\nquit = 7", "2: give a key"),
    ];
    for (config, because) in mistakes {
        sandbox.write(CONFIG, config);
        assert!(sandbox.ok("start").contains("First rule"));
        let mut pty = Pty::start(pty::command(&[PROGRAM], &sandbox.root, &sandbox.environment()));
        pty.until(because, |pty| pty.has_sent(&format!("config.toml:{because}")));
        assert_eq!(pty.child.wait().unwrap().exit_code(), 1);
    }
}

#[test]
fn an_editor_that_returns_at_once_gets_a_hint() {
    let sandbox = with_plan();
    open(&sandbox, &[("EDITOR", "true")]).press(TO_FINDING).press("kept\x0f").shows("--wait").shows("kept");
}

#[test]
fn copying_uses_the_local_clipboard_too_except_over_ssh() {
    use std::os::unix::fs::PermissionsExt;

    let sandbox = with_plan();
    let clipboard = sandbox.write("clipboard", "");
    let program = sandbox.write("bin/pbcopy", format!("#!/bin/sh\n/bin/cat >> '{}'\n", clipboard.display()));
    std::fs::set_permissions(&program, std::fs::Permissions::from_mode(0o755)).unwrap();
    let path = ("PATH", program.parent().unwrap().to_str().unwrap());
    let mut remote = open(&sandbox, &[path, ("SSH_TTY", "/dev/pts/9")]);
    remote.press("1y").shows("L1 report was sent");
    open(&sandbox, &[path]).press("y").until("the copy", |_| sandbox.read("clipboard").contains("First rule"));
    assert_eq!(sandbox.read("clipboard").matches("# Recovery report").count(), 1);
    assert!(sandbox.read("clipboard").lines().next().unwrap().contains("· L2 ·"));
}

#[test]
fn a_drafting_agent_is_stopped_by_its_key_and_by_quitting() {
    for keys in ["W", "q"] {
        let sandbox = with_plan();
        let pid_file = sandbox.write("pid", "");
        sandbox.write(
            CONFIG,
            format!("[claude]\nask = ['sh', '-c', 'echo $$ > \"$0\"; exec sleep 60', '{}']", pid_file.display()),
        );
        sandbox.conversation("one", &sandbox.root, [user("Add a fare table"), user("Keep prices in whole pence")]);
        let mut pty = open(&sandbox, &[]);
        pty.press("W").shows("Send this to").press("y").until("the agent", |_| sandbox.read("pid").ends_with('\n'));
        let agent = Pid::from_raw(sandbox.read("pid").trim().parse().unwrap()).unwrap();
        pty.press("3").shows("L3 report").shows("stop drafting").press(keys);
        pty.until("its end", |_| rustix::process::test_kill_process(agent).is_err());
    }
}

#[test]
fn the_app_stays_open_when_the_agent_is_not_there() {
    let sandbox = with_plan();
    sandbox.write(CONFIG, "[claude]\nstart = 'no-such-agent {prompt}'");
    let mut pty = open(&sandbox, &[]);
    pty.press("R").shows("no-such-agent").press("\r").shows("could not start").press("3").shows("L3 report");
}
