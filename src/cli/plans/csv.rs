//! The digest as CSV.

use csv::{QuoteStyle, WriterBuilder};

use crate::ops::plans::learnings::LearningOutput;

const COLUMNS: [&str; 10] =
    ["workspace", "plan", "id", "category", "seq", "section", "finding", "proposal", "status", "came_back"];

pub fn of(learnings: &[LearningOutput]) -> String {
    // Every cell is quoted, so that a spreadsheet which splits at semicolons finds no new cell in one.
    let mut writer = WriterBuilder::new().quote_style(QuoteStyle::Always).from_writer(Vec::new());
    for row in [COLUMNS.map(str::to_owned)].into_iter().chain(learnings.iter().cloned().map(row)) {
        writer.write_record(row.map(never_a_formula)).expect("rows of one length can be written to memory");
    }
    String::from_utf8_lossy(&writer.into_inner().expect("memory needs no flushing")).into_owned()
}

fn row(learning: LearningOutput) -> [String; 10] {
    let anchor = learning.anchor.unwrap_or_default();
    [
        learning.workspace,
        learning.plan,
        learning.id,
        learning.category,
        anchor.seq.map(|seq| seq.to_string()).unwrap_or_default(),
        anchor.section.unwrap_or_default(),
        learning.finding,
        learning.proposal,
        learning.status.name().to_owned(),
        learning.came_back_count.to_string(),
    ]
}

fn never_a_formula(cell: String) -> String {
    if cell.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) {
        format!("'{cell}")
    } else {
        cell
    }
}
