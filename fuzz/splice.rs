#![no_main]

// The first line is the finding to add, and the rest is the `curated` array with what follows it.
libfuzzer_sys::fuzz_target!(|text: &str| {
    let (words, rest) = text.split_once('\n').unwrap_or(("", text));
    let source = format!(r#"{{"schema":"https://deepworkplan.com/schema/learnings-record/v1.json","curated":{rest}"#);
    dwp_tui::invariants::splice(&source, words);
});
