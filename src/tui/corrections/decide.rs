//! The keys that decide on corrections and suggestions, and the writes that they ask for.

use std::sync::Arc;

use super::subject::Subject;
use crate::model::correction::Scope;
use crate::ops::delivery;
use crate::ops::request::Request;
use crate::ops::rules::{self, Promotion};
use crate::rules::correction::{Correction, Status};
use crate::rules::decision::Verb;
use crate::text;
use crate::text::doc::{Doc, Tone};
use crate::tui::dialogs::{Picker, Question};
use crate::tui::effect::Write;
use crate::tui::keys::actions;
use crate::tui::plan_picker::Plans;
use crate::tui::screen::{Offer, Ui};
use crate::tui::wording_form::WordingForm;

actions! {
    pub enum Decide "Deciding, on Recover and Rules" {
        Confirm  "confirm"        "c"     "confirm" 1 "confirm a candidate, accept a suggestion, or restore what was set aside";
        Promote  "promote"        "P"     "promote" 1 "make it a rule and write it into the agents' instruction files, after showing the change";
        SetAside "set-aside"      "x"     "dismiss" 2 "dismiss a candidate or a suggestion, or retire a rule";
        Reword   "reword"         "e"     "reword"  4 "reword it";
        Mark     "mark-several"   "space" "mark"    4 "mark the row, to decide on several at once";
        Scope    "scope"          "S"     "scope"   6 "make it hold in all your projects, or in this one again";
        New      "new-correction" "n"     "new"     6 "write a new rule";
        Pin      "pin"            "*"     ""        0 "pin it to the top, or unpin it";
        Learn    "learn"          "a"     ""        0 "make a learning of it, for a plan that you choose";
    }
}

/// For the marked rows, or else the selected one.
pub fn offer(action: Decide, subjects: &[&Subject], ui: &Ui) -> Offer {
    let all = |is: fn(Status) -> bool| subjects.iter().filter_map(|subject| subject.status()).all(is);
    match action {
        Decide::New if ui.drafts.wording("new").is_some() => Offer::Urged("✎ draft"),
        Decide::New => Offer::Yes,
        _ if subjects.is_empty() => Offer::No("Nothing is selected."),
        _ if subjects.iter().all(|subject| subject.status().is_none()) => {
            Offer::No("Someone wrote this rule by hand, so it is only watched. Change it in its own file.")
        }
        Decide::Confirm if all(Status::stands) => Offer::No("It stands already."),
        Decide::Confirm if all(Status::is_set_aside) => Offer::As("restore"),
        Decide::Confirm if matches!(subjects[0], Subject::Suggestion(_)) => Offer::As("accept"),
        Decide::SetAside if all(Status::is_set_aside) => Offer::No("It is set aside already."),
        Decide::SetAside if all(Status::stands) => Offer::As("retire"),
        Decide::SetAside => Offer::unless(
            !all(|status| !status.stands()),
            "Rules are retired and the others dismissed, so mark one kind at a time.",
        ),
        Decide::Reword | Decide::Learn if subjects.len() > 1 => Offer::No("That is for one row at a time."),
        Decide::Learn => Offer::unless(ui.snapshot.plans.is_empty(), "This workspace has no plan."),
        _ => Offer::Yes,
    }
}

pub fn act(action: Decide, subjects: &[&Subject], ui: &mut Ui) {
    let all: Vec<Arc<Correction>> = subjects.iter().filter_map(|subject| subject.correction(ui)).collect();
    let Some(first) = all.first().filter(|_| action != Decide::New).cloned() else {
        return ui.open(WordingForm::for_new_rule(ui));
    };
    // Alone, what is no rule yet opens for editing, since a message seldom makes a rule as it was typed.
    let opens = all.len() == 1 && !first.status.stands();
    let is_suggestion = matches!(subjects, [Subject::Suggestion(_)]);
    let scope = if all.iter().all(|own| own.scope == Scope::User) { Scope::Project } else { Scope::User };
    match action {
        Decide::Confirm | Decide::Reword if is_suggestion => {
            ui.open(WordingForm::accepting(first, Scope::Project, Promotion::Later, ui));
        }
        Decide::Promote if opens => ui.open(WordingForm::accepting(first.clone(), first.scope, Promotion::Now, ui)),
        Decide::Scope if opens => ui.open(WordingForm::accepting(first, scope, Promotion::Later, ui)),
        Decide::Reword => ui.open(WordingForm::rewording(first, ui)),
        Decide::Learn => ui.open(Picker::new(Plans::ForLearningAbout(first))),
        Decide::Confirm => ui.write(deciding(&all, Verb::Confirm)),
        Decide::Pin => ui.write(deciding(&all, if all.iter().all(|own| own.pinned) { Verb::Unpin } else { Verb::Pin })),
        Decide::SetAside => set_aside(&all, if first.status.stands() { Verb::Retire } else { Verb::Dismiss }, ui),
        Decide::Scope => change_scope(&all, scope, ui),
        Decide::Promote => promote(&all, ui),
        Decide::New | Decide::Mark => {}
    }
}

fn ids(all: &[Arc<Correction>]) -> Vec<String> {
    all.iter().map(|correction| correction.id.to_string()).collect()
}

fn named(all: &[Arc<Correction>]) -> String {
    match all {
        [one] => format!("“{}”", text::shorten(&one.text, 44)),
        several => text::count(several.len(), "row"),
    }
}

fn deciding(all: &[Arc<Correction>], verb: Verb) -> Write {
    let says = format!("{} {}", verb.past_tense(), named(all));
    Write::saying(Request::Rules(rules::Request::Decide { ids: ids(all), verb }), says)
}

fn set_aside(all: &[Arc<Correction>], verb: Verb, ui: &mut Ui) {
    let diffs = all.iter().filter_map(|correction| delivery::preview_withdrawal(&ui.snapshot, correction));
    let diff = Doc { paras: diffs.flat_map(|diff| diff.paras).collect() };
    let question =
        if all.len() == 1 { "Retire it, and remove its line?" } else { "Retire them, and remove their lines?" };
    if diff.paras.is_empty() {
        ui.write(deciding(all, verb));
    } else {
        ui.open(Question::new(question, diff, deciding(all, verb)));
    }
}

fn change_scope(all: &[Arc<Correction>], scope: Scope, ui: &mut Ui) {
    let request = rules::Request::Decide { ids: ids(all), verb: Verb::Scope(scope) };
    let write = deciding(all, Verb::Scope(scope));
    let question = if scope == Scope::User {
        "Move it to your own files, for all projects?"
    } else {
        "Move it to this project's files?"
    };
    match rules::preview(&ui.snapshot, &ui.review.suggestions, &request) {
        Ok(None) => ui.write(write),
        Ok(Some(diff)) => ui.open(Question::new(question, diff, write)),
        Err(problem) => ui.refuse(&problem),
    }
}

fn promote(all: &[Arc<Correction>], ui: &mut Ui) {
    let request = rules::Request::Accept { ids: ids(all), words: None, scope: None, promotion: Promotion::Now };
    let question =
        if all.len() == 1 { "Promote this rule?".to_owned() } else { format!("Promote these {} rules?", all.len()) };
    let write = Write::saying(Request::Rules(request.clone()), format!("Promoted {}", named(all)));
    match rules::preview(&ui.snapshot, &ui.review.suggestions, &request) {
        Ok(None) if all.iter().all(|own| own.status.stands()) => {
            ui.tell(Tone::Plain, "Promoted already, in these words.")
        }
        Ok(None) => ui.write(write),
        Ok(Some(diff)) => ui.open(Question::new(question, diff, write)),
        Err(problem) => ui.refuse(&problem),
    }
}
