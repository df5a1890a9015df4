//! Reading a gate's log, which holds all of its standard output and then all of its standard error.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use memchr::memmem;
use rayon::prelude::*;

use crate::files::cache::Files;
use crate::files::encoding::{self, Encoding};
use crate::files::trust::{Refusal, Trust};
use crate::files::whole::read_text;
use crate::files::workspace::Workspace;
use crate::plans::event::Event;
use crate::plans::evidence::{Excerpt, LogPath, LogTail};
use crate::plans::failure::{self, Failure, Streams};
use crate::text;

const STDOUT: &str = "--- stdout ---";
const STDERR: &str = "--- stderr ---";
/// How much of the end of each stream is searched for the error.
const WINDOW: u64 = 32 << 10;
/// How far back from the end of a log the end of standard output is looked for.
const STDERR_LIMIT: u64 = 16 << 20;

/// Gives each failed gate of the plan in `folder` what its log says, unless it has that already.
pub(super) fn read_failures(events: &[Arc<Event>], folder: &Path, root: &Path, files: &Files) {
    events.par_iter().filter(|event| event.failed_gate().is_some() && event.failure.get().is_none()).for_each(
        |event| {
            let path = event.evidence_path.as_ref().and_then(|written| {
                let passed_over =
                    |why| files.remark(&event.place.file, event.place.line, format!("its log was passed over: {why}"));
                find(written, folder, root, &files.trust).map_err(|refusal| passed_over(refusal.why)).ok()?
            });
            // Why a log cannot be read is said where the log would be shown.
            if let Some(streams) = path.and_then(|path| ends(&path).ok()) {
                event.failure.get_or_init(|| Failure::of(&streams));
            }
        },
    );
}

pub fn excerpt(log: &LogPath, workspace: &Workspace) -> LogTail {
    let lines = failure::excerpt(&read(log, workspace, ends)?);
    Ok(Excerpt { title: log.title(), lines })
}

/// All of it, safe to show, or why it cannot be read.
pub fn whole(log: &LogPath, workspace: &Workspace) -> Result<String, String> {
    read(log, workspace, read_text).map(|source| text::safe(&source))
}

fn read<T>(log: &LogPath, workspace: &Workspace, how: fn(&Path) -> io::Result<T>) -> Result<T, String> {
    let shown = text::safe_line(&log.written);
    let found = find(&log.written, &log.plan_folder, &workspace.root, &workspace.trust);
    let path = found.map_err(|refusal| format!("The log is not read: {}", refusal.why))?;
    let path = path.ok_or_else(|| format!("{shown} is not there"))?;
    how(&path).map_err(|error| format!("{shown} cannot be read: {error}"))
}

/// `written` is taken as it is, else from the plan's folder, else from the workspace's root.
fn find(written: &str, folder: &Path, root: &Path, trust: &Trust) -> Result<Option<PathBuf>, Refusal> {
    let base = [folder, root].into_iter().find(|base| base.join(written).is_file());
    base.map(|base| trust.follow(base, Path::new(written), folder)).transpose()
}

/// The end of each stream.
fn ends(path: &Path) -> io::Result<Streams> {
    let mut file = File::open(path)?;
    let length = file.metadata()?.len();
    if length <= 2 * WINDOW {
        return Ok(streams(&encoding::decode(&bytes(&mut file, 0..length)?)));
    }
    let encoding = Encoding::of_file(path)?;
    let banner = encoding.encode(&format!("\n{STDERR}")).split_off(encoding.mark().len());
    let stderr = last_offset_of(&banner, &mut file, length)?.unwrap_or(0);
    let mut end_of = |stream: Range<u64>| {
        // An even offset keeps UTF-16 aligned. The first line is cut, or else it is the command or a banner.
        let start = (stream.end.saturating_sub(WINDOW) & !1).max(stream.start).max(encoding.mark().len() as u64);
        let source = encoding::decode(&[encoding.mark(), &bytes(&mut file, start..stream.end)?].concat());
        io::Result::Ok(streams(source.split_once('\n').map_or(&*source, |(_, rest)| rest)).concat())
    };
    Ok([end_of(0..stderr)?, end_of(stderr..length)?])
}

fn last_offset_of(needle: &[u8], file: &mut File, length: u64) -> io::Result<Option<u64>> {
    let mut end = length;
    while end > length.saturating_sub(STDERR_LIMIT) {
        let start = end.saturating_sub(2 * WINDOW);
        if let Some(at) = memmem::rfind(&bytes(file, start..end + needle.len() as u64)?, needle) {
            return Ok(Some(start + at as u64));
        }
        end = start;
    }
    Ok(None)
}

fn bytes(file: &mut File, range: Range<u64>) -> io::Result<Vec<u8>> {
    let length = range.end.saturating_sub(range.start);
    let mut bytes = Vec::with_capacity(length as usize + 1);
    file.seek(SeekFrom::Start(range.start))?;
    file.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// What the command printed, without the command itself and the banners around it.
pub fn streams(source: &str) -> Streams {
    let (mut streams, mut current) = (Streams::default(), 0);
    for (at, line) in text::safe(source).lines().map(str::trim_end).enumerate() {
        match line {
            STDOUT => streams[0].clear(),
            STDERR => current = 1,
            "" => {}
            _ if at == 0 && line.starts_with("$ ") => {}
            _ if line.starts_with("--- exit ") && line.ends_with(" ---") => {}
            _ => streams[current].push(line.to_owned()),
        }
    }
    streams
}
