//! Seeded property tests of the readers and the splice, and the inputs that fuzzing has found.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};

use crate::audit::trail::Whole;
use crate::files::cache::Files;
use crate::invariants::{self, fold};
use crate::plans::schema::SCHEMA_URL;

fn words() -> impl Strategy<Value = String> {
    let pieces = vec![
        "no",
        " ",
        "\"",
        "\\",
        "\n",
        "{",
        "}",
        "]",
        "界",
        "😀",
        "user_correction",
        "Conclusion: ",
        "结论：",
        "text",
        "\"text\":",
        "never do that",
    ];
    vec(select(pieces), 1..5).prop_map(|pieces| pieces.concat())
}

fn audit_record() -> impl Strategy<Value = Value> {
    (words(), 0..6, proptest::option::of(10..60)).prop_map(|(words, kind, minute)| {
        let mut record = match kind {
            0 => json!({ "record_type": "conversation", "action_type": "user_correction", "correction": words }),
            1 => json!({ "batch": "b", "action": "did", "output": words }),
            2 => json!({ "conclusions": [words] }),
            _ => json!({ "tool": "Bash", "summary": words }),
        };
        minute.into_iter().for_each(|minute| record["timestamp"] = json!(format!("2026-01-02T03:{minute}:00Z")));
        record
    })
}

#[derive(Clone, Copy, PartialEq)]
enum Cuts {
    None,
    Some,
}

/// Records as they are found: compact or pretty, glued, and perhaps cut short.
fn file(record: impl Strategy<Value = Value>, cuts: Cuts) -> impl Strategy<Value = Vec<u8>> {
    let written = (record, 0..8, any::<Index>(), select(vec!["\n", "\n", "\n", "\r\n", "\n\n", ""])).prop_map(
        move |(record, style, cut, end)| {
            let mut bytes = if style == 0 { format!("{record:#}") } else { record.to_string() }.into_bytes();
            if cuts == Cuts::Some && style == 1 {
                bytes.truncate(cut.index(bytes.len()));
            }
            [bytes, end.into()].concat()
        },
    );
    vec(written, 0..14).prop_map(|lines| lines.concat())
}

/// Lines of one agent's fixture, in any order and now and then cut short.
fn transcript() -> impl Strategy<Value = Vec<u8>> {
    let fixtures = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures")).unwrap();
    let mut paths: Vec<_> = fixtures.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "jsonl"));
    paths.sort();
    let records = |path| std::fs::read_to_string(path).unwrap().lines().filter_map(|line| line.parse().ok()).collect();
    select(paths.iter().map(records).collect::<Vec<Vec<Value>>>())
        .prop_flat_map(|records| file(select(records), Cuts::Some))
}

fn learnings_file() -> impl Strategy<Value = String> {
    let space = || select(vec!["", " ", "\n", "\r\n\t", "\n    "]);
    let entry = (words(), space(), any::<bool>()).prop_map(|(words, space, is_pretty)| {
        let entry =
            json!({ "proposal": words, "id": "LRN-001", "anchor": null, "finding": words, "category": "spec-gap" });
        if is_pretty { format!("{space}{entry:#}{space}") } else { format!("{entry}{space}") }
    });
    (vec(entry, 0..4), space(), words()).prop_map(|(entries, space, decoy)| {
        format!(
            r#"{{"derived":[{{"curated":{}}}],{space}"curated"{space}:[{space}{}]{space},"schema":"{SCHEMA_URL}"}}"#,
            json!(decoy),
            entries.join(",")
        )
    })
}

fn markdown() -> impl Strategy<Value = String> {
    let pieces = vec![
        "\n",
        "\n\n",
        "## Backlog",
        "# ",
        "- ",
        "  ",
        "1. ",
        "[x] ",
        "|",
        "---",
        "===",
        "`",
        "```",
        "*",
        "_",
        "~",
        "<b>",
        "[a]",
        "!",
        "> ",
        "(b)",
        ": ",
        "\\",
        "&amp;",
        "word",
        "Key conclusions: ",
        "\x1b[1m",
    ];
    vec(select(pieces), 0..16).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(crate::seeded::cases(300))]

    #[test]
    fn skipping_lines_of_a_trail_finds_what_parsing_them_all_does(bytes in file(audit_record(), Cuts::Some)) {
        invariants::line_reader(&bytes);
    }

    #[test]
    fn every_whole_record_survives_the_damage_before_it(damage in file(audit_record(), Cuts::Some), last in audit_record()) {
        let alone = fold::<Whole>(last.to_string().as_bytes(), usize::MAX).0.0;
        let after = fold::<Whole>(&[damage, format!("\n{last}").into()].concat(), usize::MAX).0.0;
        prop_assert_eq!(&after.last().unwrap().text, &alone[0].text);
    }

    #[test]
    fn a_file_read_as_it_grows_gives_what_it_gives_when_read_at_once(bytes in file(audit_record(), Cuts::None), pause in any::<Index>()) {
        let folder = tempfile::tempdir().unwrap();
        let (path, files) = (folder.path().join("trail.jsonl"), Files::remembering(jiff::tz::TimeZone::UTC));
        let mut seen = Vec::new();
        for length in [pause.index(bytes.len() + 1), bytes.len()] {
            std::fs::write(&path, &bytes[..length]).unwrap();
            seen = files.follow(&path, Whole::default).unwrap().0.iter().map(|record| (record.place.line, record.text.clone())).collect();
        }
        prop_assert_eq!(seen, fold::<Whole>(&bytes, usize::MAX).0.0.into_iter().map(|record| (record.place.line, record.text)).collect::<Vec<_>>());
    }

    #[test]
    fn a_splice_touches_nothing_else(source in learnings_file(), finding in words()) {
        invariants::splice(&source, &finding);
    }

    #[test]
    fn quoted_markdown_stays_text(source in markdown()) {
        invariants::markdown_sections(&source);
    }

    #[test]
    fn whole_markdown_forges_no_heading(source in markdown()) {
        invariants::markdown_blocks(&source);
    }

    #[test]
    fn a_transcript_with_its_lines_in_any_order_is_read_alike_in_two_goes(bytes in transcript()) {
        invariants::transcripts(&bytes);
    }

    #[test]
    fn any_words_can_be_judged_and_matched(lines in vec(words(), 1..8)) {
        invariants::detection(&lines.concat());
        invariants::matching(&lines.join("\n"));
    }

    #[test]
    fn a_secret_is_found_in_any_surroundings(surroundings in "(token|key=|\"|'|:|//|@|é|界| |\\\\|-p|mysql |\x1b]){0,12}") {
        invariants::masking(&surroundings);
    }

    #[test]
    fn masking_cuts_no_typographic_mark_in_two(sentence in "((password|token|密码)[ \u{a0}\u{3000}：＝→—]{0,2}(is )?[“‘「]?(hunter2|é)[”’」]?[ 。…]?){1,3}") {
        invariants::masking(&sentence);
    }
}

#[test]
fn a_conclusion_is_found_in_any_case() {
    invariants::line_reader(br#"{"action":"a","output":"ConClusion: x"}"#);
}

#[test]
fn an_empty_table_row_does_not_turn_the_item_before_it_into_a_heading() {
    invariants::markdown_sections("# a\n## b\n| # | c |\n|---|---|\n| 1\n");
}

#[test]
fn a_heading_in_any_kind_of_turn_makes_no_title_of_the_report() {
    let turns = (0..10).map(|padding| format!("# Mend the pier{}\n# again", "s".repeat(padding)));
    invariants::reports(&turns.collect::<Vec<_>>().join("\n\n"));
}
