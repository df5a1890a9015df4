//! What we say to an agent. It comes back in that agent's transcript, often filed as the user's.

use crate::text;

/// Begins the reason for a refused call or a held stop. Transcripts hold it, so it must not change.
pub const MARK: &str = "[dwp-tui] ";

const OPENING: &str = "Read ";
/// Transcripts hold these words as every release wrote them, so they must not change.
const REQUEST: &str = ", a recovery report on earlier work here. Follow my corrections in it, treat the rest as history, \
                       and tell me where the work stands.";
const TASK_OPENS: &str = " The task was: “";
const TASK_CLOSES: char = '”';
const TASK_WIDTH: usize = 600;

pub fn launch_prompt(report_reference: &str, task: Option<&str>) -> String {
    let task = task.map(|task| {
        // Agents send the model any file that a prompt names as `@path`, and the task comes out of a file.
        let quoted = text::shorten(&text::collapse(task), TASK_WIDTH).replace('@', r"\@").replace(['“', '”'], "\"");
        format!("{TASK_OPENS}{quoted}{TASK_CLOSES}")
    });
    format!("{OPENING}{report_reference}{REQUEST}{}", task.unwrap_or_default())
}

#[derive(Debug, PartialEq)]
pub struct Launch<'a> {
    pub ours: &'a str,
    pub task: Option<String>,
    /// What the user added to it.
    pub rest: &'a str,
}

pub fn recognise(message: &str) -> Option<Launch<'_>> {
    let (_, after) = message.strip_prefix(OPENING)?.split_once(REQUEST).filter(|(path, _)| !path.contains('\n'))?;
    let (task, rest) = match after.strip_prefix(TASK_OPENS).and_then(|task| task.split_once(TASK_CLOSES)) {
        Some((task, rest)) => (Some(task.replace(r"\@", "@")), rest),
        None => (None, after),
    };
    Some(Launch { ours: &message[..message.len() - rest.len()], task, rest })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_task_comes_back_and_names_no_file_on_the_way() {
        let prompt = launch_prompt("@\"/a b/report.md\"", Some("Explain\n@secrets.env"));
        assert!(prompt.contains(r"Explain \@secrets.env"), "{prompt}");
        let task = Some("Explain @secrets.env".to_owned());
        assert_eq!(recognise(&prompt), Some(Launch { ours: &prompt, task, rest: "" }));
    }

    #[test]
    fn the_first_releases_prompt_is_ours_and_added_words_are_not() {
        let released = "Read /r/1.md, a recovery report on earlier work here. Follow my corrections in it, treat the \
                        rest as history, and tell me where the work stands.";
        let message = format!("{released} Be brief.");
        assert_eq!(recognise(&message), Some(Launch { ours: released, task: None, rest: " Be brief." }));
        assert_eq!(recognise("Read the report, and tell me where the work stands."), None);
    }
}
