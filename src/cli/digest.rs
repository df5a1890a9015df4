//! `learn digest`.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::context::Context;
use super::json;
use crate::domain::digest::Digest;
use crate::domain::plan::{self, Plan};
use crate::domain::problem::Result;
use crate::domain::{markdown, text};
use crate::store::workspace::{Homes, Workspace};

pub fn plans_under(context: &Context, roots: &[PathBuf], wanted: Option<&str>) -> Result<Vec<Arc<Plan>>> {
    let (mut plans, mut seen) = (Vec::new(), HashSet::new());
    for root in roots {
        let workspace =
            Workspace::find(&context.path(root), Homes { dwp: None, ..context.library.workspace.homes.clone() })?;
        plans.extend(context.library.plans_of(&workspace).into_iter().filter(|plan| seen.insert(plan.folder.clone())));
    }
    plan::narrow(plans, wanted)
}

pub fn print(context: &Context, plans: Vec<Arc<Plan>>, as_csv: bool) -> Result<()> {
    let digest = Digest::of(&plans);
    context.print(
        || json::digest(&digest),
        || if as_csv { csv(&digest) } else { markdown::titled("Learnings digest", &digest.describe()) },
    )
}

fn csv(digest: &Digest) -> String {
    let inert = |cell: String| {
        if cell.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) {
            format!("'{cell}")
        } else {
            cell
        }
    };
    let rows = digest.all.iter().map(|learning| {
        let lesson = learning.entry.lesson.masked();
        let (workspace, seq) =
            (text::safe_line(&learning.workspace().to_string_lossy()), lesson.seq.map(|seq| seq.to_string()));
        [
            workspace,
            learning.plan.name.clone(),
            text::safe(&learning.entry.id),
            lesson.category,
            seq.unwrap_or_default(),
            lesson.section.unwrap_or_default(),
            lesson.finding,
            lesson.proposal,
        ]
        .map(inert)
    });
    // Every cell is quoted, so that a spreadsheet which splits at semicolons finds no new cell in one.
    let mut writer = csv::WriterBuilder::new().quote_style(csv::QuoteStyle::Always).from_writer(Vec::new());
    for row in std::iter::once(
        ["workspace", "plan", "id", "category", "seq", "section", "finding", "proposal"].map(str::to_owned),
    )
    .chain(rows)
    {
        writer.write_record(row).expect("rows of one length can be written to memory");
    }
    String::from_utf8_lossy(&writer.into_inner().expect("memory needs no flushing")).into_owned()
}
