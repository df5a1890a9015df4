//! Running the user's editor.

use std::ffi::OsString;
use std::path::Path;
use std::time::{Duration, Instant};

use crate::files::place::Place;
use crate::files::private;
use crate::files::program;
use crate::files::whole::read_text;
use crate::text::problem::{Problem, Result};

const FALLBACK: &str = if cfg!(windows) { "notepad" } else { "vi" };
/// An editor that ends sooner than this has handed the file to a window, and left.
const AT_ONCE: Duration = Duration::from_millis(1500);

pub fn open(place: &Place) -> Result<()> {
    run(&place.file, place.line)
}

/// What the user makes of `text`.
pub fn edit(text: &str) -> Result<String> {
    let failed = |error: std::io::Error| {
        Problem::new(format!("could not pass the text to the editor: {error}"), "The field is as it was.")
    };
    // The folder is the user's alone, whatever mode the editor saves with.
    let folder = private::temporary_folder("dwp-tui-edit-").map_err(failed)?;
    let file = folder.path().join("text.md");
    std::fs::write(&file, text).map_err(failed)?;
    let start = Instant::now();
    let ending = run(&file, 0);
    let edited = read_text(&file).map_err(failed)?;
    match ending {
        // Some editors end in failure after any slip, though the file was saved.
        _ if edited != text => Ok(edited),
        Ok(()) if start.elapsed() < AT_ONCE => Err(Problem::new(
            "the editor returned at once, with the text unchanged",
            "If it opens a window of its own, make it wait, as in EDITOR='code --wait'.",
        )),
        ending => ending.map(|()| edited),
    }
}

fn run(file: &Path, line: u64) -> Result<()> {
    let setting = ["VISUAL", "EDITOR"]
        .into_iter()
        .filter_map(|name| std::env::var(name).ok())
        .find(|value| !value.trim().is_empty())
        .unwrap_or(FALLBACK.to_owned());
    let refusal =
        |why: String| Problem::new(format!("the editor `{setting}` {why}"), "Set EDITOR to a program that works.");
    let words = if Path::new(&setting).is_file() {
        vec![setting.clone()]
    } else {
        shell_words::split(&setting).map_err(|error| refusal(format!("is not a command: {error}")))?
    };
    let (program, options) = words.split_first().ok_or_else(|| refusal("names no program".to_owned()))?;
    let status = program::command(program)
        .and_then(|mut editor| editor.args(options).args(arguments(program, file, line)).status())
        .map_err(|error| refusal(format!("did not start: {error}")))?;
    if status.success() {
        Ok(())
    } else {
        Err(Problem::new(format!("the editor ended with {status}"), "Nothing changed here."))
    }
}

/// Paths are absolute, so none can pass for an option.
fn arguments(program: &str, file: &Path, line: u64) -> Vec<OsString> {
    let with_line = || [file.as_os_str(), format!(":{line}").as_ref()].into_iter().collect::<OsString>();
    match Path::new(program).file_stem().and_then(|name| name.to_str()).unwrap_or("") {
        name if line == 0 || name == "notepad" => vec![file.into()],
        "code" | "code-insiders" | "codium" | "cursor" => vec!["--goto".into(), with_line()],
        "subl" | "zed" | "hx" | "helix" => vec![with_line()],
        _ => vec![format!("+{line}").into(), file.into()],
    }
}
