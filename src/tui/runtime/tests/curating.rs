use crossterm::event::KeyCode;
use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{PLAN, Ui};
use crate::tui::app::{Effect, Msg, update};

pub(super) const LEARNINGS: &str = ".dwp/plans/PLAN_012_offline_timetable/analysis_results/learnings.json";

impl Ui {
    pub(super) fn entries(&self) -> Vec<Value> {
        serde_json::from_str::<Value>(&self.file(LEARNINGS)).unwrap()["curated"].as_array().unwrap().clone()
    }

    /// From the category picker.
    fn fill(&mut self, finding: &str) -> &mut Self {
        self.keys("tab tab tab").write(finding).keys("tab").write("Do better")
    }
}

#[test]
fn triage_opens_on_the_first_new_event_and_groups_a_failing_gate() {
    assert_snapshot!(Ui::demo(120, 30).keys("tab").selects("#4").keys("j").screen());
}

#[test]
fn the_form_opens_on_the_picker_with_the_evidence_in_view() {
    assert_snapshot!(Ui::demo(80, 24).keys("tab j a").screen());
}

#[test]
fn the_digest() {
    assert_snapshot!(Ui::demo(120, 26).keys("tab tab d").screen());
}

#[test]
fn rows_are_dismissed_together_restored_and_remembered() {
    let mut ui = Ui::demo(100, 30);
    ui.keys("tab space space")
        .shows("2 marked")
        .keys("x")
        .shows("3 of 8 triaged")
        .selects("#13")
        .keys("u")
        .shows("1 of 8 triaged");
    ui.keys("x x");
    ui.restart().keys("tab").selects("#13").keys("k x").shows("Restored #9").shows("2 of 8 triaged");
}

#[test]
fn every_event_other_plans_and_the_source_are_a_key_away() {
    let mut ui = Ui::demo(100, 30);
    ui.keys("tab v j").selects("#5 pass").keys("o a").shows("● 6 gate-false-negative").keys("esc");
    assert!(
        matches!(&ui.outward[..], [Effect::Open(place)] if place.line == 5 && place.file.ends_with("journal.ndjson"))
    );
    ui.keys("p G").shows("older than v6").keys("enter n").shows("read-only");
}

#[test]
fn nothing_invalid_is_saved_and_the_first_fault_takes_the_keys() {
    let mut ui = Ui::demo(100, 30);
    ui.keys("tab a 4 tab").write("0").shows("no event #40 in the journal; nearest: #22");
    ui.keys("tab")
        .write("a/b")
        .shows("no slashes")
        .keys("tab")
        .write("see /home/me/notes")
        .shows("an absolute user path at character 5");
    ui.keys("ctrl-s").shows("▸ Seq").shows("Proposal: blank").keys("backspace ctrl-s").shows("▸ Section");
    assert_eq!(ui.entries().len(), 1);
    ui.keys("ctrl-u")
        .write("val")
        .keys("right ctrl-s ctrl-u")
        .write("Zipped")
        .keys("ctrl-s")
        .write("Unpack")
        .keys("ctrl-s")
        .shows("Saved LRN-002")
        .selects("#9");
    assert_eq!(
        ui.entries()[1],
        json!({ "id": "LRN-002", "category": "docs-gap", "anchor": { "seq": 4, "section": "Validation" }, "finding": "Zipped", "proposal": "Unpack" })
    );
}

#[test]
fn an_unanchored_entry_takes_a_second_save() {
    let mut ui = Ui::demo(100, 30);
    ui.keys("tab n 1").fill("General").keys("ctrl-s").shows("again to save it unanchored");
    assert_eq!(ui.entries().len(), 1);
    assert_eq!(ui.keys("tab enter").entries()[1]["anchor"], Value::Null);
}

#[test]
fn a_similar_entry_of_any_plan_is_shown_first() {
    Ui::demo(100, 30)
        .keys("tab a")
        .fill("The test filter matched no tests")
        .shows("Like LRN-001 of PLAN_011_fare_tables");
}

#[test]
fn a_learning_from_a_correction_holds_none_of_its_words() {
    let mut ui = Ui::demo(100, 30);
    ui.keys("a")
        .shows("for which plan?")
        .keys("enter")
        .shows("A sailing after midnight")
        .shows("What happened, and why?");
}

#[test]
fn a_draft_returns_for_its_own_origin_until_it_is_discarded() {
    let mut ui = Ui::demo(100, 30);
    ui.keys("tab a 7").fill("Half a thought ").keys("esc").selects("✎").keys("j a").lacks("Half a thought").keys("esc");
    let mut ui = ui.restart();
    ui.keys("tab a").shows("● 7").keys("tab tab tab").write("more").shows("Half a thought more");
    ui.keys("tab tab tab enter").lacks("✎").keys("u a").shows("Half a thought more");
}

#[test]
fn a_draft_that_the_disk_refuses_is_not_called_kept() {
    let mut ui = Ui::demo(140, 30);
    std::fs::create_dir_all(&ui.demo.workspace.homes.state).unwrap();
    let locks = ui.demo.workspace.homes.state.join("locks");
    let _ = std::fs::remove_dir_all(&locks);
    std::fs::write(&locks, "").unwrap();
    ui.keys("tab a").fill("Nowhere to go").keys("esc").shows("not on disk").lacks("Draft kept");
    assert_eq!(ui.app.drafts.unsaved().map(|(words, _)| words).collect::<Vec<_>>(), ["Nowhere to go\n\nDo better"]);
    std::fs::remove_file(locks).unwrap();
    ui.keys("a tab tab tab").write("!").keys("esc").shows("Draft kept");
    assert_eq!(ui.app.drafts.unsaved().count(), 0);
}

#[test]
fn an_edit_leaves_the_spelling_of_other_fields_alone() {
    let mut ui = Ui::demo(100, 30);
    let before = ui.change_file(LEARNINGS, |file| file.replace("Carry facts", r" Carry\tfacts\r\n")).file(LEARNINGS);
    ui.reload().keys("tab tab e 3 ctrl-s");
    assert_eq!(ui.file(LEARNINGS), before.replace("context-miss", "tooling-gap"));
}

#[test]
fn a_broken_file_is_left_alone_and_the_text_stays() {
    let mut ui = Ui::demo(100, 30);
    let sound = ui.file(LEARNINGS);
    ui.keys("tab a")
        .fill("Kept")
        .change_file(LEARNINGS, |_| "{,".to_owned())
        .keys("ctrl-s")
        .shows("Not saved")
        .shows("learnings.json:1")
        .shows("Kept");
    assert_eq!(ui.file(LEARNINGS), "{,");
    ui.change_file(LEARNINGS, |_| sound).keys("ctrl-s").shows("Saved LRN-002");
}

#[test]
fn a_plan_that_has_moved_is_not_made_again() {
    let mut ui = Ui::demo(100, 30);
    ui.keys("tab a").fill("Kept");
    std::fs::rename(ui.path(PLAN), ui.path("elsewhere")).unwrap();
    ui.keys("ctrl-s").shows("no longer there");
    assert!(!ui.path(PLAN).exists());
}

#[test]
fn saving_twice_makes_one_entry() {
    let mut ui = Ui::demo(100, 30);
    ui.keys("tab a").fill("Once").keys("tab");
    let effects = [(); 2].map(|()| update(&mut ui.app, Msg::Key(KeyCode::Enter.into())).len());
    assert_eq!(effects, [1, 0]);
}

#[test]
fn undo_keeps_what_others_wrote_and_refuses_a_changed_entry() {
    let mut ui = Ui::demo(100, 30);
    let theirs = ui.file(LEARNINGS).replace("Carry facts", "Copy facts");
    ui.keys("tab a")
        .fill("Mine")
        .keys("ctrl-s")
        .change_file(LEARNINGS, |file| file.replace("Carry facts", "Copy facts").replace("Mine", "Ours"));
    ui.keys("u")
        .shows("has been changed")
        .change_file(LEARNINGS, |file| file.replace("Ours", "Mine"))
        .keys("u")
        .shows("Undone: Saved LRN-002");
    assert_eq!(ui.file(LEARNINGS), theirs);
    ui.keys("k a").shows("LRN-003").shows("Mine");
}

#[test]
fn an_entry_is_edited_deleted_and_put_back_byte_for_byte() {
    let mut ui = Ui::demo(100, 30);
    let before = ui.file(LEARNINGS);
    ui.keys("tab tab e 3 ctrl-s");
    assert_eq!(ui.file(LEARNINGS), before.replace("context-miss", "tooling-gap"));
    ui.keys("D").shows("Delete LRN-001?").keys("y");
    assert!(ui.entries().is_empty());
    assert_eq!(ui.keys("u u").file(LEARNINGS), before);
    ui.keys("g enter").selects("✓  #3");
}

#[test]
fn an_old_draft_does_not_revert_another_writers_edit() {
    let mut ui = Ui::demo(100, 30);
    ui.keys("tab tab e 3")
        .change_file(LEARNINGS, |file| file.replace("Carry facts", "Copy facts"))
        .keys("ctrl-s")
        .shows("has been changed");
    ui.keys("esc e ctrl-s");
    assert!(ui.file(LEARNINGS).contains("Copy facts") && ui.file(LEARNINGS).contains("tooling-gap"));
}

#[test]
fn the_draft_of_a_removed_entry_can_still_be_reached() {
    let mut ui = Ui::demo(100, 30);
    ui.keys("tab tab e tab tab tab")
        .write(" Unsaved.")
        .keys("esc D y shift-tab n")
        .shows("New learning LRN-002")
        .shows("Unsaved.");
}

#[test]
fn the_editor_gets_the_field_and_gives_it_back() {
    let mut ui = Ui::demo(100, 30);
    ui.keys("tab a").fill("x").keys("ctrl-o");
    assert_eq!(ui.outward, [Effect::Edit("Do better".to_owned())]);
    ui.send(Msg::Edited("First\r\nSecond\n".to_owned()));
    assert_eq!(ui.keys("ctrl-s").entries()[1]["proposal"], "First\nSecond");
}

#[test]
fn a_hundred_events_take_under_sixty_keys() {
    let mut events = Vec::new();
    for run in 0..15 {
        let gate = |exit: i32| json!({ "type": "gate_run", "task": "T-size", "command": format!("make part-{run}"), "exit_code": exit });
        events.extend(std::iter::repeat_n(gate(2), 6).chain([gate(0)]));
        events.extend((run < 10).then(|| json!({ "type": "refusal", "reason": format!("refused {run}") })));
    }
    let numbered = events.into_iter().zip(1..).map(|(mut event, seq)| {
        event["seq"] = json!(seq + 100);
        format!("{event}\n")
    });
    let mut ui = Ui::demo(100, 36);
    ui.change_file(&format!("{PLAN}/journal.ndjson"), |_| numbered.collect());
    let mut ui = ui.restart();
    let mut script = vec!["tab"];
    for row in 0..25 {
        script.extend(if row % 10 == 0 {
            &["a", "5", "tab", "tab", "tab", "PROSE", "tab", "PROSE", "ctrl-s"][..]
        } else {
            &["x"]
        });
    }
    for key in &script {
        if *key == "PROSE" {
            ui.write("Words")
        } else {
            ui.keys(key)
        };
    }
    ui.shows("25 of 25 triaged");
    assert_eq!(ui.app.triage.plan.as_ref().unwrap().events.iter().filter(|event| event.is_friction).count(), 100);
    assert_eq!((ui.entries().len(), script.iter().filter(|key| **key != "PROSE").count()), (4, 44));
}
