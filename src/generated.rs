//! Keeping the files that are generated from the code in step with it.

use std::path::Path;

/// Compares a file of the repository with `expected`, or rewrites it if `UPDATE_DOCS` is set.
pub fn assert_is_current(name: &str, expected: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(name);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, expected).unwrap();
    }
    let written = std::fs::read_to_string(path).unwrap_or_default().replace("\r\n", "\n");
    assert!(written == expected, "{name} is out of date; run UPDATE_DOCS=1 cargo test");
}
