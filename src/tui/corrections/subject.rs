//! Whatever a decision can be about, and how a list and a pane show it.

use std::sync::Arc;

use ratatui::text::Line;

use crate::files::place::Place;
use crate::model::correction::{CorrectionId, Scope};
use crate::model::flag::Confidence;
use crate::rules::context;
use crate::rules::correction::{Correction, Status};
use crate::rules::quote::Quote;
use crate::rules::rule::{Origin, Rule};
use crate::rules::suggestion::{Kind, Suggestion};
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
    Correction(Arc<Correction>),
    Suggestion(Arc<Suggestion>),
    Rule(Arc<Rule>),
}

impl Item for Subject {
    fn identity(&self) -> Identity {
        Identity::of(self.id())
    }
}

impl Subject {
    pub fn id(&self) -> CorrectionId {
        match self {
            Self::Correction(correction) => correction.id,
            Self::Suggestion(suggestion) => suggestion.id,
            Self::Rule(rule) => rule.id,
        }
    }

    pub fn text(&self) -> &str {
        match self {
            Self::Correction(correction) => &correction.text,
            Self::Suggestion(suggestion) => &suggestion.text,
            Self::Rule(rule) => &rule.text,
        }
    }

    /// `None` for a rule that someone wrote by hand, which is only watched.
    pub fn status(&self) -> Option<Status> {
        if matches!(self, Self::Suggestion(_)) { Some(Status::Candidate) } else { self.known().map(|own| own.status) }
    }

    pub fn is_undecided(&self) -> bool {
        self.status() == Some(Status::Candidate)
    }

    pub fn has_claim(&self) -> bool {
        self.known().is_some_and(|own| own.claim.is_some() || own.principle.is_some())
    }

    fn known(&self) -> Option<&Arc<Correction>> {
        match self {
            Self::Correction(correction) => Some(correction),
            Self::Suggestion(_) => None,
            Self::Rule(rule) => rule.correction.as_ref(),
        }
    }

    /// The correction that it amounts to. A review lags a little behind a decision, so the snapshot comes first.
    pub fn correction(&self, ui: &Ui) -> Option<Arc<Correction>> {
        match self {
            Self::Suggestion(suggestion) => Some(Arc::new(suggestion.correction())),
            _ => ui.snapshot.corrections.iter().find(|fresh| fresh.id == self.id()).or(self.known()).cloned(),
        }
    }

    /// The messages that say it, newest first.
    pub fn messages(&self) -> &[Quote] {
        match self {
            Self::Correction(_) => &[],
            Self::Suggestion(suggestion) => &suggestion.messages,
            Self::Rule(rule) => &rule.said,
        }
    }

    pub fn source(&self) -> Option<Place> {
        match self {
            Self::Rule(rule) if rule.place.is_some() => rule.place.clone(),
            Self::Suggestion(suggestion) => suggestion.messages.first()?.sighting.place.clone(),
            _ => self.known().filter(|own| !own.source_gone)?.latest().place.clone(),
        }
    }

    pub fn matches(&self, filter: &Filter) -> bool {
        let Some(own) = self.known() else { return filter.matches(&[self.text()]) };
        let [claim, principle] = [&own.claim, &own.principle].map(|words| words.as_deref().unwrap_or(""));
        filter.matches(&[&own.text, claim, principle, own.status.name(), own.latest().source.name()])
    }

    fn has_draft(&self, ui: &Ui) -> bool {
        let learning = self.known().map(|own| learning_form::Origin::Correction(own.clone()).key());
        ui.drafts.wording(&self.id().to_string()).is_some()
            || ui.drafts.learnings().any(|(_, origin)| Some(origin) == learning.as_deref())
    }

    pub fn row(&self, tone: Tone, ui: &Ui) -> Row {
        let (mark, facts) = match self {
            Self::Correction(correction) => correction_row(correction, ui),
            Self::Rule(rule) => rule_row(rule),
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
            Self::Correction(own) => ("Correction", context::describe(own, &[], &ui.clock, &ui.snapshot.root)),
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

fn correction_row(correction: &Correction, ui: &Ui) -> Facts {
    let mark = match correction.confidence() {
        _ if correction.status.is_set_aside() => ("–", Tone::Dim),
        _ if correction.pinned => ("★", Tone::Accent),
        Some(Confidence::High) => ("!", Tone::Caution),
        _ if correction.status == Status::Candidate => ("?", Tone::Caution),
        _ => ("✓", Tone::Good),
    };
    let (latest, times) = (correction.latest(), correction.times_said());
    let tag = match correction.status {
        Status::Dismissed | Status::Retired => correction.status.name().to_owned(),
        _ if correction.returned => "said again".to_owned(),
        _ if correction.source_gone => "source gone".to_owned(),
        _ if times > 1 => format!("×{times}"),
        _ if correction.is_likely_rule() => "rule?".to_owned(),
        _ => String::new(),
    };
    let [scope, file] = scope_and_file(correction.scope, correction.promoted.first().map(|(line, _)| line), Tone::Good);
    let origin = (format!("{:<6} {:>8}", latest.source.name(), ui.clock.ago(latest.time)), Tone::Dim);
    (mark, vec![(tag, Tone::Dim), scope, if file.0.is_empty() { origin } else { file }])
}

fn rule_row(rule: &Rule) -> Facts {
    let mark = match &rule.correction {
        _ if rule.again > 0 => ("!", Tone::Bad),
        Some(correction) if correction.pinned => ("★", Tone::Accent),
        Some(_) => ("✓", Tone::Good),
        None => ("✓", Tone::Dim),
    };
    let again = (if rule.again > 0 { format!("×{} since", rule.again) } else { String::new() }, Tone::Bad);
    let tone = if rule.origin == Origin::File { Tone::Dim } else { Tone::Good };
    let [scope, file] = scope_and_file(rule.scope, rule.place.as_ref(), tone);
    (mark, vec![again, scope, file])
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
    doc.remark(match suggestion.kind {
        Kind::Drafted => format!("Your agent worded this from {} in {conversations}.", text::count(times, "message")),
        Kind::Repeat => format!("You said this {times} times, in {conversations}."),
        Kind::Lasting => "You said this, and it reads like a rule.".to_owned(),
    });
    doc.subheading("What you typed");
    quote_all(&mut doc, &suggestion.messages, ui);
    doc
}

fn describe_rule(rule: &Rule, ui: &Ui) -> Doc {
    let mut doc = Doc::default();
    doc.text(&rule.text).tone(Tone::Strong).inline_markdown();
    let scope = if rule.scope == Scope::User { "all projects" } else { "this project" };
    let since = rule.since.map(|since| format!("since {}", ui.clock.day(Some(since))));
    let written = if rule.origin == Origin::File { "written by hand in" } else { "promoted to" };
    let line = rule.place.as_ref().map(|place| format!("{written} {}", place.label(&ui.snapshot.root)));
    doc.remark(text::join([scope, &since.unwrap_or_default(), line.as_deref().unwrap_or("not promoted")], " · "));

    let (again, before) = rule.said.split_at(rule.again);
    if !rule.said.is_empty() {
        let chart = rule.chart(ui.clock.now, CHART_COLUMNS);
        let highest = chart.before.iter().chain(&chart.since).copied().max().unwrap_or(0);
        let divider = if chart.since.is_empty() { "" } else { "│" };
        let counts = match (before.len(), again.len()) {
            (before, 0) if rule.since.is_none() => format!("said {}", text::times(before)),
            (before, 0) => format!("said {} before, and not since", text::times(before)),
            (0, since) => format!("said {} since", text::times(since)),
            (before, since) => format!("said {} before, and {} since", text::times(before), text::times(since)),
        };
        let bars =
            doc.text(chart::bars(&chart.since, highest)).tone(if again.is_empty() { Tone::Good } else { Tone::Bad });
        bars.lead(text::join([&chart::bars(&chart.before, highest), divider], " ")).meta(counts);
    }
    // Agents that miss it for the same reason share a line.
    for alike in rule.reaches.chunk_by(|a, b| a.obstacle == b.obstacle) {
        let agents = text::join(alike.iter().map(|reach| reach.agent.title()), ", ");
        match &alike[0].obstacle {
            None => doc.text(format!("✓ Reaches {agents}")).tone(Tone::Good),
            Some(obstacle) => doc.text(format!("✗ Not loaded by {agents}: {obstacle}")).tone(Tone::Caution),
        };
    }
    for (title, quotes) in
        [("Said again while it stood", again), (if again.is_empty() { "What you typed" } else { "Before" }, before)]
    {
        if !quotes.is_empty() {
            doc.subheading(title);
            quote_all(&mut doc, quotes, ui);
        }
    }
    if rule.said.is_empty() {
        doc.remark("No message of yours seems to say it.").gap_above = true;
    }
    doc
}
