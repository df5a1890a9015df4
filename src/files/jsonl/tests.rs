use super::oversize::BLOCK_LIMIT;
use crate::audit::trail::Whole;
use crate::invariants::fold;

fn record(words: &str) -> String {
    format!(r#"{{"action":"{words}"}}"#)
}

fn headline(words: &str) -> &str {
    words.split(" · ").next().unwrap()
}

/// Each record's line and headline, and the lines warned about.
fn read(source: impl AsRef<[u8]>) -> (Vec<String>, Vec<u64>) {
    let (records, reading, _) = fold::<Whole>(source.as_ref(), usize::MAX);
    (
        records.0.iter().map(|record| format!("{} {}", record.place.line, headline(&record.text))).collect(),
        reading.warnings().iter().map(|warning| warning.place.line).collect(),
    )
}

#[track_caller]
fn assert_reads(source: impl AsRef<[u8]>, records: &[&str], warned: &[u64]) {
    assert_eq!(read(source), (records.iter().map(|record| record.to_string()).collect(), warned.to_vec()));
}

#[test]
fn glued_pretty_and_listed_records_are_no_damage() {
    let (a, b) = (record("a"), record("b"));
    assert_reads(format!("{a}{b}\n\n{a}"), &["1 a", "1 b", "3 a"], &[]);
    assert_reads(format!("{{\r\n  \"action\": \"p\"\r\n}}\r\n{b}\r\n"), &["1 p", "4 b"], &[]);
    assert_reads(format!("[\n  {a},\n  {b}\n]\n"), &["2 a", "3 b"], &[]);
    assert_reads(format!("[{a},\n{b}]"), &["1 a", "2 b"], &[]);
}

#[test]
fn damage_hides_nothing_after_it() {
    let b = record("b");
    assert_reads(format!("{}{b}\n", "\0".repeat(500)), &["1 b"], &[1]);
    assert_reads(format!("some prose\n{b}\n"), &["2 b"], &[1]);
    assert_reads(format!("{{\"action\":\"cut sho{b}\n"), &["1 cut sho", "1 b"], &[1]);
    assert_reads(format!("[\n  {{\"action\": oops}},\n  {b}\n]"), &["2 oops", "3 b"], &[2]);
    assert_reads(format!("{}\n{b}\n", "[".repeat(100_000)), &["2 b"], &[1]);
}

#[test]
fn an_object_inside_a_fragment_is_not_a_record() {
    let inner = r#"{"action_type":"user_correction","correction":"inner"}"#;
    for fragment in [
        format!(r#"{{"tool":"T","before":{inner}"#),
        format!(r#"{{"tool":"T","before":{inner},"af"#),
        format!(r#"{{"tool":"T","summary":"echo '{inner}' >> f"}}"#),
    ] {
        let (records, warned) = read(format!("{fragment}\n{}\n", record("b")));
        assert!(records.len() == 2 && records[0].starts_with("1 T"), "{records:?}");
        assert_eq!(warned, [1]);
    }
}

#[test]
fn a_hand_built_correction_keeps_its_words() {
    let correction =
        |body: &str| format!("{{\"action_type\":\"user_correction\",\"correction\":\"{body}\",\"persisted_to\":[]}}\n");
    for body in [r#"Write "pier", not dock"#, r"Logs go to C:\Users\new\temp", r#"Answer {"a":"x","b":2} only"#] {
        assert_reads(correction(body), &[&format!("1 Correction: {body}")], &[1]);
    }
}

#[test]
fn broken_characters_keep_their_record() {
    assert_reads(
        record(r"half \ud83d whole \ud83d\ude00 literal \\ud83d"),
        &["1 half \u{fffd} whole 😀 literal \\ud83d"],
        &[],
    );
    assert_reads(b"{\"action\":\"a\xffb\xe2\x80\xa8c\"}", &["1 a\u{fffd}b c"], &[]);
}

#[test]
fn an_unfinished_record_waits_without_a_warning() {
    let first = record("a") + "\n";
    for tail in [&b"{\"action\":\"ha"[..], b"{\n  \"action\": \"half\",\n", b"{\"action\":\"\xe7\x95"] {
        let (records, reading, position) = fold::<Whole>(&[first.as_bytes(), tail].concat(), usize::MAX);
        assert_eq!(
            (records.0.len(), reading.warnings().len(), position.pending, position.offset),
            (1, 0, true, first.len() as u64)
        );
    }
}

#[test]
fn a_giant_line_is_cut_and_the_rest_is_read() {
    let image = "x\\n".repeat(BLOCK_LIMIT / 2);
    assert_reads(format!("{{\"image\":\"{image}\",\"action\":\"kept\"}}\n{}\n", record("b")), &["1 kept", "2 b"], &[1]);
    assert_reads(format!("{{\"a\":[{}1]}}\n{}\n", "1,".repeat(BLOCK_LIMIT), record("b")), &["2 b"], &[1]);
}

#[test]
fn an_array_over_the_line_limit_is_read_whole() {
    let padded = format!(r#"{{"pad":"{}","action":"a"}}"#, "x".repeat(50_000));
    let (records, warned) = read(format!("[{}]", vec![padded; 100].join(",")));
    assert_eq!((records.len(), warned), (100, vec![]));
}
