//! The keys that decide on a correction, and the writes that they ask for.

use std::sync::Arc;

use crate::ops::request::Request;
use crate::ops::{delivery, rules};
use crate::rules::correction::{Correction, Status};
use crate::rules::decision::Verb;
use crate::text;
use crate::text::doc::Tone;
use crate::tui::dialogs::{Picker, Question};
use crate::tui::effect::Write;
use crate::tui::keys::actions;
use crate::tui::plan_picker::Plans;
use crate::tui::screen::{Offer, Ui};
use crate::tui::wording_form::WordingForm;

actions! {
    pub enum Decide "Corrections and rules" {
        Confirm  "confirm"        "c" "confirm" 2 "confirm a candidate, or restore one that was set aside";
        SetAside "set-aside"      "x" "dismiss" 2 "dismiss a candidate, or retire a correction";
        Reword   "reword"         "e" "reword"  7 "reword the correction";
        New      "new-correction" "n" "new"     6 "write a new correction";
        Pin      "pin"            "*" ""        0 "pin it to the top, or unpin it";
        Promote  "promote"        "P" "promote" 8 "write it into AGENTS.md or CLAUDE.md, after showing the change";
        Learn    "learn"          "a" ""        0 "make a learning of it, for a plan that you choose";
    }
}

pub fn offer(action: Decide, selected: Option<&Arc<Correction>>, ui: &Ui) -> Offer {
    match (action, selected.map(|correction| correction.status)) {
        (Decide::New, _) if ui.drafts.wording("new").is_some() => Offer::Urged("✎ draft"),
        (Decide::New, _) => Offer::Yes,
        (_, None) => Offer::No("No correction is selected."),
        (Decide::Confirm, Some(status)) => Offer::unless(status.stands(), "It stands already."),
        (Decide::SetAside, Some(status)) if status.stands() => Offer::As("retire"),
        (Decide::SetAside, Some(status)) => Offer::unless(status.is_set_aside(), "It is set aside already."),
        (Decide::Promote, Some(status)) => Offer::unless(!status.stands(), "Confirm it first."),
        (Decide::Learn, _) => Offer::unless(ui.snapshot.plans.is_empty(), "This workspace has no plan."),
        _ => Offer::Yes,
    }
}

pub fn act(action: Decide, selected: Option<&Arc<Correction>>, ui: &mut Ui) {
    let Some(correction) = selected.filter(|_| action != Decide::New) else {
        return ui.open(WordingForm::new(None, ui));
    };
    match action {
        Decide::Confirm => decide(correction, Verb::Confirm, ui),
        Decide::SetAside if correction.status == Status::Candidate => decide(correction, Verb::Dismiss, ui),
        Decide::SetAside => decide(correction, Verb::Retire, ui),
        Decide::Pin => decide(correction, if correction.pinned { Verb::Unpin } else { Verb::Pin }, ui),
        Decide::Reword | Decide::New => ui.open(WordingForm::new(Some(correction.clone()), ui)),
        Decide::Learn => ui.open(Picker::new(Plans::ForLearningAbout(correction.clone()))),
        Decide::Promote => {
            let request = delivery::Request::Promote { ids: vec![correction.id.to_string()] };
            let says = format!("Promoted “{}”", gist(correction));
            match delivery::preview(&ui.snapshot, &request) {
                Ok(None) => ui.tell(Tone::Plain, "It is promoted already, in these words."),
                Ok(Some(diff)) => ui.open(Question::new(
                    "Promote this correction?",
                    diff,
                    Write::saying(Request::Delivery(request), says),
                )),
                Err(problem) => ui.refuse(&problem),
            }
        }
    }
}

fn decide(correction: &Correction, verb: Verb, ui: &mut Ui) {
    let says = format!("{} “{}”", verb.past_tense(), gist(correction));
    let sets_aside = matches!(verb, Verb::Retire | Verb::Dismiss);
    let request = Request::Rules(rules::Request::Decide { ids: vec![correction.id.to_string()], verb });
    match delivery::preview_withdrawal(&ui.snapshot, correction).filter(|_| sets_aside) {
        Some(diff) => ui.open(Question::new("Retire it, and remove its line?", diff, Write::saying(request, says))),
        None => ui.write(Write::saying(request, says)),
    }
}

fn gist(correction: &Correction) -> String {
    text::shorten(&correction.text, 44)
}
