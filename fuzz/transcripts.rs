#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| dwp_tui::invariants::transcripts(bytes));
