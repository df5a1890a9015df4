//! Unkind terminals, as far as a buffer can show them. The rest is in `tests/cli/terminal.rs`.

use crossterm::event::{KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use ratatui::backend::Backend;

use super::harness::Script;
use crate::tui::effect::Msg;

#[test]
fn a_paste_is_text_in_a_field_and_nothing_on_a_list() {
    let mut script = Script::demo(80, 24);
    script.keys("tab").send(Msg::Paste("xxq".to_owned()));
    script.shows("1 of 8 triaged").keys("a 2 tab tab tab").send(Msg::Paste("one\r\nquit\ttwo".to_owned()));
    // A paste that arrives as keys: neither its line end nor its tab and space may save.
    script.keys("tab").write("a").keys("enter tab").write("b c");
    assert_eq!(script.entries().len(), 1);
    assert_eq!(script.keys("enter").entries()[1]["finding"], "one quit    two");
}

#[test]
fn wide_text_wraps_and_the_cursor_stays_on_the_caret() {
    let mut script = Script::demo(80, 24);
    script.keys("tab a tab tab tab").write(&"設定は変えないで".repeat(38)).write("終👩‍💻").keys("backspace");
    let mut terminal = script.terminal();
    let caret = terminal.backend_mut().get_cursor_position().unwrap();
    assert_eq!(terminal.backend().buffer()[(caret.x - 2, caret.y)].symbol(), "終");
    assert!(script.screen().lines().skip(10).take(12).all(|line| line.ends_with('│')), "{}", script.screen());
}

#[test]
fn no_size_panics_and_the_state_is_intact_after() {
    for keys in ["4", "?", "m", "R", "n", "tab", "tab a", "tab a tab tab", "tab tab d", "a enter", "/ z"] {
        let mut script = Script::demo(80, 24);
        let before = script.keys(keys).screen();
        for (width, height) in [
            (0, 0),
            (1, 1),
            (14, 3),
            (43, 40),
            (44, 15),
            (50, 15),
            (51, 16),
            (79, 21),
            (99, 22),
            (100, 15),
            (400, 120),
            (80, 24),
        ] {
            script.send(Msg::Resize(width, height));
            assert_eq!(script.screen().starts_with("Too small"), (14..44).contains(&width), "{width}x{height}");
        }
        assert_eq!(script.screen(), before, "after {keys}");
    }
}

#[test]
fn nothing_is_done_unseen() {
    let mut script = Script::demo(80, 24);
    script.keys("tab").send(Msg::Resize(14, 3));
    script.keys("x").send(Msg::Resize(80, 24));
    script.shows("1 of 8 triaged");
}

#[test]
fn a_release_is_no_press_and_altgr_types() {
    let mut script = Script::demo(80, 24);
    script.keys("tab a tab tab tab");
    for c in ['@', '{', '\\', 'ś'] {
        for kind in [KeyEventKind::Press, KeyEventKind::Release] {
            script.send(Msg::Key(KeyEvent::new_with_kind(
                KeyCode::Char(c),
                KeyModifiers::CONTROL | KeyModifiers::ALT,
                kind,
            )));
        }
    }
    script.shows("Finding   @{\\ś ").shows("[ Save ]");
}

/// Runs this same test again in a real terminal, where it takes the screen and panics.
#[cfg(unix)]
#[test]
fn a_panic_gives_the_terminal_back_before_it_speaks() {
    use std::io::Read;

    if std::env::var_os("DWP_TUI_TEST_PANICS").is_some() {
        crate::tui::runtime::prepare_for_failure();
        let _console = crate::tui::runtime::terminal::Console::enter(std::sync::mpsc::channel().0).unwrap();
        panic!("on purpose");
    }
    let pty = portable_pty::native_pty_system().openpty(portable_pty::PtySize::default()).unwrap();
    let mut command = portable_pty::CommandBuilder::new(std::env::current_exe().unwrap());
    command.arg("a_panic_gives_the_terminal_back");
    command.env("DWP_TUI_TEST_PANICS", "1");
    let modes = pty.master.get_termios();
    let mut child = pty.slave.spawn_command(command).unwrap();
    drop(pty.slave);
    let mut output = String::new();
    let _ = pty.master.try_clone_reader().unwrap().read_to_string(&mut output);
    assert!(!child.wait().unwrap().success());
    let order = ["\x1b[?1049h", "\x1b[?2004l", "\x1b[?1049l", "on purpose"].map(|part| output.find(part).unwrap());
    assert!(order.is_sorted(), "{output:?}");
    assert_eq!(pty.master.get_termios(), modes);
}
