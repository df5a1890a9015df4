//! The ways in which agents write a README's tasks.

use crate::plans::read::readme::parse;

fn tasks(readme: &str) -> Vec<String> {
    parse(readme).tasks.iter().map(|task| format!("{} ({})", task.label(), task.status.label())).collect()
}

#[test]
fn a_task_is_a_checkbox_that_opens_with_its_number() {
    let styles = [
        "Task 2: Write rows",
        "task 2 - Write rows",
        "Task #2. Write rows",
        "**Task 2:** Write rows ✅\n      See: [2.task_rows.md](./2.task_rows.md)",
        "**Task 2: Write rows**",
        "*Task 2:* Write rows",
        "__Task 2__: _Write rows_",
        "`Task 2` — Write rows",
        "~~Task 2: Write rows~~",
        "Task 2: [Write rows](./2.task_rows.md)",
        "Task 2: Write rows — [2.task_rows.md](2.task_rows.md)",
        "Task 2: Write rows (`2.task_rows.md`)",
        "2. Write rows",
        "2) Write rows",
        "**2.** Write rows",
        "[2. Write rows](2.task_rows.md)",
        "2. `tasks/2.task_rows.md` — Write rows",
        "`2.task_rows.md` — Write rows",
        "[Write rows](2.task_rows.md)",
        "[2.task_Write_rows.md](2.task_Write_rows.md)",
        "T2: Write rows",
    ];
    for style in styles {
        for (list, heading) in [("-", ""), ("*", "## 4. Task List\n\n### Phase 1\n\n"), ("1.", "")] {
            assert_eq!(tasks(&format!("{heading}{list} [X] {style}\n")), ["2: Write rows (finished)"], "{style}");
        }
    }
}

#[test]
fn a_title_keeps_its_code_and_may_come_from_the_tasks_section() {
    let readme =
        "- [ ] Task 10: `akit team` reads `a_b`\n- [~] Task 2\n\n## Task 2: Parse {#task-2}\n\n- [x] 1. A step\n";
    assert_eq!(tasks(readme), ["2: Parse (in progress)", "10: `akit team` reads `a_b` (not started)"]);
}

#[test]
fn other_checkboxes_are_no_tasks() {
    let others =
        "- [ ] 3 tests pass\n- [ ] 100% covered\n- [ ] 2026-01-05 release\n- [ ] 1.5 s at most\n- [ ] Tasks are done\n";
    assert_eq!(tasks(others), [""; 0]);
    let readme = format!("## Tasks\n\n1. [x] Parse\n\n## Done when\n\n- [ ] 1. It lints\n- [ ] 2. It ships\n{others}");
    assert_eq!(tasks(&readme), ["1: Parse (finished)"]);
    assert_eq!(tasks("```\n- [ ] Task 1: An example\n```\n"), [""; 0]);
}
