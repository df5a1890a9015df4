//! The digest as CSV.

use crate::ops::plans::learnings::LearningOutput;

pub fn csv(learnings: &[LearningOutput]) -> String {
    let inert = |cell: String| {
        if cell.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) {
            format!("'{cell}")
        } else {
            cell
        }
    };
    let rows = learnings.iter().cloned().map(|learning| {
        let anchor = learning.anchor.unwrap_or_default();
        let (seq, section) =
            (anchor.seq.map(|seq| seq.to_string()).unwrap_or_default(), anchor.section.unwrap_or_default());
        [
            learning.workspace,
            learning.plan,
            learning.id,
            learning.category,
            seq,
            section,
            learning.finding,
            learning.proposal,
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
