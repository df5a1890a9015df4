//! Whatever a decision can be about, and how a list and a pane show it.

use std::sync::Arc;

use ratatui::text::Line;

use crate::delivery::hooks::HookState;
use crate::files::place::Place;
use crate::model::correction::Scope;
use crate::model::flag::Confidence;
use crate::model::id::RuleId;
use crate::ops::rules::Watched;
use crate::rules::guard::Spec;
use crate::rules::rule::THE_REPOSITORYS;
use crate::rules::{Origin, Quote, Rule, Status};
use crate::suggest::{Correction, Kind, Suggestion};
use crate::text::doc::{Doc, Para, Shape, Tone};
use crate::text::filter::Filter;
use crate::text::{self, rendered};
use crate::tui::learning_form;
use crate::tui::screen::Ui;
use crate::tui::widgets::chart;
use crate::tui::widgets::list::{Identity, Item, Row};
use crate::tui::widgets::theme::span;

const CHART_COLUMNS: usize = 16;
/// A pane quotes this many messages of a kind. Opening the row lists them all.
const QUOTED: usize = 30;

#[derive(Clone)]
pub enum Subject {
    Correction(Correction),
    Suggestion(Arc<Suggestion>),
    Rule(Arc<Watched>),
}

impl Item for Subject {
    fn identity(&self) -> Identity {
        Identity::of(self.id())
    }
}

impl Subject {
    /// The id that it has as a rule, or would have.
    pub fn id(&self) -> RuleId {
        match self {
            Self::Correction(correction) => correction.id(),
            Self::Suggestion(suggestion) => suggestion.id.into(),
            Self::Rule(watched) => watched.rule.id,
        }
    }

    pub fn text(&self) -> &str {
        match self {
            Self::Correction(correction) => correction.text(),
            Self::Suggestion(suggestion) => &suggestion.text,
            Self::Rule(watched) => &watched.rule.text,
        }
    }

    pub fn rule(&self) -> Option<&Arc<Rule>> {
        match self {
            Self::Correction(correction) => correction.rule(),
            Self::Suggestion(_) => None,
            Self::Rule(watched) => Some(&watched.rule),
        }
    }

    /// `None` for a rule that someone wrote by hand, which is only watched.
    pub fn status(&self) -> Option<Status> {
        self.rule().map_or(Some(Status::Candidate), |rule| (rule.origin != Origin::File).then(|| rule.status()))
    }

    pub fn stands(&self) -> bool {
        self.rule().is_some_and(|rule| rule.stands())
    }

    pub fn is_undecided(&self) -> bool {
        self.rule().is_none()
    }

    /// It was set aside, and an instruction file still has its line.
    pub fn is_leftover(&self) -> bool {
        self.rule().is_some_and(|rule| !rule.stands() && rule.is_promoted())
    }

    pub fn scope(&self) -> Scope {
        self.rule().map(|rule| rule.scope).unwrap_or_default()
    }

    /// The guard that the user's agent drafted with it, until it has one.
    pub fn drafted_guard(&self, ui: &Ui) -> Option<Spec> {
        let is_guarded = ui.guards.iter().any(|guard| guard.rule == self.id());
        ui.review.drafted_guards.get(&self.id()).filter(|_| !is_guarded).cloned()
    }

    pub fn has_claim(&self) -> bool {
        self.rule().is_some_and(|rule| rule.found.claim.is_some() || rule.found.principle.is_some())
    }

    /// As it is now. A review lags a little behind a decision, so the snapshot comes first.
    pub fn fresh(&self, ui: &Ui) -> Self {
        let rule = ui.snapshot.rules.get(self.id());
        rule.map_or_else(|| self.clone(), |rule| Self::Correction(Correction::Rule(rule.clone())))
    }

    /// The correction that it amounts to.
    pub fn correction(&self) -> Correction {
        match self {
            Self::Correction(correction) => correction.clone(),
            Self::Suggestion(suggestion) => Correction::Candidate(Arc::new(suggestion.as_candidate())),
            Self::Rule(watched) => Correction::Rule(watched.rule.clone()),
        }
    }

    /// The messages that say it, newest first.
    pub fn messages(&self) -> &[Quote] {
        match self {
            Self::Correction(_) => &[],
            Self::Suggestion(suggestion) => &suggestion.messages,
            Self::Rule(watched) => &watched.said,
        }
    }

    pub fn source(&self) -> Option<Place> {
        let line = self.rule().and_then(|rule| rule.found.lines.first());
        match line.filter(|_| matches!(self, Self::Rule(_)) || self.is_leftover()) {
            Some(line) => Some(line.place.clone()),
            None => Some(self.correction()).filter(|own| !own.is_source_gone())?.latest().place.clone(),
        }
    }

    /// By its words as they are written, or as its row shows them.
    pub fn matches(&self, filter: &Filter) -> bool {
        let (own, status) = (self.status().map(|_| self.correction()), self.status().map_or("", Status::name));
        let facts = own.iter().flat_map(|own| [own.claim(), own.principle()]).flatten().map(String::as_str);
        let source = own.as_ref().map_or("", |own| own.latest().source.name());
        let fields: Vec<&str> = [self.text(), status, source].into_iter().chain(facts).collect();
        filter.matches(&fields) || filter.matches(&[&as_rendered(self.text())])
    }

    fn has_draft(&self, ui: &Ui) -> bool {
        let learning = || learning_form::Origin::Correction(self.correction()).key();
        ui.drafts.wording(&self.id().to_string()).is_some()
            || ui.drafts.learnings().any(|(_, origin)| origin == learning())
    }

    pub fn row(&self, tone: Tone, ui: &Ui) -> Row {
        let (mark, facts) = match self {
            Self::Correction(correction) => correction_row(correction, ui),
            Self::Rule(watched) => rule_row(watched, ui),
            Self::Suggestion(suggestion) => {
                let count = text::count(suggestion.conversations, "conversation");
                let when = || ui.clock.ago(suggestion.messages.first().and_then(|quote| quote.sighting.time));
                (("+", Tone::Accent), vec![(if suggestion.conversations > 1 { count } else { when() }, Tone::Dim)])
            }
        };
        let mut meta = Line::default();
        for (words, tone) in facts.into_iter().filter(|(words, _)| !words.is_empty()) {
            meta += span(if meta.spans.is_empty() { words } else { format!("  {words}") }, tone);
        }
        let mark = if self.has_draft(ui) { ("✎", Tone::Caution) } else { mark };
        Row { mark, lead: Vec::new(), text: (as_rendered(self.text()), tone), meta }
    }

    /// A title, and all that there is to say of it.
    pub fn describe(&self, ui: &Ui) -> (&'static str, Doc) {
        match self {
            Self::Correction(own) => ("Correction", own.describe(&[], &ui.clock, &ui.snapshot.root)),
            Self::Suggestion(suggestion) => ("Suggestion", describe_suggestion(suggestion, ui)),
            Self::Rule(rule) => ("Rule", describe_rule(rule, ui)),
        }
    }
}

/// The start of `words`, as it reads once its Markdown is rendered.
fn as_rendered(words: &str) -> String {
    let mut para = Para::new(Shape::Text, text::shorten(words, 400));
    text::join(rendered::para(para.inline_markdown(), usize::MAX).iter().map(|shown| &shown.text), " ")
}

type Facts = ((&'static str, Tone), Vec<(String, Tone)>);

fn scope_and_file(scope: Scope, line: Option<&Place>, tone: Tone) -> [(String, Tone); 2] {
    let file = line.and_then(|place| place.file.file_name()).map(|name| text::safe_start(&name.to_string_lossy(), 16));
    [(if scope == Scope::User { "everywhere" } else { "" }.to_owned(), Tone::Accent), (file.unwrap_or_default(), tone)]
}

/// A rule has this one count on every screen.
fn count_of(watched: &Watched) -> (String, Tone) {
    match (watched.again, watched.said.len()) {
        (0, ..2) => Default::default(),
        (0, times) => (format!("×{times}"), Tone::Dim),
        (again, _) => (format!("×{again} since"), Tone::Caution),
    }
}

fn correction_row(correction: &Correction, ui: &Ui) -> Facts {
    let (rule, latest, times) = (correction.rule(), correction.latest(), correction.times_said());
    let mark = match rule {
        Some(rule) if !rule.stands() => ("–", Tone::Dim),
        Some(rule) if rule.pinned => ("★", Tone::Accent),
        Some(_) => ("✓", Tone::Good),
        None if correction.confidence() == Some(Confidence::High) => ("!", Tone::Caution),
        None => ("?", Tone::Caution),
    };
    let dim = |words: &str| (words.to_owned(), Tone::Dim);
    let tag = match correction {
        Correction::Rule(rule) if !rule.stands() => dim(rule.status().name()),
        Correction::Rule(rule) if rule.found.is_the_repositorys => dim(THE_REPOSITORYS),
        Correction::Rule(rule) if rule.found.has_returned => dim("said again"),
        Correction::Rule(rule) if rule.found.is_source_gone => dim("source gone"),
        Correction::Rule(rule) => {
            ui.review.rules.iter().find(|one| one.rule.id == rule.id).map(|one| count_of(one)).unwrap_or_default()
        }
        Correction::Candidate(candidate) if candidate.has_returned => dim("said again"),
        Correction::Candidate(_) if times > 1 => dim(&format!("×{times}")),
        Correction::Candidate(_) => {
            dim(if correction.flag().is_some_and(|flag| flag.likely_rule) { "rule?" } else { "" })
        }
    };
    let line = rule.and_then(|rule| rule.found.lines.first()).map(|line| &line.place);
    let tone = if correction.stands() { Tone::Good } else { Tone::Caution };
    let [scope, file] = scope_and_file(rule.map(|rule| rule.scope).unwrap_or_default(), line, tone);
    let origin = (format!("{:<6} {:>8}", latest.source.name(), ui.clock.ago(latest.time)), Tone::Dim);
    (mark, vec![tag, scope, if file.0.is_empty() { origin } else { file }])
}

/// The agents whose hook hands them this rule. The report leaves out hand-written ones.
fn hooked_agents<'a>(rule: &Rule, ui: &'a Ui) -> Vec<&'a str> {
    let runs = ui.hooks.iter().filter(|hook| matches!(hook.state, HookState::Runs | HookState::RunsTwice));
    runs.filter(|_| rule.origin != Origin::File).map(|hook| hook.title).collect()
}

fn rule_row(watched: &Watched, ui: &Ui) -> Facts {
    let rule = &watched.rule;
    let is_lost = (watched.place().is_none() || watched.is_unloaded()) && hooked_agents(rule, ui).is_empty();
    let tone = if rule.origin == Origin::File { Tone::Dim } else { Tone::Good };
    let mark = match () {
        () if watched.again > 0 => ("!", Tone::Caution),
        () if rule.pinned => ("★", Tone::Accent),
        () if is_lost => ("○", Tone::Dim),
        () => ("✓", tone),
    };
    let [scope, file] = scope_and_file(rule.scope, watched.place(), tone);
    let guard = match ui.guards.iter().filter(|guard| guard.rule == rule.id).map(|guard| guard.noisy).max() {
        Some(true) => ("noisy guard".to_owned(), Tone::Caution),
        Some(false) => ("guarded".to_owned(), Tone::Accent),
        None if ui.review.drafted_guards.contains_key(&rule.id) => ("guard drafted".to_owned(), Tone::Dim),
        None => Default::default(),
    };
    // A row has room for one of these, and its mark still shows that no agent loads it.
    let place = if is_lost && guard.0.is_empty() { ("no agent loads it".to_owned(), Tone::Dim) } else { file };
    (mark, vec![count_of(watched), guard, scope, place])
}

fn quote_all(doc: &mut Doc, quotes: &[Quote], ui: &Ui) {
    let runs: Vec<&[Quote]> = quotes.chunk_by(|a, b| a.id == b.id).collect();
    for run in runs.iter().take(QUOTED) {
        let row = doc.push(Shape::Field(10), text::shorten(&run[0].text, 240)).lead(ui.clock.ago(run[0].sighting.time));
        if run.len() > 1 {
            row.meta(format!("×{}", run.len()));
        }
    }
    if runs.len() > QUOTED {
        doc.remark(format!("and {} more", runs[QUOTED..].iter().map(|run| run.len()).sum::<usize>()));
    }
}

fn describe_suggestion(suggestion: &Suggestion, ui: &Ui) -> Doc {
    let mut doc = Doc::default();
    doc.text(&suggestion.text).tone(Tone::Strong);
    let (times, conversations) = (suggestion.messages.len(), text::count(suggestion.conversations, "conversation"));
    let why = match suggestion.kind {
        Kind::Drafted => format!("Your agent worded this from {} in {conversations}.", text::count(times, "message")),
        Kind::Remembered => {
            let place = suggestion.messages[0].sighting.place.as_ref().map(|place| place.label(&ui.snapshot.root));
            doc.remark("One agent keeps this in its own memory, and no other gets it.");
            doc.remark(place.unwrap_or_default());
            return doc;
        }
        _ if suggestion.routine => format!(
            "You asked for this {}, in {conversations}. It seems to be a step of your routine more than a wish.",
            text::times(times)
        ),
        Kind::Repeat => format!("You said this {}, in {conversations}.", text::times(times)),
        Kind::Lasting => "You said this, and it may hold beyond its task.".to_owned(),
    };
    doc.remark(why);
    doc.subheading("What you typed");
    quote_all(&mut doc, &suggestion.messages, ui);
    doc
}

fn describe_rule(watched: &Watched, ui: &Ui) -> Doc {
    let rule = &watched.rule;
    let mut doc = Doc::default();
    doc.text(&rule.text).tone(Tone::Strong).inline_markdown();
    let scope = if rule.scope == Scope::User { "all projects" } else { "this project" };
    let since = watched.since.map(|since| format!("since {}", ui.clock.day(Some(since))));
    let written = if rule.origin == Origin::File { "written by hand in" } else { "promoted to" };
    let line = watched.place().map(|place| format!("{written} {}", place.label(&ui.snapshot.root)));
    doc.remark(text::join([scope, &since.unwrap_or_default(), line.as_deref().unwrap_or("not promoted")], " · "));

    let (again, before) = watched.said.split_at(watched.again);
    if !watched.said.is_empty() {
        let chart = watched.chart(ui.clock.now, CHART_COLUMNS);
        let highest = chart.before.iter().chain(&chart.since).copied().max().unwrap_or(0);
        let divider = if chart.since.is_empty() { "" } else { "│" };
        let counts = match (before.len(), again.len()) {
            (before, 0) if watched.since.is_none() => format!("said {}", text::times(before)),
            (before, 0) => format!("said {} before, and not seen again", text::times(before)),
            (0, since) => format!("said {} since", text::times(since)),
            (before, since) => format!("said {} before, and {} since", text::times(before), text::times(since)),
        };
        let bars =
            doc.text(chart::bars(&chart.since, highest)).tone(if again.is_empty() { Tone::Dim } else { Tone::Caution });
        bars.lead(text::join([&chart::bars(&chart.before, highest), divider], " ")).meta(counts);
    }
    let hooked = hooked_agents(rule, ui);
    let reaches: Vec<_> =
        watched.reaches.iter().filter(|one| one.arrives() || !hooked.contains(&one.agent.title())).collect();
    // Agents that miss it for the same reason share a line.
    for alike in reaches.chunk_by(|a, b| a.obstacle == b.obstacle) {
        let agents = text::join(alike.iter().map(|reach| reach.agent.title()), ", ");
        match &alike[0].obstacle {
            None => doc.text(format!("✓ Reaches {agents}")).tone(Tone::Good),
            Some(obstacle) => doc.text(format!("✗ Not loaded by {agents}: {obstacle}")).tone(Tone::Caution),
        };
    }
    if !hooked.is_empty() {
        doc.text(format!("✓ The hook hands it to {}", text::join(hooked, ", "))).tone(Tone::Good);
    }
    for (title, quotes) in
        [("Said again while it stood", again), (if again.is_empty() { "What you typed" } else { "Before" }, before)]
    {
        if !quotes.is_empty() {
            doc.subheading(title);
            quote_all(&mut doc, quotes, ui);
        }
    }
    if watched.said.is_empty() {
        doc.remark("Not seen again: no message of yours seems to say it, which does not show that it held.")
            .gap_above = true;
    }
    doc
}
