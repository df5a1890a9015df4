//! The end of a gate's log.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use crate::files::encoding::{self, Encoding};
use crate::plans::evidence::LogTail;
use crate::text;

const LINES: usize = 12;
/// Far more than is shown, so that a secret which spans lines is seen from its start.
const WINDOW: u64 = 64 * 1024;

/// `written` is taken as it is, else from the plan's folder, else from the workspace's root.
pub fn tail(written: &str, plan: &Path, root: &Path) -> LogTail {
    let shown = text::safe_line(written);
    let path = [plan, root]
        .map(|base| base.join(written))
        .into_iter()
        .find(|path| path.is_file())
        .ok_or_else(|| format!("{shown} is not there"))?;
    let log = text::safe(&last_bytes(&path).map_err(|error| format!("{shown} cannot be read: {error}"))?);
    let is_banner = |line: &str| line.starts_with("--- ") && line.ends_with(" ---");
    let lines: Vec<&str> = log
        .lines()
        .filter(|line| !line.trim().is_empty() && !is_banner(line))
        .skip_while(|line| line.starts_with("$ "))
        .collect();
    let skipped = lines.len().saturating_sub(LINES);
    let cut = (skipped > 0).then(|| format!("… earlier lines are in {shown}"));
    Ok(cut.into_iter().chain(lines[skipped..].iter().map(|line| text::shorten(line, 240))).collect())
}

fn last_bytes(path: &Path) -> io::Result<String> {
    let mut file = File::open(path)?;
    let mut bytes = Encoding::of_file(path)?.mark().to_vec();
    // An even offset keeps UTF-16 aligned.
    let start = file.metadata()?.len().saturating_sub(WINDOW) & !1;
    file.seek(SeekFrom::Start(start.max(bytes.len() as u64)))?;
    file.take(WINDOW + 2).read_to_end(&mut bytes)?;
    Ok(encoding::decode(&bytes))
}
