//! A program in a real pseudo-terminal, and the screen that its output makes.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

/// Only a failing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(30);

pub struct Pty {
    pub child: Box<dyn Child + Send + Sync>,
    pub master: Box<dyn MasterPty + Send>,
    keyboard: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
    pub terminal: vt100::Parser,
    /// Every byte that the program has sent.
    pub sent: Vec<u8>,
}

pub fn command(words: &[&str], folder: &Path, environment: &[(&str, PathBuf)]) -> CommandBuilder {
    let mut command = CommandBuilder::from_argv(words.iter().map(Into::into).collect());
    command.env_clear();
    command.cwd(folder);
    command.env("TERM", "xterm-256color");
    environment.iter().for_each(|(name, value)| command.env(name, value));
    command
}

impl Pty {
    pub fn start(command: CommandBuilder) -> Self {
        let size = PtySize { rows: 36, cols: 120, ..PtySize::default() };
        let pair = native_pty_system().openpty(size).unwrap();
        let (mut screen, (chunks, output)) = (pair.master.try_clone_reader().unwrap(), mpsc::channel());
        std::thread::spawn(move || {
            let mut buffer = [0; 65536];
            while let Ok(length @ 1..) = screen.read(&mut buffer) {
                let _ = chunks.send(buffer[..length].to_vec());
            }
        });
        let (keyboard, terminal) = (
            pair.master.take_writer().unwrap(),
            vt100::Parser::new(size.rows.try_into().unwrap(), size.cols.try_into().unwrap(), 0),
        );
        Self {
            child: pair.slave.spawn_command(command).unwrap(),
            master: pair.master,
            keyboard,
            output,
            terminal,
            sent: Vec::new(),
        }
    }

    pub fn press(&mut self, keys: &str) -> &mut Self {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    /// Takes in the next output, if there is any within `patience`.
    pub fn listen(&mut self, patience: Duration) -> bool {
        let chunk = self.output.recv_timeout(patience).unwrap_or_default();
        self.terminal.process(&chunk);
        self.sent.extend(&chunk);
        !chunk.is_empty()
    }

    #[track_caller]
    pub fn until(&mut self, what: &str, mut holds: impl FnMut(&mut Self) -> bool) -> &mut Self {
        let start = Instant::now();
        while !holds(self) {
            assert!(start.elapsed() < PATIENCE, "never came: {what}\n{}", self.terminal.screen().contents());
            self.listen(Duration::from_millis(20));
        }
        self
    }

    #[track_caller]
    pub fn shows(&mut self, words: &str) -> &mut Self {
        self.until(words, |pty| pty.terminal.screen().contents().contains(words))
    }
}

impl Drop for Pty {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            let _ = self.child.kill();
        }
    }
}
