#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| dwp_tui::invariants::matching(text));
