//! Since when a line of an instruction file has been there.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;

use crate::files::git;
use crate::files::place::Place;
use crate::files::stamp::Stamp;
use crate::ops::context::Context;

#[derive(Clone, Copy, Debug, Default)]
pub struct LineDate {
    /// When git says that it was written.
    pub committed: Option<Timestamp>,
    /// When its file was last saved. It has been there since then at the least.
    pub saved: Option<Timestamp>,
}

/// Git is asked once for each version of a file.
#[derive(Default)]
pub struct LineDates {
    files: HashMap<Arc<Path>, (Stamp, Vec<Option<Timestamp>>)>,
}

impl LineDates {
    pub fn of(&mut self, context: &Context, place: &Place) -> LineDate {
        let Some(stamp) = Stamp::of(&place.file) else { return LineDate::default() };
        if self.files.get(&place.file).is_none_or(|(known, _)| *known != stamp) {
            let inside = place.file.strip_prefix(context.root()).ok().filter(|_| context.workspace.git.is_some());
            let lines = inside.and_then(|file| blame(context.root(), file)).unwrap_or_default();
            self.files.insert(place.file.clone(), (stamp, lines));
        }
        let line = usize::try_from(place.line).ok().and_then(|line| line.checked_sub(1));
        LineDate {
            committed: line.and_then(|line| *self.files[&place.file].1.get(line)?),
            saved: stamp.modified().and_then(|time| time.try_into().ok()),
        }
    }
}

/// The time of each line's commit. A line that was only moved or indented keeps its own.
fn blame(checkout: &Path, file: &Path) -> Option<Vec<Option<Timestamp>>> {
    let output = git::output(checkout, &["blame", "--line-porcelain", "-w", "-M", "--", file.to_str()?])?;
    let (mut times, mut is_committed) = (Vec::new(), true);
    for line in output.lines() {
        if line.starts_with("0000000000000000") {
            is_committed = false;
        } else if let Some(seconds) = line.strip_prefix("author-time ") {
            let time = seconds.parse().ok().and_then(|seconds| Timestamp::from_second(seconds).ok());
            times.push(time.filter(|_| is_committed));
            is_committed = true;
        }
    }
    Some(times)
}
