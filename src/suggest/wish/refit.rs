//! Refits `assets/wish.tsv`, and prints how each project fares with weights fitted on the others. See `docs/rules.md`.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;

use super::{Form, could_be_one};
use crate::model::id::MessageId;
use crate::suggest::Suggestion;
use crate::suggest::fitting::{self, setting};
use crate::suggest::history::History;
use crate::suggest::suggestion::Groups;

/// How strongly weights are pulled to zero.
const SHRINK: f32 = 1.0;
/// A message that states its wish, read alone, counts as this many that only imply one.
const LASTING_COPIES: usize = 3;

struct Project {
    name: String,
    history: History,
    lasting: HashSet<MessageId>,
    /// The standing thing that a message asks for.
    wishes: HashMap<MessageId, String>,
}

impl Project {
    fn read(folder: PathBuf) -> Self {
        let rows = fitting::rows(&folder.join("labels.tsv"));
        let labels: HashMap<&str, _> = rows.iter().map(|row| (&*row["key"], row)).collect();
        let messages = fitting::messages(folder.join("transcripts"));
        let labelled = || messages.iter().filter_map(|(key, message, _)| Some((message.id, *labels.get(&**key)?)));
        let is_wish = |theme: &str| !theme.is_empty() && !theme.starts_with("routine");
        Self {
            name: folder.file_name().unwrap().to_string_lossy().into_owned(),
            history: History::new(&messages.iter().rev().map(|(_, message, _)| message.clone()).collect::<Vec<_>>()),
            lasting: labelled().filter(|(_, row)| row["lasting"] == "yes").map(|(id, _)| id).collect(),
            wishes: labelled()
                .filter(|(_, row)| is_wish(&row["theme"]))
                .map(|(id, row)| (id, row["theme"].clone()))
                .collect(),
        }
    }

    /// The wish that over half of its messages share.
    fn wish_of(&self, suggestion: &Suggestion) -> Option<&String> {
        let wishes = || suggestion.messages.iter().filter_map(|quote| self.wishes.get(&quote.id));
        wishes().find(|wish| 2 * wishes().filter(|other| other == wish).count() > suggestion.messages.len())
    }
}

fn fit<'a>(projects: impl Iterator<Item = &'a Project>) -> HashMap<String, f32> {
    let (mut postings, mut truths) = (BTreeMap::<String, Vec<usize>>::new(), Vec::new());
    for project in projects {
        for said in project.history.all.iter().filter(|said| could_be_one(said.text())) {
            let (form, is_lasting) = (Form::of(said.text()), project.lasting.contains(&said.id()));
            for _ in 0..if is_lasting { LASTING_COPIES } else { 1 } {
                form.features
                    .iter()
                    .for_each(|name| postings.entry((*name).to_owned()).or_default().push(truths.len()));
                truths.push(is_lasting || project.wishes.contains_key(&said.id()));
            }
        }
    }
    fitting::regress(postings, &truths, |_| SHRINK)
}

#[test]
#[ignore = "needs labelled transcripts, and rewrites assets/wish.tsv"]
fn refit_wishes() {
    let mut folders: Vec<PathBuf> =
        setting("PROJECTS").read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    folders.sort();
    let projects: Vec<Project> = folders.into_iter().map(Project::read).collect();
    for project @ Project { name, history, wishes, .. } in &projects {
        let weights = fit(projects.iter().filter(|other| other.name != *name));
        let groups = Groups::among(history, |words| Form::of(words).score(&weights));
        let rows: Vec<Option<&String>> = groups.all(history).take(20).map(|row| project.wish_of(&row)).collect();
        let top = |count: usize| rows.iter().take(count).flatten().count();
        let (found, all) = (rows.iter().flatten().collect::<HashSet<_>>(), wishes.values().collect::<HashSet<_>>());
        println!(
            "{name}: first row {}, top three {}, {} of {} wishes in the top 20",
            top(1),
            top(3),
            found.len(),
            all.len()
        );
    }
    fitting::save("wish.tsv", fit(projects.iter()));
}
