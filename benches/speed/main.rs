//! Speed and memory of the release binary, beside ripgrep and jq on the same files.
//!
//! `cargo bench` needs `rg`, `jq` and GNU `time`. `cargo bench --bench speed -- 10` makes every input ten times as large.

#[cfg(unix)]
mod data;
#[cfg(unix)]
mod measure;
#[cfg(unix)]
#[path = "../../tests/cli/pty.rs"]
#[expect(dead_code, reason = "the tests use the rest of it")]
mod pty;

#[cfg(unix)]
fn main() {
    measure::all(std::env::args().find_map(|word| word.parse().ok()).unwrap_or(1));
}

#[cfg(not(unix))]
fn main() {
    eprintln!("The benchmark needs a Unix terminal and tools.");
}
