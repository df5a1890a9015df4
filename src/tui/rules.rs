//! The Rules screen: the offer to draft rules, each rule with whether it was said again, and the suggestions.

use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use super::corrections::{self, Agents, Decide, DecisionList, Subject};
use super::effect::Write;
use super::guard_form::{GuardForm, Trial};
use super::keys::{Actions, Command, Everywhere, Group, Moving, actions};
use super::screen::{Event, Loading, Offer, Parts, Screen, Tab, Ui};
use super::widgets::list::{Item, Section};
use super::widgets::paint::{self, Focus};
use super::widgets::pane::Pane;
use super::widgets::{layout, theme, wrap};
use crate::guard::replay::Replay;
use crate::ops::request::Request;
use crate::ops::rules::guards::GuardRequest;
use crate::ops::rules::guards::GuardStatus;
use crate::ops::rules::{BEST, Watched};
use crate::rules::Origin;
use crate::rules::guard::Spec;
use crate::suggest::{Correction, Kind, Suggestion};
use crate::text;
use crate::text::doc::{Doc, Shape, Tone};
use crate::text::filter::Filter;

actions! {
    enum Action "Rules" {
        KeepAll  "keep-all-drafted" "Y"     "keep all" 1 "keep and promote every rule that your agent drafted, after showing the change";
        Evidence "evidence"         "enter" "evidence" 3 "list the messages that say it, to read one or reject it";
        Guard    "guard"            "!"     "guard"    4 "add or change a guard, which brings the rule up when an agent is about to break it";
        Loosen   "loosen-guard"     "-"     ""         0 "make its guard one step weaker: from block to hold, or from hold to watch";
        ShowAll  "all-suggestions"  "v"     ""         0 "show every suggestion and hand-written rule, or fold them again";
    }
}

pub const KEYS: &[Group] = &[Action::GROUP, Decide::GROUP, Agents::GROUP, Everywhere::GROUP, Moving::GROUP];
/// More hand-written rules than this are folded.
const UNFOLDED_BY_HAND: usize = 10;
/// The rows of a folded section.
const FOLDED: usize = 3;
/// After the first draft, the offer comes back once there are this many new messages.
const WORTH_DRAFTING: usize = 100;
/// A lower window keeps its rows for the list, and has the offer in the footer alone.
const LEAST_HEIGHT_FOR_OFFER: u16 = 14;

#[derive(Default)]
pub struct Rules {
    decisions: DecisionList,
    pane: Pane,
    shows_all: bool,
    /// Until all is read, a selection that has not left the top stays at the top.
    has_all: bool,
    /// The cursor goes to the first drafted rule when the agent's answer is listed.
    awaits_draft: bool,
    /// Of the selected suggestion's drafted guard.
    trial: Trial,
}

fn drafted(ui: &Ui) -> Vec<Subject> {
    let drafted = ui.review.suggestions.iter().filter(|suggestion| suggestion.kind == Kind::Drafted);
    drafted.cloned().map(Subject::Suggestion).collect()
}

/// The banner's title and words, while the user's agent could draft rules or is doing so.
fn drafting_offer(ui: &Ui) -> Option<(String, String)> {
    let (review, key) = (&ui.review, ui.key(Agents::Draft));
    if let Some(run) = &ui.drafting {
        let words = format!("That takes a minute or two, and you can go on meanwhile. Press {key} to stop it.");
        return Some((format!("{} is drafting your rules", run.drafting.agent), words));
    }
    let agent = review.drafters.first()?.title();
    let (least, noun) = if review.has_drafted { (WORTH_DRAFTING, "new message") } else { (1, "message") };
    let words = format!(
        "Press {key} to have it read your {} and word the rules that it finds. You see the prompt first.",
        text::count(review.unsent, noun)
    );
    (review.unsent >= least).then(|| (format!("Let {agent} draft your rules"), words))
}

/// Gives what is left of `body`.
fn draw_offer(frame: &mut Frame, body: Rect, ui: &Ui) -> Rect {
    let Some((title, words)) = drafting_offer(ui).filter(|_| body.height >= LEAST_HEIGHT_FOR_OFFER) else {
        return body;
    };
    let lines = wrap::flow(&[(&words, theme::style(Tone::Accent))], layout::inside(body).width.into());
    let [banner, rest] = Layout::vertical([Length(lines.len() as u16 + layout::BORDERS), Fill(1)]).areas(body);
    paint::boxed(frame, banner, &title, "", Focus::Elsewhere);
    paint::rows(frame, &lines, layout::inside(banner));
    rest
}

impl Rules {
    fn sections(&self, ui: &Ui) -> Vec<Section<Subject>> {
        let words = &self.decisions.list.cursor.filter;
        let filter = Filter::new(words);
        let listed =
            |all: Vec<Subject>| -> Vec<Subject> { all.into_iter().filter(|one| one.matches(&filter)).collect() };
        let rules = |is_wanted: fn(&Watched) -> bool| {
            listed(ui.review.rules.iter().filter(|one| is_wanted(one)).cloned().map(Subject::Rule).collect())
        };
        let suggestions = |is_wanted: fn(&Suggestion) -> bool| {
            listed(
                ui.review.suggestions.iter().filter(|one| is_wanted(one)).cloned().map(Subject::Suggestion).collect(),
            )
        };
        let folded = |title: &str, mut all: Vec<Subject>, most: usize, rows: usize| {
            if all.len() <= most || self.shows_all || !words.is_empty() {
                return (title.to_owned(), all);
            }
            let title = format!("{title} · {rows} of {}; {} shows all", all.len(), ui.key(Action::ShowAll));
            all.truncate(rows);
            (title, all)
        };
        let leftovers = ui.review.leftovers.iter().cloned().map(Correction::Rule).map(Subject::Correction);
        let (keep, keep_all) = (ui.key(Decide::Confirm), ui.key(Action::KeepAll));
        let by_hand = rules(|one| one.again == 0 && one.rule.origin == Origin::File);
        vec![
            ("Said again while they stood".to_owned(), rules(|one| one.again > 0)),
            ("Retired, but agents still load the line".to_owned(), listed(leftovers.collect())),
            (format!("Drafted by your agent · {keep} keeps one, {keep_all} promotes all"), listed(drafted(ui))),
            ("Your rules".to_owned(), rules(|one| one.again == 0 && one.rule.origin != Origin::File)),
            ("Remembered by one agent alone".to_owned(), suggestions(|one| one.kind == Kind::Remembered)),
            folded(
                "Worth a rule? Our guesses",
                suggestions(|one| !one.is_worded() && !one.routine),
                BEST + BEST / 2,
                BEST,
            ),
            folded("Routine steps", suggestions(|one| one.routine), 2 * FOLDED, FOLDED),
            folded("Written by hand", by_hand, UNFOLDED_BY_HAND, FOLDED),
        ]
    }

    /// The selected rule's guard that most needs loosening, and what it would become.
    fn loosest<'a>(&self, ui: &'a Ui) -> Option<(&'a GuardStatus, Spec)> {
        let rule = self.decisions.list.selected()?.id();
        let own = ui.guards.iter().filter(|guard| guard.rule == rule);
        own.filter_map(|guard| Some((guard, guard.spec.loosened()?))).max_by_key(|(guard, _)| guard.counts.overridden)
    }

    /// What `subject`'s guards have done, or what its drafted one would have. It goes under the pane's first lines.
    fn describe_guards(&mut self, subject: &Subject, ui: &mut Ui) -> Doc {
        let mut doc = Doc::default();
        for guard in ui.guards.iter().filter(|guard| guard.rule == subject.id()) {
            doc.text(format!("◆ Its guard {}", guard.spec.sentence()))
                .inline_markdown()
                .meta(guard.counts.sentence())
                .gap_above = true;
            for caution in guard.cautions() {
                doc.text(caution).inline_markdown().tone(Tone::Caution);
            }
            if guard.noisy {
                doc.remark(format!(
                    "Press {} to have it only watch, or {} to change it.",
                    ui.key(Action::Loosen),
                    ui.key(Action::Guard)
                ));
            }
        }
        if let Some(spec) = subject.drafted_guard(ui) {
            self.trial.ask(ui, spec.clone());
            doc.text(format!("◇ A guard was drafted with it, which {}", spec.sentence())).inline_markdown().gap_above =
                true;
            let replayed = self.trial.replay.current().and_then(|replay| replay.as_ref().ok()).map(Replay::sentence);
            let keep = format!("It is kept only if you press {} and save.", ui.key(Action::Guard));
            doc.remark(text::join([replayed.unwrap_or_default(), keep], " "));
        }
        doc
    }

    fn why_empty(&self, ui: &Ui) -> String {
        let (filter, new) = (&self.decisions.list.cursor.filter, ui.key(Decide::New));
        if ui.loading != Loading::Done || ui.is_reviewing {
            "Looking for what you keep saying…".to_owned()
        } else if !filter.is_empty() {
            ui.nothing_matches(filter)
        } else if ui.snapshot.conversations.message_count == 0 {
            format!(
                "No rules yet, and no conversation with an agent to find any in.\n\nA rule is something that you want every agent to know, such as “Run the linter before you finish”. Press {new} to write one."
            )
        } else {
            let ask = ui.key(Agents::Draft);
            format!(
                "No rules yet, and nothing that you typed reads like one.\n\nPress {new} to write a rule, or {ask} to have your own agent look for some in what you typed."
            )
        }
    }
}

impl Screen for Rules {
    fn keys(&self) -> &'static [Group] {
        KEYS
    }

    fn offer(&self, command: Command, ui: &Ui) -> Offer {
        match (self.decisions.list.selected(), self.decisions.offer(command, ui)) {
            (None, _) if command.is(Action::Evidence) || command.is(Action::Guard) => Offer::No("Nothing is selected."),
            (Some(subject), _) if command.is(Action::Guard) && subject.is_leftover() => {
                Offer::No("This rule is retired.")
            }
            _ if command.is(Action::Loosen) => match self.loosest(ui) {
                Some((guard, _)) if guard.noisy => Offer::Urged("loosen"),
                found => Offer::unless(found.is_none(), "It has no guard that stops an agent."),
            },
            _ if command.is(Action::KeepAll) && drafted(ui).is_empty() => Offer::No("No drafted rule is waiting."),
            (_, Offer::Yes) if command.is(Agents::Draft) && drafting_offer(ui).is_some() => {
                Offer::Urged("ask my agent")
            }
            (_, offer) => offer,
        }
    }

    fn act(&mut self, command: Command, ui: &mut Ui) {
        match command.of() {
            Some(Action::Evidence) => self.decisions.open_selected(ui),
            Some(Action::KeepAll) => corrections::promote(&drafted(ui), ui),
            Some(Action::Guard) => {
                if let Some(subject) = self.decisions.list.selected() {
                    ui.open(GuardForm::new(subject.id(), subject.text(), subject.drafted_guard(ui), ui));
                }
            }
            Some(Action::Loosen) => {
                if let Some((guard, spec)) = self.loosest(ui) {
                    let says = format!("The guard now {}", spec.sentence().replace('`', ""));
                    let request = GuardRequest::Add { rule: guard.rule.to_string(), spec: spec.into(), replaces: None };
                    ui.write(Write::saying(Request::Guards(request), says));
                }
            }
            Some(Action::ShowAll) => {
                self.shows_all ^= true;
                ui.tell(
                    Tone::Plain,
                    if self.shows_all { "Everything is listed." } else { "Long sections are folded." },
                );
            }
            None => self.decisions.act(command, ui),
        }
    }

    fn hear(&mut self, event: &Event, ui: &mut Ui) {
        self.decisions.hear(event, ui);
    }

    fn refresh(&mut self, ui: &mut Ui) {
        self.awaits_draft |= ui.drafting.is_some();
        if self.awaits_draft && ui.drafting.is_none() && !ui.is_reviewing {
            self.awaits_draft = false;
            if let Some(first) = drafted(ui).first() {
                self.decisions.list.select_once_listed(first.identity());
            }
        }
        if self.decisions.list.is_stale((ui.changes.review, self.shows_all)) {
            let stays_at_top = !self.has_all && self.decisions.list.selected_index() == 0;
            self.decisions.list.fill_sections(self.sections(ui));
            if stays_at_top {
                self.decisions.list.cursor.step(Moving::First);
            }
        }
        self.has_all |= ui.loading == Loading::Done && !ui.is_reviewing;
        if let Some(subject) = self.decisions.list.selected().cloned() {
            let (title, mut doc) = subject.describe(ui);
            let quotes = doc.paras.iter().position(|para| para.shape == Shape::Subheading).unwrap_or(doc.paras.len());
            doc.paras.splice(quotes..quotes, self.describe_guards(&subject, ui).paras);
            if let Some(note) = &ui.review.note {
                doc.remark(note).gap_above = true;
            }
            self.pane.show_about(subject.id(), title, doc);
        }
    }

    fn parts(&mut self) -> Parts<'_> {
        let list = &mut self.decisions.list;
        let source = list.selected().and_then(Subject::source);
        Parts { cursor: Some(&mut list.cursor), pane: Some(&mut self.pane), source, hints: &[] }
    }

    fn draw(&mut self, frame: &mut Frame, body: Rect, ui: &Ui) {
        let body = draw_offer(frame, body, ui);
        if self.decisions.list.items().is_empty() {
            self.decisions.list.draw_box(frame, body, "Rules");
            return paint::wrapped(frame, &self.why_empty(ui), Tone::Plain, layout::inside(body));
        }
        let list = &mut self.decisions.list;
        let [area, pane] = layout::long_list_and_pane(body, list.height());
        list.draw_box(frame, area, "Rules");
        list.draw(frame, layout::rows_inside(area), |subject| subject.row(Tone::Plain, ui));
        self.pane.draw(frame, pane, Focus::Elsewhere);
    }
}

impl Tab for Rules {
    fn name(&self) -> &'static str {
        "Rules"
    }

    fn badge(&self, ui: &Ui) -> (String, Tone) {
        match ui.review.rules.iter().filter(|one| one.again > 0).count() {
            // Until the user has kept a rule, this is the way to the first one.
            0 if ui.review.rules.iter().all(|one| one.rule.origin == Origin::File)
                && !ui.review.suggestions.is_empty() =>
            {
                (format!("+{}", ui.review.suggestions.len()), Tone::Accent)
            }
            0 => Default::default(),
            again => (format!("{again}!"), Tone::Caution),
        }
    }
}
