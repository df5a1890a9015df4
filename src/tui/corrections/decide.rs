//! The keys that decide on corrections and suggestions, and the writes that they ask for.

use super::subject::Subject;
use crate::model::correction::Scope;
use crate::ops::request::Request;
use crate::ops::rules::RuleRequest;
use crate::ops::rules::{self, Promotion};
use crate::rules::{Status, Verb};
use crate::text;
use crate::text::doc::{Doc, Tone};
use crate::text::problem::Result;
use crate::tui::dialogs::{Picker, Question};
use crate::tui::effect::Write;
use crate::tui::keys::actions;
use crate::tui::plan_picker::Plans;
use crate::tui::screen::{Offer, Ui};
use crate::tui::wording_form::WordingForm;

actions! {
    pub enum Decide "Deciding, on Recover and Rules" {
        Confirm  "confirm"        "c"     "confirm" 1 "confirm a candidate, keep a suggestion, or restore what was set aside";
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
        Decide::Confirm if matches!(subjects[0], Subject::Suggestion(_)) => Offer::As("keep"),
        Decide::SetAside if subjects.iter().all(|subject| subject.is_leftover()) => Offer::As("remove its line"),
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
    let all: Vec<Subject> = subjects.iter().filter(|one| one.status().is_some()).map(|one| one.fresh(ui)).collect();
    let Some(first) = all.first().filter(|_| action != Decide::New).cloned() else {
        return ui.open(WordingForm::for_new_rule(ui));
    };
    // Alone, a message opens for editing, since it seldom makes a rule as it was typed. An agent's words need none.
    let is_worded = matches!(&first, Subject::Suggestion(suggestion) if suggestion.is_worded());
    let opens = all.len() == 1 && !first.stands() && !is_worded;
    let is_suggestion = matches!(first, Subject::Suggestion(_));
    let scope = if all.iter().all(|own| own.scope() == Scope::User) { Scope::Project } else { Scope::User };
    let are_pinned = all.iter().all(|own| own.rule().is_some_and(|rule| rule.pinned));
    match action {
        Decide::Confirm if opens && is_suggestion => {
            ui.open(WordingForm::accepting(first, Scope::Project, Promotion::Later, ui))
        }
        Decide::Reword if is_suggestion => ui.open(WordingForm::accepting(first, Scope::Project, Promotion::Later, ui)),
        Decide::Promote if opens => ui.open(WordingForm::accepting(first.clone(), first.scope(), Promotion::Now, ui)),
        Decide::Scope if opens => ui.open(WordingForm::accepting(first, scope, Promotion::Later, ui)),
        Decide::Reword => ui.open(WordingForm::rewording(first, ui)),
        Decide::Learn => ui.open(Picker::new(Plans::ForLearningAbout(first.correction()))),
        Decide::Confirm => ui.write(deciding(&all, Verb::Confirm)),
        Decide::Pin => ui.write(deciding(&all, if are_pinned { Verb::Unpin } else { Verb::Pin })),
        Decide::SetAside => set_aside(&all, ui),
        Decide::Scope => change_scope(&all, scope, ui),
        Decide::Promote => promote(&all, ui),
        Decide::New | Decide::Mark => {}
    }
}

/// What `request` would change in the instruction files.
pub fn preview(request: &RuleRequest, ui: &Ui) -> Result<Option<Doc>> {
    rules::preview(&ui.snapshot, &ui.candidates, &ui.review.suggestions, request)
}

fn ids(all: &[Subject]) -> Vec<String> {
    all.iter().map(|subject| subject.id().to_string()).collect()
}

fn named(all: &[Subject]) -> String {
    match all {
        [one] => format!("“{}”", text::shorten(one.text(), 44)),
        several => text::count(several.len(), "row"),
    }
}

fn deciding(all: &[Subject], verb: Verb) -> Write {
    let says = format!("{} {}", verb.past_tense(), named(all));
    Write::saying(Request::Rules(RuleRequest::Decide { ids: ids(all), verb }), says)
}

/// Asks first if that changes an instruction file.
fn decide_asking(all: &[Subject], verb: Verb, question: &str, ui: &mut Ui) {
    let request = RuleRequest::Decide { ids: ids(all), verb: verb.clone() };
    match preview(&request, ui) {
        Ok(None) => ui.write(deciding(all, verb)),
        Ok(Some(diff)) => ui.open(Question::new(question, diff, deciding(all, verb))),
        Err(problem) => ui.refuse(&problem),
    }
}

fn set_aside(all: &[Subject], ui: &mut Ui) {
    let verb = if all[0].stands() || all[0].status() == Some(Status::Retired) { Verb::Retire } else { Verb::Dismiss };
    let question = match all {
        _ if !all[0].stands() => "Remove what agents still load?",
        [_] => "Retire it, and remove its line?",
        _ => "Retire them, and remove their lines?",
    };
    decide_asking(all, verb, question, ui);
}

fn change_scope(all: &[Subject], scope: Scope, ui: &mut Ui) {
    let question = match scope {
        Scope::User => "Move it to your own files, for all projects?",
        Scope::Project => "Move it to this project's files?",
    };
    decide_asking(all, Verb::Scope(scope), question, ui);
}

pub fn promote(all: &[Subject], ui: &mut Ui) {
    let request = RuleRequest::Accept { ids: ids(all), words: None, scope: None, promotion: Promotion::Now };
    let question =
        if all.len() == 1 { "Promote this rule?".to_owned() } else { format!("Promote these {} rules?", all.len()) };
    let promoted = if all.len() == 1 { named(all) } else { text::count(all.len(), "rule") };
    let write = Write::saying(Request::Rules(request.clone()), format!("Promoted {promoted}"));
    match preview(&request, ui) {
        Ok(None) if all.iter().all(Subject::stands) => ui.tell(Tone::Plain, "Promoted already, in these words."),
        Ok(None) => ui.write(write),
        Ok(Some(diff)) => ui.open(Question::new(question, diff, write)),
        Err(problem) => ui.refuse(&problem),
    }
}
