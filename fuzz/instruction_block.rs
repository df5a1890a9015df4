#![no_main]

// The first line is the rule to promote, and the rest is the instruction file.
libfuzzer_sys::fuzz_target!(|text: &str| {
    let (words, source) = text.split_once('\n').unwrap_or(("", text));
    dwp_tui::invariants::instruction_block(source, words);
});
