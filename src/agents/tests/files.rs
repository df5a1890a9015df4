//! What holds for every agent's files: appends, rewrites, damage, encodings and discovery.

use std::io::Write;
use std::path::PathBuf;

use proptest::prelude::*;
use serde_json::{Value, json};

use super::claude::user;
use super::story::{Folder, Story, agent, files, fixture, lines, with};
use crate::agents::ALL;
use crate::agents::read_as_every_agent;
use crate::seeded;

/// The agents whose transcripts are JSON lines, each with a fixture of its name.
const LINE_FORMATS: [&str; 6] = ["claude", "codex", "gemini", "copilot", "pi", "cursor"];

fn sample(name: &str) -> Vec<u8> {
    std::fs::read(fixture(&format!("{name}.jsonl"))).unwrap()
}

/// Follows `picks` down into `value` as far as it goes, and puts `odd` there.
fn replace_within(value: &mut Value, picks: &[prop::sample::Index], odd: &Value) {
    let mut children: Vec<&mut Value> = match value {
        Value::Object(members) => members.values_mut().collect(),
        Value::Array(items) => items.iter_mut().collect(),
        _ => Vec::new(),
    };
    match picks.split_first().filter(|_| !children.is_empty()) {
        Some((pick, rest)) => replace_within(children.swap_remove(pick.index(children.len())), rest, odd),
        None => *value = odd.clone(),
    }
}

proptest! {
    #![proptest_config(seeded::cases(300))]

    #[test]
    fn reading_in_several_goes_gives_the_same_as_in_one(
        name in prop::sample::select(&LINE_FORMATS[..]),
        cuts in prop::collection::vec(any::<prop::sample::Index>(), 1..6),
    ) {
        let (folder, content) = (Folder::new(), sample(name));
        let mut ends: Vec<usize> = cuts.iter().map(|cut| cut.index(content.len())).chain([content.len()]).collect();
        ends.sort();
        let mut pieces = Story::default();
        for end in ends {
            pieces.go_on(name, &folder.write("talk.jsonl", &content[..end]));
        }
        let whole = Story::of_file(name, &folder.path("talk.jsonl"));
        prop_assert_eq!((&pieces.turns, &pieces.copy_keys, pieces.about()), (&whole.turns, &whole.copy_keys, whole.about()));
        prop_assert_eq!((pieces.warnings, pieces.unknown), (whole.warnings, whole.unknown));
    }

    #[test]
    fn no_value_in_any_field_loses_a_record(
        name in prop::sample::select(&LINE_FORMATS[..]),
        picks in prop::collection::vec(any::<prop::sample::Index>(), 1..5),
        odd in prop::sample::select(vec![json!(null), json!(-1.5), json!(true), json!("é"), json!([[], 1, {}]), json!({ "a": [] })]),
    ) {
        let mut records: Vec<Value> = serde_json::Deserializer::from_slice(&sample(name)).into_iter().flatten().collect();
        for record in &mut records {
            replace_within(record, &picks, &odd);
        }
        let story = Story::of(name, records);
        prop_assert!(story.warnings.iter().all(|(_, warning)| !warning.contains("skipped")), "{:?}", story.warnings);
    }
}

#[test]
fn odd_fields_around_typed_words_leave_them() {
    let odd = json!({ "cwd": 7, "uuid": {}, "isMeta": "no", "origin": [], "attachment": "x", "gitBranch": null });
    let story = Story::of(
        "claude",
        [
            with(user("A string"), odd),
            user(json!({ "type": "text", "text": "One block" })),
            user(json!(["A list", null, { "type": "image", "source": {} }])),
            json!({ "type": "user", "message": "No message object" }),
        ],
    );
    assert_eq!(story.typed(), ["turn: A string", "turn: One block", "turn: A list", "turn: No message object"]);
}

#[test]
fn an_append_goes_on_and_any_rewrite_starts_again() {
    let folder = Folder::new();
    let padding = || json!({ "type": "progress", "data": "x".repeat(40_000) });
    let content = |middle: &str, more: &str| lines([padding(), user(middle), padding()]) + more;
    let mut story = Story::of_file("claude", &folder.write("a.jsonl", content("harbour", "")));
    let more = lines([user("more")]);
    story.go_on("claude", &folder.write("a.jsonl", content("harbour", &more[..20])));
    assert_eq!((story.progress.as_ref().unwrap().unfinished_line, story.turns.len()), (Some(4), 1));
    story.go_on("claude", &folder.write("a.jsonl", content("harbour", &more)));
    assert_eq!((story.typed().len(), story.restarts), (2, 0));

    std::fs::rename(folder.write("new", content("lagoons", &more)), folder.path("a.jsonl")).unwrap();
    story.go_on("claude", &folder.path("a.jsonl"));
    assert_eq!((story.typed()[0].as_str(), story.restarts), ("turn: lagoons", 1));
    story.go_on("claude", &folder.write("a.jsonl", content("a longer one", &more)));
    assert_eq!((story.typed()[0].as_str(), story.restarts), ("turn: a longer one", 2));
}

#[test]
fn a_cursor_stays_small_however_long_the_conversation() {
    let exchange = |n: usize| {
        let call =
            json!([{ "type": "tool_use", "id": format!("t{n}"), "name": "TaskUpdate", "input": { "taskId": n } }]);
        [
            with(user("go on"), json!({ "uuid": n, "parentUuid": n })),
            json!({ "type": "assistant", "message": { "content": call } }),
        ]
    };
    let story = Story::of("claude", (0..2000).flat_map(exchange));
    assert!((100..10_000).contains(&story.progress.unwrap().cursor.0.len()));
}

#[test]
fn damage_costs_only_the_damaged_record() {
    let record = |words: &str| with(user(words), json!({ "uuid": words })).to_string();
    let content = [
        format!("{}{}\n", record("one"), record("two")).into_bytes(),
        format!("{}{}\n", &record("cut off")[..60], record("three")).into_bytes(),
        format!("{}{}\nplain prose\n", "\0".repeat(500), record("four")).into_bytes(),
        br#"{"type":"user","type":"user","message":{"content":"half \ud83d, whole \ud83d\ude00, literal \\ud83d"}}"#
            .to_vec(),
        b"\n{\"type\":\"user\",\"message\":{\"content\":\"stray \xff\"}}\n{\"type\":\"from-the-future\"}".to_vec(),
    ];
    let story = Story::of_bytes("claude", content.concat());
    let typed = ["one", "two", "three", "four", "half \u{fffd}, whole 😀, literal \\ud83d", "stray \u{fffd}"];
    assert_eq!(story.typed(), typed.map(|words| format!("turn: {words}")));
    assert_eq!((story.warnings.iter().map(|(line, _)| *line).collect(), story.unknown), (vec![2, 3, 4], 1));
    assert_eq!(
        Story::of_bytes("claude", "{\"a\":1}\n").warnings,
        [(0, "it holds no record of the format expected".into())]
    );
    assert_eq!(Story::of_bytes("claude", "\n").warnings, []);
}

#[test]
fn other_ways_of_saving_give_the_same_turns() {
    let folder = Folder::new();
    for name in LINE_FORMATS {
        let clean = String::from_utf8(sample(name)).unwrap();
        let (head, tail) = clean.as_bytes().split_at(100);
        let skippable = b"\x50\x2a\x4d\x18\x01\0\0\0x".to_vec();
        for (file, content) in [
            ("a.jsonl", format!("\u{feff}{}", clean.replace('\n', "\r\n\r\n")).into_bytes()),
            ("a.jsonl", format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect()),
            (
                "a.jsonl.zst",
                [skippable, zstd::encode_all(head, 1).unwrap(), zstd::encode_all(tail, 1).unwrap()].concat(),
            ),
        ] {
            let story = Story::of_file(name, &folder.write(file, content));
            assert_eq!((story.told(), story.warnings), (Story::of_bytes(name, &clean).told(), vec![]), "{name}");
        }
    }
}

#[test]
fn a_compressed_transcript_past_the_limit_is_refused() {
    let folder = Folder::new();
    let mut file = std::fs::File::create(folder.path("a.jsonl.zst")).unwrap();
    file.write_all(&zstd::encode_all(&sample("codex")[..], 1).unwrap()).unwrap();
    file.write_all(&zstd::encode_all(&vec![b' '; 1 << 20][..], 1).unwrap().repeat(513)).unwrap();
    let story = Story::of_file("codex", &folder.path("a.jsonl.zst"));
    assert!(story.turns.is_empty() && story.warnings[0].1.contains("512 MiB"), "{story:?}");
}

#[test]
fn a_file_is_recognised_by_one_agent_whatever_its_first_line() {
    let folder = Folder::new();
    for name in LINE_FORMATS {
        let file = folder.write("a.jsonl", [&b"prose\n{\"type\":\"new\"}\n"[..], &sample(name)].concat());
        let owners: Vec<&str> =
            ALL.iter().filter(|agent| !agent.recognise(&file, &files()).is_empty()).map(|agent| agent.name()).collect();
        assert_eq!(owners, [name]);
    }
}

#[test]
fn no_reader_finds_a_turn_in_another_agents_records() {
    for name in LINE_FORMATS {
        let has_turns = read_as_every_agent(&sample(name)).map(|found| !found.is_empty());
        assert_eq!(has_turns, LINE_FORMATS.map(|reader| reader == name), "{name}");
    }
}

#[test]
fn discovery_finds_each_conversation_once_and_nothing_else() {
    let folder = Folder::new();
    let homes = folder.homes();
    let wanted = [
        ".claude/projects/-w/a/subagents/agent-1.jsonl",
        ".claude/projects/-w/a.jsonl",
        ".codex/sessions/2026/03/04/rollout-a.jsonl",
        ".codex/archived_sessions/rollout-b.jsonl.zst",
    ];
    let others = [
        ".claude/projects/-w/a/tool-results/agent-1.jsonl",
        ".claude/projects/-w/notes.txt",
        ".claude/history.jsonl",
        ".codex/sessions/2026/03/04/rollout-a.jsonl.zst",
    ];
    wanted.iter().chain(&others).for_each(|name| drop(folder.write(name, "")));
    let found_in = |name: &str| -> Vec<PathBuf> {
        let found = ALL.iter().flat_map(|agent| agent.transcripts_in(&folder.path(name), &homes, &files()));
        found.map(|transcript| transcript.file).collect()
    };
    assert_eq!(found_in(""), wanted.map(|name| folder.path(name)));
    assert!(wanted.iter().all(|name| found_in(name) == [folder.path(name)]));
    assert!(others.iter().all(|name| found_in(name).is_empty()));

    let files = files();
    folder.write(".claude/projects/-w/folder.jsonl/x", "");
    assert_eq!(agent("claude").transcripts_in(&folder.path(""), &homes, &files).len(), 2);
    assert!(files.warnings()[0].message.contains("not a regular file"));
}
