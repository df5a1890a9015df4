use insta::assert_snapshot;
use ratatui::layout::Rect;
use ratatui::style::Modifier;

use super::Ui;
use crate::ops::config::{Config, Rebinding};
use crate::report::{Level, Request};
use crate::tui::app::Effect;
use crate::tui::runtime::reader::Job;

const TRAIL: &str = ".claude/runs/adhoc_20260611_0930/audit_trail.jsonl";

fn correction(words: &str) -> String {
    format!(
        "{{\"action_type\":\"user_correction\",\"correction\":\"{words}\",\"timestamp\":\"2026-06-11T14:58:00Z\"}}\n"
    )
}

#[test]
fn corrections_come_first() {
    assert_snapshot!(Ui::demo(80, 24).screen());
}

#[test]
fn the_slider_changes_the_report_and_dims_what_it_leaves_out() {
    let mut ui = Ui::demo(120, 120);
    let is_dim = |ui: &Ui, row: u16| ui.buffer()[(6, row)].modifier.contains(Modifier::DIM);
    ui.shows("[L2]").lacks("Write: src/board/mod.rs");
    assert!(!is_dim(&ui, 5));
    ui.keys("right").shows("[L3]").shows("Write: src/board/mod.rs").shows("pending");
    ui.keys("l l")
        .shows("[L4]")
        .keys("] ] ] ] ] ]")
        .shows("metrics.sailings: 1216 → 1188 (-28)")
        .shows("check_feed.py changed");
    ui.keys("0").shows("From L1.");
    assert!(is_dim(&ui, 5) && !is_dim(&ui, 4));
}

#[test]
fn a_late_report_does_not_replace_a_newer_one() {
    let mut ui = Ui::demo(80, 24);
    let late = ui.read(Job::Report(Request::at(Level::L4)));
    ui.keys("1");
    late.into_iter().for_each(|msg| ui.send(msg));
    ui.shows("L1 report");
}

#[test]
fn a_correction_in_its_context() {
    assert_snapshot!(Ui::demo(80, 24).keys("j j j j j enter").screen());
}

#[test]
fn reviewing_takes_one_key_each_and_can_be_undone() {
    let mut ui = Ui::demo(100, 44);
    ui.keys("j j j j j").selects("! Don't edit the generated client");
    ui.keys("c").selects("never mark a delay").lacks("! Don't edit");
    ui.keys("enter").shows("x dismiss").keys("x").lacks("│ ! No, never mark").keys("v").shows("dismissed").keys("v");
    ui.keys("u").selects("! No, never mark").keys("u").selects("! Don't edit");
    ui.keys("u").shows("nothing to undo");
}

#[test]
fn pinning_and_rewording_last() {
    let mut ui = Ui::demo(100, 30);
    ui.keys("j * e").write(", even in a storm").keys("ctrl-s");
    ui.restart().selects("★ Poll the harbour feed at most once a minute, even in a storm");
}

#[test]
fn a_new_correction_survives_closing_its_form() {
    let mut ui = Ui::demo(80, 24);
    ui.keys("n").write("Times are 24-hour").keys("esc");
    ui.restart().shows("n ✎ draft").keys("n tab enter").selects("Times are 24-hour").keys("j").lacks("draft");
}

#[test]
fn a_missed_message_can_be_found_and_marked() {
    Ui::demo(100, 36)
        .keys("m")
        .write("tide table")
        .shows("1 of 1")
        .keys("enter enter")
        .shows("Confirmed “Add a tide table")
        .keys("/")
        .write("tide")
        .selects("Add a tide table");
}

#[test]
fn promoting_and_retiring_show_the_change_first() {
    let mut ui = Ui::demo(100, 30);
    let before = ui.file("AGENTS.md");
    ui.keys("j P").shows("+ - Poll the harbour feed").keys("esc");
    assert_eq!(ui.file("AGENTS.md"), before);
    ui.keys("P y");
    assert!(ui.file("AGENTS.md").starts_with(&before) && ui.file("AGENTS.md").contains("- Poll the harbour feed"));
    ui.keys("x").shows("− - Poll the harbour feed").keys("enter");
    assert_eq!(ui.file("AGENTS.md"), before);
}

#[test]
fn copy_and_resume_hand_over_the_report_as_shown() {
    let mut ui = Ui::demo(100, 30);
    ui.keys("s g enter 1 y")
        .shows("sent to the terminal")
        .shows("--session")
        .keys("R")
        .shows("$ claude 'Read")
        .keys("enter R G enter");
    let [Effect::Copy(copied), Effect::Launch(new), Effect::Launch(resumed)] = &ui.outward[..] else {
        panic!("{:?}", ui.outward)
    };
    assert!(copied.contains("· L1 ·") && *copied == new.report.as_ref().unwrap().1);
    assert_eq!(resumed.words[..2], ["claude", "--resume"]);
}

#[test]
fn the_selection_stays_on_its_record_while_the_file_changes() {
    let mut ui = Ui::demo(100, 44);
    ui.keys("j j").selects("foot passenger");
    ui.change_file(TRAIL, |trail| trail + &correction("Arrived later"))
        .reload()
        .shows("Arrived later")
        .selects("foot passenger");
    ui.change_file(TRAIL, |trail| trail.replace("Arrived later", "Changed later"))
        .reload()
        .shows("Changed later")
        .lacks("Arrived later");
    ui.change_file(TRAIL, |_| correction("Only this")).reload().lacks("Poll the harbour").selects("foot passenger");
    std::fs::remove_file(ui.path(TRAIL)).unwrap();
    ui.reload().lacks("Only this").keys("/").write("§").shows("Nothing matches").keys("esc").selects("foot passenger");
}

#[test]
fn warnings_name_file_and_line() {
    Ui::demo(80, 24).keys("w").shows("adhoc_20260610_1320/audit_trail.jsonl:2").shows("salvaged");
}

#[test]
fn an_empty_workspace_says_where_it_looked() {
    let demo = super::demo(Config::default());
    let homes = &demo.workspace.homes;
    for folder in [demo.workspace.root.join(".claude"), demo.workspace.root.join(".dwp"), homes.home.clone()] {
        std::fs::remove_dir_all(folder).unwrap();
    }
    let mut ui = Ui::open(demo, Rect::new(0, 0, 80, 24));
    ui.shows("dwp-tui --demo")
        .shows(".claude/runs")
        .keys("tab")
        .shows("No Deep Work Plan")
        .keys("a x tab e D")
        .shows("No entry is selected");
}

#[test]
fn the_footer_and_the_help_follow_rebound_keys() {
    let keys = vec![Rebinding { action: "resume".to_owned(), keys: vec!["ctrl-r".to_owned()], at: String::new() }];
    let mut ui = Ui::open(
        super::demo({
            let mut config = Config::default();
            config.keys = Ok(keys);
            config
        }),
        Rect::new(0, 0, 100, 40),
    );
    ui.shows("ctrl-r resume")
        .keys("R")
        .lacks("start the agent")
        .keys("ctrl-r")
        .shows("start the agent")
        .keys("esc ?")
        .shows("ctrl-r         leave");
}
