//! Putting a report into words.

use super::contents::{Audience, Fit, Report};
use super::item::{Form, Item};
use super::level::Level;
use crate::model::session::{Activity, ActivityKind, Weight, session_label};
use crate::rules::rule::THE_REPOSITORYS;
use crate::suggest::Correction;
use crate::text::doc::{Doc, Shape, Tone};
use crate::text::markdown;
use crate::text::{self, count};

pub const CORRECTIONS: &str = "User Corrections — Review These First";
pub const CURRENT_TASK: &str = "Current Task";
const HEADINGS: [&str; 6] = [CORRECTIONS, CURRENT_TASK, "Conclusions", "Open Issues", "Recent Activity", "History"];

impl Report {
    pub fn tokens(&self) -> usize {
        text::tokens(&self.markdown())
    }

    pub fn markdown(&self) -> String {
        self.markdown_of(&self.describe())
    }

    /// The Markdown for what [`Self::describe`] gave.
    pub fn markdown_of(&self, doc: &Doc) -> String {
        if self.fit == Fit::Bare {
            return markdown::render(doc);
        }
        let title = format!(
            "Recovery report · {} · {} · times in {}",
            text::shorten(&self.workspace, 40),
            self.level,
            self.clock.zone_name()
        );
        markdown::titled(&title, doc)
    }

    pub fn describe(&self) -> Doc {
        let mut doc = Doc::default();
        let sections: [&dyn Fn(&mut Doc); 6] = [
            &|doc| self.write_corrections(doc),
            &|doc| self.write_current_task(doc),
            &|doc| self.write_notes(&self.conclusions, self.totals.conclusions, doc),
            &|doc| self.write_notes(&self.open_issues, self.totals.open_issues, doc),
            &|doc| self.write_activity(doc),
            &|doc| self.write_history(doc),
        ];
        for (heading, write) in HEADINGS.into_iter().zip(sections).take(if self.level == Level::L4 { 6 } else { 5 }) {
            doc.heading(heading);
            if self.fit != Fit::Bare {
                write(&mut doc);
            } else if heading == CORRECTIONS {
                let standing = self.corrections.iter().filter(|correction| correction.stands());
                doc.remark(format!(
                    "{} and all else left out.",
                    count(self.totals.standing - standing.clone().count(), "correction")
                ));
                standing.for_each(|correction| _ = doc.bullet(correction.text()));
            }
        }
        if self.fit == Fit::Whole && self.level < Level::L4 && self.totals.sessions > 0 {
            let next = Level::ALL[self.level.number() + 1].max(Level::L2);
            doc.remark(format!("For more, run {} (or up to 4).", self.command(next)));
        }
        doc
    }

    /// The command that prints another level of this report. Inside an agent, the session has to be named, since
    /// the agent's own conversation becomes the current one.
    fn command(&self, level: Level) -> String {
        let is_named = self.request.session.is_some()
            || self.request.audience != Audience::SameWork
            || !self.request.passed_over.is_empty();
        let session = self.current.as_ref().filter(|_| is_named).map(|current| current.label());
        let option = session.map(|id| format!(" --session {}", shell_words::quote(&id.replace('`', ""))));
        format!("`dwp-tui recover {}{}`", level.number(), option.unwrap_or_default())
    }

    fn write_corrections(&self, doc: &mut Doc) {
        let totals = &self.totals;
        let standing = self.corrections.iter().filter(|correction| correction.stands()).count();
        let left_out = totals.standing - standing;
        for caution in &self.cautions {
            doc.text(caution).tone(Tone::Caution);
        }
        if self.fit == Fit::Capped {
            let what = if left_out > 0 { count(left_out, "correction") } else { "Some items below".to_owned() };
            doc.remark(format!("{what} left out to fit; {} prints all.", self.command(self.level.max(Level::L2))));
        }
        self.corrections.iter().for_each(|correction| self.write_correction(correction, doc));
        let unlisted = totals.candidates.saturating_sub(self.corrections.len() - standing);
        let tally = [
            (unlisted, count(unlisted, "unreviewed candidate")),
            (totals.dismissed, format!("{} dismissed", totals.dismissed)),
            (totals.retired, format!("{} retired", totals.retired)),
            (totals.ended_with_plan, format!("{} of finished plans", totals.ended_with_plan)),
        ];
        let not_shown = text::join(tally.into_iter().filter(|(number, _)| *number > 0).map(|(_, words)| words), ", ");
        let remarks = [
            (self.corrections.is_empty() && left_out == 0 && self.cautions.is_empty())
                .then(|| "None recorded.".to_owned()),
            (left_out > 0 && self.fit == Fit::Whole).then(|| format!("{left_out} more at L2.")),
            (!not_shown.is_empty()).then(|| {
                format!(
                    "Not shown: {not_shown}{}.",
                    if self.level < Level::L2 { "" } else { " (`dwp-tui corrections --all`)" }
                )
            }),
        ];
        if remarks.iter().any(Option::is_some) {
            doc.remark(text::join(remarks.into_iter().flatten(), " "));
        }
    }

    fn write_correction(&self, correction: &Correction, doc: &mut Doc) {
        let (latest, unreviewed) = (correction.latest(), correction.candidate().is_some());
        let times = correction.times_said();
        let repeats = if times > 1 { format!("said {times} times") } else { String::new() };
        let lead = if unreviewed { "Unreviewed:" } else { "" };
        if self.level < Level::L2 {
            let whose = correction.rule().filter(|rule| rule.found.is_the_repositorys).map_or("", |_| THE_REPOSITORYS);
            doc.bullet(text::shorten(correction.text(), 200)).lead(lead).meta(text::join([&repeats, whose], ", "));
            return;
        }
        let meta = [&repeats, latest.source.name(), &self.clock.day(latest.time)];
        doc.bullet(correction.text()).lead(lead).meta(text::join(meta.into_iter().chain(correction.marks()), ", "));
        let after = correction.after(&self.root).map(|after| text::shorten(&after, 90));
        for (label, words) in
            [("Claimed", correction.claim()), ("Principle", correction.principle()), ("After", after.as_ref())]
        {
            if let Some(words) = words {
                doc.field(label, words).depth(1);
            }
        }
    }

    fn write_current_task(&self, doc: &mut Doc) {
        let Some(current) = self.current.as_ref().filter(|_| self.level > Level::L0) else {
            doc.remark(match self.level {
                _ if self.totals.sessions == 0 => "No session found.",
                Level::L0 => "From L1.",
                _ => "Left out.",
            });
            return;
        };
        let width = self.level.detail_width();
        let is_conversation = current.source.is_transcript();
        if is_conversation && (self.request.audience != Audience::SameWork || self.request.new_task.is_some()) {
            doc.remark("This is the previous conversation's task, for context. The user may ask for something else.");
        }
        let started = self
            .work
            .as_ref()
            .and_then(|work| work.job_started)
            .or(current.started)
            .map(|time| format!("started {}", self.clock.minute(Some(time))));
        let task = text::shorten(current.task.as_deref().unwrap_or("No task was recorded."), width);
        doc.text(task).tone(Tone::Strong).meta(started.unwrap_or_default());
        if !is_conversation {
            doc.field("Session", text::join([&current.label(), current.source.name(), &current.status_label()], " · "));
        }
        for detail in &current.details {
            // The lines about a conversation are already as short as each can be.
            let words = if is_conversation { detail.text.clone() } else { text::shorten(&detail.text, width) };
            let line = doc.field(detail.label, words).meta(detail.aside);
            if is_conversation {
                line.inline_markdown();
            }
            if detail.needs_attention {
                line.tone(Tone::Caution);
            }
        }
        for caution in &self.task_cautions {
            doc.text(caution).tone(Tone::Caution);
        }
    }

    fn write_notes(&self, notes: &[Item], total: usize, doc: &mut Doc) {
        for item in notes {
            let note = &item.note;
            let origin = match (&item.whose, &note.session) {
                (Some(whose), _) => whose.clone(),
                _ if self.current.as_ref().is_some_and(|current| note.is_of(current)) => String::new(),
                (None, Some(id)) if self.level > Level::L1 && note.weight != Weight::Reminder => {
                    session_label(note.source, id)
                }
                (None, _) => self.clock.day(note.time),
            };
            if item.form == Form::Markdown {
                doc.bullet(item.label.clone() + if origin.is_empty() { ":" } else { "" }).meta(origin);
                doc.markdown(&note.text).depth(1);
                continue;
            }
            let line = doc.bullet(item.labelled_text()).meta(origin);
            if note.source.is_transcript() {
                line.inline_markdown();
            }
            if note.weight == Weight::Critical {
                line.tone(Tone::Bad);
            }
        }
        let left_out = total - notes.len();
        match self.level {
            _ if total == 0 => doc.remark("None recorded."),
            _ if left_out == 0 => return,
            Level::L0 => doc.remark("From L1."),
            Level::L4 => doc.remark(format!("{left_out} left out.")),
            _ if notes.is_empty() => doc.remark(format!("{left_out} at L4.")),
            _ => doc.remark(format!("{left_out} more at L4.")),
        };
    }

    fn write_activity(&self, doc: &mut Doc) {
        if self.totals.sessions == 0 {
            doc.remark("None recorded.");
        }
        let width = [44, 60, 80, 200, 200][self.level.number()];
        for session in &self.sessions {
            let task = text::shorten(session.task_label(), width);
            doc.push(Shape::Field(21), task).lead(session.label()).meta(session.status_label());
        }
        if let Some(task) =
            self.request.new_task.as_ref().filter(|_| self.fit == Fit::Whole || !self.related.is_empty())
        {
            let hint = if self.related.is_empty() {
                "None found."
            } else {
                "`dwp-tui recover 2 --session ID` reports on one."
            };
            doc.subheading(format!("Earlier conversations about “{}”", text::shorten(task, 80)));
            for session in &self.related {
                let task = text::shorten(session.task_label(), width);
                doc.push(Shape::Field(21), task).lead(session.label()).meta(self.clock.day(session.last_active));
            }
            doc.remark(hint);
        }
        let folded = self.totals.activity - self.activity.len();
        if let Some(current) = self.current.as_ref().filter(|_| !self.activity.is_empty()) {
            let (which, rest) = if self.level < Level::L3 { ("Last records", "; all at L3") } else { ("Records", "") };
            doc.subheading(format!("{which} of {}", current.label())).meta(format!("history, not requests{rest}"));
        }
        if folded > 0 || self.sessions.len() < self.totals.sessions {
            doc.remark(if folded > 0 {
                format!("{} left out.", count(folded, "older record"))
            } else {
                "Sessions left out.".to_owned()
            });
        }
        self.activity.iter().for_each(|record| self.write_record(record, doc));
        if !self.warnings.is_empty() {
            doc.text(format!(
                "{}: something was skipped or salvaged (`dwp-tui doctor`).",
                count(self.warnings.len(), "warning")
            ))
            .tone(Tone::Caution);
        }
    }

    fn write_record(&self, record: &Activity, doc: &mut Doc) {
        let time = if record.time.is_some() { self.clock.minute(record.time) } else { "undated".to_owned() };
        let is_conversation = self.work.is_some();
        let has_blocks = is_conversation && record.kind != ActivityKind::Routine && record.text.contains('\n');
        let (words, blocks) = record.text.split_once(": ").filter(|_| has_blocks).unwrap_or((&record.text, ""));
        let line = doc.push(Shape::Field(18), words).lead(time);
        match record.kind {
            ActivityKind::Pending(_) => line.meta("pending"),
            ActivityKind::Said(_) => line.tone(Tone::Accent),
            ActivityKind::Markdown => line.inline_markdown(),
            ActivityKind::Routine if is_conversation => line.tone(Tone::Dim),
            ActivityKind::Routine | ActivityKind::Remark => line,
        };
        if has_blocks {
            doc.markdown(blocks).depth(1);
        }
    }

    fn write_history(&self, doc: &mut Doc) {
        match self.totals.days - self.days.len() {
            _ if self.totals.days == 0 => _ = doc.remark("None recorded."),
            0 => {}
            folded => _ = doc.remark(format!("{} left out.", count(folded, "earlier day"))),
        }
        self.days.iter().for_each(|(date, day)| day.describe(*date, doc));
    }
}
