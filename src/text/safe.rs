//! Text that can be shown, printed and stored: cleaned, and then masked.

use super::controls::clean;
use super::mask::mask;
use super::size::shorten;
use super::wording::collapse;

/// Text without controls or secrets. Everything read from a file passes through here once.
pub fn safe(raw: &str) -> String {
    mask(clean(raw).trim()).into_owned()
}

/// [`safe`], on one line.
pub fn safe_line(raw: &str) -> String {
    let safe = safe(raw);
    let line = collapse(&safe);
    // Joining lines can bring a name and its value together.
    if line == safe { line } else { mask(&line).into_owned() }
}

/// The start of [`safe_line`], at a cost that does not grow with `raw`.
pub fn safe_start(raw: &str, width: usize) -> String {
    // The margin lets a secret that begins inside the part shown be recognised whole.
    let window = raw.floor_char_boundary(width * 3 + 256);
    shorten(&safe_line(&raw[..window]), width)
}
