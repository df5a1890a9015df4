use std::process::ExitCode;

fn main() -> ExitCode {
    dwp_tui::run()
}
