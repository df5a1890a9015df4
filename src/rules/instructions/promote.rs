//! Promoting corrections into an agent's instruction files.

use std::path::PathBuf;

use crate::files::place::{Place, path_label};
use crate::model::correction::CorrectionId;
use crate::rules::correction::Correction;
use crate::text;
use crate::text::doc::{Doc, Tone};
use crate::text::markdown;
use crate::text::problem::{Problem, Result};

pub const ID_OPENS: &str = " <!-- id:";
pub const ID_CLOSES: &str = " -->";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct RuleFiles {
    /// The instruction files that promoting writes to.
    pub targets: Vec<PathBuf>,
    /// Why an agent might not read them.
    pub cautions: Vec<&'static str>,
}

pub fn line(id: CorrectionId, words: &str) -> String {
    // Even in a code span, a comment's opening would hide the rest of the file from some readers.
    format!("- {}{ID_OPENS}{id}{ID_CLOSES}", markdown::escape(words).replace("<!--", "<\\!--"))
}

/// The lines to add or bring up to date; none where the files already say it.
pub fn promote(files: &RuleFiles, correction: &Correction) -> Result<Vec<RuleChange>> {
    if !correction.status.stands() {
        return Err(Problem::new(
            format!("{} cannot be promoted: its status is {}", correction.id, correction.status.name()),
            "Confirm it first.",
        ));
    }
    let new = Some(text::safe_line(&correction.text));
    let changes = files.targets.iter().map(|file| {
        let old = correction.promoted.iter().find(|(place, _)| *place.file == **file).map(|(_, words)| words.clone());
        RuleChange { file: file.clone(), id: correction.id, old, new: new.clone(), takes_file: false }
    });
    Ok(changes.filter(|change| change.old != change.new).collect())
}

pub fn withdraw(correction: &Correction) -> Vec<RuleChange> {
    let removal = |(place, words): &(Place, String)| RuleChange {
        file: place.file.to_path_buf(),
        id: correction.id,
        old: Some(words.clone()),
        new: None,
        takes_file: false,
    };
    correction.promoted.iter().map(removal).collect()
}

/// The rules lines among `changes`, as a diff.
pub fn preview(changes: &[RuleChange], files: &RuleFiles, root: &std::path::Path) -> Doc {
    let mut doc = Doc::default();
    for change in changes {
        let RuleChange { file, id, old, new, .. } = change;
        doc.subheading(path_label(file, root));
        for (sign, words, tone) in [('−', old, Tone::Bad), ('+', new, Tone::Good)] {
            if let Some(words) = words {
                doc.verbatim(format!("{sign} {}", line(*id, words))).tone(tone);
            }
        }
    }
    for caution in &files.cautions {
        doc.text(*caution).tone(Tone::Caution);
    }
    doc
}

/// Sets or removes one correction's line in the marked block of an instruction file.
#[derive(Clone, Debug, PartialEq)]
pub struct RuleChange {
    pub file: PathBuf,
    pub id: CorrectionId,
    pub old: Option<String>,
    pub new: Option<String>,
    /// Undoes the change that created the file, which goes too if nothing is left in it.
    pub takes_file: bool,
}
