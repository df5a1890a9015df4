pub mod talk;

use crossterm::event::KeyCode;
use insta::assert_snapshot;
use ratatui::buffer::Buffer;
use ratatui::style::Modifier;

use self::talk::{TIDES, Talk, script, tides};
use super::harness::{Script, demo};
use super::pictures::assert_is_pictured;
use crate::agents;
use crate::ops::context::Context;
use crate::tui::app::App;
use crate::tui::effect::{Effect, Msg};
use crate::tui::runtime;

/// Each stretch of cells that has `modifier`, in order.
pub fn words_with(modifier: Modifier, buffer: &Buffer) -> Vec<String> {
    let stretches = buffer.content.chunk_by(|a, b| a.modifier.contains(modifier) == b.modifier.contains(modifier));
    let marked = stretches.filter(|cells| cells[0].modifier.contains(modifier));
    marked.map(|cells| cells.iter().map(|cell| cell.symbol()).collect()).collect()
}

fn elsewhere(context: &Context) -> Talk {
    let folder = context.root().with_file_name("lighthouse");
    std::fs::create_dir_all(&folder).unwrap();
    let mut talk = Talk::in_folder(context, folder, "11647000-0000-4000-8000-000000000002", "lamp", 3);
    talk.you("Time the beacon's flashes").agent("They come every nine seconds.").save();
    talk
}

#[test]
fn conversations_are_listed_with_where_the_selected_one_stands() {
    let (mut script, _) = script(100, 26, tides);
    assert_snapshot!(script.selects("Now merge the doubled rows").keys("j").screen());
}

#[test]
fn hits_follow_each_key_under_their_conversation() {
    let (mut script, _) = script(100, 26, tides);
    script.keys("/").write("d").shows("Now merge the doubled").write("at").lacks("Now merge the doubled");
    assert_snapshot!(script.write("um").screen());
    assert_eq!(words_with(Modifier::UNDERLINED, &script.buffer())[..3], ["datum"; 3]);
}

#[test]
fn a_match_late_in_a_message_is_still_in_its_row() {
    let late = format!("{}and then the **beacon** failed", "the long way round ".repeat(10));
    let (mut script, ()) =
        script(50, 15, |context| _ = Talk::new(context, TIDES, "main", 1).you("Why?").agent(&late).save());
    script.keys("/").write("beacon").selects("the beacon failed");
}

#[test]
fn ids_branches_commands_and_cjk_match() {
    let (mut script, _) =
        script(100, 26, |context| tides(context).you("潮位を丸めないでください").save().folder.clone());
    for (query, row) in [
        ("5e55", "Show the tide height"),
        ("fix/tide-heights", "Show the tide height"),
        ("spring_t", "cargo test"),
        ("丸め", "潮位を丸めない"),
    ] {
        script.keys("/").write(query).selects(row).shows("in 1 conversation").keys("esc esc");
    }
}

#[test]
fn hits_fill_the_rows_and_are_cut_to_three_each_where_they_do_not_fit() {
    let buoys = |context: &Context, id: &str, count: usize| {
        let mut talk = Talk::new(context, id, "main", 1);
        (0..count).for_each(|number| _ = talk.you(&format!("Paint buoy {number} of {id}")));
        talk.save();
    };
    let (mut script, ()) = script(160, 24, |context| buoys(context, "north", 12));
    let rows_with = |script: &mut Script, words: &str| {
        script
            .screen()
            .lines()
            .filter(|row| row.contains("you ") && row.split('│').nth(1).unwrap().contains(words))
            .count()
    };
    assert_eq!(rows_with(script.keys("/").write("buoy"), "of north"), 12);
    (0..6).for_each(|number| buoys(&script.context, &format!("south{number}"), 4));
    assert_eq!(rows_with(script.reload(), "of north"), 3);
}

#[test]
fn a_typo_shows_the_nearest_hits_and_says_so() {
    let (mut script, _) = script(100, 26, tides);
    script.keys("/").write("migrtae").shows("nothing matches “migrtae”; these match “migrate”").selects("make migrate");
    script.keys("enter").shows("/migrate").shows("hit 1 of 1");
}

#[test]
fn filters_are_typed_among_the_words_or_alone() {
    let (mut script, _) = script(100, 26, tides);
    script.keys("/").write("datum from:y").shows("from: takes you, agent or tool").shows("3 hits");
    script.write("ou").lacks("from: takes").shows("1 hit in").selects("Never round");
    script.keys("esc esc /").write("branch:fix/tide-heights").shows("1 of 1").selects("Show the tide height");
}

#[test]
fn enter_reads_at_the_hit_makes_no_rule_and_esc_comes_back() {
    let (mut script, _) = script(80, 24, tides);
    let corrections = script.app.ui.snapshot.rules.clone();
    let before = script.keys("/").write("datum").keys("down esc").screen();
    script.keys("enter").shows("/datum").shows(" of 3").keys("enter esc");
    assert_eq!(script.screen(), before);
    assert_eq!(script.reload().app.ui.snapshot.rules, corrections);
}

#[test]
fn keys_that_come_before_their_replies_act_on_what_was_meant() {
    let (mut script, _) = script(80, 24, tides);
    let hurry = |script: &mut Script, keys: &str| {
        let code = |c: char| if c == '\n' { KeyCode::Enter } else { KeyCode::Char(c) };
        let effects = keys.chars().flat_map(|c| script.app.update(Msg::Key(code(c).into()))).collect();
        script.carry_out(effects);
    };
    hurry(&mut script, "/migrate\n");
    script.shows("hit 1 of 1");
    hurry(&mut script, "R\n");
    assert!(matches!(&script.outward[..], [Effect::Launch(launch)] if launch.words.contains(&TIDES.to_owned())));
}

#[test]
fn resuming_offers_the_selected_conversation_first_and_then_new_ones() {
    let (mut script, _) = script(100, 26, tides);
    script.keys("j R").selects("Show the tide height").shows("New Codex conversation").keys("j enter");
    let [Effect::Launch(launch)] = &script.outward[..] else { panic!("{:?}", script.outward) };
    assert!(launch.report.as_ref().unwrap().1.contains("Show the tide height"));
}

#[test]
fn recover_goes_to_its_report_and_leads_back_to_a_search() {
    let (mut script, _) = script(100, 60, tides);
    script.keys("j r").shows("Current Task").shows("Show the tide height");
    script.keys("T").write("migrate").selects("make migrate");
}

#[test]
fn other_projects_come_only_when_asked_and_resume_in_their_own_folder() {
    let (mut script, other) = script(100, 26, elsewhere);
    script.keys("/").write("flashes").shows("Nothing in this project matches “flashes”").shows("Press esc and then A");
    script.keys("esc A").selects("beacon's flashes").shows("lighthouse").keys("r").shows("another project");
    script.keys("enter c").shows("another project").keys("esc R enter");
    assert!(matches!(&script.outward[..], [Effect::Launch(launch)] if launch.folder == other.folder));
    script.keys("A").lacks("beacon").keys("A /").write("zzz").shows("Nothing in any project");
}

#[test]
fn a_new_conversation_appears_without_moving_the_selection() {
    let (mut script, ()) = script(100, 26, |_| ());
    Talk::new(&script.context, TIDES, "main", 0).you("Paint the buoys").save();
    script.reload().shows("Paint the buoys").selects("Now merge the doubled rows");
}

#[test]
fn the_end_of_the_hits_fetches_more() {
    let (mut script, ()) = script(80, 24, |context| {
        for number in 0..210 {
            Talk::new(context, &format!("berth-{number}"), "main", number + 1)
                .you(&format!("Dredge berth {number}"))
                .save();
        }
    });
    script.keys("/").write("dredge").shows("210 hits").keys("esc G G").selects("berth 209");
    script.keys("g ] ]").selects("berth 2 ").shows("berth 0").keys("pgdn").lacks("berth 0");
}

#[test]
fn loading_nothing_and_failure_each_say_why_and_what_to_press() {
    let context = demo();
    for agent in agents::ALL.iter().map(|agent| agent.home(&context.workspace.homes)).filter(|home| home.exists()) {
        std::fs::remove_dir_all(agent).unwrap();
    }
    let mut script = Script::open(context, 80, 24);
    script.app = App::new(runtime::setup(&script.context).unwrap(), script.context.clock.clone(), script.app.area);
    script.keys("shift-tab").send(Msg::Progress(3, 40));
    script.shows("Reading conversation 3 of 40").shows("Press /");

    let mut script = script.restart();
    script.keys("shift-tab").shows("No conversation in this project yet").shows("Press A");

    let talk = tides(&script.context);
    std::fs::write(
        &talk.file,
        format!("{}\n{{\"type\":\"user\" broken\n", serde_json::json!({ "type": "system", "cwd": talk.folder })),
    )
    .unwrap();
    script.reload().shows("No conversation could be read").shows("Press w");
}

#[test]
fn every_size_draws_and_leaves_the_screen_as_it_was() {
    for keys in ["j", "/ d", "/ z z", "A", "j R", "j enter", "j enter t", "j enter / d a t"] {
        let (mut script, _) = script(80, 24, tides);
        let before = script.keys(keys).screen();
        for (width, height) in [(0, 0), (44, 15), (50, 15), (79, 21), (149, 15), (150, 15), (80, 24)] {
            script.send(Msg::Resize(width, height));
            script.screen();
        }
        assert_eq!(script.screen(), before, "after {keys}");
    }
}

#[test]
fn the_picture_matches_the_screen() {
    let (mut script, _) = script(110, 30, tides);
    assert_is_pictured("conversations", &script.keys("/").write("test").keys("esc").buffer());
}
