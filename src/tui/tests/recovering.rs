use crossterm::event::KeyCode;
use insta::assert_snapshot;
use ratatui::style::Modifier;

use super::harness::{Script, demo};
use crate::tui::effect::{Effect, Msg};

const TRAIL: &str = ".claude/runs/adhoc_20260611_0930/audit_trail.jsonl";

fn correction(words: &str) -> String {
    format!(
        "{{\"action_type\":\"user_correction\",\"correction\":\"{words}\",\"timestamp\":\"2026-06-11T14:58:00Z\"}}\n"
    )
}

#[test]
fn corrections_come_first() {
    assert_snapshot!(Script::demo(80, 24).screen());
}

#[test]
fn the_slider_changes_the_report_and_dims_what_it_leaves_out() {
    let mut script = Script::demo(120, 120);
    let is_dim = |script: &mut Script, row: u16| script.buffer()[(6, row)].modifier.contains(Modifier::DIM);
    script.shows("[L2]").lacks("Write: src/board/mod.rs");
    assert!(!is_dim(&mut script, 8));
    script.keys("right").shows("[L3]").shows("Write: src/board/mod.rs").shows("pending");
    script
        .keys("l l")
        .shows("[L4]")
        .keys("] ] ] ] ] ]")
        .shows("metrics.sailings: 1216 → 1188 (-28)")
        .shows("check_feed.py changed");
    script.keys("0").shows("From L1.");
    assert!(is_dim(&mut script, 8) && !is_dim(&mut script, 7));
}

#[test]
fn what_was_claimed_stands_directly_under_the_selected_row() {
    let mut script = Script::demo(120, 36);
    for claim in ["At 00:10 the board", "Polling every five seconds", "Pedestrian is the clearest"] {
        let screen = script.screen();
        let under = screen.lines().skip_while(|line| !line.contains('▸')).nth(1).unwrap();
        assert!(under.contains(claim), "{screen}");
        script.keys("j");
    }
}

#[test]
fn the_records_around_a_correction_are_shown_without_their_bookkeeping() {
    Script::demo(120, 40).keys("enter").shows("Traced the doubled rows at North Pier").lacks("record_type");
}

#[test]
fn a_question_names_its_keys_in_its_own_box() {
    Script::demo(200, 50).keys("P").shows("╰ enter yes  esc no ─");
}

#[test]
fn a_late_report_does_not_replace_a_newer_one() {
    let mut script = Script::demo(80, 24);
    let late = script.app.update(Msg::Key(KeyCode::Char('4').into()));
    script.keys("1");
    script.carry_out(late);
    script.shows("L1 report");
}

#[test]
fn a_correction_in_its_context() {
    assert_snapshot!(Script::demo(80, 24).keys("j j j j j enter").screen());
}

#[test]
fn reviewing_takes_one_key_each_and_can_be_undone() {
    let mut script = Script::demo(100, 44);
    script.keys("j j j j j").selects("! Don't edit the generated client").lacks("! I told you");
    script.keys("c").selects("! No, never mark").lacks("! Don't edit");
    script.keys("enter").shows("x dismiss").keys("x").lacks("! No, never").keys("v G").shows("dismissed").keys("v");
    script.keys("u").selects("! No, never mark").keys("u").selects("! Don't edit");
    script.keys("u").shows("nothing to undo");
}

#[test]
fn pinning_and_rewording_last() {
    let mut script = Script::demo(100, 30);
    script.keys("j * e").write(", even in a storm").keys("ctrl-s");
    script.restart().selects("★ Poll the harbour feed at most once a minute, even in a storm");
}

#[test]
fn a_new_correction_survives_closing_its_form() {
    let mut script = Script::demo(80, 24);
    script.keys("n").write("Times are 24-hour").keys("esc");
    script.restart().shows("n ✎ draft").keys("n tab enter").selects("Times are 24-hour").keys("j").lacks("draft");
}

#[test]
fn promoting_and_retiring_show_the_change_first() {
    let mut script = Script::demo(100, 30);
    let before = script.file("AGENTS.md");
    script.keys("j P").shows("+ - Poll the harbour feed").keys("esc");
    assert_eq!(script.file("AGENTS.md"), before);
    script.keys("P y");
    assert!(
        script.file("AGENTS.md").starts_with(&before) && script.file("AGENTS.md").contains("- Poll the harbour feed")
    );
    script.keys("x").shows("− - Poll the harbour feed").keys("enter");
    assert_eq!(script.file("AGENTS.md"), before);
}

#[test]
fn copy_and_resume_hand_over_the_report_as_shown() {
    let mut script = Script::demo(100, 30);
    script
        .keys("s g enter 1 y")
        .shows("sent to the clipboard")
        .shows("--session")
        .keys("R")
        .shows("$ claude 'Read")
        .keys("enter R G enter");
    let [Effect::Copy(copied), Effect::Launch(new), Effect::Launch(resumed)] = &script.outward[..] else {
        panic!("{:?}", script.outward)
    };
    assert!(copied.contains("· L1 ·") && *copied == new.report.as_ref().unwrap().1);
    assert_eq!(resumed.words[..2], ["claude", "--resume"]);
}

#[test]
fn the_selection_stays_on_its_record_while_the_file_changes() {
    let mut script = Script::demo(100, 44);
    script.keys("j j").selects("foot passenger");
    script
        .change_file(TRAIL, |trail| trail + &correction("Arrived later"))
        .reload()
        .shows("Arrived later")
        .selects("foot passenger");
    script
        .change_file(TRAIL, |trail| trail.replace("Arrived later", "Changed later"))
        .reload()
        .shows("Changed later")
        .lacks("Arrived later");
    script
        .change_file(TRAIL, |_| correction("Only this"))
        .reload()
        .shows("Only this")
        .lacks("Poll the harbour")
        .selects("foot passenger");
    std::fs::remove_file(script.path(TRAIL)).unwrap();
    script
        .reload()
        .lacks("Only this")
        .keys("/")
        .write("§")
        .shows("Nothing matches")
        .keys("esc")
        .selects("foot passenger");
}

#[test]
fn warnings_name_file_and_line() {
    let mut script = Script::demo(80, 24);
    script.change_file(".claude/runs/adhoc_20260610_1320/audit_trail.jsonl", |trail| trail.replace("\\\"", "\""));
    script.reload().shows("1 warning").keys("w").shows("adhoc_20260610_1320/audit_trail.jsonl:2");
}

#[test]
fn an_empty_workspace_says_where_it_looked() {
    let demo = demo();
    let homes = &demo.workspace.homes;
    for folder in [demo.workspace.root.join(".claude"), demo.workspace.root.join(".dwp"), homes.home.clone()] {
        std::fs::remove_dir_all(folder).unwrap();
    }
    let mut script = Script::open(demo, 80, 24);
    script.shows("dwp-tui --demo").shows(".claude/runs").lacks("Triage").lacks("Learnings");
}
