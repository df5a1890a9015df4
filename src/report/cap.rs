//! Cutting a report to a hard cap, by dropping whole items.

use super::contents::{Fit, Report};
use crate::model::session::{Activity, ActivityKind};
use crate::rules::Rule;
use crate::text;
use crate::text::problem::{Problem, Result};

/// Under a smaller cap, even an ordinary correction may not fit.
const ROOMY: usize = 250;

impl Report {
    /// Makes room by leaving out the rules that the reader has anyway, from its own instruction files.
    pub fn leave_out_loaded(&mut self, is_loaded: impl Fn(&Rule) -> bool) {
        let dropped = self.corrections.extract_if(.., |one| one.rule().is_some_and(|rule| is_loaded(rule))).count();
        self.totals.standing -= dropped;
        let note = || {
            let rules = text::count(dropped, "rule");
            format!("Your instruction files hold {rules} more, left out here; `dwp-tui rules` lists all.")
        };
        self.cautions.extend((dropped > 0).then(note));
    }
}

/// The most of `report` whose Markdown `measure` finds within `cap`.
pub fn capped(report: Report, cap: usize, measure: impl Fn(&str) -> usize) -> Result<Report> {
    let size = |cut: &Report| measure(&cut.markdown());
    if size(&report) <= cap {
        return Ok(report);
    }
    // With room for no correction beside the title and the remarks, those go instead.
    let fit = if cap < ROOMY && size(&keeping(&report, report.corrections.len().min(1), Fit::Capped)) > cap {
        Fit::Bare
    } else {
        Fit::Capped
    };
    let empty = keeping(&report, 0, fit);
    if size(&empty) > cap {
        let cause = format!("the report's headings alone do not fit in {cap} tokens");
        return Err(Problem::new(cause, format!("Allow at least {}.", size(&empty))));
    }
    // A correction too long to fit by itself must not take the others with it.
    let mut all = report;
    all.corrections.retain(|correction| {
        cap < ROOMY || size(&Report { corrections: vec![correction.clone()], ..empty.clone() }) <= cap
    });
    let items = all.corrections.len()
        + 1
        + all.related.len()
        + all.open_issues.len()
        + all.conclusions.len()
        + all.sessions.len()
        + all.days.len()
        + all.activity.len();
    // Each item takes at least one unit of the cap, which bounds the search.
    let (mut fits, mut too_many) = (0, items.min(cap) + 1);
    while too_many - fits > 1 {
        let middle = fits.midpoint(too_many);
        if size(&keeping(&all, middle, fit)) <= cap { fits = middle } else { too_many = middle }
    }
    Ok(keeping(&all, fits, fit))
}

/// The `room` items that matter most: corrections first, old routine activity last.
fn keeping(report: &Report, mut room: usize, fit: Fit) -> Report {
    room = if fit == Fit::Bare { room.min(report.corrections.len()) } else { room };
    let mut take = |available: usize| {
        let taken = available.min(room);
        room -= taken;
        taken
    };
    let corrections = report.corrections[..take(report.corrections.len())].to_vec();
    let current = report.current.clone().filter(|_| take(1) == 1);
    let open_issues = report.open_issues[..take(report.open_issues.len())].to_vec();
    let related = report.related[..take(report.related.len())].to_vec();
    let conclusions = report.conclusions[..take(report.conclusions.len())].to_vec();
    let sessions = report.sessions[..take(report.sessions.len())].to_vec();
    let is_routine = |record: &Activity| record.kind == ActivityKind::Routine;
    let routine = report.activity.iter().filter(|record| is_routine(record)).count();
    let notable = take(report.activity.len() - routine);
    let days = report.days[report.days.len() - take(report.days.len())..].to_vec();
    let mut left = [notable, take(routine)];
    let newest = report.activity.iter().rev().filter(|record| {
        let left = &mut left[usize::from(is_routine(record))];
        left.checked_sub(1).map(|fewer| *left = fewer).is_some()
    });
    let mut activity: Vec<Activity> = newest.cloned().collect();
    activity.reverse();
    Report {
        level: report.level,
        workspace: report.workspace.clone(),
        root: report.root.clone(),
        clock: report.clock.clone(),
        task_cautions: report.task_cautions.clone(),
        warnings: report.warnings.clone(),
        cautions: report.cautions.clone(),
        request: report.request.clone(),
        work: report.work.clone().filter(|_| current.is_some()),
        sure_candidates: report.sure_candidates.clone(),
        totals: report.totals,
        fit,
        corrections,
        current,
        sessions,
        related,
        conclusions,
        open_issues,
        activity,
        days,
    }
}
