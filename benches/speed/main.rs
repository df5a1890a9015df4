//! Speed and memory of the release binary, as the Markdown tables of `docs/performance.md`.
//!
//! `cargo bench` needs `rg`, `python3` and GNU `time`. `TRANSCRIPTS` names a folder of real transcripts to use in
//! place of generated ones, and `cargo bench --bench speed -- app` runs only the groups named.

#[cfg(unix)]
mod app;
#[cfg(unix)]
mod commands;
#[cfg(unix)]
mod data;
#[cfg(unix)]
mod guards;
#[cfg(unix)]
mod measure;
#[cfg(unix)]
#[path = "../../tests/cli/pty.rs"]
#[expect(dead_code, reason = "the tests use the rest of it")]
mod pty;

#[cfg(unix)]
fn main() {
    let groups: [(&str, fn()); 7] = [
        ("transcripts", commands::transcripts),
        ("growth", commands::growth),
        ("trails", commands::trails),
        ("plans", commands::plans),
        ("guards", guards::guards),
        ("app", app::long_history),
        ("large", app::large_items),
    ];
    let named: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    for (_, run) in groups.iter().filter(|(group, _)| named.is_empty() || named.iter().any(|name| name == group)) {
        run();
    }
}

#[cfg(not(unix))]
fn main() {
    eprintln!("The benchmark needs a Unix terminal and tools.");
}
