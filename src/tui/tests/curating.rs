use crossterm::event::KeyCode;
use insta::assert_snapshot;
use serde_json::{Value, json};

use super::harness::{PLAN, Script};
use crate::tui::effect::{Effect, Msg};

pub(super) const LEARNINGS: &str = ".dwp/plans/PLAN_012_offline_timetable/analysis_results/learnings.json";

impl Script {
    pub(super) fn entries(&self) -> Vec<Value> {
        serde_json::from_str::<Value>(&self.file(LEARNINGS)).unwrap()["curated"].as_array().unwrap().clone()
    }

    /// From the category picker.
    fn fill(&mut self, finding: &str) -> &mut Self {
        self.keys("2 tab tab tab").write(finding).keys("tab").write("Do better")
    }
}

#[test]
fn triage_opens_on_the_first_new_event_and_groups_a_failing_gate() {
    assert_snapshot!(Script::demo(120, 30).keys("tab").selects("#4").keys("j").screen());
}

#[test]
fn the_form_opens_on_the_picker_with_the_evidence_in_view() {
    assert_snapshot!(Script::demo(80, 24).keys("tab j a").screen());
}

#[test]
fn the_digest() {
    assert_snapshot!(Script::demo(120, 26).keys("tab tab d").screen());
}

#[test]
fn rows_are_dismissed_together_restored_and_remembered() {
    let mut script = Script::demo(100, 30);
    script
        .keys("tab space space")
        .shows("2 marked")
        .keys("x")
        .shows("3 of 8 triaged")
        .selects("#13")
        .keys("u")
        .shows("1 of 8 triaged");
    script.keys("x x");
    script.restart().keys("tab").selects("#13").keys("k x").shows("Restored #9").shows("2 of 8 triaged");
}

#[test]
fn every_event_other_plans_and_the_source_are_a_key_away() {
    let mut script = Script::demo(100, 30);
    script.keys("tab v j").selects("#5 pass").keys("o a").shows("gate passed").lacks("●").keys("esc");
    assert!(
        matches!(&script.outward[..], [Effect::Open(place)] if place.line == 5 && place.file.ends_with("journal.ndjson"))
    );
    script.keys("p G").shows("older than v6").keys("enter n").shows("read-only");
}

#[test]
fn nothing_invalid_is_saved_and_the_first_fault_takes_the_keys() {
    let mut script = Script::demo(100, 30);
    script.keys("tab a 4 tab").write("0").shows("no event #40 in the journal; nearest: #22");
    script
        .keys("tab")
        .write("a/b")
        .shows("no slashes")
        .keys("tab")
        .write("see /home/me/notes")
        .shows("an absolute user path at character 5");
    script.keys("ctrl-s").shows("▸ Seq").shows("Proposal: blank").keys("backspace ctrl-s").shows("▸ Section");
    assert_eq!(script.entries().len(), 1);
    script
        .keys("ctrl-u")
        .write("val")
        .keys("right ctrl-s ctrl-u")
        .write("Zipped")
        .keys("ctrl-s")
        .write("Unpack")
        .keys("ctrl-s")
        .shows("Saved LRN-002")
        .selects("#9");
    assert_eq!(
        script.entries()[1],
        json!({ "id": "LRN-002", "category": "docs-gap", "anchor": { "seq": 4, "section": "Validation" }, "finding": "Zipped", "proposal": "Unpack" })
    );
}

#[test]
fn an_unanchored_entry_takes_a_second_save() {
    let mut script = Script::demo(100, 30);
    script.keys("tab n 1").fill("General").keys("ctrl-s").shows("again to save it unanchored");
    assert_eq!(script.entries().len(), 1);
    assert_eq!(script.keys("tab enter").entries()[1]["anchor"], Value::Null);
}

#[test]
fn a_similar_entry_of_any_plan_is_shown_first() {
    Script::demo(100, 30)
        .keys("tab a")
        .fill("The test filter matched no tests")
        .shows("Like LRN-001 of PLAN_011_fare_tables");
}

#[test]
fn a_learning_from_a_correction_holds_none_of_its_words() {
    let mut script = Script::demo(100, 30);
    script
        .keys("a")
        .shows("for which plan?")
        .keys("enter")
        .shows("A sailing after midnight")
        .shows("What happened, and why?");
}

#[test]
fn a_draft_returns_for_its_own_origin_until_it_is_discarded() {
    let mut script = Script::demo(100, 30);
    script
        .keys("tab a")
        .fill("Half a thought ")
        .keys("esc")
        .selects("✎")
        .keys("j a")
        .lacks("Half a thought")
        .keys("esc");
    let mut script = script.restart();
    script.keys("tab a").shows("● 2").keys("tab tab tab").write("more").shows("Half a thought more");
    script.keys("tab tab tab enter").lacks("✎").keys("u a").shows("Half a thought more");
}

#[test]
fn a_draft_that_the_disk_refuses_is_not_called_kept() {
    let mut script = Script::demo(140, 30);
    std::fs::create_dir_all(&script.context.workspace.homes.state).unwrap();
    let locks = script.context.workspace.homes.state.join("locks");
    let _ = std::fs::remove_dir_all(&locks);
    std::fs::write(&locks, "").unwrap();
    script.keys("tab a").fill("Nowhere to go").keys("esc").shows("not on disk").lacks("Draft kept");
    assert_eq!(
        script.app.ui.drafts.unsaved().map(|(words, _)| words).collect::<Vec<_>>(),
        ["Nowhere to go\n\nDo better"]
    );
    std::fs::remove_file(locks).unwrap();
    script.keys("a tab tab tab").write("!").keys("esc").shows("Draft kept");
    assert_eq!(script.app.ui.drafts.unsaved().count(), 0);
}

#[test]
fn an_edit_leaves_the_spelling_of_other_fields_alone() {
    let mut script = Script::demo(100, 30);
    let before =
        script.change_file(LEARNINGS, |file| file.replace("Carry facts", r" Carry\tfacts\r\n")).file(LEARNINGS);
    script.reload().keys("tab tab e 3 ctrl-s");
    assert_eq!(script.file(LEARNINGS), before.replace("context-miss", "tooling-gap"));
}

#[test]
fn a_broken_file_is_left_alone_and_the_text_stays() {
    let mut script = Script::demo(100, 30);
    let sound = script.file(LEARNINGS);
    script
        .keys("tab a")
        .fill("Kept")
        .change_file(LEARNINGS, |_| "{,".to_owned())
        .keys("ctrl-s")
        .shows("Not saved")
        .shows("learnings.json:1")
        .shows("Kept");
    assert_eq!(script.file(LEARNINGS), "{,");
    script.change_file(LEARNINGS, |_| sound).keys("ctrl-s").shows("Saved LRN-002");
}

#[test]
fn a_plan_that_has_moved_is_not_made_again() {
    let mut script = Script::demo(100, 30);
    script.keys("tab a").fill("Kept");
    std::fs::rename(script.path(PLAN), script.path("elsewhere")).unwrap();
    script.keys("ctrl-s").shows("no longer there");
    assert!(!script.path(PLAN).exists());
}

#[test]
fn saving_twice_makes_one_entry() {
    let mut script = Script::demo(100, 30);
    script.keys("tab a").fill("Once").keys("tab");
    let [first, second] = [(); 2].map(|()| script.app.update(Msg::Key(KeyCode::Enter.into())));
    assert!(second.is_empty());
    script.carry_out(first);
    assert_eq!(script.file(LEARNINGS).matches("\"id\": \"LRN-").count(), 2);
}

#[test]
fn undo_keeps_what_others_wrote_and_refuses_a_changed_entry() {
    let mut script = Script::demo(100, 30);
    let theirs = script.file(LEARNINGS).replace("Carry facts", "Copy facts");
    script
        .keys("tab a")
        .fill("Mine")
        .keys("ctrl-s")
        .change_file(LEARNINGS, |file| file.replace("Carry facts", "Copy facts").replace("Mine", "Ours"));
    script
        .keys("u")
        .shows("has been changed")
        .change_file(LEARNINGS, |file| file.replace("Ours", "Mine"))
        .keys("u")
        .shows("Undone: Saved LRN-002");
    assert_eq!(script.file(LEARNINGS), theirs);
    script.keys("k a").shows("LRN-003").shows("Mine");
}

#[test]
fn an_entry_is_edited_deleted_and_put_back_byte_for_byte() {
    let mut script = Script::demo(100, 30);
    let before = script.file(LEARNINGS);
    script.keys("tab tab e 3 ctrl-s");
    assert_eq!(script.file(LEARNINGS), before.replace("context-miss", "tooling-gap"));
    script.keys("D").shows("Delete LRN-001?").keys("y");
    assert!(script.entries().is_empty());
    assert_eq!(script.keys("u u").file(LEARNINGS), before);
    script.keys("g enter").selects("✓  #3");
}

#[test]
fn an_old_draft_does_not_revert_another_writers_edit() {
    let mut script = Script::demo(100, 30);
    script
        .keys("tab tab e 3")
        .change_file(LEARNINGS, |file| file.replace("Carry facts", "Copy facts"))
        .keys("ctrl-s")
        .shows("has been changed");
    script.keys("esc e ctrl-s");
    assert!(script.file(LEARNINGS).contains("Copy facts") && script.file(LEARNINGS).contains("tooling-gap"));
}

#[test]
fn the_draft_of_a_removed_entry_can_still_be_reached() {
    let mut script = Script::demo(100, 30);
    script
        .keys("tab tab e tab tab tab")
        .write(" Unsaved.")
        .keys("esc D y shift-tab n")
        .shows("New learning LRN-002")
        .shows("Unsaved.");
}

#[test]
fn the_editor_gets_the_field_and_gives_it_back() {
    let mut script = Script::demo(100, 30);
    script.keys("tab a").fill("x").keys("ctrl-o");
    assert!(matches!(&script.outward[..], [Effect::Edit(words)] if words == "Do better"));
    script.send(Msg::Edited("First\r\nSecond\n".to_owned()));
    assert_eq!(script.keys("ctrl-s").entries()[1]["proposal"], "First Second");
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
    let mut script = Script::demo(100, 36);
    script.change_file(&format!("{PLAN}/journal.ndjson"), |_| numbered.collect());
    let mut script = script.restart();
    let mut keys = vec!["tab"];
    for row in 0..25 {
        keys.extend(if row % 10 == 0 {
            &["a", "5", "tab", "tab", "tab", "PROSE", "tab", "PROSE", "ctrl-s"][..]
        } else {
            &["x"]
        });
    }
    for key in &keys {
        if *key == "PROSE" {
            script.write("Words")
        } else {
            script.keys(key)
        };
    }
    script.shows("25 of 25 triaged");
    assert_eq!(
        script
            .app
            .ui
            .snapshot
            .plans
            .iter()
            .find(|plan| plan.folder.ends_with(PLAN))
            .unwrap()
            .events
            .iter()
            .filter(|event| event.is_friction)
            .count(),
        100
    );
    assert_eq!((script.entries().len(), keys.iter().filter(|key| **key != "PROSE").count()), (4, 44));
}

#[test]
fn a_gates_row_leads_with_its_error_at_any_width() {
    for width in [80, 120] {
        Script::demo(width, 24).keys("tab j").selects("gate ×3  the JSON differs from its snapshot");
    }
}

#[test]
fn one_key_unlinks_a_match_and_links_a_row_to_a_learning() {
    let mut script = Script::demo(120, 36);
    script.keys("tab j").selects("↻").shows("= unlink").keys("=").shows("Unlinked #9").lacks("Found then").lacks("↻");
    script.keys("=").selects("compares JSON as text").keys("G").selects("by its words again").keys("enter");
    script.selects("↻").shows("Found then").lacks("by you");
    script.keys("j j").selects("#16").keys("= /").write("filter matched").keys("enter enter");
    script.shows("Linked #16 of PLAN_012_offline_timetable to LRN-001 of PLAN_011_fare_tables").shows("linked by you");
    script.keys("u").lacks("Found then");
}

#[test]
fn going_through_all_plans_starts_with_the_oldest() {
    let mut script = Script::demo(120, 36);
    for plan in ["PLAN_010_route_search", "PLAN_011_fare_tables"] {
        std::fs::remove_file(script.path(&format!(".dwp/plans/{plan}/analysis_results/learnings.json"))).unwrap();
    }
    script.reload().keys("tab N").shows("Friction · PLAN_010").keys("N").shows("Friction · PLAN_011");
    script.keys("N").shows("Friction · PLAN_012").keys("A").shows("1 of 1").keys("A").shows("Friction · PLAN_010");
}

#[test]
fn a_save_says_so_on_the_footer_under_its_notes() {
    let mut script = Script::demo(80, 24);
    std::fs::write(script.path(LEARNINGS).with_file_name("DWP_REPORT.md"), "").unwrap();
    let screen = script
        .keys("tab j C ctrl-s")
        .shows("Its proposal is that of LRN-002")
        .shows("DWP_REPORT.md is now behind")
        .screen();
    assert!(screen.lines().last().unwrap().starts_with(" Saved LRN-002"), "{screen}");
}

#[test]
fn a_section_that_is_nearly_a_heading_is_offered_that_heading_first() {
    for (answer, saved) in [("right ctrl-s", "Validation"), ("ctrl-s", "Validaton")] {
        let mut script = Script::demo(80, 24);
        script.keys("tab a 2 tab tab").write("Validaton").keys("tab").write("Zipped").keys("tab").write("Unpack");
        script.keys("ctrl-s").shows("Did you mean “Validation”?").shows("▸ Section");
        assert_eq!(script.entries().len(), 1);
        assert_eq!(script.keys(answer).entries()[1]["anchor"]["section"], saved);
    }
}
