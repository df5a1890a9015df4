//! Putting one prompt to an agent's non-interactive command.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{Child, ExitStatus};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::files::{encoding, private, program};

const PATIENCE: Duration = Duration::from_mins(15);
const POLL: Duration = Duration::from_millis(40);
const MOST_OUTPUT_BYTES: u64 = 4 << 20;

pub struct Answer {
    pub status: ExitStatus,
    pub output: String,
    pub errors: String,
}

/// Runs `command` with `prompt` on its standard input. Cancelling gives an error of the kind `Interrupted`.
pub fn ask(command: &[String], root: &Path, prompt: &str, cancel: &AtomicBool) -> io::Result<Answer> {
    let (program, arguments) = command.split_first().ok_or_else(|| io::Error::other("the command is empty"))?;
    // In an empty folder, the agent finds none of the project's files to send along.
    let folder = private::temporary_folder("dwp-tui-ask-")?;
    // Files without a name, unlike pipes, never fill up and leave nothing behind.
    let (mut input, output, errors) = (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
    input.write_all(prompt.as_bytes())?;
    input.rewind()?;
    let mut command = program::command(if program.contains('/') { root.join(program) } else { program.into() })?;
    command.args(arguments).current_dir(folder.path());
    command.stdin(input).stdout(output.try_clone()?).stderr(errors.try_clone()?);
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let mut child = command.spawn()?;
    let status = wait(&mut child, [&output, &errors], cancel).inspect_err(|_| end(&mut child))?;
    Ok(Answer { status, output: text_of(output)?, errors: text_of(errors)? })
}

fn wait(child: &mut Child, outputs: [&File; 2], cancel: &AtomicBool) -> io::Result<ExitStatus> {
    let start = Instant::now();
    loop {
        if cancel.load(Ordering::Relaxed) {
            return Err(io::ErrorKind::Interrupted.into());
        }
        let status = child.try_wait()?;
        if outputs.iter().any(|file| file.metadata().is_ok_and(|written| written.len() > MOST_OUTPUT_BYTES)) {
            return Err(io::Error::other(format!("it printed more than {} MiB", MOST_OUTPUT_BYTES >> 20)));
        }
        if let Some(status) = status {
            return Ok(status);
        }
        if start.elapsed() > PATIENCE {
            return Err(io::Error::other(format!("it gave no answer in {} minutes", PATIENCE.as_secs() / 60)));
        }
        std::thread::sleep(POLL);
    }
}

/// An agent's command is often a script that starts the real program, so its whole group is ended.
fn end(child: &mut Child) {
    #[cfg(unix)]
    let _ = rustix::process::kill_process_group(rustix::process::Pid::from_child(child), rustix::process::Signal::KILL);
    let _ = child.kill();
    let _ = child.wait();
}

fn text_of(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MOST_OUTPUT_BYTES).read_to_end(&mut bytes)?;
    Ok(encoding::decode(&bytes))
}
