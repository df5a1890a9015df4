use insta::assert_snapshot;
use ratatui::style::Modifier;

use super::conversations::talk::{TIDES, Talk, script, tides};
use super::conversations::words_with;
use super::harness::Script;
use super::pictures::assert_is_pictured;
use crate::tui::effect::{Effect, Msg};
use crate::tui::reader::Reader;
use crate::tui::widgets::theme;

fn reading_tides(width: u16, height: u16) -> (Script, Talk) {
    let (mut script, talk) = script(width, height, tides);
    script.keys("j enter");
    (script, talk)
}

/// The reader, on the newest conversation.
fn reading(width: u16, height: u16, write: impl FnOnce(&mut Talk)) -> (Script, Talk) {
    let (mut script, talk) = script(width, height, |context| {
        let mut talk = Talk::new(context, TIDES, "main", 0);
        write(&mut talk);
        talk.save();
        talk
    });
    script.keys("enter");
    (script, talk)
}

fn exchanges(talk: &mut Talk, count: usize) {
    for number in 0..count {
        talk.you(&format!("Survey berth {number}.")).agent(&format!("Depth {number} is fine."));
    }
}

#[track_caller]
fn assert_selected(script: &mut Script, words: &str) {
    let screen = script.screen();
    assert!(
        screen.lines().any(|row| row.contains('▌') && row.contains(words)),
        "“{words}” is not selected on:\n{screen}"
    );
}

/// All but the bottom border and the footer.
fn text_of(script: &mut Script) -> Vec<String> {
    script.screen().lines().rev().skip(2).map(str::to_owned).collect()
}

#[test]
fn speakers_are_set_apart_markdown_is_rendered_and_calls_are_folded() {
    assert_snapshot!(reading_tides(80, 36).0.screen());
}

#[test]
fn a_narrow_window_keeps_cjk_within_its_border() {
    let (mut script, _) = reading(44, 15, |talk| {
        _ = talk.you(&"潮位の表を直してください。".repeat(4)).agent("- 直しました\n- `潮位` を確認")
    });
    assert_snapshot!(script.keys("/").write("潮位").keys("enter").screen());
}

#[test]
fn a_wide_window_has_short_lines_beside_what_was_typed() {
    let (mut script, _) = reading(220, 20, |talk| _ = talk.you("Explain").agent(&"tide ".repeat(99)).you("Thank you"));
    let longest = script.screen().lines().map(|row| row.matches("tide").count()).max();
    assert_eq!(longest, Some(20));
    script.selects("1  Explain").keys("]").selects("2  Thank you");
}

#[test]
fn calls_unfold_all_at_once_or_run_by_run() {
    let (mut script, _) = reading_tides(80, 50);
    script.lacks("cargo test").keys("t").shows("✗ Bash cargo test spring_tides  failed").shows("✓ Bash cargo test");
    script.shows("Edit src").keys("t").lacks("cargo test");
    script
        .keys("J J enter")
        .shows("✗ Bash cargo test")
        .lacks("✓ Bash cargo test")
        .keys("J J enter")
        .lacks("cargo test");
    assert_selected(&mut script, "3 tool calls");
}

#[test]
fn unfolding_leaves_the_selected_message_on_its_row() {
    let (mut script, _) = reading_tides(80, 15);
    let row = |script: &mut Script| script.screen().lines().position(|row| row.contains("Never round"));
    let before = row(script.keys("]"));
    assert!(before.is_some());
    assert_eq!(row(script.keys("t")), before);
}

#[test]
fn a_search_marks_its_hits_and_goes_round_them() {
    let (mut script, _) = reading_tides(80, 40);
    script.keys("/").write("datum").shows("hit 1 of 3").keys("enter n").shows("hit 2 of 3");
    assert_selected(&mut script, "Never round");
    let mut buffer = script.buffer();
    theme::remove_colour(&mut buffer);
    assert_eq!(words_with(Modifier::UNDERLINED, &buffer), ["datum"; 3]);
    assert_eq!(words_with(Modifier::REVERSED, &buffer)[1..], ["datum"]);
    script.keys("n n").shows("Round to the first hit").shows("hit 1 of 3").keys("N").shows("hit 3 of 3");
    script.keys("/").write("zebra").shows("no match").keys("esc").shows("/datum").shows("hit 3 of 3");
}

#[test]
fn a_hit_in_a_folded_call_is_shown_and_the_other_calls_are_not() {
    reading_tides(80, 40).0.keys("/").write("spring").shows("✗ Bash cargo test spring_tides").lacks("rg -n");
}

#[test]
fn hits_far_apart_in_one_huge_message_are_each_reached() {
    let log = "the pump ran as it should\n".repeat(2000);
    let (mut script, _) = reading(80, 24, |talk| {
        _ = talk.you("Why?").agent(&format!("{log}first leak\n{log}second leak\n{log}That is all."))
    });
    script
        .keys("/")
        .write("leak")
        .shows("first leak")
        .keys("enter n")
        .shows("second leak")
        .keys("N")
        .shows("first leak");
    script.keys("G").shows("That is all.").shows(" end ");
}

#[test]
fn what_was_taken_back_or_compacted_is_marked() {
    let (mut script, _) = reading(80, 40, |talk| {
        talk.you("Paint the buoys").agent("Which colour?").you("Pink").agent("Pink it is.");
        talk.rewinds(2).you("Green").agent("Green it is.").compacts("The buoys are green.").you("Now the pier");
    });
    script.shows("You · taken back").shows("▸ Compacted").lacks("The buoys are green.");
    assert!(words_with(Modifier::DIM, &script.buffer()).iter().any(|words| words.contains("Pink it is.")));
    script.keys("G K enter").shows("The buoys are green.");
}

#[test]
fn only_a_typed_message_is_kept_and_that_can_be_undone() {
    let (mut script, _) = reading_tides(80, 40);
    let is_kept =
        |script: &Script| script.app.ui.snapshot.rules.standing().any(|rule| rule.text.starts_with("Never round"));
    script.keys("J c").shows("Only a message that you typed").keys("] c").shows("You · ✓ kept as a correction");
    assert!(is_kept(&script));
    script.keys("c").shows("already").keys("u").lacks("kept as a correction");
    assert!(!is_kept(&script));
}

#[test]
fn a_message_is_copied_as_its_markdown_and_opened_at_its_line() {
    let (mut script, talk) = reading_tides(80, 40);
    script.keys("J J y J y o");
    let [Effect::Copy(calls), Effect::Copy(answer), Effect::Open(place)] = &script.outward[..] else {
        panic!("{:?}", script.outward)
    };
    assert!(calls.starts_with("rg -n height src/feed\n") && calls.ends_with("\ncargo test spring_tides"));
    assert!(answer.contains("**chart datum**"));
    assert_eq!((&*place.file, place.line), (&*talk.file, 9));
}

#[test]
fn it_opens_at_a_message_with_what_led_to_it() {
    let (mut script, _) = reading(80, 24, |talk| exchanges(talk, 400));
    let ui = &mut script.app.ui;
    let wanted = [crate::model::id::MessageId::of("Survey berth 300.")];
    let message = ui.loaded.as_ref().unwrap().messages(crate::index::Select::Ids(&wanted)).remove(0);
    let reader = Reader::at(message.id, &message.sighting, ui).unwrap();
    ui.open(reader);
    script.send(Msg::Replied);
    assert_selected(script.shows("Depth 299"), "berth 300");
}

#[test]
fn a_growing_conversation_moves_nothing_and_says_that_there_is_more() {
    let (mut script, mut talk) = reading(80, 24, |talk| exchanges(talk, 20));
    let before = text_of(script.keys("G").shows(" end "));
    talk.you("And the slipway?").agent("Silted up.").save();
    assert_eq!(text_of(script.reload().shows("↓ new")), before);
    script.keys("G").shows("Silted up.").lacks("↓ new");
}

#[test]
fn a_transcript_that_shrinks_or_goes_is_no_trouble() {
    let (mut script, talk) = reading(80, 24, |talk| exchanges(talk, 400));
    script.keys("G");
    Talk::new(&script.context, TIDES, "main", 0).you("Begin again").save();
    script.reload().shows("Begin again");
    talk.delete();
    script.reload().shows("has been deleted").keys("j t c y esc").selects("Now merge");
}

#[test]
fn paging_through_a_long_conversation_skips_nothing() {
    let (mut script, _) = reading(80, 50, |talk| exchanges(talk, 300));
    let mut next = 0;
    while next < 300 {
        let (screen, first) = (script.screen(), next);
        next = (next..).find(|number| !screen.contains(&format!("Depth {number} "))).unwrap();
        assert!(next > first, "{next} was skipped:\n{screen}");
        script.keys("space");
    }
    assert_selected(script.keys("g"), "berth 0.");
}

#[test]
fn scrolling_reaches_every_message_where_all_are_in_view() {
    let (mut script, _) = reading(80, 40, |talk| exchanges(talk, 2));
    assert_selected(script.keys("j j"), "berth 1");
    assert_selected(script.keys("k"), "Depth 0");
}

#[test]
fn the_picture_matches_the_reader() {
    let (mut script, _) = reading_tides(110, 34);
    assert_is_pictured("reader", &script.keys("/").write("datum").keys("enter n").buffer());
}
