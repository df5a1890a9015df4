//! Cutting a report to a hard cap, by dropping whole items.

use super::{Fit, Report};
use crate::model::session::{Activity, ActivityKind};
use crate::text::problem::{Problem, Result};

/// Under a smaller cap, even an ordinary correction may not fit.
const ROOMY: usize = 250;

impl Report {
    /// The most of this report whose Markdown `measure` finds within `cap`.
    pub fn capped(self, cap: usize, measure: impl Fn(&str) -> usize) -> Result<Self> {
        let size = |report: &Self| measure(&report.markdown());
        if size(&self) <= cap {
            return Ok(self);
        }
        // With room for no correction beside the title and the remarks, those go instead.
        let fit = if cap < ROOMY && size(&self.keeping(self.corrections.len().min(1), Fit::Capped)) > cap {
            Fit::Bare
        } else {
            Fit::Capped
        };
        let empty = self.keeping(0, fit);
        if size(&empty) > cap {
            let cause = format!("the report's headings alone do not fit in {cap} tokens");
            return Err(Problem::new(cause, format!("Allow at least {}.", size(&empty))));
        }
        // A correction too long to fit by itself must not take the others with it.
        let mut all = self;
        all.corrections.retain(|correction| {
            cap < ROOMY || size(&Self { corrections: vec![correction.clone()], ..empty.clone() }) <= cap
        });
        let items = all.corrections.len()
            + 1
            + all.open_issues.len()
            + all.conclusions.len()
            + all.sessions.len()
            + all.days.len()
            + all.activity.len();
        // Each item takes at least one unit of the cap, which bounds the search.
        let (mut fits, mut too_many) = (0, items.min(cap) + 1);
        while too_many - fits > 1 {
            let middle = fits.midpoint(too_many);
            if size(&all.keeping(middle, fit)) <= cap { fits = middle } else { too_many = middle }
        }
        Ok(all.keeping(fits, fit))
    }

    /// The `room` items that matter most: corrections first, old routine activity last.
    fn keeping(&self, mut room: usize, fit: Fit) -> Self {
        room = if fit == Fit::Bare { room.min(self.corrections.len()) } else { room };
        let mut take = |available: usize| {
            let taken = available.min(room);
            room -= taken;
            taken
        };
        let corrections = self.corrections[..take(self.corrections.len())].to_vec();
        let current = self.current.clone().filter(|_| take(1) == 1);
        let open_issues = self.open_issues[..take(self.open_issues.len())].to_vec();
        let conclusions = self.conclusions[..take(self.conclusions.len())].to_vec();
        let sessions = self.sessions[..take(self.sessions.len())].to_vec();
        let is_routine = |record: &Activity| record.kind == ActivityKind::Tool;
        let routine = self.activity.iter().filter(|record| is_routine(record)).count();
        let notable = take(self.activity.len() - routine);
        let days = self.days[self.days.len() - take(self.days.len())..].to_vec();
        let mut left = [notable, take(routine)];
        let newest = self.activity.iter().rev().filter(|record| {
            let left = &mut left[usize::from(is_routine(record))];
            left.checked_sub(1).map(|fewer| *left = fewer).is_some()
        });
        let mut activity: Vec<Activity> = newest.cloned().collect();
        activity.reverse();
        Self {
            level: self.level,
            workspace: self.workspace.clone(),
            clock: self.clock.clone(),
            doubt: self.doubt.clone(),
            warnings: self.warnings.clone(),
            lacks_decisions: self.lacks_decisions,
            totals: self.totals,
            fit,
            corrections,
            current,
            sessions,
            conclusions,
            open_issues,
            activity,
            days,
        }
    }
}
